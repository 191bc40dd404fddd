"""INF552's learning curve, as a plot and as a section of a report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Mapping, Sequence

from toolkit.blocks import Block, Text
from toolkit.figures import Plot, plot_lines

if TYPE_CHECKING:
    from typing import Protocol

    class Schedule(Protocol):
        @property
        def learning_rate(self) -> float: ...
        @property
        def batch_size(self) -> int: ...
        @property
        def epochs(self) -> int: ...
        @property
        def alpha(self) -> float: ...

    class FittedNetwork(Protocol):
        """A fitted `NeuralNetwork`, whose file imports this package."""

        @property
        def hidden(self) -> Sequence[int]: ...
        @property
        def activation(self) -> object: ...
        @property
        def optimizer(self) -> object: ...
        @property
        def seed(self) -> int: ...
        @property
        def schedule_(self) -> Schedule: ...


Curve = Mapping[str, Sequence[float]]  # "train" and perhaps "test": accuracy in percent, per epoch


def plot_learning_curve(problem_name: str, curve: Curve) -> Plot:
    return plot_lines(f"Learning curve: {problem_name}", "epoch", "accuracy (%)", curve)


def describe_training(network: FittedNetwork, curve: Curve) -> str:
    """Return the final accuracies, and the hyperparameters with which `network` was trained."""
    schedule = network.schedule_
    accuracies = ", ".join(f"{name} accuracy: {values[-1]:.3f}%" for name, values in curve.items())
    return (
        f"{accuracies.capitalize()}. Hidden layers of {', '.join(map(str, network.hidden))} "
        f"{network.activation} units; optimizer {network.optimizer}, learning rate "
        f"{schedule.learning_rate:.3g}, batch size {schedule.batch_size}, {schedule.epochs} "
        f"epochs, L2 penalty {schedule.alpha:.2g}, seed {network.seed}."
    )


def make_report_section(problem_name: str, network: FittedNetwork, curve: Curve) -> list[Block]:
    """Return a heading, a description and the plot, which a PDF keeps on one page."""
    return [
        Text(problem_name, "heading"),
        Text(describe_training(network, curve), "lead"),
        plot_learning_curve(problem_name, curve),
    ]
