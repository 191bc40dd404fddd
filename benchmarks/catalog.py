"""The tabular data sets that several groups share."""

from __future__ import annotations

from functools import partial
from typing import Callable, Iterable, Iterator, NamedTuple

import numpy as np

from benchmarks import synthetic
from benchmarks.data import ADULT_TEST, ADULT_TRAIN, FeatureSubset, MissingDataError, load_table
from main import Data
from toolkit.terminal import print_notice
from utils import Scaler, compute_mean_and_std


class Source(NamedTuple):
    """A data set that is loaded on demand."""

    name: str
    load: Callable[[], Data]
    is_one_hot: bool = False  # whether X has one-hot columns, which are linearly dependent


TITANIC = Source(
    "Titanic, one-hot",
    partial(load_table, "tables/titanic.csv", target="Survived"),
    is_one_hot=True,
)
PENGUINS = Source(
    "penguins, one-hot",
    partial(load_table, "tables/penguins.csv", target="species"),
    is_one_hot=True,
)
PIMA = Source("Pima", partial(load_table, "tables/pima-indians-diabetes.csv"))
BREAST_CANCER = Source("breast cancer", partial(load_table, "tables/breast-cancer-wisconsin.data"))
RED_WINE = Source("red wine", partial(load_table, "tables/winequality-red.csv"))
PEN_DIGITS = Source(
    "pen digits", partial(load_table, "tables/pendigits.tra", "tables/pendigits.tes")
)
LETTERS = Source("letters", partial(load_table, "tables/letter.csv"))
ADULT_NUMERIC = Source(
    "Adult, six numeric features",
    partial(load_table, ADULT_TRAIN, ADULT_TEST, subset=FeatureSubset.NUMERIC),
)
ADULT = Source("Adult, one-hot", partial(load_table, ADULT_TRAIN), is_one_hot=True)

REAL_SOURCES = [
    TITANIC,
    PENGUINS,
    PIMA,
    BREAST_CANCER,
    RED_WINE,
    PEN_DIGITS,
    LETTERS,
    ADULT_NUMERIC,
    ADULT,
]
SYNTHETIC_SOURCES = [
    Source("50,000 x 10, -9999 in 40% of a feature", synthetic.make_sentinel_values),
    Source("50,000 x 10, two distant clusters", synthetic.make_two_distant_clusters),
    Source("50,000 x 10, one log-normal feature", synthetic.make_log_normal_feature),
    Source("50,000 x 10, skewed features of mixed scale", synthetic.make_skewed_features),
    Source("30,000 x 9, twelve distant clusters", partial(synthetic.make_distant_clusters, 12)),
    Source(
        "4,000 x 500, one-hot",
        partial(synthetic.make_one_hot, 4000, n_features=10, n_categories=50),
        is_one_hot=True,
    ),
]


def load_available(sources: Iterable[Source]) -> Iterator[tuple[Source, Data]]:
    """Yield each source with its data. A source whose files are missing is reported and skipped."""
    for source in sources:
        try:
            dataset = source.load()
        except MissingDataError as error:
            print_notice(f"skipped {source.name}: {error}")
        else:
            yield source, dataset


def standardize_features(dataset: Data) -> Data:
    """Standardize by winsorized statistics. The outliers themselves stay, for both sides."""
    scaler = Scaler().fit(dataset.X)
    extent = np.full(dataset.X.shape[1], np.inf)
    extent[scaler.outlier_columns_] = 5 * scaler.scale_[scaler.outlier_columns_]
    winsorized = np.clip(dataset.X, scaler.center_ - extent, scaler.center_ + extent)
    mean, std = compute_mean_and_std(winsorized)
    return dataset._replace(X=(dataset.X - mean) / std, test_X=(dataset.test_X - mean) / std)
