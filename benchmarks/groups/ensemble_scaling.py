"""How the ensembles' time and memory grow with ten times the rows, columns or categories."""

from __future__ import annotations

from functools import partial
from typing import Iterator, NamedTuple

from benchmarks.results import Check, Metric, Result
from benchmarks.subprocesses import measure_peak_memory
from benchmarks.timing import Timing, measure_time

FACTOR = 10
# OPENBLAS_NUM_THREADS=1 disables worker processes, whose memory would not be counted.
FIT_CODE = """
import os; os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np
import mlkit
random = np.random.RandomState(0)
numbers = random.randn({rows}, {columns})
codes = random.randint({categories}, size=({rows}, 2))
y = numbers[:, 0] * numbers[:, 1] + np.sin(codes).sum(axis=1) + random.randn({rows})
X = np.hstack([numbers.astype(object), codes.astype(str)])
mlkit.{model}().fit(X, y > 0 if "{model}" == "AutoClassifier" else y)
"""


class Shape(NamedTuple):
    rows: int = 3000
    columns: int = 20
    categories: int = 100


def _measure_fit(model: str, shape: Shape) -> Timing[float]:
    code = FIT_CODE.format(model=model, **shape._asdict())
    return measure_time(partial(measure_peak_memory, code))


def benchmark_ensemble_scaling(include_slow: bool) -> Iterator[Result]:
    for model in ("AutoClassifier", "AutoRegressor"):
        original = _measure_fit(model, Shape())
        for dimension, size in Shape()._asdict().items():
            enlarged = _measure_fit(model, Shape(**{dimension: FACTOR * size}))
            ratios = {
                "time ratio": enlarged.seconds / original.seconds,
                "memory ratio": enlarged.output / original.output,
            }
            scores = [Metric(name, ratio, None, ".1f") for name, ratio in ratios.items()]
            check = Check(ratios["memory ratio"] < FACTOR, scores)
            yield Result(f"`{model}`, {FACTOR} times the {dimension}", check, enlarged.seconds)
