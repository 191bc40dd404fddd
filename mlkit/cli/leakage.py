"""Warnings of target leakage: features that are probably known only once the target is."""

from __future__ import annotations

import shlex
from typing import Sequence

import numpy as np

from mlkit.cli.importance import Importance, Shuffler
from tabular.dataset import Dataset, Feature
from tabular.subjects import MIN_SUBJECTS
from utils import Array

MIN_ROWS = 20
MIN_EXPLAINED_BY_MISSINGNESS = 0.75  # of the target's variance
MIN_MISSING_ROWS = 5


def find_determining_features(
    shuffler: Shuffler, ranked: Sequence[Importance], loss: float, baseline_loss: float
) -> list[int]:
    """Return the few features with which the model is nearly perfect, all the others shuffled.

    `loss` and `baseline_loss` are the mean out-of-fold losses.
    """
    data = shuffler.data
    if data.classes:  # one row may fall just beyond a learnt threshold
        max_count, max_loss = 2, 0.01 * baseline_loss + 1 / len(data.y)
    else:  # a total may be the sum of several parts, but a measurement has noise
        max_count, max_loss = 5, 1e-4 * baseline_loss
    order = [importance.feature_index for importance in ranked]
    # If it takes all the features, the task is merely easy, and there would be none left to use.
    counts = range(1, min(max_count, len(order), len(data.features) - 1) + 1)
    if loss > max_loss or len(data.y) < MIN_ROWS or not counts:
        return []
    others = [sorted(set(range(len(data.features))) - set(order[:count])) for count in counts]
    for count, losses in zip(counts, shuffler.compute_losses(others)):
        if losses.mean() <= max_loss:
            has_date = any(data.features[index].date_origin for index in order[:count])
            return [] if has_date else sorted(order[:count])  # a date is known in advance
    return []


def find_revealing_missingness(data: Dataset) -> list[int]:
    """Return the features whose being missing or present nearly determines the target."""
    indices = []
    for index, (feature, values) in enumerate(zip(data.features, data.X.T)):
        is_missing = np.isnan(values)
        if "" in feature.categories:
            is_missing = values == feature.categories.index("")
        parts = data.y[is_missing], data.y[~is_missing]
        if len(data.y) >= MIN_ROWS and min(map(len, parts)) >= MIN_MISSING_ROWS:
            remaining = sum(_sum_squared_deviations(part, bool(data.classes)) for part in parts)
            total = _sum_squared_deviations(data.y, bool(data.classes))
            if remaining < (1 - MIN_EXPLAINED_BY_MISSINGNESS) * total:
                indices.append(index)
    return indices


def _sum_squared_deviations(y: Array, is_classification: bool) -> float:
    """For classes, those are the deviations of the one-hot rows from their mean."""
    if is_classification:
        return float(len(y) - np.square(np.bincount(y)).sum() / len(y))
    return float(len(y) * y.var())


def format_warning(features: Sequence[Feature], by_missingness: bool) -> str:
    names = " and ".join(feature.name for feature in features)
    selectors = " ".join(shlex.quote(feature.selector) for feature in features)
    subject = "it is" if len(features) == 1 else "they are"
    cause = f"whether {names} {subject.split()[1]} missing" if by_missingness else names
    text = f"Possible target leakage: the target is nearly determined by {cause}. "
    if len(features) == 1 and len(features[0].categories) >= MIN_SUBJECTS and not by_missingness:
        text += f"If it identifies a subject with several rows, use --group {selectors}. "
    return f"{text}Unless {subject} known at prediction time, run again with --drop {selectors}"
