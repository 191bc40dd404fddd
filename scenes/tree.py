"""The scene of CS589's decision tree."""

from __future__ import annotations

from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

import numpy as np

from decision_tree import LEAF, DecisionTree
from scenes import svg
from scenes.animation import Animation, Context, Frame, LegendEntry, Panel, Scene
from scenes.axes import make_count_axis
from scenes.charts import describe_fit, make_error_chart
from scenes.datasets import Dataset
from scenes.decision_plot import DecisionPlot
from scenes.scatter_plot import PLOT_BOX
from scenes.svg import Box, Markup
from scenes.tree_diagram import FEATURE_SYMBOLS, Node, Split, format_diagram
from utils import Array

DEPTHS = range(1, 7)


def format_threshold(plot: DecisionPlot, feature: int, threshold: float, others: Array) -> str:
    """Return the shortest rounding of `threshold` that is equivalent to it on this page.

    It separates the samples in the same way, lies within a pixel of it, and is nearer to it than to
    the feature's `others` thresholds. So different thresholds get different labels.
    """
    values = plot.dataset.X[:, feature]
    axis = plot.axes.y if feature else plot.axes.x
    max_error = np.abs(others[others != threshold] - threshold).min(initial=np.inf) / 2
    exact = Decimal(repr(threshold))
    for digit_count in range(1, len(exact.as_tuple().digits)):
        unit = Decimal(1).scaleb(exact.adjusted() + 1 - digit_count)
        # Rounding down serves a test sample just above the threshold, as 4.8 is above 4.7999999.
        for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR):
            rounded = float(exact.quantize(unit, rounding))
            pixel_error = np.ptp(axis.to_fractions(np.array([rounded, threshold]))) * PLOT_BOX.width
            is_equivalent = np.array_equal(values <= rounded, values <= threshold)
            if is_equivalent and pixel_error < 1 and abs(rounded - threshold) < max_error:
                return f"{rounded:.{max(digit_count, 12)}g}"
    return f"{threshold:.0f}" if threshold.is_integer() else repr(threshold)


def build_tree(plot: DecisionPlot, model: DecisionTree) -> Node:
    """Return the root of the fitted tree, in which each node has its region of the plot."""
    nodes = model.nodes_
    class_indices = model.classes_[nodes.majority_class].tolist()
    leaf_sizes = np.bincount(nodes.leaf_of_sample).tolist()

    def build_node(index: int, region: Box) -> Node:
        label = plot.dataset.classes[class_indices[index]]
        feature = int(nodes.feature[index])
        if feature == LEAF:
            return Node(index, region, leaf_sizes[index], label)
        threshold = float(nodes.threshold[index])
        x, y = plot.axes.to_pixels(np.full((1, 2), threshold))[0].tolist()
        if feature == 0:
            x = min(max(x, region.left), region.right)
            low_region = region._replace(width=x - region.left)
            high_region = region._replace(left=x, width=region.right - x)
        else:
            y = min(max(y, region.top), region.bottom)
            low_region = region._replace(top=y, height=region.bottom - y)
            high_region = region._replace(height=y - region.top)
        low = build_node(int(nodes.left[index]), low_region)
        high = build_node(int(nodes.left[index]) + 1, high_region)
        text = format_threshold(plot, feature, threshold, nodes.threshold[nodes.feature == feature])
        sample_count = low.sample_count + high.sample_count
        return Node(index, region, sample_count, label, Split(feature, text, low, high))

    return build_node(0, PLOT_BOX)


def format_partition(root: Node) -> Markup:
    """Return each leaf's region, each split's line, and an outline to highlight for each node."""
    regions = []
    lines = []
    outlines = []
    for node in root.walk():
        attributes = f'data-node="{node.node_id}"'
        outlines.append(svg.format_rectangle(node.region, "outline", attributes))
        if node.split is None:
            css_class = f"leaf-region class{node.label.marker_index}"
            regions.append(svg.format_rectangle(node.region, css_class, attributes))
        else:
            box = node.split.low.region
            start = (box.right, box.bottom) if node.split.feature == 0 else (box.left, box.top)
            lines.append(svg.trace_polyline([start, (box.right, box.top)]))
    return "".join([*regions, svg.format_path(lines, "split"), *outlines])


def animate(dataset: Dataset, context: Context) -> list[Animation]:
    plot = DecisionPlot(dataset)
    X_train = dataset.X[dataset.is_train]  # in the original units, so that the thresholds are too
    models = [DecisionTree(depth).fit(X_train, plot.y_train) for depth in DEPTHS]
    predictions = [model.predict(dataset.X) for model in models]
    errors = [dataset.compute_error_rates(predicted) for predicted in predictions]
    chart = make_error_chart("Error", make_count_axis("max_depth", DEPTHS[-1]), DEPTHS, errors)
    captions = ["The upper branch is “yes”. A leaf shows its class and its training samples."]
    names = dataset.source.feature_names
    if tuple(names) != FEATURE_SYMBOLS:
        captions.append(f"x is {names[0]}, and y is {names[1]}.")
    frames = []
    for index, model in enumerate(models):
        root = build_tree(plot, model)
        leaf_count = sum(node.split is None for node in root.walk())
        title = f"The regions of the {leaf_count} leaves" if root.split else "The only leaf"
        panels = [
            plot.make_panel(title, predictions[index], background=format_partition(root)),
            Panel("The tree", format_diagram(root), captions),
            chart.make_panel(index),
        ]
        frames.append(Frame(f"depth {DEPTHS[index]}", [[panel] for panel in panels]))
    legend = [*plot.get_legend(), LegendEntry(svg.format_line_symbol("split"), "split")]
    notes = [*plot.get_notes(), describe_fit([frame.label for frame in frames], errors)]
    return [Animation(dataset, frames, legend, notes)]


SCENE = Scene(
    "A decision tree",
    "Each split divides one region in two, at a threshold on one feature, so the decision boundary "
    "is parallel to the axes. More depth never raises the training error, but leaves of very few "
    "samples fit the noise (overfitting). Read `find_best_split` and `grow_tree` in "
    "`decision_tree.py`.",
    "maximum depth",
    "xor",
    animate,
    "Point at a node or a region to highlight both, or focus the tree and use the arrow keys.",
)
