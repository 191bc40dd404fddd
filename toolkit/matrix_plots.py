"""Image grids and heat maps."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Sequence

import numpy as np

from toolkit.figures import Plot, escape_mathtext, shorten_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_TICK_LABELS = 30


def plot_image_grid(
    title: str, images: np.ndarray, captions: Sequence[str], column_count: int, width: float = 6.5
) -> Plot:
    """Plot greyscale `images`, (n, height, width), with high values dark; or RGB ones in 0..1."""
    row_count = max(1, math.ceil(len(images) / column_count))
    column_pitch = 1.1  # in image widths
    row_pitch = 1.35 if captions else 1.1

    def draw(axes: Axes) -> None:
        limits = {"vmin": images.min(), "vmax": images.max()} if len(images) else {}
        for index, image in enumerate(images):
            left = column_pitch * (index % column_count)
            top = row_pitch * (index // column_count)
            extent = (left, left + 1, top + 1, top)
            axes.imshow(image, "gray_r", extent=extent, interpolation="nearest", **limits)
            if captions:
                caption = escape_mathtext(captions[index])
                axes.text(left + 0.5, top + 1.04, caption, ha="center", va="top", size=8)
        axes.set_title(escape_mathtext(title))
        axes.set(xlim=(-0.1, column_pitch * column_count), ylim=(row_pitch * row_count, -0.1))
        axes.axis("off")

    return Plot(draw, height=0.7 + width * row_pitch * row_count / (column_pitch * column_count))


def plot_heat_map(
    title: str, values: np.ndarray, x_label: str, y_label: str, row_names: Sequence[str] = ()
) -> Plot:
    """Plot a matrix with positive values red and negative ones blue."""

    def draw(axes: Axes) -> None:
        limit = np.abs(values).max()
        image = axes.imshow(values, "RdBu_r", aspect="auto", vmin=-limit, vmax=limit)
        axes.figure.colorbar(image, ax=axes, fraction=0.04, pad=0.02)
        axes.set(title=escape_mathtext(title), xlabel=x_label, ylabel=y_label)
        axes.locator_params(integer=True)
        if 0 < len(row_names) <= MAX_TICK_LABELS:
            axes.set(yticks=range(len(row_names)), ylabel="")
            axes.set_yticklabels([shorten_label(name) for name in row_names], size=7)

    return Plot(draw, height=min(4.8, 1.3 + 0.2 * len(values)))
