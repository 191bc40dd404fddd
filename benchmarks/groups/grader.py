"""`grade.py` on a class of correct B551 submissions."""

from __future__ import annotations

import csv
import shutil
import tempfile
from functools import partial
from typing import Iterator

from benchmarks.data import ROOT
from benchmarks.results import Check, Metric, Result
from benchmarks.subprocesses import run_python
from benchmarks.timing import measure_time

SUBMISSION_COUNT = 100


def benchmark_grader(include_slow: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as directory:
        submission_paths = [f"{directory}/student{index}" for index in range(SUBMISSION_COUNT)]
        for path in submission_paths:
            shutil.copytree(ROOT / "tests" / "plain_solution", path)
        output_directory = f"{directory}/out"
        command = ["grade.py", "b551", *submission_paths, "--out", output_directory]
        seconds = measure_time(partial(run_python, *command)).seconds
        with open(f"{output_directory}/grades.csv") as file:
            full_score_count = sum(row["score"] == row["max_score"] for row in csv.DictReader(file))
    metric = Metric("full scores", full_score_count, format_spec="d", minimum=SUBMISSION_COUNT)
    check = Check(full_score_count == SUBMISSION_COUNT, [metric], "the target time is 40 s")
    yield Result(f"`grade.py`, {SUBMISSION_COUNT} correct B551 submissions", check, seconds)
