"""Reading a MultilayerPerceptron's parameters before and after `fit`, and its true gradient."""

from __future__ import annotations

from typing import Any, NamedTuple, Sequence

import numpy as np
from formulas import ACTIVATIONS, one_hot_encoding

from grading import CheckFailed, CheckSkipped, GeneratedInputs, Trial

PARAMETER_NAMES = ("_h_weights", "_h_bias", "_o_weights", "_o_bias")
# On standardised features, a model that standardises them itself behaves like any other.
STANDARDIZE = "X = (X - X.mean(axis=0)) / X.std(axis=0)"


class Sizes(NamedTuple):
    samples: int = 12
    features: int = 4
    hidden: int = 5
    classes: int = 3

    @property
    def shapes(self) -> list[tuple[int, int]]:
        hidden = self.hidden
        return [(self.features, hidden), (1, hidden), (hidden, self.classes), (1, self.classes)]


class Settings(NamedTuple):
    activation: str
    n_iterations: int
    learning_rate: float
    sizes: Sizes = Sizes()

    @property
    def constructor(self) -> str:
        return f"MultilayerPerceptron{(self.sizes.hidden, *self[:3])}"

    @property
    def call(self) -> str:
        return f"m = {self.constructor}; m.fit(X, y)"


class ObservedFit(NamedTuple):
    model: Any
    initial: list[np.ndarray]
    final: list[np.ndarray]
    X: np.ndarray  # as the model stores it, perhaps rescaled
    targets: np.ndarray  # one-hot, in the model's column order


def make_inputs(seed: int, sizes: Sizes, labels: Sequence[int] = ()) -> GeneratedInputs:
    labels = labels or range(sizes.classes)
    y = [labels[row % 5 % sizes.classes] for row in range(sizes.samples)]
    code = f"""
        X = np.random.RandomState({seed}).randn({sizes.samples}, {sizes.features})
        {STANDARDIZE}
        y = np.array({y})
    """
    return GeneratedInputs(code, "X", "y")


def add_queries(inputs: GeneratedInputs) -> GeneratedInputs:
    line = "queries = 2 * np.random.RandomState(9).randn(40, X.shape[1])"
    return GeneratedInputs(f"{inputs.code}\n{line}", *inputs, "queries")


def has_vector(model: Any, name: str) -> bool:
    """A bias may also be one scalar for all units, or absent."""
    return np.size(getattr(model, name, None)) > 1  # type: ignore[arg-type]


def read_parameters(model: Any, sizes: Sizes) -> list[np.ndarray]:
    """Return the four arrays in the skeleton's shapes, also if they are stored transposed."""
    arrays = []
    for name, shape in zip(PARAMETER_NAMES, sizes.shapes):
        value = getattr(model, name, None)
        if value is None and name.endswith("weights"):
            raise CheckFailed(f"{name} is not set")
        array = np.array(0 if value is None else value, float)
        if array.size == 1 and name.endswith("bias"):
            array = np.full(shape, array.item())
        if array.size != shape[0] * shape[1]:
            raise CheckSkipped("backpropagation, as the weights lack the skeleton's shapes")
        arrays.append((array if array.shape == shape else array.T).reshape(shape))
    return arrays


def predict_proba(parameters: Sequence[np.ndarray], activation: str, X: np.ndarray) -> np.ndarray:
    W, b, V, c = parameters
    logits = ACTIVATIONS[activation](X @ W + b) @ V + c
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def compute_gradients(
    fit: ObservedFit, activation: str, backward_weights: np.ndarray | None = None
) -> list[np.ndarray]:
    """Return the mean loss's gradients at the initial parameters.

    `backward_weights` replace the output weights in the backward pass, to reproduce a mistake.
    """
    W, b, V, _ = fit.initial
    Z = fit.X @ W + b
    H = ACTIVATIONS[activation](Z)
    outer = (predict_proba(fit.initial, activation, fit.X) - fit.targets) / len(Z)
    inner = outer @ (V if backward_weights is None else backward_weights).T
    inner *= ACTIVATIONS[activation](Z, True)
    return [fit.X.T @ inner, inner.sum(axis=0), H.T @ outer, outer.sum(axis=0)]


def observe_fit(trial: Trial, settings: Settings, X: np.ndarray, y: np.ndarray) -> ObservedFit:
    """Fit from parameters of order 1, since tiny ones would hide mistakes."""
    model = trial.evaluate(settings.constructor)
    random = np.random.RandomState(0)
    initialize = model._initialize
    candidates = []

    def initialize_and_overwrite(*args: Any, **kwargs: Any) -> Any:
        result = initialize(*args, **kwargs)
        candidates.append(read_parameters(model, settings.sizes))
        for name in PARAMETER_NAMES:
            if has_vector(model, name):
                setattr(model, name, 0.7 * random.standard_normal(np.shape(getattr(model, name))))
        candidates.append(read_parameters(model, settings.sizes))
        return result

    model._initialize = initialize_and_overwrite
    model.fit(X.copy(), y.copy())
    if not candidates:
        raise CheckFailed("fit did not call _initialize")
    final = read_parameters(model, settings.sizes)
    # A model may train private copies, and so start from its own initial parameters.
    initial = min(candidates, key=lambda arrays: np.abs(arrays[0] - final[0]).sum())
    return ObservedFit(model, initial, final, *read_training_data(model, X, y))


def read_training_data(model: Any, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the model's `_X` and `_y` in the order of X, although it may have shuffled them."""
    stored_X = np.asarray(getattr(model, "_X", None))
    stored_y = np.asarray(getattr(model, "_y", None))
    order = np.arange(len(X))
    if stored_X.shape == X.shape:
        ranks = X[:, 0].argsort().argsort()  # rescaling keeps them
        order = stored_X[:, 0].argsort()[ranks]
        X = stored_X[order]
    targets = one_hot_encoding(y)
    if stored_y.shape == targets.shape:
        reordered = 1.0 * stored_y[order]
        if np.array_equal(reordered @ reordered.T, targets @ targets.T):  # the same classes
            targets = reordered
    return X, targets
