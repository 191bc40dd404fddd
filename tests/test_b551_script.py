"""main.py: the handout's transcript, and the HTML result pages."""

import contextlib
import io
import re
import shutil
from unittest import mock

import numpy as np

import main
from courses import b551
from tests.submissions import SOLUTION_DIRECTORY
from tests.support import ROOT, BaseTestCase, change_directory, is_installed, slow

PROGRESS_BARS = [f"- {name} Dataset Progress: [{'=' * 60}] 100%" for name in ("Iris", "Digits")]
TRANSCRIPT = [
    "Loading the Iris and Digits Datasets...",
    "Splitting the Datasets into Train and Test Sets...",
    "Standardizing the Train and Test Datasets...",
    "Testing K-Nearest Neighbors Classification...",
    *PROGRESS_BARS,
    "Exporting KNN Results to HTML Files...",
    "Done Testing K-Nearest Neighbors Classification!",
    "Testing Multilayer Perceptron Classification...",
    *PROGRESS_BARS,
    "Exporting MLP Results to HTML Files...",
    "Done Testing Multilayer Perceptron Classification!",
    "Program Finished! Exiting the Program...",
]
SMALL_MLP_GRID = {"n_hidden": [16], "n_iterations": [50], "learning_rate": [0.1]}


class B551ScriptTest(BaseTestCase):
    def assert_results_page(self, name, row_count, min_accuracy, stderr):
        """Check a page's accuracies, and their mean as reported in `stderr`."""
        with self.subTest(name):
            html = (self.directory / f"{name}_results.html").read_text()
            cells = re.findall(r"<td>My Model</td>.*<td>(\d\.\d{3})</td></tr>", html)
            self.assertEqual(len(cells), row_count)
            mean_accuracy = np.array(cells, float).mean()
            self.assertGreaterEqual(mean_accuracy, min_accuracy)
            reported = re.search(rf"wrote {name}_results.html: mean accuracy ([\d.]+)", stderr)[1]
            self.assert_allclose(float(reported), mean_accuracy, atol=1e-3)

    def test_small_mlp_grid(self):
        with mock.patch.dict(main.MLP_GRID, SMALL_MLP_GRID), change_directory(self.directory):
            with contextlib.redirect_stdout(io.StringIO()) as stdout:
                self.assertEqual(main.main(["all", "--no-sklearn"]), 0)
        self.assertEqual(stdout.getvalue().splitlines(), TRANSCRIPT)
        stderr = self.stderr.getvalue()
        self.assert_results_page("knn_iris", 20, 1, stderr)
        self.assert_results_page("knn_digits", 20, 0.97, stderr)
        self.assert_results_page("mlp_iris", 4, 0.9, stderr)
        self.assert_results_page("mlp_digits", 4, 0.9, stderr)

    @slow
    def test_full_grid(self):
        result = self.run_script("main.py", "all", "--no-sklearn")
        self.assertEqual(result.stdout.splitlines(), TRANSCRIPT)
        self.assert_results_page("knn_iris", 20, 1, result.stderr)
        self.assert_results_page("knn_digits", 20, 0.97, result.stderr)
        self.assert_results_page("mlp_iris", 108, 0.98, result.stderr)
        self.assert_results_page("mlp_digits", 108, 0.958, result.stderr)

    def test_scikit_learn_is_optional(self):
        result = self.run_script("main.py", "knn", "--out", "pages")
        html = (self.directory / "pages" / "knn_iris_results.html").read_text()
        has_sklearn = is_installed("sklearn")
        self.assertEqual(html.count("<td>Sklearn</td>"), 20 if has_sklearn else 0)
        self.assertEqual(result.stderr.count("left out"), 0 if has_sklearn else 1)

    def test_results_page_escapes_html(self):
        accuracies = {b551.OWN_MODEL: np.ones(1), b551.PEER_MODEL: np.full(1, 0.5)}
        results = b551.GridResults([{"<i>": "<i>"}], accuracies, dict.fromkeys(accuracies, 1.0))
        html = b551.format_results_page("<i>", results, 1, 1)
        self.assertNotIn("<i>", html)
        self.assertEqual(html.count("&lt;i&gt;"), 5)
        self.assertIn('data-change="+0.500"', html)


class StudentSolutionTest(BaseTestCase):
    """The plain solution's `fit` returns None, its `predict` a list, and it has no `score`."""

    def setUp(self):
        super().setUp()
        self.solution = self.directory / "solution"
        shutil.copytree(SOLUTION_DIRECTORY, self.solution)

    def test_files_replace_the_reference(self):
        shutil.copy(ROOT / "main.py", self.solution)
        code = (
            "import main, sys; main.DATASETS = ['Iris']; main.MLP_GRID.update(n_iterations=[9]); "
            "sys.exit(main.main(['--no-sklearn']))"
        )
        result = self.run_python("-c", code, cwd=str(self.solution), env={"PYTHONPATH": str(ROOT)})
        self.assertRegex(result.stderr, "knn_iris_results.html: mean accuracy 1.000.*\\n.*mlp_iris")

    def test_solution_option_runs_those_files_only(self):
        with open(self.solution / "utils.py", "a") as file:
            file.write("\neuclidean_distance = manhattan_distance = lambda a, b: 0\n")
        arguments = ["knn", "--no-sklearn", "--out", str(self.directory)]
        with mock.patch.object(main, "DATASETS", ["Iris"]), contextlib.redirect_stdout(
            io.StringIO()
        ):
            self.assertEqual(main.main([*arguments, "--solution", str(self.solution)]), 0)
            self.assertEqual(main.main(arguments), 0)
        broken, reference = map(
            float, re.findall(r"mean accuracy ([\d.]+)", self.stderr.getvalue())
        )
        self.assertLess(broken, 0.5)
        self.assertEqual(reference, 1)

    def test_missing_file_is_an_error(self):
        (self.solution / "utils.py").unlink()
        self.assert_script_error("utils.py: no such file", "main.py", "--solution", self.solution)
