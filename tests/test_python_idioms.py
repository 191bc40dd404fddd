"""A submission behaves as under plain Python, and the machine is never held against it."""

import sys
from unittest import mock

from grading.runner import disk_usage
from grading.runner.parsing import parse_source
from tests.grading_support import GraderTestCase, grade_submissions
from tests.submissions import (
    GRADIENT_FILE,
    KNN_FILE,
    MLP_FILE,
    NUMPY_IMPORT,
    REGRESSION_FILE,
    UTILS_FILE,
    append_text,
    get_max_score,
    replace_text,
)
from tests.support import BaseTestCase, slow

MAIN = "\nif __name__ == '__main__':\n    "
LOOP = "for k in range(1, 11):"
CACHED_LOAD = """import os
if not os.path.exists("cache/a.npz"):
    os.mkdir("cache")
    np.savez("cache/a.npz", load("zip.train"), load("zip.test"))
train, test = np.load("cache/a.npz").values()"""
POOLS = """import io, multiprocessing.pool, sys, time
sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
def wait(_):
    time.sleep(0.05)
    return np.ones(1000).sum()
multiprocessing.pool.ThreadPool(32).map(wait, range(32), 1)
multiprocessing.get_context("spawn").Pool(2).map(wait, range(2))
"""
# Prints the first lines from a thread that outlives the script, and the rest at exit.
LATE_OUTPUT = """import atexit, threading
threading.Timer(0.2, lambda: [*map(report, range(1, 6))]).start()
atexit.register(lambda: [*map(report, range(6, 11))])
"""
VALID_CASES = [
    (
        "b551",
        replace_text(UTILS_FILE, NUMPY_IMPORT, "!pip install numpy"),
        append_text(UTILS_FILE, f"{MAIN}{NUMPY_IMPORT}\n    input()\ndef unfinished(x):\n"),
        replace_text(KNN_FILE, "from utils import", "from .utils import"),
        replace_text(MLP_FILE, "import utils", "from hw4 import utils"),
        replace_text(MLP_FILE, "0.3 *", "SCALE *"),
        append_text(MLP_FILE, f"{MAIN}SCALE = 0.3\n    np = None\n"),
    ),
    ("ece421", append_text(REGRESSION_FILE, "mse = mse(np.eye(2), np.ones(2), np.ones(3))\n")),
    (
        "cs360",
        replace_text("knn.py", 'train, test = load("zip.train"), load("zip.test")', CACHED_LOAD),
        replace_text("knn.py", "print(train.shape)", POOLS),
    ),
    ("cs360", replace_text("knn.py", LOOP, "def report(k):"), append_text("knn.py", LATE_OUTPUT)),
]


class ParsingTest(BaseTestCase):
    def test_syntax_error_spoils_only_its_function(self):
        source = b"""class A:
    def broken(self):
        return (1 +
    def intact(self,
    ):
        return 2
def last():
    print 3
"""
        names = {}
        exec(compile(parse_source(source, "a.py"), "a.py", "exec"), names)
        self.assertEqual(names["A"]().intact(), 2)
        self.assertRaises(SyntaxError, names["A"]().broken)
        self.assertRaisesRegex(SyntaxError, "a.py, line 8", names["last"])
        self.assertRaises(SyntaxError, parse_source, b"x = (", "a.py")


class IdiomTest(GraderTestCase):
    @slow
    def test_valid_programs_get_full_points(self):
        jobs = [(course, self.make_submission(*edits)) for course, *edits in VALID_CASES]
        for (course, *edits), (grade, feedback) in zip(VALID_CASES, grade_submissions(jobs)):
            with self.subTest(course, edits=edits):
                self.assertEqual(grade.score, get_max_score(course), feedback)

    def test_unseeded_generators_repeat(self):
        draws = (
            "np.random.default_rng().random(), np.random.RandomState().rand(), Random().random()"
        )
        code = f"from random import Random; raise ValueError([{draws}])"
        edit = replace_text(GRADIENT_FILE, "    dLdb =", f"    {code}\n    dLdb =")
        first, second = grade_submissions([("cs589", self.make_submission(edit))] * 2)
        self.assertRegex(first.feedback, r"ValueError: \[0\.\d+, 0\.\d+, 0\.\d+\]")
        self.assertEqual(first.feedback, second.feedback)

    def test_newer_syntax_is_no_mistake(self):
        edit = append_text(GRADIENT_FILE, "def f(x):\n    match x:\n        case 1: pass\n")
        result = self.grade_edits("cs589", edit)
        self.assertEqual(result.failed_items, set(), result.feedback)
        self.assertEqual("a newer Python" in result.feedback, sys.version_info < (3, 10))

    def test_disk_limits(self):
        slow_edit = append_text("knn.py", "__import__('time').sleep(5)")
        for limit, value, pattern in (
            ("MIN_FREE_BYTES", 2**80, "the disk of .* is full"),
            ("MAX_DIRECTORY_BYTES", 1, "wrote over"),
        ):
            with self.subTest(limit), mock.patch.object(disk_usage, limit, value):
                self.assertRegex(
                    self.grade_edits("cs360", slow_edit).grade.not_graded_reason, pattern
                )
