"""Finding the training table's columns in a test table: by name, or else by position."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple, Sequence

import numpy as np

from tabular.cells import fold_case
from tabular.column_roles import is_counter, is_id_name
from tabular.raw_table import Layout, RawTable
from tabular.schema import Schema
from toolkit.errors import InputError


class MatchMethod(Enum):
    NAME = auto()
    POSITION = auto()


class ColumnMatch(NamedTuple):
    """Column indices of the test table."""

    method: MatchMethod
    feature_indices: Sequence[int]
    target_index: int | None  # the column that may hold the true labels
    has_target_name: bool = False  # whether that column is named like the training target
    id_index: int | None = None  # for the prediction file
    skips_first_column: bool = False  # as an id that the training table lacks
    unused_indices: Sequence[int] = ()  # columns that the training table lacks


def match_columns(path: str, layout: Layout, schema: Schema) -> ColumnMatch:
    """Match the test table at `path`, which has `layout`."""
    training_names, test_names = _normalize_names(schema, layout)
    features = schema.feature_indices
    target = schema.target.column_index
    if test_names and test_names == training_names:  # also if names are duplicated
        match = ColumnMatch(MatchMethod.NAME, features, target, has_target_name=True)
    elif test_names and test_names == training_names[:target] + training_names[target + 1 :]:
        indices = [index - 1 if index > target else index for index in features]
        match = ColumnMatch(MatchMethod.NAME, indices, None)
    elif {*training_names} & {*test_names} - {""}:
        match = _match_by_name(path, training_names, test_names, schema)
    else:
        match = _match_by_position(path, layout, schema)
    return match._replace(id_index=_find_id_column(layout, schema, match))


def find_by_name(schema: Schema, layout: Layout, column_indices: Sequence[int]) -> dict[int, int]:
    """Map those `column_indices` of the training table whose names `layout` has to its indices."""
    training_names, test_names = _normalize_names(schema, layout)
    test_indices = {name: index for index, name in enumerate(test_names)}
    return {
        index: test_indices[training_names[index]]
        for index in column_indices
        if training_names and training_names[index] in test_indices
    }


def _normalize_names(schema: Schema, layout: Layout) -> tuple[list[str], list[str]]:
    """Return both tables' names in lower case, unless case distinguishes training columns."""
    training_names = list(schema.layout.column_names)
    if len({*map(fold_case, training_names)}) < len({*training_names}):
        return training_names, list(layout.column_names)
    return [*map(fold_case, training_names)], [*map(fold_case, layout.column_names)]


def _match_by_name(
    path: str, training_names: Sequence[str], test_names: Sequence[str], schema: Schema
) -> ColumnMatch:
    for index in schema.feature_indices:
        test_count = test_names.count(training_names[index])
        training_count = training_names.count(training_names[index])
        if test_count != 1 or training_count != 1:
            alternative = "" if test_count else ", or exclude it with --drop"
            raise InputError(
                f"{path}: the header has {test_count} columns named "
                f"{schema.get_header_name(index)!r} and the training file has {training_count}; "
                f"matching by name needs one in each{alternative}"
            )
    features = [test_names.index(training_names[index]) for index in schema.feature_indices]
    extra_indices = [
        index
        for index, name in enumerate(test_names)
        if name and name not in training_names and not is_id_name(name)
    ]
    target_name = training_names[schema.target.column_index]
    if target_name and target_name in test_names:
        target = test_names.index(target_name)
        return ColumnMatch(MatchMethod.NAME, features, target, True, unused_indices=extra_indices)
    if len(extra_indices) == 1:
        return ColumnMatch(MatchMethod.NAME, features, extra_indices[0])
    return ColumnMatch(MatchMethod.NAME, features, None, unused_indices=extra_indices)


def _match_by_position(path: str, layout: Layout, schema: Schema) -> ColumnMatch:
    """A test table has all training columns or only the features, with or without the target."""
    features = schema.feature_indices
    target = schema.target.column_index
    all_indices = list(range(schema.layout.column_count))
    has_extra_id = _starts_with_id(layout) and not _starts_with_id(schema.layout)
    for offset in (1, 0) if has_extra_id and 0 in (*features, target) else (0,):
        for indices in (
            [index for index in all_indices if index != target],
            all_indices,
            features,
            sorted([*features, target]),
        ):
            if len(indices) == layout.column_count - offset:
                test_indices = {index: rank + offset for rank, index in enumerate(indices)}
                return ColumnMatch(
                    MatchMethod.POSITION,
                    [test_indices[index] for index in features],
                    test_indices.get(target),
                    skips_first_column=offset == 1,
                )
    position = min(layout.column_count, len(all_indices)) + 1
    raise InputError(
        f"{path}, line {layout.first_data_line}, column {position}: rows have "
        f"{layout.column_count} columns, but {schema.path} has {len(features)} features and a label"
    )


def _starts_with_id(layout: Layout) -> bool:
    names = layout.column_names
    return bool(names) and (not names[0] or is_id_name(names[0]))


def _find_id_column(layout: Layout, schema: Schema, match: ColumnMatch) -> int | None:
    counter_names = {
        fold_case(schema.get_header_name(index))
        for index in schema.counter_indices
        if index in schema.exclusions
    }
    indices = [
        index
        for index, name in enumerate(layout.column_names)
        if name and index != match.target_index
        if is_id_name(name) or fold_case(name) in counter_names
    ]
    non_features = [index for index in indices if index not in match.feature_indices]
    if non_features:
        return non_features[0]
    return 0 if 0 in indices else None  # a feature such as shop_id counts only as the first column


def skip_unnamed_id(
    match: ColumnMatch, table: RawTable, schema: Schema, last_column_has_labels: bool
) -> ColumnMatch:
    """Without names, an extra column may be a leading id instead of trailing labels.

    Only the values distinguish those, so this step of matching follows the reading.
    """
    if match.method is MatchMethod.NAME or match.feature_indices[0] != 0:
        return match
    if match.target_index != len(match.feature_indices) or not _has_leading_id(table, schema):
        return match
    if last_column_has_labels:
        raise InputError(
            f"{table.path}: either column 1 is an id, or column {len(match.feature_indices) + 1} "
            "holds the labels: give both files a header, or remove that column"
        )
    features = [index + 1 for index in match.feature_indices]
    return match._replace(feature_indices=features, target_index=None, skips_first_column=True)


@np.errstate(invalid="ignore")  # the range of a categorical feature is NaN
def _has_leading_id(table: RawTable, schema: Schema) -> bool:
    """Return whether the test table's first column is an id, and not the first feature."""
    if table.columns[0].codes is not None or schema.feature_indices[0] in schema.counter_indices:
        return False
    values = table.columns[0].numbers.astype(np.float64)
    if is_counter(values):
        return True
    minimum, maximum = schema.first_feature_range
    is_outside = (values < minimum) | (values > maximum)
    is_increasing = len(values) >= 5 and (np.diff(values) > 0).all()
    return bool(is_increasing and (values % 1 == 0).all() and is_outside.mean() > 0.5)
