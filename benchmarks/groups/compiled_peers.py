"""k-NN and least squares against pykdtree, faiss and scikit-learn-intelex."""

from __future__ import annotations

import importlib.util
import tempfile
from typing import Iterator

import numpy as np

from benchmarks.compiled_worker import WORKLOADS, Library
from benchmarks.data import REAL_DATA
from benchmarks.results import Check, Metric, Result
from benchmarks.subprocesses import run_python
from benchmarks.timing import Timing
from toolkit.terminal import print_notice
from utils import Array

# The OpenBLAS bundled with faiss may not detect a recent CPU, so faiss is also timed with this one.
HASWELL_KERNEL = {"OPENBLAS_CORETYPE": "Haswell", "OPENBLAS_L2_SIZE": "512"}


def _run_worker(workload_index: int, library: Library) -> Timing[Array]:
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        command = [
            "-m",
            "benchmarks.compiled_worker",
            str(workload_index),
            library.value,
            file.name,
        ]
        seconds = float(run_python(*command))
        if library is Library.FAISS:
            seconds = min(seconds, float(run_python(*command, environment=HASWELL_KERNEL)))
        return Timing(seconds, np.load(file.name))


def _check_agreement(own_output: Array, peer_output: Array) -> Check:
    """Require that more than 99% of the entries are equal, up to rounding error."""
    agreement = float(np.mean(np.isclose(own_output, peer_output, rtol=1e-6, atol=1e-9)))
    return Check(agreement > 0.99, [Metric("agreement", agreement, format_spec=".2%")])


def benchmark_compiled_peers(include_slow: bool) -> Iterator[Result]:
    for index, workload in enumerate(WORKLOADS):
        installed_peers = [peer for peer in workload.peers if importlib.util.find_spec(peer.value)]
        if not installed_peers:
            module_names = " or ".join(peer.value for peer in workload.peers)
            print_notice(f"skipped {workload.name}: it requires {module_names}")
            continue
        if workload.required_file and not (REAL_DATA / workload.required_file).exists():
            print_notice(f"skipped {workload.name}: {workload.required_file} is not in REAL_DATA")
            continue
        own = _run_worker(index, Library.OWN)
        for library in installed_peers:
            peer = _run_worker(index, library)
            name = f"{workload.name}, against {library.value}"
            check = _check_agreement(own.output, peer.output)
            yield Result(name, check, own.seconds, peer.seconds, target_speedup=1)
