"""The four regressors, against closed forms and scikit-learn."""

import pickle
from unittest import mock

import numpy as np

import NeuralNetwork
from mlkit import (
    DecisionTreeRegressor,
    KNearestNeighborsRegressor,
    NeuralNetworkRegressor,
    Ridge,
    regressors,
)
from tests.support import BaseTestCase, requires_package

RANDOM = np.random.RandomState(0)
X, QUERIES = RANDOM.randn(300, 3), RANDOM.randn(50, 3)
Y = 100 + np.sin(2 * X[:, 0]) + X[:, 1] ** 2 + 0.1 * RANDOM.randn(300)


def make_models():
    network = NeuralNetworkRegressor(epochs=3)
    return [KNearestNeighborsRegressor(), DecisionTreeRegressor(4), Ridge(), network]


class InterfaceTest(BaseTestCase):
    def test_score_is_r2_and_pickle_predicts_the_same(self):
        for model in make_models():
            with self.subTest(model):
                predictions = pickle.loads(pickle.dumps(model.fit(X, Y))).predict(X)
                expected = 1 - np.mean((predictions - Y) ** 2) / Y.var()
                self.assertAlmostEqual(model.score(X, Y), expected, places=5)

    def test_invalid_input(self):
        for model in make_models():
            with self.subTest(model):
                self.assert_value_error("fit", model.predict, X)
                self.assert_value_error("300 rows", model.fit, X, Y[1:])
                self.assert_value_error("y is invalid", model.fit, X, np.append(Y[1:], np.nan))
                self.assert_value_error("y is invalid", model.fit, X, ["a"] * 300)
                self.assert_value_error("features", model.fit(X, Y).predict, X[:, :2])

    def test_constant_target(self):
        for model in make_models():
            with self.subTest(model):
                self.assert_allclose(model.fit(X, np.full(300, 7.0)).predict(X[:2]), [7, 7])


class AlgorithmTest(BaseTestCase):
    def test_stump_minimizes_squared_error(self):
        def compute_squared_error(is_left):
            return sum(side.var() * len(side) for side in (Y[is_left], Y[~is_left]))

        splits = [column <= value for column in X.T for value in np.sort(column)[:-1]]
        is_left = min(splits, key=compute_squared_error)
        for smoothing in (0, 3):
            with self.subTest(smoothing=smoothing):
                means = [
                    np.mean([*Y[side], *[Y.mean()] * smoothing]) for side in (is_left, ~is_left)
                ]
                actual = DecisionTreeRegressor(1, smoothing).fit(X, Y).predict(X)
                self.assert_allclose(actual, np.where(is_left, *means))

    def test_ridge_solves_the_normal_equation(self):
        for shape in ((50, 3), (9, 20)):
            for alpha in (2.0, 1e-8):
                with self.subTest(shape=shape, alpha=alpha):
                    features, y = np.random.RandomState(1).randn(*shape), Y[: shape[0]]
                    model = Ridge(alpha).fit(features, y)
                    residuals = y - model.predict(features)
                    self.assert_allclose(features.T @ residuals, alpha * model.coef_, atol=1e-9)
                    self.assertAlmostEqual(residuals.sum(), 0)

    def test_network_is_invariant_to_the_unit_of_the_target(self):
        for scale in (1, 1e9):
            with self.subTest(scale=scale):
                model = NeuralNetworkRegressor().fit(X[:240], scale * Y[:240])
                self.assertGreater(model.score(X[240:], scale * Y[240:]), 0.85)

    def test_network_is_trained_by_the_course_file(self):
        self.assertIs(regressors.train_epoch, NeuralNetwork.train_epoch)
        with mock.patch.object(NeuralNetwork, "output_delta", lambda _, outputs: 0 * outputs):
            self.assertLess(NeuralNetworkRegressor(epochs=9).fit(X, Y).score(X, Y), 0.2)


@requires_package("sklearn")
class ScikitLearnTest(BaseTestCase):
    def test_same_predictions(self):
        from sklearn import linear_model, neighbors, tree

        for own, peer in (
            (KNearestNeighborsRegressor(7), neighbors.KNeighborsRegressor(7)),
            (
                KNearestNeighborsRegressor(4, "distance", "l1"),
                neighbors.KNeighborsRegressor(4, weights="distance", p=1),
            ),
            (DecisionTreeRegressor(2), tree.DecisionTreeRegressor(max_depth=2)),
            (Ridge(30), linear_model.Ridge(30)),
            (Ridge(0), linear_model.LinearRegression()),
        ):
            with self.subTest(own):
                expected = peer.fit(X, Y).predict(QUERIES)
                self.assert_allclose(own.fit(X, Y).predict(QUERIES), expected)

    def test_grid_search_in_a_pipeline(self):
        from sklearn.base import is_regressor
        from sklearn.model_selection import GridSearchCV
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        self.assertTrue(all(map(is_regressor, make_models())))
        pipeline = make_pipeline(StandardScaler(), DecisionTreeRegressor())
        search = GridSearchCV(pipeline, {"decisiontreeregressor__max_depth": [1, 6]}).fit(X, Y)
        self.assertEqual(list(search.best_params_.values()), [6])
