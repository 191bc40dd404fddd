"""`Trial`: a check's access to one file of a submission."""

from __future__ import annotations

import copy
import dataclasses
from typing import Any, Callable, ContextManager, Mapping, NoReturn, Sequence, TypeVar

import numpy as np

from grading.assignment import Assignment
from grading.checks import Check
from grading.inputs import format_inputs, format_value
from grading.matchers import Matcher, is_close, match_value
from grading.results import (
    CheckFailed,
    ErrorInfo,
    Failure,
    FailureKind,
    Results,
    Status,
    Text,
)
from grading.runner import isolation, model_calls, scripts
from grading.runner.exceptions import ExceptionClassifier
from grading.runner.expressions import compile_expression
from grading.runner.loader import Loader
from grading.runner.workspace import Workspace

T = TypeVar("T")


class Trial:
    """`subject` is that of the running check, and `directory` holds a copy of the submission."""

    def __init__(
        self,
        check: Check,
        assignment: Assignment,
        workspace: Workspace,
        loader: Loader,
        namespace: Mapping[str, Any],
        earlier_results: Results,
    ) -> None:
        self.subject = check.subject
        self.file_name = check.checklist.file_name
        self.directory = workspace.code_directory
        self.namespace = namespace  # the file's global variables; empty for a script
        self._check = check
        self._assignment = assignment
        self._workspace = workspace
        self._loader = loader
        self._earlier_results = earlier_results
        self._classifier = ExceptionClassifier(assignment, workspace, loader)

    # ---- Running code and judging its result ----

    def expect(
        self,
        code: str,
        expected: object,
        *,
        accept: Matcher | None = None,
        mistakes: Mapping[str, object] | None = None,
        inputs: Mapping[str, object] | None = None,
        **variables: object,
    ) -> Any:
        """Run `code` among the file's names, and return the value of its last expression.

        That must be close to `expected`, or satisfy `accept`, which `expected` then describes.
        `mistakes` maps a hint to the wrong value that indicates it. The inputs are the keyword
        arguments, or `inputs`; `code` gets copies of them.
        """
        inputs = variables if inputs is None else inputs
        expression = compile_expression(code)
        unused_names = variables.keys() - expression.mentioned_names
        if unused_names:
            name = min(unused_names)
            raise NameError(f"{name!r} is no option of expect, and {code!r} does not use it")
        self._check_names(expression.free_names - set(inputs), code)

        def evaluate() -> Any:
            return expression.evaluate({"np": np, **self.namespace, **copy.deepcopy({**inputs})})

        def accept_or_diagnose(actual: Any) -> object:
            if mistakes and not is_close(actual, expected):
                for hint, value in mistakes.items():
                    if is_close(actual, value):
                        raise CheckFailed(hint)
            return (accept or match_value(expected))(actual)

        description = expected if accept else format_value(expected)
        return self.attempt(code, inputs, description, evaluate, accept_or_diagnose)

    def evaluate(
        self, code: str, *, inputs: Mapping[str, object] | None = None, **variables: object
    ) -> Any:
        """Return the value of `code`, as `expect` does. Only an exception fails the check."""
        inputs = variables if inputs is None else inputs
        return self.expect(code, "no error", accept=lambda _: True, inputs=inputs)

    def attempt(
        self,
        call: str,
        inputs: Mapping[str, object],
        expected: object,
        action: Callable[[], T],
        accept: Matcher = lambda _: True,
    ) -> T:
        """Return action() if `accept` accepts it. The other arguments describe it on a failure."""
        description = expected if isinstance(expected, str) else format_value(expected)
        context = Failure(call=call, inputs=format_inputs(inputs), expected=description)
        self._workspace.save_current_call(context)
        try:
            with self._classifier.convert_exceptions():
                actual = action()
        except CheckFailed as error:
            failure = dataclasses.replace(
                error.failure, call=call, inputs=context.inputs, expected=description
            )
            raise CheckFailed(failure=failure) from None
        hint = ""
        try:
            with self._classifier.convert_matcher_exceptions(actual):
                is_accepted = accept(actual)
                if is_accepted is None:
                    raise self._classifier.make_grader_error("accept returned None, not a bool")
                if is_accepted:
                    return actual
        except CheckFailed as error:
            hint = error.failure.hint
        if actual is None:
            hint = f"the result is None: {hint or 'is a `return` missing?'}"
        raise CheckFailed(hint, dataclasses.replace(context, actual=format_value(actual)))

    @staticmethod
    def fail(
        call: str, inputs: Mapping[str, object], expected: str, actual: str, cause: str = ""
    ) -> NoReturn:
        """Fail the check, for a result that it has judged by itself."""
        failure = Failure(call=call, inputs=format_inputs(inputs), expected=expected, actual=actual)
        raise CheckFailed(cause, failure)

    def _check_names(self, names: frozenset[str], code: str) -> None:
        """An undefined name is the submission's error only if the assignment asks for that name."""
        for name in sorted(names - {"np", *self.namespace}):
            if name in self._loader.errors:  # the statement that defines it has failed
                with self._classifier.convert_exceptions():
                    raise self._loader.errors[name]
            if name not in self._assignment.required_names:
                raise NameError(f"{name!r} is no input, no subject, and not defined in starter/")
            error = ErrorInfo("NameError", f"{self.file_name} does not define {name}")
            raise CheckFailed("", Failure(FailureKind.EXCEPTION, code, (), "no error", error=error))

    @staticmethod
    def try_alternatives(*alternatives: Callable[[], T]) -> T:
        """Return the first result that does not fail. If all fail, raise the first failure."""
        errors = []
        for alternative in alternatives:
            try:
                return alternative()
            except CheckFailed as error:
                errors.append(error)
        raise errors[0]

    def probe(self, action: Callable[[], T], timeout: float = 10) -> T | None:
        """Return action() from a separate process, or None if it raises, hangs or crashes.

        The result must consist of built-in types and arrays.
        """
        try:
            return isolation.run_in_subprocess(action, timeout)
        except isolation.ProcessEnded:
            return None

    # ---- Scripts, files and side effects ----

    def provide_file(self, name: str, content: str | bytes) -> None:
        """Create a data file. If `name` has no directory, any path that ends in it opens it."""
        self._workspace.provide_file(name, content)

    def run_script(
        self,
        *arguments: str,
        files: Mapping[str, str | bytes] | None = None,
        record_models: bool = False,
    ) -> scripts.ScriptRun:
        """Run the file as `python3 FILE ARGUMENTS` would, in a fresh copy of the submission.

        `files` are provided for this run only. Checks that request an equal run share one.
        """
        command = scripts.Command(self.file_name, arguments, files or {}, record_models)
        timeout = isolation.get_timeout(self._check.timeout)
        run = scripts.run_script(command, timeout, self._workspace, self._loader, self._classifier)
        self._loader.policy.forbidden_calls.update(run.forbidden_calls)
        return run

    def replace_functions(self, **functions: Callable[..., object]) -> ContextManager[None]:
        """Within the `with` block, the submission calls these in place of its own."""
        return self._loader.replace_functions(functions)

    def record_model_calls(self) -> ContextManager[list[model_calls.ModelCall]]:
        """At the end of the `with` block, the list has every call of a `fit` or a `predict`."""
        return model_calls.record_model_calls()

    @staticmethod
    def capture_stdout(action: Callable[[], object]) -> Text:
        return Text(isolation.capture_stdout(action))

    # ---- Earlier checks ----

    def has_failed(self, *subjects_or_ids: str) -> bool:
        return Status.FAILED in self._get_statuses(subjects_or_ids)

    def has_passed(self, *subjects_or_ids: str) -> bool:
        """Return whether each of these has a check that passed, and none that failed."""
        statuses = [self._get_statuses([name]) for name in subjects_or_ids]
        return all(Status.PASSED in found and Status.FAILED not in found for found in statuses)

    def _get_statuses(self, subjects_or_ids: Sequence[str]) -> set[Status]:
        return {
            self._earlier_results[check.id].status
            for check in self._assignment.checks
            if check.id in self._earlier_results
            and not check.is_constraint
            and (check.subject in subjects_or_ids or check.id in subjects_or_ids)
        }
