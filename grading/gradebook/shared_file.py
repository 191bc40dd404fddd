"""Replacement of a file that another program, which takes no lock, may save at any time."""

from __future__ import annotations

import contextlib
import functools
import os
import shutil
import sys
import time
from pathlib import Path
from typing import BinaryIO, Callable

from toolkit.errors import InputError
from toolkit.output_files import find_backup_path, write_file
from toolkit.terminal import print_notice

SETTLE_SECONDS = 1.0  # a file that is unmodified for this long counts as completely written
POLL_SECONDS = 0.01
RETRY_TIMEOUT = 30.0  # seconds, for a file that keeps changing
MAX_OPEN_FILES = 32  # replaced files that are monitored for late writes
AT_FDCWD = -100  # from Linux's fcntl.h
RENAME_EXCHANGE = 2  # from Linux's fs.h


def exchange_files(first: Path, second: Path) -> bool:
    """Swap two files atomically. Return False if the platform or the file system cannot."""
    if sys.platform != "linux":
        return False
    try:
        import ctypes

        renameat2 = ctypes.CDLL(None).renameat2
    except (ImportError, OSError, AttributeError):
        return False
    return renameat2(AT_FDCWD, bytes(first), AT_FDCWD, bytes(second), RENAME_EXCHANGE) == 0


def _read_from_start(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read()


def _stays_equal(read: Callable[[], bytes | None], content: bytes | None, seconds: float) -> bool:
    """Poll `read` for `seconds`, and return False as soon as it differs from `content`."""
    deadline = time.monotonic() + seconds
    while read() == content:
        if time.monotonic() >= deadline:
            return True
        time.sleep(POLL_SECONDS)
    return False


class SharedFile:
    """Compare-and-swap on a file's content, where None stands for a missing file.

    A save can still reach the old file after the comparison: by a rename just before the swap, or
    through a descriptor that was opened before it. So replaced files stay open until `close`, and
    any new content in them is written to a backup.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._replaced: list[tuple[BinaryIO, bytes]] = []  # each with its expected content

    def read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from None

    def is_settled(self, content: bytes | None) -> bool:
        """Return whether the file still holds `content` SETTLE_SECONDS after its modification."""
        age = 0.0
        with contextlib.suppress(FileNotFoundError):
            age = max(0.0, time.time() - self.path.stat().st_mtime)
        return _stays_equal(self.read, content, SETTLE_SECONDS - age)

    def replace(self, expected: bytes | None, content: bytes) -> bool:
        """Write `content` atomically if the file holds `expected`. Return whether it did."""
        target = Path(os.path.realpath(self.path))
        temporary = target.with_name(f".{target.name}.{os.getpid()}.new")
        try:
            temporary.write_bytes(content)
            if expected is not None:
                return self._swap(temporary, target, expected)
            if target.exists():
                return False
            os.replace(temporary, target)
            return True
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from None
        finally:
            with contextlib.suppress(OSError):
                temporary.unlink()

    def _swap(self, temporary: Path, target: Path, expected: bytes) -> bool:
        with contextlib.ExitStack() as stack:
            try:
                shutil.copymode(target, temporary)
                previous = stack.enter_context(open(target, "rb", buffering=0))
                if previous.read() != expected:
                    return False
                if exchange_files(temporary, target):  # which may displace a newer file
                    self._replaced.append((open(temporary, "rb", buffering=0), expected))
                    return True
                if not os.path.samestat(os.fstat(previous.fileno()), target.stat()):
                    return False
            except FileNotFoundError:  # some editors rename the file before they write it
                return False
            os.replace(temporary, target)
            self._replaced.append((previous, expected))
            stack.pop_all()
            return True

    def back_up_late_writes(self, max_open_files: int = MAX_OPEN_FILES) -> None:
        """Copy what was saved to a replaced file, and close all but the newest `max_open_files`."""
        for index, (file, expected) in enumerate(self._replaced):
            read = functools.partial(_read_from_start, file)
            content = read()
            if content == expected:
                continue
            deadline = time.monotonic() + RETRY_TIMEOUT
            while not _stays_equal(read, content, SETTLE_SECONDS) and time.monotonic() < deadline:
                content = read()
            if content != expected:
                backup = find_backup_path(self.path)
                write_file(backup, content)
                print_notice(
                    f"{self.path} was saved while it was replaced: your version is {backup}"
                )
                self._replaced[index] = (file, content)
        while len(self._replaced) > max_open_files:
            self._replaced.pop(0)[0].close()

    def close(self) -> None:
        self.back_up_late_writes(max_open_files=0)
