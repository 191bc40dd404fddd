"""The blocks of a table's PDF report."""

from __future__ import annotations

from typing import Sequence

from mlkit import charts
from mlkit.cli.results import find_frequent_classes, list_roc_samples
from mlkit.cli.summary import Summary
from mlkit.inspection import partial_dependence
from mlkit.scoring import Metric
from tabular.feature_table import FeatureTable
from toolkit.blocks import Block, Text
from toolkit.terminal import format_list

METRIC_DEFINITIONS = {
    Metric.ACCURACY: "The error is 1 - accuracy.",
    Metric.BALANCED: "The error is 1 - balanced accuracy, the mean of the classes' recalls.",
    Metric.RMSE: "RMSE is the root mean squared error, MAE the mean absolute error, and R2 the "
    "fraction of the target's variance that is explained.",
}
DEPENDENCE_CHART_COUNT = 3
MAX_CATEGORY_BARS = 12


def make_report(summary: Summary, description: str, details: Sequence[Block]) -> list[Block]:
    """`description` gives the table's dimensions, and `details` has the families' sections."""
    info = summary.data.info
    folds = _make_sentence(info.grouping or "the rows are shuffled")
    method = (
        "Each candidate is trained on four of five folds and predicts the fifth, five times. "
        f"{folds} {METRIC_DEFINITIONS[summary.search.scorer.metric]}"
    )
    treatments = [f"{treatment}: {format_list(names, 100)}" for treatment, names in info.treatments]
    return [
        Text(f"Predicting {info.target_name}", "title"),
        Text(description),
        Text("The columns", "heading"),
        *(Text(_make_sentence(text)) for text in treatments),
        *(Text(f"Warning: {text}.") for text in info.warnings),
        Text("Comparison", "heading"),
        Text(method, "lead"),
        summary.make_comparison_table(),
        *map(Text, summary.lines),
        *summary.make_class_blocks(),
        *_make_error_charts(summary),
        *_make_feature_blocks(summary),
        *details,
    ]


def _make_sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _make_error_charts(summary: Summary) -> list[Block]:
    """Return the out-of-fold residuals, or for two classes, each fold's ROC curve."""
    data, search = summary.data, summary.search
    if not data.classes:
        y_pred = summary.ensemble.validation_predictions
        return [charts.make_residual_chart(data.y, y_pred, data.info.target_name)]
    samples = list_roc_samples(search, data.y, search.ensemble_outputs)
    if not samples:
        return []
    positive_class = data.get_display_names()[find_frequent_classes(search)[1]]
    curves = {f"fold {number}: ": pair for number, pair in enumerate(samples, 1)}
    return [charts.make_roc_chart(curves, f"{data.info.target_name} = {positive_class}")]


def _make_feature_blocks(summary: Summary) -> list[Block]:
    if not summary.importances:
        return summary.make_importance_blocks()
    data = summary.data
    names = [data.features[index].name for index, _ in summary.importances]
    increases = [increase for _, increase in summary.importances]
    x_label = f"increase in {summary.ensemble.error_name} when the feature is shuffled"
    blocks: list[Block] = [
        Text("The features", "heading"),
        charts.make_importance_chart(names, increases, None, x_label),
        Text("Partial dependence is the mean prediction if all rows had the same value.", "lead"),
    ]
    table = FeatureTable(data.X, data.features)
    for index, _ in summary.importances[:DEPENDENCE_CHART_COUNT]:
        resolution = MAX_CATEGORY_BARS if data.features[index].categories else 25
        result = partial_dependence(summary.model, table, index, grid_resolution=resolution)
        result = result._replace(classes=data.get_display_names()[: len(result.classes)])
        blocks.append(charts.make_dependence_chart(result, data.info.target_name))
    return blocks
