"""The results of CS589's experiments and of a run on a table, as blocks to print or report."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

import numpy as np

from courses.confusion import confusion_matrix, make_confusion_section
from model_selection import Validation
from tabular.dataset import NO_LABEL, Dataset
from toolkit.blocks import Block, Table, Text
from utils import Array, Classifier

FAMILY_TITLES = {
    "tree": "Decision trees",
    "knn": "Nearest neighbours",
    "linear": "Linear models",
    "nn": "Neural networks",
    "deep": "A network with three hidden layers",
}


def format_number(value: float) -> str:
    """Format a value in the unit of a continuous target."""
    return f"{value:.2f}" if 1 <= abs(value) < 1e9 else f"{value:.3g}"


class ExperimentResult(NamedTuple):
    """Model selection within one family. A candidate is named by its hyperparameters."""

    family: str
    models: Mapping[str, Classifier]  # by candidate; those in `seconds` are fitted on all rows
    data: Dataset
    validation: Validation
    best_candidate: str
    predictions: Array | None  # for the test rows
    seconds: Mapping[str, float]  # of "validation", and of each candidate's fit on all rows
    # For a table, in place of `models`: each candidate's formatted scores, by their names.
    scores: Mapping[str, Mapping[str, str]] | None = None

    @property
    def name(self) -> str:
        return f"{self.family} ({self.best_candidate})"

    @property
    def candidates(self) -> list[str]:
        return list(self.scores or self.models)

    @property
    def best_model(self) -> Classifier:
        return self.models[self.best_candidate]

    @property
    def error(self) -> float:
        return float(self.validation.errors.min())

    @property
    def error_name(self) -> str:
        return "error" if self.data.classes else "RMSE"

    @property
    def validation_predictions(self) -> Array:
        """The best candidate's predictions for `validation.y_true`."""
        return self.validation.y_pred[self.candidates.index(self.best_candidate)]

    @property
    def is_cross_validated(self) -> bool:
        return self.validation.errors_by_split.shape[1] > 1

    @property
    def test_accuracy(self) -> float | None:
        return self.data.test_accuracy(self.predictions)

    @property
    def test_pairs(self) -> tuple[Array, Array] | None:
        """The targets and the predictions of the test rows that have a target, if any do."""
        y_true = self.data.test_y
        if y_true is None or self.predictions is None:
            return None
        is_known = y_true != NO_LABEL if self.data.classes else ~np.isnan(y_true)
        return (y_true[is_known], self.predictions[is_known]) if is_known.any() else None

    def format_error(self, error: float) -> str:
        return f"{error:.4f}" if self.data.classes else format_number(error)

    def describe_error(self) -> str:
        return f"with an estimated {self.error_name} of {self.format_error(self.error)}"

    def format_scores(self, candidate: str) -> Mapping[str, str]:
        if self.scores:
            return self.scores[candidate]
        return {"accuracy": f"{1 - self.validation.errors[self.candidates.index(candidate)]:.4f}"}

    def format_test_scores(self) -> dict[str, str]:
        if not self.test_pairs:
            return {}
        y_true, y_pred = self.test_pairs
        if not self.data.classes:
            return {"test RMSE": format_number(np.sqrt(np.mean((y_true - y_pred) ** 2)))}
        scores = {"test accuracy": f"{self.test_accuracy:.4f}"}
        if "balanced" in self.format_scores(self.best_candidate):
            recalls = [np.mean(y_pred[y_true == label] == label) for label in np.unique(y_true)]
            scores["test balanced"] = f"{np.mean(recalls):.4f}"
        return scores

    def make_table(self) -> Table:
        """Return a row for each candidate."""
        rows = []
        for index, candidate in enumerate(self.candidates):
            row = {"hyperparameters": candidate}
            error = self.format_error(self.validation.errors[index])
            if self.is_cross_validated:
                row[f"5-fold {self.error_name}"] = error
                row["std"] = self.format_error(self.validation.errors_by_split[index].std(ddof=1))
                row.update(self.format_scores(candidate))
            else:
                row["validation error"] = error
                row["training time (ms)"] = f"{1000 * self.seconds[candidate]:.0f}"
            rows.append(row)
        return _make_table(rows)

    def make_section(self) -> list[Block]:
        summary = f"Chosen: {self.best_candidate}, {self.describe_error()}"
        summary += "".join(f"; {name} {score}" for name, score in self.format_test_scores().items())
        return [Text(FAMILY_TITLES[self.family], "heading"), self.make_table(), Text(summary)]


def select_best(results: Sequence[ExperimentResult]) -> ExperimentResult:
    """Return the result with the lowest estimated error; of equals, the first."""
    return min(results, key=lambda result: result.error)


def make_summary(results: Sequence[ExperimentResult]) -> list[Block]:
    """Return the best model's confusion matrix, a comparison of the families, and the best."""
    best = select_best(results)
    return [
        *make_confusion_blocks(best),
        Text("Comparison", "heading"),
        make_comparison_table(results),
        Text(f"Best: {best.name}, {best.describe_error()}"),
    ]


def make_confusion_blocks(result: ExperimentResult) -> list[Block]:
    n_classes = result.data.y.max() + 1
    matrix = confusion_matrix(result.validation.y_true, result.validation_predictions, n_classes)
    evaluated_on = "the five folds" if result.is_cross_validated else "the validation set"
    class_names = result.data.get_display_names()[:n_classes]
    return make_confusion_section(f"{result.name}, over {evaluated_on}", matrix, class_names)


def make_comparison_table(results: Sequence[ExperimentResult]) -> Table:
    """Return a row for each family's best candidate."""
    rows = []
    for result in results:
        row = {"family": result.family, "chosen": result.best_candidate}
        row[f"estimated {result.error_name}"] = result.format_error(result.error)
        row.update(result.format_scores(result.best_candidate))
        row["validation (s)"] = f"{result.seconds['validation']:.3f}"
        if result.best_candidate in result.seconds:
            row["final training (s)"] = f"{result.seconds[result.best_candidate]:.3f}"
        rows.append({**row, **result.format_test_scores()})
    return _make_table(rows)


def _make_table(rows: Sequence[Mapping[str, str]]) -> Table:
    header = max((list(row) for row in rows), key=len)
    return Table(header, [[row.get(name, "-") for name in header] for row in rows])
