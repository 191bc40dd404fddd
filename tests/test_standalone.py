"""Each course's files, copied to an empty directory, give the same results as in the repository.

With SLOW_TESTS, the tests use the files in REAL_DATA. Otherwise they generate data in that format.
"""

import gzip
import os
import re
import shutil

import numpy as np

import course_data
from benchmarks.data import REAL_DATA
from deliverables.code_sets import read_code
from deliverables.directories import write_files
from tests.support import (
    ROOT,
    RUN_SLOW_TESTS,
    BaseTestCase,
    is_installed,
    make_blobs,
    requires_package,
    slow,
)

# The drivers call only the handouts' interfaces. `run_driver` defines DATA_DIRECTORY.
B551_DRIVER = """
import sys
import numpy as np
from k_nearest_neighbors import KNearestNeighbors
from multilayer_perceptron import MultilayerPerceptron
table = np.loadtxt(DATA_DIRECTORY + sys.argv[1], delimiter=",")
test, train = np.split(np.random.RandomState(0).permutation(table), [45])
for model in KNearestNeighbors(3, "distance", "l1"), MultilayerPerceptron():
    print(model.fit(train[:, :-1], train[:, -1]).score(test[:, :-1], test[:, -1]))
"""
ECE421_DRIVER = """
import numpy as np
from LinearRegressionImp import fit_LinRegr, subtestFn
from PerceptronImp import fit_perceptron
iris = np.loadtxt(DATA_DIRECTORY + "iris.csv", delimiter=",")
diabetes = np.loadtxt(DATA_DIRECTORY + "diabetes.csv", delimiter=",")
print(*fit_perceptron(iris[50::3, :-1], 3 - 2 * iris[50::3, -1]))
print(*fit_LinRegr(diabetes[:, :-1], diabetes[:, -1]))
subtestFn()
"""


def parse_numbers(text):
    return np.array(re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text), float)


def parse_validation_errors(text):
    return np.array(re.findall(r"Chosen: .* ([\d.]+)", text), float)


def should_use_real_data(name):
    return RUN_SLOW_TESTS and (REAL_DATA / name).exists()


class StandaloneTestCase(BaseTestCase):
    """Copies the code of COURSE to Submission/Code in the temporary directory."""

    COURSE = None

    def setUp(self):
        super().setUp()
        self.code_directory = self.directory / "Submission" / "Code"
        files = read_code(self.COURSE)
        write_files(files, self.code_directory)
        self.file_names = set(files)

    def run_standalone(self, *arguments, status=0):
        return self.run_python(*arguments, status=status, cwd=str(self.code_directory))

    def run_driver(self, driver, *arguments):
        """Return the stdout of `driver` with the standalone files, and with the repository."""
        code = f"DATA_DIRECTORY = {str(ROOT / 'course_data') + os.sep!r}\n{driver}"
        standalone = self.run_standalone("-c", code, *arguments)
        repository = self.run_python("-c", code, *arguments, cwd=str(ROOT))
        return standalone.stdout, repository.stdout


class B551StandaloneTest(StandaloneTestCase):
    COURSE = "b551"

    def test_file_names(self):
        expected = {"utils.py", "k_nearest_neighbors.py", "multilayer_perceptron.py"}
        self.assertEqual(self.file_names, expected)

    def check_accuracy(self, file_name):
        actual, expected = map(parse_numbers, self.run_driver(B551_DRIVER, file_name))
        self.assert_allclose(actual, expected, atol=0.03)
        self.assertGreater(actual.min(), 0.9)

    def test_iris(self):
        self.check_accuracy("iris.csv")

    @slow
    def test_digits(self):
        self.check_accuracy("digits.csv")


class ECE421StandaloneTest(StandaloneTestCase):
    COURSE = "ece421"

    def test_file_names(self):
        self.assertEqual(self.file_names, {"PerceptronImp.py", "LinearRegressionImp.py"})

    def test_weights(self):
        actual, expected = self.run_driver(ECE421_DRIVER)
        self.assert_allclose(parse_numbers(actual), parse_numbers(expected))
        self.assertIn("NO ERROR", actual)

    @requires_package("sklearn")
    def test_script_output(self):
        for script in sorted(self.file_names):
            with self.subTest(script):
                actual = parse_numbers(self.run_standalone(script).stdout)
                self.assert_allclose_float32(actual, parse_numbers(self.run_script(script).stdout))


class CS360StandaloneTest(StandaloneTestCase):
    COURSE = "cs360"

    def write_data(self):
        """Write zip.train and zip.test, and return the shape of the first."""
        if should_use_real_data("usps"):
            for name in ("zip.train", "zip.test"):
                compressed = (REAL_DATA / "usps" / f"{name}.gz").read_bytes()
                (self.code_directory / name).write_bytes(gzip.decompress(compressed))
            return 7291, 257
        X, y = course_data.load_digits()
        rows = np.column_stack([y, X])
        np.savetxt(str(self.code_directory / "zip.train"), rows[:600], "%g")
        np.savetxt(str(self.code_directory / "zip.test"), rows[600:900], "%g")
        return 600, 65

    def check_output(self, options, figure_count):
        shape = self.write_data()
        actual = self.run_standalone("knn.py", *options)
        self.assertRegex(actual.stderr, "^" + re.escape(f"training data: {shape}, test data: "))
        self.assertEqual(len(list(self.code_directory.glob("*.png"))), figure_count)
        expected = self.run_script("knn.py", *options, cwd=self.code_directory)
        self.assertEqual(actual.stdout, expected.stdout)

    def test_file_names(self):
        self.assertEqual(self.file_names, {"knn.py"})

    def test_missing_data(self):
        result = self.run_standalone("knn.py", status=2)
        self.assertRegex(result.stderr, "^error: found no zip.train.*\n$")

    def test_default_options(self):
        self.check_output([], figure_count=0)

    def test_byte_order_mark(self):
        for name in ("zip.train", "zip.test"):
            (self.code_directory / name).write_text("2 0\n3 9\n", encoding="utf-8-sig")
        self.assertIn("K=1, 100.000%", self.run_standalone("knn.py", "--max-k", 1).stdout)

    def test_extensions(self):
        options = "--digits 3 5 8 --train-size 99 --max-k 4 --confusion".split()
        options += ["--plot", "k.png", "--mistakes", "mistakes.png"]
        self.check_output(options, figure_count=2 if is_installed("matplotlib") else 0)


class INF552StandaloneTest(StandaloneTestCase):
    COURSE = "inf552"

    def setUp(self):
        super().setUp()
        if should_use_real_data("blackbox/blackbox23_train.csv"):
            self.train = REAL_DATA / "blackbox/blackbox23_train.csv"
            self.test = REAL_DATA / "blackbox/blackbox23_test.csv"
            self.labels = REAL_DATA / "blackbox/blackbox23_example_predictions.csv"
        else:
            X, y = make_blobs(300, 3, 12, center_std=30)
            self.train = self.write_csv("blackbox23_train.csv", X, y)
            self.test = self.write_csv("test.csv", X)
            self.labels = self.write_csv("labels.csv", y)

    def test_file_names(self):
        self.assertEqual(self.file_names, {"NeuralNetwork.py", "utils.py"})

    def test_predictions(self):
        self.run_standalone("NeuralNetwork.py", self.train, self.test)
        self.run_script("NeuralNetwork.py", self.train, self.test, "repository.csv")
        actual = np.array((self.code_directory / "blackbox23_predictions.csv").read_text().split())
        for path in (self.directory / "repository.csv", self.directory / self.labels):
            with self.subTest(path.name):
                self.assertGreater(np.mean(actual == path.read_text().split()), 0.998)

    def test_labels_and_curve_options(self):
        options = ["--labels", self.labels, "--curve", "curve.csv", "--epochs", 2]
        result = self.run_standalone("NeuralNetwork.py", self.train, self.test, *options)
        self.assertIn("test accuracy", result.stdout)
        self.assertEqual(np.loadtxt(str(self.code_directory / "curve.csv"), str).shape, (3,))

    def test_byte_order_mark(self):
        (self.code_directory / "a_train.csv").write_text("0,4\n1,7\n", encoding="utf-8-sig")
        (self.code_directory / "a_test.csv").write_text("1\n0\n", encoding="utf-8-sig")
        self.run_standalone("NeuralNetwork.py", "a_train.csv", "a_test.csv")
        self.assertEqual((self.code_directory / "a_predictions.csv").read_text(), "7\n4\n")

    def test_spreadsheet_error_is_not_a_comment(self):
        (self.code_directory / "test.csv").write_text("# x,y,z\n#N/A,1,2\n5,5,5\n")
        result = self.run_standalone("NeuralNetwork.py", self.train, "test.csv", status=2)
        self.assertIn("#N/A", result.stderr)

    def test_pandas_header(self):
        (self.code_directory / "test.csv").write_text("0,1,2\n5,5,5\n")
        result = self.run_standalone("NeuralNetwork.py", self.train, "test.csv", status=2)
        self.assertRegex(result.stderr, "^error: test.csv: line 1 .*header.*\n$")

    def test_output_path_equal_to_input_path(self):
        test = shutil.copy(str(self.test), self.code_directory)
        result = self.run_standalone("NeuralNetwork.py", self.train, test, test, status=2)
        self.assertIn("also an input", result.stderr)


class CS589StandaloneTest(StandaloneTestCase):
    COURSE = "cs589"

    def write_data(self):
        """Write 500 training and 100 test images. The full data set would take ten minutes."""
        if should_use_real_data("cifar4.npz"):
            with np.load(str(REAL_DATA / "cifar4.npz")) as archive:
                images = archive["train_x"][:600].reshape(-1, 32, 32, 3)[:, ::4, ::4] / 256
                X = images.reshape(600, -1)
                y = archive["train_y"][:600]
        else:
            X = np.random.RandomState(0).rand(600, 12)
            y = np.arange(600) % 4
        arrays = {
            "data_train": X[:500],
            "train_labels": y[:500],
            "data_test": X[500:],
            "data_train_knn": X[:200],
            "train_labels_knn": y[:200],
        }
        (self.directory / "Data").mkdir()
        for name, array in arrays.items():
            np.save(str(self.directory / "Data" / name), array)

    def assert_same_errors(self, *command):
        actual = parse_validation_errors(self.run_standalone(*command).stdout)
        expected = parse_validation_errors(self.run_script(*command).stdout)
        self.assert_allclose(actual, expected, atol=0.011)

    def assert_same_predictions(self, file_name):
        actual = (self.directory / "Submission" / "Predictions" / file_name).read_text()
        self.assertEqual(actual, (self.directory / "Predictions" / file_name).read_text())

    def test_packages(self):
        packages = {name.split("/")[0] for name in self.file_names if "/" in name}
        self.assertEqual(packages, {"courses", "fast", "solvers", "tabular", "toolkit"})

    def test_missing_data(self):
        result = self.run_standalone("run_me.py", status=2)
        self.assertRegex(result.stderr, "^error: found no Data.*\n$")

    def test_optional_modules_are_excluded(self):
        pattern = "fast/neighbors|pdf|fonts|tree_text|builtin|matrix_plots|network_fig|processes"
        self.assertEqual([name for name in self.file_names if re.search(pattern, name)], [])

    def test_excluded_feature_is_a_one_line_error(self):
        self.write_data()
        for command, pattern in (
            ("run_me.py --report report.pdf", "--report needs"),
            ("run_me.py --weights weights.png", "--weights needs"),
            ("NN_one_layer.py --weights weights.png", "--weights needs"),
            ("run_me.py --cifar10 cifar.tar.gz", "--cifar10 is only"),
            ("run_me.py --train table.csv", "--train and regression need"),
            ("run_me.py regression", "--train and regression need"),
            ("decision_tree.py", "built-in example"),
            ("linear_classifier.py", "built-in example"),
        ):
            with self.subTest(command):
                result = self.run_standalone(*command.split(), status=2)
                self.assertRegex(result.stderr, f"^error: .*{pattern}.*\n$")
                self.assertEqual(result.stdout, "")  # no training has started

    @requires_package("matplotlib")
    def test_loss_plot(self):
        self.write_data()
        self.run_standalone("NN_one_layer.py", "--epochs", 2)
        plot = self.directory / "Submission" / "Predictions" / "nn_loss.png"
        self.assertEqual(plot.read_bytes()[:4], b"\x89PNG")

    def test_knn_family(self):
        self.write_data()
        self.assert_same_errors("run_me.py", "knn")
        self.assert_same_predictions("knn.csv")

    @slow
    def test_all_families(self):
        self.write_data()
        self.assert_same_errors("run_me.py", "--epochs", 5, "--deep")
        for family in ("tree", "knn", "deep"):
            self.assert_same_predictions(f"{family}.csv")

    @slow
    def test_one_layer_script(self):
        self.write_data()
        self.assert_same_errors("NN_one_layer.py", "--epochs", 5)

    @slow
    def test_gradient_script_loss(self):
        actual = self.run_standalone("NN_gradient_one_sample.py").stdout
        expected = self.run_script("NN_gradient_one_sample.py").stdout
        self.assertEqual(actual.splitlines()[0], expected.splitlines()[0])
