"""Encoding a column's cells as indices of categories."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from tabular.cells import (
    MISSING_MARKERS,
    format_number,
    index_normalized_categories,
    normalize_category,
    normalize_unicode,
    parse_number,
)
from tabular.raw_table import NUMBER_CODE, Column
from utils import Array

MISSING_CATEGORY = ""  # sorts first
UNKNOWN_CATEGORY = -1


class Categorical(NamedTuple):
    codes: Array  # each cell's index in `categories`
    categories: list[str]  # sorted


def encode_categories(column: Column) -> Categorical:
    """Return the column as categories. Equal numbers, such as 2 and 2.0, are one category."""
    codes = column.get_codes().copy()
    is_number = codes == NUMBER_CODE
    values, inverse = np.unique(column.numbers[is_number], return_inverse=True)
    codes[is_number] = len(column.texts) + inverse
    markers = get_missing_markers(column)
    texts = [MISSING_CATEGORY if text in markers else _normalize(text) for text in column.texts]
    texts += [format_number(value).zfill(column.padded_length) for value in values.tolist()]
    categories = sorted({texts[code] for code in np.flatnonzero(np.bincount(codes)).tolist()})
    indices = {category: index for index, category in enumerate(categories)}
    new_codes = np.array([indices.get(text, UNKNOWN_CATEGORY) for text in texts], np.int32)
    return Categorical(new_codes[codes], categories)


def match_categories(categories: Sequence[str], known_categories: Sequence[str]) -> Array:
    """Return each category's index in `known_categories`, or UNKNOWN_CATEGORY.

    With no exact match, one that differs only in case or leading zeros is accepted.
    """
    exact = {category: index for index, category in enumerate(known_categories)}
    similar = index_normalized_categories(known_categories)
    return np.array(
        [
            exact.get(category, similar.get(normalize_category(category), UNKNOWN_CATEGORY))
            for category in categories
        ]
    )


def get_missing_markers(column: Column) -> frozenset[str]:
    return frozenset(["", "?"]) if column.is_declared_categorical else MISSING_MARKERS


def is_zero_padded_code(column: Column) -> bool:
    """Return whether the numbers are like postcodes: some have leading zeros, and they repeat."""
    if not column.padded_length:
        return False
    return 2 * len(encode_categories(column).categories) <= len(column.numbers)


def _normalize(text: str) -> str:
    value = parse_number(text)
    return normalize_unicode(" ".join(text.split())) if value is None else format_number(value)
