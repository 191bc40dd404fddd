"""Part 2: a network with one hidden layer."""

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
        self._output_activation = utils.softmax
        self._loss_function = utils.cross_entropy
        self._loss_history = []

    def _initialize(self, X, y):
        self._X = X
        self._y = utils.one_hot_encoding(y)
        self._classes = np.unique(y)
        n_features = X.shape[1]
        n_classes = len(self._classes)
        self._h_weights = np.random.randn(n_features, self.n_hidden) / np.sqrt(n_features)
        self._h_bias = np.zeros((1, self.n_hidden))
        self._o_weights = np.random.randn(self.n_hidden, n_classes) / np.sqrt(self.n_hidden)
        self._o_bias = np.zeros((1, n_classes))

    def _forward(self, X):
        Z = X @ self._h_weights + self._h_bias
        H = self.hidden_activation(Z)
        P = self._output_activation(H @ self._o_weights + self._o_bias)
        return Z, H, P

    def fit(self, X, y):
        self._initialize(X, y)
        self._loss_history = []
        for iteration in range(self.n_iterations):
            Z, H, P = self._forward(self._X)
            if iteration % 20 == 0:
                self._loss_history.append(self._loss_function(self._y, P))
            o_delta = (P - self._y) / len(X)
            h_delta = (o_delta @ self._o_weights.T) * self.hidden_activation(Z, derivative=True)
            self._o_weights -= self.learning_rate * H.T @ o_delta
            self._o_bias -= self.learning_rate * o_delta.sum(axis=0)
            self._h_weights -= self.learning_rate * self._X.T @ h_delta
            self._h_bias -= self.learning_rate * h_delta.sum(axis=0)

    def predict(self, X):
        _, _, P = self._forward(X)
        return self._classes[P.argmax(axis=1)]
