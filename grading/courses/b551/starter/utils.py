"""The formulas that both models use. All arguments are numpy arrays."""

import numpy as np


def euclidean_distance(x1, x2):
    """Return the Euclidean (l2) distance between two vectors."""
    raise NotImplementedError("euclidean_distance")


def manhattan_distance(x1, x2):
    """Return the sum of two vectors' absolute differences."""
    raise NotImplementedError("manhattan_distance")


# An activation works on each entry of x. With derivative=True, it returns its derivative at x.


def identity(x, derivative=False):
    """Return x as it is."""
    raise NotImplementedError("identity")


def sigmoid(x, derivative=False):
    """Return 1 / (1 + e^-x)."""
    raise NotImplementedError("sigmoid")


def tanh(x, derivative=False):
    """Return the hyperbolic tangent of x."""
    raise NotImplementedError("tanh")


def relu(x, derivative=False):
    """Return x where it is positive, and 0 elsewhere."""
    raise NotImplementedError("relu")


def softmax(x, derivative=False):
    """Turn each row of x into probabilities. This one is given, as it is in the course."""
    exponentials = np.exp(x - np.max(x, axis=1, keepdims=True))  # the shift prevents an overflow
    probabilities = exponentials / np.sum(exponentials, axis=1, keepdims=True)
    return probabilities * (1 - probabilities) if derivative else probabilities


def cross_entropy(y, p):
    """Return the mean, over the rows, of -log(the probability that p gives to the true class).

    y is one-hot, and has p's shape: (rows, classes). Take care that log never gets a 0.
    """
    raise NotImplementedError("cross_entropy")


def one_hot_encoding(y):
    """Return (rows, classes) of 0, with a 1 in each row for its label: a number or a string."""
    raise NotImplementedError("one_hot_encoding")
