"""python3 NeuralNetwork.py TRAIN TEST [PREDICTIONS]: train on one table, and label another."""

import os
import sys

import numpy as np

import utils  # noqa: F401  (the handout's helpers: relu, softmax, SGDOptimizer, ...)


def initialize(sizes):
    """Return a list with a (weights, biases) for each layer. [3, 32, 32, 8] gives three layers.

    A layer's weights are (inputs, units), and its biases (units,). Draw the weights uniformly from
    within sqrt(6 / (inputs + units)) of 0, which is Xavier initialisation.
    """
    raise NotImplementedError("initialize")


def forward(layers, X):
    """Return a list of X and then each layer's outputs. The last are the classes' probabilities."""
    raise NotImplementedError("forward")


def backward(layers, outputs, Y):
    """Return the mean loss's gradients, as a list of pairs in the shapes of `layers`.

    `outputs` is the result of `forward`, and Y has the one-hot labels.
    """
    raise NotImplementedError("backward")


def train(layers, X, Y):
    """Update the layers in place. In each epoch, shuffle the rows, and step on each minibatch."""
    raise NotImplementedError("train")


def main(train_path, test_path, output=None):
    table = np.loadtxt(train_path, delimiter=",")
    X = table[:, :-1]
    y = table[:, -1].astype(int)
    mean = X.mean(axis=0)
    std = X.std(axis=0)
    X = (X - mean) / std  # gradient descent converges faster on standardised features
    Y = np.eye(y.max() + 1)[y]
    layers = initialize([X.shape[1], 32, 32, Y.shape[1]])
    train(layers, X, Y)
    queries = (np.loadtxt(test_path, delimiter=",") - mean) / std
    output = output or os.path.basename(train_path).rsplit("_", 1)[0] + "_predictions.csv"
    np.savetxt(output, forward(layers, queries)[-1].argmax(axis=1), "%d")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
