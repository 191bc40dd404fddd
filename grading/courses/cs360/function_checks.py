"""CS360: the starter's four functions, each on an example that can be worked by hand."""

from __future__ import annotations

from functools import partial
from typing import Any, Mapping, Sequence

import numpy as np

from grading import FRAMEWORKS, CheckFailed, Checklist, Trial, is_close

PIXEL_COUNT = 256
FUNCTIONS = ("keep_digits", "distance", "classify", "accuracy")
FORBIDDEN = ["sklearn.neighbors", "sklearn.metrics.pairwise", "scipy.spatial", *FRAMEWORKS]
check = Checklist("knn.py", optional=True, item="classification", forbidden=FORBIDDEN)


def compute_distance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.subtract(a, b), axis=-1)


def predict_label(train: np.ndarray, example: np.ndarray, k: int) -> float:
    nearest = compute_distance(train[:, 1:], example).argsort()[:k]
    return np.sort(train[nearest, 0])[k // 2]  # of two labels, the median is the majority


def expect_or_pad(
    trial: Trial, code: str, expected: object, pixel_count: int, **options: Any
) -> None:
    """The code may assume 256 pixels, so on a failure try again with the inputs padded by zeros."""
    inputs: Mapping[str, np.ndarray] = options.pop("inputs")
    padding = (0, PIXEL_COUNT - pixel_count)
    padded = {
        name: np.pad(array, [(0, 0)] * (array.ndim - 1) + [padding], "constant")
        for name, array in inputs.items()
    }
    expect = partial(trial.expect, code, expected, **options)
    trial.try_alternatives(partial(expect, inputs=inputs), partial(expect, inputs=padded))


def get_own_labels(trial: Trial) -> list[float]:
    """The handout suggests relabelling 2 and 3 as -1 and 1, so `keep_digits` may do that."""
    rows = np.zeros((2, 1 + PIXEL_COUNT))
    rows[:, 0] = [2, 3]
    labels = trial.probe(
        lambda: [float(r[0]) for r in trial.namespace["keep_digits"](rows, [2, 3])]
    )
    return labels if labels and sorted(labels) in ([-1, 1], [0, 1]) else [2, 3]


@check("keep_digits")
def check_selected_rows(trial: Trial) -> None:
    """the rows of the given digits"""
    rows = np.array([[3.0, 0.1], [8, 0.2], [2, 0.3], [3, 0.4], [0, 0.5], [5, 0.6], [2, 0.7]])

    def has_rows(expected: np.ndarray, actual: Any) -> bool:
        if len(actual) != len(expected):
            raise CheckFailed(f"{len(actual)} rows, not {len(expected)}")
        actual = np.asarray(actual, float)
        if actual.shape[1] not in (2, 1 + PIXEL_COUNT):
            raise CheckFailed("each row must keep its label and all of its pixels")
        actual = actual[actual[:, 1].argsort()]
        label_pairs = set(zip(actual[:, 0], expected[:, 0]))
        is_relabeling = len(label_pairs) == len(set(actual[:, 0])) == len(set(expected[:, 0]))
        return is_relabeling and is_close(actual[:, 1], expected[:, 1])

    for digits in ([2, 3], [3, 8]):
        expected = rows[np.isin(rows[:, 0], digits)]
        accept = partial(has_rows, expected)
        code = f"keep_digits(rows, {digits})"
        expect_or_pad(trial, code, expected, 1, accept=accept, inputs={"rows": rows})


@check("distance", item="distance")
def check_distance(trial: Trial) -> None:
    """its value"""
    pairs = [
        np.array([[1.0, 6], [4, 2]]),
        np.random.RandomState(0).uniform(-1, 1, (2, 256)).round(2),
    ]
    for a, b in pairs:
        mistakes = {
            "this is the squared distance: take the square root": np.sum((a - b) ** 2),
            "this is the Manhattan distance": np.abs(a - b).sum(),
            "sum the squares, rather than square the sum": abs(np.sum(a - b)),
            "a and b hold only pixels, so the first entry counts": compute_distance(a[1:], b[1:]),
            "the last pixel is left out": compute_distance(a[:-1], b[:-1]),
        }
        expected = compute_distance(a, b)
        inputs = {"a": a, "b": b}
        expect_or_pad(trial, "distance(a, b)", expected, len(a), mistakes=mistakes, inputs=inputs)


def expect_label(
    trial: Trial, rows: Sequence[Sequence[float]], example: Sequence[float], k: int, hint: str
) -> None:
    """The first entry of a row is its class, 0 or 1. Each class takes each of the two labels."""
    own_labels = get_own_labels(trial)
    for labels in (own_labels, own_labels[::-1]):
        train = np.array([[labels[int(row[0])], *row[1:]] for row in rows], float)
        pixels = np.array(example, float)
        expected = predict_label(train, pixels, k)
        is_explained = trial.has_failed("classify/check_nearest_neighbor")
        mistakes = {} if is_explained else {hint: sum(labels) - expected}
        inputs = {"train": train, "example": pixels}
        code = f"classify(train, example, {k})"
        expect_or_pad(trial, code, expected, len(pixels), mistakes=mistakes, inputs=inputs)


def expect_random_labels(trial: Trial, k_values: Sequence[int]) -> None:
    random = np.random.RandomState(0)
    for k in k_values:
        rows = np.column_stack(
            [random.permutation(13) % 2, random.uniform(-1, 1, (13, 3)).round(2)]
        )
        for example in random.uniform(-1, 1, (4, 3)).round(2):
            hint = f"this is not the most frequent label of the {k} rows with the lowest distance"
            expect_label(trial, rows.tolist(), example.tolist(), k, hint)


@check("classify", weight=2, depends_on=["distance"])
def check_nearest_neighbor(trial: Trial) -> None:
    """k = 1"""
    rows = [[0, 9, 0], [1, 1, 0], [0, 4, 0]]
    hint = "the nearest row is the second: sort by increasing distance, and begin at the first"
    expect_label(trial, rows, [0, 0], 1, hint)
    hint = "the distance must compare all pixels of both, without the label"
    expect_label(trial, [[0, 0.3, 0.1], [1, 0.1, 0.1], [0, 0.1, 0.3]], [0.1, 0.12], 1, hint)
    expect_random_labels(trial, [1, 1])


@check("classify", weight=3, depends_on=["distance"])
def check_majority_vote(trial: Trial) -> None:
    """a majority vote"""
    rows = [[0, 1, 0], [1, 2, 0], [1, 3, 0]]
    hint = "two of the three neighbours have the other label: let all k vote, and take the majority"
    expect_label(trial, rows, [0, 0], 3, hint)
    expect_label(trial, [*rows, [0, 4, 0], [0, 5, 0]], [0, 0], 3, "exactly k neighbours must vote")
    hint = "neighbours at equal distances must each have their own vote"
    expect_label(trial, [[0, 1, 0], [1, -1, 0], [1, 0, 1], [0, 5, 0], [0, 6, 0]], [0, 0], 3, hint)
    expect_label(trial, [[1, 1, 0], [1, -1, 0], [0, 0, 1], [0, 5, 0], [0, 6, 0]], [0, 0], 3, hint)
    expect_random_labels(trial, [3, 5, 9])


@check("classify", depends_on=["distance"])
def check_tied_vote(trial: Trial) -> None:
    """a tied vote"""
    labels = get_own_labels(trial)
    train = np.array([[labels[0], 1, 0], [labels[1], 2, 0], [labels[1], 7, 0]], float)
    expect_or_pad(
        trial,
        "classify(train, example, 2)",
        f"{labels[0]:g} or {labels[1]:g}",
        2,
        accept=lambda actual: any(is_close(actual, label) for label in labels),
        inputs={"train": train, "example": np.zeros(2)},
    )


@check("accuracy", weight=2, depends_on=["distance", "classify"])
def check_accuracy(trial: Trial) -> None:
    """its value"""
    labels = np.array(get_own_labels(trial), float)
    random = np.random.RandomState(1)
    small_train = np.array([[0, 0, 0], [0, 1, 0], [1, 10, 0], [1, 11, 0], [1, 12, 0]])
    cases = [(small_train, np.array([[0, 2, 1], [1, 9, 1], [0, 8, 1]]), 1)]
    for k in (1, 3, 5):
        tables = [
            np.column_stack([random.randint(2, size=n), random.rand(n, 2).round(3)])
            for n in (9, 14)
        ]
        cases.append((tables[0], tables[1], k))
    for *tables, k in cases:
        train, test = (np.column_stack([labels[t[:, 0].astype(int)], t[:, 1:]]) for t in tables)
        correct_count = sum(predict_label(train, row[1:], k) == row[0] for row in test)
        expected = 100 * correct_count / len(test)
        mistakes = {
            "this is a fraction: multiply it by 100": expected / 100,
            "this is the error rate": 100 - expected,
            "divide by the number of test rows": 100 * correct_count / len(train),
            "the percentage is rounded to an integer": int(expected),
            "it classifies the training rows, or takes neighbours from the test rows": 100,
        }
        accept = partial(is_percentage, expected)
        inputs = {"train": train, "test": test}
        code = f"accuracy(train, test, {k})"
        expect_or_pad(trial, code, expected, 2, accept=accept, mistakes=mistakes, inputs=inputs)


def is_percentage(expected: float, actual: Any) -> bool:
    return abs(actual - expected) < 0.001  # it may be rounded to three decimals, for the output
