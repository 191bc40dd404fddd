"""The grader's entry points: grade.py, Gradescope's autograder, and the courses' unit tests."""

import json
import os
import shutil
import signal
import subprocess
import sys
import unittest

from tests.grading_support import (
    CORRECT_KNN,
    WAIT_TIMEOUT,
    WRONG_VOTE_KNN,
    GraderTestCase,
    StoredResultsTestCase,
    copy_grader,
    wait_until,
)
from tests.submissions import (
    PERCEPTRON_FILE,
    PREDICTIONS_FILE,
    SOLUTION_DIRECTORY,
    build_submission,
    delete_file,
    replace_text,
)
from tests.support import ROOT, SUBPROCESS_TIMEOUT, slow

# grade.py, with a short interval between saves and Python's default SIGINT handler.
GRADER_PROGRAM = """
import signal, sys
import grade
from grading.commands import grade_class
signal.signal(signal.SIGINT, signal.default_int_handler)
grade_class.SAVE_INTERVAL = 0.05
sys.exit(grade.main())
"""


class GradeScriptTest(StoredResultsTestCase):
    def setUp(self):
        super().setUp()
        self.write_files({"ada/knn.py": CORRECT_KNN, "ben/knn.py": WRONG_VOTE_KNN})

    def test_invalid_arguments(self):
        self.write_file("invalid.csv", "a,b\nc,1")
        paths_before = set(self.directory.iterdir())
        for pattern, *arguments in (
            ("no such directory", "absent"),
            ("name the submissions",),
            ("inside the submission", "."),
            ("one submission", "ada", "ben", "--gradescope", "results.json"),
            ("lacks the item", "ada", "--rubric", "invalid.csv"),
            ("no column named", "ada", "--roster", "invalid.csv"),
        ):
            with self.subTest(pattern):
                self.assert_grader_error(pattern, *arguments)
        self.assertEqual(set(self.directory.iterdir()), paths_before)

    def test_output_directory_of_another_course(self):
        self.run_grader("ada")
        self.assert_script_error("grades of cs360", "grade.py", "b551", "ada")

    @slow
    def test_edit_second_run_and_ctrl_c_during_run(self):
        self.run_grader("ada")
        resume_path = self.directory / "resume"
        wait_for_resume = (
            f"import os, time\ndeadline = time.monotonic() + {WAIT_TIMEOUT}\n"
            f"while not os.path.exists({str(resume_path)!r}) and time.monotonic() < deadline:\n"
            "    time.sleep(0.05)\n"
        )
        self.write_files(
            {
                "cy/knn.py": wait_for_resume + CORRECT_KNN,
                "dee/knn.py": f"import time\ntime.sleep({WAIT_TIMEOUT})",
                "eve/knn.py": CORRECT_KNN,
            }
        )
        process = subprocess.Popen(
            [sys.executable, "-c", GRADER_PROGRAM, "cs360", "ben", "cy", "dee", "--jobs", "3"],
            cwd=str(self.directory),
            env={**os.environ, "PYTHONPATH": str(ROOT)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(process.wait, WAIT_TIMEOUT)
        self.addCleanup(process.kill)
        wait_until(lambda: self.read_column("status").get("ben") == "graded")
        self.enter_manual_grades("ada")
        self.run_grader("eve")
        resume_path.touch()
        wait_until(lambda: self.read_column("status").get("cy") == "graded")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(WAIT_TIMEOUT), 130)
        scores = {"ada": "70", "ben": "40", "cy": "70", "dee": "", "eve": "70"}
        self.assertEqual(self.read_column("score"), scores)
        self.assertEqual(self.read_column("total")["ada"], "95")


class GradescopeTest(GraderTestCase):
    def assert_secret_is_hidden(self, course, secret):
        self.write_files({"ben/knn.py": WRONG_VOTE_KNN, "ben/NeuralNetwork.py": "print()"})
        self.run_script("grade.py", course, "ben", "--gradescope", "results.json")
        results = json.loads((self.directory / "results.json").read_text())
        visible_tests = [test for test in results["tests"] if test["visibility"] == "visible"]
        self.assertNotIn(secret, json.dumps([results["output"], visible_tests]))
        self.assertIn(secret, json.dumps(results))
        self.assertEqual(sum(test["max_score"] for test in results["tests"]), 70)

    def test_expected_accuracy_is_hidden(self):
        self.assert_secret_is_hidden("cs360", "by the tie rule")

    @slow
    def test_blackbox_rule_is_hidden(self):
        self.assert_secret_is_hidden("inf552", "abs(a - b)")

    @slow
    @unittest.skipUnless(shutil.which("bash"), "requires bash")
    def test_run_autograder(self):
        """Uses a mock of Gradescope's directories, with this Python in place of setup.sh's."""
        copy_grader(self.directory / "source")
        self.write_files(
            {
                "source/course": "ece421\n",
                "venv/bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n',
            }
        )
        (self.directory / "venv/bin/python").chmod(0o755)
        (self.directory / "results").mkdir()
        edit = replace_text(PERCEPTRON_FILE, "return matrix", "return matrix.T")
        build_submission(self.directory / "submission", [edit])
        subprocess.run(
            [str(ROOT / "grading/gradescope/run_autograder")],
            env={**os.environ, "AUTOGRADER": str(self.directory)},
            cwd=str(self.directory),
            check=True,
            capture_output=True,
            timeout=SUBPROCESS_TIMEOUT,
        )
        results = json.loads((self.directory / "results/results.json").read_text())
        self.assertAlmostEqual(results["score"], sum(test["score"] for test in results["tests"]))
        self.assertGreater(results["execution_time"], 0)
        (failed,) = (test for test in results["tests"] if test["status"] != "passed")
        self.assertIn("confMatrix(X, y, w)", failed.pop("output"))
        self.assertEqual(list(failed.values()), ["1a output", 10.5, 12, "failed", "visible"])


class CourseUnitTestsTest(GraderTestCase):
    def run_course_tests(self, course, submission, status):
        """Return the stderr of a course's test module, run without SLOW_TESTS."""
        environment = {"SLOW_TESTS": ""}
        if submission is not None:
            environment["SUBMISSION"] = str(submission)
        arguments = ["-m", "unittest", f"tests.test_{course}"]
        return self.run_python(*arguments, status=status, cwd=str(ROOT), env=environment).stderr

    def test_passing_submission(self):
        stderr = self.run_course_tests("cs589", SOLUTION_DIRECTORY, status=0)
        self.assertIn(f"grading {SOLUTION_DIRECTORY}", stderr)

    @slow
    def test_failing_submission(self):
        submission = self.make_submission(delete_file(PREDICTIONS_FILE))
        self.assertIn("FAIL: test_best_csv", self.run_course_tests("cs589", submission, status=1))

    @slow
    def test_invalid_submission_variable(self):
        """ECE421's and INF552's tests are slow, but must not be skipped for a submission."""
        for course, submission, message in (
            ("ece421", "", "SUBMISSION is empty"),
            ("inf552", "absent", "no such directory"),
        ):
            with self.subTest(course):
                self.assertIn(message, self.run_course_tests(course, submission, status=1))

    @slow
    @unittest.skipIf("SUBMISSION" in os.environ, "SUBMISSION is set")
    def test_no_extra_output_for_own_files(self):
        stderr = self.run_course_tests("cs589", None, status=0)
        self.assertRegex(stderr, r"\A[.s]+\n-+\nRan \d+ tests in \S+\n\nOK.*\n\Z")
