"""A run on a table from start to end: fit, print the results, and write the files."""

from __future__ import annotations

import argparse
import functools
import os
from typing import Any, Callable, Mapping, Sequence

import numpy as np

from courses.cs589 import result_files, table_options
from courses.prediction_files import Predictions
from mlkit.auto import AutoClassifier, AutoRegressor, make_splits
from mlkit.candidates import (
    Candidate,
    make_classifier_candidates,
    make_regressor_candidates,
)
from mlkit.cli import results
from mlkit.cli.refit import RefittedModels
from mlkit.cli.report import METRIC_DEFINITIONS, make_report
from mlkit.cli.subjects import estimate_alternative, split_by_subjects
from mlkit.cli.summary import Summary
from mlkit.scoring import FOLD_COUNT, Metric, Scorer
from tabular.dataset import Dataset
from tabular.feature_table import FeatureTable
from toolkit import figures
from toolkit.blocks import Block, print_blocks
from toolkit.errors import InputError
from toolkit.terminal import check_optional_package, format_list, print_notice, print_progress
from utils import Array


def compare_models(
    args: argparse.Namespace, families: Sequence[str], make_grid: Callable[..., Mapping[str, Any]]
) -> None:
    """Load the table, and select an ensemble of the `families`. `make_grid` is run_me.py's."""
    data = table_options.load_comparison_data(args)
    if not data.classes and data.y.min() == data.y.max():
        raise InputError(f"the target is {data.y[0]:g} in every row: choose another with --target")
    result_files.check_weights_option(args, families)
    families_by_file = {family: family for family in families}
    if not data.classes:
        families_by_file = {"regression": "linear"}
    families_by_file["best"] = "ensemble"
    paths = result_files.prepare_outputs(
        args, data, list(families_by_file), [args.weights], args.report
    )
    data, alternative = split_by_subjects(data)
    name = os.path.basename(args.train or "built-in diabetes data")
    description = _print_introduction(name, data, args.metric)

    candidates = _make_candidates(data, families, args)
    if args.deep:
        networks = make_grid("deep", len(data.y), False, args.epochs, args.seed)
        candidates += [Candidate("deep", *item) for item in networks.items()]
    model: AutoClassifier | AutoRegressor = AutoRegressor(candidates, args.seed)
    if data.classes:
        model = AutoClassifier(candidates, args.metric, args.seed)
    table = FeatureTable(data.X, data.features)
    progress = functools.partial(print_progress, f"{len(candidates)} candidates, 5 folds")
    progress(0, FOLD_COUNT)
    search = model.search(table, data.y, data.info.groups, progress)

    family_results = results.make_family_results(search, data)
    ensemble = results.make_ensemble_result(model, search, data)
    tested = [one for one in family_results if paths and one.family in families_by_file.values()]
    refit = RefittedModels(search, data, tested, bool(args.weights), args.seed)
    test_outputs = {result.family: refit.predict_test_outputs(result.family) for result in tested}
    if paths:
        test_outputs["ensemble"] = model.predict_outputs(FeatureTable(data.queries, data.features))
    *family_results, ensemble = (
        result._replace(predictions=search.scorer.decide(test_outputs[result.family]))
        if result.family in test_outputs
        else result
        for result in (*family_results, ensemble)
    )

    details: list[Block] = []
    for result in family_results:
        details += [*result.make_section(), *refit.describe_readable_model(result.family)]
    print_blocks(details)
    notes = [estimate_alternative(model, ensemble, alternative)] if alternative else []
    summary = Summary(model, search, family_results, ensemble, notes)
    print_blocks(summary.make_blocks())

    outputs = {file: test_outputs[families_by_file[file]] for file in paths}
    _write_predictions(paths, outputs, search.scorer, data, args.probabilities)
    has_figures = args.weights or args.report
    if has_figures and check_optional_package("matplotlib", "the report and figures"):
        if args.weights:
            figures.save_plots(args.weights, *refit.plot_weights())
        if args.report:
            from toolkit.pdf import save_pdf  # slow to import

            save_pdf(args.report, make_report(summary, description, details))
            print_notice(f"wrote {args.report}")


def _print_introduction(name: str, data: Dataset, metric: str | None) -> str:
    """Print the table's dimensions, and how it is scored. Return the former."""
    description = f"{name}: {len(data.X)} training rows, {len(data.features)} features"
    if not data.classes:
        print(description)
        return description
    scorer = Scorer.for_classes(data.y, metric)
    description += f", {scorer.n_classes} classes"
    rare = [data.classes[index] for index in np.flatnonzero(scorer.class_counts < FOLD_COUNT)]
    if 0 < len(rare) < scorer.n_classes:
        print_notice(
            f"classes with fewer rows than the {FOLD_COUNT} folds cannot be validated; "
            f"check that they are not typos: {format_list(rare)}"
        )
    if scorer.metric is Metric.BALANCED and not metric:
        print_notice("one class has over 90% of the rows, so --metric balanced is in use")
    print(description)
    if scorer.metric is Metric.BALANCED:
        print(METRIC_DEFINITIONS[scorer.metric])
    return description


def _make_candidates(
    data: Dataset, families: Sequence[str], args: argparse.Namespace
) -> list[Candidate]:
    """Return the default candidates of the `families`."""
    table = FeatureTable(data.X, data.features)
    splits = make_splits(table, data.y, bool(data.classes), data.info.groups, args.seed)
    n_samples = splits.min_train_size
    if data.classes:
        candidates = make_classifier_candidates(n_samples, data.y.max() + 1, args.epochs)
    else:
        candidates = make_regressor_candidates(n_samples, data.y, args.epochs)
    return [candidate for candidate in candidates if candidate.family in families]


def _write_predictions(
    paths: Mapping[str, str],
    outputs: Mapping[str, Array],
    scorer: Scorer,
    data: Dataset,
    as_probabilities: bool,
) -> None:
    def format_numbers(values: Array) -> list[str]:
        return [f"{value:.12g}" for value in values.tolist()]

    def format_outputs(values: Array) -> Predictions:
        if as_probabilities:
            return dict(zip(data.classes, map(format_numbers, values.T)))
        predictions = scorer.decide(values)
        return data.decode_labels(predictions) if data.classes else format_numbers(predictions)

    columns = {file: format_outputs(values) for file, values in outputs.items()}
    result_files.write_predictions(paths, columns, data)
