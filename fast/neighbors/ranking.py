"""Ranking a filter's candidates by their exact distance, and summing the rows tied at the k-th."""

from __future__ import annotations

import math
from typing import Callable, NamedTuple, Tuple

import numpy as np

from fast.arrays import Array, make_batches
from fast.blas import single_blas_thread
from fast.neighbors.candidates import Filter
from fast.neighbors.duplicates import find_representatives
from fast.neighbors.product_filter import ProductFilter
from fast.parallel import count_usable_cores, thread_map

Distance = Callable[[Array, Array], Array]
Neighbors = Tuple[Array, Array, Array]  # as `k_nearest_neighbors.find_neighbors` returns them


class Targets(NamedTuple):
    """A sparse (n_samples, n_columns) matrix: what each training row adds to a query's totals."""

    columns: Array  # (n_samples, entries per row)
    values: Array  # likewise
    n_columns: int
    is_majority_vote: bool = False  # if so, only each query's most frequent class must be exact

    @classmethod
    def create(cls, classes: Array, targets: Array | None, counts: Array) -> Targets:
        """Return `targets`, or if that is None, each row's count in the column of its class."""
        if targets is None:
            return cls(classes[:, None], counts[:, None], int(classes.max()) + 1)
        n_columns = targets.shape[1]
        return cls(np.broadcast_to(np.arange(n_columns), targets.shape), targets, n_columns)

    def sum_by_query(self, query: Array, row: Array, n_queries: int) -> Array:
        """Return the totals over the (query, row) pairs: (n_queries, n_columns)."""
        cells = query[:, None] * self.n_columns + self.columns[row]
        totals = np.bincount(cells.ravel(), self.values[row].ravel(), n_queries * self.n_columns)
        return totals.reshape(n_queries, self.n_columns)


class Ranker:
    """The training rows. `searched_rows` indexes those that are searched, or is None for all."""

    def __init__(self, X: Array, classes: Array, k: int, distance: Distance) -> None:
        self.X = X
        self.classes = classes
        self.k = k
        self.distance = distance
        # Equal distances are ordered by class, then by index. `tie_rank` inverts that order.
        tie_order = classes.astype(np.min_scalar_type(classes.max())).argsort(kind="stable")
        self.tie_rank = np.empty(len(X), np.int64)
        self.tie_rank[tie_order] = np.arange(len(X))
        self.representatives = find_representatives(X, classes, tie_order, k)
        self.counts = np.ones(len(X))  # of the rows that each row represents
        self.searched_rows: Array | None = None
        if self.representatives is not None:
            self.counts = np.bincount(self.representatives, self.counts, len(X))
            self.searched_rows = np.flatnonzero(self.counts)

    def merge_targets(self, targets: Array | None) -> Targets:
        """Return the targets, with those of removed duplicates added to their representative's."""
        if targets is not None and self.representatives is not None:
            merged = np.empty(targets.shape)
            for column, values in enumerate(targets.T):
                merged[:, column] = np.bincount(self.representatives, values, len(targets))
            targets = merged
        return Targets.create(self.classes, targets, self.counts)

    def find_neighbors(
        self, row_filter: Filter, filtered_rows: Array | None, queries: Array, targets: Targets
    ) -> Neighbors:
        """Search the rows X[filtered_rows], on which `row_filter` was built; None means all."""
        distances = np.zeros((len(queries), self.k))
        indices = np.zeros((len(queries), self.k), np.intp)
        tied_totals = np.empty((len(queries), targets.n_columns))

        def count_candidates(query: Array, row: Array) -> Array:
            """Let all candidates tie at distance 0. Return the pairs where that may mislead."""
            span = slice(query[0], query[-1] + 1)
            query = query - query[0]
            counts = tied_totals[span] = targets.sum_by_query(query, row, query[-1] + 1)
            return np.flatnonzero(~_is_majority_certain(counts, self.k)[query])

        def rank_candidates(query: Array, row: Array, distance: Array) -> None:
            """Fill in the results of some queries, given all their candidate pairs."""
            is_first = np.concatenate(([True], query[1:] != query[:-1]))
            ranked = query[is_first]
            query = is_first.cumsum() - 1  # now an index into `ranked`
            best = self._select_best_pairs(query, row, distance, np.flatnonzero(is_first))
            distances[ranked] = distance[best]
            indices[ranked] = row[best]
            tied = np.flatnonzero(distance == distance[best[:, -1]][query])
            tied_totals[ranked] = targets.sum_by_query(query[tied], row[tied], len(best))

        def search_batch(batch: slice) -> None:
            with np.errstate(all="ignore"):  # a filter that overflows keeps every row
                for pairs in row_filter.iter_candidates(queries[batch]):
                    query = pairs.query + batch.start
                    row = pairs.row if filtered_rows is None else filtered_rows[pairs.row]
                    kept = count_candidates(query, row) if targets.is_majority_vote else slice(None)
                    query, row = query[kept], row[kept]
                    if not len(query):
                        continue
                    if pairs.exact_distance is None:
                        rank_candidates(query, row, self._compute_distances(queries, query, row))
                    else:
                        rank_candidates(query, row, pairs.exact_distance[kept])

        n_cores = count_usable_cores()
        n_batches = math.ceil(len(queries) / row_filter.batch_size)
        if n_batches > 1 or (len(queries) > 64 and len(queries) * self.X.size > 2**27):
            n_batches += -n_batches % n_cores  # so that all the threads finish together
        query_batches = make_batches(len(queries), math.ceil(len(queries) / n_batches))
        if n_batches == 1 < n_cores:  # a single matrix product may use the BLAS's threads
            search_batch(query_batches[0])
        else:
            with single_blas_thread() as is_limited:
                # A BLAS that cannot be limited uses every core by itself.
                use_threads = is_limited or not isinstance(row_filter, ProductFilter)
                list((thread_map if use_threads else map)(search_batch, query_batches))
        return distances, indices, tied_totals

    def _compute_distances(self, queries: Array, query: Array, row: Array) -> Array:
        """Return the exact distance of each (query, row) pair."""
        distance = np.empty(len(row))
        for pairs in make_batches(len(row), 1 + 2**15 // queries.shape[1]):
            distance[pairs] = self.distance(
                take_rows(queries, query[pairs]), take_rows(self.X, row[pairs])
            )
        return distance

    def _select_best_pairs(
        self, query: Array, row: Array, distance: Array, first_pairs: Array
    ) -> Array:
        """Return the indices of each query's k best pairs, nearest first: (n_queries, k).

        The order is that of np.lexsort((tie rank, distance, query)). Sorting one integer is faster,
        so the three keys become its digits, with each distance replaced by its dense rank.
        """
        order = distance.argsort()
        ascending = distance[order]
        distance_rank = np.zeros(len(row), np.int64)
        distance_rank[order[1:]] = np.cumsum(ascending[1:] != ascending[:-1])
        key = query.astype(np.int64) * len(row) + distance_rank
        key = key * len(self.X) + self.tie_rank[row]
        return key.argsort()[first_pairs[:, None] + np.arange(self.k)]


def _is_majority_certain(counts: Array, k: int) -> Array:
    """Return whether each query's most frequent class among its candidates wins the vote of k.

    The vote omits `surplus` candidates, so the leading class loses at most that many votes.
    """
    surplus = counts.sum(axis=1) - k
    is_certain = surplus == 0
    others = np.flatnonzero(surplus)
    if len(others):
        ascending = np.sort(counts[others], axis=1)
        runner_up = ascending[:, -2] if counts.shape[1] > 1 else 0
        is_certain[others] = ascending[:, -1] - surplus[others] > runner_up
    return is_certain


def take_rows(X: Array, indices: Array) -> Array:
    """Return X[indices]. `take` is faster, but it would first copy all of a strided X."""
    return X.take(indices, axis=0) if X.flags.c_contiguous else X[indices]
