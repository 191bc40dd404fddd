"""`read_table`: the scripts' reader, for use from Python."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Iterable, Union

import numpy as np

from tabular import notices
from tabular.dataset import NO_LABEL
from tabular.feature_table import FeatureTable
from tabular.labels import Classes
from tabular.options import Choices
from tabular.pipeline import load_tables, report_query_table
from tabular.query_table import detect_query_layout, read_query_table
from tabular.schema import Schema
from tabular.table_reader import open_table
from toolkit.errors import InputError
from utils import Array

Columns = Union[str, int, Iterable[Union[str, int]]]


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The result of `read_table`."""

    X: FeatureTable
    y: Array | None  # None if a table that is read `like` another has no target
    warnings: list[str]  # all notices about the file
    groups: Array | None  # rows with the same number must stay in one fold
    target_name: str
    schema: Schema

    def __repr__(self) -> str:
        return f"Table(X={self.X!r}, target_name={self.target_name!r})"


def read_table(
    path: str | os.PathLike[str],
    target: str | int | None = None,
    drop: Columns = (),
    keep: Columns = (),
    categorical: Columns = (),
    header: bool | None = None,
    like: Table | None = None,
) -> Table:
    """Read a delimited text, ARFF or .npy file by the rules of docs/files.md. Print nothing.

    A column is given by its name in any letter case, or by its position from 1.

    Parameters:
        target: the column to predict; by default the last, or a first one named like `label`.
        drop, keep, categorical: one column or several, as for --drop, --keep and --words.
        header: whether the first row has the column names; None detects it.
        like: an earlier result, whose schema applies. X then has exactly its features.

    `y` has floats for a continuous target, integers if the labels are distinct integers, and
    otherwise strings. With `like`, a row whose target is missing has NaN, or None among labels.
    """
    path = os.fsdecode(path)
    if header not in (None, True, False):
        raise InputError(f"header must be True, False or None, not {header!r}")
    choices = Choices(
        target=None if target is None else str(target),
        drop=_list_selectors(drop),
        keep=_list_selectors(keep),
        header=header,
        words=_list_selectors(categorical),
        group=None,
        check_data=True,
    )
    if like is not None:
        if not isinstance(like, Table):
            raise InputError(f"like must be a result of read_table, not a {type(like).__name__}")
        if choices.drop or choices.keep or choices.words or target is not None:
            raise InputError("like determines target, drop, keep and categorical: omit them")
        return _read_with_schema(path, like.schema, header)
    data, schema = load_tables(path, None, None, False, choices, regression=None)
    y = _decode_labels(data.y, schema.classes) if schema.classes else data.y
    X = FeatureTable(data.X.astype(np.float64, copy=False), data.features)
    return Table(X, y, list(data.notices), data.info.groups, data.info.target_name, schema)


def _list_selectors(columns: Columns) -> list[str]:
    if isinstance(columns, (str, int, np.integer)):
        return [str(columns)]
    return [str(column) for column in columns]


def _read_with_schema(path: str, schema: Schema, header: bool | None) -> Table:
    file = open_table(path)
    query = read_query_table(file, detect_query_layout(file, schema, header), schema)
    all_notices = report_query_table(schema, query)
    y = None
    if query.targets:
        y = query.targets.y
        if query.targets.classes:
            y = _decode_labels(y, query.targets.classes)
            all_notices += notices.describe_classes(query.targets.classes)
    X = FeatureTable(query.matrix.X.astype(np.float64, copy=False), schema.features)
    warnings = [notice.text for notice in all_notices]
    return Table(X, y, warnings, None, schema.target.feature.name, schema)


def _decode_labels(indices: Array, classes: Classes) -> Array:
    """The training classes decide between integers and strings, so that both tables agree."""
    integers = [_parse_integer(name, classes) for name in classes.names]
    training_integers = integers[: classes.training_count]
    has_integers = len({*training_integers} - {None}) == classes.training_count
    labels = [
        integer if has_integers and integer is not None else name
        for integer, name in zip(integers, classes.names)
    ]
    if NO_LABEL in indices or (has_integers and None in integers):
        return np.array([*labels, None], object)[indices]  # NO_LABEL selects the last
    return np.array(labels)[indices]


def _parse_integer(label: str, classes: Classes) -> int | None:
    value = classes.parse_value(label)
    return int(value) if value is not None and value == int(value) and abs(value) < 2**63 else None
