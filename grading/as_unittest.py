"""A course's checks as unit tests, on our own files or on the submission named by SUBMISSION."""

from __future__ import annotations

import os
import re
import sys
import unittest
from pathlib import Path
from typing import Callable

from grading import feedback
from grading.assignment import ROOT, load_course
from grading.checks import Check
from grading.grades import Grade, grade_submission
from grading.results import Status
from grading.rubric import read_rubric
from grading.runner.launcher import check_timeout_variable

__unittest = True  # keeps this file's frames out of failure reports


def get_submission_path() -> Path:
    value = os.environ.get("SUBMISSION", str(ROOT))
    if not value.strip():
        raise ValueError(
            "SUBMISSION is empty: name a directory, or unset it to check our own files"
        )
    path = Path(value).expanduser().resolve()
    if not path.exists():
        raise ValueError(f"SUBMISSION is {value}, but there is no such directory or archive")
    return path


def make_test_case(course: str) -> type:
    """Return a TestCase with a test for each check. They share one grading."""
    assignment = load_course(course)
    grades: list[Grade] = []

    def grade_once(_: type) -> None:
        check_timeout_variable()
        path = get_submission_path()
        is_verbose = "SUBMISSION" in os.environ
        if is_verbose:
            print(f"\n{course}: grading {path}", file=sys.stderr)
        grade = grade_submission(assignment, path, read_rubric(assignment))
        if grade.not_graded_reason:
            raise ValueError(f"{path} was not graded: {grade.not_graded_reason}")
        if is_verbose:
            score = f"{grade.score:g} of {grade.max_score:g} points"
            print(*grade.notes, *grade.warnings, score, file=sys.stderr)
        grades.append(grade)

    def make_test(check: Check) -> Callable[[unittest.TestCase], None]:
        def test(case: unittest.TestCase) -> None:
            result = grades[-1].results[check.id]
            if result.status is Status.FAILED:
                details = f"\n{feedback.format_result(result)}"
                case.fail(f"see {result.duplicate_of}" if result.duplicate_of else details)
            if result.status is not Status.PASSED:
                case.skipTest(result.reason)

        return test

    tests = {"test_" + re.sub(r"\W+", "_", c.id): make_test(c) for c in assignment.checks}
    members = {**tests, "setUpClass": classmethod(grade_once), "__module__": f"tests.test_{course}"}
    return type(f"{course.upper()}Test", (unittest.TestCase,), members)
