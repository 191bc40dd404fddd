"""feedback.zip: the feedback files, under the names that a platform's bulk upload expects."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path
from typing import Mapping

from grading.gradebook.record import Entry
from toolkit.output_files import write_file
from toolkit.terminal import format_list, print_notice, replace_unprintable


def write_feedback_zip(output_directory: Path, students: Mapping[str, Entry]) -> None:
    """Archive the files as they are on the disk, with the teacher's edits, if any has a name."""
    path = output_directory / "feedback.zip"
    if not (path.exists() or any(entry.feedback_name for entry in students.values())):
        return
    omitted = []
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, entry in students.items():
            file = output_directory / "feedback" / f"{name}.txt"
            if entry.feedback_name and file.is_file():
                archive.writestr(replace_unprintable(entry.feedback_name), file.read_bytes())
            else:
                omitted.append(name)
    write_file(path, buffer.getvalue())
    if omitted:
        print_notice(f"not in {path}, as no download gives a name for it: {format_list(omitted)}")
