"""Two numeric columns of a user's table, as a data set."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

import numpy as np

from scenes.datasets import Dataset, Source, split_samples
from scenes.svg import MARKERS
from tabular import data_files
from tabular.dataset import Feature
from tabular.options import Choices
from toolkit.errors import InputError
from utils import Array

MIN_ROW_COUNT = 12
MAX_ROW_COUNT = 300
MIN_CLASS_SIZE = 3  # two training samples and a test sample


def load_classification(path: str, columns: Sequence[str], choices: Choices, seed: int) -> Dataset:
    """Read the two features `columns`, and the class labels."""
    table = data_files.load_only(path, columns, choices, regression=False)
    names = _get_names(table.features)
    target_name = table.info.target_name
    source = Source(Path(path).name, names, target_name, len(table.y), table.info.warnings)
    return _select_rows(source, table.X, table.y, table.get_display_names(), seed)


def load_regression(path: str, columns: Sequence[str], choices: Choices, seed: int) -> Dataset:
    """Read the feature `columns[0]` and the target `columns[1]`. No class labels are required."""
    choices = choices._replace(target=columns[1])
    table = data_files.load_only(path, columns[:1], choices, regression=True)
    target_name = table.info.target_name
    names = [*_get_names(table.features), target_name]
    source = Source(Path(path).name, names, target_name, len(table.y), table.info.warnings)
    X = np.column_stack([table.X, table.y])
    return _select_rows(source, X, np.zeros(len(X), int), (), seed)


def _get_names(features: Sequence[Feature]) -> list[str]:
    names = []
    for feature in features:
        if feature.categories:
            raise InputError(f"--columns must be numeric, but {feature.name} is categorical")
        unit = f" (days from {feature.date_origin})" if feature.date_origin else ""
        names.append(feature.name + unit)
    return names


def _select_rows(
    source: Source, X: Array, labels: Array, class_names: Sequence[str], seed: int
) -> Dataset:
    """Omit the rows with a missing value, subsample a long table, and split the rest."""
    is_complete = ~np.isnan(X).any(axis=1)
    X = X[is_complete].astype(np.float64)
    present_labels, y = np.unique(labels[is_complete], return_inverse=True)
    if len(y) < MIN_ROW_COUNT:
        raise InputError(
            f"{source.name} has {len(y)} rows with both --columns, but {MIN_ROW_COUNT} are required"
        )
    if class_names:
        _check_class_sizes(np.bincount(y), source.target_name)
        class_names = [class_names[label] for label in present_labels.tolist()]
    source = source._replace(incomplete_row_count=source.row_count - len(y))
    indices = _subsample(y, seed)
    if len(indices) < len(y):
        source = source._replace(subsample_size=len(indices))
    return split_samples(source, X[indices], y[indices], class_names, seed)


def _check_class_sizes(sizes: Array, target_name: str) -> None:
    if len(sizes) > len(MARKERS):
        raise InputError(
            f"the target {target_name} has {len(sizes)} classes, but at most {len(MARKERS)} can be "
            "drawn: choose another with --target"
        )
    if np.count_nonzero(sizes >= MIN_CLASS_SIZE) < 2:
        raise InputError(
            f"the target {target_name} must have two classes of at least {MIN_CLASS_SIZE} rows: "
            "choose another with --target"
        )


def _subsample(y: Array, seed: int) -> Array:
    """Return up to MAX_ROW_COUNT random indices, which include a few of every class."""
    order = np.random.RandomState(seed).permutation(len(y))
    is_optional = np.ones(len(y), bool)
    for label in np.unique(y):
        is_optional[np.flatnonzero(y[order] == label)[:MIN_CLASS_SIZE]] = False
    return np.sort(order[is_optional.argsort(kind="stable")[:MAX_ROW_COUNT]])
