"""Weka's ARFF format, converted to CSV line by line so that errors have the right line number."""

from __future__ import annotations

import re
from typing import Iterable, Iterator

from tabular.dates import translate_date_format
from tabular.raw_table import Layout
from tabular.text_files import split_lines
from toolkit.errors import InputError, validating

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({QUOTED}|[^\s{{]+)\s*(\S.*)")
DATE_TYPE = re.compile(rf"(?i)date\s+({QUOTED}|[^\s%]+)")
CELL = re.compile(rf"({QUOTED}|[^\s,%]+)|%.*")  # commas or whitespace delimit; % starts a comment
INSTANCE_WEIGHT = re.compile(r"\{[-+.0-9eE]+\}")


def is_arff(first_chunk: str) -> bool:
    return re.match(r"(?i)(?:\s|%.*\n)*@(?:relation|attribute)\s", first_chunk) is not None


def parse_declarations(path: str, chunks: Iterable[str]) -> Layout:
    """Return the layout that the @attribute lines declare."""
    names: list[str] = []
    nominal_indices: list[int] = []
    date_patterns: dict[int, str] = {}
    is_data_section = False
    lines = (line for chunk in chunks for line in split_lines(chunk))
    for line_number, line in enumerate(lines, 1):
        if is_data_section and names and _split_cells(line):
            return Layout(
                len(names),
                names,
                first_data_line=line_number,
                categorical_indices=nominal_indices,
                date_patterns=date_patterns,
            )
        attribute = None if is_data_section else ATTRIBUTE.match(line)
        if attribute:
            date_type = DATE_TYPE.match(attribute[2])
            if date_type:
                with validating(f"{path}, line {line_number}"):
                    date_patterns[len(names)] = translate_date_format(_unquote(date_type[1]))
            elif attribute[2].startswith("{"):
                nominal_indices.append(len(names))
            names.append(_unquote(attribute[1]))
        is_data_section = is_data_section or line.lstrip().lower().startswith("@data")
    raise InputError(f"{path} starts like ARFF, but lacks @attribute lines or rows under @data")


def convert_to_csv(path: str, chunks: Iterable[str], layout: Layout) -> Iterator[str]:
    """Yield `chunks` of the data section as CSV."""
    line_number = layout.first_data_line
    for chunk in chunks:
        rows = []
        for line in split_lines(chunk):
            if line.lstrip().startswith("{"):
                raise InputError(f"{path}, line {line_number}: this is sparse ARFF: save it as CSV")
            cells = _split_cells(line)
            weight = INSTANCE_WEIGHT.fullmatch("".join(cells[layout.column_count :]))
            if weight:
                raise InputError(
                    f"{path}, line {line_number}: ARFF instance weights such as {weight[0]} are "
                    "not supported: remove them"
                )
            rows.append(",".join('"' + cell.replace('"', '""') + '"' for cell in cells) + "\n")
            line_number += 1
        yield "".join(rows)


def _split_cells(line: str) -> list[str]:
    return [_unquote(cell) for cell in CELL.findall(line) if cell]


def _unquote(cell: str) -> str:
    return re.sub(r"\\(['\"\\%])", r"\1", cell[1:-1]) if re.fullmatch(QUOTED, cell) else cell
