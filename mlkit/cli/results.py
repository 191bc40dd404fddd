"""A search's candidates and ensemble, as the `ExperimentResult`s that the image run also prints."""

from __future__ import annotations

from typing import Mapping, Sequence

import numpy as np

from courses.cs589.results import ExperimentResult, format_number
from mlkit import metrics
from mlkit.auto import AutoModel, Search, predict_baseline
from model_selection import Validation
from tabular.dataset import Dataset
from utils import Array


def make_result(
    family: str, outputs: Mapping[str, Array], search: Search, data: Dataset, seconds: float
) -> ExperimentResult:
    """`outputs` has each candidate's, out of fold. The test predictions are added later."""
    y = data.y
    stacked = np.array(list(outputs.values()))
    y_pred = search.scorer.decide(stacked)
    errors = search.scorer.compute_error(y, y_pred)
    errors_by_fold = [search.scorer.compute_error(y[i], y_pred[:, i]) for _, i in search.folds]
    rows = [_format_scores(search, y, *pair) for pair in zip(stacked, y_pred)]
    return ExperimentResult(
        family,
        models={},
        data=data,
        validation=Validation(y, y_pred, errors, np.column_stack(errors_by_fold)),
        best_candidate=list(outputs)[errors.argmin()],
        predictions=None,
        seconds={"validation": seconds},
        scores=dict(zip(outputs, rows)),
    )


def make_family_results(search: Search, data: Dataset) -> list[ExperimentResult]:
    outputs: dict[str, dict[str, Array]] = {}
    for candidate, values in zip(search.candidates, search.out_of_fold.outputs):
        outputs.setdefault(candidate.family, {})[candidate.name] = values
    seconds = search.out_of_fold.seconds
    return [make_result(name, outputs[name], search, data, seconds[name]) for name in outputs]


def make_ensemble_result(model: AutoModel, search: Search, data: Dataset) -> ExperimentResult:
    (name,) = (entry.candidate for entry in model.leaderboard_ if entry.family == "ensemble")
    seconds = sum(search.out_of_fold.seconds.values())
    return make_result("ensemble", {name: search.ensemble_outputs}, search, data, seconds)


def make_baseline_result(search: Search, data: Dataset) -> ExperimentResult:
    name = "majority class" if data.classes else "mean"
    outputs = predict_baseline(data.y, search.scorer, search.folds)
    return make_result("baseline", {name: outputs}, search, data, seconds=0)


def find_frequent_classes(search: Search) -> Array:
    """Return the classes that can be in every fold; or all, if there are fewer than two."""
    return np.flatnonzero(search.scorer.compute_balance_weights())


def _format_scores(search: Search, y: Array, outputs: Array, y_pred: Array) -> dict[str, str]:
    if not search.scorer.n_classes:
        return {
            "MAE": format_number(metrics.mean_absolute_error(y, y_pred)),
            "R2": f"{metrics.r2_score(y, y_pred):.3f}",
        }
    scores = {
        "accuracy": metrics.accuracy_score(y, y_pred),
        "balanced": compute_balanced_accuracy(search, y, y_pred),
        "AUC": compute_auc(search, y, outputs),
    }
    return {name: f"{score:.4f}" for name, score in scores.items() if score is not None}


def compute_balanced_accuracy(search: Search, y: Array, y_pred: Array) -> float:
    recalls = np.bincount(y, y == y_pred) / search.scorer.class_counts
    return float(recalls[find_frequent_classes(search)].mean())


def list_roc_samples(search: Search, y: Array, outputs: Array) -> Sequence[tuple[Array, Array]]:
    """For two classes, return each fold's samples: whether they are positive, and their scores."""
    classes = find_frequent_classes(search)
    if len(classes) != 2:
        return []
    samples = [(y[rows] == classes[1], outputs[rows, classes[1]]) for _, rows in search.folds]
    return [pair for pair in samples if pair[0].any() and not pair[0].all()]


def compute_auc(search: Search, y: Array, outputs: Array) -> float | None:
    """Return the mean of the folds' AUCs, as each fold's model has its own scale."""
    areas = [metrics.roc_auc_score(*pair) for pair in list_roc_samples(search, y, outputs)]
    return float(np.mean(areas)) if areas else None
