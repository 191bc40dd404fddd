"""A name for each submission, which stays the same from run to run."""

from __future__ import annotations

import itertools
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Iterable, Mapping, NamedTuple, Sequence

from grading.submissions.archives import SUFFIX_PATTERN
from grading.submissions.download_names import Platform, is_same_moodle_submitter
from grading.submissions.platforms import Submission

# What students call their work, like hw4 or cs360. Such a directory name identifies nobody.
GENERIC_NAME_PATTERN = (
    r"(?i)(hw|homework|lab|a|pa|ps|assignment|project|submission|code|src|final|archive"
    r"|{assignment}|[\W_]|\d{{1,2}}(?!\d\d))+"
)


class KnownStudent(NamedTuple):
    """A student of an earlier run."""

    id: str
    source: str


def name_submissions(
    submissions: Sequence[Submission], known: Mapping[str, KnownStudent], assignment_name: str
) -> dict[str, Submission]:
    """Return the submissions by their students' names, in the same order."""
    names_by_source = {student.source: name for name, student in known.items()}
    names_by_directory = {Path(s.source).name: name for name, s in known.items() if s.id}
    names_by_key = {name.casefold(): name for name in reversed(list(known))}
    names_by_id = defaultdict(list)
    for name, student in known.items():
        names_by_id[student.id].append(name)
    name_counts = Counter(submission.name.casefold() for submission in submissions)
    name_counts.update(name.casefold() for name, student in known.items() if student.id)
    generic_pattern = GENERIC_NAME_PATTERN.format(assignment=re.escape(assignment_name))
    # An earlier path belongs to another student if its last part cannot have been a name.
    earlier_paths = [
        Path(source)
        for source, name in names_by_source.items()
        if name != _get_stem(Path(source)) or re.fullmatch(generic_pattern, name)
    ]
    namer = PathNamer([*(s.path for s in submissions if not s.id), *earlier_paths])
    names = {}
    used_keys: set[str] = set()
    is_new = [submission.source not in names_by_source for submission in submissions]
    for index in sorted(range(len(submissions)), key=is_new.__getitem__):
        submission = submissions[index]
        if submission.id:
            name = _find_known_name(submission, names_by_id[submission.id])
            is_unique = name_counts[submission.name.casefold()] == 1
            name = name or (
                submission.name if is_unique else f"{submission.name} ({submission.id})"
            )
        else:
            name = names_by_source.get(submission.source, "")
            name = name or names_by_directory.get(submission.path.name, "")
            name = name or namer.get_name(submission.path)
            name = names_by_key.get(name.casefold(), name)
        name = name.strip() or "unnamed"  # the gradebook strips its cells
        options = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        names[index] = next(option for option in options if option.casefold() not in used_keys)
        used_keys.add(names[index].casefold())
    return {names[index]: submission for index, submission in enumerate(submissions)}


def _find_known_name(submission: Submission, names: list[str]) -> str:
    """Return the latest of the `names` with the submission's id that is this submitter's."""
    if submission.platform is Platform.MOODLE:
        names = [n for n in names if is_same_moodle_submitter(n, submission.name, submission.id)]
    return names[-1] if names else ""


def _get_stem(path: Path) -> str:
    return SUFFIX_PATTERN.sub("", path.name)


class PathNamer:
    """Names a path by its last parts that distinguish it: ada, for ada/hw4 beside ben/hw4."""

    def __init__(self, paths: Iterable[Path]) -> None:
        # For each sequence of last parts, the number of paths that end in it.
        self._counts: Counter[tuple[str, ...]] = Counter()
        for path in set(paths):
            keys = tuple(part.casefold() for part in self._reverse_parts(path))
            self._counts.update(keys[: length + 1] for length in range(len(keys)))

    @staticmethod
    def _reverse_parts(path: Path) -> list[str]:
        return [_get_stem(path), *reversed(path.parent.parts)]

    def get_name(self, path: Path) -> str:
        distinguishing: list[str] = []
        keys: tuple[str, ...] = ()
        for part in self._reverse_parts(path):
            previous_count = self._counts[keys]
            keys += (part.casefold(),)
            if self._counts[keys] == 1 or self._counts[keys] < previous_count:
                distinguishing.insert(0, part)
            if self._counts[keys] == 1:
                return "-".join(distinguishing)
        return path.name  # ada.zip, beside the directory ada
