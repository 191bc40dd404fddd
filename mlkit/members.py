"""The course's models as members of an ensemble: smoothed, calibrated, or fitted on subsets."""

from __future__ import annotations

import math
from typing import Any, Sequence

import numpy as np

import utils
from decision_tree import DecisionTree
from k_nearest_neighbors import KNearestNeighbors
from linear_classifier import LinearClassifier, logistic_loss
from mlkit.base import Regressor
from mlkit.regression_tree import DecisionTreeRegressor
from mlkit.regressors import NeuralNetworkRegressor, Ridge
from mlkit.tree_nodes import compute_node_totals, compute_smoothed_means
from NeuralNetwork import NeuralNetwork
from utils import Array, ArrayLike, Classifier, Estimator

TREE_SMOOTHING = 3  # samples


class SmoothedTree(DecisionTree):
    """A tree whose probabilities count each node's parent as TREE_SMOOTHING further samples."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> SmoothedTree:
        super().fit(X, y)
        totals = compute_node_totals(self.nodes_, self._class_indices, len(self.classes_))
        self._probabilities = compute_smoothed_means(self.nodes_, totals, TREE_SMOOTHING)
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        return self.predict_proba_each_depth(X, [self.max_depth])[0]

    def predict_proba_each_depth(self, X: ArrayLike, depths: Sequence[int | None]) -> Array:
        return np.array([self._probabilities[self._find_leaves(X, depth)] for depth in depths])


class NeighborVotes(KNearestNeighbors):
    def predict_proba_each_k(self, X: ArrayLike, ks: Sequence[int]) -> Array:
        all_votes = self._count_votes_each_k(X, ks)
        return np.array([votes / votes.sum(axis=1, keepdims=True) for votes in all_votes])


def _normalize_one_vs_rest(log_odds: Array, n_classes: int) -> Array:
    """Return each class's probability against the rest, scaled to a sum of 1."""
    if log_odds.ndim == 1:
        log_odds = np.column_stack([-log_odds, log_odds])
    return utils.softmax(-logistic_loss(log_odds[:, :n_classes]))


class OneVsRestLogistic(LinearClassifier):
    """`LinearClassifier` normalises the odds, which is overconfident for over two classes."""

    def predict_proba(self, X: ArrayLike) -> Array:
        return _normalize_one_vs_rest(self.decision_function(X), len(self.classes_))


class CalibratedSVM(Classifier):
    """A linear SVM whose scores become log odds by a logistic regression (Platt, 1999)."""

    def __init__(self, alpha: float = 1e-2) -> None:
        self.alpha = alpha

    def fit(self, X: ArrayLike, y: ArrayLike) -> CalibratedSVM:
        X, classes = self._check_training_data(X, y)
        self._svm = LinearClassifier("hinge", self.alpha).fit(X, classes)
        rows = classes.argsort(kind="stable")[:: 1 + len(X) * len(self._svm.coef_) // 30000]
        scores = self._svm.decision_function(X[rows]).reshape(len(rows), -1)
        is_positive = classes[rows, None] == self._svm.classes_[-scores.shape[1] :]
        std = scores.std() or 1.0
        curve = LinearClassifier("logistic").fit(scores.reshape(-1, 1) / std, is_positive.ravel())
        self._slope = curve.coef_[0, 0] / std
        self._intercept = curve.intercept_[0]
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        log_odds = self._slope * self._svm.decision_function(X) + self._intercept
        return _normalize_one_vs_rest(log_odds, len(self.classes_))


class MeanPenaltyRidge(Ridge):
    """Minimises the mean squared error plus alpha |w|^2, so alpha suits any number of samples."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> MeanPenaltyRidge:
        X, y = self._check_training_data(X, y)
        ridge = Ridge(self.alpha * len(X)).fit(X, y)
        self.coef_, self.intercept_ = ridge.coef_, ridge.intercept_
        return self


def _convert_to_float32(self: object, X: Array) -> Array:
    return X.astype(np.float32, copy=False)


class PrescaledNetwork(NeuralNetwork):
    """For inputs that are scaled already, and whose one-hot columns must not be standardised."""

    _scale = _convert_to_float32


class PrescaledNetworkRegressor(NeuralNetworkRegressor):
    _scale = _convert_to_float32


class SubsetTrees(Estimator):
    """The mean of trees that each see a random subset of the rows and of the columns.

    The subsets make the trees' errors differ, so that they partly cancel (Ho, 1998). `smoothing` is
    that of `DecisionTreeRegressor`. One fit serves all of `SMOOTHINGS`.
    """

    SMOOTHINGS = (1, 20)
    MAX_DEPTH = 16
    ROW_FRACTION = 0.6
    COLUMN_FRACTION = 0.7

    def __init__(self, tree_count: int = 16, smoothing: int = 1, seed: int = 42) -> None:
        self.tree_count = tree_count
        self.smoothing = smoothing
        self.seed = seed

    def _fit_trees(self, X: Array, y: Array, n_classes: int) -> None:
        random = np.random.RandomState(self.seed)
        n_samples, n_features = X.shape
        n_rows = math.ceil(self.ROW_FRACTION * n_samples)
        n_columns = math.ceil(min(self.COLUMN_FRACTION * n_features, 4 * math.sqrt(n_features)))
        self._trees: list[tuple[Array, Any, dict[int, Array]]] = []
        for _ in range(self.tree_count):
            rows = random.permutation(n_samples)[:n_rows]
            columns = random.permutation(n_features)[:n_columns]
            # For two classes, the squared error of their index is the Gini impurity.
            tree: Any = (DecisionTree if n_classes > 2 else DecisionTreeRegressor)(self.MAX_DEPTH)
            tree.fit(X[rows[:, None], columns], y[rows])
            totals = compute_node_totals(tree.nodes_, y[rows], n_classes)
            values = {s: compute_smoothed_means(tree.nodes_, totals, s) for s in self.SMOOTHINGS}
            self._trees.append((columns, tree, values))

    def _average_trees(self, X: ArrayLike, smoothings: Sequence[int]) -> Array:
        X = self._check_queries(X)
        total: Any = 0.0
        for columns, tree, values in self._trees:
            leaves = tree._find_leaves(X[:, columns])
            total += np.array([values[smoothing][leaves] for smoothing in smoothings])
        return total / len(self._trees)


class SubsetTreesClassifier(SubsetTrees, Classifier):
    def fit(self, X: ArrayLike, y: ArrayLike) -> SubsetTreesClassifier:
        X, classes = self._check_training_data(X, y)
        self._fit_trees(X, classes, len(self.classes_))
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        return self._average_trees(X, [self.smoothing])[0]

    predict_proba_each_smoothing = SubsetTrees._average_trees


class SubsetTreesRegressor(SubsetTrees, Regressor):
    def fit(self, X: ArrayLike, y: ArrayLike) -> SubsetTreesRegressor:
        self._fit_trees(*self._check_training_data(X, y), n_classes=0)
        return self

    def predict(self, X: ArrayLike) -> Array:
        return self.predict_each_smoothing(X, [self.smoothing])[0]

    def predict_each_smoothing(self, X: ArrayLike, smoothings: Sequence[int]) -> Array:
        return self._average_trees(X, smoothings)[:, :, 0]
