"""Recognising and parsing numeric columns, with their units and separators."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

import numpy as np

from tabular.cells import (
    NUMERIC_MISSING_MARKERS,
    UNICODE_MINUS,
    format_number,
    is_number,
    parse_number_candidates,
    quote_cell,
)
from tabular.raw_table import NUMBER_CODE, Column, RawTable
from utils import Array

CURRENCY = (  # Unicode's currency symbols, and prefixed dollars such as R$
    r"[A-Z]{0,2}\$|[¢-¥\u058f\u060b\u07fe\u07ff\u09f2\u09f3\u09fb\u0af1\u0bf9\u0e3f\u17db"
    r"\u20a0-\u20cf\ua838\ufdfc\ufe69\uff04\uffe0\uffe1\uffe5\uffe6]"
)
UNIT = rf"{CURRENCY}|%|(?<=[0-9]) ?[°/a-zA-Z]+$"
SPACED_THOUSANDS = re.compile(
    rf"[-+{UNICODE_MINUS}]?[1-9][0-9]{{0,2}}(?:[\s'’][0-9]{{3}})+(?:[.,][0-9]+)?"
)
PARENTHESIZED = re.compile(r"\([0-9.,\s'’]+\)")
AMOUNT = rf"-?(?:{CURRENCY})?[.,]?[0-9][0-9.,]*"
QUALIFIED_NUMBER = rf"[<>≤≥~]=? ?{AMOUNT}|{AMOUNT} ?(?:[kKmMB]|bn)"  # like <0.3 or 350K
MAX_LEVELS = 20  # a column with more distinct numbers is not an ordinal scale like 0, 1, 2, 3+


class NumberFormat(NamedTuple):
    """How a file writes its numbers."""

    decimal_separator: str = ""  # empty if no cell determines it
    has_thousands_separator: bool = False  # whether the other of "." and "," is known to be one


class _TextCell(NamedTuple):
    """One distinct text of a numeric column."""

    column: Column
    code: int
    text: str
    candidates: dict[str, float]


def is_numeric(column: Column, strict: bool = False) -> bool:
    """Return whether `column` holds numbers, as opposed to categories such as 0, 1, 2, 3+.

    Unless `strict`, that includes numbers with units, and with invalid cells that
    `parse_numeric_columns` reports.
    """
    if column.is_declared_categorical or column.codes is None:
        return not column.is_declared_categorical
    if strict and find_unit(column):
        return False
    texts = strip_unit(column)
    counts = column.count_texts()
    is_numeral = np.array([is_number(text) for text in texts])
    is_text = np.array([text not in NUMERIC_MISSING_MARKERS for text in texts]) & ~is_numeral
    plain_numbers = column.numbers[column.codes == NUMBER_CODE]
    number_count = len(plain_numbers) + counts[is_numeral].sum()
    text_count = counts[is_text].sum()
    if not text_count:
        return bool(number_count)
    if strict:
        return False

    distinct_number_count = len(np.unique(plain_numbers)) + is_numeral.sum()
    distinct_text_count = np.count_nonzero(counts[is_text])
    cell_count = number_count + text_count
    if distinct_number_count + distinct_text_count > min(MAX_LEVELS, max(5, cell_count / 2)):
        if all(re.fullmatch(QUALIFIED_NUMBER, texts[code]) for code in np.flatnonzero(is_text)):
            return True
    if text_count >= number_count:
        return False
    if column.header_name in texts:  # concatenated files repeat their header
        return True
    text_fraction = text_count / cell_count
    is_ordinal = (
        distinct_number_count <= MAX_LEVELS
        and text_count >= 2 * distinct_text_count
        and (text_count > 2 or text_fraction >= 0.05)
    )
    is_alphanumeric_code = distinct_text_count > 2 and text_fraction > 0.1  # 113803, PC 17599
    return not (is_ordinal or is_alphanumeric_code)


def estimate_values(column: Column) -> Array:
    """Return the values without validating them: NaN for text, either value for `1,200`."""
    if column.codes is None:
        return column.numbers.astype(np.float64, copy=False)
    text_values = [
        next(iter(parse_number_candidates(text).values()), np.nan) for text in strip_unit(column)
    ]
    return _merge_values(column, np.append(text_values, np.nan))


def parse_numeric_columns(
    table: RawTable, columns: Sequence[Column], default_format: NumberFormat, remedy: str
) -> tuple[dict[int, Array], NumberFormat]:
    """Return the values of the `columns` that have text, by index, and the file's number format.

    A missing value is NaN. `default_format` applies if no cell determines the decimal separator.
    `remedy` ends the error about a cell that is not a number.
    """
    columns = [column for column in columns if column.codes is not None]
    cells = [
        _TextCell(column, code, text, parse_number_candidates(text))
        for column in columns
        for code, (text, count) in enumerate(zip(strip_unit(column), column.count_texts()))
        if count and text not in NUMERIC_MISSING_MARKERS
    ]
    number_format = _infer_number_format(table, cells, remedy)
    if not number_format.decimal_separator:
        number_format = default_format

    # In $1,200 and £1,200, the comma separates thousands.
    money_indices = {column.index for column in columns if find_unit(column)[-1:] in ("$", "£")}
    decimal_comma_indices = {
        column.index for column in columns if _implies_decimal_comma(table, column)
    }
    text_values = {column.index: np.full(len(column.texts) + 1, np.nan) for column in columns}
    for column, code, text, candidates in cells:
        if len(set(candidates.values())) == 1:
            text_values[column.index][code] = next(iter(candidates.values()))
            continue
        separator = "," if "," in text else "."  # the cell is like 1,200 or 1.200
        default_separator = separator if column.index in decimal_comma_indices else "."
        decimal_separator = number_format.decimal_separator or default_separator
        is_money = separator == "," and column.index in money_indices
        if decimal_separator != separator and not (
            number_format.has_thousands_separator or is_money
        ):
            values = " or ".join(map(format_number, sorted(candidates.values())))
            message = (
                f"{quote_cell(text)} is ambiguous: it could be {values}; "
                "save the numbers with a decimal point and no thousands separator"
            )
            raise table.make_cell_error(column, column.get_codes() == code, message)
        text_values[column.index][code] = candidates[decimal_separator]
    parsed = {column.index: _merge_values(column, text_values[column.index]) for column in columns}
    return parsed, number_format


def _merge_values(column: Column, text_values: Array) -> Array:
    """`text_values` has a value for each of the column's texts, and a last one that is unused."""
    codes = column.get_codes()
    return np.where(codes == NUMBER_CODE, column.numbers, text_values[codes])


def _infer_number_format(table: RawTable, cells: Sequence[_TextCell], remedy: str) -> NumberFormat:
    """Raise InputError at the first cell that is not a number, or contradicts an earlier one."""
    decimal_separator = ""
    has_thousands_separator = False
    for column, code, text, candidates in cells:
        if not candidates:
            is_invalid = column.get_codes() == code
            message = f"{quote_cell(text)} is not a number, but the column is numeric; {remedy}"
            if is_invalid[0] and not table.layout.column_names:
                message += " (if this line is a header: --header yes)"
            raise table.make_cell_error(column, is_invalid, message)
        if len(candidates) == 1:
            (separator,) = candidates
            if decimal_separator not in ("", separator):
                message = (
                    f"{quote_cell(text)} is ambiguous, as other numbers have the decimal "
                    f"separator {decimal_separator!r}; use one separator throughout"
                )
                raise table.make_cell_error(column, column.get_codes() == code, message)
            decimal_separator = separator
            # Beside decimal points, a comma separates thousands. The converse needs a 1.200,5.
            has_thousands_separator = has_thousands_separator or separator == "." or "." in text
    return NumberFormat(decimal_separator, has_thousands_separator)


def _implies_decimal_comma(table: RawTable, column: Column) -> bool:
    """Semicolons imply decimal commas, except in a column such as 950 and 1,200."""
    if table.layout.delimiter != ";" or NUMBER_CODE in column.get_codes():
        return False
    return all("," in text for text in column.texts if text not in NUMERIC_MISSING_MARKERS)


def find_unit(column: Column) -> str:
    """Return the unit that all of the column's numbers have, as in $5, 5% or 5 mm, or ""."""
    if column.codes is None:
        return ""
    pairs = zip(column.texts, strip_unit(column))
    units = (re.search(UNIT, text) for text, stripped in pairs if text != stripped)
    return next((unit[0].strip() for unit in units if unit), "")


def strip_unit(column: Column) -> list[str]:
    """Return the column's texts in plain notation, without their unit if they all share one."""
    texts = [_normalize_notation(text) for text in column.texts]
    present = [text for text in texts if text not in NUMERIC_MISSING_MARKERS]
    unit = re.search(UNIT, present[0]) if present else None
    if not unit or NUMBER_CODE in column.get_codes():
        return texts
    if any(unit[0] not in text for text in present):
        return texts
    stripped = {}
    for text in present:
        number = _normalize_notation(text.replace(unit[0], "", 1).strip())
        stripped[text] = "0" if number == "-" else number  # accounting notation: `$ -` is zero
        if not is_number(stripped[text]):
            return texts
    return [stripped.get(text, text) for text in texts]


def _normalize_notation(text: str) -> str:
    """Remove spaces between thousands, and rewrite the accounting notation (350) as -350."""
    if PARENTHESIZED.fullmatch(text):
        text = "-" + text[1:-1].strip()
    return re.sub(r"[\s'’]", "", text) if SPACED_THOUSANDS.fullmatch(text) else text
