"""A decision tree as indented text."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Callable, NamedTuple, Sequence

import numpy as np

from utils import Array

if TYPE_CHECKING:
    from typing import Protocol

    class Nodes(Protocol):
        """The fields of `decision_tree.Nodes`, whose file imports this one."""

        @property
        def feature(self) -> Array: ...
        @property
        def threshold(self) -> Array: ...
        @property
        def left(self) -> Array: ...
        @property
        def leaf_of_sample(self) -> Array: ...


MAX_CLASSES_PER_LINE = 4


class NodeText(NamedTuple):
    """The parts of a node's line that differ between classification and regression."""

    samples: str  # describes the training rows that reach the node
    gain: str  # follows the feature's name, if the node is split
    prediction: str  # ends the line, if the node is a leaf


def format_tree(
    nodes: Nodes,
    feature_names: Sequence[str],
    max_depth: int | None,
    describe_node: Callable[[int], NodeText],
) -> str:
    """Return a line for each node down to `max_depth`, in depth-first order."""
    lines = []
    stack = [(0, 0, "all")]  # a node, its depth, and the condition that leads to it
    while stack:
        node, depth, condition = stack.pop()
        left = nodes.left[node]
        text = describe_node(node)
        line = f"{'|   ' * depth}{condition}: {text.samples}"
        if not left:
            line += text.prediction
        elif depth == max_depth:
            line += " ..."
        else:
            feature_name = str(feature_names[nodes.feature[node]])
            column, left_condition, right_condition = _format_split(
                feature_name, nodes.threshold[node]
            )
            line += f", split on {column}{text.gain}"
            stack += [(left + 1, depth + 1, right_condition), (left, depth + 1, left_condition)]
        lines.append(line)
    return "\n".join(lines)


def format_classification_tree(
    nodes: Nodes,
    classes: Array,
    compute_gain: Callable[[Array, Array], float],
    feature_names: Sequence[str],
    labels: Sequence[str],
    max_depth: int | None,
) -> str:
    """Return the tree with class counts and gains.

    `classes` indexes `labels` for each training row. `compute_gain` takes the class counts of a
    node and of its left child.
    """
    counters = _count_classes(nodes, classes)

    def get_counts(node: int) -> Array:
        return np.array([counters[node][index] for index in range(len(labels))])

    def describe_node(node: int) -> NodeText:
        counts = get_counts(node)
        left = nodes.left[node]
        gain = max(0.0, compute_gain(counts, get_counts(left))) if left else 0.0
        majority_label = labels[int(counts.argmax())]
        return NodeText(
            _format_counts(counts, labels), f", gain {gain:.3f}", f" -> {majority_label}"
        )

    return format_tree(nodes, feature_names, max_depth, describe_node)


def _count_classes(nodes: Nodes, classes: Array) -> list[Counter[int]]:
    """Return, for each node, the number of training rows of each class that reach it."""
    counters: list[Counter[int]] = [Counter() for _ in nodes.left]
    for leaf, class_index in zip(nodes.leaf_of_sample.tolist(), classes.tolist()):
        counters[leaf][class_index] += 1
    for node in np.flatnonzero(nodes.left)[::-1]:  # children have higher indices than their parent
        left = nodes.left[node]
        counters[node] = counters[left] + counters[left + 1]
    return counters


def _format_counts(counts: Array, labels: Sequence[str]) -> str:
    """Return the total, and the counts of the most frequent classes."""
    present = np.flatnonzero(counts)
    shown = np.sort(present[np.argsort(-counts[present], kind="stable")[:MAX_CLASSES_PER_LINE]])
    parts = [f"{labels[index]}: {counts[index]}" for index in shown]
    if len(shown) < len(present):
        parts.append("...")
    noun = "row" if counts.sum() == 1 else "rows"
    return f"{counts.sum()} {noun} ({', '.join(parts)})"


def _format_split(feature_name: str, threshold: float) -> tuple[str, str, str]:
    """Return the column's name, and the conditions of the left and of the right child.

    A one-hot feature is named like `Sex = male`.
    """
    column, separator, category = feature_name.partition(" = ")
    if separator and threshold == 0.5:
        return column, f"{column} != {category}", feature_name
    return feature_name, f"{feature_name} <= {threshold:.15g}", f"{feature_name} > {threshold:.15g}"
