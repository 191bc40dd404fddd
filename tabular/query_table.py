"""Reading a test table by the training table's schema, with its ids and any true labels."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from tabular.categorical_columns import MISSING_CATEGORY, encode_categories
from tabular.cells import is_number, parse_number
from tabular.column_matching import ColumnMatch, MatchMethod, match_columns, skip_unnamed_id
from tabular.conversion import FeatureMatrix, apply_schema, mask_missing_code, parse_target_values
from tabular.dataset import Ids
from tabular.labels import Classes, Targets, read_class_labels, read_target_values
from tabular.numeric_columns import is_numeric
from tabular.raw_table import Column, Layout, RawTable
from tabular.schema import Schema
from tabular.table_layout import LayoutHints
from tabular.table_reader import ReadOptions, TableFile
from toolkit.errors import InputError


class QueryTable(NamedTuple):
    table: RawTable
    match: ColumnMatch
    matrix: FeatureMatrix
    targets: Targets | None  # None unless the column at `match.target_index` holds them
    ids: Ids | None
    has_label_periods: bool  # whether a period after each label was ignored


def detect_query_layout(file: TableFile, schema: Schema, header: bool | None) -> Layout:
    has_single_feature = len(schema.columns) == 1
    delimiter = schema.layout.delimiter
    has_decimal_comma = schema.number_format.decimal_separator == ","
    inherits_delimiter = (has_single_feature or has_decimal_comma) and delimiter != " "
    texts = {category for feature in schema.features for category in feature.categories}
    texts.update(schema.classes.names if schema.classes else ())
    hints = LayoutHints(
        schema.layout.column_names,
        schema.layout.metadata_rows,
        categories={text for text in texts if text and not is_number(text)},
        fallback_delimiter=delimiter if inherits_delimiter else ",",
        has_single_feature=inherits_delimiter and has_single_feature,
    )
    return file.detect_layout(header, hints)


def read_query_table(file: TableFile, layout: Layout, schema: Schema) -> QueryTable:
    match = match_columns(file.path, layout, schema)
    text_indices = [match.id_index, match.target_index if schema.classes else None]
    options = ReadOptions(
        [index for index in text_indices if index is not None],
        has_decimal_commas=schema.number_format.decimal_separator == ",",
    )
    table = file.read(layout, options)

    targets = None
    has_label_periods = False
    if match.target_index is not None:
        column = table.columns[match.target_index]
        labels = None
        if schema.classes:
            labels = _find_labels(column, schema, schema.classes, match.has_target_name)
        has_targets = labels is not None if schema.classes else is_numeric(column)
        if not (has_targets and _has_text_labels(schema)):
            match = skip_unnamed_id(match, table, schema, has_targets)
        if schema.classes and labels is not None:
            classes = schema.classes.extend(labels)
            targets = Targets(classes.encode(labels)[column.get_codes()], classes)
            has_label_periods = any(
                label == text.rstrip(".") != text for label, text in zip(labels, column.texts)
            )
        elif has_targets:
            targets = Targets(parse_target_values(schema, table, column), None)
        elif match.target_index is not None and match.method is MatchMethod.POSITION:
            _check_extra_column(table, column, schema)

    matrix = apply_schema(schema, table, match.feature_indices)
    return QueryTable(
        table, match, matrix, targets, _read_ids(table, match, schema), has_label_periods
    )


def read_label_file(path: str, row_count: int, schema: Schema) -> Targets:
    if schema.classes:
        return read_class_labels(path, row_count, schema.classes)
    targets = read_target_values(path, row_count, schema.target.unit)
    return targets._replace(y=mask_missing_code(targets.y, schema.target))


def list_present_values(column: Column) -> list[str]:
    categories = encode_categories(column).categories
    return [category for category in categories if category != MISSING_CATEGORY]


def _has_text_labels(schema: Schema) -> bool:
    return schema.classes is not None and not schema.classes.is_numeric


def _find_labels(
    column: Column, schema: Schema, classes: Classes, has_target_name: bool
) -> Sequence[str] | None:
    """Return the column's texts as labels, or None if they are not the training table's."""
    code = schema.target.missing_code
    texts = ["" if code is not None and parse_number(t) == code else t for t in column.texts]
    counts = column.count_texts() * np.array([t not in classes.missing_markers for t in texts])
    # A numeric feature may share some values with numeric labels.
    threshold = counts.sum() / 2 if classes.is_numeric and not has_target_name else 0
    for labels in (texts, [text.rstrip(".") for text in texts]):
        if counts[[label in classes for label in labels]].sum() > threshold:
            return labels
    return None


def _check_extra_column(table: RawTable, column: Column, schema: Schema) -> None:
    """Raise InputError if an unnamed column that holds no labels suggests misaligned features."""
    values = {*list_present_values(column)}
    is_like_feature = is_numeric(column) or values & {*schema.features[-1].categories}
    if values and (is_like_feature or not _has_text_labels(schema)):
        raise InputError(
            f"{table.path}, line {table.line_numbers[0]}, column {column.index + 1}: there is one "
            f"column more than the {len(schema.columns)} features, "
            "but it does not hold the training labels"
        )


def _read_ids(table: RawTable, match: ColumnMatch, schema: Schema) -> Ids | None:
    if match.id_index is None:
        return None
    column = table.columns[match.id_index]
    target_name = schema.get_header_name(schema.target.column_index) or "Prediction"
    values = [column.texts[code] for code in column.get_codes().tolist()]
    return Ids(column.header_name, target_name, values)
