"""CS589, question 2: a decision tree (CART: Breiman, Friedman, Olshen and Stone, 1984).

Each node tests "x[feature] <= threshold", with the split of the highest information gain. Read from
the top: `entropy`, `information_gain`, `find_best_split`, `grow_tree`, and then `_find_leaves`.
"""

from __future__ import annotations

import contextlib
import sys
from typing import NamedTuple, Sequence

import numpy as np

import utils
from toolkit.errors import require_module
from utils import Array, ArrayLike, Classifier, Function, vectorize

LEAF = -1  # the sentinel feature index of a node without a split
GAIN_TOLERANCE = 1e-9  # closer gains count as equal, so that rounding never chooses a split


# An impurity measures how mixed a node's classes are. `counts` is its number of samples in each
# class, like [9, 5]. With axis=-1, the same formula applies to each row of a matrix of counts.


def entropy(counts: ArrayLike) -> Array:
    """Return -sum(p log p), with the natural log, where p is each class's proportion.

    >>> round(float(entropy([9, 5]) / np.log(2)), 3)  # in bits
    0.94
    """
    p = counts / np.sum(counts, axis=-1, keepdims=True)
    return -(p * np.log(np.where(p > 0, p, 1))).sum(axis=-1)  # 0 log 0 counts as 0


def gini(counts: ArrayLike) -> Array:
    """Return 1 - sum(p^2), the probability that two independent draws differ in class."""
    p = counts / np.sum(counts, axis=-1, keepdims=True)
    return 1 - (p**2).sum(axis=-1)


# A function can have attributes. This one tells `vectorize` that `counts` may be a matrix.
entropy.accepts_matrix = True  # type: ignore[attr-defined]
gini.accepts_matrix = True  # type: ignore[attr-defined]


def information_gain(counts: Array, left: Array, impurity: Function) -> Array:
    """Return H(D) - |D0| / N H(D0) - |D1| / N H(D1), where H is the impurity.

    D has `counts`, D0 has `left`, and D1 the rest. `left` may have a row for each of many splits.
    """
    fraction = left.sum(axis=-1) / counts.sum()  # |D0| / N
    return impurity(counts) - fraction * impurity(left) - (1 - fraction) * impurity(counts - left)


def find_best_threshold(values: Array, one_hot: Array, impurity: Function) -> tuple[float, float]:
    """Return one feature's best (gain, threshold). The gain is -inf if its values are all equal.

    `one_hot` has each sample's label, one-hot encoded, so a sum of its rows gives class counts.
    """
    order = values.argsort()
    values = values[order].astype(np.float64)  # float32 may not have a midpoint between two values
    cuts = np.flatnonzero(values[:-1] < values[1:])  # each i where value i + 1 is larger
    if len(cuts) == 0:
        return -np.inf, 0.0
    cumulative_counts = one_hot[order].cumsum(axis=0)  # row i: the counts left of a cut after i
    gains = information_gain(cumulative_counts[-1], cumulative_counts[cuts], impurity)
    cut = cuts[find_first_maximum(gains)]
    lower, upper = values[cut], values[cut + 1]
    midpoint = lower / 2 + upper / 2  # halved first, so that the sum cannot overflow
    # If no float lies between the two, the midpoint may round to `upper`, which would go left too.
    return gains.max(), midpoint if midpoint < upper else lower


def find_first_maximum(gains: Array) -> int:
    """Return the index of the first gain that equals the highest, up to rounding."""
    return int(np.flatnonzero(gains >= gains.max() - GAIN_TOLERANCE)[0])


def find_best_split(
    X: Array, one_hot: Array, impurity: Function, features: Sequence[int]
) -> tuple[int, float]:
    """Return the (feature, threshold) of the highest gain, or (LEAF, 0) for identical samples."""
    splits = [find_best_threshold(X[:, feature], one_hot, impurity) for feature in features]
    best = find_first_maximum(np.array([gain for gain, _ in splits]))
    gain, threshold = splits[best]
    return (features[best], threshold) if gain > -np.inf else (LEAF, 0.0)


def rank_features(X: Array, one_hot: Array, impurity: Function) -> list[int]:
    """Return the features' indices, from the highest information gain to the lowest."""
    gains = np.array([find_best_threshold(column, one_hot, impurity)[0] for column in X.T])
    # A feature's rank is the number of higher gains, so gains that differ by rounding are equal.
    ranks = [np.count_nonzero(gains > gain + GAIN_TOLERANCE) for gain in gains]
    return sorted(range(len(gains)), key=lambda feature: ranks[feature])


class Nodes(NamedTuple):
    """A tree. Its nodes are numbered from the root, 0, and the first four arrays are (n_nodes,)."""

    feature: Array  # the index of the feature that the node tests, or LEAF
    threshold: Array  # samples at or below it go left
    left: Array  # the index of its left child; the right child has the next. 0 for a leaf.
    majority_class: Array  # of the training samples that reach it
    leaf_of_sample: Array  # unlike the others, an entry per training sample: its leaf's index


def grow_tree(
    X: Array, classes: Array, impurity: Function, max_depth: int | None
) -> Sequence[ArrayLike]:
    """Split each node unless it is pure, constant or at `max_depth`. Return `Nodes`' fields."""
    one_hot = classes[:, None] == np.arange(classes.max() + 1)  # Boolean; numpy sums it as integers
    impurity = vectorize(impurity, one_hot.shape[1])  # so that it also takes a matrix of counts
    # In small nodes, many splits have equal gains, and the first is taken. So try the features
    # in the order of their gain on all the data, which is a less noisy estimate.
    ranked_features = rank_features(X, one_hot, impurity)
    features, thresholds, left_children, majority_classes = [], [], [], []
    leaf_of_sample = np.zeros(len(X), int)
    queue = [(np.arange(len(X)), 0)]  # each node's samples and depth; the root has all the samples
    for node, (samples, depth) in enumerate(queue):  # the loop also visits what it appends
        counts = one_hot[samples].sum(axis=0)
        feature, threshold = LEAF, 0.0
        if np.count_nonzero(counts) > 1 and depth != max_depth:
            feature, threshold = find_best_split(
                X[samples], one_hot[samples], impurity, ranked_features
            )
        if feature == LEAF:
            leaf_of_sample[samples] = node
            left_children.append(0)
        else:
            values = X[samples, feature].astype(np.float64)  # as in find_best_threshold
            goes_left = values <= threshold
            left_children.append(len(queue))  # the index of the next node to be appended
            queue.append((samples[goes_left], depth + 1))
            queue.append((samples[~goes_left], depth + 1))
        features.append(feature)
        thresholds.append(threshold)
        majority_classes.append(counts.argmax())
    return features, thresholds, left_children, majority_classes, leaf_of_sample


class DecisionTree(Classifier):
    """A classification tree, grown greedily with the best split at each node.

    Parameters:
        max_depth: the maximum number of splits from the root to a leaf; None for no limit.
        criterion: the impurity: 'entropy', 'gini', or a function of a vector of class counts.

    Fitted attributes:
        classes_: the sorted labels, (n_classes,).
        nodes_: the tree, as `Nodes`.
        feature_names_in_: the column names, (n_features,), if X was a pandas DataFrame.

    >>> tree = DecisionTree().fit([[0], [1], [4], [5]], ["a", "a", "b", "b"])
    >>> float(tree.nodes_.threshold[0]), tree.predict([[2], [3]]).tolist()
    (2.5, ['a', 'b'])
    """

    _checks = {  # Classifier, in utils.py, runs these whenever such an attribute is assigned
        "max_depth": utils.allow_none(utils.check_positive_int),
        "criterion": utils.check_name_or_function(["entropy", "gini"]),
    }

    def __init__(self, max_depth: int | None = None, criterion: str | Function = "entropy") -> None:
        self.max_depth = max_depth
        self.criterion = criterion

    def _get_impurity(self) -> Function:
        if callable(self.criterion):
            return self.criterion
        return entropy if self.criterion == "entropy" else gini

    @utils.rollback_on_error  # restores the attributes if fit raises an exception
    def fit(self, X: ArrayLike, y: ArrayLike) -> DecisionTree:
        """Grow the tree on X, (n_samples, n_features), and the labels y, (n_samples,)."""
        X, self._class_indices = self._check_training_data(X, y)  # each label's index in classes_
        fields = grow_tree(X, self._class_indices, self._get_impurity(), self.max_depth)
        self.nodes_ = Nodes(*(np.array(field) for field in fields))
        return self

    def _find_leaves(self, X: ArrayLike, max_depth: int | None = None) -> Array:
        """Return each sample's leaf, or its node at `max_depth`. They descend level by level."""
        X = self._check_queries(X)
        nodes = self.nodes_
        node_of_sample = np.zeros(len(X), int)  # all start at the root
        active = np.arange(len(X))  # the samples that have not reached a leaf
        depth = 0
        while depth != max_depth:
            active = active[nodes.feature[node_of_sample[active]] != LEAF]
            if len(active) == 0:
                break
            node = node_of_sample[active]
            goes_right = X[active, nodes.feature[node]] > nodes.threshold[node]
            node_of_sample[active] = nodes.left[node] + goes_right  # True adds 1: the right child
            depth += 1
        return node_of_sample

    def predict(self, X: ArrayLike) -> Array:
        """Return the majority label of each sample's leaf. A tie goes to the smaller label."""
        leaves = self._find_leaves(X)
        return self.classes_[self.nodes_.majority_class[leaves]]

    # The handout does not ask for the methods below.

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the class proportions in each sample's leaf: (n_samples, n_classes)."""
        # Count only in the leaves that X reaches. Sample i of X is in leaves[leaf_indices[i]].
        leaves, leaf_indices = np.unique(self._find_leaves(X), return_inverse=True)
        is_counted = np.isin(self.nodes_.leaf_of_sample, leaves)  # for each training sample
        rows = leaves.searchsorted(self.nodes_.leaf_of_sample[is_counted])  # indices in `leaves`
        counts = np.zeros((len(leaves), len(self.classes_)))
        # counts[rows, classes] += 1 would count a repeated pair once. np.add.at counts each.
        np.add.at(counts, (rows, self._class_indices[is_counted]), 1)
        return (counts / counts.sum(axis=1, keepdims=True))[leaf_indices]

    def predict_each_depth(self, X: ArrayLike, depths: Sequence[int | None]) -> Array:
        """Return the predictions of the tree truncated at each depth: (n_depths, n_samples).

        A split never depends on the splits below it, so the truncated tree is the one that a fit
        with that `max_depth` would grow.
        """
        for depth in depths:
            if self.max_depth is not None and (depth is None or depth > self.max_depth):
                raise ValueError(f"cannot truncate at {depth}: max_depth is {self.max_depth}")
        leaves = np.array([self._find_leaves(X, depth) for depth in depths])
        return self.classes_[self.nodes_.majority_class[leaves]]

    def describe(
        self,
        feature_names: Sequence[str] | None = None,
        class_names: Sequence[str] | None = None,
        max_depth: int | None = None,
    ) -> str:
        """Return the tree as text, with a line per node, down to `max_depth`."""
        require_module("courses.tree_text", "describe")  # a hand-in leaves that module out
        from courses.tree_text import format_classification_tree

        self._check_fitted()
        if feature_names is None:
            default_names = [f"x{index}" for index in range(self.n_features_in_)]
            feature_names = getattr(self, "feature_names_in_", default_names)
        if len(feature_names) != self.n_features_in_:
            raise ValueError(f"{len(feature_names)} names for {self.n_features_in_} features")
        labels = [str(label) for label in (self.classes_ if class_names is None else class_names)]
        impurity = vectorize(self._get_impurity(), len(labels))
        unit = np.log(2) if self._get_impurity() is entropy else 1  # entropy is shown in bits

        def compute_gain(counts: Array, left: Array) -> float:
            return float(information_gain(counts, left, impurity)) / unit

        return format_classification_tree(
            self.nodes_, self._class_indices, compute_gain, list(feature_names), labels, max_depth
        )


# Optional: the same tree, grown faster. `accelerate` compares the code above with stored
# checksums, and calls the original `grow_tree` if you have edited it or what it calls.
with contextlib.suppress(ImportError):
    from fast.guard import accelerate
    from fast.tree import growth

    grow_tree = accelerate(grow_tree, growth.grow_tree)

if __name__ == "__main__":  # evaluate it on Iris and Digits
    from courses.example import main

    sys.exit(main(DecisionTree()))
