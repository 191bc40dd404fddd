"""`mlkit.metrics` and `train_test_split`, against scikit-learn's functions of the same names."""

from __future__ import annotations

from functools import partial
from typing import Iterator

import numpy as np
import sklearn.metrics
import sklearn.model_selection

from benchmarks.results import Check, Result
from benchmarks.timing import compare_times
from mlkit import metrics
from model_selection import train_test_split


def benchmark_evaluation(include_slow: bool) -> Iterator[Result]:
    for n_samples in (300, 1_000_000):
        random = np.random.RandomState(0)
        scores = random.rand(n_samples)
        y = (scores > random.rand(n_samples)).astype(int)
        y_pred = (scores > 0.5).astype(int)
        predictions = {
            "confusion_matrix": y_pred,
            "f1_score": y_pred,
            "roc_auc_score": scores,
            "log_loss": scores,
            "r2_score": scores,
        }
        for name, predicted in predictions.items():
            yield compare_times(
                f"`{name}`, {n_samples:,} samples",
                partial(getattr(metrics, name), y, predicted),
                partial(getattr(sklearn.metrics, name), y, predicted),
                lambda own, peer: Check(bool(np.allclose(own, peer))),
            )
        X = random.randn(n_samples, 10)
        yield compare_times(
            f"`train_test_split`, {n_samples:,} x 10",
            partial(train_test_split, X, y),
            partial(sklearn.model_selection.train_test_split, X, y, stratify=y, random_state=0),
            lambda own, peer: Check(abs(own[3].sum() - peer[3].sum()) <= 1),
        )
