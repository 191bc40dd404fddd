"""A table's columns: target selection, excluded columns, categories and missing values."""

import tracemalloc

import numpy as np

from tabular.dataset import Feature
from tabular.encoder import Encoder
from tests.support import TableTestCase, format_csv, get_feature_names

ROW_COUNT = 60
INDICES = np.arange(ROW_COUNT)
SIZE = np.random.RandomState(0).rand(ROW_COUNT).round(3)
COLOUR = np.array(["red", "blue", "green"])[INDICES % 3]
SOLD = np.where(COLOUR == "red", "yes", "no")


class ColumnTestCase(TableTestCase):
    def load_feature_names(self, table, **options):
        return get_feature_names(self.load_tables(table, **options))


class TargetColumnTest(ColumnTestCase):
    TABLE = format_csv(sold=SOLD, size=SIZE, colour=COLOUR)

    def test_target_selection(self):
        for options, expected in (
            ({}, ["sold", "size"]),
            ({"target": "SOLD"}, ["size", "colour"]),
            ({"target": "1", "drop": ["Size"]}, ["colour"]),
            ({"label_first": True}, ["size", "colour"]),
            ({"test": format_csv(Id=INDICES, colour=COLOUR, size=SIZE)}, ["size", "colour"]),
        ):
            with self.subTest(options=list(options)):
                self.assertEqual(self.load_feature_names(self.TABLE, **options), expected)

    def test_column_named_class_is_the_default(self):
        table = self.TABLE.replace("sold", "Class")
        self.assertEqual(self.load_feature_names(table), ["size", "colour"])
        self.assertIn("the target is Class", self.notices)

    def test_unknown_target(self):
        with self.assertRaisesRegex(ValueError, "no columns named 'price'.*sold, size"):
            self.load_tables(self.TABLE, target="price")

    def test_dropped_target(self):
        with self.assertRaisesRegex(ValueError, "--drop names the target"):
            self.load_tables(self.TABLE, target="1", drop=["sold"])

    def test_target_unsuitable_for_classification(self):
        for values, reason in (
            (SIZE, "continuous"),
            (INDICES * 0, "one class"),
            (INDICES // 2, "30 classes"),
        ):
            with self.subTest(reason):
                table = format_csv(sold=SOLD, size=SIZE, last=values)
                pattern = f"{reason}.*class columns: sold .*--target.*run_me.py regression"
                self.assert_value_error(pattern, self.load_tables, table)


class ExcludedColumnTest(ColumnTestCase):
    def test_identifier_and_empty_columns_are_excluded(self):
        permutation = np.random.RandomState(1).permutation(ROW_COUNT)
        for name, values, is_feature in (
            ("year", INDICES + 1990, True),
            ("order no", INDICES + 1990, False),
            ("rank", permutation, False),
            ("CustomerID", 7 * permutation, False),
            ("name", [f"Person {n}" for n in INDICES], False),
            ("ticket", [f"PC {n}" if n % 4 == 0 else 7 * n for n in INDICES], False),
            ("notes", [""] * ROW_COUNT, False),
            ("paid", 7 * permutation, True),
            ("shop_id", INDICES % 4, True),
            ("children", np.array(["0", "1", "2", "3+"])[INDICES % 4], True),
        ):
            with self.subTest(name):
                table = format_csv(size=SIZE, **{name: values}, sold=SOLD)
                self.assertEqual(name in self.load_feature_names(table), is_feature)
                self.assertEqual(f"excluded {name}" in self.notices, not is_feature)
                self.assertIn(name, self.load_feature_names(table, keep=[name]))

    def test_last_remaining_feature_is_kept(self):
        self.assertEqual(self.load_feature_names(format_csv(Id=INDICES, sold=SOLD)), ["Id"])
        table = format_csv(job=[f"job {n}" for n in INDICES], level=INDICES, sold=SOLD)
        self.assertEqual(self.load_feature_names(table), ["level"])

    def test_free_text_as_only_feature_is_an_error(self):
        table = format_csv(text=[f"Call {n} now" for n in INDICES], y=["a", "b"] * 30)
        self.assert_value_error("cannot read sentences", self.load_tables, table)

    def test_suspicious_features_are_reported(self):
        self.load_tables(format_csv(paid=7 * INDICES, label=SOLD, colour=COLOUR))
        self.assertRegex(self.notices, "(?s)label is used as a feature.*paid is used.*--drop")
        self.load_tables(format_csv(size=SIZE, number=7 * INDICES, sold=SOLD))
        self.assertIn("number is used as a feature, but never repeats", self.notices)


class CategoricalColumnTest(TableTestCase):
    def test_text_in_numeric_column_requires_keep(self):
        table = format_csv(stars=["about 5", *INDICES[1:] % 5], sold=SOLD)
        pattern = r"line 2, column 1 \(stars\): 'about 5'.*--keep"
        self.assert_value_error(pattern, self.load_tables, table)
        self.assertIn("about 5", self.load_tables(table, keep=["stars"]).features[0].categories)

    def test_option_forces_categorical_type(self):
        table = format_csv(
            hour=INDICES % 2,
            country=np.array(["NA", "", "DE"])[INDICES % 3],
            y=np.where(INDICES % 2, "NA", "EU"),
        )
        dataset = self.load_tables(table, "hour,country\n1,NA\n", words=["hour", "country", "y"])
        categories = [feature.categories for feature in dataset.features]
        self.assertEqual(categories, [["0", "1"], ["", "DE", "NA"]])
        self.assertEqual(dataset.classes, ["EU", "NA"])
        self.assert_array_equal(dataset.test_X, [[1, 2]])

    def test_similar_categories_are_reported(self):
        self.load_tables(format_csv(colour=["Red.", *COLOUR[1:]], sold=SOLD))
        self.assertIn("in colour, these are different categories: Red., red", self.notices)

    def test_long_category_is_stored_once(self):
        table = ("1," + "w" * 200 + ",a\n2,v,b\n") * 10000
        self.load_tables(table)  # fills the caches, which are not to be measured
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        dataset = self.load_tables(table)
        retained_bytes, _ = tracemalloc.get_traced_memory()
        self.assertLess(retained_bytes, 2 * (dataset.X.nbytes + dataset.y.nbytes))


class EncodingTest(TableTestCase):
    def test_missing_values(self):
        train = "x,w,y\n1,p,a\n?,q,b\n2,NA,a\n9,p,b\n50,p,\n"
        dataset = self.load_tables(train, "x,w\n,new\n7,\n").encoded()
        self.assertEqual(get_feature_names(dataset), ["x", "x = ?", "w = ?", "w = p", "w = q"])
        expected = [[1, 0, 0, 1, 0], [2, 1, 0, 0, 1], [2, 0, 1, 0, 0], [9, 0, 0, 1, 0]]
        self.assert_array_equal(dataset.X, expected)
        self.assert_array_equal(dataset.test_X, [[2, 1, 0, 0, 0], [7, 0, 1, 0, 0]])
        self.assertRegex(self.notices, r"no target, on line\(s\) 6")
        self.assertIn("x (1) with the median", self.notices)
        self.assertIn("w = new", self.notices)

    def test_missing_indicator_of_constant_column(self):
        table = format_csv(x=np.where(INDICES % 2, "1", ""), y=["a", "b"] * 30)
        dataset = self.load_tables(table).encoded()
        self.assertEqual(get_feature_names(dataset), ["x", "x = ?"])
        self.assert_array_equal(dataset.X[:, 1], 1 - INDICES % 2)

    def test_encoder_is_fitted_on_training_rows_only(self):
        features = [Feature("x"), Feature("w", ["p", "q", "r"])]
        encoder = Encoder(features, np.array([[1, 0], [3, 2.0]]), standardized=True)
        self.assertEqual(encoder.names, ["x", "w = p", "w = r"])
        actual = encoder.apply(np.array([[np.nan, 1], [100, 2]]))
        self.assert_array_equal(actual, [[0, 0, 0], [98, 0, 1]])
