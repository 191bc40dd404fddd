"""--export and --gradescope-zip."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path
from typing import Sequence

from grading.assignment import ROOT, Assignment
from grading.commands import validation
from grading.commands.bundles import (
    DATA_SCRIPT,
    add_prefix,
    bundle_with_grader,
    collect_all_files,
    encode_rubric,
    read_directory,
    read_starter_files,
    write_files,
)
from grading.rubric import RUBRIC_FILE, Item
from toolkit.errors import InputError
from toolkit.output_files import check_output_paths, write_file

EXECUTABLE_MODE = 0o100755


def export_assignment(assignment: Assignment, rubric: Sequence[Item] | None, path: str) -> None:
    """Copy the assignment, with `rubric` in place of its own."""
    directory = Path(path)
    if directory.exists() and (directory.is_file() or any(directory.iterdir())):
        raise InputError(f"{path} is not empty: name a new directory")
    files = read_directory(assignment.directory)
    if assignment.is_built_in:
        files.pop(DATA_SCRIPT, None)
    files.update(add_prefix("starter", read_starter_files(assignment)))
    if rubric:
        files[RUBRIC_FILE] = encode_rubric(rubric)
    write_files(directory, files)
    print(f"wrote {path}: edit it, and test it with: python3 grade.py {path} --validate")


def write_gradescope_zip(assignment: Assignment, rubric: Sequence[Item], path: str) -> None:
    check_output_paths([path])
    files = collect_all_files(assignment, rubric)
    zip_path = Path(path).resolve()  # which an earlier run may have written into the assignment
    files = {name: c for name, c in files.items() if assignment.directory / name != zip_path}
    if not assignment.is_built_in:
        validation.verify_checks(assignment, rubric)
        validation.verify_copy(assignment, files, "the zip, which lacks solution/")
    bundle = bundle_with_grader(assignment, files)
    bundle["grade.py"] = (ROOT / "grade.py").read_bytes()
    bundle["course"] = f"{assignment.name}\n".encode()
    scripts = read_directory(ROOT / "grading" / "gradescope")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {**scripts, **bundle}.items():
            archive.writestr(name, content)
            if name in scripts:
                archive.getinfo(name).external_attr = EXECUTABLE_MODE << 16
    write_file(path, buffer.getvalue())
    print(f"wrote {path}: upload it to Gradescope as the autograder")
