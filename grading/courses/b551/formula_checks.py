"""B551's utils.py."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from formulas import ACTIVATIONS, DISTANCES, FORBIDDEN, list_valid_losses

from grading import CheckFailed, Checklist, Trial, is_close

SEEDS = range(4)
check = Checklist("utils.py", forbidden=FORBIDDEN)


@check(*DISTANCES)
def check_distance(trial: Trial) -> None:
    """its value"""
    pairs: list[np.ndarray] = [np.array([[1, 6, 2], [4, 2, 2]])]
    pairs += [
        np.random.RandomState(seed).uniform(-9, 9, (2, 1 + 3 * seed)).round(2) for seed in SEEDS
    ]
    for a, b in pairs:
        expected = DISTANCES[trial.subject](a, b)
        mistakes = {
            "this is the squared distance: take the square root": np.sum((a - b) ** 2),
            "the differences cancel, as they are summed with their signs": abs(np.sum(a - b)),
            "the differences need their absolute values": np.sum(a - b),
            "this is the Manhattan distance": DISTANCES["manhattan_distance"](a, b),
            "this is the Euclidean distance": DISTANCES["euclidean_distance"](a, b),
        }
        trial.expect(f"{trial.subject}(a, b)", expected, mistakes=mistakes, a=a, b=b)


def list_pre_activations() -> list[np.ndarray]:
    matrices = [np.random.RandomState(s).uniform(-4, 4, (2 + s, 3)).round(3) for s in SEEDS]
    return [np.array([[-1.0, 0.5, 2.0]]), *matrices]


@check(*ACTIVATIONS)
def check_activation(trial: Trial) -> None:
    """its value"""
    activation = ACTIVATIONS[trial.subject]
    for x in list_pre_activations():
        mistakes = {"this is the value at -x": activation(-x)}
        trial.expect(f"{trial.subject}(x)", activation(x), mistakes=mistakes, x=x)


@check(*ACTIVATIONS)
def check_derivative(trial: Trial) -> None:
    """its derivative"""
    call = f"{trial.subject}(x, derivative=True)"
    activation = ACTIVATIONS[trial.subject]
    for x in list_pre_activations():
        if trial.subject == "identity":  # the scalar 1 broadcasts, so it is valid too
            trial.expect(call, "1", accept=partial(is_all_ones, x.shape), x=x)
            continue
        mistakes = {
            "`derivative` is ignored": activation(x),
            "this formula is for the function's output, but x is its input": (
                x * (1 - x) if trial.subject == "sigmoid" else 1 - x**2
            ),
        }
        trial.expect(call, activation(x, True), mistakes=mistakes, x=x)


def is_all_ones(shape: tuple[int, ...], actual: Any) -> bool:
    return is_close(np.broadcast_to(actual, shape), np.ones(shape))


@check("cross_entropy")
def check_cross_entropy(trial: Trial) -> None:
    """its value"""
    cases = [(np.eye(3)[[0, 2]], np.array([[0.5, 0.3, 0.2], [0.15, 0.6, 0.25]]))]
    for seed in SEEDS:
        random = np.random.RandomState(seed)
        n_classes = 3 + seed % 2
        y = np.eye(n_classes)[random.permutation(5 + seed) % n_classes]
        cases.append((y, random.dirichlet([3] * n_classes, len(y)).round(3)))
    for y, p in cases:
        losses = list_valid_losses(y, p)
        mistakes = {
            "the minus sign is missing": -losses[0],
            "the minus sign of the sum is missing": -losses[1],
            "the logarithm must be the natural one, not to base 2": losses[0] / np.log(2),
            "the logarithm must be the natural one, not to base 10": losses[0] / np.log(10),
        }
        expected = f"{losses[0]:.5f} as a mean over rows, or {losses[1]:.5f} as a sum"
        accept = partial(is_any_of, losses)
        trial.expect("cross_entropy(y, p)", expected, accept=accept, mistakes=mistakes, y=y, p=p)


def is_any_of(values: list[float], actual: Any) -> bool:
    return any(is_close(actual, value, 1e-3) for value in values)


def expect_one_hot(trial: Trial, labels: list[Any]) -> None:
    columns = sorted([float(label == value) for label in labels] for value in set(labels))

    def has_columns(actual: Any) -> bool:
        if np.shape(actual) != (len(labels), len(columns)):
            raise CheckFailed(f"the shape is {np.shape(actual)}, not {len(labels), len(columns)}")
        return sorted(np.asarray(actual, float).T.tolist()) == columns

    expected = "a column of 0 and 1 for each distinct label, in any order"
    trial.expect("one_hot_encoding(y)", expected, accept=has_columns, y=np.array(labels))


@check("one_hot_encoding", weight=3)
def check_consecutive_labels(trial: Trial) -> None:
    """labels from 0"""
    expect_one_hot(trial, [0, 2, 1, 2])
    expect_one_hot(trial, [3, 1, 0, 2, 2, 4, 1])


@check("one_hot_encoding")
def check_any_labels(trial: Trial) -> None:
    """any labels"""
    expect_one_hot(trial, [7, -1, 3, 7])
    expect_one_hot(trial, ["dog", "cat", "cat", "goldfish", "dog"])
