"""The distances, activations, losses, preprocessing and optimizers in utils.py."""

import itertools

import numpy as np

import utils
from tests.support import BaseTestCase
from utils import estimate_gradient

DISTANCES = (utils.euclidean_distance, utils.manhattan_distance)


def get_batch_bounds(*arguments):
    return [(batch.start, batch.stop) for batch in utils.gen_batches(*arguments)]


class DistanceTest(BaseTestCase):
    def test_uint8_does_not_overflow(self):
        for distance in DISTANCES:
            with self.subTest(distance.__name__):
                self.assertEqual(distance(np.uint8([0]), np.uint8([16])), 16)

    def test_length_mismatch(self):
        for distance in DISTANCES:
            with self.subTest(distance.__name__):
                self.assert_value_error("2 and 1", distance, [1, 2], [1])

    def test_euclidean_distance_at_extreme_scales(self):
        for scale in (1e-300, 1e-170, 1, 1e170, 1e300):
            with self.subTest(scale=scale):
                actual = utils.euclidean_distance([3 * scale, 0], [0, 4 * scale])
                self.assert_allclose(actual, 5 * scale, atol=0)

    def test_vectorize_matches_a_loop_over_rows(self):
        rows = np.random.RandomState(0).rand(3, 3)
        query = np.arange(3.0)
        functions = {
            "vectorised": lambda a, b: np.abs(a - b).sum(axis=-1),
            "wrong values on a matrix": lambda a, b: 1 - a @ b / np.linalg.norm(a),
            "wrong axis on a matrix": lambda a, b: sum(a - b),
            "error on a matrix": lambda a, b: max(float(value) for value in a - b),
        }
        for name, function in functions.items():
            for accepts_matrix in (False, True):
                with self.subTest(name, accepts_matrix=accepts_matrix):
                    function.accepts_matrix = accepts_matrix
                    expected = [function(row, query) for row in rows]
                    self.assert_allclose(utils.vectorize(function, 3, 2)(rows, query), expected)


class ActivationTest(BaseTestCase):
    def test_derivatives_match_finite_differences(self):
        x = np.random.RandomState(0).randn(3, 4)
        for activation in (utils.identity, utils.sigmoid, utils.tanh, utils.relu):
            with self.subTest(activation.__name__):
                expected = estimate_gradient(lambda f=activation: f(x).sum(), x)
                self.assert_allclose(activation(x, True), expected, rtol=1e-6, atol=1e-8)
                self.assertIsNot(activation(x), x)
                self.assertEqual(np.shape(activation(0.5, derivative=True)), ())

    def test_relu_derivative_at_zero(self):
        self.assert_array_equal(utils.relu([0, 1], derivative=True), [0, 1])

    def test_softmax_derivative(self):
        x = np.random.RandomState(0).randn(3, 4)
        self.assert_allclose(utils.softmax(x, True), utils.softmax(x) * (1 - utils.softmax(x)))

    def test_large_inputs_do_not_overflow(self):
        self.assert_allclose(utils.softmax([[1000, 1001]]), [[0.2689, 0.7311]], atol=1e-4)
        self.assert_array_equal(utils.sigmoid([-1000, 1000]), [0, 1])

    def test_inplace_relu_derivative(self):
        delta = np.array([[1.0, 2, 3]])
        utils.inplace_relu_derivative(np.array([[0, 0.5, 0]]), delta)
        self.assert_array_equal(delta, [[0, 2, 0]])


class MetricTest(BaseTestCase):
    def test_cross_entropy_is_finite_at_zero_probability(self):
        self.assertEqual(utils.cross_entropy([[1, 0]], [[1, 0]]), 0)
        self.assertTrue(30 < utils.cross_entropy([[1, 0]], [[0, 1]]) < 1000)

    def test_losses_are_means_over_rows(self):
        expected = -(np.log(0.8) + np.log(0.6)) / 2
        y = [[0, 1], [1, 0]]
        self.assert_allclose(utils.cross_entropy(y, [[0.2, 0.8], [0.6, 0.4]]), expected)
        self.assert_allclose(utils.log_loss([[1], [0]], [[0.8], [0.4]]), expected)
        self.assert_allclose(utils.log_loss(y, [0.8, 0.4]), expected)

    def test_invalid_loss_arguments(self):
        self.assert_value_error("labels of 0 and 1", utils.log_loss, [2], [0.9])
        self.assert_value_error("shape", utils.cross_entropy, [[1, 0]], [[0.2, 0.3, 0.5]])

    def test_accuracy_score(self):
        self.assertEqual(utils.accuracy_score([[1], [2], [3], [4]], [1, 2, 3, 0]), 0.75)
        self.assert_value_error("text", utils.accuracy_score, ["1"], [1])
        self.assert_value_error("2 true labels, but 1", utils.accuracy_score, [1, 1], [1])


class PreprocessingTest(BaseTestCase):
    def test_one_hot_column_order(self):
        labels = ["dog", "cat", "cat", "goldfish", "dog"]
        self.assert_array_equal(utils.one_hot_encoding(labels), np.eye(3)[[0, 1, 1, 2, 0]])
        self.assert_array_equal(utils.one_hot_encoding([10, 9]), [[0, 1], [1, 0]])

    def test_label_binarize(self):
        actual = utils.label_binarize([3, 1], classes=[3, 2, 1])
        self.assert_array_equal(actual, [[0, 0, 1], [1, 0, 0]])
        self.assert_value_error("5", utils.label_binarize, [5], [1, 2])

    def test_mean_and_std_at_extreme_scales(self):
        X = np.array([[0.3, 1.7e9, 1e-200, 1e200], [0.1 + 0.2, 1.7e9 + 2, 3e-200, 3e200]] * 3)
        mean, std = utils.compute_mean_and_std(X)
        self.assert_allclose(mean, [0.3, 1.7e9 + 1, 2e-200, 2e200], atol=0)
        self.assert_allclose(std, [np.inf, 1, 1e-200, 1e200], atol=0)

    def test_scaler_standardises_columns_without_outliers(self):
        random = np.random.RandomState(0)
        sparse_column = 255 * random.rand(5000) * (random.rand(5000) < 0.003)
        X = np.column_stack([random.randn(5000, 2), sparse_column, random.rand(5000) < 0.01])
        expected = (100 * X - X.mean(axis=0)) / X.std(axis=0)
        self.assert_allclose(utils.Scaler().fit(X).transform(100 * X), expected)

    def test_ordinal_feature_has_no_outliers(self):
        for level_count in range(2, 12):
            for levels in (np.arange(level_count), np.repeat([0, level_count - 1], 9)):
                X = np.append(levels, np.arange(level_count))[:, None]
                with self.subTest(X=X.ravel()):
                    self.assertEqual(utils.Scaler().fit(X).outlier_columns_, [])

    def test_scaler_compresses_only_the_column_with_outliers(self):
        X = np.random.RandomState(0).randn(5000, 2)
        X[7:10, 1] = [-99999, -88888, 1e30]
        scaler = utils.Scaler().fit(X)
        self.assertEqual(scaler.outlier_columns_, [1])
        Z = scaler.transform(X)
        self.assert_allclose((scaler.compress(X) - scaler.center_) / scaler.scale_, Z)
        self.assert_array_equal(scaler.compress(X)[:, 0], X[:, 0])
        self.assert_array_equal(Z.argsort(axis=0), X.argsort(axis=0))
        self.assertGreater(Z[10:, 1].std(), 0.5)  # the outliers do not set the scale

    def test_scaler_is_independent_of_row_order(self):
        random = np.random.RandomState(0)
        X = np.exp(random.randn(3000, 40) * np.linspace(0.5, 2.5, 40))
        expected = utils.Scaler().fit(X)
        actual = utils.Scaler().fit(random.permutation(X))
        self.assertTrue(0 < len(expected.outlier_columns_) < 40)
        self.assertEqual(actual.outlier_columns_, expected.outlier_columns_)

    def test_sentinel_value_is_compressed_at_any_frequency(self):
        random = np.random.RandomState(0)
        columns = {
            "normal": random.randn(3000),
            "binary": random.randint(2, size=3000),
            "ordinal": random.randint(5, size=3000),
        }
        for (name, values), fraction in itertools.product(columns.items(), (0.001, 0.3, 0.9)):
            with self.subTest(name, fraction=fraction):
                is_sentinel = random.rand(3000) < fraction
                X = np.where(is_sentinel, -9999, values)[:, None]
                Z = utils.Scaler().fit(X).transform(X)[:, 0]
                self.assertGreater(Z[~is_sentinel].std(), 0.1)
                self.assertLess(Z[is_sentinel].max(), Z[~is_sentinel].min())

    def test_gen_batches(self):
        self.assertEqual(get_batch_bounds(7, 3), [(0, 3), (3, 6), (6, 7)])
        self.assertEqual(get_batch_bounds(7, 3, 2), [(0, 3), (3, 7)])
        self.assertEqual(get_batch_bounds(2, 3, 3), [(0, 2)])
        self.assertEqual(get_batch_bounds(0, 3), [])


class OptimizerTest(BaseTestCase):
    GRADIENTS = np.random.RandomState(0).randn(5, 3)

    def run_optimizer(self, optimizer_class, **options):
        """Return the parameters, initially ones, after an update for each row of GRADIENTS."""
        parameters = np.ones(3)
        optimizer = optimizer_class([parameters], **options)
        for gradient in self.GRADIENTS:
            optimizer.update_params([gradient])
        return parameters

    def test_sgd_with_classical_and_nesterov_momentum(self):
        classical = np.ones(3)
        nesterov = np.ones(3)
        velocity = 0
        for gradient in self.GRADIENTS:
            velocity = 0.9 * velocity - 0.1 * gradient
            classical += velocity
            nesterov += 0.9 * velocity - 0.1 * gradient
        self.assert_allclose(self.run_optimizer(utils.SGDOptimizer, nesterov=False), classical)
        self.assert_allclose(self.run_optimizer(utils.SGDOptimizer), nesterov)

    def test_adam(self):
        expected = np.ones(3)
        first_moment = 0
        second_moment = 0
        for step, gradient in enumerate(self.GRADIENTS, 1):
            first_moment = 0.9 * first_moment + 0.1 * gradient
            second_moment = 0.999 * second_moment + 0.001 * gradient**2
            step_size = 0.001 * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            expected -= step_size * first_moment / (second_moment**0.5 + 1e-8)
        self.assert_allclose(self.run_optimizer(utils.AdamOptimizer), expected)
