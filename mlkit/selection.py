"""Greedy ensemble selection (Caruana and others, 2004), and calibrating its probabilities.

An ensemble with the weights w has the squared error w @ G @ w, where G is the Gram matrix of the
candidates' out-of-fold residuals. For probabilities, that is the Brier score. So the selection
needs only G, which is kept for blocks of rows, to select on any subset of those.
"""

from __future__ import annotations

import itertools
from typing import NamedTuple, Sequence

import numpy as np

from mlkit.validation import OutOfFold
from model_selection import Split
from utils import Array

ROUND_COUNT = 25
BLOCKS_PER_FOLD = 4
BAG_COUNT = 20  # selections on bootstrap samples of the blocks, averaged to reduce their variance
MIN_WEIGHT = 0.02  # a lighter member would cost more time than it is worth


class Selection(NamedTuple):
    weights: Array  # (n_candidates,), summing to 1
    outputs: Array  # each row's, by weights that were selected without its fold


def select_ensemble(
    out_of_fold: OutOfFold, y: Array, is_classification: bool, folds: Sequence[Split], seed: int
) -> Selection:
    random = np.random.RandomState(seed)
    scale = 1 if is_classification else y.std() or 1
    outputs = out_of_fold.outputs

    def compute_gram(source: Array, rows: Array) -> Array:
        residuals = source[:, rows].astype(np.float64)
        if is_classification:
            residuals[:, np.arange(len(rows)), y[rows]] -= 1
        else:
            residuals = np.clip((residuals - y[rows, None]) / scale, -1e50, 1e50)
        residuals = residuals.reshape(len(source), -1)
        return residuals @ residuals.T

    blocks = [
        (fold, rows)
        for fold, (_, held_out) in enumerate(folds)
        for rows in np.array_split(random.permutation(held_out), BLOCKS_PER_FOLD)
        if len(rows)
    ]
    grams = [compute_gram(outputs, rows) for _, rows in blocks]
    nested_outputs = np.empty(outputs.shape[1:])
    for fold, ((_, held_out), inner) in enumerate(zip(folds, out_of_fold.inner_outputs)):
        other_grams = [
            gram if inner is outputs else compute_gram(inner, rows)
            for gram, (block_fold, rows) in zip(grams, blocks)
            if block_fold != fold
        ]
        weights = _select_weights(other_grams, random)
        nested_outputs[held_out] = combine(weights, outputs[:, held_out])
    if not is_classification:
        # One typo among the features can make its fold's ensemble extrapolate without limit, which
        # would be all that the estimate measures. The final weights are selected with that row.
        nested_outputs = np.clip(nested_outputs, y.min(), y.max())
    return Selection(_select_weights(grams, random), nested_outputs)


def _select_weights(grams: Sequence[Array], random: np.random.RandomState) -> Array:
    multiplicities = random.multinomial(len(grams), np.full(len(grams), 1 / len(grams)), BAG_COUNT)
    bag_grams = np.tensordot(multiplicities, np.array(grams), axes=1)
    diagonals = bag_grams.diagonal(axis1=1, axis2=2)
    counts = np.zeros(diagonals.shape)  # how often each bag has selected each candidate
    for _ in range(ROUND_COUNT):
        # Selecting candidate i once more adds 2 (G @ counts)[i] + G[i, i] to counts @ G @ counts.
        increases = 2 * (bag_grams @ counts[:, :, None])[:, :, 0] + diagonals
        counts[np.arange(BAG_COUNT), increases.argmin(axis=1)] += 1
    weights = counts.mean(axis=0) / ROUND_COUNT
    weights[weights < min(MIN_WEIGHT, weights.max())] = 0
    return weights / weights.sum()


def combine(weights: Array, outputs: Array) -> Array:
    """Return the weighted sum of the candidates' outputs."""
    (indices,) = weights.nonzero()
    return np.tensordot(weights.take(indices), outputs.take(indices, axis=0), axes=1)


class Calibration(NamedTuple):
    """Adds `floor` to each probability, so that none is 0, and raises it to `exponent`.

    An average of models tends to be underconfident, and a single model overconfident.
    """

    floor: float
    exponent: float

    def apply(self, probabilities: Array) -> Array:
        powers = (probabilities.astype(np.float64) + self.floor) ** self.exponent
        return powers / powers.sum(axis=-1, keepdims=True)


def fit_calibration(probabilities: Array, class_indices: Array) -> Calibration:
    """Return the calibration, of a small grid, with the lowest log loss on out-of-fold data."""
    n_samples, n_classes = probabilities.shape
    rows = np.random.RandomState(0).permutation(n_samples)[: max(2000, 2**16 // n_classes)]
    # n samples cannot show that an error is much rarer than 1 / n.
    floors = [max(0.5 / n_samples, floor) / n_classes for floor in (0, 0.01, 0.1)]
    grid = [Calibration(*pair) for pair in itertools.product(floors, (1, 0.75, 1.1, 1.25, 1.5))]

    def compute_log_loss(calibration: Calibration) -> float:
        calibrated = calibration.apply(probabilities[rows])
        return -np.log(calibrated[np.arange(len(rows)), class_indices[rows]]).mean()

    return min(grid, key=compute_log_loss)
