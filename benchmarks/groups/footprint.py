"""Import time and peak memory, each measured in new processes."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Iterator, NamedTuple

from benchmarks.data import ADULT_TRAIN, ROOT, find_data_path
from benchmarks.results import Check, Metric, Result
from benchmarks.subprocesses import measure_peak_memory, run_python

UNINSTALLED_MODULES = ("hand_in", "grade", "watch")  # tools that are not part of the wheel


class MemoryCase(NamedTuple):
    """Both code strings can use `np` and a seeded generator `rng`."""

    name: str
    max_megabytes: float  # for the peak memory that `job_code` adds to that of `setup_code`
    setup_code: str
    job_code: str


TREE_SETUP_CODE = "from decision_tree import DecisionTree; X = rng.random((200000, 5))"
MEMORY_CASES = [
    MemoryCase(
        "k-NN, 60,000 x 784, 10,000 queries",
        # A float64 copy of X, a float32 copy for filtering, and 300 MB for matrix products.
        max_megabytes=1.5 * 70000 * 784 * 8 / 1e6 + 300,
        setup_code=(
            "from k_nearest_neighbors import KNearestNeighbors; X = rng.random((70000, 784))"
        ),
        job_code="KNearestNeighbors().fit(X[:60000], np.arange(60000) % 10).predict(X[60000:])",
    ),
    MemoryCase(
        "decision tree, 200,000 queries, 300 classes",
        max_megabytes=60,
        setup_code=TREE_SETUP_CODE,
        job_code="DecisionTree().fit(X[:6000], rng.integers(300, size=6000)).predict(X)",
    ),
    MemoryCase(
        "decision tree, 50,000 samples, 1,000 classes",
        max_megabytes=150,
        setup_code=TREE_SETUP_CODE,
        job_code="DecisionTree().fit(X[:50000], rng.integers(1000, size=50000)).predict(X[:1])",
    ),
    MemoryCase(
        "pocket algorithm, 200,000 x 2 (3 MB)",
        max_megabytes=32,
        setup_code=(
            "from PerceptronImp import fit_perceptron\n"
            "X = rng.random((200000, 2))\n"
            "y = np.where(X[:, 0] > 0.5, 1, -1)\n"
            "X[:, 0] += 0.05 * y"
        ),
        job_code="fit_perceptron(X, y)",
    ),
]


def _measure_import_time(module: str, cache_directory: str) -> float:
    """Return the minimum of five import times. numpy's time counts only for numpy itself."""
    preloaded_modules = "time" if module == "numpy" else "time, numpy"
    code = (
        f"import {preloaded_modules}\n"
        "start = time.perf_counter()\n"
        f"import {module}\n"
        "print(time.perf_counter() - start)"
    )
    environment = {"PYTHONPYCACHEPREFIX": cache_directory, "PYTHONDONTWRITEBYTECODE": ""}
    return min(float(run_python("-c", code, environment=environment)) for _ in range(5))


def _compare_import_times() -> Result:
    """Require that no top-level module takes longer to import than numpy."""
    modules = [path.stem for path in ROOT.glob("*.py") if path.stem not in UNINSTALLED_MODULES]
    with tempfile.TemporaryDirectory() as cache_directory:
        seconds = {module: _measure_import_time(module, cache_directory) for module in modules}
        numpy_seconds = _measure_import_time("numpy", cache_directory)
    slowest = max(modules, key=lambda module: seconds[module])
    return Result(
        f"slowest import (`{slowest}`), against numpy",
        Check(passed=seconds[slowest] <= numpy_seconds),
        seconds[slowest],
        numpy_seconds,
        target_speedup=2,
    )


def _measure_added_memory(case: MemoryCase) -> Result:
    setup_code = f"import numpy as np; rng = np.random.default_rng(0)\n{case.setup_code}"
    total_megabytes = measure_peak_memory(f"{setup_code}\n{case.job_code}")
    added_megabytes = total_megabytes - measure_peak_memory(setup_code)
    metric = Metric(
        "added peak memory in MB", added_megabytes, format_spec=".0f", maximum=case.max_megabytes
    )
    return Result(case.name, Check(added_megabytes <= case.max_megabytes, [metric]))


def _measure_table_memory() -> Result:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(10 * Path(find_data_path(ADULT_TRAIN)).read_bytes())
        case = MemoryCase(
            "ten copies of Adult, read and encoded (281 MB as float64)",
            max_megabytes=281,
            setup_code="from tabular import data_files",
            job_code=f"data_files.load({file.name!r}).encoded()",
        )
        return _measure_added_memory(case)


def benchmark_footprint(include_slow: bool) -> Iterator[Result]:
    yield _compare_import_times()
    for case in MEMORY_CASES:
        yield _measure_added_memory(case)
    yield _measure_table_memory()
