"""Checks that students do not get. They may use the solution, here on larger, random inputs."""

from __future__ import annotations

import numpy as np
from checks import check
from solution import tree as solution

from grading import Trial

# A check that depends on one of these is retried with it, so that a mistake costs points once.
NAMES = ("entropy", "best_split", "fit_tree", "predict", "make_folds")
REFERENCES = {name: getattr(solution, name) for name in NAMES}


@check("best_split", depends_on=["entropy"])
def check_random_split(trial: Trial) -> None:
    """three features and three classes"""
    random = np.random.RandomState(0)
    X = random.uniform(0, 10, (30, 3)).round(1)
    y = np.digitize(X[:, 2] + random.randn(30), [3, 6])
    trial.expect("best_split(X, y)", solution.best_split(X, y), X=X, y=y)


@check("cross_validate", depends_on=NAMES)
def check_random_labels(trial: Trial) -> None:
    """labels that cannot be predicted"""
    random = np.random.RandomState(0)
    X = random.rand(100, 2).round(3)
    y = random.randint(2, size=100)
    code = "cross_validate(X, y, 20, 5)"
    trial.expect(code, "an error near 0.5", accept=lambda error: 0.3 < error < 0.7, X=X, y=y)
