"""Copying a submission, a directory or an archive, and finding the assignment's files in it."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path
from typing import Iterator, Mapping, Sequence

from grading.assignment import ROOT
from grading.results import NotGraded
from grading.submissions import archives
from grading.submissions.archives import SUFFIX_PATTERN, ArchiveError, ExtractionQuota, is_ignored
from toolkit.terminal import format_list

# If the submission is this repository: the packages that its course files use.
REPOSITORY_PACKAGES = ("course_data", "courses", "fast", "solvers", "tabular", "toolkit")
VENV_DIRECTORIES = ("bin", "lib", "lib64", "include", "share", "scripts")
MAX_FILE_BYTES = 5 * 2**20  # a larger file is data, and the checks provide their own
MAX_ARCHIVE_BYTES = 100 * 2**20
MAX_ARCHIVE_FILES = 10_000
MAX_ARCHIVE_DEPTH = 5
REUPLOAD_PATTERN = re.compile(r"(.+?)(?:-(\d{1,2})| ?\((\d{1,2})\))((?:\.\w+)+)")  # utils-1.py
CODE_CONTAINER_PATTERN = re.compile(r"(?i)\.(py|ipynb|rar|7z|zip|tgz|tar|gz|bz2|xz)$")


class WorkingCopy:
    """The submission at `path`, copied to `root`, with the expected files in `code_directory`.

    `expected_files` maps each file's name to the names that it must define.
    """

    def __init__(self, path: Path, root: Path, expected_files: Mapping[str, Sequence[str]]) -> None:
        self.root = root
        self.notes: list[str] = []  # for the student
        self.warnings: list[str] = []  # for the teacher too, such as a choice between files
        self._expected_files = expected_files
        self._omitted: dict[str, str] = {}  # by file name: why it is not in the copy
        self._quota = ExtractionQuota(MAX_ARCHIVE_BYTES, MAX_ARCHIVE_FILES)
        root.mkdir(parents=True)
        if path.is_dir():
            self._copy_directory(path)
        elif _is_python_file(path):
            shutil.copyfile(path, root / path.name)
        else:
            try:
                self._extract(path, root)
            except ArchiveError as error:
                raise NotGraded(str(error)) from None
        for _ in range(MAX_ARCHIVE_DEPTH):
            self._apply_reuploads()
            nested = [file for file in self._list_files() if SUFFIX_PATTERN.search(file.name)]
            if not nested:
                break
            for file in nested:
                self._extract_in_place(file)
        self.code_directory = self._collect_expected_files()
        paths = [self.code_directory / name for name in expected_files]
        self.sources = {path.name: path.read_bytes() for path in paths if path.is_file()}

    def _list_files(self) -> list[Path]:
        return [path for path in sorted(self.root.rglob("*")) if path.is_file()]

    def _format_paths(self, *paths: Path) -> str:
        return " and ".join(path.relative_to(self.root).as_posix() for path in paths)

    def _copy_directory(self, directory: Path) -> None:
        total_bytes = 0
        for count, path in enumerate(_iter_contents(directory)):
            destination = self.root / path.relative_to(directory)
            max_bytes = MAX_ARCHIVE_BYTES if SUFFIX_PATTERN.search(path.name) else MAX_FILE_BYTES
            if path.is_dir() and not path.is_symlink():
                destination.mkdir()
            elif not path.is_file():
                self._omitted[path.name] = f"{path.name} is a link, and not a file"
            elif path.stat().st_size > max_bytes:
                self._omitted[path.name] = f"{path.name} is over {max_bytes // 2**20} MiB"
            else:
                total_bytes += shutil.copyfile(path, destination).stat().st_size
            if total_bytes > 5 * MAX_ARCHIVE_BYTES or count > 10 * MAX_ARCHIVE_FILES:
                raise NotGraded("the directory is too large to copy: name the one with the code")

    def _extract(self, path: Path, target_directory: Path) -> None:
        for name in archives.extract(path, target_directory, self._quota):
            self._omitted[name] = f"{name} is a link to a file that was not submitted"

    def _extract_in_place(self, path: Path) -> None:
        """Replace an archive with a directory of the same name."""
        moved_path = path.with_name(".archive") / path.name
        moved_path.parent.mkdir()
        path.rename(moved_path)
        try:
            self._extract(moved_path, path)
        except ArchiveError as error:
            self._omitted[path.name] = str(error)
            shutil.rmtree(path, ignore_errors=True)
        shutil.rmtree(moved_path.parent)

    def _apply_reuploads(self) -> None:
        """A platform or a browser numbers a repeated name, so utils-1.py replaces utils.py."""
        matches = [(REUPLOAD_PATTERN.fullmatch(path.name), path) for path in self._list_files()]
        uploads = [
            (int(m[2] or m[3]), path, path.with_name(m[1] + m[4])) for m, path in matches if m
        ]
        for _, path, original in sorted(uploads):
            has_original = original.is_file()
            if _is_python_file(path) or (has_original and SUFFIX_PATTERN.search(path.name)):
                shown = self._format_paths(path)
                if not has_original:
                    self.notes.append(f"{shown} was graded as {original.name}.")
                elif original.read_bytes() != path.read_bytes():
                    self.warnings.append(f"{shown} was graded, as it came after {original.name}.")
                path.replace(original)

    def _find_candidates(self, name: str) -> list[Path]:
        """Return the files of this name, in any spelling; or else those like ab_knn.py."""
        paths = filter(_is_python_file, self._list_files())
        matches = [path for path in paths if _normalize_name(path.name) == _normalize_name(name)]
        return matches or self._find_extended_names(name)

    def _find_extended_names(self, name: str) -> list[Path]:
        expected_names = set(map(_normalize_name, self._expected_files))
        return [
            path
            for path in filter(_is_python_file, self._list_files())
            if _normalize_name(path.name) not in expected_names
            and "test" not in path.name.lower()
            and _normalize_name(name) in _list_prefixes_and_suffixes(path.name)
        ]

    def _collect_expected_files(self) -> Path:
        """Select the code's directory, and put each expected file there under its exact name."""
        candidates = {name: self._find_candidates(name) for name in self._expected_files}
        parents = [{path.parent for path in paths} for paths in candidates.values()]

        def get_rank(directory: Path) -> tuple[int, int]:
            return sum(directory in group for group in parents), -len(directory.parts)

        directories = sorted(set().union(*parents)) or [self.root]
        best_rank = max(map(get_rank, directories))
        best_directories = [d for d in directories if get_rank(d) == best_rank]
        code_directory = best_directories[0]
        if code_directory != self.root:
            self.notes.append(f"The code is in {self._format_paths(code_directory)}/.")
        for name, paths in candidates.items():
            if paths:
                nearest = [path for path in paths if path.parent in best_directories] or paths
                exact = [path for path in nearest if path.name == name]
                self._install_file(exact or nearest, paths, code_directory / name)
        return code_directory

    def _install_file(self, best: list[Path], candidates: list[Path], destination: Path) -> None:
        name = destination.name
        content = best[0].read_bytes()
        shown = self._format_paths(best[0])
        if any(path.read_bytes() != content for path in best):
            paths = self._format_paths(*best[:3])
            raise NotGraded(f"{paths} could each be {name}: keep one, or name each student's")
        if b"\0" in content:
            raise NotGraded(f"{shown} is UTF-16 or binary: save it as UTF-8")
        alternatives = dict.fromkeys([*candidates, *self._find_extended_names(name)])
        different = [path for path in alternatives if path.read_bytes() != content]
        if different:
            self.warnings.append(f"{shown} was graded, and not {self._format_paths(*different)}.")
        if name not in os.listdir(destination.parent):
            self.notes.append(f"{shown} was graded as {name}.")
            # On a case-insensitive file system, utils.py exists if Utils.py does.
            (os.rename if destination.exists() else shutil.copyfile)(best[0], destination)

    def add_support_files(self, starter_directory: Path) -> None:
        """Copy the starter's helper modules and data, where the student has not submitted them."""
        for path in _iter_contents(starter_directory) if starter_directory.is_dir() else ():
            relative_path = path.relative_to(starter_directory)
            destination = self.code_directory / relative_path
            is_absent = not destination.exists() and destination.parent.is_dir()
            if is_absent and path.is_dir():
                destination.mkdir()
            elif is_absent and str(relative_path) not in self._expected_files:
                shutil.copyfile(path, destination)

    def check_missing_files(self) -> None:
        """Raise NotGraded if a file is missing while another could contain that work."""
        missing = [name for name in self._expected_files if name not in self.sources]
        if not missing:
            return
        used = {path for name in self._expected_files for path in self._find_candidates(name)}
        others = [path for path in self._list_files() if path not in used]
        omitted = self._omitted
        if self.sources:
            names = "|".join(re.escape(n) for file in missing for n in self._expected_files[file])
            definition_pattern = re.compile(rf"\b(def|class) +({names})\b".encode())
            others = [
                path
                for path in others
                if (CODE_CONTAINER_PATTERN.search(path.name) and not _is_python_file(path))
                or definition_pattern.search(path.read_bytes())
            ]
            omitted = {n: text for n, text in omitted.items() if CODE_CONTAINER_PATTERN.search(n)}
        if others or omitted:
            listing = format_list([*map(self._format_paths, others), *omitted.values()], 4)
            raise NotGraded(f"found no {' or '.join(missing)}, but other files: {listing}")
        self.warnings.append(f"Not submitted: {', '.join(missing)}.")


def _iter_contents(directory: Path) -> Iterator[Path]:
    def raise_error(error: OSError) -> None:
        raise error

    for parent, subdirectories, names in os.walk(directory, onerror=raise_error):
        excluded = VENV_DIRECTORIES if "pyvenv.cfg" in names else ()
        subdirectories[:] = [
            name for name in subdirectories if not is_ignored(name) and name.lower() not in excluded
        ]
        if Path(parent) == ROOT:
            subdirectories[:] = set(REPOSITORY_PACKAGES).intersection(subdirectories)
        yield from (Path(parent, name) for name in subdirectories + names if not is_ignored(name))


def _is_python_file(path: Path) -> bool:
    return bool(re.search(r"(?i)\.py(\.txt)?$", path.name))


def _normalize_name(name: str) -> str:
    """Remove a file name's case, separators, spelling variants, and a suffix like ` copy`."""
    stem = re.sub(r"( \d+|[- ]+copy)*(\.py|\.txt)+$", "", name.lower())
    stem = stem.replace("neighbour", "neighbor").replace("netowrk", "network")  # INF552's handout
    return re.sub(r"[-_ ]", "", stem).rstrip("s")


def _list_prefixes_and_suffixes(name: str) -> set[str]:
    """Return, normalised, both parts of each split at a separator: ab and knn for ab_knn.py."""
    indices = [match.start() for match in re.finditer("[-_ ]", name)]
    return {_normalize_name(part) for index in indices for part in (name[:index], name[index:])}
