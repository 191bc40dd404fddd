"""Deciding from its values whether a column identifies the subjects of repeated measurements."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tabular.conversion import find_missing
from tabular.statistical_tests import (
    Sample,
    Signals,
    are_integers,
    compute_group_means,
    compute_intraclass_correlation,
    is_autocorrelated,
    is_test_majority,
)
from utils import Array

MIN_NEW_SUBJECTS = 5  # one for each fold, if the test table shows that they are subjects
MIN_SUBJECTS = 10  # if only the training table does
STRONG_CORRELATION = 0.5
WEAK_CORRELATION = 0.1
# The mean size of a row's group over the mean group size: 1 for equal sizes, and about 2 for a
# geometric number of visits. The values of a measurement or a category are usually more uneven.
MAX_SIZE_RATIO = 2.5


class Candidate(NamedTuple):
    """A column whose values repeat."""

    feature_index: int | None  # None for an excluded column
    groups: Array  # by value, from 0
    is_numeric: bool

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1


def number_groups(values: Array, is_missing: Array) -> Array:
    """Number the rows from 0 in the order of `values`. A missing value is a group by itself."""
    distinct, inverse = np.unique(values[~is_missing], return_inverse=True)
    groups = len(distinct) + is_missing.cumsum() - 1
    groups[~is_missing] = inverse
    return groups


def make_candidate(groups: Array, feature_index: int | None, is_numeric: bool) -> Candidate | None:
    """Return None unless there are several groups, and most rows share theirs with another row."""
    sizes = np.bincount(groups)
    if len(sizes) < MIN_NEW_SUBJECTS or 2 * np.count_nonzero(sizes == 1) > len(groups):
        return None
    return Candidate(feature_index, groups, is_numeric)


def make_feature_candidate(sample: Sample, feature_index: int) -> Candidate | None:
    feature = sample.features[feature_index]
    values = sample.X[:, feature_index]
    is_numeric = not feature.categories
    if feature.date_origin:
        return None
    if is_numeric:
        subsample = values[:: 1 + len(values) // 500]  # rejects most columns without sorting
        if not are_integers(subsample) or 2 * np.count_nonzero(subsample) < len(subsample):
            return None
        if not are_integers(values):
            return None
    groups = number_groups(values, find_missing(values, feature))
    return make_candidate(groups, feature_index, is_numeric)


def has_new_subjects(candidate: Candidate, is_unseen: Array, sample: Sample) -> bool:
    """Return whether the test rows are of other subjects. `is_unseen` has one entry for each."""
    # The fraction of singletons estimates how often a random split gives an unseen value.
    singleton_count = int(np.count_nonzero(np.bincount(candidate.groups) == 1))
    row_count = len(candidate.groups)
    if is_unseen.mean() <= (1 + singleton_count / row_count) / 2:
        return False
    if not is_test_majority(singleton_count, row_count, int(is_unseen.sum()), len(is_unseen), 0.01):
        return False
    if not candidate.is_numeric:
        return True
    # A measurement in another unit, or a later day number, also has unseen values.
    groups = candidate.groups
    signals = _get_signals(candidate, sample)
    if _measure_feature_similarity(groups, signals) >= WEAK_CORRELATION:
        return True
    if _measure_target_similarity(groups, signals) >= WEAK_CORRELATION:
        return True
    if not (_is_contiguous(groups) or _is_balanced(groups)):
        return False
    # Subjects may be numbered class by class, which looks like a trend.
    target_means = compute_group_means(groups, signals.target)
    has_one_class_each = sample.is_classification and np.allclose(
        target_means[groups], signals.target
    )
    return has_one_class_each or not is_autocorrelated(target_means)


def has_similar_rows(candidate: Candidate, sample: Sample) -> bool:
    """Return whether the training rows alone suggest that the groups are subjects."""
    groups = candidate.groups
    if candidate.group_count < MIN_SUBJECTS or _compute_size_ratio(groups) > MAX_SIZE_RATIO:
        return False
    # A few large groups that predict the target are the categories of an ordinary feature.
    has_small_groups = candidate.group_count**2 >= len(groups)
    is_regular = _is_contiguous(groups) or (has_small_groups and _is_balanced(groups))
    threshold = WEAK_CORRELATION if is_regular else STRONG_CORRELATION
    signals = _get_signals(candidate, sample)
    if _measure_feature_similarity(groups, signals) >= threshold:
        return True
    if not (has_small_groups or is_regular):
        return False
    return _measure_target_similarity(groups, signals) >= threshold


def _get_signals(candidate: Candidate, sample: Sample) -> Signals:
    return sample.get_signals([] if candidate.feature_index is None else [candidate.feature_index])


def _measure_feature_similarity(groups: Array, signals: Signals) -> float:
    """Return the lower median of the features' intraclass correlations."""
    correlations = sorted(
        compute_intraclass_correlation(groups, column[:, None]) for column in signals.features.T
    )
    return correlations[(len(correlations) - 1) // 2] if correlations else 0.0


def _measure_target_similarity(groups: Array, signals: Signals) -> float:
    """Return the intraclass correlation of the target or of its residuals, whichever is higher.

    A feature that varies within subjects, such as the day of a visit, may mask their effect.
    """
    target, features = signals
    similarity = compute_intraclass_correlation(groups, target)
    if not features.size:
        return similarity
    coefficients = np.linalg.pinv(features.T @ features) @ (features.T @ target)
    return max(similarity, compute_intraclass_correlation(groups, target - features @ coefficients))


def _compute_size_ratio(groups: Array) -> float:
    sizes = np.bincount(groups)
    return float(sizes[groups].mean() / sizes.mean())


def _is_balanced(groups: Array) -> bool:
    """Return whether the group sizes are more equal than random sampling would make them."""
    sizes = np.bincount(groups)
    return bool(sizes.var() < sizes.mean() / 3)


def _is_contiguous(groups: Array) -> bool:
    """Return whether nearly every group's rows are adjacent in the file."""
    return bool(np.count_nonzero(np.diff(groups)) < 1.1 * (groups.max() + 1))
