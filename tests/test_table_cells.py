"""Parsing a table's cells: dates, formatted numbers, categories and class labels."""

import unicodedata
from datetime import datetime, timedelta

import numpy as np

from tabular.encoder import Encoder
from tests.support import TableTestCase, format_csv, get_feature_names

INDICES = np.arange(60)
LABELS = np.array(["a", "b"])[INDICES % 2]


class DateTest(TableTestCase):
    JANUARY = [f"2020-01-{day:02}" for day in range(1, 30)]
    TIMESTAMPS = [datetime(2019, 12, 20) + timedelta(days=9.3 * n) for n in range(60)]
    EPOCH_DAYS = np.array([(t - datetime(1970, 1, 1)) / timedelta(days=1) for t in TIMESTAMPS])

    def parse_days(self, cells, test_cells=None):
        """Return the days since 1970 of `test_cells` if given, and otherwise of `cells`."""
        test = format_csv(when=test_cells) if test_cells else None
        dataset = self.load_tables(format_csv(when=cells, y=LABELS), test)
        offset = np.datetime64(dataset.features[0].date_origin).astype(int)
        return (dataset.test_X if test_cells else dataset.X)[:, 0] + offset

    def test_date_formats(self):
        for date_format in (
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y%m%d",
            "%d/%m/%Y",
            "%m/%d/%y",
            "%d.%m.%Y",
            "%d-%b-%y",
            "%d %B %Y",
            '"%b %d, %Y"',
        ):
            with self.subTest(date_format):
                cells = [timestamp.strftime(date_format) for timestamp in self.TIMESTAMPS]
                self.assert_array_equal(self.parse_days(cells), np.floor(self.EPOCH_DAYS))

    def test_datetime_formats(self):
        for date_format in ("%Y-%m-%dT%H:%M:%S.0Z", "%m/%d/%Y %I:%M %p", "%Y-%m-%d %H:%M:%S+01:00"):
            with self.subTest(date_format):
                cells = [timestamp.strftime(date_format) for timestamp in self.TIMESTAMPS]
                self.assert_allclose(self.parse_days(cells), self.EPOCH_DAYS, rtol=0, atol=1e-6)

    def test_day_month_order_is_inferred(self):
        self.assert_array_equal(self.parse_days(["1/2/1970", "13/1/1970"]), [31, 12])
        self.assert_array_equal(self.parse_days(["1/2/1970", "1/13/1970"]), [1, 12])
        self.assert_array_equal(self.parse_days(["1/2/1970", "13/1/1970"], ["2/1/1970"]), [1])

    def test_ambiguous_or_invalid_dates(self):
        for pattern, *columns in (
            ("line 3.*'1/2/1970' is ambiguous", ["1/1/1970", "1/2/1970"]),
            ("test.csv.*ambiguous", ["1970-01-01", "1970-01-02"], ["2/1/1970"]),
            ("not a date like the others", ["13/1/1970", "1/13/1970"]),
            ("line 31.*'2020-02-30' is not a date", [*self.JANUARY, "2020-02-30"]),
        ):
            with self.subTest(pattern):
                self.assert_value_error(pattern, self.parse_days, *columns)

    def test_differing_utc_offsets_are_applied(self):
        cells = ["1970-01-02T00:00Z", "1970-01-03T00:00Z", "1970-01-03T06:00+06:00"]
        self.assert_allclose(self.parse_days(cells), [1, 2, 2])
        self.assert_allclose(self.parse_days(cells, ["1970-01-01T16:00-08:00"]), [1])

    def test_two_digit_years_stay_close_together(self):
        for cells, test_cells, expected in (
            (["3/14/68", "3/14/69"], None, ["1968-03-14", "1969-03-14"]),
            (["3/14/45", "3/14/75", "3/14/04"], None, ["1945-03-14", "1975-03-14", "2004-03-14"]),
            (["3/14/70", "3/14/85"], ["3/14/60"], ["1960-03-14"]),
        ):
            with self.subTest(cells=cells):
                expected_days = np.array(expected, "datetime64[D]").astype(int)
                self.assert_array_equal(self.parse_days(cells, test_cells), expected_days)

    def test_times_of_day(self):
        cells = ["22:45", "0:15", "6:30:36", "1:00 PM", "NA", "12:00 am", "7:00", "8:00"]
        dataset = self.load_tables(format_csv(t=cells, y=LABELS), "t\n09:30\n")
        self.assert_allclose(dataset.X[:, 0], [22.75, 0.25, 6.51, 13, np.nan, 0, 7, 8])
        self.assert_array_equal(dataset.test_X, [[9.5]])
        table = format_csv(t=[*cells, "noon"], y=LABELS)
        self.assert_value_error("line 10.*'noon' is not a time", self.load_tables, table)

    def test_missing_date(self):
        self.assertTrue(np.isnan(self.parse_days([*self.JANUARY, "NA"])[-1]))

    def test_columns_not_parsed_as_dates(self):
        for name, cells, options in (
            ("version numbers", [f"1.{n % 4 + 1}.10" for n in INDICES], {}),
            ("eight-digit integers", 20200100 + 7 * INDICES, {}),
            ("--words", self.JANUARY, {"words": ["x"]}),
        ):
            with self.subTest(name):
                dataset = self.load_tables(format_csv(x=cells, y=LABELS), **options)
                self.assertFalse(dataset.features[0].date_origin)

    def test_calendar_features(self):
        timestamps = [datetime(2020, 1, 1) + timedelta(hours=205 * n) for n in range(60)]
        dataset = self.load_tables(format_csv(t=timestamps, y=LABELS))
        encoder = Encoder(dataset.features, dataset.X)
        for timestamp, row in zip(timestamps, encoder.apply(dataset.X)):
            with self.subTest(str(timestamp)):
                actual = [name for name, value in zip(encoder.names[1:], row[1:]) if value]
                expected = [
                    f"t's month = {timestamp:%b}",
                    f"t's weekday = {timestamp:%a}",
                    f"t's hour = {timestamp.hour}",
                ]
                self.assertEqual(actual, expected)

    def test_only_recurring_calendar_features_are_added(self):
        months = [f"{2000 + n // 12}-{n % 12 + 1:02}" for n in INDICES]
        for name, cells, category_count in (("weekday", self.JANUARY, 7), ("month", months, 12)):
            with self.subTest(name):
                dataset = self.load_tables(format_csv(t=cells, y=LABELS)).encoded()
                self.assertEqual(len(get_feature_names(dataset)), 1 + category_count)


class NumberTest(TableTestCase):
    def parse_column(self, *cells):
        return self.load_tables(format_csv(x=cells, y=LABELS)).X[:, 0]

    def test_separators_and_units(self):
        for cells, expected in (
            (["950", "1,200", "2,5"], [950, 1.2, 2.5]),
            (["950", "1,200", "2,590,000"], [950, 1200, 2590000]),
            (["0.5", "1,200", "2,590.5"], [0.5, 1200, 2590.5]),
            (["950", "1.200", "2.590,5"], [950, 1200, 2590.5]),
            (["$9.50", "$1,200", "-$3"], [9.5, 1200, -3]),
            (["950", "1 200", "2\u00a0590"], [950, 1200, 2590]),
            (["5 mm", "1.5 mm", "7 mm"], [5, 1.5, 7]),
            (["5%", "12.5%", "7%"], [5, 12.5, 7]),
        ):
            with self.subTest(cells=cells):
                text = "".join(f"{cell}\t{label}\n" for cell, label in zip(cells, "aba"))
                self.assert_array_equal(self.load_tables(text).X[:, 0], expected)

    def test_semicolon_delimiter_implies_decimal_comma(self):
        self.assert_array_equal(self.load_tables("1,500;a\n2,250;b\n").X[:, 0], [1.5, 2.25])

    def test_ambiguous_separator(self):
        for location, *tables in (
            ("line 2, column 1", "950\ta\n1,200\tb\n2,590\ta\n"),
            ("line 1, column 1", "1.200;2;a\n1,5;2;b\n"),
            ("test.csv", "1,5;2;a\n3;2;b\n", "1.200;2\n"),
        ):
            with self.subTest(location):
                pattern = f"{location}.*could be 1.2 or 1200"
                self.assert_value_error(pattern, self.load_tables, *tables)

    def test_spreadsheet_errors_are_missing_values(self):
        for marker in "#DIV/0! #VALUE! #REF! #NAME? #NUM! n.a. inf -inf Infinity".split():
            with self.subTest(marker):
                actual = self.parse_column(1, marker, 3, marker, marker)
                self.assert_array_equal(actual, [1, np.nan, 3, np.nan, np.nan])

    def test_bounds_and_abbreviations_are_errors(self):
        for cells, pattern in (
            ([*INDICES[:20] / 7, *["<0.3", "<0.5", "<0.1"] * 4], "line 22.*'<0.3'"),
            ([*INDICES[:12] / 7, *["<0.3", "<0.5"] * 2], "line 14.*'<0.3'"),
            ([950, *(f"{n}0K" for n in INDICES[1:30]), "1.2M"], "line 3.*'10K'"),
            (["1.2M", *(f"{n}0K" for n in INDICES[1:30])], "line 2.*'1.2M'"),
        ):
            with self.subTest(pattern):
                self.assert_value_error(f"{pattern} is not a number", self.parse_column, *cells)

    def test_few_bounds_are_categories(self):
        dataset = self.load_tables(format_csv(x=["<5", "10", ">20"] * 20, y=LABELS))
        self.assertEqual(dataset.features[0].categories, ["10", "<5", ">20"])

    def test_accounting_formats(self):
        for cells, expected in (
            (["$5.00", "($350.00)", '"$(1,200.50)"', "$ -"], [5, -350, -1200.5, 0]),
            (['"$173,000"', "$950"], [173000, 950]),
            ([2.5, "(3)", "\u22124.5", 1], [2.5, -3, -4.5, 1]),
        ):
            with self.subTest(cells=cells):
                self.assert_array_equal(self.parse_column(*cells), expected)

    def test_currency_symbols(self):
        characters = map(chr, range(0x2100))
        symbols = [symbol for symbol in characters if unicodedata.category(symbol) == "Sc"]
        for symbol in [*symbols, "R$"]:
            with self.subTest(symbol):
                actual = self.parse_column(f"{symbol}5", f"-{symbol}7", f"9 {symbol}")
                self.assert_array_equal(actual, [5, -7, 9])

    def test_leading_zero_makes_column_categorical(self):
        train = format_csv(zip=[*[90210] * 400, "01234"], y=[1, 2, 2] * 134)
        dataset = self.load_tables(train, "zip\n1234\n01234\n")
        self.assertEqual(dataset.features[0].categories, ["01234", "90210"])
        self.assert_array_equal(dataset.test_X, [[0], [0]])

    def test_unique_zero_padded_integers_stay_numeric(self):
        self.assert_array_equal(self.parse_column(*(f"{7 * n:04}" for n in INDICES)), 7 * INDICES)

    def test_zeros_in_floats_stay_numeric(self):
        self.assert_array_equal(self.parse_column(*["1.00e-05", "0.05"] * 9), [1e-5, 0.05] * 9)


class ClassLabelTest(TableTestCase):
    def test_equal_numbers_are_one_class(self):
        dataset = self.load_tables("1,10\n2,2.0\n3,2\n4,2.0000\n")
        self.assertEqual(dataset.classes, ["2.0", "10"])
        self.assert_array_equal(dataset.y, [1, 0, 0, 0])

    def test_text_label_among_numbers(self):
        self.assertEqual(self.load_tables("1,2\n2,2.0\n3,x\n").classes, ["2", "2.0", "x"])
        self.assertIn("label x", self.notices)

    def test_punctuation_and_spaces(self):
        self.assertEqual(self.load_tables('1,"a,b"\n2,C#\n3, é b \n').classes, ["C#", "a,b", "é b"])
        self.assertEqual(self.load_tables("1\t2\tclass 3\n").classes, ["class 3"])

    def test_unicode_normalization(self):
        self.assertEqual(self.load_tables("1,e\u0301\n2,\u00e9\n3,z\n").classes, ["z", "e\u0301"])

    def test_integers_beyond_float_precision_stay_distinct(self):
        self.assertEqual(len(self.load_tables(f"1,{2**53}\n2,{2**53 + 1}\n").classes), 2)

    def test_similar_labels_are_reported(self):
        for labels in (["AA", "Aa"], ["01", "001"]):
            with self.subTest(labels=labels):
                self.assertEqual(self.load_tables("1,{}\n2,{}\n".format(*labels)).classes, labels)
                self.assertIn(", ".join(labels), self.notices)
