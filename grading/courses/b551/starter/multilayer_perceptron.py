"""Part 2: a network with one hidden layer. TASK.md has its formulas."""

import numpy as np  # noqa: F401  (for your code)

import utils


class MultilayerPerceptron:
    """`hidden_activation` is 'identity', 'sigmoid', 'tanh' or 'relu'."""

    def __init__(
        self, n_hidden=16, hidden_activation="sigmoid", n_iterations=1000, learning_rate=0.01
    ):
        self.n_hidden = n_hidden
        self.hidden_activation = getattr(utils, hidden_activation)  # the function of that name
        self.n_iterations = n_iterations
        self.learning_rate = learning_rate
        self._output_activation = utils.softmax
        self._loss_function = utils.cross_entropy
        self._loss_history = []
        self._X = None  # (rows, features)
        self._y = None  # (rows, classes), one-hot
        self._h_weights = None  # (features, n_hidden)
        self._h_bias = None  # (1, n_hidden)
        self._o_weights = None  # (n_hidden, classes)
        self._o_bias = None  # (1, classes)

    def _initialize(self, X, y):
        """Set _X and _y, and the four arrays in the shapes above, with small random weights."""
        raise NotImplementedError("MultilayerPerceptron._initialize")

    def fit(self, X, y):
        """Call _initialize, and then take n_iterations steps of gradient descent.

        A step moves each of the four arrays by -learning_rate times its gradient. At the
        iterations 0, 20, 40, ..., append the loss to _loss_history.
        """
        raise NotImplementedError("MultilayerPerceptron.fit")

    def predict(self, X):
        """Return each row's most probable label. The labels of y need not be 0, 1, 2, ..."""
        raise NotImplementedError("MultilayerPerceptron.predict")
