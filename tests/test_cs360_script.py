"""knn.py: the handout's output format, and the extensions."""

import os
import re

from tests.support import BaseTestCase, is_installed


class DataFileTest(BaseTestCase):
    def setUp(self):
        super().setUp()
        self.write_file("zip.train", "2.0000 0 \n3.0000 4 \n3.0000 5 \n7.0000 1 \n")
        self.write_file("zip.test", "2 1\n3 3\n3 1.5\n3 1.8\n7 1\n")

    def test_reads_files_in_working_directory(self):
        result = self.run_script("knn.py", "--max-k", 3)
        expected = "Nearest Neighbors:\nK=1, 50.000%\nK=2, 50.000%\nK=3, 75.000%\n"
        self.assertEqual(result.stdout, expected)
        notices = r"^.*column 1\n.*\(4, 2\).*\(5, 2\)\nkept 2 of the 3 labels \(2 3\).*\n$"
        self.assertRegex(result.stderr, notices)

    def test_confusion_matrix_of_all_digits(self):
        result = self.run_script("knn.py", "--max-k", 1, "--digits", "all", "--confusion")
        self.assertNotIn("kept", result.stderr)
        self.assertRegex(result.stdout, r"2 +0 +0 +1\n3 +0 +1 +2\n7 +0 +0 +1\n")

    def test_digit_given_as_float(self):
        result = self.run_script("knn.py", "--max-k", 1, "--digits", "2.0", 3)
        self.assertIn("K=1, 50.000%", result.stdout)

    def test_invalid_options(self):
        for options, pattern in (
            ("", "10.*3 rows"),
            ("--digits 9 2", "label 9"),
            ("--train-size 4", "4.*3 rows"),
            ("--train zip.train", "both"),
        ):
            with self.subTest(options=options):
                self.assert_script_error(pattern, "knn.py", *options.split())


class BuiltinDataTest(BaseTestCase):
    SUBSAMPLE_OPTIONS = ["--digits", 3, 8, "--train-size", 20]

    def test_accuracy_varies_with_k(self):
        accuracies = re.findall(r"([\d.]+)%", self.run_script("knn.py").stdout)
        self.assertGreater(len(set(accuracies)), 1)

    def test_subsample_with_figures(self):
        figure_options = ["--plot", "k.png", "--mistakes", "mistakes.svg"]
        result = self.run_script("knn.py", *self.SUBSAMPLE_OPTIONS, *figure_options)
        self.assertRegex(result.stdout, r"^Nearest Neighbors:\n(K=\d+, \d+\.\d{3}%\n){10}$")
        self.assertIn("built-in", result.stderr)
        expected = ["k.png", "mistakes.svg"] if is_installed("matplotlib") else []
        self.assertEqual(sorted(os.listdir(self.directory)), expected)

    def test_subsample_depends_on_seed(self):
        default = self.run_script("knn.py", *self.SUBSAMPLE_OPTIONS)
        seeded = self.run_script("knn.py", *self.SUBSAMPLE_OPTIONS, "--seed", 1)
        self.assertNotEqual(default.stdout, seeded.stdout)
