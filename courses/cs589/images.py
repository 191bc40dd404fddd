"""Loading CS589's images: from the handout's directory, from CIFAR-10, or the built-in digits."""

from __future__ import annotations

import argparse
import importlib.util
import os
from typing import NamedTuple

import numpy as np

from tabular.dataset import Dataset, encode_labels
from toolkit.command_line import ArgumentParser, parse_positive_int
from toolkit.errors import InputError, validating
from toolkit.input_files import read_npy
from toolkit.terminal import print_notice
from utils import Array, check_features, check_labels

DATA_DIRECTORIES = ("Data", os.path.join("..", "..", "Data"))


class Task(NamedTuple):
    name: str
    data: Dataset
    knn_data: Dataset  # the handout gives k-NN a smaller training set
    is_image_data: bool  # all values are from 0 to 1, as the handout's hyperparameters assume

    def describe(self) -> str:
        n_samples, n_features = self.data.X.shape
        n_classes = self.data.y.max() + 1
        return f"{self.name}: {n_samples} training rows, {n_features} features, {n_classes} classes"


def add_arguments(parser: ArgumentParser) -> argparse._MutuallyExclusiveGroup:
    """Add the options that both scripts have. Returns the group of alternative data sources."""
    sources = parser.add_mutually_exclusive_group()
    add = sources.add_argument
    add("--data", metavar="DIR", help="the handout's .npy files (default: Data or ../../Data)")
    add("--cifar10", metavar="FILE", help="cifar-10-binary.tar.gz, in place of those files")
    add = parser.add_argument
    add("--out", metavar="DIR", help="default: Predictions, or ../Predictions if run from Code/")
    epochs_help = "of the one-layer networks (default for images: 1000)"
    add("--epochs", type=parse_positive_int, metavar="N", help=epochs_help)
    add("--weights", metavar="FILE", help="plot the weights of the best network")
    parser.add_seed_argument("the folds and the initial weights")
    return sources


def load_task(args: argparse.Namespace, with_knn: bool) -> Task:
    """Load the data that `args` names. k-NN's files are read only `with_knn`."""
    directory = args.data or find_data_directory()
    if directory and not args.cifar10:
        return load_directory(directory, with_knn)
    if not importlib.util.find_spec("courses.cs589.other_images"):  # as in a hand-in
        if args.cifar10:
            raise InputError("--cifar10 is only in the full repository: use --data")
        raise InputError(
            f"found no {' or '.join(DATA_DIRECTORIES)}: name the directory with --data"
        )
    from courses.cs589 import other_images

    if args.cifar10:
        return Task("CIFAR-10", *other_images.load_cifar10(args.cifar10), is_image_data=True)
    digits = other_images.load_digits(args.seed)
    return Task("built-in digits 0 to 3", digits, digits, is_image_data=True)


def find_data_directory() -> str | None:
    """Return the first of DATA_DIRECTORIES that contains one of the handout's files."""
    names = ("data_train.npy", "data_train_knn.npy", "data_test.npy", "train_labels.npy")
    for directory in DATA_DIRECTORIES:
        if any(os.path.exists(os.path.join(directory, name)) for name in names):
            return directory
    return None


def read_arrays(directory: str | None, suffix: str = "") -> tuple[Array, Array, Array]:
    """Return train_x, train_y and test_x. The suffix "_knn" selects the smaller training set."""
    if directory is None:
        raise InputError(f"found no data_train{suffix}.npy in {' or '.join(DATA_DIRECTORIES)}")
    X, y = _read_training_set(directory, suffix)
    return X, y, _read_features(os.path.join(directory, "data_test.npy"), X.shape[1])


def _read_features(path: str, n_features: int | None) -> Array:
    array = read_npy(path)
    with validating(path):
        return check_features(array, n_features)


def _read_training_set(
    directory: str, suffix: str, n_features: int | None = None
) -> tuple[Array, Array]:
    X = _read_features(os.path.join(directory, f"data_train{suffix}.npy"), n_features)
    labels_path = os.path.join(directory, f"train_labels{suffix}.npy")
    labels = read_npy(labels_path)
    with validating(labels_path):
        return X, check_labels(labels, len(X))


def _downcast_if_exact(X: Array) -> Array:
    """Return X as float32 if that changes no value, which halves the memory of every fold."""
    with np.errstate(over="ignore"):
        downcast = X.astype(np.float32)
    return downcast if X.itemsize > 4 and np.array_equal(downcast, X) else X


def load_directory(directory: str, with_knn: bool) -> Task:
    X, y, test_X = read_arrays(directory)
    X = _downcast_if_exact(X)
    knn_X, knn_y = _read_training_set(directory, "_knn", X.shape[1]) if with_knn else (X, y)
    class_indices, class_names = encode_labels(np.concatenate([y, knn_y]))
    y, knn_y = np.split(class_indices, [len(y)])
    is_image_data = bool(X.min() >= 0 and X.max() <= 1)
    if not is_image_data:
        print_notice(
            f"{directory}: values are not all from 0 to 1, so the features will be standardised"
        )
    dataset = Dataset(X, y, class_names, test_X)
    name = os.path.basename(os.path.abspath(directory))
    return Task(name, dataset, dataset._replace(X=knn_X, y=knn_y), is_image_data)
