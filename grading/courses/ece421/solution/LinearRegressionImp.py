"""Part 2: least squares. w has its offset first."""

import numpy as np


def pred(X_i, w):
    return np.dot(X_i, w)


def mse(X, y, w):
    predictions = np.array([pred(np.append(1, x), w) for x in X])
    return np.mean((predictions - y) ** 2)


def fit_LinRegr(X_train, y_train):
    A = np.column_stack([np.ones(len(X_train)), X_train])
    return np.linalg.pinv(A) @ y_train


def test_SciKit(X_train, X_test, Y_train, Y_test):
    from sklearn.linear_model import LinearRegression
    from sklearn.metrics import mean_squared_error

    model = LinearRegression().fit(X_train, Y_train)
    return mean_squared_error(Y_test, model.predict(X_test))
