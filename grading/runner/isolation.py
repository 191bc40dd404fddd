"""Running code in a separate process, so that a hang or a crash ends only that process.

This guards against accidents. It is no sandbox: the code has the rights of whoever runs it.
"""

from __future__ import annotations

import _thread
import atexit
import contextlib
import os
import pickle
import re
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Callable, TypeVar

from grading.runner.cpu_wait import UncontendedClock

if sys.platform != "win32":
    import resource

T = TypeVar("T")

MAX_MEMORY_BYTES = 2 * 2**30
MAX_FILE_BYTES = 2**28
MAX_OUTPUT_BYTES = 2**19  # from the start, and again from the end
POLL_SECONDS = 0.2


class ProcessEnded(Exception):
    """The process returned no result."""


class ProcessTimeout(ProcessEnded):
    def __init__(self, timeout: float) -> None:
        super().__init__(f"no result within {timeout:g} seconds")


class ProcessKilled(ProcessEnded):
    """By another program, such as the kernel when the machine is out of memory."""


def can_fork() -> bool:
    return hasattr(os, "fork")


def get_timeout(default: float) -> float:
    return float(os.environ.get("GRADE_SECONDS") or default)


def limit_resources() -> None:
    """Limit the memory and the file sizes of this process and its descendants, where possible."""
    if sys.platform != "win32":
        for name, limit in (
            (resource.RLIMIT_AS, MAX_MEMORY_BYTES),
            (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
            (resource.RLIMIT_CORE, 0),
        ):
            with contextlib.suppress(ValueError, OSError):  # it is lower already, or this is macOS
                resource.setrlimit(name, (limit, limit))


def get_memory_limit() -> float:
    """Return the bytes that the system allows this process, which may be infinite."""
    limit = -1 if sys.platform == "win32" else resource.getrlimit(resource.RLIMIT_AS)[0]
    return limit if limit >= 0 else float("inf")


def call_with_timeout(function: Callable[[], T], timeout: float) -> T:
    """Return function(), in this process. After `timeout`, it gets a TimeoutError every second."""
    finished = threading.Event()

    def raise_timeout(*_: object) -> None:
        if not finished.is_set():
            raise TimeoutError(*ProcessTimeout(timeout).args)

    def interrupt_repeatedly() -> None:
        interval = timeout
        while not finished.wait(interval):
            interval = 1
            if hasattr(signal, "pthread_kill"):  # a real signal also ends a sleep
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            else:
                _thread.interrupt_main()

    if threading.current_thread() is not threading.main_thread():  # only that one gets signals
        return function()
    previous_handler = signal.signal(signal.SIGINT, raise_timeout)
    watchdog = threading.Thread(target=interrupt_repeatedly)
    watchdog.start()
    try:
        return function()
    finally:
        finished.set()
        watchdog.join()
        signal.signal(signal.SIGINT, previous_handler)


def run_in_subprocess(function: Callable[[], T], timeout: float) -> T:
    """Return function(), which must be picklable, from a fork. Then kill that fork's children.

    Without fork it runs in this process, which suffices for checking one's own code.
    """
    if not can_fork():
        return _run_in_this_process(function, timeout)
    with tempfile.TemporaryFile() as result_file:
        read_end, write_end = os.pipe()
        child_id = os.fork()
        if child_id == 0:
            try:
                os.setpgid(0, 0)
                own_id = os.getpid()
                value = function()
                if os.getpid() == own_id:  # and not a process that the submission forked
                    pickle.dump(value, result_file)
                    result_file.flush()
                    os.write(write_end, b".")
            finally:
                os._exit(0)  # without waiting for the submission's threads
        os.close(write_end)
        try:
            _wait_until_readable(read_end, child_id, timeout)
            has_result = bool(os.read(read_end, 1))
        finally:
            os.close(read_end)
            for kill in (os.killpg, os.kill):
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    kill(child_id, signal.SIGKILL)
            _, status = os.waitpid(child_id, 0)
        if has_result:
            result_file.seek(0)
            return pickle.load(result_file)
    if os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGKILL:
        raise ProcessKilled("the system killed the process; is the machine out of memory?")
    raise ProcessEnded("the process ended without a result")


def _run_in_this_process(function: Callable[[], T], timeout: float) -> T:
    start_time = time.monotonic()
    values = []
    with contextlib.suppress(BaseException):  # which would only have ended a fork
        values.append(call_with_timeout(function, timeout))
    if time.monotonic() - start_time >= timeout:
        raise ProcessTimeout(timeout)
    if not values:
        raise ProcessEnded("the process ended without a result")
    return values[0]


def _wait_until_readable(descriptor: int, child_id: int, timeout: float) -> None:
    """Also poll the child's memory where the system does not limit it, as on macOS."""
    clock = UncontendedClock(child_id)
    while not select.select([descriptor], [], [], POLL_SECONDS)[0]:
        if clock.advance() > timeout:
            raise ProcessTimeout(timeout)
        if get_memory_limit() > MAX_MEMORY_BYTES:
            ps = subprocess.run(["ps", "-o", "rss=", "-p", str(child_id)], capture_output=True)
            if 1024 * int(ps.stdout.strip() or 0) > MAX_MEMORY_BYTES:
                raise ProcessEnded(f"MemoryError: it used over {MAX_MEMORY_BYTES / 2**30:g} GiB")


def kill_by_environment(assignment: str) -> None:
    """Kill every process that has the variable `NAME=value`, also one that left its group."""
    for _ in range(10):  # they may start others meanwhile
        has_killed = False
        for path in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if os.fsencode(assignment) + b"\0" in path.read_bytes():
                    os.kill(int(path.parent.name), signal.SIGKILL)
                    has_killed = True
        if not has_killed:
            return


def run_exit_handlers() -> None:
    """In a fork, wait for the threads and call `atexit`'s functions, as Python does on exit."""
    if can_fork():
        vars(threading)["_shutdown"]()
        atexit._run_exitfuncs()


def capture_stdout(function: Callable[[], object]) -> str:
    """Return the start and end of what this process and its children print, without colours."""
    with tempfile.TemporaryFile("a+b") as file:
        original_descriptor = os.dup(1)
        original_stream = sys.stdout
        original_stream.flush()
        os.dup2(file.fileno(), 1)
        # This reference keeps the buffer open if the submission wraps it in another stream.
        sys.stdout = line_buffered = open(1, "w", 1, "utf-8", "replace", closefd=False)
        try:
            function()
        finally:
            for writer in (line_buffered, sys.stdout, sys.__stdout__):
                with contextlib.suppress(Exception):  # closed or replaced, or the file is too large
                    writer.flush()  # type: ignore[union-attr]
            sys.stdout = original_stream
            os.dup2(original_descriptor, 1)
            os.close(original_descriptor)
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        output = file.read(MAX_OUTPUT_BYTES)
        if size > 2 * MAX_OUTPUT_BYTES:
            file.seek(size - MAX_OUTPUT_BYTES)
            output += b"\n"
        output += file.read()
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r(?=\n)", "", output.decode("utf-8", "replace"))
