"""CS589: the gradients, and the experiments on small data.

The handout names only `partial_derivatives`. Without the starter's other functions, run_me.py runs
as a script, and what that does not show is left to the teacher.
"""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
from experiment_checks import FAMILIES, ITEMS, make_inputs, preload_sklearn
from experiment_checks import check as experiment_check  # noqa: F401
from gradient_checks import check as gradient_check  # noqa: F401
from gradient_checks import encode_npy
from selection import Selection
from training_checks import check as training_check  # noqa: F401

from grading import CheckFailed, Checklist, CheckSkipped, ManualReviewRequired, Text, Trial

MANUAL_REVIEW = "the report, and whether the experiments on the real data gave its figures."
TEST_SIZE = 4000
KNN_TRAINING_SIZE = 150
# These do not depend on the data's size, so the script would also fail on the course's images.
CODE_ERRORS = (
    "NameError",
    "UnboundLocalError",
    "SyntaxError",
    "IndentationError",
    "NotImplementedError",
)
script = Checklist("run_me.py", script=True, setup=preload_sklearn, timeout=120)
network_script = Checklist("NN_one_layer.py", script=True)


def is_checked(trial: Trial, subject: str) -> bool:
    return trial.has_passed(subject) or trial.has_failed(subject)


def check_script(trial: Trial) -> None:
    """cross-validation, on small data

    Students often comment out a slow search after they have run it, so a missing one fails nothing.
    """
    function_name, family = next(pair for pair in FAMILIES.items() if pair[1].name == trial.subject)
    if is_checked(trial, function_name):
        raise CheckSkipped()
    X, y, X_test, _ = make_inputs(0.4, n_features=12).values()
    pixels = np.rint(255 * X)
    arrays = {
        "data_train": pixels,
        "train_labels": y,
        "data_train_knn": pixels[:KNN_TRAINING_SIZE],
        "train_labels_knn": y[:KNN_TRAINING_SIZE],
        "data_test": np.rint(255 * X_test),
    }
    files = {f"{name}.npy": encode_npy(array) for name, array in arrays.items()}
    files.update({f"Data/{name}": content for name, content in files.items()})
    files["../Predictions/.keep"] = b""  # the handout's layout has that directory
    run = trial.run_script(files=files, record_models=True)
    count = KNN_TRAINING_SIZE if function_name == "question_3" else len(X)
    selection = Selection(family, run.model_calls, X[:count], y[:count])
    cause = "" if selection.fits else f"it fits no {family.name} that the check can observe"
    cause = cause or selection.diagnose_validation() or selection.diagnose_refit()
    if cause and run.failure:
        if run.machine_cause or run.error_type in CODE_ERRORS:
            trial.attempt("python3 run_me.py, on 200 rows", {}, "no error", run.raise_on_failure)
        cause = f"it stops with {run.failure.error or run.failure.actual}"
    if cause:
        raise ManualReviewRequired(f"run_me.py was run on small data, and {cause}")


for name, family in FAMILIES.items():
    script(family.name, item=ITEMS[name], former_descriptions=["the code"])(check_script)


@network_script("the network", item="5b code")
def check_training_loop(trial: Trial) -> None:
    """a training loop"""
    if is_checked(trial, "train"):
        raise CheckSkipped()
    raise ManualReviewRequired("NN_one_layer.py lacks the starter's `train`, so it was not run")


def find_prediction_file(trial: Trial) -> Path | None:
    parents = [trial.directory.parent, trial.directory]
    children = [path for parent in parents for path in sorted(parent.iterdir())]
    directories = [path for path in children if path.name.lower() == "predictions"]
    paths = [path for directory in directories + parents for path in directory.glob("*")]
    matches = [path for path in paths if path.name.lower() == "best.csv"]
    if not matches and not directories:
        raise ManualReviewRequired("only code was submitted, with no Predictions directory")
    return matches[0] if matches else None


def read_predictions(path: Path | None) -> list[int]:
    if path is None:
        raise CheckFailed("there is no such file")
    header, *lines = re.findall(r"[^\r\n]+", path.read_text("utf-8-sig", "replace")) or [""]
    if "prediction" not in header.lower():
        raise CheckFailed(f"the first line is {header!r}")
    rows = []
    for line in lines:
        match = re.fullmatch(r"\s*(\d+)(?:\.0*)?,\s*([0-3])(?:\.0*)?\s*", line)
        if not match:
            raise CheckFailed(f"the line {line!r} is not an id and a label")
        rows.append((int(match[1]), int(match[2])))
    if [id_ for id_, _ in rows] != list(range(1, TEST_SIZE + 1)):
        raise CheckFailed(f"it has {len(lines)} rows, from {lines[:1]} to {lines[-1:]}")
    return [label for _, label in rows]


# After `script`, in a new copy of the submission, so that no run has replaced the file.
predictions = Checklist("run_me.py", script=True)


@predictions("best.csv")
def check_prediction_file(trial: Trial) -> None:
    """its format"""
    path = find_prediction_file(trial)

    def count_most_frequent() -> Text:
        count = np.bincount(read_predictions(path)).max()
        if count > 0.95 * TEST_SIZE:
            raise CheckFailed(f"{count} rows have the same label")
        return Text("a valid file")

    expected = f"'# id,Prediction', then the ids 1 to {TEST_SIZE}, each with a label from 0 to 3"
    trial.attempt("read Predictions/best.csv", {}, expected, count_most_frequent)
    # The handout's starter writes random labels, so the file alone earns nothing.
    families = [family.name for family in FAMILIES.values()]
    subjects = [*(f"{name}/check_results" for name in FAMILIES), *families]
    if not any(map(trial.has_passed, subjects)):
        raise ManualReviewRequired("best.csv is valid, but no check shows that a model wrote it")


@predictions.measure
def measure_accuracy(trial: Trial) -> float:
    """Test accuracy of Predictions/best.csv"""
    path = trial.directory / "Predictions" / "best.csv"
    labels_path = trial.directory / "Data" / "test_labels.npy"
    if not path.is_file():
        raise CheckSkipped("python3 run_me.py has not written it yet")
    if not labels_path.is_file():
        raise CheckSkipped("Data/test_labels.npy is missing")
    return float(np.mean(np.load(labels_path) == read_predictions(path)))
