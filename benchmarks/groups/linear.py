"""Linear classifiers: CS589's grid on the real tabular data sets, then high-dimensional data."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Iterator

from benchmarks.catalog import REAL_SOURCES, standardize_features
from benchmarks.checks import check_objective
from benchmarks.comparisons import LOSSES, compare_linear_classifier
from benchmarks.data import load_cifar, load_fashion_mnist, load_usps
from benchmarks.peer_models import create_linear_peer
from benchmarks.results import Check, Metric, Result
from benchmarks.synthetic import make_high_cardinality
from benchmarks.timing import compare_times, summarize_speedups
from linear_classifier import LinearClassifier, fit_together
from main import Data
from run_me import ALPHAS

if TYPE_CHECKING:
    from benchmarks.protocols import LinearEstimator

GRID_TARGET_SPEEDUP = 3


def _compare_grid(name: str, dataset: Data) -> Result:
    """Time one `fit_together` call for the grid against a separate SGD fit for each model."""
    models = [LinearClassifier(loss, alpha) for loss in LOSSES for alpha in ALPHAS]

    def fit_peers() -> list[LinearEstimator]:
        return [create_linear_peer(model).fit(dataset.X, dataset.y) for model in models]

    def check_objectives(_: None, peers: list[LinearEstimator]) -> Check:
        passed = [check_objective(dataset, own, peer).passed for own, peer in zip(models, peers)]
        metric = Metric("objectives accepted", sum(passed), format_spec="d", minimum=len(models))
        return Check(all(passed), [metric])

    fit_own = partial(fit_together, models, dataset.X, dataset.y)
    return compare_times(
        f"ten models, {name}", fit_own, fit_peers, check_objectives, GRID_TARGET_SPEEDUP
    )


def benchmark_linear_models(include_slow: bool) -> Iterator[Result]:
    grid_results = []
    for source in REAL_SOURCES:
        result = _compare_grid(source.name, standardize_features(source.load()))
        grid_results.append(result)
        yield result
    yield summarize_speedups("ten models", grid_results, target=GRID_TARGET_SPEEDUP)

    for n_train in (2400, 9600):
        dataset = make_high_cardinality(n_train)
        name = f"{n_train:,} samples, 1,000 categories, 30 classes"
        for loss in LOSSES:
            yield compare_linear_classifier(name, dataset, loss, target_speedup=1)

    dataset = load_usps()
    for loss in LOSSES:
        yield compare_linear_classifier("USPS", dataset, loss)

    dataset = load_fashion_mnist()
    yield compare_linear_classifier("Fashion-MNIST", dataset, "hinge", target_speedup=1.5)
    yield compare_linear_classifier("Fashion-MNIST", dataset, "logistic", target_speedup=3)

    dataset = load_cifar()
    for loss in LOSSES:
        yield compare_linear_classifier("CS589's images", dataset, loss, target_speedup=3)
