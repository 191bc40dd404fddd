"""Selecting columns, choosing the default target, and excluding columns that are no features."""

from __future__ import annotations

import re
from collections import Counter
from enum import Enum
from typing import Collection, Sequence

import numpy as np

from tabular.categorical_columns import MISSING_CATEGORY, encode_categories
from tabular.cells import fold_case
from tabular.header_row import TARGET_NAMES
from tabular.numeric_columns import is_numeric
from tabular.options import ColumnSelector
from tabular.raw_table import Column, Layout, RawTable
from toolkit.errors import InputError
from toolkit.terminal import format_list
from utils import Array

ENTITY = (
    "(?:row|record|case|sample|serial|sl|sr|s|roll|code|order|invoice|account|member|user|customer"
    "|passenger|patient|student|employee|emp)"
)
ID_NAME = (
    rf"(?:.* )?id(?: .*)?|index|idx|row ?(?:names)?|no|unnamed 0|(?:.* )?{ENTITY} ?(?:id|no|number)"
)


class Exclusion(Enum):
    """Why a column is not a feature. The values are for display."""

    DROPPED = "by --drop"
    EMPTY = "empty"
    ROW_NAMES = "row names"
    COUNTER = "a counter"
    IDENTIFIER = "an id"
    FREE_TEXT = "free text"
    GROUPS = "it groups the folds"


def find_column(path: str, layout: Layout, selector: ColumnSelector) -> int:
    """Return the index of a column, by its exact name, its name in any case, or its position."""
    if isinstance(selector, int):
        return selector
    for normalize in (str, fold_case):
        matches = [
            index
            for index, name in enumerate(layout.column_names)
            if normalize(name) == normalize(selector)
        ]
        if len(matches) == 1:
            return matches[0]
    if selector.isdecimal() and 1 <= int(selector) <= layout.column_count:
        return int(selector) - 1
    names = f", or one of {format_list(layout.column_names, 20)}" if layout.column_names else ""
    raise InputError(
        f"{path} has {len(matches) or 'no'} columns named {selector!r}: "
        f"give a position from 1 to {layout.column_count}{names}"
    )


def make_selectors(layout: Layout) -> list[str]:
    """Return, for each column, a command-line argument that `find_column` resolves to it."""
    name_counts = Counter(layout.column_names)
    selectors = []
    for index, name in enumerate(layout.column_names or [""] * layout.column_count):
        selector = name
        if not name or name_counts[name] > 1 or name.startswith("-") or not name.isprintable():
            selector = str(index + 1)
            while selector in name_counts:  # a name takes precedence, but 03 is also position 3
                selector = "0" + selector
        selectors.append(selector)
    return selectors


def is_id_name(name: str) -> bool:
    tokens = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()
    return bool(re.fullmatch("#|[A-Z]ID", name) or re.fullmatch(ID_NAME, tokens))


def choose_default_target(
    layout: Layout, test_names: Sequence[str], ineligible: Collection[int], label_first: bool
) -> int:
    """Return the index of the column to predict if the user names none."""
    names = layout.column_names
    indices = [index for index in range(layout.column_count) if index not in ineligible]
    if not indices:
        raise InputError("--drop leaves no column")
    if names:
        non_ids = [i for i in indices if not is_id_name(names[i]) and (i > 0 or names[0])]
        indices = non_ids or indices
        training_keys = {*map(fold_case, names)}
        test_keys = {*map(fold_case, test_names)}
        absent = [index for index in indices if fold_case(names[index]) not in test_keys]
        extra_names = [name for name in test_names if name and fold_case(name) not in training_keys]
        if test_names and len(absent) == 1 and all(map(is_id_name, extra_names)):
            return absent[0]
        if fold_case(names[indices[0]]) in TARGET_NAMES:
            return indices[0]
    return indices[0] if label_first else indices[-1]


def is_counter(values: Array) -> bool:
    """Return whether `values` are like 7, 8, 9, ..., or a permutation of 0 or 1 to n."""
    if len(values) < 5 or not _are_distinct_integers(values[:50]):
        return False
    values = values.astype(np.float64)
    if (np.diff(values) == 1).all():
        return True
    has_full_range = values.min() in (0, 1) and values.max() - values.min() == len(values) - 1
    return len(values) >= 20 and has_full_range and _are_distinct_integers(values)


def is_possible_id(column: Column) -> bool:
    """Return whether the numbers are distinct integers that increase, or are the first column."""
    values = column.numbers[:5000]
    if column.codes is not None or len(values) < 50:
        return False
    if column.index > 0 and not (values[:-1] < values[1:]).all():
        return False
    return _are_distinct_integers(values)


def _are_distinct_integers(values: Array) -> bool:
    return bool((values == np.floor(values)).all()) and len(np.unique(values)) == len(values)


def find_exclusion(table: RawTable, column: Column) -> Exclusion | None:
    """Return why `column` is useless as a feature, or None."""
    has_id_name = bool(column.header_name) and is_id_name(column.header_name)
    # R and pandas write row names first, under an empty column name.
    is_row_names = bool(table.layout.column_names) and column.index == 0 and not column.header_name
    if column.codes is None:
        if is_counter(column.numbers):
            if is_row_names:
                return Exclusion.ROW_NAMES
            if has_id_name or column.numbers.min() in (0, 1):  # unlike consecutive years
                return Exclusion.COUNTER
        if not (has_id_name or is_row_names):
            return None

    codes, categories = encode_categories(column)
    present_count = len(codes)
    distinct_count = len(categories)
    if categories[0] == MISSING_CATEGORY:
        present_count = int(np.count_nonzero(codes))
        distinct_count -= 1
    if not present_count:
        return Exclusion.EMPTY
    has_fractions = any(re.fullmatch(r"-?\d+\.\d+", category) for category in categories[:100])
    if distinct_count >= 0.9 * len(codes) and not has_fractions:  # a few ids may be duplicated
        if has_id_name:
            return Exclusion.IDENTIFIER
        if is_row_names:
            return Exclusion.ROW_NAMES
    if distinct_count > max(5, present_count / 2) and not is_numeric(column):
        return Exclusion.FREE_TEXT
    return None
