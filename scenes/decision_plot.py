"""A classifier's decision regions, behind its samples.

The plot is drawn in the space of the models' inputs, with equal scales, and only its ticks are in
the original units. So a distance on the screen is proportional to the distance that k-NN computes,
and a linear decision boundary is straight.
"""

from __future__ import annotations

import numpy as np

from scenes import png, svg
from scenes.animation import LegendEntry, Panel
from scenes.axes import Axis, make_compressed_axis, make_linear_axis
from scenes.datasets import Dataset
from scenes.probes import Problem
from scenes.scatter_plot import PLOT_BOX, ScatterPlot, pad_range
from scenes.solution import STUDENT_RESOLUTION
from scenes.svg import Markup
from utils import Array, Scaler

RESOLUTION = 98  # grid cells along each axis
NO_PREDICTION = -1  # the class index where a model's output is NaN
MAX_COMPRESSED_VALUE = 4  # 27 robust scales. A sample beyond that is outside the plot.
MAX_STANDARD_SCORE = 6  # likewise, for a test sample beyond all the training samples

# Translucent, so that they suit both themes. The classes' colours are those of player.css.
CLASS_COLORS = ("1f8ad2", "e06a10", "009e73", "cc79a7", "d9a000", "8f7be8")
BOUNDARY_COLOR = "7d8796ff"
NO_PREDICTION_COLOR = "80808066"
REGION_ALPHA = "38"


class DecisionPlot(ScatterPlot):
    """Attributes:
    inputs: the standardised samples, (n_samples, 2).
    X_train, y_train: the standardised training samples, and their class indices.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.scaler = Scaler().fit(dataset.X[dataset.is_train])
        self.inputs = self.scaler.transform(dataset.X)
        self.X_train = self.inputs[dataset.is_train]
        self.y_train = dataset.y[dataset.is_train]
        self._is_varying = np.isfinite(self.scaler.scale_)  # a constant feature's input is always 0
        limits = np.array([self._find_limits(feature) for feature in (0, 1)])
        self._span = float(np.ptp(limits[self._is_varying], axis=1).max(initial=1))
        self._origin = limits.mean(axis=1) - self._span / 2  # the inputs at the bottom left
        super().__init__(dataset, self._make_axis(dataset, 0), self._make_axis(dataset, 1))
        self._rings = np.array([svg.trace_shape(xy, svg.RING) for xy in self.anchors.tolist()])
        colors = [CLASS_COLORS[label.marker_index] + REGION_ALPHA for label in dataset.classes]
        palette = [BOUNDARY_COLOR, NO_PREDICTION_COLOR, *colors]
        self._palette = np.array([list(bytes.fromhex(color)) for color in palette])

    def _find_limits(self, feature: int) -> tuple[float, float]:
        values = self.inputs[:, feature]
        if feature in self.scaler.outlier_columns_:
            max_value = MAX_COMPRESSED_VALUE
        else:
            max_value = max(MAX_STANDARD_SCORE, np.abs(self.X_train[:, feature]).max())
        return pad_range(values[np.abs(values) <= max_value].tolist())

    def _make_axis(self, dataset: Dataset, feature: int) -> Axis:
        name = dataset.source.feature_names[feature]
        if not self._is_varying[feature]:
            return make_linear_axis(name, *pad_range(dataset.X[:, feature].tolist()))
        center = float(self.scaler.center_[feature])
        scale = float(self.scaler.scale_[feature])
        low = float(self._origin[feature])
        high = low + self._span
        if feature in self.scaler.outlier_columns_:
            return make_compressed_axis(name, center, scale, low, high)
        return make_linear_axis(name, center + scale * low, center + scale * high)

    def make_grid_pixels(self, resolution: int) -> Array:
        """Return the coordinates of a square grid's cell centres, row by row from the top left."""
        centers = (np.arange(resolution) + 0.5) * PLOT_BOX.width / resolution
        x, y = np.meshgrid(PLOT_BOX.left + centers, PLOT_BOX.top + centers)
        return np.column_stack([x.ravel(), y.ravel()])

    def make_grid(self, resolution: int) -> Array:
        """Return the same cell centres, as a model's inputs."""
        offsets = self.make_grid_pixels(resolution) - [PLOT_BOX.left, PLOT_BOX.bottom]
        inputs = self._origin + offsets * [1, -1] * (self._span / PLOT_BOX.width)
        return inputs * self._is_varying

    def make_queries(self, resolution: int = RESOLUTION) -> Array:
        """Return the inputs whose predictions `make_panel` takes: the samples, then a grid."""
        return np.vstack([self.inputs, self.make_grid(resolution)])

    def make_panel(
        self,
        title: str,
        predictions: Array,
        *captions: str,
        background: Markup | None = None,
        foreground: Markup = "",
        attributes: str = "",
    ) -> Panel:
        """Return the plot with its errors circled. By default, it has the decision regions."""
        if background is None:
            background = self.format_regions(predictions)
        is_error = predictions[: len(self.inputs)] != self.dataset.y
        rings = svg.format_path(dict.fromkeys(self._rings[is_error].tolist()), "misclassified")
        errors = self.dataset.compute_error_rates(predictions)
        caption = f"Training error {errors.train:.1%}, test error {errors.test:.1%}."
        graphic = self.format(background, f"{rings}\n{foreground}", attributes)
        return Panel(title, graphic, [caption, *captions])

    def make_student_problem(self) -> Problem:
        return Problem(self.X_train, self.y_train, self.make_queries(STUDENT_RESOLUTION))

    def make_student_panel(self, title: str, predictions: Array, *captions: str) -> Panel:
        """Return the plot for a coarse grid, whose cells are too large to draw a boundary with."""
        regions = f'<g class="coarse">{self.format_regions(predictions, has_boundary=False)}</g>'
        return self.make_panel(title, predictions, *captions, background=regions)

    def format_regions(self, predictions: Array, has_boundary: bool = True) -> Markup:
        """Return an image of the predictions for the grid of `make_queries`."""
        cells = predictions[len(self.inputs) :]
        cells = cells.reshape(round(len(cells) ** 0.5), -1)
        indices = cells + 2  # into the palette
        if has_boundary:
            is_boundary = np.zeros(cells.shape, bool)
            is_boundary[1:] = cells[1:] != cells[:-1]
            is_boundary[:, 1:] |= cells[:, 1:] != cells[:, :-1]
            indices[is_boundary] = 0
        return png.format_image(indices, self._palette, PLOT_BOX)

    def format_level_line(self, w: Array, css_class: str, level: float = 0) -> Markup:
        """Return the line where w[0] + w[1:] . x equals `level`, or "" if it misses the plot."""
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
        inputs = (self._origin + self._span * corners) * self._is_varying
        scores = inputs @ w[1:] + (w[0] - level)
        pixels = corners * [PLOT_BOX.width, -PLOT_BOX.height] + [PLOT_BOX.left, PLOT_BOX.bottom]
        crossings = []
        for start in range(4):  # each edge of the plot
            if (scores[start] > 0) != (scores[start + 1] > 0):
                fraction = scores[start] / (scores[start] - scores[start + 1])
                crossings.append(pixels[start] + fraction * (pixels[start + 1] - pixels[start]))
        return svg.format_path([svg.trace_polyline(crossings)], css_class) if crossings else ""

    def format_highlights(self, train_indices: Array, shape: str, css_class: str) -> Markup:
        """Return `shape` around each of these training samples."""
        centers = self.anchors[self.dataset.is_train][train_indices].tolist()
        return svg.format_path((svg.trace_shape(center, shape) for center in centers), css_class)

    def get_legend(self) -> list[LegendEntry]:
        ring = svg.format_shape_symbol(svg.RING, "misclassified")
        return [*super().get_legend(), LegendEntry(ring, "misclassified")]
