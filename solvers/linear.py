"""Solving many binary problems on one feature matrix, by Newton's method or L-BFGS.

The features are standardised, and the penalty is rescaled so that the objective is unchanged.
Newton's cost is quadratic in n_features. So wide data goes to L-BFGS first, and Newton's method
finishes the problems on which that has not converged.
"""

from __future__ import annotations

import contextlib
from typing import NamedTuple, Sequence

import numpy as np

import utils
from solvers import lbfgs, newton
from solvers.problem import LossFunction, Objective, PenaltyDerivatives, Problem, differentiate_loss
from utils import Array, InputError

try:  # optional: the same results, on all the cores
    from fast.blas import single_blas_thread
    from fast.parallel import thread_map
except ImportError:
    single_blas_thread = contextlib.nullcontext  # type: ignore[assignment]
    thread_map = map  # type: ignore[assignment]

MAX_NEWTON_FEATURES = 64  # up to this width, Newton's method is always the faster
# Distances from a feature's mean, in standard deviations of its inliers:
OUTLIER_DISTANCE = 30
MAX_DISTANCE = 1e15  # beyond this, the rounding error of a margin exceeds the other terms


class Solution(NamedTuple):
    """Each array has a row for each problem."""

    coef: Array
    intercept: Array
    objective_value: Array


def minimize(
    objective: Objective,
    penalty_derivatives: PenaltyDerivatives,
    X: Array,
    binary_labels: Sequence[Array],
    grid: Sequence[tuple[LossFunction, float]],
) -> list[tuple[Array, Array]]:
    """Return the weights and intercepts for each (loss, alpha) of `grid`.

    Both have a row for each of `binary_labels`, whose entries are +1 or -1.
    """
    _check_objective(objective, penalty_derivatives)
    losses = {function: differentiate_loss(function) for function in dict(grid)}
    problems = [Problem(y, losses[loss], alpha) for loss, alpha in grid for y in binary_labels]
    w, b, values = _solve_distinct(objective, penalty_derivatives, problems, X)

    # For some classes, the hinge is minimised by w = 0 with the majority label as the intercept.
    # Several such classes would tie, so each gets a millionth of its logistic regression instead.
    constant = [
        index
        for index, problem in enumerate(problems)
        if not problem.loss.is_smooth and values[index] >= problem.compute_objective_at_zero()
    ]
    if constant:
        logistic = differentiate_loss(lambda margin: np.logaddexp(0, -margin))
        tie_breakers = [Problem(problems[index].y, logistic, 1e-4) for index in constant]
        solution = _solve_distinct(objective, penalty_derivatives, tie_breakers, X)
        majority_labels = np.sign([problem.y.sum() for problem in tie_breakers])
        w[constant] = 1e-6 * solution.coef
        b[constant] = majority_labels + 1e-6 * solution.intercept
    return list(zip(np.split(w, len(grid)), np.split(b, len(grid))))


def _solve_distinct(
    objective: Objective,
    penalty_derivatives: PenaltyDerivatives,
    problems: Sequence[Problem],
    X: Array,
) -> Solution:
    """Minimise `objective` for each problem. Identical problems are solved once."""
    keys = [(id(problem.y), problem.loss, problem.alpha) for problem in problems]
    distinct = dict(zip(keys, problems))
    solution = _solve(objective, penalty_derivatives, list(distinct.values()), X)
    index_of_key = {key: index for index, key in enumerate(distinct)}
    indices = [index_of_key[key] for key in keys]
    return Solution(*(array[indices] for array in solution))


def _check_objective(objective: Objective, penalty_derivatives: PenaltyDerivatives) -> None:
    """Run gradient checks at arbitrary points, and name the function that an edit has outdated."""
    sample_losses = np.array([0.3, 1.1])
    w = np.array([-0.7, 1.9])
    alpha = 0.4

    def compute_objective() -> Array:
        return objective(sample_losses, w, alpha)

    message = "solver='newton' needs `objective` to contain the mean of the losses"
    utils.check_derivative(compute_objective, sample_losses, 1 / len(sample_losses), message)
    message = "penalty_derivatives does not match `objective`: edit it too"
    utils.check_derivative(compute_objective, w, penalty_derivatives(w, alpha)[0], message)


def _solve(
    objective: Objective,
    penalty_derivatives: PenaltyDerivatives,
    problems: Sequence[Problem],
    X: Array,
) -> Solution:
    n_samples, n_features = X.shape
    mean, std, has_outliers = _compute_scaling(X)
    probe = np.array([-0.7, 1.9])
    has_l2_penalty = np.allclose(penalty_derivatives(probe, 0.4)[0], 0.4 * probe)  # unless edited
    if has_l2_penalty and n_features > max(n_samples, 500):
        # By the representer theorem, w lies in the span of the samples: solve in a basis of that.
        centred = X - mean
        outliers_first = np.argsort(-np.abs(centred).max(axis=1))  # so each gets its own axis
        basis = np.linalg.qr(centred[outliers_first].T)[0]
        w, b, values = _solve(objective, penalty_derivatives, problems, centred @ basis)
        return Solution(w @ basis.T, b - w @ (basis.T @ mean), values)

    # The last weight is the intercept. Its scale of 0 exempts it from the penalty.
    weight_scale = np.append(1 / std, 0)
    weights = np.zeros((len(problems), n_features + 1))
    weights[:, -1] = [_compute_log_odds(problem.y) for problem in problems]
    values = np.full(len(problems), np.nan)
    smoothing = np.ones(len(problems))
    if has_l2_penalty and n_features > MAX_NEWTON_FEATURES:
        weights, values, smoothing = lbfgs.minimize(
            objective, problems, _standardize(X, mean, std, np.float32), weight_scale, has_outliers
        )
    unsolved = np.flatnonzero(np.isnan(values)).tolist()
    if unsolved:
        inputs = _standardize(X, mean, std, np.float64)

        def run_newton(index: int) -> tuple[Array, Array]:
            problem = problems[index]
            initial_smoothing = min(1, 10 * smoothing[index])
            with np.errstate(all="ignore"):
                return newton.minimize(
                    objective,
                    penalty_derivatives,
                    problem,
                    inputs,
                    weight_scale,
                    weights[index],
                    initial_smoothing,
                )

        # A thread for each problem uses the cores better than threads within each matrix product.
        is_single_wide_problem = n_features > MAX_NEWTON_FEATURES and len(unsolved) == 1
        with contextlib.nullcontext() if is_single_wide_problem else single_blas_thread():
            results = list((thread_map if inputs.size >= 2**17 else map)(run_newton, unsolved))
        for index, result in zip(unsolved, results):
            weights[index], values[index] = result
    # v . (x - mean) / std + b  =  w . x + (b - w . mean)
    w = weights[:, :-1] / std
    return Solution(w, weights[:, -1] - (w * mean).sum(axis=1), values)


def _compute_log_odds(y: Array) -> float:
    """Return the log odds of y = +1. Adding 0.5 to each count keeps them finite."""
    return np.log(((y > 0).sum() + 0.5) / ((y < 0).sum() + 0.5))


def _compute_scaling(X: Array) -> tuple[Array, Array, bool]:
    """Return each feature's centre and scale, and whether any value is far outside that scale.

    They are the mean and the standard deviation, or for a feature with outliers, the median and the
    robust scale. They only precondition the problem, and do not move its minimum.
    """

    def scale_columns(columns: slice) -> tuple[Array, Array, Array]:
        batch = X[:, columns]
        mean, std = utils.compute_mean_and_std(batch)
        is_robust = np.zeros(len(mean), bool)
        # Sorting every column would be slow, so a sample of the rows nominates the candidates.
        sample = batch[:: 1 + len(X) // 256]
        candidates = [
            column
            for column in np.flatnonzero(np.isfinite(std))
            if std[column] > utils.compute_median_and_robust_scale(sample[:, column])[1]
        ]
        if candidates:
            scaler = utils.Scaler().fit(batch[:, candidates])
            mean[candidates], std[candidates] = scaler.center_, scaler.scale_
            is_robust[[candidates[index] for index in scaler.outlier_columns_]] = True
        return mean, std, is_robust

    column_batches = utils.gen_batches(X.shape[1], max(8, 2**17 // len(X)))  # to fit the cache
    mean, std, is_robust = map(np.concatenate, zip(*thread_map(scale_columns, column_batches)))
    std = np.maximum(std, 1e-100)  # keeps the rescaled penalty finite
    robust = np.flatnonzero(is_robust)
    if not len(robust):
        return mean, std, False
    with np.errstate(over="ignore"):  # under the penalty, differences below 1e-6 have no effect
        values = X[:, robust]
        center = mean[robust]
        scale = std[robust]
        distances = np.abs(values - center) / np.maximum(scale, 1e-6)
    row, index = np.unravel_index(distances.argmax(), distances.shape)
    if distances[row, index] > MAX_DISTANCE:
        column = robust[index]
        raise InputError(
            f"X[{row}, {column}] is {X[row, column]:g}, over {MAX_DISTANCE:g} robust scales "
            "from its column's other values, too far to find the minimum: replace it if it is a "
            "code for a missing value"
        )
    return mean, std, bool(distances[row, index] > OUTLIER_DISTANCE)


def _standardize(X: Array, mean: Array, std: Array, dtype: type[np.floating]) -> Array:
    """Return (X - mean) / std transposed, with a last row of ones: (n_features + 1, n_samples)."""
    inputs = np.ones((X.shape[1] + 1, len(X)), dtype)
    for rows in utils.gen_batches(len(X), max(32, 2**16 // X.shape[1])):  # to fit the cache
        scaled = np.subtract(X[rows], mean, dtype=np.float64)
        scaled /= std
        inputs[:-1, rows] = scaled.T
    return inputs
