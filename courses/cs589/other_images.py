"""Alternatives to the handout's files: the built-in digits, and CIFAR-10's archive."""

from __future__ import annotations

import os
import tarfile
import zlib

import numpy as np

from courses import builtin_data
from tabular.dataset import Dataset
from toolkit.errors import InputError
from utils import Array

CIFAR_CLASSES = (9, 0, 8, 1)  # CIFAR-10's labels for the course's truck, plane, boat and car
CIFAR_RECORD_SIZE = 3073  # bytes: a label, then 32 x 32 values of red, of green and of blue
KNN_SAMPLE_COUNT = 5000


def load_digits(seed: int) -> Dataset:
    """Return the digits 0 to 3, scaled to the range 0 to 1."""
    digits = builtin_data.load_digits(seed, n_classes=4)
    notices = ["no Data directory found: using four of the built-in digits (see --help)"]
    return digits._replace(X=digits.X / 16, test_X=digits.queries / 16, notices=notices)


def load_cifar10(path: str) -> tuple[Dataset, Dataset]:
    """Return the course's four classes in the archive's order, and k-NN's subset of them."""
    train_names = [f"data_batch_{number}.bin" for number in range(1, 6)]
    test_name = "test_batch.bin"
    batches = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = os.path.basename(member.name)
                file = archive.extractfile(member) if member.isfile() else None
                if file and name in (*train_names, test_name):
                    records = np.frombuffer(file.read(), np.uint8).reshape(-1, CIFAR_RECORD_SIZE)
                    batches[name] = records[np.isin(records[:, 0], CIFAR_CLASSES)]
        train_records = np.concatenate([batches[name] for name in train_names])
        test_records = batches[test_name]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (tarfile.TarError, EOFError, zlib.error, KeyError, ValueError):
        message = f"{path} is not a complete cifar-10-binary.tar.gz (the binary version)"
        raise InputError(message) from None

    X, y = _decode_records(train_records)
    dataset = Dataset(X, y, list("0123"), *_decode_records(test_records))
    knn_dataset = dataset._replace(X=X[:KNN_SAMPLE_COUNT], y=y[:KNN_SAMPLE_COUNT])
    return dataset, knn_dataset


def _decode_records(records: Array) -> tuple[Array, Array]:
    """Return the images in the course's 32 x 32 x 3 order and scale, and the course's labels."""
    images = records[:, 1:].reshape(-1, 3, 1024).transpose(0, 2, 1).reshape(-1, 3072)
    return images / np.float32(256), (records[:, :1] == CIFAR_CLASSES).argmax(axis=1)
