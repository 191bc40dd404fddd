"""The models that can be read: the best single tree, and the best linear model's coefficients."""

from __future__ import annotations

from typing import Any

import numpy as np

from courses.cs589.results import format_number
from courses.tree_text import NodeText, format_tree
from decision_tree import DecisionTree
from mlkit.candidates import Candidate
from mlkit.regression_tree import DecisionTreeRegressor
from mlkit.regressors import Ridge
from mlkit.representations import Representation, TableRepresenter
from mlkit.tree_nodes import compute_node_totals
from tabular.dataset import Dataset
from tabular.encoder import Part
from toolkit.blocks import Block, Table, Text

SHOWN_DEPTH = 3
MAX_COEFFICIENTS = 15


def is_readable(candidate: Candidate) -> bool:
    if isinstance(candidate.model, Ridge):
        return candidate.representation is not Representation.PIECEWISE and not candidate.log_target
    return isinstance(candidate.model, (DecisionTree, DecisionTreeRegressor))


def describe_model(
    candidate: Candidate, model: Any, representer: TableRepresenter, data: Dataset
) -> list[Block]:
    """`model` is a readable `candidate`, fitted on all of `data`."""
    if isinstance(model, Ridge):
        return _describe_coefficients(candidate, model, representer, data)
    names = representer.one_hot.encoder.names
    title = f"The top levels of the best single tree ({candidate.name})"
    if data.classes:
        class_names = data.get_display_names()[: len(model.classes_)]
        text = model.describe(names, class_names, SHOWN_DEPTH)
        return [Text(f"{title}, with gains in bits", "heading"), Text(text, "code")]
    sizes, sums, _ = compute_node_totals(model.nodes_, data.y)

    def describe_node(node: int) -> NodeText:
        mean = format_number(sums[node, 0] / sizes[node])
        noun = "row" if sizes[node] == 1 else "rows"
        return NodeText(f"{sizes[node]} {noun} with a mean of {mean}", "", "")

    text = format_tree(model.nodes_, names, SHOWN_DEPTH, describe_node)
    return [Text(title, "heading"), Text(text, "code")]


def _describe_coefficients(
    candidate: Candidate, model: Ridge, representer: TableRepresenter, data: Dataset
) -> list[Block]:
    """In the columns' own units. For compressed features, these are the slopes at their centres."""
    encoder = representer.one_hot.encoder
    coefficients = model.coef_.astype(np.float64)
    intercept = model.intercept_
    if candidate.representation is Representation.COMPRESSED:
        centers = representer.one_hot.one_hot_means.copy()
        if encoder.scaler:
            coefficients[encoder.numeric_columns] /= encoder.scaler.scale_
            centers[encoder.numeric_columns] = encoder.scaler.center_
        intercept -= coefficients @ centers
    for block in encoder.blocks:  # a category's coefficient is relative to the average row
        frequencies = representer.one_hot.one_hot_means[block.columns]
        if block.part is not Part.MISSING and np.isclose(frequencies.sum(), 1):
            mean_effect = frequencies @ coefficients[block.columns]
            coefficients[block.columns] -= mean_effect
            intercept += mean_effect
    sample = representer.represent(data.X[:: 1 + len(data.X) // 5000], candidate.representation)
    effects = np.abs(model.coef_) * sample.std(axis=0, dtype=np.float64)
    shown = np.sort(np.argsort(-effects, kind="stable")[:MAX_COEFFICIENTS])
    rows = [[encoder.names[index], f"{coefficients[index]:.6g}"] for index in shown]
    title = f"The coefficients of {candidate.name}"
    if len(shown) < len(effects):
        title += f": the {len(shown)} of {len(effects)} with the largest effect"
    table = Table(["feature", "coefficient"], [["(intercept)", f"{intercept:.6g}"], *rows])
    return [Text(title, "heading"), table]
