"""The accelerator of `knn.classify_all`: one search, and the votes of all queries at once."""

from __future__ import annotations

import numpy as np

from fast.arrays import Array
from fast.neighbors.search import Index


def _is_supported(X: Array) -> bool:
    """The search is exact for float64 values whose squares neither overflow nor all underflow."""
    return X.dtype == np.float64 and 1e-100 < max(X.max(), -X.min()) < 1e150


def euclidean_distance(a: Array, b: Array) -> Array:
    """Return `knn.distance`, bit for bit, for many pairs of rows."""
    return np.sqrt(((a - b) ** 2).sum(axis=-1))


def classify_all(train: Array, test: Array, max_k: int) -> Array | None:
    if not all(
        isinstance(rows, np.ndarray) and _is_supported(rows[:, 1:]) for rows in (train, test)
    ):
        return None
    labels, classes = np.unique(train[:, 0], return_inverse=True)
    X = np.ascontiguousarray(train[:, 1:])
    queries = np.ascontiguousarray(test[:, 1:])
    neighbors = Index(X, classes, max_k, euclidean_distance).find_neighbors(queries, targets=None)
    distances, indices, last_counts = neighbors
    cells = np.arange(len(test))[:, None] * len(labels) + classes[indices]

    def count_by_class(mask: Array) -> Array:
        return np.bincount(cells[mask], minlength=last_counts.size).reshape(last_counts.shape)

    predictions = []
    for k in range(1, max_k + 1):
        is_nearer = distances < distances[:, [k - 1]]
        is_tied = distances == distances[:, [k - 1]]
        tied_counts = np.where(is_tied[:, -1:], last_counts, count_by_class(is_tied))
        n_remaining = k - is_nearer.sum(axis=1, keepdims=True)
        n_tied = tied_counts.sum(axis=1, keepdims=True)
        votes = count_by_class(is_nearer) * n_tied + n_remaining * tied_counts  # exact integers
        predictions.append(votes.argmax(axis=1))
    return labels[np.array(predictions)]
