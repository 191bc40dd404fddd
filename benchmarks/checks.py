"""Acceptance rules, which compare this project's output with a peer's."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from benchmarks.results import Check, Metric
from linear_classifier import LinearClassifier
from LinearRegressionImp import mse
from main import Data
from utils import Array

if TYPE_CHECKING:
    from benchmarks.protocols import Estimator, LinearEstimator


def check_equal(own: Array | str, peer: Array | str) -> Check:
    is_equal = np.array_equal(own, peer)
    return Check(is_equal, note="identical output" if is_equal else "different output")


def check_accuracy(
    y_true: Array, own_predictions: Array, peer_predictions: Array, tolerance: float | None = None
) -> Check:
    """Require an accuracy of at least the peer's minus `tolerance`.

    The default tolerance is three standard errors of the paired difference. With two, one check
    in forty would fail between equally accurate models.
    """
    own_correct = own_predictions == y_true
    peer_correct = peer_predictions == y_true
    if np.array_equal(own_predictions, peer_predictions):
        return Check(True, [Metric("accuracy", own_correct.mean())], "identical predictions")
    if tolerance is None:
        tolerance = 3 * np.sqrt(np.sum(own_correct != peer_correct)) / len(y_true)
    passed = own_correct.mean() >= peer_correct.mean() - tolerance
    return Check(passed, [Metric("accuracy", own_correct.mean(), peer_correct.mean())])


def check_mse(X: Array, y: Array, own_weights: Array, peer: Estimator) -> Check:
    """Require a training MSE no greater than the peer's, up to rounding error."""
    own_mse = mse(X, y, own_weights)
    peer_mse = float(np.mean((peer.predict(X) - y) ** 2))
    max_mse = peer_mse * (1 + 1e-9) + 1e-24 * np.var(y)  # the absolute term is for exact fits
    return Check(own_mse <= max_mse, [Metric("MSE", own_mse, peer_mse, ".7g")])


def check_objective(dataset: Data, own: LinearClassifier, peer: LinearEstimator) -> Check:
    """Require a training objective at most 1% above the peer's. Accuracy is only reported."""
    loss = str(own.loss)
    own_objective = compute_linear_objective(own, dataset.X, dataset.y, loss, own.alpha)
    peer_objective = compute_linear_objective(peer, dataset.X, dataset.y, loss, own.alpha)
    own_accuracy = own.score(dataset.test_X, dataset.test_y)
    peer_accuracy = peer.score(dataset.test_X, dataset.test_y)
    metrics = [
        Metric("objective", own_objective, peer_objective, ".4g"),
        Metric("accuracy", own_accuracy, peer_accuracy, ".3f"),
    ]
    return Check(own_objective <= 1.01 * peer_objective, metrics)


def compute_linear_objective(
    model: LinearEstimator, X: Array, y: Array, loss: str, alpha: float
) -> float:
    """Return SGDClassifier's objective, summed over the one-vs-rest problems."""
    positive_classes = model.classes_[-len(model.coef_) :]
    signs = np.where(y[:, None] == positive_classes, 1, -1)
    margins = (X @ model.coef_.T + model.intercept_) * signs
    losses = np.maximum(0, 1 - margins) if loss == "hinge" else np.logaddexp(0, -margins)
    return losses.mean(axis=0).sum() + alpha / 2 * (model.coef_**2).sum()
