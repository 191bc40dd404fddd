"""Checking output paths, writing files atomically, and backing up earlier versions."""

from __future__ import annotations

import itertools
import os
import shutil
import stat
from typing import Iterable, Sequence

from toolkit.errors import InputError


def check_output_paths(outputs: Iterable[str | None], inputs: Iterable[str | None] = ()) -> None:
    """Raise InputError for an output that is not writable, or that would overwrite another path.

    Scripts call this before any training. Entries of None are skipped.
    """
    used_paths = [(path, "an input") for path in inputs if path]
    for path in outputs:
        if path is None or _is_stream(path):
            continue
        for other_path, role in used_paths:
            if _is_same_file(path, other_path):
                raise InputError(f"cannot write {path}: it is also {role}; name another file")
        _check_writable(path)
        used_paths.append((path, "another output"))


def _check_writable(path: str) -> None:
    if os.path.isdir(path) or not os.path.basename(path):
        raise InputError(f"cannot write {path!r}: name a file, not a directory")
    if os.path.exists(path):
        if not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: the file is read-only")
        try:
            open(path, "r+b").close()
        except OSError as error:  # on Windows, a spreadsheet locks the file that it has open
            message = f"cannot write {path}: {error.strerror}; is it open elsewhere?"
            raise InputError(message) from None
    temporary_path = _get_temporary_path(path)
    try:
        open(temporary_path, "xb").close()
        os.remove(temporary_path)
    except OSError as error:
        directory = os.path.dirname(temporary_path)
        raise InputError(f"cannot write {path} in {directory}: {error.strerror}") from None


def check_suffix(path: str | None, suffixes: Sequence[str]) -> None:
    if path is not None and os.path.splitext(path)[1].lower() not in suffixes:
        raise InputError(f"cannot write {path}: its name must end in {' or '.join(suffixes)}")


def make_directory(path: str) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot create the output directory {path}: {error.strerror}") from None


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write a temporary file and rename it to `path`, so an interruption leaves the old file."""
    path = os.fspath(path)
    if _is_stream(path):
        with open(path, "ab") as stream:
            stream.write(_encode(content))
        return
    temporary_path = _get_temporary_path(path)
    try:
        with open(temporary_path, "xb") as file:
            file.write(_encode(content))
        if os.path.exists(path):
            os.chmod(temporary_path, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(temporary_path, os.path.realpath(path))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if os.path.exists(temporary_path):
            os.remove(temporary_path)


def back_up_file(path: str | os.PathLike[str], new_content: str | None = None) -> str | None:
    """Copy the file to `find_backup_path(path)`, and return that path.

    Returns None, with no copy, if the file does not exist or already holds `new_content`.
    """
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        if new_content is not None and file.read() == _encode(new_content):
            return None
    return shutil.copyfile(path, find_backup_path(path))


def find_backup_path(path: str | os.PathLike[str]) -> str:
    """Return the first of name.old1.csv, name.old2.csv, ... that does not exist."""
    stem, suffix = os.path.splitext(path)
    candidates = (f"{stem}.old{number}{suffix}" for number in itertools.count(1))
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))


def _encode(content: str | bytes) -> bytes:
    """Encode text as UTF-8. Input bytes that were not valid UTF-8 are restored unchanged."""
    return content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content


def _get_temporary_path(path: str) -> str:
    directory, name = os.path.split(os.path.realpath(path))
    return os.path.join(directory, f".{name}.{os.getpid()}.part")


def _is_stream(path: str) -> bool:
    """Return whether `path` is a pipe or a device, which must be written to and not replaced."""
    is_special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return is_special or path in ("/dev/stdout", "/dev/stderr")


def _is_same_file(first: str, second: str) -> bool:
    if os.path.exists(first) and os.path.exists(second):
        return os.path.samefile(first, second)
    return os.path.realpath(first) == os.path.realpath(second)
