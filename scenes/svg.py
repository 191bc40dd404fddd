"""SVG elements. Their colours are in player.css, so that they follow the page's theme."""

from __future__ import annotations

from typing import Iterable, NamedTuple, Sequence

from toolkit.web_page import format_element

# HTML or SVG. The page stores each distinct line once, so a layer that many frames share should be
# on a line of its own.
Markup = str

WIDTH = 360  # of a panel's viewBox

# Path data, relative to a shape's centre. Each class has a marker, so that colour is not essential.
MARKERS = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m0-5l4.6 8h-9.2z",
    "m-3.5-3.5h7v7h-7z",
    "m0-5l5 5l-5 5l-5-5z",
    "m0 5l4.6-8h-9.2z",
    "m5 0l-8 4.6v-9.2z",
)
RING = "m0-8a8 8 0 1 0 .01 0"
SQUARE = "m-7-7h14v14h-14z"


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def overlaps(self, other: Box) -> bool:
        is_apart_in_x = self.right <= other.left or other.right <= self.left
        is_apart_in_y = self.bottom <= other.top or other.bottom <= self.top
        return not (is_apart_in_x or is_apart_in_y)

    def format_attributes(self) -> str:
        return 'x="{:.5g}" y="{:.5g}" width="{:.5g}" height="{:.5g}"'.format(*self)


def format_svg(
    layers: Sequence[Markup], height: float, label: str, attributes: str = "", width: float = WIDTH
) -> Markup:
    """Return a panel's graphic. `label` describes it to a screen reader."""
    start_tag = f'<svg viewBox="0 0 {width:.0f} {height:.0f}" role="img" {attributes}>'
    return "\n".join([start_tag + format_element("desc", label), *layers, "</svg>"])


def clip_to_box(content: Markup, box: Box) -> Markup:
    view_box = " ".join(f"{value:g}" for value in box)
    return f'<svg {box.format_attributes()} viewBox="{view_box}">\n{content}\n</svg>'


def format_text(x: float, y: float, text: str, css_class: str) -> Markup:
    return format_element("text", text, f' x="{x:.1f}" y="{y:.1f}" class="{css_class}"')


def format_rectangle(box: Box, css_class: str, attributes: str = "") -> Markup:
    return f'<rect {box.format_attributes()} class="{css_class}" {attributes}/>'


def format_path(subpaths: Iterable[str], css_class: str) -> Markup:
    return f'<path class="{css_class}" d="{"".join(subpaths)}"/>'


def trace_polyline(vertices: Iterable[Sequence[float]]) -> str:
    """Return path data that connects the vertices."""
    return "M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in vertices)


def trace_shape(center: Sequence[float], shape: str) -> str:
    """Return path data for `shape`, such as RING, at `center`."""
    return f"M{center[0]:.1f} {center[1]:.1f}{shape}"


def format_arrow(tip: Sequence[float], angle: float, css_class: str) -> Markup:
    """Return the arrow that marks a value beyond an axis. An `angle` of 0 degrees points right."""
    transform = f"translate({tip[0]:.1f} {tip[1]:.1f}) rotate({angle:.0f})"
    return f'<path class="arrow {css_class}" transform="{transform}" d="M-13 0H0M-5-4L0 0L-5 4"/>'


def format_line_symbol(css_class: str) -> Markup:
    """Return a line for a legend."""
    return format_path(["M-11 0h22"], css_class)


def format_shape_symbol(shape: str, css_class: str) -> Markup:
    """Return a shape for a legend."""
    return format_path([f"M0 0{shape}"], css_class)
