"""Selection of the roster's column for the totals. An uncertain choice is an error."""

from __future__ import annotations

import re
from typing import Mapping, Sequence

from grading.sheets import Sheet, normalize_name
from toolkit.errors import InputError

PLATFORM_ID_PATTERN = r" \(\d+\)$|\|\d+$"  # ends Canvas's and Blackboard's assignment columns
SUFFIX_PATTERN = r" \[Total Pts.*| \([^()]*\)$| \[[^\[\]]*\]$| Points Grade( <.*>)?$"
BLACKBOARD_COMPUTED_PATTERN = r"^(Total|Weighted Total|Overall Grade) \[|\[Total Pts: *up to"


def has_title(column: str, title: str) -> bool:
    """Return whether `column` is `title`, apart from the id and points that a platform appends."""
    return normalize_name(re.sub(SUFFIX_PATTERN, "", column, count=1)) == normalize_name(title)


def is_computed(sheet: Sheet, column: str) -> bool:
    """Blackboard says so in the column's name, and Canvas in the `Points Possible` row."""
    if re.search(BLACKBOARD_COMPUTED_PATTERN, column):
        return True
    return any(sheet.get(row, column) == "(read only)" for row in sheet.body)


def get_stored_options(column: str, assignment: str) -> dict[str, str]:
    """Return the options of record.json by which later runs keep to `column`.

    Version 4.0.0 stored only `column`, and it could be a guess.
    """
    return {"column": column, "verified_column": column, "verified_assignment": assignment}


class ColumnSelector:
    """`pattern` matches the platform's assignment columns, or is None if they have no pattern."""

    def __init__(
        self, sheet: Sheet, pattern: str | None, key_columns: Sequence[str], can_add_column: bool
    ) -> None:
        self.sheet = sheet
        self.can_add_column = can_add_column
        writable_columns = [
            column
            for column in sheet.header
            if column and column not in key_columns and not is_computed(sheet, column)
        ]
        self.assignment_columns = [
            column for column in writable_columns if pattern and re.fullmatch(pattern, column)
        ]
        self.candidates = self.assignment_columns if pattern else writable_columns

    def select(self, requested: str | None, options: Mapping[str, str]) -> str:
        """`requested` is --column. `options` are record.json's, with the download's assignment."""
        if requested:
            return self._find_or_add(requested)
        assignment = options.get("assignment", "")
        previous = options.get("column", "")
        if previous and get_stored_options(previous, assignment).items() <= options.items():
            return self._find_or_add(previous)
        columns = self.assignment_columns
        if assignment:
            columns = [column for column in columns if has_title(column, assignment)]
        if len(columns) == 1 and previous in ("", columns[0]):
            return columns[0]
        if previous:
            raise self._make_error(f"an earlier run used {previous!r}, which may be wrong")
        if assignment and not columns:
            raise self._make_error(f"no column is named like the download's {assignment!r}")
        raise self._make_error("the assignment's column is not certain")

    def _find_or_add(self, name: str) -> str:
        header = self.sheet.header
        columns = [column for column in header if column.casefold() == name.casefold()]
        columns = columns or [column for column in header if has_title(column, name)]
        if len(columns) > 1:
            raise self._make_error(f"{len(columns)} columns are named {name!r}")
        if columns and is_computed(self.sheet, columns[0]):
            raise self._make_error(f"the platform computes {columns[0]!r}")
        if columns:
            return columns[0]
        if not self.can_add_column or re.search(PLATFORM_ID_PATTERN, name):
            raise self._make_error(f"there is no column {name!r}")
        self.sheet.add_column(name)  # Canvas imports it as a new assignment
        return name

    def _make_error(self, reason: str) -> InputError:
        candidates = f", one of {', '.join(self.candidates)}" if self.candidates else ""
        return InputError(f"{self.sheet.name}: {reason}: pass --column{candidates}")
