import os
import sys

import numpy as np

from utils import relu, softmax

train_path, test_path = sys.argv[1:]
train, test = np.loadtxt(train_path, delimiter=","), np.loadtxt(test_path, delimiter=",")
X, test, y = train[:, :-1] / 25 - 1, test / 25 - 1, train[:, -1].astype(int)
sizes = [3, 20, 20, y.max() + 1]
weights = [np.random.randn(m, n) * np.sqrt(2 / (m + n)) for m, n in zip(sizes, sizes[1:])]
biases = [np.zeros(n) for n in sizes[1:]]


def forward(rows):
    first = relu(rows @ weights[0] + biases[0])
    second = relu(first @ weights[1] + biases[1])
    return rows, first, second, softmax(second @ weights[2] + biases[2])


for _ in range(2000):
    batch = np.random.randint(len(X), size=50)
    outputs = forward(X[batch])
    delta = (outputs[3] - np.eye(sizes[3])[y[batch]]) / 50
    for layer in (2, 1, 0):
        below = delta @ weights[layer].T * (outputs[layer] > 0)
        weights[layer] -= 0.1 * outputs[layer].T @ delta
        biases[layer] -= 0.1 * delta.sum(axis=0)
        delta = below

name = os.path.basename(train_path).replace("train", "predictions")
np.savetxt(name, forward(test)[3].argmax(axis=1), fmt="%d")
