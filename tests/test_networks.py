"""Backpropagation and training in the networks of B551, INF552 and CS589."""

import itertools
import unittest
from unittest import mock

import numpy as np

import course_data
import main
import NN_gradient_one_sample
import NN_one_layer
import utils
from benchmarks import autograd_network
from multilayer_perceptron import MultilayerPerceptron
from NeuralNetwork import MAX_EPOCHS, MIN_EPOCHS, Network, NeuralNetwork, output_delta, train_epoch
from NN_gradient_one_sample import partial_derivatives
from NN_one_layer import OneLayerNetwork
from tests.support import BaseTestCase, is_installed, make_blobs, requires_package, slow
from utils import ACTIVATIONS, estimate_gradient


def flatten(arrays):
    return np.concatenate([array.ravel() for array in arrays])


def stack_layers(weights, biases):
    """Return an (n_outputs, n_inputs + 1) matrix for each layer, with the bias as last column."""
    return [np.vstack(pair).T for pair in zip(weights, biases)]


def get_mlp_layers(model):
    return stack_layers([model._h_weights, model._o_weights], [model._h_bias, model._o_bias])


def compute_reference_loss(layers, activation, X, y):
    """Return the mean cross-entropy of the network whose `layers` come from `stack_layers`."""
    for layer in layers:
        logits = X @ layer[:, :-1].T + layer[:, -1]
        X = activation(logits)
    return np.mean(np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(len(y)), y])


def compute_reference_gradients(layers, activation, X, y):
    return [
        estimate_gradient(lambda: compute_reference_loss(layers, activation, X, y), layer)
        for layer in layers
    ]


def backpropagate(network, X, targets):
    """Return the gradients of an INF552 network: those of the weights, then of the biases."""
    inputs, pre_activations = network.forward(X)
    delta = output_delta(targets, utils.softmax(pre_activations[-1]))
    return network.backward(inputs, pre_activations, delta)


class BackpropagationTest(BaseTestCase):
    def test_gradients_match_finite_differences(self):
        X, y = make_blobs(23, 4, 3, center_std=1)
        for name, hidden in itertools.product(ACTIVATIONS, ([], [5], [5, 2, 4])):
            with self.subTest(name, hidden=hidden):
                activation = getattr(utils, name)
                network = Network([4, *hidden, 3], activation, np.random.RandomState(0))
                gradients = backpropagate(network, X, np.eye(3)[y])
                layers = stack_layers(network.weights, network.biases)
                actual = stack_layers(gradients[: len(layers)], gradients[len(layers) :])
                expected = compute_reference_gradients(layers, activation, X, y)
                self.assert_allclose(flatten(actual), flatten(expected), rtol=1e-5, atol=1e-8)

    def test_cs589_gradients_match_inf552(self):
        X, y = make_blobs(12, 3, 4)
        targets = np.eye(4)[y]
        network = Network([3, 5, 4], utils.tanh, np.random.RandomState(0))
        expected = flatten(backpropagate(network, X, targets))
        W, V, b, c = (array.T for array in network.weights + network.biases)
        with self.subTest("full batch"):
            _, (dW, db, dV, dc) = NN_one_layer.backpropagate([W, b, V, c], X.T, targets.T)
            self.assert_allclose(flatten([dW.T, dV.T, db, dc]) / 12, expected)
        with self.subTest("one sample at a time"):
            by_sample = [partial_derivatives(x[:, None], k, W, V, b, c) for x, k in zip(X, y)]
            means = [np.mean(gradients, axis=0).T for gradients in zip(*by_sample)]
            self.assert_allclose(flatten(means), expected)

    def test_b551_gradients_match_inf552(self):
        """One step of gradient descent with learning rate 1 subtracts the gradient."""
        X, y = make_blobs(12, 3, 4)
        model = MultilayerPerceptron(5, "tanh", 1, 1).set_params(momentum=0, standardize=False)
        model._initialize(X, y)
        network = Network([3, 5, 4], utils.tanh, np.random.RandomState(0))
        network.weights = [model._h_weights.copy(), model._o_weights.copy()]
        network.biases = [model._h_bias.copy(), model._o_bias.copy()]
        model.fit(X, y)
        trained = flatten([model._h_weights, model._o_weights, model._h_bias, model._o_bias])
        actual = flatten(network.weights + network.biases) - trained
        self.assert_allclose(actual, flatten(backpropagate(network, X, np.eye(4)[y])))


class OneSampleGradientTest(BaseTestCase):
    PARAMETERS = [np.ones(shape) for shape in ((2, 3), (4, 2), (2, 1), (4, 1))]  # W, V, b, c

    @requires_package("autograd")
    def test_matches_autograd(self):
        import autograd

        randn = np.random.RandomState(0).randn
        arguments = [randn(3, 1), np.array([2]), randn(2, 3), randn(4, 2), randn(2, 1), randn(4, 1)]
        for index, actual in enumerate(partial_derivatives(*arguments), 2):
            with self.subTest(argument_index=index):
                expected = autograd.grad(NN_gradient_one_sample.L, index)(*arguments)
                self.assert_allclose(actual, expected)

    def test_large_logits_do_not_overflow(self):
        W, V, b, c = self.PARAMETERS
        loss = NN_gradient_one_sample.L(np.ones((3, 1)), 2, W, V, b, c + 1000)
        self.assert_allclose(loss, np.log(4))

    def test_one_dimensional_input_is_an_error(self):
        with self.assertRaisesRegex(ValueError, "must be"):
            NN_gradient_one_sample.L(np.ones(3), 2, *self.PARAMETERS)

    def test_negative_label_is_an_error(self):
        with self.assertRaisesRegex(ValueError, "0 to 3"):
            partial_derivatives(np.ones((3, 1)), -1, *self.PARAMETERS)


class MultilayerPerceptronTest(BaseTestCase):
    def test_skeleton_attributes(self):
        X, y = make_blobs(30, 4, 3)
        model = MultilayerPerceptron(5, "tanh", 41)
        for name in ("_X", "_y", "_h_weights", "_h_bias", "_o_weights", "_o_bias"):
            with self.subTest(name):
                self.assertIsNone(getattr(model, name))
        model._initialize(X, y)
        parameters = [model._h_weights, model._h_bias, model._o_weights, model._o_bias]
        self.assertEqual([array.shape for array in parameters], [(4, 5), (1, 5), (5, 3), (1, 3)])
        self.assert_array_equal(model._X, X)
        self.assert_array_equal(model._y, np.eye(3)[y])
        self.assertIs(model.hidden_activation, utils.tanh)
        self.assertIs(model._output_activation, utils.softmax)
        self.assertIs(model._loss_function, utils.cross_entropy)

    def test_loss_history_is_reset_by_fit(self):
        X, y = make_blobs(30, 4, 3)
        history = MultilayerPerceptron(5, "tanh", 41).fit(X, y).fit(X, y)._loss_history
        self.assertEqual([type(loss) for loss in history], [float] * 3)
        self.assertEqual(history, sorted(history, reverse=True))

    def test_weights_apply_to_unscaled_input(self):
        X, y = make_blobs(30, 4, 3)
        X = X * [1, 1000, 1e-3, 1] + [0, 0, 0, 1e6]
        model = MultilayerPerceptron().fit(X, y)
        hidden = utils.sigmoid(X @ model._h_weights + model._h_bias)
        expected = utils.softmax(hidden @ model._o_weights + model._o_bias)
        self.assert_allclose(model.predict_proba(X), expected, rtol=1e-6)
        model._o_bias = np.array([[0, 1e6, 0]])
        self.assert_array_equal(model.predict(X), np.ones(30))

    def test_nesterov_momentum_schedule(self):
        X, y = make_blobs(20, 3, 2)
        X = (X - X.mean(axis=0)) / X.std(axis=0)

        def train_layers(n_iterations, max_momentum):
            model = MultilayerPerceptron(4, "tanh", n_iterations, 0.1)
            return get_mlp_layers(model.set_params(momentum=max_momentum).fit(X, y))

        for max_momentum, schedule in (
            (0, [0] * 4),
            (0.3, [0, 1 / 4, 0.3, 0.3]),
            (1, [0, 1 / 4, 2 / 5, 1 / 2]),
        ):
            with self.subTest(max_momentum=max_momentum):
                layers = train_layers(0, max_momentum)
                velocities = [0, 0]
                for momentum in schedule:
                    gradients = compute_reference_gradients(layers, utils.tanh, X, y)
                    for index, gradient in enumerate(gradients):
                        velocities[index] = momentum * velocities[index] - 0.1 * gradient
                        layers[index] += momentum * velocities[index] - 0.1 * gradient
                actual = train_layers(4, max_momentum)
                self.assert_allclose(flatten(actual), flatten(layers), atol=1e-5)

    def test_single_gradient_descent_step(self):
        X, y = make_blobs(8, 2, 2)
        X = 3 * X + 20
        model = MultilayerPerceptron(3, "sigmoid", 1, 0.5).set_params(momentum=0, standardize=False)
        model._initialize(X, y)
        W1 = model._h_weights
        b1 = model._h_bias
        W2 = model._o_weights
        b2 = model._o_bias
        hidden = 1 / (1 + np.exp(-(X @ W1 + b1)))
        exponentials = np.exp(hidden @ W2 + b2)
        delta2 = (exponentials / exponentials.sum(axis=1)[:, None] - np.eye(2)[y]) / 8
        delta1 = delta2 @ W2.T * hidden * (1 - hidden)
        model.fit(X, y)
        self.assert_allclose(model._h_weights, W1 - 0.5 * X.T @ delta1)
        self.assert_allclose(model._h_bias, b1 - 0.5 * delta1.sum(axis=0))
        self.assert_allclose(model._o_weights, W2 - 0.5 * hidden.T @ delta2)
        self.assert_allclose(model._o_bias, b2 - 0.5 * delta2.sum(axis=0))

    def test_accuracy_is_invariant_to_scale_and_offset(self):
        X, y = course_data.load_iris()
        scores = [MultilayerPerceptron().fit(Z, y).score(Z, y) for Z in (X, X * 1000, X + 1.7e9)]
        self.assertEqual(len(set(scores)), 1)
        self.assertGreater(scores[0], 0.95)

    def test_divergence_leaves_model_unfitted(self):
        X, y = make_blobs(90, 4, 3, center_std=0.3)
        for model in (
            MultilayerPerceptron(16, "identity", 100, 1e4),
            MultilayerPerceptron(16, "tanh", 100, 1e4),
            NeuralNetwork(activation="relu", optimizer="sgd", learning_rate=1e4),
        ):
            with self.subTest(model=model):
                self.assert_value_error("learning_rate", model.fit, X, y)
                self.assert_value_error("not fitted", model.predict, X)


class CustomFunctionTest(BaseTestCase):
    X, y = make_blobs(60, 4, 3)

    def test_custom_loss_requires_output_delta(self):
        def squared_error_delta(y, p):
            gradient = 2 * (p - y) / len(y)
            return p * (gradient - (gradient * p).sum(axis=1, keepdims=True))

        model = MultilayerPerceptron()
        model._loss_function = lambda y, p: ((y - p) ** 2).sum() / len(y)
        self.assert_value_error("output_delta", model.fit, self.X, self.y)
        model.output_delta = squared_error_delta
        self.assertEqual(model.fit(self.X, self.y).score(self.X, self.y), 1)
        default_model = MultilayerPerceptron().fit(self.X, self.y)
        self.assertGreater(np.abs(model._o_weights - default_model._o_weights).max(), 0.01)

    def test_custom_output_activation_requires_output_delta(self):
        model = MultilayerPerceptron(n_iterations=1).fit(self.X, self.y)
        model._output_activation = utils.sigmoid
        self.assert_value_error("output_delta", model.fit, self.X, self.y)

    def test_custom_hidden_activation(self):
        derivative_flags = set()

        def leaky_relu(x, derivative=False):
            derivative_flags.add(derivative)
            return np.where(x > 0, 1, 0.1) * (1 if derivative else x)

        model = MultilayerPerceptron(n_iterations=100)
        model.hidden_activation = leaky_relu
        self.assertEqual(model.fit(self.X, self.y).score(self.X, self.y), 1)
        self.assertEqual(derivative_flags, {False, True})
        hidden = leaky_relu(self.X @ model._h_weights + model._h_bias)
        expected = utils.softmax(hidden @ model._o_weights + model._o_bias)
        self.assert_allclose(model.predict_proba(self.X), expected)
        self.assertIs(model.__sklearn_clone__().hidden_activation, leaky_relu)

    def test_replaced_sigmoid_is_used(self):
        with mock.patch.object(utils, "sigmoid", lambda x, derivative=False: 0 * x):
            model = MultilayerPerceptron().fit(self.X, self.y)
        self.assert_allclose(model._loss_history[-1], np.log(3), rtol=1e-3)


class OutlierTest(BaseTestCase):
    def check_single_outlier(self, n_features, outlier, activations):
        X = np.random.RandomState(n_features).randn(200, n_features)
        y = X[:, 0] > 0
        X[y.argmax(), 0] = outlier
        models = [MultilayerPerceptron(hidden_activation=name) for name in activations]
        for model in [*models, NeuralNetwork()]:
            with self.subTest(model=model, n_features=n_features, outlier=outlier):
                self.assertGreater(model.fit(X, y).score(X, y), 0.95)

    def test_single_outlier(self):
        self.check_single_outlier(5, 1e30, ["sigmoid"])

    @slow
    def test_single_outlier_with_every_activation(self):
        for n_features, outlier in ((1, 999999), (5, 999999), (5, 1e30)):
            self.check_single_outlier(n_features, outlier, ACTIVATIONS)

    def test_classes_within_the_tail(self):
        random = np.random.RandomState(0)
        y = random.choice(3, 2000, p=[0.92, 0.04, 0.04])
        amounts = np.array([50, 2000, 9000])[y] * (1 + 0.1 * random.randn(2000))
        X = np.column_stack([amounts, random.randn(2000)])
        for model in (MultilayerPerceptron(), NeuralNetwork()):
            with self.subTest(model=model):
                y_pred = model.fit(X[:1000], y[:1000]).predict(X[1000:])
                recalls = [np.mean(y_pred[y[1000:] == label] == label) for label in range(3)]
                self.assertGreaterEqual(min(recalls), 0.95)

    def test_huge_sentinel_value_in_many_rows(self):
        random = np.random.RandomState(0)
        X = random.randn(800, 4)
        y = X[:, 0] + X[:, 1] > 0
        is_sentinel = random.rand(800) < 0.4
        X[is_sentinel, 0] = np.finfo(np.float32).max
        for model in (MultilayerPerceptron(), NeuralNetwork()):
            with self.subTest(model=model):
                self.assertGreater(model.fit(X, y).score(X[~is_sentinel], y[~is_sentinel]), 0.95)

    def test_informative_sentinel_value(self):
        X = np.random.RandomState(0).randn(600, 3)
        is_sentinel = np.arange(600) % 3 == 0
        y = np.where(is_sentinel, X[:, 1], X[:, 0]) > 0
        X[is_sentinel, 0] = -9999
        self.assertGreater(NeuralNetwork().fit(X[:400], y[:400]).score(X[400:], y[400:]), 0.95)

    def check_mlp_with_sentinel(self, n_samples):
        """`predict` must transform a sentinel value as `fit` did."""
        for column, fraction in ((3, 0.05), (0, 0.3)):
            with self.subTest(column=column, fraction=fraction):
                random = np.random.RandomState(0)
                X = random.randn(n_samples, 4)
                y = X[:, 0] + X[:, 1] > 0
                is_sentinel = random.rand(n_samples) < fraction
                X[is_sentinel, column] = -9999
                # y depends on column 0 and not on column 3.
                is_scored = is_sentinel if column == 3 else ~is_sentinel
                model = MultilayerPerceptron().fit(X, y)
                self.assertGreater(model.score(X[is_scored], y[is_scored]), 0.95)

    def test_mlp_with_sentinel_value(self):
        self.check_mlp_with_sentinel(n_samples=600)

    @slow
    def test_mlp_with_sentinel_value_and_many_samples(self):
        self.check_mlp_with_sentinel(n_samples=4000)

    @slow
    def test_heavy_tailed_features(self):
        random = np.random.RandomState(0)
        samples = {
            "lognormal": np.exp(2 * random.randn(2000, 10)),
            "Cauchy": random.standard_cauchy((2000, 10)),
        }
        for name, X in samples.items():
            y = X[:, 0] > X[:, 1]
            for model in (NeuralNetwork(), MultilayerPerceptron()):
                with self.subTest(name, model=model):
                    model.fit(X[:1000], y[:1000])
                    self.assertGreater(model.score(X[1000:], y[1000:]), 0.95)


class NeuralNetworkTest(BaseTestCase):
    def test_accuracy_on_digits(self):
        data = main.prepare_data("Digits")
        for options in ({}, {"optimizer": "sgd"}, {"activation": "relu", "hidden": (30, 20, 20)}):
            with self.subTest(**options):
                model = NeuralNetwork(epochs=20, **options).fit(data.X, data.y)
                self.assertGreater(model.score(data.test_X, data.test_y), 0.95)

    def test_reduces_to_batch_gradient_descent(self):
        def make_optimizer(parameters, learning_rate):
            return utils.SGDOptimizer(parameters, learning_rate, momentum=0)

        X, y = make_blobs(20, 3, 2)
        X += 5
        disabled = {"standardize": False, "regularize": False, "anneal": False}
        model = NeuralNetwork([4], utils.tanh, make_optimizer, 0.3, 20, 2, **disabled).fit(X, y)
        initial = Network([3, 4, 2], utils.tanh, np.random.RandomState(42))
        layers = stack_layers(initial.weights, initial.biases)
        for _ in range(2):
            gradients = compute_reference_gradients(layers, utils.tanh, X, y)
            layers = [layer - 0.3 * gradient for layer, gradient in zip(layers, gradients)]
        actual = stack_layers(model.network_.weights, model.network_.biases)
        self.assert_allclose(flatten(actual), flatten(layers), rtol=1e-6, atol=1e-8)

    def test_train_epoch_descends_the_penalised_loss(self):
        X, y = make_blobs(20, 3, 2)
        network = Network([3, 4, 2], utils.tanh, np.random.RandomState(0))
        layers = stack_layers(network.weights, network.biases)

        def compute_objective():
            penalty = 0.3 / 2 * sum((layer[:, :-1] ** 2).sum() for layer in layers)
            return compute_reference_loss(layers, utils.tanh, X, y) + penalty

        expected = [layer - 0.1 * estimate_gradient(compute_objective, layer) for layer in layers]
        optimizer = utils.SGDOptimizer(network.weights + network.biases, 0.1, momentum=0)
        train_epoch(network, optimizer, [(X, np.eye(2)[y])], alpha=0.3)
        actual = stack_layers(network.weights, network.biases)
        self.assert_allclose(flatten(actual), flatten(expected), rtol=1e-6, atol=1e-8)

    def test_loss_history_is_the_mean_over_the_epoch(self):
        X, y = make_blobs(105, 3, 3, center_std=1)  # the last batch is larger than the others
        model = NeuralNetwork(learning_rate=1e-12, batch_size=20, epochs=2).fit(X, y)
        expected = utils.log_loss(np.eye(3)[y], model.predict_proba(X))
        self.assert_allclose(model.loss_history_, [expected] * 2, rtol=1e-5)

    def test_early_stopping_only_on_noisy_labels(self):
        random = np.random.RandomState(0)
        X = random.randn(600, 20)
        noisy_y = X[:, 0] + random.randn(600) > 0
        model = NeuralNetwork().fit(X, noisy_y)
        self.assertEqual(len(model.loss_history_), MIN_EPOCHS)
        self.assertLess(model.score(X, noisy_y), 0.9)
        self.assertEqual(NeuralNetwork(regularize=False).fit(X, noisy_y).score(X, noisy_y), 1)
        circles_y = np.hypot(X[:, 0], X[:, 1]) > 1
        self.assertEqual(len(NeuralNetwork().fit(X[:, :2], circles_y).loss_history_), MAX_EPOCHS)

    def test_predicting_in_callback_does_not_affect_training(self):
        X, y = make_blobs(100, 3, 3)
        model = NeuralNetwork(epochs=3)
        model.fit(X, y, after_epoch=lambda epoch, epoch_count: model.predict(X[:32]))
        expected = NeuralNetwork(epochs=3).fit(X, y).predict_proba(X)
        self.assert_allclose_float32(model.predict_proba(X), expected)


class OneLayerNetworkTest(BaseTestCase):
    X = np.random.RandomState(0).rand(40, 6)
    y = np.arange(40) % 4

    def test_initial_loss_and_first_step(self):
        initial = autograd_network.initialize_parameters(5, 6)

        def compute_loss():
            return autograd_network.compute_loss(initial, self.X - 0.5, self.y)

        model = OneLayerNetwork(5, 1).fit(self.X, self.y)
        penalty = 10 * sum((parameter**2).sum() for parameter in initial)
        self.assert_allclose(model.loss_history_, [(compute_loss() - penalty) / 40], rtol=1e-5)
        expected = [
            parameter - 0.0001 * 0.1 * estimate_gradient(compute_loss, parameter)
            for parameter in initial
        ]
        actual = autograd_network.get_parameters(model)
        self.assert_allclose(flatten(actual), flatten(expected), rtol=0, atol=1e-6)

    @requires_package("autograd")
    def test_training_matches_autograd_reference(self):
        initial = autograd_network.initialize_parameters(5, 6)
        expected = autograd_network.train_network(initial, self.X, self.y, 100)
        for use_autograd in (False, True):
            with self.subTest(autograd=use_autograd):
                model = OneLayerNetwork(5, 100, autograd=use_autograd).fit(self.X, self.y)
                actual = autograd_network.get_parameters(model)
                self.assert_allclose(flatten(actual), flatten(expected), rtol=0, atol=1e-5)


@requires_package("threadpoolctl")
@unittest.skipUnless(is_installed("fast"), "requires fast/")
class BlasThreadTest(BaseTestCase):
    def test_thread_limit_applies_only_while_training_small_networks(self):
        import threadpoolctl

        thread_counts = set()

        def count_blas_threads():
            pools = threadpoolctl.threadpool_info()
            return min(pool["num_threads"] for pool in pools if pool["user_api"] == "blas")

        def recording_tanh(x, derivative=False):
            if np.size(x) > 4:  # excludes the derivative check that precedes training
                thread_counts.add(count_blas_threads())
            return utils.tanh(x, derivative)

        for n_hidden, expected in ((8, 1), (120000, 2)):
            with self.subTest(n_hidden=n_hidden), threadpoolctl.threadpool_limits(2):
                thread_counts.clear()
                MultilayerPerceptron(n_hidden, recording_tanh, 1).fit(*make_blobs(20, 4, 2))
                self.assertEqual(thread_counts, {expected})
                self.assertEqual(count_blas_threads(), 2)
