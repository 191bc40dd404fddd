"""A regression tree, grown with the split search of decision_tree.py."""

from __future__ import annotations

import contextlib
from typing import NamedTuple, Sequence

import numpy as np

import utils
from decision_tree import LEAF, DecisionTree, find_best_split, rank_features
from mlkit.base import Regressor
from mlkit.tree_nodes import compute_node_totals, compute_smoothed_means
from utils import Array, ArrayLike


class RegressionNodes(NamedTuple):
    """As in `decision_tree.Nodes`."""

    feature: Array
    threshold: Array
    left: Array
    leaf_of_sample: Array


def encode_as_two_classes(y: Array) -> Array:
    """Return a row [1 - t, t] for each sample, where t is its target scaled to the range 0 to 1.

    Like one-hot rows, they sum to 1. The information gain under `compute_bernoulli_variance` is
    then exactly the decrease in the variance of t, so the classifier's search finds the best split.
    """
    t = (y - y.min()) / (y.max() - y.min() or 1)
    return np.column_stack([1 - t, t])


def compute_bernoulli_variance(counts: Array) -> Array:
    """Return p (1 - p) for the mean p of t. It exceeds t's variance by a term that splits keep."""
    p = counts[..., 1] / counts.sum(axis=-1)
    return p * (1 - p)


def grow_regression_tree(X: Array, y: Array, max_depth: int | None) -> Sequence[ArrayLike]:
    """Return the fields of `RegressionNodes`, as `decision_tree.grow_tree` does for classes."""
    ranked_features = rank_features(X, encode_as_two_classes(y), compute_bernoulli_variance)
    features, thresholds, left_children = [], [], []
    leaf_of_sample = np.zeros(len(X), int)
    queue = [(np.arange(len(X)), 0)]
    for node, (samples, depth) in enumerate(queue):
        feature, threshold = LEAF, 0.0
        if y[samples].min() < y[samples].max() and depth != max_depth:
            # Rescaling in each node keeps a distant outlier from hiding the others' differences.
            rows = encode_as_two_classes(y[samples])
            feature, threshold = find_best_split(
                X[samples], rows, compute_bernoulli_variance, ranked_features
            )
        if feature == LEAF:
            leaf_of_sample[samples] = node
            left_children.append(0)
        else:
            goes_left = X[samples, feature].astype(np.float64) <= threshold
            left_children.append(len(queue))
            queue += [(samples[goes_left], depth + 1), (samples[~goes_left], depth + 1)]
        features.append(feature)
        thresholds.append(threshold)
    return features, thresholds, left_children, leaf_of_sample


class DecisionTreeRegressor(Regressor):
    """CART for regression: each split minimises the squared error.

    Parameters:
        max_depth: the maximum number of splits from the root to a leaf; None for no limit.
        smoothing: a node's mean counts its parent's prediction as this many further samples.

    Fitted attributes:
        nodes_: the tree, as `RegressionNodes`.
        values_: each node's prediction, (n_nodes,).

    >>> DecisionTreeRegressor(1).fit([[0], [1], [5]], [1, 2, 9]).predict([[2], [4]]).tolist()
    [1.5, 9.0]
    """

    _checks = {
        "max_depth": utils.allow_none(utils.check_positive_int),
        "smoothing": utils.check_non_negative_int,
    }
    _find_leaves = DecisionTree._find_leaves

    def __init__(self, max_depth: int | None = None, smoothing: int = 0) -> None:
        self.max_depth = max_depth
        self.smoothing = smoothing

    @utils.rollback_on_error
    def fit(self, X: ArrayLike, y: ArrayLike) -> DecisionTreeRegressor:
        X, y = self._check_training_data(X, y)
        fields = grow_regression_tree(X, y, self.max_depth)
        self.nodes_ = RegressionNodes(*map(np.asarray, fields))
        totals = compute_node_totals(self.nodes_, y)
        self.values_ = compute_smoothed_means(self.nodes_, totals, self.smoothing)[:, 0]
        return self

    def predict(self, X: ArrayLike) -> Array:
        return self.predict_each_depth(X, [self.max_depth])[0]

    def predict_each_depth(self, X: ArrayLike, depths: Sequence[int | None]) -> Array:
        """Return the predictions of the tree truncated at each depth: (n_depths, n_samples)."""
        leaves = np.array([self._find_leaves(X, depth) for depth in depths])  # type: ignore[misc]
        return self.values_[leaves]


with contextlib.suppress(ImportError):  # optional: the same tree, grown faster
    from fast.guard import accelerate
    from fast.tree import regression

    grow_regression_tree = accelerate(grow_regression_tree, regression.grow_regression_tree)
