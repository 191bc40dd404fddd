"""Rendering a grade as text. Nothing else in the package formats a result."""

from __future__ import annotations

import textwrap
from typing import Iterator, Sequence

from grading.checks import Check
from grading.grades import Grade
from grading.results import Failure, Result, Status

LABEL_WIDTH = 10
LINE_WIDTH = 100
HIDDEN_TEXT = "hidden until the grades are published"


def format_failure(failure: Failure, hidden_fields: Sequence[str] = ()) -> str:
    inputs = list(map(_wrap_statement, failure.inputs))
    expected = failure.expected
    if inputs and "inputs" in hidden_fields:
        inputs = [HIDDEN_TEXT]
    if expected and "expected" in hidden_fields:
        expected = HIDDEN_TEXT
    fields = [
        ("call", failure.call),
        *(("input", statement) for statement in inputs),
        ("expected", expected),
        ("actual", str(failure.error or failure.actual)),
        ("hint", failure.hint),
    ]
    continuation = "\n" + " " * LABEL_WIDTH
    return "\n".join(
        f"{label}:".ljust(LABEL_WIDTH) + text.replace("\n", continuation)
        for label, text in fields
        if text
    )


def _wrap_statement(statement: str) -> str:
    """Break a long literal into lines, unless a string or a comment would make that invalid."""
    if len(statement) <= LINE_WIDTH or any(character in statement for character in "#'\""):
        return statement
    return textwrap.fill(statement, LINE_WIDTH - LABEL_WIDTH, subsequent_indent="    ")


def format_result(result: Result, hidden_fields: Sequence[str] = ()) -> str:
    """Return the details of a result that is no pass."""
    if result.failure is None:
        return result.reason
    text = format_failure(result.failure, hidden_fields)
    if result.failure_with_references:
        second = format_failure(result.failure_with_references, hidden_fields)
        text += f"\nIt also fails {_describe_replacement(result)}:\n{second}"
    return text


def _describe_replacement(result: Result) -> str:
    return f"with a correct {' and '.join(result.replaced_subjects)} in place of yours"


def format_checks(grade: Grade, checks: Sequence[Check], hides_fields: bool = False) -> str:
    """Return a paragraph for each of the `checks` that needs one."""
    return "".join(f"{line}\n" for line in _iter_check_lines(grade, checks, hides_fields))


def _iter_check_lines(grade: Grade, checks: Sequence[Check], hides_fields: bool) -> Iterator[str]:
    reported = {c.id: c for c, _ in grade.list_results(Status.FAILED, Status.MANUAL_REVIEW)}
    has_passed_any = False
    for check in () if grade.not_graded_reason else checks:
        result = grade.results[check.id]
        label = "FAILED" if result.status is Status.FAILED else "NOT DECIDED"
        if result.status is Status.PASSED:
            has_passed_any = has_passed_any or not check.is_constraint
            if result.replaced_subjects:
                yield f"passed {check.title}, {_describe_replacement(result)}"
        elif result.status is Status.SKIPPED:
            continue
        elif result.duplicate_of not in reported:
            yield f"{label} {check.title}"
            hidden_fields = check.hidden_fields if hides_fields else ()
            yield textwrap.indent(format_result(result, hidden_fields), "  ")
        elif has_passed_any or not check.is_constraint:
            yield f"{label} {check.title} (see '{reported[result.duplicate_of].title}')"


def list_skip_reasons(grade: Grade, with_hidden_checks: bool = True) -> list[str]:
    skipped = grade.list_results(Status.SKIPPED)
    reasons = [
        result.reason for check, result in skipped if with_hidden_checks or not check.is_hidden
    ]
    return list(dict.fromkeys(filter(None, reasons)))


def format_notes(grade: Grade, with_hidden_checks: bool = True) -> str:
    """Return what concerns the whole submission, apart from its score."""
    if grade.not_graded_reason:
        return f"Not graded: {grade.not_graded_reason}\n"
    lines = [*grade.notes, *grade.warnings]
    lines += [f"Not checked: {text}." for text in list_skip_reasons(grade, with_hidden_checks)]
    if grade.assignment.manual_review_note:
        lines.append(f"Left to the teacher: {grade.assignment.manual_review_note}")
    return "".join(f"{line}\n" for line in lines)


def format_opening(grade: Grade) -> str:
    if grade.not_graded_reason:
        return format_notes(grade)
    score = f"Score: {grade.score:g} of the {grade.max_score:g} points that the checks can give.\n"
    return score + format_notes(grade)


def format_item(
    name: str, points: float | None, max_points: float, details: str, note: str = ""
) -> str:
    if points is None:
        outcome = f"{max_points:g} points, left to the teacher"
    else:
        outcome = f"{points:g} of {max_points:g}"
    return f"{name}: {outcome}{note}\n{textwrap.indent(details, '  ')}"


def list_teacher_notices(grade: Grade) -> list[str]:
    if grade.not_graded_reason:
        return [f"not graded: {grade.not_graded_reason}"]
    undecided = grade.list_results(Status.MANUAL_REVIEW)
    reasons = dict.fromkeys(result.reason for _, result in undecided)
    notices = [f"some items are left to you: {reason}" for reason in reasons]
    notices += [f"not checked: {reason}" for reason in list_skip_reasons(grade)]
    if not grade.score:
        notices.append("the score is 0: see the feedback")
    return [*notices, *grade.warnings]
