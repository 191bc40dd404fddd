"""The handout's stochastic gradient descent, as `LinearClassifier(solver="sgd")`."""

import itertools
from unittest import mock

import numpy as np

import linear_classifier
from benchmarks.checks import compute_linear_objective
from linear_classifier import LinearClassifier, fit_together
from tests.support import BaseTestCase, make_blobs
from utils import estimate_gradient

X, Y = make_blobs(90, 4, 3, center_std=1)


class SGDTest(BaseTestCase):
    def test_derivatives_match_finite_differences(self):
        margins = np.array([-800, -2, 0, 0.9, 1.1, 800.0])
        for name in ("hinge", "logistic"):
            loss = getattr(linear_classifier, f"{name}_loss")
            expected = estimate_gradient(lambda loss=loss: loss(margins).sum(), margins)
            with self.subTest(name):
                actual = getattr(linear_classifier, f"{name}_derivative")(margins)
                self.assert_allclose(actual, expected, atol=1e-6)

    def test_objective_is_near_newtons_minimum(self):
        for loss, alpha in itertools.product(("hinge", "logistic"), (0.01, 1)):
            actual, minimum = (
                compute_linear_objective(
                    LinearClassifier(loss, alpha, solver).fit(X, Y), X, Y, loss, alpha
                )
                for solver in ("sgd", "newton")
            )
            with self.subTest(loss, alpha=alpha):
                self.assert_allclose(actual, minimum, rtol=0.05)

    def test_offset_and_unit_do_not_matter(self):
        """Scaling the features by c and alpha by c^2 gives an equivalent problem."""
        expected = LinearClassifier("logistic", 0.1, "sgd").fit(X, Y).decision_function(X)
        shifted = 1000 * X + 1e6
        model = LinearClassifier("logistic", 0.1 * 1000**2, "sgd").fit(shifted, Y)
        self.assert_allclose(model.decision_function(shifted), expected, atol=1e-6)

    def test_custom_loss(self):
        model = LinearClassifier(lambda margin: np.logaddexp(0, -margin), solver="sgd")
        expected = LinearClassifier("logistic", solver="sgd").fit(X, Y).coef_
        self.assert_allclose(model.fit(X, Y).coef_, expected, atol=1e-3)

    def test_edited_loss_counts_for_both_solvers(self):
        """The squared loss (1 - margin)^2 gives ridge regression, which has a closed form."""
        y = np.where(Y == 1, 1, -1)
        centred = X - X.mean(axis=0)
        alpha = 1.0
        hessian = 2 * centred.T @ centred / len(X) + alpha * np.eye(4)
        expected = np.linalg.solve(hessian, 2 * centred.T @ y / len(X))
        with mock.patch.object(linear_classifier, "hinge_loss", lambda margin: (1 - margin) ** 2):
            self.assert_allclose(
                LinearClassifier(alpha=alpha).fit(X, y).coef_[0], expected, atol=0.01
            )
            model = LinearClassifier(alpha=alpha, solver="sgd")
            self.assert_value_error("hinge_derivative", model.fit, X, y)
            with mock.patch.object(linear_classifier, "hinge_derivative", lambda m: 2 * (m - 1)):
                self.assert_allclose(model.fit(X, y).coef_[0], expected, atol=0.05)

    def test_fit_together_uses_each_models_solver(self):
        models = [LinearClassifier(solver=solver) for solver in ("sgd", "newton")]
        fit_together(models, X, Y)
        for model in models:
            with self.subTest(model.solver):
                expected = LinearClassifier(solver=model.solver).fit(X, Y).coef_
                self.assert_allclose(model.coef_, expected, atol=1e-6)

    def test_unknown_solver(self):
        self.assert_value_error("solver must be newton or sgd", LinearClassifier, solver="adam")
