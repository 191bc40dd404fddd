"""CS589: judging a model selection by the calls of `fit` and `predict` that it made."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple, Sequence, Tuple

import numpy as np

from grading import ModelCall, hash_rows

Setting = Tuple[Any, ...]
FOLD_COUNT = 5
ERROR_TOLERANCE = 0.011


class Family(NamedTuple):
    name: str
    class_name: str  # scikit-learn's
    parameter_names: Sequence[str]  # the first identifies a model of this family
    grid: Sequence[Setting]

    def includes(self, call: ModelCall) -> bool:
        return self.parameter_names[0] in call.parameters

    def get_setting(self, call: ModelCall) -> Setting:
        values = [call.parameters.get(name) for name in self.parameter_names]
        return tuple("log_loss" if value == "log" else value for value in values)  # its old name

    def format_setting(self, setting: Setting) -> str:
        return ", ".join(f"{name}={value}" for name, value in zip(self.parameter_names, setting))


ALPHAS = (1e-6, 1e-4, 1e-2, 1, 10)
TREES = Family(
    "decision trees", "DecisionTreeClassifier", ["max_depth"], [(3,), (6,), (9,), (12,), (14,)]
)
NEIGHBORS = Family(
    "nearest neighbours", "KNeighborsClassifier", ["n_neighbors"], [(3,), (5,), (7,), (9,), (11,)]
)
LINEAR = Family(
    "linear models",
    "SGDClassifier",
    ["alpha", "loss"],
    [(alpha, loss) for loss in ("hinge", "log_loss") for alpha in ALPHAS],
)


class Selection:
    """The `calls` on one family's models, for the training set X and y."""

    def __init__(self, family: Family, calls: Sequence[ModelCall], X: np.ndarray, y: np.ndarray):
        self.family = family
        self.calls = [call for call in calls if family.includes(call)]
        self.fits = [call for call in self.calls if call.method == "fit"]
        self.validation_fits = [call for call in self.fits if len(call.rows) < len(X)]
        self.final_fits = [call for call in self.fits if len(call.rows) == len(X)]
        self.n_samples = len(X)
        self.labels = dict(zip(hash_rows(X), y))
        # A model of the submission's own may share one fit among several settings.
        self.has_sklearn_models = all(call.package == "sklearn" for call in self.fits)

    def compute_validation_errors(self) -> dict[Setting, float]:
        """Return each setting's error on held-out rows. Rescaled rows are not recognised."""
        training_rows = {}
        is_wrong = defaultdict(list)
        for call in self.calls:
            if call.method == "fit":
                training_rows[call.model_id] = set(call.rows)
            elif call.model_id in training_rows and set(call.rows) <= self.labels.keys():
                for row, label in zip(call.rows, call.predictions):
                    if row not in training_rows[call.model_id]:
                        is_wrong[self.family.get_setting(call)].append(label != self.labels[row])
        return {setting: float(np.mean(values)) for setting, values in is_wrong.items()}

    def diagnose_validation(self) -> str:
        """Return how it deviates from 5-fold cross-validation of the grid, or an empty string."""
        if not self.validation_fits:
            return "no model is fitted on only a part of the rows, so there is no cross-validation"
        folds = defaultdict(set)
        for call in self.validation_fits:
            folds[self.family.get_setting(call)].add(frozenset(call.rows))
        for setting, training_sets in folds.items():
            if (
                len(training_sets) < FOLD_COUNT
                or min(map(len, training_sets)) > 0.85 * self.n_samples
            ):
                text = self.family.format_setting(setting)
                return (
                    f"{text} is validated on {len(training_sets)} different splits, not on 5 folds"
                )
        if not self.has_sklearn_models:
            return ""
        for setting in self.family.grid:
            if setting not in folds:
                return f"{self.family.format_setting(setting)} is never cross-validated"
        if any(call.parameters.get("penalty", "l2") != "l2" for call in self.validation_fits):
            return "the penalty must be L2"
        return ""

    def diagnose_refit(self) -> str:
        if not self.final_fits:
            return f"the selected model is never fitted on all {self.n_samples} training rows"
        errors = self.compute_validation_errors()
        if not (self.has_sklearn_models and errors):
            return ""
        settings = [self.family.get_setting(call) for call in self.final_fits]
        if min(errors.get(s, np.inf) for s in settings) > min(errors.values()) + ERROR_TOLERANCE:
            best = self.family.format_setting(min(errors, key=errors.__getitem__))
            final = self.family.format_setting(settings[-1])
            return f"the final model has {final}, but {best} has the lowest validation error"
        return ""
