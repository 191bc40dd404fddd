"""Checks for duplicate rows and outliers, which `Choices.check_data` requests."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from tabular.statistical_tests import Sample
from utils import Array, compute_median_and_robust_scale, gen_batches

HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio
OUTLIER_DISTANCE = 30  # from the median, in robust scales
MAX_OUTLIERS_PER_COLUMN = 3  # more are a long tail, and not typing errors


class Duplicates(NamedTuple):
    duplicate_count: int  # rows that equal an earlier one, including the target
    row_count: int


class Outlier(NamedTuple):
    column_name: str
    value: float
    row_index: int
    is_test_row: bool


def find_excess_duplicates(sample: Sample) -> Duplicates | None:
    """Return the duplicates if they are over a tenth of the rows, and more than chance gives."""
    row_count = len(sample.y)
    hashes = _hash_columns(sample.X, 0, len(sample.features))
    duplicate_count = _count_duplicates(hashes + _hash_target(sample.y))
    if duplicate_count <= row_count / 10:
        return None
    if not _exceeds_permuted_rows(sample, hashes) or _has_near_duplicates(sample.X, hashes):
        return None
    return Duplicates(duplicate_count, row_count)


def _exceeds_permuted_rows(sample: Sample, hashes: Array) -> bool:
    """Return whether re-pairing the rows' left and right halves at random removes duplicates.

    That is done within each class. It separates copies, but keeps most dependence of features.
    """
    row_count = len(hashes)
    strata = sample.y if sample.is_classification else np.zeros(row_count)
    right = _hash_columns(sample.X, len(sample.features) // 2, len(sample.features))
    left = hashes - right + _hash_target(strata)
    order = np.argsort(strata, kind="stable")
    shuffled_order = np.lexsort([np.random.RandomState(0).rand(row_count), strata])
    expected_count = _count_duplicates(left[order] + right[shuffled_order])
    excess = _count_duplicates(left + right) - expected_count
    return excess > row_count / 20 + 3 * math.sqrt(expected_count)


def _has_near_duplicates(X: Array, hashes: Array) -> bool:
    """Return whether rows that differ in one column are about as common as equal rows.

    Then equal rows are coincidences. That must hold for two columns, since it always does for a
    table's only continuous one.
    """
    _, first_rows, counts = np.unique(hashes, return_index=True, return_counts=True)
    threshold = np.count_nonzero(counts > 1) / 2
    column_count = 0
    for index in range(X.shape[1]):
        other_columns = (hashes - _hash_columns(X, index, index + 1))[first_rows]
        if _count_duplicates(other_columns) >= threshold:
            column_count += 1
    return column_count >= 2


def _hash_columns(X: Array, start: int, stop: int) -> Array:
    """Return a 64-bit hash of each row of X[:, start:stop]: the sum of its cells' hashes."""
    salts = np.arange(start + 1, stop + 1, dtype=np.uint64) * HASH_MULTIPLIER
    hashes = np.empty(len(X), np.uint64)
    for rows in gen_batches(len(X), 32 + 2**16 // (stop - start)):
        values = X[rows, start:stop].astype(np.float64) + 0.0  # -0.0 becomes 0.0
        bits = np.nan_to_num(values, nan=math.pi).view(np.uint64) + salts
        for _ in range(2):
            bits = (bits ^ (bits >> np.uint64(32))) * HASH_MULTIPLIER
        hashes[rows] = bits.sum(axis=1)
    return hashes


def _hash_target(y: Array) -> Array:
    return _hash_columns(y[:, None], 0, 1) * HASH_MULTIPLIER


def _count_duplicates(hashes: Array) -> int:
    return len(hashes) - len(np.unique(hashes))


def find_outliers(sample: Sample, test_X: Array | None, target_name: str) -> list[Outlier]:
    """Return the few values that lie far from the rest of their column, such as typing errors."""
    test_X = sample.X[:0] if test_X is None else test_X
    outliers = []
    for index, feature in enumerate(sample.features):
        if not feature.categories:
            outliers += _find_column_outliers(feature.name, sample.X[:, index], test_X[:, index])
    if not sample.is_classification:
        outliers += _find_column_outliers(target_name, sample.y, sample.y[:0])
    return outliers


@np.errstate(all="ignore")
def _find_column_outliers(name: str, training_values: Array, test_values: Array) -> list[Outlier]:
    present = training_values[~np.isnan(training_values)]
    if not len(present):
        return []
    median, robust_scale = compute_median_and_robust_scale(present)
    values = np.append(training_values, test_values).astype(np.float64)
    rows = np.flatnonzero(np.abs(values - median) > OUTLIER_DISTANCE * robust_scale)
    if not robust_scale or len(rows) > MAX_OUTLIERS_PER_COLUMN:
        return []
    training_count = len(training_values)
    return [
        Outlier(name, values[row], row, False)
        if row < training_count
        else Outlier(name, values[row], row - training_count, True)
        for row in rows.tolist()
    ]
