"""The process that runs the checks on one submission: python -m grading.runner.worker JOB_FILE

Each checklist imports its file once, in a fork. A check fails only in a fork of that process which
runs nothing else, so one that hangs or crashes affects no other. Without fork, each checklist gets
a worker of its own.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import gc
import importlib
import itertools
import os
import pickle
import sys
import warnings
from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence

from grading.assignment import Assignment, describe_check_error
from grading.checks import Check
from grading.results import (
    CheckFailed,
    CheckSkipped,
    Failure,
    FailureKind,
    ManualReviewRequired,
    Result,
    Status,
)
from grading.runner import compatibility, isolation
from grading.runner.dependencies import link_duplicate, run_with_retry
from grading.runner.exceptions import ExceptionClassifier, GraderError, UnsupportedSubmission
from grading.runner.loader import Loader, NameUsage, read_name_usage
from grading.runner.packages import ImportPolicy
from grading.runner.parsing import parse_file
from grading.runner.scripts import describe_ending
from grading.runner.seeding import seed_all_generators
from grading.runner.signatures import read_signatures
from grading.runner.workspace import Workspace
from grading.trial import Trial

BATCH_TIMEOUT = 1  # seconds; a slower check gains nothing from sharing a fork
MAX_RUNS_PER_CHECK = 8  # of a script, each with the check's timeout


class Job(NamedTuple):
    load_assignment: Callable[[], Assignment]
    workspace: Workspace
    with_measurements: bool
    group_indices: Sequence[int]  # into the result of `group_checks`


def group_checks(assignment: Assignment, with_measurements: bool) -> list[list[Check]]:
    """Split the checks into consecutive groups that have one checklist."""
    checks = [*assignment.checks, *(assignment.measurements if with_measurements else ())]
    return [list(group) for _, group in itertools.groupby(checks, lambda check: check.checklist)]


class ChecklistRunner:
    """Runs `checks`, which have one checklist, and saves each result in the workspace."""

    def __init__(
        self,
        checks: Sequence[Check],
        assignment: Assignment,
        workspace: Workspace,
        usages: Sequence[NameUsage],
    ) -> None:
        self.checks = checks
        self.checklist = checks[0].checklist
        self.assignment = assignment
        self.workspace = workspace
        self.results = workspace.read_results()
        self.namespace: dict[str, Any] = {}
        policy = ImportPolicy(assignment.files)
        self.loader = Loader(workspace.code_directory, policy, assignment.required_names, usages)
        self.classifier = ExceptionClassifier(assignment, workspace, self.loader)

    def run_all(self) -> None:
        self.workspace.reset()
        absent_names = self._find_absent_names()
        reason = (
            f"the starter's {', '.join(absent_names)}, since {self.checklist.file_name} has other "
            "functions or other parameters"
        )
        for check in self.checks:
            if check.top_level_name in absent_names:
                self._save(check, Result(Status.SKIPPED, reason=reason))
        if not self._list_pending():
            return
        loading = self._load_file()
        if loading.status is Status.PASSED and not self.checklist.is_script:
            self._run_batch()
        for check in self._list_pending():
            is_loaded = loading.status is Status.PASSED
            self._save(check, self._run_with_retry(check) if is_loaded else loading)

    def _list_pending(self) -> list[Check]:
        return [check for check in self.checks if check.id not in self.results]

    def _save(self, check: Check, result: Result) -> None:
        self.results[check.id] = link_duplicate(result, self.results)
        self.workspace.save_result(check.id, self.results[check.id])

    def _run_batch(self) -> None:
        """A fork takes longer than most checks, so they share one for as long as they all pass."""

        def run_while_passing() -> None:
            for check in self._list_pending():
                result = self._call(check)
                if result.status is not Status.PASSED:
                    return
                self._save(check, result)

        timeout = min(BATCH_TIMEOUT, *(isolation.get_timeout(c.timeout) for c in self.checks))
        if isolation.can_fork():
            with contextlib.suppress(isolation.ProcessEnded):
                isolation.run_in_subprocess(run_while_passing, timeout)
            self.results = self.workspace.read_results()

    def _find_absent_names(self) -> list[str]:
        """Return the subjects that an optional checklist must skip."""
        path = self.workspace.code_directory / self.checklist.file_name
        if not (self.checklist.is_optional and parse_file(path).body):
            return []  # a file that is missing, empty or invalid must fail
        expected = self.assignment.starter_signatures[self.checklist.file_name]
        actual = read_signatures(path)
        names = [name for name in expected if name in self.assignment.files[path.name]]
        absent = [n for n in names if not (n in actual and actual[n].extends(expected[n]))]
        return names if 2 * len(absent) >= len(names) else absent

    def _load_file(self) -> Result:
        file_name = self.checklist.file_name

        def load(trial: Trial) -> None:
            if not (trial.directory / file_name).is_file():
                raise CheckFailed(f"{file_name} is missing")
            if self.checklist.setup:
                self.checklist.setup(trial)
            if not self.checklist.is_script:
                name = Path(file_name).stem
                sys.modules.pop(name, None)  # a library may have loaded a module of that name
                import_file = functools.partial(importlib.import_module, name)
                self.namespace = vars(trial.attempt(f"import {name}", {}, "no error", import_file))

        forbidden = sorted({name for check in self.checks for name in check.forbidden})
        result = self._call(dataclasses.replace(self.checks[0], function=load, forbidden=forbidden))
        if result.failure is None:
            return result
        return Result(Status.FAILED, _as_unusable_file(result.failure))

    def _run_with_retry(self, check: Check) -> Result:
        run = functools.partial(self._run_in_subprocess, check)
        return run_with_retry(check, self.assignment, self.results, run)

    def _run_in_subprocess(self, check: Check, replaced_subjects: Sequence[str]) -> Result:
        def call_with_references() -> Result:
            os.chdir(self.workspace.code_directory)  # a script's run has replaced the directory
            references = self.assignment.references
            functions = {subject.split()[0]: references[subject] for subject in replaced_subjects}
            with self.loader.replace_functions(functions):
                return self._call(check)

        self.workspace.save_current_call(Failure(call=check.subject))
        run_count = MAX_RUNS_PER_CHECK if self.checklist.is_script else 1
        try:
            timeout = run_count * isolation.get_timeout(check.timeout)
            return isolation.run_in_subprocess(call_with_references, timeout)
        except isolation.ProcessEnded as ending:
            return _convert_ending(ending, self.workspace)

    def _call(self, check: Check) -> Result:
        trial = Trial(
            check, self.assignment, self.workspace, self.loader, self.namespace, self.results
        )
        policy = self.loader.policy
        policy.forbidden = check.forbidden
        seed_all_generators()
        try:
            with self.classifier.convert_exceptions():
                value = check.function(trial)
                if not check.is_measurement and value is not None and not value:
                    raise CheckFailed(f"{check.function.__name__} returned {value}")
        except CheckFailed as error:
            if not policy.forbidden_calls:
                return Result(Status.FAILED, error.failure)
            calls = ", ".join(sorted(policy.forbidden_calls))
            hint = f"the assignment does not allow {calls}, so that call returned no result"
            return Result(Status.FAILED, dataclasses.replace(error.failure, hint=hint))
        except CheckSkipped as error:
            return Result(Status.SKIPPED, reason=str(error))
        except ManualReviewRequired as error:
            is_check_error = isinstance(error, UnsupportedSubmission)
            return Result(Status.MANUAL_REVIEW, reason=str(error), is_check_error=is_check_error)
        except GraderError as error:
            return Result(Status.GRADER_ERROR, reason=str(error), is_check_error=True)
        return Result(Status.PASSED, value=value if check.is_measurement else None)


def _as_unusable_file(failure: Failure) -> Failure:
    return dataclasses.replace(failure, kind=FailureKind.UNUSABLE_FILE)


def _convert_ending(ending: isolation.ProcessEnded, workspace: Workspace) -> Result:
    if isinstance(ending, isolation.ProcessKilled):
        return Result(Status.MANUAL_REVIEW, reason=str(ending))
    return Result(Status.FAILED, describe_ending(ending, workspace.read_current_call()))


def _run_group(
    checks: Sequence[Check],
    assignment: Assignment,
    workspace: Workspace,
    usages: Sequence[NameUsage],
) -> None:
    def run_checklist() -> Result | None:
        try:
            ChecklistRunner(checks, assignment, workspace, usages).run_all()
        except Exception as error:  # `_call` has caught the submission's
            return Result(
                Status.GRADER_ERROR, reason=describe_check_error(error, assignment.directory)
            )
        return None

    timeout = 2 * MAX_RUNS_PER_CHECK * sum(isolation.get_timeout(c.timeout) for c in checks)
    try:
        fallback = isolation.run_in_subprocess(run_checklist, timeout)
    except isolation.ProcessEnded as ending:  # during the import
        fallback = _convert_ending(ending, workspace)
        if fallback.failure:
            fallback = Result(Status.FAILED, _as_unusable_file(fallback.failure))
    if fallback:
        results = workspace.read_results()
        for check in checks:
            if check.id not in results:
                results[check.id] = link_duplicate(fallback, results)
                workspace.save_result(check.id, results[check.id])


def run_job(job: Job) -> None:
    assignment = job.load_assignment()
    sys.path[:] = [path for path in sys.path if path not in ("", os.getcwd())]  # not our utils.py
    isolation.limit_resources()
    compatibility.restore_removed_names()
    warnings.simplefilter("ignore")
    for name in ("numpy.random", "numpy.ma"):  # numpy would import them again in every fork
        importlib.import_module(name)
    usages = read_name_usage(job.workspace.original_directory)
    groups = group_checks(assignment, job.with_measurements)
    gc.freeze()  # or a collection in a fork would copy every page that holds an object
    for index in job.group_indices:
        _run_group(groups[index], assignment, job.workspace, usages)


if __name__ == "__main__":
    run_job(pickle.loads(Path(sys.argv[1]).read_bytes()))
