"""python3 NeuralNetwork.py TRAIN TEST [PREDICTIONS]: train on one table, and label another."""

import os
import sys

import numpy as np

EPOCHS = 10
BATCH_SIZE = 50
LEARNING_RATE = 0.1


def softmax(logits):
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def initialize(sizes):
    layers = []
    for n_inputs, n_units in zip(sizes, sizes[1:]):
        limit = np.sqrt(6 / (n_inputs + n_units))
        layers.append((np.random.uniform(-limit, limit, (n_inputs, n_units)), np.zeros(n_units)))
    return layers


def forward(layers, X):
    outputs = [X]
    for weights, biases in layers[:-1]:
        outputs.append(np.maximum(outputs[-1] @ weights + biases, 0))
    weights, biases = layers[-1]
    outputs.append(softmax(outputs[-1] @ weights + biases))
    return outputs


def backward(layers, outputs, Y):
    gradients = []
    delta = (outputs[-1] - Y) / len(Y)
    for index in reversed(range(len(layers))):
        gradients.insert(0, (outputs[index].T @ delta, delta.sum(axis=0)))
        delta = (delta @ layers[index][0].T) * (outputs[index] > 0)
    return gradients


def train(layers, X, Y):
    for _ in range(EPOCHS):
        order = np.random.permutation(len(X))
        for start in range(0, len(X), BATCH_SIZE):
            batch = order[start : start + BATCH_SIZE]
            gradients = backward(layers, forward(layers, X[batch]), Y[batch])
            for (weights, biases), (weight_gradient, bias_gradient) in zip(layers, gradients):
                weights -= LEARNING_RATE * weight_gradient
                biases -= LEARNING_RATE * bias_gradient


def main(train_path, test_path, output_path=None):
    table = np.loadtxt(train_path, delimiter=",")
    X = table[:, :-1]
    y = table[:, -1].astype(int)
    mean = X.mean(axis=0)
    std = X.std(axis=0)
    Y = np.eye(y.max() + 1)[y]
    layers = initialize([X.shape[1], 32, 32, Y.shape[1]])
    train(layers, (X - mean) / std, Y)
    X_test = (np.loadtxt(test_path, delimiter=",") - mean) / std
    default_path = os.path.basename(train_path).rsplit("_", 1)[0] + "_predictions.csv"
    np.savetxt(output_path or default_path, forward(layers, X_test)[-1].argmax(axis=1), "%d")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
