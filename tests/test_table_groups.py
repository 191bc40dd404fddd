"""Detecting subjects and time dependence, which decide the cross-validation folds."""

from datetime import date, timedelta

import numpy as np

from tabular.groups import make_time_blocks
from tests.support import TableTestCase, format_csv, get_feature_names


def format_dates(days, start=date(2020, 1, 1)):
    return [start + timedelta(int(day)) for day in days]


class GroupTestCase(TableTestCase):
    def setUp(self):
        super().setUp()
        self.random = np.random.RandomState(0)

    def load_grouped(self, train, test=None, group=None, **options):
        return self.load_tables(train, test, group=group, regression=None, **options)

    def assert_same_partition(self, actual, expected):
        self.assert_array_equal(actual[:, None] == actual, expected[:, None] == expected)

    def assert_shuffled_folds(self, dataset):
        self.assertIsNone(dataset.info.groups)
        self.assertIsNone(dataset.info.subjects)


class SubjectTest(GroupTestCase):
    SUBJECTS = np.arange(60).repeat(6)

    def make_table(self, subjects, id_format="m{}", name="mouse"):
        """Return nearly identical rows for each subject, whose label is random."""
        X = self.random.randn(200, 3)[subjects] + 0.01 * self.random.randn(len(subjects), 3)
        a, b, c = X.round(3).T
        ids = [id_format.format(subject) for subject in subjects]
        return format_csv(
            **{name: ids}, a=a, b=b, c=c, y=self.random.randint(2, size=200)[subjects]
        )

    def test_new_subjects_in_the_test_table_group_the_folds(self):
        for id_format in ("m{}", "{}"):
            with self.subTest(id_format):
                subjects = self.random.permutation(self.SUBJECTS)
                test = self.make_table(self.SUBJECTS[:60] + 100, id_format)
                dataset = self.load_grouped(self.make_table(subjects, id_format), test)
                self.assert_same_partition(dataset.info.groups, subjects)
                self.assertEqual(get_feature_names(dataset), ["a", "b", "c"])
                self.assertEqual(dataset.test_X.shape, (60, 3))
                self.assertIn("same mouse stay in one fold (60 groups)", dataset.info.grouping)
                self.assertIn(
                    ("excluded (it groups the folds)", ["mouse"]), dataset.info.treatments
                )
                self.assertNotIn("unknown categor", self.notices)

    def test_subjects_numbered_class_by_class(self):
        train = format_csv(n=self.SUBJECTS, x=self.random.rand(360), y=self.SUBJECTS // 30)
        dataset = self.load_grouped(train, format_csv(n=self.SUBJECTS + 60, x=range(360)))
        self.assert_same_partition(dataset.info.groups, self.SUBJECTS)

    def test_known_subjects_in_the_test_table_stay_a_feature(self):
        table = self.make_table(self.SUBJECTS, name="patient_id")
        dataset = self.load_grouped(table, table)
        self.assert_shuffled_folds(dataset)
        self.assertIn("patient_id", get_feature_names(dataset))

    def test_subject_column_absent_from_the_test_table(self):
        dataset = self.load_grouped(self.make_table(self.SUBJECTS), "a,b,c\n1,2,3\n", target="y")
        self.assert_same_partition(dataset.info.groups, self.SUBJECTS)
        self.assert_array_equal(dataset.test_X, [[1, 2, 3]])

    def test_subjects_are_reported_without_a_test_table(self):
        uneven = self.random.permutation(np.arange(80).repeat(self.random.randint(1, 9, 80)))
        for subjects in (self.SUBJECTS, uneven):
            for id_format in ("m{}", "{}"):
                with self.subTest(id_format, row_count=len(subjects)):
                    dataset = self.load_grouped(self.make_table(subjects, id_format))
                    self.assertIsNone(dataset.info.groups)
                    self.assertEqual(dataset.info.subjects.feature_index, 0)
                    self.assert_same_partition(dataset.info.subjects.groups, subjects)

    def test_subject_effect_beside_a_stronger_trend(self):
        visit = np.tile(np.arange(6), 60)
        weight = 20 * visit + 5 * self.random.randn(60)[self.SUBJECTS] + self.random.randn(360)
        dataset = self.load_grouped(format_csv(visit=visit, bird=self.SUBJECTS, weight=weight))
        self.assertEqual(dataset.info.subjects.feature_index, 1)

    def test_predictive_category_with_an_id_name_is_a_feature(self):
        diagnosis = self.random.permutation(np.arange(15).repeat(67))
        table = format_csv(DiagnosisID=diagnosis, x=self.random.rand(1005), y=diagnosis % 2)
        for test in (None, table):
            dataset = self.load_grouped(table, test)
            self.assert_shuffled_folds(dataset)
            self.assertEqual(get_feature_names(dataset), ["DiagnosisID", "x"])

    def test_integer_measurement_is_no_subject(self):
        height = self.random.randint(150, 200, 500)
        train = format_csv(
            height=height, x=self.random.rand(500), y=height + self.random.randn(500)
        )
        self.assert_shuffled_folds(self.load_grouped(train))
        dataset = self.load_grouped(train, format_csv(height=10 * height, x=self.random.rand(500)))
        self.assert_shuffled_folds(dataset)
        self.assertIn("height is above its training range", self.notices)

    def test_identifier_excluded_as_free_text_groups_the_folds(self):
        subjects = np.arange(150).repeat([2, 2, 1] * 50)
        dataset = self.load_grouped(self.make_table(subjects))
        self.assert_same_partition(dataset.info.groups, subjects)

    def test_group_and_keep_options(self):
        train = self.make_table(self.SUBJECTS)
        test = self.make_table(self.SUBJECTS + 100)
        self.assert_shuffled_folds(self.load_grouped(train, test, group="none"))
        for options, expected_feature in (
            ({"group": "MOUSE"}, "a"),
            ({"keep": ["mouse"]}, "mouse"),
        ):
            with self.subTest(options=options):
                dataset = self.load_grouped(train, test, **options)
                self.assert_same_partition(dataset.info.groups, self.SUBJECTS)
                self.assertEqual(dataset.features[0].name, expected_feature)

    def test_missing_subject_is_a_group_by_itself(self):
        table = format_csv(who=[*"aabcd", "", ""], x=[0.5] * 7, y=[*"pqpqpqp"])
        dataset = self.load_grouped(table, group="who", header=True)
        self.assert_array_equal(dataset.info.groups, [0, 0, 1, 2, 3, 4, 5])


class TimeTest(GroupTestCase):
    DAYS = np.arange(400)

    def make_time_columns(self, days):
        dates = format_dates(days)
        year, month, day = zip(*(value.timetuple()[:3] for value in dates))
        return [
            {"when": dates},
            {"year": year, "month": month, "day": day},
            {"d": day, "m": month, "a": year},
            {"t": 1577836800 + 86400 * days},
            {"ms": 1000 * (1577836800 + 86400 * days.astype(np.int64))},
        ]

    def test_random_walk_gives_time_blocks(self):
        walk = self.random.randn(400).cumsum().round(2)
        for days in (self.DAYS, self.random.permutation(400)):
            for columns in self.make_time_columns(days):
                with self.subTest(list(columns), first_day=days[0]):
                    dataset = self.load_grouped(format_csv(**columns, y=walk[days]))
                    self.assert_array_equal(dataset.info.groups, days // 80)
                    self.assertIn("five time blocks", dataset.info.grouping)
                    self.assertEqual(dataset.info.warnings, [])

    def test_later_test_rows_give_time_blocks(self):
        test_columns = self.make_time_columns(np.arange(400, 450))
        for columns, test in zip(self.make_time_columns(self.DAYS), test_columns):
            with self.subTest(list(columns)):
                train = format_csv(**columns, y=self.random.randn(400))
                dataset = self.load_grouped(train, format_csv(**test))
                self.assert_array_equal(dataset.info.groups, self.DAYS // 80)
                self.assertEqual(dataset.info.warnings, [])

    def test_birth_date_gives_no_time_blocks(self):
        days = self.random.randint(20000, size=600)
        for name, y in (
            ("independent", self.random.randn(600)),
            ("smooth", np.sin(days / 5000) + 0.1 * self.random.randn(600)),
            ("step", (days < 5000).astype(int)),
        ):
            with self.subTest(name):
                table = format_csv(d=format_dates(days, date(1940, 1, 1)), y=y)
                self.assert_shuffled_folds(self.load_grouped(table))
                self.assert_shuffled_folds(self.load_grouped(table, table))
                self.assertEqual(self.load_grouped(table, group="d").info.groups.max(), 4)

    def test_group_option_on_unix_seconds(self):
        days = self.random.permutation(400)
        table = format_csv(t=1577836800 + 86400 * days, y=self.random.randn(400))
        dataset = self.load_grouped(table, group="t")
        self.assert_array_equal(dataset.info.groups, days // 80)
        self.assertEqual(get_feature_names(dataset), ["t"])

    def test_year_alone_needs_later_test_rows(self):
        year = np.sort(self.random.randint(1950, 2010, 600))
        train = format_csv(year=year, price=year + self.random.randn(600))
        self.assert_shuffled_folds(self.load_grouped(train))
        dataset = self.load_grouped(train, format_csv(year=[2010, 2011] * 9))
        self.assertEqual(dataset.info.grouping, "the folds are five time blocks, by year")

    def test_forecast_far_past_the_last_date_is_reported(self):
        test_columns = self.make_time_columns(np.arange(900, 930))
        for columns, test in zip(self.make_time_columns(self.DAYS), test_columns):
            with self.subTest(list(columns)):
                self.load_grouped(
                    format_csv(**columns, y=self.random.randn(400)), format_csv(**test)
                )
                self.assertIn("is far after the training period in 100%", self.notices)

    def test_time_blocks_keep_days_whole(self):
        days = self.random.permutation(np.arange(400) / 4)
        self.assert_array_equal(make_time_blocks(days), days // 20)

    def test_time_blocks_with_repeated_and_missing_dates(self):
        days = np.append(np.zeros(99), [1, 2, 3, 4, np.nan])
        self.assert_array_equal(make_time_blocks(days)[98:], [0, 1, 2, 3, 4, 0])
