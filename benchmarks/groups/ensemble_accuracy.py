"""The ensembles' test scores on real tables, against boosting and a random forest.

CatBoost takes part if CATBOOST_PYTHON names an interpreter that has it.
"""

from __future__ import annotations

import os
import subprocess
import tempfile
from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np
from sklearn import ensemble

from benchmarks.data import ROOT, find_data_path
from benchmarks.groups.network_accuracy import TARGETS
from benchmarks.results import Check, Metric, Result
from mlkit import AutoClassifier, AutoRegressor, TableEncoder, metrics
from model_selection import train_test_split
from tabular import data_files
from tabular.feature_table import FeatureTable
from utils import Array


class Task(NamedTuple):
    file_name: str
    target: str | None = None
    dropped: Sequence[str] = ()  # they leak the target


CLASSIFICATION_TASKS = [
    Task(name, target, ["Today"] if name == "Smarket.csv" else [])
    for name, target in TARGETS.items()
]
REGRESSION_TASKS = [
    Task("ames_train.csv"),
    Task("bike_hour.csv", dropped=["casual", "registered"]),
    Task("california.csv", "median_house_value"),
    Task("ChickWeight.csv", "weight"),
    Task("concrete.csv"),
    Task("housing.csv"),
    Task("student-mat.csv"),
    Task("winequality-red.csv", "alcohol"),
]
MAX_REPEATED_SAMPLES = 3000  # a smaller table is split three times
MAX_ESTIMATE_BIAS = 0.01


def _predict_catboost(X: FeatureTable, y: Array, test_X: FeatureTable, has_classes: bool) -> Array:
    with tempfile.TemporaryDirectory() as directory:
        paths = [os.path.join(directory, name) for name in ("input.npz", "output.npy")]
        is_categorical = [bool(feature.categories) for feature in X.features]
        arrays: dict[str, Any] = {"X": X.values, "y": y, "test_X": test_X.values}
        np.savez(paths[0], is_categorical=is_categorical, is_classification=has_classes, **arrays)
        worker = str(ROOT / "benchmarks" / "catboost_worker.py")
        subprocess.run([os.environ["CATBOOST_PYTHON"], worker, *paths], check=True)
        return np.load(paths[1])


def _score_split(
    table: FeatureTable, all_y: Array, has_classes: bool, seed: int
) -> dict[str, list[float]]:
    """Return each model's error and log loss, or its R2; and likewise the ensemble's estimate."""
    X, test_X, y, test_y = train_test_split(table, all_y, 0.25, seed)
    models: dict[str, Any] = {
        "ensemble": AutoRegressor(),
        "boosting": ensemble.HistGradientBoostingRegressor(random_state=0),
        "forest": ensemble.RandomForestRegressor(random_state=0, n_jobs=-1),
    }
    if has_classes:
        models = {
            "ensemble": AutoClassifier(metric="accuracy"),
            "boosting": ensemble.HistGradientBoostingClassifier(random_state=0),
            "forest": ensemble.RandomForestClassifier(random_state=0, n_jobs=-1),
        }
    encoder = TableEncoder().fit(X)
    outputs = {}
    for name, model in models.items():
        train, test = (X, test_X) if name == "ensemble" else map(encoder.transform, (X, test_X))
        model.fit(train, y)
        outputs[name] = model.predict_proba(test) if has_classes else model.predict(test)
    if "CATBOOST_PYTHON" in os.environ:
        outputs["CatBoost"] = _predict_catboost(X, y, test_X, has_classes)
    estimate = models["ensemble"].estimated_error_
    if not has_classes:
        scores = {name: [metrics.r2_score(test_y, values)] for name, values in outputs.items()}
        return {**scores, "estimate": [1 - estimate**2 / y.var()]}
    scores = {
        name: [np.mean(values.argmax(axis=1) != test_y), metrics.log_loss(test_y, values, labels=y)]
        for name, values in outputs.items()
    }
    return {**scores, "estimate": [estimate]}


def _average(rows: Sequence[dict[str, list[float]]]) -> dict[str, list[float]]:
    return {name: np.mean([row[name] for row in rows], axis=0).tolist() for name in rows[0]}


def _benchmark_tasks(tasks: Sequence[Task], score_names: Sequence[str]) -> Iterator[Result]:
    has_classes = score_names[0] == "error"
    rows = []
    for task in tasks:
        choices = data_files.Choices(task.target, task.dropped)
        path = find_data_path(f"tables/{task.file_name}")
        data = data_files.load(path, choices=choices, regression=not has_classes)
        table = FeatureTable(data.X.astype(np.float64), data.features)
        seeds = range(3 if len(table) < MAX_REPEATED_SAMPLES else 1)
        rows.append(_average([_score_split(table, data.y, has_classes, seed) for seed in seeds]))
        scores = [Metric(name, values[0]) for name, values in rows[-1].items()]
        yield Result(f"{score_names[0]}, {task.file_name}", Check(True, scores))

    means = _average(rows)
    own = means.pop("ensemble")
    estimate = Metric(f"estimated and test {score_names[0]}", means.pop("estimate")[0], own[0])
    yield Result("mean estimate", Check(abs(estimate.own - own[0]) < MAX_ESTIMATE_BIAS, [estimate]))
    sign = 1 if has_classes else -1
    for name, peer in means.items():
        is_ahead = all(sign * difference > 0 for difference in np.subtract(peer, own))
        scores = [Metric(*values) for values in zip(score_names, own, peer)]
        yield Result(f"mean, against {name}", Check(is_ahead or name == "CatBoost", scores))


def _measure_estimate_on_noise() -> Result:
    random = np.random.RandomState(0)
    models = [AutoClassifier().fit(random.randn(40, 20), np.arange(40) % 2) for _ in range(100)]
    error = float(np.mean([model.estimated_error_ for model in models]))
    intervals = [model.error_interval_ for model in models]
    coverage = float(np.mean([lower <= 0.5 <= upper for lower, upper in intervals]))
    scores = [Metric("mean estimated error", error), Metric("interval coverage", coverage)]
    return Result("100 tables of pure noise, 40 x 20", Check(abs(error - 0.5) < 0.03, scores))


def benchmark_ensemble_accuracy(include_slow: bool) -> Iterator[Result]:
    yield _measure_estimate_on_noise()
    yield from _benchmark_tasks(CLASSIFICATION_TASKS, ["error", "log loss"])
    yield from _benchmark_tasks(REGRESSION_TASKS, ["R2"])
