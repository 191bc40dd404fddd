"""The result of the reading stage: a file's layout, and its columns before they have types.

A column stores plain numbers as floats and every other cell as an index into its distinct texts,
so a category is stored once however often it occurs.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Collection, Mapping, NamedTuple, Sequence

import numpy as np

from toolkit.errors import InputError
from utils import Array

NUMBER_CODE = -1  # the code of a cell that is stored as a float


class SkipReason(Enum):
    TITLE = auto()
    COMMENT = auto()
    UNITS = auto()
    METADATA = auto()
    EMPTY = auto()
    SUMMARY = auto()
    MISSING_TARGET = auto()


class SkippedLines(NamedTuple):
    reason: SkipReason
    line_numbers: Sequence[int]


@dataclass(frozen=True)
class Layout:
    """What a file's first lines, or its declarations, say about the rows."""

    column_count: int
    column_names: Sequence[str] = ()  # empty if there is no header
    delimiter: str = ","
    first_data_line: int = 1
    header_line: int | None = None
    skipped: Sequence[SkippedLines] = ()  # above the data
    metadata_rows: Sequence[Sequence[str]] = ()  # the cells of the skipped rows under the header
    categorical_indices: Collection[int] = ()  # declared by the file or by the user
    date_patterns: Mapping[int, str] = field(default_factory=dict)  # declared, by column index


def format_column_name(header_name: str, index: int) -> str:
    return header_name or f"column {index + 1}"


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    header_name: str  # empty if it has none
    numbers: Array  # valid where the code is NUMBER_CODE
    codes: Array | None  # each cell's index in `texts`; None if all cells are numbers
    texts: Sequence[str]
    is_declared_categorical: bool = False  # then NA is a category, not a missing value
    padded_length: int = 0  # of its numbers, if some have leading zeros like 01234
    date_pattern: str = ""  # a regular expression for its declared date format

    @property
    def name(self) -> str:
        return format_column_name(self.header_name, self.index)

    def get_codes(self) -> Array:
        """Return `codes`, also for a column of only numbers."""
        if self.codes is None:
            return np.full(len(self.numbers), NUMBER_CODE, np.int32)
        return self.codes

    def count_texts(self) -> Array:
        """Return the number of cells that hold each of `texts`."""
        codes = np.empty(0, int) if self.codes is None else self.codes
        return np.bincount(codes + 1, minlength=len(self.texts) + 1)[1:]

    def select_rows(self, rows: Array, numbers: Array) -> Column:
        """Return the column with only `rows`. `numbers` must equal `self.numbers[rows]`."""
        if self.codes is None:
            return replace(self, numbers=numbers)
        codes = self.codes[rows]
        is_used = replace(self, codes=codes).count_texts() > 0
        new_codes = np.append(is_used.cumsum() - 1, NUMBER_CODE).astype(np.int32)[codes]
        texts = list(itertools.compress(self.texts, is_used))
        return replace(self, numbers=numbers, codes=new_codes if texts else None, texts=texts)


@dataclass(frozen=True, eq=False)
class RawTable:
    path: str
    layout: Layout
    numbers: Array  # (n_rows, n_columns); each column's `numbers` is a view of it
    columns: Sequence[Column]
    line_numbers: Array  # of each row's first line
    skipped: Sequence[SkippedLines] = ()

    def drop_rows(self, is_dropped: Array, reason: SkipReason) -> RawTable:
        """Return the table without the rows of the mask `is_dropped`, which count as skipped."""
        if not is_dropped.any():
            return self
        rows = ~is_dropped
        numbers = self.numbers[rows]
        columns = [
            column.select_rows(rows, values) for column, values in zip(self.columns, numbers.T)
        ]
        skipped = (*self.skipped, SkippedLines(reason, self.line_numbers[is_dropped].tolist()))
        return RawTable(self.path, self.layout, numbers, columns, self.line_numbers[rows], skipped)

    def make_cell_error(self, column: Column, is_invalid: Array, message: str) -> InputError:
        """Return an error at the first cell of `column` where the mask `is_invalid` is true."""
        line_number = self.line_numbers[np.argmax(is_invalid)]
        name = f" ({column.header_name})" if column.header_name else ""
        return InputError(
            f"{self.path}, line {line_number}, column {column.index + 1}{name}: {message}"
        )
