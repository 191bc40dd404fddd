"""From a grade to an entry of record.json, and from that entry to the student's feedback file."""

from __future__ import annotations

from grading import feedback
from grading.gradebook.record import Entry
from grading.gradebook.table import CellValue, GradebookRow, get_column_name
from grading.grades import Grade
from grading.results import Status
from grading.submissions.fingerprint import compute_checksum, compute_fingerprint
from grading.submissions.platforms import Submission
from toolkit.terminal import replace_unprintable


def make_entry(submission: Submission, grade: Grade) -> Entry:
    cells: dict[str, CellValue] = {
        "status": "not graded" if grade.not_graded_reason else "graded",
        "score": None if grade.not_graded_reason else grade.score,
        "max_score": grade.max_score,
        **{get_column_name(i.name): grade.get_points(i) for i in grade.rubric if i.checks},
    }
    return Entry(
        submission.source,
        submission.id,
        submission.late,
        cells,
        feedback.format_opening(grade),
        [[i.name, i.points, feedback.format_checks(grade, i.active_checks)] for i in grade.rubric],
        [check.id for check, _ in grade.list_results(Status.FAILED)],
        feedback.list_teacher_notices(grade),
        {name: compute_checksum(source) for name, source in grade.sources.items()},
        fingerprints={name: compute_fingerprint(source) for name, source in grade.sources.items()},
        feedback_name=submission.feedback_name,
    )


def format_feedback(title: str, entry: Entry, row: GradebookRow) -> str:
    """Combine the checks' results in `entry` with what the teacher has entered in `row`."""
    max_total = sum(max_points for _, max_points, _ in entry.items)
    total = "incomplete" if row.total is None else f"{row.total:g} of {max_total:g}"
    lines = [f"{row.name}, {title}", f"Total: {total}"]
    if row.adjustment:
        lines.append(f"That includes {row.adjustment:+g} from the teacher.")
    if row.comment:
        lines.append(f"Comment: {row.comment}")
    parts = [*lines, entry.opening]
    for name, max_points, details in entry.items:
        points = row.points.get(name)
        is_manual = points is not None and points != entry.cells.get(get_column_name(name))
        if points is not None or entry.cells["score"] is not None:
            note = ", by the teacher" if is_manual else ""
            parts.append(feedback.format_item(name, points, max_points, details, note))
    return replace_unprintable("\n".join(parts))
