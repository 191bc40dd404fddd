"""The platform's own exported gradebook, with the totals written into student of its columns."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import Callable, Mapping, Sequence

from grading.gradebook import moodle
from grading.gradebook.grade_column import ColumnSelector, get_stored_options
from grading.gradebook.table import GradebookRow
from grading.sheets import Row, Sheet, normalize_name, parse_number
from grading.submissions.download_names import BRIGHTSPACE_ID_PATTERN, get_download_name
from toolkit.errors import InputError

# By the column of the students' ids: the columns of their names, and a pattern for an assignment's.
PLATFORMS: dict[str, tuple[list[str], str | None]] = {
    "Identifier": (["Full name"], r"Grade"),  # Moodle
    "OrgDefinedId": (["First Name", "Last Name"], None),  # Brightspace
    "Username": (["First Name", "Last Name"], r".* \[Total Pts.*\|\d+"),  # Blackboard
    "ID": (["Student", "FirstName", "LastName"], r".* \(\d+\)"),  # Canvas
    "github_username": (["name"], None),
}
BRIGHTSPACE_LAST_COLUMN = "End-of-Line Indicator"
NAME_COLUMNS = [column for columns, _ in PLATFORMS.values() for column in columns]
COLUMNS_BY_KEY = {c.casefold(): c for c in (*PLATFORMS, *NAME_COLUMNS, *moodle.COLUMN_NAMES)}


class RosterSheet(Sheet):
    """Reads the platforms' own column names in any letter case, and writes them back unchanged."""

    @staticmethod
    def normalize_column_name(cell: str) -> str:
        return COLUMNS_BY_KEY.get(cell.strip().casefold(), cell.strip())


def _read_sheet(path: str) -> tuple[Sheet, bool]:
    """Return the roster, and whether it is a translated Moodle worksheet."""
    unnamed = Sheet.read(path, moodle.is_worksheet)
    try:
        sheet = RosterSheet.read_with_header(path, list(PLATFORMS), unnamed.content)
    except InputError:
        if unnamed.delimiter == " " or not moodle.is_worksheet(unnamed.rows):
            raise
        return unnamed, True
    # `ID` is Canvas's column, and also a translation of Moodle's `Identifier`.
    has_only_id = sheet.header[0] == "ID" and {"Student", *PLATFORMS}.isdisjoint(sheet.header[1:])
    return sheet, has_only_id and moodle.is_worksheet(sheet.rows)


class Roster:
    """`column` is the teacher's name for it, and `options` are those of record.json."""

    def __init__(self, path: str, column: str | None, options: Mapping[str, str]) -> None:
        sheet, is_translated = _read_sheet(path)
        if is_translated:
            self.id_column = sheet.header[0]
            self.name_columns = [sheet.header[1]]
            self.is_moodle = True
            pattern = None
        else:
            # An exact match comes first, as GitHub's roster has a column `identifier`.
            exact_names = [cell.strip() for cell in sheet.rows[sheet.header_index]]
            present = [name for name in PLATFORMS if name in sheet.header]
            self.id_column = min(present, key=lambda name: name not in exact_names)
            self.name_columns, pattern = PLATFORMS[self.id_column]
            self.is_moodle = self.id_column == moodle.ID_COLUMN
        self.sheet = sheet
        self.student_rows = [row for row in sheet.body if sheet.get(row, self.id_column)]
        key_columns = [self.id_column, *([] if self.is_moodle else self.name_columns)]
        self.is_brightspace = bool({BRIGHTSPACE_LAST_COLUMN, "OrgDefinedId"} & {*sheet.header})
        if self.is_brightspace:
            pattern = None
            key_columns += ["Username", "Email", BRIGHTSPACE_LAST_COLUMN]
        can_add_column = not (self.is_moodle or self.is_brightspace)
        selector = ColumnSelector(sheet, pattern, key_columns, can_add_column)
        self.column = selector.select(column, options)
        self.stored_options = get_stored_options(self.column, options.get("assignment", ""))
        self._rows_by_id = self._index_rows(self._list_id_keys)
        self._rows_by_any_key = self._index_rows(self._list_all_keys)
        self._rows_by_name = self._index_rows(lambda row: {normalize_name(self._get_name(row))})

    def _index_rows(self, list_keys: Callable[[Row], set[str]]) -> dict[str, list[Row]]:
        index = defaultdict(list)
        for row in self.student_rows:
            for key in list_keys(row) - {""}:
                index[key].append(row)
        return index

    def get_points_possible(self) -> float | None:
        sheet = self.sheet
        cells = [sheet.get(row, moodle.MAXIMUM_COLUMN) for row in self.student_rows[:1]]
        cells += re.findall(r"(?:Total Pts|MaxPoints): *([\d.,]+)", self.column)
        cells += [
            sheet.get(r, self.column) for r in sheet.body if r[0].strip() == "Points Possible"
        ]
        return next(filter(None, map(parse_number, cells)), None)

    def fill(self, students: Sequence[GradebookRow], max_total: float) -> dict[str, list[str]]:
        """Write each complete total. Return the notices, each with its students."""
        worksheet = None
        if self.is_moodle:
            names = [get_download_name(student.name, student.id) for student in students]
            worksheet = moodle.Worksheet(self.sheet, self.student_rows, self.column, names)
        matches = [(student, *self._find_rows(student, worksheet)) for student in students]
        claim_counts = Counter(id(row) for _, rows, certain in matches if certain for row in rows)
        notes: dict[str, list[str]] = defaultdict(list)
        for student, rows, is_certain in matches:
            if not rows:
                notes["Not found on the roster, so not in the upload"].append(student.name)
            uncertain_names = []
            for row in rows:
                if is_certain and claim_counts[id(row)] == 1:
                    label = (
                        f"{self._get_name(row)} of {student.name}"
                        if len(rows) > 1
                        else student.name
                    )
                    self._write_total(row, student.total, label, notes)
                    if worksheet and student.total is not None:
                        for note in worksheet.complete_row(
                            row, student.total, max_total, student.comment
                        ):
                            notes[note].append(label)
                else:
                    uncertain_names.append(self._get_name(row))
            if uncertain_names:
                notes["No certain match on the roster, so not in the upload"].append(
                    f"{student.name} (candidates: {', '.join(uncertain_names)})"
                )
        matched_ids = {id(row) for _, rows, _ in matches for row in rows}
        absent = [self._get_name(row) for row in self.student_rows if id(row) not in matched_ids]
        return {"On the roster, but without a submission": absent, **notes}

    def _find_rows(
        self, student: GradebookRow, worksheet: moodle.Worksheet | None
    ) -> tuple[list[Row], bool]:
        """Return the candidate rows for `student`, and whether that match is certain."""
        if worksheet and student.id.isdecimal():
            return worksheet.find_rows(student.name, student.id.lstrip("0"))
        if self.is_brightspace and BRIGHTSPACE_ID_PATTERN.fullmatch(student.id):
            # The export lacks the download's ids.
            rows = self._rows_by_name[normalize_name(get_download_name(student.name, student.id))]
            return rows, len(rows) == 1
        index = self._rows_by_id if student.id.isdecimal() else self._rows_by_any_key
        rows = index[_normalize_key(student.id or student.name)]
        if worksheet:
            team_rows = worksheet.find_team_rows(student.name)
            if team_rows and team_rows != rows:
                other_rows = [row for row in rows if row not in team_rows]
                return team_rows + other_rows, not rows and worksheet.is_one_team(team_rows)
        return rows, len(rows) == 1

    def _write_total(
        self, row: Row, total: float | None, label: str, notes: dict[str, list[str]]
    ) -> None:
        cell = self.sheet.get(row, self.column)
        if total is None:
            notes["The total is incomplete, so not in the upload"].append(label)
        elif cell.upper() in ("EX", "EXCUSED"):
            notes["Excused on the roster, so unchanged"].append(label)
        else:
            self.sheet.set(row, self.column, self.sheet.format_number(total))
            if parse_number(cell) not in (None, total):
                notes["The roster had another grade"].append(f"{label} ({cell})")

    def _get_name(self, row: Row) -> str:
        name = " ".join(filter(None, (self.sheet.get(row, c) for c in self.name_columns)))
        if self.is_moodle and self.id_column != moodle.ID_COLUMN:  # `name` may be a blind status
            return f"{name} ({self.sheet.get(row, self.id_column)})"
        return name or self.sheet.get(row, self.id_column)

    def _list_id_keys(self, row: Row) -> set[str]:
        id_ = self.sheet.get(row, self.id_column)
        return {_normalize_key(id_.rpartition(" ")[2])}  # Moodle's is like Participant 12345

    def _list_all_keys(self, row: Row) -> set[str]:
        """Without a numeric id from the platform, a directory may be named by a login or a name."""
        login_columns = [c for c in self.sheet.header if re.search(r"(?i)\bid\b|email", c)]
        keys = [self.sheet.get(row, column).partition("@")[0] for column in login_columns]
        keys += [self.sheet.get(row, self.id_column), self._get_name(row)]
        return self._list_id_keys(row).union(map(_normalize_key, keys))


def _normalize_key(text: str) -> str:
    """A spreadsheet turns 007 into 7 or 7.0, and Brightspace prefixes its ids with #."""
    return re.sub(r"[\s,]|^#|(?<=\d)\.0+$", "", text).casefold().lstrip("0")
