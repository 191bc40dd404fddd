"""The scripts while two busy-looping processes run on each core.

The peer is the same command with OPENBLAS_NUM_THREADS=1.
"""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
from functools import partial
from typing import Iterator

from benchmarks.checks import check_equal
from benchmarks.data import USPS_TEST, USPS_TRAIN, find_blackbox_paths, find_data_path
from benchmarks.results import Result
from benchmarks.subprocesses import run_python
from benchmarks.timing import compare_times

MLP_CODE = """\
import main, multilayer_perceptron
X, y, test_X, _ = main.prepare_data('Digits')
for n_hidden in 8, 16, 32:
    print(multilayer_perceptron.MultilayerPerceptron(n_hidden).fit(X, y).predict(test_X))
"""


@contextlib.contextmanager
def _generate_cpu_load() -> Iterator[None]:
    process_count = 2 * len(os.sched_getaffinity(0))
    command = [sys.executable, "-c", "while True: pass"]
    processes = [subprocess.Popen(command) for _ in range(process_count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def _compare_under_load(name: str, arguments: list[str]) -> Result:
    with _generate_cpu_load():
        return compare_times(
            name,
            partial(run_python, *arguments),
            partial(run_python, *arguments, environment={"OPENBLAS_NUM_THREADS": "1"}),
            check_equal,
            target_speedup=1 / 1.3,
        )


def benchmark_cpu_contention(include_slow: bool) -> Iterator[Result]:
    yield _compare_under_load("three MLP fits on Digits, as a library", ["-c", MLP_CODE])
    with tempfile.TemporaryDirectory() as directory:
        part = "all" if include_slow else "knn"
        yield _compare_under_load(
            f"`main.py {part}`", ["main.py", part, "--no-sklearn", "--out", directory]
        )

        usps_options = ["--train", find_data_path(USPS_TRAIN), "--test", find_data_path(USPS_TEST)]
        yield _compare_under_load(
            "`knn.py --digits all`", ["knn.py", *usps_options, "--digits", "all"]
        )

        blackbox = find_blackbox_paths(21)
        yield _compare_under_load(
            "`NeuralNetwork.py`, blackbox 21",
            ["NeuralNetwork.py", blackbox.train, blackbox.test, f"{directory}/predictions"],
        )
