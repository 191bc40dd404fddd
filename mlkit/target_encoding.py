"""Target encoding: a category becomes the mean target of its training rows."""

from __future__ import annotations

import numpy as np

from utils import Array, Scaler

MAX_ENCODED_CLASSES = 10
PRIOR_WEIGHT = 5  # a category's mean counts the overall mean as this many samples
MIN_CATEGORY_SIZE = 20  # on average; a smaller category's mean reveals too much of each target
INNER_FOLD_COUNT = 5


def make_encoding_targets(y: Array, n_classes: int) -> Array:
    """Return the columns to average: y with its outliers compressed, or the frequent classes."""
    if not n_classes:
        return Scaler().fit(y[:, None]).compress(y[:, None])
    n_columns = 1 if n_classes <= 2 else MAX_ENCODED_CLASSES
    classes = np.argsort(-np.bincount(y), kind="stable")[:n_columns]
    return (y[:, None] == classes).astype(np.float64)


class TargetEncoder:
    """Learns one feature's encoding from its training `codes`, of which -1 is unknown."""

    def __init__(self, codes: Array, n_categories: int, targets: Array) -> None:
        self.n_categories = n_categories
        self.means = self._compute_means(codes, targets)

    def transform(self, codes: Array) -> Array:
        return self.means[codes.astype(int) + 1]

    def transform_training_rows(self, codes: Array, targets: Array) -> Array:
        """Encode small categories by the other inner folds, so no row's target leaks into it."""
        encoded = self.transform(codes)
        if len(codes) < MIN_CATEGORY_SIZE * self.n_categories and len(codes) > 1:
            folds = np.random.RandomState(0).permutation(len(codes)) % INNER_FOLD_COUNT
            for fold in range(INNER_FOLD_COUNT):
                means = self._compute_means(codes[folds != fold], targets[folds != fold])
                encoded[folds == fold] = means[codes[folds == fold].astype(int) + 1]
        return encoded

    def _compute_means(self, codes: Array, targets: Array) -> Array:
        bins = codes.astype(int) + 1
        counts = np.bincount(bins, minlength=self.n_categories + 1)[:, None]
        sums = [np.bincount(bins, column, self.n_categories + 1) for column in targets.T]
        return (np.column_stack(sums) + PRIOR_WEIGHT * targets.mean(axis=0)) / (
            counts + PRIOR_WEIGHT
        )
