"""Part 1: k-nearest neighbours."""

import numpy as np  # noqa: F401  (for your code)

import utils


class KNearestNeighbors:
    """`weights` is 'uniform' or 'distance', and `metric` is 'l2' or 'l1'."""

    def __init__(self, n_neighbors=5, weights="uniform", metric="l2"):
        self.n_neighbors = n_neighbors
        self.weights = weights
        self._distance = {"l2": utils.euclidean_distance, "l1": utils.manhattan_distance}[metric]
        self._X = None
        self._y = None

    def fit(self, X, y):
        """Store the rows X, (rows, features), and their labels y."""
        raise NotImplementedError("KNearestNeighbors.fit")

    def predict(self, X):
        """Return, for each row of X, the label that wins the vote of its n_neighbors nearest rows.

        With 'uniform', each has one vote. With 'distance', it has 1 / its distance, so a training
        row at distance 0 must win. Any tie rule is valid.
        """
        raise NotImplementedError("KNearestNeighbors.predict")
