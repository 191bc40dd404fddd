"""INF552: `NeuralNetwork.py` on the three blackbox data sets."""

from __future__ import annotations

import tempfile
from functools import partial
from typing import Iterator, NamedTuple

import numpy as np

from benchmarks.data import BlackboxPaths, find_blackbox_paths
from benchmarks.results import Check, Metric, Result
from benchmarks.subprocesses import PEER_SCRIPT, run_python
from benchmarks.timing import measure_time, sum_times

MIN_ACCURACIES = {21: 0.9995, 22: 0.9935, 23: 0.998}  # by blackbox number


class ScriptRun(NamedTuple):
    seconds: float
    accuracy: float


def _run_script(command: list[str], paths: BlackboxPaths) -> ScriptRun:
    with tempfile.TemporaryDirectory() as directory:
        output_path = f"{directory}/predictions"
        timing = measure_time(partial(run_python, *command, paths.train, paths.test, output_path))
        accuracy = np.mean(np.loadtxt(output_path) == np.loadtxt(paths.test_labels))
    return ScriptRun(timing.seconds, float(accuracy))


def benchmark_inf552(include_slow: bool) -> Iterator[Result]:
    results = []
    for number, min_accuracy in MIN_ACCURACIES.items():
        paths = find_blackbox_paths(number)
        own = _run_script(["NeuralNetwork.py"], paths)
        peer = _run_script([PEER_SCRIPT, "network"], paths)
        metric = Metric("accuracy", own.accuracy, peer.accuracy, ".5f", minimum=min_accuracy)
        result = Result(
            f"`NeuralNetwork.py`, blackbox {number}, end to end",
            Check(own.accuracy >= min_accuracy, [metric]),
            own.seconds,
            peer.seconds,
        )
        results.append(result)
        yield result
    yield sum_times("all three blackboxes", results, target_speedup=2.5)
