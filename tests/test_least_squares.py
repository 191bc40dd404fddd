"""`fit_LinRegr` matches exact arithmetic, and the pseudoinverse on rank-deficient data."""

import contextlib
import io
from fractions import Fraction
from unittest import mock

import numpy as np

import course_data
import LinearRegressionImp
from LinearRegressionImp import fit_LinRegr, mse
from tests.support import BaseTestCase, measure_peak_memory


def add_intercept(X):
    return np.column_stack([np.ones(len(X)), X])


def solve_exactly(X, y):
    """Solve the normal equation in rational arithmetic, by Gauss-Jordan elimination."""
    rows = np.column_stack([add_intercept(X), y])
    augmented = np.array([[Fraction(value) for value in row] for row in rows])
    system = augmented[:, :-1].T.dot(augmented)
    for index in range(len(system)):
        pivot_row = system[index] / system[index, index]
        system = system - np.outer(system[:, index], pivot_row)
        system[index] = pivot_row
    return system[:, -1].astype(float)


def solve_with_pinv(X, y, rcond=1e-11):
    return np.linalg.pinv(add_intercept(X), rcond) @ y


class FullRankTest(BaseTestCase):
    def test_random_offsets_and_scales(self):
        random = np.random.RandomState(0)
        for trial in range(40):
            with self.subTest(trial=trial):
                Z = random.randn(20, 3)
                Z[:, 2] = Z[:, 1] + Z[:, 2] * random.choice([1, 1e-2, 1e-4])
                X = (Z + random.choice([0, 100, 1e7], 3)) * 10.0 ** random.randint(-12, 12, 3)
                y = Z @ [1, 2, 3] + random.randn(20)
                self.assert_allclose(fit_LinRegr(X, y), solve_exactly(X, y), rtol=1e-9, atol=0)

    def test_polynomial_features(self):
        X = np.arange(21.0)[:, None] ** np.arange(1, 6)
        self.assert_allclose(fit_LinRegr(X, 1 + X.sum(axis=1)), np.ones(6), rtol=1e-9)

    def test_many_sorted_rows(self):
        X = np.random.RandomState(0).randn(90000, 3) + np.arange(90000)[:, None] * [1, 0, 0]
        y = X @ [1, 2, 3] + 4
        self.assert_allclose(fit_LinRegr(X, y), [4, 1, 2, 3], rtol=1e-8)
        X_duplicated = np.column_stack([X, X[:, 1]])
        self.assert_allclose(fit_LinRegr(X_duplicated, y), [4, 1, 1, 3, 1], rtol=1e-8)

    def test_timestamps(self):
        x = 1.7e9 + np.arange(5)
        y = [1, 3, 5, 7, 9]
        self.assert_allclose(fit_LinRegr(x[:, None], y), [1 - 3.4e9, 2])
        self.assert_allclose(fit_LinRegr(np.column_stack([x, x]), y), [1 - 3.4e9, 1, 1])

    def test_mixed_column_scales(self):
        w = fit_LinRegr([[0, 0], [1e7, 0], [0, 1], [1e7, 1]], [0, 1, 1, 2])
        self.assert_allclose(w, [0, 1e-7, 1], atol=1e-15)


class RankDeficientTest(BaseTestCase):
    def test_handout_example(self):
        w = fit_LinRegr([[1, 2], [2, 4], [3, 6], [4, 8]], [1, 2, 3, 4])
        self.assert_allclose(w, [0, 0.2, 0.4])

    def test_minimum_norm_solution(self):
        random = np.random.RandomState(0)
        for trial in range(300):
            with self.subTest(trial=trial):
                n_samples, rank, n_features = random.randint(1, 12, 3)
                X = random.randn(n_samples, rank) @ random.randn(rank, n_features)
                X += random.choice([0, 30], n_features)
                if trial % 3 == 0:
                    X[:, 0] = 0.1
                y = random.randn(n_samples)
                self.assert_allclose(fit_LinRegr(X, y), solve_with_pinv(X, y), rtol=1e-6, atol=1e-8)

    def test_column_constant_up_to_rounding(self):
        random = np.random.RandomState(0)
        for n_samples in (3, 30, 300):
            with self.subTest(n_samples=n_samples):
                x = random.rand(n_samples)
                y = random.randn(n_samples)
                constants = [np.resize([0.3, 0.1 + 0.2], n_samples), 1 + x * 3 - x - x - x]
                X = np.column_stack([x, *constants])
                self.assert_allclose(fit_LinRegr(X, y), solve_with_pinv(X, y), rtol=1e-6)

    def test_fitted_values_at_random_offsets_and_scales(self):
        random = np.random.RandomState(0)
        for trial in range(200):
            with self.subTest(trial=trial):
                n_samples = random.choice([3, 8, 40])
                rank, n_features = random.randint(1, 7, 2)
                loadings = random.randn(rank, n_features) * (random.rand(rank, n_features) < 0.5)
                Z = random.randn(n_samples, rank) @ loadings
                y = random.randn(n_samples)
                offsets = random.choice([0, 1, 100, 1e7], n_features)
                X = (Z + offsets) * 10.0 ** random.randint(-8, 8, n_features)
                expected = add_intercept(Z) @ solve_with_pinv(Z, y)
                actual = add_intercept(X) @ fit_LinRegr(X, y)
                self.assert_allclose(actual, expected, rtol=0, atol=1e-4)

    def test_gradually_decaying_singular_values(self):
        """The singular values of smooth curves decay to rounding level: the rank is ill-defined."""
        random = np.random.RandomState(0)
        t = np.linspace(0, 1, 100)
        X = random.randn(500, 100) @ np.exp(-100 * (t - t[:, None]) ** 2)
        y = random.randn(500)
        error = mse(X, y, fit_LinRegr(X, y))
        self.assertGreater(error, 0.98 * mse(X, y, solve_with_pinv(X, y, rcond=1e-15)))
        self.assertLess(error, mse(X, y, solve_with_pinv(X, y, rcond=1e-9)))

    def test_rank_tolerance_depends_on_dtype(self):
        random = np.random.RandomState(0)
        celsius = 30 * random.rand(100)
        y = random.randn(100)
        X = np.column_stack([celsius, 1.8 * celsius + 32])
        self.assert_allclose(fit_LinRegr(X.astype(np.float32), y), fit_LinRegr(X, y), rtol=1e-4)

    def test_one_hot_and_scaled_numeric_columns(self):
        one_hot = np.hstack([np.eye(4)[np.arange(300) % 4], np.eye(7)[np.arange(300) * 3 % 7]])
        for seed in range(30):
            with self.subTest(seed=seed):
                random = np.random.RandomState(seed)
                numeric = random.randn(300, 3)
                scales = 10.0 ** random.randint(-6, 7, 3)
                y = numeric.sum(axis=1) + one_hot[:, 0] + random.randn(300)
                expected = solve_with_pinv(np.hstack([numeric, one_hot]), y)
                # The numeric columns are linearly independent: scaling changes only their weights.
                expected[1:4] /= scales
                X = np.hstack([numeric * scales, one_hot])
                actual = fit_LinRegr(X, y)
                A = add_intercept(X)
                self.assert_allclose(A @ actual, A @ expected, rtol=0, atol=1e-4)
                self.assert_allclose(actual[1:4], expected[1:4], rtol=1e-5)

    def test_minimum_norm_on_standardised_columns_if_pinv_fits_worse(self):
        seconds = np.arange(6.0)
        X = np.column_stack([1.7e12 + seconds, 1.7e12 + 7 + 2 * seconds])
        self.assert_allclose(fit_LinRegr(X, 4 * seconds)[1:], [2, 1], rtol=1e-6)

    def test_features_with_few_significant_digits(self):
        X = np.column_stack([1e15 + np.arange(4.0)] * 2 + [[0, 1, 1, 0]])
        self.assert_allclose(fit_LinRegr(X, [0, 7, 9, 6])[1:], [1, 1, 5], rtol=1e-6)

    def test_wide_data_needs_no_square_matrix(self):
        random = np.random.RandomState(0)
        X = random.randn(5, 3000)
        peak_bytes = measure_peak_memory(lambda: fit_LinRegr(X, np.arange(5)))
        self.assertLess(peak_bytes, 20 * X.nbytes)

    def test_target_far_from_zero(self):
        seconds = np.arange(6.0)
        X = np.column_stack([1.7e9 + seconds] * 2)
        y = 1.7e9 + 3 * seconds
        self.assertLess(mse(X, y, fit_LinRegr(X, y)), 1e-9)

    def test_constant_target(self):
        X = np.array([[1.0, 2], [2, 4], [3, 6]]) + 1
        X[:, 1] = 5
        self.assert_allclose(fit_LinRegr(X, [7, 7, 7]), solve_with_pinv(X, [7, 7, 7]))


class HandoutInterfaceTest(BaseTestCase):
    @mock.patch.object(LinearRegressionImp, "SAFE_CONDITION", np.inf)
    def test_subtest_with_inv_and_pinv(self):
        for invert, expected in (
            (np.linalg.inv, "ERROR\n"),
            (np.linalg.pinv, "weights: [0.  0.2 0.4]\nNO ERROR\n"),
        ):
            with self.subTest(invert.__name__), mock.patch("numpy.linalg.inv", invert):
                with contextlib.redirect_stdout(io.StringIO()) as stdout:
                    LinearRegressionImp.subtestFn()
                self.assertEqual(stdout.getvalue(), expected)

    def test_diabetes_uses_normal_equation(self):
        X, y = course_data.load_diabetes()
        with mock.patch("numpy.linalg.inv", wraps=np.linalg.inv) as inv:
            fit_LinRegr(X, y)
        self.assert_allclose(inv.call_args[0][0], add_intercept(X).T @ add_intercept(X))

    def test_non_finite_input(self):
        for X, y in (([[1], [np.inf], [3]], [1, 2, 3]), ([[1], [2], [3]], [1, np.nan, 3])):
            with self.subTest(X=X, y=y):
                self.assert_value_error("NaN or inf", fit_LinRegr, X, y)
                self.assert_value_error("NaN or inf", mse, X, y, [0, 1])

    def test_invalid_shapes(self):
        self.assert_value_error("not empty", fit_LinRegr, np.empty((0, 2)), [])
        self.assert_value_error("3 entries", mse, [[1]], [1], [1, 2, 3])

    def test_handout_alias(self):
        self.assertIs(LinearRegressionImp.test_Part2, LinearRegressionImp.testFn_Part2)

    def test_handout_routine_is_hidden_from_pytest(self):
        self.assertFalse(LinearRegressionImp.test_Part2.__test__)
