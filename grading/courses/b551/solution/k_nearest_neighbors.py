"""Part 1: k-nearest neighbours."""

import numpy as np

import utils


class KNearestNeighbors:
    def __init__(self, n_neighbors=5, weights="uniform", metric="l2"):
        self.n_neighbors = n_neighbors
        self.weights = weights
        self._distance = {"l2": utils.euclidean_distance, "l1": utils.manhattan_distance}[metric]
        self._X = None
        self._y = None

    def fit(self, X, y):
        self._X = X
        self._y = y

    def predict(self, X):
        return np.array([self._predict_sample(x) for x in X])

    def _predict_sample(self, x):
        distances = np.array([self._distance(x, sample) for sample in self._X])
        neighbors = np.argsort(distances)[: self.n_neighbors]
        votes = np.ones(len(neighbors))
        if self.weights == "distance":
            votes = 1 / np.maximum(distances[neighbors], 1e-12)
        classes = np.unique(self._y)
        totals = [votes[self._y[neighbors] == label].sum() for label in classes]
        return classes[np.argmax(totals)]
