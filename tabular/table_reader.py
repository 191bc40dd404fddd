"""The reading stage: a text or .npy file becomes a `RawTable`. docs/files.md has the rules."""

from __future__ import annotations

import itertools
import math
import os
import re
from collections import defaultdict
from dataclasses import replace
from typing import Collection, Iterable, Iterator, NamedTuple, Sequence, Union

import numpy as np

from tabular import arff
from tabular.cells import parse_number_candidates, parse_unambiguous_number
from tabular.comments import COMMENT_PREFIX
from tabular.dataset import encode_labels
from tabular.raw_table import NUMBER_CODE, Column, Layout, RawTable, SkippedLines, SkipReason
from tabular.summary_rows import drop_summary_rows
from tabular.table_layout import LayoutHints, detect_layout
from tabular.text_files import Row, UnclosedQuoteError, iter_chunks, split_lines, split_rows
from toolkit.errors import InputError, validating
from toolkit.input_files import read_npy
from utils import Array, check_features

# Before numpy 1.23, np.loadtxt is slower than str.split, and accepts 1_0 and 0x1A as numbers.
HAS_FAST_LOADTXT = tuple(map(int, np.__version__.split(".")[:2])) >= (1, 23)
MAX_LINES_PER_CELL = 1000  # for a quoted cell at the end of a chunk


class ReadOptions(NamedTuple):
    text_indices: Collection[int] = ()  # the columns whose numbers are stored as text
    max_distinct_texts: float = math.inf  # reading stops once one of those columns has more
    has_decimal_commas: bool = False  # true if numbers may have them although none is seen


class TextFile:
    """A delimited text file or an ARFF file. Its text is streamed, so it can be read repeatedly."""

    def __init__(self, path: str) -> None:
        self.path = path
        # A pipe can be read only once.
        self._buffered_chunks = None if os.path.isfile(path) else tuple(iter_chunks(path))
        self._arff_layout = None
        if arff.is_arff(next(self._iter_chunks(), "")):
            self._arff_layout = arff.parse_declarations(path, self._iter_chunks())

    def detect_layout(self, header: bool | None, hints: LayoutHints | None = None) -> Layout:
        return self._arff_layout or detect_layout(self.path, self._iter_chunks(), header, hints)

    def read(self, layout: Layout, options: ReadOptions) -> RawTable:
        table = self._parse_rows(layout, options)
        if table is None:
            return self.read(layout, options._replace(has_decimal_commas=True))
        return drop_summary_rows(table)

    def _iter_chunks(self) -> Iterator[str]:
        if self._buffered_chunks is None:
            return iter_chunks(self.path)
        return iter(self._buffered_chunks)

    def _parse_rows(self, layout: Layout, options: ReadOptions) -> RawTable | None:
        """Return None on finding a comma in a number, unless `options` expects those."""
        chunks = _skip_lines(self._iter_chunks(), layout.first_data_line - 1)
        if self._arff_layout:
            chunks = arff.convert_to_csv(self.path, chunks, layout)
        builder = _TableBuilder(self.path, layout, options)
        line_number = layout.first_data_line
        chunk = next(chunks, "")
        while chunk and not builder.has_too_many_texts():
            if not options.has_decimal_commas and _has_comma_in_number(chunk, layout.delimiter):
                return None
            next_chunk = next(chunks, "")
            lines = split_lines(chunk)
            try:
                if not builder.add_with_loadtxt(chunk, lines, line_number):
                    rows = split_rows(lines, layout.delimiter, line_number, bool(next_chunk))
                    builder.add_rows(list(rows))
            except UnclosedQuoteError as error:
                open_line_count = line_number + len(lines) - error.line_number
                if not next_chunk or open_line_count > MAX_LINES_PER_CELL:
                    raise InputError(f"{self.path}, {error}") from None
                chunk += next_chunk  # in which the cell may end
            else:
                line_number += len(lines)
                chunk = next_chunk
        return builder.build()


def _skip_lines(chunks: Iterable[str], line_count: int) -> Iterator[str]:
    for chunk in chunks:
        if line_count:
            *skipped_lines, chunk = chunk.split("\n", line_count)
            line_count -= len(skipped_lines)
        if chunk:
            yield chunk


def _has_comma_in_number(chunk: str, delimiter: str) -> bool:
    pattern = '"[-+ $£€]*[0-9.]*,[0-9]' if delimiter == "," else ",[0-9]"
    return pattern[0] in chunk and re.search(pattern, chunk) is not None


def _has_leading_zero(chunk: str, delimiter: str) -> bool:
    """Return whether a cell starts like 01. This is much faster than a regular expression."""
    text = np.frombuffer(b"\n" + chunk.encode("ascii", "replace"), np.uint8)
    is_match = text[:-2] == ord(delimiter)
    is_match |= text[:-2] <= ord('"')  # a quote, a space or a line break
    is_match &= text[1:-1] == ord("0")
    is_match &= text[2:] - np.uint8(ord("0")) < 10  # a digit
    return bool(is_match.any())


class _Block(NamedTuple):
    """The parsed rows of one chunk."""

    numbers: Array
    line_numbers: Array
    codes: dict[int, Array]  # by column index, for the columns that have text

    def get_codes(self, index: int) -> Array:
        if index in self.codes:
            return self.codes[index]
        return np.full(len(self.numbers), NUMBER_CODE, np.int32)


class _TableBuilder:
    """Accumulates the rows of a text file, one chunk at a time."""

    def __init__(self, path: str, layout: Layout, options: ReadOptions) -> None:
        self.path = path
        self.layout = layout
        self.options = options
        self.blocks: list[_Block] = []
        self.text_codes: defaultdict[int, dict[str, int]] = defaultdict(dict)  # by column index
        self.number_styles: set[tuple[int, int, int]] = set()  # column index, commas, points
        self.padded_lengths: dict[int, int] = {}
        self.comment_lines: list[int] = []
        self.empty_lines: list[int] = []

    def has_too_many_texts(self) -> bool:
        limit = self.options.max_distinct_texts
        return any(len(self.text_codes[index]) > limit for index in self.options.text_indices)

    def add_with_loadtxt(self, chunk: str, lines: list[str], first_line_number: int) -> bool:
        """The fast path. Return False, and add nothing, if any line needs `add_rows`."""
        if not HAS_FAST_LOADTXT or self.options.has_decimal_commas or not lines[0].strip():
            return False
        if COMMENT_PREFIX in chunk or ('"' in chunk and chunk.count('"') % 2):
            return False
        if _has_leading_zero(chunk, self.layout.delimiter):
            return False
        local_codes: dict[int, dict[str, int]] = {
            index: defaultdict(itertools.count().__next__) for index in self.options.text_indices
        }
        try:
            numbers = np.loadtxt(
                lines,
                delimiter=self.layout.delimiter.strip(" ") or None,
                converters={index: cells.__getitem__ for index, cells in local_codes.items()},
                comments=None,
                quotechar='"',
                ndmin=2,
                encoding=None,
            )
        except ValueError:
            return False
        if numbers.shape != (len(lines), self.layout.column_count):
            return False
        if not np.isfinite(numbers).all():
            return False
        if any('"' in cell or not cell.strip() for cells in local_codes.values() for cell in cells):
            return False
        codes = {
            index: self._intern_texts(index, cells)[numbers[:, index].astype(np.intp)]
            for index, cells in local_codes.items()
        }
        line_numbers = np.arange(len(lines), dtype=np.int32) + first_line_number
        self.blocks.append(_Block(numbers, line_numbers, codes))
        return True

    def add_rows(self, rows: Sequence[Row]) -> None:
        column_count = self.layout.column_count
        rows = [
            row
            for row in rows
            # Most rows pass the first test: full length, and a first cell that is not "" or #...
            if (len(row.cells) == column_count and row.cells[0].lstrip()[:1] not in COMMENT_PREFIX)
            or self._accept_irregular_row(row)
        ]
        numbers = np.empty((len(rows), column_count))
        codes = {}
        for index, cells in zip(range(column_count), zip(*(row.cells for row in rows))):
            values = None if index in self.options.text_indices else self._parse_floats(cells)
            if values is None:
                values, codes[index] = self._parse_mixed_cells(index, cells)
            numbers[:, index] = values
            padded_number = re.search(r"\n *(0[0-9]+) *\n", "\n".join(["", *cells, ""]))
            if padded_number:
                self.padded_lengths[index] = len(padded_number[1])
        line_numbers = np.array([row.line_number for row in rows], np.int32)
        self.blocks.append(_Block(numbers, line_numbers, codes))

    def _accept_irregular_row(self, row: Row) -> bool:
        """Return whether `row` is data. Record it if it is skipped; raise if it is invalid."""
        column_count = self.layout.column_count
        if not row.filled_length:
            self.empty_lines.append(row.line_number)
            return False
        if row.is_comment(column_count):
            self.comment_lines.append(row.line_number)
            return False
        if row.fits(column_count):
            return True
        cell_count = len(row.cells) if len(row.cells) < column_count else row.filled_length
        cause = "too few cells" if cell_count < column_count else "too many cells"
        raise InputError(
            f"{self.path}, line {row.line_number}, column {min(cell_count, column_count) + 1}: "
            f"{cause} (this row has {cell_count}, the others {column_count})"
        )

    def _parse_floats(self, cells: Sequence[str]) -> Array | None:
        """Return the values of `cells`, or None unless all are plain finite numbers."""
        other_character = "[^-+0-9 ]" if self.options.has_decimal_commas else "[^-+0-9 .eE]"
        if re.search(other_character, "".join(cells)):
            return None
        try:
            numbers = np.fromiter(map(float, cells), float, len(cells))
        except ValueError:
            return None
        return numbers if np.isfinite(numbers).all() else None

    def _parse_mixed_cells(self, index: int, cells: Sequence[str]) -> tuple[Array, Array]:
        """Return the numbers and the codes of `cells`, parsing each distinct cell once."""
        distinct = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        inverse = np.fromiter(map(distinct.__getitem__, cells), np.intp, len(cells))
        values = np.array([self._parse_cell(index, cell.strip()) for cell in distinct], float)
        is_text = np.isnan(values)
        codes = np.full(len(distinct), NUMBER_CODE, np.int32)
        codes[is_text] = self._intern_texts(index, itertools.compress(distinct, is_text))
        return values[inverse], codes[inverse]

    def _parse_cell(self, index: int, cell: str) -> float | None:
        """Return the value of `cell`, or None if it must be stored as text.

        If numbers have commas, the first cell of each style stays text, as evidence of the
        decimal separator.
        """
        if index in self.options.text_indices or cell in self.text_codes[index]:
            return None
        if not self.options.has_decimal_commas:
            return parse_number_candidates(cell).get(".")
        value = parse_unambiguous_number(cell)
        style = (index, cell.count(","), cell.count("."))
        if value is None or style in self.number_styles:
            return value
        self.number_styles.add(style)
        return None

    def _intern_texts(self, index: int, cells: Iterable[str]) -> Array:
        codes = self.text_codes[index]
        return np.array([codes.setdefault(cell.strip(), len(codes)) for cell in cells], np.int32)

    def build(self) -> RawTable:
        layout = self.layout
        numbers = np.concatenate([block.numbers for block in self.blocks])
        line_numbers = np.concatenate([block.line_numbers for block in self.blocks])
        columns = []
        for index, name in enumerate(layout.column_names or [""] * layout.column_count):
            texts = list(self.text_codes.get(index, ()))
            codes = None
            if texts:
                codes = np.concatenate([block.get_codes(index) for block in self.blocks])
            column = Column(
                index,
                name,
                numbers[:, index],
                codes,
                texts,
                is_declared_categorical=index in layout.categorical_indices,
                padded_length=self.padded_lengths.get(index, 0),
                date_pattern=layout.date_patterns.get(index, ""),
            )
            columns.append(column)
        inner_empty_lines = [line for line in self.empty_lines if line < line_numbers[-1]]
        skipped = [
            *layout.skipped,
            SkippedLines(SkipReason.COMMENT, self.comment_lines),
            SkippedLines(SkipReason.EMPTY, inner_empty_lines),
        ]
        skipped = [lines for lines in skipped if lines.line_numbers]
        return RawTable(self.path, layout, numbers, columns, line_numbers, skipped)


class ArrayFile:
    """A .npy file, with the interface of `TextFile`. NaN is a missing value."""

    def __init__(self, path: str) -> None:
        array = read_npy(path)
        self.path = path
        self._array = array[:, None] if array.ndim == 1 else array
        self._incomplete_indices: list[int] = []
        filled = self._array
        if array.dtype.kind == "f" and np.isnan(array).any():
            is_missing = np.isnan(self._array)
            self._incomplete_indices = np.flatnonzero(is_missing.any(axis=0)).tolist()
            filled = np.where(is_missing, 0, self._array)
        with validating(path):
            self._numbers = check_features(filled)

    def detect_layout(self, header: bool | None, hints: LayoutHints | None = None) -> Layout:
        return Layout(self._numbers.shape[1])

    def read(self, layout: Layout, options: ReadOptions) -> RawTable:
        columns = [
            Column(index, "", values, None, (), index in layout.categorical_indices)
            for index, values in enumerate(self._numbers.T)
        ]
        for index in self._incomplete_indices:
            codes = np.where(np.isnan(self._array[:, index]), 0, NUMBER_CODE)
            columns[index] = replace(columns[index], codes=codes, texts=[""])
        for index in options.text_indices:
            codes, texts = encode_labels(self._array[:, index])
            columns[index] = replace(columns[index], codes=codes, texts=texts)
        line_numbers = np.arange(len(self._array)) + 1
        return drop_summary_rows(RawTable(self.path, layout, self._numbers, columns, line_numbers))


TableFile = Union[TextFile, ArrayFile]


def open_table(path: str) -> TableFile:
    return ArrayFile(path) if path.lower().endswith(".npy") else TextFile(path)
