"""CS360: accuracy of k-nearest neighbours on handwritten digits, for K = 1 to 10.

Reads zip.train and zip.test (or .gz) from the working directory, from beside this script or from
the course's directory.
"""

# As in those files, a row of data is a label and then an example's pixels. Start at `keep_digits`,
# and read down to `compute_accuracy`. `run_lab` puts the steps together. This file needs no other.

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import math
import os
import sys
from fractions import Fraction
from typing import Any, Dict, Sequence

import numpy as np

try:  # optional: the repository adds other file formats, and built-in digits
    from courses import cs360 as extras
    from toolkit.errors import InputError
except ImportError:
    extras = None  # type: ignore[assignment]

    class InputError(ValueError):  # type: ignore[no-redef]
        """A file or an option that the user must correct. `main` prints it as one line."""


Array = np.ndarray
LabelNames = Dict[float, str]  # each label as it is printed: 2.0 as "2"

COURSE_DIRECTORY = "/home/smathieson/Public/cs360/zip"  # where the handout keeps the data
MAX_IMAGES_SHOWN = 120
FIGURE_WIDTH = 7  # inches


# ---- The lab ----


def read_rows(path: str) -> Array:
    """Step 1: return a file of numbers as a matrix, with a row for each line."""
    try:  # "utf-8-sig" skips Excel's byte order mark. A cell like #N/A must not start a comment.
        return np.loadtxt(path, ndmin=2, encoding="utf-8-sig", comments="# ")
    except (ValueError, EOFError) as error:  # not a table of numbers, or a truncated .gz file
        raise InputError(f"{path}: {error}") from None


def keep_digits(rows: Array, digits: Sequence[float]) -> Array:
    """Step 2: keep only the rows whose label is one of these digits."""
    return rows[np.isin(rows[:, 0], digits)]


def distance(a: Array, b: Array) -> float:
    """Return the Euclidean distance between two examples."""
    return math.sqrt(((a - b) ** 2).sum())


def find_nearest(train: Array | list[Array], example: Array, k: int) -> list[Array]:
    """Return the k training rows nearest to the example, and any others as near as the k-th."""
    distances = [distance(row[1:], example) for row in train]
    kth_distance = sorted(distances)[k - 1]
    return [row for row, d in zip(train, distances) if d <= kth_distance]


def classify(train: Array | list[Array], example: Array, k: int) -> float:
    """Return the most frequent label of the k nearest rows. In a tie, return the smaller one."""
    neighbors = find_nearest(train, example, k)
    distances = [distance(row[1:], example) for row in neighbors]
    kth_distance = max(distances)
    # A nearer row has one vote. The rows tied at the k-th distance share the rest of the k votes,
    # so that the order of the training file never decides which of them count.
    n_tied = distances.count(kth_distance)
    tied_vote = Fraction(k - (len(neighbors) - n_tied), n_tied)  # exact, unlike a float
    votes = {row[0]: Fraction(0) for row in neighbors}
    for row, d in zip(neighbors, distances):
        votes[row[0]] += tied_vote if d == kth_distance else 1
    return max(sorted(votes), key=lambda label: votes[label])  # in a tie, max returns the first


def classify_all(train: Array, test: Array, max_k: int) -> Array:
    """Return the predictions for every test row: first for K = 1, then for K = 2, up to max_k."""
    predictions = []
    for row in test:
        # The K nearest are among the max_k nearest, so one pass over all the rows serves every K.
        candidates = find_nearest(train, row[1:], max_k)
        predictions.append([classify(candidates, row[1:], k) for k in range(1, max_k + 1)])
    return np.array(predictions).T  # a row for each K


def compute_accuracy(y_true: Array, y_pred: Array) -> float:
    """Return the percentage of examples that were classified correctly."""
    return 100 * float(np.mean(y_pred == y_true))


# ---- The extensions ----


def select_digits(requested: list[str], names: LabelNames, train: Array) -> list[float]:
    """Extensions 1 and 5: return the labels that --digits names. There may be any number."""
    if requested == ["all"]:
        return list(names)
    label_by_name = {names[label]: label for label in sorted(set(train[:, 0]))}
    for name in requested:
        if name not in label_by_name:
            valid = " ".join(list(label_by_name)[:20])  # a table may have hundreds
            raise InputError(
                f"no training row has the label {name}: --digits takes all, or {valid}"
            )
    return sorted({label_by_name[name] for name in requested})


def sample_stratified(train: Array, size: int, seed: int) -> Array:
    """Extension 5: return `size` random rows, in which each digit keeps about its proportion."""
    if not 1 <= size <= len(train):
        raise InputError(f"--train-size is {size}, but must be 1 to the {len(train)} rows")
    if not 0 <= seed < 2**32:  # the range that numpy accepts
        raise InputError(f"--seed is {seed}, but must be from 0 to 2^32 - 1")
    shuffled = np.random.RandomState(seed).permutation(len(train))
    by_digit = sorted(shuffled, key=lambda i: train[i, 0])  # still shuffled within a digit
    # Even spacing keeps the proportions. For 10 rows and a size of 4, it takes 0, 2, 5 and 7.
    evenly_spaced = [by_digit[step * len(train) // size] for step in range(size)]
    return train[evenly_spaced]


def format_confusion_matrix(
    y_true: Array, y_pred: Array, digits: list[float], names: LabelNames
) -> str:
    """Extension 2: count the test examples by true digit (rows) and prediction (columns)."""
    table = [["true \\ predicted"] + [names[digit] for digit in digits]]
    for true_digit in digits:
        counts = [np.sum((y_true == true_digit) & (y_pred == digit)) for digit in digits]
        table.append([names[true_digit]] + [str(count) for count in counts])
    label_width = max(len(row[0]) for row in table)
    cell_width = 2 + max(len(cell) for row in table for cell in row[1:])
    lines = []
    for label, *cells in table:
        lines.append(label.ljust(label_width) + "".join(cell.rjust(cell_width) for cell in cells))
    return "\n".join(lines)


def plot_accuracy(accuracies: list[float], digit_names: list[str]) -> Any:
    """Extension 3: return a matplotlib figure of accuracy against K."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(FIGURE_WIDTH, 3.2), tight_layout=True)
    axes = figure.subplots()
    axes.plot(range(1, len(accuracies) + 1), accuracies, marker="o")
    axes.set(title=f"Nearest neighbours, labels: {' '.join(digit_names)}")
    axes.set(xlabel="K", ylabel="test accuracy (%)")
    axes.locator_params("x", integer=True)  # no tick at K = 2.5
    axes.grid(alpha=0.3)
    return figure


def plot_misclassified(test: Array, y_pred: Array, names: LabelNames, k: int) -> Any:
    """Extension 4: return a matplotlib figure of the misclassified images, on a grid."""
    from matplotlib.figure import Figure

    misclassified = np.flatnonzero(y_pred != test[:, 0])  # their indices
    shown = misclassified[:MAX_IMAGES_SHOWN]
    n_columns = 12 if len(shown) > 24 else 6  # few images are drawn larger
    n_rows = max(1, math.ceil(len(shown) / n_columns))
    cell_height = 1.3 * FIGURE_WIDTH / n_columns  # a square image, and 30% more for its caption
    title_height = 0.6
    figure = Figure(figsize=(FIGURE_WIDTH, title_height + n_rows * cell_height), tight_layout=True)
    title = f"{len(misclassified)} of {len(test)} test images misclassified at K={k}"
    figure.suptitle(
        title + (f" (the first {len(shown)})" if len(shown) < len(misclassified) else "")
    )
    side = round(math.sqrt(test.shape[1] - 1))
    for cell, index in enumerate(shown, start=1):
        axes = figure.add_subplot(n_rows, n_columns, cell)
        axes.imshow(test[index, 1:].reshape(side, side), cmap="gray_r")  # high values are dark
        axes.set_title(f"{names[test[index, 0]]} as {names[y_pred[index]]}", size=8)
        axes.axis("off")
    return figure


# ---- The files and the command line ----


def find_data_files(args: argparse.Namespace) -> list[str]:
    """Return the paths of the training and the test file, or an empty list if there are none."""
    if args.train or args.test:
        if not (args.train and args.test):
            raise InputError("give both --train and --test, or neither")
        return [args.train, args.test]
    for directory in ("", os.path.dirname(os.path.abspath(__file__)), COURSE_DIRECTORY):
        paths = [os.path.join(directory, name) for name in ("zip.train", "zip.test")]
        paths = [path + ".gz" if is_only_compressed(path) else path for path in paths]
        if any(os.path.exists(path) for path in paths):
            return paths
    return []


def is_only_compressed(path: str) -> bool:
    return os.path.exists(path + ".gz") and not os.path.exists(path)


def load_data(args: argparse.Namespace) -> tuple[Array, Array, LabelNames, list[str]]:
    """Return the training rows, the test rows, the labels' names, and the notices to print."""
    paths = find_data_files(args)
    if extras:  # in the repository, which also reads other formats and has built-in digits
        train, test, names, notices = extras.load_data(paths, args)
    elif paths:
        train, test = read_rows(paths[0]), read_rows(paths[1])
        names = {label: f"{label:.15g}" for label in np.union1d(train[:, 0], test[:, 0])}
        notices = []
    else:
        raise InputError(
            "found no zip.train and zip.test: put them in the working directory, or see --help"
        )
    if train[:, 1:].size == 0 or test[:, 1:].size == 0:
        raise InputError("the training file or the test file is empty, or has only labels")
    if train.shape[1] != test.shape[1]:
        raise InputError(f"the files have {train.shape[1]} and {test.shape[1]} columns")
    # Floats overflow at 1e308, so 10^7 squared differences of values up to 1e150 still fit.
    # A comparison with NaN is False.
    if not all(-1e150 < rows.min() and rows.max() < 1e150 for rows in (train, test)):
        raise InputError("a value is NaN, or so large that a sum of squares could overflow")
    return train, test, names, [*notices, f"training data: {train.shape}, test data: {test.shape}"]


def save_figure(figure: Any, path: str) -> None:
    if extras:  # in the repository, which never leaves a partly written file
        extras.save_figure(figure, path)
        return
    try:
        figure.savefig(path)
    except ValueError as error:  # matplotlib has no format for the path's suffix
        raise InputError(f"cannot write {path}: {error}") from None


def create_parser() -> argparse.ArgumentParser:
    # The repository adds options for tables with named columns, such as --target and --drop.
    parser = (
        extras.create_parser(__doc__) if extras else argparse.ArgumentParser(description=__doc__)
    )
    add = parser.add_argument
    add("--train", metavar="FILE", help="training table, with the label first")
    add("--test", metavar="FILE", help="test table, with the label first")
    add("--digits", nargs="+", default=["2", "3"], help="labels to keep, or all (default: 2 3)")
    add("--max-k", type=int, default=10, metavar="K", help="largest K to try (default: 10)")
    add("--train-size", type=int, metavar="N", help="train on N random rows of those digits")
    add("--seed", type=int, default=42, help="seed of those random rows (default: 42)")
    add("--confusion", action="store_true", help="print the confusion matrix at the best K")
    add("--plot", metavar="FILE", help="plot accuracy against K (.png, .svg or .pdf)")
    add("--mistakes", metavar="FILE", help="plot the images misclassified at the best K")
    return parser


def run_lab(argv: Sequence[str] | None) -> None:
    args = create_parser().parse_args(argv)
    train, test, names, notices = load_data(args)
    digits = select_digits(args.digits, names, train)
    train, test = keep_digits(train, digits), keep_digits(test, digits)
    if args.train_size is not None:
        train = sample_stratified(train, args.train_size, args.seed)
    if not 1 <= args.max_k <= len(train):
        raise InputError(f"--max-k is {args.max_k}, but must be 1 to the {len(train)} rows")
    if len(test) == 0:
        raise InputError(f"no test row has one of the labels {' '.join(args.digits)}")
    if args.mistakes and not math.sqrt(test.shape[1] - 1).is_integer():
        raise InputError(f"--mistakes needs square images, not rows of {test.shape[1] - 1} values")
    if len(digits) < len(names):
        kept = f"{len(digits)} of the {len(names)} labels ({' '.join(args.digits)})"
        notices.append(f"kept {kept}; --digits all keeps them all")
    print("\n".join(notices), file=sys.stderr)  # after the checks, so that they hide no error

    predictions = classify_all(train, test, args.max_k)
    accuracies = [compute_accuracy(test[:, 0], y_pred) for y_pred in predictions]
    print("Nearest Neighbors:")
    for k, accuracy in enumerate(accuracies, start=1):
        print(f"K={k}, {accuracy:.3f}%")

    best_k = accuracies.index(max(accuracies)) + 1
    y_pred = predictions[best_k - 1]
    if args.confusion:
        print(f"\nConfusion matrix at K={best_k}:")
        print(format_confusion_matrix(test[:, 0], y_pred, digits, names))
    if (args.plot or args.mistakes) and not importlib.util.find_spec("matplotlib"):
        print("matplotlib is not installed; left out: the figures", file=sys.stderr)
        return
    if args.plot:
        save_figure(plot_accuracy(accuracies, args.digits), args.plot)
    if args.mistakes:
        save_figure(plot_misclassified(test, y_pred, names, best_k), args.mistakes)


def main(argv: Sequence[str] | None = None) -> int:
    """Return the exit status: 0, or 2 after a one-line error for bad input."""
    if extras:  # the same error handling as below, plus Ctrl-C and a closed pipe
        run_with_error_handling = extras.entry_point(run_lab)
        return run_with_error_handling(argv)
    try:
        run_lab(argv)
    except (InputError, OSError) as error:
        print("error:", error, file=sys.stderr)
        return 2
    return 0


# Optional: the same predictions, computed faster. `accelerate` compares the code above with stored
# checksums, and calls the original `classify_all` if you have edited it or what it calls.
with contextlib.suppress(ImportError):
    from fast.guard import accelerate
    from fast.neighbors import cs360

    classify_all = accelerate(classify_all, cs360.classify_all)

if __name__ == "__main__":
    sys.exit(main())
