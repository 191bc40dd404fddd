"""k-nearest neighbours: exact search, attributes, and custom metrics and weights."""

import itertools
from unittest import mock

import numpy as np

import main
import utils
from k_nearest_neighbors import KNearestNeighbors
from tests.support import BaseTestCase, measure_peak_memory, requires_package


def cosine_distance(a, b):
    return 1 - np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


class SearchTest(BaseTestCase):
    def test_scale_invariance(self):
        for n_samples, metric in itertools.product((50, 2000), ("l2", "l1")):
            X = np.random.RandomState(0).randn(n_samples, 2)
            y = np.arange(n_samples) % 2
            queries = X[:20] + 0.1
            model = KNearestNeighbors(metric=metric)
            expected_distances, expected_indices = model.fit(X, y).kneighbors(queries)
            for scale in (2.0**-900, 2.0**900):
                with self.subTest(n_samples=n_samples, metric=metric, scale=scale):
                    distances, indices = model.fit(X * scale, y).kneighbors(queries * scale)
                    self.assert_array_equal(indices, expected_indices)
                    self.assert_allclose(distances, expected_distances * scale, rtol=1e-15, atol=0)

    def test_zero_distance_is_exact_at_large_offset(self):
        model = KNearestNeighbors(1).fit([[1e8], [1e8 + 1]], [0, 1])
        self.assert_array_equal(model.kneighbors([[1e8 + 1]]), [[[0]], [[1]]])
        X = np.random.RandomState(0).randn(50, 16) + 1.7e9
        y = np.arange(50)
        self.assertEqual(model.fit(X, y).score(X, y), 1)
        self.assertFalse(model.kneighbors(X)[0].any())

    def test_tie_is_independent_of_row_order(self):
        for X, y in (([[-1], [1]], ["a", "b"]), ([[1], [-1]], ["b", "a"])):
            with self.subTest(y=y):
                self.assert_array_equal(KNearestNeighbors(1).fit(X, y).predict([[0]]), ["a"])

    def test_zero_distance_gets_all_weight(self):
        model = KNearestNeighbors(3, "distance").fit([[0], [0.1], [0.2]], ["b", "a", "a"])
        self.assert_array_equal(model.predict_proba([[0]]), [[0, 1]])

    def test_memory_is_bounded_for_duplicate_rows(self):
        X = np.ones((10000, 20))
        y = np.arange(10000) % 3

        def check_search():
            _, indices = KNearestNeighbors().fit(X, y).kneighbors(X[:1000])
            self.assert_array_equal(indices, np.tile([0, 3, 6, 9, 12], (1000, 1)))

        self.assertLess(measure_peak_memory(check_search), 50e6)

    @requires_package("sklearn")
    def test_course_grid_matches_scikit_learn(self):
        for name in main.DATASETS:
            data = main.prepare_data(name)
            for parameters in main.KNN.list_combinations():
                with self.subTest(name, **parameters):
                    model = KNearestNeighbors(**parameters).fit(data.X, data.y)
                    expected = (
                        main.create_sklearn_knn(parameters).fit(data.X, data.y).predict(data.test_X)
                    )
                    self.assert_array_equal(model.predict(data.test_X), expected)


class AttributeTest(BaseTestCase):
    X = [[0], [1], [3]]
    y = [5, 6, 6]

    def test_fewer_rows_than_neighbors(self):
        self.assert_value_error("5.*3", KNearestNeighbors().fit, self.X, self.y)

    def test_skeleton_attributes(self):
        model = KNearestNeighbors(1).fit(self.X, self.y)
        self.assert_array_equal(model._X, self.X)
        self.assert_array_equal(model._y, self.y)
        self.assertIs(model._distance, utils.euclidean_distance)

    def test_set_params_after_fit(self):
        model = KNearestNeighbors(1).fit(self.X, self.y)
        model.set_params(n_neighbors=3, metric="l1")
        self.assertIs(model._distance, utils.manhattan_distance)
        self.assert_array_equal(model.predict_each_k([[0]]), [[5], [5], [6]])

    def test_fit_copies_training_data(self):
        for n_samples, n_features in ((50, 3), (3000, 2), (3000, 20)):
            with self.subTest(n_samples=n_samples, n_features=n_features):
                X = np.random.RandomState(0).randn(n_samples, n_features)
                y = np.arange(n_samples) % 3
                queries = X[:20] + 0.1
                expected = KNearestNeighbors().fit(X, y).kneighbors(queries)
                model = KNearestNeighbors().fit(X, y)
                X *= 10
                y[:] = 0
                self.assert_array_equal(model.kneighbors(queries), expected)
                self.assertEqual(set(model._y), {0, 1, 2})


class CustomFunctionTest(BaseTestCase):
    def test_assigned_distance_is_used(self):
        X = [[10, 10], [1, 0]]
        y = ["same direction", "near"]
        assigned_before_fit = KNearestNeighbors(1)
        assigned_before_fit._distance = cosine_distance
        assigned_after_fit = KNearestNeighbors(1).fit(X, y)
        self.assert_array_equal(assigned_after_fit.predict([[1, 1]]), ["near"])
        assigned_after_fit._distance = cosine_distance
        models = {
            "before fit": assigned_before_fit.fit(X, y),
            "after fit": assigned_after_fit,
            "clone": assigned_before_fit.__sklearn_clone__().fit(X, y),
        }
        for name, model in models.items():
            with self.subTest(name):
                self.assert_array_equal(model.predict([[1, 1]]), ["same direction"])

    def test_nan_distance_is_an_error(self):
        model = KNearestNeighbors(1).fit([[10, 10], [1, 0]], ["a", "b"])
        model._distance = lambda a, b: np.nan
        self.assert_value_error("row 0 is NaN", model.predict, [[1, 1]])

    def test_custom_metric_is_called_once_per_pair(self):
        """On a matrix, `cosine_distance` returns the right shape with wrong values."""
        argument_shapes = []

        def record_call(a, b):
            argument_shapes.append((a.shape, b.shape))
            return cosine_distance(a, b)

        X = [[0, 0, 1], [1, 0, 0], [9, 9, 0], [0, 0, 2]]
        model = KNearestNeighbors(1, metric=record_call).fit(X, ["c", "a", "b", "c"])
        self.assert_array_equal(model.predict([[1, 0, 0], [1, 1, 0]]), ["a", "b"])
        self.assertEqual(argument_shapes, [((3,), (3,))] * 8)

    def test_callable_weights(self):
        model = KNearestNeighbors(3, lambda distances: 1 / (1 + distances))
        model.fit([[0], [1], [3]], ["a", "b", "b"])
        self.assert_allclose(model.predict_proba([[0]]), [[4 / 7, 3 / 7]])

    def test_replaced_euclidean_distance_is_used(self):
        def first_feature_distance(a, b):
            """Return a scalar for any input shape, as a student's version does."""
            return np.max(abs(a - b)[..., 0])

        with mock.patch.object(utils, "euclidean_distance", first_feature_distance):
            model = KNearestNeighbors(1).fit([[0, 9], [2, 0], [5, 5]], ["a", "b", "c"])
            self.assert_array_equal(model.predict([[0, 0]]), ["a"])
