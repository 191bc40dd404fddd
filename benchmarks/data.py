"""Load public data sets from the directory that the environment variable REAL_DATA names."""

from __future__ import annotations

import gzip
import os
import re
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import numpy as np

from main import Data
from model_selection import make_course_split
from tabular import data_files
from tabular.encoder import Encoder
from utils import Array, one_hot_encoding

ROOT = Path(__file__).resolve().parent.parent
REAL_DATA = Path(os.environ.get("REAL_DATA", ROOT / "real_data")).resolve()

ADULT_TRAIN = "tables/adult-train.csv"
ADULT_TEST = "tables/adult-test.csv"
USPS_TRAIN = "usps/zip.train.gz"
USPS_TEST = "usps/zip.test.gz"
DEBIAN_FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")


class MissingDataError(Exception):
    """A file is not in REAL_DATA. The benchmarks that need it are skipped."""


class FeatureSubset(Enum):
    ALL = auto()
    NUMERIC = auto()
    CATEGORICAL = auto()


class BlackboxPaths(NamedTuple):
    train: str
    test: str
    test_labels: str


class NistProblem(NamedTuple):
    X: Array
    y: Array
    certified_coefficients: Array  # the intercept is first


def find_data_path(relative_path: str) -> str:
    """Return the absolute path of an entry of REAL_DATA, or raise MissingDataError."""
    path = REAL_DATA / relative_path
    if not path.exists():
        raise MissingDataError(f"{relative_path} is not in REAL_DATA")
    return str(path)


def find_blackbox_paths(number: int) -> BlackboxPaths:
    prefix = f"blackbox/blackbox{number}"
    return BlackboxPaths(
        train=find_data_path(f"{prefix}_train.csv"),
        test=find_data_path(f"{prefix}_test.csv"),
        test_labels=find_data_path(f"{prefix}_example_predictions.csv"),
    )


def load_table(
    train_file: str,
    test_file: str | None = None,
    *,
    target: str | None = None,
    label_first: bool = False,
    subset: FeatureSubset = FeatureSubset.ALL,
) -> Data:
    """Load a tabular data set. Without `test_file`, 20% of the rows become the test set.

    Missing values are imputed and categorical features are one-hot encoded. Numeric features are
    not scaled.
    """
    train_path = find_data_path(train_file)
    test_path = None if test_file is None else find_data_path(test_file)
    table = data_files.load(train_path, test_path, None, label_first, data_files.Choices(target))
    if table.test_X is None or table.test_y is None:
        raw = _split_train_test(table.X, table.y)
    else:
        raw = Data(table.X, table.y, table.test_X, table.test_y)
    columns = []
    for index, feature in enumerate(table.features):
        feature_type = FeatureSubset.CATEGORICAL if feature.categories else FeatureSubset.NUMERIC
        if subset in (FeatureSubset.ALL, feature_type):
            columns.append(index)
    encoder = Encoder([table.features[index] for index in columns], raw.X[:, columns])
    return raw._replace(
        X=np.array(encoder.apply(raw.X[:, columns]), float, order="C"),
        test_X=np.array(encoder.apply(raw.test_X[:, columns]), float, order="C"),
    )


def load_categorical_titanic() -> Data:
    """Load titanic.tab, with status, age and sex one-hot encoded. It has three header lines."""
    cells = np.loadtxt(find_data_path("tables/titanic.tab"), str, delimiter="\t", skiprows=3)
    X = np.hstack([one_hot_encoding(column) for column in cells[:, :-1].T])
    y = (cells[:, -1] == "yes").astype(int)
    return _split_train_test(X, y)


def _split_train_test(X: Array, y: Array) -> Data:
    train_indices, test_indices = make_course_split(len(X), 0.2)
    return Data(X[train_indices], y[train_indices], X[test_indices], y[test_indices])


def load_usps() -> Data:
    return load_table(USPS_TRAIN, USPS_TEST, label_first=True)


def load_cifar() -> Data:
    """Load CS589's images: the first 16,000 for training and the last 4,000 for validation."""
    with np.load(find_data_path("cifar4.npz")) as archive:
        X = archive["train_x"] / 256
        y = archive["train_y"]
    return Data(X[:16000], y[:16000], X[16000:], y[16000:])


def load_fashion_mnist() -> Data:
    """Load Fashion-MNIST from its Debian package if that is installed, or else from REAL_DATA."""
    directory = DEBIAN_FASHION_MNIST
    if not directory.is_dir():
        directory = Path(find_data_path("fashion-mnist"))

    def read_idx(file_name: str, header_size: int) -> Array:
        content = gzip.decompress((directory / file_name).read_bytes())
        return np.frombuffer(content, np.uint8, offset=header_size)

    def read_images(prefix: str) -> Array:
        return read_idx(f"{prefix}-images-idx3-ubyte.gz", 16).reshape(-1, 784) / 255

    def read_labels(prefix: str) -> Array:
        return read_idx(f"{prefix}-labels-idx1-ubyte.gz", 8).astype(int)

    return Data(
        read_images("train"), read_labels("train"), read_images("t10k"), read_labels("t10k")
    )


def load_nist_problem(name: str) -> NistProblem:
    """Load a NIST regression problem. A single predictor is expanded to polynomial features."""
    path = find_data_path(f"nist/{name}.dat")
    coefficients = np.array(re.findall(r"^\s+B\d+\s+(\S+)", Path(path).read_text(), re.M), float)
    table = np.loadtxt(path, skiprows=60)
    X = table[:, 1:]
    if X.shape[1] == 1:
        X = X ** np.arange(1, len(coefficients))
    return NistProblem(X, table[:, 0], coefficients)
