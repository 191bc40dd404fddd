"""The starter's Data/: the built-in digits 0 to 3. The 4,000 test rows are noisy copies of 220."""

from __future__ import annotations

import numpy as np

import course_data

TRAINING_SIZE = 500
TEST_SIZE = 4000


def generate_arrays() -> dict[str, np.ndarray]:
    digits, labels = course_data.load_digits()
    X = digits[labels < 4] / 16
    y = labels[labels < 4]
    random = np.random.RandomState(589)
    test_rows = random.randint(TRAINING_SIZE, len(y), TEST_SIZE)
    X_test = np.clip(X[test_rows] + 0.2 * random.randn(TEST_SIZE, 64), 0, 1)
    sample = np.kron(X[y == 2][0].reshape(8, 8), np.ones((4, 4)))
    return {
        "Data/data_train.npy": X[:TRAINING_SIZE],
        "Data/train_labels.npy": y[:TRAINING_SIZE],
        "Data/data_train_knn.npy": X[: TRAINING_SIZE // 2],
        "Data/train_labels_knn.npy": y[: TRAINING_SIZE // 2],
        "Data/data_test.npy": X_test.astype(np.float32),
        "Data/test_labels.npy": y[test_rows],
        "nn_gradient_sample.npy": sample.reshape(-1, 1) / 10,
    }
