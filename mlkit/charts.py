"""The charts of plots.py and of the report, as deferred plots that need no matplotlib yet."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any, Mapping, Sequence

import numpy as np

from mlkit import metrics
from mlkit.inspection import PartialDependence
from toolkit.figures import Plot, shorten_label
from utils import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LINE_STYLES: Sequence[Any] = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2))]
MARKERS = "os^DvP*X<>"
MAX_ANNOTATED_CLASSES = 12
MAX_LABELLED_CLASSES = 40


def make_roc_chart(curves: Mapping[str, tuple[Array, Array]], positive_class: str) -> Plot:
    """`curves` has each one's samples: whether they are positive, and their scores."""

    def draw(axes: Axes) -> None:
        for (name, samples), style in zip(curves.items(), itertools.cycle(LINE_STYLES)):
            label = f"{name}AUC {metrics.roc_auc_score(*samples):.3f}"
            axes.plot(*metrics.roc_curve(*samples)[:2], linestyle=style, linewidth=1.3, label=label)
        axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8, label="chance level")
        axes.set(xlabel="false positive rate", ylabel="true positive rate")
        axes.set(title=f"ROC curve; the positive class is {shorten_label(positive_class, 40)}")
        axes.legend(loc="lower right", fontsize=8)
        axes.grid(alpha=0.3)

    return Plot(draw, 3.6)


def make_confusion_chart(matrix: Array, class_names: Sequence[str]) -> Plot:
    def draw(axes: Axes) -> None:
        image = axes.imshow(matrix, "Blues", vmin=0)
        axes.figure.colorbar(image, ax=axes, label="samples")
        axes.set(title="Confusion matrix", xlabel="predicted label", ylabel="true label")
        if len(matrix) <= MAX_LABELLED_CLASSES:
            labels = [shorten_label(name) for name in class_names]
            rotation = 90 if sum(map(len, labels)) > 40 else 0
            axes.set(xticks=range(len(matrix)), yticks=range(len(matrix)))
            axes.set_xticklabels(labels, size=8, rotation=rotation)
            axes.set_yticklabels(labels, size=8)
        if len(matrix) <= MAX_ANNOTATED_CLASSES:
            for (row, column), count in np.ndenumerate(matrix):
                color = "white" if count > matrix.max() / 2 else "black"
                axes.text(column, row, str(count), ha="center", va="center", color=color, size=9)

    return Plot(draw, 4.8)


def make_residual_chart(y_true: Array, y_pred: Array, target_name: str) -> Plot:
    def draw(axes: Axes) -> None:
        opacity = min(0.7, 0.2 + 500 / len(y_true))
        axes.plot(y_pred, y_true - y_pred, ".", alpha=opacity, markeredgewidth=0, rasterized=True)
        axes.axhline(0, color="black", linewidth=1)
        axes.set(title="Residuals", xlabel=f"predicted {shorten_label(target_name, 60)}")
        axes.set(ylabel="true minus predicted")
        axes.grid(alpha=0.3)

    return Plot(draw, 3.2)


def make_importance_chart(
    names: Sequence[str], means: Sequence[float], stds: Sequence[float] | None, x_label: str
) -> Plot:
    def draw(axes: Axes) -> None:
        axes.barh(range(len(names)), means, xerr=stds)
        axes.set(yticks=range(len(names)), ylim=(len(names) - 0.4, -0.6))
        axes.set_yticklabels([shorten_label(name) for name in names], size=8)
        axes.set(title="Permutation importance", xlabel=x_label)
        axes.grid(axis="x", alpha=0.3)

    return Plot(draw, 1.3 + 0.19 * len(names), indent=1.0)


def make_dependence_chart(result: PartialDependence, target_name: str) -> Plot:
    """Of two classes, the second is drawn; of many, those whose probabilities vary most."""
    feature, grid, average, classes = result
    shown = np.sort(np.argsort(-np.ptp(average, axis=1), kind="stable")[: len(LINE_STYLES)])
    names = [shorten_label(str(label)) for label in classes]
    y_label = "mean probability" if classes else f"mean predicted {shorten_label(target_name)}"
    if len(classes) == 2:
        shown = np.array([1])
        y_label += f" of {names[1]}"

    def draw(axes: Axes) -> None:
        handles: list[Any] = []
        for position, index in enumerate(shown):
            if feature.categories:
                width = 0.8 / len(shown)
                centers = np.arange(len(grid)) + (position + 0.5) * width - 0.4
                handles.append(axes.bar(centers, average[index], width))
            else:
                handles += axes.plot(grid, average[index], ls=LINE_STYLES[position], marker=".")
        if feature.categories:
            axes.set_xticks(range(len(grid)))
            is_crowded = len(grid) > 12
            labels = [shorten_label(name, 12 if is_crowded else 80 // len(grid)) for name in grid]
            axes.set_xticklabels(labels, size=8, rotation=90 * is_crowded)
        elif feature.date_origin:
            axes.tick_params(axis="x", labelsize=8)
        axes.set(title=f"Partial dependence on {shorten_label(feature.name, 40)}", ylabel=y_label)
        axes.set(xlabel=shorten_label(feature.name, 60))
        if len(shown) > 1:
            axes.legend(handles, [names[index] for index in shown], fontsize=8)
        axes.grid(alpha=0.3)

    return Plot(draw, 2.8)


def make_boundary_chart(
    grid: Sequence[Array],
    grid_classes: Array,
    X: Array,
    y: Array,
    feature_names: Sequence[str],
    class_names: Sequence[str],
) -> Plot:
    """`grid` is a meshgrid. `grid_classes` and `y` have indices into `class_names`."""

    def draw(axes: Axes) -> None:
        handles = []
        for index, marker in zip(range(len(class_names)), itertools.cycle(MARKERS)):
            color = f"C{index % 10}"
            is_predicted = 1.0 * (grid_classes == index)
            if is_predicted.any():
                axes.contourf(*grid, is_predicted, levels=[0.5, 1.5], colors=[color], alpha=0.25)
            points = X[y == index].T
            handles += axes.plot(*points, marker, color=color, ms=5, mec="black", mew=0.4)
        axes.set(xlim=(grid[0].min(), grid[0].max()), ylim=(grid[1].min(), grid[1].max()))
        x_name, y_name = (shorten_label(name, 50) for name in feature_names)
        axes.set(title="Decision boundary", xlabel=x_name, ylabel=y_name)
        if len(class_names) <= MAX_ANNOTATED_CLASSES:
            axes.legend(handles, [shorten_label(name) for name in class_names], fontsize=8)

    return Plot(draw, 5.0)
