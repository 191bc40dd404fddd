"""Question 7's plots of the weights of a network with one hidden layer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Sequence, cast

import numpy as np

from courses.cs589.results import ExperimentResult
from toolkit.figures import Plot
from toolkit.matrix_plots import MAX_TICK_LABELS, plot_heat_map, plot_image_grid
from utils import Array

if TYPE_CHECKING:
    from typing import Protocol

    # The networks' files import this package, so their attributes are declared here.

    class ImageNetwork(Protocol):
        """A fitted `OneLayerNetwork`."""

        classes_: Array
        n_hidden: int
        seed: int
        W: Array
        V: Array

        def __init__(self, n_hidden: int, epochs: int, seed: int) -> None: ...

        def fit(self, X: Array, y: Array) -> ImageNetwork: ...

    class Layers(Protocol):
        weights: list[Array]

    class TableNetwork(Protocol):
        """A fitted `NeuralNetwork` with one hidden layer."""

        classes_: Array
        network_: Layers


MAX_CLASS_IMAGES = 6


def plot_weights(result: ExperimentResult, is_image_data: bool) -> list[Plot]:
    """Plot W and V of the best network. For square images, each row of W is drawn as an image."""
    network = cast("ImageNetwork | TableNetwork", result.best_model)
    if hasattr(network, "network_"):
        W, V = (weights.T for weights in network.network_.weights)
    else:
        W, V = network.W, network.V
    class_names = [result.data.classes[label] for label in network.classes_]
    W_plot, V_plot = plot_weight_heat_maps(W, V, result.data.get_input_names(), class_names)
    if not (is_image_data and find_image_shape(W.shape[1])):
        return [W_plot, V_plot]

    class_images = compute_class_images(result)
    class_names = class_names[:MAX_CLASS_IMAGES]
    images = np.concatenate([row[:MAX_CLASS_IMAGES] for row in class_images.values()])
    captions = [f"{name}, {source}" for source in class_images for name in class_names]
    title = "V W after and before training, and each class's mean image; all blurred"
    unit_images = _to_images(W[_sort_units_by_class(V)])
    unit_captions = [f"unit {index}" for index in range(len(W))]
    return [
        plot_image_grid(title, _normalize_contrast(images), captions, len(class_names), width=4.2),
        plot_image_grid("Input weights W", _normalize_contrast(unit_images), unit_captions, 10),
        V_plot,
    ]


def plot_weight_heat_maps(
    W: Array, V: Array, feature_names: Sequence[str], class_names: Sequence[str]
) -> list[Plot]:
    """Plot W, (n_units, n_features), and V, (n_classes, n_units). `feature_names` may be empty."""
    order = _sort_units_by_class(V)
    title = "Input weights W"
    shown = np.arange(W.shape[1])
    if len(feature_names) > MAX_TICK_LABELS:
        title += f": the {MAX_TICK_LABELS} features of largest norm"
        shown = np.sort(np.argsort(-np.linalg.norm(W, axis=0))[:MAX_TICK_LABELS])
    row_names = [feature_names[index] for index in shown.tolist()] if feature_names else []
    return [
        plot_heat_map(title, W[order].T[shown], "hidden unit", "feature", row_names),
        plot_heat_map("Output weights V", V[:, order], "hidden unit", "class", class_names),
    ]


def _sort_units_by_class(V: Array) -> Array:
    """Return the hidden units' indices, ordered by the class of their largest output weight."""
    return np.lexsort((-V.max(axis=0), V.argmax(axis=0)))


def compute_class_images(result: ExperimentResult) -> dict[str, Array]:
    """Return an image per class: from the trained weights, the initial weights, and the data."""
    network = cast("ImageNetwork", result.best_model)
    X, y = result.data.X, result.data.y
    untrained = type(network)(network.n_hidden, epochs=0, seed=network.seed).fit(X, y)
    means = np.array([X[y == label].mean(axis=0, dtype=np.float64) for label in np.unique(y)])
    return {
        "trained": _compute_templates(network.W, network.V),
        "untrained": _compute_templates(untrained.W, untrained.V),
        "images": _blur_images(_to_images(means - means.mean(axis=0))),
    }


def find_image_shape(n_features: int) -> tuple[int, ...]:
    """Return the shape of a square greyscale or RGB image with `n_features` values, or ()."""
    grey_side = round(n_features**0.5)
    rgb_side = round((n_features / 3) ** 0.5)
    shapes = [(grey_side, grey_side), (rgb_side, rgb_side, 3)]
    return next((shape for shape in shapes if np.prod(shape) == n_features), ())


def _compute_templates(W: Array, V: Array) -> Array:
    """Return, for each class, the blurred sum of W's rows, weighted by the centred V."""
    return _blur_images(_to_images((V - V.mean(axis=0)) @ W))


def _to_images(rows: Array) -> Array:
    return rows.reshape(-1, *find_image_shape(rows.shape[1]))


def _blur_images(images: Array) -> Array:
    """Apply a Gaussian blur whose standard deviation is a twentieth of the image's side."""
    positions = np.arange(images.shape[1])
    kernel = np.exp(-(((positions - positions[:, None]) / (len(positions) / 20)) ** 2) / 2)
    kernel /= np.linalg.norm(kernel, axis=1, keepdims=True)  # equal noise variance at the edges
    return np.einsum("ai,bj,nij...->nab...", kernel, kernel, images, optimize=True)


def _normalize_contrast(images: Array) -> Array:
    """Map each image's values within 2.5 standard deviations of 0 to the range 0 to 1."""
    return np.array([np.clip(0.5 + image / (5 * image.std() + 1e-30), 0, 1) for image in images])
