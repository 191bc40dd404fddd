"""The example data sets, from `course_data`."""

from __future__ import annotations

import importlib.util

import numpy as np

from model_selection import make_course_split
from tabular.dataset import Dataset, Feature, TableInfo
from toolkit.errors import InputError
from utils import Array


def load_arrays(name: str) -> tuple[Array, Array]:
    """Return X and y of the data set "Iris", "Digits" or "Diabetes"."""
    if importlib.util.find_spec("course_data") is None:
        raise InputError("the built-in example needs the course_data/ directory; see --help")
    import course_data

    loaders = {
        "Iris": course_data.load_iris,
        "Digits": course_data.load_digits,
        "Diabetes": course_data.load_diabetes,
    }
    return loaders[name]()


def load_digits(shuffle_seed: int | None, n_classes: int = 10) -> Dataset:
    """Return the 8x8 digits below `n_classes`, split 70/30; in file order if the seed is None."""
    X, y = load_arrays("Digits")
    X, y = X[y < n_classes], y[y < n_classes]
    if shuffle_seed is None:
        train, test = np.split(np.arange(len(X)), [len(X) * 7 // 10])
    else:
        train, test = make_course_split(len(X), seed=shuffle_seed)
    class_names = [str(digit) for digit in range(n_classes)]
    return Dataset(X[train], y[train], class_names, X[test], y[test])


def load_diabetes() -> Dataset:
    X, y = load_arrays("Diabetes")
    names = "age sex bmi bp s1 s2 s3 s4 s5 s6".split()
    return Dataset(
        X,
        y,
        classes=[],
        features=[Feature(name) for name in names],
        notices=["no --train given: using the built-in diabetes data (see --help)"],
        info=TableInfo("progression", [("numeric, used unchanged", names)]),
    )
