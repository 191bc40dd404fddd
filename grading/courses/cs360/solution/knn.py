"""The accuracy of k-nearest neighbours on the digits 2 and 3, for K = 1 to 10."""

import numpy as np


def keep_digits(rows, digits):
    return rows[np.isin(rows[:, 0], digits)]


def distance(a, b):
    return np.sqrt(np.sum((a - b) ** 2))


def classify(train, example, k):
    distances = [distance(row[1:], example) for row in train]
    neighbor_labels = train[np.argsort(distances)[:k], 0]
    labels, counts = np.unique(neighbor_labels, return_counts=True)
    return labels[np.argmax(counts)]


def accuracy(train, test, k):
    is_correct = [classify(train, row[1:], k) == row[0] for row in test]
    return 100 * np.mean(is_correct)


def main():
    train = keep_digits(np.loadtxt("zip.train"), [2, 3])
    test = keep_digits(np.loadtxt("zip.test"), [2, 3])
    print("Nearest Neighbors:")
    for k in range(1, 11):
        print(f"K={k}, {accuracy(train, test, k):.3f}%")


if __name__ == "__main__":
    main()
