"""CS589: decision trees, k-NN, linear classifiers and neural networks on the course's images."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from functools import partial
from typing import Iterator

import numpy as np
from sklearn.model_selection import cross_val_score

import run_me
from benchmarks import autograd_network
from benchmarks.checks import check_equal, check_objective
from benchmarks.comparisons import LINEAR_MODEL_NAMES, LOSSES, compare_classifiers
from benchmarks.data import find_data_path, load_cifar
from benchmarks.peer_models import create_knn_peer, create_linear_peer, create_tree_peer
from benchmarks.results import Check, Metric, Result
from benchmarks.subprocesses import measure_peak_memory
from benchmarks.timing import compare_times, measure_time
from decision_tree import DecisionTree
from k_nearest_neighbors import KNearestNeighbors
from linear_classifier import LinearClassifier, fit_together
from main import Data
from model_selection import Validation, cross_validate_grid, stratified_folds
from NN_one_layer import HIDDEN_SIZES, OneLayerNetwork
from utils import Array

TREE_TARGET_SPEEDUPS = {6: 8, 14: 5}  # by max_depth
TREE_ACCURACY_TOLERANCE = 0.015
KNN_SAMPLE_COUNT = 5000
MIN_LINEAR_ACCURACY = 0.58
MIN_NETWORK_ACCURACY = 0.61
TIMED_EPOCHS = 20
MAX_MEGABYTES = 2000


def _compare_tree(images: Data, max_depth: int) -> Result:
    return compare_classifiers(
        f"decision tree, depth {max_depth}",
        DecisionTree(max_depth),
        create_tree_peer(max_depth),
        images,
        TREE_TARGET_SPEEDUPS[max_depth],
        TREE_ACCURACY_TOLERANCE,
    )


def _compare_tree_grid(images: Data, include_slow: bool) -> Result:
    folds = stratified_folds(images.y)
    models = [DecisionTree(depth) for depth in run_me.DEPTHS]
    predict_grid = partial(run_me.fit_and_predict_grid, "tree", models)

    def cross_validate_peers() -> list[Array]:
        peers = (create_tree_peer(depth) for depth in run_me.DEPTHS)
        return [1 - cross_val_score(peer, images.X, images.y, cv=folds) for peer in peers]

    def check_errors(own: Validation, peer_errors: list[Array]) -> Check:
        difference = np.abs(np.mean(own.errors_by_split - peer_errors, axis=1)).max()
        tolerance = TREE_ACCURACY_TOLERANCE
        metric = Metric("largest difference in mean error", difference, maximum=tolerance)
        return Check(difference <= tolerance, [metric])

    return compare_times(
        "decision tree, five depths x five folds",
        partial(cross_validate_grid, predict_grid, images.X, images.y, folds),
        cross_validate_peers if include_slow else None,
        check_errors,
        target_speedup=15,
    )


def _compare_knn_grid(images: Data) -> Result:
    X = images.X[:KNN_SAMPLE_COUNT]
    y = images.y[:KNN_SAMPLE_COUNT]
    folds = stratified_folds(y)
    models = [KNearestNeighbors(k) for k in run_me.NEIGHBORS]
    predict_grid = partial(run_me.fit_and_predict_grid, "knn", models)

    def cross_validate_peers() -> list[Array]:
        peers = (create_knn_peer("l2", k) for k in run_me.NEIGHBORS)
        return [1 - cross_val_score(peer, X, y, cv=folds) for peer in peers]

    def check_errors(own: Validation, peer_errors: list[Array]) -> Check:
        return check_equal(np.round(own.errors_by_split, 9), np.round(peer_errors, 9))

    return compare_times(
        f"k-NN, five values of k x five folds, {KNN_SAMPLE_COUNT:,} samples",
        partial(cross_validate_grid, predict_grid, X, y, folds),
        cross_validate_peers,
        check_errors,
        target_speedup=5,
    )


def _compare_separate_fit(images: Data, grid_model: LinearClassifier) -> Result:
    """Time a separate fit of `grid_model`, which `fit_together` has fitted.

    The separate fit must reach the peer's objective, and `grid_model` that of the separate fit.
    """
    peer = measure_time(partial(create_linear_peer(grid_model).fit, images.X, images.y))
    own = measure_time(partial(LinearClassifier(**grid_model.get_params()).fit, images.X, images.y))
    check = check_objective(images, own.output, peer.output)
    if not check_objective(images, grid_model, own.output).passed:
        check = replace(check, passed=False, note="`fit_together` has a higher objective")
    return Result(
        f"{LINEAR_MODEL_NAMES[str(grid_model.loss)]}, alpha {grid_model.alpha:g}, separate fit",
        check,
        own.seconds,
        peer.seconds,
        target_speedup=3 if grid_model.alpha in (1e-4, 1e-2) else 2,
    )


def _benchmark_linear_grid(images: Data, include_slow: bool) -> Iterator[Result]:
    models = [LinearClassifier(loss, alpha) for loss in LOSSES for alpha in run_me.ALPHAS]
    own_seconds = measure_time(partial(fit_together, models, images.X, images.y)).seconds
    peer_seconds = None
    if include_slow:
        peer_seconds = 0.0
        for model in models:
            result = _compare_separate_fit(images, model)
            peer_seconds += result.peer_seconds or 0
            yield result
    accuracy = max(model.score(images.test_X, images.test_y) for model in models)
    metric = Metric("best accuracy", accuracy, format_spec=".3f", minimum=MIN_LINEAR_ACCURACY)
    check = Check(accuracy >= MIN_LINEAR_ACCURACY, [metric])
    yield Result("ten linear models", check, own_seconds, peer_seconds, target_speedup=25)


def _compare_network(images: Data, n_hidden: int) -> Result:
    """Train from the same initial parameters, and require updates that agree within 1%."""
    initial_parameters = autograd_network.initialize_parameters(n_hidden, images.X.shape[1])

    def train_own() -> list[Array]:
        model = OneLayerNetwork(n_hidden, TIMED_EPOCHS).fit(images.X, images.y)
        return autograd_network.get_parameters(model)

    def check_updates(own_parameters: list[Array], peer_parameters: list[Array]) -> Check:
        difference = max(
            float(np.linalg.norm(own - peer) / np.linalg.norm(peer - initial))
            for own, peer, initial in zip(own_parameters, peer_parameters, initial_parameters)
        )
        metric = Metric("relative difference of the updates", difference, format_spec=".0e")
        return Check(difference < 1e-2, [metric])

    return compare_times(
        f"network, {n_hidden} hidden units, {TIMED_EPOCHS} epochs, against autograd",
        train_own,
        partial(
            autograd_network.train_network, initial_parameters, images.X, images.y, TIMED_EPOCHS
        ),
        check_updates,
    )


def _evaluate_trained_networks(images: Data) -> Result:
    """Train for the default number of epochs. The best network must reach the minimum accuracy."""
    metrics = []
    for n_hidden in HIDDEN_SIZES:
        model = OneLayerNetwork(n_hidden).fit(images.X, images.y)
        accuracy = model.score(images.test_X, images.test_y)
        metrics.append(Metric(f"accuracy ({n_hidden} hidden units)", accuracy))
    best_accuracy = max(metric.own for metric in metrics)
    metrics.append(Metric("best", best_accuracy, minimum=MIN_NETWORK_ACCURACY))
    return Result("networks, 1000 epochs", Check(best_accuracy >= MIN_NETWORK_ACCURACY, metrics))


def _write_course_files(directory: str) -> None:
    """Write the .npy files that `run_me.py --data` reads."""
    with np.load(find_data_path("cifar4.npz")) as archive:
        X = archive["train_x"] / 256
        y = archive["train_y"]
        np.save(f"{directory}/data_test", archive["test_x"] / 256)
    np.save(f"{directory}/data_train", X)
    np.save(f"{directory}/train_labels", y)
    np.save(f"{directory}/data_train_knn", X[:KNN_SAMPLE_COUNT])
    np.save(f"{directory}/train_labels_knn", y[:KNN_SAMPLE_COUNT])


def _measure_script() -> Result:
    with tempfile.TemporaryDirectory() as directory:
        _write_course_files(directory)
        arguments = ["--data", directory, "--out", directory]
        code = f"import run_me; assert not run_me.main({arguments})"
        timing = measure_time(partial(measure_peak_memory, code))
    metric = Metric("peak memory in MB", timing.output, format_spec=".0f", maximum=MAX_MEGABYTES)
    return Result("`run_me.py all`", Check(timing.output < MAX_MEGABYTES, [metric]), timing.seconds)


def benchmark_cs589(include_slow: bool) -> Iterator[Result]:
    images = load_cifar()
    for max_depth in TREE_TARGET_SPEEDUPS:
        yield _compare_tree(images, max_depth)
    yield _compare_tree_grid(images, include_slow)
    yield _compare_knn_grid(images)
    yield from _benchmark_linear_grid(images, include_slow)
    for n_hidden in HIDDEN_SIZES:
        yield _compare_network(images, n_hidden)
    if include_slow:
        yield _evaluate_trained_networks(images)
        yield _measure_script()
