"""The tests' base classes, skip conditions and generated data."""

import contextlib
import importlib.util
import io
import os
import runpy
import subprocess
import sys
import tempfile
import tracemalloc
import unittest
import warnings
from pathlib import Path
from unittest import mock

import numpy as np

from tabular import data_files

ROOT = Path(__file__).resolve().parent.parent
SUBPROCESS_TIMEOUT = 300  # seconds
RUN_SLOW_TESTS = bool(os.environ.get("SLOW_TESTS"))


def is_installed(module_name):
    return importlib.util.find_spec(module_name) is not None


def requires_package(module_name):
    return unittest.skipUnless(is_installed(module_name), f"{module_name} is not installed")


requires_fork = unittest.skipUnless(hasattr(os, "fork"), "requires os.fork")
slow = unittest.skipUnless(RUN_SLOW_TESTS, "slow: set SLOW_TESTS=1 to run it")


def make_blobs(n_samples, n_features, n_classes, seed=0, center_std=3.0):
    """Return X and y, with one unit-variance Gaussian cluster for each class."""
    random = np.random.RandomState(seed)
    y = np.arange(n_samples) % n_classes
    noise = random.randn(n_samples, n_features)
    return noise + center_std * random.randn(n_classes, n_features)[y], y


def format_csv(**columns):
    """Return CSV text with a header row of the keyword names."""
    rows = [columns, *zip(*columns.values())]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def get_feature_names(dataset):
    return [feature.name for feature in dataset.features]


def measure_peak_memory(function):
    """Return the peak number of bytes allocated during function()."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@contextlib.contextmanager
def change_directory(path):
    previous = os.getcwd()
    os.chdir(path)
    try:
        yield
    finally:
        os.chdir(previous)


class BaseTestCase(unittest.TestCase):
    """Provides a temporary directory, captures stderr, and raises numerical warnings as errors."""

    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.stderr = stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        stack.enter_context(warnings.catch_warnings())
        for category in (RuntimeWarning, UserWarning, FutureWarning):
            warnings.simplefilter("error", category)
        if sys.platform == "darwin":  # false positives of numpy 2.0 to 2.3 on Apple's M4
            warnings.filterwarnings("ignore", ".* encountered in matmul")

    def write_file(self, name, content):
        """Write text or bytes to `name` in the temporary directory, and return the path."""
        path = self.directory / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    def write_csv(self, name, *columns):
        """Write numeric columns, with no header row, and return the path."""
        path = str(self.directory / name)
        np.savetxt(path, np.column_stack(columns), "%.6g", ",")
        return path

    def run_python(self, *arguments, status=0, env=None, **options):
        """Run Python in a subprocess, by default in the temporary directory, and check `status`."""
        environment = {
            **os.environ,
            "PYTHONPATH": "",
            "PYTHONIOENCODING": "utf-8",
            "PYTHONDONTWRITEBYTECODE": "",
            **(env or {}),
        }
        result = subprocess.run(
            [sys.executable, *map(str, arguments)],
            stderr=subprocess.PIPE,
            env=environment,
            encoding="utf-8",
            timeout=SUBPROCESS_TIMEOUT,
            **{"stdout": subprocess.PIPE, "cwd": str(self.directory), **options},
        )
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertNotIn("FutureWarning", result.stderr)
        if status != 1:  # the status of an uncaught exception
            self.assertNotIn("Traceback", result.stderr)
        return result

    def run_script(self, name, *arguments, status=0, cwd=None):
        """Run a top-level script as `__main__` in this process, which saves Python's startup."""
        argv = [str(ROOT / name), *map(str, arguments)]
        returncode = 0
        with contextlib.ExitStack() as stack:
            stack.enter_context(change_directory(cwd or self.directory))
            stack.enter_context(mock.patch.object(sys, "argv", list(argv)))
            stdout = stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
            stderr = stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
            try:
                runpy.run_path(argv[0], run_name="__main__")
            except SystemExit as system_exit:
                returncode = system_exit.code or 0
        self.assertEqual(returncode, status, stderr.getvalue())
        return subprocess.CompletedProcess(argv, returncode, stdout.getvalue(), stderr.getvalue())

    def assert_script_error(self, pattern, name, *arguments):
        """Assert that a script exits with status 2, and prints only a one-line error."""
        result = self.run_script(name, *arguments, status=2)
        self.assertRegex(result.stderr, f"^error: .*{pattern}.*\n$")
        self.assertEqual(result.stdout, "")

    def assert_value_error(self, pattern, function, *arguments, **options):
        with self.assertRaisesRegex(ValueError, pattern):
            function(*arguments, **options)

    def assert_array_equal(self, actual, expected):
        self.assertEqual(np.shape(actual), np.shape(expected))
        np.testing.assert_array_equal(actual, expected)

    def assert_allclose(self, actual, expected, rtol=1e-9, atol=1e-12):
        self.assertEqual(np.shape(actual), np.shape(expected))
        np.testing.assert_allclose(actual, expected, rtol, atol)

    def assert_allclose_float32(self, actual, expected):
        """Compare float32 matrix products, whose rounding depends on memory layout and CPU."""
        self.assert_allclose(actual, expected, rtol=1e-3, atol=1e-5)


class TableTestCase(BaseTestCase):
    def load_tables(
        self,
        train,
        test=None,
        labels=None,
        name="train.csv",
        label_first=False,
        regression=False,
        **choices,
    ):
        """Load tables from their text, and store the reader's warnings in `self.notices`."""
        contents = {name: train, "test.csv": test, "labels.csv": labels}
        paths = [
            None if content is None else self.write_file(file_name, content)
            for file_name, content in contents.items()
        ]
        dataset = data_files.load(*paths, label_first, data_files.Choices(**choices), regression)
        self.notices = "".join(notice + "\n" for notice in dataset.notices)
        return dataset
