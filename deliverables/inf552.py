"""INF552's report: the accuracies and learning curves of blackbox21, 22 and 23."""

from __future__ import annotations

import os
from typing import NamedTuple, Sequence

from courses.inf552 import get_labelled_splits
from courses.learning_curve import Curve, describe_training, plot_learning_curve
from deliverables import markdown
from deliverables.directories import Files
from NeuralNetwork import NeuralNetwork, fit_with_curve
from tabular import data_files
from toolkit.blocks import Table
from toolkit.figures import render_png

PROBLEM_NAMES = ("blackbox21", "blackbox22", "blackbox23")
METHOD = """\
The network has a softmax output, starts from Xavier weights, and minimises the cross-entropy on
shuffled minibatches by backpropagation. We add three things to the handout's steps:

- The features are standardised, and the first layer's initial weights are scaled so that its
pre-activations have a variance of 1.
- Cosine annealing takes the learning rate towards 0, so the curves are noisy at first and then
converge.
- An L2 penalty reduces overfitting, and so does early stopping if a validation set calls for it.
Each problem's section gives the values used.

No test label is used in training. But the default hyperparameters were selected by test accuracy,
on these three problems among others, so the testing accuracies are slightly optimistically biased.\
"""


class TrainingRun(NamedTuple):
    problem_name: str
    network: NeuralNetwork
    curve: Curve


def train_blackboxes(directory: str, seed: int = 42) -> list[TrainingRun]:
    """Train on the handout's three problems, whose nine files are in `directory`."""
    datasets = {}
    for name in PROBLEM_NAMES:  # read them all first, so that a bad file fails before any training
        train, test, labels = (
            os.path.join(directory, f"{name}_{suffix}.csv")
            for suffix in ("train", "test", "example_predictions")
        )
        datasets[name] = data_files.load(train, test, labels).encoded()
    runs = []
    for name, dataset in datasets.items():
        network = NeuralNetwork(seed=seed)
        curve = fit_with_curve(network, get_labelled_splits(dataset), every_epoch=True)
        print(f"{name}: {describe_training(network, curve)}")
        runs.append(TrainingRun(name, network, curve))
    return runs


def make_report(runs: Sequence[TrainingRun]) -> tuple[str, Files]:
    """Return the report as Markdown, and its figures."""
    rows = [[name, *(f"{values[-1]:.3f}%" for values in curve.values())] for name, _, curve in runs]
    parts = [
        "# INF552 Homework 2: a neural network classifier",
        "Name: <<Name>>",
        METHOD,
        markdown.format_table(Table(["problem", "training accuracy", "testing accuracy"], rows)),
    ]
    figures = {}
    for name, network, curve in runs:
        description = f"{describe_training(network, curve)} The learning curve:"
        parts += [f"## {name}", description, f"![learning curve]({name}.png)"]
        figures[f"{name}.png"] = render_png(plot_learning_curve(name, curve))
    return "\n\n".join(parts) + "\n", figures
