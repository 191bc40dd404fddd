"""The error type for bad input, and checks that raise it."""

from __future__ import annotations

import contextlib
import importlib.util
from typing import Iterator


class InputError(ValueError):
    """A file, value or option that the user must correct. A script prints it as one line.

    Any other ValueError, such as numpy's for mismatched shapes, is a bug and gets a traceback.
    """


@contextlib.contextmanager
def validating(path: str) -> Iterator[None]:
    """Convert a ValueError from a check of the file's contents to an InputError that names it."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def require_module(module_name: str, feature: str) -> None:
    """Raise InputError if this copy of the project, such as a hand-in, lacks the module."""
    if importlib.util.find_spec(module_name) is None:
        raise InputError(f"{feature} needs {module_name}, which is only in the full repository")
