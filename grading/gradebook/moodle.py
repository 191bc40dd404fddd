"""Moodle's offline grading worksheet: its layout, and the rows that a submission belongs to.

A download names a person's submission `Full Name_PARTICIPANT ID`, and a team's
`Group name_GROUP ID`. The two kinds look alike, and their ids overlap, so an id alone identifies
nobody. The worksheet has the participants' ids and the groups' names, but no group ids.
"""

from __future__ import annotations

import html
import re
from collections import defaultdict
from typing import Collection, Iterator

from grading.sheets import Sheet, normalize_name, parse_number
from grading.submissions.download_names import MOODLE_ANONYMOUS_NAME, get_download_name

ID_COLUMN = "Identifier"
MAXIMUM_COLUMN = "Maximum grade"
SCALE_COLUMN = "Scale"
EDITABLE_COLUMN = "Grade can be changed"
COMMENT_COLUMN = "Feedback comments"
COLUMN_NAMES = (
    "Status",
    "Group",
    "Grade",
    MAXIMUM_COLUMN,
    SCALE_COLUMN,
    EDITABLE_COLUMN,
    COMMENT_COLUMN,
)
SKIPPED = "Moodle's importer will skip these, as"
IDENTIFIER_PATTERN = re.compile(r"([^\W\d_]\D*)(\d+)")  # `Participant 12`, in any language
MIN_COLUMN_COUNT = 4


def is_worksheet(rows: list[list[str]]) -> bool:
    """Recognize a worksheet in any language: its first column is one label followed by an id."""
    body = [row for row in rows[1:] if any(map(str.strip, row))]
    if not body or len(rows[0]) < MIN_COLUMN_COUNT:
        return False
    matches = [IDENTIFIER_PATTERN.fullmatch(row[0].strip()) for row in body]
    labels = {match[1] if match else None for match in matches}
    return len(labels) == 1 and None not in labels


class Worksheet:
    """Matches submissions to `rows`. `download_names` identify a translated Group column."""

    def __init__(
        self,
        sheet: Sheet,
        rows: list[list[str]],
        grade_column: str,
        download_names: Collection[str],
    ) -> None:
        self.sheet = sheet
        self.rows = rows
        self.maximum_column = MAXIMUM_COLUMN
        if ID_COLUMN in sheet.header:
            self.id_column = ID_COLUMN
            self.name_column = "Full name"
            self.group_columns = ["Group"] if "Group" in sheet.header else []
            self.status_column = "Status"
        else:
            self._find_translated_columns(grade_column, download_names)
        self._rows_by_id = defaultdict(list)
        self._rows_by_group = defaultdict(list)
        for row in rows:
            self._rows_by_id[self._parse_identifier(row)[1]].append(row)
            for key in {normalize_name(sheet.get(row, c)) for c in self.group_columns} - {""}:
                self._rows_by_group[key].append(row)

    def _find_translated_columns(self, grade_column: str, download_names: Collection[str]) -> None:
        sheet = self.sheet
        header = sheet.header
        # The order is: identifier, [name, email and other user fields,] status, [group,] grade.
        self.maximum_column = [*header, ""][header.index(grade_column) + 1]  # or the scale
        self.id_column = header[0]
        self.name_column = header[1]
        names = set(map(normalize_name, download_names)) - {""}
        self.group_columns = [
            column
            for column in header[2 : header.index(grade_column)]
            if any(normalize_name(sheet.get(row, column)) in names for row in self.rows)
        ]
        self.status_column = ""
        if self.group_columns:
            self.status_column = header[header.index(self.group_columns[0]) - 1]

    def find_rows(self, name: str, id_: str) -> tuple[list[list[str]], bool]:
        """Return the candidate rows of a gradebook row, and whether that match is certain."""
        download_name = get_download_name(name, id_)
        id_rows = self._rows_by_id[id_] if id_ else []
        person_rows = [row for row in id_rows if self._has_name(row, download_name)]
        team_rows = self.find_team_rows(download_name)
        if team_rows:
            other_rows = [row for row in person_rows if row not in team_rows]
            is_also_person = bool(person_rows) and person_rows != team_rows
            is_duplicate_name = download_name != name
            is_certain = self.is_one_team(team_rows) and not (is_also_person or is_duplicate_name)
            return team_rows + other_rows, is_certain
        return person_rows or id_rows, len(person_rows) == 1

    def complete_row(
        self, row: list[str], total: float, max_total: float, comment: str
    ) -> Iterator[str]:
        """Write the `comment` beside a `total`, and yield the notices that apply to this row."""
        sheet = self.sheet
        maximum_cell = sheet.get(row, self.maximum_column)
        maximum = parse_number(maximum_cell)
        if sheet.get(row, EDITABLE_COLUMN).casefold() == "no":
            yield f"{SKIPPED} the grade is locked"
        elif sheet.get(row, SCALE_COLUMN) or "\n" in maximum_cell:  # a line for each level
            yield f"{SKIPPED} the assignment is graded on a scale"
        elif maximum is not None and total > maximum:
            yield f"{SKIPPED} the total exceeds the maximum grade of {maximum:g}"
        elif maximum not in (None, max_total):
            yield f"Moodle will read these totals as out of {maximum:g}, not {max_total:g}"
        if comment and COMMENT_COLUMN in sheet.header:
            markup = html.escape(comment, quote=False).replace("\n", "<br>")
            if sheet.get(row, COMMENT_COLUMN) not in ("", comment, markup):
                yield "The roster had another comment"
            sheet.set(row, COMMENT_COLUMN, markup)

    def find_team_rows(self, name: str) -> list[list[str]]:
        return self._rows_by_group[normalize_name(name)]

    def is_one_team(self, rows: list[list[str]]) -> bool:
        """Members share a group name, a submission status and a submission time."""
        if len(self.group_columns) != 1:
            return False
        signatures = {
            (
                self.sheet.get(row, self.group_columns[0]),
                self.sheet.get(row, self.status_column).partition(" - ")[0],  # before `- Graded`
                self.sheet.get(row, "Last modified (submission)"),
            )
            for row in rows
        }
        return len(signatures) == 1

    def _parse_identifier(self, row: list[str]) -> tuple[str, str]:
        """Return the label and the participant id."""
        identifier = self.sheet.get(row, self.id_column)
        label = identifier.rstrip("0123456789")
        return label, identifier[len(label) :]

    def _has_name(self, row: list[str], name: str) -> bool:
        full_name = self.sheet.get(row, self.name_column)
        if not full_name and not self.group_columns:
            return True  # blind grading without teams: no name can contradict the id
        names = [full_name, MOODLE_ANONYMOUS_NAME, self._parse_identifier(row)[0]]
        for column in self.group_columns:  # a member's own copy is named `Group name-Full Name`
            names += [f"{self.sheet.get(row, column)}-{own_name}" for own_name in names]
        return normalize_name(name) in set(map(normalize_name, names)) - {""}
