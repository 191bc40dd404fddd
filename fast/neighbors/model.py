"""The accelerators of `KNearestNeighbors._search` and `KNearestNeighbors.predict`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fast.arrays import Array
from fast.guard import is_unmodified, is_unmodified_method
from fast.neighbors.ranking import Distance, Neighbors
from fast.neighbors.search import Index

if TYPE_CHECKING:
    from typing import Protocol

    class Model(Protocol):
        n_neighbors: int
        weights: object
        classes_: Array
        _X: Array
        _class_indices: Array

        @property
        def _distance(self) -> Distance: ...
        def _check_queries(self, X: object) -> Array: ...
        def _count_votes(self, neighbors: Neighbors) -> Array: ...


DISTANCE_NAMES = ("euclidean_distance", "manhattan_distance")
PREDICT_METHODS = ("_search", "_count_votes", "_compute_weights", "_sum_by_class")  # that it calls


def search(model: Model, queries: Array, targets: Array | None = None) -> Neighbors | None:
    index = _get_index(model)
    return index.find_neighbors(queries, targets) if index else None


def predict(model: Model, X: object) -> Array | None:
    """With uniform weights, most queries' candidates decide the vote without exact distances."""
    if model.weights != "uniform" or not all(
        is_unmodified_method(model, name) for name in PREDICT_METHODS
    ):
        return None
    queries = model._check_queries(X)
    index = _get_index(model)
    if not index:
        return None
    distances, indices, votes = index.find_neighbors(queries, None, is_majority_vote=True)
    ranked = np.flatnonzero(distances[:, -1])  # at distance 0, the tied rows have the whole vote
    if len(ranked):
        votes[ranked] = model._count_votes((distances[ranked], indices[ranked], votes[ranked]))
    return model.classes_[votes.argmax(axis=1)]


def _get_index(model: Model) -> Index | None:
    """Return the index, which is stored in the model for later queries; None if unsupported."""
    X, classes, k, distance = model._X, model._class_indices, model.n_neighbors, model._distance
    if k > len(X) or not is_unmodified(distance, DISTANCE_NAMES):
        return None
    index = vars(model).get("_index")
    if index is None or not index.matches(X, classes, k, distance):
        index = vars(model)["_index"] = Index(X, classes, k, distance)
    return index
