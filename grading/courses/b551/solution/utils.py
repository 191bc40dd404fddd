"""The formulas that both models use."""

import numpy as np


def euclidean_distance(x1, x2):
    difference = x1 - x2
    return np.sqrt(np.dot(difference, difference))


def manhattan_distance(x1, x2):
    return np.abs(x1 - x2).sum()


def identity(x, derivative=False):
    return np.ones_like(x) if derivative else x


def sigmoid(x, derivative=False):
    value = 1 / (1 + np.exp(-x))
    return value * (1 - value) if derivative else value


def tanh(x, derivative=False):
    value = np.tanh(x)
    return 1 - value**2 if derivative else value


def relu(x, derivative=False):
    return np.where(x > 0, 1.0 if derivative else x, 0.0)


def softmax(x, derivative=False):
    exponentials = np.exp(x - np.max(x, axis=1, keepdims=True))
    probabilities = exponentials / np.sum(exponentials, axis=1, keepdims=True)
    return probabilities * (1 - probabilities) if derivative else probabilities


def cross_entropy(y, p):
    return -np.mean(np.sum(y * np.log(np.maximum(p, 1e-15)), axis=1))


def one_hot_encoding(y):
    classes, indices = np.unique(y, return_inverse=True)
    return np.eye(len(classes))[indices]
