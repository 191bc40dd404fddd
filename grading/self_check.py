"""A starter's check.py: the feedback on its own directory, the next step, and the accuracy."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Iterator, Mapping, Sequence

from grading import feedback
from grading.assignment import load_course
from grading.grades import Grade, grade_submission
from grading.results import Result, Status
from grading.rubric import Item, read_rubric
from grading.runner.launcher import check_timeout_variable
from toolkit.command_line import entry_point

HIDDEN_ITEMS_FILE = "hidden_items.json"  # the names of the items that have hidden checks


def main(assignment_name: str, directory: Path) -> int:
    """Return the exit status: 0 for full points."""
    grades = []

    @entry_point
    def print_feedback() -> None:
        check_timeout_variable()
        assignment = load_course(assignment_name)
        rubric = read_rubric(assignment)
        grades.append(grade_submission(assignment, directory, rubric, with_measurements=True))
        hidden_items = json.loads((assignment.directory / HIDDEN_ITEMS_FILE).read_text())
        print(format_report(grades[0], hidden_items))

    status = print_feedback()
    return status or int(bool(grades[0].not_graded_reason) or grades[0].score < grades[0].max_score)


def format_report(grade: Grade, hidden_items: Sequence[str] = ()) -> str:
    title = f"Your work, {grade.assignment.title}\n"
    if grade.not_graded_reason:
        return f"{title}\n{feedback.format_notes(grade)}Correct that, and check again."
    items = [_format_item(grade, item) for item in grade.rubric if item.checks]
    manual_items = [i.name for i in grade.rubric if not (i.checks or i.name in hidden_items)]
    notes = feedback.format_notes(grade)
    if manual_items:
        notes += f"Not checked: {', '.join(manual_items)}, which the teacher grades.\n"
    if hidden_items:
        notes += (
            f"Not checked: the teacher's hidden checks of {', '.join(hidden_items)}. So your final "
            "score may differ.\n"
        )
    parts = [title, *items, notes, format_summary(grade), *_iter_measurement_lines(grade)]
    return "\n".join(filter(None, parts))


def format_summary(grade: Grade) -> str:
    if grade.not_graded_reason:
        return f"Not graded: {grade.not_graded_reason}"
    return f"{grade.score:g} of {grade.max_score:g} points. {_describe_next_step(grade)}"


def format_diagnosis(grade: Grade) -> str:
    """Return the report's items that have lost points, and its summary."""
    failed_items = {check.item for check, _ in grade.list_results(Status.FAILED)}
    items = [_format_item(grade, item) for item in grade.rubric if item.name in failed_items]
    notes = [f"{text}\n" for text in (*grade.notes, *grade.warnings)]
    return "".join([*notes, *items, format_summary(grade)])


def _format_item(grade: Grade, item: Item) -> str:
    """A function that is still a skeleton needs no example."""
    lines = []
    for check in item.active_checks:
        failure = grade.results[check.id].failure
        if failure and failure.not_implemented_error:
            lines.append(f"{failure.not_implemented_error.function_name} is not written yet\n")
        elif not (check.is_constraint and grade.results[check.id].duplicate_of):
            lines.append(feedback.format_checks(grade, [check]))
    details = "".join(dict.fromkeys(lines))
    return feedback.format_item(item.name, grade.get_points(item), item.points, details)


def _describe_next_step(grade: Grade) -> str:
    failed_ids = {check.id for check, _ in grade.list_results(Status.FAILED)}
    for check in grade.assignment.checks:
        failure = grade.results[check.id].failure
        if check.id in failed_ids and failure:
            error = failure.not_implemented_error
            if error:
                return f"Next: write {error.function_name} in {error.file_name}."
            return f"Next: see '{check.title}' above, on {check.checklist.file_name}."
    if any(item.checks and grade.get_points(item) is None for item in grade.rubric):
        return "No check failed, but some items could not be decided here."
    return "Every check passed."


def _iter_measurement_lines(grade: Grade) -> Iterator[str]:
    for measurement in grade.assignment.measurements:
        result = grade.results[measurement.id]
        if isinstance(result.value, Mapping):
            values = (f"{name} {_format_figure(value)}" for name, value in result.value.items())
            yield f"{measurement.description}: {', '.join(values)}"
        elif result.status is Status.PASSED:
            yield f"{measurement.description}: {_format_figure(result.value)}"
        else:
            yield f"{measurement.description}: not measured, as {describe_obstacle(result)}"


def _format_figure(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def describe_obstacle(result: Result) -> str:
    failure = result.failure
    if failure is None:
        return result.reason
    if failure.not_implemented_error:
        return f"{failure.not_implemented_error.function_name} is not written yet"
    return f"the run failed: {failure.error or failure.hint or failure.actual}"
