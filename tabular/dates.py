"""Recognising and parsing dates, as days since 1970, and times of day, as hours."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Iterator, Mapping, NamedTuple, Pattern, Sequence

import numpy as np

from tabular.categorical_columns import Categorical, encode_categories
from tabular.cells import NUMERIC_MISSING_MARKERS, quote_cell
from tabular.raw_table import Column, RawTable
from toolkit.errors import InputError
from utils import Array


class DateOrder(Enum):
    UNSPECIFIED = auto()  # of a format: it is unambiguous; of a file: no cell determines it
    DAY_FIRST = auto()
    MONTH_FIRST = auto()


class DateFormat(NamedTuple):
    """The conventions of one column, which a test table's column inherits."""

    pattern: str = ""  # a regular expression, if the file declares the format
    first_year: int | None = None  # of the 100 years in which a two-digit year lies
    utc_offset: int | None = None  # in minutes; times with another offset are converted to it


class DateColumn(NamedTuple):
    days: Array  # since 1970; NaN for a missing value
    date_format: DateFormat


EPOCH = datetime(1970, 1, 1)
POSIX_FIRST_YEAR = 1969
MINUTES_PER_DAY = 24 * 60
MONTH_NAMES = (
    "january february march april may june july august september october november december"
).split()
FLAGS = re.IGNORECASE | re.ASCII
YEAR = r"(?P<year>\d{4}|\d\d)"
MONTH = r"(?P<month>\d\d?)"
MONTH_NAME = r"(?P<month>[a-z]{3,9})\.?"
DAY = r"(?P<day>\d\d?)"
SECOND = r"(?P<second>\d\d(?:\.\d+)?)"
MERIDIEM = r"(?P<meridiem>[ap]m)"
ZONE = r"(?P<zone>Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)"
TIME = rf"(?:(?:,? |T)(?P<hour>\d\d?):?(?P<minute>\d\d)(?::?{SECOND})? ?{MERIDIEM}? ?{ZONE}?)?"
TIME_OF_DAY = re.compile(rf"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::{SECOND})? ?{MERIDIEM}?", FLAGS)
DATE_PATTERNS = [
    (order, re.compile(date + TIME, FLAGS))
    for order, date in (
        (DateOrder.UNSPECIFIED, rf"(?P<year>[12]\d{{3}})([-/.]){MONTH}\2{DAY}"),  # 2021-03-04
        (DateOrder.UNSPECIFIED, r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)"),  # 20210304
        (DateOrder.UNSPECIFIED, r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)"),  # 2021-03
        (DateOrder.UNSPECIFIED, rf"{DAY}\.?[- /]?{MONTH_NAME}[- /]?{YEAR}"),  # 4-Mar-21
        (DateOrder.UNSPECIFIED, rf"{MONTH_NAME}[- ](?:{DAY},? )?(?P<year>\d{{4}})"),  # May 4, 2021
        (DateOrder.DAY_FIRST, rf"{DAY}([-/]){MONTH}\2{YEAR}"),  # 4/3/21
        (DateOrder.DAY_FIRST, rf"(?=\d\d\.\d\d|.*\.\d{{4}}){DAY}\.{MONTH}\.{YEAR}"),  # 4.3.2021
        (DateOrder.MONTH_FIRST, rf"{MONTH}([-/]){DAY}\2{YEAR}"),  # 3/4/21
    )
]
JAVA_DATE_FIELDS = {  # the letters of SimpleDateFormat, which ARFF uses
    "y": YEAR,
    "M": r"(?P<month>\d\d?|[a-z]{3,9})",
    "d": DAY,
    "H": r"(?P<hour>\d\d?)",
    "h": r"(?P<hour>\d\d?)",
    "m": r"(?P<minute>\d\d?)",
    "s": r"(?P<second>\d\d?)",
    "S": r"(?P<millisecond>\d{1,3})",
    "a": MERIDIEM,
    "E": "[a-z]+",
    "z": ZONE,
    "Z": ZONE,
    "X": ZONE,
}

Patterns = Sequence["tuple[DateOrder, Pattern[str]]"]


def translate_date_format(java_format: str) -> str:
    """Return a regular expression for an ARFF date format such as yy-MM-dd."""
    parts = []
    for token in re.finditer(r"'([^']*)'|([a-zA-Z])\2*|.", java_format):
        letter = token[2]
        if not letter:
            parts.append(re.escape(token[1] or token[0]))
        elif letter in JAVA_DATE_FIELDS and JAVA_DATE_FIELDS[letter] not in parts:
            parts.append(JAVA_DATE_FIELDS[letter])
        else:
            raise InputError(f"{token[0]} in the date format {java_format!r} is not supported")
    pattern = "".join(parts)
    try:
        re.compile(pattern)
    except re.error:  # two letters for one field, such as H and h
        raise InputError(f"the date format {java_format!r} is not supported") from None
    return pattern


def is_date_column(column: Column) -> bool:
    """Return whether most values are dates. Integers like 20210304 must all be."""
    if column.is_declared_categorical:
        return False
    if column.codes is None and not column.date_pattern and not 19e6 < column.numbers[0] < 21e6:
        return False
    texts = _list_distinct_texts(column)
    if column.date_pattern:
        return bool(texts) and "year" in re.compile(column.date_pattern).groupindex
    sample = texts[:: 1 + len(texts) // 200]
    date_count = sum(bool(_parse_candidates(text, DATE_PATTERNS)) for text in sample)
    if all(text.isdecimal() for text in sample):
        return date_count == len(sample) >= 5
    return date_count > 0.75 * len(sample)


def is_time_column(column: Column) -> bool:
    """Return whether most values are times of day, and none is a duration such as 45:10."""
    if column.is_declared_categorical or not any(":" in text for text in column.texts):
        return False
    texts = _list_distinct_texts(column)
    matches = filter(None, map(TIME_OF_DAY.fullmatch, texts))
    hours = [_compute_hours(match.groupdict("")) for match in matches]
    return len(hours) > 0.75 * len(texts) and max(hours) <= 24


def _list_distinct_texts(column: Column) -> list[str]:
    categories = encode_categories(column).categories
    return [text for text in categories if text not in NUMERIC_MISSING_MARKERS]


def parse_time_column(table: RawTable, column: Column) -> Array:
    """Return the hours since midnight, with NaN for a missing value."""
    codes, texts = encode_categories(column)
    hours = np.full(len(texts), np.nan)
    for code, text in enumerate(texts):
        match = TIME_OF_DAY.fullmatch(text)
        if match:
            hours[code] = _compute_hours(match.groupdict(""))
        elif text not in NUMERIC_MISSING_MARKERS:
            message = (
                f"{quote_cell(text)} is not a time of day like the others; write times like "
                "22:50, --drop the column, or treat it as categorical with --words"
            )
            raise table.make_cell_error(column, codes == code, message)
    return hours[codes]


def parse_date_columns(
    table: RawTable, formats: Mapping[int, DateFormat], default_order: DateOrder
) -> tuple[dict[int, DateColumn], DateOrder]:
    """Parse the columns whose indices are the keys of `formats`; also return the file's order.

    What a format leaves unspecified is inferred from its column. `default_order` applies if no
    cell determines whether the day or the month is first.
    """
    cells = {index: encode_categories(table.columns[index]) for index in formats}
    completed_formats = {}
    candidates = {}
    for index, date_format in formats.items():
        pattern = table.columns[index].date_pattern or date_format.pattern
        patterns = _select_patterns(pattern)
        texts = cells[index].categories
        first_year = date_format.first_year or _infer_first_year(texts, patterns)
        completed_formats[index] = DateFormat(pattern, first_year, date_format.utc_offset)
        candidates[index] = [_parse_candidates(text, patterns, first_year) for text in texts]

    determined_orders = (
        cell_candidates[0].order
        for column_candidates in candidates.values()
        for cell_candidates in column_candidates
        if len(cell_candidates) == 1 and cell_candidates[0].order is not DateOrder.UNSPECIFIED
    )
    order = next(determined_orders, default_order)
    columns = {}
    for index, date_format in completed_formats.items():
        dates = _select_dates(table, table.columns[index], cells[index], candidates[index], order)
        columns[index] = _convert_to_days(dates, cells[index].codes, date_format)
    return columns, order


class _Date(NamedTuple):
    order: DateOrder
    local_days: float
    utc_offset: int | None


def _select_patterns(declared_pattern: str) -> Patterns:
    if not declared_pattern:
        return DATE_PATTERNS
    return [(DateOrder.UNSPECIFIED, re.compile(declared_pattern, FLAGS)), DATE_PATTERNS[0]]


def _iter_matches(text: str, patterns: Patterns) -> Iterator[tuple[DateOrder, dict[str, str]]]:
    for order, pattern in patterns:
        match = pattern.fullmatch(text)
        if match:
            yield order, match.groupdict("")
            if order is DateOrder.UNSPECIFIED:
                return


def _parse_candidates(
    text: str, patterns: Patterns, first_year: int = POSIX_FIRST_YEAR
) -> list[_Date]:
    """Return the dates that `text` can mean: none, one, or one for each order."""
    dates = []
    for order, fields in _iter_matches(text, patterns):
        with contextlib.suppress(ValueError):  # such as a 13th month
            days = _compute_days(fields, first_year)
            dates.append(_Date(order, days, _parse_utc_offset(fields.get("zone", ""))))
    return dates


def _infer_first_year(texts: Sequence[str], patterns: Patterns) -> int:
    """Return the start of the 100 years that keep the two-digit years closest together.

    The latest of them lies from 1969 to 2068, as in POSIX.
    """
    if patterns is DATE_PATTERNS:
        texts = [text for text in texts if not re.match(r"\d{4}", text)]  # skips ISO dates
    year_texts = {fields["year"] for text in texts for _, fields in _iter_matches(text, patterns)}
    years = sorted(int(text) for text in year_texts if len(text) == 2)
    if not years:
        return POSIX_FIRST_YEAR
    intervals = np.diff([*years, years[0] + 100])
    return _expand_year(years[intervals.argmax()], POSIX_FIRST_YEAR) - 99


def _expand_year(two_digit_year: int, first_year: int) -> int:
    return first_year + (two_digit_year - first_year) % 100


def _compute_days(fields: Mapping[str, str], first_year: int) -> float:
    year = int(fields["year"])
    if len(fields["year"]) == 2:
        year = _expand_year(year, first_year)
    month_text = fields.get("month", "1").lower()
    if month_text.isalpha():
        month = [name.startswith(month_text) for name in MONTH_NAMES].index(True) + 1
    else:
        month = int(month_text)
    date = datetime(year, month, int(fields.get("day") or 1))
    return (date - EPOCH + timedelta(seconds=_compute_seconds(fields))) / timedelta(days=1)


def _compute_seconds(fields: Mapping[str, str]) -> float:
    """Return the seconds since midnight."""
    hour = int(fields.get("hour") or 0)
    meridiem = fields.get("meridiem")
    if meridiem:
        hour = hour % 12 + (12 if meridiem.lower() == "pm" else 0)
    seconds = float(fields.get("second") or 0) + int(fields.get("millisecond") or 0) / 1000
    return 3600 * hour + 60 * int(fields.get("minute") or 0) + seconds


def _compute_hours(fields: Mapping[str, str]) -> float:
    return _compute_seconds(fields) / 3600


def _parse_utc_offset(zone: str) -> int | None:
    """Return the minutes east of UTC, or None if `zone` is empty."""
    if not zone:
        return None
    if zone.isalpha():
        return 0
    minutes = 60 * int(zone[1:3]) + int(zone[3:].lstrip(":") or 0)
    return -minutes if zone[0] == "-" else minutes


def _select_dates(
    table: RawTable,
    column: Column,
    cells: Categorical,
    candidates: Sequence[Sequence[_Date]],
    order: DateOrder,
) -> list[_Date | None]:
    """Return the one date that each distinct text means in `order`, or None if it is missing."""
    selected: list[_Date | None] = []
    for code, (text, dates) in enumerate(zip(cells.categories, candidates)):
        if order is not DateOrder.UNSPECIFIED:
            dates = [date for date in dates if date.order in (order, DateOrder.UNSPECIFIED)]
        if dates and dates[0].local_days == dates[-1].local_days:
            selected.append(dates[0])
        elif text in NUMERIC_MISSING_MARKERS:
            selected.append(None)
        else:
            cause = "is not a date like the others"
            if dates:
                cause = "is ambiguous, as no cell shows whether the day or the month is first"
            message = (
                f"{quote_cell(text)} {cause}; write dates like 2021-12-31, --drop the column, "
                "or treat it as categorical with --words"
            )
            raise table.make_cell_error(column, cells.codes == code, message)
    return selected


def _convert_to_days(
    dates: Sequence[_Date | None], codes: Array, date_format: DateFormat
) -> DateColumn:
    """Convert all times to one UTC offset: that of `date_format`, or else the most frequent."""
    days = np.array([date.local_days if date else np.nan for date in dates])
    offsets = [date.utc_offset if date else None for date in dates]
    offset_counts = Counter(offset for offset in offsets if offset is not None)
    reference = date_format.utc_offset
    if offset_counts:
        if reference is None:
            reference = offset_counts.most_common(1)[0][0]
        shifts = [0 if offset is None else reference - offset for offset in offsets]
        days += np.array(shifts) / MINUTES_PER_DAY
    first_year = date_format.first_year
    if not np.isnan(days).all():  # a test table's two-digit years lie within 50 years of these
        middle_year = EPOCH.year + (np.nanmin(days) + np.nanmax(days)) / 2 / 365.25
        first_year = round(float(middle_year) - 50)
    return DateColumn(days[codes], DateFormat(date_format.pattern, first_year, reference))
