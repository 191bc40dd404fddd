"""Encoding missing values, categories and dates as the numbers that the models take.

Medians, scales and category lists are learnt from the training rows alone.
"""

from __future__ import annotations

import enum
from typing import NamedTuple, Sequence

import numpy as np

from tabular.dataset import Dataset, Feature
from utils import Array, Scaler


class TableData(Dataset):
    """A user's table, whose X may have missing values, categories and dates."""

    def preprocess(self, train: Array, queries: Array, standardized: bool) -> tuple[Array, Array]:
        encoder = Encoder(self.features, train, standardized)
        return encoder.apply(train), encoder.apply(queries)

    def get_input_names(self) -> list[str]:
        return Encoder(self.features, self.X).names

    def encoded(self) -> Dataset:
        """Return the data with only numbers in X and test_X, as learnt from all of X."""
        encoder = Encoder(self.features, self.X)
        test_X = None if self.test_X is None else encoder.apply(self.test_X)
        features = [Feature(name) for name in encoder.names]
        return Dataset(*self)._replace(X=encoder.apply(self.X), test_X=test_X, features=features)


def get_one_hot_limit(n_samples: int) -> int:
    """Return how many categories of a feature get a one-hot column, so that X fits in memory."""
    return min(max(2**25 // n_samples, 50), 1000)


class Part(enum.Enum):
    """What a block of one-hot columns indicates."""

    CATEGORY = "category"
    MISSING = "missing"
    MONTH = "month"
    WEEKDAY = "weekday"
    HOUR = "hour"


class Cycle(NamedTuple):
    categories: Sequence[str]
    period: int  # in days; the dates must span it
    unit: str  # of np.datetime64
    offset: int = 0  # the category at 1970-01-01, a Thursday


CYCLES = {
    Part.MONTH: Cycle("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 366, "M"),
    Part.WEEKDAY: Cycle("Mon Tue Wed Thu Fri Sat Sun".split(), 7, "D", offset=3),
    Part.HOUR: Cycle([str(hour) for hour in range(24)], 1, "h"),
}


class OneHotBlock(NamedTuple):
    feature_index: int
    part: Part
    codes: Array  # the value that each of its columns indicates
    columns: slice  # among the encoded columns


class Encoder:
    """Imputes the median, and one-hot encodes categories, missingness and the cycles of dates.

    If `standardized`, the numeric columns are. One-hot columns stay 0 and 1, or a rare category
    would outweigh all other features.
    """

    def __init__(
        self,
        features: Sequence[Feature],
        train: Array,
        standardized: bool = False,
        max_categories: int | None = None,
    ) -> None:
        self.features = features
        self.names: list[str] = []  # of the encoded columns
        self.numeric_features: list[int] = []
        self.numeric_columns: list[int] = []  # the same, among the encoded columns
        self.blocks: list[OneHotBlock] = []
        self._max_categories = max_categories or get_one_hot_limit(len(train))
        has_missing = np.isnan(train).any(axis=0)
        for index, feature in enumerate(features):
            if feature.categories:
                self._add_categories(index, Part.CATEGORY, feature.name, feature.categories, train)
                continue
            self.numeric_features.append(index)
            self.numeric_columns.append(len(self.names))
            unit = f" (days from {feature.date_origin})" if feature.date_origin else ""
            self.names.append(feature.name + unit)
            if has_missing[index]:
                self._add_block(index, Part.MISSING, np.array([1]), [f"{feature.name} = ?"])
            if feature.date_origin:
                self._add_cycles(index, train[~np.isnan(train[:, index])])
        self._train: Array | None = (
            train  # until a missing value or `release_rows` needs the medians
        )
        self._medians = np.empty(0)
        self.scaler = None
        if standardized and self.numeric_features:
            self.scaler = Scaler().fit(self.impute_numeric(train))

    def _add_cycles(self, index: int, dated: Array) -> None:
        intervals = np.diff(np.unique(dated[:, index]))
        for part, cycle in CYCLES.items():
            if intervals.sum() < cycle.period or not np.ptp(self.get_codes(dated, index, part)):
                continue
            if part is not Part.WEEKDAY or intervals.min() < 28:  # monthly data has no weekday
                name = f"{self.features[index].name}'s {part.value}"
                self._add_categories(index, part, name, cycle.categories, dated)

    def _add_categories(
        self, index: int, part: Part, name: str, categories: Sequence[str], train: Array
    ) -> None:
        counts = np.bincount(self.get_codes(train, index, part).astype(int) + 1)[1:]  # without -1
        most_frequent = np.argsort(-counts, kind="stable")[: self._max_categories]
        codes = np.sort(most_frequent[counts[most_frequent] > 0])
        names = [f"{name} = {categories[code] or '?'}" for code in codes.tolist()]
        self._add_block(index, part, codes, names)

    def _add_block(self, index: int, part: Part, codes: Array, names: list[str]) -> None:
        columns = slice(len(self.names), len(self.names) + len(names))
        self.blocks.append(OneHotBlock(index, part, codes, columns))
        self.names += names

    def get_codes(self, rows: Array, index: int, part: Part) -> Array:
        """Return that part of a feature as an integer for each row; -1 if it has none."""
        values = rows[:, index]
        if part is Part.CATEGORY:
            return values
        is_missing = np.isnan(values)
        if part is Part.MISSING:
            return is_missing
        times = self.features[index].to_datetimes(np.where(is_missing, 0, values))
        cycle = CYCLES[part]
        since_1970 = times.astype(f"datetime64[{cycle.unit}]").astype(np.int64)
        return np.where(is_missing, -1, (since_1970 + cycle.offset) % len(cycle.categories))

    def _select_numeric(self, rows: Array) -> Array:
        is_all_numeric = len(self.numeric_features) == len(self.features)
        return rows if is_all_numeric else rows[:, self.numeric_features]

    def impute_numeric(self, rows: Array) -> Array:
        """Return the numeric features, with the training median for each missing value."""
        numeric = self._select_numeric(rows)
        is_missing = np.isnan(numeric)
        if not is_missing.any():
            return numeric
        self.release_rows()
        return np.where(is_missing, self._medians, numeric)

    def release_rows(self) -> None:
        """Compute the medians, so that the encoder no longer refers to the training rows."""
        if self._train is not None:
            self._medians = _compute_medians(self._select_numeric(self._train))
            self._train = None

    def apply(self, rows: Array) -> Array:
        numeric = self.impute_numeric(rows)
        return self.add_one_hot(rows, self.scaler.transform(numeric) if self.scaler else numeric)

    def add_one_hot(self, rows: Array, numeric: Array) -> Array:
        """Return the encoded `rows`, given the final values of their `numeric` features."""
        if not self.blocks:
            return numeric
        X: Array = np.zeros((len(rows), len(self.names)), _choose_float_type(numeric))
        X[:, self.numeric_columns] = numeric
        for index, part, codes, columns in self.blocks:
            X[:, columns] = self.get_codes(rows, index, part)[:, None] == codes
        return X


def _compute_medians(X: Array) -> Array:
    """Return each column's median, ignoring NaN; 0 if it has no number."""
    medians = np.zeros(X.shape[1])
    for start in range(0, X.shape[1], 64):  # in batches, to bound the copy
        ascending = np.sort(np.array(X[:, start : start + 64].T, order="C"))  # NaN sorts last
        counts = np.count_nonzero(~np.isnan(ascending), axis=1)
        columns = np.arange(len(counts))
        middle = ascending[columns, (counts - 1) // 2] / 2 + ascending[columns, counts // 2] / 2
        medians[start : start + 64] = np.where(counts > 0, middle, 0)
    return medians


@np.errstate(over="ignore")
def _choose_float_type(values: Array) -> type:
    """Return float32 if it represents all the values exactly, else float64."""
    return np.float32 if np.array_equal(values.astype(np.float32), values) else np.float64
