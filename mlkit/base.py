"""The base class of the regressors, and the validation of a continuous target."""

from __future__ import annotations

import numpy as np

from mlkit.metrics import check_vector, r2_score
from utils import Array, ArrayLike, Estimator, InputError

MAX_TARGET = 1e150  # so that sums of squares cannot overflow


def check_target(y: ArrayLike, n_samples: int) -> Array:
    """Return y as a finite float64 vector of length `n_samples`."""
    target = check_vector(y, "y")
    if len(target) != n_samples:
        raise ValueError(f"X has {n_samples} rows, but y has {len(target)} values")
    if np.abs(target).max() > MAX_TARGET:
        raise InputError(f"y holds {np.abs(target).max():g}, whose square is too large: rescale it")
    return target


class Regressor(Estimator):
    """An estimator that predicts a number."""

    _estimator_type = "regressor"

    def predict(self, X: ArrayLike) -> Array:
        raise NotImplementedError

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike = None) -> float:
        """Return R2, the coefficient of determination, on X and its targets y."""
        if sample_weight is not None:  # scikit-learn's Pipeline passes None
            raise ValueError("sample_weight is not supported: every sample has the same weight")
        return r2_score(y, self.predict(X))

    def _check_training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        X = self._check_training_features(X)
        return X, check_target(y, len(X))
