"""Sharing one fit between models that differ only in one hyperparameter.

The deepest tree contains the shallower ones, the search for the largest k finds all the fewer
neighbours, and linear classifiers share their passes over X.
"""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np

from linear_classifier import LinearClassifier, fit_together
from model_selection import differ_only_in
from utils import Array

# By hyperparameter: the suffix of a method like `predict_each_depth`, which serves several values.
METHOD_SUFFIXES = {
    "max_depth": "_each_depth",
    "n_neighbors": "_each_k",
    "smoothing": "_each_smoothing",
}


def find_shared_parameter(models: Sequence[Any], method: str) -> str | None:
    """Return the hyperparameter whose values one fit can serve, if the models have one."""
    if len({type(model) for model in models}) == 1:
        for parameter, suffix in METHOD_SUFFIXES.items():
            if hasattr(models[0], method + suffix) and differ_only_in(parameter, models):
                return parameter
    return None


class FittedGrid:
    """Fits `models`, or one of them on behalf of all. `method` is "predict" or "predict_proba"."""

    def __init__(self, models: Sequence[Any], X: Array, y: Array, method: str = "predict") -> None:
        self.models = models
        self.method = method
        self.parameter = parameter = find_shared_parameter(models, method)
        if parameter:
            values = [getattr(model, parameter) for model in models]
            largest = values.index(None if None in values else max(values))  # None is no limit
            self.shared_model = models[largest].fit(X, y)
        elif all(type(model).fit is LinearClassifier.fit for model in models):
            fit_together(models, X, y)
        else:
            for model in models:
                model.fit(X, y)

    def predict(self, X: Array, indices: Sequence[int] | None = None) -> Array:
        """Return `method`'s result for each model, or for those at `indices`, stacked."""
        models = self.models if indices is None else [self.models[index] for index in indices]
        if not self.parameter:
            return np.array([getattr(model, self.method)(X) for model in models])
        predict_each = getattr(self.shared_model, self.method + METHOD_SUFFIXES[self.parameter])
        return predict_each(X, [getattr(model, self.parameter) for model in models])
