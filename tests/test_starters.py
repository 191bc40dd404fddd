"""Each course's starter directory and its check.py, with and without os.fork."""

import re
import runpy
import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import utils
from deliverables import code_sets
from tests.grading_support import load_course
from tests.submissions import (
    COURSES,
    KNN_FILE,
    MLP_FILE,
    SOLUTION_DIRECTORY,
    UTILS_FILE,
    get_max_score,
)
from tests.support import ROOT, BaseTestCase, requires_fork, slow

# A prelude is appended to the starter's grading/__init__.py, and so runs in each grader process.
NO_FORK_PRELUDE = """
import os, signal
for name in ("fork", "killpg", "setpgid"):
    vars(os).pop(name, None)
vars(signal).pop("pthread_kill", None)
"""
NO_RLIMIT_PRELUDE = """
import resource
from unittest import mock
from grading.runner import isolation
resource.setrlimit = mock.Mock(side_effect=ValueError)
isolation.MAX_MEMORY_BYTES //= 8
"""
FIRST_STEPS = {
    "b551": "write euclidean_distance in utils.py",
    "cs360": "write keep_digits in knn.py",
    "ece421": "write pred in PerceptronImp.py",
    "inf552": "write initialize in NeuralNetwork.py",
    "cs589": "write question_2 in run_me.py",
}


def read_own_files(course):
    """Return the contents of our top-level files for `course`, by name."""
    return {
        name: content for name, content in code_sets.read_code(course).items() if "/" not in name
    }


class StarterTestCase(BaseTestCase):
    def write_starter(self, course, prelude=""):
        directory = self.directory / course
        self.run_script("grade.py", course, "--starter", directory)
        with open(directory / ".checks/grading/__init__.py", "a") as file:
            file.write(prelude)
        return directory

    def run_check(self, directory, status, **environment):
        return self.run_python(directory / "check.py", status=status, env=environment).stdout


class StarterTest(StarterTestCase):
    def assert_skeleton_scores_zero(self, course):
        directory = self.write_starter(course)
        output = self.run_check(directory, status=1)
        self.assertRegex(output, rf"\n0 of \d+ points. Next: {FIRST_STEPS[course]}")
        starter_sources = {path.read_bytes() for path in directory.rglob("*.py")}
        self.assertFalse(starter_sources & set(read_own_files(course).values()))

    def test_sample_skeleton(self):
        self.assert_skeleton_scores_zero("cs589")

    @slow
    def test_all_skeletons(self):
        for course in COURSES:
            with self.subTest(course):
                self.assert_skeleton_scores_zero(course)

    @slow
    def test_own_files_get_full_points(self):
        futures = {}
        directories = {course: self.write_starter(course) for course in COURSES}
        with ThreadPoolExecutor(2) as pool:
            for course in sorted(COURSES, key=lambda course: course != "inf552"):  # slowest first
                for name in read_own_files(course):
                    shutil.copy(ROOT / name, directories[course])
                futures[course] = pool.submit(self.run_check, directories[course], status=0)
        for course, future in futures.items():
            with self.subTest(course):
                score = 16 if course == "cs589" else get_max_score(course)  # without packages
                self.assertIn(f"\n{score} of {score} points.", future.result())

    def test_existing_files_are_not_overwritten(self):
        path = self.write_starter("b551") / UTILS_FILE
        path.write_text("edited")
        self.write_starter("b551")
        self.assertEqual(path.read_text(), "edited")

    def test_renewal_replaces_only_the_checks(self):
        """The stale module stands for those of an earlier version."""
        directory = self.write_starter("cs360")
        stale_path = directory / ".checks/grading/marking.py"
        stale_path.write_text("")
        shutil.copy(load_course("cs360").solution_directory / "knn.py", directory)
        files = {path: path.read_bytes() for path in directory.iterdir() if path.is_file()}
        self.write_starter("cs360")
        self.assertEqual({p: p.read_bytes() for p in directory.iterdir() if p.is_file()}, files)
        self.assertFalse(stale_path.exists())

    @slow
    def test_last_line_is_the_accuracy(self):
        directory = self.write_starter("inf552")
        shutil.copy(load_course("inf552").solution_directory / "NeuralNetwork.py", directory)
        last_line = self.run_check(directory, status=0).splitlines()[-1]
        self.run_python(
            "NeuralNetwork.py", "blackbox21_train.csv", "blackbox21_test.csv", cwd=str(directory)
        )
        predicted, labels = (
            np.loadtxt(directory / f"blackbox21_{name}predictions.csv") for name in ("", "example_")
        )
        self.assertAlmostEqual(
            float(last_line.rpartition(": ")[2]), np.mean(predicted == labels), delta=0.05
        )

    def test_inf552_helpers_match_the_repositorys(self):
        helpers = runpy.run_path(str(load_course("inf552").starter_directory / "utils.py"))
        X = np.random.RandomState(0).randn(5, 3)
        Y = np.eye(3)[[0, 2, 1, 1, 0]]
        for name, *arguments in (
            ("relu", X),
            ("softmax", X),
            ("log_loss", Y, utils.softmax(X)),
            ("label_binarize", [7, 3, 7], [7, 5, 3]),
            ("accuracy_score", [1, 2, 3], [1, 0, 3]),
        ):
            self.assert_allclose(helpers[name](*arguments), getattr(utils, name)(*arguments))
        self.assertEqual(list(helpers["gen_batches"](7, 3)), list(utils.gen_batches(7, 3)))
        for name in ("SGDOptimizer", "AdamOptimizer"):
            optimizers = [cls([X.copy()]) for cls in (helpers[name], getattr(utils, name))]
            for optimizer in optimizers * 3:
                optimizer.update_params([np.sin(optimizer.params[0])])
            self.assert_allclose(*(optimizer.params[0] for optimizer in optimizers))

    def test_course_is_required(self):
        self.assert_script_error("name the course", "grade.py", "--starter", "starter")


@slow
class StarterDataTest(StarterTestCase):
    def test_b551(self):
        script = self.write_starter("b551") / "try_it.py"
        self.assertIn("fit is not written yet", self.run_python(script).stdout)

    def test_cs360(self):
        directory = self.write_starter("cs360")
        source = (SOLUTION_DIRECTORY / "knn.py").read_text()
        (directory / "knn.py").write_text(re.sub('"/home.*?"', '""', source))
        self.assertRegex(self.run_python("knn.py", cwd=str(directory)).stdout, r"K=10, 9\d")

    def test_inf552(self):
        directory = self.write_starter("inf552")
        files = ["blackbox21_train.csv", "blackbox21_test.csv", "predictions.csv"]
        options = ["--epochs", 10, "--labels", "blackbox21_example_predictions.csv"]
        result = self.run_script("NeuralNetwork.py", *files, *options, cwd=directory)
        self.assertRegex(result.stdout, r"test accuracy: 9\d")

    def test_cs589(self):
        directory = self.write_starter("cs589")
        options = ["--labels", "Data/test_labels.npy"]
        result = self.run_script("run_me.py", "knn", *options, cwd=directory)
        self.assertRegex(result.stdout, r"test accuracy 0.9")


@slow
class StarterPortabilityTest(StarterTestCase):
    def write_b551_solution(self, prelude, old, new):
        directory = self.write_starter("b551", prelude)
        for name in (UTILS_FILE, KNN_FILE, MLP_FILE):
            (directory / name).write_text((SOLUTION_DIRECTORY / name).read_text().replace(old, new))
        return directory

    def test_timeout_without_fork(self):
        """The loop is interrupted, and the reference implementation replaces it for one check."""
        directory = self.write_b551_solution(
            NO_FORK_PRELUDE, "return np.sum(np.abs(x1 - x2))", "while True: pass"
        )
        self.assertRegex(
            self.run_check(directory, status=1, GRADE_SECONDS="2"),
            r"(?s)no result within 2 seconds.*\n85 of 90 points. Next: see 'manh",
        )

    def test_skeleton_without_fork(self):
        directory = self.write_starter("ece421", NO_FORK_PRELUDE)
        self.assertIn(FIRST_STEPS["ece421"], self.run_check(directory, status=1))

    def test_script_without_fork(self):
        directory = self.write_starter("cs360", NO_FORK_PRELUDE)
        shutil.copy(SOLUTION_DIRECTORY / "knn.py", directory)
        self.assertIn("70 of 70", self.run_check(directory, status=0))

    @requires_fork
    @unittest.skipUnless(shutil.which("ps"), "requires ps")
    def test_memory_limit_without_rlimit(self):
        """As on macOS. The prelude lowers the limit to an eighth of 2 GiB."""
        body = "import time; return [(b'x' * 2**25, time.sleep(0.05)) for _ in range(32)]"
        directory = self.write_b551_solution(
            NO_RLIMIT_PRELUDE, "return np.sqrt(np.sum((x1 - x2) ** 2))", body
        )
        self.assertIn("it used over 0.25 GiB", self.run_check(directory, status=1))
