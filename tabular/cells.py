"""Parsing and normalising one cell: a missing value, a number or a category."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from typing import Pattern, Sequence

MISSING_MARKERS = frozenset(
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"]
)
NUMERIC_MISSING_MARKERS = MISSING_MARKERS.union(  # in a categorical column, these are categories
    "- -- . na NAN None none n.a. N.A. n.a NaT".split(),
    "#DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #ERROR!".split(),
    [sign + text for sign in ("", "-", "+") for text in ("inf", "Inf", "INF", "Infinity", "∞")],
)
UNICODE_MINUS = "\u2212"


def _compile_number_pattern(decimal_separator: str, thousands_separator: str) -> Pattern[str]:
    integer = f"(?:[0-9]+|[1-9][0-9]?[0-9]?(?:[{thousands_separator}][0-9][0-9][0-9])+)"
    fraction = rf"[{decimal_separator}][0-9]+"
    return re.compile(rf"[-+]?(?:{integer}(?:{fraction}|\.)?|{fraction})(?:[eE][-+]?[0-9]{{1,3}})?")


_NUMBER_STYLES = [
    (decimal, thousands, _compile_number_pattern(decimal, thousands))
    for decimal, thousands in (".,", ",.")
]


def parse_number_candidates(cell: str) -> dict[str, float]:
    """Return the values that `cell` can have, by decimal separator.

    `2.5` gives {".": 2.5}, `1,200` gives {".": 1200, ",": 1.2}, and text gives {}.
    """
    candidates = {}
    cell = cell.replace(UNICODE_MINUS, "-")
    for decimal_separator, thousands_separator, pattern in _NUMBER_STYLES:
        if pattern.fullmatch(cell):
            value = float(cell.replace(thousands_separator, "").replace(decimal_separator, "."))
            if math.isfinite(value):
                candidates[decimal_separator] = value
    return candidates


def is_number(cell: str) -> bool:
    return bool(parse_number_candidates(cell))


def parse_unambiguous_number(cell: str) -> float | None:
    """Return the value of `cell`, or None unless it has exactly one."""
    values = set(parse_number_candidates(cell).values())
    return values.pop() if len(values) == 1 else None


def parse_number(cell: str) -> float | None:
    """Like `parse_unambiguous_number`, except that the point in `1.200` is a decimal point."""
    if "," in cell:
        return parse_unambiguous_number(cell)
    return parse_number_candidates(cell).get(".")


def format_number(value: float) -> str:
    """Return the shortest text for `value`: 3 for 3.0."""
    text = repr(float(value))
    return text[:-2] if text.endswith(".0") else text


def quote_cell(cell: str) -> str:
    """Return the start of `cell` for an error message, with U+FFFD for undecodable bytes."""
    return repr(cell[:40].encode("utf-8", "surrogateescape").decode("utf-8", "replace"))


def normalize_unicode(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def fold_case(text: str) -> str:
    return normalize_unicode(text).casefold()


def normalize_category(category: str) -> str:
    """Remove what a spreadsheet may change: letter case and leading zeros."""
    return re.sub("^0+(?=[0-9])", "", fold_case(category))


def index_normalized_categories(categories: Sequence[str]) -> dict[str, int]:
    """Map each normalised category to its index, unless several categories share that form."""
    keys = [normalize_category(category) for category in categories]
    counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if counts[key] == 1}
