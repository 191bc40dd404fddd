"""Running a submission's file as a script, and collecting what it printed and wrote."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import hashlib
import pickle
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from grading.results import CheckFailed, Failure, FailureKind, ManualReviewRequired, Text
from grading.runner import isolation
from grading.runner.exceptions import ExceptionClassifier
from grading.runner.loader import Loader
from grading.runner.model_calls import ModelCall, record_model_calls
from grading.runner.seeding import seed_all_generators
from grading.runner.workspace import Workspace

MAX_COLLECTED_BYTES = 2**20  # of each file that the script wrote


class Command(NamedTuple):
    file_name: str
    arguments: Sequence[str]
    files: Mapping[str, str | bytes]
    records_models: bool


@dataclasses.dataclass
class ScriptRun:
    output: Text = Text()
    files: Mapping[str, bytes] = dataclasses.field(default_factory=dict)  # written beside it
    failure: Failure | None = None  # if it raised, exited with an error, crashed or timed out
    machine_cause: str = ""  # why that failure may not be the submission's
    imported_paths: Sequence[Path] = ()  # the submission's files that it ran
    forbidden_calls: Sequence[str] = ()
    model_calls: Sequence[ModelCall] = ()

    @property
    def error_type(self) -> str:
        """The name of the exception that ended it, or an empty string."""
        return self.failure.error.type_name if self.failure and self.failure.error else ""

    @property
    def has_timed_out(self) -> bool:
        return self.failure is not None and self.failure.kind is FailureKind.TIMEOUT

    def raise_on_failure(self) -> None:
        if self.failure and self.machine_cause:
            detail = f": {self.failure.error}" if self.failure.error else ""
            raise ManualReviewRequired(self.machine_cause + detail)
        if self.failure:
            raise CheckFailed(failure=self.failure)


def describe_ending(ending: isolation.ProcessEnded, context: Failure) -> Failure:
    is_timeout = isinstance(ending, isolation.ProcessTimeout)
    kind = FailureKind.TIMEOUT if is_timeout else FailureKind.CRASH
    return dataclasses.replace(context, kind=kind, actual=str(ending))


def run_script(
    command: Command,
    timeout: float,
    workspace: Workspace,
    loader: Loader,
    classifier: ExceptionClassifier,
) -> ScriptRun:
    """Return the stored run if another check has made an identical one."""
    identity = command, sorted(workspace.provided_files.items()), tuple(loader.policy.forbidden)
    stored_path = workspace.root / f"{hashlib.sha256(repr(identity).encode()).hexdigest()}.pickle"
    if stored_path.exists():
        return pickle.loads(stored_path.read_bytes())
    run_as_main = functools.partial(_run_as_main, command, loader, classifier)
    with workspace.provide_temporarily(command.files):
        states_before = _get_file_states(workspace.code_directory)
        try:
            run = isolation.run_in_subprocess(run_as_main, timeout)
        except isolation.ProcessEnded as ending:
            run = ScriptRun(failure=describe_ending(ending, Failure()))
            run.machine_cause = str(ending) if isinstance(ending, isolation.ProcessKilled) else ""
    run.files = {
        path.name: _read_start(path)
        for path, state in _get_file_states(workspace.code_directory).items()
        if state != states_before.get(path)
    }
    stored_path.write_bytes(pickle.dumps(run))
    return run


def _run_as_main(command: Command, loader: Loader, classifier: ExceptionClassifier) -> ScriptRun:
    run = ScriptRun()
    policy = loader.policy

    def execute() -> None:
        try:
            loader.run_as_main(command.file_name, command.arguments)
        except BaseException as error:
            if not (isinstance(error, SystemExit) and error.code in (None, 0)):
                run.failure = Failure(FailureKind.EXCEPTION, error=classifier.describe(error))
                run.machine_cause = classifier.find_machine_cause(error)
                if policy.skipped_packages and not run.machine_cause:
                    run.machine_cause = f"{min(policy.skipped_packages)} is not installed here"
        isolation.run_exit_handlers()

    seed_all_generators()
    with contextlib.ExitStack() as stack:
        if command.records_models:
            run.model_calls = stack.enter_context(record_model_calls())
        run.output = Text(isolation.capture_stdout(execute))
    run.imported_paths = [Path(str(module.__file__)) for module in loader.modules]
    run.forbidden_calls = sorted(policy.forbidden_calls)
    return run


def _get_file_states(directory: Path) -> dict[Path, tuple[int, int]]:
    statuses = {path: path.stat() for path in directory.glob("*") if path.is_file()}
    return {path: (status.st_mtime_ns, status.st_size) for path, status in statuses.items()}


def _read_start(path: Path) -> bytes:
    with open(path, "rb") as file:
        return file.read(MAX_COLLECTED_BYTES)
