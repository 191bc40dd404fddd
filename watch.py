"""Watch the algorithms learn: write one web page of animations, which needs no network.

The files beside this one compute every frame, so an edit there changes the page.
"""

from __future__ import annotations

import argparse
import math
import sys
from typing import Sequence

from grading import self_check
from scenes.animation import Context, NetworkOptions
from scenes.catalog import SCENES, build_section
from scenes.datasets import CLASSIFICATION_DATASETS, Dataset
from scenes.page import TextBlock, describe_dataset, format_watch_page
from scenes.solution import Solution
from toolkit.command_line import ArgumentParser, entry_point, parse_positive_int
from toolkit.errors import InputError
from toolkit.output_files import check_output_paths, check_suffix, write_file
from toolkit.terminal import print_notice
from utils import ACTIVATIONS

MAX_HIDDEN_UNITS = 100


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(__doc__)
    add = parser.add_argument
    add("scene", nargs="?", default="all", choices=[*SCENES, "all"])
    add(
        "--solution",
        metavar="DIR",
        help="also check and draw your own code, for any course but CS589",
    )
    add("--out", metavar="FILE", default="watch.html", help="default: watch.html")
    parser.add_seed_argument("the samples, the split and the initial weights")

    group = parser.add_argument_group("the data that the page opens with")
    add = group.add_mutually_exclusive_group().add_argument
    add("--data", choices=CLASSIFICATION_DATASETS, help="default: one that suits each scene")
    add("--train", metavar="FILE", help="your own table, with --columns")
    add = group.add_argument
    add("--columns", nargs=2, metavar=("A", "B"), help="two numeric columns: the x and y axes")
    add("--target", metavar="COLUMN", help="the column of class labels (default: as in run_me.py)")
    add("--keep", nargs="+", default=[], metavar="COLUMN", help="keep a number like -9999")
    add("--header", choices=("yes", "no"), help="whether the first row has the column names")

    default = NetworkOptions()
    add = parser.add_argument_group("the network of the mlp scene").add_argument
    add("--learning-rate", type=float, metavar="RATE", help=f"default: {default.learning_rate}")
    help_text = f"the number of hidden units (default: {default.n_hidden})"
    add("--hidden", type=parse_positive_int, dest="n_hidden", metavar="N", help=help_text)
    add("--activation", choices=ACTIVATIONS, help=f"default: {default.activation}")
    return parser


def get_network_options(args: argparse.Namespace) -> NetworkOptions:
    values = {name: getattr(args, name) for name in NetworkOptions._fields}
    given = {name: value for name, value in values.items() if value is not None}
    if given and args.scene not in ("mlp", "all"):
        raise InputError("--learning-rate, --hidden and --activation apply only to the mlp scene")
    options = NetworkOptions(**given)
    if not 0 < options.learning_rate < math.inf:
        raise InputError(
            f"--learning-rate must be a positive number, not {options.learning_rate:g}"
        )
    if options.n_hidden > MAX_HIDDEN_UNITS:
        raise InputError(f"--hidden must be at most {MAX_HIDDEN_UNITS}, not {options.n_hidden}")
    return options


def load_user_table(args: argparse.Namespace) -> Dataset | None:
    if not (args.train or args.columns or args.target or args.keep or args.header):
        return None
    if not (args.train and args.columns):
        raise InputError("a table of your own needs both --train FILE and --columns A B")
    from scenes.user_table import load_classification, load_regression
    from tabular.options import Choices

    header = None if args.header is None else args.header == "yes"
    choices = Choices(args.target, keep=tuple(args.keep), header=header)
    load = load_regression if args.scene == "least-squares" else load_classification
    dataset = load(args.train, args.columns, choices, args.seed)
    for text in (*dataset.source.warnings, describe_dataset(dataset)):
        print_notice(text)
    return dataset


def diagnose_solution(solution: Solution) -> list[TextBlock]:
    blocks = []
    for grade in solution.grade():
        title = grade.assignment.title
        blocks.append(
            TextBlock(f"The checks of your {title} code", self_check.format_diagnosis(grade))
        )
        if grade.not_graded_reason:
            print_notice(f"{title}: not graded; the page says why")
        elif grade.score < grade.max_score:
            print_notice(
                f"{title}: {grade.score:g} of {grade.max_score:g} points; the page says why"
            )
    return blocks


@entry_point  # turns bad input into one line on stderr
def main(argv: Sequence[str] | None = None) -> None:
    args = build_parser().parse_args(argv)
    check_suffix(args.out, (".html", ".htm"))
    check_output_paths([args.out], [args.train])
    scene_names = list(SCENES) if args.scene == "all" else [args.scene]
    context = Context(args.seed, get_network_options(args), Solution(args.solution, scene_names))
    initial_data = load_user_table(args) or args.data
    diagnoses = diagnose_solution(context.solution)
    sections = []
    for name in scene_names:
        section = build_section(name, initial_data, context)
        if section.solution_remark:
            print_notice(section.solution_remark)
        sections.append(section)
    write_file(args.out, format_watch_page(sections, diagnoses))
    print(f"wrote {args.out}: open it in a browser")


if __name__ == "__main__":
    sys.exit(main())
