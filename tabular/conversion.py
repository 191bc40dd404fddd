"""The application stage: a table's columns become a feature matrix, as a schema prescribes."""

from __future__ import annotations

from dataclasses import replace
from typing import Mapping, NamedTuple, Sequence

import numpy as np

from tabular.categorical_columns import (
    MISSING_CATEGORY,
    UNKNOWN_CATEGORY,
    encode_categories,
    match_categories,
)
from tabular.dataset import Feature
from tabular.dates import parse_date_columns, parse_time_column
from tabular.numeric_columns import find_unit, is_numeric, parse_numeric_columns
from tabular.raw_table import Column, RawTable
from tabular.schema import ColumnSchema, ColumnType, Schema
from utils import Array

REMEDY = "correct it, or --drop the column"


class FeatureMatrix(NamedTuple):
    X: Array
    # The keys of these are column indices of the training table.
    missing_counts: Mapping[int, int]  # including the cells that had a missing-value code
    unknown_categories: Mapping[int, Sequence[str]]


def apply_schema(schema: Schema, table: RawTable, indices: Sequence[int]) -> FeatureMatrix:
    """Convert the columns of `table` at `indices`, which correspond to `schema.columns`."""
    pairs = [(table.columns[index], spec) for index, spec in zip(indices, schema.columns)]
    numeric_columns = [column for column, spec in pairs if spec.column_type is ColumnType.NUMERIC]
    values, _ = parse_numeric_columns(table, numeric_columns, schema.number_format, REMEDY)
    date_formats = {
        column.index: spec.date_format
        for column, spec in pairs
        if spec.column_type is ColumnType.DATE
    }
    dates, _ = parse_date_columns(table, date_formats, schema.date_order)

    unknown_categories = {}
    for column, spec in pairs:
        if spec.column_type is ColumnType.NUMERIC:
            _check_unit(table, column, spec.unit)
        elif spec.column_type is ColumnType.DATE:
            values[column.index] = dates[column.index].days
        elif spec.column_type is ColumnType.TIME_OF_DAY:
            values[column.index] = parse_time_column(table, column)
        else:
            is_declared = spec.column_index in schema.layout.categorical_indices
            cells = encode_categories(replace(column, is_declared_categorical=is_declared))
            matches = match_categories(cells.categories, spec.feature.categories)
            values[column.index] = matches[cells.codes]
            unknown_categories[spec.column_index] = [
                cells.categories[code] for code in np.flatnonzero(matches == UNKNOWN_CATEGORY)
            ]
    matrix = build_matrix(schema, table, indices, values)
    return matrix._replace(unknown_categories=unknown_categories)


def build_matrix(
    schema: Schema, table: RawTable, indices: Sequence[int], values: Mapping[int, Array]
) -> FeatureMatrix:
    """Stack the columns at `indices`. `values` replaces the numbers of those that were parsed."""
    if list(indices) == list(range(indices[0], indices[-1] + 1)):
        numbers = table.numbers[:, indices[0] : indices[-1] + 1]  # a view saves one copy
    else:
        numbers = table.numbers[:, indices]
    has_codes = any(spec.missing_code is not None for spec in schema.columns)
    X = np.array(numbers, np.float64 if values or has_codes else None, order="C")

    missing_counts = {}
    for feature_index, (index, spec) in enumerate(zip(indices, schema.columns)):
        if index not in values and spec.missing_code is None:
            continue
        column = X[:, feature_index]
        if index in values:
            column[:] = values[index]
        if spec.feature.date_origin:
            column -= np.datetime64(spec.feature.date_origin).astype(int)
        if spec.missing_code is not None:
            column[column == spec.missing_code] = np.nan
        missing_counts[spec.column_index] = int(find_missing(column, spec.feature).sum())
    return FeatureMatrix(X, missing_counts, {})


def find_missing(values: Array, feature: Feature) -> Array:
    """Return the mask of the missing values in one column of X."""
    if feature.categories and feature.categories[0] == MISSING_CATEGORY:
        return values == 0
    return np.isnan(values)


def parse_target_values(schema: Schema, table: RawTable, column: Column) -> Array:
    """Return the values of a continuous target, with NaN for a missing one."""
    _check_unit(table, column, schema.target.unit)
    values, _ = parse_numeric_columns(table, [column], schema.number_format, REMEDY)
    return mask_missing_code(values.get(column.index, column.numbers), schema.target)


def mask_missing_code(values: Array, spec: ColumnSchema) -> Array:
    values = values.astype(np.float64)
    if spec.missing_code is not None:
        values[values == spec.missing_code] = np.nan
    return values


def _check_unit(table: RawTable, column: Column, training_unit: str) -> None:
    """Numbers with no unit have `training_unit`, unless that is %: 39.1% may be 39.1 or 0.391."""
    unit = find_unit(column)
    if unit != training_unit and (unit or (training_unit == "%" and is_numeric(column))):
        message = (
            f"its numbers {_describe_unit(unit)}, and those of the training table "
            f"{_describe_unit(training_unit)}: convert them"
        )
        raise table.make_cell_error(column, column.get_codes() == 0, message)


def _describe_unit(unit: str) -> str:
    return f"are in {unit}" if unit else "have no unit"
