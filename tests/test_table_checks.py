"""Missing-value codes, and the warnings of distribution shift, duplicate rows and outliers."""

import numpy as np

from tests.support import TableTestCase, format_csv


class CheckTestCase(TableTestCase):
    def setUp(self):
        super().setUp()
        self.random = np.random.RandomState(0)
        self.labels = self.random.choice(["a", "b"], 300)

    def load_warnings(self, *tables, **options):
        dataset = self.load_tables(*tables, **options)
        self.assertLessEqual({*dataset.info.warnings}, {*dataset.notices})
        return "\n".join(dataset.info.warnings)


class MissingCodeTest(CheckTestCase):
    IS_CODED = np.arange(300) % 30 == 7

    def test_code_in_a_continuous_target(self):
        price = np.exp(self.random.randn(300) + 12).round()
        table = format_csv(x=self.random.rand(300), price=np.where(self.IS_CODED, -9999, price))
        dataset = self.load_tables(table, "x,price\n1,-9999\n2,5\n", regression=None)
        self.assert_array_equal(dataset.y, price[~self.IS_CODED])
        self.assert_array_equal(dataset.test_y, [np.nan, 5])
        self.assertIn("-9999 is read as a missing-value code in price", dataset.info.warnings[0])
        self.assertEqual(self.load_tables(table, regression=None, keep=["price"]).y.min(), -9999)

    def test_code_among_class_labels(self):
        table = format_csv(x=self.random.rand(300), y=np.where(self.IS_CODED, -999, [0, 1] * 150))
        dataset = self.load_tables(table, "x,y\n1,-999\n2,1\n")
        self.assertEqual((dataset.classes, len(dataset.y)), (["0", "1"], 290))
        self.assert_array_equal(dataset.test_y, [-1, 1])

    def test_code_in_a_feature(self):
        values = self.random.randint(18, 80, 300)
        for code in (-9999, -99.9, -500, 999):
            with self.subTest(code):
                table = format_csv(x=np.where(self.IS_CODED, code, values), y=self.labels)
                dataset = self.load_tables(table, f"x\n{code}\n20\n")
                self.assert_array_equal(dataset.X[:, 0], np.where(self.IS_CODED, np.nan, values))
                self.assert_array_equal(dataset.test_X, [[np.nan], [20]])
                self.assertIn(code, self.load_tables(table, keep=["x"]).X)

    def test_code_shared_by_columns(self):
        a, b = np.where(self.IS_CODED, -200, self.random.randint(1500, size=(2, 300)))
        dataset = self.load_tables(format_csv(a=a, b=b, y=self.labels))
        self.assert_array_equal(np.isnan(dataset.X).T, [self.IS_CODED] * 2)
        self.assertEqual(self.load_tables(format_csv(a=a, y=self.labels)).X.min(), -200)

    def test_legitimate_extremes(self):
        normal = self.random.randn(300)
        gain = np.where(normal > 1.3, self.random.randint(9000, size=300), 0)
        for name, values in (
            ("cap on a long tail", np.where(self.IS_CODED, 99999, gain)),
            ("cap", np.minimum(900 + 80 * normal, 999).round()),
            ("floor", np.maximum(60 * normal, -99).round()),
            ("zeros", np.where(self.IS_CODED, 0, 120 + 9 * normal).round()),
            ("signs", np.sign(normal.round())),
            ("levels", 10 * np.sign(normal.round())),
        ):
            with self.subTest(name):
                dataset = self.load_tables(format_csv(a=values, b=values, y=self.labels))
                self.assert_array_equal(dataset.X[:, 0], values)


class DistributionShiftTest(CheckTestCase):
    def make_columns(self, row_count):
        return {
            "height": (170 + 9 * self.random.randn(row_count)).round(1),
            "income": np.exp(10 + self.random.randn(row_count)).round(),
            "children": self.random.poisson(0.5, row_count),
            "sex": self.random.choice(["male", "female"], row_count),
        }

    def test_shifted_column_is_named(self):
        train = format_csv(**self.make_columns(300), y=self.labels)
        for row_count in (4, 100):
            columns = self.make_columns(row_count)
            for name, values, expected in (
                ("height", columns["height"] / 100, "height is below"),
                ("income", columns["income"] * 1000, "income is above"),
                ("height", ["NA"] * row_count, "height is missing"),
                ("sex", ["F"] * row_count, "sex has an unknown category"),
            ):
                with self.subTest(expected, row_count=row_count):
                    warnings = self.load_warnings(train, format_csv(**{**columns, name: values}))
                    self.assertRegex(warnings, f"test.csv: distribution shift.*: {expected}[^;]*$")

    def test_random_splits_give_no_warning(self):
        for training_size in (8, 30, 300):
            train = format_csv(**self.make_columns(training_size), y=self.labels)
            for test_size in (1, 2, 3, 5, 20, 200):
                with self.subTest(training_size=training_size, test_size=test_size):
                    test = format_csv(**self.make_columns(test_size))
                    self.assertEqual(self.load_warnings(train, test), "")


class DuplicateRowTest(CheckTestCase):
    def test_copies_are_reported_on_request(self):
        a, b = self.random.rand(2, 300)
        rows = np.arange(400) % 300
        table = format_csv(a=a[rows], b=b[rows], y=self.labels[rows])
        self.assertIn("100 of the 400 rows", self.load_warnings(table, check_data=True))
        self.assertEqual(self.load_warnings(table), "")

    def test_copies_with_one_continuous_feature(self):
        rows = np.arange(600) % 300
        a = self.random.rand(300)[rows]
        table = format_csv(a=a, b=rows % 3, c=rows % 2, y=self.labels[rows])
        self.assertIn("300 of the 600 rows", self.load_warnings(table, check_data=True))

    def test_independent_categorical_rows_are_not_reported(self):
        for level_count in (2, 4, 8):
            a, b, c = self.random.randint(level_count, size=(3, 300))
            for y, regression in ((self.labels, False), (a + b + c, True), ((a + c) % 2, False)):
                with self.subTest(level_count=level_count, regression=regression):
                    table = format_csv(a=a, b=b, c=c, y=y)
                    warnings = self.load_warnings(table, regression=regression, check_data=True)
                    self.assertEqual(warnings, "")


class OutlierTest(CheckTestCase):
    def test_outliers_are_named_with_their_rows(self):
        x = self.random.rand(300)
        x[5] = 750
        warnings = self.load_warnings(
            format_csv(x=x, y=self.labels), "x\n1\n-80\n", check_data=True
        )
        self.assertIn("outliers: line 7 (x = 750), test row 2 (x = -80)", warnings)
