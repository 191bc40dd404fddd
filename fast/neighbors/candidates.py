"""What the filters share: selecting candidates by an approximate distance.

An *approximate distance* is cheap, and has a known maximum error. From that error a filter derives
its *bound*: if any k rows have approximate distances of at most r from a query, then its exact k
nearest rows, and all that tie with them, have approximate distances of at most bound(r).
"""

from __future__ import annotations

import math
from typing import Callable, Iterator, NamedTuple

import numpy as np

from fast.arrays import Array, find_nonzero, make_batches

Bound = Callable[[Array], Array]

MAX_PAIRS = 2**20  # held at once, which bounds memory when very many rows tie


class Pairs(NamedTuple):
    """Candidates, as pairs of a query and a training row."""

    query: Array  # indices, ascending
    row: Array  # indices
    approximate_distance: Array
    exact_distance: Array | None = None  # if the filter knows it


class Approximation(NamedTuple):
    distances: Array  # (n_queries, n_padded) of float32
    bound: Bound
    to_exact: Callable[[Pairs], Array] | None = None  # if they determine the exact distances


class WorkBudgetExceeded(Exception):
    """A filter rules out too few rows, so another one may be faster."""


class Filter:
    batch_size: int  # queries per call of `iter_candidates`
    work_budget = math.inf  # per query, on average: points measured, or groups inspected

    def iter_candidates(self, queries: Array) -> Iterator[Pairs]:
        """Yield pairs that include every query's neighbours. A query is in exactly one item."""
        raise NotImplementedError


class ScanFilter(Filter):
    """A filter that computes an approximate distance to every row.

    Selecting each query's k smallest of those would cost more than computing them. So row i is
    assigned to group i % n_groups, with padding to equalise the groups, and their minima are used.
    """

    def __init__(self, X: Array, k: int) -> None:
        self.n_rows = len(X)
        self.k = k
        self.group_size = max(1, int(math.sqrt(len(X) / k)))
        self.n_groups = math.ceil(len(X) / self.group_size)
        self.n_padded = self.n_groups * self.group_size
        self.work_budget = min(4 * k + len(X) / 400, self.n_groups / 2 + 2 * k)

    def approximate_distances(self, queries: Array) -> Approximation:
        """Return the approximate distance from each query to every row."""
        raise NotImplementedError

    def iter_candidates(self, queries: Array) -> Iterator[Pairs]:
        n_queries = len(queries)
        distances, bound, to_exact = self.approximate_distances(queries)
        distances[:, self.n_rows :] = np.inf
        groups = distances.reshape(n_queries, self.group_size, self.n_groups)
        # The k smallest group minima belong to k different rows, so the largest is a valid r.
        minima = np.ascontiguousarray(groups.min(axis=1))
        radius = bound(select_kth_smallest(minima.copy(), self.k)).astype(np.float32)
        is_near = minima <= radius[:, None]
        n_near = np.count_nonzero(is_near)
        if n_near > self.work_budget * n_queries and n_queries * self.n_rows > 2**15:
            raise WorkBudgetExceeded
        has_too_many_pairs = n_near * self.group_size > MAX_PAIRS
        batch_size = 1 + MAX_PAIRS // self.n_rows if has_too_many_pairs else n_queries
        for batch in make_batches(n_queries, batch_size):
            query, group = find_nonzero(is_near[batch])
            query += batch.start
            members = groups[query, :, group]
            pair, member = find_nonzero(members <= radius[query, None])
            row = member * self.n_groups + group[pair]
            if row.max() >= self.n_rows:  # an infinite radius includes the padding
                pair, member, row = (array[row < self.n_rows] for array in (pair, member, row))
            pairs = Pairs(query[pair], row, members[pair, member])
            pairs = prune_pairs(pairs, self.k, bound, n_queries)
            yield pairs._replace(exact_distance=to_exact(pairs)) if to_exact else pairs


def prune_pairs(pairs: Pairs, k: int, bound: Bound, n_queries: int) -> Pairs:
    """Apply the bound again with a smaller r: the k-th smallest of each query's distances.

    The distances go into a matrix with a row per query. A few queries may have far more than the
    rest, so rows are truncated. That still gives a valid r, and the next round has fewer pairs.
    """
    query, row, distances, _ = pairs
    for _ in range(3):
        relative_query = query - query[0]
        counts = np.bincount(relative_query)
        height = len(counts)
        width = min(int(counts.max()), 3 * len(query) // height + k)
        is_truncated = width < counts.max()
        offset = np.arange(len(query)) - (counts.cumsum() - counts)[relative_query]
        matrix = np.full(height * width, np.inf, distances.dtype)
        matrix[relative_query * width + (offset % width if is_truncated else offset)] = distances
        r = np.zeros(n_queries)
        r[query[0] : query[-1] + 1] = select_kth_smallest(matrix.reshape(height, width), k)
        kept = np.flatnonzero(distances <= bound(r)[query])
        query, row, distances = query[kept], row[kept], distances[kept]
        if not is_truncated or len(query) < 2 * k * height:
            break
    return Pairs(query, row, distances)


def add_rounding_margin(r: Array) -> Array:
    """Return the bound for distances that sum the exact float64 terms, but in another order."""
    with np.errstate(over="ignore"):
        return np.fmin(r * (1 + 1e-10) + 1e-300, np.inf)  # fmin turns NaN into inf


def select_kth_smallest(matrix: Array, k: int) -> Array:
    """Return the k-th smallest value of each row, as float64. May reorder `matrix` in place."""
    matrix = np.ascontiguousarray(matrix)
    matrix.partition(k - 1, axis=1)
    return matrix[:, k - 1].astype(np.float64)
