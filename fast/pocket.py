"""The accelerator of `PerceptronImp.pocket_algorithm`: the same weights, in fewer Python steps.

The pocket does not influence the updates. So `_iter_updates` first finds the rows on which the
perceptron updates, and the weights after each update are then evaluated in batches.

Row i's *step* is y[i] x[i]: its update is w += step, and its *margin* is step . w. A different
summation order rounds differently, so wherever that could matter, the reference's formula decides.
"""

from __future__ import annotations

import functools
from typing import Any, Callable, Iterator, Mapping

import numpy as np

from fast.arrays import Array, make_batches

ROUNDING_ERROR = 4 * np.finfo(float).eps  # per term, between two summation orders of a dot product
BLOCK_SIZE = 128  # rows whose margins are updated together
MAX_PRECOMPUTED_ROWS = 2048  # beyond this, the table of each update's effect is too large


def create_accelerator(namespace: Mapping[str, Any]) -> Callable[..., Array | None]:
    """Return an accelerator that reads MAX_EPOCHS and errorPer from the reference's globals."""

    def pocket_algorithm(X: Array, labels: Array, callback: object = None) -> Array | None:
        is_supported = all(getattr(array, "dtype", None) == np.float64 for array in (X, labels))
        if callback is not None or not is_supported:
            return None
        compute_error = functools.partial(namespace["errorPer"], X, labels)
        return _fit_pocket(labels[:, None] * X, namespace["MAX_EPOCHS"], compute_error)

    return pocket_algorithm


def _fit_pocket(steps: Array, max_epochs: int, compute_error: Callable[[Array], float]) -> Array:
    n_samples, n_weights = steps.shape
    w = pocket = np.zeros(n_weights)
    pocket_error = compute_error(pocket)
    for updates in _iter_updates(steps, max_epochs, batch_size=max(64, 2**16 // n_samples)):
        if not updates:  # an epoch without a mistake
            return np.array(w)
        history = np.cumsum(np.vstack([w, steps[updates]]), axis=0)[1:]  # w after each update
        w = history[-1]
        # A margin below -tolerance is an error in any summation order, so this is a lower bound.
        tolerance = ROUNDING_ERROR * n_weights * (np.abs(steps) @ np.abs(history).max(axis=0))
        error_counts = [
            (steps[rows] @ history.T < -tolerance[rows, None]).sum(axis=0, dtype=np.int32)
            for rows in make_batches(n_samples, 2048)
        ]
        min_errors = np.sum(error_counts, axis=0) / n_samples
        for index in np.flatnonzero(min_errors < pocket_error):
            if min_errors[index] < pocket_error:  # which may have fallen since
                error = compute_error(history[index])
                if error < pocket_error:
                    pocket = history[index]
                    pocket_error = error
    return np.array(pocket)


def _iter_updates(steps: Array, max_epochs: int, batch_size: int) -> Iterator[list[int]]:
    """Run the perceptron, and yield the indices of the rows that it updates on, in batches.

    An epoch without a mistake ends the run, and yields an empty list.

    An update changes the margins of a block of rows by precomputed amounts. So one addition updates
    w and those margins, and the scan skips to the next margin that is not certainly positive.
    """
    n_samples, n_weights = steps.shape
    block_size = min(n_samples, BLOCK_SIZE)
    state = np.zeros(n_weights + block_size)
    w, margins = state[:n_weights], state[n_weights:]
    flags = bytearray(block_size)  # the memory of `may_be_mistake`; bytearray.find is fast
    may_be_mistake = np.frombuffer(flags, bool)
    # The margins are recomputed at least every batch_size + block_size updates, bounding the error.
    max_margin = (np.abs(steps) @ (max_epochs * np.abs(steps).sum(axis=0))).max()
    tolerance = np.array(ROUNDING_ERROR * (n_weights + batch_size + block_size) * max_margin)
    mistake_threshold = -float(tolerance)
    blocks = []
    for rows in make_batches(n_samples, block_size):
        block = np.resize(steps[rows], (block_size, n_weights))  # pads the last one by repetition
        state_changes = []  # for an update on each row
        if n_samples <= MAX_PRECOMPUTED_ROWS:
            state_changes = list(np.hstack([block, block @ block.T]))
        blocks.append((rows.start, rows.stop - rows.start, block, state_changes))
    updates: list[int] = []
    has_converged = False
    for _ in range(max_epochs):
        has_converged = True
        for start, length, block, state_changes in blocks:
            if len(blocks) > 1 or not updates:
                np.less_equal(np.dot(block, w, margins), tolerance, may_be_mistake)
            i = flags.find(1)
            while 0 <= i < length:
                if margins[i] < mistake_threshold or np.dot(block[i], w) <= 0:
                    if state_changes:
                        state += state_changes[i]
                    else:
                        w += block[i]
                        np.dot(block, w, margins)
                    np.less_equal(margins, tolerance, may_be_mistake)
                    updates.append(start + i)
                    has_converged = False
                i = flags.find(1, i + 1)
            if len(updates) >= batch_size:
                yield updates
                updates = []
        if has_converged:
            break
    if updates:
        yield updates
    if has_converged:
        yield []
