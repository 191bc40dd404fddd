"""The directory of a class's results. Every save starts from what is on the disk at that moment."""

from __future__ import annotations

import contextlib
import os
import shlex
import time
from pathlib import Path
from typing import Collection, Iterator, Mapping, NamedTuple, Sequence

from grading.assignment import Assignment
from grading.gradebook import entries, shared_file, summary
from grading.gradebook.feedback_zip import write_feedback_zip
from grading.gradebook.record import VERSION, Entry, Record
from grading.gradebook.roster import Roster
from grading.gradebook.table import (
    ConcurrentModificationError,
    Gradebook,
    GradebookRow,
    read_gradebook,
)
from grading.rubric import Item
from grading.submissions.fingerprint import compute_checksum
from toolkit.errors import InputError
from toolkit.output_files import find_backup_path, write_file
from toolkit.terminal import format_list, print_notice

CHECKPOINT_TIMEOUT = 1.0  # seconds of retries; after that the next save adds the results


class PendingResult(NamedTuple):
    entry: Entry
    is_explicit: bool  # the teacher named this student, so even an old submission counts


def get_feedback_name(student: str) -> str:
    return f"feedback/{student}.txt"


class OutputDirectory:
    """In its methods, `placeholders` are entries for the students who are still being graded."""

    def __init__(
        self, path: Path, assignment: Assignment, rubric: Sequence[Item], options: dict[str, str]
    ) -> None:
        self.path = path
        self.assignment = assignment
        self.rubric = rubric
        self.gradebook_path = path / "grades.csv"
        self._options = options
        self._file = shared_file.SharedFile(self.gradebook_path)
        self._saved_content: bytes | None = None  # the gradebook as this run last wrote it
        self._backup_path: str | None = None  # from before this run overwrote manual cells
        self._pending: dict[str, PendingResult] = {}

    def add_result(self, name: str, entry: Entry, is_explicit: bool) -> None:
        """Queue a result for the next `save` or `finish`."""
        self._pending[name] = PendingResult(entry, is_explicit)

    def save(self, placeholders: Mapping[str, Entry]) -> None:
        """Write the new results. An error in the gradebook is left for `finish` to report."""
        with self._lock_record() as record, contextlib.suppress(InputError):
            self._store_pending(record)
            names = {name for name, entry in record.students.items() if entry.is_new}
            self._update_gradebook(record, placeholders, CHECKPOINT_TIMEOUT, names)

    def finish(
        self, placeholders: Mapping[str, Entry], roster: Roster | None
    ) -> list[GradebookRow]:
        """Update every total, and write the feedback, the summary and the upload."""
        with contextlib.closing(self._file), self._lock_record() as record:
            self._store_pending(record)
            rows = self._update_gradebook(record, placeholders, shared_file.RETRY_TIMEOUT)
            self._warn_about_other_rubrics(record)
            notes = self._write_upload(record, rows, roster)
            page = summary.format_summary(
                self.assignment, self.rubric, rows, record.students, notes
            )
            write_file(self.path / "summary.html", page)
            write_feedback_zip(self.path, record.students)
        return rows

    @contextlib.contextmanager
    def _lock_record(self) -> Iterator[Record]:
        """A concurrent run blocks here until this one has saved."""
        import fcntl

        with open(self.path / ".lock", "a") as lock:
            with contextlib.suppress(OSError):  # some network file systems have no locks
                fcntl.flock(lock, fcntl.LOCK_EX)
            record = Record(self.path, self.assignment.name)
            record.options.update(self._options)
            if record.version < VERSION:
                self._migrate_version_1(record)
            try:
                yield record
            finally:  # even if the gradebook cannot be read or written
                record.save()

    def _migrate_version_1(self, record: Record) -> None:
        """Update the checksums of edited feedback, or the new wording would replace the edits."""
        students = {name: entry.copy() for name, entry in record.students.items()}
        content = record.book.encode("utf-8", "surrogateescape") or None
        gradebook = Gradebook(self.gradebook_path, content, self.rubric, students)
        for name in students.keys() & gradebook.rows.keys():
            if record.is_edited(get_feedback_name(name)):
                row = gradebook.update_totals(name, students[name])
                text = entries.format_feedback(self.assignment.title, students[name], row)
                record.files[get_feedback_name(name)] = compute_checksum(text.encode())
        record.version = VERSION

    def _store_pending(self, record: Record) -> None:
        for name, (entry, is_explicit) in self._pending.items():
            previous = record.students.get(name)
            if previous:
                is_outdated = entry.files != previous.files and entry.files in previous.replaced
                if is_outdated and not is_explicit:
                    print_notice(
                        f"{name}: skipped, as a later submission has replaced these files; "
                        f"to go back to them, pass --only {shlex.quote(name)}"
                    )
                    continue
                _inherit_history(name, entry, previous)
            record.students[name] = entry
        if self._pending:
            record.save()  # before the queue is cleared, so that Ctrl-C loses no result
            self._pending.clear()

    def _update_gradebook(
        self,
        record: Record,
        placeholders: Mapping[str, Entry],
        timeout: float,
        only: Collection[str] | None = None,
    ) -> list[GradebookRow]:
        """Merge `record` into the gradebook, and retry for `timeout` seconds after a conflict.

        `record` changes only once the gradebook is written.
        """
        deadline = time.monotonic() + timeout
        while True:
            students = {name: entry.copy() for name, entry in record.students.items()}
            known = {**placeholders, **students}
            gradebook = read_gradebook(self._file, self.rubric, known, deadline)
            cleared = _find_cleared_cells(students, gradebook)
            restored = self._write_entries(students, placeholders, gradebook)
            names = [name for name in gradebook.rows if only is None or name in only]
            rows = [gradebook.update_totals(name, students.get(name)) for name in names]
            if self._write_gradebook(gradebook, record.book, cleared):
                break
            if time.monotonic() >= deadline:
                raise ConcurrentModificationError(self.gradebook_path)
        for entry in students.values():
            entry.is_new = False
        record.students = students
        record.book = gradebook.sheet.format_csv()
        self._file.back_up_late_writes()
        if restored:
            print_notice(f"{format_list(restored)}: restored the latest results to the gradebook")
        for row in rows:
            if row.name in students:
                text = entries.format_feedback(self.assignment.title, students[row.name], row)
                record.write(get_feedback_name(row.name), text)
        return [row for row in rows if row.name in students or gradebook.is_student(row.name)]

    def _write_entries(
        self, students: dict[str, Entry], placeholders: Mapping[str, Entry], gradebook: Gradebook
    ) -> list[str]:
        """Update `gradebook` and `students` in memory. Return the names of the restored rows."""
        restored = []
        for name, entry in placeholders.items():
            if name not in gradebook.rows:
                students.setdefault(name, entry.copy())
        order = {name: index for index, name in enumerate(placeholders)}
        for name in sorted(students, key=lambda name: order.get(name, -1)):
            entry = students[name]
            has_row = name in gradebook.rows
            if not (has_row or entry.is_new or (self.path / get_feedback_name(name)).exists()):
                del students[name]  # the teacher has deleted the row and the feedback
            elif entry.is_new or not has_row or gradebook.has_outdated_result(name, entry):
                if not entry.is_new:
                    restored.append(name)
                    entry.written = {} if has_row else entry.written
                gradebook.write_entry(name, entry)
        return restored

    def _write_gradebook(
        self, gradebook: Gradebook, previous_text: str, cleared: list[str]
    ) -> bool:
        """Write `gradebook` and its backups. Return False if the file changed since it was read."""
        content = gradebook.sheet.format_csv().encode("utf-8", "surrogateescape")
        has_new_edits = gradebook.content != self._saved_content
        backup_path = None if has_new_edits else self._backup_path
        new_paths = []
        messages = []
        if cleared:
            new_paths.append(find_backup_path(self.gradebook_path))
            write_file(new_paths[-1], previous_text)
            messages.append(
                f"now empty: {format_list(cleared)}; "
                f"the gradebook as the last run left it is {new_paths[-1]}"
            )
        if gradebook.overwritten:
            if not backup_path:
                backup_path = find_backup_path(self.gradebook_path)
                new_paths.append(backup_path)
                write_file(backup_path, gradebook.content or b"")
            cells = format_list(gradebook.overwritten)
            messages.append(f"replaced {cells}; the gradebook as it was is {backup_path}")
        if content != gradebook.content and not self._file.replace(gradebook.content, content):
            for path in new_paths:
                os.remove(path)
            return False
        self._saved_content = content
        self._backup_path = backup_path
        for message in messages:
            print_notice(message)
        return True

    def _warn_about_other_rubrics(self, record: Record) -> None:
        points = {item.name: item.points for item in self.rubric if item.checks}
        names = [
            name
            for name, entry in record.students.items()
            if any(points.get(item, value) != value for item, value, _ in entry.items)
        ]
        if names:
            print_notice(f"graded by another rubric, until you regrade them: {format_list(names)}")

    def _write_upload(
        self, record: Record, rows: list[GradebookRow], roster: Roster | None
    ) -> list[str]:
        """Return the notices about the roster."""
        path = self.path / "upload.csv"
        if roster is None:
            if path.exists():
                print_notice(f"{path} is from an earlier run: pass --roster to update it")
            return []
        max_total = sum(item.points for item in self.rubric)
        names_by_notice = roster.fill(rows, max_total)
        record.write(path.name, roster.sheet.format_csv())
        record.options.update(roster.stored_options)
        notes = [f"{text}: {'; '.join(names)}" for text, names in names_by_notice.items() if names]
        possible = roster.get_points_possible()
        if possible not in (None, max_total):
            notes.append(
                f"The rubric has {max_total:g} points and that column {possible:g}; "
                "no grade is scaled"
            )
        for text in [f"wrote {path}, with the totals under {roster.column}", *notes]:
            print_notice(text)
        return notes


def _inherit_history(name: str, entry: Entry, previous: Entry) -> None:
    entry.written = previous.written
    entry.typed = previous.typed
    entry.earlier = [cells for cells in [*previous.earlier, previous.cells] if cells != entry.cells]
    entry.replaced = [f for f in [*previous.replaced, previous.files] if f != entry.files]
    old_score = previous.cells["score"]
    new_score = entry.cells["score"]
    if old_score is not None and old_score != new_score:
        new_text = "empty" if new_score is None else f"{new_score:g}"
        print_notice(f"{name}: the checks' score was {old_score:g}, and is now {new_text}")
    if not entry.id:  # the teacher's corrected copy of the same submission
        entry.id = previous.id
        entry.late = previous.late
        entry.feedback_name = previous.feedback_name
        if entry.source != previous.source:
            print_notice(f"{name}: {entry.source} replaces {previous.source}")


def _find_cleared_cells(students: Mapping[str, Entry], gradebook: Gradebook) -> list[str]:
    """Find manual cells that are empty again, as after an older copy was saved over the file."""
    cleared = []
    for name, entry in students.items():
        columns = gradebook.list_manual_columns(name) if name in gradebook.rows else []
        cleared += [f"{name}'s {column}" for column in entry.typed if column not in columns]
        entry.typed = columns
    return cleared
