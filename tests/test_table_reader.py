"""Reading a training table: file formats, header detection, skipped lines and parse errors."""

import csv
import gzip
from unittest import mock

import numpy as np

from tabular import data_files, text_files
from tests.support import TableTestCase, format_csv, get_feature_names

ROWS = "1.5,2,a\n-3,0.001,b\n5,6,a\n"
EXPECTED_X = [[1.5, 2], [-3, 0.001], [5, 6]]
TABLE = "x,y,kind\n" + ROWS
CATEGORICAL_ROWS = "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n" * 3
INDICES = np.arange(60)
LABELS = np.array(["a", "b"])[INDICES % 2]


class ReaderTestCase(TableTestCase):
    def assert_loads_rows(self, content, notice="^.*the target is column .\n$", **options):
        """Assert that `content` holds the data of ROWS and gives `notice`. Return the data set."""
        dataset = self.load_tables(content, **options)
        self.assert_array_equal(dataset.X, EXPECTED_X)
        self.assertEqual(dataset.decode_labels(dataset.y), ["a", "b", "a"])
        self.assertRegex(self.notices, notice)
        return dataset


class TextFormatTest(ReaderTestCase):
    def test_delimiters(self):
        for delimiter in (",", ";", "\t", " ", "   ", " , ", " \t"):
            with self.subTest(delimiter=delimiter):
                self.assert_loads_rows(ROWS.replace(",", delimiter))

    def test_pipe_delimiter(self):
        table = format_csv(x=INDICES * 3 % 7, w=LABELS, y=LABELS)
        expected = self.load_tables(table).X
        self.assert_array_equal(self.load_tables(table.replace(",", "|")).X, expected)
        self.assertIn("a|b", self.load_tables(table.replace(",a,", ",a|b,")).features[1].categories)

    def test_line_endings(self):
        for ending in ("\r\n", "\r", ",\n", " \n", ",,\n", "\n\n \n"):
            with self.subTest(ending=ending):
                self.assert_loads_rows(ROWS.replace("\n", ending))

    def test_quoting_and_number_formats(self):
        for text in (
            '"1.5","2","a"\n"-3", "1e-3" ,"b"\n5,6," a "\n',
            '1.5 2 "a"\n-3 .001 "b"\n+5. 6E0 a',
            "1,5;2;a\n-3;0,001;b\n5;6;a\n",
            "1,5 2 a\n-3 0,001 b\n5 6,0 a\n",
            '"1,5",2,a\n-3,"0,001",b\n5,6,a\n,,\n',
            "1,5\t2\ta\n-3\t1,0E-3\tb\n5\t6\ta\n",
            "1.5\t2\ta\n-3\t\t0.001\tb\n5\t6\ta\n",
        ):
            with self.subTest(text=text):
                self.assert_loads_rows(text)

    def test_byte_order_mark(self):
        self.assert_loads_rows("\ufeff" + ROWS.strip())

    def test_gzip(self):
        self.assert_loads_rows(gzip.compress(ROWS.encode()), name="train.csv.gz")

    def test_label_in_first_column(self):
        self.assert_loads_rows("a 1.5 2 \nb -3 .001 \na 5 6 \n", label_first=True)

    def test_unbalanced_quotes_in_text_cells(self):
        table = (
            'spam\t"Keep it up\t1\nham\tfine\t2\nham\the said"\t3\n'
            'spam\t"two\nlines"\t4\nham\tx\t"5'
        )
        dataset = self.load_tables(table, target="1", words=["2", "3"], header=False)
        expected = ['"Keep it up', "fine", 'he said"', "two lines", "x"]
        self.assertEqual(dataset.features[0].categories, expected)

    def test_cell_above_csv_field_size_limit(self):
        limit = csv.field_size_limit()
        notes = ['"' + "so, " * 40000 + '"', *LABELS[1:]]
        self.assertEqual(len(self.load_tables(format_csv(x=INDICES, note=notes, y=LABELS)).y), 60)
        self.assertEqual(csv.field_size_limit(), limit)

    def test_single_row_and_feature(self):
        dataset = self.load_tables("1,a", "7")
        self.assert_array_equal(dataset.X, [[1]])
        self.assert_array_equal(dataset.test_X, [[7]])

    def test_multiline_cells_across_chunks(self):
        dataset = self.load_tables('1,"two\nlines",a\n2,b,b\n' * 30000)
        self.assertEqual(dataset.features[1].categories, ["b", "two lines"])
        self.assert_array_equal(dataset.X, [[1, 1], [2, 0]] * 30000)

    def test_thousands_separator_in_later_chunk(self):
        dataset = self.load_tables("0.5,a\n2.5,b\n" * 50000 + '"1,200.5",a\n')
        self.assert_array_equal(dataset.X[:, 0], [0.5, 2.5] * 50000 + [1200.5])

    def test_column_becomes_categorical_in_later_chunk(self):
        dataset = self.load_tables("0,1.5,a\n1,2.5,b\n" * 40000 + "3+,2,b\n" * 9)
        self.assertEqual(dataset.features[0].categories, ["0", "1", "3+"])
        self.assert_array_equal(np.bincount(dataset.X[:, 0].astype(int)), [40000, 40000, 9])


class NpyFormatTest(TableTestCase):
    def save_array(self, array):
        path = str(self.directory / "table.npy")
        np.save(path, array, allow_pickle=True)
        return path

    def test_numeric_array(self):
        path = self.save_array(np.column_stack([EXPECTED_X, [7, 10, 7]]))
        dataset = data_files.load(path, path)
        self.assert_array_equal(dataset.test_X, EXPECTED_X)
        self.assertEqual(dataset.decode_labels(dataset.test_y), ["7", "10", "7"])

    def test_nan_is_a_missing_value(self):
        path = self.save_array([[1, 7], [np.nan, 8], [2, np.nan], [4, 8]])
        self.assert_array_equal(data_files.load(path).encoded().X, [[1, 0], [2.5, 1], [4, 0]])

    def test_pickled_array_is_rejected(self):
        path = self.save_array(np.array([[1, None]]))
        self.assert_value_error("plain array", data_files.load, path)


class ArffFormatTest(TableTestCase):
    HEADER = (
        "% a comment, with an @data in it\n@RELATION r\n\n@attribute 'size, in cm' REAL\n"
        "@attribute\tstars{1, 2}\n@attribute note string\n"
        "@attribute class {good,'so so'}\n@DATA\n"
    )
    TEXT = HEADER + "1.5,1,'it\\'s, \"big\"',good\n% another\n?, 2, plain, 'so so' % why\n"

    def test_attributes_and_rows(self):
        dataset = self.load_tables(self.TEXT, self.HEADER + "2,2,plain,?\n", name="t.arff")
        self.assertEqual(get_feature_names(dataset), ["size, in cm", "stars", "note"])
        categories = [feature.categories for feature in dataset.features]
        self.assertEqual(categories, [(), ["1", "2"], ['it\'s, "big"', "plain"]])
        self.assert_array_equal(dataset.X, [[1.5, 0, 0], [np.nan, 1, 1]])
        self.assert_array_equal(dataset.test_X, [[2, 1, 1]])
        self.assertEqual(dataset.classes, ["good", "so so"])

    def test_declared_date_format(self):
        header = '@relation r\n@attribute t date "{}"\n@attribute y {{a,b}}\n@data\n'
        for date_format, rows in (
            ("yy-MM-dd", "21-03-04,a\n21-03-14,b\n"),
            ("MM/dd/yyyy'T'HH", "03/04/2021T00,a\n03/14/2021T00,b\n"),
        ):
            with self.subTest(date_format):
                dataset = self.load_tables(header.format(date_format) + rows)
                self.assertEqual(dataset.features[0].date_origin, "2021-03-04")
                self.assert_array_equal(dataset.X, [[0], [10]])
        self.assert_value_error("line 2: ww", self.load_tables, header.format("yy-ww") + rows)

    def test_errors(self):
        weighted = self.TEXT + "1,1,x,good,{5}\n"
        self.assert_value_error("line 12: .*instance weights", self.load_tables, weighted)
        self.assert_value_error("line 12, column 4", self.load_tables, self.TEXT + "1,1,x\n")
        self.assert_value_error("line 9.*sparse", self.load_tables, self.HEADER + "{0 1.5}\n")
        self.assert_value_error("lacks", self.load_tables, self.HEADER)


class HeaderTest(ReaderTestCase):
    INTEGER_ROWS = "".join(f"{n % 4},{n % 2},{n % 3}\n" for n in range(9))

    def test_savetxt_header(self):
        for header, delimiter in (
            ("# x,y,k", ","),
            ("#x,y,k", ","),
            ("# x y k", " "),
            ("# x,y,k", " "),
        ):
            with self.subTest(header=header, delimiter=delimiter):
                text = f"# a note\n{header}\n" + ROWS.replace(",", delimiter)
                dataset = self.assert_loads_rows(text, "header is on line 2", test="# y,x\n2,1\n")
                self.assert_array_equal(dataset.test_X, [[1, 2]])

    def test_header_detection(self):
        decimal_rows = "".join(f"{n}.5,{n % 3}.25,{n % 3}\n" for n in range(9))
        for first_row, other_rows, expected_row_count in (
            ("0,1,2", decimal_rows, 9),
            ("0,1,target", decimal_rows, 9),
            ("1,2,0", decimal_rows, 10),
            ("2019,2020,label", self.INTEGER_ROWS, 9),
            ("colour,size,sold", CATEGORICAL_ROWS, 12),
            ("red,small,yes", CATEGORICAL_ROWS, 13),
            ("green,small,yes", CATEGORICAL_ROWS, 13),
        ):
            with self.subTest(first_row):
                dataset = self.load_tables(f"{first_row}\n{other_rows}")
                self.assertEqual(len(dataset.X), expected_row_count)

    def test_ambiguous_first_row_requires_header_option(self):
        for text in ("0,1,2\n" + self.INTEGER_ROWS, "a,b,c\nd,e,f\ng,h,i\n"):
            with self.subTest(text=text):
                line_count = text.count("\n")
                self.assert_value_error("line 1: .*--header", self.load_tables, text)
                self.assertEqual(len(self.load_tables(text, header=False).X), line_count)
                self.assertEqual(len(self.load_tables(text, header=True).X), line_count - 1)

    def test_first_row_with_unseen_categories_is_ambiguous(self):
        rows = "".join(f"{n * 7 - 214},{'AB'[n % 2]},{n % 90},{'PQ'[n % 2]}\n" for n in INDICES)
        self.assert_value_error("--header yes", self.load_tables, "2,call,1,call\n" + rows)

    def test_header_with_too_few_names(self):
        text = "x,y\n" + "red,1,a\nblue,2,b\n" * 5
        self.assert_value_error("line 1, column 3", self.load_tables, text)


class SkippedLineTest(ReaderTestCase):
    def test_skipped_content_is_reported(self):
        semicolon_table = (TABLE + "3.5,8,Sum:").replace(",", ";").replace(".", ",")
        for text, notice in (
            (TABLE, "header is on line 1"),
            ("x,y,2020\n" + ROWS, "header"),
            ("2019,2020,label\n" + ROWS, "header"),
            ('"x, in cm","wrapped\nname",kind\n' + ROWS, "header"),
            ("My data\nExported,2024,,\n\n" + TABLE, r"(?s)header is on line 4.*title .* 1, 2"),
            ("My data\n" + ROWS, r"title on line\(s\) 1"),
            ("sep=;\n" + TABLE.replace(",", ";"), r"title on line\(s\) 1"),
            ("x,y,kind\ncm,kg,\n" + ROWS, "units on line 2"),
            ("x,y,kind\n-,-,\n" + ROWS, "units on line 2"),
            (TABLE + "Total,8.001,\n", "totals or averages on line 5"),
            (semicolon_table, "totals or averages on line 5"),
            ("# note\n" + ROWS + "# 1,2,b\n#the end\n", r"comments on line\(s\) 1, 5, 6"),
            (ROWS.replace("\n", "\n,,\n"), r"line\(s\) 2, 4, which hold only delimiters"),
            ('"","x","y","k"\n"1",1.5,2,"a"\n"2",-3,0.001,"b"\n"3",5,6,"a"\n', "row names"),
            ('"x" "y" "k"\n"1" 1.5 2 "a"\n"2" -3 0.001 "b"\n"3" 5 6 "a"\n', "row names"),
            (",x,y,k\nAl,1.5,2,a\n#b,-3,0.001,b\nCy,5,6,a\n", "row names"),
        ):
            with self.subTest(text=text):
                self.assert_loads_rows(text, notice)

    def test_additional_header_rows(self):
        for extra_rows, lines in (
            ("d,d,d\n,,class\n", "2, 3"),
            ("Which colour?,Which size?,Did it sell?\n", "2"),
            (",Response,Response\n", "2"),
        ):
            with self.subTest(extra_rows):
                table = "colour,size,sold\n" + extra_rows + CATEGORICAL_ROWS
                dataset = self.load_tables(table, table)
                self.assertEqual(dataset.classes, ["no", "yes"])
                self.assertEqual((len(dataset.X), len(dataset.test_X)), (12, 12))
                self.assertIn(f"additional header row(s) on line {lines}\n", self.notices)

    def test_first_row_with_new_categories_is_data(self):
        train = "colour,size,sold\npink,tiny,yes\n" + CATEGORICAL_ROWS
        dataset = self.load_tables(train, "colour,size\ngrey,huge\n" + "red,big\n" * 9)
        self.assertEqual((len(dataset.X), len(dataset.test_X)), (13, 10))

    def test_summary_rows(self):
        x = INDICES * 3 % 17 + 1
        y = INDICES % 5 + 0.5
        table = format_csv(shop=LABELS, x=x, y=y)
        totals = f"{x.sum()},{y.sum()}\n"
        means = f"{x.mean():.1f},{y.mean():.1f}\n"
        for summary in (f"Total,{totals}Average,{means}", f",{totals}", f"Mean,{means},{totals}"):
            with self.subTest(summary=summary):
                self.assert_array_equal(self.load_tables(table + summary, regression=True).y, y)
                self.assertIn("totals or averages on line 62", self.notices)
        for data_row in (f"a,{totals}", f",{x.sum()},1.5\n", "Average,500,700\n"):
            with self.subTest(data_row=data_row):
                self.assertEqual(len(self.load_tables(table + data_row, regression=True).y), 61)

    def test_row_labelled_total_without_sums_is_data(self):
        dataset = self.load_tables(TABLE + "4,7,Total\n")
        self.assertEqual(dataset.decode_labels(dataset.y), ["a", "b", "a", "Total"])

    def test_data_rows_starting_with_hash(self):
        dataset = self.load_tables("#ff0000,1,a\n#1,2,b\n#ff0000,3,a\n#N/A,4,b\n")
        self.assertEqual(dataset.features[0].categories, ["", "#1", "#ff0000"])
        self.assert_array_equal(dataset.X, [[2, 1], [1, 2], [2, 3], [0, 4]])
        self.assertEqual(len(self.load_tables('x,1,a\n"# 4 seed",2,b\nx,3,a\n').X), 3)


class InvalidFileTest(TableTestCase):
    def test_errors_give_line_and_column(self):
        for text, pattern in (
            (ROWS + "1,1_0,a\n", "line 4, column 2"),
            (ROWS + "1,0x1A,a\n", "line 4, column 2"),
            (ROWS + "\n1,1e99999999999999999999,a\n", "line 5, column 2"),
            (ROWS + "1,2\n", "line 4, column 3"),
            (ROWS + "#1,2\n", "line 4, column 3"),
            (ROWS + "1,2,3,a\n", "line 4, column 4"),
            (ROWS + '"1,5",2,a\n', "line 4, column 1"),
            (ROWS + '1,2,"a\n3,4,b\n5,6,"b"\n', "line 4: .*quote"),
            ("1.5,2x,a\n" + ROWS, "line 1, column 2: '2x'"),
            ("1.5,about 5,a\n" + ROWS, "line 1, column 2"),
            ("1,a\n" + ROWS, "line 1, column 3"),
            ("1O,a\n2,b\n3,b\n", "line 1, column 1"),
            ("x,y\n1O,a\n2,b\n3,b\n", "line 2, column 1"),
            (("colour,size,sold\n" + CATEGORICAL_ROWS) * 2, "line 14, column 1.*header"),
            (TABLE + TABLE, "line 5, column 1"),
        ):
            with self.subTest(text=text):
                self.assert_value_error("train.csv, " + pattern, self.load_tables, text)

    def test_line_number_in_later_chunk(self):
        text = "x,y,k\n" + ROWS * 60000 + "1,z,a\n"
        self.assert_value_error("line 180002, column 2", self.load_tables, text)

    def test_unsupported_content(self):
        for content, pattern in (
            (ROWS.encode("utf-16"), "UTF-16.*save it"),
            (b"PK\3\4\x14\0\0", "workbook.*save it"),
            ("\n,,\n", "empty"),
            ("x,y,k\n", "no rows"),
            ("1\n2\n", "one column"),
            ("a/b\nc/d\n", "one column"),
            ("1," * 4 * 10**6, "4 MiB"),
            ("".join(f"1,{n}\n" for n in range(1001)), "1,000"),
        ):
            with self.subTest(content=content[:20]):
                self.assert_value_error(pattern, self.load_tables, content)

    def test_truncated_gzip(self):
        content = gzip.compress(ROWS.encode())[:-9]
        self.assert_value_error("cannot read", self.load_tables, content, name="truncated.gz")

    def test_path_is_not_a_file(self):
        self.assert_value_error("directory", data_files.load, str(self.directory))
        self.assert_value_error("no such file", data_files.load, str(self.directory / "absent.csv"))

    @mock.patch.object(text_files, "MAX_TEXT_LENGTH", 500)
    def test_size_limit(self):
        self.assert_value_error("1 GiB", self.load_tables, ROWS * 99)
        compressed = gzip.compress(ROWS.encode() * 99)
        self.assert_value_error("1 GiB", self.load_tables, compressed, name="large.gz")
