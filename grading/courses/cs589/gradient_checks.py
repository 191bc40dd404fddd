"""CS589's question 5a: the four derivatives of one sample's loss."""

from __future__ import annotations

import io
from functools import partial
from typing import Any

import numpy as np

from grading import Checklist, GeneratedInputs, Trial, is_close

CALL = "dLdW, dLdV, dLdb, dLdc = partial_derivatives(x, y, W, V, b, c)"


def encode_npy(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def provide_sample(trial: Trial) -> None:
    """The functions may use sizes that the file takes from the starter's sample."""
    path = trial.directory / "nn_gradient_sample.npy"
    default = encode_npy(np.random.RandomState(0).rand(1024, 1) / 10)
    trial.provide_file(path.name, path.read_bytes() if path.is_file() else default)


check = Checklist(
    "NN_gradient_one_sample.py",
    item="5a derivatives",
    names=["partial_derivatives"],
    setup=provide_sample,
    forbidden=["autograd.grad", "autograd.value_and_grad", "autograd.elementwise_grad"],
)


def make_inputs(label: int, n_features: int, has_integer_label: bool) -> GeneratedInputs:
    code = f"""
        y = {label if has_integer_label else f"np.array([{label}])"}
        randn = np.random.RandomState({label}).randn
        x = randn({n_features}, 1) / np.sqrt({n_features})  # tanh is neither saturated nor linear
        W, V, b, c = randn(5, {n_features}), randn(4, 5), randn(5, 1), randn(4, 1)
    """
    return GeneratedInputs(code, *"xyWVbc")


def apply_chain_rule(inputs: GeneratedInputs, dLdb: Any, dLdc: Any) -> dict[str, np.ndarray]:
    """Return the other three derivatives, each from the one that precedes it."""
    x, _, W, V, b, _ = inputs.values()
    dLdc = np.reshape(dLdc, (4, 1))
    return {
        "dLdV": dLdc @ np.tanh(b + W @ x).T,
        "dLdb": V.T @ dLdc / np.cosh(b + W @ x) ** 2,
        "dLdW": np.reshape(dLdb, (5, 1)) @ x.T,
    }


def expect_derivative(trial: Trial, inputs: GeneratedInputs) -> None:
    name = trial.subject
    x, y, W, V, b, c = inputs.values()
    h = np.tanh(b + W @ x)
    probabilities = np.exp(c + V @ h) / np.exp(c + V @ h).sum()
    dLdc = probabilities - np.eye(4)[:, np.ravel(y)]
    dLdb = apply_chain_rule(inputs, b, dLdc)["dLdb"]
    expected = {"dLdc": dLdc, **apply_chain_rule(inputs, dLdb, dLdc)}[name]
    mistakes = {"the sign is wrong": -expected, "it is transposed": expected.T}
    mistakes.update(
        {
            "dLdc": {"subtract 1 at the label y": probabilities},
            "dLdV": {
                "multiply by the activations tanh(b + W x), not by b + W x": dLdc @ (b + W @ x).T
            },
            "dLdb": {
                "the derivative of tanh is missing": V.T @ dLdc,
                "the derivative of tanh is 1 - h**2, not 1 - h": V.T @ dLdc * (1 - h),
                "h is tanh's output already, so do not apply tanh again": V.T
                @ dLdc
                / np.cosh(h) ** 2,
            },
            "dLdW": {"the derivative of tanh is missing": V.T @ dLdc @ x.T},
        }[name]
    )

    def follows_from_own(actual: tuple[Any, Any, Any]) -> bool:
        """A derivative that correctly follows from a wrong one is no second mistake."""
        chained = apply_chain_rule(inputs, *actual[1:]).get(name)
        return chained is not None and bool(chained.any()) and is_close(actual[0], chained)

    code = f"{CALL}; {name}"
    trial.try_alternatives(
        partial(trial.expect, code, expected, mistakes=mistakes, inputs=inputs),
        partial(trial.expect, f"{code}, dLdb, dLdc", "", accept=follows_from_own, inputs=inputs),
    )


@check("dLdW", depends_on=["dLdc", "dLdb"])
@check("dLdV", "dLdb", depends_on=["dLdc"])
@check("dLdc")
def check_derivative(trial: Trial) -> None:
    """its value

    The handout's starter has an array as the label, and a sample of 1024 or 3072 features.
    """

    def expect_for_every_label(n_features: int, has_integer_label: bool) -> None:
        for label in (2, 0, 1, 3):
            expect_derivative(trial, make_inputs(label, n_features, has_integer_label))

    variants = [(count, is_integer) for is_integer in (False, True) for count in (1024, 3072)]
    trial.try_alternatives(*(partial(expect_for_every_label, *variant) for variant in variants))
