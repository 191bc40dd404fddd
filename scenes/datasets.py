"""The samples of a scene, which have two features, and the built-in data sets."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple, Sequence

import numpy as np

import course_data
from model_selection import stratified_folds
from utils import Array

CLASSIFICATION_DATASETS = ("moons", "circles", "xor", "spiral", "blobs", "iris")
REGRESSION_DATASET = "wave"
SAMPLE_COUNT = 150


class ClassLabel(NamedTuple):
    name: str
    marker_index: int  # of its shape and colour, which are the same in every scene


class Source(NamedTuple):
    """Where a data set comes from."""

    name: str  # of a built-in data set, or of a file
    feature_names: Sequence[str]
    target_name: str
    row_count: int  # of the rows that have a target
    warnings: Sequence[str] = ()  # the table reader's
    incomplete_row_count: int = 0  # of those, the rows omitted for a missing feature
    subsample_size: int | None = None  # if only a random subset of the complete rows is used


class Scores(NamedTuple):
    """One metric, such as the error rate, on each part of the split."""

    train: float
    test: float


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    X: Array  # (n_samples, 2), in the original units
    y: Array  # indices into `classes`; all 0 if there are none
    is_test: Array
    classes: Sequence[ClassLabel] = ()  # empty for regression of X[:, 1] on X[:, 0]
    omitted_classes: Sequence[ClassLabel] = ()

    @property
    def is_train(self) -> Array:
        return ~self.is_test

    def compute_error_rates(self, predictions: Array) -> Scores:
        """Return the fractions of misclassified samples. Further predictions are ignored."""
        is_error = predictions[: len(self.y)] != self.y
        return Scores(float(is_error[self.is_train].mean()), float(is_error[self.is_test].mean()))

    def to_binary(self) -> Dataset:
        """Keep the two largest classes. Among equally large ones, keep the last."""
        kept = sorted(np.bincount(self.y).argsort(kind="stable")[-2:].tolist())
        is_kept = np.isin(self.y, kept)
        return Dataset(
            self.source,
            self.X[is_kept],
            (self.y[is_kept] == kept[1]).astype(int),
            self.is_test[is_kept],
            [self.classes[index] for index in kept],
            [label for index, label in enumerate(self.classes) if index not in kept],
        )

    def to_regression(self) -> Dataset:
        """Discard the class labels."""
        return replace(self, y=np.zeros_like(self.y), classes=())


def split_samples(source: Source, X: Array, y: Array, names: Sequence[str], seed: int) -> Dataset:
    """Shuffle the samples, and hold out a third of each class. `names` are the classes'."""
    order = np.random.RandomState(seed).permutation(len(y))
    _, test_indices = stratified_folds(y[order], 3, seed)[-1]
    is_test = np.isin(np.arange(len(y)), test_indices)
    classes = [ClassLabel(name, index) for index, name in enumerate(names)]
    return Dataset(source, X[order], y[order], is_test, classes)


def load_builtin(name: str, seed: int) -> Dataset:
    if name == REGRESSION_DATASET:
        return _make_wave(seed)
    if name == "iris":
        X, y = course_data.load_iris()
        source = Source(name, ("petal length (cm)", "petal width (cm)"), "species", len(y))
        return split_samples(source, X[:, 2:], y, ("setosa", "versicolor", "virginica"), seed)
    y = np.arange(SAMPLE_COUNT) % 2
    source = Source(name, ("x", "y"), "class", SAMPLE_COUNT)
    return split_samples(source, _make_features(name, y, seed), y, ("class A", "class B"), seed)


def _make_features(name: str, y: Array, seed: int) -> Array:
    random = np.random.RandomState(seed)
    t = random.rand(len(y))  # the parameter of each class's curve
    noise = random.randn(len(y), 2)
    sign = 2 * y - 1
    if name == "moons":
        centers = _convert_polar(sign, t / 2) + np.outer(sign, [-0.5, -0.25])
        return centers + 0.22 * noise
    if name == "circles":
        return _convert_polar(1 - 0.55 * y, t) + 0.16 * noise
    if name == "xor":
        x_sign = np.where(t < 0.5, 1, -1)
        return np.column_stack([x_sign, x_sign * sign]) + 0.55 * noise
    if name == "spiral":
        return _convert_polar(sign * (0.2 + t), 1.25 * t) + 0.06 * noise
    return np.outer(sign, [0.9, 0.7]) + 0.85 * noise


def _convert_polar(radius: Array, revolutions: Array) -> Array:
    angle = 2 * np.pi * revolutions
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _make_wave(seed: int) -> Dataset:
    random = np.random.RandomState(seed)
    count = 41
    is_test = np.arange(count) % 2 == 1  # both ends are training samples, so none is extrapolated
    x = np.linspace(0, 6, count) + random.uniform(-0.1, 0.1, count)
    target = np.sin(1.3 * x) + 0.3 * x + 0.3 * random.randn(count)
    source = Source(REGRESSION_DATASET, ("x", "y"), "y", count)
    return Dataset(source, np.column_stack([x, target]), np.zeros(count, int), is_test)
