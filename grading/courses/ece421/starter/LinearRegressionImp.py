"""Part 2: least squares. w has its offset first."""

import numpy as np


def pred(X_i, w):
    """Return w.x, for one row that has the leading 1."""
    raise NotImplementedError("pred")


def mse(X, y, w):
    """Return the mean squared error of w, on rows that have no leading 1: (N, d)."""
    raise NotImplementedError("mse")


def fit_LinRegr(X_train, y_train):
    """Return the d + 1 weights with the least squared error, on rows of (N, d).

    It must also work if one column is a multiple of another, as in subtestFn.
    """
    raise NotImplementedError("fit_LinRegr")


def test_SciKit(X_train, X_test, Y_train, Y_test):
    """Train scikit-learn's LinearRegression, and return its mean squared error on the test rows.

    Import it inside this function, so that the rest works without it.
    """
    raise NotImplementedError("test_SciKit")


def subtestFn():
    """Fit two columns of which one is twice the other."""
    try:
        print("weights:", fit_LinRegr(np.outer([1, 2, 3, 4], [1, 2]), np.arange(1, 5)))
        print("NO ERROR")
    except np.linalg.LinAlgError:
        print("ERROR")


def testFn_Part2():
    """Fit the diabetes data, on an 80/20 split, both ways."""
    table = np.loadtxt("diabetes.csv", delimiter=",")
    np.random.RandomState(42).shuffle(table)
    X, y = table[:, :-1], table[:, -1]
    print("Mean squared error from Part 2a is", mse(X[:89], y[:89], fit_LinRegr(X[89:], y[89:])))
    print("Mean squared error from Part 2b is", test_SciKit(X[89:], X[:89], y[89:], y[:89]))


if __name__ == "__main__":
    subtestFn()
    testFn_Part2()
