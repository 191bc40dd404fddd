"""CS589's question 5b, as the starter's functions, on small generated data.

The initial weights are unknown, so the checks use properties that hold for any start.
"""

from __future__ import annotations

import re
from functools import partial
from typing import Any, Callable, NamedTuple

import numpy as np

from grading import (
    CheckFailed,
    Checklist,
    CheckSkipped,
    GeneratedInputs,
    Text,
    Trial,
    estimate_gradient,
)

STEP_COUNT = 1000
LEARNING_RATE = 0.0001
PENALTY = 10
N_FEATURES = 64
N_INFORMATIVE = 8  # the other features are 0.5, which the centring turns into 0
check = Checklist("NN_one_layer.py", optional=True, item="5b code", timeout=120)


def make_inputs(n_samples: int = 300) -> GeneratedInputs:
    code = f"""
        random = np.random.RandomState(0)
        y = random.randint(4, size={n_samples})
        X = np.full(({n_samples}, {N_FEATURES}), 0.5)
        X[:, :8] = 0.3 * (np.arange(8) % 4 == y[:, None]) + 0.7 * random.rand({n_samples}, 8)
    """
    return GeneratedInputs(code, "X", "y")


class Network(NamedTuple):
    W: np.ndarray
    V: np.ndarray
    b: np.ndarray
    c: np.ndarray

    def compute_logits(self, X: np.ndarray) -> np.ndarray:
        return np.tanh((X - 0.5) @ self.W.T + self.b) @ self.V.T + self.c

    def compute_loss(self, X: np.ndarray, y: np.ndarray) -> float:
        logits = self.compute_logits(X)
        return float(np.mean(np.logaddexp.reduce(logits, axis=1) - logits[np.arange(len(y)), y]))


def parse_result(result: Any, M: int) -> tuple[Network, np.ndarray]:
    """Return the network and the losses. Any array may be transposed."""
    if isinstance(result, (tuple, list)) and len(result) == 2 and len(result[0]) == 4:
        result = [*result[0], result[1]]
    if not isinstance(result, (tuple, list)) or len(result) != 5:
        raise CheckFailed("return W, V, b, c and the list of losses")
    arrays = []
    for name, value, shape in zip("WVbc", result, [(M, N_FEATURES), (4, M), (M,), (4,)]):
        array = np.squeeze(np.array(value, float))
        if shape not in (array.shape, array.T.shape):
            raise CheckFailed(f"{name} has the shape {np.shape(value)}, not {shape}")
        arrays.append(array if array.shape == shape else array.T)
    return Network(*arrays), np.array(result[4], float).ravel()


Diagnose = Callable[[Network, np.ndarray, np.ndarray, np.ndarray], str]


def expect_training(trial: Trial, M: int, expected: str, diagnose: Diagnose) -> None:
    """`diagnose(network, losses, X, y)` returns the cause of a failure, or an empty string."""
    inputs = make_inputs()
    code = f"train(X, y, {M})"
    accept = partial(parse_result, M=M)
    network, losses = accept(trial.expect(code, "W, V, b, c, losses", accept=accept, inputs=inputs))
    cause = diagnose(network, losses, inputs["X"], inputs["y"])
    if cause:
        actual = f"{len(losses)} losses, from {losses[:1].round(4)} to {losses[-1:].round(4)}"
        trial.fail(code, inputs, expected, actual, cause)


def diagnose_losses(network: Network, losses: np.ndarray, X: np.ndarray, y: np.ndarray) -> str:
    if len(losses) != STEP_COUNT:
        return f"there must be {STEP_COUNT} steps, each with a loss"
    if not losses[-1] < losses[0]:
        return "the loss did not fall: each step must subtract the smoothed gradient"
    loss = network.compute_loss(X, y)
    penalty = PENALTY * sum(np.sum(array**2) for array in network)
    candidates = {
        "": loss,
        "the losses are sums: report the mean over the rows": loss * len(y),
        "the losses include the penalty": loss + penalty / len(y),
        "the losses are those of the penalised sum: report the mean loss": loss * len(y) + penalty,
        "the pixels are not centred: subtract 0.5": network.compute_loss(X + 0.5, y),
    }
    cause = min(candidates, key=lambda text: abs(losses[-1] - candidates[text]))
    if not abs(losses[-1] / candidates[cause] - 1) < 0.003:
        return f"the last loss is not that of the returned network, which is {loss:.4f}"
    return cause


@check("train")
def check_losses(trial: Trial) -> None:
    """the mean loss before each step"""
    expect_training(trial, 5, f"{STEP_COUNT} mean losses, which fall", diagnose_losses)


def diagnose_gradient(network: Network, losses: np.ndarray, X: np.ndarray, y: np.ndarray) -> str:
    """The parameters move slowly at the end, so the smoothed gradient is close to the gradient."""
    predicted = 0.0
    scale = 0.0
    for array in network:
        gradient = estimate_gradient(lambda: network.compute_loss(X, y), array)
        step = -LEARNING_RATE * (len(y) * gradient + 2 * PENALTY * array)
        predicted += float(np.sum(gradient * step))
        scale += float(np.sum(np.abs(gradient * step)))
    observed = losses[-1] - losses[-2]
    if abs(observed - predicted) > 0.1 * scale:
        return (
            f"the last step changed the loss by {observed:.3g}, where finite differences predict "
            f"{predicted:.3g}: check each gradient, and that it is summed over the rows"
        )
    return ""


@check("train", weight=2)
def check_gradient(trial: Trial) -> None:
    """the gradient, against finite differences"""
    if trial.has_failed("train/check_losses"):
        raise CheckSkipped()
    expect_training(trial, 5, "gradient descent on the penalised, summed loss", diagnose_gradient)


def diagnose_settings(network: Network, losses: np.ndarray, X: np.ndarray, y: np.ndarray) -> str:
    """Only the penalty acts on the weights of a constant feature, so they decay by a known factor.

    And since `smooth` starts at 0, the second step is 0.9 + 1 times as long as the first.
    """
    weight = 1.0
    smooth = 0.0
    for _ in range(STEP_COUNT):
        smooth = 0.9 * smooth + 0.1 * 2 * PENALTY * weight
        weight -= LEARNING_RATE * smooth
    rms = np.sqrt(np.mean(network.W[:, N_INFORMATIVE:] ** 2))
    if not abs(rms / weight - 1) < 0.1:
        return (
            f"the weights of constant features end at a size of {rms:.3g}, not {weight:.3g}: check "
            "the standard normal start, the learning rate, and the penalty's gradient, 20 * W"
        )
    steps = np.diff(losses[:4])
    if len(steps) == 3 and not 1.4 < steps[1] / steps[0] < 2:  # 1.43 if the first loss is omitted
        return "the steps do not follow smooth = 0.9 * smooth + 0.1 * gradient, from smooth = 0"
    return ""


@check("train")
def check_settings(trial: Trial) -> None:
    """the start, the penalty and the momentum"""
    expect_training(trial, 40, "the settings in the docstring", diagnose_settings)


@check("compare", depends_on=["train"], weight=2)
def check_comparison(trial: Trial) -> None:
    """the validation error of each M"""
    inputs = make_inputs(200)
    X, y = inputs.values()
    labels = {row.tobytes(): label for row, label in zip(X, y)}
    train, compare = trial.evaluate("train, compare")
    runs = []

    def record_and_train(X: np.ndarray, y: np.ndarray, M: int, *args: Any, **kwargs: Any) -> Any:
        rows = [row.tobytes() for row in np.array(X, float)]
        is_aligned = all(labels.get(row, label) == label for row, label in zip(rows, y))
        result = train(X, y, M, *args, **kwargs)
        runs.append((M, rows, is_aligned, result))
        return result

    def run_comparison() -> Text:
        with trial.replace_functions(train=record_and_train):
            return trial.capture_stdout(lambda: compare(X.copy(), y.copy()))

    def has_errors(output: str) -> bool:
        if output.strip() and not runs:
            raise CheckSkipped("compare, as it does not call train")
        figures = [float(text) for text in re.findall(r"\d+\.?\d*(?:e-?\d+)?", output)]
        splits = {run[0]: run[1:] for run in runs if len(run[1]) == 0.8 * len(X)}
        for M in (5, 40, 70):
            if M not in splits:
                raise CheckFailed(f"it does not train M = {M} on 80% of the rows")
            rows, is_aligned, result = splits[M]
            if not is_aligned:
                raise CheckFailed("the labels are not those of the rows: shuffle both in one order")
            is_held_out = np.array([row not in rows for row in labels])
            if is_held_out.all():
                raise CheckFailed("pass the pixels to train unchanged: it subtracts 0.5 itself")
            if not trial.has_failed("train"):
                predictions = (
                    parse_result(result, M)[0].compute_logits(X[is_held_out]).argmax(axis=1)
                )
                error = np.mean(predictions != y[is_held_out])
                if not any(min(abs(f - error), abs(f / 100 - error)) < 0.0051 for f in figures):
                    raise CheckFailed(f"for M = {M}, the error on the other 20% is {error:.3f}")
        return True

    expected = "for M = 5, 40 and 70, the time and the error on a held-out 20%"
    trial.attempt("compare(X, y)", inputs, expected, run_comparison, has_errors)
