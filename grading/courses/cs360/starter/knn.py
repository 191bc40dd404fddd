"""The accuracy of k-nearest neighbours on the digits 2 and 3, for K = 1 to 10."""

import numpy as np


def keep_digits(rows, digits):
    """Return the rows whose label, in column 0, is one of these digits."""
    raise NotImplementedError("keep_digits")


def distance(a, b):
    """Return the Euclidean distance between two examples' pixels."""
    raise NotImplementedError("distance")


def classify(train, example, k):
    """Return the most frequent label of the k training rows nearest to an example's pixels.

    A training row has its label first, which is no pixel. A tie must still give one of the labels.
    """
    raise NotImplementedError("classify")


def accuracy(train, test, k):
    """Return the percentage of the test rows that `classify` gets right."""
    raise NotImplementedError("accuracy")


def main():
    train = keep_digits(np.loadtxt("zip.train"), [2, 3])
    test = keep_digits(np.loadtxt("zip.test"), [2, 3])
    print("Nearest Neighbors:")
    for k in range(1, 11):
        print(f"K={k}, {accuracy(train, test, k):.3f}%")


if __name__ == "__main__":
    main()
