"""`thread_map` and `process_map` return what `map` does, also where workers fail."""

import os
import sys
import threading
import time
import unittest
from unittest import mock

from fast import parallel, processes
from tests.support import BaseTestCase


class ThreadMapTest(BaseTestCase):
    def count_threads_used(self):
        def get_thread(item):
            time.sleep(0.005)
            return item, threading.get_ident()

        items, threads = zip(*parallel.thread_map(get_thread, range(8)))
        self.assertEqual(items, tuple(range(8)))
        return len(set(threads))

    def test_uses_a_thread_per_core(self):
        with mock.patch.object(parallel, "count_usable_cores", lambda: 2):
            barrier = threading.Barrier(2, timeout=30)
            self.assertEqual(sorted(parallel.thread_map(lambda _: barrier.wait(), "ab")), [0, 1])

    def test_thread_cannot_start(self):
        with mock.patch("threading.Thread.start", side_effect=RuntimeError):
            self.assertEqual(self.count_threads_used(), 1)

    def test_numpy_thread_limits_apply(self):
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            with self.subTest(name), mock.patch.dict(os.environ, {name: "1"}, clear=True):
                self.assertEqual(self.count_threads_used(), 1)

    def test_exception_reaches_the_caller(self):
        with self.assertRaises(ZeroDivisionError):
            parallel.thread_map(lambda item: 1 / item, [3, 2, 1, 0])


class ProcessMapTest(BaseTestCase):
    def run_on_two_cores(self, function, items):
        with mock.patch.object(processes, "count_usable_cores", lambda: 2):
            with mock.patch("threading.active_count", lambda: 1):  # joblib's tests leave threads
                return list(processes.process_map(function, items))

    @unittest.skipUnless(sys.platform == "linux", "forks only on Linux")
    def test_results_come_in_order_from_other_processes(self):
        items, pids = zip(*self.run_on_two_cores(lambda item: (item, os.getpid()), range(7)))
        self.assertEqual(items, tuple(range(7)))
        self.assertEqual(len(set(pids) - {os.getpid()}), 2)

    def test_worker_exits(self):
        parent_pid = os.getpid()

        def exit_in_worker(item):
            return item if os.getpid() == parent_pid or item < 3 else os._exit(1)

        self.assertEqual(self.run_on_two_cores(exit_in_worker, range(7)), list(range(7)))

    def test_exception_reaches_the_caller(self):
        with self.assertRaises(ZeroDivisionError):
            self.run_on_two_cores(lambda item: 1 / item, [3, 2, 1, 0])

    def test_fork_fails(self):
        with mock.patch("os.fork", side_effect=BlockingIOError, create=True):
            self.assertEqual(self.run_on_two_cores(abs, [-1, -2]), [1, 2])
