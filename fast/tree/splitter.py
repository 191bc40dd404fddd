"""Finding the best split of every node of a level."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fast.arrays import Array, make_batches
from fast.parallel import thread_map
from fast.tree.scores import Criterion, Groups, Scorer, TermTable

try:  # optional: without it, a binary feature is sorted like any other
    from fast.tree import binary_features
except ImportError:
    binary_features = None  # type: ignore[assignment]

BATCH_CELLS = 2**17  # rows times features scored at a time
MAX_32_BIT_KEYS = 2**32
GAIN_TOLERANCE = 1e-9  # as in decision_tree.py


class LevelSplits(NamedTuple):
    can_split: Array  # (n_nodes,)
    slots: Array  # (n_nodes,): the feature of each split
    ranks: Array  # (2, n_nodes): those of the values on either side of its threshold
    goes_right: Array  # for each of the level's rows


class Splitter:
    """Stores the features in *slots*: first those that must be sorted, then the binary ones.

    `codes[slot, row]` is the value's rank, with the row's class in the low bits.
    """

    def __init__(self, X: Array, classes: Array, n_classes: int, criterion: Criterion) -> None:
        self.X = X
        self.n_classes = n_classes
        self.terms = TermTable(criterion, len(X))
        binary_columns: Array = np.empty(0, np.intp)
        if binary_features:
            self.binary = binary_features.BinaryFeatures(X, self.terms)
            binary_columns = self.binary.columns
        self.has_binary_features = len(binary_columns) > 0
        is_sorted = np.ones(X.shape[1], bool)
        is_sorted[binary_columns] = False
        (sorted_columns,) = is_sorted.nonzero()
        self.n_sorted = len(sorted_columns)
        self.column_of_slot = np.concatenate([sorted_columns, binary_columns])
        self.slot_order: Array | None = None  # for breaking ties; set at the root
        self.class_bits = (n_classes - 1).bit_length()
        self.codes: Array = np.empty(X.shape[::-1], choose_key_type(len(X) << self.class_bits))
        self.row_of_rank = np.empty((self.n_sorted, len(X)), np.min_scalar_type(len(X)))

        def encode_slots(slots: slice) -> None:
            # Transposing a small copy is faster than transposing a view of X.
            block = X[:, sorted_columns[slots]] if self.has_binary_features else X[:, slots].copy()
            ranks = compute_ranks(block.T)
            self.codes[slots] = ranks << self.class_bits | classes
            ranks += np.arange(0, ranks.size, len(X))[:, None]
            self.row_of_rank[slots].ravel()[ranks] = np.arange(len(X))

        thread_map(encode_slots, make_batches(self.n_sorted, max(1, BATCH_CELLS // len(X))))
        if self.has_binary_features:
            self.binary.write_codes(self.codes[self.n_sorted :], classes, self.class_bits)
        max_code = int(self.codes[: self.n_sorted].max(initial=1 << self.class_bits))
        self.code_bits = max_code.bit_length()  # a key is a node, followed by a code

    def find_best_splits(
        self, rows: Array, node: Array, group: Array, groups: Groups
    ) -> LevelSplits:
        """Split a level, given its `rows` and the `node` and `group` index of each."""
        n_nodes = len(groups.starts)
        node_keys = node.astype(choose_key_type(n_nodes << self.code_bits)) << self.code_bits
        single_batch: list[Array] = []  # the sorted keys and their scores, if one batch has all
        if self.n_sorted:
            scorer = Scorer(self.terms, groups, self.n_classes)

        def compute_max_scores(slots: slice | None) -> Array:
            """Return (n_slots, n_nodes). None stands for all the binary features."""
            if slots is None:
                return self.binary.score_splits(rows, group, groups)
            keys = self.codes[slots].take(rows, axis=1) | node_keys
            scores = scorer.score_thresholds(keys)
            if len(keys) == self.n_sorted:
                single_batch[:] = keys, scores
            return np.maximum.reduceat(scores, scorer.starts, axis=1)

        batches: list[slice | None] = [
            *make_batches(self.n_sorted, max(1, BATCH_CELLS // len(rows)))
        ]
        if self.has_binary_features:
            batches.append(None)
        use_threads = len(rows) * self.n_sorted > BATCH_CELLS // 4
        parts = list((thread_map if use_threads else map)(compute_max_scores, batches))
        max_scores = parts[0] if len(parts) == 1 else np.concatenate(parts)

        if self.slot_order is None:
            slot_of_column = self.column_of_slot.argsort()
            score_per_gain = len(rows) * self.terms.scale
            gains = (max_scores[slot_of_column, 0] - max_scores.max()) / score_per_gain
            self.slot_order = slot_of_column[sort_by_gain(gains)]
        tolerance = (groups.node_sizes * (GAIN_TOLERANCE * self.terms.scale)).astype(
            max_scores.dtype
        )
        best_scores = np.maximum.reduce(max_scores)
        is_best = max_scores >= best_scores - tolerance
        slots = self.slot_order[is_best[self.slot_order].argmax(axis=0)]
        codes = self.codes.take((slots * len(self.X))[node] + rows)

        ranks: Array = np.array([[0], [1]])  # of a binary feature
        if self.n_sorted:  # locate each node's best threshold within its slot
            min_scores = max_scores[slots, np.arange(n_nodes)] - tolerance
            if self.has_binary_features:  # for those, any position will do, as it is not used
                min_scores *= slots < self.n_sorted
            if single_batch:
                keys, scores = single_batch
                offsets = np.minimum(slots, self.n_sorted - 1) * len(rows)
                scores = scores.take(offsets[scorer.node] + scorer.positions)
            else:
                keys = (codes | node_keys)[None]
                offsets = 0
                scores = scorer.score_thresholds(keys)[0]
            (positions,) = (scores >= min_scores[scorer.node]).nonzero()
            first_positions = positions[positions.searchsorted(scorer.starts)]
            sorted_ranks = keys.take(offsets + first_positions + ranks)
            sorted_ranks &= 2 ** (self.code_bits - self.class_bits) - 1
            if self.has_binary_features:
                sorted_ranks = np.where(slots < self.n_sorted, sorted_ranks, ranks)
            ranks = sorted_ranks
        else:
            ranks = ranks.repeat(n_nodes, axis=1)
        goes_right = codes >> self.class_bits > ranks[0][node]
        return LevelSplits(best_scores > 0, slots, ranks, goes_right)

    def decode_splits(self, slots: Array, ranks: Array) -> tuple[Array, Array]:
        """Return the features and thresholds of splits that `find_best_splits` returned."""
        features = self.column_of_slot[slots]
        is_sorted = slots < self.n_sorted
        values = np.empty(ranks.shape)
        rows = self.row_of_rank[slots[is_sorted], ranks[:, is_sorted].astype(np.intp)]
        values[:, is_sorted] = self.X[rows, features[is_sorted]]
        if self.has_binary_features:
            values[:, ~is_sorted] = self.binary.values[:, features[~is_sorted]]
        below, above = values
        midpoint = below / 2 + above / 2
        return features, np.where((below <= midpoint) & (midpoint < above), midpoint, below)


def sort_by_gain(gains: Array) -> Array:
    """Order the features by the number of others whose gain is higher, beyond GAIN_TOLERANCE."""
    n_better = len(gains) - np.searchsorted(np.sort(gains), gains + GAIN_TOLERANCE, side="right")
    return np.argsort(n_better, kind="stable")


def choose_key_type(n_keys: int) -> type[np.unsignedinteger]:
    """Return uint32 if it holds `n_keys` values, else uint64. numpy sorts these two fastest."""
    return np.uint32 if n_keys <= MAX_32_BIT_KEYS else np.uint64


def compute_ranks(columns: Array) -> Array:
    """Return integers below n_samples, ordered like the values: (n_features, n_samples)."""
    columns = np.ascontiguousarray(columns)
    if columns.dtype == np.uint8 and columns.shape[1] >= 256:
        return columns.astype(np.intp)  # the values themselves qualify
    order = columns.argsort(axis=1) + np.arange(0, columns.size, columns.shape[1])[:, None]
    ascending = columns.take(order)
    ranks = np.zeros(columns.shape, np.intp)
    ranks.ravel()[order[:, 1:]] = (ascending[:, 1:] != ascending[:, :-1]).cumsum(axis=1)
    return ranks
