"""Every model against its scikit-learn peer, on nine real and six synthetic data sets."""

from __future__ import annotations

from collections import defaultdict
from typing import Iterator, NamedTuple

from benchmarks.catalog import (
    REAL_SOURCES,
    SYNTHETIC_SOURCES,
    Source,
    load_available,
    standardize_features,
)
from benchmarks.comparisons import (
    KNN_METRICS,
    LINEAR_MODEL_NAMES,
    compare_knn,
    compare_least_squares,
    compare_linear_classifier,
    compare_mlp,
    compare_network,
    compare_tree,
)
from benchmarks.results import Result
from benchmarks.timing import summarize_speedups
from main import Data
from multilayer_perceptron import MultilayerPerceptron

MAX_NETWORK_SAMPLES = 10_000  # on larger training sets, the neural networks require --slow
MIN_MEAN_SPEEDUP = 2


class ModelResult(NamedTuple):
    model_name: str
    result: Result


def _compare_models(source: Source, dataset: Data, include_slow: bool) -> Iterator[ModelResult]:
    """The linear classifiers, the MLP and their peers get standardized features, as SGD needs."""
    name = source.name
    standardized = standardize_features(dataset)
    for metric in KNN_METRICS:
        yield ModelResult(f"k-NN {metric}", compare_knn(name, dataset, metric))
    yield ModelResult("decision tree", compare_tree(name, dataset))
    for loss, model_name in LINEAR_MODEL_NAMES.items():
        yield ModelResult(model_name, compare_linear_classifier(name, standardized, loss))
    target_speedup = 0.5 if source.is_one_hot else 3
    result = compare_least_squares(name, dataset.X, dataset.y.astype(float), target_speedup)
    yield ModelResult("`fit_LinRegr`", result)
    if include_slow or len(dataset.X) <= MAX_NETWORK_SAMPLES:
        yield ModelResult("MLP", compare_mlp(name, standardized, MultilayerPerceptron()))
        yield ModelResult("`NeuralNetwork`", compare_network(name, dataset))


def benchmark_all_models(include_slow: bool) -> Iterator[Result]:
    results_by_model = defaultdict(list)
    for source, dataset in load_available(REAL_SOURCES + SYNTHETIC_SOURCES):
        for model_name, result in _compare_models(source, dataset, include_slow):
            results_by_model[model_name].append(result)
            yield result
    all_results = []
    for model_name, results in results_by_model.items():
        all_results += results
        yield summarize_speedups(model_name, results)
    yield summarize_speedups("all models", all_results, minimum=MIN_MEAN_SPEEDUP)
