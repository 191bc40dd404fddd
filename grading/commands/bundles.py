"""The sets of files that make up a starter, an export or Gradescope's autograder."""

from __future__ import annotations

import io
import json
import runpy
from pathlib import Path
from typing import Dict, Mapping, Sequence

import numpy as np

from grading.assignment import CHECKS_FILE, COURSES_DIRECTORY, HIDDEN_CHECKS_FILE, ROOT, Assignment
from grading.rubric import RUBRIC_FILE, Item, format_rubric
from grading.self_check import HIDDEN_ITEMS_FILE
from grading.submissions.archives import is_ignored
from toolkit.errors import InputError
from toolkit.output_files import make_directory, write_file

Files = Dict[str, bytes]  # by relative POSIX path

DATA_SCRIPT = "starter_data.py"  # in a built-in course: generates data from course_data/


def read_directory(directory: Path) -> Files:
    """Omit hidden files, caches, virtual environments and grade.py's output directories."""
    files = {}
    for path in sorted(directory.iterdir()) if directory.is_dir() else ():
        if is_ignored(path.name):
            continue
        if path.is_file():
            files[path.name] = path.read_bytes()
        elif not any((path / name).exists() for name in ("pyvenv.cfg", "record.json", ".checks")):
            files.update(add_prefix(path.name, read_directory(path)))
    return files


def add_prefix(directory_name: str, files: Mapping[str, bytes]) -> Files:
    return {f"{directory_name}/{name}": content for name, content in files.items()}


def write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        make_directory(str((directory / name).parent))
        write_file(directory / name, content)


def read_starter_files(assignment: Assignment) -> Files:
    files = read_directory(assignment.starter_directory)
    script = assignment.directory / DATA_SCRIPT
    if assignment.is_built_in and script.is_file():
        arrays = runpy.run_path(str(script))["generate_arrays"]()
        files.update({name: _encode_array(name, array) for name, array in arrays.items()})
    return files


def _encode_array(file_name: str, array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    if file_name.endswith(".npy"):
        np.save(buffer, array)
    else:
        np.savetxt(buffer, array, "%.8g", "," if file_name.endswith(".csv") else " ")
    return buffer.getvalue()


def encode_rubric(rubric: Sequence[Item], with_hidden_checks: bool = True) -> bytes:
    return format_rubric(rubric, with_hidden_checks).encode("utf-8", "surrogateescape")


def read_modules(assignment: Assignment, paths: Sequence[Path]) -> Files:
    return {path.relative_to(assignment.directory).as_posix(): path.read_bytes() for path in paths}


def bundle_with_grader(assignment: Assignment, files: Mapping[str, bytes]) -> Files:
    """Return the grader's packages, with `files` as their only built-in course."""
    paths = [*(ROOT / "grading").rglob("*.py"), *(ROOT / "toolkit").glob("*.py")]
    bundle = {
        path.relative_to(ROOT).as_posix(): path.read_bytes()
        for path in sorted(paths)
        if COURSES_DIRECTORY not in path.parents
    }
    return {**bundle, **add_prefix(f"grading/courses/{assignment.name}", files)}


def collect_visible_files(assignment: Assignment, rubric: Sequence[Item]) -> Files:
    """Return checks.py, what it imports, the rubric and starter/; nothing else is handed out."""
    files = read_modules(assignment, assignment.visible_modules)
    for name in files:
        if name == HIDDEN_CHECKS_FILE or name.startswith("solution/"):
            raise InputError(
                f"{assignment.directory / CHECKS_FILE} imports {name}, which a starter must not "
                f"contain: move the checks that need it to {HIDDEN_CHECKS_FILE}"
            )
    if all(check.is_hidden for check in assignment.checks):
        raise InputError(f"{assignment.directory / CHECKS_FILE} declares no check for a starter")
    files.update(add_prefix("starter", read_directory(assignment.starter_directory)))
    hidden_items = [item.name for item in rubric if any(c.is_hidden for c in item.active_checks)]
    files[RUBRIC_FILE] = encode_rubric(rubric, with_hidden_checks=False)
    files[HIDDEN_ITEMS_FILE] = json.dumps(hidden_items).encode()
    return files


def collect_all_files(assignment: Assignment, rubric: Sequence[Item]) -> Files:
    """Return the directory, but of solution/ only the modules that the checks import."""
    files = {
        n: c
        for n, c in read_directory(assignment.directory).items()
        if not n.startswith("solution/")
    }
    files.update(read_modules(assignment, assignment.all_modules))
    files[RUBRIC_FILE] = encode_rubric(rubric)
    return files
