"""grade.py's command line."""

from __future__ import annotations

import argparse
import os
from typing import Sequence

from grading.assignment import ROOT, list_courses
from toolkit.command_line import ArgumentParser, parse_positive_int
from toolkit.terminal import print_notice

MAX_DEFAULT_JOBS = 8
ACTIONS = ("checks", "starter", "export", "validate", "gradescope_zip")
GRADING_OPTIONS = ("paths", "out", "only", "roster", "column", "gradescope")


def parse_arguments(description: str | None, argv: Sequence[str] | None) -> argparse.Namespace:
    # Only Linux tells which of the machine's cores this process may use.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    parser = ArgumentParser(description)
    add = parser.add_argument
    courses = ", ".join(list_courses())
    add("course", nargs="?", metavar="COURSE", help=f"an assignment directory, or {courses}")
    add("paths", nargs="*", metavar="PATH")
    add("--rubric", metavar="FILE", help="your own points (default: the assignment's rubric.csv)")
    add = parser.add_argument_group("grading").add_argument
    add("--out", metavar="DIR", help="for the results (default: grades)")
    add("--only", action="append", default=[], metavar="STUDENT", help="grade only this name or id")
    add("--roster", metavar="FILE", help="the platform's exported gradebook, to make upload.csv")
    add("--column", metavar="NAME", help="the roster's column for the totals")
    add("--gradescope", metavar="FILE", help="also write one submission's results.json")
    default_jobs = min(cores or 1, MAX_DEFAULT_JOBS)
    help_text = "submissions at a time"
    add("--jobs", type=parse_positive_int, metavar="N", default=default_jobs, help=help_text)
    add = parser.add_argument_group("instead of grading").add_argument
    add("--checks", action="store_true", help="print the rubric with each check's weight, to edit")
    add("--starter", metavar="DIR", help="write the skeletons, the data and check.py, for students")
    add("--export", metavar="DIR", help="copy the assignment to a new directory, to adapt it")
    add(
        "--validate", action="store_true", help="test that solution/ gets all points, starter/ none"
    )
    add("--gradescope-zip", metavar="FILE", help="write the autograder for Gradescope")
    args = parser.parse_intermixed_args(argv)  # options may stand between the paths
    actions = [name for name in ACTIONS if getattr(args, name) not in (None, False)]
    grading_options = [name for name in GRADING_OPTIONS if getattr(args, name)]
    if actions and not getattr(args, actions[0]):
        parser.error(f"{_format_option(actions[0])} needs a path")
    if actions and len(actions + grading_options) > 1:
        first, second = map(_format_option, [*actions, *grading_options][:2])
        parser.error(f"{first} cannot be combined with {second}")
    args.has_action = bool(actions)
    args.out = args.out or ("grades" if args.course else "grades-example")
    if not args.course:
        if actions or args.roster:
            parser.error("name the course, or an assignment directory")
        print_notice("no submissions given: grading an example (see --help)")
        args.course = "b551"
        args.paths = [str(ROOT / "tests" / "plain_solution")]
    return args


def _format_option(name: str) -> str:
    return "a PATH" if name == "paths" else f"--{name.replace('_', '-')}"
