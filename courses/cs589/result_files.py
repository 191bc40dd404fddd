"""CS589's output files: Kaggle predictions, figures and a report. Paths are checked up front."""

from __future__ import annotations

import argparse
import os
from typing import Mapping, NamedTuple, Sequence

from courses.cs589.images import Task
from courses.cs589.loss_figure import plot_training_loss
from courses.cs589.results import ExperimentResult, select_best
from courses.prediction_files import Predictions, format_kaggle_csv
from tabular.dataset import Dataset
from toolkit.blocks import Block, Text
from toolkit.errors import InputError, require_module
from toolkit.figures import IMAGE_SUFFIXES, Plot, save_plots
from toolkit.output_files import (
    back_up_file,
    check_output_paths,
    check_suffix,
    make_directory,
    write_file,
)
from toolkit.terminal import check_optional_package, format_list, print_notice


class ResultFiles(NamedTuple):
    task: Task
    prediction_paths: Mapping[str, str]  # by family, or "best"
    weights_path: str | None
    report_path: str | None = None
    loss_path: str | None = None

    def write(self, results: Sequence[ExperimentResult], summary: Sequence[Block] = ()) -> None:
        by_name = {"best": select_best(results), **{result.family: result for result in results}}
        dataset = self.task.data
        labels = {
            name: dataset.decode_labels(by_name[name].predictions) for name in self.prediction_paths
        }
        write_predictions(self.prediction_paths, labels, dataset)
        has_figures = self.weights_path or self.report_path or self.loss_path
        if not (has_figures and check_optional_package("matplotlib", "the report and figures")):
            return
        if self.loss_path:
            save_plots(self.loss_path, plot_training_loss(by_name["nn"]))
            print_notice(f"wrote {self.loss_path}")
        if self.weights_path:
            save_plots(self.weights_path, *self._plot_weights(by_name["nn"]))
        if self.report_path:
            from toolkit.pdf import save_pdf  # not in a hand-in: see `prepare_outputs`

            blocks = [Text("Model selection", "title"), Text(self.task.describe()), *summary]
            blocks += [block for result in results for block in result.make_section()]
            if "nn" in by_name:
                blocks += [plot_training_loss(by_name["nn"]), *self._plot_weights(by_name["nn"])]
            save_pdf(self.report_path, blocks)

    def _plot_weights(self, result: ExperimentResult) -> list[Plot]:
        from courses.cs589.network_figures import plot_weights  # not in a hand-in either

        return plot_weights(result, self.task.is_image_data)


def check_weights_option(args: argparse.Namespace, families: Sequence[str]) -> None:
    if args.weights and "nn" not in families:
        raise InputError("--weights plots a network: choose the family nn or all")


def prepare_family_files(
    args: argparse.Namespace, task: Task, families: Sequence[str]
) -> ResultFiles:
    """Check and return run_me.py's output paths."""
    check_weights_option(args, families)
    paths = prepare_outputs(args, task.data, [*families, "best"], [args.weights], args.report)
    return ResultFiles(task, paths, args.weights, report_path=args.report)


def prepare_network_files(args: argparse.Namespace, task: Task) -> ResultFiles:
    """Check and return NN_one_layer.py's output paths."""
    directory = _get_output_directory(args)
    loss_path = args.plot or os.path.join(directory, "nn_loss.png")
    make_directory(directory)
    paths = prepare_outputs(args, task.data, ["nn"], [args.weights, loss_path], report_path=None)
    return ResultFiles(task, paths, args.weights, loss_path=loss_path)


def prepare_outputs(
    args: argparse.Namespace,
    dataset: Dataset,
    names: Sequence[str],
    figure_paths: Sequence[str | None],
    report_path: str | None,
) -> dict[str, str]:
    """Check every output path, then print the reader's notices.

    Returns the prediction file's path for each of `names`; none if there are no test rows.
    """
    if report_path:
        require_module("toolkit.pdf", "--report")
    if args.weights:
        require_module("courses.cs589.network_figures", "--weights")
    check_suffix(report_path, (".pdf",))
    for path in figure_paths:
        check_suffix(path, IMAGE_SUFFIXES)
    if len(dataset.X) < 5:
        raise InputError(f"five folds need 5 rows, but there are {len(dataset.X)}")
    prediction_paths = {}
    if dataset.test_X is not None:
        directory = _get_output_directory(args)
        make_directory(directory)
        prediction_paths = {name: os.path.join(directory, f"{name}.csv") for name in names}
    inputs = [getattr(args, name, None) for name in ("train", "test", "labels", "cifar10")]
    check_output_paths([*prediction_paths.values(), *figure_paths, report_path], inputs)
    dataset.print_notices()
    return prediction_paths


def write_predictions(
    paths: Mapping[str, str], predictions: Mapping[str, Predictions], dataset: Dataset
) -> None:
    """Write the Kaggle files. A different best.csv, perhaps of other families, is backed up."""
    for index, (name, path) in enumerate(paths.items(), 1):
        content = format_kaggle_csv(predictions[name], dataset.ids, warn=index == len(paths))
        backup_path = back_up_file(path, content) if name == "best" else None
        write_file(path, content)
        if backup_path:
            print_notice(f"kept the earlier {path} as {backup_path}")
    if paths:
        print_notice(f"wrote {format_list(list(paths.values()))}")


def _get_output_directory(args: argparse.Namespace) -> str:
    is_in_code_directory = os.path.basename(os.getcwd()) == "Code"  # the handout's layout
    return args.out or os.path.join(".." if is_in_code_directory else "", "Predictions")
