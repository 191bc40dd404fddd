"""A learning platform's download of a whole class, as a submission for each student."""

from __future__ import annotations

import itertools
import os
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Collection, Iterator, NamedTuple, Sequence

from grading.submissions import archives
from grading.submissions.archives import ArchiveError, ExtractionQuota, is_ignored
from grading.submissions.download_names import (
    MOODLE_ANONYMOUS_NAME,
    DownloadName,
    Platform,
    parse_name,
)
from toolkit.terminal import format_list, print_notice

MAX_LISTED_DEPTH = 4


class Submission(NamedTuple):
    name: str  # empty if it must be derived from the path
    path: Path
    source: str  # where the teacher finds it
    id: str = ""
    late: str = ""  # or "yes"
    assignment: str = ""  # as the platform calls it
    platform: Platform | None = None
    feedback_name: str = ""  # as in `DownloadName`


class Upload(NamedTuple):
    """A file or directory that a platform has named."""

    path: Path
    source: str
    parts: DownloadName


def find_submissions(
    paths: Sequence[Path], file_names: Collection[str], temporary_directory: Path
) -> list[Submission]:
    """Each path is a submission, a download or a part of one. `file_names` are the assignment's."""
    submissions = []
    uploads = []
    for path in paths:
        own_parts = parse_name(path.name)
        if own_parts:
            uploads.append(Upload(path, str(path), own_parts))
            continue
        root, contents = _list_contents(path)
        parsed = {name: parts for name, parts in zip(contents, map(parse_name, contents)) if parts}
        others = [name for name in contents if name not in parsed and name != "index.html"]
        prefix = _find_repository_prefix(path, contents, file_names, is_only_path=len(paths) == 1)
        if len(parsed) > len(others) and not any(name.endswith(".py") for name in others):
            directory = _extract(path, temporary_directory) / root
            for name, parts in parsed.items():
                uploads.append(Upload(directory / name, str(path / root / name), parts))
            if others:
                print_notice(
                    f"{path.name}: no student's name is on {format_list(others)}, "
                    "so it is not graded"
                )
        elif prefix:
            directory = _extract(path, temporary_directory) / root
            for name in (name for name, descendants in contents.items() if descendants):
                user = name[len(prefix) :]
                source = str(path / root / name)
                submissions.append(Submission(user, directory / name, source, id=user))
        else:
            submissions.append(Submission("", path, str(path)))
    by_student = defaultdict(list)
    for upload in uploads:
        platform, id_, name = upload.parts[:3]
        # Moodle's group ids and participant ids overlap.
        by_student[platform, id_, name if platform is Platform.MOODLE else ""].append(upload)
    stems = [id_ for platform, id_, _ in by_student if platform is Platform.BLACKBOARD]
    stem_prefix = _find_common_prefix(stems)
    groups = by_student.values()
    return submissions + [
        _merge_uploads(group, stem_prefix, temporary_directory) for group in groups
    ]


def _list_contents(path: Path) -> tuple[Path, dict[str, set[str]]]:
    """Skip any enclosing directories. Return their path, and each entry's descendants' names."""
    paths = []
    if path.is_dir():
        for directory, subdirectories, files in os.walk(path):
            parents = Path(directory).relative_to(path).parts
            is_listed = len(parents) < MAX_LISTED_DEPTH
            subdirectories[:] = [n for n in subdirectories if is_listed and not is_ignored(n)]
            paths += [[*parents, name] for name in subdirectories + files if not is_ignored(name)]
    else:
        try:
            with archives.open_members(path) as members:
                paths = [member.parts for member in members]
        except ArchiveError:  # grading the submission reports it
            pass
    root = Path()
    while len({parts[0] for parts in paths}) == 1 and not parse_name(paths[0][0]):
        if all(len(parts) == 1 for parts in paths):
            break
        root /= paths[0][0]
        paths = [parts[1:] for parts in paths if parts[1:]]
    contents: dict[str, set[str]] = defaultdict(set)
    for name, *descendants in sorted(paths):
        contents[name].update(descendants)
    return root, contents


def _find_repository_prefix(
    path: Path, contents: dict[str, set[str]], file_names: Collection[str], is_only_path: bool
) -> str:
    """Return `hw4-` if `contents` are the repositories hw4-ada, hw4-ben, ...; else ""."""
    directories = [name for name, descendants in contents.items() if descendants]
    prefix = _find_common_prefix(directories).rpartition("-")[0]
    is_file_repeated = any(
        sum(file in contents[name] for name in directories) > 1 for file in file_names
    )
    if not (prefix and is_file_repeated) or any(name.endswith(".py") for name in contents):
        return ""
    are_clones = all((path / name / ".git").exists() for name in directories)
    return f"{prefix}-" if is_only_path or are_clones else ""


def _extract(path: Path, temporary_directory: Path) -> Path:
    """Return `path` if it is a directory, and otherwise a new one with the archive's contents."""
    if path.is_dir():
        return path
    directory = Path(tempfile.mkdtemp(dir=temporary_directory))
    archives.extract(path, directory, ExtractionQuota(8 * 2**30, 500_000))
    return directory


def _merge_uploads(
    uploads: list[Upload], stem_prefix: str, temporary_directory: Path
) -> Submission:
    """Return one student's uploads as a directory, with the files under their original names."""
    uploads = sorted(uploads, key=lambda upload: upload.parts.order)
    latest = uploads[-1].parts
    if latest.platform in (Platform.BLACKBOARD, Platform.BRIGHTSPACE):  # they list every attempt
        uploads = [upload for upload in uploads if upload.parts.order == latest.order]
    name = latest.name
    id_ = latest.id
    assignment = ""
    if latest.platform is Platform.BLACKBOARD:
        assignment, id_ = _split_blackboard_stem(uploads, stem_prefix)
        name = id_
    elif latest.platform is Platform.MOODLE and name == MOODLE_ANONYMOUS_NAME:
        name = f"{name} {id_}"
    directory = uploads[0].path
    if len(uploads) > 1 or not directory.is_dir():
        directory = Path(tempfile.mkdtemp(dir=temporary_directory))
        for number, (upload, file_name) in enumerate(zip(uploads, _iter_file_names(uploads)), 1):
            if (directory / file_name).exists():  # the attempts' order is unknown
                file_name = f"{number}_{file_name}"
            if upload.path.is_dir():
                shutil.copytree(upload.path, directory / f"part {number}", symlinks=True)
            else:
                shutil.copyfile(upload.path, directory / file_name)
    late = "yes" if any(upload.parts.is_late for upload in uploads) else ""
    source = _find_common_prefix([upload.source for upload in uploads])
    if len(uploads) > 1:
        source += "*"
    return Submission(
        name, directory, source, id_, late, assignment, latest.platform, latest.feedback_name
    )


def _iter_file_names(uploads: Sequence[Upload]) -> Iterator[str]:
    """Renumber Canvas's repeated uploads, as its ids order them more reliably than its -1."""
    counts: Counter[str] = Counter()
    for upload in uploads:
        name = upload.parts.file_name or upload.path.name
        match = re.fullmatch(r"(.+?)(?:-\d{1,2})?((?:\.\w+)+)", name)
        if match and upload.parts.platform is Platform.CANVAS:
            stem, suffix = match.groups()
            count = counts[stem + suffix]
            name = f"{stem}-{count}{suffix}" if count else stem + suffix
            counts[stem + suffix] += 1
        yield name


def _split_blackboard_stem(uploads: Sequence[Upload], stem_prefix: str) -> tuple[str, str]:
    """Return the assignment and the user in `Lab_4_a_b`, by the receipt or the class's prefix."""
    stem = uploads[0].parts.id
    for receipt in (upload.path for upload in uploads if not upload.parts.file_name):
        user = re.search(r"\((\S+)\)", receipt.read_text("utf-8", "replace").partition("\n")[0])
        if user and stem.endswith(f"_{user[1]}"):
            return stem[: -len(user[1]) - 1], user[1]
    assignment = stem_prefix.rpartition("_")[0] or stem.rpartition("_")[0]
    return assignment, stem[len(assignment) + 1 :]


def _find_common_prefix(texts: Sequence[str]) -> str:
    """Python 3.15 deprecates `os.path.commonprefix`."""
    shared = itertools.takewhile(lambda letters: len(set(letters)) == 1, zip(*texts))
    return "".join(letters[0] for letters in shared)
