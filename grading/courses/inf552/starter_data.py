"""The starter's blackbox, whose rule differs from those of the checks."""

from __future__ import annotations

import numpy as np

TRAINING_SIZE = 10_000


def generate_arrays() -> dict[str, np.ndarray]:
    X = np.random.RandomState(552).randint(1, 51, (12_000, 3))
    y = np.digitize(np.hypot(X[:, 0] - 25, X[:, 1] - 25) - X[:, 2] / 5, [10, 18])
    return {
        "blackbox21_train.csv": np.column_stack([X, y])[:TRAINING_SIZE],
        "blackbox21_test.csv": X[TRAINING_SIZE:],
        "blackbox21_example_predictions.csv": y[TRAINING_SIZE:],
    }
