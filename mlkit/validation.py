"""Fitting every candidate on every fold of a table."""

from __future__ import annotations

import contextlib
import copy
import itertools
import time
from collections import defaultdict
from typing import Any, Callable, Mapping, NamedTuple, Sequence

import numpy as np

from mlkit.candidates import Candidate
from mlkit.grids import FittedGrid
from mlkit.piecewise import MAX_INTERVALS, MAX_RAMPS
from mlkit.representations import MAX_ONE_HOT_CATEGORIES, TableRepresenter
from model_selection import Split
from tabular.feature_table import FeatureTable
from utils import Array, gen_batches

try:  # optional: the same results, on all the cores
    from fast.blas import single_blas_thread
    from fast.processes import process_map
except ImportError:
    process_map = map  # type: ignore[assignment]
    single_blas_thread = contextlib.nullcontext  # type: ignore[assignment]

MAX_PARALLEL_CELLS = 2**24  # when encoded; beyond it, five folds at once take too much memory
PREDICTION_BATCH_SIZE = 20_000
MAX_NESTED_SAMPLES = 200
MAX_NESTED_CELLS = 10_000  # as the inner splits take twice the time of the folds


class FittedCandidates:
    """The `candidates`, fitted on one training set. `n_classes` is 0 for regression."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        table: FeatureTable,
        y: Array,
        n_classes: int,
        seed: int,
    ) -> None:
        self.candidates = candidates
        self.n_classes = n_classes
        self.representer = TableRepresenter(table.features, table.values, y, n_classes)
        self.classes = np.unique(y) if n_classes else np.array([0])  # a fold may lack a rare one
        self.y_max = y.max()
        self.lower_bound = -np.inf if n_classes else _find_lower_bound(y)
        self.grids: dict[range, FittedGrid] = {}  # by the indices of their candidates
        self.seconds: dict[str, float] = defaultdict(float)  # of CPU time, by family
        start = 0
        for (family, representation, log_target, _), group in itertools.groupby(
            candidates, _get_sharing_key
        ):
            start_time = time.process_time()
            models = [copy.deepcopy(candidate.model) for candidate in group]
            for model in models:
                if hasattr(model, "seed"):
                    model.seed = seed
            X = self.representer.represent(table.values, representation, y)
            method = "predict_proba" if n_classes else "predict"
            grid = FittedGrid(models, X, np.log(y) if log_target else y, method)
            self.grids[range(start, start + len(models))] = grid
            start += len(models)
            self.seconds[family] += time.process_time() - start_time

    def predict_outputs(self, rows: Array, indices: Sequence[int]) -> Array:
        """Return the candidates' outputs at ascending `indices`: (n_indices, n, n_outputs)."""
        shape = len(indices), len(rows), self.n_classes or 1
        outputs = np.zeros(shape, np.float32 if self.n_classes else np.float64)
        for span, grid in self.grids.items():
            positions = [position for position, index in enumerate(indices) if index in span]
            if not positions:
                continue
            candidate = self.candidates[span.start]
            X = self.representer.represent(rows, candidate.representation)
            values = grid.predict(X, [indices[position] - span.start for position in positions])
            if candidate.log_target:  # exp would magnify an extrapolation
                values = np.exp(np.minimum(values, np.log(self.y_max)))
            if not self.n_classes:
                values = np.maximum(values, self.lower_bound).reshape(len(positions), -1, 1)
            outputs[positions[0] : positions[-1] + 1, :, self.classes] = values
        return outputs

    def predict_weighted(self, rows: Array, weights: Array) -> Array:
        """Return the candidates' outputs, summed with these weights: (n, n_outputs)."""
        (indices,) = weights.nonzero()
        parts = [
            np.tensordot(
                weights[indices], self.predict_outputs(rows[batch], indices.tolist()), axes=1
            )
            for batch in gen_batches(len(rows), PREDICTION_BATCH_SIZE)
        ]
        return np.concatenate(parts)

    def get_model(self, index: int) -> Any:
        """Return a candidate's model, which is unfitted if it shares another one's fit."""
        (span,) = (span for span in self.grids if index in span)
        return self.grids[span].models[index - span.start]

    def discard_unused(self, weights: Array) -> None:
        self.grids = {span: grid for span, grid in self.grids.items() if weights[span].any()}


def _get_sharing_key(candidate: Candidate) -> tuple:
    return candidate.family, candidate.representation, candidate.log_target, type(candidate.model)


def _find_lower_bound(y: Array) -> float:
    """A non-negative target with a long upper tail, like prices, is bounded by its minimum."""
    skewness = np.mean(((y - y.mean()) / (y.std() or 1)) ** 3)
    return y.min() if y.min() >= 0 and skewness > 1 else -np.inf


class OutOfFold(NamedTuple):
    outputs: Array  # each row's, from the fold that holds it out: (n_candidates, n, n_outputs)
    inner_outputs: Sequence[Array]  # for each fold: the same, to select its ensemble on the others
    fold_models: Sequence[FittedCandidates]
    seconds: Mapping[str, float]  # of CPU time, by family


def make_inner_splits(
    table: FeatureTable, folds: Sequence[Split], groups: Array | None
) -> list[Split]:
    """Return a split that holds out each pair of folds, if nested cross-validation is needed.

    A fold's ensemble is selected on the other folds' predictions, but the models that made those
    were trained on it. The resulting bias is noticeable only with few independent samples.
    """
    sample_count = len(table) if groups is None else len(np.unique(groups))
    if sample_count > MAX_NESTED_SAMPLES or table.values.size > MAX_NESTED_CELLS:
        return []
    pairs = [np.append(one, other) for (_, one), (_, other) in itertools.combinations(folds, 2)]
    return [(np.setdiff1d(np.arange(len(table)), held_out), held_out) for held_out in pairs]


def validate_candidates(
    candidates: Sequence[Candidate],
    table: FeatureTable,
    y: Array,
    n_classes: int,
    folds: Sequence[Split],
    inner_splits: Sequence[Split],
    seed: int,
    after_fold: Callable[[int, int], None] | None = None,
) -> OutOfFold:
    """`after_fold(completed, total)` is called as each fold or inner split finishes."""
    widths = [
        min(len(feature.categories), MAX_ONE_HOT_CATEGORIES) or 1 for feature in table.features
    ]
    width = sum(widths) + min(MAX_INTERVALS * widths.count(1), MAX_RAMPS)
    is_parallel = len(table) * width <= MAX_PARALLEL_CELLS
    families = [candidate.family for candidate in candidates]
    splits = [*folds, *inner_splits]

    def run_split(index: int) -> tuple[FittedCandidates, Array]:
        train, held_out = splits[index]
        with single_blas_thread() if is_parallel else contextlib.nullcontext():
            # A seed for each fold makes the folds' models differ more, so that their mean gains.
            fitted = FittedCandidates(
                candidates, table[train], y[train], n_classes, (seed + index) % 2**32
            )
            parts = []
            for family, indices in itertools.groupby(range(len(candidates)), families.__getitem__):
                start_time = time.process_time()
                parts.append(fitted.predict_outputs(table.values[held_out], list(indices)))
                fitted.seconds[family] += time.process_time() - start_time
        return fitted, np.concatenate(parts)

    shape = len(candidates), len(y), n_classes or 1
    outputs = np.empty(shape, np.float32 if n_classes else np.float64)
    inner_outputs = [np.empty_like(outputs) if inner_splits else outputs for _ in folds]
    fold_models = []
    seconds = dict.fromkeys(families, 0.0)
    runs = (process_map if is_parallel else map)(run_split, range(len(splits)))
    fold_pairs = itertools.combinations(range(len(folds)), 2)
    for index, (fitted, split_outputs) in enumerate(runs):
        held_out = splits[index][1]
        if index < len(folds):
            outputs[:, held_out] = split_outputs
            fold_models.append(fitted)
        else:
            for fold in next(fold_pairs):
                inner_outputs[fold][:, held_out] = split_outputs
        seconds = {family: total + fitted.seconds[family] for family, total in seconds.items()}
        if after_fold:
            after_fold(index + 1, len(splits))
    return OutOfFold(outputs, inner_outputs, fold_models, seconds)
