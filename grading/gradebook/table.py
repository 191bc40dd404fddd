"""grades.csv, the teacher's document. A run changes only its own cells, and in place."""

from __future__ import annotations

import re
import time
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence, Union

from grading.gradebook.record import Entry
from grading.gradebook.shared_file import SharedFile
from grading.rubric import Item
from grading.sheets import Row, Sheet, parse_number
from toolkit.csv_text import escape_formulas
from toolkit.errors import InputError

CellValue = Union[str, float, None]

LEADING_COLUMNS = ("student", "status", "score", "max_score")
DERIVED_COLUMNS = ("total", "id", "late", "source")
TRAILING_COLUMNS = ("adjustment", "comment", *DERIVED_COLUMNS)


def get_column_name(item_name: str) -> str:
    is_reserved = item_name in (*LEADING_COLUMNS, *TRAILING_COLUMNS)
    return f"{item_name} (item)" if is_reserved else item_name


class GradebookRow(NamedTuple):
    """A student's row, with the teacher's edits."""

    name: str
    id: str
    points: dict[str, float | None]  # by item
    score: float | None
    max_score: str
    adjustment: float
    comment: str
    total: float | None  # None while one of the next two lists has entries
    ungraded_items: list[str]
    errors: list[str]  # about invalid cells


class Gradebook:
    def __init__(
        self, path: Path, content: bytes | None, rubric: Sequence[Item], known: Mapping[str, Entry]
    ) -> None:
        """Parse `content`, which is None for a new file. `known` are the students in the record."""
        self.content = content
        self.rubric = rubric
        self.known = known
        self.rows: dict[str, Row] = {}
        self.overwritten: list[str] = []  # describes the cells that the teacher may have entered
        id_counts = Counter(entry.id for entry in known.values())  # a team may share a person's id
        self._names_by_id = {
            e.id: name for name, e in known.items() if e.id and id_counts[e.id] == 1
        }
        self._names_by_source = {entry.source: name for name, entry in known.items()}
        item_columns = [get_column_name(item.name) for item in rubric]
        if content is None:
            self.sheet = Sheet(str(path))
            self.sheet.rows = [[*LEADING_COLUMNS, *item_columns, *TRAILING_COLUMNS]]
            return
        sheet = self.sheet = Sheet.read_with_header(path, ["student"], content)
        if not any(get_column_name(item.name) in sheet.header for item in rubric if item.checks):
            raise InputError(f"{path} has another assignment's items: pass another --out")
        if not {"total", "source"} <= set(sheet.header):
            self._migrate_version_1()
        for column in TRAILING_COLUMNS:
            if column not in sheet.header:
                sheet.add_column(column)
        for column in [*LEADING_COLUMNS, *item_columns]:
            if column not in sheet.header:
                sheet.add_column(column, before="adjustment")
        self._student_cells = {sheet.get(row, "student") for row in sheet.body}
        for row in sheet.body:
            name = self._identify_student(row)
            if name in self.rows:
                raise InputError(f"{path} has two rows for {name}: keep one")
            if name:
                self.rows[name] = row

    def _migrate_version_1(self) -> None:
        """Version 1 had no trailing columns: rename the teacher's that collide with their names."""
        header = self.sheet.rows[self.sheet.header_index]
        item_names = [item.name for item in self.rubric]
        for index, column in enumerate(self.sheet.header):
            is_reserved = column in TRAILING_COLUMNS or column in self.sheet.header[:index]
            if column in item_names and is_reserved:
                header[index] = get_column_name(column)
            elif column in DERIVED_COLUMNS:
                header[index] = f"{column} (yours)"

    def _identify_student(self, row: Row) -> str:
        """A spreadsheet may have changed the name's leading zeros, its ' or its accents."""
        cell = self.sheet.get(row, "student")
        owner = self._names_by_id.get(self.sheet.get(row, "id"))
        owner = owner or self._names_by_source.get(self.sheet.get(row, "source"))
        if cell in self.known and owner not in (None, cell):
            raise InputError(
                f"{self.sheet.name}: {cell}'s row has the id or source of {owner}: "
                "was one column sorted without the others? Undo that"
            )
        if cell in self.known or not cell:
            return cell
        if owner and owner not in self._student_cells:
            return owner
        absent_names = (name for name in self.known if name not in self._student_cells)
        matches = [name for name in absent_names if _is_mangled_name(cell, name)]
        return matches[0] if len(matches) == 1 else cell

    def may_be_truncated(self) -> bool:
        """Return whether the file lacks its last line terminator, or a row that a run wrote."""
        if self.content is not None and not self.content.endswith((b"\n", b"\r")):
            return True
        return any(entry.written and name not in self.rows for name, entry in self.known.items())

    def list_manual_columns(self, name: str) -> list[str]:
        """Return the columns that only the teacher fills, and that are filled in this row."""
        automatic = {"student", *DERIVED_COLUMNS, *self.known[name].cells}
        columns = [column for column in self.sheet.header if column not in automatic]
        return [column for column in columns if self.sheet.get(self.rows[name], column)]

    def is_student(self, name: str) -> bool:
        """A row that the teacher added is a student's if it has a status or an id."""
        return any(self.sheet.get(self.rows[name], column) for column in ("status", "id"))

    def has_outdated_result(self, name: str, entry: Entry) -> bool:
        """That happens if a spreadsheet was open during a regrade, and then saved over it."""
        row = self.rows[name]

        def has_cells(cells: Mapping[str, CellValue]) -> bool:
            return all(_has_value(self.sheet.get(row, key), value) for key, value in cells.items())

        return not has_cells(entry.cells) and any(map(has_cells, entry.earlier))

    def write_entry(self, name: str, entry: Entry) -> None:
        """A grade that the teacher changed stays until the checks give that item other points."""
        sheet = self.sheet
        if name not in self.rows:
            self.rows[name] = [""] * len(sheet.header)
            sheet.rows.append(self.rows[name])
            sheet.set(self.rows[name], "student", *escape_formulas([name]))
        row = self.rows[name]
        header = sheet.header
        for column, value in entry.cells.items():
            if column not in header:  # an item of an earlier rubric
                continue
            cell = sheet.get(row, column)
            previous = entry.written.get(column)
            is_edited = bool(cell) and not _has_value(cell, previous)
            is_unchanged_item = value == previous and column not in LEADING_COLUMNS
            if _has_value(cell, value) or (is_edited and (value is None or is_unchanged_item)):
                continue
            if cell and (is_edited or value is None):
                self.overwritten.append(f"{name}'s {column} of {cell}")
            sheet.set(row, column, value if isinstance(value, str) else sheet.format_number(value))
        entry.written.update(entry.cells)
        for column, text in (("id", entry.id), ("late", entry.late), ("source", entry.source)):
            if sheet.get(row, column) in ("", entry.written.get(column)):
                sheet.set(row, column, *escape_formulas([text], warn=False))
                entry.written[column] = sheet.get(row, column)

    def update_totals(self, name: str, entry: Entry | None) -> GradebookRow:
        """Recompute a row's score and total from its cells."""
        sheet = self.sheet
        row = self.rows[name]
        cells = {item.name: sheet.get(row, get_column_name(item.name)) for item in self.rubric}
        points = {item_name: parse_number(cell) for item_name, cell in cells.items()}
        ungraded_items = [item.name for item in self.rubric if item.points and not cells[item.name]]
        adjustment_cell = sheet.get(row, "adjustment")
        errors = [
            f"{column} is {cell!r}, not a number"
            for column, cell in [*cells.items(), ("adjustment", adjustment_cell)]
            if cell and parse_number(cell) is None
        ]
        errors += [
            f"{item.name} is {cells[item.name]}, and not from 0 to {item.points:g}: "
            "put a bonus or a penalty under adjustment"
            for item in self.rubric
            if not 0 <= (points[item.name] or 0) <= item.points
        ]
        errors += self._update_score(name, entry, points)
        adjustment = parse_number(adjustment_cell) or 0
        total = None
        if not (ungraded_items or errors):
            total = max(0, round(sum(filter(None, points.values())) + adjustment, 2))
        if entry or self.is_student(name):
            self._set_derived_cell(name, entry, "total", total)
        return GradebookRow(
            name,
            entry.id if entry and entry.id else sheet.get(row, "id"),
            points,
            parse_number(sheet.get(row, "score")),
            sheet.get(row, "max_score"),
            adjustment,
            sheet.get(row, "comment"),
            total,
            ungraded_items,
            errors,
        )

    def _update_score(
        self, name: str, entry: Entry | None, points: Mapping[str, float | None]
    ) -> list[str]:
        """Set the score to the sum of the checked items. Return an error if the teacher set it."""
        row = self.rows[name]
        items = [item for item in self.rubric if item.checks]
        if entry:
            items = [i for i in items if entry.cells.get(get_column_name(i.name)) is not None]
        elif not _has_value(self.sheet.get(row, "max_score"), sum(item.points for item in items)):
            items = []  # only some were checked, and no record says which
        cell = self.sheet.get(row, "score")
        score = round(sum(points[item.name] or 0 for item in items), 2)
        if items and entry and (not cell or _has_value(cell, entry.written.get("score"))):
            self._set_derived_cell(name, entry, "score", score)
        elif items and cell and not _has_value(cell, score):
            return [
                f"its score of {cell} is not the {score:g} of its items: "
                "clear it, and put the difference under adjustment"
            ]
        return []

    def _set_derived_cell(
        self, name: str, entry: Entry | None, column: str, value: float | None
    ) -> None:
        cell = self.sheet.get(self.rows[name], column)
        if not _has_value(cell, value):
            if cell and not (entry and _has_value(cell, entry.written.get(column))):
                self.overwritten.append(f"{name}'s {column} of {cell}")
            self.sheet.set(self.rows[name], column, self.sheet.format_number(value))
        if entry:
            entry.written[column] = value


class ConcurrentModificationError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} keeps changing: stop the program that saves it, and run grade.py again; "
            "the grades so far are in record.json"
        )


def read_gradebook(
    file: SharedFile, rubric: Sequence[Item], known: Mapping[str, Entry], deadline: float
) -> Gradebook:
    """Parse `file`. If it may be half-written, retry until `deadline`, in `time.monotonic`."""
    while True:
        content = file.read()
        try:
            gradebook = Gradebook(file.path, content, rubric, known)
        except InputError:
            if file.is_settled(content):
                raise
        else:
            if not gradebook.may_be_truncated() or file.is_settled(content):
                return gradebook
        if time.monotonic() >= deadline:
            raise ConcurrentModificationError(file.path)


def _has_value(cell: str, value: CellValue) -> bool:
    """Compare numbers by value, since a spreadsheet may reformat them."""
    if value is None or isinstance(value, str):
        return cell == (value or "")
    number = parse_number(cell)
    return number is not None and abs(number - value) < 0.001


def _is_mangled_name(cell: str, name: str) -> bool:
    """Return whether `cell` is `name` without a leading ' or zeros, or in a wrong encoding."""
    cell, name = (unicodedata.normalize("NFC", s).lstrip("'").lstrip("0") for s in (cell, name))
    ascii_parts = map(re.escape, re.split(r"[^\0-\x7f]+", name))
    has_same_ascii = bool(re.fullmatch(r"(?:[^\0-\x7f]|\?)+".join(ascii_parts), cell))
    return has_same_ascii and (name == cell or "?" in cell or "Ã" in cell or not cell.isprintable())
