"""L-BFGS on many problems at once, so that they share each pass over the inputs.

It smooths the hinge as `newton.py` does, but never forms the Hessian. Gradients and
directions are (n_problems, n_features + 1), and margins are (n_problems, n_samples).
"""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from solvers.directions import DirectionEstimator, Iteration, dot_rows, multiply_rows
from solvers.problem import Objective, Problem
from utils import Array, gen_batches

TOLERANCE = 1e-3  # stop when the expected relative decrease of the objective is below this
BOUND_TOLERANCE = 6e-3  # where that estimate is unreliable, a lower bound must be this close
STRONG_PENALTY = 0.5  # on a standardised feature; it dominates all but the largest eigenvalues
HISTORY_SIZE = 10


class Result(NamedTuple):
    """Each array has a row for each problem."""

    weights: Array  # the best found, for the standardised inputs
    objective_value: Array  # NaN if the problem has not converged
    smoothing: Array  # the hinge's, at the last iteration


def minimize(
    objective: Objective,
    problems: Sequence[Problem],
    inputs: Array,
    weight_scale: Array,
    has_outliers: bool,
) -> Result:
    """Minimise each problem on `inputs`, (n_features + 1, n_samples).

    The penalty applies to weights * `weight_scale`. The iteration limit is about the cost of
    Newton's method.
    """
    min_penalty = min(problem.alpha for problem in problems) * np.median(weight_scale**2)
    with np.errstate(all="ignore"):
        estimator = DirectionEstimator(inputs, rank=64 if min_penalty > STRONG_PENALTY else 512)
        is_ill_conditioned = has_outliers or estimator.is_rank_deficient
        results = []
        for batch in gen_batches(len(problems), max(16, 2**22 // max(inputs.shape))):
            state = _State(objective, problems[batch], weight_scale)
            results.append(_iterate(state, inputs, estimator, is_ill_conditioned))
    return Result(*(np.concatenate(arrays) for arrays in zip(*results)))


def _iterate(
    state: _State, inputs: Array, estimator: DirectionEstimator, is_ill_conditioned: bool
) -> Result:
    n_problems = len(state.weights)
    n_weights, n_samples = inputs.shape
    result = Result(np.zeros_like(state.weights), np.full(n_problems, np.nan), np.ones(n_problems))
    # Without outliers, the standardised features have a mean of 0.
    means = np.append(inputs[:-1].mean(axis=1), [0.0]) if is_ill_conditioned else 0
    history: list[Iteration] = []
    for _ in range(n_weights // 2 + 60):
        loss_gradient = multiply_rows(state.first_derivative * state.y, inputs.T) / n_samples
        gradient = state.penalty * state.weights + loss_gradient
        curvature = state.second_derivative.mean(axis=1, keepdims=True) + 1e-12
        # Progress is slow on nearly separable classes, and where float32 cannot resolve the inputs.
        # A small decrease then does not imply convergence, so a lower bound must confirm it.
        state.update_lower_bound(gradient - gradient[:, -1:] * means, curvature)
        is_separable = state.value * n_samples < n_weights / 2
        is_bound_loose = state.lower_bound < (1 - BOUND_TOLERANCE) * state.best_value
        is_unconfirmed = (is_separable | is_ill_conditioned) & is_bound_loose

        direction = estimator.estimate_direction(gradient, curvature, state.penalty, history)
        margin_change = multiply_rows(direction, inputs) * state.y
        step_size, initial_derivative = state.search_line(direction, margin_change)
        state.update_best()
        # A short step indicates a poor direction rather than convergence, so it counts as 0.1.
        # Under a weak penalty many small decreases add up, so earlier ones decay more slowly.
        decrease = abs(initial_derivative) * np.maximum(step_size, 0.1) / 2
        decay = np.where(state.min_penalty > STRONG_PENALTY, 0.45, 0.8)
        state.expected_decrease = decrease + decay * state.expected_decrease
        tolerance = TOLERANCE * state.value + 1e-10
        duality_gap = state.duality_gap
        is_small = np.maximum(state.expected_decrease, duality_gap) <= tolerance
        has_converged = (is_small & ~is_unconfirmed)[:, 0]
        result.weights[state.indices] = state.best_weights
        result.smoothing[state.indices] = state.smoothing[:, 0]
        result.objective_value[state.indices[has_converged]] = state.best_value[has_converged, 0]
        if has_converged.all():
            break
        is_too_smooth = (duality_gap > tolerance) & (state.expected_decrease < 0.3 * duality_gap)
        if is_too_smooth.any():
            state.smoothing *= np.where(is_too_smooth, 0.3, 1)
            state.set_margins(state.margins)
            state.expected_decrease += is_too_smooth * duality_gap
        history.append(Iteration(gradient, step_size * direction, ~is_too_smooth))
        history = history[-HISTORY_SIZE:]
        if has_converged.any():
            state.select_problems(~has_converged)
            history = [Iteration(*(array[~has_converged] for array in past)) for past in history]
    return result


class _State:
    """The problems that have not converged. Every array but `weight_scale` has a row for each."""

    first_derivative: Array  # of the loss, at each margin
    second_derivative: Array

    def __init__(
        self, objective: Objective, problems: Sequence[Problem], weight_scale: Array
    ) -> None:
        self.objective = objective
        self.weight_scale = weight_scale
        self.losses = [problem.loss for problem in problems]
        self.indices = np.arange(len(problems))  # in `problems`
        self.y = np.array([problem.y for problem in problems], np.float32)
        self.alpha = np.array([problem.alpha for problem in problems])
        alpha = self.alpha[:, None]
        self.penalty = alpha * weight_scale**2  # the diagonal of the penalty's Hessian
        self.median_penalty = alpha * (np.median(weight_scale**2) + 1e-300)
        self.min_penalty = alpha * np.min(weight_scale[weight_scale > 0] ** 2, initial=1e30)
        self.weights = np.zeros_like(self.penalty)
        self.smoothing = np.ones(alpha.shape, np.float32)
        self.expected_decrease = np.zeros(alpha.shape)  # of the smoothed objective
        self.lower_bound = np.zeros(alpha.shape)  # on the minimum
        self._group_by_loss()
        self.set_margins(np.zeros_like(self.y))
        self.evaluate_objective()
        self.best_weights = self.weights
        self.best_value = self.value

    def _group_by_loss(self) -> None:
        """Find the slices of consecutive problems that have the same loss."""
        losses = self.losses
        starts = [i for i, loss in enumerate(losses) if i == 0 or loss is not losses[i - 1]]
        stops = [*starts[1:], len(losses)]
        self.groups = [(losses[start], slice(start, stop)) for start, stop in zip(starts, stops)]

    def set_margins(self, margins: Array) -> None:
        """Store the margins, and differentiate the loss at each."""
        self.margins = margins
        parts = [
            loss.derivatives(margins[rows], self.smoothing[rows]) for loss, rows in self.groups
        ]
        derivatives = (
            parts[0] if len(parts) == 1 else (np.concatenate(arrays) for arrays in zip(*parts))
        )
        self.first_derivative, self.second_derivative = derivatives

    def evaluate_objective(self) -> None:
        """Set `value`, the unsmoothed objective, and `duality_gap`, which bounds smoothing's cost.

        The derivatives at the smoothed problem's solution are feasible for the hinge's dual.
        """
        self.value = np.empty(self.smoothing.shape)
        self.duality_gap = np.zeros(self.smoothing.shape)
        for loss, rows in self.groups:
            margins = self.margins[rows]
            losses = loss.value(margins)
            w = self.weights[rows] * self.weight_scale
            self.value[rows, 0] = self.objective(losses, w, self.alpha[rows])
            if not loss.is_smooth:
                losses -= self.first_derivative[rows] * (margins - 1)
                self.duality_gap[rows, 0] = losses.sum(axis=1) / margins.shape[1]

    def update_lower_bound(self, gradient: Array, curvature: Array) -> None:
        """Bound the remaining decrease by gradient^2 / (2 * second derivative), for each weight.

        `gradient` assumes the best intercept. The penalty's second derivative is a guaranteed
        minimum. For the few features with almost no penalty, part of the loss's is counted too.
        """
        min_curvature = np.maximum(self.penalty, np.minimum(self.median_penalty, curvature))
        min_curvature[:, -1:] = curvature  # the intercept has no penalty
        max_decrease = (gradient**2 / min_curvature).sum(axis=1, keepdims=True) / 2
        self.lower_bound = np.fmax(self.lower_bound, self.value - self.duality_gap - max_decrease)

    def search_line(self, direction: Array, margin_change: Array) -> tuple[Array, Array]:
        """Move along `direction`, a unit step of which adds `margin_change` to the margins.

        Returns the step size, and the directional derivative at the start. The objective is convex
        along the line, so the search seeks a derivative near 0: by Newton's method while that
        stays inside the bracket, and otherwise by bisection.
        """
        n_samples = margin_change.shape[1]
        initial_margins = self.margins
        initial_weights = self.weights
        max_value = self.value * (1 + 1e-6) + self.duality_gap  # above this, a step has ascended
        penalty_direction = self.penalty * direction
        penalty_derivative = dot_rows(penalty_direction, initial_weights)
        penalty_curvature = dot_rows(penalty_direction, direction)
        initial = penalty_derivative + dot_rows(self.first_derivative, margin_change) / n_samples
        is_descent = initial < 0
        min_derivative = 0.5 * initial
        max_derivative = -0.3 * initial
        step_size = 1.0 * is_descent
        low = np.zeros(initial.shape)
        high = np.full(initial.shape, np.inf)
        for remaining_trials in reversed(range(50)):
            self.weights = initial_weights + step_size * direction
            self.set_margins(
                initial_margins + step_size.astype(margin_change.dtype) * margin_change
            )
            loss_derivative = dot_rows(self.first_derivative, margin_change) / n_samples
            derivative = penalty_derivative + step_size * penalty_curvature + loss_derivative
            is_acceptable = (min_derivative <= derivative) & (derivative <= max_derivative)
            is_searching = is_descent & ~is_acceptable
            if not (np.count_nonzero(is_searching) and remaining_trials):
                self.evaluate_objective()
                # A step short of the minimum has descended. For one past it, check the value.
                is_searching |= is_descent & (derivative > 0) & (self.value > max_value)
                if not (np.count_nonzero(is_searching) and remaining_trials):
                    break
            low = np.where(derivative < 0, step_size, low)
            high = np.where(derivative < 0, high, step_size)
            loss_curvature = dot_rows(self.second_derivative, margin_change**2) / n_samples
            newton_size = step_size - derivative / (penalty_curvature + loss_curvature)
            midpoint = np.minimum(4 * step_size, np.sqrt(np.maximum(low, high / 16) * high))
            is_inside = (low < newton_size) & (newton_size < np.minimum(high, 4 * step_size))
            next_size = np.where(is_inside, newton_size, midpoint) if remaining_trials > 1 else low
            step_size = np.where(is_searching, next_size, step_size)
        return step_size, initial

    def update_best(self) -> None:
        self.best_weights = np.where(self.value <= self.best_value, self.weights, self.best_weights)
        self.best_value = np.fmin(self.value, self.best_value)

    def select_problems(self, mask: Array) -> None:
        """Drop the problems where `mask` is False."""
        self.losses = [loss for loss, is_kept in zip(self.losses, mask) if is_kept]
        self._group_by_loss()
        for name, value in list(vars(self).items()):
            if isinstance(value, np.ndarray) and value is not self.weight_scale:
                setattr(self, name, value[mask])
