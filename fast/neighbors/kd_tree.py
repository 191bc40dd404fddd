"""The filter for data in which few features dominate: a k-d tree, searched for all queries at once.

Each node has a bounding box, and splits in four along its feature of largest spread. The k-th
distance within a node near the query is a radius that contains the k nearest rows, so only the
boxes that intersect it are opened. The tree is complete: node i has the children 4i to 4i + 3.

Approximate distances are sums of terms, without l2's square root. Features are on the arrays'
first axis, so that those sums run over long contiguous blocks.
"""

from __future__ import annotations

import math
from typing import Iterator

import numpy as np

from fast.arrays import Array, find_nonzero, make_batches
from fast.neighbors.candidates import (
    MAX_PAIRS,
    Filter,
    Pairs,
    WorkBudgetExceeded,
    add_rounding_margin,
    prune_pairs,
    select_kth_smallest,
)

N_CHILDREN = 4
BATCH_CELLS = 2**17  # values processed at a time, to fit the cache


class KDTree(Filter):
    batch_size = 2048

    def __init__(self, X: Array, k: int, is_euclidean: bool, expected_point_count: float) -> None:
        """`expected_point_count` estimates the number of points measured for each query."""
        self.k = k
        self.is_euclidean = is_euclidean
        depth = int(max(1, math.log(len(X) / max(10, k / 4), N_CHILDREN)))
        self.points, rows = _sort_into_leaves(X, depth)
        self.boxes = _compute_boxes(self.points, depth)
        self.points[:, rows >= len(X)] = np.nan  # so that padding is never within a radius
        self.leaf_rows = rows.reshape(N_CHILDREN**depth, -1)
        # The radius comes from the query's node at this level. A larger node gives a smaller one.
        node_size = max(4 * k, min(k * X.shape[1] ** 2 / 2, expected_point_count / 3))
        self.radius_level = min(depth, max(0, int(math.log(len(X) / node_size, N_CHILDREN))))

    def iter_candidates(self, queries: Array) -> Iterator[Pairs]:
        n_queries = len(queries)
        queries = np.ascontiguousarray(queries.T, np.float64)
        radius = self._compute_radius(queries)
        # Each entry is a level, and the (query, node) pairs that remain to be opened at it.
        stack = [(0, np.arange(n_queries), np.zeros(n_queries, np.intp))]
        n_measured = 0
        while stack:
            level, query, node = stack.pop()
            n_points = len(query) * self.leaf_rows.shape[1]
            if n_points > MAX_PAIRS // 4 and query[0] != query[-1]:  # halve, to bound memory
                half = query.searchsorted((query[0] + query[-1]) // 2, side="right")
                stack += [(level, query[half:], node[half:]), (level, query[:half], node[:half])]
            elif level < len(self.boxes):
                distances = self._measure_child_boxes(level, queries, query, node)
                pair, child = find_nonzero((distances <= radius[query]).T)
                stack.append((level + 1, query[pair], N_CHILDREN * node[pair] + child))
            else:
                n_measured += n_points
                if n_measured > self.work_budget * (query[-1] + 64):
                    raise WorkBudgetExceeded
                distances = self._measure_points(level, queries, query, node)
                pair, member = find_nonzero(distances <= radius[query, None])
                row = self.leaf_rows[node[pair], member]
                pairs = Pairs(query[pair], row, distances[pair, member])
                yield prune_pairs(pairs, self.k, add_rounding_margin, n_queries)

    def _compute_radius(self, queries: Array) -> Array:
        """Follow the nearest boxes to `radius_level`, and bound the k-th distance there."""
        query = np.arange(queries.shape[1])
        node = np.zeros(len(query), np.intp)
        for level in range(self.radius_level):
            nearest_child = self._measure_child_boxes(level, queries, query, node).argmin(axis=0)
            node = N_CHILDREN * node + nearest_child
        kth_distances = np.empty(len(node))
        node_size = self.leaf_rows.size // N_CHILDREN**self.radius_level
        for batch in make_batches(len(node), 1 + BATCH_CELLS // node_size):
            distances = self._measure_points(self.radius_level, queries, query[batch], node[batch])
            kth_distances[batch] = select_kth_smallest(distances, self.k)
        return add_rounding_margin(kth_distances)

    def _measure_child_boxes(self, level: int, queries: Array, query: Array, node: Array) -> Array:
        """Return the distance from each query to its node's children: (N_CHILDREN, n_pairs)."""
        distances = np.empty((N_CHILDREN, len(node)))
        for batch in make_batches(len(node), 1 + BATCH_CELLS // (2 * N_CHILDREN * len(queries))):
            low, high = (corner.take(node[batch], axis=2) for corner in self.boxes[level])
            points = queries.take(query[batch], axis=1)[:, None]
            differences = np.minimum(np.maximum(low, points, out=low), high, out=low)
            differences -= points  # from the query to the box's nearest point
            distances[:, batch] = self._sum_terms(differences)
        return distances

    def _measure_points(self, level: int, queries: Array, query: Array, node: Array) -> Array:
        """Return the distance from each query to its node's points: (n_pairs, node size)."""
        nodes = self.points.reshape(len(queries), N_CHILDREN**level, -1)
        distances = np.empty((len(node), nodes.shape[2]))
        for batch in make_batches(len(node), 1 + BATCH_CELLS // (nodes.shape[2] * len(queries))):
            differences = nodes.take(node[batch], axis=1)
            differences -= queries.take(query[batch], axis=1)[:, :, None]
            distances[batch] = self._sum_terms(differences)
        return distances

    def _sum_terms(self, differences: Array) -> Array:
        if self.is_euclidean:
            return np.einsum("ijk,ijk->jk", differences, differences)
        return np.abs(differences, out=differences).sum(axis=0)


def _sort_into_leaves(X: Array, depth: int) -> tuple[Array, Array]:
    """Return X as (n_features, n_points) with each node's points contiguous, and their indices.

    Copies of the first rows, with indices from len(X) on, pad the leaves to equal size.
    """
    n_leaves = N_CHILDREN**depth
    rows = np.arange(math.ceil(len(X) / n_leaves) * n_leaves)
    X = np.ascontiguousarray(X, np.float64)
    for level in range(depth):
        nodes = rows.reshape(N_CHILDREN**level, -1)
        n_nodes, node_size = nodes.shape
        sample = X.take(nodes[:, :: max(1, node_size // 12)].T, axis=0, mode="wrap")
        # The mean absolute deviation, unlike the range, is not decided by one outlier.
        split_feature = np.abs(sample - sample.mean(axis=0)).sum(axis=0).argmax(axis=1)
        values = X.take(nodes * X.shape[1] + split_feature[:, None], mode="wrap")
        rows = rows.take(values.argsort(axis=1) + node_size * np.arange(n_nodes)[:, None]).ravel()
    return np.ascontiguousarray(X.take(rows, axis=0, mode="wrap").T), rows


def _compute_boxes(points: Array, depth: int) -> list[tuple[Array, Array]]:
    """Return each level's children's (low, high) corners, as (n_features, N_CHILDREN, n_nodes)."""
    boxes: list[tuple[Array, Array]] = []
    low = high = points.reshape(len(points), N_CHILDREN**depth, -1).transpose(0, 2, 1).copy()
    for _ in range(depth):
        low, high = (
            corner.reshape(len(points), -1, N_CHILDREN).transpose(0, 2, 1).copy()
            for corner in (low.min(axis=1), high.max(axis=1))
        )
        boxes.insert(0, (low, high))
    return boxes
