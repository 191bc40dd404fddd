"""Benchmark one model against its scikit-learn peer on one data set."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from sklearn.linear_model import LinearRegression

from benchmarks.checks import check_accuracy, check_mse, check_objective
from benchmarks.peer_models import (
    create_knn_peer,
    create_linear_peer,
    create_mlp_peer,
    create_tree_peer,
)
from benchmarks.peers import create_network_peer
from benchmarks.results import Result
from benchmarks.timing import compare_times
from decision_tree import DecisionTree
from k_nearest_neighbors import KNearestNeighbors
from linear_classifier import LinearClassifier
from LinearRegressionImp import fit_LinRegr
from main import Data
from multilayer_perceptron import MultilayerPerceptron
from NeuralNetwork import NeuralNetwork
from utils import Array

if TYPE_CHECKING:
    from benchmarks.protocols import Estimator

KNN_METRICS = ("l2", "l1")
LINEAR_MODEL_NAMES = {"hinge": "linear SVM", "logistic": "logistic regression"}  # by loss
LOSSES = tuple(LINEAR_MODEL_NAMES)


def fit_and_predict(model: Estimator, dataset: Data) -> Array:
    return model.fit(dataset.X, dataset.y).predict(dataset.test_X)


def compare_classifiers(
    name: str,
    own: Estimator,
    peer: Estimator,
    dataset: Data,
    target_speedup: float = 2,
    accuracy_tolerance: float | None = None,
) -> Result:
    """Time `fit` plus `predict`, and check the test accuracy."""
    return compare_times(
        name,
        partial(fit_and_predict, own, dataset),
        partial(fit_and_predict, peer, dataset),
        partial(check_accuracy, dataset.test_y, tolerance=accuracy_tolerance),
        target_speedup,
    )


def compare_knn(
    name: str, dataset: Data, metric: str, n_neighbors: int = 5, target_speedup: float = 2
) -> Result:
    own = KNearestNeighbors(n_neighbors, metric=metric)
    peer = create_knn_peer(metric, n_neighbors)
    return compare_classifiers(f"k-NN {metric}, {name}", own, peer, dataset, target_speedup)


def compare_tree(name: str, dataset: Data) -> Result:
    return compare_classifiers(
        f"decision tree, {name}", DecisionTree(), create_tree_peer(), dataset
    )


def compare_mlp(
    name: str, dataset: Data, own: MultilayerPerceptron, target_speedup: float = 2
) -> Result:
    activation = own.get_params()["hidden_activation"]
    name = f"MLP {activation}, {own.n_iterations} iterations, {name}"
    peer = create_mlp_peer(own, len(dataset.X))
    return compare_classifiers(name, own, peer, dataset, target_speedup)


def compare_network(name: str, dataset: Data) -> Result:
    return compare_classifiers(
        f"`NeuralNetwork`, {name}", NeuralNetwork(), create_network_peer(), dataset
    )


def compare_linear_classifier(
    name: str, dataset: Data, loss: str, alpha: float = 1e-4, target_speedup: float = 2
) -> Result:
    """Time `fit` only, and check the training objective."""
    own = LinearClassifier(loss, alpha)
    return compare_times(
        f"{LINEAR_MODEL_NAMES[loss]}, {name}",
        partial(own.fit, dataset.X, dataset.y),
        partial(create_linear_peer(own).fit, dataset.X, dataset.y),
        partial(check_objective, dataset),
        target_speedup,
    )


def compare_least_squares(name: str, X: Array, y: Array, target_speedup: float = 3) -> Result:
    """Time the fit only, and check the training MSE."""
    return compare_times(
        f"`fit_LinRegr`, {name}",
        partial(fit_LinRegr, X, y),
        partial(LinearRegression().fit, X, y),
        partial(check_mse, X, y),
        target_speedup,
    )
