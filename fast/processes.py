"""`map` on forked processes, for Python's loops, which hold the GIL."""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import sys
import threading
import warnings
from typing import IO, Callable, Iterable, Iterator, NamedTuple, Sequence

from fast.parallel import Item, Result, count_usable_cores


class _Worker(NamedTuple):
    pid: int
    pipe: IO[bytes]  # delivers its pickled results, in order


def process_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield function(item) for each item, in order, computed by forked processes.

    An item whose worker fails, for any reason, is computed in this process. So an exception
    reaches the caller with its traceback.
    """
    items = list(items)
    n_cores = count_usable_cores()
    n_workers = len(items) if len(items) <= 3 * n_cores else n_cores  # 5 keep 2 cores busy
    workers: list[_Worker] = []
    try:
        if (
            sys.platform == "linux"
            and threading.active_count() == 1
            and min(n_workers, n_cores) > 1
        ):
            with contextlib.suppress(OSError):  # the server's limit on processes is reached
                for offset in range(n_workers):
                    workers.append(_fork_worker(function, items[offset::n_workers]))
        for index, item in enumerate(items):
            received = []
            with contextlib.suppress(IndexError, EOFError, pickle.UnpicklingError):
                received.append(pickle.load(workers[index % n_workers].pipe))
            yield received[0] if received else function(item)
    finally:
        for worker in workers:
            worker.pipe.close()
            with contextlib.suppress(ProcessLookupError, ChildProcessError):
                os.kill(worker.pid, signal.SIGKILL)
                os.waitpid(worker.pid, 0)


def _fork_worker(function: Callable[[Item], object], items: Sequence[Item]) -> _Worker:
    read_fd, write_fd = os.pipe()
    with open(write_fd, "wb") as writer, contextlib.ExitStack() as close_on_error:
        reader = close_on_error.enter_context(open(read_fd, "rb"))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # about the BLAS's idle threads
            pid = os.fork()
        if pid == 0:
            try:
                reader.close()
                os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read by `count_usable_cores`
                for item in items:
                    pickle.dump(function(item), writer)
                    writer.flush()
            finally:
                os._exit(0)
        close_on_error.pop_all()
    return _Worker(pid, reader)
