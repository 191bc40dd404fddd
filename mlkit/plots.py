"""Figures for evaluating a model. Each function needs matplotlib, and returns its `Figure`.

A notebook displays the figure, and `figure.savefig("name.png")` saves it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from mlkit import charts, metrics
from mlkit.inspection import PartialDependence, PermutationImportance
from mlkit.table_input import infer_table
from tabular.feature_table import FeatureTable
from toolkit.figures import draw_figure
from utils import ArrayLike, check_labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_BARS = 20
GRID_SIZE = 200  # points along each axis of a decision boundary


def plot_roc_curve(y_true: ArrayLike, y_score: ArrayLike, *, pos_label: object = None) -> Figure:
    """The arguments are those of `metrics.roc_curve`."""
    metrics.roc_curve(y_true, y_score, pos_label=pos_label)  # validates them
    labels = check_labels(y_true)
    positive = np.unique(labels)[1] if pos_label is None else pos_label
    return draw_figure(charts.make_roc_chart({"": (labels == positive, y_score)}, str(positive)))


def plot_confusion_matrix(y_true: ArrayLike, y_pred: ArrayLike) -> Figure:
    matrix = metrics.confusion_matrix(y_true, y_pred)
    names = [str(label) for label in np.union1d(check_labels(y_true), check_labels(y_pred))]
    return draw_figure(charts.make_confusion_chart(matrix, names))


def plot_residuals(y_true: ArrayLike, y_pred: ArrayLike, target_name: str = "target") -> Figure:
    metrics.mean_absolute_error(y_true, y_pred)  # validates them
    vectors = metrics.check_vector(y_true, "y_true"), metrics.check_vector(y_pred, "y_pred")
    return draw_figure(charts.make_residual_chart(*vectors, target_name))


def plot_permutation_importance(result: PermutationImportance) -> Figure:
    """Draw the 20 most important features in a result of `inspection.permutation_importance`."""
    order = np.argsort(-result.importances_mean, kind="stable")[:MAX_BARS]
    chart = charts.make_importance_chart(
        [result.feature_names[index] for index in order],
        result.importances_mean[order].tolist(),
        result.importances_std[order].tolist(),
        "decrease of the score when the feature is shuffled",
    )
    return draw_figure(chart)


def plot_partial_dependence(result: PartialDependence, target_name: str = "target") -> Figure:
    """Draw a result of `inspection.partial_dependence`."""
    return draw_figure(charts.make_dependence_chart(result, target_name))


def plot_decision_boundary(model: Any, X: ArrayLike, y: ArrayLike) -> Figure:
    """Draw the regions of a classifier that is fitted on two numeric features, and the samples."""
    table = infer_table(X)
    if table.shape[1] != 2 or any(one.categories or one.date_origin for one in table.features):
        raise ValueError(f"X must have exactly two numeric features, not {table.columns}")
    labels = check_labels(y, len(table))
    lows, highs = np.nanmin(table.values, axis=0), np.nanmax(table.values, axis=0)
    margins = np.where(highs > lows, 0.05 * (highs - lows), 0.5)
    grid = np.meshgrid(*np.linspace(lows - margins, highs + margins, GRID_SIZE).T)
    queries: Any = np.column_stack([coordinates.ravel() for coordinates in grid])
    if isinstance(X, FeatureTable):
        queries = FeatureTable(queries, X.features)
    elif hasattr(X, "iloc"):
        queries = type(X)(queries, columns=X.columns)
    classes = np.union1d(labels, model.classes_)
    grid_classes = classes.searchsorted(model.predict(queries)).reshape(GRID_SIZE, GRID_SIZE)
    names = [str(label) for label in classes]
    chart = charts.make_boundary_chart(
        grid, grid_classes, table.values, classes.searchsorted(labels), table.columns, names
    )
    return draw_figure(chart)
