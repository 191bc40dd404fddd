"""knn.py's additions: reading any table, the built-in digits, and checked output files."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Sequence

import numpy as np

from courses import builtin_data
from tabular import data_files
from tabular.labels import Classes
from toolkit import figures
from toolkit.command_line import ArgumentParser, entry_point
from toolkit.errors import InputError
from toolkit.output_files import check_output_paths, check_suffix
from toolkit.terminal import replace_unprintable
from utils import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["create_parser", "entry_point", "load_data", "save_figure"]

MISSING_DATA_NOTICE = (
    "using the built-in 8x8 digits: zip.train and zip.test not found; "
    "see the website of The Elements of Statistical Learning, under Data, ZIP code"
)


def create_parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description)
    data_files.add_arguments(parser)
    return parser


def save_figure(figure: Figure, path: str) -> None:
    """Save the figure with its titles escaped, since they contain the user's labels."""
    for axes in figure.axes:
        axes.title.set_text(figures.escape_mathtext(axes.get_title()))
    figures.save_figure(figure, path)


def load_data(
    paths: Sequence[str], args: argparse.Namespace
) -> tuple[Array, Array, dict[float, str], list[str]]:
    """Return the training and test rows with the label first, the labels' names, and the notices.

    Labels are indices into the sorted classes, so a zip-code digit equals its index. `args.digits`
    is normalised to the labels' names, so that 2.0 selects 2.
    """
    for figure_path in (args.plot, args.mistakes):
        check_suffix(figure_path, figures.IMAGE_SUFFIXES)
    check_output_paths([args.plot, args.mistakes], inputs=paths)
    choices = data_files.choices(args, has_table=bool(paths))
    if paths:
        dataset = data_files.load(paths[0], paths[1], label_first=True, choices=choices).encoded()
    else:
        dataset = builtin_data.load_digits(shuffle_seed=None)
        dataset = dataset._replace(notices=[MISSING_DATA_NOTICE])
    if dataset.test_y is None:
        raise InputError(f"{paths[1]} has no column of training labels to measure accuracy by")

    names = [replace_unprintable(name) for name in dataset.get_display_names()]
    classes = Classes(dataset.classes)
    if args.digits != ["all"]:
        args.digits = [
            names[classes.encode([digit])[0]] if digit in classes else digit
            for digit in args.digits
        ]
    train = np.column_stack([dataset.y.astype(np.float64), dataset.X])
    test = np.column_stack([dataset.test_y.astype(np.float64), dataset.queries])
    return train, test, dict(enumerate(names)), list(dataset.notices)
