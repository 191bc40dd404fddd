"""Testing an assignment: its solution must get all points, and its starter none."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import tempfile
from pathlib import Path
from typing import Iterator, Mapping, Sequence

from grading import feedback
from grading.assignment import Assignment, load_assignment
from grading.checks import Check
from grading.commands import bundles
from grading.commands.lint import lint_assignment
from grading.grades import Grade, grade_submission
from grading.results import Results, Status
from grading.rubric import Item, list_active_checks, read_rubric
from grading.runner.launcher import run_checks
from grading.trial import Trial
from toolkit.errors import InputError
from toolkit.terminal import print_notice


def validate(assignment: Assignment, rubric: Sequence[Item]) -> None:
    has_starter = assignment.starter_directory.is_dir()
    if not (has_starter or assignment.solution_directory.is_dir()):
        raise InputError(f"{assignment.directory} has neither solution/ nor starter/ to validate")
    grade = verify_checks(assignment, rubric, with_measurements=True)
    if grade:
        _verify_references(assignment)
        _print_score("solution/", grade)
    if has_starter:
        bundles.collect_visible_files(assignment, rubric)  # raises if they include the solution
        _print_score("starter/", verify_starter(assignment, rubric))


def _print_score(name: str, grade: Grade) -> None:
    print(f"{name}: {grade.score:g} of {grade.max_score:g} points")
    for check, result in grade.list_results(Status.MANUAL_REVIEW):
        if not result.duplicate_of:
            print_notice(f"{name}: the item {check.item!r} was not decided: {result.reason}")


def verify_checks(
    assignment: Assignment, rubric: Sequence[Item], with_measurements: bool = False
) -> Grade | None:
    """Find a wrong check before it costs a student points. Return the solution's grade, if any."""
    lint_assignment(assignment)
    if not assignment.solution_directory.is_dir():
        print_notice("there is no solution/, so a wrong expected value would cost students points")
        return None
    with _create_directory(_read_solution_files(assignment)) as path:
        grade = grade_submission(assignment, path, rubric, None, with_measurements)
    if grade.not_graded_reason:
        raise InputError(f"solution/ was not graded: {grade.not_graded_reason}")
    checks = list_active_checks(rubric)
    _raise_on_failure("solution/", [*checks, *assignment.measurements], grade.results)
    return grade


def verify_starter(assignment: Assignment, rubric: Sequence[Item]) -> Grade:
    files = bundles.read_starter_files(assignment)
    answers = bundles.read_directory(assignment.solution_directory)
    for name, content in files.items():
        if name not in assignment.files and content in map(answers.get, assignment.files):
            raise InputError(f"starter/{name} is a copy of the solution: delete it")
    with _create_directory(files) as path:
        grade = grade_submission(assignment, path, rubric)
    if grade.not_graded_reason:
        raise InputError(f"starter/ was not graded: {grade.not_graded_reason}")
    for check, _ in grade.list_results(Status.PASSED):
        if grade.score and not check.is_constraint:
            raise InputError(
                f"starter/ gets {grade.score:g} points, not 0: it passes {check.id}, at "
                f"{check.location}"
            )
    return grade


def verify_copy(assignment: Assignment, files: Mapping[str, bytes], name: str) -> None:
    """Run the checks from `files` alone, as they may read a file that the copy `name` lacks."""
    with _create_directory(files) as directory:
        try:
            copy = load_assignment(directory)
            rubric = read_rubric(copy)
            if not assignment.solution_directory.is_dir():
                return
            with _create_directory(_read_solution_files(assignment)) as path:
                grade = grade_submission(copy, path, rubric)
            if grade.not_graded_reason:
                raise InputError(grade.not_graded_reason)
            _raise_on_failure("solution/", list_active_checks(rubric), grade.results)
        except InputError as error:
            reason = str(error).replace(f"{directory}/", "")
            raise InputError(f"the checks would fail in {name}: {reason}") from None


def _verify_references(assignment: Assignment) -> None:
    if assignment.references:
        load = functools.partial(load_reference_checks, assignment.directory)
        with _create_directory(_read_solution_files(assignment)) as path:
            results = run_checks(load(), load, path).results
        _raise_on_failure("its entry in REFERENCES", assignment.checks, results)


def load_reference_checks(directory: Path) -> Assignment:
    """Return the assignment with only the checks of the references, which then test those."""
    assignment = load_assignment(directory)

    def use_reference(check: Check) -> Check:
        @functools.wraps(check.function)
        def run_with_reference(trial: Trial) -> object:
            functions = {check.top_level_name: assignment.references[check.subject]}
            with trial.replace_functions(**functions):
                return check.function(trial)

        return dataclasses.replace(check, function=run_with_reference)

    checks = [check for check in assignment.checks if check.subject in assignment.references]
    assignment.checks = [use_reference(check) for check in checks if not check.is_constraint]
    return assignment


def _raise_on_failure(name: str, checks: Sequence[Check], results: Results) -> None:
    for check in checks:
        result = results.get(check.id)
        if result and result.is_check_error:
            raise InputError(f"with {name}: {result.reason}")
        if result and result.status is Status.FAILED:
            lines = feedback.format_result(result).splitlines()
            details = "; ".join(" ".join(line.split()) for line in lines)
            raise InputError(f"{check.location}: {name} fails {check.id}: {details}")


def _read_solution_files(assignment: Assignment) -> bundles.Files:
    solution_files = bundles.read_directory(assignment.solution_directory)
    return {**bundles.read_starter_files(assignment), **solution_files}


@contextlib.contextmanager
def _create_directory(files: Mapping[str, bytes]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        bundles.write_files(Path(name), files)
        yield Path(name).resolve()
