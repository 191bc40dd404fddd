"""Converting a DataFrame, an array or a list of rows to a typed `FeatureTable`."""

from __future__ import annotations

import decimal
import numbers
import re
from typing import Any, Sequence

import numpy as np

from tabular.dataset import Feature
from tabular.feature_table import FeatureTable
from utils import Array, ArrayLike, check_features

UNKNOWN_CATEGORY = -1
FRACTION = re.compile(r"\s*[-+]?\d*\.\d+(e[-+]?\d+)?\s*")


def get_column_names(X: ArrayLike) -> list[str]:
    """Return the names of X's columns, or an empty list if it has none, or only pandas' 0, 1, 2."""
    names = list(getattr(X, "columns", []))
    return [] if names == list(range(len(names))) else [str(name) for name in names]


def infer_table(X: ArrayLike) -> FeatureTable:
    """Return X as a table. A column is categorical unless it has only numbers, or only dates."""
    if isinstance(X, FeatureTable):
        return X
    columns = _split_columns(X)
    names = get_column_names(X) or [f"x{index}" for index in range(len(columns))]
    features = [_infer_feature(name, column) for name, column in zip(names, columns)]
    return _encode_columns(columns, features)


def conform_table(X: ArrayLike, features: Sequence[Feature], by_name: bool) -> FeatureTable:
    """Return X with exactly these `features`, matched `by_name` if it has names, else in order."""
    if isinstance(X, FeatureTable) and list(X.features) == list(features):
        return X
    columns = _split_columns(X)
    actual = get_column_names(X) if by_name else []
    expected = [feature.name for feature in features]
    if actual and actual != expected:
        for name in expected:
            if actual.count(name) != 1 or expected.count(name) != 1:
                raise ValueError(
                    f"X has {actual.count(name)} columns named {name!r}, and the training table "
                    f"had {expected.count(name)}; matching by name needs one in each"
                )
        columns = [columns[actual.index(name)] for name in expected]
    if len(columns) != len(features):
        raise ValueError(
            f"X has {len(columns)} features, but the model was fitted on {len(features)}"
        )
    return _encode_columns(columns, features)


def _split_columns(X: ArrayLike) -> list[Array]:
    """Return each column as floats with NaN, as datetimes with NaT, or as objects with None."""
    if isinstance(X, FeatureTable):
        return [_decode_column(values, feature) for values, feature in zip(X.values.T, X.features)]
    if hasattr(X, "toarray") or np.ma.is_masked(X):
        check_features(X)  # raises the error that names the cause
    type_name = type(X).__name__
    if not hasattr(X, "iloc") and not isinstance(X, np.ndarray):
        X = np.array(X, dtype=object)  # so that a row's numbers do not become text
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(
            "X must be a non-empty table, DataFrame, 2-D array or list of equally long rows, "
            f"not a {type_name} of shape {X.shape}"
        )
    if not hasattr(X, "iloc"):
        return [_convert_cells(column) for column in np.asarray(X).T]
    return [_convert_series(X.iloc[:, index]) for index in range(X.shape[1])]


def _convert_series(series: Any) -> Array:
    if series.dtype.name.startswith("period"):
        series = series.dt.to_timestamp()
    if getattr(series.dtype, "tz", None):
        series = series.dt.tz_convert(None)  # to UTC
    if series.dtype.kind in "mM":
        return _convert_cells(series.to_numpy())
    if series.dtype.kind in "biuf":
        return series.to_numpy(np.float64, na_value=np.nan)
    cells = series.to_numpy(object, copy=True)
    cells[series.isna().to_numpy()] = None
    return cells if series.dtype.name == "category" else _convert_cells(cells)


def _convert_cells(cells: Array) -> Array:
    if cells.dtype.kind in "biuf":
        return cells.astype(np.float64)
    if cells.dtype.kind == "M":
        return cells
    if cells.dtype.kind == "m":
        return cells / np.timedelta64(1, "D")
    if cells.dtype.kind == "c":
        raise ValueError(f"X has a column of {cells.dtype}: convert it to real numbers")
    cells = cells.astype(object)
    cells[[isinstance(cell, float) and cell != cell for cell in cells]] = None  # NaN
    types = {type(cell) for cell in cells} - {type(None)}
    if all(issubclass(cell_type, (numbers.Real, decimal.Decimal, np.bool_)) for cell_type in types):
        return cells.astype(np.float64)  # None becomes NaN
    if all(hasattr(cell_type, "toordinal") for cell_type in types):  # dates and datetimes
        return cells.astype("datetime64[s]")
    return cells


def _decode_column(values: Array, feature: Feature) -> Array:
    if feature.categories:
        # The last cell, for UNKNOWN_CATEGORY, is unknown to every table.
        cells = np.array([*(category or None for category in feature.categories), "\0"], object)
        return cells[values.astype(int)]
    if feature.date_origin:
        return feature.to_datetimes(values)
    return values.astype(np.float64)


def _format_category(cell: object) -> str:
    if isinstance(cell, (float, np.floating)):  # pandas turns integers into floats beside a NaN
        return "" if cell != cell else str(int(cell)) if float(cell).is_integer() else str(cell)
    return "" if cell is None else str(cell)


def _infer_feature(name: str, column: Array) -> Feature:
    if column.dtype == object:
        categories = sorted({_format_category(cell) for cell in column})
        # Integers as text may be codes, but fractions are numbers that were read as text.
        fraction_count = sum(map(bool, map(FRACTION.fullmatch, categories)))
        return Feature(name) if fraction_count > len(categories) / 2 else Feature(name, categories)
    if column.dtype.kind == "M" and not np.isnat(column).all():
        return Feature(
            name, date_origin=str(column[~np.isnat(column)].min().astype("datetime64[D]"))
        )
    return Feature(name)


def _encode_columns(columns: Sequence[Array], features: Sequence[Feature]) -> FeatureTable:
    values = np.empty((len(columns[0]), len(features)))
    for index, (column, feature) in enumerate(zip(columns, features)):
        values[:, index] = _encode_column(column, feature)
    return FeatureTable(values, features)


def _encode_column(column: Array, feature: Feature) -> Array:
    if feature.categories:
        codes = {category: code for code, category in enumerate(feature.categories)}
        return np.array([codes.get(_format_category(cell), UNKNOWN_CATEGORY) for cell in column])
    if column.dtype == object and not feature.date_origin:
        column = np.array([_parse_number(cell, feature.name) for cell in column])
    if column.dtype != object and (column != column).all():  # entirely missing, of any type
        return np.full(len(column), np.nan)
    if column.dtype.kind != ("M" if feature.date_origin else "f"):
        expected = "dates" if feature.date_origin else "numbers"
        raise ValueError(f"column {feature.name!r} had {expected} in training, but not in this X")
    if feature.date_origin:
        return (column - np.datetime64(feature.date_origin)) / np.timedelta64(1, "D")
    if np.isinf(column).any():
        raise ValueError(f"column {feature.name!r} holds inf: replace it by NaN if it is missing")
    return column


def _parse_number(cell: object, column_name: str) -> float:
    try:
        return float(_format_category(cell).strip() or "nan")
    except ValueError:
        raise ValueError(
            f"column {column_name!r} is numeric, but holds {cell!r}: use NaN for a missing value"
        ) from None
