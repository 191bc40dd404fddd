"""The single models that a run prints, plots or predicts with, refitted on all the rows."""

from __future__ import annotations

from typing import Callable, Sequence

import numpy as np

from courses.cs589.network_figures import plot_weight_heat_maps
from courses.cs589.results import ExperimentResult
from mlkit.auto import Search
from mlkit.candidates import Candidate
from mlkit.cli import model_text
from mlkit.selection import fit_calibration
from mlkit.validation import FittedCandidates
from tabular.dataset import Dataset
from tabular.feature_table import FeatureTable
from toolkit.blocks import Block
from toolkit.figures import Plot
from utils import Array


class RefittedModels:
    """Fits the best candidate of each `tested` result, and each family's best readable one.

    If `with_network`, it also fits the best network with one hidden layer.
    """

    def __init__(
        self,
        search: Search,
        data: Dataset,
        tested: Sequence[ExperimentResult],
        with_network: bool,
        seed: int,
    ) -> None:
        self.search = search
        self.data = data
        y_pred = search.scorer.decide(search.out_of_fold.outputs)
        ranking = search.scorer.compute_error(data.y, y_pred).argsort(kind="stable").tolist()

        def find_best_by_family(is_eligible: Callable[[Candidate], bool]) -> dict[str, int]:
            eligible = [index for index in ranking if is_eligible(search.candidates[index])]
            return {search.candidates[index].family: index for index in reversed(eligible)}

        tested_families = {result.family for result in tested}
        self._best = find_best_by_family(lambda candidate: candidate.family in tested_families)
        self._readable = find_best_by_family(model_text.is_readable)
        self._networks = find_best_by_family(lambda one: with_network and _has_one_layer(one))
        selections = self._best, self._readable, self._networks
        self._indices = sorted({index for selection in selections for index in selection.values()})
        self._fitted = FittedCandidates(
            [search.candidates[index] for index in self._indices],
            FeatureTable(data.X, data.features),
            data.y,
            search.scorer.n_classes,
            seed,
        )

    def predict_test_outputs(self, family: str) -> Array:
        """Return the outputs of the family's best candidate. Probabilities are calibrated."""
        index = self._best[family]
        outputs = self._fitted.predict_weighted(self.data.queries, np.equal(self._indices, index))
        if not self.data.classes:
            return outputs
        return fit_calibration(self.search.out_of_fold.outputs[index], self.data.y).apply(outputs)

    def describe_readable_model(self, family: str) -> list[Block]:
        if family not in self._readable:
            return []
        position = self._indices.index(self._readable[family])
        candidate = self._fitted.candidates[position]
        model = self._fitted.get_model(position)
        return model_text.describe_model(candidate, model, self._fitted.representer, self.data)

    def plot_weights(self) -> list[Plot]:
        model = self._fitted.get_model(self._indices.index(self._networks["nn"]))
        W, V = (weights.T for weights in model.network_.weights)
        names = self._fitted.representer.one_hot.encoder.names
        return plot_weight_heat_maps(W, V, names, self.data.get_display_names()[: len(V)])


def _has_one_layer(candidate: Candidate) -> bool:
    return len(getattr(candidate.model, "hidden", ())) == 1
