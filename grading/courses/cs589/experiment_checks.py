"""CS589's questions 2 to 4, as the starter's functions, on small generated data."""

from __future__ import annotations

import contextlib
import importlib
from typing import Any

import numpy as np
from selection import ERROR_TOLERANCE, LINEAR, NEIGHBORS, TREES, Selection

from grading import CheckFailed, Checklist, CheckSkipped, GeneratedInputs, Trial

FAMILIES = {"question_2": TREES, "question_3": NEIGHBORS, "question_4": LINEAR}
ITEMS = {"question_2": "2b code", "question_3": "3b code", "question_4": "4 code"}
ARGUMENTS = "(train_x, train_y, test_x)"


def preload_sklearn(trial: Trial) -> None:
    """Import it once, rather than in each check."""
    with contextlib.suppress(ImportError):
        for name in ("linear_model", "model_selection", "neighbors", "tree"):
            importlib.import_module(f"sklearn.{name}")


check = Checklist("run_me.py", optional=True, setup=preload_sklearn, timeout=120)


def make_inputs(noise_rate: float, n_features: int = 8, seed: int = 0) -> GeneratedInputs:
    """Return four clusters. A fraction `noise_rate` of the training labels is random."""
    code = f"""
        random = np.random.RandomState({seed})
        y = random.permutation(240) % 4
        X = 0.7 * (np.arange({n_features}) % 4 == y[:, None]) + 0.3 * random.rand(240, {n_features})
        train_x, test_x, test_y = X[:200], X[200:], y[200:]
        train_y = np.where(random.rand(200) < {noise_rate}, random.randint(4, size=200), y[:200])
    """
    return GeneratedInputs(code, "train_x", "train_y", "test_x", "test_y")


def parse_error_rate(result: Any) -> float:
    if not isinstance(result, (tuple, list)) or len(result) != 2 or np.size(result[0]) != 1:
        raise CheckFailed("return a pair: the estimated error, and the predictions for test_x")
    return float(result[0]) / 100 if result[0] > 1 else float(result[0])


def check_results(trial: Trial) -> None:
    """the estimated error and the predictions"""
    inputs = make_inputs(0)

    def is_accurate(result: Any) -> bool:
        error_rate = parse_error_rate(result)
        if np.size(result[1]) != len(inputs["test_y"]):
            raise CheckFailed(f"{np.size(result[1])} predictions for the 40 rows of test_x")
        if np.mean(np.ravel(result[1]) == inputs["test_y"]) < 0.9:
            raise CheckFailed("the predictions are wrong, although the classes are well separated")
        if not 0 <= error_rate < 0.15:
            raise CheckFailed("return the best setting's error, which is 1 - its accuracy")
        return True

    def is_unbiased(result: Any) -> bool:
        if not 0.58 < parse_error_rate(result) < 0.9:
            raise CheckFailed("estimate the error on held-out folds, not on the rows of the fit")
        return True

    code = trial.subject + ARGUMENTS
    trial.expect(code, "an error near 0, and test_y", accept=is_accurate, inputs=inputs)
    expected = "an error near 0.75, since the four labels are random"
    trial.expect(code, expected, accept=is_unbiased, inputs=make_inputs(1, n_features=64))


def check_selection(trial: Trial) -> None:
    """5-fold cross-validation of the grid, and the refit of the best setting"""
    family = FAMILIES[trial.subject]
    code = trial.subject + ARGUMENTS
    for seed in range(2):
        inputs = make_inputs(0.4, seed=seed)
        with trial.record_model_calls() as calls:
            result = trial.evaluate(code, inputs=inputs)
        selection = Selection(family, calls, inputs["train_x"], inputs["train_y"])
        class_names = sorted({c.class_name for c in calls if c.method == "fit"})
        has_other_family = any(other.class_name in class_names for other in FAMILIES.values())
        if not (selection.fits or has_other_family) and not trial.has_failed(trial.subject):
            raise CheckSkipped(f"the grid of {trial.subject}, as it fits no {family.class_name}")
        cause = "" if selection.fits else f"it fits no {family.name}"
        cause = cause or selection.diagnose_validation() or selection.diagnose_refit()
        cause = cause or diagnose_estimate(selection, parse_error_rate(result))
        if cause:
            expected = f"5 fits for each of {len(family.grid)} settings, and one on all rows"
            actual = f"{len(selection.fits)} fits of {', '.join(class_names) or 'any model'}"
            trial.fail(code, inputs, expected, actual, cause)


def diagnose_estimate(selection: Selection, estimate: float) -> str:
    errors = selection.compute_validation_errors()
    if selection.has_sklearn_models and errors:
        if abs(estimate - min(errors.values())) > ERROR_TOLERANCE:
            lowest = min(errors.values())
            return f"it returns {estimate:.3f}, but the lowest validation error is {lowest:.3f}"
    return ""


for function_name, item in ITEMS.items():
    check(function_name, item=item)(check_results)
    check(function_name, item=item)(check_selection)
