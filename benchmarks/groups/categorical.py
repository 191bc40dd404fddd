"""k-NN on categorical features, where many training samples tie at the k-th distance."""

from __future__ import annotations

from functools import partial
from typing import Iterator

from benchmarks.catalog import Source, load_available
from benchmarks.comparisons import KNN_METRICS, compare_knn
from benchmarks.data import ADULT_TRAIN, FeatureSubset, load_categorical_titanic, load_table
from benchmarks.results import Result
from benchmarks.synthetic import make_binary, make_one_hot

SOURCES = [
    Source("car evaluation", partial(load_table, "tables/car.data"), is_one_hot=True),
    Source(
        "loans, categorical features",
        partial(load_table, "tables/loan_train.csv", subset=FeatureSubset.CATEGORICAL),
        is_one_hot=True,
    ),
    Source(
        "Adult, categorical features",
        partial(load_table, ADULT_TRAIN, subset=FeatureSubset.CATEGORICAL),
        is_one_hot=True,
    ),
    Source("Titanic, three categorical features", load_categorical_titanic, is_one_hot=True),
    Source("1,000 x 1, binary", partial(make_binary, 1000, n_features=1)),
    Source("50,000 x 8, binary", partial(make_binary, 50_000, n_features=8)),
    Source(
        "20,000 x 30, six features of five categories",
        partial(make_one_hot, 20_000, n_features=6, n_categories=5),
        is_one_hot=True,
    ),
]


def benchmark_categorical_knn(include_slow: bool) -> Iterator[Result]:
    for source, dataset in load_available(SOURCES):
        for metric in KNN_METRICS:
            yield compare_knn(source.name, dataset, metric, target_speedup=1)
