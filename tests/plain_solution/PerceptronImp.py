import numpy as np


def fit_Perceptron(X_train, y_train):
    X = np.hstack([np.ones((len(X_train), 1)), X_train])
    w = np.zeros(X.shape[1])
    pocket, lowest = w.copy(), errorPer(X, y_train, w)
    for _ in range(5000):
        updated = False
        for x, y in zip(X, y_train):
            if y * np.dot(x, w) <= 0:
                w += y * x
                updated = True
                error = errorPer(X, y_train, w)
                if error < lowest:
                    pocket, lowest = w.copy(), error
        if not updated:
            return w
    return pocket


def errorPer(X_train, y_train, w):
    return np.mean(pred(X_train, w) != y_train)


def pred(X_i, w):
    return np.where(np.dot(X_i, w) > 0, 1, -1)


def confMatrix(X_train, y_train, w):
    matrix = np.zeros((2, 2), int)
    for x, y in zip(X_train, y_train):
        matrix[int(y > 0), int(pred(np.append(1, x), w) > 0)] += 1
    return matrix


def test_SciKit(X_train, X_test, Y_train, Y_test):
    from sklearn import linear_model, metrics

    predicted = linear_model.Perceptron().fit(X_train, Y_train).predict(X_test)
    return metrics.confusion_matrix(Y_test, predicted)


def test_Part1():
    X, y = np.array([[1.0], [2], [4], [5]]), np.array([-1, -1, 1, 1])
    print("Confusion Matrix is", confMatrix(X, y, fit_Perceptron(X, y)))


test_Part1()
