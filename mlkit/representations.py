"""The numeric representations of a table that the candidates take, as learnt from one fold."""

from __future__ import annotations

import enum
import math
from typing import Any, Mapping, Sequence

import numpy as np

from decision_tree import DecisionTree
from mlkit.piecewise import PiecewiseEncoder
from mlkit.regression_tree import DecisionTreeRegressor
from mlkit.target_encoding import TargetEncoder, make_encoding_targets
from mlkit.tree_nodes import compute_feature_importances, compute_node_totals
from tabular.dataset import Feature
from tabular.encoder import Encoder, Part
from utils import Array, compress_tails

MAX_ONE_HOT_CATEGORIES = 50  # of a feature. One with more is also target encoded.
MAX_STANDARD_SCORE = 1e15  # so that its square fits float32


class Representation(enum.Enum):
    ONE_HOT = enum.auto()  # numbers in their own units, and one-hot categories
    STANDARDIZED = enum.auto()  # the same, with the numbers standardised
    COMPRESSED = enum.auto()  # the same, with all long tails compressed and all columns centred
    PIECEWISE = enum.auto()  # the same, plus each number's piecewise linear encoding
    ORDINAL = enum.auto()  # numbers in their own units, and categories target encoded
    WEIGHTED = enum.auto()  # the same, standardised and weighted by their importance to a tree


class _Columns:
    """An `Encoder` of the features at `kept`, followed by some features' target encodings."""

    def __init__(
        self,
        features: Sequence[Feature],
        kept: Sequence[int],
        target_encoders: Mapping[int, TargetEncoder],
        train: Array,
        targets: Array,
    ) -> None:
        self.kept = kept
        self.target_encoders = target_encoders
        selected = [features[index] for index in kept]
        suffixes = [""] if targets.shape[1] == 1 else [f" {i + 1}" for i in range(targets.shape[1])]
        for index in target_encoders:
            selected += [Feature(f"{features[index].name}'s mean target{end}") for end in suffixes]
        table = self.select(train, targets)
        self.encoder = Encoder(selected, table, True, MAX_ONE_HOT_CATEGORIES)
        self.encoder.release_rows()
        self.one_hot_means = np.zeros(len(self.encoder.names))
        for block in self.encoder.blocks:
            codes = self.encoder.get_codes(table, block.feature_index, block.part).astype(int)
            counts = np.bincount(codes + 1, minlength=block.codes.max(initial=0) + 2)
            self.one_hot_means[block.columns] = counts[block.codes + 1] / len(table)

    def select(self, rows: Array, training_targets: Array | None) -> Array:
        """`training_targets` is given if `rows` are the training rows."""
        if not self.target_encoders:
            return rows
        encodings = [
            encoder.transform(rows[:, index])
            if training_targets is None
            else encoder.transform_training_rows(rows[:, index], training_targets)
            for index, encoder in self.target_encoders.items()
        ]
        return np.hstack([rows[:, self.kept], *encodings])

    def standardize(self, numeric: Array) -> Array:
        Z = self.encoder.scaler.transform(numeric) if self.encoder.scaler else numeric
        return np.clip(Z, -MAX_STANDARD_SCORE, MAX_STANDARD_SCORE).astype(np.float32)

    def compress(self, numeric: Array) -> Array:
        """Also compress moderate tails, beyond two standard deviations. Dates must extrapolate."""
        Z = self.standardize(numeric)
        if self.encoder.scaler:
            features = [self.encoder.features[index] for index in self.encoder.numeric_features]
            is_compressed = np.array([not feature.date_origin for feature in features])
            is_compressed[self.encoder.scaler.outlier_columns_] = False  # the scaler has done it
            Z[:, is_compressed] = 2 * compress_tails(Z[:, is_compressed] / 2)
        return Z

    def add_one_hot(self, table: Array, numeric: Array) -> Array:
        """An unknown category gets the categories' frequencies, and so the average effect."""
        X = self.encoder.add_one_hot(table, numeric)
        for block in self.encoder.blocks:
            frequencies = self.one_hot_means[block.columns]
            if block.part is not Part.MISSING and math.isclose(frequencies.sum(), 1):
                is_unknown = ~X[:, block.columns].any(axis=1)
                X[is_unknown, block.columns] = frequencies
        return X


class TableRepresenter:
    """Learns from the rows `train` and `y`: class indices, or if `n_classes` is 0, numbers."""

    def __init__(self, features: Sequence[Feature], train: Array, y: Array, n_classes: int) -> None:
        self.n_classes = n_classes
        targets = make_encoding_targets(y, n_classes)
        sizes = [len(feature.categories) for feature in features]
        # One number can order a feature's categories by one target, but not by several classes.
        max_size = 1 if targets.shape[1] == 1 else MAX_ONE_HOT_CATEGORIES
        encoders = {
            index: TargetEncoder(train[:, index], size, targets)
            for index, size in enumerate(sizes)
            if size > max_size
        }
        large = {i: encoder for i, encoder in encoders.items() if sizes[i] > MAX_ONE_HOT_CATEGORIES}
        self.one_hot = _Columns(features, range(len(features)), large, train, targets)
        self.ordinal = self.one_hot
        if encoders:
            kept = [index for index in range(len(features)) if index not in encoders]
            self.ordinal = _Columns(features, kept, encoders, train, targets)
        numeric = self.one_hot.encoder.impute_numeric(self.one_hot.select(train, targets))
        self.piecewise = PiecewiseEncoder(numeric)
        self.weights = _compute_weights(
            self.represent(train, Representation.ORDINAL, y), y, n_classes
        )

    def represent(
        self, rows: Array, representation: Representation, y: Array | None = None
    ) -> Array:
        """Return `rows` as a matrix. `y` is given if, and only if, they are the training rows."""
        is_ordinal = representation in (Representation.ORDINAL, Representation.WEIGHTED)
        columns = self.ordinal if is_ordinal else self.one_hot
        table = columns.select(
            rows, None if y is None else make_encoding_targets(y, self.n_classes)
        )
        numeric = columns.encoder.impute_numeric(table)
        if representation in (Representation.ONE_HOT, Representation.ORDINAL):
            return columns.add_one_hot(table, numeric)
        if representation is Representation.STANDARDIZED:
            return columns.add_one_hot(table, columns.standardize(numeric))
        if representation is Representation.WEIGHTED:
            (used,) = self.weights.nonzero()
            return (
                columns.add_one_hot(table, columns.standardize(numeric))[:, used]
                * self.weights[used]
            )
        X = columns.add_one_hot(table, columns.compress(numeric))
        X -= columns.one_hot_means.astype(np.float32)
        if representation is Representation.PIECEWISE:
            return np.hstack([X, self.piecewise.transform(numeric)])
        return X


def _compute_weights(X: Array, y: Array, n_classes: int) -> Array:
    """Return the square root of each column's importance to a tree with about 10 rows per leaf."""
    rows = np.random.RandomState(0).permutation(len(X))[:8000]
    depth = max(3, round(math.log2(len(rows) / 10)))
    tree: Any = DecisionTree(depth) if n_classes else DecisionTreeRegressor(depth)
    totals = compute_node_totals(tree.fit(X[rows], y[rows]).nodes_, y[rows], n_classes)
    importances = compute_feature_importances(tree.nodes_, totals, X.shape[1])
    weights = np.sqrt(importances / importances.max()) if importances.any() else np.ones(X.shape[1])
    return weights.astype(np.float32)
