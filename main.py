"""B551: compare k-NN and the multilayer perceptron with scikit-learn's, on Iris and Digits.

Writes knn_iris_results.html, knn_digits_results.html and the same two for mlp.
"""

# This driver uses only the skeleton's interface: the two constructors, `fit` and `predict`. It
# imports nothing from utils.py, so your own three files work in place of ours.

from __future__ import annotations

import importlib
import itertools
import math
import os
import sys
import time
from typing import TYPE_CHECKING, Any, Callable, Mapping, NamedTuple, Sequence

import numpy as np

import course_data
from courses import b551
from toolkit.command_line import ArgumentParser, entry_point
from toolkit.output_files import check_output_paths, make_directory, write_file
from toolkit.terminal import check_optional_package, print_notice, print_progress

try:  # optional: like Python's `map`, but on all the cores
    from fast.processes import process_map
except ImportError:
    process_map = map  # type: ignore[assignment]

if TYPE_CHECKING:
    from sklearn.neural_network import MLPClassifier

    from courses.b551 import Model

Hyperparameters = Mapping[str, Any]  # a constructor's arguments, by name


class Data(NamedTuple):
    """The training rows and labels, and the test rows and labels."""

    X: np.ndarray
    y: np.ndarray
    test_X: np.ndarray
    test_y: np.ndarray


class Part(NamedTuple):
    """One half of the assignment."""

    name: str  # on the command line and in file names
    title: str
    module_name: str
    class_name: str
    create_peer: Callable[[Hyperparameters], Model]  # scikit-learn's equivalent model
    grid: Mapping[str, Sequence[object]]  # the values to try for each hyperparameter

    def list_combinations(self) -> list[Hyperparameters]:
        """Return every combination of the grid's values."""
        return [dict(zip(self.grid, values)) for values in itertools.product(*self.grid.values())]


def create_sklearn_knn(hyperparameters: Hyperparameters) -> Model:
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(algorithm="brute", **hyperparameters)


def create_sklearn_mlp(hyperparameters: Hyperparameters) -> MLPClassifier:
    from sklearn.neural_network import MLPClassifier

    return MLPClassifier(
        hidden_layer_sizes=(hyperparameters["n_hidden"],),
        activation=hyperparameters["hidden_activation"].replace("sigmoid", "logistic"),
        max_iter=hyperparameters["n_iterations"],
        learning_rate_init=hyperparameters["learning_rate"],
        solver="sgd",
        alpha=0,  # no L2 regularisation, as the handout's model has none
        batch_size=105,  # as in the course's driver: all of Iris's training rows, part of Digits'
        shuffle=False,
        random_state=42,
    )


KNN_GRID: dict[str, Sequence[object]] = {
    "n_neighbors": (3, 5, 7, 9, 11),
    "weights": ("uniform", "distance"),
    "metric": ("l1", "l2"),
}
MLP_GRID: dict[str, Sequence[object]] = {
    "n_hidden": (8, 16, 32),
    "hidden_activation": ("identity", "sigmoid", "tanh", "relu"),
    "n_iterations": (500, 1000, 2000),
    "learning_rate": (0.1, 0.01, 0.001),
}
KNN = Part(
    "knn",
    "K-Nearest Neighbors",
    "k_nearest_neighbors",
    "KNearestNeighbors",
    create_sklearn_knn,
    KNN_GRID,
)
MLP = Part(
    "mlp",
    "Multilayer Perceptron",
    "multilayer_perceptron",
    "MultilayerPerceptron",
    create_sklearn_mlp,
    MLP_GRID,
)
DATASETS = ("Iris", "Digits")


def prepare_data(name: str, seed: int = 42) -> Data:
    """Return Iris or Digits, split 70/30 and standardised by the training rows' statistics."""
    X, y = course_data.load_iris() if name == "Iris" else course_data.load_digits()
    shuffled = np.random.RandomState(seed).permutation(len(X))
    test, train = np.split(shuffled, [math.ceil(0.3 * len(X))])
    std = X[train].std(axis=0)
    std[std == 0] = np.inf  # a pixel that is constant in training becomes 0 in every row
    X = (X - X[train].mean(axis=0)) / std
    return Data(X[train], y[train], X[test], y[test])


def measure_accuracy(model: Model, data: Data) -> float:
    """Train the model, and return its accuracy on the test rows."""
    # Copies, so that a model that changes its arguments cannot affect the next one.
    with b551.ignore_convergence_warnings():  # scikit-learn warns whenever max_iter is reached
        model.fit(data.X.copy(), data.y.copy())
    predictions = np.ravel(model.predict(data.test_X.copy()))  # it may be a list or a column
    if len(predictions) != len(data.test_y):
        raise ValueError(f"predict returned {len(predictions)} values for {len(data.test_y)} rows")
    return float(np.mean(predictions == data.test_y))


def evaluate_grid(part: Part, dataset_name: str, data: Data, with_peer: bool) -> b551.GridResults:
    """Train and test a model for each combination of the grid, with a progress bar."""
    model_class = getattr(importlib.import_module(part.module_name), part.class_name)
    combinations = part.list_combinations()
    # The models are created first, so that importing scikit-learn is not part of its time.
    models = {}
    if with_peer:
        models[b551.PEER_MODEL] = [part.create_peer(combination) for combination in combinations]
    models[b551.OWN_MODEL] = [model_class(**combination) for combination in combinations]
    label = f"- {dataset_name} Dataset Progress:"
    n_completed = 0
    accuracies = {}
    seconds = {}
    for implementation in models:  # one after the other, so each has the machine to itself
        map_function = process_map if implementation == b551.OWN_MODEL else map
        start = time.perf_counter()
        scores = []
        for score in map_function(
            lambda model: measure_accuracy(model, data), models[implementation]
        ):
            scores.append(score)
            n_completed += 1
            print_progress(label, n_completed, len(models) * len(combinations), sys.stdout)
        accuracies[implementation] = np.array(scores)
        seconds[implementation] = time.perf_counter() - start
    return b551.GridResults(combinations, accuracies, seconds)


def run_parts(parts: Sequence[Part], output_directory: str, seed: int, use_sklearn: bool) -> None:
    """Print the handout's transcript, and write a page for each part and data set."""
    paths = {
        (part.name, name): os.path.join(
            output_directory, f"{part.name}_{name.lower()}_results.html"
        )
        for part in parts
        for name in DATASETS
    }
    datasets = {name: prepare_data(name, seed) for name in DATASETS}
    make_directory(output_directory)
    check_output_paths(paths.values())  # fail now, not after training
    with_peer = use_sklearn and check_optional_package("sklearn", "the Sklearn rows")

    print("Loading the Iris and Digits Datasets...")
    print("Splitting the Datasets into Train and Test Sets...")
    print("Standardizing the Train and Test Datasets...")
    notices = []
    for part in parts:
        print(f"Testing {part.title} Classification...")
        results = {name: evaluate_grid(part, name, datasets[name], with_peer) for name in DATASETS}
        print(f"Exporting {part.name.upper()} Results to HTML Files...")
        for name, data in datasets.items():
            title = f"{part.title} on {name}"
            path = paths[part.name, name]
            write_file(
                path, b551.format_results_page(title, results[name], len(data.X), len(data.test_X))
            )
            notices.append(
                f"wrote {os.path.normpath(path)}: mean accuracy {results[name].format_means()}"
            )
        print(f"Done Testing {part.title} Classification!")
    print("Program Finished! Exiting the Program...")
    print_notice("\n".join(notices))


@entry_point  # turns bad input into one line on stderr
def main(argv: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(__doc__)
    parser.add_argument("part", nargs="?", default="all", choices=["knn", "mlp", "all"])
    parser.add_argument("--solution", metavar="DIR", help="run the B551 files in DIR, not ours")
    parser.add_argument("--no-sklearn", action="store_true", help="leave scikit-learn's rows out")
    parser.add_argument("--out", metavar="DIR", default=".", help="directory for the HTML files")
    parser.add_seed_argument("the split")
    args = parser.parse_args(argv)
    parts = [part for part in (KNN, MLP) if args.part in (part.name, "all")]
    with b551.import_from(args.solution, ["utils", *(part.module_name for part in parts)]):
        run_parts(parts, args.out, args.seed, use_sklearn=not args.no_sklearn)


if __name__ == "__main__":
    sys.exit(main())
