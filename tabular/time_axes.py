"""Finding the columns that hold a row's time, and whether the rows depend on that time."""

from __future__ import annotations

from enum import Enum, auto
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from tabular.numeric_columns import estimate_values, is_numeric
from tabular.raw_table import Column
from tabular.statistical_tests import (
    Sample,
    are_integers,
    compute_group_means,
    is_autocorrelated,
    is_locally_autocorrelated,
    is_test_majority,
)
from utils import Array

MIN_TIME_STEPS = 5
MIN_TESTABLE_TIME_STEPS = 30  # a shorter series cannot show a significant autocorrelation
YEAR_RANGE = (1900, 2100)
UNIX_SECONDS_RANGE = (3e8, 4.2e9)  # 1979 to 2103
SECONDS_PER_DAY = 86400


class TimeEncoding(Enum):
    DATE = auto()
    UNIX_SECONDS = auto()
    UNIX_MILLISECONDS = auto()
    CALENDAR_FIELDS = auto()


class TimeAxis(NamedTuple):
    encoding: TimeEncoding
    feature_indices: Sequence[int]  # one; for CALENDAR_FIELDS the year, then any month and day

    def compute_days(self, X: Array) -> Array:
        """Return each row's time in days from an arbitrary origin, or NaN if it is missing."""
        fields = X[:, self.feature_indices].astype(np.float64)
        if self.encoding is TimeEncoding.CALENDAR_FIELDS:  # 31 days per month preserves the order
            return fields @ np.array([12 * 31, 31, 1])[: fields.shape[1]]
        if self.encoding is TimeEncoding.UNIX_SECONDS:
            return fields[:, 0] / SECONDS_PER_DAY
        if self.encoding is TimeEncoding.UNIX_MILLISECONDS:
            return fields[:, 0] / (1000 * SECONDS_PER_DAY)
        return fields[:, 0]


def find_unix_encoding(minimum: float, maximum: float) -> TimeEncoding | None:
    """Return the unit in which this range is plausible as Unix time, or None."""
    earliest, latest = UNIX_SECONDS_RANGE
    if earliest <= minimum and maximum <= latest:
        return TimeEncoding.UNIX_SECONDS
    if 1000 * earliest <= minimum and maximum <= 1000 * latest:
        return TimeEncoding.UNIX_MILLISECONDS
    return None


def find_column_encoding(column: Column) -> TimeEncoding | None:
    """Return the Unix encoding that the numbers of `column` fit, or None."""
    if not is_numeric(column):
        return None
    values = estimate_values(column)
    return find_unix_encoding(np.fmin.reduce(values), np.fmax.reduce(values))


def iter_time_axes(sample: Sample) -> Iterator[TimeAxis]:
    """Yield the features whose values could be times: dates first, and then numbers."""
    for index, feature in enumerate(sample.features):
        if feature.date_origin:
            yield TimeAxis(TimeEncoding.DATE, [index])
    minima = np.fmin.reduce(sample.X).tolist()
    maxima = np.fmax.reduce(sample.X).tolist()

    numeric_indices = {
        index
        for index, feature in enumerate(sample.features)
        if not (feature.categories or feature.date_origin)
    }

    def is_calendar_field(index: int, low: float, high: float) -> bool:
        is_within = index in numeric_indices and low <= minima[index] and maxima[index] <= high
        return is_within and are_integers(sample.X[:, index])

    for index in sorted(numeric_indices):
        unix_encoding = find_unix_encoding(minima[index], maxima[index])
        if unix_encoding:
            yield TimeAxis(unix_encoding, [index])
        elif is_calendar_field(index, *YEAR_RANGE):
            for month_offset, day_offset in ((1, 2), (-1, -2), (-2, -1)):  # ymd, dmy, mdy
                month = index + month_offset
                day = index + day_offset
                if is_calendar_field(month, 1, 12) and is_calendar_field(day, 1, 31):
                    if maxima[day] >= 28:
                        yield TimeAxis(TimeEncoding.CALENDAR_FIELDS, [index, month, day])
            for month in (index + 1, index - 1):
                if is_calendar_field(month, 1, 12) and maxima[month] == 12:
                    yield TimeAxis(TimeEncoding.CALENDAR_FIELDS, [index, month])
            yield TimeAxis(TimeEncoding.CALENDAR_FIELDS, [index])


def depends_on_time(axis: TimeAxis, sample: Sample, test_X: Array | None) -> bool:
    """Return whether `axis` is the time of observation, unlike a birth date.

    A target may vary smoothly with a birth date too, so a trend counts only if the file is in
    chronological order.
    """
    days = axis.compute_days(sample.X)
    is_dated = ~np.isnan(days)
    days = days[is_dated]
    times, steps = np.unique(days, return_inverse=True)
    if len(times) < MIN_TIME_STEPS:
        return False
    if test_X is not None and _is_later(axis.compute_days(test_X), days):
        return True
    field_count = len(axis.feature_indices) if axis.encoding is TimeEncoding.CALENDAR_FIELDS else 3
    if field_count == 1:  # a year alone is usually an attribute, such as a year of construction
        return False

    directions = np.sign(np.diff(days))
    is_chronological = abs(directions.sum()) >= 0.8 * np.abs(directions).sum()
    if is_chronological and len(times) < MIN_TESTABLE_TIME_STEPS:
        return True
    if not is_chronological and field_count < 3:
        return False
    has_dependence = is_autocorrelated if is_chronological else is_locally_autocorrelated
    signals = sample.get_signals(axis.feature_indices)
    if has_dependence(compute_group_means(steps, signals.target[is_dated])):
        return True
    series = compute_group_means(steps, signals.features[is_dated])
    dependent_count = sum(has_dependence(column[:, None]) for column in series.T)
    return dependent_count >= max(2, series.shape[1] / 2)  # one alone may be the age


def _is_later(test_days: Array, training_days: Array) -> bool:
    test_days = test_days[~np.isnan(test_days)]
    last_day = training_days.max()
    return is_test_majority(
        int((training_days == last_day).sum()),
        len(training_days),
        int((test_days >= last_day).sum()),
        len(test_days),
        alpha=0.01,
    )
