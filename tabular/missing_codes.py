"""Detecting numbers such as -9999 that stand for a missing value.

A code is a column's minimum or maximum, separated from all other values by a wide interval.
Zero and -1 are never codes, and neither is a cap, which the other values approach.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import Mapping

import numpy as np

from tabular.cells import format_number
from utils import Array

MAX_NEGATIVE_CODE = -9
MIN_DISTINCT_VALUES = 10  # beside a code that is not all nines


@np.errstate(invalid="ignore")  # comparisons with NaN
def find_missing_codes(
    columns: Mapping[int, Array], minima: Array, maxima: Array
) -> dict[int, float]:
    """Return the missing-value code of each of `columns` that has one, by index.

    `minima[index]` and `maxima[index]` are that column's extremes, ignoring NaN.
    """
    codes = {}
    isolated_minima = {}
    for index, values in columns.items():
        minimum = float(minima[index])
        maximum = float(maxima[index])
        if minimum <= MAX_NEGATIVE_CODE and (minimum.is_integer() or _is_all_nines(minimum)):
            others = _find_others_if_isolated(values, minimum)
            if others is not None:
                isolated_minima[index] = minimum
                if _is_code_by_itself(values, minimum, others):
                    codes[index] = minimum
        if index not in codes and _is_positive_code(values, maximum):
            codes[index] = maximum
    column_counts = Counter(isolated_minima.values())
    shared = {index: code for index, code in isolated_minima.items() if column_counts[code] > 1}
    return {**codes, **shared}


def find_missing_label(values: Array) -> float | None:
    """Return the one of the numeric class labels `values` that is a code like -9999, if any."""
    minimum = float(values.min())
    if minimum <= MAX_NEGATIVE_CODE and _is_all_nines(minimum):
        if _find_others_if_isolated(values, minimum) is not None:
            return minimum
    return None


def _is_all_nines(value: float) -> bool:
    return re.fullmatch(r"-?9+(\.9+)?", format_number(value)) is not None


def _find_others_if_isolated(values: Array, minimum: float) -> Array | None:
    """Return the other distinct values, sorted, or None unless `minimum` is far below them.

    The distance must exceed their range; or, if none of them is negative, the range of their
    lowest 5%. A minimum like -999 is isolated from non-negative values at any distance.
    """
    sample = values[:1000]
    if ((sample > minimum) & (sample < minimum / 2)).any():  # saves sorting an ordinary column
        return None
    others = np.unique(values[values > minimum]).astype(np.float64)
    if len(others) < (2 if _is_all_nines(minimum) else MIN_DISTINCT_VALUES):
        return None
    if others[0] >= 0 and _is_all_nines(minimum) and minimum <= -99:
        return others
    reference = others[-1] if others[0] < 0 else others[1 + (len(others) - 2) // 20]
    return others if others[0] - minimum > reference - others[0] else None


def _is_code_by_itself(values: Array, minimum: float, others: Array) -> bool:
    """Return whether an isolated minimum is a code even if no other column has it."""
    if _is_all_nines(minimum):
        return True
    is_repeated = np.count_nonzero(values == minimum) >= 3
    return bool(is_repeated and others[0] - minimum > 3 * (others[-1] - others[0]))


def _is_positive_code(values: Array, maximum: float) -> bool:
    """Return whether `maximum` is like an age of 999: all nines, repeated, and far above the rest.

    In a long-tailed column such a value is a plausible measurement, or a cap.
    """
    if not (maximum >= 99 and _is_all_nines(maximum)):
        return False
    others = values[values < maximum].astype(np.float64)
    if len(others) < MIN_DISTINCT_VALUES or np.count_nonzero(values == maximum) < 2:
        return False
    lowest, lower_quartile, upper_quartile, highest = np.percentile(others, [0, 25, 75, 100])
    value_range = highest - lowest
    is_short_tailed = 0 < value_range <= 10 * (upper_quartile - lower_quartile)
    return bool(is_short_tailed and maximum - highest > 5 * value_range)
