"""Scoring the features that have two values, such as one-hot ones, without sorting them.

Such a feature has one possible split. Its children's class counts follow from the cells that have
the minority value, which are sparse in one-hot data. Scores are on the scale of `scores.py`.
"""

from __future__ import annotations

import numpy as np

from fast.arrays import Array, find_nonzero, make_batches, make_row_batches
from fast.tree.scores import Criterion, Groups, TermTable

BATCH_CELLS = 2**17  # features times groups scored at a time
MIN_CELLS = 2**13  # with fewer binary cells, sorting is faster


class BinaryFeatures:
    """`columns` indexes the features of X that have at most two distinct values."""

    def __init__(self, X: Array, terms: TermTable) -> None:
        self.terms = terms
        self.n_rows = len(X)
        head = X[:32]
        is_binary = ((head == head.min(axis=0)) | (head == head.max(axis=0))).all(axis=0)
        if np.count_nonzero(is_binary) * len(X) < MIN_CELLS:
            self.columns = np.empty(0, np.intp)
            return
        # A feature's majority value is a sample's median. All its other cells must be equal.
        sample = X[:: 1 + len(X) // 63]
        majority = np.sort(sample, axis=0)[len(sample) // 2]

        def find_minority_values(column: Array, values: Array) -> Array:
            """Return each feature's other value, and clear `is_binary` where there are several."""
            minority = majority.copy()
            minority[column] = values
            is_binary[column[values != minority[column]]] = False
            return minority

        parts = []
        for rows in make_row_batches(X, 2**18):
            row, column = find_nonzero((X[rows] != majority) & is_binary)
            values = X[rows][row, column]
            find_minority_values(column, values)  # so that later batches skip such features
            parts.append((row + rows.start, column, values))
        row, column, values = (np.concatenate(arrays) for arrays in zip(*parts))
        minority = find_minority_values(column, values)
        self.columns = np.flatnonzero(is_binary)
        self.is_majority_higher = (majority > minority)[self.columns]
        self.values = np.sort([majority, minority], axis=0)  # (2, n_features)

        # The minority cells, sorted by their feature's index in `columns`:
        kept = np.flatnonzero(is_binary[column])
        column = (is_binary.cumsum() - 1)[column[kept]]
        order = column.astype(np.min_scalar_type(len(is_binary))).argsort(kind="stable")
        self.cell_column = column[order]
        self.cell_row = row[kept][order]

    def write_codes(self, codes: Array, classes: Array, class_bits: int) -> None:
        """Fill `codes`, (len(columns), n_rows), with each value's rank above the row's class."""
        majority_rank = self.is_majority_higher.astype(codes.dtype) << class_bits
        np.bitwise_or(majority_rank[:, None], classes.astype(codes.dtype), out=codes)
        codes.ravel()[self.cell_column * self.n_rows + self.cell_row] ^= 1 << class_bits

    def score_splits(self, rows: Array, group: Array, groups: Groups) -> Array:
        """Return (len(columns), n_nodes), given a level's `rows` and each one's `group` index.

        0 means that there is no split. Calls must go from the root downwards.
        """
        n_groups = len(groups.sizes)
        group_of_row = np.full(self.n_rows, n_groups)  # rows in leaves go to an extra group
        group_of_row[rows] = group
        cell_group = group_of_row[self.cell_row]
        scores = []
        for batch in make_batches(len(self.columns), 1 + BATCH_CELLS // n_groups):
            n_columns = batch.stop - batch.start
            starts = self.cell_column.searchsorted(np.arange(batch.start, batch.stop + 1))
            keys = (np.arange(n_columns) * (n_groups + 1)).repeat(starts[1:] - starts[:-1])
            keys += cell_group[starts[0] : starts[-1]]
            counts = np.bincount(keys, minlength=n_columns * (n_groups + 1))
            scores.append(self._score_counts(counts.reshape(n_columns, -1)[:, :-1], groups))
        is_active = cell_group < n_groups
        if np.count_nonzero(is_active) < 0.7 * len(is_active):  # drop the cells of rows in leaves
            (kept,) = is_active.nonzero()
            self.cell_column, self.cell_row = self.cell_column[kept], self.cell_row[kept]
        return np.concatenate(scores)

    def _score_counts(self, counts: Array, groups: Groups) -> Array:
        """`counts` is the number of minority cells: (n_features, n_groups)."""

        def sum_by_node(values: Array) -> Array:
            return np.add.reduceat(values, groups.starts, axis=-1)

        f = self.terms.f
        n_minority = sum_by_node(counts)
        n_majority = groups.node_sizes - n_minority
        if self.terms.criterion is Criterion.ENTROPY:
            scores = (
                sum_by_node(f[counts] + f[groups.sizes - counts]) - f[n_minority] - f[n_majority]
            )
            scores += 2**62 - sum_by_node(f[groups.sizes])
        else:
            scores = sum_by_node(f[counts]) / np.maximum(n_minority, 1)
            scores += sum_by_node(f[groups.sizes - counts]) / np.maximum(n_majority, 1)
        return scores * (n_minority * n_majority > 0)
