"""The neighbour search: choosing a filter for the training rows, and replacing it if it is slow.

Clusters that lie far apart make the error bound of any single filter too loose, so the rows are
partitioned between them, and each side gets its own search.
"""

from __future__ import annotations

import math

import numpy as np

from fast.arrays import Array, make_row_batches
from fast.blas import single_blas_thread
from fast.neighbors.candidates import Filter, WorkBudgetExceeded, add_rounding_margin
from fast.neighbors.integer_filter import IntegerFilter
from fast.neighbors.kd_tree import KDTree
from fast.neighbors.product_filter import ProductFilter
from fast.neighbors.ranking import Distance, Neighbors, Ranker, Targets, take_rows
from fast.neighbors.statistics import CLUSTER_SEPARATION, Boundary, SampleStatistics
from fast.parallel import thread_map

MIN_CLUSTER_SIZE = 800  # rows; for smaller clusters, one tree is faster than a search for each


class Index:
    """A search of the rows X, prepared by the first queries and reused by later ones."""

    def __init__(self, X: Array, classes: Array, k: int, distance: Distance) -> None:
        self.X = X
        self.classes = classes
        self.k = k
        self.distance = distance
        self._search: _Search | None = None
        self._is_first_call = True

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """Pickle as None, so that a pickled model is small and loads without this package."""
        return type(None), ()

    def matches(self, X: Array, classes: Array, k: int, distance: Distance) -> bool:
        return self.X is X and self.classes is classes and (self.k, self.distance) == (k, distance)

    def find_neighbors(
        self, queries: Array, targets: Array | None, is_majority_vote: bool = False
    ) -> Neighbors:
        """Return what `k_nearest_neighbors.find_neighbors` returns. No `targets` means one-hot.

        With `is_majority_vote`, a query whose winning class is certain may instead get distances of
        0, and the class counts of some of its nearest rows, in which that class comes first.
        """
        X, classes, k, distance = self.X, self.classes, self.k, self.distance
        is_first_call = self._is_first_call
        self._is_first_call = False
        if is_first_call and len(queries) == 1:  # building a filter costs more than one query
            return _search_single_query(X, classes, queries[0], k, distance, targets)
        with np.errstate(all="ignore"):
            if self._search is None:
                ranker = Ranker(X, classes, k, distance)
                self._search = _Search(ranker, ranker.searched_rows)
            merged = self._search.ranker.merge_targets(targets)
            return self._search.find_neighbors(
                queries, merged._replace(is_majority_vote=is_majority_vote)
            )


def _is_euclidean(distance: Distance) -> bool:
    return distance.__name__ == "euclidean_distance"


def _search_single_query(
    X: Array, classes: Array, query: Array, k: int, distance: Distance, targets: Array | None
) -> Neighbors:
    """Sum each row's terms with a matrix product, and measure only the nearest rows exactly."""
    batches = make_row_batches(X)
    ones = np.ones(len(query))
    tiled_query = np.tile(query.astype(np.float64), (batches[0].stop, 1))  # avoids broadcasting
    compute_terms = np.square if _is_euclidean(distance) else np.abs

    def approximate_distances(rows: slice) -> Array:
        with np.errstate(all="ignore"):
            difference = X[rows] - tiled_query[: rows.stop - rows.start]
            return compute_terms(difference, out=difference) @ ones

    with single_blas_thread():
        approximate = np.concatenate(thread_map(approximate_distances, batches))
    radius = add_rounding_margin(np.partition(approximate, k - 1)[k - 1])
    candidates = np.flatnonzero(approximate <= radius)
    distances = distance(X[candidates], query)
    best = np.lexsort((classes[candidates], distances))[:k]
    tied = candidates[distances == distances[best[-1]]]
    all_targets = Targets.create(classes, targets, np.ones(len(X)))
    tied_totals = all_targets.sum_by_query(np.zeros_like(tied), tied, n_queries=1)
    return distances[None, best], candidates[None, best], tied_totals


class _Search:
    """A search of the training rows with these `row_indices`, or of all rows if that is None."""

    def __init__(self, ranker: Ranker, row_indices: Array | None, is_side: bool = False) -> None:
        self.ranker = ranker
        self.row_indices = row_indices
        self.k = ranker.k
        self.is_euclidean = _is_euclidean(ranker.distance)
        self.is_side = is_side  # of a partition, and so likely to contain further clusters
        self.has_tried_tree = False
        # The first queries choose one of these two.
        self.filter: Filter | None = None
        self.sides: tuple[Boundary, _Search, _Search] | None = None

    def find_neighbors(self, queries: Array, targets: Targets) -> Neighbors:
        if not (self.sides or self.filter):
            self.filter = self._choose_filter(queries)
        if self.sides:  # merging the sides needs the distances
            return self._search_sides(
                queries, targets._replace(is_majority_vote=False), *self.sides
            )
        assert self.filter
        try:
            return self.ranker.find_neighbors(self.filter, self.row_indices, queries, targets)
        except WorkBudgetExceeded:
            self._replace_filter(self.filter, queries)
            return self.find_neighbors(queries, targets)

    def _get_rows(self) -> Array:
        X = self.ranker.X
        return X if self.row_indices is None else take_rows(X, self.row_indices)

    def _choose_filter(self, queries: Array) -> Filter | None:
        """Return the filter of the lowest estimated cost, or None after partitioning the rows.

        Costs are measured nanoseconds per query. A tree's construction is spread over at least
        1000 queries, since more may follow.
        """
        rows = self._get_rows()
        n_rows, n_features = rows.shape
        row_cost = 0.3 + 0.01 * n_features if self.is_euclidean else 0.8 + 0.07 * n_features
        scan_cost = n_rows * row_cost
        build_cost = n_rows * (120 + 15 * n_features) / max(len(queries), 1000)
        point_cost = 1.2 * (n_features + 3)
        is_scan_cheaper = scan_cost < build_cost + 200 * point_cost
        if (is_scan_cheaper and not self.is_side) or n_rows < 4 * self.k:
            return self._build_scan(rows, None)
        statistics = SampleStatistics(rows, queries, self.k, self.is_euclidean)
        has_large_clusters = statistics.cluster_size > MIN_CLUSTER_SIZE
        if has_large_clusters and self._partition(
            rows, statistics.find_boundary(CLUSTER_SEPARATION, 1 / 8)
        ):
            return None
        if scan_cost < build_cost + statistics.tree_point_count * point_cost:
            return self._build_scan(rows, statistics)
        tree = KDTree(rows, self.k, self.is_euclidean, statistics.tree_point_count)
        tree.work_budget = 1.5 * scan_cost / point_cost + 20 * self.k
        self.has_tried_tree = True
        return tree

    def _build_scan(self, rows: Array, statistics: SampleStatistics | None) -> Filter:
        if self.is_euclidean:
            return ProductFilter(rows, self.k)
        return IntegerFilter(rows, self.k, statistics.radius if statistics else 0)

    def _replace_filter(self, slow_filter: Filter, queries: Array) -> None:
        """Handle an exceeded budget: a tree prunes too little, a scan is coarse, or rows tie."""
        slow_filter.work_budget = math.inf  # it stays if there is no alternative
        rows = self._get_rows()
        statistics = SampleStatistics(rows, queries, self.k, self.is_euclidean)
        if isinstance(slow_filter, KDTree):
            self.filter = self._build_scan(rows, statistics)
            return
        is_partitioned = self._partition(rows, statistics.find_boundary(4, 0))
        if (
            not is_partitioned
            and statistics.tree_point_count < len(rows) / 16
            and not self.has_tried_tree
        ):
            self.filter = KDTree(rows, self.k, self.is_euclidean, statistics.tree_point_count)

    def _partition(self, rows: Array, boundary: Boundary | None) -> bool:
        """Create a search for each side of `boundary`. Returns False if that is None."""
        if boundary is None:
            return False
        indices = np.arange(len(rows)) if self.row_indices is None else self.row_indices
        is_low = rows[:, boundary.column].astype(np.float64) <= boundary.lower
        low = _Search(self.ranker, indices[is_low], is_side=True)
        high = _Search(self.ranker, indices[~is_low], is_side=True)
        self.sides = boundary, low, high
        return True

    def _search_sides(
        self, queries: Array, targets: Targets, boundary: Boundary, low: _Search, high: _Search
    ) -> Neighbors:
        """Search each query's own side, and the other side if it may contain a neighbour."""

        def search_side(queries: Array, use_low: Array) -> Neighbors:
            distances = np.empty((len(queries), self.k))
            indices = np.empty((len(queries), self.k), np.intp)
            totals = np.empty((len(queries), targets.n_columns))
            for side, mask in ((low, use_low), (high, ~use_low)):
                if mask.any():
                    neighbors = side.find_neighbors(queries[mask], targets)
                    distances[mask], indices[mask], totals[mask] = neighbors
            return distances, indices, totals

        values = queries[:, boundary.column].astype(np.float64)
        is_low = values <= boundary.lower / 2 + boundary.upper / 2
        distances, indices, totals = search_side(queries, is_low)
        to_other_side = np.where(is_low, boundary.upper - values, values - boundary.lower)
        mask = ~(add_rounding_margin(distances[:, -1]) < to_other_side)
        if mask.any():
            own = distances[mask], indices[mask], totals[mask]
            other = search_side(queries[mask], ~is_low[mask])
            distances[mask], indices[mask], totals[mask] = self._merge_sides(own, other, targets)
        return distances, indices, totals

    def _merge_sides(self, first: Neighbors, second: Neighbors, targets: Targets) -> Neighbors:
        """Return the neighbours in the union of two disjoint sets of rows."""
        distances = np.hstack([first[0], second[0]])
        indices = np.hstack([first[1], second[1]])
        best = np.lexsort((self.ranker.tie_rank[indices], distances))[:, : self.k]
        distances = np.take_along_axis(distances, best, axis=1)
        totals = np.zeros_like(first[2])
        for side_distances, side_indices, side_totals in (first, second):
            is_tied = side_distances == distances[:, -1:]
            listed = targets.sum_by_query(is_tied.nonzero()[0], side_indices[is_tied], len(best))
            # If a side's k-th row is tied, rows past it may be too, and its own totals have them.
            totals += np.where(is_tied[:, -1:], side_totals, listed)
        return distances, np.take_along_axis(indices, best, axis=1), totals
