"""The end of a run: the ensemble's scores, its important features, and how far to trust it."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from courses.confusion import confusion_matrix
from courses.cs589.results import (
    ExperimentResult,
    make_comparison_table,
    make_confusion_blocks,
)
from mlkit import metrics
from mlkit.auto import AutoModel, Search
from mlkit.cli import leakage
from mlkit.cli.importance import Shuffler, rank_features
from mlkit.cli.results import compute_auc, compute_balanced_accuracy, make_baseline_result
from mlkit.scoring import is_significant
from toolkit.blocks import Block, Table, Text
from toolkit.terminal import format_list
from utils import Array

MAX_FEATURE_ROWS = 15
MAX_CLASS_ROWS = 30


class Summary:
    """`families` has each family's result, and `ensemble` that of the fitted `model`."""

    def __init__(
        self,
        model: AutoModel,
        search: Search,
        families: Sequence[ExperimentResult],
        ensemble: ExperimentResult,
        notes: Sequence[str],
    ) -> None:
        self.model = model
        self.search = search
        self.families = families
        self.ensemble = ensemble
        self.data = ensemble.data
        self.baseline = make_baseline_result(search, self.data)
        self._shuffler = Shuffler(model, search, self.data)
        self.importances = rank_features(self._shuffler)[:MAX_FEATURE_ROWS]
        self.lines = [
            *self._compare_with_ensemble(),
            *self._warn_of_leakage(),
            *notes,
            *self._describe_estimate(),
        ]

    def make_blocks(self) -> list[Block]:
        return [
            *self.make_class_blocks(),
            *self.make_importance_blocks(),
            Text("Comparison", "heading"),
            self.make_comparison_table(),
            *map(Text, self.lines),
        ]

    def make_comparison_table(self) -> Table:
        return make_comparison_table([*self.families, self.ensemble, self.baseline])

    def make_class_blocks(self) -> list[Block]:
        """Return the confusion matrix, and each class's recall and precision."""
        n_classes = self.search.scorer.n_classes
        if not n_classes:
            return []
        matrix = confusion_matrix(self.data.y, self.ensemble.validation_predictions, n_classes)
        sizes, predicted_counts = matrix.sum(axis=1), matrix.sum(axis=0)
        recalls = matrix.diagonal() / sizes
        names = self.data.get_display_names()
        rows = []
        for index in np.sort(np.argsort(recalls, kind="stable")[:MAX_CLASS_ROWS]):
            count = predicted_counts[index]
            precision = f"{matrix[index, index] / count:.3f}" if count else "-"
            rows.append([names[index], str(sizes[index]), f"{recalls[index]:.3f}", precision])
        title = "Recall and precision"
        if len(rows) < n_classes:
            title += f" of the {len(rows)} classes with the lowest recall"
        return [
            *make_confusion_blocks(self.ensemble),
            Text(title, "heading"),
            Table(["class", "rows", "recall", "precision"], rows),
        ]

    def make_importance_blocks(self) -> list[Block]:
        heading = Text("Permutation importance", "heading")
        if not self.importances:
            return [
                heading,
                Text("No feature's is significant: each is redundant or uninformative."),
            ]
        rows = [
            [self.data.features[index].name, self.ensemble.format_error(increase)]
            for index, increase in self.importances
        ]
        return [heading, Table(["feature", f"increase in {self.ensemble.error_name}"], rows)]

    def _compute_losses(self, result: ExperimentResult) -> Array:
        return self.search.scorer.compute_losses(self.data.y, result.validation_predictions)

    def _is_ensemble_better(self, other: ExperimentResult) -> bool:
        gains = self._compute_losses(other) - self._compute_losses(self.ensemble)
        return is_significant(gains, self.data.info.groups)

    def _compare_with_ensemble(self) -> list[str]:
        if not self._is_ensemble_better(self.baseline):
            baseline = self.baseline.best_candidate
            return [f"The ensemble is no better than the baseline, the {baseline}, beyond chance."]
        lines = []
        close = [one.family for one in self.families if not self._is_ensemble_better(one)]
        if close and len(self.families) > 1:
            lines.append(f"The ensemble is not significantly better than {format_list(close)}.")
        if any(result.error < self.ensemble.error for result in self.families):
            lines.append(
                "A family's error is the minimum over its candidates, and so is optimistic. "
                "The ensemble's accounts for its selection."
            )
        return lines

    def _warn_of_leakage(self) -> list[str]:
        by_missingness = leakage.find_revealing_missingness(self.data)
        indices = by_missingness
        if not indices and self._is_ensemble_better(self.baseline):
            losses = (self._compute_losses(one).mean() for one in (self.ensemble, self.baseline))
            indices = leakage.find_determining_features(self._shuffler, self.importances, *losses)
        features = [self.data.features[index] for index in indices]
        return [leakage.format_warning(features, bool(by_missingness))] if features else []

    def _describe_estimate(self) -> list[str]:
        ensemble, y = self.ensemble, self.data.y
        y_pred = ensemble.validation_predictions
        lower, upper = map(ensemble.format_error, self.model.error_interval_)
        lines = [
            f"Target: {self.data.info.target_name}",
            f"95% interval of the estimated {ensemble.error_name}: {lower} to {upper}",
        ]
        if self.data.classes:
            auc = compute_auc(self.search, y, self.search.ensemble_outputs)
            scores = f"Balanced accuracy: {compute_balanced_accuracy(self.search, y, y_pred):.3f}"
            scores += "" if auc is None else f", AUC: {auc:.3f}"
            return [*lines, scores, f"Best: {ensemble.name}, {ensemble.describe_error()}"]
        lines.append(f"Best: {ensemble.name}, {ensemble.describe_error()}")
        lines.append(self._format_regression_scores("5-fold", y, y_pred))
        if ensemble.test_pairs:
            lines.append(self._format_regression_scores("test", *ensemble.test_pairs))
        return lines

    def _format_regression_scores(self, subject: str, y_true: Array, y_pred: Array) -> str:
        rmse = self.ensemble.format_error(metrics.root_mean_squared_error(y_true, y_pred))
        r2 = f", R2: {metrics.r2_score(y_true, y_pred):.3f}" if np.ptp(y_true) else ""
        return f"{subject} RMSE: {rmse}{r2}"
