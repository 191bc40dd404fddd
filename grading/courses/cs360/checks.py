"""CS360: knn.py as a script, on generated zip.train and zip.test.

The handout names no functions, so those of the starter are checked only where they exist.
"""

from __future__ import annotations

import gzip
import re
from functools import partial
from typing import Callable, NamedTuple, Sequence

import numpy as np
from function_checks import FORBIDDEN, FUNCTIONS, compute_distance, predict_label
from function_checks import check as function_check  # noqa: F401

from grading import (
    CheckFailed,
    Checklist,
    CheckSkipped,
    GeneratedInputs,
    ManualReviewRequired,
    ScriptRun,
    Text,
    Trial,
)

MANUAL_REVIEW = "the analysis questions, the division into functions, the comments, any extension."
REFERENCES = {"distance": compute_distance, "classify": predict_label}
SEEDS = (1, 2)
LINE_PATTERN = re.compile(r"(?im)^\W*K\s*(?:=|:|is)?\s*(\d+)\b[^\d\n]*(\d+(?:\.\d*)?)(.*)")
SMALL_TRAINING_SIZE = 100
LARGE_TRAINING_SIZE = 2450  # with as many 2s and 3s as the lab's file, for a large K
check = Checklist("knn.py", script=True, timeout=120, depends_on=FUNCTIONS, forbidden=FORBIDDEN)

Distance = Callable[[np.ndarray], np.ndarray]  # of the differences between rows, the label first


def euclidean(differences: np.ndarray) -> np.ndarray:
    return np.linalg.norm(differences[:, 1:], axis=1)


def euclidean_with_label(label_difference: float, differences: np.ndarray) -> np.ndarray:
    return np.hypot(label_difference * differences[:, 0], euclidean(differences))


WRONG_DISTANCES: dict[str, Distance] = {
    "the label, 2 or 3, counts as a pixel": partial(euclidean_with_label, 1),
    "the label, -1 or 1, counts as a pixel": partial(euclidean_with_label, 2),
    "these are the accuracies of the Manhattan distance": lambda d: np.abs(d[:, 1:]).sum(axis=1),
}


class Experiment(NamedTuple):
    inputs: GeneratedInputs
    run: ScriptRun

    @property
    def has_failed(self) -> bool:
        """An error after the ten lines, in an extension, does not count."""
        return bool(self.run.failure) and 10 not in parse_figures(self.run.output)

    def get_output(self) -> Text:
        if self.has_failed:
            self.run.raise_on_failure()
        start = self.run.output.lower().find("nearest neighbo")
        return Text(self.run.output[max(start, 0) :])


def run_on_tables(trial: Trial, seed: int, training_size: int) -> Experiment:
    """The rows are noisy enough that the accuracy varies with K."""
    test_size = 100 if training_size == SMALL_TRAINING_SIZE else 42
    code = f"""
        def make_digits(count, seed):
            labels = np.resize([2, 3, 5, 2, 3, 8, 0], count)
            means = np.random.RandomState(0).uniform(-0.09, 0.09, (10, 256))
            pixels = means[labels] + np.random.RandomState(seed).uniform(-0.8, 0.8, (count, 256))
            return np.column_stack([labels, pixels.round(3)])
        train = make_digits({training_size + 10 * seed}, {seed})  # np.savetxt("zip.train", train)
        test = make_digits({test_size + 7 * seed}, {9 + seed})  # np.savetxt("zip.test", test)
    """
    inputs = GeneratedInputs(code, "train", "test")
    pixels_format = " %.3f" * 256
    row_formats = {
        "train": f"%.4f{pixels_format} \n",
        "test": f"%d{pixels_format}\n",
    }  # as published
    files = {}
    for name, table in inputs.items():
        content = "".join(row_formats[name] % tuple(row) for row in table.tolist()).encode()
        files[f"zip.{name}"] = content
        compressed = gzip.compress(content, 1)
        files[f"zip.{name}.gz"] = compressed[:4] + bytes(4) + compressed[8:]  # no timestamp
    return Experiment(inputs, trial.run_script(files=files))


def run_experiments(trial: Trial) -> list[Experiment]:
    """Small tables are faster. A script that fails only on those gets large ones."""
    experiments = [run_on_tables(trial, SEEDS[0], SMALL_TRAINING_SIZE)]
    training_size = SMALL_TRAINING_SIZE
    size_errors = ("IndexError", "ValueError", "AssertionError", "SystemExit")
    if experiments[0].has_failed and experiments[0].run.error_type in size_errors:
        large = run_on_tables(trial, SEEDS[0], LARGE_TRAINING_SIZE)
        if not large.has_failed:
            experiments = [large]
            training_size = LARGE_TRAINING_SIZE
    expect_output(trial, experiments[0], "no error", lambda _: True)
    return [*experiments, run_on_tables(trial, SEEDS[1], training_size)]


def expect_output(
    trial: Trial, experiment: Experiment, expected: str, accept: Callable[[str], object]
) -> str:
    return trial.attempt(
        "python3 knn.py", experiment.inputs, expected, experiment.get_output, accept
    )


def parse_figures(text: str) -> dict[int, str]:
    """Return each K's first figure, as printed. An extension may print others later."""
    return {int(k): figure for k, figure, _ in reversed(LINE_PATTERN.findall(text))}


def parse_percentages(text: str, k_values: Sequence[int]) -> dict[int, tuple[float, float]]:
    """Return each figure as a percentage, with its maximum rounding error."""
    figures = {k: figure for k, figure in parse_figures(text).items() if k in k_values}
    scale = 100 if all(float(figure) <= 1 for figure in figures.values()) else 1
    return {
        k: (scale * float(figure), min(scale * 10.0 ** -len(figure.partition(".")[2]), 0.5))
        for k, figure in figures.items()
    }


def compute_ranges(inputs: GeneratedInputs, distance: Distance) -> dict[int, tuple[float, float]]:
    """Return each K's lowest and highest valid percentage: a tied vote may go either way."""
    train, test = (table[np.isin(table[:, 0], (2, 3))] for table in inputs.values())
    nearest = np.array([distance(row - train).argsort()[:10] for row in test])
    margins = np.where(train[nearest, 0] == test[:, :1], 1, -1).cumsum(axis=1)
    lowest = 100 * (margins > 0).mean(axis=0)
    highest = 100 * (margins >= 0).mean(axis=0)
    return dict(enumerate(zip(lowest, highest), 1))


def matches_distance(experiment: Experiment, k_values: Sequence[int], distance: Distance) -> bool:
    """The format, and whether some lines are missing, have their own check."""
    ranges = compute_ranges(experiment.inputs, distance)
    percentages = parse_percentages(experiment.get_output(), k_values)
    return len(percentages) >= min(len(k_values), 3) and all(
        ranges[k][0] - error <= value <= ranges[k][1] + error
        for k, (value, error) in percentages.items()
    )


def expect_accuracies(
    trial: Trial, experiments: Sequence[Experiment], k_values: Sequence[int], hint: str = ""
) -> None:
    def is_euclidean(experiment: Experiment, _: str) -> bool:
        if not matches_distance(experiment, k_values, euclidean):
            raise CheckFailed(hint)
        return True

    for experiment in experiments:
        ranges = compute_ranges(experiment.inputs, euclidean)
        lines = [
            f"K={k}, {low:.3f}%" + (f" to {high:.3f}%, by the tie rule" if high > low else "")
            for k, (low, high) in ranges.items()
            if k in k_values
        ]
        expect_output(trial, experiment, "\n".join(lines), partial(is_euclidean, experiment))


def find_wrong_distance(experiments: Sequence[Experiment], k_values: Sequence[int]) -> str:
    for hint, distance in WRONG_DISTANCES.items():
        if all(matches_distance(experiment, k_values, distance) for experiment in experiments):
            return hint
    return ""


def has_fixed_figures(experiments: Sequence[Experiment]) -> bool:
    first, second = (parse_figures(experiment.get_output()) for experiment in experiments)
    return first == second


@check("knn.py", item="distance", hidden_fields=["expected"])
def check_nearest_neighbor(trial: Trial) -> None:
    """the nearest row, K=1

    This replaces the check of the function `distance`, if there is none.
    """
    if trial.has_failed("distance") or trial.has_passed("distance"):
        raise CheckSkipped()
    experiments = run_experiments(trial)
    if all(matches_distance(experiment, [1], euclidean) for experiment in experiments):
        return
    hint = find_wrong_distance(experiments, [1])
    if not (hint or has_fixed_figures(experiments)):
        raise ManualReviewRequired(
            "the accuracy for K=1 is wrong, but the output does not show whether the distance is"
        )
    expect_accuracies(trial, experiments, [1], hint)


@check("knn.py", item="classification", weight=6, hidden_fields=["expected"])
def check_votes(trial: Trial) -> None:
    """votes, K=2 to 10

    A correct vote among the neighbours by a wrong distance is no second mistake.
    """
    if trial.has_failed(*FUNCTIONS):
        raise CheckSkipped()
    experiments = run_experiments(trial)
    if not find_wrong_distance(experiments, range(1, 11)):
        expect_accuracies(trial, experiments, range(1, 11))


@check("knn.py", item="classification")
def check_ties(trial: Trial) -> None:
    """a tied vote

    Any rule that picks a digit is right about half the time, and these tables have many ties.
    """
    if trial.has_failed(*FUNCTIONS):
        raise CheckSkipped()
    experiments = run_experiments(trial)
    is_lowest = []
    for experiment in experiments:
        ranges = compute_ranges(experiment.inputs, euclidean)
        text = expect_output(trial, experiment, "an accuracy for each K", parse_figures)
        percentages = parse_percentages(
            text, [k for k, (low, high) in ranges.items() if low < high]
        )
        is_lowest += [
            abs(value - ranges[k][0]) <= error for k, (value, error) in percentages.items()
        ]

    def wins_some_ties(_: str) -> bool:
        if len(is_lowest) >= 4 and all(is_lowest):
            raise CheckFailed("at every even K, every tie counts as wrong")
        return not has_fixed_figures(experiments)

    expected = "a tie between 2 and 3 gives one of them, and so is sometimes right"
    expect_output(trial, experiments[0], expected, wins_some_ties)


@check("output", item="output format")
def check_format(trial: Trial) -> None:
    """its format"""
    has_wrong_function = trial.has_failed(*FUNCTIONS)  # whose figures have cost their points

    def has_format(text: str) -> bool:
        lines = {int(k): figure + rest for k, figure, rest in reversed(LINE_PATTERN.findall(text))}
        matches = [re.match(r"(\d+\.\d{1,3})\s*%", lines.get(k, "")) for k in range(1, 11)]
        are_fractions = matches[0] and all(float(match[1]) <= 1 for match in matches if match)
        if are_fractions and not has_wrong_function:
            raise CheckFailed("these are fractions: multiply them by 100")
        has_title = text.lower().startswith("nearest neighbo")
        return has_title and all(matches) and bool(re.search(r"(?i)K\s*=", text))

    experiments = run_experiments(trial)
    expected = "'Nearest Neighbors:', then 'K=1, xx.xxx%' and so on to K=10, a line each"
    expect_output(trial, experiments[0], expected, has_format)
    if not has_wrong_function:
        expected = "other figures for other data"
        expect_output(trial, experiments[1], expected, lambda _: not has_fixed_figures(experiments))


@check.measure
def measure_accuracy(trial: Trial) -> dict[str, str]:
    """Test accuracy on your zip.test"""
    run = trial.run_script()
    figures = parse_figures(run.output)
    if not figures:
        run.raise_on_failure()
        raise CheckSkipped("knn.py printed no accuracy")
    return {f"K={k}": f"{figures[k]}%" for k in sorted({min(figures), max(figures)})}
