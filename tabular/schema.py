"""The schema: all that is needed to read a second table like the training table. It pickles."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Collection, Mapping, NamedTuple, Sequence

from tabular.column_roles import Exclusion
from tabular.dataset import Feature
from tabular.dates import DateFormat, DateOrder
from tabular.distribution_shift import Profile
from tabular.labels import Classes
from tabular.numeric_columns import NumberFormat
from tabular.raw_table import Layout, format_column_name


class ColumnType(Enum):
    NUMERIC = auto()
    CATEGORICAL = auto()
    DATE = auto()
    TIME_OF_DAY = auto()


class ColumnSchema(NamedTuple):
    """How the cells of one column become numbers."""

    column_index: int  # in the training table
    column_type: ColumnType
    feature: Feature
    unit: str = ""
    missing_code: float | None = None  # a number such as -9999 that means a missing value
    date_format: DateFormat = DateFormat()


@dataclass(frozen=True)
class Schema:
    path: str  # of the training table
    layout: Layout
    columns: Sequence[ColumnSchema]  # of the features, in the order of X
    target: ColumnSchema
    classes: Classes | None  # None for a continuous target
    exclusions: Mapping[int, Exclusion]  # by column index
    number_format: NumberFormat
    date_order: DateOrder
    # These two distinguish a test table's id column from a feature.
    counter_indices: Collection[int]  # the columns that hold consecutive integers
    first_feature_range: tuple[float, float]
    profile: Profile | None = None  # the training distribution, with which a test table is compared

    @property
    def features(self) -> list[Feature]:
        return [column.feature for column in self.columns]

    @property
    def feature_indices(self) -> list[int]:
        return [column.column_index for column in self.columns]

    def get_header_name(self, column_index: int) -> str:
        return self.layout.column_names[column_index] if self.layout.column_names else ""

    def get_column_name(self, column_index: int) -> str:
        return format_column_name(self.get_header_name(column_index), column_index)

    def exclude(self, column_index: int, reason: Exclusion) -> Schema:
        """Return the schema in which this column is excluded for `reason`."""
        columns = [column for column in self.columns if column.column_index != column_index]
        return replace(self, columns=columns, exclusions={**self.exclusions, column_index: reason})
