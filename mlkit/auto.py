"""`AutoClassifier` and `AutoRegressor`: validate the candidates, and select their ensemble."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple, Sequence

import numpy as np

import utils
from mlkit.base import Regressor, check_target
from mlkit.candidates import Candidate, make_classifier_candidates, make_regressor_candidates
from mlkit.leaderboard import Entry, Leaderboard
from mlkit.preprocessing import TableEstimator
from mlkit.scoring import FOLD_COUNT, Scorer
from mlkit.selection import fit_calibration, select_ensemble
from mlkit.validation import OutOfFold, make_inner_splits, validate_candidates
from model_selection import Split, encode_groups, stratified_folds, stratified_group_folds
from tabular.feature_table import FeatureTable
from utils import Array, ArrayLike, Classifier, InputError


class Search(NamedTuple):
    """All that a fit has measured, for reports. The model keeps only what prediction needs."""

    candidates: Sequence[Candidate]
    scorer: Scorer
    folds: Sequence[Split]
    out_of_fold: OutOfFold
    ensemble_outputs: Array  # each row's, by weights that were selected without its fold


class Splits(NamedTuple):
    folds: Sequence[Split]
    inner_splits: Sequence[Split]

    @property
    def min_train_size(self) -> int:
        return min(len(train) for train, _ in (*self.folds, *self.inner_splits))


def make_splits(
    table: FeatureTable, y: Array, is_classification: bool, groups: Array | None, seed: int
) -> Splits:
    strata = y if is_classification else np.zeros(len(y), int)
    if groups is None:
        folds = stratified_folds(strata, FOLD_COUNT, seed)
    else:
        folds = stratified_group_folds(strata, groups, FOLD_COUNT, seed)
    if len(folds) < FOLD_COUNT:
        raise InputError(f"cannot make {FOLD_COUNT} folds from {len(folds)} groups")
    return Splits(folds, make_inner_splits(table, folds, groups))


def _check_models(name: str, models: Any) -> Any:
    if models is not None and not (isinstance(models, (list, tuple)) and models):
        raise InputError(f"{name} must be None or a non-empty list of models, not {models!r}")
    return models


class AutoModel(TableEstimator):
    """The ensemble selection that classification and regression share.

    Fitted attributes:
        leaderboard_: the out-of-fold errors of the candidates, the ensemble and a baseline.
        estimated_error_: the ensemble's error, from rows that neither trained nor selected it.
        error_interval_: a 95% interval for that, (lower, upper).
    """

    models: Sequence[Any] | None
    seed: int

    def _make_default_candidates(self, n_samples: int, y: Array) -> list[Candidate]:
        raise NotImplementedError

    def _search(
        self,
        table: FeatureTable,
        y: Array,
        scorer: Scorer,
        groups: ArrayLike,
        after_fold: Callable[[int, int], None] | None,
    ) -> Search:
        if groups is not None:
            groups = encode_groups(groups, len(y))
        is_classification = scorer.n_classes > 0
        splits = make_splits(table, y, is_classification, groups, self.seed)
        folds = splits.folds
        if self.models is None:
            candidates = self._make_default_candidates(splits.min_train_size, y)
        else:
            method = "predict_proba" if is_classification else "predict"
            candidates = [_make_candidate(model, method) for model in self.models]
        out_of_fold = validate_candidates(
            candidates, table, y, scorer.n_classes, *splits, self.seed, after_fold
        )
        self._weights, outputs = select_ensemble(
            out_of_fold, y, is_classification, folds, self.seed
        )
        self._scorer = scorer
        self._calibration = fit_calibration(outputs, y) if is_classification else None
        self._fold_models = out_of_fold.fold_models
        for fold_model in self._fold_models:
            fold_model.discard_unused(self._weights)
        outputs = self._calibrate(outputs)
        y_pred = scorer.decide(outputs)
        self.estimated_error_ = float(scorer.compute_error(y, y_pred))
        self.error_interval_ = scorer.compute_interval(y, y_pred, groups)
        search = Search(candidates, scorer, folds, out_of_fold, outputs)
        self.leaderboard_ = self._make_leaderboard(search, y)
        return search

    def _make_leaderboard(self, search: Search, y: Array) -> Leaderboard:
        scorer = search.scorer

        def make_entry(family: str, name: str, outputs: Array, weight: float) -> Entry:
            y_pred = scorer.decide(outputs)
            errors = [scorer.compute_error(y[rows], y_pred[rows]) for _, rows in search.folds]
            error = float(scorer.compute_error(y, y_pred))
            return Entry(family, name, error, float(np.std(errors, ddof=1)), float(weight))

        entries = [
            make_entry(
                "ensemble",
                describe_weights(search.candidates, self._weights),
                search.ensemble_outputs,
                0,
            )
        ]
        for candidate, outputs, weight in zip(
            search.candidates, search.out_of_fold.outputs, self._weights
        ):
            entries.append(make_entry(candidate.family, candidate.name, outputs, weight))
        baseline_name = "majority class" if scorer.n_classes else "mean"
        entries.append(
            make_entry("baseline", baseline_name, predict_baseline(y, scorer, search.folds), 0)
        )
        return Leaderboard(sorted(entries, key=lambda entry: entry.error))

    def _calibrate(self, outputs: Array) -> Array:
        return self._calibration.apply(outputs) if self._calibration else outputs

    def predict_fold_outputs(self, rows: Array, fold: int) -> Array:
        """Return the outputs of one fold's ensemble, for the `values` of a conforming table."""
        return self._calibrate(self._fold_models[fold].predict_weighted(rows, self._weights))

    def predict_outputs(self, X: ArrayLike) -> Array:
        """Return the mean of the five folds' ensembles: (n_samples, n_outputs)."""
        rows = self._check_query_table(X).values
        total = sum(model.predict_weighted(rows, self._weights) for model in self._fold_models)
        return self._calibrate(np.asarray(total) / len(self._fold_models))


def _make_candidate(model: Any, method: str) -> Candidate:
    candidate = (
        model
        if isinstance(model, Candidate)
        else Candidate(type(model).__name__, " ".join(repr(model).split()), model)
    )
    if isinstance(candidate.model, type) or not (
        hasattr(candidate.model, "fit") and hasattr(candidate.model, method)
    ):
        raise InputError(
            f"each of models must be an instance with fit and {method}, unlike {candidate.name}"
        )
    return candidate


def describe_weights(candidates: Sequence[Candidate], weights: Array) -> str:
    """Return each family's total weight, from the highest, like "nn 60%, tree 40%"."""
    totals: dict[str, float] = {}
    for index in np.flatnonzero(weights).tolist():
        family = candidates[index].family
        totals[family] = totals.get(family, 0) + weights[index]
    ranked = sorted(totals, key=totals.__getitem__, reverse=True)
    return ", ".join(f"{family} {totals[family]:.0%}" for family in ranked)


def predict_baseline(y: Array, scorer: Scorer, folds: Sequence[Split]) -> Array:
    """Return the out-of-fold outputs of a model that has no features."""
    outputs = np.zeros((len(y), scorer.n_classes or 1))
    for train, held_out in folds:
        if scorer.n_classes:
            outputs[held_out, np.bincount(y[train]).argmax()] = 1
        else:
            outputs[held_out] = y[train].mean()
    return outputs


class AutoClassifier(AutoModel, Classifier):
    """An ensemble of trees, k-NN, linear models and networks, selected by cross-validation.

    X is a table from `read_table`, a DataFrame or an array, and may have categories, dates and
    missing values. `AutoModel` lists the fitted attributes, besides `classes_`.

    Parameters:
        models: one's own candidates, each with `fit` and `predict_proba`, or a `Candidate`.
        metric: 'accuracy' or 'balanced', to estimate and to predict by. None chooses 'balanced'
            if the majority class has over 90% of the samples.
        seed: of the folds and of the candidates.

    >>> X, y = [[size, "red"] for size in range(20)], ["small"] * 10 + ["large"] * 10
    >>> AutoClassifier().fit(X, y).predict([[2, "red"], [17, None]]).tolist()
    ['small', 'large']
    """

    _checks = {
        "models": _check_models,
        "metric": utils.allow_none(utils.check_choice(["accuracy", "balanced"])),
        "seed": utils.check_seed,
    }

    def __init__(
        self, models: Sequence[Any] | None = None, metric: str | None = None, seed: int = 42
    ) -> None:
        self.models = models
        self.metric = metric
        self.seed = seed

    def _make_default_candidates(self, n_samples: int, y: Array) -> list[Candidate]:
        return make_classifier_candidates(n_samples, len(self.classes_))

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike = None) -> AutoClassifier:
        """Samples with equal `groups` values, such as a patient's, stay in one fold."""
        self.search(X, y, groups)
        return self

    @utils.rollback_on_error
    def search(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike = None,
        after_fold: Callable[[int, int], None] | None = None,
    ) -> Search:
        """Fit, and return the out-of-fold predictions too."""
        table = self._check_training_table(X)
        self.classes_, class_indices = np.unique(
            utils.check_labels(y, len(table)), return_inverse=True
        )
        scorer = Scorer.for_classes(class_indices, self.metric)
        return self._search(table, class_indices, scorer, groups, after_fold)

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return each class's probability, which is never 0: (n_samples, n_classes)."""
        return self.predict_outputs(X)

    def predict(self, X: ArrayLike) -> Array:
        """Return the most probable label; for 'balanced', relative to its training frequency."""
        probabilities = self.predict_proba(X)
        return self.classes_[self._scorer.decide(probabilities)]


class AutoRegressor(AutoModel, Regressor):
    """The same for a continuous target. Its errors are RMSEs, and its `score` is R2.

    Parameters:
        models: one's own candidates, each with `fit` and `predict`, or a `Candidate`.
        seed: of the folds and of the candidates.

    >>> model = AutoRegressor().fit([[x] for x in range(20)], range(-10, 30, 2))
    >>> model.predict([[50]]).round(6).tolist()
    [90.0]
    """

    _checks = {"models": _check_models, "seed": utils.check_seed}

    def __init__(self, models: Sequence[Any] | None = None, seed: int = 42) -> None:
        self.models = models
        self.seed = seed

    def _make_default_candidates(self, n_samples: int, y: Array) -> list[Candidate]:
        return make_regressor_candidates(n_samples, y)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike = None) -> AutoRegressor:
        """Samples with equal `groups` values, such as a patient's, stay in one fold."""
        self.search(X, y, groups)
        return self

    @utils.rollback_on_error
    def search(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike = None,
        after_fold: Callable[[int, int], None] | None = None,
    ) -> Search:
        """Fit, and return the out-of-fold predictions too."""
        table = self._check_training_table(X)
        return self._search(
            table, check_target(y, len(table)), Scorer.for_regression(), groups, after_fold
        )

    def predict(self, X: ArrayLike) -> Array:
        return self.predict_outputs(X)[:, 0]
