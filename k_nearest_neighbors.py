"""B551, part 1: k-nearest neighbours.

To classify a query, compute its distance to every training sample, take the k nearest samples, and
let them vote. Start at `find_neighbors`, and go on to `predict` and `_count_votes`.
"""

from __future__ import annotations

import contextlib
import sys
from typing import Any, Iterator, Sequence, Tuple

import numpy as np

import utils
from utils import Array, ArrayLike, Classifier, Function, vectorize

Neighbors = Tuple[Array, Array, Array]  # distances, indices, tied_totals: see `find_neighbors`


def find_neighbors(
    X: Array, classes: Array, targets: Array, queries: Array, k: int, distance: Function
) -> Neighbors:
    """Return the distances and indices of each query's k nearest rows of X, both (n_queries, k).

    More than k rows may be within the k-th distance. All that tie at it should vote, so the third
    result is the sum of their rows of `targets`. For one-hot targets, that counts them by class.
    """
    X = X.astype(np.float64)
    # compute_distances(X, query) is np.array([distance(row, query) for row in X]), but faster.
    compute_distances = vectorize(distance, n_features=X.shape[1], n_arguments=2)
    nearest_distances, nearest_indices, tied_totals = [], [], []
    for query in queries.astype(np.float64):
        distances = compute_distances(X, query)
        if np.isnan(distances).any():
            raise ValueError(f"the distance to training row {np.isnan(distances).argmax()} is NaN")
        # lexsort sorts by its last key first: by distance, and equal distances by class. So the
        # labels of the k rows that are returned do not depend on the order of X.
        order = np.lexsort((classes, distances))
        nearest = order[:k].copy()  # a slice alone would keep all of `order` in memory
        nearest_distances.append(distances[nearest])
        nearest_indices.append(nearest)
        is_tied = distances == distances[nearest[-1]]
        tied_totals.append(targets[is_tied].sum(axis=0))
    return np.array(nearest_distances), np.array(nearest_indices), np.array(tied_totals)


def invert_distances(distances: Array) -> Array:
    """Return each neighbour's weight, 1 / distance: (n_queries, k)."""
    # Rounding may make a custom metric slightly negative. Overflow may make all of a query's
    # distances inf, and so all its weights 0. Clip them to the finite range from 0.
    distances = np.clip(distances, 0, 1e308)
    with np.errstate(divide="ignore", over="ignore"):  # 1 / 0 is inf, and needs no warning
        return replace_infinite_weights(1 / distances)


def replace_infinite_weights(weights: Array) -> Array:
    """If some of a query's weights are infinite, as at distance 0, make those 1 and the rest 0."""
    is_infinite = weights == np.inf
    return np.where(is_infinite.any(axis=1, keepdims=True), is_infinite, weights)


class KNearestNeighbors(Classifier):
    """A classifier that predicts the class with the most votes among the nearest training samples.

    Parameters:
        n_neighbors: k, the number of neighbours.
        weights: 'uniform' (one vote each), 'distance', or a function like `invert_distances`.
        metric: 'l2' (Euclidean), 'l1' (Manhattan), or a function of two samples.

    Fitted attributes:
        classes_: the sorted labels, (n_classes,).
        _X, _y: the training samples, (n_samples, n_features), and their labels, (n_samples,).

    >>> model = KNearestNeighbors(3).fit([[0], [1], [4], [5]], ["a", "a", "b", "b"])
    >>> model.predict([[2], [3]]).tolist()
    ['a', 'b']
    """

    _checks = {  # Classifier, in utils.py, runs these whenever such an attribute is assigned
        "n_neighbors": utils.check_positive_int,
        "weights": utils.check_name_or_function(["uniform", "distance"]),
        "metric": utils.check_name_or_function(["l2", "l1"]),
    }

    def __init__(
        self,
        n_neighbors: int = 5,
        weights: str | Function = "uniform",
        metric: str | Function = "l2",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self._X: Any = None
        self._y: Any = None

    @property
    def _distance(self) -> Function:
        """The skeleton's name for the function that `metric` selects."""
        if callable(self.metric):
            return self.metric
        return utils.euclidean_distance if self.metric == "l2" else utils.manhattan_distance

    @_distance.setter  # as in the skeleton, `model._distance = function` replaces the metric
    def _distance(self, function: Function) -> None:
        self.metric = function

    @utils.rollback_on_error  # restores the attributes if fit raises an exception
    def fit(self, X: ArrayLike, y: ArrayLike) -> KNearestNeighbors:
        """Store X, (n_samples, n_features), and the labels y, (n_samples,). Nothing is trained."""
        # _class_indices has each label's index in classes_.
        X, self._class_indices = self._check_training_data(X, y)  # also sets classes_
        self._X = X.copy()  # so that the caller's later changes to X do not affect the model
        self._y = self.classes_[self._class_indices]
        self._check_n_neighbors()
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return the label with the most votes for each row of X. In a tie, take the smallest."""
        queries = self._check_queries(X)
        votes = self._count_votes(self._search(queries))
        return self.classes_[votes.argmax(axis=1)]

    def _count_votes(self, neighbors: Neighbors) -> Array:
        """Return the votes for each class: (n_queries, n_classes).

        The samples tied at the k-th distance share the remaining votes equally. With k = 5, 3
        nearer samples and 8 tied ones, each tied sample has 2 / 8 of a uniform vote.
        """
        distances, indices, tied_counts = neighbors
        weights = self._compute_weights(distances)
        is_nearer = distances < distances[:, -1:]  # the last column is the k-th distance
        nearer_votes = self._sum_by_class(indices, weights * is_nearer)
        remaining_weight = (weights * ~is_nearer).sum(axis=1, keepdims=True)
        n_tied = tied_counts.sum(axis=1, keepdims=True)
        # This is nearer_votes + remaining_weight * tied_counts / n_tied. Dividing last keeps equal
        # uniform votes equal, whereas in floats 1 + 2 / 3 differs from 5 / 3.
        return (nearer_votes * n_tied + remaining_weight * tied_counts) / n_tied

    def _compute_weights(self, distances: Array) -> Array:
        if callable(self.weights):
            weights = replace_infinite_weights(self.weights(distances))
            if (weights < 0).any() or not (weights.sum(axis=1) > 0).all():
                raise ValueError("`weights` must be non-negative, with a positive total per query")
            return weights
        return (
            invert_distances(distances) if self.weights == "distance" else np.ones(distances.shape)
        )

    def _sum_by_class(self, indices: Array, weights: Array) -> Array:
        """Add each neighbour's weight to the total of its class: (n_queries, n_classes)."""
        totals = np.zeros((len(indices), len(self.classes_)))
        query_indices = np.arange(len(indices))
        classes = self._class_indices[indices]
        for rank in range(indices.shape[1]):  # every query's nearest neighbour, then the next, ...
            totals[query_indices, classes[:, rank]] += weights[:, rank]
        return totals

    def _search(self, queries: Array, targets: Array | None = None) -> Neighbors:
        """Search the training set. Without `targets`, the tied samples are counted by class."""
        self._check_n_neighbors()
        classes = self._class_indices
        if targets is None:
            targets = classes[:, None] == np.arange(len(self.classes_))  # one-hot
        return find_neighbors(self._X, classes, targets, queries, self.n_neighbors, self._distance)

    def _check_n_neighbors(self) -> None:
        n_samples = len(self._X)
        if self.n_neighbors > n_samples:
            raise utils.InputError(
                f"n_neighbors is {self.n_neighbors}, but there are only {n_samples} training rows"
            )

    # The handout does not ask for the methods below.

    def kneighbors(self, X: ArrayLike) -> tuple[Array, Array]:
        """Return the distances and indices of each query's k neighbours, nearest first."""
        queries = self._check_queries(X)
        no_targets = np.empty((len(self._X), 0))  # without columns: the ties need no counting here
        distances, indices, _ = self._search(queries, no_targets)
        return distances, indices

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return each class's fraction of the votes: (n_queries, n_classes)."""
        votes = self._count_votes(self._search(self._check_queries(X)))
        return votes / votes.sum(axis=1, keepdims=True)

    def predict_each_k(self, X: ArrayLike, ks: Sequence[int] | None = None) -> Array:
        """Return a row of predictions for each k in `ks` (default: 1 to n_neighbors)."""
        ks = range(1, self.n_neighbors + 1) if ks is None else ks
        all_votes = self._count_votes_each_k(X, ks)
        return np.array([self.classes_[votes.argmax(axis=1)] for votes in all_votes])

    def _count_votes_each_k(self, X: ArrayLike, ks: Sequence[int]) -> Iterator[Array]:
        """Yield the votes for each k, from a single search for `n_neighbors` rows."""
        if not 1 <= min(ks) <= max(ks) <= self.n_neighbors:
            raise ValueError(f"each k must be from 1 to n_neighbors, {self.n_neighbors}, not {ks}")
        distances, indices, last_tied_counts = self._search(self._check_queries(X))
        for k in ks:
            is_tied = distances == distances[:, [k - 1]]  # with the k-th neighbour
            # If the last neighbour found is tied too, more samples may be: the search has
            # counted those. Otherwise all the tied samples are among `indices`.
            is_last_tied = is_tied[:, -1:]
            counts = np.where(is_last_tied, last_tied_counts, self._sum_by_class(indices, is_tied))
            yield self._count_votes((distances[:, :k], indices[:, :k], counts))


# Optional: the same results, computed faster. `accelerate` compares the code above with stored
# checksums, and calls the original method if you have edited it or what it calls.
with contextlib.suppress(ImportError):
    from fast.guard import accelerate
    from fast.neighbors import model

    KNearestNeighbors._search = accelerate(KNearestNeighbors._search, model.search)  # type: ignore
    KNearestNeighbors.predict = accelerate(KNearestNeighbors.predict, model.predict)  # type: ignore

if __name__ == "__main__":  # evaluate it on Iris and Digits
    try:
        from courses.example import main
    except ImportError:  # this file was copied out of the repository
        print("the built-in example needs courses/ and course_data/", file=sys.stderr)
        sys.exit(2)
    sys.exit(main(KNearestNeighbors()))
