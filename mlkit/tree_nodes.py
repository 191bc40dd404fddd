"""Statistics of a fitted tree's nodes, for classification and regression alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Sequence

import numpy as np

from utils import Array

if TYPE_CHECKING:
    from courses.tree_text import Nodes


class NodeTotals(NamedTuple):
    sizes: Array  # the number of training samples that reach each node: (n_nodes,)
    sums: Array  # of their targets, or their count in each class: (n_nodes, n_outputs)
    parents_by_depth: Sequence[Array]  # the nodes that have children


def compute_node_totals(nodes: Nodes, y: Array, n_classes: int = 0) -> NodeTotals:
    """`y` has the training samples' class indices, or if `n_classes` is 0, their targets."""
    n_nodes = len(nodes.left)
    leaves = nodes.leaf_of_sample
    sizes = np.bincount(leaves, minlength=n_nodes)
    if n_classes:
        counts = np.bincount(leaves * n_classes + y, minlength=n_nodes * n_classes)
        sums: Array = counts.reshape(n_nodes, n_classes).astype(np.float32)
    else:
        sums = np.bincount(leaves, y, n_nodes)[:, None]
    # Nodes are numbered level by level, so the i-th parent has the children 2i + 1 and 2i + 2.
    (all_parents,) = nodes.left.nonzero()
    parents_by_depth = []
    start, end = 0, min(1, len(all_parents))
    while start < end:
        parents_by_depth.append(all_parents[start:end])
        start, end = end, int(all_parents.searchsorted(2 * end + 1))
    for parents in reversed(parents_by_depth):
        first = nodes.left[parents[0]]
        last = first + 2 * len(parents)
        sizes[parents] = sizes[first:last:2] + sizes[first + 1 : last : 2]
        sums[parents] = sums[first:last:2] + sums[first + 1 : last : 2]
    return NodeTotals(sizes, sums, parents_by_depth)


def compute_smoothed_means(nodes: Nodes, totals: NodeTotals, smoothing: float) -> Array:
    """Return each node's mean, with its parent's smoothed mean counted as `smoothing` samples."""
    denominators = (totals.sizes + smoothing).astype(totals.sums.dtype)[:, None]
    denominators[0] = totals.sizes[0]  # the root has no parent
    means = totals.sums / denominators
    parent_weights = smoothing / denominators
    for parents in totals.parents_by_depth if smoothing else ():
        first = nodes.left[parents[0]]
        children = slice(first, first + 2 * len(parents))
        means[children] += parent_weights[children] * means[parents.repeat(2)]
    return means


def compute_feature_importances(nodes: Nodes, totals: NodeTotals, n_features: int) -> Array:
    """Return the decrease of the squared error, or the Gini impurity, by each feature's splits."""
    (parents,) = nodes.left.nonzero()
    left = nodes.left[parents]
    means = totals.sums / totals.sizes[:, None]
    squared_differences = np.square(means[left] - means[left + 1]).sum(axis=1)
    weights = totals.sizes[left] * totals.sizes[left + 1] / totals.sizes[parents]
    return np.bincount(nodes.feature[parents], weights * squared_differences, n_features)
