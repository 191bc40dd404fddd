"""INF552: the starter's `train`, observed through its calls of `backward`."""

from __future__ import annotations

import copy
import itertools
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from function_checks import check
from layers import ACTIVATIONS, Layers, compute_loss, find_layout

from grading import CheckSkipped, GeneratedInputs, Trial

SAMPLE_COUNT = 1500  # more than any sensible batch size
MAX_RECORDED_STEPS = 2000
MIN_COSINE = 0.3  # of a step and the negative gradient; for Adam's first step it is about 0.6
CALL = "layers = initialize([3, 6, 5, 4]); train(layers, X, Y)"


class Step(NamedTuple):
    parameters: list[np.ndarray]  # before the update
    gradients: list[np.ndarray]
    X: np.ndarray
    Y: np.ndarray


class Training(NamedTuple):
    initial: list[np.ndarray]
    final: list[np.ndarray]
    loss_change: float
    steps: list[Step]


def make_inputs() -> GeneratedInputs:
    code = f"""
        X = np.random.RandomState(0).randn({SAMPLE_COUNT}, 3)
        Y = np.eye(4)[2 * (X[:, 0] > 0) + (X[:, 1] > 0)]
    """
    return GeneratedInputs(code, "X", "Y")


def copy_arrays(layers: Layers) -> list[np.ndarray]:
    return [np.array(array, float).ravel() for layer in layers for array in layer]


def get_parameter_name(index: int) -> str:
    return f"the {'biases' if index % 2 else 'weights'} of layers[{index // 2}]"


def observe_training(trial: Trial) -> Training:
    """If `forward` or `backward` has failed, train on the loss sum(parameter ** 2) / 2 instead."""
    layout = find_layout(trial)
    layers = layout.make_layers([3, 6, 5, 4])
    X, Y = make_inputs().values()
    is_own_loss = trial.has_passed("forward", "backward")
    forward: Any = partial(layout.run_forward, ACTIVATIONS[0])
    backward: Any = lambda layers, outputs, Y: copy.deepcopy(layers)  # noqa: E731
    if is_own_loss:
        forward, backward = trial.evaluate("forward, backward")
    steps: list[Step] = []

    def get_loss() -> float:
        if is_own_loss:
            return compute_loss(Y, np.maximum(forward(layers, X)[-1], 1e-300))
        return sum(float(array @ array) for array in copy_arrays(layers)) / 2

    def record_and_call(
        layers: Layers, outputs: Any, Y: np.ndarray, *args: Any, **kwargs: Any
    ) -> Any:
        gradients = backward(layers, outputs, Y, *args, **kwargs)
        if len(steps) < MAX_RECORDED_STEPS:
            batch = np.array(outputs[0]), np.array(Y)
            steps.append(Step(copy_arrays(layers), copy_arrays(gradients), *batch))
        return gradients

    initial = copy_arrays(layers)
    initial_loss = get_loss()
    train = trial.evaluate("train")
    with trial.replace_functions(forward=forward, backward=record_and_call):
        trial.attempt(CALL, make_inputs(), "no error", partial(train, layers, X.copy(), Y.copy()))
    return Training(initial, copy_arrays(layers), get_loss() - initial_loss, steps)


def diagnose_updates(training: Training) -> str:
    pairs = zip(training.initial, training.final)
    unchanged = [index for index, pair in enumerate(pairs) if np.array_equal(*pair)]
    if len(unchanged) == len(training.initial):
        return (
            "`train` left the weights unchanged: update the arrays in `layers` in place, with "
            "`weights -= ...`, or give an optimiser those very arrays. `weights = weights - ...` "
            "only rebinds a local name."
        )
    if unchanged:
        return f"`train` left {get_parameter_name(unchanged[0])} unchanged"
    for first, second in zip(training.steps[:1], training.steps[1:]):
        for index, gradient in enumerate(first.gradients):
            change = second.parameters[index] - first.parameters[index]
            if not change.any():
                return "take a step after each batch, not only after each epoch"
            if change @ gradient > 0:
                return f"the update of {get_parameter_name(index)} adds the gradient: subtract it"
        change = np.concatenate(second.parameters) - np.concatenate(first.parameters)
        gradient = np.concatenate(first.gradients)
        if -change @ gradient < MIN_COSINE * np.linalg.norm(change) * np.linalg.norm(gradient):
            return "the first step does not follow the gradients that `backward` returned"
    if not training.loss_change < 0:
        return "the loss did not fall: is the learning rate too high?"
    return ""


@check("train", weight=3, timeout=120)
def check_updates(trial: Trial) -> None:
    """gradient descent on every array"""
    training = observe_training(trial)
    cause = diagnose_updates(training)
    if cause:
        expected = "all weights and biases change in place, and the loss falls"
        actual = f"the loss changed by {training.loss_change:+.3g}"
        trial.fail(CALL, make_inputs(), expected, actual, cause)


def diagnose_batches(batches: list[list[int]], steps: list[Step], Y: np.ndarray) -> str:
    if any(not np.array_equal(step.Y, Y[rows]) for step, rows in zip(steps, batches)):
        return "a batch's labels are not those of its rows: shuffle X and Y in the same order"
    if len(batches[0]) == SAMPLE_COUNT:
        return "each step uses all rows: split them into minibatches"
    first_rows = [row for rows in batches for row in rows][:SAMPLE_COUNT]
    if first_rows[:100] == sorted(first_rows[:100]) and max(first_rows[:100]) < 200:
        return "the rows come in their original order: shuffle them in each epoch"
    if len(batches[0]) > 3 and batches[0] in batches[1:]:
        return "the first batch recurs: shuffle the rows again in each epoch"
    if len({row for rows in batches for row in rows}) < 0.6 * SAMPLE_COUNT:
        return "many rows are never used: in each epoch, step on every batch"
    first_epoch: set[int] = set()
    for rows in itertools.takewhile(first_epoch.isdisjoint, batches):
        first_epoch.update(rows)
    is_held_out = first_epoch.issuperset(row for rows in batches for row in rows)
    if len(first_epoch) + len(batches[0]) == SAMPLE_COUNT and not is_held_out:
        return "each epoch omits its last full batch"
    return ""


@check("train", timeout=120)
def check_batches(trial: Trial) -> None:
    """shuffled minibatches"""
    steps = observe_training(trial).steps
    X, Y = make_inputs().values()
    indices = {row.tobytes(): index for index, row in enumerate(X)}
    batches = [[indices.get(row.tobytes(), -1) for row in step.X] for step in steps]
    if not batches or -1 in batches[0]:  # it has its own backward pass, or transforms the rows
        raise CheckSkipped()
    cause = diagnose_batches(batches, steps, Y)
    if cause:
        expected = "minibatches of the rows and their labels, in a new order in each epoch"
        actual = f"a first batch of {len(batches[0])} rows, from the indices {batches[0][:5]}"
        trial.fail(CALL, make_inputs(), expected, actual, cause)
