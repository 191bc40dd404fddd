"""A student's directory: the starter's files, check.py, and the visible checks that it runs."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Sequence

from grading.assignment import ROOT, Assignment
from grading.commands import bundles, validation
from grading.rubric import Item
from toolkit.errors import InputError
from toolkit.output_files import back_up_file
from toolkit.terminal import format_list, print_notice

CHECKS_DIRECTORY = ".checks"  # hidden, so that it is never graded as the student's work
CHECK_SCRIPT = '''\
"""Check your work: python3 check.py. It exits with 0 once you have full points."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[0] = str(HERE / "{checks}")

if __name__ == "__main__":
    from grading.self_check import main

    sys.exit(main({name}, HERE))
'''


def write_starter(assignment: Assignment, rubric: Sequence[Item], path: str) -> None:
    """Replace the checks, and add the starter's files that the directory lacks."""
    directory = Path(path)
    resolved = directory.resolve()
    protected = (ROOT, assignment.directory)
    is_inside = {assignment.starter_directory, assignment.solution_directory} & {
        resolved,
        *resolved.parents,
    }
    if resolved in protected or is_inside:
        raise InputError(f"{path} holds the solutions or the assignment: name a new directory")
    if not assignment.starter_directory.is_dir():
        raise InputError(f"{assignment.directory} has no starter/, with the files to hand out")
    files = bundles.read_starter_files(assignment)
    if "check.py" in files:
        raise InputError(f"{assignment.starter_directory} has a check.py: rename it")
    visible_files = bundles.collect_visible_files(assignment, rubric)
    if not assignment.is_built_in:
        validation.verify_checks(assignment, rubric)
        validation.verify_starter(assignment, rubric)
        validation.verify_copy(assignment, visible_files, "a starter, whose data is only starter/")
    checks = bundles.bundle_with_grader(assignment, visible_files)
    existing = [name for name in files if (directory / name).exists()]
    bundles.write_files(
        directory, {n: content for n, content in files.items() if n not in existing}
    )
    shutil.rmtree(directory / CHECKS_DIRECTORY, ignore_errors=True)
    bundles.write_files(directory / CHECKS_DIRECTORY, checks)
    name_literal = json.dumps(assignment.name, ensure_ascii=False)
    script = CHECK_SCRIPT.format(checks=CHECKS_DIRECTORY, name=name_literal)
    backup_path = back_up_file(directory / "check.py", script)
    bundles.write_files(directory, {"check.py": script.encode()})
    if backup_path:
        print_notice(f"check.py was different, and is kept as {backup_path}")
    if existing:
        print_notice(f"these exist, and were not changed: {format_list(existing)}")
    first_step = "read TASK.md, and " if "TASK.md" in files else ""
    print(f"wrote {path}: there, {first_step}run python3 check.py")
