"""The starter's zip.train and zip.test: the built-in 8 x 8 digits, enlarged to 16 x 16."""

from __future__ import annotations

import numpy as np

import course_data

TRAINING_SIZE = 1257


def generate_arrays() -> dict[str, np.ndarray]:
    X, y = course_data.load_digits()
    images = np.kron(X.reshape(-1, 8, 8), np.ones((2, 2)))
    rows = np.column_stack([y, images.reshape(len(X), -1) / 8 - 1])
    return {"zip.train": rows[:TRAINING_SIZE], "zip.test": rows[TRAINING_SIZE:]}
