"""CS589's report: the template cs589.md, filled in with the results of the experiments."""

from __future__ import annotations

import inspect
import math
import re
import string
from typing import Sequence, cast

import numpy as np

import NN_gradient_one_sample as one_sample
from courses.cs589.images import Task
from courses.cs589.loss_figure import plot_training_loss
from courses.cs589.network_figures import compute_class_images, plot_weights
from courses.cs589.results import (
    FAMILY_TITLES,
    ExperimentResult,
    make_comparison_table,
    select_best,
)
from deliverables import ROOT, markdown, placeholders
from deliverables.directories import Files
from NeuralNetwork import NeuralNetwork
from NN_one_layer import LEARNING_RATE, PENALTY, OneLayerNetwork
from toolkit.blocks import INLINE_FORMULA, Table
from toolkit.figures import render_png
from utils import Array

TRUE_LABELS_NOTE = "Test accuracies are measured against the true labels, not the leaderboard."
AUTOGRAD_NOTE = "The gradients come from autograd, as in `NN_one_layer.py --autograd`."
BACKPROPAGATION_NOTE = (
    "As autograd was not installed, the gradients come from our backpropagation: the four "
    "derivatives of part a, applied to all images at once."
)


def make_report(
    task: Task, results: Sequence[ExperimentResult], sample_directory: str | None
) -> tuple[str, Files]:
    """Return the report as Markdown, and its figures.

    `sample_directory` contains the starter's nn_gradient_sample.npy, or is None.
    """
    by_family = {result.family: result for result in results}
    best = select_best(results)
    templates, input_weights, output_weights = plot_weights(by_family["nn"], is_image_data=True)
    plots = {
        "loss": plot_training_loss(by_family["nn"]),
        "weights0": output_weights,
        "weights1": templates,
        "weights2": input_weights,
    }
    substitutions = {
        "rows": f"{len(task.data.X):,}",
        "test_rows": f"{len(task.data.queries):,}",
        "knn_rows": f"{len(task.knn_data.X):,}",
        "kaggle_note": "" if best.test_accuracy is None else TRUE_LABELS_NOTE,
        "best": f"{FAMILY_TITLES[best.family].lower()} ({best.best_candidate})",
        "summary": markdown.format_table(make_comparison_table(results)),
        "tree_trend": _describe_trend(by_family["tree"]),
        **_describe_gradients(sample_directory),
        **_describe_one_layer_networks(by_family["nn"]),
        **_describe_deep_network(by_family["deep"]),
        **_interpret_weights(by_family["nn"]),
    }
    for family, result in by_family.items():
        substitutions[family] = markdown.format_table(result.make_table())
        substitutions[f"{family}_conclusion"] = _describe_best_candidate(result)
    substitutions.update({name: f"![{name}]({name}.png)" for name in plots})
    figures = {f"{name}.png": render_png(plot) for name, plot in plots.items()}
    return _read_template().substitute(substitutions), figures


def _read_template() -> string.Template:
    """Read cs589.md, with the dollar signs of its inline formulas escaped by doubling."""
    text = (ROOT / "deliverables" / "cs589.md").read_text(encoding="utf-8")
    return string.Template(re.sub(INLINE_FORMULA, r"$\g<0>$", text))


def _compute_margin(error: float, n_samples: int) -> float:
    """Return two standard errors of an error rate that was measured on `n_samples`."""
    return 2 * math.sqrt(error * (1 - error) / n_samples)


def _describe_best_candidate(result: ExperimentResult) -> str:
    """Name the best candidate and its estimated error, and compare that with the test error."""
    error = result.error
    text = f"**Chosen: {result.best_candidate}**, "
    text += f"with an estimated out-of-sample error of {error:.4f}."
    margin = math.hypot(
        _compute_margin(error, len(result.validation.y_true)),
        _compute_margin(error, len(result.data.queries)),
    )
    if result.test_accuracy is None:
        placeholder = placeholders.format_kaggle_placeholder(result.family, 1 - error, margin)
        return f"{text}\n\nKaggle accuracy: {placeholder}"
    comparison = placeholders.compare_with_estimate(result.test_accuracy, 1 - error, margin)
    return f"{text} Test accuracy: {comparison}"


def _describe_trend(result: ExperimentResult) -> str:
    """Describe how the validation error changes along the family's grid."""
    candidates = list(result.models)
    points = [f"{error:.3f} at {name}" for name, error in zip(candidates, result.validation.errors)]
    best_index = candidates.index(result.best_candidate)
    if best_index == 0:
        return f"Here the error starts at its minimum, {points[0]}, and ends at {points[-1]}."
    ending = "" if best_index == len(points) - 1 else f", and ends at {points[-1]}"
    return f"Here the error falls from {points[0]} to its minimum, {points[best_index]}{ending}."


def _describe_gradients(sample_directory: str | None) -> dict[str, str]:
    """Return the substitutions for question 5a."""
    lines = [line.strip() for line in inspect.getsource(one_sample.partial_derivatives).split("\n")]
    x = one_sample.load_sample([sample_directory] if sample_directory else [], one_sample.SEED)
    return {
        "derivatives": "\n".join(line for line in lines if line.startswith("dLd")),
        "sample_note": "" if sample_directory else ", on a random sample in place of the starter's",
        "gradient_output": one_sample.format_gradient_check(x, one_sample.SEED),
    }


def _describe_one_layer_networks(result: ExperimentResult) -> dict[str, str]:
    """Return the substitutions for question 5b."""
    network = cast(OneLayerNetwork, result.best_model)
    epochs = network.epochs
    return {
        "gradient_note": AUTOGRAD_NOTE if network.autograd else BACKPROPAGATION_NOTE,
        "gradient_source": "autograd" if network.autograd else "our backpropagation",
        "epochs": str(epochs),
        "nn_trend": _describe_trend(result),
        "nn_margin": f"{_compute_margin(result.error, len(result.data.X) // 5):.3f}",
        "nn_best": result.best_candidate,
        "remaining_fraction": f"{(1 - 2 * PENALTY * LEARNING_RATE) ** epochs:.0%}",
    }


def _describe_deep_network(result: ExperimentResult) -> dict[str, str]:
    """Return the substitutions for question 6."""
    schedule = cast(NeuralNetwork, result.best_model).schedule_
    return {
        "deep_epochs": str(schedule.epochs),
        "deep_batch": str(schedule.batch_size),
        "deep_rate": f"{schedule.learning_rate:.2g}",
        "deep_alpha": f"{schedule.alpha:.2g}",
    }


def _interpret_weights(result: ExperimentResult) -> dict[str, str]:
    """Return the substitutions for question 7: do the templates resemble the mean images?"""
    images = compute_class_images(result)

    def correlate(templates: Array) -> Array:
        pairs = zip(templates, images["images"])
        return np.array([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in pairs])

    correlations = {name: correlate(images[name]) for name in ("trained", "untrained")}
    baseline = np.abs(correlations["untrained"]).max()
    class_names = result.data.classes
    learned = [name for name, r in zip(class_names, correlations["trained"]) if r > 2 * baseline]
    text = f"Untrained weights reach a correlation of {baseline:.2f}. "
    if learned:
        text += (
            f"Trained weights have over twice that for class {', '.join(learned)}. There the "
            "network has partly learnt the class's mean colour at each position. The figures "
            "support no more than that: finer patches may remain from the initialisation."
        )
    else:
        text += "Trained weights have under twice that, so we draw no conclusion from the patches."
    header = ["weights", *(f"class {name}" for name in class_names)]
    rows = [[name, *(f"{r:.2f}" for r in values)] for name, values in correlations.items()]
    return {"correlations": markdown.format_table(Table(header, rows)), "interpretation": text}
