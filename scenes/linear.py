"""The scene of CS589's linear SVM and logistic regression."""

from __future__ import annotations

import numpy as np

from linear_classifier import LinearClassifier
from scenes import svg
from scenes.animation import Animation, Context, Frame, LegendEntry, Panel, Scene
from scenes.axes import make_log_axis
from scenes.charts import make_error_chart
from scenes.datasets import Dataset
from scenes.decision_plot import DecisionPlot
from utils import Array

ALPHAS = (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
MODEL_NAMES = {"hinge": "Linear SVM", "logistic": "Logistic regression"}  # by loss
MIN_NORM = 1e-3  # a smaller w is 0 but for the solver's error, so its direction means nothing


def make_model_panel(
    loss: str, plot: DecisionPlot, model: LinearClassifier, predictions: Array
) -> Panel:
    w = np.append(model.intercept_, model.coef_)
    norm = float(np.linalg.norm(w[1:]))
    boundary = plot.format_level_line(w, "solid")
    background = plot.format_regions(predictions, has_boundary=False) + boundary
    if norm > MIN_NORM:
        background += "".join(plot.format_level_line(w, "dashed", level) for level in (-1, 1))
    captions = [f"‖w‖ = {norm:.3f}."]
    if loss == "hinge":
        margins = model.decision_function(plot.X_train) * (2 * plot.y_train - 1)
        support_indices = np.flatnonzero(margins <= 1)
        background += plot.format_highlights(support_indices, svg.SQUARE, "support-vector")
        captions.append(f"Support vectors marked: {len(support_indices)}.")
    if not boundary:
        captions.append("The decision boundary does not cross the plot.")
    title = f"{MODEL_NAMES[loss]}: {loss} loss"
    return plot.make_panel(title, predictions, *captions, background=background)


def animate(dataset: Dataset, context: Context) -> list[Animation]:
    plot = DecisionPlot(dataset.to_binary())
    queries = plot.make_queries()
    x_axis = make_log_axis("alpha", (0.0001, 0.001, 0.01, 0.1, 1, 10))
    panels = []
    charts = []
    for loss, name in MODEL_NAMES.items():
        models = [LinearClassifier(loss, alpha).fit(plot.X_train, plot.y_train) for alpha in ALPHAS]
        predictions = [model.predict(queries) for model in models]
        panels.append([make_model_panel(loss, plot, *pair) for pair in zip(models, predictions)])
        errors = [plot.dataset.compute_error_rates(predicted) for predicted in predictions]
        charts.append(make_error_chart(f"{name}: error", x_axis, ALPHAS, errors))
    frames = []
    for index, alpha in enumerate(ALPHAS):
        columns = [[model_panels[index]] for model_panels in panels]
        columns.append([chart.make_panel(index) for chart in charts])
        frames.append(Frame(f"alpha = {alpha:g}", columns))
    legend = [
        *plot.get_legend(),
        LegendEntry(svg.format_line_symbol("solid"), "decision boundary"),
        LegendEntry(svg.format_line_symbol("dashed"), "scores of ±1: the SVM's margin"),
        LegendEntry(svg.format_shape_symbol(svg.SQUARE, "support-vector"), "support vector"),
    ]
    return [Animation(plot.dataset, frames, legend, plot.get_notes())]


SCENE = Scene(
    "Linear classifiers",
    "alpha is the strength of the L2 regularisation. A larger alpha shrinks the weights w, which "
    "widens the margin, 2 / ‖w‖. The SVM depends only on its support vectors: the training samples "
    "on their class's dashed line or on its wrong side. (The solver is approximate, so it may "
    "leave a few just beyond the line, unmarked.) In logistic regression, every sample "
    "contributes. Read `hinge_loss` and `objective` in `linear_classifier.py`.",
    "alpha",
    "blobs",
    animate,
)
