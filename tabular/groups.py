"""Which rows must stay in one cross-validation fold: those of a subject, or of a time block."""

from __future__ import annotations

from enum import Enum, auto
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from tabular.categorical_columns import (
    MISSING_CATEGORY,
    UNKNOWN_CATEGORY,
    encode_categories,
    match_categories,
)
from tabular.column_matching import find_by_name
from tabular.column_roles import Exclusion
from tabular.conversion import find_missing
from tabular.dataset import Subjects
from tabular.inference import Inference
from tabular.numeric_columns import estimate_values
from tabular.query_table import QueryTable
from tabular.raw_table import Column, Layout
from tabular.schema import Schema
from tabular.statistical_tests import Sample, are_integers
from tabular.subjects import (
    Candidate,
    has_new_subjects,
    has_similar_rows,
    make_candidate,
    make_feature_candidate,
    number_groups,
)
from tabular.time_axes import TimeAxis, depends_on_time, find_column_encoding, iter_time_axes
from toolkit.errors import InputError
from utils import Array

FOLD_COUNT = 5


class GroupKind(Enum):
    SUBJECT = auto()
    TIME_BLOCK = auto()


class Grouping(NamedTuple):
    kind: GroupKind
    column_indices: Sequence[int]  # in the training table
    groups: Array  # each row's group, from 0
    time_axis: TimeAxis | None = None  # if features hold the time


def group_by_column(inference: Inference, column_index: int) -> Grouping:
    """Return the groups of the column that --group names."""
    column = inference.table.columns[column_index]
    days = inference.group_days
    axis = None
    encoding = find_column_encoding(column) if days is None else None
    if encoding:
        days = TimeAxis(encoding, [0]).compute_days(estimate_values(column)[:, None])
        if column_index in inference.schema.feature_indices:
            axis = TimeAxis(encoding, [inference.schema.feature_indices.index(column_index)])
    if days is None:
        grouping = Grouping(GroupKind.SUBJECT, [column_index], _number_column_groups(column))
    else:
        grouping = Grouping(GroupKind.TIME_BLOCK, [column_index], make_time_blocks(days), axis)
    group_count = grouping.groups.max() + 1
    if group_count < FOLD_COUNT:
        raise InputError(f"--group {column.name}: five folds need 5 values, not {group_count}")
    return grouping


def detect_absent_subjects(schema: Schema, sample: Sample, test_layout: Layout) -> Grouping | None:
    """Return the grouping by a subject feature that the test table's header lacks, if any."""
    present = find_by_name(schema, test_layout, schema.feature_indices)
    absent = [i for i, index in enumerate(schema.feature_indices) if index not in present]
    if not present or len(absent) != 1:
        return None
    candidate = make_feature_candidate(sample, absent[0])
    if not (candidate and has_similar_rows(candidate, sample)):
        return None
    return Grouping(GroupKind.SUBJECT, [schema.feature_indices[absent[0]]], candidate.groups)


def detect_grouping(
    inference: Inference, sample: Sample, query: QueryTable | None
) -> tuple[Grouping | None, Subjects | None]:
    """Return the folds' groups; and, with no test table, any feature that identifies subjects."""
    feature_indices = inference.schema.feature_indices
    test_X = query.matrix.X if query else None
    axes = (axis for axis in iter_time_axes(sample) if depends_on_time(axis, sample, test_X))
    axis = next(axes, None)
    time_indices = axis.feature_indices if axis else ()

    groupings = list(_iter_excluded_subjects(inference, sample, query))
    possible_subjects = []
    for index in range(len(feature_indices)):
        candidate = None if index in time_indices else make_feature_candidate(sample, index)
        if candidate is None:
            continue
        if test_X is None:
            if has_similar_rows(candidate, sample):
                possible_subjects.append(Subjects(index, candidate.groups))
        elif _has_new_values(candidate, sample, index, test_X[:, index]):
            groupings.append(
                Grouping(GroupKind.SUBJECT, [feature_indices[index]], candidate.groups)
            )

    # A subject's attributes, such as its age, give fewer groups than its identifier.
    if groupings:
        return max(groupings, key=lambda grouping: grouping.groups.max()), None
    subjects = max(possible_subjects, key=lambda found: found.groups.max(), default=None)
    if axis is None:
        return None, subjects
    column_indices = [feature_indices[index] for index in axis.feature_indices]
    blocks = make_time_blocks(axis.compute_days(sample.X))
    return Grouping(GroupKind.TIME_BLOCK, column_indices, blocks, axis), subjects


def _has_new_values(candidate: Candidate, sample: Sample, index: int, test_values: Array) -> bool:
    if candidate.is_numeric:
        if not are_integers(test_values):
            return False
        is_unseen = ~np.isin(test_values, sample.X[:, index])
    else:
        is_unseen = test_values == UNKNOWN_CATEGORY
    is_missing = find_missing(test_values, sample.features[index])
    return has_new_subjects(candidate, is_unseen & ~is_missing, sample)


def _iter_excluded_subjects(
    inference: Inference, sample: Sample, query: QueryTable | None
) -> Iterator[Grouping]:
    """With under two rows per subject, the identifier is excluded as free text."""
    schema = inference.schema
    indices = [i for i, reason in schema.exclusions.items() if reason is Exclusion.FREE_TEXT]
    test_indices = find_by_name(schema, query.table.layout, indices) if query else {}
    for index in indices:
        column = inference.table.columns[index]
        candidate = make_candidate(_number_column_groups(column), None, is_numeric=False)
        if candidate is None:
            continue
        if query and index in test_indices:
            cells = encode_categories(query.table.columns[test_indices[index]])
            matches = match_categories(cells.categories, encode_categories(column).categories)
            is_subject = has_new_subjects(candidate, matches[cells.codes] < 0, sample)
        else:
            is_subject = has_similar_rows(candidate, sample)
        if is_subject:
            yield Grouping(GroupKind.SUBJECT, [index], candidate.groups)


def _number_column_groups(column: Column) -> Array:
    codes, categories = encode_categories(column)
    return number_groups(codes, (codes == 0) & (categories[0] == MISSING_CATEGORY))


def make_time_blocks(days: Array) -> Array:
    """Number five consecutive time blocks, as equal in size as keeping days whole allows."""
    days = np.where(np.isnan(days), np.nanmedian(days), days)
    if len(np.unique(np.floor(days))) >= 4 * FOLD_COUNT:
        days = np.floor(days)
    _, inverse, counts = np.unique(days, return_inverse=True, return_counts=True)
    blocks = (counts.cumsum() - counts // 2 - 1) * FOLD_COUNT // len(days)
    if len(np.unique(blocks)) < FOLD_COUNT:  # one time has most of the rows
        blocks = np.arange(len(counts)) * min(FOLD_COUNT, len(counts)) // len(counts)
    return blocks[inverse]
