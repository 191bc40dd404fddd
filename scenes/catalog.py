"""The list of scenes, and their animations for every data set that the page offers."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from scenes import backprop, knn, least_squares, linear, mlp, pocket, tree
from scenes.animation import Animation, Context, Scene
from scenes.datasets import CLASSIFICATION_DATASETS, Dataset, load_builtin
from scenes.solution import Solution

try:  # optional: like Python's `map`, but on all the cores
    from fast.processes import process_map
except ImportError:
    process_map = map  # type: ignore[assignment]

SCENES = {
    "pocket": pocket.SCENE,
    "least-squares": least_squares.SCENE,
    "knn": knn.SCENE,
    "tree": tree.SCENE,
    "linear": linear.SCENE,
    "mlp": mlp.SCENE,
    "backprop": backprop.SCENE,
}


class Section(NamedTuple):
    """A scene's part of the page."""

    name: str
    scene: Scene
    animations: Sequence[Sequence[Animation]]  # by data set, then by learning rate
    dataset_index: int  # of the animation that the page opens with
    learning_rate_index: int
    solution_remark: str  # why the student's code is not drawn, if it failed


def build_section(name: str, initial_data: Dataset | str | None, context: Context) -> Section:
    """Animate a scene. `initial_data` is a user's table or a built-in data set's name.

    The student's code is run only on the data set that the page opens with.
    """
    scene = SCENES[name]
    names = list(CLASSIFICATION_DATASETS)
    if scene.default_dataset not in names:
        names.insert(0, scene.default_dataset)
    datasets = [load_builtin(dataset_name, context.seed) for dataset_name in names]
    if isinstance(initial_data, Dataset):
        datasets.insert(0, initial_data)
        dataset_index = 0
    else:
        dataset_index = names.index(initial_data or scene.default_dataset)
    context.solution.remark = ""
    initial_animations = scene.animate(datasets.pop(dataset_index), context)
    reference_context = context._replace(solution=Solution(None))
    animations = list(process_map(lambda data: scene.animate(data, reference_context), datasets))
    animations.insert(dataset_index, initial_animations)
    rates = [animation.learning_rate for animation in animations[0]]
    rate_index = 0 if rates == [None] else rates.index(context.network.learning_rate)
    return Section(name, scene, animations, dataset_index, rate_index, context.solution.remark)
