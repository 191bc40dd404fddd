"""ECE421: inputs for each function, with their expected results."""

from __future__ import annotations

from typing import Any, Callable, Mapping, NamedTuple

import numpy as np

from grading import CheckFailed, GeneratedInputs, is_close

SEEDS = range(4)
# On these, the pocket ends with at most two errors for any start and any order of the rows, even if
# it is updated only once an epoch. The last weights, and a greedy search, make three or more.
POCKET_SEEDS = (391, 1639, 2277, 346)
MAX_POCKET_ERRORS = 2


class Example(NamedTuple):
    inputs: Mapping[str, Any]  # the arguments, in order
    expected: Any
    accept: Callable[[Any], object] | None = None
    mistakes: Mapping[str, Any] = {}


def add_ones(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])


def predict_sign(X: np.ndarray, w: np.ndarray) -> Any:
    return np.where(np.dot(X, np.ravel(w)) > 0, 1, -1)[()]


def compute_error_rate(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> float:
    return float(np.mean(predict_sign(X, w) != np.ravel(y)))


def make_matrix_example(inputs: Mapping[str, Any], y_true: Any, y_pred: Any) -> Example:
    labels = (-1, 1)
    matrix = np.array([[np.sum((y_true == a) & (y_pred == b)) for b in labels] for a in labels])
    mistakes = {
        "it is transposed: the rows are the true labels, and the columns the predictions": matrix.T,
        "the class -1 comes first, in the rows and in the columns": matrix[::-1, ::-1],
    }
    return Example(inputs, matrix, None, mistakes)


def draw_problem(seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return rows without the leading 1, labels of +1 and -1, and weights."""
    random = np.random.RandomState(seed)
    n_samples = 11 + 3 * seed
    n_features = 2 + seed % 3
    X = random.uniform(-3, 3, (n_samples, n_features)).round(1)
    y = random.choice([-1, 1, 1], n_samples)
    return X, y, random.uniform(-2, 2, n_features + 1).round(3)


def list_classification_problems() -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The first is small enough to work by hand. In the last, one score is exactly 0."""
    X = np.array([[0.0], [1], [3], [4]])
    small = X, np.array([-1, 1, 1, 1]), np.array([-2.0, 1])
    on_boundary = np.array([[0.0], [2], [3]]), np.array([-1, -1, 1]), np.array([-2.0, 1])
    return [small, *map(draw_problem, SEEDS), on_boundary]


def list_pred_examples() -> list[Example]:
    examples = []
    for X, _, w in list_classification_problems():
        for row in add_ones(X)[:3]:
            mistakes = {"return the label, +1 or -1, not the score": row @ w}
            if row @ w == 0:
                mistakes = {
                    "a score of exactly 0 gives -1, not 1": 1,
                    "0 is no label: return -1": 0,
                }
            examples.append(Example({"X_i": row, "w": w}, predict_sign(row, w), None, mistakes))
    return examples


def list_error_examples() -> list[Example]:
    examples = []
    for X, y, w in list_classification_problems():
        rate = compute_error_rate(add_ones(X), y, w)
        mistakes = {
            "this is the number of errors: divide by the number of rows": rate * len(y),
            "this is the accuracy": 1 - rate,
            "return a fraction, not a percentage": 100 * rate,
        }
        examples.append(Example({"X": add_ones(X), "y": y, "w": w}, rate, None, mistakes))
    return examples


def list_matrix_examples() -> list[Example]:
    problems = list_classification_problems()
    X, y, w = problems[0]
    problems.append((X[2:], y[2:], w))  # one class only
    return [
        make_matrix_example({"X": X, "y": y, "w": w}, y, predict_sign(add_ones(X), w))
        for X, y, w in problems
    ]


def make_large_matrix_example() -> Example:
    code = """
        X = np.repeat([[-1.0], [1.0]], 300, axis=0)
        y = np.repeat([-1, 1], 300)
        w = np.array([0.0, 1.0])
    """
    return Example(GeneratedInputs(code, "X", "y", "w"), np.diag([300, 300]))


def make_fit_example(X: np.ndarray, y: np.ndarray, max_errors: int, hint: str) -> Example:
    def has_few_errors(w: Any) -> bool:
        if np.size(w) != X.shape[1] + 1:
            raise CheckFailed(
                f"{np.size(w)} weights: there is one for each feature, and the offset"
            )
        error_count = np.count_nonzero(predict_sign(add_ones(X), w) != y)
        if error_count > max_errors:
            raise CheckFailed(f"these misclassify {error_count} of the rows: {hint}")
        return True

    expected = f"{X.shape[1] + 1} weights, the offset first, with at most {max_errors} errors"
    return Example({"X": X, "y": y}, expected, has_few_errors)


def list_separable_examples() -> list[Example]:
    examples = []
    y = np.resize([1, -1], 6)
    for seed, center in enumerate((3, 3, 0)):
        X = center + 1.5 * y[:, None] + np.random.RandomState(seed).uniform(-1, 1, (6, 2 + seed))
        hint = "add y * x to w wherever y * (w . x) <= 0, and return the weights without errors"
        examples.append(make_fit_example(X.round(1), y, 0, hint))
    return examples


def make_narrow_margin_example() -> Example:
    hint = "these two rows need about 1,200 epochs, and the handout allows 5,000"
    return make_fit_example(np.array([[24.0], [25.0]]), np.array([-1, 1]), 0, hint)


def list_pocket_examples() -> list[Example]:
    examples = []
    for seed in POCKET_SEEDS:
        random = np.random.RandomState(seed)
        y = random.permutation(np.resize([1, -1], 14))
        X = y[:, None] * [1.0, 0.5] + 0.9 * random.randn(14, 2) + [0.5, -0.5]
        hint = "keep a copy of the weights with the lowest error so far, and return that"
        examples.append(make_fit_example(X.round(2), y, MAX_POCKET_ERRORS, hint))
    return examples


def list_perceptron_examples() -> list[Example]:
    """The classes lie far apart, so any hyperparameters agree. Three test labels are flipped."""
    examples = []
    y = np.resize([1, -1], 10)
    for seed in SEEDS:
        X = (5 * y[:, None] + np.random.RandomState(seed).uniform(-1, 1, (10, 2))).round(1)
        rows = np.arange(9 + seed) % 10
        y_test = np.where(np.arange(len(rows)) < 3, -y[rows], y[rows])
        inputs = {"X": X, "X_test": X[rows], "y": y, "y_test": y_test}
        examples.append(make_matrix_example(inputs, y_test, y[rows]))
    return examples


def list_regression_problems() -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Return rows, targets and arbitrary weights. The first is small enough to work by hand."""
    problems = [(np.array([[0.0], [1], [2]]), np.array([1.0, 3, 8]), np.array([2.0, 3]))]
    for X, noise, w in map(draw_problem, SEEDS):
        problems.append((X, (add_ones(X) @ w + 5 + noise).round(1), w))
    return problems


def solve_least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(add_ones(X), y, rcond=None)[0]


def list_dot_examples() -> list[Example]:
    pairs = [(add_ones(X)[1], w) for X, _, w in list_regression_problems()]
    return [
        Example({"X_i": x, "w": w}, x @ w, None, {"return w . x, not its sign": np.sign(x @ w)})
        for x, w in pairs
    ]


def make_mse_example(inputs: Mapping[str, Any], residuals: np.ndarray) -> Example:
    mse = np.mean(residuals**2)
    mistakes = {
        "this is the sum: divide by the number of rows": mse * len(residuals),
        "this is the square root of the mean squared error": np.sqrt(mse),
        "square the residuals, rather than take their absolute values": np.abs(residuals).mean(),
        "this is half of the mean squared error": mse / 2,
    }
    return Example(inputs, mse, None, mistakes)


def list_mse_examples() -> list[Example]:
    problems = list_regression_problems()
    return [make_mse_example({"X": X, "y": y, "w": w}, add_ones(X) @ w - y) for X, y, w in problems]


def make_constant_feature_example() -> Example:
    X = np.array([[1.0, 2], [1, 5], [1, -1]])
    y = np.array([3.0, 4, 0])
    w = np.array([2, -1, 0.5])
    return make_mse_example({"X": X, "y": y, "w": w}, add_ones(X) @ w - y)


def list_least_squares_examples() -> list[Example]:
    examples = []
    for X, y, _ in list_regression_problems():
        w = solve_least_squares(X, y)
        mistakes = {
            "the offset is missing: add a column of ones": np.linalg.lstsq(X, y, rcond=None)[0],
            "the offset must come first": np.roll(w, -1),
        }
        examples.append(Example({"X": X, "y": y}, w, None, mistakes))
    return examples


def list_singular_examples() -> list[Example]:
    def make_example(X: np.ndarray, y: np.ndarray) -> Example:
        expected = "weights that reproduce y, as the pseudo-inverse gives"
        return Example({"X": X, "y": y}, expected, lambda w: is_close(add_ones(X) @ np.ravel(w), y))

    x = np.arange(1.0, 5)
    return [make_example(np.outer(x, [1, 2]), x), make_example(np.outer(x, [1, 1, 4]), 3 * x)]


def list_regression_examples() -> list[Example]:
    examples = []
    for X, y, _ in list_regression_problems()[1:]:
        w = solve_least_squares(X, y)
        inputs = {"X": X, "X_test": X[:5] + 1, "y": y, "y_test": y[:5]}
        example = make_mse_example(inputs, add_ones(X[:5] + 1) @ w - y[:5])
        training_error = {
            "this is the error on the training rows": np.mean((add_ones(X) @ w - y) ** 2)
        }
        examples.append(example._replace(mistakes={**example.mistakes, **training_error}))
    return examples
