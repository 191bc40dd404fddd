"""Removing the rows of totals and averages that a spreadsheet has below its data."""

from __future__ import annotations

import re
from typing import Callable, Iterator

import numpy as np

from tabular.numeric_columns import estimate_values
from tabular.raw_table import NUMBER_CODE, RawTable, SkipReason
from utils import Array

AGGREGATES: dict[str, Callable[[Array], float]] = {  # by the pattern of the row's label
    "(grand )?totals?|sums?": np.sum,
    "averages?|avg|means?": np.mean,
    "medians?": np.median,
    "min(imum)?": np.min,
    "max(imum)?": np.max,
    "count": len,
}


@np.errstate(all="ignore")
def drop_summary_rows(table: RawTable) -> RawTable:
    """Drop the last rows, if each of them aggregates the rows above them all."""
    row_count = len(table.line_numbers)
    for data_count in range(max(2, row_count - len(AGGREGATES)), row_count):
        trailing_rows = reversed(range(data_count, row_count))
        if all(_is_summary_row(table, data_count, row) for row in trailing_rows):
            return table.drop_rows(np.arange(row_count) >= data_count, SkipReason.SUMMARY)
    return table


def _is_summary_row(table: RawTable, data_count: int, row: int) -> bool:
    """A row labelled `Total` needs one column that adds up; an unlabelled row needs all to."""
    text_cells = [
        (column, int(column.codes[row]))
        for column in table.columns
        if column.codes is not None and column.codes[row] != NUMBER_CODE
    ]
    for column, code in text_cells:
        for label_pattern, aggregate in AGGREGATES.items():
            if re.fullmatch(rf"(?i)({label_pattern})[.:]?", column.texts[code]):
                return column.count_texts()[code] == 1 and any(
                    value != 0 and np.isclose(aggregate(data), value, rtol=0.01, atol=0)
                    for data, value in _iter_numeric_cells(table, data_count, row)
                )
    if data_count < 5 or any(column.texts[code][:1].isalpha() for column, code in text_cells):
        return False
    exceeds_data = False
    for data, value in _iter_numeric_cells(table, data_count, row):
        if not np.isclose(data.sum(), value, rtol=1e-3, atol=0):
            return False
        exceeds_data = exceeds_data or abs(value) > 2 * np.abs(data).max()
    return len(table.columns) > 1 and exceeds_data


def _iter_numeric_cells(
    table: RawTable, data_count: int, row: int
) -> Iterator[tuple[Array, float]]:
    """For each number in `row`, yield its column's first `data_count` values, and that number."""
    for column in table.columns:
        values = estimate_values(column)
        data = values[:data_count]
        if column.codes is not None:
            data = data[~np.isnan(data)]
        if len(data) and not np.isnan(values[row]):
            yield data, values[row]
