"""The files of this directory solve the assignments plainly, on the starters' unguarded layout."""

import numpy as np


def euclidean_distance(x1, x2):
    return np.sqrt(np.sum((x1 - x2) ** 2))


def manhattan_distance(x1, x2):
    return np.sum(np.abs(x1 - x2))


def identity(x, derivative=False):
    return 1 if derivative else x


def sigmoid(x, derivative=False):
    s = 1 / (1 + np.exp(-x))
    return s * (1 - s) if derivative else s


def tanh(x, derivative=False):
    return 1 - np.tanh(x) ** 2 if derivative else np.tanh(x)


def relu(x, derivative=False):
    return x >= 0 if derivative else np.maximum(x, 0)


def softmax(x):
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def cross_entropy(y, p):
    return -np.sum(y * np.log(p + 1e-12))


def one_hot_encoding(y):
    return np.array([[int(label == kind) for kind in np.unique(y)] for label in y])
