"""The scene of ECE421's pocket algorithm."""

from __future__ import annotations

import contextlib
from typing import NamedTuple, Sequence

import numpy as np

import PerceptronImp
from scenes import svg
from scenes.animation import Animation, Context, Frame, LegendEntry, Panel, Scene
from scenes.axes import make_count_axis
from scenes.charts import LineChart, make_error_chart
from scenes.datasets import Dataset
from scenes.decision_plot import DecisionPlot
from toolkit.errors import InputError
from utils import Array

MAX_UPDATES = 80


class Update(NamedTuple):
    train_index: int  # of the misclassified sample
    weights: Array  # after the update
    pocket: Array


class UpdateLimitReached(Exception):
    """Stops `pocket_algorithm` from within its callback."""


def record_updates(X: Array, labels: Array) -> list[Update]:
    """Return the first MAX_UPDATES updates, and one more if there is one."""
    samples = X.tolist()
    updates: list[Update] = []

    def record_update(x: Array, w: Array, pocket: Array) -> None:
        train_index = samples.index(x[1:].tolist())
        updates.append(Update(train_index, w.copy(), pocket.copy()))
        if len(updates) > MAX_UPDATES:
            raise UpdateLimitReached

    with contextlib.suppress(UpdateLimitReached):
        PerceptronImp.pocket_algorithm(PerceptronImp.add_ones_column(X), labels, record_update)
    if not updates:
        raise InputError("pocket_algorithm never called `callback`, so there is no update to draw")
    return updates


def predict_classes(rows: Array, w: Array) -> Array:
    """Return 0 or 1 for each of `rows`, which start with a 1."""
    return (PerceptronImp.pred(rows, w) > 0).astype(int)


def make_chart(title: str, plot: DecisionPlot, weights: Sequence[Array]) -> LineChart:
    rows = PerceptronImp.add_ones_column(plot.inputs)
    errors = [plot.dataset.compute_error_rates(predict_classes(rows, w)) for w in weights]
    x_axis = make_count_axis("update", len(weights))
    return make_error_chart(title, x_axis, range(1, len(weights) + 1), errors)


def format_weights(w: Array) -> str:
    return "({:.2f}, {:.2f}, {:.2f})".format(*w)


def make_student_columns(
    plot: DecisionPlot, context: Context, queries: Array, frame_count: int
) -> list[list[list[Panel]]]:
    """Return each frame's columns for the student's code: one, or none without such code."""
    labels = 2 * plot.y_train - 1
    result = context.solution.fit_pocket(plot.X_train, labels, frame_count)
    if not result:
        return [[]] * frame_count
    final_weights, *evaluated = result
    if evaluated:
        chart = make_chart("Your error: the weights passed to errorPer", plot, evaluated)
    else:
        chart = make_chart("Your error: the returned weights", plot, [final_weights] * frame_count)
    predictions = predict_classes(queries, final_weights)
    regions = plot.format_regions(predictions, has_boundary=False)
    columns = []
    for index in range(frame_count):
        layers = [regions, plot.format_level_line(final_weights, "dashed")]
        captions = ["These errors, the regions and the dashed line are of the weights you return."]
        if index < len(evaluated):
            layers.append(plot.format_level_line(evaluated[index], "solid"))
            captions.append(f"You passed w = {format_weights(evaluated[index])} to errorPer.")
        panel = plot.make_panel("Your pocket", predictions, *captions, background="\n".join(layers))
        columns.append([[panel, chart.make_panel(index)]])
    return columns


def animate(dataset: Dataset, context: Context) -> list[Animation]:
    plot = DecisionPlot(dataset.to_binary())
    queries = PerceptronImp.add_ones_column(plot.make_queries())
    updates = record_updates(plot.X_train, 2.0 * plot.y_train - 1)
    if len(updates) > MAX_UPDATES:
        outcome = f"The perceptron has not converged after the {MAX_UPDATES} updates shown."
    else:
        outcome = f"Training ends after update {len(updates)}."
    updates = updates[:MAX_UPDATES]
    charts = [
        make_chart("Error of the current weights", plot, [update.weights for update in updates]),
        make_chart("Error of the pocket's weights", plot, [update.pocket for update in updates]),
    ]
    student_columns = make_student_columns(plot, context, queries, len(updates))
    frames = []
    for index, (train_index, w, pocket) in enumerate(updates):
        predictions = predict_classes(queries, w)
        boundary = plot.format_level_line(w, "solid")
        captions = [f"w = {format_weights(w)}; the pocket has {format_weights(pocket)}."]
        if not boundary:
            captions.append("The decision boundary does not cross the plot.")
        regions = plot.format_regions(predictions, has_boundary=False)
        panel = plot.make_panel(
            "The perceptron after the update",
            predictions,
            *captions,
            background=regions + boundary + plot.format_level_line(pocket, "dashed"),
            foreground=plot.format_highlights(np.array([train_index]), svg.RING, "selected"),
        )
        columns = [[panel], [chart.make_panel(index) for chart in charts]]
        frames.append(Frame(f"update {index + 1}", columns + student_columns[index]))
    legend = [
        *plot.get_legend(),
        LegendEntry(svg.format_line_symbol("solid"), "current decision boundary"),
        LegendEntry(svg.format_line_symbol("dashed"), "the pocket's"),
        LegendEntry(svg.format_shape_symbol(svg.RING, "selected"), "sample of this update"),
    ]
    return [Animation(plot.dataset, frames, legend, [*plot.get_notes(), outcome])]


SCENE = Scene(
    "The pocket algorithm",
    "Each update moves the decision boundary towards classifying one misclassified sample "
    "correctly, and may misclassify others. Unless the classes are linearly separable, the "
    "perceptron never converges, but the training error of the weights in its pocket never rises. "
    "The weights apply to standardised features, with the intercept first. Read "
    "`pocket_algorithm` in `PerceptronImp.py`.",
    "update",
    "blobs",
    animate,
)
