"""Axes: the mapping from values to pixels, and ticks whose labels are exact and distinct."""

from __future__ import annotations

import math
from decimal import Decimal
from typing import Callable, NamedTuple, Sequence

import numpy as np

from scenes import svg
from scenes.svg import Box, Markup
from utils import Array, compress_tails

MAX_TICK_LENGTH = 6  # characters
MAX_LABEL_LENGTH = 44  # characters
MAX_OVERSHOOT = 1000  # axis lengths. Browsers draw much larger coordinates incorrectly.


class Tick(NamedTuple):
    value: float
    label: str


class Axis(NamedTuple):
    label: str
    low: float  # of the transformed values
    high: float
    ticks: Sequence[Tick]
    transform: Callable[[Array], Array] = np.asarray  # an increasing function

    @np.errstate(all="ignore")  # log(0) and overflows give infinities, which are clipped
    def to_fractions(self, values: Array) -> Array:
        """Return positions along the axis, which extends from 0 to 1."""
        fractions = (self.transform(values) - self.low) / (self.high - self.low)
        return np.clip(fractions, -MAX_OVERSHOOT, MAX_OVERSHOOT)


def make_linear_axis(name: str, low: float, high: float) -> Axis:
    label, ticks = _label_ticks(name, _find_linear_ticks(low, high))
    return Axis(label, low, high, ticks)


def make_percent_axis(name: str, high: float) -> Axis:
    ticks = [Tick(float(value), f"{value:.0%}") for value in _find_linear_ticks(0, high)]
    return Axis(name, 0, high, ticks)


def make_count_axis(name: str, high: int) -> Axis:
    """Return a linear axis for the integers from 1 to `high`."""
    values = [1, *(int(tick) for tick in _find_linear_ticks(0, max(high, 5)) if 1 < tick <= high)]
    margin = 0.04 * high
    return Axis(name, 1 - margin, high + margin, [Tick(value, str(value)) for value in values])


def make_log_axis(name: str, tick_values: Sequence[float], shift: float = 0) -> Axis:
    """Return an axis of log(value + shift) that spans the ticks. A `shift` of 1 admits 0."""

    def transform(values: Array) -> Array:
        return np.log(values + shift)

    low = math.log(tick_values[0] + shift)
    high = math.log(tick_values[-1] + shift)
    margin = 0.04 * (high - low)
    ticks = [Tick(value, _format_decimal(Decimal(str(value)))) for value in tick_values]
    return Axis(f"{name} (log scale)", low - margin, high + margin, ticks, transform)


def make_compressed_axis(name: str, center: float, scale: float, low: float, high: float) -> Axis:
    """Return an axis that is linear in `utils.Scaler`'s output, from `low` to `high`."""

    def transform(values: Array) -> Array:
        return compress_tails((values - center) / scale)

    values = []
    for fraction in (0.1, 0.3, 0.5, 0.7, 0.9):
        interval = low + (high - low) * np.array([fraction - 0.035, fraction + 0.035])
        start, end = (center + scale * np.sinh(interval)).tolist()
        values.append(_find_roundest_number(start, end))
    label, ticks = _label_ticks(name, values, " (arcsinh scale)")
    return Axis(label, low, high, ticks, transform)


def _find_linear_ticks(low: float, high: float) -> list[Decimal]:
    """Return the multiples of a round step in this range: at most six."""
    unit = Decimal(10) ** math.floor(math.log10((high - low) / 5))
    step = next(m * unit for m in (1, 2, 5, 10) if (high - low) / float(m * unit) <= 5.5)
    first = math.ceil(Decimal(low) / step)
    last = math.floor(Decimal(high) / step)
    return [step * index for index in range(first, last + 1)]


def _find_roundest_number(low: float, high: float) -> Decimal:
    """Return a number in this range with as few significant digits as possible."""
    unit = Decimal(10) ** (Decimal(max(abs(low), abs(high))).adjusted() + 1)
    while True:
        for step in (unit, unit / 2):
            multiple = step * math.ceil(Decimal(str(low)) / step)
            if multiple <= Decimal(str(high)):
                return multiple
        unit /= 10


def _label_ticks(name: str, values: Sequence[Decimal], suffix: str = "") -> tuple[str, list[Tick]]:
    """Return the axis label and the ticks. Long tick labels are shifted or divided to fit."""
    magnitude = Decimal(10) ** (values[-1] - values[0]).adjusted()
    common_part = 10 * magnitude * math.floor(values[0] / (10 * magnitude))
    for offset, unit in ((0, 1), (0, magnitude), (common_part, 1), (common_part, magnitude)):
        labels = [_format_decimal((value - offset) / Decimal(unit)) for value in values]
        if max(map(len, labels)) <= MAX_TICK_LENGTH:
            break
    if unit != 1:
        suffix = f", in units of {_format_decimal(Decimal(unit))}{suffix}"
    if offset:
        suffix = (
            f" {'−' if offset > 0 else '+'} {_format_decimal(Decimal(offset).copy_abs())}{suffix}"
        )
    max_length = max(MAX_LABEL_LENGTH - len(suffix), 8)
    if len(name) > max_length:
        name = name[: max_length - 1] + "…"
    return name + suffix, [Tick(float(value), label) for value, label in zip(values, labels)]


def _format_decimal(value: Decimal) -> str:
    """Return `value` without rounding, in few characters."""
    exponent = value.adjusted() if value else 0
    if not -5 < exponent < 10:
        return f"{value.normalize():e}".replace("+", "")
    for min_exponent, divisor, suffix in ((6, 10**6, "M"), (4, 10**3, "k")):
        if exponent >= min_exponent:
            return f"{(value / divisor).normalize():f}{suffix}"
    return f"{value.normalize():f}"


class Axes(NamedTuple):
    """A pair of axes, along the bottom and the left of `box`."""

    x: Axis
    y: Axis
    box: Box

    def to_pixels(self, points: Array) -> Array:
        """Return the coordinates of `points`, (n, 2), which may be outside the box."""
        x = self.box.left + self.box.width * self.x.to_fractions(points[:, 0])
        y = self.box.bottom - self.box.height * self.y.to_fractions(points[:, 1])
        return np.column_stack([x, y])

    def clip_pixels(self, pixels: Array) -> Array:
        """Return the nearest coordinates within the box."""
        return np.clip(pixels, [self.box.left, self.box.top], [self.box.right, self.box.bottom])

    def is_inside(self, pixels: Array) -> Array:
        return np.all(self.clip_pixels(pixels) == pixels, axis=1)

    def format_arrow(self, pixel: Array, css_class: str) -> Markup:
        """Return an arrow at the box's edge, for a point that is outside it."""
        tip = self.clip_pixels(pixel)
        dx, dy = np.sign(pixel - tip).tolist()
        return svg.format_arrow(tip.tolist(), math.degrees(math.atan2(dy, dx)), css_class)

    def format(self) -> Markup:
        """Return the frame, the ticks and the labels."""
        box = self.box
        parts = [svg.format_rectangle(box, "frame")]
        for tick in self.x.ticks:
            x = box.left + box.width * self.x.to_fractions(np.array([tick.value]))[0]
            mark = svg.format_path([f"M{x:.1f} {box.bottom}v4"], "frame")
            label = svg.format_text(x, box.bottom + 16, tick.label, "small middle")
            parts.append(f'<g class="x-tick">{mark}{label}</g>')
        for tick in self.y.ticks:
            y = box.bottom - box.height * self.y.to_fractions(np.array([tick.value]))[0]
            mark = svg.format_path([f"M{box.left} {y:.1f}h-3"], "frame")
            label = svg.format_text(box.left - 4, y + 4, tick.label, "small end")
            parts.append(f'<g class="y-tick">{mark}{label}</g>')
        x_center = box.left + box.width / 2
        y_center = box.top + box.height / 2
        parts.append(svg.format_text(x_center, box.bottom + 33, self.x.label, "x-label middle"))
        y_label = svg.format_text(-y_center, 10, self.y.label, "y-label middle")
        parts.append(f'<g transform="rotate(-90)">{y_label}</g>')
        return "".join(parts)
