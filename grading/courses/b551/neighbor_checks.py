"""B551's KNearestNeighbors. Any tie rule is valid, so no query here has a tie."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable, Mapping, NamedTuple

import numpy as np
from formulas import DISTANCES, FORBIDDEN

from grading import Checklist, Trial, match_labels

FIT = "KNearestNeighbors.fit"
PREDICT = "KNearestNeighbors.predict"
METRICS = {"l2": DISTANCES["euclidean_distance"], "l1": DISTANCES["manhattan_distance"]}
check = Checklist("k_nearest_neighbors.py", depends_on=[FIT, *DISTANCES], forbidden=FORBIDDEN)


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    queries: np.ndarray


def expect_labels(
    trial: Trial,
    arguments: str,
    problem: Problem,
    expected: np.ndarray,
    mistakes: Mapping[str, np.ndarray] | None = None,
) -> None:
    code = f"m = KNearestNeighbors({arguments}); m.fit(X, y); m.predict(queries)"
    accept = match_labels(expected)
    trial.expect(code, expected, accept=accept, mistakes=mistakes, inputs=problem._asdict())


@check(FIT, former_descriptions=["keeps the rows"])
def check_stored_samples(trial: Trial) -> None:
    """stores the samples

    Under any names and in any form. A correct prediction also shows that it has them.
    """
    X = np.random.RandomState(0).uniform(0, 10, (9, 2)).round(1)
    y = np.arange(9) % 3

    def has_both(attributes: dict[str, Any]) -> bool:
        return sum(hasattr(v, "__len__") and len(v) == len(X) for v in attributes.values()) >= 2

    code = "m = KNearestNeighbors(1); m.fit(X, y); vars(m)"
    trial.try_alternatives(
        lambda: trial.expect(code, "attributes that hold X and y", accept=has_both, X=X, y=y),
        lambda: expect_labels(trial, "1", Problem(X, y, (X + 0.01).round(2)), y),
    )


class Neighbors:
    """The training samples of a problem, sorted by their distance from each query."""

    def __init__(self, problem: Problem, metric: str) -> None:
        distances = METRICS[metric](problem.queries[:, None], problem.X)
        order = distances.argsort()
        self.distances = np.take_along_axis(distances, order, axis=1)
        self.one_hot_labels = np.eye(problem.y.max() + 1)[problem.y[order]]

    def predict(self, k: int, weigh: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Return each query's class, or -1 where the vote or the k-th distance is nearly tied."""
        distances = self.distances
        votes = np.einsum("qk,qkc->qc", weigh(distances[:, :k]), self.one_hot_labels[:, :k])
        second, first = np.sort(votes).T[-2:]
        is_clear = (first > 1.05 * second) & (distances[:, k] > 1.001 * distances[:, k - 1])
        return np.where(is_clear, votes.argmax(axis=1), -1)


def make_problem(seed: int) -> Problem:
    """The number of features, the number of classes and the dtype vary with the seed."""
    random = np.random.RandomState(seed)
    n_features = (3, 3, 5, 2)[seed]
    X, queries = (random.uniform(0, 2, (count, n_features)).round(2) for count in (24, 200))
    if seed == 1:
        X, queries = (np.rint(10 * table).astype(int) for table in (X, queries))
    is_new = METRICS["l1"](queries[:, None], X).min(axis=1) > 0
    return Problem(X, random.permutation(24) % (3, 3, 4, 3)[seed], queries[is_new])


def expect_votes(trial: Trial, metric: str, weights: str, extra_neighbors: int = 0) -> None:
    """Half of the queries are selected because a common mistake would change their label."""
    for seed, requested_k in enumerate((5, 3, 7, 1 if weights == "uniform" else 4)):
        problem = make_problem(seed)
        k = requested_k + extra_neighbors
        predict = Neighbors(problem, metric).predict
        weigh = np.ones_like if weights == "uniform" else np.reciprocal
        expected = predict(k, weigh)
        other_metric = "l1" if metric == "l2" else "l2"
        other_labels = Neighbors(problem, other_metric).predict(k, weigh)
        mistakes = {
            f"these are the labels for the {other_metric} metric": other_labels,
            "it uses one neighbour too many": predict(k + 1, weigh),
            "it uses one neighbour too few": predict(max(k - 1, 1), weigh),
        }
        if weights == "distance":
            with_guard = predict(k, lambda d: 1 / (d + 0.01))  # a valid way to avoid 1 / 0
            expected[with_guard != expected] = -1
            mistakes["the votes are not weighted"] = predict(k, np.ones_like)
            mistakes["the weights are 1 / (1 + d)"] = predict(k, lambda d: 1 / (d + 1))
            mistakes["the weights are 1 / d^2"] = predict(k, lambda d: d**-2)
        is_usable = expected >= 0
        selections = [np.flatnonzero(is_usable)[:8]]
        for labels in mistakes.values():
            selections.append(np.flatnonzero(is_usable & (labels >= 0) & (labels != expected))[:3])
        rows = np.unique(np.concatenate(selections))
        expect_labels(
            trial,
            f"{requested_k}, weights='{weights}', metric='{metric}'",
            problem._replace(queries=problem.queries[rows]),
            expected[rows],
            {hint: labels[rows] for hint, labels in mistakes.items()},
        )


def expect_votes_for_own_k(trial: Trial, metric: str, weights: str) -> None:
    """One neighbour too many has already cost the points of the majority vote."""

    def expect_with_extra_neighbor() -> None:
        expect_votes(trial, "l2", "uniform", extra_neighbors=1)
        expect_votes(trial, metric, weights, extra_neighbors=1)

    trial.try_alternatives(
        partial(expect_votes, trial, metric, weights), expect_with_extra_neighbor
    )


@check(PREDICT, weight=8)
def check_majority_vote(trial: Trial) -> None:
    """a majority vote"""
    X = np.array([[1.0, 0], [2, 0], [3, 0], [8, 0], [9, 0]])
    problem = Problem(X, np.array([0, 1, 1, 0, 0]), np.array([[0.0, 0], [10, 0]]))
    mistakes = {"only the nearest neighbour counts, or all five samples vote": np.array([0, 0])}
    expect_labels(trial, "3", problem, np.array([1, 0]), mistakes)
    expect_votes(trial, "l2", "uniform")


@check(PREDICT, weight=4)
def check_manhattan_metric(trial: Trial) -> None:
    """the l1 metric"""
    expect_votes_for_own_k(trial, "l1", "uniform")


@check(PREDICT, weight=5)
def check_distance_weights(trial: Trial) -> None:
    """weights of 1 / distance"""
    expect_votes_for_own_k(trial, "l2", "distance")


@check(PREDICT, weight=1.5)
def check_zero_distance(trial: Trial) -> None:
    """a query on a training row"""
    X = np.array([[0.0, 1], [1, 1], [2, 1], [9, 1]])
    for y in np.array([[1, 0, 0, 0], [0, 1, 1, 1]]):
        problem = Problem(X, y, X[:1])
        expected = y[:1]
        if trial.has_failed(f"{PREDICT}/check_distance_weights"):  # it has cost its points there
            code = "m = KNearestNeighbors(3, 'distance'); m.fit(X, y); int(m.predict(queries)[0])"
            trial.evaluate(code, inputs=problem._asdict())
        else:
            mistakes = {"a neighbour at distance 0 must decide the vote": 1 - expected}
            expect_labels(trial, "3, weights='distance'", problem, expected, mistakes)


@check(PREDICT, weight=1.5)
def check_any_labels(trial: Trial) -> None:
    """any labels"""
    X = np.array([[0.0, 0], [5, 0], [10, 0]]).repeat(2, axis=0)
    y = np.repeat([7, -1, 30], 2)
    mistakes = {"these are the classes' indices, not their labels": np.repeat([1, 0, 2], 2)}
    expect_labels(trial, "1", Problem(X, y, X + 1), y, mistakes)
