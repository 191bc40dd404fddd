"""Line charts of a metric against the slider's value."""

from __future__ import annotations

import math
from typing import NamedTuple, Sequence

import numpy as np

from scenes import svg
from scenes.animation import Panel
from scenes.axes import Axes, Axis, make_percent_axis
from scenes.datasets import Scores
from scenes.svg import Box, Markup
from utils import Array

CHART_BOX = Box(56, 24, 294, 120)
ARROW_SPACING = 10  # pixels
DOT = "m0-3.5a3.5 3.5 0 1 0 .01 0"


class Series(NamedTuple):
    label: str
    css_class: str
    values: Sequence[float]  # for each x. NaN is not drawn.


class LineChart:
    """A value beyond the y axis is drawn as an arrow at the edge, and never as a point."""

    def __init__(
        self, title: str, x_axis: Axis, y_axis: Axis, x: Sequence[float], series: Sequence[Series]
    ) -> None:
        self._title = title
        self._axes = Axes(x_axis, y_axis, CHART_BOX)
        self._pixels = [self._axes.to_pixels(np.column_stack([x, s.values])) for s in series]
        self._is_inside = [self._axes.is_inside(pixels) for pixels in self._pixels]
        self._has_arrows = False
        parts = [self._axes.format()]
        for index, (label, css_class, _) in enumerate(series):
            left = CHART_BOX.left + 110 * index
            parts.append(svg.format_path([f"M{left} 10h26"], css_class))
            parts.append(svg.format_text(left + 32, 14, label, "small"))
            parts.append(self._format_curve(self._pixels[index], css_class))
        self._static_layer = "".join(parts).replace("\n", "")

    def _format_curve(self, pixels: Array, css_class: str) -> Markup:
        pixels = pixels[~np.isnan(pixels[:, 1])]
        if len(pixels) == 0:
            return ""
        curve = svg.format_path([svg.trace_polyline(pixels.tolist())], f"curve {css_class}")
        parts = [svg.clip_to_box(curve, CHART_BOX)]
        previous_x = -math.inf
        for pixel in pixels[~self._axes.is_inside(pixels)]:
            if pixel[0] >= previous_x + ARROW_SPACING:
                parts.append(self._axes.format_arrow(pixel, css_class))
                previous_x = pixel[0]
                self._has_arrows = True
        return "".join(parts)

    def make_panel(self, index: int, *captions: str) -> Panel:
        """Return the chart with a cursor at x[index], unless x is shorter than that."""
        cursor = []
        if index < len(self._pixels[0]):
            cursor.append(f"M{self._pixels[0][index, 0]:.1f} {CHART_BOX.top}v{CHART_BOX.height}")
            for pixels, is_inside in zip(self._pixels, self._is_inside):
                if is_inside[index]:
                    cursor.append(svg.trace_shape(pixels[index].tolist(), DOT))
        layers = [self._static_layer, svg.format_path(cursor, "cursor")]
        graphic = svg.format_svg(layers, CHART_BOX.bottom + 39, self._title, 'class="chart"')
        if self._has_arrows:
            captions = (*captions, "An arrow marks a value outside the chart.")
        return Panel(self._title, graphic, captions)


def make_series(scores: Sequence[Scores]) -> list[Series]:
    return [
        Series("training", "training", [score.train for score in scores]),
        Series("test", "test", [score.test for score in scores]),
    ]


def make_error_chart(
    title: str, x_axis: Axis, x: Sequence[float], errors: Sequence[Scores]
) -> LineChart:
    """Return a chart of the training and test error rates."""
    y_axis = make_percent_axis("error rate", max(0.1, 1.08 * max(map(max, errors))))
    return LineChart(title, x_axis, y_axis, x, make_series(errors))


def describe_fit(labels: Sequence[str], errors: Sequence[Scores]) -> str:
    """Say where these errors show under- or overfitting. The least flexible model is first."""
    best_index = min(range(len(errors)), key=lambda index: errors[index].test)
    best = errors[best_index]
    if all(error.test == best.test for error in errors):
        return "The test error is the same in every frame."
    sentences = [f"The test error is lowest at {labels[best_index]}."]
    if errors[0].train > best.train and errors[0].test > best.test:
        sentences.append(f"At {labels[0]}, both errors are higher: underfitting.")
    if errors[-1].train < best.train and errors[-1].test > best.test:
        sentences.append(
            f"At {labels[-1]}, the training error is lower but the test error higher: overfitting."
        )
    return " ".join(sentences)
