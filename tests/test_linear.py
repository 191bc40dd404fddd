"""`LinearClassifier` reaches the minimum of its objective."""

import itertools
import warnings
from unittest import mock

import numpy as np

import linear_classifier
from benchmarks.checks import compute_linear_objective
from linear_classifier import LinearClassifier
from model_selection import stratified_folds
from solvers import lbfgs, linear
from tests.support import BaseTestCase, make_blobs, requires_package, slow
from utils import estimate_gradient

LOSSES = ("hinge", "logistic")


def fit_objective(X, y, loss, alpha=1e-4):
    """Fit a LinearClassifier, and return the value of its objective."""
    return compute_linear_objective(LinearClassifier(loss, alpha).fit(X, y), X, y, loss, alpha)


def fit_objective_with_newton(X, y, loss):
    with mock.patch.object(linear, "MAX_NEWTON_FEATURES", X.shape[1]):
        return fit_objective(X, y, loss)


def find_reference_minimum(X, y, loss, alpha=1e-4):
    """Return the minimum of the binary objective, computed with the ellipsoid method."""
    signed_rows = np.where(y, 1, -1)[:, None] * np.column_stack([X, np.ones(len(X))])
    dimension = signed_rows.shape[1]
    penalties = np.append([alpha] * X.shape[1], 0)
    contraction = 1 - np.sqrt((dimension - 1) / (dimension + 1))
    dilation = dimension / np.sqrt(dimension**2 - 1)
    center = np.zeros(dimension)
    axes = 300 * np.eye(dimension)
    minimum = np.inf
    for _ in range(45 * dimension**2):
        margins = signed_rows @ center
        if loss == "hinge":
            losses = np.maximum(0, 1 - margins)
            derivatives = -1.0 * (margins < 1)
        else:
            losses = np.logaddexp(0, -margins)
            derivatives = -np.exp(-np.logaddexp(0, margins))
        minimum = min(minimum, losses.mean() + penalties @ center**2 / 2)
        cut = (derivatives @ signed_rows / len(X) + penalties * center) @ axes
        cut /= np.linalg.norm(cut) + 1e-300
        center = center - axes @ cut / (dimension + 1)
        axes = (axes - contraction * np.outer(axes @ cut, cut)) * dilation
    return minimum


def make_outlier_data(seed, outlier_count, outlier=99999):
    """Return separable X and y, with `outlier_count` random entries of X then set to `outlier`."""
    random = np.random.RandomState(seed)
    X = random.randn(200, 5)
    y = X.sum(axis=1) > 0
    X.flat[random.choice(1000, outlier_count, replace=False)] = outlier
    return X, y


def embed_isometrically(X, n_features, random):
    """Rotate X into `n_features` dimensions, which preserves the minimum of the objective."""
    return X @ np.linalg.qr(random.randn(n_features, X.shape[1]))[0].T


class LinearTestCase(BaseTestCase):
    def assert_reaches_minimum(self, X, y, loss, alpha=1e-4, rtol=0.01):
        expected = find_reference_minimum(X, y, loss, alpha)
        self.assert_allclose(fit_objective(X, y, loss, alpha), expected, rtol)


class OptimalityTest(LinearTestCase):
    def test_logistic_gradient_is_zero(self):
        X, y = make_blobs(200, 4, 3, center_std=0.7)
        model = LinearClassifier("logistic", 0.01).fit(X, y)
        for name in ("coef_", "intercept_"):
            with self.subTest(name):
                gradient = estimate_gradient(
                    lambda: compute_linear_objective(model, X, y, "logistic", 0.01),
                    getattr(model, name),
                )
                self.assertLess(np.abs(gradient).max(), 1e-3)

    def test_hinge_maximizes_margin(self):
        model = LinearClassifier().fit([[1000], [1001], [1002], [1003]], [0, 0, 1, 1])
        self.assert_allclose(model.coef_, [[2]], rtol=1e-3)
        self.assert_allclose(-model.intercept_ / model.coef_[0], [1001.5], rtol=1e-6)

    def test_extreme_scales(self):
        X, y = make_blobs(60, 3, 3)
        variants = {
            "large scale": X * 1e9,
            "large offset": X + 1.7e9,
            "mixed scales": np.hstack([X * 1e-200, X * 1e100]),
            "duplicate columns": np.tile(X, 100) * 1e6,
        }
        for loss, (name, X_scaled) in itertools.product(LOSSES, variants.items()):
            with self.subTest(name, loss=loss):
                self.assertGreater(LinearClassifier(loss).fit(X_scaled, y).score(X_scaled, y), 0.95)

    @requires_package("sklearn")
    def test_objective_matches_scikit_learn(self):
        from sklearn.linear_model import LogisticRegression
        from sklearn.svm import SVC

        for (n_features, rtol), alpha in itertools.product(((5, 1e-3), (200, 1e-2)), (1e-3, 1)):
            X, y = make_blobs(500, n_features, 2, center_std=1 / n_features**0.5)
            C = 1 / (alpha * len(X))
            references = {
                "hinge": SVC(kernel="linear", C=C),
                "logistic": LogisticRegression(C=C, tol=1e-8, max_iter=9999),
            }
            for loss, reference in references.items():
                with self.subTest(loss, n_features=n_features, alpha=alpha):
                    with warnings.catch_warnings():
                        warnings.simplefilter("ignore")
                        expected = compute_linear_objective(reference.fit(X, y), X, y, loss, alpha)
                    self.assertLess(fit_objective(X, y, loss, alpha), (1 + rtol) * expected)

    @requires_package("sklearn")
    def test_accuracy_on_unscaled_wine_data(self):
        from sklearn.datasets import load_wine

        X, y = load_wine(return_X_y=True)
        for loss in LOSSES:
            with self.subTest(loss):
                scores = [
                    LinearClassifier(loss).fit(X[train], y[train]).score(X[test], y[test])
                    for train, test in stratified_folds(y)
                ]
                self.assertGreaterEqual(np.mean(scores), 0.93)


class OutlierTest(LinearTestCase):
    def test_known_minima_with_five_outliers(self):
        self.assert_allclose(fit_objective(*make_outlier_data(24, 5), "hinge"), 0.616, atol=5e-4)
        self.assert_allclose(fit_objective(*make_outlier_data(38, 5), "logistic"), 0.302, atol=5e-4)

    def check_random_outliers(self, seeds):
        for seed in seeds:
            random = np.random.RandomState(seed)
            X, y = make_outlier_data(seed, random.randint(2, 21), random.choice([99999, -999, 1e8]))
            if seed % 4 == 3:
                X = random.standard_cauchy(X.shape)
                y = X.sum(axis=1) + random.randn(200) > 0
            for loss in LOSSES:
                alpha = random.choice([1e-4, 1e-2, 1])
                expected = find_reference_minimum(X, y, loss, alpha)
                X_wide = embed_isometrically(X, 600 if seed % 2 else 70, random)
                for X_train in [X, X_wide] if seed % 3 == 0 else [X]:
                    with self.subTest(loss, seed=seed, n_features=X_train.shape[1]):
                        actual = fit_objective(X_train, y, loss, alpha)
                        self.assert_allclose(actual, expected, rtol=0.01)

    def test_random_outliers(self):
        self.check_random_outliers([0, 7])

    @slow
    def test_random_outliers_with_many_seeds(self):
        self.check_random_outliers(range(24))

    def test_sentinel_value_in_one_class(self):
        for fraction, sentinel in ((0.3, 99999), (0.9, 99999), (0.5, -1e8)):
            random = np.random.RandomState(0)
            X = random.randn(200, 5)
            y = np.sign(sentinel) * 3 * X[:, 0] + X[:, 1] + random.randn(200) > -2
            X[y & (random.rand(200) < fraction), 0] = sentinel
            for loss in LOSSES:
                with self.subTest(loss, fraction=fraction, sentinel=sentinel):
                    self.assert_reaches_minimum(X, y, loss)

    def test_outlier_beyond_float_precision_is_an_error(self):
        for outlier in (9.96921e36, -1.7e308):
            with self.subTest(outlier=outlier):
                X, y = make_outlier_data(0, 1, outlier)
                self.assert_value_error(r"X\[\d+, \d\] is .*too far", LinearClassifier().fit, X, y)

    def test_log_uniform_feature(self):
        X, y = make_outlier_data(0, 0)
        X[:, 0] = np.exp(-200 * np.random.RandomState(1).rand(200))
        for loss in LOSSES:
            with self.subTest(loss):
                self.assert_reaches_minimum(X, y, loss)

    @slow
    def test_rotation_invariance_with_distant_clusters(self):
        for seed, n_features, loss in itertools.product(range(4), (5, 90), LOSSES):
            with self.subTest(loss, seed=seed, n_features=n_features):
                X, y = make_outlier_data(seed, 0)
                X[:, 0] += 1e5 * (np.arange(200) % 2)
                X_rotated = embed_isometrically(X, n_features, np.random.RandomState(seed))
                expected = fit_objective(X, y, loss)
                self.assert_allclose(fit_objective(X_rotated, y, loss), expected, rtol=0.01)

    def check_single_outlier(self, zero_column_count):
        y = np.arange(100) % 2
        feature = np.random.RandomState(0).randn(100, 1) + 3 * y[:, None]
        X = np.hstack([feature, np.zeros((100, zero_column_count))])

        def fit_with_outlier(value, loss):
            X[-1, 0] = value
            return fit_objective(X, y, loss)

        for loss, objective_at_zero in (("hinge", 1), ("logistic", np.log(2))):
            with self.subTest("a correctly classified outlier has no effect", loss=loss):
                actual = [fit_with_outlier(value, loss) for value in (99999, 1e12)]
                self.assert_allclose(actual, [fit_with_outlier(30, loss)] * 2, rtol=5e-3)
            with self.subTest("a misclassified outlier forces w = 0", loss=loss):
                self.assert_allclose(fit_with_outlier(-99999, loss), objective_at_zero, rtol=0.03)

    def test_single_outlier(self):
        self.check_single_outlier(zero_column_count=0)

    @slow
    def test_single_outlier_in_wide_data(self):
        self.check_single_outlier(zero_column_count=300)


class ManySamplesTest(LinearTestCase):
    def test_nearly_balanced_classes_with_strong_regularization(self):
        """The objective is nearly flat in the intercept, so a solver can stop prematurely."""
        for seed, alpha in itertools.product(range(12), (1, 10)):
            with self.subTest(seed=seed, alpha=alpha):
                X = np.random.RandomState(seed).randn(4000, 3)
                y = np.arange(4000) < 1940 + 4 * seed
                constant_objective = 2 * y.mean()  # at w = 0 and b = -1
                self.assertLess(fit_objective(X, y, "hinge", alpha), 1.0002 * constant_objective)

    @slow
    def test_rare_categories_and_collinear_features(self):
        random = np.random.RandomState(0)
        one_hot = np.eye(4)[random.choice(4, 6000, p=[0.7, 0.28, 0.019, 0.001])]
        collinear = random.randn(6000, 1) + 1e-3 * random.randn(6000, 2)
        X = np.column_stack([one_hot, collinear])
        y = X @ [0, 1, -2, 3, 501, -500] + 0.3 * random.randn(6000) > 1
        for loss, alpha in (("hinge", 1e-4), ("hinge", 1), ("logistic", 1e-4)):
            with self.subTest(loss, alpha=alpha):
                self.assert_reaches_minimum(X, y, loss, alpha, rtol=2e-3)

    def test_joint_threaded_fit_matches_serial_fits(self):
        X, y = make_blobs(30000, 4, 3, center_std=1)
        models = [LinearClassifier("hinge", alpha) for alpha in (1e-6, 1e-2, 1e-2, 1)]
        linear_classifier.fit_together(models, X, y)
        for model in models:
            with self.subTest(alpha=model.alpha), mock.patch.object(linear, "thread_map", map):
                expected = LinearClassifier("hinge", model.alpha).fit(X, y).coef_
                self.assert_allclose_float32(model.coef_, expected)


class ManyFeaturesTest(LinearTestCase):
    def test_zero_columns_do_not_change_minimum(self):
        """The extra columns select L-BFGS in place of Newton's method."""
        X, y = make_blobs(400, 30, 3, center_std=0.2)
        X = X * 10.0 ** np.linspace(-2, 3, 30) + 500
        X_wide = np.column_stack([X, np.zeros((400, 370))])
        for loss, alpha in itertools.product(LOSSES, (1e-6, 1e-2, 10)):
            with self.subTest(loss, alpha=alpha):
                expected = fit_objective(X_wide, y, loss, alpha)
                self.assert_allclose(fit_objective(X, y, loss, alpha), expected, rtol=5e-3)

    @slow
    def test_lbfgs_matches_newton(self):
        random = np.random.RandomState(0)
        for sample, noise_std in (
            (random.standard_normal, 30),
            (random.standard_normal, 5),
            (random.standard_cauchy, 5),
        ):
            X = sample((900, 310))
            y = X.sum(axis=1) + noise_std * random.randn(900) > 0
            for loss in LOSSES:
                with self.subTest(loss, distribution=sample.__name__, noise_std=noise_std):
                    expected = fit_objective_with_newton(X, y, loss)
                    self.assert_allclose(fit_objective(X, y, loss), expected, rtol=0.01)

    @slow
    def test_one_hot_multiclass_converges_without_newton(self):
        random = np.random.RandomState(0)
        X = np.column_stack([random.randn(720, 10), np.eye(300)[random.randint(300, size=720)]])
        y = (X @ random.randn(310, 9) + random.randn(720, 9)).argmax(axis=1)
        for loss in LOSSES:
            with self.subTest(loss):
                with mock.patch("solvers.newton.minimize", side_effect=AssertionError):
                    actual = fit_objective(X, y, loss)
                self.assert_allclose(actual, fit_objective_with_newton(X, y, loss), rtol=0.01)

    def test_newton_is_fallback_if_lbfgs_does_not_converge(self):
        X, y = make_blobs(300, 80, 3, center_std=0.1)
        expected = fit_objective(X, y, "hinge")
        with mock.patch.object(lbfgs, "TOLERANCE", 0):
            self.assert_allclose(fit_objective(X, y, "hinge"), expected, rtol=0.01)


class StrongRegularizationTest(LinearTestCase):
    def check_random_problems(self, seeds):
        for seed in seeds:
            with self.subTest(seed=seed):
                random = np.random.RandomState(seed)
                Z = random.randn(random.choice([40, 300, 3000]), 4)
                y = Z[:, 0] + Z[:, 1] + random.choice([0, 1, 9]) * random.randn(len(Z)) > seed % 2
                normal_binary_lognormal = [Z / 2, Z > 0.5, np.exp(Z) / 4]
                X = normal_binary_lognormal[seed % 3] * [1, 1, 0.01, 0]
                alpha = (1, 10, 1000)[seed // 6]
                self.assert_reaches_minimum(X, y, "hinge", alpha, rtol=2e-3)

    def test_random_problems(self):
        self.check_random_problems([0, 7, 14])

    @slow
    def test_random_problems_with_many_seeds(self):
        self.check_random_problems(range(18))

    def test_non_unique_intercept_is_centered(self):
        """Every intercept in [-0.9, 0.9] is optimal, but most of them predict a single class."""
        X = np.repeat([[-1], [1]], 20, axis=0)
        model = LinearClassifier("hinge", 10).fit(X, np.repeat([0, 1], 20))
        self.assert_allclose(model.coef_, [[0.1]], atol=1e-3)
        self.assert_allclose(model.intercept_, [0], atol=1e-3)


class PredictionTest(BaseTestCase):
    def test_coefficient_shapes(self):
        for n_classes, row_count in ((2, 1), (4, 4)):
            with self.subTest(n_classes=n_classes):
                model = LinearClassifier().fit(*make_blobs(40, 3, n_classes))
                self.assertEqual(model.coef_.shape, (row_count, 3))
                self.assertEqual(model.intercept_.shape, (row_count,))

    def test_stable_if_one_vs_rest_weights_are_zero(self):
        resampled = np.random.RandomState(0).permutation(1000) % 500
        for seed in range(8):
            with self.subTest(seed=seed):
                X, y = make_blobs(500, 2, 7, seed, center_std=0.8)
                model = LinearClassifier().fit(X, y)
                self.assertLess(np.abs(model.coef_).max(axis=1).min(), 1e-5)  # the precondition
                predictions = model.predict(X)
                model.fit(X[resampled], y[resampled])
                self.assertGreater(np.mean(model.predict(X) == predictions), 0.99)
                logistic_accuracy = LinearClassifier("logistic").fit(X, y).score(X, y)
                self.assertGreater(np.mean(predictions == y), logistic_accuracy - 0.06)

    def test_probabilities_with_saturated_scores(self):
        model = LinearClassifier("logistic").fit([[0], [1], [2]], [0, 1, 2])
        model.coef_ = np.zeros((3, 1))
        model.intercept_ = np.array([-94.0, 38, 49])
        expected = [[0, np.exp(-11), 1]]
        self.assert_allclose(model.predict_proba([[0]]), expected, rtol=1e-4, atol=1e-9)
        self.assert_array_equal(model.predict([[0]]), [2])


class CustomObjectiveTest(BaseTestCase):
    def check_callable_loss(self, seeds):
        functions = {
            "hinge": lambda margin: np.maximum(0, 1 - margin),
            "logistic": lambda margin: np.logaddexp(0, -margin),
        }
        for seed, (loss, function) in itertools.product(seeds, functions.items()):
            with self.subTest(loss, seed=seed):
                X, y = make_blobs(40 * 3 ** (seed % 4), 4, 2, seed, center_std=0.5 + seed % 3)
                model = LinearClassifier(function, 0.01).fit(X, y)
                actual = compute_linear_objective(model, X, y, loss, 0.01)
                self.assert_allclose(actual, find_reference_minimum(X, y, loss, 0.01), rtol=0.01)

    def test_callable_loss(self):
        self.check_callable_loss([0])

    @slow
    def test_callable_loss_with_many_seeds(self):
        self.check_callable_loss(range(8))

    def test_replaced_hinge_loss_is_minimized(self):
        """Doubling the loss is equivalent to halving alpha."""
        X, y = make_blobs(60, 3, 2, center_std=1)
        with mock.patch.object(linear_classifier, "hinge_loss", lambda m: 2 * np.maximum(0, 1 - m)):
            edited = LinearClassifier("hinge", 1).fit(X, y)
        models = [edited, *(LinearClassifier("hinge", alpha).fit(X, y) for alpha in (0.5, 1))]
        actual, minimum, unedited = (
            compute_linear_objective(model, X, y, "hinge", 0.5) for model in models
        )
        self.assert_allclose(actual, minimum, rtol=2e-3)  # the solver's tolerance
        self.assertGreater(unedited, 1.01 * minimum)

    def test_smoothed_l1_penalty_gives_sparse_weights(self):
        def l1_objective(losses, w, alpha):
            return losses.mean(axis=-1) + alpha * np.hypot(w, 1e-3).sum(axis=-1)

        def l1_derivatives(w, alpha):
            return alpha * w / np.hypot(w, 1e-3), alpha * 1e-6 / np.hypot(w, 1e-3) ** 3

        for n_features in (5, 70):
            with self.subTest(n_features=n_features):
                X = np.random.RandomState(0).randn(400, n_features)
                y = X[:, 0] > 0
                with mock.patch.object(linear_classifier, "objective", l1_objective):
                    model = LinearClassifier("logistic", 0.1)
                    self.assert_value_error("penalty_derivatives", model.fit, X, y)
                    with mock.patch.multiple(linear_classifier, penalty_derivatives=l1_derivatives):
                        magnitudes = np.abs(model.fit(X, y).coef_[0])
                self.assertGreater(magnitudes[0], 1)
                self.assertLess(magnitudes[1:].max(), 0.01)
