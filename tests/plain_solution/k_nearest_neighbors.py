from collections import Counter

import numpy as np

from utils import euclidean_distance, manhattan_distance


class KNearestNeighbors:
    def __init__(self, n_neighbors=5, weights="uniform", metric="l2"):
        self.n_neighbors = n_neighbors
        self.weights = weights
        self._distance = euclidean_distance if metric == "l2" else manhattan_distance

    def fit(self, X, y):
        self._X, self._y = X, y

    def predict(self, X):
        predictions = []
        for query in X:
            distances = [self._distance(query, row) for row in self._X]
            votes = Counter()
            for i in np.argsort(distances)[: self.n_neighbors]:
                votes[self._y[i]] += 1 if self.weights == "uniform" else 1 / (distances[i] + 1e-9)
            predictions.append(votes.most_common(1)[0][0])
        return predictions
