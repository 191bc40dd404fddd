"""Grading a class: check the arguments, grade several submissions at a time, save and report."""

from __future__ import annotations

import argparse
import contextlib
import os
import queue
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Mapping, Sequence

from grading import autograder
from grading.assignment import Assignment
from grading.commands.validation import verify_checks
from grading.gradebook import shared_file
from grading.gradebook.entries import make_entry
from grading.gradebook.output_directory import OutputDirectory, get_feedback_name
from grading.gradebook.record import Entry, Record
from grading.gradebook.roster import Roster
from grading.gradebook.table import GradebookRow, read_gradebook
from grading.grades import Grade, grade_submission
from grading.rubric import read_rubric
from grading.runner.isolation import can_fork
from grading.submissions.platforms import Submission, find_submissions
from grading.submissions.students import KnownStudent, name_submissions
from toolkit.errors import InputError
from toolkit.output_files import check_output_paths, make_directory, write_file
from toolkit.terminal import format_list, format_table, print_notice, print_progress

SAVE_INTERVAL = 5.0  # minimum seconds between two saves during a run
OUTPUT_NAMES = ("grades.csv", "upload.csv", "summary.html", "feedback.zip")


def grade_class(assignment: Assignment, args: argparse.Namespace) -> None:
    if not can_fork():
        raise InputError(
            "grading a class needs Linux, macOS or WSL; for your own work, see --starter"
        )
    output_path = Path(args.out)
    paths = _check_submission_paths(assignment, args)
    record = Record(output_path, assignment.name)
    if not paths and not (output_path / "grades.csv").exists():
        raise InputError(
            "name the submissions after the course: a download, or one for each student"
        )
    options = {"rubric": os.path.abspath(args.rubric)} if args.rubric else {}
    rubric_path = args.rubric or record.options.get("rubric")
    rubric = read_rubric(assignment, rubric_path)
    gradebook_file = shared_file.SharedFile(output_path / "grades.csv")
    deadline = time.monotonic() + shared_file.RETRY_TIMEOUT
    read_gradebook(gradebook_file, rubric, record.students, deadline)  # fail before any grading

    with tempfile.TemporaryDirectory() as temporary_directory:
        if args.gradescope and not args.only:  # whatever a student's files are named like
            submissions = [Submission("", path, str(path)) for path in paths]
        else:
            submissions = find_submissions(paths, assignment.files, Path(temporary_directory))
        known = {name: KnownStudent(e.id, e.source) for name, e in record.students.items()}
        students = _select_students(
            name_submissions(submissions, known, assignment.name), args.only
        )
        if args.gradescope and len(students) != 1:
            raise InputError(f"--gradescope takes one submission, not {len(students)}")
        titles = sorted({submission.assignment for submission in submissions} - {""})
        if titles:  # no column is named like two of them, so a mixed run needs --column
            options["assignment"] = " and ".join(titles)
        all_options = {**record.options, **options}
        roster = Roster(args.roster, args.column, all_options) if args.roster else None
        if students and not assignment.is_built_in:  # the tests verify those
            verify_checks(assignment, rubric)
        make_directory(str(output_path / "feedback"))
        names = [*OUTPUT_NAMES, *map(get_feedback_name, students)]
        for path in [args.gradescope, *(str(output_path / name) for name in names)]:
            check_output_paths([path], inputs=[args.rubric, args.roster])
        new_names = [name for name in students if name not in record.students]
        if new_names and record.students:
            print_notice(f"not graded before: {format_list(new_names)}")
        if rubric_path and not args.rubric:
            print_notice(f"the rubric is {rubric_path}, as before")
        output = OutputDirectory(output_path, assignment, rubric, options)
        _grade_and_save(output, students, roster, args)


def _check_submission_paths(assignment: Assignment, args: argparse.Namespace) -> list[Path]:
    """Nothing may be written into a submission."""
    outputs = [output for output in (args.out, args.gradescope) if output]
    own_paths = [args.out, args.roster, args.rubric, assignment.directory]
    own_paths = [Path(path).resolve() for path in own_paths if path]
    paths = []
    for argument in args.paths:
        path = Path(os.path.abspath(argument))
        if not argument or not path.exists():
            raise InputError(f"{argument!r}: no such directory or archive")
        if len(args.paths) > 1 and path.resolve() in own_paths:  # the shell's * has matched it
            continue
        for output in outputs:
            if path.resolve() in (Path(output).resolve(), *Path(output).resolve().parents):
                raise InputError(f"{output} is inside the submission {argument}: name another path")
        paths.append(path)
    return list(dict.fromkeys(paths))


def _select_students(students: dict[str, Submission], keys: Sequence[str]) -> dict[str, Submission]:
    """`keys` are the names or ids of --only. Without any, every student is selected."""
    for key in keys:
        if not any(key in (name, submission.id) for name, submission in students.items()):
            raise InputError(f"--only {key}: no such name or id among {format_list([*students])}")
    return {name: s for name, s in students.items() if not keys or name in keys or s.id in keys}


def _grade_and_save(
    output: OutputDirectory,
    students: Mapping[str, Submission],
    roster: Roster | None,
    args: argparse.Namespace,
) -> None:
    interrupted = Grade(
        output.assignment, output.rubric, not_graded_reason="the grading was interrupted"
    )
    placeholders = {name: make_entry(s, interrupted) for name, s in students.items()}
    entries = {}

    def add_result(name: str, grade: Grade) -> None:
        entries[name] = make_entry(students[name], grade)
        output.add_result(name, entries[name], is_explicit=bool(args.only) or not students[name].id)
        if args.gradescope:
            write_file(args.gradescope, autograder.format_results(grade))

    try:
        if students:
            _run_pool(output, students, args.jobs, add_result, lambda: output.save(placeholders))
    finally:  # also on Ctrl-C
        rows = output.finish(placeholders, roster)
        _print_results([row for row in rows if row.name in students or not students], entries)
        print_notice(f"wrote {output.gradebook_path}, with summary.html and the feedback beside it")


def _run_pool(
    output: OutputDirectory,
    students: Mapping[str, Submission],
    job_count: int,
    add_result: Callable[[str, Grade], None],
    save: Callable[[], None],
) -> None:
    """Grade `job_count` submissions at a time. Pass each result to `add_result`, also on Ctrl-C.

    `save` is called after the first result, and then at most once per SAVE_INTERVAL. The caller
    saves the last results.
    """
    stop = threading.Event()
    # Not `futures.wait`: Ctrl-C can interrupt that while it holds the futures' locks.
    finished: queue.SimpleQueue[Future[Grade]] = queue.SimpleQueue()
    with ThreadPoolExecutor(job_count) as pool:
        pending = {}
        try:
            for name, submission in students.items():
                arguments = output.assignment, submission.path, output.rubric, stop
                future = pool.submit(grade_submission, *arguments)
                pending[future] = name
                future.add_done_callback(finished.put)
            print_progress("Grading", 0, len(students))
            next_save_time = time.monotonic()
            has_unsaved_results = False
            while pending:
                timeout = max(0, next_save_time - time.monotonic()) if has_unsaved_results else None
                with contextlib.suppress(queue.Empty):
                    future = finished.get(timeout=timeout)
                    add_result(pending[future], future.result())
                    del pending[future]
                    has_unsaved_results = True
                    print_progress("Grading", len(students) - len(pending), len(students))
                if pending and has_unsaved_results and time.monotonic() >= next_save_time:
                    save()
                    next_save_time = time.monotonic() + SAVE_INTERVAL
                    has_unsaved_results = False
        finally:
            completed = [future for future in pending if future.done() and not future.exception()]
            for future in pending:
                future.cancel()
            stop.set()
            for future in completed:
                add_result(pending[future], future.result())


def _print_results(rows: Sequence[GradebookRow], entries: Mapping[str, Entry]) -> None:
    table = []
    names_by_notice = defaultdict(list)
    for row in rows:
        score = "not graded" if row.score is None else f"{row.score:g} of {row.max_score}"
        table.append([row.name, score, "incomplete" if row.total is None else f"{row.total:g}"])
        notices = entries[row.name].for_teacher if row.name in entries else []
        for notice in [*notices, *row.errors]:
            names_by_notice[notice].append(row.name)
    print(format_table(["student", "score", "total"], table))
    for notice, names in names_by_notice.items():
        print_notice(f"{format_list(names)}: {notice}")
