"""The training and test data of every script."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

import numpy as np

from model_selection import standardize
from toolkit.terminal import print_notice
from utils import Array, ArrayLike, accuracy_score

NO_LABEL = -1  # of a test row whose label is missing


class Feature(NamedTuple):
    """A column's type. Its values are numbers, indices into `categories`, or days since a date."""

    name: str
    categories: Sequence[str] = ()  # "" is the missing value; the index -1 is an unknown category
    date_origin: str = ""  # for dates: the day, like 2021-12-31, from which the values count
    selector: str = ""  # for a file's column: an argument of --drop that selects exactly it

    def to_datetimes(self, days: Array) -> Array:
        """Return a date feature's values as datetime64, to the second. NaN becomes NaT."""
        seconds = np.rint(np.nan_to_num(days) * 86400).astype(np.int64).astype("timedelta64[s]")
        times = np.datetime64(self.date_origin, "s") + seconds
        return np.where(np.isnan(days), np.datetime64("NaT", "s"), times)


class Ids(NamedTuple):
    """A test table's id column, and the target's name, for the header of a prediction file."""

    column_name: str
    target_name: str
    values: Sequence[str]


class Subjects(NamedTuple):
    """A feature that seems to identify the subjects of repeated measurements."""

    feature_index: int
    groups: Array  # each row's subject, numbered from 0


class TableInfo(NamedTuple):
    """What model selection and its report need to know about a user's table, besides X and y."""

    target_name: str = "the target"
    treatments: Sequence[tuple[str, Sequence[str]]] = ()  # a description, and its columns' names
    groups: Array | None = None  # rows with the same number must stay in one fold
    grouping: str = ""  # a description of those groups
    subjects: Subjects | None = None  # if it is unknown whether new rows will have new subjects
    warnings: Sequence[str] = ()  # those notices that question the data or the estimate


class Dataset(NamedTuple):
    """Labels are indices into `classes`. If that is empty, y is a continuous target."""

    X: Array
    y: Array
    classes: list[str]
    test_X: Array | None = None
    test_y: Array | None = None
    features: Sequence[Feature] = ()  # only a user's table has them
    ids: Ids | None = None
    notices: Sequence[str] = ()
    info: TableInfo = TableInfo()

    @property
    def queries(self) -> Array:
        """The test rows, of which there may be none."""
        return self.X[:0] if self.test_X is None else self.test_X

    def preprocess(self, train: Array, queries: Array, standardized: bool) -> tuple[Array, Array]:
        """Return both sets of rows as a model's input. Statistics are fitted on `train` only."""
        return standardize(train, queries) if standardized else (train, queries)

    def get_input_names(self) -> list[str]:
        """Return the names of the columns that `preprocess` makes of X, if they have any."""
        return [feature.name for feature in self.features]

    def print_notices(self) -> None:
        """Scripts call this after validating their options, so that an error is the only line."""
        for text in self.notices:
            print_notice(text)

    def test_accuracy(self, predictions: ArrayLike) -> float | None:
        if self.test_y is None:
            return None
        labelled = self.test_y != NO_LABEL
        return accuracy_score(self.test_y[labelled], predictions[labelled])

    def decode_labels(self, labels: ArrayLike) -> list[str]:
        return [self.classes[label] for label in labels.tolist()]

    def get_display_names(self) -> list[str]:
        """Return the classes as they are shown: the label 6.0000 or 6.0e+00 as 6."""
        if all(re.fullmatch(r"(0|[1-9]\d{0,14})(\.\d*)?(e\+\d\d)?", name) for name in self.classes):
            if all(float(name).is_integer() for name in self.classes):
                return [f"{float(name):.0f}" for name in self.classes]
        return list(self.classes)


def encode_labels(labels: Array) -> tuple[Array, list[str]]:
    """Return each label's index among the sorted distinct labels, and those as text."""
    values, indices = np.unique(labels, return_inverse=True)
    return indices, [
        str(int(value) if isinstance(value, float) and value.is_integer() else value)
        for value in values.tolist()
    ]
