"""CS589: select a tree, a k-NN, a linear model and a network by validation, and predict.

With --train, it selects an ensemble of those families on your own table. `regression` does so for a
continuous target.
"""

# Start at `make_grid`, which has the handout's hyperparameters, and go on to `run_experiment`.
# A family is one kind of model, such as decision trees. Its grid has a candidate model for each
# value of the hyperparameters, such as a tree for each maximum depth.

from __future__ import annotations

import argparse
import sys
import time
from typing import Callable, Mapping, Sequence, cast

import numpy as np

import NN_one_layer
from courses.cs589 import images, result_files
from courses.cs589.images import Task
from courses.cs589.results import ExperimentResult, make_summary
from decision_tree import DecisionTree
from k_nearest_neighbors import KNearestNeighbors
from linear_classifier import LinearClassifier, fit_together
from model_selection import (
    cross_validate_grid,
    differ_only_in,
    fit_and_predict_each,
    stratified_folds,
)
from NeuralNetwork import NeuralNetwork
from tabular.dataset import Dataset
from toolkit.blocks import print_blocks
from toolkit.command_line import ArgumentParser, entry_point
from toolkit.errors import InputError
from toolkit.terminal import add_progress_bar, format_list, print_notice
from utils import Array, Classifier

try:  # optional: CSV files, as well as the handout's images
    from courses.cs589 import table_options
except ImportError:
    table_options = None  # type: ignore[assignment]

FAMILIES = ("tree", "knn", "linear", "nn")
DEPTHS = (3, 6, 9, 12, 14)
NEIGHBORS = (3, 5, 7, 9, 11)
ALPHAS = (1e-6, 1e-4, 1e-2, 1, 10)
DEEP_LAYERS = (128, 64, 32)  # the family "deep": the hidden layers' sizes for question 6


def read_image_data() -> tuple[Array, Array, Array]:
    """Return train_x, train_y and test_x from the handout's Data directory."""
    return images.read_arrays(images.find_data_directory())


def read_image_data_knn() -> tuple[Array, Array, Array]:
    """Return the smaller train_x and train_y for nearest neighbours, and test_x."""
    return images.read_arrays(images.find_data_directory(), "_knn")


def make_grid(
    family: str,
    n_samples: int,
    is_image_data: bool,
    epochs: int | None,
    seed: int,
    use_autograd: bool = False,
) -> Mapping[str, Classifier]:
    """Return a family's untrained candidates by name. A fold trains on `n_samples`."""
    if family == "tree":
        return {f"depth {depth}": DecisionTree(depth) for depth in DEPTHS}
    if family == "knn":
        skipped = [k for k in NEIGHBORS if k > n_samples]
        if skipped:
            reason = f"a fold trains on only {n_samples} rows"
            print_notice(f"skipped k = {format_list(skipped)}: {reason}")
        return {f"k = {k}": KNearestNeighbors(k) for k in NEIGHBORS if k <= n_samples}
    if family == "linear":
        return {
            f"{loss}, alpha = {alpha:g}": LinearClassifier(loss, alpha)
            for loss in ("hinge", "logistic")
            for alpha in ALPHAS
        }
    if family == "nn":
        return NN_one_layer.make_networks(is_image_data, epochs, seed, use_autograd)
    layer_sizes = "-".join(str(size) for size in DEEP_LAYERS)  # the family "deep"
    return {f"{layer_sizes} relu": NeuralNetwork(DEEP_LAYERS, "relu", seed=seed)}


def run_experiment(
    family: str, models: Mapping[str, Classifier], data: Dataset, standardized: bool, seed: int
) -> ExperimentResult:
    """Answer question 2b, 3b or 4. The test set is not used to select the model."""

    def fit_and_predict(X: Array, y: Array, queries: Array) -> Array:
        X, queries = data.preprocess(X, queries, standardized)  # if so, by X's statistics alone
        return fit_and_predict_grid(family, list(models.values()), X, y, queries)

    # 1. Cross-validate: each candidate trains on four folds and predicts the fifth, five times.
    start = time.perf_counter()
    folds = stratified_folds(data.y, 5, seed)
    run_fold = add_progress_bar(f"{family}, 5 folds", fit_and_predict, call_count=5)
    validation = cross_validate_grid(run_fold, data.X, data.y, folds)
    seconds = {"validation": time.perf_counter() - start}

    # 2. Choose the candidate with the lowest error. In a tie, argmin takes the first.
    best_name = list(models)[validation.errors.argmin()]

    # 3. Refit it on the full training set.
    start = time.perf_counter()
    X, test_X = data.preprocess(data.X, data.queries, standardized)
    best_model = models[best_name].fit(X, data.y)
    seconds[best_name] = time.perf_counter() - start

    # 4. Predict the test set, if there is one.
    predictions = best_model.predict(test_X) if len(test_X) else None
    return ExperimentResult(family, models, data, validation, best_name, predictions, seconds)


def run_experiments(
    task: Task, families: Sequence[str], epochs: int | None, seed: int, use_autograd: bool = False
) -> list[ExperimentResult]:
    """Run each family's experiment, and print its table of errors."""
    results = []
    for family in families:
        data = task.knn_data if family == "knn" else task.data
        n_samples = len(data.X) * 4 // 5  # in four of the five folds
        models = make_grid(family, n_samples, task.is_image_data, epochs, seed, use_autograd)
        if family in ("nn", "deep"):
            networks = cast(Mapping[str, NN_one_layer.Network], models)  # only for the type checker
            result = NN_one_layer.run_experiment(family, networks, data, seed)
        else:
            # Distances and the L2 penalty depend on each feature's scale; a tree's splits do not.
            # Pixels already have a common scale, 0 to 1.
            standardized = family != "tree" and not task.is_image_data
            result = run_experiment(family, models, data, standardized, seed)
        print_blocks(result.make_section())
        results.append(result)
    return results


# ---- Fitting a grid. Each function returns its models' predictions: (n_models, n_queries) ----


def fit_and_predict_trees(trees: list[DecisionTree], X: Array, y: Array, queries: Array) -> Array:
    """Fit only the deepest tree. Splits ignore max_depth, so its top levels are the others."""
    if not differ_only_in("max_depth", trees):
        return fit_and_predict_each(trees, X, y, queries)
    deepest = max(trees, key=lambda tree: tree.max_depth or np.inf)  # None means no limit
    depths = [tree.max_depth for tree in trees]
    return deepest.fit(X, y).predict_each_depth(queries, depths)


def fit_and_predict_knn(
    models: list[KNearestNeighbors], X: Array, y: Array, queries: Array
) -> Array:
    """Search only for the largest k: the 3 nearest neighbours are the first 3 of the 11 nearest."""
    if not differ_only_in("n_neighbors", models):
        return fit_and_predict_each(models, X, y, queries)
    largest_k_model = max(models, key=lambda model: model.n_neighbors)
    k_values = [model.n_neighbors for model in models]
    return largest_k_model.fit(X, y).predict_each_k(queries, k_values)


def fit_and_predict_linear(
    models: list[LinearClassifier], X: Array, y: Array, queries: Array
) -> Array:
    """Fit the models together: one matrix product with X gives the scores of all of them."""
    fit_together(models, X, y)
    return np.array([model.predict(queries) for model in models])


def fit_and_predict_grid(
    family: str, models: Sequence[Classifier], X: Array, y: Array, queries: Array
) -> Array:
    """Call the family's function above. Any other family's models are fitted one by one."""
    functions: dict[str, Callable[..., Array]] = {
        "tree": fit_and_predict_trees,
        "knn": fit_and_predict_knn,
        "linear": fit_and_predict_linear,
    }
    fit_and_predict = functions.get(family, fit_and_predict_each)
    return fit_and_predict(models, X, y, queries)


# ---- The command line ----


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = ArgumentParser(__doc__)
    choices = [*FAMILIES, "all", "regression"]
    parser.add_argument("family", nargs="?", default="all", choices=choices)
    parser.add_argument("--deep", action="store_true", help="add a network with 3 hidden layers")
    parser.add_argument("--report", metavar="FILE.pdf", help="write the tables and figures")
    if table_options:
        table_options.add_arguments(parser)  # those of `images`, and --train, --test, ...
        table_options.add_comparison_arguments(parser)
    else:
        images.add_arguments(parser)  # --data, --out, --epochs, --seed, ...
        parser.add_argument("--train", help=argparse.SUPPRESS)  # hidden; `main` rejects it
    return parser.parse_args(argv)


@entry_point  # turns bad input into one line on stderr
def main(argv: Sequence[str] | None = None) -> None:
    args = parse_arguments(argv)
    families = [args.family] if args.family in FAMILIES else list(FAMILIES)
    if args.deep:
        families.append("deep")
    if table_options and table_options.is_comparison_requested(args):  # by --train or `regression`
        from mlkit.cli.run import compare_models  # imported late, as the images do not need it

        compare_models(args, families, make_grid)
        return
    if args.train or args.family == "regression":
        raise InputError("--train and regression need the repository's mlkit/ and tabular/")

    data_loader = table_options or images
    task = data_loader.load_task(args, with_knn="knn" in families)
    output_files = result_files.prepare_family_files(args, task, families)  # fails if unwritable
    print(task.describe())
    results = run_experiments(task, families, args.epochs, args.seed)
    summary = make_summary(results)  # compares the families' best models
    print_blocks(summary)
    output_files.write(results, summary)  # a Kaggle file for each family, and best.csv


if __name__ == "__main__":
    sys.exit(main())
