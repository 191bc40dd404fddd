"""ECE421: each function must run, and be correct. The test routines are the starter's."""

from __future__ import annotations

import contextlib
import importlib
from functools import partial
from typing import Any, Callable, NamedTuple, Sequence

import examples
import numpy as np
from examples import Example, add_ones

from grading import FRAMEWORKS, CheckFailed, Checklist, CheckSkipped, Trial, hash_rows

MANUAL_REVIEW = "the code's organisation and comments, and the answers in PA1_qa.pdf."
REFERENCES = {
    "pred (1a)": examples.predict_sign,
    "errorPer (1a)": examples.compute_error_rate,
    "pred (2a)": np.dot,
}
EXAMPLES = {
    "pred (1a)": examples.list_pred_examples,
    "errorPer (1a)": examples.list_error_examples,
    "confMatrix (1a)": examples.list_matrix_examples,
    "fit_perceptron (1a)": examples.list_separable_examples,
    "test_SciKit (1b)": examples.list_perceptron_examples,
    "pred (2a)": examples.list_dot_examples,
    "mse (2a)": examples.list_mse_examples,
    "fit_LinRegr (2a)": examples.list_least_squares_examples,
    "test_SciKit (2b)": examples.list_regression_examples,
}
FORBIDDEN = ["sklearn", "scipy", *FRAMEWORKS]
MIN_EVALUATION_COUNT = 4500  # of errorPer, in 5000 epochs that each have an update


def preload_sklearn(trial: Trial) -> None:
    """Import it once for a file, rather than in each check that uses it."""
    with contextlib.suppress(ImportError):
        importlib.import_module("sklearn.linear_model")


options: dict[str, Any] = {"setup": preload_sklearn, "timeout": 30, "forbidden": FORBIDDEN}
pocket = Checklist("PerceptronImp.py", names=["fit_Perceptron"], **options)
regression = Checklist("LinearRegressionImp.py", **options)


def format_call(trial: Trial, name: str, example: Example) -> str:
    if name == "fit_perceptron" and name not in trial.namespace:
        name = "fit_Perceptron" if "fit_Perceptron" in trial.namespace else name  # the handout's
    return f"{name}({', '.join(example.inputs)})"


class Convention(NamedTuple):
    """How a file represents its weights."""

    shape: tuple[int, ...]  # for two features
    has_offset_last: bool


def find_convention(trial: Trial) -> Convention | None:
    """The offset counts as last only if the fit and the function that takes its weights agree."""
    is_pocket = trial.file_name == pocket.file_name
    fit_name, user_name = ("fit_perceptron", "confMatrix") if is_pocket else ("fit_LinRegr", "mse")
    if is_pocket:
        fit_example = examples.list_separable_examples()[0]
        user_example = examples.list_matrix_examples()[1]
    else:
        fit_example = examples.list_least_squares_examples()[1]
        user_example = examples.list_mse_examples()[1]

    def run_both() -> tuple[tuple[int, ...], bool]:
        call = format_call(trial, fit_name, fit_example)
        convention = Convention(np.shape(trial.evaluate(call, inputs=fit_example.inputs)), True)
        try:
            expect_by_convention(trial, fit_name, fit_example, convention)
            expect_by_convention(trial, user_name, user_example, convention)
        except CheckFailed:
            return convention.shape, False
        return convention.shape, True

    fields = trial.probe(run_both)
    return Convention(*fields) if fields else None


def expect_by_convention(trial: Trial, name: str, example: Example, convention: Convention) -> Any:
    """Reshape and reorder the weights as the file's own fit does.

    If that omits the offset, it loses points once, and other functions get rows with their 1.
    """
    inputs = dict(example.inputs)
    call = format_call(trial, name, example)
    takes_plain_rows = name in ("confMatrix", "mse", "fit_perceptron", "fit_LinRegr")
    if convention.has_offset_last and takes_plain_rows:
        if "w" in inputs:
            inputs["w"] = np.roll(inputs["w"], -1)
        else:
            call = f"np.roll({call}, 1)"
    if "w" in inputs and len(convention.shape) == 2:
        inputs["w"] = np.reshape(inputs["w"], [-1 if size > 1 else 1 for size in convention.shape])
    if np.prod(convention.shape) == 2 and takes_plain_rows:
        inputs["X"] = add_ones(inputs["X"])
    return trial.expect(call, example.expected, accept=example.accept, inputs=inputs)


def expect_example(trial: Trial, example: Example, requires_offset: bool = False) -> Any:
    name = trial.subject.split()[0]

    def expect_as_specified() -> Any:
        call = format_call(trial, name, example)
        inputs, expected, accept, mistakes = example
        return trial.expect(call, expected, accept=accept, mistakes=mistakes, inputs=inputs)

    def expect_by_own_convention() -> Any:
        convention = find_convention(trial)
        if not convention or (requires_offset and np.prod(convention.shape) == 2):
            raise CheckFailed()
        return expect_by_convention(trial, name, example, convention)

    return trial.try_alternatives(expect_as_specified, expect_by_own_convention)


def check_runs(trial: Trial) -> None:
    """runs

    A placeholder runs too, so the function must return numbers that depend on its input.
    """

    def are_numbers(actual: Any) -> bool:
        return np.size(actual) > 0 and bool(np.isfinite(np.asarray(actual, float)).all())

    results = set()
    for example in EXAMPLES[trial.subject]():
        actual = expect_example(trial, Example(example.inputs, "numbers", are_numbers))
        results.add(frozenset(np.ravel(actual).tolist()))
    if len(results) == 1:
        call = format_call(trial, trial.subject.split()[0], example)
        trial.fail(call, {}, "a result that depends on the input", f"{actual} for every input")


def check_value(trial: Trial) -> None:
    """its value"""
    for example in EXAMPLES[trial.subject]():
        expect_example(trial, example, requires_offset=trial.subject == "fit_LinRegr (2a)")


def check_large_counts(trial: Trial) -> None:
    """counts beyond 255"""
    expect_example(trial, examples.make_large_matrix_example())


def check_separable_rows(trial: Trial) -> None:
    """separable rows"""
    for example in examples.list_separable_examples():
        expect_example(trial, example, requires_offset=True)


def check_pocket(trial: Trial) -> None:
    """keeps the best weights"""
    for example in examples.list_pocket_examples():
        expect_example(trial, example)


def check_epoch_count(trial: Trial) -> None:
    """up to 5000 epochs

    From another start, or with a learning rate, the example may need more than 5000 epochs. Then
    the number of evaluations on inseparable rows shows how many there are.
    """

    def count_evaluations() -> None:
        calls: list[None] = []
        original = trial.evaluate("errorPer")
        example = Example(
            {"X": np.ones((2, 1)), "y": np.array([-1, 1])}, "no error", lambda _: True
        )

        def count_and_call(*arguments: object) -> object:
            calls.append(None)
            return original(*arguments)

        with trial.replace_functions(errorPer=count_and_call):
            expect_example(trial, example)
        if len(calls) < MIN_EVALUATION_COUNT:
            raise CheckFailed()

    narrow_margin = partial(expect_example, trial, examples.make_narrow_margin_example())
    trial.try_alternatives(narrow_margin, count_evaluations)


def check_estimator(trial: Trial) -> None:
    """the estimator that it fits"""
    example = EXAMPLES[trial.subject]()[0]
    call = format_call(trial, "test_SciKit", example)
    with trial.record_model_calls() as calls:
        trial.evaluate(call, inputs=example.inputs)
    fits = [c for c in calls if c.method == "fit" and c.package == "sklearn"]
    names = {c.class_name for c in fits}
    if any(c.parameters.get("loss") == "perceptron" for c in fits):  # which SGDClassifier may have
        names.add("Perceptron")
    expected = "Perceptron" if trial.file_name == pocket.file_name else "LinearRegression"
    if expected not in names:
        actual = fits[-1].class_name if fits else "none"  # an estimator returns after its helpers
        trial.fail(call, {}, f"scikit-learn's {expected}", actual)
    if not any(c.rows == hash_rows(example.inputs["X"]) for c in fits):
        if any(c.rows == hash_rows(example.inputs["X_test"]) for c in fits):
            trial.fail(call, example.inputs, "a fit on the training rows", "a fit on the test rows")


def check_constant_feature(trial: Trial) -> None:
    """a first feature that is 1"""
    expect_example(trial, examples.make_constant_feature_example())


def check_dependent_columns(trial: Trial) -> None:
    """dependent columns"""
    for example in examples.list_singular_examples():
        expect_example(trial, example)


def declare(
    subject: str,
    weights: dict[Callable[[Trial], None], float],
    depends_on: Sequence[str] = (),
    **options: Any,
) -> None:
    """Add `check_runs` to the part's item for running, and the other checks to that for output."""
    part = subject[-3:-1]
    checklist = pocket if part.startswith("1") else regression
    options["depends_on"] = [f"{name} ({part})" for name in depends_on]
    checklist(subject, item=f"{part} runs", **options)(check_runs)
    for function, weight in weights.items():
        checklist(subject, item=f"{part} output", weight=weight, **options)(function)


declare("pred (1a)", {check_value: 1})
declare("errorPer (1a)", {check_value: 1.5}, ["pred"])
declare("confMatrix (1a)", {check_value: 1.5, check_large_counts: 0.5}, ["pred"])
declare(
    "fit_perceptron (1a)",
    {check_separable_rows: 1.5, check_pocket: 5, check_epoch_count: 1},
    ["pred", "errorPer"],
    timeout=180,
)
declare("test_SciKit (1b)", {check_value: 1, check_estimator: 1}, forbidden=[])
declare("pred (2a)", {check_value: 1.5})
declare("mse (2a)", {check_value: 2.5, check_constant_feature: 0.5}, ["pred"])
declare("fit_LinRegr (2a)", {check_value: 5.5, check_dependent_columns: 2})
declare("test_SciKit (2b)", {check_value: 1, check_estimator: 1}, forbidden=[])


def read_shuffled(
    trial: Trial, file_name: str, first_row: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Return X and y in the order of the starter's test routines."""
    if not (trial.directory / file_name).is_file():
        raise CheckSkipped(f"{file_name} is missing")
    table = np.random.RandomState(42).permutation(np.loadtxt(file_name, delimiter=",")[first_row:])
    return table[:, :-1], table[:, -1]


@regression.measure
def measure_regression(trial: Trial) -> float:
    """Test mean squared error on the diabetes data"""
    X, y = read_shuffled(trial, "diabetes.csv")
    return float(trial.evaluate("mse(X[:89], y[:89], fit_LinRegr(X[89:], y[89:]))", X=X, y=y))


@pocket.measure
def measure_pocket(trial: Trial) -> float:
    """Test accuracy of the pocket algorithm on Iris"""
    X, species = read_shuffled(trial, "iris.csv", first_row=50)
    y = np.where(species == 1, 1, -1)
    fit = format_call(trial, "fit_perceptron", Example({"X[20:]": None, "y[20:]": None}, None))
    return float(trial.evaluate(f"np.trace(confMatrix(X[:20], y[:20], {fit})) / 20", X=X, y=y))
