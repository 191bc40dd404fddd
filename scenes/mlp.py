"""The scene of B551's multilayer perceptron, at several learning rates."""

from __future__ import annotations

import math
from typing import NamedTuple, Sequence

import numpy as np

from multilayer_perceptron import MultilayerPerceptron
from scenes import png, svg
from scenes.animation import Animation, Context, Frame, NetworkOptions, Panel, Scene
from scenes.axes import make_log_axis
from scenes.charts import LineChart, Series, make_error_chart
from scenes.datasets import Dataset
from scenes.decision_plot import NO_PREDICTION, DecisionPlot
from scenes.svg import Box
from toolkit.errors import InputError
from utils import Array

LEARNING_RATES = (0.01, 0.1, 1, 30)
ITERATIONS = (0, 1, 3, 6, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200, 300, 500)
ITERATION_AXIS = make_log_axis("iteration", (0, 3, 10, 30, 100, 500), shift=1)
LOSS_EXPONENT_RANGE = (-4, 6)  # the widest extent of the loss axis, in powers of 10
MAX_DRAWN_UNITS = 9
UNIT_RESOLUTION = 22
UNIT_PALETTE = np.linspace([25, 45, 105], [255, 245, 205], 32)


class Snapshot(NamedTuple):
    predictions: Array  # for the plot's queries
    activations: Array  # of each hidden unit, on a coarse grid


class TrainingRun(NamedTuple):
    snapshots: Sequence[Snapshot]  # for each of ITERATIONS
    losses: Sequence[float]  # on the training samples, after 0, 1, 2, ... iterations
    has_diverged: bool


class RecordingPerceptron(MultilayerPerceptron):
    """Records its training logits before every step, and a snapshot at each of ITERATIONS."""

    standardize = False  # the plot's inputs are standardised already

    def start_recording(self, plot: DecisionPlot) -> None:
        self.snapshots: list[Snapshot] = []
        self.logit_history: list[Array] = []
        self._queries = np.ascontiguousarray(plot.make_queries().T)
        self._unit_grid = plot.make_grid(UNIT_RESOLUTION).T
        output_activation = self._output_activation

        def record_logits(x: Array, derivative: bool = False) -> Array:
            self._latest_logits = x
            return output_activation(x)

        self._output_activation = record_logits

    def _backward(self, x: Array, z: Array, h: Array, p: Array, targets: Array) -> list[Array]:
        iteration = len(self.logit_history)
        self.logit_history.append(self._latest_logits)
        if iteration in ITERATIONS:
            _, _, probabilities = self._forward(self._queries)
            predictions = self.classes_[probabilities.argmax(axis=1)]
            predictions[np.isnan(probabilities).any(axis=1)] = NO_PREDICTION
            _, activations, _ = self._forward(self._unit_grid)
            self.snapshots.append(Snapshot(predictions, activations))
        return super()._backward(x, z, h, p, targets)


@np.errstate(all="ignore")  # the logits of a diverged run may be inf or NaN
def compute_losses(logit_history: Array, class_indices: Array) -> list[float]:
    """Return the mean cross-entropy of each (n_samples, n_classes) matrix of logits.

    `utils.cross_entropy` takes probabilities and clips them, which caps a diverged run's loss.
    """
    rows = np.arange(len(class_indices))
    label_logits: Array = logit_history[:, rows, class_indices]
    relative_logits = logit_history - label_logits[:, :, None]
    losses: Array = np.logaddexp.reduce(relative_logits, axis=2)
    return losses.mean(axis=1).tolist()


def train_network(plot: DecisionPlot, context: Context, learning_rate: float) -> TrainingRun:
    network = context.network
    step_count = ITERATIONS[-1] + 1  # a snapshot precedes a step
    model = RecordingPerceptron(network.n_hidden, network.activation, step_count, learning_rate)
    model.seed = context.seed
    model.start_recording(plot)
    has_diverged = False
    try:
        model.fit(plot.X_train, plot.y_train)
    except InputError:
        if len(model.logit_history) < step_count:  # only divergence is reported after the last step
            raise
        has_diverged = True
    _, class_indices = np.unique(plot.y_train, return_inverse=True)
    losses = compute_losses(np.array(model.logit_history), class_indices)
    return TrainingRun(model.snapshots, losses, has_diverged)


def make_loss_chart(losses: Sequence[float]) -> LineChart:
    exponents = np.clip([math.log10(loss) for loss in losses if loss > 0], *LOSS_EXPONENT_RANGE)
    low = math.floor(exponents.min(initial=-1))
    high = math.ceil(exponents.max(initial=0))
    step = math.ceil((high - low) / 5)
    tick_values = [float(f"1e{exponent}") for exponent in range(low, high + step, step)]
    y_axis = make_log_axis("loss", tick_values)
    series = [Series("training", "training", losses)]
    return LineChart("Cross-entropy loss", ITERATION_AXIS, y_axis, range(len(losses)), series)


def make_units_panel(activations: Array, network: NetworkOptions) -> Panel:
    """Draw each hidden unit's activation over the area of the scatter plot, three to a row."""
    title = f"The hidden units: {network.activation}"
    drawn = activations[:MAX_DRAWN_UNITS].reshape(-1, UNIT_RESOLUTION, UNIT_RESOLUTION)
    low = float(drawn.min())
    high = float(drawn.max())
    if not math.isfinite(high - low):
        return Panel(title, "", ["The activations have overflowed."])
    shades = np.rint((drawn - low) / (high - low or 1) * (len(UNIT_PALETTE) - 1))
    # One image holds all the tiles. Each has a border of one cell, which the mask covers.
    row_count = math.ceil(len(drawn) / 3)
    tiles = np.pad(shades, ((0, 3 * row_count - len(drawn)), (1, 1), (1, 1)), "edge")
    image = np.vstack([np.hstack(list(tiles[3 * row : 3 * row + 3])) for row in range(row_count)])
    pitch = svg.WIDTH / 3
    border = pitch / (UNIT_RESOLUTION + 2)
    size = pitch - 2 * border
    box = Box(0, 0, svg.WIDTH, pitch * row_count)
    mask = [f"M-1-1H{box.right + 1:g}V{box.bottom + 1:g}H-1z"]
    overlay = []
    for unit in range(len(drawn)):
        row, column = divmod(unit, 3)
        tile = Box(pitch * column + border, pitch * row + border, size, size)
        mask.append(f"M{tile.left:g} {tile.top:g}v{size:g}h{size:g}v{-size:g}z")
        overlay.append(svg.format_rectangle(tile, "frame"))
        overlay.append(svg.format_text(tile.left + 5, tile.top + 15, str(unit + 1), "halo"))
    layers = [
        png.format_image(image, UNIT_PALETTE, box),
        svg.format_path(mask, "mask") + "".join(overlay),
    ]
    captions = [
        f"Each unit's activation over the plot, from {low:.3g} (dark) to {high:.3g} (light)."
    ]
    if len(drawn) < len(activations):
        captions.append(f"These are the first {len(drawn)} of {len(activations)} units.")
    return Panel(title, svg.format_svg(layers, box.height, title), captions)


def make_student_columns(plot: DecisionPlot, context: Context) -> list[list[list[Panel]]]:
    """Return each frame's columns for the student's code: one, or none without such code."""
    iterations = [max(iteration, 1) for iteration in ITERATIONS]  # `fit` may require one
    network = context.network
    problem = plot.make_student_problem()
    student = context.solution.train_network(
        problem, network.n_hidden, network.activation, iterations
    )
    if not student:
        return [[]] * len(ITERATIONS)
    errors = [plot.dataset.compute_error_rates(labels) for labels in student.labels]
    chart = make_error_chart("Your error", ITERATION_AXIS, iterations, errors)
    columns = []
    for index, iteration in enumerate(iterations):
        caption = f"After iteration {iteration}. {student.description}"
        panel = plot.make_student_panel(student.title, student.labels[index], caption)
        columns.append([[panel, chart.make_panel(index)]])
    return columns


def choose_learning_rates(requested: float) -> list[float]:
    """Return LEARNING_RATES, with `requested` in place of the nearest one on a log scale."""
    nearest = min(LEARNING_RATES, key=lambda rate: abs(math.log(rate) - math.log(requested)))
    return [requested if rate == nearest else rate for rate in LEARNING_RATES]


def animate(dataset: Dataset, context: Context) -> list[Animation]:
    plot = DecisionPlot(dataset)
    runs = {
        learning_rate: train_network(plot, context, learning_rate)
        for learning_rate in choose_learning_rates(context.network.learning_rate)
    }
    student_columns = make_student_columns(plot, context)
    animations = []
    for learning_rate, run in runs.items():
        errors = [dataset.compute_error_rates(snapshot.predictions) for snapshot in run.snapshots]
        error_chart = make_error_chart("Error", ITERATION_AXIS, ITERATIONS, errors)
        loss_chart = make_loss_chart(run.losses)
        frames = []
        for index, (predictions, activations) in enumerate(run.snapshots):
            iteration = ITERATIONS[index]
            loss = run.losses[iteration]
            captions = [
                f"Training loss {loss:.4g}." if math.isfinite(loss) else "The loss has overflowed."
            ]
            if NO_PREDICTION in predictions:
                captions.append("In the grey area the outputs are NaN, which counts as an error.")
            columns = [
                [plot.make_panel(f"Learning rate {learning_rate:g}", predictions, *captions)],
                [make_units_panel(activations, context.network)],
                [loss_chart.make_panel(iteration), error_chart.make_panel(index)],
            ]
            frames.append(Frame(f"iteration {iteration}", columns + student_columns[index]))
        notes = plot.get_notes()
        if run.has_diverged:
            notes.append("At this learning rate training diverges, and fit raises an error.")
        animations.append(Animation(dataset, frames, plot.get_legend(), notes, learning_rate))
    return animations


SCENE = Scene(
    "A multilayer perceptron",
    "Each hidden unit applies its activation function to one linear function of the features, and "
    "the output layer combines the units into a decision boundary. With too low a learning rate, "
    "the loss falls slowly. With too high a rate, the steps overshoot and the loss oscillates or "
    "grows. Read `fit` and `_backward` in `multilayer_perceptron.py`.",
    "iteration",
    "circles",
    animate,
)
