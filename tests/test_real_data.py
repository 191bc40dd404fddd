"""Known results on public data sets. docs/performance.md lists the files of REAL_DATA."""

import re
import unittest

import numpy as np

from benchmarks.data import REAL_DATA, load_nist_problem
from LinearRegressionImp import fit_LinRegr
from tests.support import BaseTestCase, slow

TABLES = REAL_DATA / "tables"

requires_real_data = unittest.skipUnless(REAL_DATA.is_dir(), "requires the directory REAL_DATA")


def parse_accuracy(result):
    """Return 1 minus the estimated error of the best model in run_me.py's stdout."""
    return 1 - float(re.search(r"Best: .* ([\d.]+)\n$", result.stdout)[1])


@slow
@requires_real_data
class CourseDataTest(BaseTestCase):
    def run_usps(self, *options):
        """Return the accuracies in percent, as printed, for K = 1 to 10."""
        result = self.run_script("knn.py", *options, cwd=REAL_DATA / "usps")
        return re.findall(r"([\d.]+)%", result.stdout)

    def test_usps_digits_2_and_3(self):
        expected = "97.527 97.527 96.978 97.253 96.978 96.978 96.703 96.703 96.429 96.429"
        self.assertEqual(self.run_usps(), expected.split())

    def test_usps_all_digits(self):
        accuracies = self.run_usps("--digits", "all")
        self.assertEqual(accuracies[0], "94.370")
        self.assertEqual(accuracies[2], "94.469")

    def test_loss_on_gradient_sample(self):
        result = self.run_script("NN_gradient_one_sample.py", cwd=REAL_DATA / "course")
        self.assertRegex(result.stdout, "^Loss = 4.8145\n")

    def test_blackbox22_accuracy(self):
        prefix = REAL_DATA / "blackbox" / "blackbox22"
        self.run_script("NeuralNetwork.py", f"{prefix}_train.csv", f"{prefix}_test.csv", "out.csv")
        predictions = np.loadtxt(str(self.directory / "out.csv"))
        labels = np.loadtxt(f"{prefix}_example_predictions.csv")
        self.assertGreater(np.mean(predictions == labels), 0.9935)


@requires_real_data
class NistTest(BaseTestCase):
    def test_certified_coefficients(self):
        for rtol, names in (
            (1e-12, ["Norris", "Pontius", "Longley", "Wampler2"]),
            (1e-8, ["Wampler1", "Wampler3"]),
            (1e-7, ["Filip", "Wampler4"]),
            (1e-5, ["Wampler5"]),
        ):
            for name in names:
                with self.subTest(name):
                    X, y, certified = load_nist_problem(name)
                    self.assert_allclose(fit_LinRegr(X, y), certified, rtol, atol=0)


@slow
@requires_real_data
class PublicTableTest(BaseTestCase):
    def run_comparison(self, file_name, *options):
        return self.run_script("run_me.py", *options, "--train", TABLES / file_name)

    def test_table_dimensions(self):
        for file_name, expected in (
            ("iris.data", "150 training rows, 4 features, 3"),
            ("letter.csv", "20000 training rows, 16 features, 26"),
            ("play_tennis.csv", "14 training rows, 4 features, 2"),
            ("pendigits.tra", "7494 training rows, 16 features, 10"),
            ("winequality-red.csv", "1599 training rows, 11 features, 6"),
        ):
            with self.subTest(file_name):
                self.assertIn(expected, self.run_comparison(file_name, "tree").stdout)

    def test_classification_accuracy(self):
        """Each reference is the best accuracy of four scikit-learn models."""
        for file_name, options, reference, tolerance in (
            ("penguins.csv", "linear --target species", 0.994, 0.02),
            ("breast-cancer-wisconsin.data", "knn", 0.967, 0.02),
            ("Iris.csv", "linear", 0.960, 0.02),
            ("mnist_train_100.csv", "nn --target 1", 0.78, 0.1),
            ("wine.data", "linear --target 1", 0.983, 0.02),
            ("pima-indians-diabetes.csv", "linear", 0.775, 0.02),
        ):
            with self.subTest(file_name):
                result = self.run_comparison(file_name, *options.split())
                self.assertGreater(parse_accuracy(result), reference - tolerance)

    def test_regression_r2(self):
        """Each reference is the R2 of scikit-learn's gradient boosting, for Ames on our folds."""
        for name, reference in (("concrete", 0.927), ("student-mat", 0.868), ("ames_train", 0.846)):
            with self.subTest(name):
                result = self.run_comparison(f"{name}.csv", "regression")
                r2 = float(re.search(r"R2: (.*)", result.stdout)[1])
                self.assertGreater(r2, reference - 0.03)

    def test_first_column_is_suggested_as_target(self):
        path = TABLES / "mnist_train_100.csv"
        self.assert_script_error("Possible class columns: column 1 ", "run_me.py", "--train", path)
        self.assertIn("column 1 (3 classes)", self.run_comparison("wine.data").stderr)

    def test_titanic_kaggle_submission(self):
        result = self.run_comparison("titanic.csv", "tree", "--test", TABLES / "titanic_test.csv")
        self.assertGreater(parse_accuracy(result), 0.8)
        predictions = (self.directory / "Predictions" / "best.csv").read_text()
        self.assertRegex(predictions, "^PassengerId,Survived\n892,")

    def test_adult_test_labels_with_trailing_period(self):
        result = self.run_comparison("adult-train.csv", "tree", "--test", TABLES / "adult-test.csv")
        self.assertGreater(parse_accuracy(result), 0.84)
        self.assertIn("end in a period", result.stderr)

    def test_stroke_balanced_accuracy(self):
        result = self.run_comparison("stroke.csv", "linear")
        self.assertGreater(parse_accuracy(result), 0.761 - 0.03)

    def test_weather_date_column(self):
        result = self.run_comparison("weatherAUS.csv", "linear")
        self.assertGreater(parse_accuracy(result), 0.82)
        self.assertIn("time blocks", result.stderr)

    def test_credit_arff_file(self):
        result = self.run_comparison("credit-g.arff", "linear")
        self.assertGreater(parse_accuracy(result), 0.73)
        self.assertIn("hot", result.stderr)

    def test_smarket_target_leakage(self):
        self.assertIn("--drop Today\n", self.run_comparison("Smarket.csv", "tree").stdout)
