"""Distinguishing a header or a metadata row from a data row, by the rows below it."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from enum import Enum, auto
from typing import Sequence

from tabular.cells import (
    MISSING_MARKERS,
    NUMERIC_MISSING_MARKERS,
    fold_case,
    is_number,
    parse_number_candidates,
)

TARGET_NAMES = ("label", "class", "target")
MAX_INSPECTED_COLUMNS = 40  # bounds the time for a wide table

Cells = Sequence[str]


class Evidence(Enum):
    """How a cell compares with the column below it."""

    NAME = auto()  # text that does not belong in the column
    ATYPICAL_NUMBER = auto()
    KNOWN_CATEGORY = auto()  # text that occurs again below
    TYPICAL_VALUE = auto()  # a missing value, or a number like those below
    NONE = auto()


def is_header(row: Cells, rows_below: Sequence[Cells]) -> bool | None:
    """Return whether `row` holds column names, or None if `rows_below` leave that undecided."""
    numbers = [_parse_smallest_value(cell) for cell in row if is_number(cell)]
    is_increasing = all(left < right for left, right in zip(numbers, numbers[1:]))
    if not is_increasing and 2 * len(numbers) > len(row):
        return False
    if not rows_below:
        return not numbers
    if row in rows_below and not numbers:  # concatenated files repeat their header
        other_rows = [other for other in rows_below if other != row]
        if len(row) > 1 and _classify_cells(row, other_rows) == [Evidence.NAME] * len(row):
            return True

    counts = Counter(_classify_cells(row[:MAX_INSPECTED_COLUMNS], rows_below))
    name_count = counts[Evidence.NAME]
    known_count = counts[Evidence.KNOWN_CATEGORY]
    header_votes = name_count + counts[Evidence.ATYPICAL_NUMBER]
    data_votes = known_count + counts[Evidence.TYPICAL_VALUE]
    if not numbers:
        if _count_names_above_numbers(row, rows_below) > max(data_votes - 1, 0):
            return True
        if header_votes > 2 * data_votes:
            return True
        if data_votes >= max(header_votes, 1) or any(map(_is_mistyped_number, row)):
            return False
        return None
    if name_count > max(len(numbers), data_votes, 1):  # mostly names, as in x,y,2020
        return True
    if not known_count and not is_increasing and name_count >= len(numbers):  # 2,call,1,call
        return None
    if known_count or not is_increasing:
        return False

    # Numbers are column names only if they increase, like years or pandas' 0,1,2.
    is_range = len(numbers) > 1 and numbers == list(range(len(numbers)))
    if is_range and len(numbers) == len(row):
        if header_votes > data_votes or (header_votes and len(row) > 5):
            return True
        return None if header_votes or len(row) > 2 else False
    if name_count:
        return True if header_votes > data_votes else None
    if header_votes <= data_votes:
        return False
    if len(numbers) > 3 or (len(numbers) > 1 and numbers[0] > 1000):  # like years
        return True
    return None if is_range else False


def is_unambiguous_header(row: Cells, rows_below: Sequence[Cells]) -> bool:
    """A stricter `is_header` for a test table, whose first row may have new categories or typos."""
    number_count = sum(map(is_number, row))
    if 0 < number_count < len(row):
        return False
    if not number_count and rows_below and not _count_names_above_numbers(row, rows_below):
        return False
    return bool(is_header(row, rows_below))


def is_units_row(row: Cells, rows_below: Sequence[Cells]) -> bool:
    """Return whether a row under the header is like `cm,kg,` or `-,-,`."""
    if len(row) > 2 and not "".join(row).strip("-"):
        return True
    if any(is_number(cell) or _is_mistyped_number(cell) for cell in row):
        return False
    if not _count_names_above_numbers(row, rows_below):
        return False
    return Evidence.KNOWN_CATEGORY not in _classify_cells(row, rows_below)


def is_metadata_row(row: Cells, rows_below: Sequence[Cells], min_name_count: int) -> bool:
    """Return whether a row under the header describes the columns: types, roles or questions.

    None of its cells is like the column below, and most are unlike it: text that never occurs
    again where values repeat, or an empty cell in a column that has no other.
    """
    if any(map(is_number, row)):
        return False
    row = row[:MAX_INSPECTED_COLUMNS]
    counts = Counter(_classify_cells(row, rows_below))
    if counts[Evidence.KNOWN_CATEGORY] or counts[Evidence.TYPICAL_VALUE]:
        return False
    empty_count = sum(not cell and all(column) for cell, column in zip(row, zip(*rows_below)))
    name_count = counts[Evidence.NAME]
    return name_count >= min_name_count and 2 * (name_count + empty_count) > len(row)


def _count_names_above_numbers(row: Cells, rows_below: Sequence[Cells]) -> int:
    return sum(
        bool(_sample_numbers(column)) and _classify_cell(cell, column) is Evidence.NAME
        for cell, column in zip(row[:MAX_INSPECTED_COLUMNS], zip(*rows_below))
    )


def _classify_cells(row: Cells, rows_below: Sequence[Cells]) -> list[Evidence]:
    return [_classify_cell(cell, column) for cell, column in zip(row, zip(*rows_below))]


def _classify_cell(cell: str, column: Cells) -> Evidence:
    if not cell:
        return Evidence.NONE
    numbers = _sample_numbers(column)
    if cell in (NUMERIC_MISSING_MARKERS if numbers else MISSING_MARKERS):
        return Evidence.TYPICAL_VALUE
    if numbers and is_number(cell):
        is_atypical = _is_atypical_number(cell, numbers)
        return Evidence.ATYPICAL_NUMBER if is_atypical else Evidence.TYPICAL_VALUE
    if cell in column:
        return Evidence.KNOWN_CATEGORY
    if numbers:
        return Evidence.NONE if _is_mistyped_number(cell) else Evidence.NAME
    if not re.search("[0-9]", cell) and all(re.search("[0-9]", other) for other in column):
        return Evidence.NAME  # above dates, codes or `5 mm`
    # New text is evidence only in a column whose values mostly repeat.
    singleton_count = list(Counter(column).values()).count(1)
    values_repeat = len(column) >= 4 and singleton_count <= len(column) / 5
    return Evidence.NAME if values_repeat or fold_case(cell) in TARGET_NAMES else Evidence.NONE


def _sample_numbers(column: Cells) -> list[float]:
    """Return the first values of a mostly numeric column, or [] for any other column."""
    cells = list(itertools.islice((cell for cell in column if cell not in MISSING_MARKERS), 30))
    candidates = filter(None, map(parse_number_candidates, cells))
    numbers = [min(values.values(), key=abs) for values in candidates]
    return numbers if 2 * len(numbers) >= len(cells) else []


def _is_atypical_number(cell: str, numbers: Sequence[float]) -> bool:
    """Return whether `cell` is an integer above fractions, or far outside their range."""
    fraction_count = sum(value % 1 != 0 for value in numbers)
    if cell.isdecimal() and fraction_count > max(1, 0.6 * len(numbers)):
        return True
    minimum = min(numbers)
    maximum = max(numbers)
    margin = maximum - minimum if len(numbers) >= 4 else 10 * max(-minimum, maximum)
    return not minimum - margin <= _parse_smallest_value(cell) <= maximum + margin


def _is_mistyped_number(cell: str) -> bool:
    """Return whether `cell` is like `5.1o`."""
    return re.fullmatch(r"[-+.]?[0-9][-+.,0-9]*[^0-9]?[.0-9]*", cell) is not None


def _parse_smallest_value(cell: str) -> float:
    return min(parse_number_candidates(cell).values(), key=abs)
