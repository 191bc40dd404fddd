"""A regularised binary classification problem, as the solvers take it."""

from __future__ import annotations

from typing import Callable, NamedTuple, Tuple, Union

import numpy as np

from utils import Array

Scalars = Union[float, Array]  # one value, or one for each problem
Objective = Callable[[Array, Array, Scalars], Array]  # (losses, w, alpha) -> value
PenaltyDerivatives = Callable[[Array, float], Tuple[Array, Scalars]]  # (w, alpha) -> first, second


LossFunction = Callable[[Array], Array]  # of the margins

# From the hinge's non-smooth point out to where either loss is linear or 0.
PROBE_MARGINS = np.concatenate(
    [np.linspace(-4, 4, 33), np.outer([-1, 1], 3.0 ** np.arange(2, 12)).ravel()]
)


class Loss(NamedTuple):
    """A loss function with the derivatives that the solvers need."""

    value: LossFunction
    derivatives: Callable[[Array, Scalars], tuple[Array, Array]]  # of (margins, smoothing)
    is_smooth: bool  # False for the hinge, which is not differentiable at the margin 1


def differentiate_loss(function: LossFunction) -> Loss:
    """Use exact derivatives if `function` evaluates like the hinge or the logistic loss.

    Any other function, such as an edited one, is differentiated by finite differences.
    """
    with np.errstate(all="ignore"):
        values = function(PROBE_MARGINS.copy())
    if np.array_equal(values, np.maximum(0, 1 - PROBE_MARGINS)):
        return Loss(function, _differentiate_smoothed_hinge, is_smooth=False)
    expected = np.logaddexp(0, -PROBE_MARGINS)
    if (np.abs(values - expected) <= 1e-12 * (1 + expected)).all():
        return Loss(function, _differentiate_logistic, is_smooth=True)

    first_derivative = estimate_derivative(function)

    def estimate_derivatives(margin: Array, smoothing: Scalars) -> tuple[Array, Array]:
        m = margin.astype(np.float64)
        step = 2 * _choose_step(m)
        second = (function(m + step) - 2 * function(m) + function(m - step)) / step**2
        return first_derivative(m).astype(margin.dtype), np.maximum(second, 0).astype(margin.dtype)

    return Loss(function, estimate_derivatives, is_smooth=True)


def estimate_derivative(function: LossFunction) -> LossFunction:
    """Return the derivative by central differences, whose step also smooths `function`."""

    def finite_difference(margin: Array) -> Array:
        step = _choose_step(margin)
        return (function(margin + step) - function(margin - step)) / (2 * step)

    return finite_difference


def _choose_step(margin: Array) -> Array:
    return 0.01 + 1e-6 * np.abs(margin)  # the relative term survives rounding at a large margin


def _differentiate_logistic(margin: Array, smoothing: Scalars) -> tuple[Array, Array]:
    first = -1 / (1 + np.exp(margin))  # if exp overflows, 0 is the correct limit
    return first, -first * (1 + first)


def _differentiate_smoothed_hinge(margin: Array, smoothing: Scalars) -> tuple[Array, Array]:
    """Differentiate s log(1 + exp((1 - margin) / s)), which tends to the hinge as s goes to 0."""
    first, second = _differentiate_logistic((margin - 1) / smoothing, smoothing)
    return first, second / smoothing


class Problem(NamedTuple):
    y: Array  # +1 or -1 for each sample
    loss: Loss
    alpha: float  # the regularisation strength

    def compute_objective_at_zero(self) -> float:
        """Return the hinge's minimum subject to w = 0. The best intercept is the majority label."""
        return self.loss.value(np.sign(self.y.sum()) * self.y).sum() / len(self.y)
