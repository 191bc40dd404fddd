import numpy as np

import utils


class MultilayerPerceptron:
    def __init__(
        self, n_hidden=16, hidden_activation="sigmoid", n_iterations=1000, learning_rate=0.01
    ):
        self.n_hidden = n_hidden
        self.hidden_activation = getattr(utils, hidden_activation)
        self.n_iterations = n_iterations
        self.learning_rate = learning_rate
        self._loss_history = []

    def _initialize(self, X, y):
        self._labels, self._y = np.unique(y), utils.one_hot_encoding(y)
        self._h_weights = 0.3 * np.random.randn(X.shape[1], self.n_hidden)
        self._o_weights = 0.3 * np.random.randn(self.n_hidden, len(self._labels))
        self._h_bias, self._o_bias = np.zeros((1, self.n_hidden)), np.zeros((1, len(self._labels)))

    def _forward(self, X):
        z = X @ self._h_weights + self._h_bias
        h = self.hidden_activation(z)
        return z, h, utils.softmax(h @ self._o_weights + self._o_bias)

    def fit(self, X, y):
        self._initialize(X, y)
        for iteration in range(self.n_iterations):
            z, h, p = self._forward(X)
            if iteration % 20 == 0:
                self._loss_history.append(utils.cross_entropy(self._y, p))
            output_error = self.learning_rate * (p - self._y)
            hidden_error = output_error @ self._o_weights.T * self.hidden_activation(z, True)
            self._o_weights -= h.T @ output_error
            self._h_weights -= X.T @ hidden_error
            self._o_bias -= output_error.sum(axis=0)
            self._h_bias -= hidden_error.sum(axis=0)

    def predict(self, X):
        return self._labels[self._forward(X)[2].argmax(axis=1)]
