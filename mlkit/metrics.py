"""Scores of predictions, with scikit-learn's names and argument order.

A score that the data leaves undefined raises a ValueError, except that a class which is never
predicted has a precision of 0, and one that never occurs a recall of 0.
"""

from __future__ import annotations

import math
import re
from typing import Any, Callable

import numpy as np

from courses import confusion
from utils import Array, ArrayLike, accuracy_score, check_features, check_labels, label_binarize

__all__ = [
    "accuracy_score",
    "balanced_accuracy_score",
    "confusion_matrix",
    "f1_score",
    "log_loss",
    "mean_absolute_error",
    "mean_squared_error",
    "precision_score",
    "r2_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "root_mean_squared_error",
]

AVERAGES = ("binary", "macro", "micro", "weighted", None)

# The numerator and denominator of a score, from each class's counts of true positives, of true
# samples and of predicted samples.
Ratio = Callable[[Array, Array, Array], "tuple[Array, Array]"]


# ---- Predicted classes ----


def confusion_matrix(y_true: ArrayLike, y_pred: ArrayLike, labels: ArrayLike = None) -> Array:
    """Return the counts by true class (rows) and predicted class (columns).

    The classes are `labels` in their given order, or else all that occur, sorted.
    """
    classes, matrix = _count_by_class(y_true, y_pred)
    if labels is None:
        return matrix
    is_selected = check_labels(labels)[:, None] == classes.astype(object)
    if not is_selected.any():
        raise ValueError(f"none of the labels {labels} occurs in y_true or y_pred")
    return is_selected @ matrix @ is_selected.T


def precision_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, pos_label: object = 1, average: str | None = "binary"
) -> Any:
    """Return the fraction of a class's predictions that are correct.

    `average` is 'binary' for the class `pos_label` of two; 'macro' or 'weighted' for the mean over
    the classes, unweighted or by their frequency; 'micro' to pool their counts; or None for an
    array with each class's score.
    """
    return _score(y_true, y_pred, pos_label, average, lambda hits, _, n_pred: (hits, n_pred))


def recall_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, pos_label: object = 1, average: str | None = "binary"
) -> Any:
    """Return the fraction of a class's samples that are predicted as it. See `precision_score`."""
    return _score(y_true, y_pred, pos_label, average, lambda hits, n_true, _: (hits, n_true))


def f1_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, pos_label: object = 1, average: str | None = "binary"
) -> Any:
    """Return the harmonic mean of precision and recall. See `precision_score`."""
    return _score(
        y_true, y_pred, pos_label, average, lambda hits, n_true, n_pred: (2 * hits, n_true + n_pred)
    )


def balanced_accuracy_score(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the mean recall of the classes that occur in `y_true`."""
    _, matrix = _count_by_class(y_true, y_pred)
    n_true = matrix.sum(axis=1)
    return float(np.mean(matrix.diagonal()[n_true > 0] / n_true[n_true > 0]))


def _count_by_class(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Array, Array]:
    """Return the sorted classes of both arrays, and their confusion matrix."""
    y_true = check_labels(y_true)
    y_pred = check_labels(y_pred)
    accuracy_score(y_true[:1], y_pred[:1])  # raises if only one of them is text
    _check_same_length(y_true, y_pred)
    classes = np.union1d(np.unique(y_true), np.unique(y_pred))
    indices = classes.searchsorted(y_true), classes.searchsorted(y_pred)
    return classes, confusion.confusion_matrix(*indices, len(classes))


def _score(
    y_true: ArrayLike, y_pred: ArrayLike, pos_label: object, average: str | None, ratio: Ratio
) -> Any:
    if average not in AVERAGES:
        raise ValueError(f"average must be one of {AVERAGES}, not {average!r}")
    classes, matrix = _count_by_class(y_true, y_pred)
    n_true = matrix.sum(axis=1)
    numerators, denominators = ratio(matrix.diagonal(), n_true, matrix.sum(axis=0))
    scores = numerators / np.maximum(denominators, 1)  # a denominator of 0 has a numerator of 0
    if average is None:
        return scores
    if average == "micro":
        return float(numerators.sum() / denominators.sum())
    if average != "binary":
        return float(np.average(scores, weights=n_true if average == "weighted" else None))
    if len(classes) > 2:
        raise ValueError(
            f"there are {len(classes)} classes: pass average='macro', or None for each"
        )
    if len(classes) == 1 and pos_label not in classes.tolist():
        return 0.0
    return float(scores[_find_positive_class(classes, pos_label)])


def _find_positive_class(classes: Array, pos_label: object) -> int:
    if pos_label not in classes.tolist():
        raise ValueError(f"pos_label is {pos_label!r}, but the classes are {classes.tolist()}")
    return classes.tolist().index(pos_label)


# ---- Predicted probabilities and scores ----


def roc_curve(
    y_true: ArrayLike, y_score: ArrayLike, *, pos_label: object = None
) -> tuple[Array, Array, Array]:
    """Return the false positive rates, the true positive rates, and their decreasing thresholds.

    A sample is predicted positive if its score is at least the threshold. There is a point for
    every distinct score, after (0, 0) at the threshold inf. The positive class is `pos_label`, or
    else the greater of the two, whose probability is `predict_proba(X)[:, 1]`.
    """
    y_true = check_labels(y_true)
    y_score = check_vector(y_score, "y_score")
    _check_same_length(y_true, y_score)
    classes = np.unique(y_true)
    if len(classes) < 2 or (len(classes) > 2 and pos_label is None):
        raise ValueError(f"an ROC curve needs two classes in y_true, but it has {len(classes)}")
    positive_index = 1 if pos_label is None else _find_positive_class(classes, pos_label)
    positive_scores = np.sort(y_score[y_true == classes[positive_index]])
    all_scores = np.sort(y_score)
    first_indices = np.flatnonzero(np.append(True, all_scores[1:] != all_scores[:-1]))
    thresholds = all_scores[first_indices]
    true_positives = len(positive_scores) - positive_scores.searchsorted(thresholds)
    false_positives = len(all_scores) - first_indices - true_positives
    return (
        np.append(0, false_positives[::-1] / false_positives[0]),
        np.append(0, true_positives[::-1] / true_positives[0]),
        np.append(np.inf, thresholds[::-1]),
    )


def roc_auc_score(y_true: ArrayLike, y_score: ArrayLike) -> float:
    """Return the area under the ROC curve: the probability that a positive outranks a negative."""
    false_positive_rates, true_positive_rates, _ = roc_curve(y_true, y_score)
    mean_heights = (true_positive_rates[1:] + true_positive_rates[:-1]) / 2
    return float((np.diff(false_positive_rates) * mean_heights).sum())


def log_loss(y_true: ArrayLike, y_proba: ArrayLike, *, labels: ArrayLike = None) -> float:
    """Return the mean cross-entropy of the labels `y_true`. Probabilities count as at least 2e-16.

    `y_proba` is `predict_proba`'s result, with a column for each of the sorted `labels`, by default
    those in `y_true`. For two classes, the second column suffices.
    """
    is_true_class = label_binarize(y_true, y_true if labels is None else labels).astype(bool)
    if np.ndim(y_proba) == 1 or np.shape(y_proba)[1:] == (1,):
        positive = check_vector(y_proba, "y_proba")
        y_proba = np.column_stack([1 - positive, positive])
    probabilities = check_features(y_proba).astype(np.float64, copy=False)
    _check_same_length(is_true_class, probabilities)
    if probabilities.shape[1] != is_true_class.shape[1]:
        raise ValueError(
            f"y_proba has {probabilities.shape[1]} columns for {is_true_class.shape[1]} classes: "
            "pass labels=model.classes_"
        )
    if probabilities.min() < 0 or np.abs(np.einsum("ij->i", probabilities) - 1).max() > 1e-3:
        raise ValueError("each row of y_proba must be non-negative and sum to 1")
    likelihoods = probabilities[is_true_class]
    likelihoods = np.maximum(likelihoods, np.finfo(float).eps)
    return float(-np.log(likelihoods).mean())


# ---- Predicted numbers ----


def mean_absolute_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    return float(np.abs(_compute_residuals(y_true, y_pred)).mean())


def mean_squared_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    return float(np.square(_compute_residuals(y_true, y_pred)).mean())


def root_mean_squared_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    return math.sqrt(mean_squared_error(y_true, y_pred))


def r2_score(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the coefficient of determination: 1 - the mean squared error / y_true's variance."""
    y_true = check_vector(y_true, "y_true")
    if y_true.min() == y_true.max():
        raise ValueError(f"R2 is undefined, as y_true is {y_true[0]:g} for every sample")
    return float(1 - mean_squared_error(y_true, y_pred) / y_true.var())


def _compute_residuals(y_true: ArrayLike, y_pred: ArrayLike) -> Array:
    y_true = check_vector(y_true, "y_true")
    y_pred = check_vector(y_pred, "y_pred")
    _check_same_length(y_true, y_pred)
    return y_true - y_pred


def check_vector(values: ArrayLike, name: str) -> Array:
    """Return a vector or a column of finite numbers as a float64 vector."""
    array = np.asanyarray(values)
    if array.ndim == 0 or array.shape[1:] not in [(), (1,)]:
        raise ValueError(f"{name} must have one number per sample, but has shape {array.shape}")
    try:
        return check_features(array.reshape(-1, 1))[:, 0].astype(np.float64, copy=False)
    except ValueError as error:
        cause = re.sub(r"\bX\b", name, str(error)).replace(", 0]", "]")
        raise ValueError(f"{name} is invalid: {cause}") from None


def _check_same_length(y_true: Array, predictions: Array) -> None:
    if len(y_true) != len(predictions):
        raise ValueError(
            f"y_true has {len(y_true)} values, but there are {len(predictions)} predictions"
        )
