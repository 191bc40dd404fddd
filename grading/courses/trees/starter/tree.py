"""A decision tree, and cross-validation. X is (rows, features), and y has an integer per row.

A leaf is {"label": ...}. Any other node is {"feature": ..., "threshold": ..., "left": a node,
"right": a node}.
"""

import numpy as np


def entropy(y):
    """Return the entropy of the labels, in bits."""
    raise NotImplementedError


def best_split(X, y):
    """Return the (feature, threshold) with the highest information gain.

    The candidate thresholds lie midway between a feature's consecutive distinct values. Return None
    if there is no candidate.
    """
    raise NotImplementedError


def fit_tree(X, y, max_depth):
    """Return the root of a tree with at most `max_depth` splits on any path.

    A node is a leaf, with its most frequent label, if it is at that depth, if all its labels are
    equal, or if it has no split.
    """
    raise NotImplementedError


def predict(tree, X):
    """Return the label of each row's leaf."""
    raise NotImplementedError


def make_folds(n_samples, k):
    """Return k arrays of indices, which partition range(n_samples) at random.

    Their sizes differ by at most 1.
    """
    raise NotImplementedError


def cross_validate(X, y, max_depth, k):
    """Return the mean, over k folds, of the error rate of a tree fitted on the other folds."""
    raise NotImplementedError


def make_data(n_samples, seed):
    """Return points of two classes, inside and outside a circle. A tenth of the labels is wrong."""
    random = np.random.RandomState(seed)
    X = random.uniform(-1, 1, (n_samples, 2))
    is_inside = np.linalg.norm(X, axis=1) < 0.8
    return X, (is_inside != (random.rand(n_samples) < 0.1)).astype(int)


if __name__ == "__main__":
    X, y = make_data(300, seed=0)
    print("depth  training error  validation error")
    for depth in range(1, 11):
        training_error = np.mean(predict(fit_tree(X, y, depth), X) != y)
        print(f"{depth:5}  {training_error:14.3f}  {cross_validate(X, y, depth, 5):16.3f}")
