"""Questions 2 to 4. TASK.md has each one's settings."""

import os

import numpy as np


def read_image_data(suffix=""):
    """Return train_x, train_y and test_x. Pixels run from 0 to 1."""
    names = (f"data_train{suffix}", f"train_labels{suffix}", "data_test")
    return tuple(np.load(f"Data/{name}.npy") for name in names)


def read_image_data_knn():
    """Return the same, with fewer training rows."""
    return read_image_data("_knn")


def save_predictions(labels):
    """Write Predictions/best.csv, as the course's leaderboard takes it."""
    os.makedirs("Predictions", exist_ok=True)
    rows = np.column_stack([np.arange(len(labels)) + 1, labels])
    np.savetxt("Predictions/best.csv", rows, "%d", ",", header="id,Prediction")


# Each of these returns its best setting's estimated error, and its predictions for test_x.


def question_2(train_x, train_y, test_x):
    """Decision trees."""
    raise NotImplementedError("question_2")


def question_3(train_x, train_y, test_x):
    """Nearest neighbours."""
    raise NotImplementedError("question_3")


def question_4(train_x, train_y, test_x):
    """Linear models."""
    raise NotImplementedError("question_4")


if __name__ == "__main__":
    results = [
        question_2(*read_image_data()),
        question_3(*read_image_data_knn()),
        question_4(*read_image_data()),
    ]
    save_predictions(min(results, key=lambda result: result[0])[1])
