"""The error that model selection estimates, and the decision rule that minimises it.

A model's *outputs* have a row for each sample: the class probabilities, or one predicted number.
"""

from __future__ import annotations

import enum
import math
from typing import NamedTuple

import numpy as np

from utils import Array

FOLD_COUNT = 5
MAX_MAJORITY_FRACTION = 0.9  # beyond this, always predicting the majority is hard to improve on
Z_95 = 1.96  # standard errors on either side of a 95% interval


class Metric(enum.Enum):
    ACCURACY = "accuracy"
    BALANCED = "balanced"
    RMSE = "rmse"


class Scorer(NamedTuple):
    metric: Metric
    class_counts: Array  # in the training data; empty for regression

    @classmethod
    def for_classes(cls, class_indices: Array, metric: str | None) -> Scorer:
        counts = np.bincount(class_indices)
        has_minority = np.count_nonzero(counts >= FOLD_COUNT) > 1  # and not only a typo
        is_imbalanced = has_minority and counts.max() > MAX_MAJORITY_FRACTION * counts.sum()
        return cls(Metric(metric or ("balanced" if is_imbalanced else "accuracy")), counts)

    @classmethod
    def for_regression(cls) -> Scorer:
        return cls(Metric.RMSE, np.empty(0, int))

    @property
    def n_classes(self) -> int:
        return len(self.class_counts)

    def compute_balance_weights(self) -> Array:
        """Return 1 / each class's count; 0 for one too rare to be in every fold, such as a typo."""
        is_frequent = self.class_counts >= FOLD_COUNT
        has_weight = is_frequent if is_frequent.sum() > 1 else True
        return has_weight / np.maximum(self.class_counts, FOLD_COUNT)

    def decide(self, outputs: Array) -> Array:
        """Return the predictions for outputs of the shape (..., n_outputs)."""
        if self.metric is Metric.RMSE:
            return outputs[..., 0]
        if self.metric is Metric.BALANCED:
            outputs = outputs * self.compute_balance_weights()
        return outputs.argmax(axis=-1)

    def compute_losses(self, y_true: Array, y_pred: Array) -> Array:
        """Return each sample's loss, weighted so that their mean is the error, or its square."""
        if self.metric is Metric.RMSE:
            return np.square(y_pred - y_true)
        losses = 1.0 * (y_pred != y_true)
        if self.metric is Metric.BALANCED:
            is_weighted = self.compute_balance_weights()[y_true] > 0
            weights = is_weighted / np.bincount(y_true)[y_true]
            losses *= weights / (weights.mean() or 1)
        return losses

    def compute_error(self, y_true: Array, y_pred: Array) -> Array:
        """Return 1 - accuracy, 1 - balanced accuracy or the RMSE, for each row of `y_pred`."""
        mean = self.compute_losses(y_true, y_pred).mean(axis=-1)
        return np.sqrt(mean) if self.metric is Metric.RMSE else mean

    def compute_interval(
        self, y_true: Array, y_pred: Array, groups: Array | None
    ) -> tuple[float, float]:
        """Return a 95% interval for the error. The samples of a group count as one observation."""
        losses = self.compute_losses(y_true, y_pred)
        mean = float(losses.mean())
        standard_error = compute_standard_error(losses, groups)
        if self.metric is Metric.RMSE:
            # Squared errors are skewed, so the interval is symmetric in their mean's logarithm.
            factor = math.exp(Z_95 * standard_error / mean / 2) if mean else 1
            return math.sqrt(mean) / factor, math.sqrt(mean) * factor
        # Wilson's interval, for the number of independent samples that has this standard error.
        n: float = len(losses) if groups is None else len(np.unique(groups))
        n = min(mean * (1 - mean) / standard_error**2, len(losses)) if standard_error > 1e-12 else n
        z2 = Z_95**2
        center = (n * mean + z2 / 2) / (n + z2)
        radius = math.sqrt(z2 * (n * max(mean * (1 - mean), 0) + z2 / 4)) / (n + z2)
        return max(0.0, min(center - radius, mean)), min(1.0, center + radius)


def compute_standard_error(values: Array, groups: Array | None) -> float:
    """Return the standard error of the mean of `values`, which are independent between groups."""
    scale = np.abs(values).max() or 1  # so that no square overflows
    deviations = (values - values.mean()) / scale
    if groups is not None:
        deviations = np.bincount(groups, deviations)[np.bincount(groups) > 0]
    n_groups = len(deviations)
    return (
        scale
        * math.sqrt(np.square(deviations).sum() * n_groups / max(n_groups - 1, 1))
        / len(values)
    )


def is_significant(gains: Array, groups: Array | None) -> bool:
    """Return whether the mean of the paired differences `gains` is over two standard errors.

    A few huge gains inflate the standard error, so it also suffices that nearly all are positive.
    """
    if groups is None and len(gains) >= 20 and np.mean(gains > 0) > 0.9:
        return bool(gains.mean() > 0)
    return bool(gains.mean() > 2 * compute_standard_error(gains, groups))
