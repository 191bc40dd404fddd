"""B551: its thirteen functions, as the handout and the skeleton describe them."""

from __future__ import annotations

import inspect

import formulas
import numpy as np
from formula_checks import check as formula_check  # imported in the order in which they run
from neighbor_checks import check as neighbor_check
from network_checks import check as network_check

from grading import CheckSkipped, Trial

check = formula_check  # for further checks of utils.py
MANUAL_REVIEW = "the report, and whether the code is the student's own."
REFERENCES = {
    **formulas.DISTANCES,
    **formulas.ACTIVATIONS,
    "cross_entropy": formulas.cross_entropy,
    "one_hot_encoding": formulas.one_hot_encoding,
}
PARAMETERS = {
    **dict.fromkeys(formulas.DISTANCES, "x1, x2"),
    **dict.fromkeys(formulas.ACTIVATIONS, "x, derivative=False"),
    "cross_entropy": "y, p",
    "one_hot_encoding": "y",
    "KNearestNeighbors": "n_neighbors=5, weights='uniform', metric='l2'",
    "KNearestNeighbors.fit": "self, X, y",
    "KNearestNeighbors.predict": "self, X",
    "MultilayerPerceptron": (
        "n_hidden=16, hidden_activation='sigmoid', n_iterations=1000, learning_rate=0.01"
    ),
    "MultilayerPerceptron._initialize": "self, X, y",
    "MultilayerPerceptron.fit": "self, X, y",
    "MultilayerPerceptron.predict": "self, X",
}


def expect_parameters(trial: Trial, name: str) -> None:
    function = trial.evaluate(name)

    def format_parameters() -> str:
        parameters = inspect.signature(function).parameters.values()
        return ", ".join(
            p.name if p.default is p.empty else f"{p.name}={p.default!r}" for p in parameters
        )

    expected = PARAMETERS[name]
    trial.attempt(f"the parameters of {name}", {}, expected, format_parameters, expected.__eq__)


def check_parameters(trial: Trial) -> None:
    """its parameters

    The handout forbids changing them. A constructor's count under its `fit`.
    """
    expect_parameters(trial, trial.subject)
    class_name, _, method = trial.subject.partition(".")
    if method == "fit":
        expect_parameters(trial, class_name)


for checklist in (formula_check, neighbor_check, network_check):
    subjects = dict.fromkeys(declared.subject for declared in checklist.checks)
    checklist(*subjects, is_constraint=True)(check_parameters)


def measure_accuracy(trial: Trial, constructor: str) -> float:
    if not (trial.directory / "iris.csv").is_file():
        raise CheckSkipped("iris.csv is missing")
    table = np.random.RandomState(42).permutation(np.loadtxt("iris.csv", delimiter=","))
    X = (table[:, :-1] - table[45:, :-1].mean(axis=0)) / table[45:, :-1].std(axis=0)
    y = table[:, -1].astype(int)
    code = (
        f"m = {constructor}; m.fit(X[45:], y[45:]); np.mean(np.ravel(m.predict(X[:45])) == y[:45])"
    )
    return trial.evaluate(code, X=X, y=y)


@neighbor_check.measure
def measure_neighbors(trial: Trial) -> float:
    """Test accuracy of KNearestNeighbors on Iris"""
    return measure_accuracy(trial, "KNearestNeighbors()")


@network_check.measure
def measure_network(trial: Trial) -> float:
    """Test accuracy of MultilayerPerceptron on Iris"""
    return measure_accuracy(trial, "MultilayerPerceptron(learning_rate=0.1)")
