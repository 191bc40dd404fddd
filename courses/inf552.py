"""NeuralNetwork.py's additions: reading any table, the built-in digits, and a PDF report."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Dict, Sequence, Tuple

from courses import builtin_data
from courses.learning_curve import Curve, make_report_section, plot_learning_curve
from courses.prediction_files import write_labels
from tabular import data_files
from tabular.dataset import NO_LABEL, Dataset
from toolkit.command_line import ArgumentParser, entry_point
from toolkit.figures import IMAGE_SUFFIXES, save_plots
from toolkit.output_files import check_output_paths, check_suffix, write_file
from toolkit.pdf import save_pdf
from toolkit.terminal import check_optional_package, print_notice
from utils import Array

if TYPE_CHECKING:
    from courses.learning_curve import FittedNetwork

__all__ = ["create_parser", "entry_point", "get_labelled_splits", "load_data", "save_results"]

Splits = Dict[str, Tuple[Array, Array]]  # X and y of "train", and of "test" if it has labels


def create_parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(f"{description}With no files, it runs on the built-in digits.")
    parser.add_argument("--report", metavar="FILE.pdf", help="both accuracies and the curve")
    data_files.add_arguments(parser)
    return parser


def load_data(args: argparse.Namespace) -> tuple[Splits, Array, dict[float, str]]:
    """Check the output paths. Return the splits, the rows to predict and each label's text."""
    choices = data_files.choices(args, has_table=args.train is not None)
    check_suffix(args.curve, (".csv", *IMAGE_SUFFIXES))
    check_suffix(args.report, (".pdf",))
    outputs = [args.predictions, args.curve, args.report]
    check_output_paths(outputs, inputs=[args.train, args.test, args.labels])
    if args.train is None:
        dataset = builtin_data.load_digits(args.seed)
        print_notice("no files given: using the built-in digits (see --help)")
    else:
        dataset = data_files.load(args.train, args.test, args.labels, choices=choices).encoded()
        dataset.print_notices()
    return get_labelled_splits(dataset), dataset.queries, dict(enumerate(dataset.classes))


def get_labelled_splits(dataset: Dataset) -> Splits:
    """Return the training rows, and the test rows that have a label."""
    splits = {"train": (dataset.X, dataset.y)}
    if dataset.test_y is not None:
        has_label = dataset.test_y != NO_LABEL
        splits["test"] = (dataset.queries[has_label], dataset.test_y[has_label])
    return splits


def save_results(
    args: argparse.Namespace,
    labels: Sequence[str],
    problem_name: str,
    network: FittedNetwork,
    curve: Curve,
    curve_csv: str,
) -> None:
    """Write the predicted `labels`, the curve and the report, to the paths in `args`."""
    if args.predictions is not None:
        write_labels(labels, args.predictions)
        print_notice(f"wrote {len(labels)} predictions to {args.predictions}")
    figure_path = args.curve
    if args.curve and args.curve.lower().endswith(".csv"):
        write_file(args.curve, curve_csv)
        figure_path = None
    if not (figure_path or args.report):
        return
    if check_optional_package("matplotlib", "the figure and the report"):
        if figure_path:
            save_plots(figure_path, plot_learning_curve(problem_name, curve))
        if args.report:
            save_pdf(args.report, make_report_section(problem_name, network, curve))
