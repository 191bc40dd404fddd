"""The table reader against `np.loadtxt`, on numeric CSV files."""

from __future__ import annotations

import tempfile
from functools import partial
from pathlib import Path
from typing import Iterator

import numpy as np

from benchmarks.checks import check_equal
from benchmarks.results import Check, Result
from benchmarks.synthetic import make_blobs
from benchmarks.timing import compare_times
from tabular import data_files
from tabular.encoder import TableData
from utils import Array

FILE_SIZE = 10**8  # bytes
FLOAT_FORMATS = {256: "%.4f", 20: "%.6f", 3: "%.6f"}  # by number of features


def _write_csv(path: Path, n_features: int, float_format: str) -> None:
    """Write 2,000 labeled rows, repeated as often as they fit in FILE_SIZE."""
    dataset = make_blobs(2000, n_features, n_classes=10, n_test=0)
    formats = [float_format] * n_features + ["%d"]
    np.savetxt(path, np.column_stack([dataset.X, dataset.y]), formats, delimiter=",")
    content = path.read_bytes()
    path.write_bytes(content * (FILE_SIZE // len(content)))


def _check_values(own: TableData, peer: Array) -> Check:
    return check_equal(np.column_stack([own.X, own.y]), peer)


def benchmark_csv_reading(include_slow: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "table.csv")
        for n_features, float_format in FLOAT_FORMATS.items():
            _write_csv(path, n_features, float_format)
            yield compare_times(
                f"reading {FILE_SIZE / 1e6:.0f} MB, {n_features} features, against `np.loadtxt`",
                partial(data_files.load, str(path)),
                partial(np.loadtxt, path, delimiter=","),
                _check_values,
                target_speedup=1 / 1.5,
            )
