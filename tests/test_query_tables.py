"""Reading the files of --test and --labels, and matching them to the training table."""

import itertools

import numpy as np

from tests.support import TableTestCase

ROWS = "1.5,2,a\n-3,0.001,b\n5,6,a\n"
TABLE = "x,y,kind\n" + ROWS
CATEGORICAL_ROWS = "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n" * 3


def decode_test_labels(dataset):
    return None if dataset.test_y is None else dataset.decode_labels(dataset.test_y)


class ColumnMatchingTest(TableTestCase):
    def test_features_and_optional_target(self):
        for test, expected_labels in (
            ("1,2\n", None),
            ("1;2;b\n", ["b"]),
            ("1,2,b.\n", ["b"]),
            ("1,2,?\n", None),
            ("1,2,z\n", None),
            ("Y,X\n2,1\n", None),
            ("kind,y,x\nb,2,1\n", ["b"]),
            ("x,y,kind\n1,2,\n", None),
            ("y,truth,x\n2,b,1\n", ["b"]),
            (",x,y\n0,1,2\n", None),
            ("u,v\n1,2\n", None),
            ("id,u,v\n7,1,2\n", None),
        ):
            with self.subTest(test=test):
                dataset = self.load_tables(TABLE, test)
                self.assert_array_equal(dataset.test_X, [[1, 2]])
                self.assertEqual(decode_test_labels(dataset), expected_labels)

    def test_mismatched_columns(self):
        for test, pattern in (
            ("x,z\n1,2\n", "named 'y'"),
            ("1\n", "line 1, column 2.*2 features"),
            ("1,2,3\n", "does not hold the training labels"),
        ):
            with self.subTest(test=test):
                self.assert_value_error(pattern, self.load_tables, TABLE, test)

    def test_first_row_is_not_dropped_as_header(self):
        for test in ("red,small\n" + "blue,big\n" * 5, "pink,tiny\n" + "blue,big\n" * 9):
            with self.subTest(test=test):
                dataset = self.load_tables(CATEGORICAL_ROWS, test)
                self.assertEqual(len(dataset.test_X), test.count("\n"))
        test = "abc,12\n" + "1,2\n" * 9
        self.assert_value_error("test.csv, line 1, column 1", self.load_tables, ROWS, test)

    def test_named_id_column_is_excluded(self):
        dataset = self.load_tables("a,y\n1,0\n3,1\n", "id,a\n0,1\n1,0\n")
        self.assert_array_equal(dataset.test_X, [[1], [0]])

    def test_unnamed_id_column_is_excluded_unless_ambiguous(self):
        train = "0.5,1,0\n0.25,0,1\n"
        dataset = self.load_tables(train, "".join(f"{n},0.5,7\n" for n in range(6)))
        self.assert_array_equal(dataset.test_X, [[0.5, 7]] * 6)
        ambiguous = "".join(f"{100 + 3 * n},0.5,1\n" for n in range(6))  # ends in a valid label
        self.assert_value_error("either column 1 is an id", self.load_tables, train, ambiguous)

    def test_column_names_override_id_detection(self):
        train = "store_id,x,y\n" + "1,5,0\n2,6,1\n" * 3
        for header, row, has_target in (
            ("store_id,x,y", "2,7,1", True),
            ("store_id,x", "2,7", False),
            ("x,y,Store_ID", "7,1,2", True),
            ("shop_id,u,v", "2,7,1", True),
        ):
            with self.subTest(header):
                dataset = self.load_tables(train, f"{header}\n{row}\n", target="y")
                self.assert_array_equal(dataset.test_X, [[2, 7]])
                self.assertEqual(dataset.test_y is not None, has_target)


class ValueMatchingTest(TableTestCase):
    def test_single_comma_is_resolved_by_training_table(self):
        self.assert_array_equal(self.load_tables("2,5;5\n3;6\n", "1,5\n").test_X, [[1.5]])
        self.assert_array_equal(self.load_tables("2,5\n3,6\n", "1,5\n").test_X, [[1]])
        self.assert_array_equal(self.load_tables("2;3;a\n", "1,5\n").test_X, [[1, 5]])
        self.assert_value_error("2 features", self.load_tables, "2,5;3;a\n", "1,5\n")

    def test_unseen_category_is_matched_case_insensitively(self):
        train = "x,y\n" + "TRUE,YES\nFALSE,NO\n" * 3
        dataset = self.load_tables(train, "x,y\nTrue,Yes\nfalse,no\n")
        self.assert_array_equal(dataset.test_X, [[1], [0]])
        self.assert_array_equal(dataset.test_y, [1, 0])

    def test_ambiguous_case_insensitive_match_is_unknown(self):
        dataset = self.load_tables("x,y\n" + "Aa,p\nAA,q\n" * 3, "x\naa\nAa\n")
        self.assert_array_equal(dataset.test_X, [[-1], [1]])

    def test_unit_is_stripped_and_checked(self):
        train = "mass,size\n500 g,a\n900 g,b\n"
        self.assert_array_equal(self.load_tables(train, "mass\n7 g\n8 g\n").test_X, [[7], [8]])
        self.assertIn("without their unit: mass (g)", self.notices)
        test = "mass\n7 kg\n8 kg\n"
        self.assert_value_error("line 2, column 1.* in kg", self.load_tables, train, test)

    def test_unit_mismatch_in_feature_or_target(self):
        for pair in (("39.1%", "0.391"), ("5 g", "5 kg")):
            for cells in itertools.permutations(pair):
                with self.subTest("feature", cells=cells):
                    tables = [f"x,y\n{cell},1\n{cell},2\n" for cell in cells]
                    pattern = "test.csv, line 2, column 1.*convert"
                    self.assert_value_error(pattern, self.load_tables, *tables)
                with self.subTest("target", cells=cells):
                    tables = [f"x,y\n1,{cell}\n2,{cell}\n" for cell in cells]
                    pattern = "line 2, column 2.*convert"
                    self.assert_value_error(pattern, self.load_tables, *tables, regression=True)

    def test_unlabelled_row_is_excluded_from_accuracy(self):
        dataset = self.load_tables("1,a\n2,b\n", "1,a\n2,?\n3,a\n")
        self.assertEqual(dataset.test_accuracy(np.array([0, 0, 1])), 0.5)


class LabelFileTest(TableTestCase):
    def test_text_labels(self):
        for labels in ("b\na\n", "kind\r\nb\r\n\r\na", '# note\n"b",\n a ,\n'):
            with self.subTest(labels=labels):
                self.assert_array_equal(self.load_tables(ROWS, "1,2\n3,4\n", labels).test_y, [1, 0])

    def test_numeric_labels(self):
        for labels in ("3.0\n", "2\n3\n"):  # the second has a numeric header
            with self.subTest(labels=labels):
                self.assert_array_equal(self.load_tables("1,2\n2,3\n", "1\n", labels).test_y, [1])

    def test_invalid_labels(self):
        self.assert_value_error("1 labels.*2 rows", self.load_tables, ROWS, "1,2\n3,4\n", "a\n")
        self.assert_value_error("line 2", self.load_tables, ROWS, "1,2\n3,4\n", "a\n?\n")
        self.assert_value_error("no training label", self.load_tables, ROWS, "1,2\n", "0\n")

    def test_unit_must_match_target(self):
        tables = ["x,y\n1,5%\n2,7%\n", "x\n1\n"]
        self.assert_array_equal(self.load_tables(*tables, "6%\n", regression=True).test_y, [6])
        with self.assertRaisesRegex(ValueError, "labels.csv.*convert"):
            self.load_tables(*tables, "0.06\n", regression=True)
