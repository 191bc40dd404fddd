"""Extracting zip and tar files, within a quota, and never outside the target directory."""

from __future__ import annotations

import contextlib
import functools
import lzma
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple

from toolkit.errors import InputError

SUFFIX_PATTERN = re.compile(r"(?i)\.(zip|tgz|tar(\.(gz|bz2|xz))?)$")
READ_ERRORS = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, RuntimeError, OSError, ValueError),
)
MAX_LINK_LENGTH = 4096


class ArchiveError(InputError):
    pass


class Member(NamedTuple):
    parts: list[str]  # of its path
    size: int
    open: Callable[[], Any] | None  # None for a directory
    link_target: str = ""  # relative to its own directory


class ExtractionQuota:
    """The bytes and files that may still be extracted. Nested archives share one."""

    def __init__(self, max_bytes: int, max_files: int) -> None:
        self.remaining_bytes = max_bytes
        self.remaining_files = max_files
        self.description = f"{max_bytes // 2**20:,} MiB or {max_files:,} files"

    def consume(self, archive_path: Path, size: int) -> None:
        self.remaining_bytes -= size
        self.remaining_files -= 1
        if min(self.remaining_bytes, self.remaining_files) < 0:
            raise ArchiveError(
                f"{archive_path.name} is over the limit of {self.description}: "
                "extract it yourself, and grade the directory"
            )


def is_ignored(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__", "site-packages")


@contextlib.contextmanager
def open_members(path: Path) -> Iterator[Iterator[Member]]:
    """Open an archive, whatever its suffix, and yield an iterator of the members not ignored."""
    try:
        is_tar = not zipfile.is_zipfile(path) or re.search(r"(?i)\.tar$", path.name)
        with tarfile.open(path) if is_tar else zipfile.ZipFile(path) as archive:
            if isinstance(archive, tarfile.TarFile):
                members = _iter_tar_members(archive)
            else:
                members = _iter_zip_members(archive)
            yield (m for m in members if m.parts and not any(map(is_ignored, m.parts)))
    except ArchiveError:
        raise
    except READ_ERRORS as error:
        reason = "it is corrupt, or has another format" if "\n" in str(error) else error
        message = f"{path.name} is not a directory, or a readable zip or tar file: {reason}"
        raise ArchiveError(message) from None


def _split_path(name: str) -> list[str]:
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if ".." in parts:
        raise ArchiveError(f"the archive has a path that leads out of it: {name}")
    return parts


def _iter_zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    for info in archive.infolist():
        opener = None if info.filename[-1:] in "/\\" else functools.partial(archive.open, info)
        is_link = stat.S_ISLNK(info.external_attr >> 16) and info.file_size < MAX_LINK_LENGTH
        link_target = archive.read(info).decode("utf-8", "replace") if is_link else ""
        yield Member(_split_path(info.filename), info.file_size, opener, link_target)


def _iter_tar_members(archive: tarfile.TarFile) -> Iterator[Member]:
    for info in archive:
        parts = _split_path(info.name)
        link_target = info.linkname
        if info.islnk():  # a hard link's target is relative to the archive's root
            link_target = "../" * (len(parts) - 1) + link_target
        opener = functools.partial(archive.extractfile, info) if info.isfile() else None
        yield Member(parts, info.size, opener, link_target)


def extract(path: Path, target_directory: Path, quota: ExtractionQuota) -> list[str]:
    """A link becomes a copy of its target. Return the names of links whose target is missing."""
    root = target_directory.resolve()
    link_targets = {}
    with open_members(path) as members:
        for member in members:
            quota.consume(path, member.size)
            destination = root.joinpath(*member.parts)
            is_directory = not (member.open or member.link_target)
            (destination if is_directory else destination.parent).mkdir(parents=True, exist_ok=True)
            if member.link_target:
                link_targets[destination] = (destination.parent / member.link_target).resolve()
            elif member.open:
                with member.open() as source, open(destination, "wb") as file:
                    shutil.copyfileobj(source, file)
    for link, target in link_targets.items():
        if root in target.parents and target.is_file() and not link.exists():
            quota.consume(path, target.stat().st_size)
            shutil.copyfile(target, link)
    return [link.name for link in link_targets if not link.exists()]
