"""The input and output types of a scene. Strings are plain text, unless they are `Markup`."""

from __future__ import annotations

from typing import Callable, NamedTuple, Sequence

from scenes.datasets import Dataset
from scenes.solution import Solution
from scenes.svg import Markup


class NetworkOptions(NamedTuple):
    """The hyperparameters of the multilayer perceptron."""

    learning_rate: float = 0.1  # the one that is selected when the page opens
    n_hidden: int = 6
    activation: str = "tanh"


class Context(NamedTuple):
    seed: int
    network: NetworkOptions
    solution: Solution  # without a directory, it returns None for every request


class Panel(NamedTuple):
    title: str
    graphic: Markup
    captions: Sequence[str] = ()


class Frame(NamedTuple):
    label: str  # the slider's value, like "k = 3"
    columns: Sequence[Sequence[Panel]]  # the panels of a column are stacked


class LegendEntry(NamedTuple):
    symbol: Markup  # SVG, centred on (0, 0)
    label: str


class NeighborTable(NamedTuple):
    """The k-NN model's results on a square grid of queries, for the query under the pointer."""

    query_pixels: Sequence[Sequence[float]]  # (n_queries, 2)
    sample_pixels: Sequence[Sequence[float]]  # (n_train, 2)
    neighbor_indices: str  # (n_queries, the largest k) as uint8, in base64; nearest first
    votes: Sequence[Sequence[float]]  # for each frame, a flattened (n_queries, n_classes)
    ks: Sequence[int]  # for each frame
    class_names: Sequence[str]


class Animation(NamedTuple):
    """A scene's frames for one data set and, if it has a choice of them, one learning rate."""

    dataset: Dataset  # the samples that are drawn
    frames: Sequence[Frame]
    legend: Sequence[LegendEntry]
    notes: Sequence[str]  # statements about this data set and these results
    learning_rate: float | None = None
    neighbors: NeighborTable | None = None


class Scene(NamedTuple):
    title: str
    description: str  # must hold for any data. Backticks enclose code.
    slider_label: str
    default_dataset: str
    animate: Callable[[Dataset, Context], Sequence[Animation]]
    pointer_hint: str = ""  # for a scene that responds to the pointer
