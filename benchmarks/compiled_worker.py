"""Time one library on one workload: python -m benchmarks.compiled_worker INDEX LIBRARY OUTPUT.

INDEX is an index into WORKLOADS. The time in seconds is printed, and the job's output is saved to
the .npy file OUTPUT. Each library has its own thread pool, so each needs a separate process.
"""

from __future__ import annotations

import sys
from enum import Enum
from functools import partial
from typing import Callable, NamedTuple

import numpy as np

from benchmarks.data import USPS_TRAIN, load_usps
from benchmarks.synthetic import make_blobs
from benchmarks.timing import measure_time
from k_nearest_neighbors import KNearestNeighbors
from LinearRegressionImp import fit_LinRegr
from main import Data
from utils import Array

N_NEIGHBORS = 5


class Library(Enum):
    """A peer's value is the name of its top-level module."""

    OWN = "own"
    PYKDTREE = "pykdtree"
    FAISS = "faiss"
    SKLEARNEX = "sklearnex"


class Workload(NamedTuple):
    name: str
    load: Callable[[], Data]
    knn_metric: str | None  # None selects least squares
    peers: tuple[Library, ...]
    required_file: str | None = None  # relative to REAL_DATA


WORKLOADS = [
    Workload(
        "k-NN l2, 80,000 x 5",
        partial(make_blobs, 80_000, n_features=5, n_classes=3, n_test=20_000),
        "l2",
        (Library.PYKDTREE,),
    ),
    Workload(
        "k-NN l2, 100,000 x 3",
        partial(make_blobs, 100_000, n_features=3, n_classes=3, n_test=10_000),
        "l2",
        (Library.PYKDTREE,),
    ),
    Workload("k-NN l1, USPS", load_usps, "l1", (Library.FAISS,), USPS_TRAIN),
    Workload("k-NN l2, USPS", load_usps, "l2", (Library.FAISS, Library.SKLEARNEX), USPS_TRAIN),
    Workload(
        "k-NN l2, 60,000 x 784 uint8",
        partial(make_blobs, 60_000, n_features=784, n_classes=10, n_test=2000, as_uint8=True),
        "l2",
        (Library.FAISS, Library.SKLEARNEX),
    ),
    Workload(
        "least squares, 500,000 x 50",
        partial(make_blobs, 500_000, n_features=50, n_classes=2, n_test=0),
        None,
        (Library.SKLEARNEX,),
    ),
]


def create_knn_job(library: Library, metric: str, dataset: Data) -> Callable[[], Array]:
    """Return a job that computes the indices of each test sample's nearest neighbors."""
    X, y, queries, _ = dataset
    if library is Library.OWN:
        return lambda: (
            KNearestNeighbors(N_NEIGHBORS, metric=metric).fit(X, y).kneighbors(queries)[1]
        )
    if library is Library.PYKDTREE:
        from pykdtree.kdtree import KDTree

        return lambda: KDTree(X).query(queries, N_NEIGHBORS)[1]
    if library is Library.FAISS:
        import faiss

        faiss_metric = faiss.METRIC_L2 if metric == "l2" else faiss.METRIC_L1
        return lambda: faiss.knn(
            queries.astype(np.float32), X.astype(np.float32), N_NEIGHBORS, faiss_metric
        )[1]
    from sklearnex.neighbors import KNeighborsClassifier

    return lambda: KNeighborsClassifier(N_NEIGHBORS).fit(X, y).kneighbors(queries)[1]


def create_least_squares_job(library: Library, dataset: Data) -> Callable[[], Array]:
    """Return a job that computes the coefficients, without the intercept."""
    if library is Library.OWN:
        return lambda: fit_LinRegr(dataset.X, dataset.y.astype(float))[1:]
    from sklearnex.linear_model import LinearRegression

    return lambda: LinearRegression().fit(dataset.X, dataset.y.astype(float)).coef_


def main(workload_index: str, library_name: str, output_path: str) -> None:
    workload = WORKLOADS[int(workload_index)]
    library = Library(library_name)
    if workload.knn_metric is None:
        job = create_least_squares_job(library, workload.load())
    else:
        job = create_knn_job(library, workload.knn_metric, workload.load())
    timing = measure_time(job, min_duration=3)
    np.save(output_path, timing.output)
    print(timing.seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
