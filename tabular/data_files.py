"""The scripts' entry point: the options that describe a user's tables, and `load`.

The stages are imported on first use, which keeps the startup short for built-in data.
"""

from __future__ import annotations

import argparse
import itertools
from typing import Sequence

from tabular.encoder import TableData
from tabular.options import Choices
from toolkit.command_line import ArgumentParser
from toolkit.errors import InputError

NO_CHOICES = Choices()


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a table's columns, by name or by position from 1")
    group.add_argument("--target", metavar="COLUMN", help="the column to predict")
    for option, help_text in (
        ("--drop", "exclude these columns"),
        ("--keep", "keep a column that would be excluded, or a number like -9999"),
        ("--words", "treat as categorical"),
    ):
        group.add_argument(
            option, nargs="+", action="append", default=[], metavar="COLUMN", help=help_text
        )
    group.add_argument(
        "--header", choices=("yes", "no"), help="whether the first row has the column names"
    )


def choices(args: argparse.Namespace, has_table: bool) -> Choices:
    """Return the values of the options that `add_arguments` defines."""
    result = Choices(
        target=args.target,
        drop=tuple(itertools.chain(*args.drop)),
        keep=tuple(itertools.chain(*args.keep)),
        header=None if args.header is None else args.header == "yes",
        words=tuple(itertools.chain(*args.words)),
    )
    if result != NO_CHOICES and not has_table:
        raise InputError(
            "--target, --drop, --keep, --words and --header require a table of your own"
        )
    return result


def load(
    train: str,
    test: str | None = None,
    labels: str | None = None,
    label_first: bool = False,
    choices: Choices = NO_CHOICES,
    regression: bool | None = False,
) -> TableData:
    """Read a training table and, if given, a test table and a file of its labels.

    If `regression` is None, a numeric target is continuous if it is unsuitable as classes.
    """
    from tabular.pipeline import load_tables

    return load_tables(train, test, labels, label_first, choices, regression).data


def load_only(path: str, columns: Sequence[str], choices: Choices, regression: bool) -> TableData:
    """Read a table's target and only the features `columns`, in that order."""
    from tabular.column_roles import choose_default_target, find_column
    from tabular.table_reader import open_table

    layout = open_table(path).detect_layout(choices.header)
    indices = [find_column(path, layout, selector) for selector in columns]
    if len({*indices}) < len(indices):
        raise InputError("--columns names one column twice")
    if choices.target is None:
        target = choose_default_target(layout, (), indices, label_first=False)
    else:
        target = find_column(path, layout, choices.target)
    if target in indices:
        raise InputError("--columns names the target")
    others = [index for index in range(layout.column_count) if index not in (*indices, target)]
    data = load(path, choices=choices._replace(target=target, drop=others), regression=regression)
    if len(data.features) < len(indices):
        raise InputError(f"{path}: one of those columns is empty, or holds ids or names")
    order = [sorted(indices).index(index) for index in indices]
    return data._replace(X=data.X[:, order], features=[data.features[index] for index in order])
