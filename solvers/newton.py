"""Newton's method with a line search, for one binary problem.

A loss that is not differentiable, the hinge, is smoothed. The smoothing shrinks until the duality
gap shows that it no longer matters.
"""

from __future__ import annotations

from typing import Callable, NamedTuple

import numpy as np

from solvers.problem import Objective, PenaltyDerivatives, Problem
from utils import Array

TOLERANCE = 2e-3  # stop when the objective is estimated to be within this fraction of its minimum
MAX_ITERATIONS = 1000
SMOOTHING_DECAY = 0.3


class _Point(NamedTuple):
    """The objective at `weights`, and the derivatives of its smoothed version."""

    weights: Array
    margins: Array  # these four have an entry for each sample
    losses: Array
    first_derivatives: Array
    second_derivatives: Array
    value: Array
    gradient: Array
    penalty_curvature: Array  # the diagonal of the penalty's Hessian


def minimize(
    objective: Objective,
    penalty_derivatives: PenaltyDerivatives,
    problem: Problem,
    inputs: Array,
    weight_scale: Array,
    initial_weights: Array,
    smoothing: float,
) -> tuple[Array, Array]:
    """Return the weights that minimise the objective, and its value.

    `inputs` is (n_features + 1, n_samples). The penalty applies to weights * `weight_scale`, which
    is 0 for the intercept.
    """
    inputs = inputs * problem.y  # so that the margins are weights @ inputs
    n_samples = len(problem.y)

    def evaluate(weights: Array, smoothing: float) -> _Point:
        margins = weights @ inputs
        w = weights * weight_scale
        losses = problem.loss.value(margins)
        first, second = problem.loss.derivatives(margins, smoothing)
        penalty_first, penalty_second = penalty_derivatives(w, problem.alpha)
        value = objective(losses, w, problem.alpha)
        gradient = inputs @ first / n_samples + penalty_first * weight_scale
        curvature = penalty_second * weight_scale**2 + 1e-20  # never 0, since it is a divisor
        return _Point(weights, margins, losses, first, second, value, gradient, curvature)

    squared_norms = np.einsum("ij,ij->j", inputs, inputs)
    value_at_zero = np.inf if problem.loss.is_smooth else problem.compute_objective_at_zero()
    point = evaluate(initial_weights, smoothing)
    previous_weights = None  # the solution for the previous smoothing
    for _ in range(MAX_ITERATIONS):
        step = -np.linalg.solve(_compute_hessian(point, inputs, squared_norms), point.gradient)
        expected_decrease = -(point.gradient @ step) / 2  # that of the quadratic approximation
        point = _search_line(evaluate, point, step, smoothing)

        # An outlier can make the Hessian so large that `expected_decrease` is too small. So the
        # decrease is also bounded by gradient^2 / (2 * curvature) for each weight, counting only
        # the penalty's curvature and a tiny part of the loss's. That bound is loose, hence the 3.
        loss_fraction = np.where(weight_scale == 0, 1, 1e-12)
        min_curvature = (
            point.penalty_curvature + loss_fraction * point.second_derivatives.sum() / n_samples
        )
        max_decrease = (point.gradient**2 / min_curvature).sum() / 2
        duality_gap = 0.0
        if not problem.loss.is_smooth:
            # Each line first_derivative * (margin - 1) lies below the hinge. Where the gradient is
            # 0, the weights are optimal for those lines, so their objective is a lower bound.
            linear_losses = point.first_derivatives @ (point.margins - 1)
            dual_bound = point.value + (linear_losses - point.losses.sum()) / n_samples
            duality_gap = min(point.value, value_at_zero) - dual_bound
        tolerance = TOLERANCE * point.value + 1e-10
        if max(expected_decrease, max_decrease / 3, duality_gap) < tolerance:
            return point.weights, point.value

        if duality_gap > max(tolerance, 5 * expected_decrease):  # the smoothing is the obstacle
            # The solution moves in proportion to the smoothing, so its last move is extrapolated.
            extrapolated = point.weights
            if previous_weights is not None:
                extrapolated = point.weights + SMOOTHING_DECAY * (point.weights - previous_weights)
            previous_weights = point.weights
            smoothing *= SMOOTHING_DECAY
            trial = evaluate(extrapolated, smoothing)
            point = trial if trial.value <= point.value else evaluate(point.weights, smoothing)
    raise ValueError("Newton's method found no minimum: are the loss and the penalty convex?")


def _compute_hessian(point: _Point, inputs: Array, squared_norms: Array) -> Array:
    """Return the mean of second_derivative * x x' over the samples, plus the penalty's Hessian."""
    is_active = point.second_derivatives * squared_norms > 1e-14  # the other terms are about 0
    factors = np.sqrt(point.second_derivatives / len(squared_norms))
    if is_active.all():
        weighted = inputs * factors
    else:
        (active,) = is_active.nonzero()
        weighted = inputs.take(active, axis=1)
        weighted *= factors[active]
    hessian = weighted @ weighted.T
    hessian += np.diag(point.penalty_curvature + 1e-13 * hessian.diagonal())  # stays invertible
    return hessian


def _search_line(
    evaluate: Callable[[Array, float], _Point], start: _Point, step: Array, smoothing: float
) -> _Point:
    """Double or bisect the step size until the derivative is within 0.3 of its initial size."""
    low = 0.0
    high = np.inf
    step_size = 1.0
    max_derivative = 0.3 * abs(start.gradient @ step)
    for _ in range(100):
        point = evaluate(start.weights + step_size * step, smoothing)
        derivative = point.gradient @ step
        # Past the minimum, the value must not have risen. It is unsmoothed, so it gets 1% leeway.
        has_descended = derivative <= 0 or point.value <= 1.01 * start.value
        if abs(derivative) <= max_derivative and has_descended:
            break
        if derivative < 0:
            low = step_size
        else:
            high = step_size
        step_size = min(2 * step_size, (low + high) / 2)
    return point
