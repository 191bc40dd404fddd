"""The l2 filter: |q - x|^2 = |q|^2 - 2 q.x + |x|^2, for all pairs in one float32 matrix product.

Its rounding error is at most e (|q|^2 + |x|^2), for a small e that grows with n_features. So the
rows are centred first, which keeps both norms small.

Between integer rows, such as one-hot ones, |q - x|^2 is an integer. If the error is below a half,
rounding recovers it exactly, so the many tied candidates of such data need no second computation.
"""

from __future__ import annotations

import math

import numpy as np

from fast.arrays import Array, make_row_batches, sample_rows
from fast.neighbors.candidates import Approximation, Pairs, ScanFilter
from fast.parallel import thread_map

MAX_SQUARED_NORM = 2.0**80  # safely below float32's overflow


class ProductFilter(ScanFilter):
    def __init__(self, X: Array, k: int) -> None:
        super().__init__(X, k)
        n_rows, n_features = X.shape
        self.relative_error = (n_features + 16) * 2.0**-23  # e
        # The product should fit the cache, yet have enough queries to amortise a pass over X.
        self.batch_size = max(1, min(max(2**21 // n_rows, 4 * n_features), 2**25 // n_rows, 4096))
        sample = sample_rows(X, 16)
        by_magnitude = np.abs(sample).max(axis=1).argsort()
        inliers = sample[by_magnitude[: len(sample) * 3 // 4 + 1]]
        self.centre = inliers.mean(axis=0)
        extent = np.abs(inliers - self.centre).max()
        # A power of two brings tiny or huge values into float32's range, without rounding.
        self.scale = 1.0 if 1e-6 < extent < 1e6 else 2.0 ** min(1000, -math.frexp(extent)[1])
        if self.scale == 1 and X.itemsize <= 2:
            self.centre = self.centre.astype(np.float32)  # faster, and exact for such values
        self.rows, squared_norms = self._transform(X, self.n_padded)
        self.rows[:n_rows, -1] = (1 - self.relative_error) * squared_norms
        self.max_squared_norm = squared_norms.max()
        self.is_integer = self._is_error_small(0) and _is_integer(sample) and _is_integer(X)

    def _is_error_small(self, query_squared_norm: float) -> bool:
        error = 2 * self.relative_error * (query_squared_norm + self.max_squared_norm)
        return self.scale == 1 and error < 0.5

    def _transform(self, X: Array, n_padded: int) -> tuple[Array, Array]:
        """Return X centred and scaled, with an unset last column; and its rows' squared norms."""
        padded = np.empty((n_padded, X.shape[1] + 1), np.float32)
        padded[len(X) :] = 0
        squared_norms = np.empty(len(X))

        def transform_batch(rows: slice) -> None:
            with np.errstate(all="ignore"):
                points = padded[rows, :-1]
                if self.scale == 1:
                    np.subtract(X[rows], self.centre, out=points)
                else:
                    np.multiply(X[rows] - self.centre, self.scale, out=points)
                squared_norms[rows] = np.einsum("ij,ij->i", points, points)
                if not squared_norms[rows].max() < MAX_SQUARED_NORM:
                    limit = MAX_SQUARED_NORM**0.5
                    np.clip(points, -limit, limit, out=points)  # this never increases a distance
                    squared_norms[rows] = np.einsum("ij,ij->i", points, points)

        thread_map(transform_batch, make_row_batches(X, 2**20))
        return padded, squared_norms

    def approximate_distances(self, queries: Array) -> Approximation:
        """Return a = (1 - e) |x|^2 - 2 q.x for every pair, and its bound.

        Let low = a + (1 - e) |q|^2. Then low <= d^2 <= low + 2e (|q|^2 + |x|^2). Since
        |x|^2 <= 2 |q|^2 + 2 d^2, also d^2 <= (low + 6e |q|^2) / (1 - 4e), regardless of outliers.
        """
        transformed, squared_norms = self._transform(queries, len(queries))
        transformed[:, -1] = -0.5
        transformed *= -2  # now [-2 q, 1], to be multiplied by each row's [x, (1 - e) |x|^2]
        e = self.relative_error

        def compute_bound(r: Array) -> Array:
            d_squared = (r + (1 + 5 * e) * squared_norms) / (1 - 4 * e) + 1e-30  # for underflow
            is_valid = (np.maximum(d_squared, squared_norms) < MAX_SQUARED_NORM / 16) & (e < 0.1)
            return np.where(is_valid, d_squared - (1 - e) * squared_norms, np.inf)

        def compute_exact_distances(pairs: Pairs) -> Array:
            low = pairs.approximate_distance + (1 - e) * squared_norms[pairs.query]
            return np.sqrt(np.floor(low + 0.75))  # d^2 is the integer from low to low + 0.5

        is_exact = (
            self.is_integer and self._is_error_small(squared_norms.max()) and _is_integer(queries)
        )
        distances = (self.rows @ transformed.T).T
        return Approximation(
            distances, compute_bound, compute_exact_distances if is_exact else None
        )


def _is_integer(X: Array) -> bool:
    return all((X[rows] == np.rint(X[rows])).all() for rows in make_row_batches(X))
