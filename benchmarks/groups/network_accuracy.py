"""The accuracy of `NeuralNetwork` and `MLPClassifier`, with their defaults, on real tables."""

from __future__ import annotations

from functools import partial
from typing import Iterator

import numpy as np

from benchmarks.catalog import Source, load_available
from benchmarks.data import load_table
from benchmarks.peers import create_network_peer
from benchmarks.results import Check, Metric, Result
from model_selection import stratified_folds
from NeuralNetwork import NeuralNetwork

TARGETS = {  # by file; None lets the reader choose
    "adult-train.csv": None,
    "breast-cancer-wisconsin.data": None,
    "car.data": None,
    "credit-g.arff": None,
    "iris.data": None,
    "letter.csv": None,
    "loan_train.csv": None,
    "mnist_train_100.csv": "1",
    "pendigits.tra": None,
    "penguins.csv": "species",
    "pima-indians-diabetes.csv": None,
    "Smarket.csv": "Direction",
    "stroke.csv": None,
    "telco.csv": None,
    "titanic.csv": "Survived",
    "weatherAUS.csv": None,
    "wine.data": "1",
    "winequality-red.csv": None,
}
MAX_FIVE_FOLD_SAMPLES = 3000  # a larger table is scored on its first fold only


def benchmark_network_accuracy(include_slow: bool) -> Iterator[Result]:
    sources = [
        Source(name, partial(load_table, f"tables/{name}", target=target))
        for name, target in TARGETS.items()
    ]
    accuracies = []
    for source, dataset in load_available(sources):
        X = np.vstack([dataset.X, dataset.test_X])
        y = np.append(dataset.y, dataset.test_y)
        folds = stratified_folds(y)[: 5 if len(y) < MAX_FIVE_FOLD_SAMPLES else 1]
        own, peer = (
            np.mean(
                [model.fit(X[train], y[train]).score(X[test], y[test]) for train, test in folds]
            )
            for model in (NeuralNetwork(), create_network_peer())
        )
        accuracies.append((own, peer))
        yield Result(
            f"`NeuralNetwork`, {source.name}", Check(True, [Metric("accuracy", own, peer)])
        )
    if accuracies:
        own, peer = np.mean(accuracies, axis=0)
        yield Result("`NeuralNetwork`, mean", Check(own > peer, [Metric("accuracy", own, peer)]))
