"""Which features a fitted model uses, and how. X may be a table, a DataFrame or an array."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple, Sequence

import numpy as np

import utils
from mlkit.table_input import infer_table
from model_selection import take_rows
from tabular.dataset import Feature
from tabular.feature_table import FeatureTable
from utils import Array, ArrayLike

MAX_AVERAGED_ROWS = 200


class PermutationImportance(NamedTuple):
    feature_names: Sequence[str]
    importances_mean: Array  # (n_features,)
    importances_std: Array
    importances: Array  # the decrease of the score in each repeat: (n_features, n_repeats)


class PartialDependence(NamedTuple):
    feature: Feature
    grid_values: Array  # numbers, datetime64 values or the names of categories: (n_values,)
    average: Array  # the mean prediction, or each class's mean probability: (n_outputs, n_values)
    classes: Sequence[object]  # empty for a regressor


def permutation_importance(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    scoring: Callable[[Any, Any, Any], float] | None = None,
    n_repeats: int = 5,
    seed: int = 42,
) -> PermutationImportance:
    """Return how much the score decreases when each feature is shuffled (Breiman, 2001).

    X and y should be held out from training. The score is `scoring(model, X, y)`, by default
    `model.score(X, y)`. Features that can replace each other may each seem unimportant.
    """
    utils.check_positive_int("n_repeats", n_repeats)
    if not (scoring is None or callable(scoring)):
        raise ValueError(f"scoring must be None or a function of (model, X, y), not {scoring!r}")
    compute_score = scoring or type(model).score
    names = infer_table(X).columns
    random = np.random.RandomState(utils.check_seed("seed", seed))
    rows = np.arange(len(X))
    original_score = compute_score(model, X, y)
    importances = np.empty((len(names), n_repeats))
    for column, repeat in np.ndindex(*importances.shape):
        shuffled = _replace_column(X, rows, column, random.permutation(rows))
        importances[column, repeat] = original_score - compute_score(model, shuffled, y)
    mean, std = importances.mean(axis=1), importances.std(axis=1)
    return PermutationImportance(names, mean, std, importances)


def partial_dependence(
    model: Any, X: ArrayLike, feature: str | int, *, grid_resolution: int = 25, seed: int = 42
) -> PartialDependence:
    """Return the mean prediction if every row had the same value of `feature` (Friedman, 2001).

    `feature` is a name or an index. The values are its most frequent categories, or its quantiles
    from 2% to 98%. The mean is over a random sample of up to 200 rows.
    """
    utils.check_positive_int("grid_resolution", grid_resolution)
    table = infer_table(X)
    column = _find_column(table.columns, feature)
    values = table.values[:, column]
    donors = _select_grid_rows(values, bool(table.features[column].categories), grid_resolution)
    if not len(donors):
        raise ValueError(f"feature {feature!r} has only missing values")
    rows = np.random.RandomState(seed).permutation(len(table))[:MAX_AVERAGED_ROWS]
    queries = _replace_column(X, np.tile(rows, len(donors)), column, donors.repeat(len(rows)))
    classes = list(getattr(model, "classes_", []))
    if classes and not hasattr(model, "predict_proba"):
        raise ValueError("the partial dependence of a classifier needs its predict_proba")
    outputs = model.predict_proba(queries) if classes else model.predict(queries)
    average = np.reshape(outputs, (len(donors), len(rows), -1)).mean(axis=1).T
    grid_values = _decode_values(values[donors], table.features[column])
    return PartialDependence(table.features[column], grid_values, average, classes)


def _find_column(names: Sequence[str], feature: object) -> int:
    if isinstance(feature, (list, tuple)) and len(feature) == 1:  # as scikit-learn takes it
        feature = feature[0]
    if isinstance(feature, (int, np.integer)) and 0 <= feature < len(names):
        return int(feature)
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    raise ValueError(f"feature must be an index below {len(names)} or in {names}, not {feature!r}")


def _select_grid_rows(values: Array, is_categorical: bool, max_count: int) -> Array:
    """Return the index of one row for each value of the grid, in ascending order of the values."""
    (known,) = np.nonzero(values >= 0 if is_categorical else ~np.isnan(values))
    distinct, first, counts = np.unique(values[known], return_index=True, return_counts=True)
    if len(distinct) <= max_count:
        return known[first]
    if is_categorical:
        return known[first[np.sort(np.argsort(-counts, kind="stable")[:max_count])]]
    ranks = np.linspace(0.02, 0.98, max_count) * len(known)
    return known[first[np.unique(counts.cumsum().searchsorted(ranks))]]


def _decode_values(values: Array, feature: Feature) -> Array:
    if feature.categories:
        return np.array([feature.categories[int(code)] or "?" for code in values], object)
    if feature.date_origin:
        return feature.to_datetimes(values)
    return values


def _replace_column(X: Any, rows: Array, column: int, donors: Array) -> Any:
    """Return a copy of those `rows` of X, whose cells in `column` are from the rows `donors`."""
    if isinstance(X, FeatureTable):
        return FeatureTable(_replace_column(X.values, rows, column, donors), X.features)
    if hasattr(X, "iloc"):
        frame = take_rows(X, rows).copy()
        frame[frame.columns[column]] = X.iloc[donors, column].array
        return frame
    cells = X if isinstance(X, np.ndarray) else np.array(X, object)
    copy = cells[rows]
    copy[:, column] = cells[donors, column]
    return copy
