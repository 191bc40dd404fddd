"""Reading and writing a directory as a dictionary of file contents."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Dict

from toolkit.output_files import find_backup_path
from toolkit.terminal import print_notice

Files = Dict[str, bytes]  # contents by relative POSIX path


def read_files(directory: Path) -> Files:
    """Return every file below `directory`, except Python's bytecode."""
    return {
        path.relative_to(directory).as_posix(): path.read_bytes()
        for path in sorted(directory.rglob("*"))
        if path.is_file() and path.parent.name != "__pycache__"
    }


def write_files(files: Files, directory: Path) -> None:
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def replace_directory(files: Files, directory: Path) -> None:
    """Make `directory` contain exactly `files`. Different old contents are backed up."""
    if directory.exists() and read_files(directory) == files:
        return
    with tempfile.TemporaryDirectory(dir=directory.parent) as temporary_directory:
        new_directory = Path(temporary_directory, "new")
        write_files(files, new_directory)
        if os.path.lexists(directory):
            backup_path = find_backup_path(directory)
            directory.rename(backup_path)
            print_notice(f"kept the earlier {directory} as {backup_path}")
        new_directory.rename(directory)
