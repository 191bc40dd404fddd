"""ECE421: the pocket algorithm, and the speed and numerical accuracy of least squares."""

from __future__ import annotations

import time
from typing import Iterator, NamedTuple

import numpy as np
from sklearn.linear_model import LinearRegression, Perceptron

import course_data
from benchmarks.comparisons import compare_least_squares
from benchmarks.data import load_nist_problem
from benchmarks.results import Check, Metric, Result
from benchmarks.synthetic import make_blobs
from LinearRegressionImp import fit_LinRegr
from model_selection import make_course_split
from PerceptronImp import confMatrix, fit_perceptron
from utils import Array

MIN_CORRECT_DIGITS = {  # by NIST problem
    "Norris": 12,
    "Pontius": 12,
    "Longley": 12,
    "Wampler2": 12,
    "Wampler1": 8,
    "Wampler3": 8,
    "Filip": 7,
    "Wampler4": 7,
    "Wampler5": 5,
}


class PocketTrial(NamedTuple):
    own_seconds: float
    peer_seconds: float
    own_error: float
    peer_error: float


def _run_pocket_trial(X: Array, y: Array) -> PocketTrial:
    """Fit each model once, and return the times and the training errors."""
    own_start = time.perf_counter()
    weights = fit_perceptron(X, y)
    peer_start = time.perf_counter()
    peer = Perceptron(max_iter=5000, tol=None).fit(X, y)
    peer_end = time.perf_counter()
    return PocketTrial(
        own_seconds=peer_start - own_start,
        peer_seconds=peer_end - peer_start,
        own_error=1 - confMatrix(X, y, weights).trace() / len(y),
        peer_error=1 - peer.score(X, y),
    )


def _compare_pocket() -> Result:
    """Train on 100 random splits of Iris's last two classes, which are not linearly separable."""
    X, species = course_data.load_iris()
    trials = []
    for seed in range(100):
        train_indices = 50 + make_course_split(100, 0.2, seed)[0]
        y = np.where(species[train_indices] == 1, 1, -1)
        trials.append(_run_pocket_trial(X[train_indices], y))
    own_error = float(np.mean([trial.own_error for trial in trials]))
    peer_error = float(np.mean([trial.peer_error for trial in trials]))
    return Result(
        "pocket algorithm, median of 100 Iris splits",
        Check(own_error <= peer_error, [Metric("mean training error", own_error, peer_error)]),
        own_seconds=float(np.median([trial.own_seconds for trial in trials])),
        peer_seconds=float(np.median([trial.peer_seconds for trial in trials])),
        target_speedup=0.2,
    )


def _count_correct_digits(actual: Array, expected: Array) -> float:
    """Return -log10 of the largest relative error, limited to the range from 0 to 15."""
    relative_error = np.abs(actual / expected - 1).max().clip(1e-15, 1)
    return abs(np.log10(relative_error))


def _compare_on_nist_problem(name: str, min_digits: int) -> Result:
    X, y, certified = load_nist_problem(name)
    peer = LinearRegression().fit(X, y)
    own_digits = _count_correct_digits(fit_LinRegr(X, y), certified)
    peer_digits = _count_correct_digits(np.append(peer.intercept_, peer.coef_), certified)
    metric = Metric("correct digits", own_digits, peer_digits, ".1f", minimum=min_digits)
    return Result(f"`fit_LinRegr`, NIST {name}", Check(own_digits >= min_digits, [metric]))


def benchmark_ece421(include_slow: bool) -> Iterator[Result]:
    yield _compare_pocket()
    X, y = course_data.load_diabetes()
    yield compare_least_squares("Diabetes", X, y)
    large = make_blobs(500_000, n_features=50, n_classes=2, n_test=0)
    yield compare_least_squares("500,000 x 50", large.X, large.y + large.X[:, 0])
    for name, min_digits in MIN_CORRECT_DIGITS.items():
        yield _compare_on_nist_problem(name, min_digits)
