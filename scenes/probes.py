"""The calls that compute a scene from a student's code. They run in the grader's worker process.

So this module must not import the repository's models, whose names the student's files share.
"""

from __future__ import annotations

import contextlib
from typing import Any, Callable, NamedTuple, Sequence

import numpy as np

from grading import CheckFailed, Checklist, Trial
from grading.assignment import Assignment, load_course

TIMEOUT = 60  # seconds
LEARNING_RATES = (0.1, 0.01, 0.001)  # B551's grid
FIRST_DIGIT = 2  # CS360's code may assume the labels 2 and 3


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray  # class indices
    queries: np.ndarray


class Predictions(NamedTuple):
    title: str
    labels: Sequence[np.ndarray]  # of the queries, for each frame
    description: str = ""


def make_assignment(course: str, file_name: str, probe: Callable[[Trial], object]) -> Assignment:
    """Return the course, with `probe` as its only measurement and no checks."""

    def run_probe(trial: Trial) -> object:
        return probe(trial)

    checklist = Checklist(file_name)
    checklist(file_name, timeout=TIMEOUT, is_measurement=True)(run_probe)
    assignment = load_course(course)
    assignment.checks = []
    assignment.measurements = checklist.checks
    return assignment


def parse_weights(w: Any, count: int) -> np.ndarray:
    weights = np.array(w, float).ravel()
    if len(weights) != count or not np.isfinite(weights).all():
        raise CheckFailed(f"expected {count} finite weights, but they are {weights.round(3)}")
    return weights


def parse_labels(predicted: Any, y: np.ndarray, count: int) -> np.ndarray:
    labels = np.ravel(predicted)
    if len(labels) != count or not np.isin(labels, y).all():
        raise CheckFailed(f"expected a training label for each query, but got {labels[:5]}")
    return labels.astype(int)


def fit_pocket(trial: Trial, X: np.ndarray, y: np.ndarray, max_count: int) -> list[np.ndarray]:
    """Return the final weights, and then the distinct non-zero ones that `errorPer` was given."""
    evaluated = [np.zeros(3)]
    compute_error = trial.evaluate("errorPer")

    def record_and_call(X_train: Any, y_train: Any, w: Any) -> Any:
        if len(evaluated) <= max_count and not any(
            np.array_equal(np.ravel(w), v) for v in evaluated
        ):
            evaluated.append(parse_weights(w, 3))
        return compute_error(X_train, y_train, w)

    name = "fit_Perceptron" if "fit_Perceptron" in trial.namespace else "fit_perceptron"
    fit = trial.evaluate(name)
    with trial.replace_functions(errorPer=record_and_call):
        return [parse_weights(fit(X, y), 3), *evaluated[1:]]


def fit_least_squares(
    trial: Trial, matrices: Sequence[np.ndarray], y: np.ndarray
) -> list[np.ndarray]:
    fit = trial.evaluate("fit_LinRegr")
    return [parse_weights(fit(X, y.copy()), X.shape[1] + 1) for X in matrices]


def fit_and_predict(model: Any, problem: Problem) -> np.ndarray:
    np.random.seed(0)  # so that a longer training starts as a shorter one did
    model.fit(problem.X.copy(), problem.y.copy())
    return parse_labels(model.predict(problem.queries.copy()), problem.y, len(problem.queries))


def predict_b551_neighbors(trial: Trial, problem: Problem, ks: Sequence[int]) -> Predictions:
    model_class = trial.evaluate("KNearestNeighbors")
    return Predictions(
        "Your KNearestNeighbors", [fit_and_predict(model_class(k), problem) for k in ks]
    )


def predict_cs360_neighbors(trial: Trial, problem: Problem, ks: Sequence[int]) -> Predictions:
    digits = problem.y + FIRST_DIGIT
    train = np.column_stack([digits, problem.X])
    labels = []
    for k in ks:
        code = f"[classify(train, query, {k}) for query in queries]"
        predicted = trial.evaluate(code, train=train, queries=problem.queries)
        labels.append(parse_labels(predicted, digits, len(problem.queries)) - FIRST_DIGIT)
    return Predictions("Your classify", labels)


def train_b551_network(
    trial: Trial, problem: Problem, n_hidden: int, activation: str, iterations: Sequence[int]
) -> Predictions:
    """A summed loss needs a lower learning rate than a mean, so use the best of the grid."""
    model_class = trial.evaluate("MultilayerPerceptron")

    def count_correct(learning_rate: float) -> int:
        model = model_class(n_hidden, activation, iterations[-1], learning_rate)
        return int(np.sum(fit_and_predict(model, problem._replace(queries=problem.X)) == problem.y))

    rate = max(LEARNING_RATES, key=count_correct)
    models = [model_class(n_hidden, activation, count, rate) for count in iterations]
    return Predictions(
        "Your MultilayerPerceptron",
        [fit_and_predict(model, problem) for model in models],
        f"The learning rate is {rate:g}: of the course's three, the best for your code.",
    )


class TrainingFinished(BaseException):
    """Stops the student's `train`, past any `except Exception` in it."""


def train_inf552_network(
    trial: Trial, problem: Problem, n_hidden: int, activation: str, iterations: Sequence[int]
) -> Predictions:
    """Count each call of `backward` as an iteration, and repeat `train` until there are enough."""
    initialize, forward, backward, train = trial.evaluate("initialize, forward, backward, train")
    classes, class_indices = np.unique(problem.y, return_inverse=True)
    layers = initialize([problem.X.shape[1], n_hidden, n_hidden, len(classes)])
    labels_by_iteration = {}
    step_count = 0

    def record_and_call(current_layers: Any, *args: Any, **kwargs: Any) -> Any:
        nonlocal step_count
        if step_count in iterations:
            probabilities = forward(current_layers, problem.queries)[-1]
            labels_by_iteration[step_count] = classes[np.argmax(probabilities, axis=1)]
        if step_count == iterations[-1]:
            raise TrainingFinished
        step_count += 1
        return backward(current_layers, *args, **kwargs)

    with trial.replace_functions(backward=record_and_call), contextlib.suppress(TrainingFinished):
        while True:
            train(layers, problem.X.copy(), np.eye(len(classes))[class_indices])
            if not step_count:
                raise CheckFailed(
                    "`train` does not call `backward`, so its steps cannot be counted"
                )
    return Predictions(
        "Your NeuralNetwork.py",
        [labels_by_iteration[iteration] for iteration in iterations],
        f"An iteration is one minibatch. It has two hidden layers of {n_hidden} units, and your "
        "own activation and learning rate.",
    )
