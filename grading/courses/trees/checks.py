"""The checks of a decision tree and of cross-validation. docs/grading.md explains this file.

Every expected value is worked by hand, so the students can read the file and find no solution.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from grading import CheckFailed, Checklist, Trial, is_close

MANUAL_REVIEW = "the answers to the questions in TASK.md."
check = Checklist("tree.py", forbidden=["sklearn", "scipy"])


@check("entropy")
def check_entropy(trial: Trial) -> None:
    """its value"""
    mistakes = {"the minus sign is missing": -1, "the logarithm must be to base 2": np.log(2)}
    trial.expect("entropy(y)", 1, mistakes=mistakes, y=np.array([0, 0, 1, 1]))
    trial.expect("entropy(y)", 1.5, y=np.array([0, 0, 1, 2]))


@check("entropy", weight=0.5)
def check_absent_class(trial: Trial) -> None:
    """a class that does not occur"""
    mistakes = {"leave out the classes with a fraction of 0, since log2(0) is infinite": np.nan}
    trial.expect("entropy(y)", 0, mistakes=mistakes, y=np.array([2, 2, 2]))


@check("best_split", depends_on=["entropy"], weight=2)
def check_threshold(trial: Trial) -> None:
    """the split that separates the classes"""
    X = np.array([[1.0, 7], [2, 1], [3, 9], [4, 3]])
    mistakes = {"the threshold must lie midway between two values": (1, 3)}
    trial.expect("best_split(X, y)", (1, 5), mistakes=mistakes, X=X, y=np.array([1, 0, 1, 0]))


@check("best_split", depends_on=["entropy"])
def check_weighted_entropy(trial: Trial) -> None:
    """sides of different sizes"""
    X = np.arange(8.0).reshape(-1, 1)
    y = np.array([0, 1, 0, 0, 1, 1, 1, 0])
    mistakes = {"weight each side's entropy by its number of rows": (0, 0.5)}
    trial.expect("best_split(X, y)", (0, 3.5), mistakes=mistakes, X=X, y=y)


@check("best_split", depends_on=["entropy"], weight=0.5)
def check_equal_rows(trial: Trial) -> None:
    """rows that cannot be split"""
    trial.expect("best_split(X, y)", None, X=np.ones((2, 2)), y=np.array([0, 1]))


@check("best_split", depends_on=["entropy"], weight=0.5)
def check_zero_gain(trial: Trial) -> None:
    """splits that all have a gain of 0"""
    X = np.array([[0.0], [0], [1], [1]])
    mistakes = {"a split with a gain of 0 is still a candidate": None}
    trial.expect("best_split(X, y)", (0, 0.5), mistakes=mistakes, X=X, y=np.array([0, 1, 0, 1]))


def make_node(feature: int, threshold: float, left: object, right: object) -> dict[str, object]:
    return {"feature": feature, "threshold": threshold, "left": left, "right": right}


ROWS = np.arange(7.0).reshape(-1, 1)
LABELS = np.array([5, 5, 5, 5, 7, 7, 9])
STUMP = make_node(0, 3.5, {"label": 5}, {"label": 7})
FULL_TREE = make_node(0, 3.5, {"label": 5}, make_node(0, 5.5, {"label": 7}, {"label": 9}))


def has_structure(expected: Any, actual: Any) -> bool:
    """A node may have further keys, such as its number of rows."""
    if not isinstance(expected, dict):
        return is_close(actual, expected)
    if "label" in expected and "left" in actual:
        raise CheckFailed("this node must be a leaf: it is pure, or at max_depth")
    return all(key in actual and has_structure(expected[key], actual[key]) for key in expected)


def expect_tree(trial: Trial, max_depth: int, tree: object) -> None:
    accept = partial(has_structure, tree)
    trial.expect(f"fit_tree(X, y, {max_depth})", tree, accept=accept, X=ROWS, y=LABELS)


@check("fit_tree", depends_on=["entropy", "best_split"])
def check_pure_leaves(trial: Trial) -> None:
    """splits until the leaves are pure"""
    expect_tree(trial, 10, FULL_TREE)


@check("fit_tree", depends_on=["entropy", "best_split"])
def check_max_depth(trial: Trial) -> None:
    """max_depth"""
    expect_tree(trial, 0, {"label": 5})
    expect_tree(trial, 1, STUMP)


@check("predict")
def check_prediction(trial: Trial) -> None:
    """the labels of a given tree"""
    tree = make_node(1, 2.0, {"label": 5}, make_node(0, 0.0, {"label": 7}, {"label": 9}))
    X = np.array([[4.0, 1], [-1, 3], [1, 3], [1, 2]])
    mistakes = {"a value that equals the threshold goes left": [5, 7, 9, 9]}
    trial.expect("predict(tree, X)", [5, 7, 9, 5], mistakes=mistakes, tree=tree, X=X)


@check("make_folds")
def check_partition(trial: Trial) -> None:
    """a random partition"""

    def is_partition(folds: Any) -> bool:
        indices = np.concatenate(folds).tolist()
        if sorted(indices) != list(range(11)):
            raise CheckFailed("every index from 0 to 10 must be in exactly one fold")
        if indices == sorted(indices):
            raise CheckFailed("shuffle the indices, since the rows may be sorted by class")
        return sorted(map(len, folds)) == [3, 4, 4]

    trial.expect("make_folds(11, 3)", "folds of 4, 4 and 3 indices", accept=is_partition)


@check("cross_validate", depends_on=["entropy", "best_split", "fit_tree", "predict", "make_folds"])
def check_leave_one_out(trial: Trial) -> None:
    """a fold for each row

    Only the last row is predicted wrongly, as no other has its label.
    """
    mistakes = {
        "the tree must not be fitted on the fold that it predicts": 0,
        "this is the accuracy: return the error rate": 0.8,
    }
    X = np.array([[0.0], [1], [10], [11], [20]])
    y = np.array([0, 0, 1, 1, 2])
    trial.expect("cross_validate(X, y, 3, 5)", 0.2, mistakes=mistakes, X=X, y=y)


@check.measure
def measure_accuracy(trial: Trial) -> float:
    """Test accuracy of a tree of depth 5"""
    X = np.random.RandomState(1).uniform(-1, 1, (1300, 2))
    y = (np.linalg.norm(X, axis=1) < 0.8).astype(int)
    code = "np.mean(predict(fit_tree(X[:300], y[:300], 5), X[300:]) == y[300:])"
    return trial.evaluate(code, X=X, y=y)
