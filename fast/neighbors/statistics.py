"""Statistics of a sample of the rows, for choosing a filter. They affect only speed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fast.arrays import Array, sample_rows

PROBE_COUNT = 8  # queries
CLUSTER_SEPARATION = 100  # rows farther apart than this many radii are in different clusters


class Boundary(NamedTuple):
    """An interval of a feature's values that contains no row, except at its ends."""

    column: int
    lower: float
    upper: float


class SampleStatistics:
    """Estimates from the distances between a few queries and a sample of X.

    radius: the median distance from a query to its nearest sampled row
    cluster_size: the number of rows in a query's cluster, which may be all of them
    tree_point_count: the number of rows that a k-d tree would measure for each query, estimated
        from those that are within the radius in every feature
    """

    def __init__(self, X: Array, queries: Array, k: int, is_euclidean: bool) -> None:
        self.X = X
        self.k = k
        sample = sample_rows(X, min(max(2**15 // X.shape[1], 192), 1024))
        self.columns = np.ascontiguousarray(sample.T)
        radii, box_counts, cluster_counts = [], [], []
        for query in sample_rows(queries, PROBE_COUNT)[:PROBE_COUNT]:
            differences = np.abs(self.columns - query[:, None])
            if is_euclidean:
                distances = np.sqrt(np.einsum("ij,ij->j", differences, differences))
            else:
                distances = differences.sum(axis=0)
            radius = np.min(distances[distances > 0], initial=np.inf)
            radii.append(radius)
            box_counts.append(np.count_nonzero(differences.max(axis=0) <= radius))
            cluster_counts.append(np.count_nonzero(distances <= CLUSTER_SEPARATION * radius))
            if sum(box_counts) > len(sample):  # a tree would prune too little
                break
        self.radius = float(sorted(radii)[len(radii) // 2])
        self.cluster_size = sum(cluster_counts) / len(radii) * len(X) / len(sample)
        rows_per_sample = max(60, len(X) / len(sample))
        box_size = np.mean(box_counts) * rows_per_sample * max(1, k / 10) ** 0.7
        self.tree_point_count = min(self.cluster_size, box_size)

    def find_boundary(self, min_radii: float, min_fraction: float) -> Boundary | None:
        """Return the most balanced boundary between clusters, or next to a code like -9999.

        It is at least `min_radii` radii wide, and each side has at least `min_fraction` of X.
        """
        values = np.sort(self.columns)
        n_below = np.arange(1, values.shape[1])
        is_wide = np.diff(values) > min_radii * self.radius
        smaller_side = np.minimum(n_below, n_below[::-1]) * is_wide
        if not smaller_side.size or smaller_side.max() < max(3, min_fraction * len(n_below)):
            return None
        column, index = np.unravel_index(smaller_side.argmax(), smaller_side.shape)
        all_values = self.X[:, column].astype(np.float64)
        is_below = all_values <= values[column, index] / 2 + values[column, index + 1] / 2
        if not self.k <= np.count_nonzero(is_below) <= len(all_values) - self.k:
            return None
        return Boundary(int(column), all_values[is_below].max(), all_values[~is_below].min())
