"""Whose error an exception is: the submission's, the check's, or the machine's."""

from __future__ import annotations

import contextlib
import enum
import errno
import os
import re
import traceback
from pathlib import Path
from typing import Iterator

from grading.assignment import Assignment, describe_check_error
from grading.inputs import format_value
from grading.results import (
    CheckFailed,
    CheckSkipped,
    ErrorInfo,
    Failure,
    FailureKind,
    ManualReviewRequired,
)
from grading.runner import expressions, isolation
from grading.runner.compatibility import REMOVED_FEATURE_MESSAGES
from grading.runner.loader import Loader
from grading.runner.packages import KNOWN_PACKAGES, LazyImport
from grading.runner.parsing import requires_newer_python
from grading.runner.workspace import Workspace

MAX_MESSAGE_LENGTH = 500  # characters
CAUSES_BY_ERRNO = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "the disk is full",
    errno.EAGAIN: "the machine allows no more processes",
    errno.ENFILE: "the machine allows no more open files",
}


class Origin(enum.Enum):
    """Whose code is innermost in a traceback, apart from libraries."""

    SUBMISSION = enum.auto()
    EXPRESSION = enum.auto()  # of `Trial.expect`, as for a call with the wrong number of arguments
    CHECK = enum.auto()


class GraderError(Exception):
    """A bug in a check or in the grader. The message names its file and line."""


class UnsupportedSubmission(ManualReviewRequired):
    """A check raised an exception, perhaps because the submission's design is unusual."""


CHECK_OUTCOMES = (CheckFailed, CheckSkipped, ManualReviewRequired, GraderError)


class ExceptionClassifier:
    def __init__(self, assignment: Assignment, workspace: Workspace, loader: Loader) -> None:
        self._assignment = assignment
        self._workspace = workspace
        self._loader = loader

    @contextlib.contextmanager
    def convert_exceptions(self) -> Iterator[None]:
        """Convert any exception to one of CHECK_OUTCOMES."""
        try:
            yield
        except CHECK_OUTCOMES:
            raise
        except BaseException as error:
            raise self._convert(self._find_root_cause(error)) from None

    @contextlib.contextmanager
    def convert_matcher_exceptions(self, actual: object) -> Iterator[None]:
        """A matcher that works on the solution's result raises only for one of the wrong type."""
        with self.convert_exceptions():
            try:
                yield
            except (TypeError, ValueError, LookupError, AttributeError) as error:
                if self._assignment.is_verified or actual is None:
                    raise CheckFailed() from None
                text = describe_check_error(error, self._assignment.directory)
                raise UnsupportedSubmission(f"{text}, for {format_value(actual)}") from None

    def make_grader_error(self, message: str) -> GraderError:
        return GraderError(describe_check_error(TypeError(message), self._assignment.directory))

    def _convert(self, error: BaseException) -> Exception:
        origin = self._find_origin(error)
        is_verified = self._assignment.is_verified
        if origin is Origin.CHECK and isinstance(error, AssertionError):
            return CheckFailed(str(error).strip() or self._get_asserting_line(error))
        check_error = describe_check_error(error, self._assignment.directory)
        if origin is Origin.CHECK and isinstance(error, (NameError, ImportError, SyntaxError)):
            return GraderError(check_error)
        cause = self.find_machine_cause(error)
        if cause:
            return ManualReviewRequired(f"{cause}: {self.describe(error)}")
        if origin is Origin.SUBMISSION or (origin is Origin.EXPRESSION and is_verified):
            return CheckFailed(failure=Failure(FailureKind.EXCEPTION, error=self.describe(error)))
        if origin is Origin.EXPRESSION or is_verified:
            return UnsupportedSubmission(f"the check itself raised an exception: {check_error}")
        return GraderError(check_error)

    def _is_submission_file(self, path: str | None) -> bool:
        return (path or "").startswith(f"{self._workspace.submission_directory}{os.sep}")

    def _find_origin(self, error: BaseException) -> Origin:
        if isinstance(error, SyntaxError) and self._is_submission_file(error.filename):
            return Origin.SUBMISSION
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if self._is_submission_file(frame.filename):
                return Origin.SUBMISSION
            if frame.filename == expressions.FILE_NAME:
                return Origin.EXPRESSION
            if self._assignment.directory in Path(frame.filename).parents:
                break
        return Origin.CHECK

    def _get_asserting_line(self, error: BaseException) -> str:
        return f"this is false: {traceback.extract_tb(error.__traceback__)[-1].line}"

    def _find_root_cause(self, error: BaseException) -> BaseException:
        """A name may be undefined because the top-level statement that assigns it has failed."""
        match = re.search(r"'(\w+)'", str(error)) if isinstance(error, NameError) else None
        return self._loader.errors.get(match[1], error) if match else error

    def describe(self, error: BaseException) -> ErrorInfo:
        message = str(error).replace(f"{self._workspace.code_directory}{os.sep}", "")
        frames = traceback.extract_tb(error.__traceback__)
        own_frames = [frame for frame in frames if self._is_submission_file(frame.filename)]
        type_name = type(error).__name__
        if isinstance(error, SyntaxError) or not own_frames:  # its message has the line
            return ErrorInfo(type_name, message[:MAX_MESSAGE_LENGTH])
        frame = own_frames[-1]
        callers = [f for f in own_frames if f.filename != frame.filename] or own_frames[:-1]
        return ErrorInfo(
            type_name,
            message[:MAX_MESSAGE_LENGTH],
            Path(frame.filename).name,
            frame.lineno or 0,
            frame.name,
            f"{Path(callers[-1].filename).name}, line {callers[-1].lineno}" if callers else "",
        )

    def find_machine_cause(self, error: BaseException | None) -> str:
        """Return why the error, or one that led to it, may not occur on the student's machine."""
        policy = self._loader.policy
        while error is not None:
            module_name = error.name or "" if isinstance(error, ImportError) else ""
            package = module_name.partition(".")[0]
            is_missing = isinstance(error, ModuleNotFoundError) and module_name == package
            if isinstance(error, OSError) and error.errno in CAUSES_BY_ERRNO:
                return CAUSES_BY_ERRNO[error.errno]
            if isinstance(error, RuntimeError) and "can't start new thread" in str(error):
                return "the machine allows no more threads"
            has_low_limit = isolation.get_memory_limit() < isolation.MAX_MEMORY_BYTES
            if isinstance(error, MemoryError) and has_low_limit:
                return "the machine allows less memory than the grader does"
            if requires_newer_python(error):
                return "it needs a newer Python than this machine's"
            if isinstance(error, NameError) and policy.star_imports:
                return f"{min(policy.star_imports)} is not installed here"
            if is_missing and f"{package}.py" not in policy.assignment_files:
                return (
                    f"{'scikit-learn' if package == 'sklearn' else package} is not installed here"
                )
            if repr(LazyImport.__name__) in str(error):
                return "it uses a package that is not loaded here"
            is_removed = any(text in str(error) for text in REMOVED_FEATURE_MESSAGES)
            if is_removed or package in KNOWN_PACKAGES:
                return "it needs older libraries than this machine's"
            error = error.__cause__ or error.__context__
        return ""
