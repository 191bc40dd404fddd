"""Rows tied at the k-th distance share the remaining votes: in the class, knn.py and regression."""

import itertools
from fractions import Fraction

import numpy as np

import knn
from k_nearest_neighbors import KNearestNeighbors
from mlkit import KNearestNeighborsRegressor
from tests.support import BaseTestCase, measure_peak_memory


def average_over_tie_breaks(distances, targets, k):
    """Return the neighbours' exact mean target, averaged over every valid choice of k rows."""
    choices = [
        rows
        for rows in itertools.combinations(range(len(distances)), k)
        if sorted(distances[list(rows)]) == sorted(distances)[:k]
    ]
    total = sum(targets[list(rows)].sum(axis=0) for rows in choices)
    return [Fraction(int(value), k * len(choices)) for value in total]


def predict_mean(X, y, queries, ks):
    return KNearestNeighborsRegressor(max(ks), "distance").fit(X, y).predict_each_k(queries, ks)


class TiedNeighborsTest(BaseTestCase):
    def test_votes_equal_the_mean_over_all_tie_breaks(self):
        random = np.random.RandomState(0)
        ks = range(1, 6)
        for trial in range(12):
            X = random.randint(3, size=(8, 2)).astype(float)
            y = random.permutation(8) % 3
            query = random.randint(3, size=(1, 2)).astype(float)
            distances = ((X - query) ** 2).sum(axis=1)
            expected = [average_over_tie_breaks(distances, np.eye(3)[y], k) for k in ks]
            expected_labels = [[fractions.index(max(fractions))] for fractions in expected]
            with self.subTest(trial=trial):
                models = [KNearestNeighbors(k).fit(X, y) for k in ks]
                actual = np.vstack([model.predict_proba(query) for model in models])
                self.assert_allclose(actual, np.array(expected, float))
                self.assert_array_equal([model.predict(query) for model in models], expected_labels)
                self.assert_array_equal(models[-1].predict_each_k(query), expected_labels)
                train = np.column_stack([y, X])
                labels = [[knn.classify(train, query[0], k)] for k in ks]
                self.assert_array_equal(labels, expected_labels)
                test = np.column_stack([[0], query])
                self.assert_array_equal(knn.classify_all(train, test, 5), expected_labels)

    def test_majority_class_is_predicted_whatever_its_name(self):
        random = np.random.RandomState(0)
        X = random.randint(2, size=(1000, 1))
        is_rare = random.rand(1000) < 0.05
        fractions = [1 - is_rare[X[:, 0] == value].mean() for value in (0, 1)]
        for rare_label, weights in itertools.product(("fraud", "theft"), ("uniform", "distance")):
            with self.subTest(rare_label=rare_label, weights=weights):
                model = KNearestNeighbors(weights=weights)
                model.fit(X, np.where(is_rare, rare_label, "ok"))
                self.assert_array_equal(model.predict([[0], [1]]), ["ok", "ok"])
                self.assert_allclose(model.predict_proba([[0], [1]]).max(axis=1), fractions)

    def test_distance_weights(self):
        model = KNearestNeighbors(2, "distance").fit([[1], [2], [2], [-2]], ["a", "b", "b", "a"])
        self.assert_allclose(model.predict_proba([[0]]), [[7 / 9, 2 / 9]])

    def test_infinite_custom_weight_takes_the_vote(self):
        model = KNearestNeighbors(3, lambda distances: np.where(distances == 0, np.inf, 1))
        model.fit([[0], [1], [1], [1]], ["b", "a", "a", "a"])
        self.assert_array_equal(model.predict_proba([[0]]), [[0, 1]])

    def test_weights_of_zero_are_an_error(self):
        model = KNearestNeighbors(1, np.zeros_like).fit([[0], [1]], ["a", "b"])
        self.assert_value_error("`weights`", model.predict, [[1]])

    def test_regression_predicts_each_categorys_mean(self):
        random = np.random.RandomState(0)
        category = random.randint(4, size=600)
        y = category + random.randn(600)
        expected = [[y[category == value].mean() for value in range(4)]] * 2
        for name, order in (("shuffled", np.arange(600)), ("sorted by y", y.argsort())):
            with self.subTest(name):
                actual = predict_mean(np.eye(4)[category[order]], y[order], np.eye(4), [3, 10])
                self.assert_allclose(actual, expected)

    def test_regression_with_nearer_and_tied_rows(self):
        X = np.array([[1], [2], [2], [-2], [5]])
        actual = predict_mean(X, np.array([3.0, 6, 9, 12, 99]), np.zeros((1, 1)), [1, 2, 5])
        all_rows = (3 + (6 + 9 + 12) / 2 + 99 / 5) / (1 + 3 / 2 + 1 / 5)
        self.assert_allclose(actual, [[3], [(3 + 9 / 2) / 1.5], [all_rows]])

    def test_memory_is_bounded_when_all_rows_tie(self):
        X = np.ones((10000, 20))
        y = np.arange(10000) % 4 // 3
        model = KNearestNeighbors().fit(X, y)
        self.assertLess(measure_peak_memory(lambda: model.predict(X[:1000])), 50e6)
        self.assert_allclose(model.predict_proba(X[:10]), [[0.75, 0.25]] * 10)

    def test_k_above_n_neighbors_is_an_error(self):
        model = KNearestNeighbors(1).fit([[0], [1]], [0, 1])
        self.assert_value_error("from 1 to n_neighbors, 1", model.predict_each_k, [[0]], [1, 2])
