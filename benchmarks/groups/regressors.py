"""`fit` and `predict` of mlkit's regressors, against scikit-learn's with the same parameters."""

from __future__ import annotations

from functools import partial
from typing import Any, Iterator

from sklearn import linear_model, neighbors, neural_network, tree

import mlkit
from benchmarks.data import find_data_path
from benchmarks.results import Check, Metric, Result
from benchmarks.timing import compare_times
from model_selection import train_test_split
from utils import Array

TARGETS = {"concrete.csv": None, "california.csv": "median_house_value"}
R2_TOLERANCE = 0.02


def _fit_and_score(model: Any, X: Array, test_X: Array, y: Array, test_y: Array) -> float:
    return mlkit.metrics.r2_score(test_y, model.fit(X, y).predict(test_X))


def _check_r2(own: float, peer: float) -> Check:
    return Check(own > peer - R2_TOLERANCE, [Metric("R2", own, peer, ".3f")])


def benchmark_regressors(include_slow: bool) -> Iterator[Result]:
    for name, target in TARGETS.items():
        data = mlkit.read_table(find_data_path(f"tables/{name}"), target)
        assert data.y is not None
        X = mlkit.TableEncoder(standardize=True).fit_transform(data.X)
        split = train_test_split(X, (data.y - data.y.mean()) / data.y.std())
        for own, peer in (
            (mlkit.DecisionTreeRegressor(9), tree.DecisionTreeRegressor(max_depth=9)),
            (mlkit.KNearestNeighborsRegressor(), neighbors.KNeighborsRegressor()),
            (mlkit.Ridge(), linear_model.Ridge()),
            (
                mlkit.NeuralNetworkRegressor(),
                neural_network.MLPRegressor(hidden_layer_sizes=(64, 64), random_state=0),
            ),
        ):
            jobs = (partial(_fit_and_score, model, *split) for model in (own, peer))
            yield compare_times(
                f"`{type(own).__name__}`, {name}", next(jobs), next(jobs), _check_r2
            )
