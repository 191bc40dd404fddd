"""The temporary directory of one grading, which its processes share."""

from __future__ import annotations

import builtins
import contextlib
import io
import os
import pickle
import shutil
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping

import numpy as np

from grading.results import Failure, Result, Results

# The functions that take a path as their first argument, by module.
PATH_FUNCTIONS = {
    builtins: ["open"],
    io: ["open"],
    np: ["loadtxt", "genfromtxt", "load"],
    os.path: ["exists", "isfile"],
}


def iter_pickles(file: io.BufferedIOBase) -> Iterator[Any]:
    """Yield the objects that were appended to `file`, except an incomplete last one."""
    file.seek(0)
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(file)


def _append_pickle(path: Path, value: object) -> None:
    """Use one system call, so that a process which is killed leaves no partial record."""
    with open(path, "ab") as file:
        file.write(pickle.dumps(value))


class Workspace:
    """`code_path` leads from the submission's root to the directory of the assignment's files."""

    def __init__(self, root: Path, code_path: Path = Path()) -> None:
        self.root = root
        self.original_directory = root / "original"  # the submission, which no run changes
        self.working_directory = root / "working"
        # Two levels down, so that a path like ../../Data stays within the working directory.
        self.submission_directory = self.working_directory / "parent" / "submission"
        self.code_directory = self.submission_directory / code_path
        self.provided_files: dict[str, bytes] = {}
        self._is_redirecting = False

    def reset(self) -> None:
        """Replace the working directory with a fresh copy, and change into the code's directory."""
        os.chdir(self.root)
        shutil.rmtree(self.working_directory, ignore_errors=True)
        files = self.provided_files
        self.provided_files = {}  # the copying must not be redirected
        shutil.copytree(self.original_directory, self.submission_directory)
        os.chdir(self.code_directory)
        for name, content in files.items():
            self.provide_file(name, content)

    @contextlib.contextmanager
    def provide_temporarily(self, files: Mapping[str, str | bytes]) -> Iterator[None]:
        """Reset the working directory, and provide `files` until the end of the block."""
        self.reset()
        permanent_files = dict(self.provided_files)
        for name, content in files.items():
            self.provide_file(name, content)
        try:
            yield
        finally:
            self.provided_files = permanent_files

    def provide_file(self, name: str, content: str | bytes) -> None:
        if not self._is_redirecting:
            self._is_redirecting = True
            for module, function_names in PATH_FUNCTIONS.items():
                for function_name in function_names:
                    setattr(module, function_name, self._redirect(getattr(module, function_name)))
        self.provided_files[name] = content.encode() if isinstance(content, str) else content
        path = self.code_directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with io.FileIO(path, "w") as file:  # which is not redirected
            file.write(self.provided_files[name])

    def _redirect(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap `function` so that a path to a provided file, in any directory, means that file."""

        def call_with_provided_file(*args: Any, **kwargs: Any) -> Any:
            if args and isinstance(args[0], (str, os.PathLike)):
                path = str(args[0])
                name = path.replace("\\", "/").rpartition("/")[2]
                if name in self.provided_files and path not in self.provided_files:
                    args = (str(self.code_directory / name), *args[1:])
            return function(*args, **kwargs)

        return call_with_provided_file

    def save_current_call(self, context: Failure) -> None:
        """Store what is about to run, for the report of a timeout or a crash."""
        _append_pickle(self.root / "calls.pickle", context)

    def read_current_call(self) -> Failure:
        with open(self.root / "calls.pickle", "rb") as file:
            return list(iter_pickles(file))[-1]

    def save_result(self, check_id: str, result: Result) -> None:
        _append_pickle(self.root / "results.pickle", (check_id, result))

    def read_results(self) -> Results:
        with open(self.root / "results.pickle", "a+b") as file:
            return dict(iter_pickles(file))
