"""The l1 filter: |q - x| = q + x - 2 min(q, x), on values quantised to 16-bit integers.

The sums of q and of x are precomputed, so a pair costs one minimum and one addition per feature,
and SIMD instructions do 16 or 32 of those at once. Values outside the quantisation range are
clipped, and the total that a row loses is its *clipping error*.
"""

from __future__ import annotations

import math

import numpy as np

from fast.arrays import Array, make_batches, sample_rows
from fast.neighbors.candidates import Approximation, ScanFilter
from fast.parallel import thread_map

FEATURES_PER_SUM = 64  # the number of levels is chosen so that such a sum fits in 16 bits


class IntegerFilter(ScanFilter):
    def __init__(self, X: Array, k: int, radius: float) -> None:
        """`radius` is a typical distance between neighbours, or 0 if that is unknown."""
        super().__init__(X, k)
        n_rows, n_features = X.shape
        self.batch_size = max(1, min(2**21 // n_rows, max(64, 2**24 // X.size)))
        self.n_levels = (2**16 - 1) // min(n_features, FEATURES_PER_SUM)
        # The range is twice the widest feature's inlier range, or more if the step stays small.
        sample = np.sort(sample_rows(X, 64), axis=0)
        low, high = sample[len(sample) // 32], sample[-1 - len(sample) // 32]
        span = 2 * float((high - low).max()) or float((sample[-1] - sample[0]).max())
        affordable_span = 0.03 * radius / n_features * self.n_levels if radius < np.inf else 0
        span = min(max(span or 1.0, min(affordable_span, 8 * span), 1e-300), 1e300)
        self.step = span / self.n_levels
        # Each feature has its own centre, shifted towards the side of its longer tail.
        median = sample[len(sample) // 2]
        fraction_below = np.nan_to_num((median - low + 1e-300) / (high - low + 2e-300), nan=0.5)
        self.centre = median + span * (0.5 - np.clip(fraction_below, 0.1, 0.9))
        n_tiles = math.ceil(self.n_padded / max(1024, 2**15 // n_features))
        tile_size = math.ceil(self.n_padded / n_tiles)
        self.tiles = np.zeros((n_tiles, n_features, tile_size), np.uint16)  # X, transposed
        self.half_sums = np.zeros(self.n_padded, np.float32)

        def fill_tile(rows: slice) -> float:
            quantised, clipping_error, rounding_error = self._quantize(X[rows])
            self.tiles[rows.start // tile_size, :, : len(quantised)] = quantised.T
            self.half_sums[rows] = np.minimum(_sum_rows(quantised) + clipping_error, 1e38) / 2
            return rounding_error.max()

        self.max_rounding_error = max(thread_map(fill_tile, make_batches(n_rows, tile_size)))

    def _quantize(self, X: Array) -> tuple[Array, Array, Array]:
        """Return X in integer steps, and each row's clipping error and rounding error."""
        with np.errstate(over="ignore"):
            steps = X - self.centre
            steps /= self.step
        steps += self.n_levels / 2
        clipped = np.clip(steps, 0, self.n_levels)
        clipping_error = _sum_rows(np.abs(np.subtract(steps, clipped, out=steps), out=steps))
        quantised = np.rint(clipped, out=steps)
        rounding_error = _sum_rows(
            np.abs(np.subtract(clipped, quantised, out=clipped), out=clipped)
        )
        return quantised, clipping_error, rounding_error

    def approximate_distances(self, queries: Array) -> Approximation:
        """Return (sum(x) + x's clipping error) / 2 - sum(min(q, x)) for every pair, and its bound.

        That is half the distance, minus a constant of the query. Rounding changes a distance by at
        most the two rows' rounding errors. Adding both clipping errors overestimates it by at most
        twice the query's.
        """
        n_queries, n_features = queries.shape
        quantised, clipping_error, rounding_error = self._quantize(queries)
        quantised = quantised.astype(np.uint16)
        distances = np.empty((n_queries, self.n_padded), np.float32)
        partial: Array = self.half_sums
        for columns in make_batches(n_features, FEATURES_PER_SUM):
            sums = _sum_minima(quantised[:, columns], self.tiles[:, columns])
            partial = np.subtract(partial, sums[:, : self.n_padded], out=distances)
        float32_error = 2.0**-22 * (2 + n_features / FEATURES_PER_SUM)

        def compute_bound(r: Array) -> Array:
            error = rounding_error + self.max_rounding_error + clipping_error
            bound = r + error + float32_error * (abs(r) + error + n_features * self.n_levels)
            return np.where(bound < 1e37, bound, np.inf)  # near float32's maximum

        return Approximation(distances, compute_bound)


def _sum_rows(matrix: Array) -> Array:
    """Return matrix.sum(axis=1), several times faster on short rows."""
    return np.einsum("ij->i", matrix)


def _sum_minima(queries: Array, tiles: Array) -> Array:
    """Return sums[q, r], the sum over j of min(queries[q, j], quantised X[r, j])."""
    n_tiles, n_features, tile_size = tiles.shape
    sums = np.empty((len(queries), n_tiles, tile_size), np.uint16)
    batch_size = min(len(queries), max(1, 2**20 // (n_features * tile_size)))
    # numpy's SIMD loop for minimum needs two contiguous arrays, so each query is repeated.
    buffers = np.empty((2, batch_size, n_features, tile_size), np.uint16)
    for batch in make_batches(len(queries), batch_size):
        repeated, minima = buffers[:, : batch.stop - batch.start]
        repeated[:] = queries[batch, :, None]
        for index, tile in enumerate(tiles):
            np.minimum(repeated, tile, out=minima)
            np.add.reduce(minima, axis=1, dtype=np.uint16, out=sums[batch, index])
    return sums.reshape(len(queries), -1)
