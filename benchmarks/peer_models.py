"""The scikit-learn estimators that correspond to this project's models.

The peer of `NeuralNetwork` is in `peers.py`, which must run as a standalone script.
"""

from __future__ import annotations

from sklearn.linear_model import SGDClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from linear_classifier import LinearClassifier
from main import create_sklearn_mlp
from multilayer_perceptron import MultilayerPerceptron

MINKOWSKI_POWERS = {"l2": 2, "l1": 1}
SGD_LOSSES = {"hinge": "hinge", "logistic": "log_loss"}


def create_knn_peer(metric: str, n_neighbors: int = 5) -> KNeighborsClassifier:
    return KNeighborsClassifier(n_neighbors, p=MINKOWSKI_POWERS[metric])


def create_tree_peer(max_depth: int | None = None) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(criterion="entropy", max_depth=max_depth, random_state=0)


def create_linear_peer(model: LinearClassifier) -> SGDClassifier:
    return SGDClassifier(SGD_LOSSES[str(model.loss)], alpha=model.alpha, random_state=0)


def create_mlp_peer(model: MultilayerPerceptron, n_samples: int) -> MLPClassifier:
    """Return B551's MLPClassifier, set to train like `model`: full batch, no early stopping."""
    peer = create_sklearn_mlp(model.get_params())
    return peer.set_params(batch_size=n_samples, n_iter_no_change=10**9)
