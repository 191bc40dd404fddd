"""The last stage: the results of the others, rendered as text for the user."""

from __future__ import annotations

from collections import Counter, defaultdict
from enum import Enum
from typing import Iterable, Iterator, NamedTuple, Sequence

from tabular.cells import fold_case, format_number, is_number, normalize_category
from tabular.column_matching import MatchMethod
from tabular.column_roles import Exclusion, is_possible_id
from tabular.conversion import FeatureMatrix
from tabular.data_checks import Duplicates, Outlier
from tabular.dataset import Subjects
from tabular.distribution_shift import Shift, ShiftKind
from tabular.encoder import get_one_hot_limit
from tabular.groups import Grouping, GroupKind
from tabular.header_row import TARGET_NAMES
from tabular.labels import Classes, Targets
from tabular.query_table import QueryTable, list_present_values
from tabular.raw_table import RawTable, SkipReason
from tabular.schema import ColumnType, Schema
from tabular.training_table import Roles, TargetProblem
from toolkit.terminal import format_list


class Notice(NamedTuple):
    text: str
    is_warning: bool = False  # whether it questions the data or the estimate


class Treatment(Enum):
    """How a feature is encoded. The values are for display."""

    NUMERIC = "numeric, used unchanged"
    IMPUTED = "numeric with missing values, imputed with the median and given an indicator column"
    CATEGORICAL = "categorical, one-hot encoded"
    DATE = "dates, encoded as the elapsed days and any recurring month, weekday and hour"
    TIME_OF_DAY = "times of day, encoded as hours since midnight"


TREATMENTS = {
    ColumnType.NUMERIC: Treatment.NUMERIC,
    ColumnType.CATEGORICAL: Treatment.CATEGORICAL,
    ColumnType.DATE: Treatment.DATE,
    ColumnType.TIME_OF_DAY: Treatment.TIME_OF_DAY,
}
SKIP_MESSAGES = {
    SkipReason.TITLE: "skipped the title on line(s) {lines}",
    SkipReason.COMMENT: "skipped the comments on line(s) {lines}",
    SkipReason.UNITS: "skipped the row of units on line {lines}",
    SkipReason.METADATA: "skipped the additional header row(s) on line {lines}",
    SkipReason.EMPTY: "skipped line(s) {lines}, which hold only delimiters",
    SkipReason.SUMMARY: "skipped the row(s) of totals or averages on line {lines}",
    SkipReason.MISSING_TARGET: "excluded {count} row(s) with no target, on line(s) {lines}",
}


def add_path(path: str, notices: Iterable[Notice]) -> list[Notice]:
    return [Notice(f"{path}: {notice.text}", notice.is_warning) for notice in notices]


def describe_reading(table: RawTable) -> Iterator[Notice]:
    if table.layout.header_line is not None:
        yield Notice(f"the header is on line {table.layout.header_line}")
    line_numbers: dict[SkipReason, list[int]] = defaultdict(list)
    for skipped in table.skipped:
        line_numbers[skipped.reason] += skipped.line_numbers
    for reason, lines in line_numbers.items():
        text = format_list(sorted(lines), 5)
        yield Notice(SKIP_MESSAGES[reason].format(count=len(lines), lines=text))


def describe_schema(schema: Schema, row_count: int) -> Iterator[Notice]:
    yield Notice(f"the target is {schema.target.feature.name}")
    excluded = []
    dropped = []
    for index, reason in sorted(schema.exclusions.items()):
        if reason is Exclusion.DROPPED:
            dropped.append(schema.get_column_name(index))
        else:
            excluded.append(f"{schema.get_column_name(index)} ({reason.value})")
    if excluded:
        yield Notice(f"excluded {format_list(excluded)}; --keep keeps a column")
    if dropped:
        yield Notice(f"dropped {format_list(dropped)}")

    columns = [schema.target, *schema.columns]
    units = [f"{column.feature.name} ({column.unit})" for column in columns if column.unit]
    if units:
        yield Notice(f"read as numbers, without their unit: {format_list(units)}")
    names_by_code = defaultdict(list)
    for column in columns:
        if column.missing_code is not None:
            names_by_code[column.missing_code].append(column.feature.name)
    for code, names in names_by_code.items():
        text = f"{format_number(code)} is read as a missing-value code in {format_list(names)}"
        yield Notice(f"{text}; --keep COLUMN reads it as a number", is_warning=True)

    limit = get_one_hot_limit(row_count)
    sizes = [
        f"{feature.name} (the most frequent of {len(feature.categories)})"
        if len(feature.categories) > limit
        else f"{feature.name} ({len(feature.categories)})"
        for feature in schema.features
        if feature.categories
    ]
    if sizes:
        yield Notice(f"one-hot encoded the categories of {format_list(sizes)}")
    for column in schema.columns:
        name = column.feature.name
        if column.column_type in (ColumnType.DATE, ColumnType.TIME_OF_DAY):
            yield Notice(f"{name} holds {TREATMENTS[column.column_type].value}")
        similar = _list_similar_categories(column.feature.categories)
        if similar:
            text = f"in {name}, these are different categories: {format_list(similar)}"
            yield Notice(text, is_warning=True)


def _list_similar_categories(categories: Sequence[str]) -> list[str]:
    if not categories:
        return []
    keys = [category.casefold().rstrip(".") for category in categories]
    counts = Counter(keys)
    return [category for category, key in zip(categories, keys) if counts[key] > 1]


def describe_missing_values(schema: Schema, matrix: FeatureMatrix) -> Iterator[Notice]:
    imputed: list[str] = []
    categorical: list[str] = []
    for column in schema.columns:
        count = matrix.missing_counts.get(column.column_index)
        if count:
            names = categorical if column.column_type is ColumnType.CATEGORICAL else imputed
            names.append(f"{column.feature.name} ({count})")
    if imputed:
        yield Notice(f"imputed the missing values of {format_list(imputed)} with the median")
    if categorical:
        yield Notice(f"the missing values of {format_list(categorical)} are a separate category")


def describe_suspect_features(
    schema: Schema, table: RawTable, roles: Roles, grouping: Grouping | None
) -> Iterator[Notice]:
    """Name the features that may be the intended target, or an id."""
    names = [schema.get_header_name(index) for index in schema.feature_indices]
    target_like_names = [name for name in names if fold_case(name) in TARGET_NAMES]
    if target_like_names and fold_case(schema.target.feature.name) not in TARGET_NAMES:
        text = f"{target_like_names[0]} is used as a feature; to predict it, name it with --target"
        yield Notice(text, is_warning=True)
    exempt_indices = {*roles.kept, *(grouping.column_indices if grouping else ())}
    for column in schema.columns:
        if column.column_type is ColumnType.NUMERIC and column.column_index not in exempt_indices:
            if is_possible_id(table.columns[column.column_index]):
                text = "is used as a feature, but never repeats: if it is an id, --drop it"
                yield Notice(f"{column.feature.name} {text}", is_warning=True)


def describe_task(schema: Schema, regression_cause: TargetProblem | None) -> Iterator[Notice]:
    if regression_cause:
        text = "So the task is regression; --target chooses another column"
        yield Notice(f"{regression_cause.describe()} {text}")
    classes = schema.classes
    is_declared = schema.target.column_index in schema.layout.categorical_indices
    if classes and len(classes.names) > 10 and not is_declared:
        if 2 * sum(map(is_number, classes.names)) > len(classes.names):
            yield Notice(
                f"the {len(classes.names)} numbers in {schema.target.feature.name} are treated as "
                "classes; if they are measurements, use run_me.py regression",
                is_warning=True,
            )


def describe_classes(classes: Classes) -> Iterator[Notice]:
    """Name the labels that may be typing errors."""
    variants = defaultdict(list)
    for name in classes.names:
        variants[normalize_category(name)].append(name)
    similar = "; ".join(", ".join(names) for names in variants.values() if len(names) > 1)
    if similar:
        text = f"labels that differ only in case or leading zeros are separate classes: {similar}"
        yield Notice(text, is_warning=True)
    non_numeric = [name for name in classes.names[: classes.training_count] if not is_number(name)]
    if len(non_numeric) == 1 and classes.training_count > 2:
        text = f"the label {non_numeric[0]} is the only class that is not a number: check it"
        yield Notice(text, is_warning=True)
    unseen = classes.names[classes.training_count :]
    if unseen:
        text = f"test labels that do not occur in training count as errors: {format_list(unseen)}"
        yield Notice(text, is_warning=True)


def describe_label_file(targets: Targets) -> Iterator[Notice]:
    if targets.header_line is not None:
        yield Notice(f"skipped the header on line {targets.header_line}")


def describe_query_table(schema: Schema, query: QueryTable) -> Iterator[Notice]:
    table = query.table
    match = query.match
    yield from describe_reading(table)
    has_headers = table.layout.column_names and schema.layout.column_names
    if has_headers and match.method is MatchMethod.POSITION:
        yield Notice("no column has a training column's name, so they are matched by position")
    if match.skips_first_column:
        yield Notice("excluded column 1 (an id)")
    if match.unused_indices:
        names = [table.columns[index].name for index in match.unused_indices]
        yield Notice(f"not used: {format_list(names)}")
    if match.target_index is not None:
        column = table.columns[match.target_index]
        if query.has_label_periods:
            yield Notice(
                f"its labels end in a period ({format_list(column.texts, 2)}), which the training "
                "labels lack; they are compared without it"
            )
        if query.targets is None:
            values = list_present_values(column)
            examples = f" (it has {format_list(values, 3)})" if values else ""
            text = f"does not hold the training labels{examples}, so it is not used"
            yield Notice(f"{column.name} {text}")
    unknown = [
        f"{column.feature.name} = {category or '?'}"
        for column in schema.columns
        for category in query.matrix.unknown_categories.get(column.column_index, ())
    ]
    if unknown:
        yield Notice(f"unknown categories are encoded as all zeros: {format_list(unknown, 5)}")
    yield from describe_missing_values(schema, query.matrix)


def describe_shifts(schema: Schema, shifts: Sequence[Shift]) -> Iterator[Notice]:
    descriptions = [_describe_shift(schema, shift) for shift in shifts[:5]]
    if len(shifts) > 5:
        descriptions.append(f"and {len(shifts) - 5} more")
    if descriptions:
        yield Notice(
            f"distribution shift, so the estimated error may not apply: {'; '.join(descriptions)}",
            is_warning=True,
        )


def _describe_shift(schema: Schema, shift: Shift) -> str:
    name = schema.columns[shift.feature_index].feature.name
    rows = f"in {shift.test_fraction:.0%} of the rows"
    if shift.kind is ShiftKind.MISSING:
        return f"{name} is missing {rows}"
    if shift.kind is ShiftKind.UNKNOWN_CATEGORY:
        return f"{name} has an unknown category {rows}"
    is_below = shift.kind is ShiftKind.BELOW
    if shift.is_time:
        return f"{name} is far {'before' if is_below else 'after'} the training period {rows}"
    low, high = shift.training_range
    return (
        f"{name} is {'below' if is_below else 'above'} its training range ({low:g} to {high:g}) "
        f"{rows}, with a median of {shift.test_median:g}"
    )


def format_grouping(schema: Schema, grouping: Grouping) -> str:
    names = ", ".join(map(schema.get_column_name, grouping.column_indices))
    if grouping.kind is GroupKind.TIME_BLOCK:
        return f"the folds are five time blocks, by {names}"
    return f"rows with the same {names} stay in one fold ({grouping.groups.max() + 1} groups)"


def describe_folds(
    schema: Schema, grouping: Grouping | None, subjects: Subjects | None, is_detected: bool
) -> Iterator[Notice]:
    dates = [feature for feature in schema.features if feature.date_origin]
    if grouping:
        yield Notice(f"{format_grouping(schema, grouping)}; --group none shuffles the rows")
    elif dates and is_detected:
        yield Notice(
            f"the folds are shuffled, as no time dependence was found in {dates[0].name}; "
            "name it with --group for time blocks"
        )
    if subjects:
        yield Notice(
            f"{schema.features[subjects.feature_index].name} seems to identify "
            f"{subjects.groups.max() + 1} subjects with several rows each, so the error for new "
            "subjects differs from that for known ones",
            is_warning=True,
        )


def describe_duplicates(duplicates: Duplicates | None) -> Iterator[Notice]:
    if duplicates:
        yield Notice(
            f"{duplicates.duplicate_count} of the {duplicates.row_count} rows are duplicates, "
            "including the target, which is more than chance explains. If they are copies, the "
            "estimate is optimistically biased",
            is_warning=True,
        )


def describe_outliers(outliers: Sequence[Outlier], table: RawTable) -> Iterator[Notice]:
    descriptions = []
    for name, value, row_index, is_test_row in outliers:
        if is_test_row:
            descriptions.append(f"test row {row_index + 1} ({name} = {value:g})")
        else:
            descriptions.append(f"line {table.line_numbers[row_index]} ({name} = {value:g})")
    if descriptions:
        yield Notice(f"check these outliers: {format_list(descriptions, 6)}", is_warning=True)


def list_treatments(schema: Schema, matrix: FeatureMatrix) -> list[tuple[str, list[str]]]:
    """Return each exclusion and treatment that occurs, with the names of its columns."""
    names = defaultdict(list)
    for index, reason in schema.exclusions.items():
        names[f"excluded ({reason.value})"].append(schema.get_column_name(index))
    for column in schema.columns:
        treatment = TREATMENTS[column.column_type]
        if treatment is Treatment.NUMERIC and matrix.missing_counts.get(column.column_index):
            treatment = Treatment.IMPUTED
        names[treatment.value].append(column.feature.name)
    return list(names.items())
