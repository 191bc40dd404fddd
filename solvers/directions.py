"""L-BFGS's search direction, preconditioned by the principal components of the inputs.

Correlated features, such as neighbouring pixels, give the Hessian a few eigenvalues that are a
thousand times the rest. The preconditioner evens those out.
"""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from utils import Array


class Iteration(NamedTuple):
    """One past iteration. Each array has a row for each problem."""

    gradient: Array  # before the step
    step: Array
    is_loss_unchanged: Array  # False where the smoothing changed after the step


def dot_rows(a: Array, b: Array) -> Array:
    """Return the dot product of each row of a with the same row of b, as a column."""
    return np.add.reduce(a * b, axis=1, keepdims=True)


def multiply_rows(rows: Array, matrix: Array) -> Array:
    """Return rows @ matrix in float32, such that a row's rounding hardly depends on other rows.

    Small products are computed row by row. Large ones are padded to a multiple of four rows,
    because a BLAS uses a different kernel for the remainder.
    """
    if matrix.size <= 2**16 or len(rows) == 1:
        return np.array([row @ matrix for row in rows.astype(np.float32)])
    padded = np.zeros((-(-len(rows) // 4) * 4, rows.shape[1]), np.float32)
    padded[: len(rows)] = rows
    if matrix.flags.c_contiguous:
        return (padded @ matrix)[: len(rows)]
    return np.ascontiguousarray((matrix.T @ padded.T).T[: len(rows)])  # faster in this layout


class DirectionEstimator:
    """Estimates Newton's direction for `inputs`, (n_weights, n_samples)."""

    def __init__(self, inputs: Array, rank: int) -> None:
        n_components = min(rank, inputs.shape[1])
        self.variances, self.components = _estimate_principal_components(inputs, n_components)
        self.squared_components = self.components**2
        # Components under a millionth of the largest were dropped, as with distant clusters.
        self.is_rank_deficient = len(self.variances) < min(rank, *inputs.shape)

    def estimate_direction(
        self, gradient: Array, curvature: Array, penalty: Array, history: Sequence[Iteration]
    ) -> Array:
        """Apply the two-loop recursion, skipping the steps across which the smoothing changed.

        `curvature` is the loss's mean second derivative, and `penalty` the penalty's diagonal.
        """
        direction = -gradient
        next_gradient = gradient
        corrections = []
        for iteration in reversed(history):
            gradient_change = next_gradient - iteration.gradient
            next_gradient = iteration.gradient
            secant = dot_rows(iteration.step, gradient_change)
            rho = np.where(iteration.is_loss_unchanged & (secant > 0), 1 / secant, 0)
            coefficient = rho * dot_rows(iteration.step, direction)
            direction -= coefficient * gradient_change
            corrections.append((iteration.step, gradient_change, rho, coefficient))
        direction = self._precondition(direction, curvature, penalty)
        for step, gradient_change, rho, coefficient in reversed(corrections):
            direction += (coefficient - rho * dot_rows(gradient_change, direction)) * step
        return direction

    def _precondition(self, vectors: Array, curvature: Array, penalty: Array) -> Array:
        """Apply the approximate inverse of the Hessian for equal `curvature` at every sample."""
        residual = curvature * self.variances[0]  # assumed for directions outside the components
        projected_penalty = multiply_rows(np.minimum(penalty, 1e30), self.squared_components)
        shrinkage = 1 - (residual + projected_penalty) / (
            curvature * self.variances + projected_penalty
        )
        scale = np.sqrt(residual + penalty)
        projected = multiply_rows(vectors / scale, self.components) * np.minimum(
            shrinkage, 1 - 1e-5
        )
        return (vectors / scale - multiply_rows(projected, self.components.T)) / scale


def _estimate_principal_components(inputs: Array, rank: int) -> tuple[Array, Array]:
    """Return the largest eigenvalues, ascending, and eigenvectors of C = inputs inputs' / n.

    For a random matrix P, the Nystrom approximation of C is F F', where F = C P (P' C P)^(-1/2).
    """
    n_weights, n_samples = inputs.shape
    shape = (n_weights, min(rank, n_weights))
    probes = np.random.RandomState(0).standard_normal(shape).astype(np.float32)
    sketch = (inputs @ (probes.T @ inputs).T).astype(np.float64) / n_samples
    eigenvalues, eigenvectors = np.linalg.eigh(probes.T @ sketch)
    is_kept = eigenvalues > 1e-6 * eigenvalues[-1]
    factor = sketch @ (eigenvectors[:, is_kept] / np.sqrt(eigenvalues[is_kept]))
    variances, eigenvectors = np.linalg.eigh(factor.T @ factor)
    return variances, (factor @ (eigenvectors / np.sqrt(variances))).astype(np.float32)
