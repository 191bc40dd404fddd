"""Reading a training table: the columns that the options name, its labelled rows, its classes."""

from __future__ import annotations

from dataclasses import replace
from typing import Collection, NamedTuple, Sequence

import numpy as np

from tabular.categorical_columns import encode_categories, get_missing_markers
from tabular.cells import NUMERIC_MISSING_MARKERS, fold_case, parse_number
from tabular.column_roles import choose_default_target, find_column
from tabular.header_row import TARGET_NAMES
from tabular.labels import Classes
from tabular.missing_codes import find_missing_label
from tabular.numeric_columns import is_numeric
from tabular.options import NO_GROUPS, Choices, ColumnSelector
from tabular.raw_table import Column, Layout, RawTable, SkipReason
from tabular.table_layout import LayoutHints
from tabular.table_reader import ReadOptions, TableFile
from toolkit.errors import InputError

MAX_CLASSES = 1000
MAX_LABEL_TEXTS = 10 * MAX_CLASSES  # a class may have several, such as 2 and 2.0


class Roles(NamedTuple):
    """The user's choices, as column indices."""

    target: int
    dropped: Collection[int]
    kept: Collection[int]
    categorical: Collection[int]
    group: int | None


class TargetProblem(NamedTuple):
    """Why the target is unsuitable for classification."""

    target_name: str
    cause: str
    is_numeric: bool
    alternatives: Sequence[tuple[str, int]]  # the name and class count of more suitable columns

    def describe(self) -> str:
        text = f"the target, {self.target_name}, {self.cause}."
        columns = ", ".join(f"{name} ({count} classes)" for name, count in self.alternatives)
        return f"{text} Possible class columns: {columns}." if columns else text


class TrainingTable(NamedTuple):
    table: RawTable  # without the rows whose target is missing
    roles: Roles
    classes: Classes | None  # None for a continuous target
    missing_label: float | None = None  # a missing-value code among the class labels
    regression_cause: TargetProblem | None = None  # if the target decided for regression


def read_training_table(
    file: TableFile,
    test_file: TableFile | None,
    label_first: bool,
    choices: Choices,
    regression: bool | None,
) -> TrainingTable:
    """If `regression` is None, a numeric target is continuous if it is unsuitable as classes."""
    layout = file.detect_layout(choices.header)
    if layout.column_count < 2:
        raise InputError(
            f"{file.path} has one column, but needs features and a label, "
            "separated by commas, semicolons, tabs or spaces"
        )
    roles = _resolve_roles(file.path, layout, test_file, label_first, choices)
    layout = replace(layout, categorical_indices={*layout.categorical_indices, *roles.categorical})

    problem = None
    if not regression:
        result = _read_for_classification(file, layout, roles, allows_regression=regression is None)
        if isinstance(result, TrainingTable):
            return result
        if regression is False or not result.is_numeric:
            raise _make_target_error(file.path, result)
        problem = result
    table = file.read(layout, ReadOptions())
    table = _select_labelled_rows(table, roles.target, NUMERIC_MISSING_MARKERS)
    target = table.columns[roles.target]
    if not is_numeric(target):
        raise InputError(
            f"{file.path}: the target, {target.name}, is categorical: choose a numeric column "
            "with --target, or omit the argument `regression`"
        )
    return TrainingTable(table, roles, None, regression_cause=problem)


def _resolve_roles(
    path: str, layout: Layout, test_file: TableFile | None, label_first: bool, choices: Choices
) -> Roles:
    def find_columns(selectors: Sequence[ColumnSelector]) -> set[int]:
        return {find_column(path, layout, selector) for selector in selectors}

    dropped = find_columns(choices.drop)
    kept = find_columns(choices.keep)
    categorical = find_columns(choices.words)
    group = None
    if choices.group is not None and choices.group != NO_GROUPS:
        group = find_column(path, layout, choices.group)
    if choices.target is not None:
        target = find_column(path, layout, choices.target)
    else:
        test_names: Sequence[str] = ()
        if test_file and layout.column_names:
            hints = LayoutHints(layout.column_names)
            test_names = test_file.detect_layout(choices.header, hints).column_names
        ineligible = dropped if group is None else {*dropped, group}
        target = choose_default_target(layout, test_names, ineligible, label_first)
    if dropped & {*kept, *categorical, target}:
        raise InputError("--drop names the target, or a column that --keep or --words names")
    if target == group:
        raise InputError("--group names the target")
    return Roles(target, dropped, kept, categorical, group)


def _read_for_classification(
    file: TableFile, layout: Layout, roles: Roles, allows_regression: bool
) -> TrainingTable | TargetProblem:
    table = file.read(layout, ReadOptions([roles.target], MAX_LABEL_TEXTS))
    markers = get_missing_markers(table.columns[roles.target])
    table = _select_labelled_rows(table, roles.target, markers)
    target = table.columns[roles.target]

    missing_label = None
    values = np.array([parse_number(text) for text in target.texts], float)
    if not (roles.target in roles.kept or target.is_declared_categorical or np.isnan(values).any()):
        missing_label = find_missing_label(values)
    if missing_label is not None:
        is_missing = (values == missing_label)[target.get_codes()]
        table = table.drop_rows(is_missing, SkipReason.MISSING_TARGET)
        target = table.columns[roles.target]

    classes = Classes(target.texts, layout.delimiter, markers)
    cause = _find_unsuitability(target, classes, allows_regression)
    if cause:
        has_numbers = len(classes.names) > 1 and is_numeric(target)
        return TargetProblem(target.name, cause, has_numbers, _list_class_columns(table, target))
    return TrainingTable(table, roles, classes, missing_label)


def _select_labelled_rows(
    table: RawTable, target_index: int, missing_markers: Collection[str]
) -> RawTable:
    _check_header_not_repeated(table)
    target = table.columns[target_index]
    # The last entry is for NUMBER_CODE.
    is_missing_text = np.array([text in missing_markers for text in target.texts] + [False])
    if not is_missing_text.any():
        return table
    is_missing = is_missing_text[target.get_codes()]
    if is_missing.all():
        problem = TargetProblem(target.name, "is empty", False, _list_class_columns(table, target))
        raise _make_target_error(table.path, problem)
    return table.drop_rows(is_missing, SkipReason.MISSING_TARGET)


def _check_header_not_repeated(table: RawTable) -> None:
    columns = table.columns
    if table.layout.column_names and all(column.header_name in column.texts for column in columns):
        matches = [column.codes == column.texts.index(column.header_name) for column in columns]
        is_header = np.all(matches, axis=0)
        if is_header.any():
            message = "the header is repeated here: delete this line"
            raise table.make_cell_error(columns[0], is_header, message)


def _find_unsuitability(target: Column, classes: Classes, allows_regression: bool) -> str | None:
    """Return the predicate of a sentence on why `target` cannot be classes, or None if it can."""
    if not target.is_declared_categorical:
        for name in classes.names:
            value = classes.parse_value(name)
            if value is not None and value != int(value):
                return f"is continuous (it holds {name})"
    class_count = len(classes.names)
    if class_count > MAX_CLASSES or len(target.texts) > MAX_LABEL_TEXTS:
        return f"has more classes than the limit of {MAX_CLASSES:,}"
    row_count = len(target.numbers)
    class_sizes = np.bincount(classes.encode(target.texts), target.count_texts())
    rare_count = np.count_nonzero(class_sizes < 3)
    may_be_continuous = allows_regression and class_count > 1 and is_numeric(target)
    if rare_count > 20 and (2 * rare_count >= class_count or may_be_continuous):
        return f"has {class_count} classes, {rare_count} of them with under three rows"
    if may_be_continuous and class_count > max(5, row_count / 2):
        return f"has {class_count} distinct numbers in {row_count} rows"
    if class_count == 1 < row_count:
        return f"has only one class ({classes.names[0]})"
    return None


def _list_class_columns(table: RawTable, target: Column) -> list[tuple[str, int]]:
    """Return the name and class count of the three other columns most likely to be the target."""
    candidates = []
    for column in table.columns:
        if column is target or (column.codes is None and (column.numbers % 1).any()):
            continue
        class_sizes = np.bincount(encode_categories(column).codes)
        row_count = class_sizes.sum()
        if 2 <= len(class_sizes) <= min(50, row_count / 2) and class_sizes.max() < 0.9 * row_count:
            candidates.append((column, len(class_sizes)))

    def score_candidate(candidate: tuple[Column, int]) -> tuple[bool, bool, int]:
        column, class_count = candidate
        is_first_or_last = column.index in (0, len(table.columns) - 1)
        return fold_case(column.header_name) in TARGET_NAMES, is_first_or_last, -class_count

    candidates.sort(key=score_candidate, reverse=True)
    return [(column.name, class_count) for column, class_count in candidates[:3]]


def _make_target_error(path: str, problem: TargetProblem) -> InputError:
    return InputError(
        f"{path}: {problem.describe()} "
        "Choose the target with --target, or predict a number with run_me.py regression"
    )
