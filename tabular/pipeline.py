"""Running the stages in order: read, infer the schema, apply it, group, check and report."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator, NamedTuple

import numpy as np

from tabular import notices
from tabular.column_roles import Exclusion
from tabular.conversion import FeatureMatrix, build_matrix
from tabular.data_checks import find_excess_duplicates, find_outliers
from tabular.dataset import Subjects, TableInfo
from tabular.distribution_shift import compute_profile, find_shifts
from tabular.encoder import TableData
from tabular.groups import (
    Grouping,
    GroupKind,
    detect_absent_subjects,
    detect_grouping,
    group_by_column,
)
from tabular.inference import Inference, infer_schema
from tabular.notices import Notice
from tabular.options import Choices
from tabular.query_table import QueryTable, detect_query_layout, read_label_file, read_query_table
from tabular.schema import Schema
from tabular.statistical_tests import Sample
from tabular.table_reader import TableFile, open_table
from tabular.training_table import Roles, read_training_table
from utils import Array


class LoadedTables(NamedTuple):
    data: TableData
    schema: Schema


class _Tables(NamedTuple):
    """The converted tables, and their folds."""

    schema: Schema
    matrix: FeatureMatrix
    query: QueryTable | None = None
    grouping: Grouping | None = None
    subjects: Subjects | None = None

    def make_sample(self, y: Array) -> Sample:
        return Sample(self.matrix.X, y, self.schema.features, self.schema.classes is not None)


def load_tables(
    train: str,
    test: str | None,
    labels: str | None,
    label_first: bool,
    choices: Choices,
    regression: bool | None,
) -> LoadedTables:
    """See `data_files.load`. The schema has a profile if `test` or `choices.check_data` is set."""
    file = open_table(train)
    test_file = None if test is None else open_table(test)
    training = read_training_table(file, test_file, label_first, choices, regression)
    inference = infer_schema(training)
    tables = _convert_and_group(inference, training.roles, test_file, choices)
    schema, matrix, query, grouping, subjects = tables
    if query or choices.check_data:
        time_axis = grouping.time_axis if grouping else None
        schema = replace(schema, profile=compute_profile(matrix.X, schema.features, time_axis))

    training_notices = [
        *notices.describe_reading(inference.table),
        *notices.describe_schema(schema, len(inference.y)),
        *notices.describe_task(schema, training.regression_cause),
        *notices.describe_missing_values(schema, matrix),
        *notices.describe_suspect_features(schema, inference.table, training.roles, grouping),
        *notices.describe_folds(schema, grouping, subjects, is_detected=choices.group is None),
        *(_check_data(tables, inference) if choices.check_data else ()),
    ]
    all_notices = notices.add_path(train, training_notices)
    targets = None
    if query:
        all_notices += report_query_table(schema, query)
        targets = query.targets
        if labels is not None:
            targets = read_label_file(labels, len(query.matrix.X), schema)
            all_notices += notices.add_path(labels, notices.describe_label_file(targets))
    classes = targets.classes if targets else schema.classes
    if classes:
        all_notices += notices.describe_classes(classes)

    info = TableInfo(
        target_name=schema.target.feature.name,
        treatments=notices.list_treatments(schema, matrix),
        groups=grouping.groups if grouping else None,
        grouping=notices.format_grouping(schema, grouping) if grouping else "",
        subjects=subjects,
        warnings=[notice.text for notice in all_notices if notice.is_warning],
    )
    data = TableData(
        matrix.X,
        inference.y,
        list(classes.names) if classes else [],
        test_X=query.matrix.X if query else None,
        test_y=targets.y if targets else None,
        features=schema.features,
        ids=query.ids if query else None,
        notices=[notice.text for notice in all_notices],
        info=info,
    )
    return LoadedTables(data, schema)


def report_query_table(schema: Schema, query: QueryTable) -> list[Notice]:
    """Return the notices of a test table, including its comparison with the training table."""
    shifts = find_shifts(schema.profile, query.matrix.X, schema.features) if schema.profile else []
    query_notices = [
        *notices.describe_query_table(schema, query),
        *notices.describe_shifts(schema, shifts),
    ]
    return notices.add_path(query.table.path, query_notices)


def _convert_and_group(
    inference: Inference, roles: Roles, test_file: TableFile | None, choices: Choices
) -> _Tables:
    """Grouping depends on the test table's values, and may in turn exclude a feature."""
    schema = inference.schema
    matrix = build_matrix(schema, inference.table, schema.feature_indices, inference.values)
    tables = _Tables(schema, matrix)
    sample = tables.make_sample(inference.y)
    detects_groups = choices.group is None
    if roles.group is not None:
        tables = tables._replace(grouping=group_by_column(inference, roles.group))
    if test_file:
        layout = detect_query_layout(test_file, schema, choices.header)
        if detects_groups:
            tables = _set_grouping(tables, detect_absent_subjects(schema, sample, layout), roles)
        tables = tables._replace(query=read_query_table(test_file, layout, tables.schema))
    if detects_groups and tables.grouping is None:
        grouping, subjects = detect_grouping(inference, sample, tables.query)
        tables = _set_grouping(tables._replace(subjects=subjects), grouping, roles)
    return tables


def _set_grouping(tables: _Tables, grouping: Grouping | None, roles: Roles) -> _Tables:
    """A subject's identifier stops being a feature, unless it is kept or is the only one."""
    tables = tables._replace(grouping=grouping)
    if grouping is None or grouping.kind is not GroupKind.SUBJECT:
        return tables
    (column_index,) = grouping.column_indices
    feature_indices = tables.schema.feature_indices
    if column_index in (*roles.kept, *roles.categorical) or feature_indices == [column_index]:
        return tables
    tables = tables._replace(schema=tables.schema.exclude(column_index, Exclusion.GROUPS))
    if column_index not in feature_indices:
        return tables

    def remove_feature(matrix: FeatureMatrix) -> FeatureMatrix:
        return matrix._replace(X=np.delete(matrix.X, feature_indices.index(column_index), axis=1))

    query = tables.query
    if query:
        query = query._replace(matrix=remove_feature(query.matrix))
    return tables._replace(matrix=remove_feature(tables.matrix), query=query)


def _check_data(tables: _Tables, inference: Inference) -> Iterator[Notice]:
    sample = tables.make_sample(inference.y)
    if tables.grouping is None:  # otherwise copies are in one fold
        yield from notices.describe_duplicates(find_excess_duplicates(sample))
    test_X = tables.query.matrix.X if tables.query else None
    outliers = find_outliers(sample, test_X, tables.schema.target.feature.name)
    yield from notices.describe_outliers(outliers, inference.table)
