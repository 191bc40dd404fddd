"""The scene of B551's k-nearest neighbours."""

from __future__ import annotations

import base64
from typing import Sequence

import numpy as np

from k_nearest_neighbors import KNearestNeighbors
from scenes.animation import Animation, Context, Frame, NeighborTable, Scene
from scenes.axes import make_log_axis
from scenes.charts import LineChart, describe_fit, make_error_chart
from scenes.datasets import Dataset
from scenes.decision_plot import DecisionPlot
from utils import Array

KS = (1, 3, 5, 7, 11, 17, 29, 49)
POINTER_RESOLUTION = 30  # of the grid of queries to which the pointer snaps


def make_neighbor_table(
    plot: DecisionPlot, model: KNearestNeighbors, ks: Sequence[int]
) -> NeighborTable:
    queries = plot.make_grid(POINTER_RESOLUTION)
    _, indices = model.kneighbors(queries)
    all_votes = []
    for votes in model._count_votes_each_k(queries, ks):
        values = votes.round(2).ravel().tolist()
        all_votes.append([int(value) if value.is_integer() else value for value in values])
    return NeighborTable(
        plot.make_grid_pixels(POINTER_RESOLUTION).round(1).tolist(),
        plot.pixels[plot.dataset.is_train].round(1).tolist(),
        # user_table.MAX_ROW_COUNT keeps the indices below 256.
        base64.b64encode(indices.astype(np.uint8).tobytes()).decode(),
        all_votes,
        ks,
        [plot.dataset.classes[index].name for index in model.classes_.tolist()],
    )


def animate(dataset: Dataset, context: Context) -> list[Animation]:
    plot = DecisionPlot(dataset)
    ks = [k for k in KS if k <= len(plot.X_train)]
    x_axis = make_log_axis("k", ks)

    def make_chart(title: str, predictions_by_k: Sequence[Array]) -> LineChart:
        errors = [dataset.compute_error_rates(predicted) for predicted in predictions_by_k]
        return make_error_chart(title, x_axis, ks, errors)

    model = KNearestNeighbors(ks[-1]).fit(plot.X_train, plot.y_train)
    predictions = list(model.predict_each_k(plot.make_queries(), ks))
    chart = make_chart("Error", predictions)
    student = context.solution.predict_neighbors(plot.make_student_problem(), ks)
    student_chart = make_chart("Your error", student.labels) if student else None
    frames = []
    for index, k in enumerate(ks):
        panel = plot.make_panel(
            f"The vote of the {k} nearest neighbours" if k > 1 else "The nearest neighbour",
            predictions[index],
            foreground='<g class="neighbors"></g>',
            attributes='class="queryable" tabindex="0"',
        )
        columns = [[panel], [chart.make_panel(index)]]
        if student and student_chart:
            columns[1].append(student_chart.make_panel(index))
            columns.append([plot.make_student_panel(student.title, student.labels[index])])
        frames.append(Frame(f"k = {k}", columns))

    errors = [dataset.compute_error_rates(predicted) for predicted in predictions]
    labels = [frame.label for frame in frames]
    notes = [*plot.get_notes(), describe_fit(labels[::-1], errors[::-1])]
    distinct_samples = np.unique(np.column_stack([plot.X_train, plot.y_train]), axis=0)
    if len(np.unique(plot.X_train, axis=0)) < len(distinct_samples):
        notes.append(
            "Training samples of different classes coincide, so even k = 1 has training errors. "
            "Samples that tie for the k-th distance share its vote."
        )
    neighbors = make_neighbor_table(plot, model, ks)
    return [Animation(dataset, frames, plot.get_legend(), notes, neighbors=neighbors)]


SCENE = Scene(
    "Nearest neighbours",
    "A query gets the majority class of its k nearest training samples. A small k follows single "
    "noisy samples (overfitting), and a large k smooths the decision boundary until it misses the "
    "classes' shapes (underfitting). The axes are scaled like the standardised features, so "
    "distances on the screen are the model's. Read `find_neighbors` and `predict` in "
    "`k_nearest_neighbors.py`.",
    "k",
    "moons",
    animate,
    "Point at the plot to see a query's neighbours, or focus it and use the arrow keys.",
)
