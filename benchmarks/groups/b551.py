"""B551: k-NN and the multilayer perceptron on Iris and Digits."""

from __future__ import annotations

import contextlib
import io
from typing import Iterator

import numpy as np

import main
from benchmarks.comparisons import KNN_METRICS, compare_knn, compare_mlp
from benchmarks.results import Check, Metric, Result
from benchmarks.timing import sum_times
from courses.b551 import OWN_MODEL, PEER_MODEL
from multilayer_perceptron import MultilayerPerceptron
from utils import ACTIVATIONS

MLP_TARGET_SPEEDUPS = {"Iris": 1.8, "Digits": 2.8}


def _compare_mlp_grid(name: str, dataset: main.Data) -> Result:
    """Run the grid of `main.py` once, with the times that it measures."""
    with contextlib.redirect_stdout(io.StringIO()):
        grid = main.evaluate_grid(main.MLP, name, dataset, with_peer=True)
    own_accuracies = grid.accuracies[OWN_MODEL]
    peer_accuracies = grid.accuracies[PEER_MODEL]
    comparable_count = int(np.count_nonzero(own_accuracies >= peer_accuracies - 0.05))
    min_count = 105
    metrics = [
        Metric("mean accuracy", own_accuracies.mean(), peer_accuracies.mean(), ".3f"),
        Metric("candidates at most 0.05 worse", comparable_count, None, "d", minimum=min_count),
    ]
    is_mean_comparable = own_accuracies.mean() >= peer_accuracies.mean() - 0.005
    return Result(
        f"MLP grid of 108 candidates, {name}, against the course's peer",
        Check(is_mean_comparable and comparable_count >= min_count, metrics),
        grid.seconds[OWN_MODEL],
        grid.seconds[PEER_MODEL],
        target_speedup=2,
    )


def benchmark_b551(include_slow: bool) -> Iterator[Result]:
    datasets = {name: main.prepare_data(name) for name in main.DATASETS}
    for metric in KNN_METRICS:
        yield compare_knn("Digits", datasets["Digits"], metric)
    for name, dataset in datasets.items():
        for activation in ACTIVATIONS:
            model = MultilayerPerceptron(hidden_activation=activation)
            yield compare_mlp(name, dataset, model, MLP_TARGET_SPEEDUPS[name])
    grid_results = []
    for name, dataset in datasets.items():
        result = _compare_mlp_grid(name, dataset)
        grid_results.append(result)
        yield result
    yield sum_times("both MLP grids, as in `main.py`", grid_results, target_speedup=4)
