"""The accelerator of `mlkit.regression_tree.grow_regression_tree`, one level at a time.

Within each node, the target is scaled to the range 1 and centred. With s as its sum over the
n_left samples on one side of a threshold, the variance then decreases by s^2 / (n_left n_right).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fast.arrays import Array, make_batches
from fast.tree.growth import LEAF
from fast.tree.splitter import (
    BATCH_CELLS,
    GAIN_TOLERANCE,
    choose_key_type,
    compute_ranks,
    sort_by_gain,
)


class _Level:
    """The samples of a level's splittable nodes. Each node's are consecutive in `rows`."""

    def __init__(self, rows: Array, sizes: Array, y: Array, row_bits: int) -> None:
        ends = sizes.cumsum()
        self.rows = rows
        self.starts = ends - sizes
        self.node = np.arange(len(sizes)).repeat(sizes)
        n_left = np.arange(1.0, len(rows) + 1) - self.starts[self.node]
        self.weights = 1 / np.maximum(n_left * (sizes[self.node] - n_left), 1)
        self.last_positions = ends - 1
        values = y[rows]
        values -= np.minimum.reduceat(values, self.starts)[self.node]
        values /= np.maximum.reduceat(values, self.starts)[self.node]
        values -= (np.add.reduceat(values, self.starts) / sizes)[self.node]
        self.targets = np.empty(len(y))  # by row
        self.targets[rows] = values
        self.row_bits = row_bits


class _Scan(NamedTuple):
    rows: Array  # (n_features, n_positions): each node's rows, sorted by the feature
    gains: Array  # likewise: of the threshold after each position, plus 1; 0 if there is none


def _scan(level: _Level, codes: Array, code_bits: int) -> _Scan:
    """`codes` has each value's rank above its row's index, for the level's rows."""
    key_type = choose_key_type(len(level.starts) << code_bits)
    keys: Array = codes.astype(key_type, copy=False) | level.node.astype(key_type) << key_type(
        code_bits
    )
    keys.sort(axis=1)
    rows = (keys & key_type(2**level.row_bits - 1)).astype(np.intp)
    gains = level.targets.take(rows)
    np.cumsum(gains, axis=1, out=gains)  # each node's targets sum to 0, so this restarts by itself
    gains *= gains
    gains *= level.weights
    keys >>= key_type(level.row_bits)
    gains += 1
    gains.ravel()[:-1] *= keys.ravel()[:-1] != keys.ravel()[1:]
    gains[:, level.last_positions] = 0
    return _Scan(rows, gains)


def grow_regression_tree(X: Array, y: Array, max_depth: int | None) -> tuple[Array, ...] | None:
    n_samples, n_features = X.shape
    row_bits = (n_samples - 1).bit_length()
    if 3 * row_bits > 64:
        return None
    codes = compute_ranks(X.T) << row_bits | np.arange(n_samples)
    code_bits = max(int(codes.max()).bit_length(), row_bits)
    codes = codes.astype(choose_key_type(1 << code_bits))
    feature = np.full(2 * n_samples, LEAF)
    threshold = np.zeros(2 * n_samples)
    left = np.zeros(2 * n_samples, int)
    leaf_of_sample = np.zeros(n_samples, int)
    feature_order = None
    rows = np.arange(n_samples)
    sizes = np.array([n_samples])
    nodes = np.array([0])
    n_nodes = 1
    depth = 0
    while len(nodes) and depth != max_depth:
        starts = sizes.cumsum() - sizes
        values = y[rows]
        is_impure = np.minimum.reduceat(values, starts) < np.maximum.reduceat(values, starts)
        rows, sizes, nodes = rows[is_impure.repeat(sizes)], sizes[is_impure], nodes[is_impure]
        if not len(nodes):
            break
        level = _Level(rows, sizes, y, row_bits)
        max_gains = np.empty((n_features, len(nodes)))
        batches = make_batches(n_features, max(1, BATCH_CELLS // 4 // len(rows)))
        for batch in batches:
            scan = _scan(level, codes[batch].take(rows, axis=1), code_bits)
            max_gains[batch] = np.maximum.reduceat(scan.gains, level.starts, axis=1)
        if feature_order is None:
            feature_order = sort_by_gain(max_gains[:, 0])
        best_gains = max_gains.max(axis=0)
        is_best = max_gains[feature_order] >= best_gains - GAIN_TOLERANCE
        chosen = feature_order[is_best.argmax(axis=0)]

        # Locate each node's threshold within its chosen feature.
        if len(batches) == 1:
            cells = (chosen * len(rows))[level.node] + np.arange(len(rows))
            rows, gains = scan.rows.take(cells), scan.gains.take(cells)
        else:
            chosen_codes = codes.take((chosen * n_samples)[level.node] + rows)
            (rows,), (gains,) = _scan(level, chosen_codes[None], code_bits)
        min_gains = max_gains[chosen, np.arange(len(nodes))] - GAIN_TOLERANCE
        (positions,) = (gains >= min_gains[level.node]).nonzero()
        can_split = best_gains > 0
        cuts = positions[positions.searchsorted(level.starts[can_split])]
        parents, chosen = nodes[can_split], chosen[can_split]
        lower = X[rows[cuts], chosen].astype(np.float64)
        upper = X[rows[cuts + 1], chosen].astype(np.float64)
        midpoint = lower / 2 + upper / 2
        feature[parents] = chosen
        threshold[parents] = np.where(midpoint < upper, midpoint, lower)
        nodes = np.arange(n_nodes, n_nodes + 2 * len(parents))
        left[parents] = nodes[::2]
        rows = rows[can_split[level.node]]
        left_sizes = cuts + 1 - level.starts[can_split]
        sizes = np.column_stack([left_sizes, sizes[can_split] - left_sizes]).ravel()
        leaf_of_sample[rows] = nodes.repeat(sizes)
        n_nodes += len(nodes)
        depth += 1
    return (
        feature[:n_nodes].copy(),
        threshold[:n_nodes].copy(),
        left[:n_nodes].copy(),
        leaf_of_sample,
    )
