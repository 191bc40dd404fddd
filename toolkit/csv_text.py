"""CSV output that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
from typing import Sequence

from toolkit.terminal import format_list, print_notice

# What a spreadsheet would evaluate: "=...", or a sign or @ before a call, a link or arithmetic.
FORMULA_PATTERN = r"(?s)=.|[-+@].*(?:[(|!]|\w\s*[-+*/^&]\s*\w)"
SCIENTIFIC_NOTATION_PATTERN = r"[-+][0-9.,]+[eE][-+][0-9]+"  # -1e-3 only resembles arithmetic


def escape_formulas(cells: Sequence[str], warn: bool = True) -> list[str]:
    """Prefix an apostrophe to each cell that a spreadsheet would evaluate as a formula."""
    escaped = {
        cell: "'" + cell
        for cell in dict.fromkeys(cells)
        if re.match(FORMULA_PATTERN, cell) and not re.fullmatch(SCIENTIFIC_NOTATION_PATTERN, cell)
    }
    if escaped and warn:
        formulas = format_list(list(escaped))
        print_notice(f"written with a leading ', so that no spreadsheet runs it: {formulas}")
    return [escaped.get(cell, cell) for cell in cells]


def format_csv(columns: Sequence[Sequence[str]], warn: bool = True) -> str:
    """Return the columns as CSV text, with formulas escaped."""
    buffer = io.StringIO()
    rows = zip(*(escape_formulas(column, warn) for column in columns))
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()
