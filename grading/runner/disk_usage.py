"""Limits on the temporary disk, which the submissions that are being graded share."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

from grading.results import NotGraded

MIN_FREE_BYTES = 2**22
MAX_DIRECTORY_BYTES = 2**30  # for one submission, with its two copies


def check_free_space(directory: Path) -> None:
    """On a full disk, any check may have failed through no fault of the submission."""
    if shutil.disk_usage(directory).free < MIN_FREE_BYTES:
        raise NotGraded(f"the disk of {directory.parent} is full: free it, or set TMPDIR")


def check_directory_size(directory: Path) -> None:
    total = 0
    for parent, _, names in os.walk(directory):
        for name in names:
            with contextlib.suppress(OSError):  # the submission has just deleted it
                total += os.lstat(os.path.join(parent, name)).st_size
    if total > MAX_DIRECTORY_BYTES:
        raise NotGraded(f"it wrote over {MAX_DIRECTORY_BYTES / 2**30:g} GiB to the disk")
