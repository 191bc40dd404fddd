"""Question 5b: train the network with M = 5, 40 and 70 hidden units."""

import time

import numpy as np

from run_me import read_image_data

EPOCHS = 1000
LEARNING_RATE = 0.0001
PENALTY = 10


def forward(X, W, V, b, c):
    """Return the hidden activations and the log-probabilities, with a column for each sample."""
    H = np.tanh(b + W @ (X - 0.5).T)
    F = c + V @ H
    F = F - F.max(axis=0)
    return H, F - np.log(np.exp(F).sum(axis=0))


def train(X, y, M):
    Y = np.eye(4)[y].T
    parameters = [np.random.randn(*shape) for shape in ((M, X.shape[1]), (4, M), (M, 1), (4, 1))]
    smoothed_gradients = [np.zeros_like(parameter) for parameter in parameters]
    losses = []
    for _ in range(EPOCHS):
        H, log_probabilities = forward(X, *parameters)
        losses.append(-np.sum(Y * log_probabilities) / len(X))
        output_delta = np.exp(log_probabilities) - Y
        hidden_delta = (1 - H**2) * (parameters[1].T @ output_delta)
        gradients = [
            hidden_delta @ (X - 0.5),
            output_delta @ H.T,
            hidden_delta.sum(axis=1, keepdims=True),
            output_delta.sum(axis=1, keepdims=True),
        ]
        for parameter, smoothed, gradient in zip(parameters, smoothed_gradients, gradients):
            smoothed[:] = 0.9 * smoothed + 0.1 * (gradient + 2 * PENALTY * parameter)
            parameter -= LEARNING_RATE * smoothed
    return (*parameters, losses)


def compare(X, y):
    training_count = len(X) * 4 // 5
    for M in (5, 40, 70):
        start_time = time.perf_counter()
        *parameters, _ = train(X[:training_count], y[:training_count], M)
        milliseconds = 1000 * (time.perf_counter() - start_time)
        predictions = forward(X[training_count:], *parameters)[1].argmax(axis=0)
        error = np.mean(predictions != y[training_count:])
        print(f"M = {M}: {milliseconds:.0f} ms, validation error {error:.3f}")


if __name__ == "__main__":
    compare(*read_image_data()[:2])
