"""Question 5b's plot of the training loss."""

from __future__ import annotations

from typing import TYPE_CHECKING, Mapping, cast

from courses.cs589.results import ExperimentResult
from toolkit.figures import Plot, plot_lines

if TYPE_CHECKING:
    from typing import Protocol

    class FittedNetwork(Protocol):
        loss_history_: list[float]


def plot_training_loss(result: ExperimentResult) -> Plot:
    """Plot the loss per epoch of each network that was fitted on the full training set."""
    networks = cast("Mapping[str, FittedNetwork]", result.models)
    losses = {name: networks[name].loss_history_ for name in networks if name in result.seconds}
    title = "Training loss" if len(losses) > 1 else f"Training loss, {result.best_candidate}"
    y_label = "mean logistic loss"  # the handout's term for the cross-entropy
    return plot_lines(title, "epoch", y_label, losses, log_y=True)
