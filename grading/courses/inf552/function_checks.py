"""INF552: the starter's `initialize`, `forward` and `backward`. Any activation is valid.

The handout asks for two hidden layers, so every network here has two.
"""

from __future__ import annotations

import sys
from functools import partial
from typing import Any, Callable, Sequence

import numpy as np
from blackboxes import NONLINEAR, make_example_files
from layers import ACTIVATIONS, Layers, Layout, compute_loss, find_layout, softmax

from grading import (
    FRAMEWORKS,
    CheckFailed,
    Checklist,
    CheckSkipped,
    Trial,
    estimate_gradient,
    is_close,
)

MODEL_MODULES = "neural_network linear_model svm tree ensemble neighbors naive_bayes".split()
FORBIDDEN = [*(f"sklearn.{name}" for name in MODEL_MODULES), *FRAMEWORKS]
MAX_ACTIVATION_SLOPE = 2  # of the common activations, SELU has the highest, 1.76
GRADIENT_TOLERANCE = 1e-4


def provide_example_files(trial: Trial) -> None:
    """`train` may read the test files for its learning curve, by name or from the arguments."""
    for name, content in make_example_files().items():
        trial.provide_file(name, content)
    sys.argv[1:] = NONLINEAR.arguments[:2]


check = Checklist(
    "NeuralNetwork.py",
    optional=True,
    setup=provide_example_files,
    item="program correctness",
    forbidden=FORBIDDEN,
)

Forward = Callable[[Layers, np.ndarray], Sequence[np.ndarray]]


@check("initialize")
def check_shapes(trial: Trial) -> None:
    """the layers' shapes"""
    layout = find_layout(trial)

    def has_shapes(sizes: list[int], layers: Any) -> bool:
        if not isinstance(layers, (list, tuple)) or len(layers) != len(sizes) - 1:
            raise CheckFailed(
                f"return a Python list, of {len(sizes) - 1} layers for {len(sizes)} sizes"
            )
        for index, (weights, biases) in enumerate(layers):
            shape = sizes[index], sizes[index + 1]
            if layout.get_weights(layers[index]).shape != shape:
                raise CheckFailed(
                    f"layers[{index}] has weights of {np.shape(weights)}, not {shape}"
                )
            if np.size(biases) != shape[1]:
                raise CheckFailed(
                    f"layers[{index}] has {np.size(biases)} biases for {shape[1]} units"
                )
            if "f" not in np.asarray(biases).dtype.kind:
                raise CheckFailed("the biases must be floats, or an update in place fails")
        return True

    for sizes in ([2, 3, 4, 2], [3, 6, 5, 4]):
        expected = "a list with a pair (weights, biases) for each layer"
        trial.expect("initialize(sizes)", expected, accept=partial(has_shapes, sizes), sizes=sizes)


@check("initialize")
def check_initial_weights(trial: Trial) -> None:
    """Xavier's random weights

    The handout only suggests Xavier's variance, so He's and LeCun's are valid too.
    """
    sizes = [20, 90, 40, 30]
    expected = "weights that are uniform from -sqrt(6 / (inputs + units)) to +sqrt(the same)"
    if trial.has_failed("initialize/check_shapes"):
        raise CheckSkipped()
    for index, (weights, _) in enumerate(trial.evaluate("initialize(sizes)", sizes=sizes)):
        mean = float(np.mean(weights))
        std = float(np.std(weights))
        n_inputs, n_units = sizes[index : index + 2]
        valid_stds = np.sqrt([2 / (n_inputs + n_units), 2 / n_inputs, 1 / n_inputs])
        if len(np.unique(weights)) < np.size(weights) / 2:
            cause = "the weights must be random: units that start equal stay equal"
        elif abs(mean) > 0.2 * std:
            cause = "the weights must be centred on 0, with both signs"
        elif np.abs(std / valid_stds - 1).min() > 0.08:
            cause = f"that range gives a standard deviation of {valid_stds[0]:.3g}"
        else:
            continue
        actual = f"layers[{index}] has the mean {mean:.3g} and the standard deviation {std:.3g}"
        trial.fail("initialize(sizes)", {"sizes": sizes}, expected, actual, cause)


def is_activation(pre_activations: np.ndarray, outputs: np.ndarray) -> bool:
    """Return whether all outputs are one continuous function of their own pre-activation."""
    order = np.argsort(pre_activations, axis=None)
    input_steps = np.diff(pre_activations.ravel()[order])
    output_steps = np.diff(np.ravel(outputs)[order])
    return bool(np.all(np.abs(output_steps) <= MAX_ACTIVATION_SLOPE * input_steps + 1e-5))


def check_hidden_layer(layout: Layout, layer: Any, inputs: Any, outputs: Any, name: str) -> None:
    Z = layout.compute_pre_activations(layer, inputs)
    if not is_activation(Z, outputs):
        if is_activation(Z - np.ravel(layer[1]), outputs):
            raise CheckFailed(f"{name} lacks its biases, or adds them after the activation")
        raise CheckFailed(f"{name} is not an activation of the previous output @ weights + biases")
    if Z.min() < -0.1 and is_close(outputs, Z):
        raise CheckFailed(f"{name} lacks its activation function, such as relu")


def check_output_layer(layout: Layout, layer: Any, inputs: Any, probabilities: Any) -> None:
    logits = layout.compute_pre_activations(layer, inputs)
    if not is_close(np.sum(probabilities, axis=1), np.ones(len(logits))):
        raise CheckFailed("the rows of your softmax do not sum to 1: normalise with axis=1")
    if is_close(probabilities, softmax(logits)):
        return
    if any(is_close(probabilities, softmax(activation(logits))) for activation in ACTIVATIONS):
        raise CheckFailed("the last layer takes only the softmax, without the hidden activation")
    if is_close(probabilities, softmax(logits - np.ravel(layer[1]))):
        raise CheckFailed("biases are missing: every layer computes its input @ weights + biases")
    raise CheckFailed("the last output is not softmax(the previous output @ weights + biases)")


@check("forward", weight=3)
def check_outputs(trial: Trial) -> None:
    """each layer's outputs"""
    layout = find_layout(trial)

    def are_outputs(layers: Layers, X: np.ndarray, outputs: Any) -> bool:
        shapes = [X.shape, *((len(X), np.size(biases)) for _, biases in layers)]
        if not isinstance(outputs, (list, tuple)) or len(outputs) != len(shapes):
            raise CheckFailed(f"return a list of {len(shapes)} arrays: X, and one for each layer")
        if [np.shape(output) for output in outputs] != shapes or not is_close(outputs[0], X):
            raise CheckFailed(f"the first must be X, and the shapes must be {shapes}")
        for index, layer in enumerate(layers[:-1]):
            check_hidden_layer(
                layout, layer, outputs[index], outputs[index + 1], f"outputs[{index + 1}]"
            )
        check_output_layer(layout, layers[-1], outputs[-2], outputs[-1])
        return True

    for seed, (sizes, n_samples) in enumerate(
        [([2, 2, 2, 2], 3), ([3, 4, 5, 3], 20), ([2, 3, 3, 4], 1)]
    ):
        layers = layout.make_layers(sizes, seed)
        X = (
            np.random.RandomState(seed)
            .uniform(-3, 3, (n_samples, sizes[0]))
            .round(0 if seed == 0 else 2)
        )
        expected = "X, each hidden layer's activations, and the probabilities"
        accept = partial(are_outputs, layers, X)
        trial.expect("forward(layers, X)", expected, accept=accept, layers=layers, X=X)


def diagnose_gradients(
    layout: Layout, layers: Layers, expected: Layers, actual: Any, rows: int
) -> str:
    """Return the probable cause for the last layer that is wrong, or an empty string."""
    if not isinstance(actual, (list, tuple)) or len(actual) != len(layers):
        return f"return a list of {len(layers)} pairs of gradients, one for each layer"
    if matches(actual[::-1], expected):
        return "the list is reversed: the first layer's gradients come first"
    for index in reversed(range(len(layers))):
        for name, gradient, reference in zip(("weights", "biases"), actual[index], expected[index]):
            if not matches(gradient, reference):
                cause = describe_difference(gradient, reference, rows)
                cause = cause or describe_layer_error(layout, layers, expected, actual, index)
                return f"layers[{index}], the gradient of the {name}: {cause}"
    return ""


def matches(actual: Any, expected: Any) -> bool:
    return is_close(actual, expected, GRADIENT_TOLERANCE)


def describe_difference(gradient: Any, expected: np.ndarray, rows: int) -> str:
    if np.size(gradient) == 1:
        return "it is one number: sum the deltas over the rows only, with axis=0"
    if np.squeeze(gradient).shape != np.squeeze(expected).shape:
        return f"its shape is {np.shape(gradient)}, not {expected.shape}"
    causes = {
        "it is 0, so these parameters would never change": 0 * expected,
        "its sign is wrong: the gradient of the logits is P - Y": -expected,
        "it is the sum over the rows: divide by their number": rows * expected,
        "it is divided by the number of rows twice": expected / rows,
        "it is transposed": expected.T,
    }
    return next((text for text, value in causes.items() if matches(gradient, value)), "")


def describe_layer_error(
    layout: Layout, layers: Layers, expected: Layers, actual: Any, index: int
) -> str:
    weight_gradient, bias_gradient = actual[index]
    if matches(bias_gradient, expected[index][1]):
        return "the delta is right, so multiply it by this layer's inputs: inputs.T @ delta"
    if matches(weight_gradient, expected[index][0]):
        return "the delta is right, so sum it over the rows: delta.sum(axis=0)"
    if index == len(layers) - 1:
        return "the last layer's delta is (P - Y) / rows"
    # Summed over the rows, a delta that skips the activation's derivative is linear in the next.
    without_derivative = layout.get_weights(layers[index + 1]) @ np.ravel(expected[index + 1][1])
    if matches(bias_gradient, without_derivative):
        return "the delta lacks the activation's derivative"
    return (
        "the later layers are right, so the error is in passing the delta back: multiply by the "
        "next layer's weights.T, and then by the activation's derivative at this layer"
    )


def expect_gradients(
    trial: Trial, layout: Layout, forward: Forward, sizes: list[int], rows: int
) -> None:
    layers = layout.make_layers(sizes, seed=rows)
    X = np.random.RandomState(rows).uniform(-2, 2, (rows, sizes[0])).round(1)
    Y = np.eye(sizes[-1])[np.arange(rows) % sizes[-1]]

    def get_loss() -> float:
        return compute_loss(Y, forward(layers, X)[-1])

    expected = [tuple(estimate_gradient(get_loss, array) for array in layer) for layer in layers]

    def are_gradients(actual: Any) -> bool:
        cause = diagnose_gradients(layout, layers, expected, actual, rows)
        if cause:
            raise CheckFailed(cause)
        return True

    with trial.replace_functions(forward=forward):
        code = "backward(layers, forward(layers, X), Y)"
        trial.expect(code, expected, accept=are_gradients, layers=layers, X=X, Y=Y)


@check("backward", weight=5)
def check_gradients(trial: Trial) -> None:
    """each layer's gradients, against finite differences

    On square layers a missing transpose raises no error, and the result shows where it is.
    """
    layout = find_layout(trial)

    def expect_for_all_shapes(forward: Forward) -> None:
        for sizes, rows in (([2, 2, 2, 2], 3), ([3, 3, 3, 3], 4), ([2, 5, 4, 3], 7)):
            expect_gradients(trial, layout, forward, sizes, rows)

    forwards: list[Forward] = [
        partial(layout.run_forward, activation) for activation in ACTIVATIONS
    ]
    if trial.has_passed("forward"):
        forwards = [trial.evaluate("forward")]
    trial.try_alternatives(*(partial(expect_for_all_shapes, forward) for forward in forwards))
