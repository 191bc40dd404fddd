"""`run_me.py --train`, end to end: grouping, class imbalance, regression, warnings and reports."""

import os
import re
import shutil
import subprocess
import unittest
from datetime import date, timedelta
from unittest import mock

import numpy as np

from mlkit import AutoClassifier, read_table
from tests.support import (
    SUBPROCESS_TIMEOUT,
    BaseTestCase,
    format_csv,
    is_installed,
    requires_package,
    slow,
)

# Network training and forking would dominate the run time. test_real_data.py uses the defaults.
EPOCH_OPTIONS = ["--epochs", 5]
WORKER_LIMIT = {"OPENBLAS_NUM_THREADS": "1"}

INDICES = np.arange(60)
SIZE = np.random.RandomState(0).rand(60).round(3)
COLOUR = np.array(["red", "blue", "green"])[INDICES % 3]
SOLD = np.where(COLOUR == "red", "yes", "no")


def parse_score(result, pattern):
    """Return the number after the last match of `pattern` in a script's stdout."""
    return float(re.findall(pattern + r"(-?[\d.]+)", result.stdout)[-1])


def name_columns(X):
    return {f"x{index}": column for index, column in enumerate(X.T)}


class ComparisonTestCase(BaseTestCase):
    def setUp(self):
        super().setUp()
        self.random = np.random.RandomState(0)
        patcher = mock.patch.dict(os.environ, WORKER_LIMIT)
        patcher.start()
        self.addCleanup(patcher.stop)

    def run_comparison(self, table, *options, test=None):
        """Run the script on CSV text, which is saved as train.csv and test.csv."""
        arguments = [*EPOCH_OPTIONS, *options, "--train", self.write_file("train.csv", table)]
        if test:
            arguments += ["--test", self.write_file("test.csv", test)]
        return self.run_script("run_me.py", *arguments)

    def assert_comparison_error(self, pattern, table, *options):
        path = self.write_file("train.csv", table)
        self.assert_script_error(pattern, "run_me.py", *options, "--train", path)

    def read_predictions(self, name="best"):
        return (self.directory / "Predictions" / f"{name}.csv").read_text().split()


class MixedColumnTest(ComparisonTestCase):
    """The three scripts that read tables accept ids, categories and missing values."""

    TRAIN = format_csv(Id=INDICES, sold=SOLD, size=["?", *SIZE[1:]], colour=COLOUR)
    TEST = "Id,colour,size\n007,red,\n=1+1,blue,0.5\n"

    def test_run_me(self):
        stdout = self.run_comparison(self.TRAIN, "--report", "report.pdf", test=self.TEST).stdout
        predictions = (self.directory / "Predictions" / "best.csv").read_text()
        self.assertEqual(predictions, "Id,sold\n007,yes\n'=1+1,no\n")
        self.assertIn("(no: 40, yes: 20), split on colour, gain 0.918\n", stdout)
        self.assertRegex(stdout, r"predicted +no +yes\nno +40 +0\nyes +0 +20\n")
        self.assertRegex(stdout, r"\nbaseline +majority class +0.3333 +0.6667 ")
        self.assertRegex(
            stdout, r"\nTarget: sold\n95% .*\nBalanced .*\nBest: ensemble .* 0.0000\n$"
        )
        self.assertEqual(stdout.count("5-fold error"), 4)
        self.assertEqual((self.directory / "report.pdf").exists(), is_installed("matplotlib"))

    def test_neural_network(self):
        train = self.write_file("train.csv", self.TRAIN)
        test = self.write_file("test.csv", self.TEST)
        self.run_script("NeuralNetwork.py", train, test, "out.csv", "--drop", "size")
        self.assertEqual((self.directory / "out.csv").read_text(), "yes\nno\n")

    def test_knn(self):
        train = self.write_file("train.csv", self.TRAIN)
        options = ["--train", train, "--test", train, "--digits", "all", "--target", "sold"]
        self.assertIn("K=10, 100.000%", self.run_script("knn.py", *options).stdout)

    def test_same_results_as_the_library(self):
        table = format_csv(size=SIZE, colour=COLOUR, sold=self.random.choice(["no", "yes"], 60))
        paths = self.write_file("train.csv", table), self.write_file("test.csv", self.TEST)
        options = ["--train", paths[0], "--test", paths[1], "--probabilities"]
        result = self.run_script("run_me.py", *options)
        data = read_table(paths[0])
        model = AutoClassifier().fit(data.X, data.y)
        self.assertAlmostEqual(parse_score(result, "error of "), model.estimated_error_, 4)
        actual = [
            [float(cell) for cell in row.split(",")[1:]] for row in self.read_predictions()[1:]
        ]
        self.assert_allclose_float32(actual, model.predict_proba(read_table(paths[1], like=data).X))

    def test_deep_network_and_weight_plot(self):
        stdout = self.run_comparison(self.TRAIN, "nn", "--deep", "--weights", "weights.png").stdout
        self.assertRegex(stdout, r"\ndeep +128-64-32 relu ")
        self.assertEqual((self.directory / "weights.png").exists(), is_installed("matplotlib"))

    def test_table_options_require_train(self):
        self.assert_script_error("table of your own", "run_me.py", "--target", "sold")
        self.assert_script_error("go with --train", "run_me.py", "--group", "shop")


class GroupedFoldTest(ComparisonTestCase):
    def make_patient_table(self, first_id=0):
        """Return six nearly identical rows for each of 40 patients, who have random labels."""
        ids = np.arange(40).repeat(6)
        X = (self.random.randn(40, 4)[ids] + 0.01 * self.random.randn(240, 4)).round(3)
        labels = self.random.randint(2, size=40)[ids]
        return format_csv(patient_id=ids + first_id, **name_columns(X), ill=labels)

    def make_sales_table(self, days):
        """Return the daily sales of four shops, with a linear trend."""
        day = np.repeat(days, 4)
        shop = np.tile(np.arange(4), len(days))
        dates = [date(2023, 1, 1) + timedelta(int(offset)) for offset in day]
        sales = (day + 30 * shop + 4 * self.random.randn(len(day))).round(1)
        return format_csv(date=dates, shop=np.array(list("ABCD"))[shop], sales=sales)

    def test_repeated_id_groups_rows(self):
        table = self.make_patient_table()
        for name, test in (("no test table", None), ("new ids", self.make_patient_table(100))):
            with self.subTest(name):
                result = self.run_comparison(table, test=test)
                self.assertGreater(parse_score(result, "error of "), 0.25)
                self.assertIn("same patient_id stay in one fold", result.stdout + result.stderr)
                has_second_estimate = "known subjects, the estimated error is 0.00" in result.stdout
                self.assertEqual(has_second_estimate, test is None)

    def test_no_grouping_if_test_table_has_the_same_ids(self):
        table = self.make_patient_table()
        self.assertEqual(parse_score(self.run_comparison(table, "knn", test=table), "error of "), 0)

    def test_group_none(self):
        result = self.run_comparison(self.make_patient_table(), "knn", "--group", "none")
        self.assertEqual(parse_score(result, "error of "), 0)

    def test_explicit_group_column(self):
        table = self.make_patient_table().replace("patient_id", "who")
        result = self.run_comparison(table, "knn", "--group", "WHO")
        self.assertGreater(parse_score(result, "error of "), 0.3)

    def test_fewer_groups_than_folds(self):
        table = format_csv(shop=np.arange(20) % 4, x=range(20), y=np.arange(20) % 2)
        self.assert_comparison_error("5 values, not 4", table, "--group", "shop")

    def test_date_column_gives_time_blocks(self):
        train = self.make_sales_table(range(200))
        test = self.make_sales_table(range(200, 220))
        result = self.run_comparison(train, "regression", test=test)
        self.assertGreater(parse_score(result, "5-fold .* R2: "), 0.97)
        self.assertGreater(parse_score(result, "test .* R2: "), 0.97)
        self.assertIn("five time blocks, by date", result.stderr)
        self.assertNotIn("leakage", result.stdout)


class ClassImbalanceTest(ComparisonTestCase):
    def make_table(self):
        """Return a table in which 30% of the rows with x >= 80 are of the minority class."""
        x = np.arange(2000) % 100
        is_ill = (x >= 80) & (self.random.rand(2000) < 0.3)
        return format_csv(x=x, y=np.where(is_ill, "ill", "well"))

    def test_default_metric_is_balanced_accuracy(self):
        stdout = self.run_comparison(self.make_table(), test="id,x\n7,5\n8,95\n").stdout
        self.assertRegex(stdout, r"\nBalanced accuracy: 0.9\d\d, AUC: 0.9\d\d\nBest: .* 0.0\d+\n$")
        self.assertRegex(stdout, r"recall +precision\nill +\d+ +(0.9|1.0)\d\d +0.[23]\d\d\n")
        self.assertNotIn("no better", stdout)
        self.assertRegex(stdout, r"\nbaseline +majority class +0.5000 +0.9\d+ +0.5000 +0.5000 ")
        self.assertEqual(self.read_predictions(), ["id,y", "7,well", "8,ill"])

    def test_accuracy_does_not_exceed_baseline(self):
        result = self.run_comparison(self.make_table(), "tree", "--metric", "accuracy")
        self.assertIn("no better", result.stdout)

    @slow
    def test_probabilities_of_every_family(self):
        self.run_comparison(self.make_table(), "--probabilities", test="id,x\n7,5\n8,92\n")
        for name in ("tree", "knn", "linear", "nn", "best"):
            with self.subTest(name):
                self.assertLess(self.read_minority_probabilities(name)[0], 0.07)
        self.assertTrue(0.1 < self.read_minority_probabilities("best")[1] < 0.5)

    def test_probabilities_of_tree(self):
        self.run_comparison(self.make_table(), "tree", "--probabilities", test="id,x\n7,5\n8,92\n")
        probabilities = self.read_minority_probabilities("best")
        self.assertLess(probabilities[0], 0.07)
        self.assertTrue(0.1 < probabilities[1] < 0.5)

    def test_mistyped_label_has_no_weight(self):
        table = self.make_table() + "3,wel\n"
        result = self.run_comparison(table, test="id,x\n7,5\n8,95\n")
        self.assertRegex(result.stderr, "fewer rows than the 5 folds.*: wel\n")
        self.assertRegex(result.stdout, r"\nBalanced accuracy: 0.9\d\d, AUC: 0.9\d\d\n")
        for name in ("tree", "linear", "nn", "best"):
            with self.subTest(name):
                self.assertEqual(self.read_predictions(name), ["id,y", "7,well", "8,ill"])

    def test_probabilities_require_test_table(self):
        self.assert_comparison_error("needs --test", self.make_table(), "--probabilities")

    def read_minority_probabilities(self, name):
        """Check the header and row sums of a prediction file, and return its column `ill`."""
        header, *rows = self.read_predictions(name)
        probabilities = np.array([row.split(",")[1:] for row in rows], float)
        self.assertEqual(header, "id,ill,well")
        self.assert_allclose(probabilities.sum(axis=1), [1, 1], rtol=1e-5)
        self.assertGreater(probabilities.min(), 0)
        return probabilities[:, 0]


class RegressionTest(ComparisonTestCase):
    def make_price_table(self):
        price = (3 + 20 * SIZE + 6 * (COLOUR == "red")).round(3)
        return format_csv(price=price, size=SIZE, colour=COLOUR)

    def test_continuous_target_with_year_feature(self):
        years = np.arange(1960, 2020)
        table = format_csv(year=years, level=(0.5 * years + self.random.randn(60)).round(2))
        result = self.run_comparison(table)
        self.assertGreater(parse_score(result, "R2: "), 0.95)
        self.assertIn("is continuous", result.stderr)

    def test_unique_integer_target_is_continuous(self):
        table = format_csv(hours=[3, 1, 4, 2, 8, 5, 7, 9], score=[66, 57, 70, 60, 86, 75, 81, 90])
        result = self.run_comparison(table)
        self.assertGreater(parse_score(result, "R2: "), 0.9)
        self.assertNotIn("leakage", result.stdout)

    def test_outlier(self):
        table = format_csv(x=[*range(2, 52), 99999], y=[*range(4, 104, 2), 40])
        result = self.run_comparison(table, "regression")
        self.assertGreater(parse_score(result, "R2: "), 0.85)
        self.assertIn("line 52 (x = 99999)", result.stderr)

    def test_nearly_as_many_features_as_samples(self):
        X = self.random.randn(31, 24).round(3)
        table = format_csv(**name_columns(X), y=(3 * X[:, 0] + self.random.randn(31)).round(3))
        self.assertGreater(parse_score(self.run_comparison(table, "regression"), "R2: "), 0.4)

    def test_predictions_and_coefficients_with_unseen_category(self):
        test = "id,size,colour\nA1,0.5,red\nA2,0.5,pink\n"
        result = self.run_comparison(self.make_price_table(), "regression", test=test)
        for name in ("best", "regression"):
            header, *rows = self.read_predictions(name)
            ids, prices = zip(*(row.split(",") for row in rows))
            self.assertEqual((header, ids), ("id,price", ("A1", "A2")))
            self.assert_allclose(np.array(prices, float), [19, 15], rtol=1e-6)
        self.assertRegex(result.stdout, r"\nsize +20\ncolour = blue +-2\n")

    def test_ridge_coefficients_are_in_the_units_of_the_columns(self):
        X = (self.random.randn(40, 12) * 100 + 5000).round()
        y = (0.02 * X[:, 0] + self.random.randn(40)).round(2)
        stdout = self.run_comparison(format_csv(**name_columns(X), y=y), "regression").stdout
        self.assertIn("coefficients of ridge", stdout)
        coefficients = np.array(
            re.findall(r"(?m)^(?:\(intercept\)|x\d+) +(\S+)$", stdout)[:13], float
        )
        self.assertAlmostEqual(coefficients[1], 0.02, delta=0.006)
        self.assertAlmostEqual(coefficients @ [1, *X.mean(axis=0)], y.mean(), delta=0.3)

    def test_target_type_mismatch(self):
        table = self.make_price_table()
        self.assert_comparison_error("is categorical", table, "regression")
        self.assert_comparison_error("continuous", table, "tree", "--target", "price")

    def test_builtin_diabetes_data(self):
        result = self.run_script("run_me.py", "regression", *EPOCH_OPTIONS)
        self.assertRegex(result.stdout, r"R2: 0\.[45]\d\d\n$")


class TargetLeakageTest(ComparisonTestCase):
    a, b, c = np.random.RandomState(0).randint(1000, size=(3, 200))

    def test_target_is_sum_of_features(self):
        columns = {"a": self.a, "c": self.c, "my b": self.b, "total": self.a + self.b}
        result = self.run_comparison(format_csv(**columns), "regression")
        self.assertRegex(
            result.stdout, "\nPossible target leakage: .* by a and my b. .*--drop a 'my b'\n"
        )

    def test_target_is_thresholded_feature(self):
        result = self.run_comparison(format_csv(a=self.a, c=self.c, high=self.c > 500), "tree")
        self.assertRegex(result.stdout, "\nPossible target leakage: .* by c. .*--drop c\n")

    def test_missingness_reveals_target(self):
        y = np.arange(200) % 2
        is_filled = self.random.rand(200) < np.where(y, 0.98, 0.02)
        table = format_csv(a=self.a, visit=np.where(is_filled, self.b.astype(str), ""), y=y)
        stdout = self.run_comparison(table, "tree").stdout
        self.assertRegex(stdout, "whether visit is missing.*--drop visit\n")

    def test_only_feature_is_not_leakage(self):
        table = format_csv(x=self.a, y=-100 - 50 * self.a + self.random.randn(200).round(2))
        self.assertNotIn("leakage", self.run_comparison(table).stdout)

    def test_suggested_option_drops_that_column(self):
        table = format_csv(a=self.a, **{"-leak": self.c}, high=self.c > 500)
        option = re.search("--drop .*", self.run_comparison(table, "tree").stdout)[0]
        self.assertIn("dropped -leak", self.run_comparison(table, "tree", *option.split()).stderr)

    def test_informative_feature_is_not_leakage(self):
        table = format_csv(a=self.a, c=self.c, total=self.a + self.b)
        result = self.run_comparison(table, "regression")
        self.assertNotIn("leakage", result.stdout)
        self.assertRegex(result.stdout, r"increase in RMSE\na +\d+")


class WarningTest(ComparisonTestCase):
    def test_uninformative_feature(self):
        result = self.run_comparison(format_csv(size=SIZE, sold=SOLD), "--epochs", 20)
        self.assertIn("no better than the baseline", result.stdout)

    def test_significant_difference_gives_no_warning(self):
        X = self.random.rand(400, 30).round(3)
        train = self.write_csv("train.csv", X, (X[:, 0] * 4).astype(int) % 2)
        result = self.run_script("run_me.py", "--train", train, "--epochs", 5)
        self.assertNotIn("no better", result.stdout)
        self.assertRegex(result.stdout, r"not significantly better than tree(, knn)?\.\n")

    def test_k_above_fold_size_is_skipped(self):
        result = self.run_comparison(format_csv(size=SIZE[:7], sold=SOLD[:7]), "--epochs", 20)
        self.assertEqual(re.findall(r"(?m)^k = (\d+) ", result.stdout), ["3"])

    def test_fewer_rows_than_folds(self):
        self.assert_comparison_error("5 rows.* 4", "0,0\n1,1\n2,0\n3,1\n")

    def test_duplicate_rows(self):
        for rows, has_duplicates in ((INDICES, False), (INDICES % 30, True)):
            with self.subTest(has_duplicates=has_duplicates):
                table = format_csv(size=SIZE[rows], weight=SIZE[::-1][rows], sold=SOLD)
                result = self.run_comparison(table, "tree")
                self.assertEqual("are duplicates" in result.stderr, has_duplicates)

    def test_many_integer_classes(self):
        table = format_csv(x=self.random.rand(200).round(3), grade=np.arange(200) % 18)
        result = self.run_comparison(table, "tree")
        self.assertIn("18 numbers in grade are treated as classes", result.stderr)


@requires_package("matplotlib")
class ReportTest(ComparisonTestCase):
    CHART_BY_TARGET = {"cost": "Residuals", "expensive": "ROC curve", "band": "recall"}

    def write_report(self, target, *options):
        """Return the path of a report on a continuous, a binary or a multiclass `target`."""
        X = np.random.RandomState(0).rand(300, 2).round(3)
        dates = [date(2020, 1, 1) + timedelta(3 * n) for n in range(300)]
        categories = np.array(["<b>", "$x^$", ""])[np.arange(300) % 3]
        cost = (X[:, 0] + (categories == "<b>") + np.arange(300) / 200 + 0.3 * X[:, 1]).round(3)
        columns = {"Id": range(300), "$a^$": X[:, 0], "when": dates, "kind": categories}
        columns[target] = {"cost": cost, "expensive": cost > 1.7, "band": cost.astype(int)}[target]
        self.run_comparison(
            format_csv(**columns), "--report", "report.pdf", "--group", "when", *options
        )
        return self.directory / "report.pdf"

    def test_page_count(self):
        for target in self.CHART_BY_TARGET:
            with self.subTest(target):
                content = self.write_report(target, "--epochs", 5).read_bytes()
                self.assertIn(len(re.findall(rb"/Type /Page\b", content)), range(2, 8))

    @slow
    @unittest.skipUnless(shutil.which("pdftotext"), "requires pdftotext")
    def test_text(self):
        for target, chart in self.CHART_BY_TARGET.items():
            with self.subTest(target):
                command = ["pdftotext", str(self.write_report(target)), "-"]
                text = subprocess.check_output(
                    command, encoding="utf-8", timeout=SUBPROCESS_TIMEOUT
                )
                phrases = [f"Predicting {target}", "(a counter): Id", "$a^$", "time blocks", chart]
                for phrase in phrases:
                    self.assertIn(phrase, " ".join(text.split()))
