"""Charging a mistake once: a check is retried with reference implementations of what failed."""

from __future__ import annotations

import dataclasses
from typing import Callable, Sequence

from grading.assignment import Assignment
from grading.checks import Check
from grading.results import Failure, FailureKind, Result, Results, Status

RunCheck = Callable[[Sequence[str]], Result]  # takes the subjects to replace with their references


def run_with_retry(check: Check, assignment: Assignment, results: Results, run: RunCheck) -> Result:
    """`results` are those of the earlier checks."""
    earlier = [c for c in assignment.checks if c.id in results and not c.is_constraint]
    siblings = [c for c in earlier if c.subject == check.subject]
    dependencies = [c for c in earlier if c.subject in check.depends_on and c not in siblings]
    failed = [c for c in [*siblings[:1], *dependencies] if results[c.id].status is Status.FAILED]
    replaceable = [
        c
        for c in failed
        if c in dependencies
        and c.subject in assignment.references
        and not results[c.id].has_kind(FailureKind.UNUSABLE_FILE)
    ]
    timed_out = [c for c in siblings + dependencies if results[c.id].has_kind(FailureKind.TIMEOUT)]
    if timed_out and not check.is_constraint:  # it would only take as long again
        result = Result(Status.FAILED, results[timed_out[0].id].failure)
    else:
        result = run(())
    if result.status is Status.FAILED and replaceable and set(timed_out) <= set(replaceable):
        subjects = tuple(dict.fromkeys(c.subject for c in replaceable))
        retry = run(subjects)
        if retry.status is Status.PASSED:
            return Result(Status.PASSED, replaced_subjects=subjects)
        if retry.failure is None or timed_out:
            result = retry
        elif retry.failure != result.failure:
            result = dataclasses.replace(
                result, replaced_subjects=subjects, failure_with_references=retry.failure
            )
    if result.failure is None or check.is_constraint:
        return result
    has_passed_before = bool(siblings) and results[siblings[0].id].status is Status.PASSED
    causes = [c for c in timed_out + ([] if has_passed_before else failed) if c not in replaceable]
    for cause in causes:
        if _is_explained_by(result.failure_with_references or result.failure, results[cause.id]):
            return dataclasses.replace(
                result, duplicate_of=results[cause.id].duplicate_of or cause.id
            )
    return result


def _is_explained_by(failure: Failure, earlier: Result) -> bool:
    """A failure with an exception or a hint of its own is reported in full."""
    if earlier.has_kind(FailureKind.UNUSABLE_FILE):
        return True
    earlier_hint = earlier.failure.hint if earlier.failure else ""
    return failure.error is None and failure.hint in ("", earlier_hint)


def link_duplicate(result: Result, results: Results) -> Result:
    """Point to the earlier check that has the same exception or the same reason, if any."""
    cause = _get_cause(result)
    if not cause or result.duplicate_of:
        return result
    for check_id, earlier in results.items():
        if _get_cause(earlier) == cause and not earlier.duplicate_of:
            return dataclasses.replace(result, duplicate_of=check_id)
    return result


def _get_cause(result: Result) -> object:
    failure = result.failure_with_references or result.failure
    if failure is None:
        return result.reason
    if failure.kind is FailureKind.UNUSABLE_FILE:
        return failure
    error = failure.error
    if error and error.file_name:  # its message may vary with the input, as for wrong shapes
        return error.type_name, error.file_name, error.line_number
    return error
