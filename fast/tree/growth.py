"""Growing the tree one level at a time."""

from __future__ import annotations

from typing import Callable

import numpy as np

from fast.arrays import Array
from fast.guard import is_unmodified
from fast.tree.scores import Criterion, Groups
from fast.tree.splitter import Splitter

LEAF = -1  # as in decision_tree.py
CRITERION_NAMES = tuple(criterion.value for criterion in Criterion)


def grow_tree(
    X: Array, classes: Array, impurity: Callable[[Array], Array], max_depth: int | None
) -> tuple[Array, ...] | None:
    """Return the arrays of `decision_tree.Nodes`."""
    if not is_unmodified(impurity, CRITERION_NAMES):
        return None
    n_classes = int(classes.max()) + 1
    splitter = Splitter(X, classes, n_classes, Criterion(impurity.__name__))
    # A group is the rows of one class in one node. Its key is node * n_classes + class.
    group_counts: list[tuple[Array, Array]] = []  # for each level: keys and sizes
    splits: list[tuple[Array, Array, Array]] = []  # for each level: nodes, slots and ranks
    rows = np.arange(len(X))  # those that are not yet in a leaf
    node = np.zeros(len(X), np.intp)  # of each of `rows`, counted from the level's first node
    first_node = 0
    level_size = 1
    leaf_of_sample = np.empty(len(X), int)
    while level_size:
        leaf_of_sample[rows] = first_node + node
        group = node * n_classes + classes[rows]
        n_keys = level_size * n_classes
        keys, sizes = _count_keys(group, n_keys)
        group_counts.append((first_node * n_classes + keys, sizes))
        if len(splits) == max_depth or len(keys) == level_size:
            break
        group_node = keys // n_classes
        n_groups = np.bincount(group_node)
        is_impure = n_groups > 1
        (parents,) = is_impure.nonzero()
        if len(parents) < level_size:  # drop the pure nodes
            row_mask = is_impure[node]
            rows = rows[row_mask]
            node = _invert_indices(parents, level_size)[node[row_mask]]
            group = group[row_mask] if splitter.has_binary_features else group
            group_mask = is_impure[group_node]
            keys, sizes = keys[group_mask], sizes[group_mask]
            n_groups = n_groups[parents]
        if splitter.has_binary_features:  # which need each row's index into `keys`
            is_dense = n_keys <= 8 * len(rows)
            group = _invert_indices(keys, n_keys)[group] if is_dense else keys.searchsorted(group)
        starts = n_groups.cumsum() - n_groups
        groups = Groups(keys % n_classes, sizes, starts, np.add.reduceat(sizes, starts))
        can_split, slots, ranks, goes_right = splitter.find_best_splits(rows, node, group, groups)
        if np.count_nonzero(can_split) < len(parents):  # drop the nodes whose rows are identical
            row_mask = can_split[node]
            rows, goes_right = rows[row_mask], goes_right[row_mask]
            node = (can_split.cumsum() - 1)[node[row_mask]]
            parents, slots, ranks = parents[can_split], slots[can_split], ranks[:, can_split]
        splits.append((first_node + parents, slots, ranks))
        first_node += level_size
        level_size = 2 * len(parents)
        node = 2 * node + goes_right

    n_nodes = first_node + level_size
    feature = np.full(n_nodes, LEAF)
    threshold = np.zeros(n_nodes)
    left = np.zeros(n_nodes, int)
    if splits:
        parents, slots, ranks = (np.concatenate(parts, axis=-1) for parts in zip(*splits))
        feature[parents], threshold[parents] = splitter.decode_splits(slots, ranks)
        left[parents] = 1 + 2 * np.arange(len(parents))
    keys, sizes = (np.concatenate(arrays) for arrays in zip(*group_counts))
    majority = _find_majority_classes(keys, sizes, n_nodes, n_classes)
    return feature, threshold, left, majority, leaf_of_sample


def _find_majority_classes(keys: Array, sizes: Array, n_nodes: int, n_classes: int) -> Array:
    """Return each node's most frequent class; of equals, the smallest."""
    group_node, group_class = np.divmod(keys, n_classes)
    sort_keys = sizes * n_classes + (n_classes - 1 - group_class)
    max_keys = np.maximum.reduceat(sort_keys, group_node.searchsorted(np.arange(n_nodes)))
    return n_classes - 1 - max_keys % n_classes


def _invert_indices(indices: Array, length: int) -> Array:
    """Return an array that maps indices[i] to i. Its other entries are undefined."""
    inverse = np.empty(length, np.intp)
    inverse[indices] = np.arange(len(indices))
    return inverse


def _count_keys(keys: Array, n_keys: int) -> tuple[Array, Array]:
    """Return np.unique(keys, return_counts=True), for keys below `n_keys`."""
    if n_keys > 8 * len(keys):
        return np.unique(keys, return_counts=True)
    counts = np.bincount(keys)
    (distinct,) = counts.nonzero()
    return distinct, counts[distinct]
