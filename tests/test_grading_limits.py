"""A function that hangs, crashes or exhausts the memory fails only its own checks."""

import os
import subprocess
import unittest
from pathlib import Path
from unittest import mock

from grading.runner import cpu_wait, launcher
from tests.grading_support import GraderTestCase, copy_grader, grade_submissions
from tests.submissions import GRADIENT_FILE, UTILS_FILE, replace_bodies
from tests.support import slow


class ResourceLimitTest(GraderTestCase):
    @mock.patch.dict(os.environ, GRADE_SECONDS="0.3")
    def test_timeout(self):
        edit = replace_bodies(GRADIENT_FILE, "partial_derivatives", "__import__('time').sleep(60)")
        result = self.grade_edits("cs589", edit)
        self.assertEqual(result.failed_items, {"5a derivatives"}, result.feedback)
        self.assertIn("no result within 0.3 seconds", result.feedback)

    @slow
    @mock.patch.dict(os.environ, GRADE_SECONDS="1")
    def test_misbehaving_function(self):
        log_path = self.directory / "child_pids"
        start_detached_child = (
            "import subprocess as s; print(s.Popen(['sleep', '99'], start_new_session=True).pid,"
            f" file=open({str(log_path)!r}, 'a'), flush=True)"
        )
        cases = {
            "while True: print('flood' * 999)": "no result within 1 seconds",
            "__import__('os')._exit(0)": "ended without a result",
            "input()": "EOFError",
            start_detached_child: "actual: +None",
        }
        edits = [replace_bodies(UTILS_FILE, "manhattan_distance", body) for body in cases]
        jobs = [("b551", self.make_submission(edit)) for edit in edits]
        for (body, pattern), result in zip(cases.items(), grade_submissions(jobs)):
            with self.subTest(body):
                self.assertEqual(result.failed_items, {"manhattan_distance"}, result.feedback)
                self.assertRegex(result.feedback, pattern)
        for pid in log_path.read_text().split():
            with self.subTest(pid=pid):
                command_line = Path(f"/proc/{pid}/cmdline")
                self.assertFalse(command_line.exists() and command_line.read_bytes())

    def test_killed_process_is_left_to_the_teacher(self):
        """As by the kernel, when the machine is out of memory."""
        body = "import os; os.kill(os.getpid(), 9)"
        result = self.grade_edits("b551", replace_bodies(UTILS_FILE, "cross_entropy", body))
        self.assertIn("cross_entropy", result.undecided_items)
        self.assertEqual(result.lost_points, 0, result.feedback)

    def test_waiting_for_a_core_is_not_timed(self):
        """A pool's two workers each ran for 1 of 10 seconds, while their parent slept."""
        waiting = cpu_wait.ThreadTimes(running=1, waiting=9)
        times = {"parent": cpu_wait.ThreadTimes(), "first": waiting, "second": waiting}
        self.patch(cpu_wait, "read_thread_times", lambda _: times)
        self.patch(cpu_wait, "time", mock.Mock(monotonic=iter([0, 10, 15]).__next__))
        self.patch(os, "cpu_count", lambda: 2)
        clock = cpu_wait.UncontendedClock(0)
        self.assertEqual([clock.advance(), clock.advance()], [1, 6])  # then all sleep for 5

    @unittest.skipUnless(Path("/proc/self/schedstat").exists(), "requires Linux's schedstat")
    def test_descendants_are_timed(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
            self.assertIn(str(child.pid), cpu_wait.read_thread_times(os.getpid()))

    @slow
    def test_memory_limit(self):
        """The worker runs from a copy of the grader that has a quarter of the limit: 512 MiB."""
        grader_directory = copy_grader(self.directory / "grader")
        with open(grader_directory / "grading/runner/isolation.py", "a") as file:
            file.write("MAX_MEMORY_BYTES //= 4\n")
        self.patch(launcher, "ROOT", grader_directory)
        body = "return [bytearray(b'x') * 2**26 for _ in range(24)]"
        result = self.grade_edits("b551", replace_bodies(UTILS_FILE, "manhattan_distance", body))
        self.assertEqual(result.failed_items, {"manhattan_distance"}, result.feedback)
        self.assertIn("MemoryError", result.feedback)
