"""How long a busy machine kept a process and its descendants from running. Only Linux tells."""

from __future__ import annotations

import contextlib
import os
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

PROC = Path("/proc")


class ThreadTimes(NamedTuple):
    running: float = 0  # seconds
    waiting: float = 0  # for a core


class UncontendedClock:
    """The seconds that a process tree would have taken so far, with the machine to itself."""

    def __init__(self, process_id: int) -> None:
        self._process_id = process_id
        self._seconds = 0.0
        self._sample_time = time.monotonic()
        self._times: dict[str, ThreadTimes] = {}

    def advance(self) -> float:
        """Add the time since the previous call, and return the total."""
        now = time.monotonic()
        times = read_thread_times(self._process_id)
        previous = {thread: self._times.get(thread, ThreadTimes()) for thread in times}
        running = sum(times[thread].running - previous[thread].running for thread in times)
        waits = [times[thread].waiting - previous[thread].waiting for thread in times]
        # Threads that outnumber the cores wait for each other, which is the submission's time.
        min_seconds = running / (os.cpu_count() or 1)
        self._seconds += max(now - self._sample_time - max(waits, default=0), min_seconds)
        self._sample_time = now
        self._times = times
        return self._seconds


def read_thread_times(root_id: int) -> dict[str, ThreadTimes]:
    """Return the times of every thread of a process and of its descendants, by thread id."""
    children = defaultdict(list)
    for path in PROC.glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):  # the process has just ended
            parent_id = int(path.read_bytes().rpartition(b")")[2].split()[1])
            children[parent_id].append(int(path.parent.name))
    process_ids = [root_id]
    times = {}
    while process_ids:
        process_id = process_ids.pop()
        process_ids += children.pop(process_id, [])
        with contextlib.suppress(OSError, ValueError):
            for path in PROC.glob(f"{process_id}/task/*/schedstat"):
                running, waiting, _ = map(int, path.read_bytes().split())  # nanoseconds
                times[path.parent.name] = ThreadTimes(running / 1e9, waiting / 1e9)
    return times
