"""Part 1: the pocket algorithm. Labels are +1 and -1, and w has its offset first."""

import numpy as np


def pred(X_i, w):
    """Return +1 if w.x is above 0, and otherwise -1, for one row that has the leading 1."""
    raise NotImplementedError("pred")


def errorPer(X_train, y_train, w):
    """Return the fraction of the rows that w gets wrong. They have the leading 1: (N, d + 1)."""
    raise NotImplementedError("errorPer")


def confMatrix(X_train, y_train, w):
    """Return [[true negatives, false positives], [false negatives, true positives]].

    The rows have no leading 1: (N, d).
    """
    raise NotImplementedError("confMatrix")


def fit_perceptron(X_train, y_train):
    """Return the pocket's d + 1 weights after up to 5000 passes over rows of (N, d).

    Start from zeros. A score of exactly 0 needs an update too, or nothing would ever change.
    """
    raise NotImplementedError("fit_perceptron")


def test_SciKit(X_train, X_test, Y_train, Y_test):
    """Train scikit-learn's Perceptron, and return its confusion matrix on the test rows.

    Import it inside this function, so that the rest works without it.
    """
    raise NotImplementedError("test_SciKit")


def test_Part1():
    """Classify versicolor and virginica, on an 80/20 split, with both models."""
    table = np.loadtxt("iris.csv", delimiter=",")[50:]
    np.random.RandomState(42).shuffle(table)
    X, y = table[:, :-1], np.where(table[:, -1] == 1, 1, -1)
    w = fit_perceptron(X[20:], y[20:])
    print("Confusion Matrix from Part 1a is:", confMatrix(X[:20], y[:20], w), sep="\n")
    sklearn_matrix = test_SciKit(X[20:], X[:20], y[20:], y[:20])
    print("Confusion Matrix from Part 1b is:", sklearn_matrix, sep="\n")


if __name__ == "__main__":
    test_Part1()
