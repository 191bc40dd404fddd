"""Two estimates for a table of repeated measurements: for new subjects, and for known ones."""

from __future__ import annotations

import shlex
from typing import NamedTuple

import numpy as np

from courses.cs589.results import ExperimentResult
from mlkit.auto import AutoClassifier, AutoRegressor
from tabular.dataset import Dataset
from tabular.feature_table import FeatureTable


class Alternative(NamedTuple):
    """The other way to validate."""

    data: Dataset
    description: str  # of the rows that its estimate is for
    option: str  # which makes it the main one


def split_by_subjects(data: Dataset) -> tuple[Dataset, Alternative | None]:
    """Return the data for the main run, and for a second estimate if the table has subjects.

    The main run holds out whole subjects, as that is the cautious estimate. Time blocks come first.
    """
    if not data.info.subjects:
        return data, None
    column, groups = data.info.subjects
    feature = data.features[column]
    kept = [index for index in range(len(data.features)) if index != column] or [column]
    grouping = f"rows with the same {feature.name} stay in one fold"
    grouped = data._replace(
        X=data.X[:, kept],
        features=[data.features[index] for index in kept],
        info=data.info._replace(groups=groups, grouping=grouping),
    )
    if data.info.groups is None:
        description = f"The estimate below is for new subjects, as {grouping}. For known subjects"
        return grouped, Alternative(data, description, "--group none")
    description = f"The estimate below is for known values of {feature.name}. For new subjects"
    return data, Alternative(grouped, description, f"--group {shlex.quote(feature.selector)}")


def estimate_alternative(
    model: AutoClassifier | AutoRegressor, result: ExperimentResult, alternative: Alternative
) -> str:
    """Fit a copy of `model` in the other way, and describe its estimate in the unit of `result`."""
    data = alternative.data
    copy = type(model)(**model.get_params())
    error = copy.fit(FeatureTable(data.X, data.features), data.y, data.info.groups).estimated_error_
    scores = f"the estimated {result.error_name} is {result.format_error(error)}"
    if not data.classes:
        scores += f" and R2 is {1 - error**2 / np.var(data.y):.3f}"
    return f"{alternative.description}, {scores}; {alternative.option} selects a model for them."
