"""INF552: NeuralNetwork.py as a script, on generated blackboxes.

The handout names no functions, so those of the starter are checked only where they exist.
"""

from __future__ import annotations

import re
from functools import partial

import numpy as np
import source_analysis
from blackboxes import (
    BANDS,
    LINEAR,
    NONLINEAR,
    STRIPES,
    TEST_SIZE,
    Blackbox,
    format_csv,
    make_example_files,
)
from function_checks import FORBIDDEN
from training_checks import check as function_check  # noqa: F401

from grading import (
    FRAMEWORKS,
    CheckFailed,
    Checklist,
    CheckSkipped,
    ManualReviewRequired,
    ScriptRun,
    Trial,
)

MANUAL_REVIEW = (
    "whether the network has two hidden layers and is the student's own; the comments, the "
    "learning curves and the reported accuracy."
)
FUNCTIONS = ("initialize", "forward", "backward", "train")
check = Checklist(
    "NeuralNetwork.py",
    script=True,
    item="program correctness",
    timeout=300,  # the handout's five minutes
    depends_on=FUNCTIONS,
    hidden_fields=["inputs"],
    forbidden=FORBIDDEN,
)


def run_network(trial: Trial, blackbox: Blackbox) -> ScriptRun:
    """The output's name may be a third argument, or follow from the first."""
    inputs = blackbox.make_inputs()
    files = make_example_files()
    *paths, output_name = blackbox.arguments
    paths = [f"data/{path}" for path in paths]  # the handout says that they may be elsewhere
    files.update(zip(paths, map(format_csv, [inputs["train"], inputs["test"]])))
    run = trial.run_script(*paths, output_name, files=files)
    if output_name in run.files or run.has_timed_out:
        return run
    second_run = trial.run_script(*paths, files=files)
    may_reject_third = run.error_type in ("", "SystemExit", "ValueError", "TypeError")
    return second_run if output_name in second_run.files or may_reject_third else run


def get_predictions(trial: Trial, blackbox: Blackbox, must_finish: bool = False) -> list[str]:
    output_name = blackbox.get_file_name("predictions")

    def read_lines() -> list[str]:
        run = run_network(trial, blackbox)
        if output_name not in run.files or (must_finish and not run.machine_cause):
            run.raise_on_failure()
        if output_name not in run.files:
            raise CheckFailed(f"it wrote no {output_name}")
        lines = run.files[output_name].decode(errors="replace").splitlines()
        return [line.strip() for line in lines if line.strip()]

    expected = f"{output_name} beside the script, and no error"
    return trial.attempt(blackbox.command, blackbox.make_inputs(), expected, read_lines)


@check("blackbox22", weight=2, depends_on=["blackbox21", *FUNCTIONS])
@check("blackbox21", weight=2)
def check_prediction_file(trial: Trial) -> None:
    """the prediction file"""
    blackbox = NONLINEAR if trial.subject == "blackbox21" else LINEAR
    lines = get_predictions(trial, blackbox, must_finish=True)
    labels = {str(label) for label in range(blackbox.n_classes)}

    if len(lines) != TEST_SIZE:
        cause = f"it has {len(lines)} lines"
    elif not set(lines) <= labels:
        cause = f"{min(set(lines) - labels)!r} is no label"
    elif len(set(lines)) == 1 and not trial.has_failed(*FUNCTIONS):
        cause = "every row gets the same label"
    else:
        return
    expected = f"{TEST_SIZE} lines, each a predicted label from 0 to {blackbox.n_classes - 1}"
    actual = f"{', '.join(line[:30] for line in lines[:5])}, ..."
    trial.fail(blackbox.command, blackbox.make_inputs(), expected, actual, cause)


def expect_accuracy(trial: Trial, blackbox: Blackbox, min_accuracy: float, note: str = "") -> None:
    """The last number on each line counts, since the format has its own check."""
    inputs = blackbox.make_inputs()
    lines = get_predictions(trial, blackbox)[-TEST_SIZE:]
    matches = [re.search(r"[-+\d.e]*\d(?=\W*$)", line) for line in lines]
    labels = np.array([parse_label(match[0] if match else "") for match in matches])
    y_test = inputs["y_test"]
    alignments = y_test[: len(labels)], y_test[TEST_SIZE - len(labels) :]  # if a row is missing
    accuracy = max(np.count_nonzero(labels == part) for part in alignments) / TEST_SIZE
    if accuracy < min_accuracy:
        expected = f"an accuracy of {min_accuracy} or more{note}"
        cause = ""
        if trial.has_passed(*FUNCTIONS):
            cause = "the functions are right, so try more epochs, or another learning rate near 0.1"
        trial.fail(blackbox.command, inputs, expected, f"{accuracy:.3f}", cause)


def parse_label(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


@check("the code", weight=3)
def check_own_network(trial: Trial) -> None:
    """a network of its own"""
    if trial.has_failed(*FUNCTIONS):
        raise CheckSkipped()
    get_predictions(trial, NONLINEAR)  # the course's helpers alone earn nothing
    paths = run_network(trial, NONLINEAR).imported_paths
    trees = source_analysis.parse_files(paths)
    if not paths or paths[0] not in trees:
        raise CheckSkipped("whether the code uses a machine-learning library")
    names = source_analysis.find_reachable_names(trees[paths[0]], list(trees.values()))
    for path, tree in trees.items():
        for name, package, line_number in source_analysis.find_imports(tree):
            if name in names and package in ("sklearn", *FRAMEWORKS):
                actual = f"{name} comes from {package} ({path.name}, line {line_number})"
                trial.fail("read NeuralNetwork.py", {}, "no machine-learning library", actual)
    has_products = names & {"dot", "matmul", "einsum", "tensordot", "inner", "outer", "matrix"}
    has_exponential = names & {"exp", "e", "softmax", "tanh", "expit", "logsumexp"}
    if not (has_products and has_exponential or trial.has_passed("forward")):
        raise ManualReviewRequired("the code shows no matrix product or softmax: is it a network?")


@check("training", weight=3)
def check_learning(trial: Trial) -> None:
    """it learns"""
    if trial.has_failed(*FUNCTIONS):
        raise CheckSkipped()
    expect_accuracy(trial, NONLINEAR, 0.55)


@check("training", weight=2)
def check_hidden_layers(trial: Trial) -> None:
    """the hidden layers learn

    Random hidden layers cannot resolve narrow bands. A briefly trained network may fail on one of
    these two blackboxes, but seldom on both.
    """
    if trial.has_failed(*FUNCTIONS):
        raise CheckSkipped()
    get_predictions(trial, NONLINEAR)  # so that a script that always fails is not run again
    note = ", which needs trained hidden layers"
    trial.try_alternatives(
        partial(expect_accuracy, trial, BANDS, 0.8, note),
        partial(expect_accuracy, trial, STRIPES, 0.7, note),
    )


@check("training", item="accuracy on hidden data")
def check_accuracy(trial: Trial) -> None:
    """its accuracy"""
    expect_accuracy(trial, NONLINEAR, 0.8)


@check.measure
def measure_accuracy(trial: Trial) -> float:
    """Test accuracy on your blackbox21 (aim for 0.95)"""
    *paths, output_name = NONLINEAR.arguments
    labels_name = NONLINEAR.get_file_name("example_predictions")
    for name in (*paths, labels_name):
        if not (trial.directory / name).is_file():
            raise CheckSkipped(f"{name} is missing")
    run = trial.run_script(*paths)
    if output_name not in run.files:
        run = trial.run_script(*paths, output_name)
    run.raise_on_failure()
    predictions = run.files.get(output_name, b"").decode(errors="replace").split()
    labels = np.loadtxt(labels_name)
    if len(predictions) != len(labels):
        raise CheckSkipped(f"{output_name} has {len(predictions)} labels for {len(labels)} rows")
    return float(np.mean(labels == [parse_label(text) for text in predictions]))
