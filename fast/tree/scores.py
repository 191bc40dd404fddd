"""Scoring every threshold of a sorted feature in one pass, for any number of classes.

For a child node of n rows, n_c of them in class c,

    n * entropy = n log n - sum(n_c log n_c)        n * Gini = n - sum(n_c^2) / n

so both depend on a sum of terms f(n_c). When the threshold moves past one row, a single n_c changes
in each child, so a cumulative sum of those changes gives that sum at every threshold. A *score* is
the information gain times the node's size and `TermTable.scale`, plus a constant of the node.
"""

from __future__ import annotations

import enum
from typing import NamedTuple

import numpy as np

from fast.arrays import Array


class Criterion(enum.Enum):
    """Each value is the name of the reference's impurity function."""

    ENTROPY = "entropy"
    GINI = "gini"


class TermTable:
    """f(0), f(1), ... f(n_samples) as integers, so that cumulative sums have no rounding error."""

    def __init__(self, criterion: Criterion, n_samples: int) -> None:
        self.criterion = criterion
        n = np.arange(n_samples + 1, dtype=np.int64)
        if criterion is Criterion.ENTROPY:
            n_log_n = n * np.log(np.maximum(n, 1))
            self.scale = 2.0**60 / (n_log_n[-1] + 1)
            self.f = np.rint(n_log_n * self.scale).astype(np.int64)
        else:
            self.scale = 1.0
            self.f = n**2
        self.increments = self.f[1:] - self.f[:-1]  # f(n + 1) - f(n)


class Groups(NamedTuple):
    """A level's rows, counted by node and then by class. Empty groups are omitted."""

    classes: Array  # of each group
    sizes: Array  # of each group
    starts: Array  # the index of each node's first group
    node_sizes: Array


class Scorer:
    """Scores the threshold after each position, for a level's nodes concatenated in one array."""

    def __init__(self, terms: TermTable, groups: Groups, n_classes: int) -> None:
        self.criterion = terms.criterion
        self.class_bits = (n_classes - 1).bit_length()
        self.class_type = np.min_scalar_type(n_classes)
        ends = groups.node_sizes.cumsum()
        self.starts = ends - groups.node_sizes
        self.last_positions = ends - 1
        self.node = np.arange(len(ends)).repeat(groups.node_sizes)  # at each position
        self.positions = np.arange(len(self.node))
        n_left = self.positions - (self.starts - 1)[self.node]
        n_right = self.last_positions[self.node] - self.positions
        # Order the rows by class, then node, then value. For every feature, the row at a given
        # position then has the same number of rows of its group before it, and after it.
        sizes = groups.sizes[groups.classes.astype(self.class_type).argsort(kind="stable")]
        group_ends = sizes.cumsum()
        n_after = (group_ends - 1).repeat(sizes) - self.positions
        n_before = self.positions - (group_ends - sizes).repeat(sizes)
        left_increase = terms.increments[n_before]
        right_decrease = terms.increments[n_after]
        if self.criterion is Criterion.ENTROPY:
            self.changes = [left_increase - right_decrease]  # these sum to 0 over a node
            self.offset = 2**62 - terms.f[n_left] - terms.f[n_right]
        else:
            self.changes = [left_increase, right_decrease]
            node_totals = np.add.reduceat(terms.f[groups.sizes], groups.starts)
            # The cumulative sums' values at the end and at the start of each position's node:
            self.end_sums = node_totals.cumsum()[self.node]
            self.start_sums = self.end_sums - node_totals[self.node]
            self.n_left = n_left.astype(float)
            self.n_right = np.maximum(n_right, 1.0)

    def score_thresholds(self, keys: Array) -> Array:
        """Return a score for each of `keys`, (n_features, n_rows). 0 means that there is no split.

        Sorts `keys` in place, and shifts their class bits out.
        """
        keys.sort(axis=1)
        classes = keys.astype(self.class_type)
        classes &= 2**self.class_bits - 1
        if self.criterion is Criterion.ENTROPY:
            (scores,) = self._accumulate_changes(classes)
            scores += self.offset
        else:
            left, right = self._accumulate_changes(classes)
            scores = (left - self.start_sums) / self.n_left
            scores += (self.end_sums - right) / self.n_right
        keys >>= self.class_bits
        values = keys.ravel()
        scores.ravel()[:-1] *= values[:-1] != values[1:]  # no threshold separates equal values
        scores[:, self.last_positions] = 0
        return scores

    def _accumulate_changes(self, classes: Array) -> list[Array]:
        by_class = classes.argsort(axis=1, kind="stable")
        by_class += np.arange(0, classes.size, classes.shape[1])[:, None]
        cumulative_sums = []
        for change in self.changes:
            sums = np.empty(classes.shape, np.int64)
            sums.ravel()[by_class] = change
            cumulative_sums.append(sums.cumsum(axis=1, out=sums))
        return cumulative_sums
