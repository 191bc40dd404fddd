"""Line charts, and saving plots, with matplotlib."""

from __future__ import annotations

import contextlib
import functools
import io
import itertools
import os
from typing import TYPE_CHECKING, Callable, Mapping, NamedTuple, Sequence

import numpy as np

from toolkit.output_files import write_file
from toolkit.terminal import replace_unprintable

try:  # optional: fonts for the characters that matplotlib's default font lacks
    from toolkit import fonts
except ImportError:
    fonts = None  # type: ignore[assignment]

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

IMAGE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
FIGURE_WIDTH = 7  # inches


class Plot(NamedTuple):
    """A deferred plot on one Axes. Creating it does not import matplotlib."""

    draw: Callable[[Axes], None]
    height: float  # inches
    indent: float = 0.0  # extra left margin on a PDF page, in inches, for long tick labels


def escape_mathtext(text: str) -> str:
    """Escape `text` so that matplotlib does not parse $...$ as a formula."""
    return replace_unprintable(text).replace("$", r"\$")


def shorten_label(text: str, max_length: int = 22) -> str:
    """Return `text` escaped, with its middle elided if it is longer than `max_length`."""
    if len(text) > max_length:
        text = f"{text[: max_length // 2 - 1]}..{text[1 - max_length // 2 :]}"
    return escape_mathtext(text)


def plot_lines(
    title: str,
    x_label: str,
    y_label: str,
    series: Mapping[str, Sequence[float]],
    log_y: bool = False,
) -> Plot:
    """Plot each named series against 1, 2, 3, ..."""

    def draw(axes: Axes) -> None:
        from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

        line_styles = itertools.cycle(["-", "--", "-.", ":"])
        for (name, values), line_style in zip(series.items(), line_styles):
            steps = np.arange(1, len(values) + 1)
            marker = "o" if len(values) <= 30 else ""
            axes.plot(steps, values, line_style, marker=marker, label=name)
        axes.set(title=escape_mathtext(title), xlabel=x_label, ylabel=y_label)
        axes.locator_params("x", integer=True)
        if len(steps) <= 15:
            axes.set_xticks(steps)
        axes.ticklabel_format(useOffset=False)
        if log_y and min(min(values) for values in series.values()) > 0:
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
            axes.yaxis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.3)
        if len(series) > 1:
            axes.legend()

    return Plot(draw, height=3.2)


def create_figure(width: float, height: float) -> Figure:
    """Return an empty figure, sized in inches, whose canvas needs no display."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    return FigureCanvasAgg(Figure(figsize=(width, height))).figure


def save_plots(path: str, *plots: Plot) -> None:
    """Write the plots, stacked vertically, in the format of the path's suffix."""
    save_figure(_stack_plots(plots), path)


def save_figure(figure: Figure, path: str) -> None:
    image_format = os.path.splitext(path)[1][1:].lower()
    write_file(path, _render_figure(figure, image_format, dpi=120))


def draw_figure(plot: Plot) -> Figure:
    """Return the plot as a figure that is ready to save, and that Jupyter can display."""
    figure = _stack_plots([plot])
    render = functools.partial(_render_figure, figure, "png", dpi=100)
    render()  # sets its fonts and layout
    figure._repr_png_ = render  # type: ignore[attr-defined]
    return figure


def render_png(plot: Plot) -> bytes:
    return _render_figure(_stack_plots([plot]), "png", dpi=200)


def _stack_plots(plots: Sequence[Plot]) -> Figure:
    heights = [plot.height for plot in plots]
    figure = create_figure(FIGURE_WIDTH, sum(heights))
    grid = figure.add_gridspec(len(plots), 1, height_ratios=heights)
    for index, plot in enumerate(plots):
        plot.draw(figure.add_subplot(grid[index]))
    return figure


def _render_figure(figure: Figure, image_format: str, dpi: int) -> bytes:
    buffer = io.BytesIO()
    with fonts.ignore_glyph_warnings() if fonts else contextlib.nullcontext():
        if fonts:
            fonts.add_fallback_fonts(figure)
        figure.tight_layout()
        figure.savefig(buffer, format=image_format, dpi=dpi)
    return buffer.getvalue()
