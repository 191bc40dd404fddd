"""The statistics that detect subjects, time dependence and distribution shift."""

from __future__ import annotations

import math
from typing import NamedTuple, Sequence

import numpy as np

from tabular.dataset import Feature
from utils import Array

MAX_SIGNAL_FEATURES = 20
MAX_SIGNAL_CLASSES = 10
Z_THRESHOLD = 3.5  # standard errors; a normal variable exceeds it with probability 0.0002
BLOCK_LENGTH = 25  # of a series, within which a smooth trend is close to linear


class Signals(NamedTuple):
    """The target and some features as centred columns that are robust to outliers."""

    target: Array  # (n_rows, n_columns): its ranks, or indicators of the most frequent classes
    features: Array  # (n_rows, n_columns): ranks, or the indicator of the most frequent category


class Sample:
    """The training rows."""

    def __init__(
        self, X: Array, y: Array, features: Sequence[Feature], is_classification: bool
    ) -> None:
        self.X = X
        self.y = y
        self.features = features
        self.is_classification = is_classification
        self._signals: Signals | None = None  # computed on first use

    def get_signals(self, ignored_indices: Sequence[int]) -> Signals:
        """Return evenly spaced features, except constant ones and those at `ignored_indices`."""
        indices = range(0, len(self.features), math.ceil(len(self.features) / MAX_SIGNAL_FEATURES))
        if self._signals is None:
            self._signals = self._compute_signals(indices)
        target, features = self._signals
        is_used = features.any(axis=0) & ~np.isin(indices, ignored_indices)
        return Signals(target, features[:, is_used])

    def _compute_signals(self, feature_indices: Sequence[int]) -> Signals:
        if self.is_classification:
            labels = np.argsort(-np.bincount(self.y), kind="stable")[:MAX_SIGNAL_CLASSES]
            target = (self.y[:, None] == labels).astype(np.float64)
        else:
            target = _compute_ranks(self.y)[:, None]
        columns = []
        for index in feature_indices:
            values = self.X[:, index]
            if self.features[index].categories:
                values = values == np.bincount(values.astype(int)).argmax()
            columns.append(_compute_ranks(values) - 0.5)
        return Signals(target - target.mean(axis=0), np.transpose(columns))


def _compute_ranks(values: Array) -> Array:
    """Return the mean rank of each value, scaled to (0, 1); 0.5 for NaN."""
    is_present = ~np.isnan(values.astype(np.float64))
    _, inverse, counts = np.unique(values[is_present], return_inverse=True, return_counts=True)
    ranks = np.full(len(values), 0.5)
    ranks[is_present] = (counts.cumsum() - counts / 2)[inverse] / max(len(inverse), 1)
    return ranks


def are_integers(values: Array) -> bool:
    """Ignore NaN, but require at least one other value."""
    present = values[~np.isnan(values)]
    return len(present) > 0 and bool((present == np.floor(present)).all())


def compute_group_means(groups: Array, columns: Array) -> Array:
    """Return (n_groups, n_columns). Every number from 0 to `groups.max()` must occur."""
    sizes = np.bincount(groups)
    sums = np.reshape([np.bincount(groups, column) for column in columns.T], (-1, len(sizes)))
    return sums.T / sizes[:, None]


def compute_intraclass_correlation(groups: Array, columns: Array) -> float:
    """Return the fraction of the variance of `columns` that is specific to groups, or 0.

    The variance between groups is estimated from differences of consecutive groups' means. So a
    smooth dependence on the group number, as on an age, does not count. The result is 0 unless
    the F ratio is significant.
    """
    sizes = np.bincount(groups)
    means = compute_group_means(groups, columns)
    within_freedom = len(groups) - len(sizes)
    within = ((columns - means[groups]) ** 2).sum() / within_freedom
    squared_steps = (np.diff(means, axis=0) ** 2).sum(axis=1)
    between = np.mean(squared_steps / (1 / sizes[:-1] + 1 / sizes[1:]))
    # The cube root of an F ratio is close to normal (Wilson and Hilferty, 1931).
    standard_error = math.sqrt(3 / len(sizes) + 2 / within_freedom) / 3
    if between <= within * (1 + Z_THRESHOLD * standard_error) ** 3 + 1e-12:
        return 0.0
    group_variance = (between - within) / sizes.mean()
    return float(group_variance / columns.var(axis=0).sum())


def is_autocorrelated(series: Array) -> bool:
    """Return whether (n_steps, n_columns) has a significant positive lag-1 autocorrelation."""
    deviations = series - series.mean(axis=0)
    variance = (deviations**2).sum()
    covariance = (deviations[1:] * deviations[:-1]).sum()
    return bool(variance > 1e-12 and covariance > variance * Z_THRESHOLD / math.sqrt(len(series)))


def is_locally_autocorrelated(series: Array) -> bool:
    """Like `is_autocorrelated`, but a smooth trend or a few jumps do not count.

    It tests the median over short blocks, after removing each block's linear trend.
    """
    block_length = min(BLOCK_LENGTH, len(series) // 3)
    if block_length < 10:
        return False
    block_count = len(series) // block_length
    blocks = series[: block_count * block_length].reshape(block_count, block_length, -1)
    steps = (np.arange(block_length) - (block_length - 1) / 2)[:, None]
    slopes = (blocks * steps).sum(axis=1, keepdims=True) / (steps**2).sum()
    residuals = blocks - blocks.mean(axis=1, keepdims=True) - slopes * steps
    variances = (residuals**2).sum(axis=(1, 2))
    covariances = (residuals[:, 1:] * residuals[:, :-1]).sum(axis=(1, 2))
    varies = variances > 1e-12
    if varies.sum() < 3:
        return False
    correlation = np.median(covariances[varies] / variances[varies])
    return bool(correlation > Z_THRESHOLD / math.sqrt(varies.sum() * block_length))


def is_test_majority(
    training_count: int, training_size: int, test_count: int, test_size: int, alpha: float
) -> bool:
    """Return whether most test rows have a property that is significantly rarer in training.

    The counts are of the rows that have it. This is Fisher's one-sided exact test at level `alpha`.
    """
    if 2 * test_count <= test_size or test_count * training_size <= training_count * test_size:
        return False
    total_count = training_count + test_count
    log_denominator = _log_binomial(training_size + test_size, total_count)
    p_value = sum(
        math.exp(
            _log_binomial(test_size, count)
            + _log_binomial(training_size, total_count - count)
            - log_denominator
        )
        for count in range(test_count, min(test_size, total_count) + 1)
    )
    return p_value < alpha


def _log_binomial(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
