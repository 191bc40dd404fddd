"""CS360: k-NN on the USPS digits, as a model and as a script."""

from __future__ import annotations

from functools import partial
from typing import Iterator

from benchmarks.checks import check_equal
from benchmarks.comparisons import KNN_METRICS, compare_knn
from benchmarks.data import USPS_TEST, USPS_TRAIN, find_data_path, load_usps
from benchmarks.results import Result
from benchmarks.subprocesses import PEER_SCRIPT, run_python
from benchmarks.timing import compare_times


def benchmark_cs360(include_slow: bool) -> Iterator[Result]:
    dataset = load_usps()
    for metric in KNN_METRICS:
        yield compare_knn("USPS", dataset, metric)
    train_path = find_data_path(USPS_TRAIN)
    test_path = find_data_path(USPS_TEST)
    for digits in (["2", "3"], ["all"]):
        options = ["--train", train_path, "--test", test_path, "--digits", *digits]
        yield compare_times(
            f"`knn.py --digits {' '.join(digits)}`, USPS, end to end",
            partial(run_python, "knn.py", *options),
            partial(run_python, PEER_SCRIPT, "knn", train_path, test_path, *digits),
            check_equal,
            target_speedup=3,
        )
