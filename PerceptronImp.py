"""ECE421, part 1: the pocket algorithm, a perceptron that keeps its best weights.

Start at `pocket_algorithm`. X has N samples of d features. A weight vector w has d + 1 entries, the
intercept (the handout's offset) first. Run this file to classify two species of Iris and print the
confusion matrices. It needs no other file.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import sys
from typing import Any, Callable

import numpy as np

Array = np.ndarray
ArrayLike = Any  # an array, a list or a pandas object

MAX_EPOCHS = 5000
# w is a sum of samples, so w.x adds up products of features. Floats overflow beyond about 1e308,
# which leaves room for 1e28 products of this size.
MAX_FEATURE_VALUE = 1e140


# ---- Part 1a: with numpy ----


def fit_perceptron(X_train: ArrayLike, y_train: ArrayLike) -> Array:
    """Return the pocket's weights for X_train, (N, d), and the labels y_train of +1 and -1.

    >>> w = fit_perceptron([[1], [2], [3], [4]], [-1, -1, -1, 1])
    >>> pred([1, 3], w), pred([1, 4], w)
    (-1, 1)
    """
    X, y = check_data(X_train, y_train)
    if np.abs(X).max() > MAX_FEATURE_VALUE:
        raise ValueError(f"X holds {np.abs(X).max():g}; the scores would overflow, so rescale it")
    return pocket_algorithm(add_ones_column(X), y)


def pocket_algorithm(X: Array, labels: Array, callback: Callable[..., None] | None = None) -> Array:
    """Run the perceptron on X, (N, d + 1), and return the weights of the lowest training error.

    If given, callback(x, w, pocket) is called after each update, for example to draw it.
    """
    w = np.zeros(X.shape[1])
    pocket = w.copy()
    pocket_error = errorPer(X, labels, w)
    for _ in range(MAX_EPOCHS):
        n_updates = 0
        for x, y in zip(X, labels):
            # x is misclassified if its label and its score w.x differ in sign. A score of 0 counts
            # too, or the initial w = 0 would never change.
            if y * np.dot(x, w) <= 0:
                w += y * x  # increases y w.x by x.x, towards the correct side of the boundary
                n_updates += 1
                error = errorPer(X, labels, w)
                if error < pocket_error:
                    pocket, pocket_error = w.copy(), error
                if callback:
                    callback(x, w, pocket)
        if n_updates == 0:  # w separates the classes, so no weights are better
            return w
    return pocket


def errorPer(X_train: ArrayLike, y_train: ArrayLike, w: ArrayLike) -> float:
    """Return the fraction of samples that w misclassifies. X_train has the ones: (N, d + 1)."""
    X, y = check_data(X_train, y_train)
    return np.count_nonzero(pred(X, w) != y) / len(y)


def pred(X_i: ArrayLike, w: ArrayLike) -> Any:
    """Return +1 if w.x > 0, else -1, for a sample with the leading 1, or each row of a matrix."""
    X = convert_to_floats(X_i, "X")
    w = convert_to_floats(w, "w").ravel()
    if X.ndim == 0 or X.shape[-1] != len(w):
        raise ValueError(f"w has {len(w)} entries, but X, with its leading 1, has shape {X.shape}")
    labels = np.where(np.dot(X, w) > 0, 1, -1)
    return int(labels) if X.ndim == 1 else labels


def confMatrix(X_train: ArrayLike, y_train: ArrayLike, w: ArrayLike) -> Array:
    """Return [[true negatives, false positives], [false negatives, true positives]].

    X_train has no column of ones: (N, d).
    """
    X, y = check_data(X_train, y_train)
    y_pred = pred(add_ones_column(X), w)
    matrix = np.zeros((2, 2), int)
    for row, true_label in enumerate((-1, 1)):
        for column, predicted_label in enumerate((-1, 1)):
            matrix[row, column] = np.count_nonzero((y == true_label) & (y_pred == predicted_label))
    return matrix


def add_ones_column(X: Array) -> Array:
    """Return [1 X], so that w.x includes the intercept."""
    return np.hstack([np.ones((len(X), 1)), X])


# ---- Part 1b: with scikit-learn ----


def test_SciKit(
    X_train: ArrayLike, X_test: ArrayLike, Y_train: ArrayLike, Y_test: ArrayLike
) -> Array:
    """Return the test confusion matrix of scikit-learn's Perceptron after all 5000 epochs."""
    from sklearn.linear_model import Perceptron
    from sklearn.metrics import confusion_matrix

    X_train, Y_train = check_data(X_train, Y_train)
    X_test, Y_test = check_data(X_test, Y_test)
    model = Perceptron(max_iter=MAX_EPOCHS, tol=None)  # with a tol, it would stop early
    model.fit(X_train, Y_train)
    return confusion_matrix(Y_test, model.predict(X_test), labels=[-1, 1])


# ---- The handout's test routine ----


def test_Part1(seed: int = 42) -> None:
    """Classify versicolor (+1) and virginica (-1), with numpy and with scikit-learn."""
    X, species = load_iris()
    X = X[50:]  # the first 50 samples are a third species
    y = np.where(species[50:] == 1, 1, -1)
    shuffled = np.random.RandomState(seed).permutation(100)
    test, train = shuffled[:20], shuffled[20:]
    w = fit_perceptron(X[train], y[train])
    print("Confusion Matrix from Part 1a is:", confMatrix(X[test], y[test], w), sep="\n")
    try:
        sklearn_matrix = test_SciKit(X[train], X[test], y[train], y[test])
    except ImportError:
        print("scikit-learn is not installed; left out: Part 1b", file=sys.stderr)
    else:
        print("Confusion Matrix from Part 1b is:", sklearn_matrix, sep="\n")


fit_Perceptron = fit_perceptron  # the handout's name; the starter file has the other
# pytest runs every function whose name begins with "test", unless its __test__ is False.
test_SciKit.__test__ = test_Part1.__test__ = False  # type: ignore[attr-defined]


# ---- Data, input validation and the command line ----


def load_iris() -> tuple[Array, Array]:
    """Return X and y, from the repository's course_data if that exists, else scikit-learn."""
    if importlib.util.find_spec("course_data"):
        import course_data

        return course_data.load_iris()
    from sklearn import datasets

    return datasets.load_iris(return_X_y=True)


def convert_to_floats(values: ArrayLike, name: str) -> Array:
    """Return `values` as a finite float64 array, or raise a ValueError that includes `name`."""
    try:
        if hasattr(values, "toarray"):  # a method of scipy's sparse matrices
            raise TypeError("found a sparse matrix; pass its .toarray()")
        if np.ma.is_masked(values):  # np.asarray would drop the mask of missing values
            raise TypeError("found masked cells")
        array = np.asarray(values)
        # numpy would turn a date into a count of days or seconds, and drop an imaginary part.
        types = {type(cell) for cell in array.flat} if array.dtype == object else {array.dtype.type}
        if types & {np.datetime64, np.timedelta64, np.complex64, np.complex128, np.clongdouble}:
            raise TypeError("found dates, NaT or complex numbers")
        array = np.asarray(array, np.float64, order="C")  # the layout sets the order of sums
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers in rows of one length: {error}") from None
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or inf, at {np.argwhere(~np.isfinite(array))[:1]}")
    return array


def check_data(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Return the matrix X and the vector y of labels as float arrays. y may be a column."""
    X = convert_to_floats(X, "X")
    y = convert_to_floats(y, "y, the labels +1 and -1,")
    if X.ndim != 2 or X.size == 0 or y.shape not in [(len(X),), (len(X), 1)]:
        raise ValueError(f"X must be (N, d) and not empty, and y (N,): got {X.shape}, {y.shape}")
    is_invalid = np.abs(y) != 1
    if is_invalid.any():
        raise ValueError(f"labels must be +1 and -1, but y holds {y[is_invalid][0]:g}")
    return X, y.ravel()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=42, help="seed of the split (default: 42)")
    parser.add_argument("-f", help=argparse.SUPPRESS)  # Colab starts Python with -f FILE: ignore it
    seed = parser.parse_args().seed
    if not 0 <= seed < 2**32:  # the range that numpy accepts
        parser.exit(2, f"error: --seed is {seed}, but must be from 0 to 2^32 - 1\n")
    try:
        test_Part1(seed)
    except ImportError:
        parser.exit(2, "error: the Iris example needs course_data/ or scikit-learn\n")


# Optional: the same weights, computed faster. `accelerate` compares the code above with stored
# checksums, and calls the original `pocket_algorithm` if you have edited it or what it calls.
with contextlib.suppress(ImportError):
    from fast.guard import accelerate
    from fast.pocket import create_accelerator

    pocket_algorithm = accelerate(pocket_algorithm, create_accelerator(globals()))

with contextlib.suppress(ImportError):  # optional: main then prints an error and returns a status
    from toolkit.command_line import entry_point

    main = entry_point(main)  # type: ignore[assignment]

if __name__ == "__main__" and main():  # type: ignore[func-returns-value]
    sys.exit(2)  # only after an error: a notebook shows even sys.exit(0) as a failure
