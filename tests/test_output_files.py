"""Writing files: prediction formats, atomic replacement, and checks of output paths."""

import os
import unittest
from unittest import mock

from courses import prediction_files
from tests.support import BaseTestCase
from toolkit.output_files import check_output_paths, write_file


class PredictionFileTest(BaseTestCase):
    def write_labels(self, labels):
        """Write a prediction file, and return its bytes."""
        path = self.directory / "out.csv"
        prediction_files.write_labels(labels, str(path))
        return path.read_bytes()

    def test_ordinary_labels_are_unchanged(self):
        labels = ["-1", "+", "-ve", "<=50K", "<b>", "$x$", "-1e-3", "=", "@home"]
        self.assertEqual(self.write_labels(labels).decode().split(), labels)
        self.assertEqual(self.stderr.getvalue(), "")

    def test_quoting_and_formula_escaping(self):
        labels = ["a,b", 'a"b', "=1+1", "@SUM(A1)", "-1+1", "caf\udce9"]
        expected = b'"a,b"\n"a""b"\n\'=1+1\n\'@SUM(A1)\n\'-1+1\ncaf\xe9\n'
        self.assertEqual(self.write_labels(labels), expected)
        self.assertIn("=1+1", self.stderr.getvalue())

    def test_kaggle_format(self):
        actual = prediction_files.format_kaggle_csv(["3", "0"])
        self.assertEqual(actual, "# id,Prediction\n1,3\n2,0\n")


class OutputPathTest(BaseTestCase):
    def test_interrupted_write_is_atomic(self):
        path = self.write_file("out.csv", "old")
        with mock.patch("os.replace", side_effect=KeyboardInterrupt):
            self.assertRaises(KeyboardInterrupt, write_file, path, "new")
        self.assertEqual([file.read_text() for file in self.directory.iterdir()], ["old"])

    @unittest.skipUnless(os.name == "posix", "requires symbolic links and POSIX permissions")
    def test_symlink_and_permissions_are_preserved(self):
        target = self.write_file("target", "old")
        os.chmod(target, 0o600)
        link = self.directory / "link"
        link.symlink_to(target)
        write_file(link, "new")
        self.assertTrue(link.is_symlink())
        self.assertEqual(link.read_text(), "new")
        self.assertEqual(os.stat(target).st_mode & 0o777, 0o600)
        self.assert_value_error("an input", check_output_paths, [str(link)], [target])

    def test_file_locked_as_on_windows(self):
        path = self.write_file("out", "")
        with mock.patch("builtins.open", side_effect=PermissionError(13, "in use")):
            self.assert_value_error("in use; is it open elsewhere", check_output_paths, [path])
