"""`TableEncoder`, on each kind of X that the library's estimators take."""

import pickle
from datetime import date
from decimal import Decimal

import numpy as np

from decision_tree import DecisionTree
from mlkit import TableEncoder, read_table
from tests.support import BaseTestCase, requires_package

ROWS = [[1, "red"], [None, "blue"], [3, None], [8, "red"]]
NAMES = ["size", "size = ?", "colour = ?", "colour = blue", "colour = red"]
ENCODED = [[1, 0, 0, 0, 1], [3, 1, 0, 1, 0], [3, 0, 1, 0, 0], [8, 0, 0, 0, 1]]


class TableEncoderTest(BaseTestCase):
    def test_list_of_rows(self):
        encoder = pickle.loads(pickle.dumps(TableEncoder().fit(ROWS)))
        self.assert_array_equal(encoder.transform(ROWS), ENCODED)
        self.assert_array_equal(encoder.transform([[np.nan, "pink"]]), [[3, 1, 0, 0, 0]])
        self.assert_value_error("holds 'big'", encoder.transform, [["big", "red"]])
        self.assert_value_error("1 features", encoder.transform, [[1]])

    def test_file(self):
        path = self.write_file("a.csv", "size,colour,y\n1,red,a\n,blue,b\n3,,a\n8,red,b\n")
        X = read_table(path, keep="colour").X
        encoder = TableEncoder().fit(X)
        order = [encoder.get_feature_names_out().tolist().index(name) for name in NAMES]
        self.assert_array_equal(encoder.transform(X)[:, order], ENCODED)

    def test_standardization_leaves_one_hot_columns(self):
        X = TableEncoder(standardize=True).fit_transform([[10, "a"], [30, "b"]])
        self.assert_allclose(X, [[-1, 1, 0], [1, 0, 1]])

    def test_dates_count_days_from_the_first(self):
        encoder = TableEncoder().fit([[date(2020, 3, 2)], [date(2020, 2, 28)]])
        self.assert_array_equal(encoder.transform([[date(2020, 3, 1)]]), [[2]])

    def test_numbers_of_other_types(self):
        rows = [["1.5", Decimal("0.5"), "07"], [" ", None, "8"], ["2.5", Decimal(2), "8"]]
        expected = [[1.5, 0, 0.5, 0, 1, 0], [2, 1, 1.25, 1, 0, 1], [2.5, 0, 2, 0, 0, 1]]
        self.assert_array_equal(TableEncoder().fit_transform(rows), expected)
        self.assert_value_error("'x0' .* 'n/a'", TableEncoder().fit, [["1.5"], ["n/a"], ["2.5"]])

    @requires_package("pandas")
    def test_data_frame_with_times_and_integer_names(self):
        import pandas as pd

        frame = pd.DataFrame({2020: pd.to_timedelta([12, 48], "h")})
        frame[5] = pd.date_range("2020-01-01", periods=2, tz="Etc/GMT+6")
        frame[0] = pd.period_range("2020-01-01", periods=2)
        actual = TableEncoder().fit(frame).transform(frame[[0, 5, 2020]])
        self.assert_array_equal(actual, [[0.5, 0.25, 0], [2, 1.25, 1]])

    @requires_package("pandas")
    def test_data_frame_types(self):
        import pandas as pd

        frame = pd.DataFrame(ROWS, columns=["size", "colour"])
        for name, X in (
            ("default", frame),
            ("nullable", frame.convert_dtypes()),
            ("category", frame.astype({"colour": "category"})),
        ):
            with self.subTest(name):
                encoder = TableEncoder().fit(X)
                self.assertEqual(encoder.get_feature_names_out().tolist(), NAMES)
                self.assert_array_equal(encoder.transform(frame[["colour", "size"]]), ENCODED)
                self.assert_value_error("named 'size'", encoder.transform, frame[["colour"]])

    @requires_package("sklearn")
    def test_table_in_a_cross_validated_pipeline(self):
        from sklearn.model_selection import cross_val_score
        from sklearn.pipeline import make_pipeline

        data = read_table(self.write_file("a.csv", "colour,y\n" + "red,yes\nblue,no\n" * 10))
        pipeline = make_pipeline(TableEncoder(), DecisionTree())
        self.assert_array_equal(cross_val_score(pipeline, data.X, data.y), [1] * 5)
