"""Inputs and hyperparameters that favor compiled code, mostly because of numpy's call overhead."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Iterator, NamedTuple

import numpy as np

from benchmarks import catalog
from benchmarks.checks import check_accuracy
from benchmarks.comparisons import (
    KNN_METRICS,
    LOSSES,
    compare_knn,
    compare_least_squares,
    compare_linear_classifier,
    compare_tree,
)
from benchmarks.peer_models import (
    create_knn_peer,
    create_linear_peer,
    create_mlp_peer,
    create_tree_peer,
)
from benchmarks.peers import create_network_peer
from benchmarks.results import Result
from benchmarks.synthetic import make_blobs, make_distant_clusters
from benchmarks.timing import compare_times
from decision_tree import DecisionTree
from k_nearest_neighbors import KNearestNeighbors
from linear_classifier import LinearClassifier
from main import Data
from multilayer_perceptron import MultilayerPerceptron
from NeuralNetwork import NeuralNetwork

if TYPE_CHECKING:
    from benchmarks.protocols import Estimator

LARGE_ALPHAS = (1, 10)


class ModelPair(NamedTuple):
    name: str
    own: Estimator
    peer: Estimator


def _benchmark_knn(single_query: Data) -> Iterator[Result]:
    low_dimensional = make_blobs(100_000, n_features=3, n_classes=3, n_test=10_000)
    for metric in KNN_METRICS:
        for n_features in (4, 6, 8):
            dataset = make_blobs(20_000, n_features, n_classes=3, n_test=5000)
            yield compare_knn(f"20,000 x {n_features}", dataset, metric)
        yield compare_knn("k=100, 100,000 x 3", low_dimensional, metric, n_neighbors=100)
        yield compare_knn("fit and one query, 100,000 x 20", single_query, metric)
        for n_clusters in (4, 20, 60):
            dataset = make_distant_clusters(n_clusters)
            yield compare_knn(f"30,000 x 9, {n_clusters} distant clusters", dataset, metric)


def _benchmark_small_inputs() -> Iterator[Result]:
    for n_train in (100, 400):
        dataset = make_blobs(n_train, n_features=8, n_classes=3, n_test=100)
        yield compare_tree(f"{n_train} x 8", dataset)
    for loss in LOSSES:
        dataset = make_blobs(100, n_features=8, n_classes=3, n_test=100)
        yield compare_linear_classifier("100 x 8", dataset, loss)


def _benchmark_large_alpha_on_blobs(large: Data) -> Iterator[Result]:
    multiclass = make_blobs(12_570, n_features=64, n_classes=10, n_test=99)
    for alpha in LARGE_ALPHAS:
        yield compare_linear_classifier(f"alpha {alpha}, 100,000 x 20", large, "hinge", alpha)
        yield compare_linear_classifier(f"alpha {alpha}, 12,570 x 64", multiclass, "hinge", alpha)


def _benchmark_prediction_latency(single_query: Data) -> Iterator[Result]:
    """Time `predict` on one sample, for models fitted on the first 20,000 training samples."""
    mlp = MultilayerPerceptron(n_iterations=50)
    svm = LinearClassifier()
    pairs = [
        ModelPair("k-NN l2", KNearestNeighbors(), create_knn_peer("l2")),
        ModelPair("k-NN l1", KNearestNeighbors(metric="l1"), create_knn_peer("l1")),
        ModelPair("MLP", mlp, create_mlp_peer(mlp, len(single_query.X))),
        ModelPair("`NeuralNetwork`", NeuralNetwork(epochs=3), create_network_peer()),
        ModelPair("decision tree", DecisionTree(), create_tree_peer()),
        ModelPair("linear SVM", svm, create_linear_peer(svm)),
    ]
    X = single_query.X[:20_000]
    y = single_query.y[:20_000]
    for pair in pairs:
        yield compare_times(
            f"{pair.name}, prediction latency",
            partial(pair.own.fit(X, y).predict, single_query.test_X),
            partial(pair.peer.fit(X, y).predict, single_query.test_X),
            partial(check_accuracy, single_query.test_y),
        )


def _benchmark_rank_deficient_regression(large: Data) -> Iterator[Result]:
    X = np.column_stack([large.X, large.X[:, 0] + large.X[:, 1]])
    name = "100,000 x 21, a linearly dependent feature"
    yield compare_least_squares(name, X, large.y.astype(float), target_speedup=0.5)
    wide = make_blobs(100, n_features=500, n_classes=2, n_test=0)
    yield compare_least_squares("100 x 500", wide.X, wide.y.astype(float), target_speedup=0.5)


def _benchmark_large_alpha_on_real_data() -> Iterator[Result]:
    sources = [
        catalog.TITANIC,
        catalog.RED_WINE,
        catalog.PEN_DIGITS,
        catalog.LETTERS,
        catalog.ADULT,
    ]
    for source in sources:
        dataset = catalog.standardize_features(source.load())
        for alpha in LARGE_ALPHAS:
            yield compare_linear_classifier(
                f"alpha {alpha}, {source.name}", dataset, "hinge", alpha
            )


def benchmark_edge_cases(include_slow: bool) -> Iterator[Result]:
    large = make_blobs(100_000, n_features=20, n_classes=2, n_test=2000)
    single_query = large._replace(test_X=large.test_X[:1], test_y=large.test_y[:1])
    yield from _benchmark_knn(single_query)
    yield from _benchmark_small_inputs()
    yield from _benchmark_large_alpha_on_blobs(large)
    yield from _benchmark_prediction_latency(single_query)
    yield from _benchmark_rank_deficient_regression(large)
    yield from _benchmark_large_alpha_on_real_data()
