"""Comparing each feature of a test table with the training table's.

A feature is shifted if most test rows are atypical in one way that is rare in training.
"""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple, Sequence

import numpy as np

from tabular.categorical_columns import UNKNOWN_CATEGORY
from tabular.dataset import Feature
from tabular.statistical_tests import is_test_majority
from tabular.time_axes import TimeAxis
from utils import Array

MAX_SAMPLE_SIZE = 1000
FALSE_ALARM_RATE = 0.001  # for each kind of shift, over all features of a random split
TIME_MARGIN = 0.5  # of the training period: a forecast is expected to lie beyond it


class ShiftKind(Enum):
    BELOW = auto()
    ABOVE = auto()
    MISSING = auto()
    UNKNOWN_CATEGORY = auto()


class Shift(NamedTuple):
    feature_index: int
    kind: ShiftKind
    is_time: bool
    test_fraction: float  # of the rows that are atypical
    test_median: float
    training_range: tuple[float, float]


class Profile(NamedTuple):
    """The training table's distribution. Each array has an entry for each feature."""

    sample_size: int
    lower_bounds: Array  # the 1st percentile; for a time, the minimum less a margin
    upper_bounds: Array
    is_time: Array
    atypical_counts: dict[ShiftKind, Array]  # in the sample
    time_axis: TimeAxis | None


def compute_profile(X: Array, features: Sequence[Feature], time_axis: TimeAxis | None) -> Profile:
    sample = _sample_rows(X, time_axis)
    ordered = np.sort(sample, axis=0)  # NaN is last
    last_ranks = np.maximum(len(sample) - np.isnan(sample).sum(axis=0) - 1, 0)
    is_time = np.array([bool(feature.date_origin) for feature in features])
    if time_axis:
        is_time[time_axis.feature_indices[0]] = True
    tail_sizes = np.where(is_time, 0, last_ranks // 100)
    indices = np.arange(len(features))
    lower_bounds = ordered[tail_sizes, indices]
    upper_bounds = ordered[last_ranks - tail_sizes, indices]
    margins = TIME_MARGIN * (upper_bounds[is_time] - lower_bounds[is_time])
    lower_bounds[is_time] -= margins
    upper_bounds[is_time] += margins

    singleton_counts = np.zeros(len(features), int)
    for index, feature in enumerate(features):
        if feature.categories:
            lower_bounds[index] = -np.inf
            upper_bounds[index] = np.inf
            # A category that occurs once is unknown to the other rows.
            is_singleton = np.bincount(X[:, index].astype(int)) == 1
            singleton_counts[index] = is_singleton[sample[:, index].astype(int)].sum()
    counts = _count_atypical(sample, features, lower_bounds, upper_bounds)
    counts[ShiftKind.UNKNOWN_CATEGORY] = singleton_counts
    return Profile(len(sample), lower_bounds, upper_bounds, is_time, counts, time_axis)


def find_shifts(profile: Profile, test_X: Array, features: Sequence[Feature]) -> list[Shift]:
    sample = _sample_rows(test_X, profile.time_axis)
    test_counts = _count_atypical(sample, features, profile.lower_bounds, profile.upper_bounds)
    alpha = FALSE_ALARM_RATE / len(features)
    shifts = []
    for kind, counts in test_counts.items():
        for index in np.flatnonzero(2 * counts > len(sample)).tolist():
            # A bound is itself a training value, which makes one more.
            training_count = min(int(profile.atypical_counts[kind][index]) + 1, profile.sample_size)
            test_count = int(counts[index])
            if is_test_majority(
                training_count, profile.sample_size, test_count, len(sample), alpha
            ):
                present = sample[~np.isnan(sample[:, index]), index]
                shift = Shift(
                    index,
                    kind,
                    bool(profile.is_time[index]),
                    test_count / len(sample),
                    float(np.median(present)) if len(present) else np.nan,
                    (profile.lower_bounds[index], profile.upper_bounds[index]),
                )
                shifts.append(shift)
    return sorted(shifts, key=lambda shift: shift.feature_index)


def _sample_rows(X: Array, time_axis: TimeAxis | None) -> Array:
    """Return a copy of some rows, in which the first column of `time_axis` stands for all."""
    if len(X) > MAX_SAMPLE_SIZE:  # at random, since a fixed step may match a period of the rows
        X = X[np.random.RandomState(0).randint(len(X), size=MAX_SAMPLE_SIZE)]
    sample = X.astype(np.float64)
    if time_axis:
        days = time_axis.compute_days(sample)
        sample[:, time_axis.feature_indices] = 0
        sample[:, time_axis.feature_indices[0]] = days
    return sample


@np.errstate(invalid="ignore")  # comparisons with NaN
def _count_atypical(
    sample: Array, features: Sequence[Feature], lower_bounds: Array, upper_bounds: Array
) -> dict[ShiftKind, Array]:
    is_categorical = np.array([bool(feature.categories) for feature in features])
    return {
        ShiftKind.BELOW: (sample < lower_bounds).sum(axis=0),
        ShiftKind.ABOVE: (sample > upper_bounds).sum(axis=0),
        ShiftKind.MISSING: np.isnan(sample).sum(axis=0),
        ShiftKind.UNKNOWN_CATEGORY: ((sample == UNKNOWN_CATEGORY) & is_categorical).sum(axis=0),
    }
