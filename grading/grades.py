"""Grading one submission: running the checks, and converting their results to points."""

from __future__ import annotations

import dataclasses
import functools
import threading
import time
from pathlib import Path
from typing import Mapping, Sequence

from grading.assignment import Assignment, load_assignment
from grading.checks import Check
from grading.results import NotGraded, Result, Results, Status
from grading.rubric import Item, list_active_checks
from grading.runner.launcher import run_checks

CONSTRAINT_FACTOR = 0.5  # of an item's points, if one of its constraints fails


@dataclasses.dataclass
class Grade:
    assignment: Assignment
    rubric: Sequence[Item]
    results: Results = dataclasses.field(default_factory=dict)
    notes: Sequence[str] = ()  # for the student
    warnings: Sequence[str] = ()  # for the teacher too
    sources: Mapping[str, bytes] = dataclasses.field(default_factory=dict)  # by file name
    not_graded_reason: str = ""
    seconds: float = 0

    def list_results(self, *statuses: Status) -> list[tuple[Check, Result]]:
        """Return the rubric's active checks that have one of the `statuses`, in its order."""
        checks = list_active_checks(self.rubric)
        pairs = [(check, self.results[check.id]) for check in checks if check.id in self.results]
        return [(check, result) for check, result in pairs if result.status in statuses]

    def get_points(self, item: Item) -> float | None:
        """Return None if the teacher must grade the item."""
        if self.not_graded_reason or not item.checks:
            return None
        statuses = {check: self.results[check.id].status for check in item.active_checks}
        if Status.MANUAL_REVIEW in statuses.values() or set(statuses.values()) == {Status.SKIPPED}:
            return None
        failed = [check for check, status in statuses.items() if status is Status.FAILED]
        fraction = 1 - self.get_weight_fraction(item, failed)
        if any(check.is_constraint for check in failed):
            fraction *= CONSTRAINT_FACTOR
        return round(item.points * fraction, 2)

    def get_weight_fraction(self, item: Item, checks: Sequence[Check]) -> float:
        """Return the fraction of the item's points that some of its checks are worth."""
        weights = {
            check: check.weight
            for check in item.active_checks
            if not check.is_constraint and self.results[check.id].status is not Status.SKIPPED
        }
        return sum(weights.get(check, 0) for check in checks) / (sum(weights.values()) or 1)

    @property
    def score(self) -> float:
        return round(sum(self.get_points(item) or 0 for item in self.rubric), 2)

    @property
    def max_score(self) -> float:
        """The points that the checks could give to this submission, on this machine."""
        if self.not_graded_reason:
            return round(sum(item.points for item in self.rubric if item.checks), 2)
        return round(sum(i.points for i in self.rubric if self.get_points(i) is not None), 2)


def grade_submission(
    assignment: Assignment,
    path: Path,
    rubric: Sequence[Item],
    stop: threading.Event | None = None,
    with_measurements: bool = False,
) -> Grade:
    """Grade a directory or an archive. Setting `stop` ends the run early, without a score."""
    start_time = time.monotonic()
    load = functools.partial(load_assignment, assignment.directory)
    try:
        results, copy = run_checks(assignment, load, path, stop, with_measurements)
        grade = Grade(assignment, rubric, results, copy.notes, copy.warnings, copy.sources)
        errors = grade.list_results(Status.GRADER_ERROR)
        if errors:
            check, result = errors[0]
            raise NotGraded(f"the check {check.id} has an error: {result.reason}")
        reasons = [result.reason for _, result in grade.list_results(Status.MANUAL_REVIEW)]
        if reasons and not grade.max_score:
            raise NotGraded("; ".join(dict.fromkeys(reasons)))
    except (NotGraded, OSError) as error:
        grade = Grade(assignment, rubric, not_graded_reason=str(error))
    grade.seconds = time.monotonic() - start_time
    return grade
