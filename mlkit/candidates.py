"""The default candidates of the four families. To add a model, add an entry."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from mlkit import members
from mlkit.regression_tree import DecisionTreeRegressor
from mlkit.regressors import KNearestNeighborsRegressor, Ridge
from mlkit.representations import Representation
from utils import Array

NEIGHBOR_COUNTS = (3, 5, 10, 20, 40)
RIDGE_ALPHAS = (1e-3, 1e-2, 0.1, 1)
MAX_SUBSET_TREE_CLASSES = 100  # with more, the trees' probabilities would take too much memory


class Candidate(NamedTuple):
    """An unfitted model, and the form in which it takes the table and the target."""

    family: str
    name: str
    model: Any
    representation: Representation = Representation.STANDARDIZED
    log_target: bool = False


def _count_epochs(n_samples: int, sample_budget: float, max_epochs: int) -> int:
    """Return the epochs that visit about `sample_budget` samples, within the limits."""
    return int(np.clip(sample_budget / n_samples, 4, max_epochs))


def _choose_batch_size(n_samples: int) -> int:
    """A small batch's time is mostly Python's overhead, so these exceed `NeuralNetwork`'s own."""
    return int(np.clip(3 * np.sqrt(n_samples), 32, 200))


def _make_neighbor_candidates(model_class: type, n_samples: int) -> list[Candidate]:
    ks = [k for k in NEIGHBOR_COUNTS if k <= n_samples] or [1]
    return [
        Candidate("knn", f"k = {k}{suffix}", model_class(k, "distance"), representation)
        for suffix, representation in (
            ("", Representation.STANDARDIZED),
            (", weighted features", Representation.WEIGHTED),
        )
        for k in ks
    ]


def _make_subset_candidates(model_class: type[members.SubsetTrees]) -> list[Candidate]:
    models = [model_class(smoothing=smoothing) for smoothing in model_class.SMOOTHINGS]
    return [
        Candidate(
            "tree",
            f"{model.tree_count} on random subsets, smoothing {model.smoothing}",
            model,
            Representation.ORDINAL,
        )
        for model in models
    ]


def make_classifier_candidates(
    n_samples: int, n_classes: int, epochs: int | None = None
) -> list[Candidate]:
    """Return the candidates for folds that train on `n_samples`. `epochs` is for the networks."""

    def make_network(
        name: str,
        hidden: list[int],
        activation: str,
        default_epochs: int,
        representation: Representation,
    ) -> Candidate:
        count = epochs or default_epochs
        model = members.PrescaledNetwork(hidden, activation, epochs=count, standardize=False)
        model.batch_size = _choose_batch_size(n_samples)
        return Candidate("nn", f"{name}, {count} epochs", model, representation)

    def make_logistic(alpha: float, suffix: str, representation: Representation) -> Candidate:
        name = f"logistic, alpha = {alpha:g}{suffix}"
        return Candidate(
            "linear", name, members.OneVsRestLogistic("logistic", alpha), representation
        )

    candidates = [
        Candidate("tree", f"depth {depth}", members.SmoothedTree(depth), Representation.ONE_HOT)
        for depth in (3, 6, 9, 12, 14)
    ]
    if n_classes <= MAX_SUBSET_TREE_CLASSES:
        candidates += _make_subset_candidates(members.SubsetTreesClassifier)
    candidates += _make_neighbor_candidates(members.NeighborVotes, n_samples)
    candidates.append(Candidate("linear", "hinge, alpha = 0.01", members.CalibratedSVM(1e-2)))
    candidates += [
        make_logistic(alpha, "", Representation.COMPRESSED) for alpha in (1e-4, 1e-2, 0.1)
    ]
    if n_classes == 2:  # one-vs-rest multiplies the time by n_classes, for little gain
        candidates += [
            make_logistic(alpha, ", piecewise", Representation.PIECEWISE) for alpha in (1e-3, 1e-2)
        ]
    return candidates + [
        make_network(
            "M = 40", [40], "tanh", _count_epochs(n_samples, 1e5, 8), Representation.COMPRESSED
        ),
        make_network(
            "64-64 relu",
            [64, 64],
            "relu",
            _count_epochs(n_samples, 4e5, 40),
            Representation.COMPRESSED,
        ),
        make_network(
            "64-64 relu, piecewise",
            [64, 64],
            "relu",
            _count_epochs(n_samples, 1.5e5, 12),
            Representation.PIECEWISE,
        ),
    ]


def make_regressor_candidates(
    n_samples: int, y: Array, epochs: int | None = None
) -> list[Candidate]:
    """Likewise. Where the target `y` is positive, some candidates also fit its logarithm."""

    def make_network(
        suffix: str, sample_budget: float, representation: Representation
    ) -> Candidate:
        count = epochs or _count_epochs(n_samples, sample_budget, 120)
        model = members.PrescaledNetworkRegressor([64, 64], "relu", epochs=count, standardize=False)
        model.batch_size = _choose_batch_size(n_samples)
        return Candidate("nn", f"64-64 relu{suffix}, {count} epochs", model, representation)

    trees = [
        Candidate(
            "tree",
            f"depth {depth}",
            DecisionTreeRegressor(depth, members.TREE_SMOOTHING),
            Representation.ONE_HOT,
        )
        for depth in (3, 6, 9, 12, 16)
    ]
    ridges = [
        Candidate(
            "linear",
            f"ridge, alpha = {alpha:g}{suffix}",
            members.MeanPenaltyRidge(alpha),
            representation,
        )
        for suffix, representation in (
            ("", Representation.COMPRESSED),
            (", piecewise", Representation.PIECEWISE),
        )
        for alpha in RIDGE_ALPHAS
    ]
    piecewise_network = make_network(", piecewise", 2.6e5, Representation.PIECEWISE)
    candidates = [
        *trees,
        *_make_subset_candidates(members.SubsetTreesRegressor),
        *_make_neighbor_candidates(KNearestNeighborsRegressor, n_samples),
        Candidate("linear", "least squares", Ridge(alpha=0), Representation.ONE_HOT),
        *ridges,
        make_network("", 4e5, Representation.COMPRESSED),
        piecewise_network,
    ]
    if y.min() > 0:
        candidates += [
            candidate._replace(name=f"{candidate.name}, log y", log_target=True)
            for candidate in (*ridges, piecewise_network)
        ]
    return candidates
