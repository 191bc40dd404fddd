"""Part 1: the pocket algorithm. Labels are +1 and -1, and w has its offset first."""

import numpy as np

MAX_EPOCHS = 5000


def pred(X_i, w):
    return 1 if np.dot(X_i, w) > 0 else -1


def errorPer(X_train, y_train, w):
    error_count = sum(pred(x, w) != y for x, y in zip(X_train, y_train))
    return error_count / len(y_train)


def confMatrix(X_train, y_train, w):
    predictions = np.array([pred(np.append(1, x), w) for x in X_train])
    return np.array(
        [[np.sum((y_train == true) & (predictions == p)) for p in (-1, 1)] for true in (-1, 1)]
    )


def fit_perceptron(X_train, y_train):
    X = np.column_stack([np.ones(len(X_train)), X_train])
    w = np.zeros(X.shape[1])
    best_w = w
    best_error = errorPer(X, y_train, w)
    for _ in range(MAX_EPOCHS):
        for x, y in zip(X, y_train):
            if y * np.dot(x, w) <= 0:
                w = w + y * x
                error = errorPer(X, y_train, w)
                if error < best_error:
                    best_w = w
                    best_error = error
        if best_error == 0:
            break
    return best_w


def test_SciKit(X_train, X_test, Y_train, Y_test):
    from sklearn.linear_model import Perceptron
    from sklearn.metrics import confusion_matrix

    model = Perceptron(max_iter=MAX_EPOCHS, tol=None).fit(X_train, Y_train)
    return confusion_matrix(Y_test, model.predict(X_test))
