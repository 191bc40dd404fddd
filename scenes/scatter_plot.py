"""A data set's samples on a pair of axes. A marker is only ever drawn at its true position."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import NamedTuple, Sequence

from scenes import svg
from scenes.animation import LegendEntry
from scenes.axes import Axes, Axis
from scenes.datasets import Dataset
from scenes.svg import MARKERS, Box, Markup
from toolkit.terminal import format_list

PLOT_BOX = Box(56, 6, 294, 294)
PADDING = 0.07  # of the samples' range, on each side
MIN_LABELLED_COUNT = 5  # of the samples at one position


class Symbol(NamedTuple):
    """A marker on the screen, which represents all the samples that are equal in these fields."""

    x: float
    y: float
    marker_index: int


class CountLabel(NamedTuple):
    box: Box
    total: int
    markup: Markup


class ScatterPlot:
    """The samples and the axes, which are the same in every frame of an animation.

    Attributes:
        pixels: each sample's coordinates, (n_samples, 2), which may be outside the plot.
        anchors: the same, or else the position of the sample's arrow on the plot's edge.
        is_inside: whether each sample is within the plot.
    """

    def __init__(self, dataset: Dataset, x_axis: Axis, y_axis: Axis) -> None:
        self.dataset = dataset
        self.axes = Axes(x_axis, y_axis, PLOT_BOX)
        self.pixels = self.axes.to_pixels(dataset.X)
        self.anchors = self.axes.clip_pixels(self.pixels)
        self.is_inside = self.axes.is_inside(self.pixels)
        marker_of_class = [label.marker_index for label in dataset.classes] or [0]
        self._symbol_counts: Counter[Symbol] = Counter()
        filled_symbols = set()
        arrows = []
        for row, (x, y) in enumerate(self.pixels.round(1).tolist()):
            marker_index = marker_of_class[dataset.y[row]]
            if self.is_inside[row]:
                symbol = Symbol(x, y, marker_index)
                self._symbol_counts[symbol] += 1
                if not dataset.is_test[row]:
                    filled_symbols.add(symbol)
            else:
                arrows.append(self.axes.format_arrow(self.pixels[row], f"class{marker_index}"))
        self._labels = _select_labels(_make_count_labels(self._symbol_counts))
        markers = _format_markers(self._symbol_counts, filled_symbols)
        self._static_layer = self.axes.format() + markers + "".join(dict.fromkeys(arrows))

    def format(self, background: Markup, foreground: Markup = "", attributes: str = "") -> Markup:
        """Return the samples between two layers. Only `background` is clipped to the plot."""
        layers = [
            svg.clip_to_box(background, PLOT_BOX),
            self._static_layer,
            foreground,
            "".join(label.markup for label in self._labels),
        ]
        description = f"A scatter plot of {self.dataset.source.name}"
        return svg.format_svg(layers, PLOT_BOX.bottom + 39, description, attributes)

    def get_legend(self) -> list[LegendEntry]:
        entries = []
        for name, index in self.dataset.classes:
            symbol = svg.format_shape_symbol(MARKERS[index], f"sample class{index}")
            entries.append(LegendEntry(symbol, name))
        color = "neutral" if self.dataset.classes else "class0"
        for css_class, label in (("sample", "filled: training"), ("sample hollow", "hollow: test")):
            symbol = svg.format_shape_symbol(MARKERS[0], f"{css_class} {color}")
            entries.append(LegendEntry(symbol, label))
        return entries

    def get_notes(self) -> list[str]:
        """Return the explanations of the arrows and the enlarged markers, if there are any."""
        notes = []
        outside = [f"({x:.15g}, {y:.15g})" for x, y in self.dataset.X[~self.is_inside].tolist()]
        if outside:
            notes.append(f"An arrow marks a sample outside the plot: {format_list(outside, 4)}.")
        if max(self._symbol_counts.values(), default=1) > 1:
            notes.append(
                "A larger marker represents several samples at one position, and is filled if any "
                "is a training sample."
            )
        if self._labels:
            minimum = min(label.total for label in self._labels)
            notes.append(f"Where {minimum} or more coincide, their count is above them.")
        return notes


def _get_marker_scale(count: int) -> float:
    return count**0.28  # so that even 300 samples cover only a seventh of the plot's width


def _format_markers(symbol_counts: Counter[Symbol], filled_symbols: set[Symbol]) -> Markup:
    """Draw the largest markers first, so that they hide no others."""
    enlarged = []
    shapes_by_style = defaultdict(list)
    for symbol, count in symbol_counts.most_common():
        x, y, index = symbol
        style = "sample" if symbol in filled_symbols else "sample hollow"
        css_class = f"{style} class{index}"
        if count == 1:
            shapes_by_style[css_class].append(svg.trace_shape((x, y), MARKERS[index]))
        else:
            transform = f"translate({x} {y}) scale({_get_marker_scale(count):.2f})"
            marker = svg.format_shape_symbol(MARKERS[index], css_class)
            enlarged.append(f'<g transform="{transform}">{marker}</g>')
    paths = [svg.format_path(shapes, css_class) for css_class, shapes in shapes_by_style.items()]
    return "".join(enlarged + paths)


def _make_count_labels(symbol_counts: Counter[Symbol]) -> list[CountLabel]:
    """Return a label for each position, with its number of samples."""
    counts_by_position = defaultdict(list)
    for symbol, count in symbol_counts.items():
        counts_by_position[symbol.x, symbol.y].append(count)
    labels = []
    for (x, y), counts in counts_by_position.items():
        text = str(sum(counts))
        baseline = max(y - 3 - 5 * _get_marker_scale(max(counts)), 9)
        box = Box(x - 4 * len(text), baseline - 10, 8 * len(text), 10)
        markup = svg.format_text(x, baseline, text, "count middle halo")
        labels.append(CountLabel(box, sum(counts), markup))
    return labels


def _select_labels(labels: Sequence[CountLabel]) -> list[CountLabel]:
    """Return those of the largest totals, down to the first total at which two would overlap."""
    selected: list[CountLabel] = []
    for label in sorted(labels, key=lambda label: -label.total):
        is_overlapping = any(label.box.overlaps(other.box) for other in selected)
        if is_overlapping or label.total < MIN_LABELLED_COUNT:
            return [other for other in selected if other.total > label.total]
        selected.append(label)
    return selected


def pad_range(values: Sequence[float]) -> tuple[float, float]:
    """Return limits that enclose `values` with some padding, even if they are all equal."""
    low = min(values)
    high = max(values)
    is_constant = high - low <= 1e-14 * abs(high)
    padding = max(1, abs(high) / 10) if is_constant else PADDING * (high - low)
    return low - padding, high + padding
