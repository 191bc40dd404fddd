"""The courses' three small data sets, as (X, y). README.md in this folder credits them."""

from __future__ import annotations

import os

import numpy as np


def _read(name: str, target_type: type) -> tuple[np.ndarray, np.ndarray]:
    table = np.loadtxt(os.path.join(os.path.dirname(__file__), name), delimiter=",")
    return table[:, :-1].copy(), table[:, -1].astype(target_type)


def load_iris() -> tuple[np.ndarray, np.ndarray]:
    """150 flowers by 4 lengths in cm; setosa is 0, versicolor 1 and virginica 2."""
    return _read("iris.csv", int)


def load_digits() -> tuple[np.ndarray, np.ndarray]:
    """1797 handwritten digits of 8 x 8 pixels, each from 0 to 16."""
    return _read("digits.csv", int)


def load_diabetes() -> tuple[np.ndarray, np.ndarray]:
    """442 patients by 10 centred columns of unit length; y is the disease's progress in a year."""
    X, y = _read("diabetes.csv", float)
    X -= X.mean(axis=0)
    return X / np.linalg.norm(X, axis=0), y
