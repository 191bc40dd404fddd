"""`run_me.py` on CSV files, against a pandas and scikit-learn script for the same families."""

from __future__ import annotations

import re
from functools import partial
from typing import Iterator, NamedTuple

from benchmarks.data import find_data_path
from benchmarks.results import Check, Metric, Result
from benchmarks.subprocesses import PEER_SCRIPT, run_python
from benchmarks.timing import compare_times, measure_time

# The scores are read from the last match in the standard output of run_me.py.
ERROR_PATTERN = re.compile(r"error of ([\d.]+)")
R2_PATTERN = re.compile(r"R2: ([\d.]+)")
SCORE_TOLERANCE = 0.02

CALIFORNIA_TARGET = "median_house_value"
REGRESSION_ARGUMENTS = ["regression", "--target", CALIFORNIA_TARGET, "--train"]


class ClassificationTask(NamedTuple):
    file_name: str
    target: str  # a column name, or a 1-based index
    target_speedup: float
    peer_dropped_columns: tuple[str, ...] = ()  # run_me.py detects these itself


CLASSIFICATION_TASKS = [
    ClassificationTask("titanic.csv", "Survived", 6, ("PassengerId", "Name", "Ticket", "Cabin")),
    ClassificationTask("adult-train.csv", "15", 15),
]


def _check_best_accuracy(own_stdout: str, peer_stdout: str) -> Check:
    own = 1 - float(ERROR_PATTERN.findall(own_stdout)[-1])
    peer = 1 - float(peer_stdout)
    return Check(own >= peer - SCORE_TOLERANCE, [Metric("best accuracy", own, peer)])


def _check_best_r2(own_stdout: str, peer_stdout: str) -> Check:
    own = float(R2_PATTERN.findall(own_stdout)[-1])
    peer = float(peer_stdout)
    return Check(own >= peer - SCORE_TOLERANCE, [Metric("best R2", own, peer, ".3f")])


def _compare_classification(task: ClassificationTask) -> Result:
    path = find_data_path(f"tables/{task.file_name}")
    peer_arguments = ["classifiers", path, task.target, *task.peer_dropped_columns]
    return compare_times(
        f"`run_me.py --train {task.file_name}`",
        partial(run_python, "run_me.py", "--train", path, "--target", task.target),
        partial(run_python, PEER_SCRIPT, *peer_arguments),
        _check_best_accuracy,
        task.target_speedup,
    )


def _compare_regression(path: str) -> Result:
    return compare_times(
        "`run_me.py regression` on California",
        partial(run_python, "run_me.py", *REGRESSION_ARGUMENTS, path),
        partial(run_python, PEER_SCRIPT, "regressors", path, CALIFORNIA_TARGET),
        _check_best_r2,
        target_speedup=6,
    )


def benchmark_model_comparison(include_slow: bool) -> Iterator[Result]:
    for task in CLASSIFICATION_TASKS:
        yield _compare_classification(task)
    yield _compare_regression(find_data_path("tables/california.csv"))
    for name, options in (("letter.csv", []), ("mnist_train_100.csv", ["--target", "1"])):
        arguments = ["run_me.py", "--train", find_data_path(f"tables/{name}"), *options]
        seconds = measure_time(partial(run_python, *arguments)).seconds
        yield Result(f"`run_me.py --train {name}`", own_seconds=seconds)
