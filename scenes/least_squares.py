"""The scene of ECE421's linear regression, on polynomial features."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from LinearRegressionImp import add_ones_column, fit_LinRegr, pred
from scenes import svg
from scenes.animation import Animation, Context, Frame, LegendEntry, Panel, Scene
from scenes.axes import Axis, make_count_axis, make_linear_axis
from scenes.charts import LineChart, describe_fit, make_series
from scenes.datasets import REGRESSION_DATASET, Dataset, Scores
from scenes.scatter_plot import ScatterPlot, pad_range
from toolkit.errors import InputError
from utils import Array, Scaler, compute_mean_and_std

MAX_DEGREE = 15
MAX_POWER = 1e150  # of a feature value, so that a prediction cannot overflow
MAX_AXIS_EXTENT = 5  # robust scales from the median, for a column with outliers
CURVE_RESOLUTION = 148


class Fit(NamedTuple):
    predictions: Array  # for the samples
    curve: Array  # the vertices, (n_vertices, 2)
    rmse: Scores


def make_axis(dataset: Dataset, column: int) -> Axis:
    """Return a linear axis that spans the column's values, except for distant outliers."""
    values = dataset.X[:, column]
    scaler = Scaler().fit(values[:, None])
    if scaler.outlier_columns_:
        values = values[np.abs(values - scaler.center_) <= MAX_AXIS_EXTENT * scaler.scale_]
    return make_linear_axis(dataset.source.feature_names[column], *pad_range(values.tolist()))


@np.errstate(over="ignore")  # such degrees are omitted
def make_polynomial_features(dataset: Dataset, curve_x: Array) -> list[Array]:
    """Return the columns x, x^2, ... for each degree: the samples' rows, then curve_x's."""
    mean, std = compute_mean_and_std(dataset.X[dataset.is_train, :1])
    x = (np.append(dataset.X[:, 0], curve_x) - mean) / std / 2  # mostly within -1 and 1
    matrices = [x[:, None] ** np.arange(1, degree + 1) for degree in range(1, MAX_DEGREE + 1)]
    matrices = [matrix for matrix in matrices if np.abs(matrix).max() <= MAX_POWER]
    if not matrices:
        name = dataset.source.feature_names[0]
        raise InputError(f"{name} has an outlier that is too large for least squares: remove it")
    return matrices


@np.errstate(all="ignore")  # an infinite error is drawn as outside the chart
def evaluate_fit(dataset: Dataset, features: Array, curve_x: Array, w: Array) -> Fit:
    predictions, curve_y = np.split(pred(add_ones_column(features), w), [len(dataset.X)])
    residuals = predictions - dataset.X[:, 1]

    def compute_rmse(mask: Array) -> float:  # hypot squares nothing, so it cannot overflow early
        return float(np.hypot.reduce(residuals[mask], initial=0) / np.sqrt(mask.sum()))

    rmse = Scores(compute_rmse(dataset.is_train), compute_rmse(dataset.is_test))
    return Fit(predictions, np.column_stack([curve_x, curve_y]), rmse)


def make_fit_panel(title: str, plot: ScatterPlot, fit: Fit) -> Panel:
    fitted_pixels = plot.axes.to_pixels(np.column_stack([plot.dataset.X[:, 0], fit.predictions]))
    segments = zip(plot.pixels.tolist(), fitted_pixels.tolist())
    residuals = svg.format_path(
        (f"M{x:.1f} {y:.1f}V{end:.1f}" for (x, y), (_, end) in segments), "residual"
    )
    curve = svg.format_path([svg.trace_polyline(plot.axes.to_pixels(fit.curve).tolist())], "solid")
    caption = f"Training RMSE {fit.rmse.train:.4g}, test RMSE {fit.rmse.test:.4g}."
    return Panel(title, plot.format(residuals + curve), [caption])


def make_chart(title: str, fits: Sequence[Fit]) -> LineChart:
    """The axis is scaled to the straight line's errors, which overfitting can far exceed."""
    errors = [fit.rmse for fit in fits]
    high = 1.6 * min(max(errors[0]), 3 * errors[0].train)
    y_axis = make_linear_axis("RMSE", 0, high if 0 < high < np.inf else 1)
    degrees = range(1, len(fits) + 1)
    x_axis = make_count_axis("degree", len(fits))
    return LineChart(title, x_axis, y_axis, degrees, make_series(errors))


def animate(dataset: Dataset, context: Context) -> list[Animation]:
    dataset = dataset.to_regression()
    plot = ScatterPlot(dataset, make_axis(dataset, 0), make_axis(dataset, 1))
    curve_x = np.linspace(plot.axes.x.low, plot.axes.x.high, CURVE_RESOLUTION)
    curve_x = np.union1d(curve_x, dataset.X[plot.is_inside, 0])  # every residual ends on the curve
    features = make_polynomial_features(dataset, curve_x)
    train_features = [matrix[np.flatnonzero(dataset.is_train)] for matrix in features]
    y_train = dataset.X[dataset.is_train, 1]

    def evaluate_fits(weights: Sequence[Array]) -> list[Fit]:
        return [evaluate_fit(dataset, matrix, curve_x, w) for matrix, w in zip(features, weights)]

    fits = evaluate_fits([fit_LinRegr(matrix, y_train) for matrix in train_features])
    chart = make_chart("Root mean squared error", fits)
    student_weights = context.solution.fit_least_squares(train_features, y_train)
    student_fits = evaluate_fits(student_weights or [])
    student_chart = make_chart("Your error", student_fits) if student_fits else None
    frames = []
    for index, fit in enumerate(fits):
        panel = make_fit_panel(f"A polynomial of degree {index + 1}", plot, fit)
        columns = [[panel], [chart.make_panel(index)]]
        if student_chart:
            student_panel = make_fit_panel("Your fit_LinRegr", plot, student_fits[index])
            columns[1].append(student_chart.make_panel(index))
            columns.append([student_panel])
        frames.append(Frame(f"degree {index + 1}", columns))
    legend = [
        *plot.get_legend(),
        LegendEntry(svg.format_line_symbol("solid"), "prediction"),
        LegendEntry(svg.format_line_symbol("residual"), "residual"),
    ]
    # Errors that the captions show as equal differ only by rounding, and support no conclusion.
    errors = [Scores(*(float(f"{value:.4g}") for value in fit.rmse)) for fit in fits]
    notes = [*plot.get_notes(), describe_fit([frame.label for frame in frames], errors)]
    if len(fits) < MAX_DEGREE:
        notes.append(f"Above degree {len(fits)}, an outlier's powers would overflow.")
    return [Animation(dataset, frames, legend, notes)]


SCENE = Scene(
    "Least squares",
    "With x, x², x³, … as its features, a linear model fits a polynomial. Too low a degree misses "
    "the trend (underfitting). Too high a degree follows the noise, so the training error falls "
    "while the test error rises (overfitting). Read `fit_LinRegr` in `LinearRegressionImp.py`.",
    "degree",
    REGRESSION_DATASET,
    animate,
)
