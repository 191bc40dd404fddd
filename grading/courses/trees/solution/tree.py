"""A decision tree, and cross-validation."""

import numpy as np


def entropy(y):
    fractions = np.unique(y, return_counts=True)[1] / len(y)
    return -np.sum(fractions * np.log2(fractions))


def best_split(X, y):
    best = None
    lowest_entropy = np.inf  # of the two sides; the lowest has the highest gain
    for feature in range(X.shape[1]):
        values = np.unique(X[:, feature])
        for threshold in (values[:-1] + values[1:]) / 2:
            is_left = X[:, feature] <= threshold
            left_fraction = is_left.mean()
            mean = left_fraction * entropy(y[is_left]) + (1 - left_fraction) * entropy(y[~is_left])
            if mean < lowest_entropy:
                best = feature, threshold
                lowest_entropy = mean
    return best


def fit_tree(X, y, max_depth):
    labels, counts = np.unique(y, return_counts=True)
    split = best_split(X, y) if max_depth > 0 and len(labels) > 1 else None
    if split is None:
        return {"label": labels[counts.argmax()]}
    feature, threshold = split
    is_left = X[:, feature] <= threshold
    return {
        "feature": feature,
        "threshold": threshold,
        "left": fit_tree(X[is_left], y[is_left], max_depth - 1),
        "right": fit_tree(X[~is_left], y[~is_left], max_depth - 1),
    }


def predict(tree, X):
    labels = []
    for x in X:
        node = tree
        while "label" not in node:
            node = node["left"] if x[node["feature"]] <= node["threshold"] else node["right"]
        labels.append(node["label"])
    return np.array(labels)


def make_folds(n_samples, k):
    return np.array_split(np.random.permutation(n_samples), k)


def cross_validate(X, y, max_depth, k):
    errors = []
    for fold in make_folds(len(y), k):
        training_rows = np.setdiff1d(np.arange(len(y)), fold)
        tree = fit_tree(X[training_rows], y[training_rows], max_depth)
        errors.append(np.mean(predict(tree, X[fold]) != y[fold]))
    return np.mean(errors)
