"""Print the accuracy of your two models, on rows that they were not trained on."""

from pathlib import Path

import numpy as np

from k_nearest_neighbors import KNearestNeighbors
from multilayer_perceptron import MultilayerPerceptron

for name in ("iris", "digits"):
    table = np.loadtxt(Path(__file__).with_name(f"{name}.csv"), delimiter=",")
    np.random.RandomState(42).shuffle(table)
    X = table[:, :-1]
    y = table[:, -1].astype(int)
    n_train = len(table) * 7 // 10
    X = (X - X[:n_train].mean(axis=0)) / (X[:n_train].std(axis=0) + 0.1)
    for model in (KNearestNeighbors(), MultilayerPerceptron(learning_rate=0.1)):
        try:
            model.fit(X[:n_train], y[:n_train])
            outcome = f"{np.mean(np.ravel(model.predict(X[n_train:])) == y[n_train:]):.3f}"
        except NotImplementedError as error:
            outcome = f"{error} is not written yet"
        print(f"{name}, {type(model).__name__}: {outcome}")
