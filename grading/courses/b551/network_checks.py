"""B551's MultilayerPerceptron. Wrong gradients can learn toy data, so one step is measured."""

from __future__ import annotations

import contextlib
import sys
from functools import partial
from typing import Any, NamedTuple, Sequence

import numpy as np
from formulas import ACTIVATIONS, FORBIDDEN, list_valid_losses
from network_probe import (
    PARAMETER_NAMES,
    STANDARDIZE,
    ObservedFit,
    Settings,
    Sizes,
    add_queries,
    compute_gradients,
    has_vector,
    make_inputs,
    observe_fit,
    predict_proba,
    read_parameters,
)

from grading import CheckFailed, Checklist, CheckSkipped, GeneratedInputs, Text, Trial, match_labels

INITIALIZE = "MultilayerPerceptron._initialize"
FIT = "MultilayerPerceptron.fit"
PREDICT = "MultilayerPerceptron.predict"
FORMULAS = [*ACTIVATIONS, "cross_entropy", "one_hot_encoding"]
SIZES = Sizes()
OTHER_SIZES = Sizes(samples=15, features=6, hidden=7, classes=4)
check = Checklist(
    "multilayer_perceptron.py",
    depends_on=[INITIALIZE, *FORMULAS],
    timeout=60,
    forbidden=FORBIDDEN,
)

# ---- _initialize ----


def initialize_model(trial: Trial, sizes: Sizes) -> tuple[Any, str]:
    """Return the model, and the code that has created it."""
    code = f"m = MultilayerPerceptron({sizes.hidden}); m._initialize(X, y)"
    return trial.evaluate(f"{code}; m", inputs=make_inputs(0, sizes)), code


def expect_shapes(trial: Trial, sizes: Sizes) -> None:
    model, code = initialize_model(trial, sizes)
    has_biases = any(getattr(model, name, None) is not None for name in PARAMETER_NAMES[1::2])

    def has_shapes(actual: dict[str, tuple[int, ...]]) -> bool:
        for name, shape in zip(PARAMETER_NAMES, sizes.shapes):
            valid_shapes = [shape, shape[1:], (), (1,), (1, 1)]  # a bias only has to broadcast
            if name.endswith("weights"):
                valid_shapes = [shape] if has_biases else [shape, (shape[0] + 1, shape[1])]
            if actual[name] not in valid_shapes:
                raise CheckFailed(f"{name} has the shape {actual[name]}, not {shape}")
        return True

    shapes = {name: np.shape(getattr(model, name, None)) for name in PARAMETER_NAMES}  # type: ignore[arg-type]
    expected = dict(zip(PARAMETER_NAMES, sizes.shapes))
    trial.attempt(code, make_inputs(0, sizes), expected, lambda: shapes, has_shapes)
    if not has_biases:
        raise CheckSkipped("the biases, as the model has no separate ones")


@check(INITIALIZE, weight=2, timeout=20)
def check_shapes(trial: Trial) -> None:
    """the weights' shapes"""
    with contextlib.suppress(CheckSkipped):  # the next check reports that
        expect_shapes(trial, SIZES)


@check(INITIALIZE, timeout=20)
def check_other_shapes(trial: Trial) -> None:
    """other numbers of features and classes"""
    expect_shapes(trial, OTHER_SIZES)


@check(INITIALIZE, weight=3, timeout=20)
def check_symmetry_breaking(trial: Trial) -> None:
    """random weights"""
    model, code = initialize_model(trial, SIZES)

    def count_distinct_units() -> int:
        W, _, V, _ = read_parameters(model, SIZES)
        return len(np.unique(np.hstack([W.T, V]), axis=0))

    def is_every_unit(count: int) -> bool:
        if count < SIZES.hidden:
            raise CheckFailed("hidden units with equal weights get equal gradients, and stay equal")
        return True

    expected = f"{SIZES.hidden} hidden units with distinct weights"
    trial.attempt(code, make_inputs(0, SIZES), expected, count_distinct_units, is_every_unit)


# ---- fit ----


class Update(NamedTuple):
    """How one array changed, relative to the negative gradient of the mean loss."""

    cosine: float
    length: float  # as a multiple of the gradient's norm


def measure_updates(fit: ObservedFit, gradients: Sequence[np.ndarray]) -> dict[str, Update]:
    updates = {}
    for name, initial, final, gradient in zip(PARAMETER_NAMES, fit.initial, fit.final, gradients):
        if has_vector(fit.model, name):
            change = (final - initial).ravel()
            change_norm = float(np.linalg.norm(change))
            gradient_norm = float(np.linalg.norm(gradient))
            cosine = -float(change @ gradient.ravel()) / (change_norm * gradient_norm + 1e-300)
            updates[name] = Update(cosine, change_norm / gradient_norm)
    return updates


def fit_and_measure(trial: Trial, settings: Settings, seed: int = 0) -> dict[str, Update]:
    inputs = make_inputs(seed, settings.sizes)
    fit = observe_fit(trial, settings, inputs["X"], inputs["y"])
    return measure_updates(fit, compute_gradients(fit, settings.activation))


def diagnose_updates(updates: dict[str, Update]) -> str:
    """Return the probable cause, or an empty string for a step of gradient descent."""
    frozen = [name for name, update in updates.items() if not update.length]
    ascending = [name for name, update in updates.items() if update.cosine < -0.998]
    misdirected = [name for name, update in updates.items() if not update.cosine > 0.998]
    lengths = [update.length for update in updates.values()]
    if frozen:
        return f"fit left {' and '.join(frozen)} unchanged"
    if ascending:
        return f"the update of {' and '.join(ascending)} has the wrong sign, and raises the loss"
    if "_o_weights" in misdirected:
        return "check the forward pass, and that the gradient of the logits is P - Y"
    if "_h_weights" in misdirected:
        return (
            "the output layer is right, but the hidden layer is not: multiply by _o_weights.T, "
            "and then by the activation's derivative at the pre-activations"
        )
    if misdirected:
        return "a bias's gradient is the sum of its layer's deltas over the rows: axis=0"
    if max(lengths) > 1.05 * min(lengths):
        return "the arrays' steps differ in scale: divide all gradients by the rows, or none"
    return ""


def expect_gradient_step(trial: Trial, settings: Settings, seed: int) -> None:
    updates = {}

    def describe_updates() -> Text:
        updates.update(fit_and_measure(trial, settings, seed))
        lines = (
            f"{name} moved {update.length / settings.learning_rate:.3g} x learning_rate x the "
            f"gradient's norm, at {np.degrees(np.arccos(round(update.cosine, 6))):.0f} degrees "
            "to the negative gradient"
            for name, update in updates.items()
        )
        return Text("\n".join(lines))

    def is_gradient_step(_: str) -> bool:
        if diagnose_updates(updates):
            raise CheckFailed(diagnose_updates(updates))
        return True

    expected = "all four arrays move along the cross-entropy's negative gradient, by one factor"
    inputs = make_inputs(seed, settings.sizes)
    trial.attempt(settings.call, inputs, expected, describe_updates, is_gradient_step)


@check(FIT, weight=10)
def check_gradients(trial: Trial) -> None:
    """backpropagation

    A loop may need 20 iterations to run at all. Steps that are small enough then add up to one.
    """
    for seed, activation in enumerate(ACTIVATIONS):
        alternatives = Settings(activation, 1, 1e-3), Settings(activation, 20, 1e-6)
        trial.try_alternatives(
            *(partial(expect_gradient_step, trial, s, seed) for s in alternatives)
        )


@check(FIT)
def check_update_order(trial: Trial) -> None:
    """all gradients before any update"""
    settings = Settings("tanh", 1, 0.3)
    inputs = make_inputs(0, SIZES)

    def measure_cosine() -> float:
        fit = observe_fit(trial, settings, inputs["X"], inputs["y"])
        update = measure_updates(fit, compute_gradients(fit, "tanh"))["_h_weights"]
        mistaken = measure_updates(fit, compute_gradients(fit, "tanh", fit.final[2]))["_h_weights"]
        if not update.length:
            raise CheckSkipped()
        if update.cosine < 0.99999 < mistaken.cosine:
            raise CheckFailed("_o_weights is updated before the hidden layer's gradient uses it")
        return update.cosine

    trial.attempt(settings.call, inputs, "gradients at the weights before the step", measure_cosine)


@check(FIT)
def check_other_sizes(trial: Trial) -> None:
    """other numbers of features and classes"""
    if trial.has_failed(f"{INITIALIZE}/check_other_shapes"):
        raise CheckSkipped()
    settings = Settings("tanh", 20, 1e-6, OTHER_SIZES)
    if trial.has_failed(f"{FIT}/check_gradients"):  # then it only has to run
        fit = partial(fit_and_measure, trial, settings)
        trial.attempt(settings.call, make_inputs(0, OTHER_SIZES), "no error", fit)
    else:
        expect_gradient_step(trial, settings, 0)


@check(FIT, weight=2)
def check_hyperparameters(trial: Trial) -> None:
    """n_iterations and learning_rate"""
    runs = [Settings("tanh", 20, 1e-5), Settings("tanh", 40, 1e-5), Settings("tanh", 20, 3e-5)]

    def measure_ratios() -> list[float]:
        lengths = [fit_and_measure(trial, settings)["_o_weights"].length for settings in runs]
        return [round(length / (lengths[0] + 1e-300), 2) for length in lengths[1:]]

    def are_proportional(ratios: list[float]) -> bool:
        if not 1.5 < ratios[0] < 5:  # momentum raises it above 2
            raise CheckFailed("the number of steps is not n_iterations")
        if not 2.5 < ratios[1] < 3.5:
            raise CheckFailed("the step is not proportional to learning_rate")
        return True

    call = f"{runs[0].call}, then with 40 iterations, then with 3 times the learning rate"
    expected = "the weights move about 2 and 3 times as far"
    trial.attempt(call, make_inputs(0, SIZES), expected, measure_ratios, are_proportional)


@check(FIT)
def check_history_length(trial: Trial) -> None:
    """the loss history"""

    def has_length(count: int, history: list[float]) -> bool:
        if len(history) != count:
            raise CheckFailed(f"{len(history)} losses: append one at the iterations 0, 20, 40, ...")
        return True

    for n_iterations in (100, 40):
        code = f"{Settings('tanh', n_iterations, 0.001).call}; m._loss_history"
        count = n_iterations // 20
        inputs = make_inputs(n_iterations, SIZES)
        trial.expect(code, f"{count} losses", accept=partial(has_length, count), inputs=inputs)


@check(FIT)
def check_history_values(trial: Trial) -> None:
    """the recorded losses

    Steps this small leave the loss unchanged. An empty history has cost its points above.
    """
    inputs = make_inputs(0, SIZES)
    settings = Settings("tanh", 40, 1e-9)
    observe = partial(observe_fit, trial, settings, inputs["X"], inputs["y"])
    fit = trial.attempt(settings.call, inputs, "no error", observe)
    p = predict_proba(fit.final, "tanh", fit.X)
    valid_losses = list_valid_losses(fit.targets, p)
    swapped_loss = np.inf
    with contextlib.suppress(Exception):  # the submission's cross_entropy has its own check
        own_loss = sys.modules["utils"].cross_entropy
        valid_losses.append(float(own_loss(fit.targets, p)))
        swapped_loss = float(own_loss(p, fit.targets))

    def is_valid(history: list[float]) -> bool:
        if not len(history):
            return not np.array_equal(fit.initial[2], fit.final[2])
        last_loss = np.asarray(history[-1], float).item()
        error = min(abs(last_loss / loss - 1) for loss in valid_losses)
        if abs(last_loss / swapped_loss - 1) < min(error, 0.05):
            raise CheckFailed(
                "cross_entropy takes the one-hot labels first, then the probabilities"
            )
        if not error < 0.05:
            raise CheckFailed("this is not the cross-entropy of the output probabilities")
        return True

    call = f"{settings.call}; m._loss_history"
    expected = f"losses of about {valid_losses[0]:.4f} as a mean, or {valid_losses[1]:.4f} as a sum"
    trial.attempt(call, inputs, expected, lambda: getattr(fit.model, "_loss_history", []), is_valid)


def make_clusters(labels: Sequence[int]) -> GeneratedInputs:
    """Return three well-separated classes, which a model can learn even without biases."""
    code = f"""
        centers = np.array([[2, -1, -1, 1], [-1, 2, -1, 0], [-1, -1, 2, -1]])
        X = centers.repeat(10, axis=0) + 0.2 * np.random.RandomState(0).randn(30, 4)
        {STANDARDIZE}
        y = np.repeat({list(labels)}, 10)
    """
    return GeneratedInputs(code, "X", "y")


def predict_from_weights(fit: ObservedFit, activation: str, y: np.ndarray, X: np.ndarray) -> Any:
    classes = y[fit.targets.argmax(axis=0)]
    return classes[predict_proba(fit.final, activation, X).argmax(axis=1)]


def expect_to_learn(trial: Trial, labels: Sequence[int], uses_predict: bool) -> None:
    """A summed loss needs a lower learning rate than a mean, so any of the course's grid counts."""
    inputs = make_clusters(labels)
    y = inputs["y"]
    expected = "y, in 90% of the rows or more"

    def fit_and_read_weights(settings: Settings) -> Any:
        fit = observe_fit(trial, settings, inputs["X"], y)
        return predict_from_weights(fit, "tanh", y, fit.X)

    def expect_with(n_iterations: int, learning_rate: float) -> None:
        settings = Settings("tanh", n_iterations, learning_rate)
        accept = match_labels(y, 0.9)
        if uses_predict:
            trial.expect(f"{settings.call}; m.predict(X)", expected, accept=accept, inputs=inputs)
        else:
            call = f"{settings.call}; the labels that its weights give for X"
            trial.attempt(call, inputs, expected, partial(fit_and_read_weights, settings), accept)

    grid = [(100, 0.1), (1000, 0.1), (1000, 0.01), (1000, 0.001)]
    trial.try_alternatives(*(partial(expect_with, *values) for values in grid))


@check(FIT, weight=4)
def check_learning(trial: Trial) -> None:
    """learns"""
    with_predict = partial(expect_to_learn, trial, range(3), uses_predict=True)
    try:
        trial.try_alternatives(partial(expect_to_learn, trial, range(3), False), with_predict)
    except CheckSkipped:
        with_predict()


# ---- predict ----


def expect_own_weights(trial: Trial, settings: Settings, labels: Sequence[int], seed: int) -> None:
    """Compare `predict` with the model's own weights, whether or not `fit` found good ones."""
    inputs = add_queries(make_inputs(seed, settings.sizes, labels))
    X, y, queries = inputs.values()
    observe = partial(observe_fit, trial, settings, X, y)
    fit = trial.attempt(settings.call, inputs, "no error", observe)
    expected = predict_from_weights(fit, settings.activation, y, queries)
    call = f"{settings.call}; m.predict(queries)"

    def accept(actual: Any) -> object:
        indices = np.searchsorted(np.unique(y), expected)
        if not np.array_equal(indices, expected) and np.array_equal(actual, indices):
            raise CheckFailed("these are the classes' indices, not their labels")
        return match_labels(expected)(actual)

    trial.attempt(call, inputs, expected, lambda: fit.model.predict(queries.copy()), accept)


def expect_predictions(trial: Trial, labels: Sequence[int]) -> None:
    runs = [Settings(activation, 20, 1e-6) for activation in ACTIVATIONS]
    with_learning = partial(expect_to_learn, trial, labels, uses_predict=True)
    try:
        expect_own_weights(trial, runs[0], labels, 0)
    except CheckSkipped:
        with_learning()
    except CheckFailed:  # its weights may be for features that it has rescaled
        trial.try_alternatives(
            partial(expect_own_weights, trial, runs[0], labels, 0), with_learning
        )
    else:
        for seed, settings in enumerate(runs[1:], 1):
            expect_own_weights(trial, settings, labels, seed)
        if not trial.has_failed(f"{INITIALIZE}/check_other_shapes", f"{FIT}/check_other_sizes"):
            expect_own_weights(trial, Settings("tanh", 20, 1e-6, OTHER_SIZES), [*labels, 3], 0)


@check(
    PREDICT,
    weight=2.5,
    depends_on=[INITIALIZE, FIT, *FORMULAS],
    former_descriptions=["the likeliest class"],
)
def check_most_probable_class(trial: Trial) -> None:
    """the most probable class"""
    expect_predictions(trial, [0, 1, 2])


@check(PREDICT, depends_on=[INITIALIZE, FIT, *FORMULAS])
def check_any_labels(trial: Trial) -> None:
    """any labels"""
    expect_predictions(trial, [7, -1, 30])


@check(PREDICT, weight=0.5, depends_on=[INITIALIZE, FIT, *FORMULAS])
def check_independent_queries(trial: Trial) -> None:
    """a label that depends only on its own row"""
    inputs = make_clusters(range(3))
    call = Settings("tanh", 60, 0.03).call

    def are_equal(pair: tuple[Any, Any]) -> bool:
        if np.size(pair[0]) == 10 and not np.array_equal(*pair):
            raise CheckFailed(
                "predict rescales the queries by their own statistics, or shuffles them"
            )
        return np.size(pair[0]) == 10

    code = f"{call}; m.predict(X[:10]), m.predict(X)[:10]"
    trial.expect(code, "the same ten labels twice", accept=are_equal, inputs=inputs)
