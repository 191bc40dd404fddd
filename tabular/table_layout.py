"""Detecting a text table's delimiter, column count and header from its first lines."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from typing import Collection, Iterable, NamedTuple, Sequence

from tabular.cells import fold_case, is_number
from tabular.comments import has_comment_prefix, is_unambiguous_comment, strip_comment_prefix
from tabular.header_row import is_header, is_metadata_row, is_unambiguous_header, is_units_row
from tabular.raw_table import Layout, SkippedLines, SkipReason
from tabular.text_files import Row, UnclosedQuoteError, split_lines, split_rows
from toolkit.errors import InputError

DELIMITERS = ("\t", ";", ",", "|", " ")  # in order of preference
MAX_COLUMNS = 250_000


class LayoutHints(NamedTuple):
    """What a training table implies for a test table, which may be too short for detection."""

    column_names: Sequence[str]
    metadata_rows: Sequence[Sequence[str]] = ()
    categories: Collection[str] = ()  # a row that has one of these is no header
    fallback_delimiter: str = ","  # for lines like 1,5, which may be one cell or two
    has_single_feature: bool = False  # then whitespace is no delimiter


class _Head(NamedTuple):
    """The first rows of a file, split at its delimiter."""

    delimiter: str
    column_count: int
    all_rows: list[Row]
    rows: list[Row]  # without comments

    def get_cells_below(self, row: Row) -> list[list[str]]:
        return [
            other.cells[: self.column_count]
            for other in self.rows
            if other.line_number > row.line_number and other.fits(self.column_count)
        ]


def detect_layout(
    path: str, chunks: Iterable[str], header: bool | None, hints: LayoutHints | None = None
) -> Layout:
    """`header` says whether the first row has column names; None leaves that to detection."""
    head = _split_head(path, _take_first_lines(chunks), hints)
    first_row, header_row = _find_header(path, head, header, hints)
    if header_row is not None:
        return _make_layout_with_header(path, head, header_row, hints)
    first_data_line = next(
        row.line_number
        for row in head.rows
        if not _is_title(row, head.column_count) or row.line_number >= first_row.line_number
    )
    skipped = _list_skipped_lines(head, first_data_line, first_data_line)
    return Layout(head.column_count, (), head.delimiter, first_data_line, skipped=skipped)


def _split_head(path: str, lines: Sequence[str], hints: LayoutHints | None) -> _Head:
    delimiter = _detect_delimiter(lines, hints.fallback_delimiter if hints else ",")
    if delimiter == " " and hints and hints.has_single_feature:
        delimiter = hints.fallback_delimiter
    all_rows = _split_stripped_rows(lines, delimiter)
    column_count = _detect_column_count(all_rows)
    rows = [row for row in all_rows if not row.is_comment(column_count)]
    if not rows:
        cause = "starts with a quote that is not closed" if '"' in "".join(lines) else "is empty"
        raise InputError(f"{path} {cause}: it needs one row per line")
    if column_count > MAX_COLUMNS:
        raise InputError(
            f"{path} has {column_count:,} columns; the limit for text is {MAX_COLUMNS:,}"
        )
    return _Head(delimiter, column_count, all_rows, rows)


def _find_header(
    path: str, head: _Head, header: bool | None, hints: LayoutHints | None
) -> tuple[Row, Row | None]:
    """Return the first row after any titles, and the header row if there is one."""
    column_count = head.column_count
    first_row = next((row for row in head.rows if row.filled_length == column_count), head.rows[0])
    has_names = first_row.fits(column_count) and _has_column_names(first_row, head, header, hints)
    dense_row = next((row for row in head.rows if _is_mostly_filled(row, column_count)), first_row)
    if dense_row.line_number < first_row.line_number and (not has_names or header):
        first_row = dense_row  # its last cell is empty
        has_names = _has_column_names(dense_row, head, header, hints)
    header_row = first_row if has_names else None

    rows_above = [row for row in head.all_rows if row.line_number < first_row.line_number]
    if rows_above and (header or (header_row is None and header is None)):
        irregular_row = _parse_irregular_header(rows_above[-1], head)
        if irregular_row and not (
            header_row
            and is_header(header_row.cells[:column_count], head.get_cells_below(header_row))
        ):
            header_row = irregular_row
    if header_row is None and has_names is None:
        raise InputError(
            f"{path}, line {first_row.line_number}: cannot determine whether "
            f"{', '.join(first_row.cells[:4])[:60]} is a header or a data row: "
            "add --header yes or --header no"
        )
    return first_row, header_row


def _has_column_names(
    row: Row, head: _Head, header: bool | None, hints: LayoutHints | None
) -> bool | None:
    if header is False or (header and not hints):
        return header
    cells = row.cells[: head.column_count]
    if not hints:
        return head.column_count > 1 and is_header(cells, head.get_cells_below(row))
    shared_names = {*map(fold_case, cells)} & {*map(fold_case, hints.column_names)} - {""}
    if 2 * len(shared_names) > head.column_count:
        return True
    if any(cell in hints.categories for cell in cells):
        return False
    if header or shared_names:
        return is_header(cells, head.get_cells_below(row)) is not False
    return is_unambiguous_header(cells, head.get_cells_below(row))


def _make_layout_with_header(
    path: str, head: _Head, header_row: Row, hints: LayoutHints | None
) -> Layout:
    header_line = header_row.line_number
    skipped: list[SkippedLines] = []
    metadata_rows: list[list[str]] = []
    for row in head.rows:
        if row.line_number > header_line:
            reason = _find_skip_reason(row, head, hints, follows_metadata=bool(skipped))
            if reason is None:
                break
            skipped.append(SkippedLines(reason, [row.line_number]))
            metadata_rows.append(row.cells[: head.column_count])
    else:
        raise InputError(f"{path} has a header, but no rows below it")
    names = [" ".join(cell.split()) for cell in header_row.cells[: head.column_count]]
    names[0] = strip_comment_prefix(names[0])
    return Layout(
        head.column_count,
        names,
        head.delimiter,
        first_data_line=row.line_number,
        header_line=header_line,
        skipped=[*_list_skipped_lines(head, header_line, row.line_number), *skipped],
        metadata_rows=metadata_rows,
    )


def _find_skip_reason(
    row: Row, head: _Head, hints: LayoutHints | None, follows_metadata: bool
) -> SkipReason | None:
    """Return why a row directly under the header is not data, or None if it is."""
    if not row.fits(head.column_count):
        return None
    cells = row.cells[: head.column_count]
    cells_below = head.get_cells_below(row)
    if is_units_row(cells, cells_below):
        return SkipReason.UNITS
    if hints:  # a test row may consist of new categories, so only the training table's rows count
        is_metadata = any({*cells} - {""} <= {*other} for other in hints.metadata_rows)
    else:
        is_metadata = is_metadata_row(cells, cells_below, 1 if follows_metadata else 2)
    return SkipReason.METADATA if is_metadata else None


def _list_skipped_lines(head: _Head, table_line: int, first_data_line: int) -> list[SkippedLines]:
    """Return the titles above `table_line`, where the table starts, and the leading comments."""
    titles = [row.line_number for row in head.rows if row.line_number < table_line]
    comments = [
        row.line_number
        for row in head.all_rows
        if table_line != row.line_number < first_data_line and row.is_comment(head.column_count)
    ]
    skipped = [SkippedLines(SkipReason.TITLE, titles), SkippedLines(SkipReason.COMMENT, comments)]
    return [lines for lines in skipped if lines.line_numbers]


def _take_first_lines(chunks: Iterable[str]) -> list[str]:
    """Return up to 300 lines, not counting blank lines and comments; fewer if they are long."""
    lines = []
    row_count = 0
    total_length = 0
    for chunk in chunks:
        for line in split_lines(chunk):
            lines.append(line)
            if line.strip(" \t,;") and not is_unambiguous_comment(line):
                row_count += 1
                total_length += len(line)
            if row_count == 300 or (row_count > 3 and total_length > 2**17):
                return lines
    return lines


def _split_stripped_rows(lines: Sequence[str], delimiter: str) -> list[Row]:
    """Return the non-empty rows without padding, up to the first unclosed quote."""
    rows = []
    with contextlib.suppress(UnclosedQuoteError):
        for row in split_rows(lines, delimiter):
            if row.filled_length:
                rows.append(row._replace(cells=[cell.strip() for cell in row.cells]))
    return rows


def _remove_comments(rows: Sequence[Row]) -> list[Row]:
    unprefixed_rows = [row for row in rows if not has_comment_prefix(row.cells[0])]
    if len(unprefixed_rows) > 1:
        return unprefixed_rows
    return [row for row in rows if not row.is_comment(len(row.cells))]


def _detect_column_count(rows: Sequence[Row]) -> int:
    """Return the count that most rows fit. Trailing empty cells are missing values or padding."""
    ranges = Counter((row.filled_length, len(row.cells)) for row in _remove_comments(rows))

    def score_count(column_count: int) -> tuple[int, int]:
        row_count = sum(
            count for (low, high), count in ranges.items() if low <= column_count <= high
        )
        return row_count, column_count

    return max((low for low, _ in ranges), key=score_count, default=1)


def _detect_delimiter(lines: Sequence[str], fallback: str) -> str:
    """Return the delimiter that gives most rows one length, and leaves fewest cells unsplit."""
    numeric_lines = [line.strip(' \t"') for line in lines if re.match(r'[\s"]*[-+.]?[0-9]', line)]
    if len(numeric_lines) > len(lines) / 3:
        if all(is_number(line) and line.count(",") < 2 for line in numeric_lines):
            return fallback
    text = "\n".join(lines)
    scores = {
        delimiter: _score_delimiter(lines if delimiter in text else [], delimiter)
        for delimiter in DELIMITERS
    }
    best = max(scores, key=scores.__getitem__)
    if not scores[best][0]:
        return fallback
    if best == "\t":  # columns may be aligned with runs of tabs
        tab_lengths = {row.filled_length for row in _split_stripped_rows(lines, "\t")}
        space_lengths = {row.filled_length for row in _split_stripped_rows(lines, " ")}
        if len(tab_lengths) > 1 and space_lengths == {min(tab_lengths)}:
            return " "
    return best


def _score_delimiter(lines: Sequence[str], delimiter: str) -> tuple[int, int]:
    """Return the number of rows of equal length, and minus the number of unsplit cells."""
    rows = _remove_comments(_split_stripped_rows(lines, delimiter))[-12:]
    column_count = _detect_column_count(rows)
    regular_rows = [row for row in rows if row.fits(column_count) and column_count > 1]
    preferred = DELIMITERS[: DELIMITERS.index(delimiter)]
    unsplit_count = sum(
        _is_unsplit(cell, preferred) for row in regular_rows[-3:] for cell in row.cells[:50]
    )
    regular_count = 0 if len(regular_rows) == 1 < len(rows) else min(len(regular_rows), 7)
    return regular_count, -unsplit_count


def _is_unsplit(cell: str, preferred_delimiters: Sequence[str]) -> bool:
    """Return whether `cell` contains a preferred delimiter, or two adjacent numbers."""
    if is_number(cell):
        return False
    if any(delimiter in cell for delimiter in preferred_delimiters):
        return True
    are_numbers = [is_number(part) for part in re.split(r"[\s,;|]+", cell[:200])]
    return any(left and right for left, right in zip(are_numbers, are_numbers[1:]))


def _is_mostly_filled(row: Row, column_count: int) -> bool:
    return row.fits(column_count) and 2 * sum(map(bool, row.cells)) > column_count


def _is_title(row: Row, column_count: int) -> bool:
    """In a table with no header, only a single text cell is a title. Other rows may be data."""
    return row.filled_length == 1 < column_count and not re.match(r"[-+.]?[0-9]", row.cells[0])


def _parse_irregular_header(row: Row, head: _Head) -> Row | None:
    """Return a header that np.savetxt wrote as a comment, or R wrote without a row-name cell."""
    column_count = head.column_count
    cells = row.cells[: row.filled_length]
    cells_below = head.get_cells_below(row)
    if row.is_comment(column_count):
        text = strip_comment_prefix(head.delimiter.join(cells))
        comma_rows = _split_stripped_rows([text], ",") if head.delimiter == " " else []
        splits = [*comma_rows, *_split_stripped_rows([text], head.delimiter), row]
        cells = next((split.cells for split in splits if split.filled_length == column_count), [])
    elif len(row.cells) == column_count - 1 > 1 and _starts_with_row_names(cells_below):
        cells = ["", *cells]
    else:
        return None
    if len(cells) >= column_count and is_header(cells[:column_count], cells_below):
        return Row(row.line_number, cells)
    return None


def _starts_with_row_names(rows: Sequence[Sequence[str]]) -> bool:
    cells = [row[0] for row in rows]
    if cells == [str(index + 1) for index in range(len(cells))]:
        return True
    return len({*cells}) == len(cells) and not any(map(is_number, cells))
