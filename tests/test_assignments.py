"""A teacher's own assignment directory: grading, errors in its checks, and its copies."""

import json
import re
import sys
import warnings
import zipfile

from grading import is_close
from grading.assignment import list_courses
from tests.grading_support import GraderTestCase, parse_rows
from tests.support import ROOT, slow

CHECKS = '''import numpy as np
from grading import Checklist, Trial

check = Checklist("logistic.py")

@check("sigmoid")
def check_sigmoid_at_zero(trial: Trial) -> None:
    """its value at 0"""
    trial.expect("sigmoid(z)", [0.5], z=np.array([0.0]))
'''
HIDDEN_CHECKS = '''from checks import check

@check("sigmoid", weight=3)
def check_secret_input(trial):
    """a large input"""
    trial.expect("sigmoid(z)", 1, z=31337.0)
'''
SOLUTION = "import numpy as np\n\ndef sigmoid(z):\n    return 1 / (1 + np.exp(-z))\n"
SKELETON = "def sigmoid(z):\n    raise NotImplementedError\n"
CONSTANT = "def sigmoid(z):\n    return 0.5\n"


class AssignmentTestCase(GraderTestCase):
    def setUp(self):
        super().setUp()
        self.patch(sys, "dont_write_bytecode", True)  # a test may edit a file within one second
        self.write_files(
            {
                "hw/checks.py": CHECKS,
                "hw/rubric.csv": "item,points\nsigmoid,8\nreport,2\n",
                "ada/logistic.py": SOLUTION,
                "ben/logistic.py": CONSTANT,
            }
        )

    def add_optional_files(self):
        self.write_files(
            {
                "hw/hidden_checks.py": HIDDEN_CHECKS,
                "hw/starter/logistic.py": SKELETON,
                "hw/solution/logistic.py": SOLUTION,
                "hw/answers.txt": "private",
            }
        )

    def read_scores(self):
        rows = parse_rows((self.directory / "grades/grades.csv").read_text())
        return {name: row["score"] for name, row in rows.items()}


class OwnAssignmentTest(AssignmentTestCase):
    def test_checks_and_rubric_suffice(self):
        self.write_files({"cy/logistic.py": SKELETON, "dee/logistic.py": "x = 1"})
        self.run_script("grade.py", "hw", "ada", "cy", "dee")
        self.assertEqual(self.read_scores(), {"ada": "8", "cy": "0", "dee": "0"})
        feedback = (self.directory / "grades/feedback/dee.txt").read_text()
        self.assertIn("logistic.py does not define sigmoid", feedback)

    def test_helper_module_does_not_shadow_the_students(self):
        self.write_files(
            {
                "hw/utils.py": "HALF = 0.5",
                "hw/checks.py": "import utils\n" + CHECKS.replace("[0.5]", "[utils.HALF]"),
                "ada/utils.py": SOLUTION,
                "ada/logistic.py": "from utils import sigmoid",
            }
        )
        self.run_script("grade.py", "hw", "ada")
        self.assertEqual(self.read_scores(), {"ada": "8"})

    def test_assert_statement_fails_the_check(self):
        statement = 'assert trial.evaluate("sigmoid(9.0)") > 0.9, "it must approach 1"'
        self.write_file("hw/checks.py", re.sub(r"trial\.expect.*", statement, CHECKS))
        self.run_script("grade.py", "hw", "ada", "ben")
        self.assertEqual(self.read_scores(), {"ada": "8", "ben": "0"})
        self.assertIn("approach 1", (self.directory / "grades/feedback/ben.txt").read_text())

    def test_starters_helper_serves_the_solution_and_the_students(self):
        with_helper = "from helper import exp\n" + SOLUTION.replace("np.exp", "exp")
        self.add_optional_files()
        self.write_files(
            {
                "hw/starter/helper.py": "from numpy import exp",
                "hw/solution/logistic.py": with_helper,
                "hw/hidden_checks.py": "from solution import logistic\n" + HIDDEN_CHECKS,
                "ada/logistic.py": with_helper.replace("(z):", "(z: list[float]) -> float | None:"),
            }
        )
        self.run_script("grade.py", "hw", "ada")
        self.assertEqual(self.read_scores(), {"ada": "8"})

    def test_forbidden_package(self):
        self.write_files(
            {
                "hw/checks.py": CHECKS.replace(
                    '("sigmoid")', '("sigmoid", forbidden=["statistics"])'
                ),
                "ada/logistic.py": "import statistics\n"
                + SOLUTION.replace("return", "print(statistics.mean(z)); return"),
                "ben/logistic.py": "from statistics import mean\n"
                + CONSTANT.replace("0.5", "mean([0, 1])"),
            }
        )
        self.run_script("grade.py", "hw", "ada", "ben")
        self.assertEqual(self.read_scores(), {"ada": "8", "ben": "0"})
        feedback = (self.directory / "grades/feedback/ben.txt").read_text()
        self.assertIn("does not allow statistics.mean", feedback)

    def test_comparison_of_values(self):
        for actual, expected, is_equal in (
            (1_000_001, 1_000_000, False),
            (1_000_001.0, 1_000_000, True),
            ([[0.5], [1]], (0.5, 1.000001), True),
            ("1", 1, False),
            (None, float("nan"), False),
            ({"a": [1, "b"]}, {"a": (1.0, "b")}, True),
            ({"a": 1, "b": 2}, {"a": 1}, False),
            ([[1], [2, 3]], [[1], [2, 4]], False),
            ({1, 2}, {2, 1}, True),
            ([None], None, False),
        ):
            with self.subTest(actual=actual, expected=expected), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # numpy 1.19 to 1.23 warn of a ragged list
                self.assertEqual(is_close(actual, expected), is_equal)

    def test_unknown_course(self):
        self.assert_script_error("neither a directory with checks.py", "grade.py", "ada", "ben")

    def test_actions_exclude_grading(self):
        self.assert_script_error("cannot be combined", "grade.py", "hw", "ada", "--validate")


class CheckErrorTest(AssignmentTestCase):
    def test_error_on_import(self):
        for old, new, pattern in (
            ("import numpy", "import nunpy", "line 1: ModuleNotFoundError"),
            ('@check("sigmoid")', "@check", "line [67]: TypeError"),
            ('@check("sigmoid")', '@check("sigmoid", wait=2)', "line [67]: TypeError.*wait"),
            ('@check("sigmoid")', '@check("sigmoid", depends_on=["exp"])', "line [67].*'exp'"),
            ("-> None:", "-> None", "line 7: SyntaxError"),
            ("z=np.array([0.0]))", "z=0) == 1", "line 9: this comparison needs an `assert`"),
            ("\n@check", "def check_more(trial): pass\n@check", "line 5: check_more lacks its"),
        ):
            with self.subTest(new):
                self.write_file("hw/checks.py", CHECKS.replace(old, new))
                self.assert_script_error(f"checks.py, {pattern}", "grade.py", "hw", "ada")
        self.assertFalse((self.directory / "grades").exists())

    @slow
    def test_error_in_a_check_is_no_zero(self):
        for old, new in (
            ("np.array", "np.arrya"),
            ("sigmoid(z)", "sigmiod(z)"),
            ("sigmoid(z)", "sigmoid(z"),
            ("[0.5]", "[0.5], mistake={}"),
            ("[0.5]", "'a half', accept=print"),
            ("sigmoid(z)", "sigmoid(z, 2)"),
            ("[0.5]", "'a half', accept=lambda value: np.alclose(value, 0.5)"),
            ("[0.5]", "'a half', accept=lambda value: valeu == 0.5"),
        ):
            with self.subTest(new):
                self.write_file("hw/checks.py", CHECKS.replace(old, new))
                stderr = self.run_script("grade.py", "hw", "ada").stderr
                self.assertRegex(stderr, "ada: not graded: .*checks.py, line 9")
                self.assertEqual(self.read_scores(), {"ada": ""})

    def test_solution_reveals_a_wrong_expected_value(self):
        self.add_optional_files()
        self.write_file("hw/checks.py", CHECKS.replace("[0.5]", "[0.25]"))
        pattern = r"checks.py, line [67]: solution/ fails sigmoid/check_sigmoid_at_zero"
        self.assert_script_error(pattern, "grade.py", "hw", "ada")


class ValidationTest(AssignmentTestCase):
    def test_solution_and_starter(self):
        self.add_optional_files()
        stdout = self.run_script("grade.py", "hw", "--validate").stdout
        self.assertEqual(stdout, "solution/: 8 of 8 points\nstarter/: 0 of 8 points\n")
        self.write_file("hw/starter/logistic.py", CONSTANT)
        stderr = self.run_script("grade.py", "hw", "--validate", status=2).stderr
        self.assertRegex(stderr, "starter/ gets 2 points.*check_sigmoid_at_zero")

    def test_wrong_reference(self):
        self.add_optional_files()
        self.write_file("hw/checks.py", CHECKS + "REFERENCES = {'sigmoid': np.tanh}")
        self.assert_script_error("REFERENCES fails sigmoid/", "grade.py", "hw", "--validate")

    def test_names_that_differ_from_the_starters(self):
        self.add_optional_files()
        self.write_file("hw/starter/logistic.py", SKELETON.replace("sigmoid", "expit"))
        self.assert_script_error("lacks sigmoid, but has expit", "grade.py", "hw", "--validate")
        self.write_file("hw/checks.py", CHECKS.replace("logistic.py", "logistics.py"))
        self.assert_script_error("solution/ has logistics.py", "grade.py", "hw", "--validate")

    @slow
    def test_exported_courses(self):
        for course in list_courses():
            with self.subTest(course):
                self.run_script("grade.py", course, "--export", f"my_{course}")
                stdout = self.run_script("grade.py", f"my_{course}", "--validate").stdout
                self.assertRegex(stdout, r"solution/: (\d+) of \1 points\nstarter/: 0 of")
        self.assertTrue((self.directory / "my_cs360/starter/zip.train").is_file())

    def test_export_overwrites_nothing(self):
        self.assert_script_error("not empty", "grade.py", "b551", "--export", "ada")


class HandoutTest(AssignmentTestCase):
    def setUp(self):
        super().setUp()
        self.add_optional_files()
        self.write_file("mine.csv", "item,points\nsigmoid,20\n")

    def test_starter(self):
        self.run_script("grade.py", "hw", "--starter", "handout", "--rubric", "mine.csv")
        paths = [path for path in (self.directory / "handout").rglob("*") if path.is_file()]
        content = b"".join(path.read_bytes() for path in paths)
        for secret in ("31337", "check_secret_input", "np.exp(-z)", "private"):
            self.assertNotIn(secret.encode(), content)
        stdout = self.run_python("handout/check.py", status=1).stdout
        self.assertIn("0 of 20 points. Next: write sigmoid in logistic.py", stdout)
        self.assertIn("Not checked: the teacher's hidden checks of sigmoid", stdout)

    def test_starter_never_gets_an_imported_solution(self):
        self.write_file("hw/checks.py", "import solution.logistic\n" + CHECKS)
        self.assert_script_error("imports solution/", "grade.py", "hw", "--starter", "handout")

    @slow
    def test_no_handout_that_leaks_or_fails(self):
        read_data = "open(__file__.replace('checks.py', 'answers.txt')).close()\n"
        for name, content, pattern in (
            ("hw/checks.py", read_data + CHECKS, "would fail in a starter.*FileNotFoundError"),
            ("hw/starter/logistic.py", SOLUTION, "starter/ gets 8 points"),
            ("hw/starter/logistic.py.bak", SOLUTION, "is a copy of the solution"),
        ):
            with self.subTest(name):
                self.write_file(name, content)
                self.assert_script_error(pattern, "grade.py", "hw", "--starter", "handout")
                self.assertFalse((self.directory / "handout").exists())

    def test_gradescope_zip(self):
        self.run_script("grade.py", "hw", "--gradescope-zip", "a.zip", "--rubric", "mine.csv")
        with zipfile.ZipFile(self.directory / "a.zip") as archive:
            archive.extractall(self.directory / "source")
            self.assertTrue(archive.getinfo("run_autograder").external_attr >> 16 & 0o100)
            self.assertFalse([name for name in archive.namelist() if "solution" in name])
        course = (self.directory / "source/course").read_text().strip()
        (self.directory / "hw").rename(self.directory / "moved")
        self.run_python("source/grade.py", course, "ben", "--gradescope", "results.json")
        results = json.loads((self.directory / "results.json").read_text())
        visible, hidden = results["tests"]
        self.assertEqual([results["score"], visible["score"], visible["max_score"]], [5, 5, 5])
        self.assertEqual([hidden["score"], hidden["max_score"]], [0, 15])
        self.assertEqual(hidden["visibility"], "after_published")
        self.assertIn("31337", hidden["output"])
        self.assertNotIn("31337", json.dumps([visible, results["output"]]))


class ManualTest(GraderTestCase):
    @slow
    def test_example_of_the_manual(self):
        """Each of its files is a code block, after a line that ends in the file's path."""
        text = (ROOT / "docs/grading.md").read_text(encoding="utf-8")
        blocks = re.findall(r"(?s)`(logistic/[\w./]+)`:\n\n```\w*\n(.*?)```", text)
        self.assertEqual(len(blocks), 5)
        self.write_files(dict(blocks))
        stdout = self.run_script("grade.py", "logistic", "--validate").stdout
        self.assertRegex(stdout, r"solution/: (\d+) of \1 ")
