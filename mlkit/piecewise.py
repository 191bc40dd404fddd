"""Piecewise linear encoding (Gorishniy, Rubachev and Babenko, 2022).

A number becomes a ramp from 0 to 1 for each of its quantile intervals. On those, a linear model
fits a curve for each feature, and a network can learn thresholds as sharp as a tree's.
"""

from __future__ import annotations

import numpy as np

from utils import Array

MAX_RAMPS = 400  # of all the features together
MAX_INTERVALS = 24  # of a continuous feature
MIN_INTERVAL_SIZE = 40  # rows
MIN_LEVEL_SIZE = 5  # rows, on average, for a discrete feature to get a ramp for each of its levels


def _find_knots(values: Array, max_ramps: int) -> Array:
    distinct = np.unique(values)
    if len(distinct) <= 2:  # already a ramp
        return distinct[:1]
    if len(distinct) <= min(max_ramps, 3 * MAX_INTERVALS, len(values) // MIN_LEVEL_SIZE):
        return distinct
    n_intervals = min(max_ramps, MAX_INTERVALS, len(values) // MIN_INTERVAL_SIZE)
    # Half the weight goes to the distinct values, so that a frequent 0 cannot take every knot.
    ascending = np.sort(np.append(values, distinct.repeat(len(values) // len(distinct))))
    knots = np.unique(ascending[np.linspace(0, len(ascending) - 1, n_intervals + 1).astype(int)])
    return knots if len(knots) > 2 else knots[:1]


class PiecewiseEncoder:
    def __init__(self, train: Array) -> None:
        max_ramps = MAX_RAMPS // max(1, train.shape[1])
        columns = range(train.shape[1] if max_ramps > 1 else 0)
        self.knots = [_find_knots(train[:, column], max_ramps) for column in columns]
        self.means = np.zeros(sum(len(knots) - 1 for knots in self.knots), np.float32)
        self.means = self.transform(train[:: 1 + len(train) // 2000]).mean(axis=0)

    def transform(self, X: Array) -> Array:
        """Return the centred ramps, as float32."""
        ramps = np.empty((len(X), len(self.means)), np.float32)
        start = 0
        for values, knots in zip(X.T, self.knots):
            # The position counts the intervals below the value, with a fraction for its own.
            indices = np.arange(len(knots), dtype=np.float32)
            positions = np.interp(values, knots, indices).astype(np.float32)
            np.subtract(
                positions[:, None], indices[:-1], out=ramps[:, start : start + len(knots) - 1]
            )
            start += len(knots) - 1
        np.clip(ramps, 0, 1, out=ramps)
        ramps -= self.means
        return ramps
