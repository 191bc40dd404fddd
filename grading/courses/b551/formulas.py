"""Reference implementations of B551's utils.py, independent of the solution's."""

from __future__ import annotations

from typing import Callable

import numpy as np

from grading import FRAMEWORKS


def identity(x: np.ndarray, derivative: bool = False) -> np.ndarray:
    return np.ones(np.shape(x)) if derivative else x


def sigmoid(x: np.ndarray, derivative: bool = False) -> np.ndarray:
    return tanh(x / 2, True) / 4 if derivative else (1 + tanh(x / 2)) / 2


def tanh(x: np.ndarray, derivative: bool = False) -> np.ndarray:
    return np.cosh(x) ** -2 if derivative else np.tanh(x)


def relu(x: np.ndarray, derivative: bool = False) -> np.ndarray:
    return (x > 0) * (1.0 if derivative else x)


def cross_entropy(y: np.ndarray, p: np.ndarray) -> float:
    return -np.sum(y * np.log(p + 1e-15)) / len(y)


def list_valid_losses(y: np.ndarray, p: np.ndarray) -> list[float]:
    """The handout allows the categorical or the per-class binary loss, as a mean or as a sum."""
    variants = [-(y * np.log(p)), -np.log(np.where(y, p, 1 - p))]
    return [terms.sum() / divisor for terms in variants for divisor in (len(y), 1, y.size)]


def one_hot_encoding(y: np.ndarray) -> np.ndarray:
    return 1.0 * (np.reshape(y, (-1, 1)) == np.unique(y))


DISTANCES: dict[str, Callable[..., np.ndarray]] = {
    "euclidean_distance": lambda x1, x2: np.linalg.norm(np.subtract(x1, x2), 2, axis=-1),
    "manhattan_distance": lambda x1, x2: np.linalg.norm(np.subtract(x1, x2), 1, axis=-1),
}
ACTIVATIONS = {function.__name__: function for function in (identity, sigmoid, tanh, relu)}
FORBIDDEN = ["sklearn", "scipy", "pandas", "autograd", "numba", *FRAMEWORKS]
