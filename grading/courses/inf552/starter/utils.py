"""The handout's helper functions. Use any of them, or none."""

import numpy as np


def relu(X):
    """Return X where it is positive, and 0 elsewhere."""
    return np.maximum(X, 0)


def inplace_relu_derivative(Z, delta):
    """Multiply `delta` in place by the derivative of relu, whose output was Z."""
    delta[Z == 0] = 0


def softmax(X):
    """Convert each row of X to probabilities."""
    exponentials = np.exp(X - X.max(axis=1, keepdims=True))  # the shift prevents an overflow
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def log_loss(y_true, y_prob):
    """Return the mean cross-entropy of one-hot labels and probabilities, both (rows, classes)."""
    return -np.sum(y_true * np.log(np.maximum(y_prob, 1e-15))) / len(y_true)


def label_binarize(y, classes):
    """Return the one-hot encoding of y, with a column for each of the sorted `classes`."""
    return (np.reshape(y, (-1, 1)) == np.sort(classes)).astype(float)


def accuracy_score(y_true, y_pred):
    """Return the fraction of equal labels."""
    return np.mean(np.ravel(y_true) == np.ravel(y_pred))


def gen_batches(n, batch_size):
    """Yield slices of `batch_size` that cover range(n). The last may be shorter."""
    for start in range(0, n, batch_size):
        yield slice(start, min(start + batch_size, n))


def check_arrays(name, arrays, like=None):
    """Raise TypeError unless `arrays` is a flat list of arrays, in the shapes of `like`."""
    if not all(isinstance(array, np.ndarray) for array in arrays):
        raise TypeError(f"{name} must be a flat list: [array for pair in pairs for array in pair]")
    if like is not None and [a.shape for a in arrays] != [a.shape for a in like]:
        raise TypeError(f"{name} must have the shapes {[a.shape for a in like]}, in that order")


class SGDOptimizer:
    """Gradient descent with momentum. Create one optimiser before the first epoch:

    optimizer = SGDOptimizer([array for layer in layers for array in layer])
    optimizer.update_params([array for pair in gradients for array in pair])  # for each batch
    """

    def __init__(self, params, learning_rate_init=0.1, momentum=0.9, nesterov=True):
        check_arrays("params", params)
        self.params = params
        self.learning_rate = learning_rate_init
        self.momentum = momentum
        self.nesterov = nesterov
        self.velocities = [np.zeros_like(array) for array in params]

    def update_params(self, grads):
        """Change `params` in place. `grads` is a list of their gradients, in the same order."""
        check_arrays("grads", grads, like=self.params)
        for index, gradient in enumerate(grads):
            step = -self.learning_rate * gradient
            velocity = self.velocities[index] = self.momentum * self.velocities[index] + step
            self.params[index] += self.momentum * velocity + step if self.nesterov else velocity


class AdamOptimizer:
    """Adam, which divides each step by the recent size of its gradient. Use it as SGDOptimizer."""

    def __init__(self, params, learning_rate_init=0.001, beta_1=0.9, beta_2=0.999, epsilon=1e-8):
        check_arrays("params", params)
        self.params = params
        self.learning_rate = learning_rate_init
        self.beta_1 = beta_1
        self.beta_2 = beta_2
        self.epsilon = epsilon
        self.step_count = 0
        self.means = [np.zeros_like(array) for array in params]
        self.mean_squares = [np.zeros_like(array) for array in params]

    def update_params(self, grads):
        """Change `params` in place. `grads` is a list of their gradients, in the same order."""
        check_arrays("grads", grads, like=self.params)
        self.step_count += 1
        # Both moving averages start at 0. This factor removes that bias.
        correction = np.sqrt(1 - self.beta_2**self.step_count) / (1 - self.beta_1**self.step_count)
        for array, mean, mean_square, gradient in zip(
            self.params, self.means, self.mean_squares, grads
        ):
            mean += (1 - self.beta_1) * (gradient - mean)
            mean_square += (1 - self.beta_2) * (gradient**2 - mean_square)
            array -= self.learning_rate * correction * mean / (np.sqrt(mean_square) + self.epsilon)
