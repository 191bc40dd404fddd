"""`read_table`, and the schema by which it reads a second table."""

import contextlib
import io
import os
import pickle
import threading
import unittest
from pathlib import Path

import numpy as np

from tabular import data_files, read_table
from tests.support import TableTestCase, format_csv
from toolkit.command_line import ArgumentParser

INDICES = np.arange(30)
TABLE = format_csv(
    id=INDICES,
    mass=[f"{index * 7 % 11} g" for index in INDICES],
    colour=np.array(["red", "blue", "NA"])[INDICES % 3],
    sold=[f"{1 + index * 11 % 28}/2/21" for index in INDICES],
    opens=[f"{index % 24}:30" for index in INDICES],
    depth=np.where(INDICES % 10, INDICES / 4, -9999),
    y=INDICES % 2,
)


class ReadTableTest(TableTestCase):
    def read_text(self, text, **options):
        return read_table(Path(self.write_file("table.csv", text)), **options)

    def test_result(self):
        with contextlib.redirect_stdout(io.StringIO()) as stdout:
            table = self.read_text(TABLE, drop="sold", keep="id", categorical=2)
        self.assertEqual(stdout.getvalue() + self.stderr.getvalue(), "")
        self.assertEqual(table.X.columns, ["id", "mass", "colour", "opens", "depth"])
        self.assertIn("7 g", table.X.features[1].categories)
        self.assert_array_equal(table.y, INDICES % 2)
        self.assertEqual((table.target_name, table.groups), ("y", None))
        self.assertIn("the target is y", table.warnings[1])

    def test_target_dtype(self):
        for labels, expected, kind in (
            (["2.0", "-1", "2"], [2, -1, 2], "i"),
            (["01", "1", "2"], ["01", "1", "2"], "U"),
            (["1", "x", "1"], ["1", "x", "1"], "U"),
            ([2**70, 1, 1], [str(2**70), "1", "1"], "U"),
            ([0.5, 1, 2], [0.5, 1, 2], "f"),
            (INDICES * 3, INDICES * 3, "f"),
        ):
            with self.subTest(labels=labels):
                y = self.read_text(format_csv(x=INDICES / 7, y=labels)).y
                self.assert_array_equal(y, expected)
                self.assertEqual(y.dtype.kind, kind)

    def test_pickled_schema_reproduces_the_training_table(self):
        table = pickle.loads(pickle.dumps(self.read_text(TABLE)))
        copy = self.read_text(TABLE, like=table)
        self.assert_array_equal(copy.X.values, table.X.values)
        self.assert_array_equal(copy.y, table.y)
        self.assertEqual(copy.X.features, table.X.features)

    def test_schema_applies_to_a_table_without_target(self):
        text = "depth,opens,sold,colour,mass\n-9999,6:15,3/2/21,RED,4 g\n"
        test = self.read_text(text, like=self.read_text(TABLE))
        self.assert_array_equal(test.X.values, [[4, 2, 2, 6.25, np.nan]])
        self.assertIsNone(test.y)

    def test_new_and_missing_labels_leave_the_schema_unchanged(self):
        table = self.read_text("x,y\n1.5,0\n2.5,1\n")
        before = pickle.dumps(table)
        test = self.read_text("x,y\n1,1\n2,7\n2,\n", like=table)
        self.assertEqual(test.y.tolist(), [1, 7, None])
        self.assertEqual(pickle.dumps(table), before)

    def test_shift_is_reported(self):
        table = self.read_text(format_csv(height=150.5 + INDICES, y=INDICES % 2))
        test = self.read_text(format_csv(height=1.5 + INDICES / 100), like=table)
        self.assertIn("height is below its training range", test.warnings[-1])

    def test_invalid_arguments(self):
        table = self.read_text(TABLE)
        self.assert_value_error("like determines", self.read_text, TABLE, like=table, drop="id")
        self.assert_value_error("result of read_table", self.read_text, TABLE, like=table.X)
        self.assert_value_error("header must be", self.read_text, TABLE, header="no")
        self.assert_value_error("position from 1 to 7", self.read_text, TABLE, target=0)

    @unittest.skipUnless(hasattr(os, "mkfifo"), "requires named pipes")
    def test_named_pipe(self):
        path = self.directory / "pipe"
        os.mkfifo(path)
        threading.Thread(target=path.write_text, args=[TABLE], daemon=True).start()
        self.assert_array_equal(read_table(path).y, INDICES % 2)

    def test_selector_drops_exactly_its_column(self):
        names = ["", "-leak", "column 1", "x", "x", "4", "X", "2", "a b", "y"]
        rows = np.random.RandomState(0).rand(9, 10).round(3)
        text = "\n".join(",".join(map(str, row)) for row in [names, *rows])
        table = self.read_text(text, header=True)
        selectors = [feature.selector for feature in table.X.features]
        self.assertEqual(selectors, ["1", "02", "column 1", "04", "5", "4", "X", "2", "a b"])
        parser = ArgumentParser(None)
        data_files.add_arguments(parser)
        for index, selector in enumerate(selectors):
            with self.subTest(selector):
                choices = data_files.choices(parser.parse_args(["--drop", selector]), True)
                actual = self.read_text(text, header=True, drop=choices.drop).X.values
                self.assert_array_equal(actual, np.delete(rows[:, :-1], index, axis=1))
