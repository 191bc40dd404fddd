"""The reference implementation of `OneLayerNetwork`: CS589's handout, trained with autograd.

`parameters` is always the list [W, V, b, c], a container that autograd can differentiate.
"""

from __future__ import annotations

from types import ModuleType

import numpy as np

from NN_one_layer import OneLayerNetwork
from utils import Array

N_CLASSES = 4


def initialize_parameters(n_hidden: int, n_features: int) -> list[Array]:
    """Draw the parameters from a standard normal distribution, in the handout's order."""
    rng = np.random.RandomState(42)
    W = rng.randn(n_hidden, n_features)
    b = rng.randn(n_hidden)
    V = rng.randn(N_CLASSES, n_hidden)
    c = rng.randn(N_CLASSES)
    return [W, V, b, c]


def get_parameters(model: OneLayerNetwork) -> list[Array]:
    """Return a fitted model's parameters, with the shapes of `initialize_parameters`."""
    return [model.W, model.V, model.b[:, 0], model.c[:, 0]]


def compute_loss(parameters: list[Array], X: Array, y: Array, xp: ModuleType = np) -> float:
    """Return the summed cross-entropy plus the L2 penalty, for centered X.

    `xp` is the array module: pass `autograd.numpy` to differentiate the loss.
    """
    W, V, b, c = parameters
    logits = c + xp.tanh(b + X @ W.T) @ V.T
    cross_entropy = xp.sum(xp.log(xp.sum(xp.exp(logits), axis=1)) - logits[np.arange(len(y)), y])
    return cross_entropy + 10 * sum(xp.sum(parameter**2) for parameter in parameters)


def train_network(parameters: list[Array], X: Array, y: Array, epochs: int) -> list[Array]:
    """Return the parameters after `epochs` steps of full-batch gradient descent with momentum."""
    import autograd
    import autograd.numpy

    X = X - 0.5
    velocities: list[Array | float] = [0.0] * len(parameters)
    for _ in range(epochs):
        gradients = autograd.grad(compute_loss)(parameters, X, y, autograd.numpy)
        velocities = [0.9 * old + 0.1 * gradient for old, gradient in zip(velocities, gradients)]
        parameters = [value - 0.0001 * velocity for value, velocity in zip(parameters, velocities)]
    return parameters
