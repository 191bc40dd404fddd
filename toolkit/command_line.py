"""Argument parsing, and a script's exit status."""

from __future__ import annotations

import argparse
import errno
import functools
import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, Callable, NoReturn, TextIO

from toolkit.errors import InputError
from toolkit.terminal import print_notice, replace_unprintable

if TYPE_CHECKING:
    from typing import ParamSpec

    P = ParamSpec("P")

BROKEN_PIPE_CODES = (errno.EPIPE, errno.EINVAL)  # Windows reports EINVAL


class ArgumentParser(argparse.ArgumentParser):
    """A parser that raises InputError for a usage error."""

    def __init__(self, description: str | None) -> None:
        super().__init__(description=description, formatter_class=argparse.RawTextHelpFormatter)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see --help)")

    def add_seed_argument(self, purpose: str, default: int = 42) -> None:
        help_text = f"seed of {purpose} (default: {default})"
        self.add_argument("--seed", type=parse_seed, default=default, help=help_text)


def parse_positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)


def parse_seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text!r} is not an integer from 0 to 2^32 - 1")
    return int(text)


class SafeStream:
    """Wraps stdout or stderr: replaces unprintable characters, and ignores a broken pipe.

    So a script that is piped to `head` still finishes and writes its files.
    """

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        try:
            self.stream.write(replace_unprintable(text))
            self.flush()
        except OSError as error:
            if error.errno not in BROKEN_PIPE_CODES:
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())
        return len(text)

    def flush(self) -> None:
        self.stream.flush()

    def __getattr__(self, name: str) -> object:
        return getattr(self.stream, name)


def entry_point(main: Callable[P, None]) -> Callable[P, int]:
    """Make `main` return an exit status: 0, or 2 after a one-line error, or 130 after Ctrl-C.

    Only bad input and the system's errors get that line. Any other exception propagates.
    """

    @functools.wraps(main)
    def run_main(*args: P.args, **kwargs: P.kwargs) -> int:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal without UTF-8
        with redirect_stdout(SafeStream(sys.stdout)), redirect_stderr(SafeStream(sys.stderr)):
            try:
                main(*args, **kwargs)
            except (InputError, OSError) as error:
                print_notice("error: " + " ".join(str(error).splitlines()))
                return 2
            except MemoryError as error:  # numpy's message gives the array's shape
                print_notice(f"error: out of memory; use fewer rows or a smaller model. {error}")
                return 2
            except KeyboardInterrupt:
                print_notice("interrupted")
                return 130
        return 0

    return run_main
