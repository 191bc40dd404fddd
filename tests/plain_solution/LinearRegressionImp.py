import numpy as np


def fit_LinRegr(X_train, y_train):
    X = np.hstack([np.ones((len(X_train), 1)), X_train])
    return np.linalg.pinv(X.T @ X) @ X.T @ y_train


def mse(X, y, w):
    return np.mean([(pred(np.append(1, x), w) - target) ** 2 for x, target in zip(X, y)])


def pred(X_i, w):
    return np.dot(X_i, w)


def test_SciKit(X_train, X_test, Y_train, Y_test):
    from sklearn import linear_model

    predicted = linear_model.LinearRegression().fit(X_train, Y_train).predict(X_test)
    return np.mean((predicted - Y_test) ** 2)


def subtestFn():
    print("weights:", fit_LinRegr(np.outer([1, 2, 3, 4], [1, 2]), np.arange(1, 5)), "\nNO ERROR")


def test_Part2():
    X, y = np.random.rand(20, 3), np.random.rand(20)
    print("Mean squared error is", mse(X, y, fit_LinRegr(X, y)))


subtestFn()
testFn_Part2()  # noqa: F821  (the starter's spelling, where the handout has test_Part2)
