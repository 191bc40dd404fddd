"""The ensemble's permutation importance, with each fold's models on the rows that it holds out."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, Sequence

import numpy as np

from decision_tree import DecisionTree
from mlkit.auto import AutoModel, Search
from mlkit.regression_tree import DecisionTreeRegressor
from mlkit.scoring import Metric, is_significant
from mlkit.tree_nodes import compute_feature_importances, compute_node_totals
from tabular.dataset import Dataset
from utils import Array

MAX_FEATURES = 40  # of a wider table, a tree preselects as many
PREDICTION_BUDGET = 8000  # rows, over all the features; for a small table, 4 times its rows
ROW_COUNT_RANGE = (100, 2000)  # for each feature
MIN_RELATIVE_INCREASE = 0.01  # of the largest one


class Importance(NamedTuple):
    feature_index: int
    increase: float  # of the error, when that feature is shuffled


class Shuffler:
    """Scores a sample of the rows, with some features' values replaced by those of random rows."""

    def __init__(self, model: AutoModel, search: Search, data: Dataset) -> None:
        self.model = model
        self.scorer = search.scorer
        self.data = data
        random = np.random.RandomState(model.seed)
        budget = min(PREDICTION_BUDGET, 4 * len(data.y))
        row_count = np.clip(budget / min(data.X.shape[1], MAX_FEATURES), *ROW_COUNT_RANGE)
        size = math.ceil(row_count / len(search.folds))
        self.rows_by_fold = [self._sample_rows(rows, size, random) for _, rows in search.folds]
        # The donors are from any fold, as a whole fold may share one date or subject.
        self.donors_by_fold = [random.randint(len(data.y), size=len(i)) for i in self.rows_by_fold]
        self.rows = np.concatenate(self.rows_by_fold)

    def _sample_rows(self, rows: Array, size: int, random: np.random.RandomState) -> Array:
        weights = np.ones(len(rows))
        if self.scorer.metric is Metric.BALANCED:  # the minority class counts as much as any
            weights /= self.scorer.class_counts[self.data.y[rows]]
        sample = random.choice(rows, min(size, len(rows)), replace=False, p=weights / weights.sum())
        return np.tile(sample, min(size // len(sample), 5))  # a small table is shuffled repeatedly

    def compute_losses(self, column_sets: Sequence[Sequence[int]]) -> Array:
        """Return each sampled row's loss when each set is shuffled: (n_sets, n_rows)."""
        y_pred = []
        for fold, (rows, donors) in enumerate(zip(self.rows_by_fold, self.donors_by_fold)):
            copies = np.tile(self.data.X[rows], (len(column_sets), 1, 1))
            for copy, columns in zip(copies, column_sets):
                copy[:, list(columns)] = self.data.X[np.ix_(donors, columns)]
            outputs = self.model.predict_fold_outputs(np.concatenate(copies), fold)
            y_pred.append(self.scorer.decide(outputs).reshape(len(column_sets), -1))
        return self.scorer.compute_losses(self.data.y[self.rows], np.hstack(y_pred))


def rank_features(shuffler: Shuffler) -> list[Importance]:
    """Return the features whose shuffling significantly increases the error, from the largest."""
    columns = _preselect_features(shuffler.data, shuffler.scorer.n_classes)
    original, *shuffled = shuffler.compute_losses([[], *([column] for column in columns)])
    power = 1 if shuffler.scorer.n_classes else 0.5  # the RMSE is the root of the mean loss
    importances = [
        Importance(column, losses.mean() ** power - original.mean() ** power)
        for column, losses in zip(columns, shuffled)
        if is_significant(losses - original, groups=shuffler.rows)
    ]
    importances.sort(key=lambda importance: -importance.increase)
    threshold = MIN_RELATIVE_INCREASE * importances[0].increase if importances else 0
    return [importance for importance in importances if importance.increase > threshold]


def _preselect_features(data: Dataset, n_classes: int) -> list[int]:
    if data.X.shape[1] <= MAX_FEATURES:
        return list(range(data.X.shape[1]))
    rows = np.random.RandomState(0).permutation(len(data.y))[:4000]
    X = data.X[rows]
    X[np.isnan(X)] = -1e30  # a split can isolate the missing
    tree: Any = DecisionTree(10) if n_classes else DecisionTreeRegressor(10)
    totals = compute_node_totals(tree.fit(X, data.y[rows]).nodes_, data.y[rows], n_classes)
    importances = compute_feature_importances(tree.nodes_, totals, X.shape[1])
    return np.argsort(-importances, kind="stable")[:MAX_FEATURES].tolist()
