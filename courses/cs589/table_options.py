"""The options for a user's table. They extend those of images.py."""

from __future__ import annotations

import argparse
import os

import numpy as np

from courses import builtin_data
from courses.cs589 import images
from courses.cs589.images import Task
from tabular import data_files
from tabular.dataset import Dataset
from tabular.labels import Classes, read_class_labels
from toolkit.command_line import ArgumentParser
from toolkit.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    sources = images.add_arguments(parser)
    sources.add_argument(
        "--train", metavar="FILE", help="your own table: numbers, categories, dates"
    )
    parser.add_argument("--test", metavar="FILE", help="a table to predict, with --train")
    parser.add_argument(
        "--labels", metavar="FILE", help="true test labels, only to report accuracy"
    )
    data_files.add_arguments(parser)


def add_comparison_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("model selection on a table").add_argument
    add(
        "--group",
        metavar="COLUMN",
        help="keep rows with the same value, or a date's five time blocks, in one fold\n"
        "(default: inferred from the data; none: shuffle the rows)",
    )
    add(
        "--metric",
        choices=("accuracy", "balanced"),
        help="what to select and predict by (default: balanced if one class is over 90%%)",
    )
    add("--probabilities", action="store_true", help="write these in place of labels")


def load_task(args: argparse.Namespace, with_knn: bool) -> Task:
    """Return the task that the arguments name."""
    data = _load_table(args)
    if data:
        return Task(os.path.basename(args.train), data, data, is_image_data=False)
    task = images.load_task(args, with_knn)
    return add_test_labels(task, args.labels) if args.labels else task


def _load_table(
    args: argparse.Namespace,
    regression: bool | None = False,
    group: str | None = "none",
    check_data: bool = False,
) -> Dataset | None:
    """Return the data of --train, if it is given."""
    choices = data_files.choices(args, has_table=bool(args.train))
    choices = choices._replace(group=group, check_data=check_data)
    if args.test and not args.train:
        raise InputError("--test goes with --train")
    if not args.train:
        return None
    if args.labels and not args.test:
        raise InputError("--labels needs --test")
    return data_files.load(args.train, args.test, args.labels, False, choices, regression)


def add_test_labels(task: Task, path: str) -> Task:
    row_count, notices = len(task.data.queries), list(task.data.notices)
    codes, classes, header_line = read_class_labels(path, row_count, Classes(task.data.classes))
    assert classes is not None
    if header_line is not None:
        notices.append(f"{path}: skipped the header on line {header_line}")
    # `classes` may sort the labels otherwise than the task does, and has gained any new ones.
    indices_by_name = {name: index for index, name in enumerate(task.data.classes)}
    test_y = np.array([indices_by_name.get(name, len(indices_by_name)) for name in classes.names])[
        codes
    ]
    data = task.data._replace(test_y=test_y, notices=notices)
    return task._replace(data=data, knn_data=task.knn_data._replace(test_y=test_y))


def is_comparison_requested(args: argparse.Namespace) -> bool:
    """Return whether run_me.py's arguments are for model selection on a table."""
    if not args.train and (args.group or args.metric or args.probabilities):
        raise InputError("--group, --metric and --probabilities go with --train")
    return bool(args.train) or args.family == "regression"


def load_comparison_data(args: argparse.Namespace) -> Dataset:
    """Check the options for model selection on a table, and load it."""
    needs_classes = args.metric or args.probabilities or args.deep or args.weights
    if args.family == "regression":
        if args.data or args.cifar10 or (args.labels and not args.train):
            raise InputError("regression takes a table, with --train")
        if needs_classes:
            raise InputError("--metric, --probabilities, --deep and --weights are for classes")
    if args.probabilities and not args.test:
        raise InputError("--probabilities needs --test")
    regression: bool | None = args.family == "regression"
    if args.family == "all" and not needs_classes:
        regression = None  # the target decides
    return _load_table(args, regression, args.group, True) or builtin_data.load_diabetes()
