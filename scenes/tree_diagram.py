"""A decision tree's nodes, drawn from left to right with a row for each leaf."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape
from typing import Iterator, Sequence

from scenes import svg
from scenes.datasets import ClassLabel
from scenes.svg import MARKERS, Box, Markup
from toolkit.terminal import replace_unprintable

FEATURE_SYMBOLS = ("x", "y")
CHARACTER_WIDTH = 7  # pixels
LEAF_WIDTH = 40
MIN_HEIGHT = 300
MIN_SCALE = 0.85


@dataclass(frozen=True)
class Split:
    feature: int
    threshold_label: str
    low: Node  # the child for values at or below the threshold
    high: Node


@dataclass(frozen=True)
class Node:
    node_id: int
    region: Box  # in the scatter plot
    sample_count: int
    label: ClassLabel  # the majority class
    split: Split | None = None

    def walk(self) -> Iterator[Node]:
        """Yield this node and its descendants, in preorder."""
        yield self
        if self.split:
            yield from self.split.low.walk()
            yield from self.split.high.walk()

    @property
    def height(self) -> int:
        return 1 + max(self.split.low.height, self.split.high.height) if self.split else 0


def format_diagram(root: Node) -> Markup:
    leaf_ids = [node.node_id for node in root.walk() if node.split is None]
    label_length = max(len(node.split.threshold_label) if node.split else 0 for node in root.walk())
    available_width = (svg.WIDTH - LEAF_WIDTH) / max(root.height, 1)
    column_width = max(min(90, available_width), CHARACTER_WIDTH * label_length + 8)
    row_height = max(18, min(60, MIN_HEIGHT / len(leaf_ids)))
    branches = []
    groups = []

    def add_node(node: Node, left: float, conditions: Sequence[str]) -> float:
        """Draw the node and its descendants, and return its y coordinate."""
        split = node.split
        if split is None:
            y = 4 + row_height * (leaf_ids.index(node.node_id) + 0.5)
            box = Box(left, y - 9, LEAF_WIDTH - 2, 18)
            index = node.label.marker_index
            marker = svg.trace_shape((left + 8, y), MARKERS[index])
            content = svg.format_path([marker], f"sample class{index}")
            content += svg.format_text(left + 16, y + 4, str(node.sample_count), "small")
        else:
            symbol = FEATURE_SYMBOLS[split.feature]
            text = split.threshold_label
            right = left + column_width
            low_y = add_node(split.low, right, [*conditions, f"{symbol} ≤ {text}"])
            high_y = add_node(split.high, right, [*conditions, f"{symbol} > {text}"])
            y = (low_y + high_y) / 2
            box = Box(left, y - 14, column_width - 5, 28)
            branches.append(f"M{left:.1f} {y:.1f}H{right - 4:.1f}")
            branches.append(f"M{right:.1f} {low_y:.1f}h-4V{high_y:.1f}h4")
            content = svg.format_text(right - 7, y - 3, f"{symbol} ≤", "small end")
            content += svg.format_text(right - 7, y + 11, text, "small end")
        attributes = f'data-node="{node.node_id}" data-text="{_describe_node(node, conditions)}"'
        groups.append(f'<g class="node" {attributes}>{svg.format_rectangle(box, "")}{content}</g>')
        return y

    add_node(root, 1, [])
    width = max(svg.WIDTH, root.height * column_width + LEAF_WIDTH)
    layers = [svg.format_path(branches, "branch") + "".join(groups)]
    height = 8 + row_height * len(leaf_ids)
    # Long thresholds widen the diagram. It shrinks to fit, or else scrolls.
    attributes = f'class="tree" tabindex="0" style="min-width:{MIN_SCALE * width / svg.WIDTH:.0%}"'
    diagram = svg.format_svg(layers, height, "The tree's splits and leaves", attributes, width)
    return f'<div class="scrollable">{diagram}</div>'


def _describe_node(node: Node, conditions: Sequence[str]) -> Markup:
    path = " and ".join(conditions) or "The root"
    prediction = "" if node.split else f" Prediction: {node.label.name}."
    return escape(
        replace_unprintable(f"{path}. Training samples: {node.sample_count}.{prediction}")
    )
