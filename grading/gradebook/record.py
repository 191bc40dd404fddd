"""record.json: the grader's own results, and what it last wrote.

A run compares the other files with it to detect the teacher's edits.
"""

from __future__ import annotations

import contextlib
import dataclasses
import json
from pathlib import Path
from typing import Any

from grading.gradebook.shared_file import SharedFile
from grading.submissions.fingerprint import compute_checksum
from toolkit.errors import InputError
from toolkit.output_files import find_backup_path, write_file
from toolkit.terminal import print_notice

VERSION = 2  # in version 1, the checksums are of feedback in an earlier wording


@dataclasses.dataclass
class Entry:
    """One student's latest result. The field names are the stored keys."""

    source: str
    id: str
    late: str
    cells: dict[str, Any]  # the gradebook's automatic cells, by column name
    opening: str  # the feedback's first lines
    items: list[list[Any]]  # each item's name, its points in the rubric, and the details
    failed: list[str]  # the checks' ids; in version 1, their titles
    for_teacher: list[str]  # notices, such as why it is not graded
    files: dict[str, str]  # the assignment's, each with its checksum
    written: dict[str, Any] = dataclasses.field(default_factory=dict)  # those cells, as last saved
    earlier: list[dict[str, Any]] = dataclasses.field(default_factory=list)  # previous `cells`
    replaced: list[dict[str, str]] = dataclasses.field(default_factory=list)  # previous `files`
    typed: list[str] = dataclasses.field(
        default_factory=list
    )  # the columns that the teacher filled
    is_new: bool = True  # until it is in the gradebook
    fingerprints: dict[str, str] = dataclasses.field(default_factory=dict)  # of `files`
    feedback_name: str = ""  # in feedback.zip

    def copy(self) -> Entry:
        """Return a copy that a gradebook can update without changing this entry."""
        return dataclasses.replace(self, written=dict(self.written))


class Record:
    def __init__(self, directory: Path, course: str) -> None:
        self.path = directory / "record.json"
        try:
            saved = json.loads(self.path.read_text("utf-8")) if self.path.exists() else {}
            self.students = {
                name: Entry(**fields) for name, fields in saved.get("students", {}).items()
            }
        except (ValueError, TypeError, AttributeError):
            raise InputError(
                f"{self.path} is corrupt, or from a later version: delete it, and grade the class "
                "again; the gradebook is kept"
            ) from None
        self.course = saved.get("course", course)
        if self.course != course:
            raise InputError(f"{directory} has the grades of {self.course}: pass another --out")
        self.version: int = saved.get("version", VERSION)
        self.options: dict[str, str] = saved.get("options", {})  # that later runs reuse
        self.book: str = saved.get("book", "")  # the gradebook, as the latest run left it
        self.files: dict[str, str] = saved.get("files", {})  # checksums of what was written

    def save(self) -> None:
        students = {name: vars(entry) for name, entry in self.students.items()}
        saved = {"version": self.version, "course": self.course, "options": self.options}
        saved["book"] = self.book
        write_file(self.path, json.dumps({**saved, "files": self.files, "students": students}))

    def is_edited(self, name: str) -> bool:
        path = self.path.parent / name
        return path.is_file() and compute_checksum(path.read_bytes()) != self.files.get(name)

    def write(self, name: str, text: str) -> None:
        """Write a file beside the gradebook. If the teacher has edited it, keep a backup."""
        path = self.path.parent / name
        content = text.encode("utf-8", "surrogateescape")
        with contextlib.closing(SharedFile(path)) as file:
            while True:
                previous = file.read()
                previous_checksum = None if previous is None else compute_checksum(previous)
                if previous_checksum and compute_checksum(content) in (
                    previous_checksum,
                    self.files.get(name),
                ):
                    break  # the content is unchanged
                if previous is not None and previous_checksum != self.files.get(name):
                    backup = find_backup_path(path)
                    write_file(backup, previous)
                    print_notice(f"{path} may have been edited, so it is kept as {backup}")
                if file.replace(previous, content):
                    break
        self.files[name] = compute_checksum(content)
