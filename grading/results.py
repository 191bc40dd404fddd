"""The result of a check, as data, and the exceptions that end a check. feedback.py renders it."""

from __future__ import annotations

import dataclasses
import enum
from typing import Dict


class Status(enum.Enum):
    PASSED = enum.auto()
    FAILED = enum.auto()
    SKIPPED = enum.auto()  # it does not apply; the item's other checks share its points
    MANUAL_REVIEW = enum.auto()  # the teacher grades the item
    GRADER_ERROR = enum.auto()  # in the grader or in the check; the submission is not graded


class FailureKind(enum.Enum):
    WRONG_RESULT = enum.auto()
    EXCEPTION = enum.auto()
    TIMEOUT = enum.auto()
    CRASH = enum.auto()  # the process ended without a result
    UNUSABLE_FILE = enum.auto()  # it is missing, or cannot be imported


@dataclasses.dataclass(frozen=True)
class ErrorInfo:
    """An exception, and the innermost line of the submission in its traceback, if any."""

    type_name: str
    message: str
    file_name: str = ""
    line_number: int = 0
    function_name: str = ""
    caller: str = ""  # the file and line of the submission's call of that function

    def __str__(self) -> str:
        text = f"{self.type_name}: {self.message}" if self.message else self.type_name
        if not self.file_name:
            return text
        caller = f", called from {self.caller}" if self.caller else ""
        return f"{text} ({self.file_name}, line {self.line_number}{caller})"


@dataclasses.dataclass(frozen=True)
class Failure:
    """What was run, and what came of it. Values are formatted, since they may not be picklable."""

    kind: FailureKind = FailureKind.WRONG_RESULT
    call: str = ""
    inputs: tuple[str, ...] = ()  # Python statements that create the inputs
    expected: str = ""
    actual: str = ""
    hint: str = ""  # the probable cause
    error: ErrorInfo | None = None

    @property
    def not_implemented_error(self) -> ErrorInfo | None:
        """The error, if a skeleton's function raised it."""
        return self.error if self.error and self.error.type_name == "NotImplementedError" else None


@dataclasses.dataclass(frozen=True)
class Result:
    status: Status
    failure: Failure | None = None
    reason: str = ""  # for SKIPPED, MANUAL_REVIEW and GRADER_ERROR
    duplicate_of: str = ""  # the id of an earlier check that reports the same cause
    replaced_subjects: tuple[str, ...] = ()  # those that got their reference implementation
    failure_with_references: Failure | None = None
    is_check_error: bool = False  # the check itself raised an exception
    value: object = None  # what a measurement returned

    def has_kind(self, kind: FailureKind) -> bool:
        return self.failure is not None and self.failure.kind is kind


Results = Dict[str, Result]  # by the check's id


class Text(str):
    """A value that the feedback shows without quotes, such as a script's output."""


class CheckFailed(Exception):
    """The submission is wrong. `hint` names the probable cause."""

    def __init__(self, hint: str = "", failure: Failure | None = None) -> None:
        super().__init__(hint)
        failure = failure or Failure()
        self.failure = dataclasses.replace(failure, hint=hint or failure.hint)


class CheckSkipped(Exception):
    """The check does not apply to this submission. A non-empty message is shown in the feedback."""


class ManualReviewRequired(Exception):
    """A program cannot decide the check here, so the teacher grades its item."""


class NotGraded(Exception):
    """The whole submission gets no score. The message says why."""
