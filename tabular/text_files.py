"""Splitting a text file into chunks and lines, and lines into rows of cells."""

from __future__ import annotations

import csv
import os
import zlib
from typing import Callable, Iterator, NamedTuple, Sequence, TextIO

from tabular.comments import has_comment_prefix, is_hash_value, is_unambiguous_comment
from toolkit.errors import InputError
from toolkit.input_files import check_is_file

MAX_TEXT_LENGTH = 2**30
MAX_LINE_LENGTH = 2**22
CHUNK_LENGTH = 2**19  # fits in the CPU cache


class Row(NamedTuple):
    line_number: int  # of its first line, from 1
    cells: list[str]  # with their padding
    starts_with_quote: bool = False

    @property
    def filled_length(self) -> int:
        """The number of cells, excluding trailing empty ones."""
        length = len(self.cells)
        while length and not self.cells[length - 1].strip():
            length -= 1
        return length

    def fits(self, column_count: int) -> bool:
        return self.filled_length <= column_count <= len(self.cells)

    def is_comment(self, column_count: int) -> bool:
        first_cell = self.cells[0].strip() if self.cells else ""
        if not has_comment_prefix(first_cell):
            return False
        is_only_cell = self.filled_length == 1 < column_count
        if self.starts_with_quote or is_hash_value(first_cell):
            return is_only_cell
        return is_only_cell or not self.fits(column_count) or is_unambiguous_comment(first_cell)


class UnclosedQuoteError(InputError):
    """A quoted cell that starts on `line_number` has no valid closing quote."""

    line_number = 0


class _LiteralQuote(Exception):
    """The quote is part of the cell's text, and does not open a quoted cell."""


def iter_chunks(path: str) -> Iterator[str]:
    """Yield the file's text in chunks of complete lines."""
    import gzip

    check_is_file(path)
    open_file: Callable[..., TextIO] = gzip.open if path.lower().endswith(".gz") else open
    file_size = os.path.getsize(path)
    text_length = 0
    try:
        with open_file(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            while max(file_size, text_length) <= MAX_TEXT_LENGTH:
                chunk = file.read(CHUNK_LENGTH) + file.readline(MAX_LINE_LENGTH + 1)
                if not chunk:
                    return
                _check_chunk(path, chunk)
                text_length += len(chunk)
                if text_length <= MAX_TEXT_LENGTH:
                    yield chunk
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from None
    raise InputError(f"{path} is over the limit of 1 GiB of text: use fewer rows, or a .npy file")


def _check_chunk(path: str, chunk: str) -> None:
    if "\0" in chunk or chunk.startswith("PK\3\4"):
        raise InputError(
            f"{path} is not UTF-8 text (it may be UTF-16, a workbook or an archive): "
            "save it as 'CSV UTF-8'"
        )
    if len(chunk) - chunk.rfind("\n", 0, -1) > MAX_LINE_LENGTH:
        raise InputError(
            f"{path} has a line over the limit of 4 MiB: save one row per line, or use a .npy file"
        )


def split_lines(chunk: str) -> list[str]:
    lines = chunk.split("\n")
    return lines if lines[-1] else lines[:-1]


def split_rows(
    lines: Sequence[str], delimiter: str, first_line_number: int = 1, has_more_lines: bool = False
) -> Iterator[Row]:
    """Yield the non-blank rows. The delimiter " " means any run of whitespace."""
    separator = None if delimiter == " " else delimiter
    next_row_index = 0
    for index, line in enumerate(lines):
        if index < next_row_index:  # the line continues a quoted cell
            continue
        line_number = first_line_number + index
        if '"' in line and not is_unambiguous_comment(line):
            try:
                cells, next_row_index = _split_quoted_row(lines, index, delimiter, has_more_lines)
            except csv.Error:
                error = UnclosedQuoteError(f"line {line_number}: a cell's quote is not closed")
                error.line_number = line_number
                raise error from None
            yield Row(line_number, cells, line.lstrip()[0] == '"')
        elif line.strip(" "):
            yield Row(line_number, line.split(separator))


def _split_quoted_row(
    lines: Sequence[str], start: int, delimiter: str, has_more_lines: bool
) -> tuple[list[str], int]:
    """Return the cells of the row at `lines[start]`, and the index of the line after that row.

    Tab-separated files often have unescaped text. There, a quote that is open at the end of its
    line is literal, unless it closes before the next tab.
    """
    row_lines = [lines[start].strip().replace("\t", " ") if delimiter == " " else lines[start]]

    def iter_row_lines() -> Iterator[str]:
        yield row_lines[0] + "\n"
        for index in range(start + 1, len(lines)):
            quoted_text = row_lines[-1].split('"')[-1] + lines[index].split('"')[0]
            if delimiter == "\t" and "\t" in quoted_text:
                raise _LiteralQuote
            row_lines.append(lines[index])
            yield row_lines[-1] + "\n"
        raise _LiteralQuote if delimiter == "\t" and not has_more_lines else csv.Error

    previous_limit = csv.field_size_limit(MAX_LINE_LENGTH)
    try:
        cells = next(csv.reader(iter_row_lines(), delimiter=delimiter, skipinitialspace=True))
        if len(row_lines) > 1:  # strictly, or two unbalanced quotes would merge the rows between
            next(csv.reader(row_lines, delimiter=delimiter, skipinitialspace=True, strict=True))
        return cells, start + len(row_lines)
    except _LiteralQuote:
        return lines[start].split(delimiter), start + 1
    finally:
        csv.field_size_limit(previous_limit)
