"""The inference stage: a training table's schema, with each column's role and type."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

import numpy as np

from tabular.categorical_columns import encode_categories, is_zero_padded_code
from tabular.column_roles import Exclusion, find_exclusion, is_counter, make_selectors
from tabular.dataset import Feature
from tabular.dates import (
    DateFormat,
    DateOrder,
    is_date_column,
    is_time_column,
    parse_date_columns,
    parse_time_column,
)
from tabular.missing_codes import find_missing_codes
from tabular.numeric_columns import (
    NumberFormat,
    estimate_values,
    find_unit,
    is_numeric,
    parse_numeric_columns,
)
from tabular.raw_table import Column, RawTable, SkipReason
from tabular.schema import ColumnSchema, ColumnType, Schema
from tabular.time_axes import find_column_encoding
from tabular.training_table import Roles, TrainingTable
from toolkit.errors import InputError
from toolkit.terminal import format_list
from utils import Array

REMEDY = "correct it, --drop the column, or --keep it as categorical"


class Inference(NamedTuple):
    """A schema, and the training table's values, which had to be parsed to infer it."""

    schema: Schema
    table: RawTable  # without the rows whose target is a missing-value code
    values: Mapping[int, Array]  # by column index, where they differ from the column's `numbers`
    y: Array
    group_days: Array | None  # if --group names a date column


def infer_schema(training: TrainingTable) -> Inference:
    table = training.table
    roles = training.roles
    classes = training.classes
    column_types, exclusions = _infer_column_types(table, roles)
    numeric_indices = [i for i, kind in column_types.items() if kind is ColumnType.NUMERIC]
    if classes is None:
        numeric_indices.append(roles.target)

    missing_codes = _infer_missing_codes(table, [i for i in numeric_indices if i not in roles.kept])
    target_code = missing_codes.get(roles.target, training.missing_label)
    if roles.target in missing_codes:
        is_missing = estimate_values(table.columns[roles.target]) == target_code
        table = table.drop_rows(is_missing, SkipReason.MISSING_TARGET)

    date_indices = [index for index, kind in column_types.items() if kind is ColumnType.DATE]
    if roles.group in roles.dropped and roles.group is not None:
        if is_date_column(table.columns[roles.group]):
            date_indices.append(roles.group)
    dates, date_order = parse_date_columns(
        table, dict.fromkeys(date_indices, DateFormat()), DateOrder.UNSPECIFIED
    )
    numeric_columns = [table.columns[index] for index in numeric_indices]
    values, number_format = parse_numeric_columns(table, numeric_columns, NumberFormat(), REMEDY)

    selectors = make_selectors(table.layout)
    columns = []
    for index, column_type in column_types.items():
        column = table.columns[index]
        feature = Feature(column.name, selector=selectors[index])
        column_schema = ColumnSchema(index, column_type, feature)
        if column_type is ColumnType.NUMERIC:
            column_schema = ColumnSchema(
                index, column_type, feature, find_unit(column), missing_codes.get(index)
            )
        elif column_type is ColumnType.CATEGORICAL:
            values[index], categories = encode_categories(column)
            column_schema = column_schema._replace(feature=feature._replace(categories=categories))
        elif column_type is ColumnType.TIME_OF_DAY:
            values[index] = parse_time_column(table, column)
        else:
            values[index], date_format = dates[index]
            first_day = int(np.nan_to_num(np.fmin.reduce(values[index])) // 1)
            feature = feature._replace(date_origin=str(np.datetime64(first_day, "D")))
            column_schema = ColumnSchema(index, column_type, feature, date_format=date_format)
        columns.append(column_schema)

    target = table.columns[roles.target]
    target_feature = Feature(target.name, selector=selectors[target.index])
    if classes is None:
        y = values.pop(target.index, target.numbers).astype(np.float64)
        target_schema = ColumnSchema(
            target.index, ColumnType.NUMERIC, target_feature, find_unit(target), target_code
        )
    else:
        y = classes.encode(target.texts)[target.get_codes()]
        target_schema = ColumnSchema(
            target.index, ColumnType.CATEGORICAL, target_feature, missing_code=target_code
        )

    first_numbers = table.columns[columns[0].column_index].numbers
    schema = Schema(
        table.path,
        table.layout,
        columns,
        target_schema,
        classes,
        exclusions,
        number_format,
        date_order,
        counter_indices=_find_counters(training.table, [*exclusions, columns[0].column_index]),
        first_feature_range=(np.fmin.reduce(first_numbers), np.fmax.reduce(first_numbers)),
    )
    group_days = (
        dates[roles.group].days if roles.group is not None and roles.group in dates else None
    )
    return Inference(schema, table, values, y, group_days)


def _infer_column_types(
    table: RawTable, roles: Roles
) -> tuple[dict[int, ColumnType], dict[int, Exclusion]]:
    """Return the features' types, and why the other columns are excluded, by column index."""
    candidates = [
        column
        for column in table.columns
        if column.index != roles.target and column.index not in roles.dropped
    ]
    temporal_types = {}
    exclusions = {}
    for column in candidates:
        if is_date_column(column):
            temporal_types[column.index] = ColumnType.DATE
        elif is_time_column(column):
            temporal_types[column.index] = ColumnType.TIME_OF_DAY
        elif column.index not in roles.kept and column.index not in roles.categorical:
            is_subject = column.index == roles.group and not find_column_encoding(column)
            reason = Exclusion.GROUPS if is_subject else find_exclusion(table, column)
            if reason:
                exclusions[column.index] = reason
    if len(exclusions) == len(candidates):
        del exclusions[_choose_fallback_feature(table, exclusions)]
    column_types = {
        column.index: temporal_types.get(column.index) or _infer_plain_type(column, roles)
        for column in candidates
        if column.index not in exclusions
    }
    return column_types, {**exclusions, **dict.fromkeys(sorted(roles.dropped), Exclusion.DROPPED)}


def _infer_plain_type(column: Column, roles: Roles) -> ColumnType:
    is_kept = column.index in roles.kept
    if is_numeric(column, strict=is_kept) and (is_kept or not is_zero_padded_code(column)):
        return ColumnType.NUMERIC
    return ColumnType.CATEGORICAL


def _choose_fallback_feature(table: RawTable, exclusions: Mapping[int, Exclusion]) -> int:
    """If all columns are excluded, return the only numeric one or the only counter, or raise."""
    indices = [
        index
        for index, reason in exclusions.items()
        if reason is Exclusion.COUNTER or (len(exclusions) == 1 and reason is not Exclusion.GROUPS)
        if is_numeric(table.columns[index])
    ]
    if len(indices) == 1:
        return indices[0]
    message = f"{table.path} has no usable feature"
    if exclusions:
        excluded = [f"{table.columns[i].name} ({reason.value})" for i, reason in exclusions.items()]
        message += f", only {format_list(excluded)}; --keep keeps a column"
    if Exclusion.FREE_TEXT in exclusions.values():
        message += ", but a model cannot read sentences: convert them to word counts"
    raise InputError(message)


def _infer_missing_codes(table: RawTable, indices: Sequence[int]) -> dict[int, float]:
    columns = {}
    # A reduction over all columns at once is much faster, unless the rows are short.
    is_wide = len(table.columns) > 16
    minima = np.zeros(len(table.columns))
    maxima = np.zeros(len(table.columns))
    if is_wide:
        minima[:] = np.fmin.reduce(table.numbers)
        maxima[:] = np.fmax.reduce(table.numbers)
    for index in indices:
        column = table.columns[index]
        columns[index] = column.numbers if column.codes is None else estimate_values(column)
        if column.codes is not None or not is_wide:
            minima[index] = np.fmin.reduce(columns[index])
            maxima[index] = np.fmax.reduce(columns[index])
    return find_missing_codes(columns, minima, maxima)


def _find_counters(table: RawTable, indices: Sequence[int]) -> set[int]:
    columns = [table.columns[index] for index in indices]
    return {
        column.index for column in columns if column.codes is None and is_counter(column.numbers)
    }
