"""Question 5a. x, b and c are columns, W is (M, features), V is (4, M), and y is like [2]."""

import numpy as np


def L(x, y, W, V, b, c):
    """Return the loss of one sample."""
    f = c + V @ np.tanh(b + W @ x)
    return np.log(np.exp(f).sum()) - f[y].sum()


def partial_derivatives(x, y, W, V, b, c):
    """Return dLdW, dLdV, dLdb and dLdc, each in its parameter's shape. Begin with dLdc."""
    raise NotImplementedError("partial_derivatives")


if __name__ == "__main__":
    x = np.load("nn_gradient_sample.npy")
    y = np.array([2])
    random = np.random.RandomState(356)
    parameters = [random.randn(*shape) for shape in ((5, len(x)), (4, 5), (5, 1), (4, 1))]
    loss = L(x, y, *parameters)
    gradients = partial_derivatives(x, y, *parameters)
    for name, parameter, gradient in zip("WVbc", parameters, gradients):
        index = np.abs(gradient).argmax()  # compare one entry
        parameter.flat[index] += 1e-6
        measured = (L(x, y, *parameters) - loss) / 1e-6
        parameter.flat[index] -= 1e-6
        print(f"dLd{name}: {gradient.flat[index]:.5f}; by finite differences: {measured:.5f}")
