"""`map` on threads, for numpy's loops, which release the GIL."""

from __future__ import annotations

import contextlib
import os
from typing import Callable, Iterable, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

DEFAULT_MAX_WORKERS = 4


def count_usable_cores() -> int:
    """Return the number of workers to run. The variables that limit numpy's threads apply too."""
    n_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        limit = os.environ.get(variable, "").split(",")[0].strip()
        if limit.isdecimal() and int(limit):
            return min(n_cores or 1, int(limit))
    return min(n_cores or 1, DEFAULT_MAX_WORKERS)


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return [function(item) for item in items], computed by this thread and a thread pool.

    numpy releases the GIL, so this pays off for items of a millisecond or more. The calling thread
    takes items too. That saves starting a thread, and finishes the work if none can be started.
    """
    items = list(items)
    n_workers = min(count_usable_cores(), len(items)) if len(items) > 1 else 1
    if n_workers == 1:
        return [function(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and rarely needed

    indices = iter(range(len(items)))  # shared, so each index goes to one thread
    results = {}

    def consume_items() -> None:
        try:
            for index in indices:
                results[index] = function(items[index])
        finally:
            list(indices)  # after an exception or Ctrl-C, the other threads find nothing left

    futures = []
    with ThreadPoolExecutor(n_workers - 1) as pool:
        with contextlib.suppress(RuntimeError):  # the server's limit on threads is reached
            for _ in range(n_workers - 1):
                futures.append(pool.submit(consume_items))
        consume_items()
    for future in futures:
        future.result()  # raises that thread's exception
    return [results[index] for index in range(len(items))]
