"""Removing duplicate training rows before a search.

Identical rows tie for every query, so no filter can separate them. At most k of them are returned
as neighbours. The others matter only to the totals of the tied rows, so one row of each class
represents them all.
"""

from __future__ import annotations

import numpy as np

from fast.arrays import Array, make_row_batches, sample_rows

MIN_ROWS = 128  # below this, ranking every duplicate costs less than finding them


def find_representatives(X: Array, classes: Array, tie_order: Array, k: int) -> Array | None:
    """Return the index of the row that represents each row, or None if duplicates are rare.

    `tie_order` lists the rows by class, then by index. A row that is kept represents itself.
    """
    if len(X) < MIN_ROWS:
        return None
    # A row's hash is a weighted sum of its values. Sorting by hash makes duplicates adjacent.
    hash_weights = np.sin(np.arange(1.0, X.shape[1] + 1))
    hashes = np.sort(sample_rows(X, min(256, len(X) // 4)) @ hash_weights)
    # Merging pays if rows have over about 2k copies. A sample then has this many repeats:
    min_repeats = min(k * len(hashes) ** 2 / len(X), len(hashes) / 2)
    if np.count_nonzero(hashes[1:] == hashes[:-1]) < max(3, min_repeats):
        return None
    batches = make_row_batches(X)
    hashes = np.concatenate([X[rows] @ hash_weights for rows in batches])
    order = tie_order[hashes[tie_order].argsort(kind="stable")]
    previous = np.roll(order, 1)
    differs = [(X[order[rows]] != X[previous[rows]]).any(axis=1) for rows in batches]
    # Rounding may give duplicates different hashes. Each run of them is still in `tie_order`.
    starts_run = np.concatenate(differs) | (hashes[order] != hashes[previous])
    positions = np.arange(len(X))
    offset_in_run = positions - np.maximum.accumulate(positions * starts_run)
    # Keep a run's first k rows, and after those the first row of each class.
    is_kept = (offset_in_run <= k) | (classes[order] != classes[previous])
    representatives = np.empty(len(X), np.intp)
    representatives[order] = order[np.maximum.accumulate(positions * is_kept)]
    return representatives
