"""INF552: small networks, in the layout that the submission's own `initialize` uses."""

from __future__ import annotations

from typing import Any, List, NamedTuple, Sequence

import numpy as np

from grading import Trial

Layers = List[Any]  # each is a pair of weights and biases


class Layout(NamedTuple):
    is_transposed: bool = False  # weights of (units, inputs)
    bias_shape: tuple[int, ...] = (-1,)
    has_list_pairs: bool = False

    def make_layers(self, sizes: Sequence[int], seed: int = 0) -> Layers:
        random = np.random.RandomState(seed)
        layers: Layers = []
        for n_inputs, n_units in zip(sizes, sizes[1:]):
            weights = random.uniform(-1, 1, (n_inputs, n_units)).round(2)
            # The last digit keeps every pre-activation away from 0, where relu has no derivative.
            biases = (random.randint(1, 9, n_units) / 10 + 0.0005).round(4).reshape(self.bias_shape)
            pair = (weights.T.copy() if self.is_transposed else weights), biases
            layers.append(list(pair) if self.has_list_pairs else pair)
        return layers

    def get_weights(self, layer: Any) -> np.ndarray:
        """Return them as (inputs, units)."""
        return np.transpose(layer[0]) if self.is_transposed else np.asarray(layer[0])

    def compute_pre_activations(self, layer: Any, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.get_weights(layer) + np.ravel(layer[1])

    def run_forward(self, activation: Any, layers: Layers, X: np.ndarray) -> list[np.ndarray]:
        """This replaces a `forward` that has failed its checks."""
        outputs = [X]
        for layer in layers:
            function = softmax if layer is layers[-1] else activation
            outputs.append(function(self.compute_pre_activations(layer, outputs[-1])))
        return outputs


def find_layout(trial: Trial) -> Layout:
    def inspect_first_layer() -> tuple[bool, tuple[int, ...], bool]:
        layer = trial.namespace["initialize"]([2, 3, 4, 5])[0]
        weights, biases = layer
        bias_shapes: dict[Any, tuple[int, ...]] = {(1, 3): (1, -1), (3, 1): (-1, 1)}
        bias_shape = bias_shapes.get(np.shape(biases), (-1,))
        return np.shape(weights) == (3, 2), bias_shape, isinstance(layer, list)

    fields = trial.probe(inspect_first_layer)
    if not fields:
        return Layout()
    layout = Layout(*fields)
    # If the weights are transposed by mistake, `forward` still expects (inputs, units).
    return layout if runs_forward(trial, layout) else Layout(has_list_pairs=layout.has_list_pairs)


def runs_forward(trial: Trial, layout: Layout) -> bool:
    layers = layout.make_layers([2, 3, 4, 5])
    return bool(trial.probe(lambda: len(trial.namespace["forward"](layers, np.ones((6, 2))))))


def softmax(logits: np.ndarray) -> np.ndarray:
    return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


def compute_loss(Y: np.ndarray, probabilities: np.ndarray) -> float:
    return float(-np.sum(Y * np.log(probabilities)) / len(Y))


ACTIVATIONS = (lambda z: np.maximum(z, 0), np.tanh, lambda z: 1 / (1 + np.exp(-z)))
