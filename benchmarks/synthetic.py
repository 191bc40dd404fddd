"""Generate synthetic classification data with fixed seeds.

`n_train` and `n_test` are the numbers of training and test samples.
"""

from __future__ import annotations

import numpy as np

from main import Data
from utils import Array


def _split_rows(X: Array, y: Array, n_train: int) -> Data:
    return Data(X[:n_train], y[:n_train], X[n_train:], y[n_train:])


def make_blobs(
    n_train: int, n_features: int, n_classes: int, n_test: int, as_uint8: bool = False
) -> Data:
    """Return two overlapping Gaussian clusters per class.

    With more than 20 features, X is a random projection of 20 latent dimensions, plus noise.
    """
    rng = np.random.default_rng(2027)
    rank = min(n_features, 20)
    cluster_indices = rng.integers(2 * n_classes, size=n_train + n_test)
    centers = rng.normal(0, 2.5 / rank**0.5, (2 * n_classes, rank))
    X: Array = centers[cluster_indices] + rng.standard_normal((len(cluster_indices), rank))
    if n_features > rank:
        X = X @ rng.normal(0, rank**-0.5, (rank, n_features))
        X += 0.3 * rng.standard_normal(X.shape, np.float32)
    if as_uint8:
        X = np.clip(80 * X, 0, 255).astype(np.uint8)  # half become 0, like background pixels
    return _split_rows(X, cluster_indices % n_classes, n_train)


def _make_base_blobs() -> Data:
    """Return the 50,000 x 10 data set that the next four generators modify."""
    return make_blobs(50_000, n_features=10, n_classes=3, n_test=2000)


def make_sentinel_values() -> Data:
    """Return blobs in which 40% of the first feature is -9999, a code for a missing value."""
    dataset = _make_base_blobs()
    rng = np.random.default_rng(1)
    for X in (dataset.X, dataset.test_X):
        X[rng.random(len(X)) < 0.4, 0] = -9999
    return dataset


def make_two_distant_clusters() -> Data:
    """Return blobs in which half of the samples are shifted by 1,000 in every feature."""
    dataset = _make_base_blobs()
    rng = np.random.default_rng(1)
    for X in (dataset.X, dataset.test_X):
        X += 1000 * rng.integers(2, size=(len(X), 1))
    return dataset


def make_log_normal_feature() -> Data:
    """Return blobs whose first feature is large and log-normal, like an income."""
    dataset = _make_base_blobs()
    for X in (dataset.X, dataset.test_X):
        X[:, 0] = np.exp(10 + X[:, 0])
    return dataset


def make_skewed_features() -> Data:
    """Return blobs whose features are all log-normal, with scales from 1 to 1,000."""
    dataset = _make_base_blobs()
    for X in (dataset.X, dataset.test_X):
        X[:] = np.exp(X) * np.logspace(0, 3, 10)
    return dataset


def make_distant_clusters(n_clusters: int) -> Data:
    """Return 30,000 x 9 blobs, shifted to centers whose standard deviation is 5,000."""
    dataset = make_blobs(30_000, n_features=9, n_classes=3, n_test=2000)
    rng = np.random.default_rng(3)
    centers = 5000 * rng.standard_normal((n_clusters, 9))
    for X in (dataset.X, dataset.test_X):
        X += centers[rng.integers(n_clusters, size=len(X))]
    return dataset


def make_high_cardinality(
    n_train: int, n_categories: int = 1000, n_classes: int = 30, n_test: int = 1000
) -> Data:
    """Return ten numeric features and one one-hot categorical feature, all informative."""
    rng = np.random.default_rng(4)
    n_samples = n_train + n_test
    numeric = rng.standard_normal((n_samples, 10))
    one_hot = np.eye(n_categories)[rng.integers(n_categories, size=n_samples)]
    numeric_weights = rng.normal(0, 1, (10, n_classes))
    category_weights = rng.normal(0, 2, (n_categories, n_classes))
    noise = rng.normal(0, 0.5, (n_samples, n_classes))
    X = np.hstack([numeric, one_hot])
    y = (X @ np.vstack([numeric_weights, category_weights]) + noise).argmax(axis=1)
    return _split_rows(X, y, n_train)


def make_one_hot(n_train: int, n_features: int, n_categories: int, n_test: int = 1000) -> Data:
    """Return one-hot categorical features with unequal category frequencies.

    The first two features determine the binary label, and 10% of the labels are then flipped.
    """
    rng = np.random.default_rng(2)
    n_samples = n_train + n_test
    frequencies = 1 / np.arange(3, n_categories + 3)
    codes = rng.choice(n_categories, (n_samples, n_features), p=frequencies / frequencies.sum())
    X = np.eye(n_categories)[codes].reshape(n_samples, -1)
    is_positive = codes[:, :2].sum(axis=1) % 3 == 0
    is_flipped = rng.random(n_samples) < 0.1
    return _split_rows(X, (is_positive ^ is_flipped).astype(int), n_train)


def make_binary(n_train: int, n_features: int) -> Data:
    """Return `make_one_hot` with two categories, but with a single 0/1 column per feature."""
    dataset = make_one_hot(n_train, n_features, n_categories=2)
    return dataset._replace(X=dataset.X[:, 1::2].copy(), test_X=dataset.test_X[:, 1::2].copy())
