"""A teacher's CSV file, which is written back in its own dialect: a gradebook, roster or rubric."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import Callable, List, Sequence

from toolkit.errors import InputError

Row = List[str]
ScoreRows = Callable[[List[Row]], int]

BOM = "\ufeff"
DELIMITERS = ",;\t "
NUMBER_PATTERN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)", re.ASCII)


def parse_number(cell: str) -> float | None:
    """Accept a decimal point or a decimal comma."""
    text = cell.strip().replace(",", ".").replace("\u2212", "-")
    return float(text) if NUMBER_PATTERN.fullmatch(text) else None


def normalize_name(name: str) -> str:
    """Return a comparison key without case, spaces, or the punctuation that file names lose."""
    return re.sub(r"[^\w.-]|_", "", unicodedata.normalize("NFKC", name).casefold())


class Sheet:
    """The delimiter is the one whose rows get the highest `score_rows`."""

    def __init__(self, name: str, text: str = "", score_rows: ScoreRows = len) -> None:
        if "\0" in text:
            raise InputError(f"{name} is UTF-16 or a workbook: save it as 'CSV UTF-8'")
        self.name = name
        self.content = text.encode("utf-8", "surrogateescape")  # as parsed
        self.prefix = BOM if text.startswith(BOM) else ""
        self.line_terminator = "\r\n" if "\r\n" in text else "\n"
        body = text[len(self.prefix) :]
        try:
            rows_by_delimiter = {
                delimiter: list(csv.reader(io.StringIO(body, newline=""), delimiter=delimiter))
                for delimiter in DELIMITERS
            }
        except csv.Error as error:
            raise InputError(f"cannot read {name}: {error}") from None
        self.delimiter = max(DELIMITERS, key=lambda key: score_rows(rows_by_delimiter[key]))
        self.rows = rows_by_delimiter[self.delimiter]
        self.header_index = 0
        self._indexed_header: Row = []
        self._column_indices: dict[str, int] = {}
        self._decimal_separator = self._find_decimal_separator()

    @classmethod
    def read(cls, path: str | Path, score_rows: ScoreRows, content: bytes | None = None) -> Sheet:
        """Parse `content`, or else the file at `path`."""
        try:
            content = Path(path).read_bytes() if content is None else content
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        return cls(str(path), content.decode("utf-8", "surrogateescape"), score_rows)

    @classmethod
    def read_with_header(
        cls, path: str | Path, column_names: Sequence[str], content: bytes | None = None
    ) -> Sheet:
        """Read a table whose header, perhaps below a title, has one of the `column_names`."""

        def find_header(rows: list[Row]) -> int:
            for index, row in enumerate(rows):
                if len(row) > 1 and set(map(cls.normalize_column_name, row)) & set(column_names):
                    return index
            return -1

        sheet = cls.read(path, lambda rows: find_header(rows) >= 0, content)
        sheet.header_index = find_header(sheet.rows)
        if sheet.header_index < 0:
            raise InputError(f"{path} has no column named {' or '.join(column_names)}")
        return sheet

    @staticmethod
    def normalize_column_name(cell: str) -> str:
        return cell.strip()

    @property
    def header(self) -> Row:
        return [self.normalize_column_name(cell) for cell in self.rows[self.header_index]]

    @property
    def body(self) -> list[Row]:
        return [row for row in self.rows[self.header_index + 1 :] if any(map(str.strip, row))]

    def _get_column_indices(self) -> dict[str, int]:
        """Map each column name to its first index. The map is cached until the header changes."""
        if self._indexed_header != self.rows[self.header_index]:
            self._indexed_header = list(self.rows[self.header_index])
            header = self.header
            self._column_indices = {name: header.index(name) for name in header}
        return self._column_indices

    def get(self, row: Row, column: str) -> str:
        index = self._get_column_indices().get(column, len(row))
        return row[index].strip() if index < len(row) else ""

    def set(self, row: Row, column: str, cell: str) -> None:
        row += [""] * (len(self.rows[self.header_index]) - len(row))
        row[self._get_column_indices()[column]] = cell

    def add_column(self, column: str, before: str | None = None) -> None:
        rows = self.rows[self.header_index :]
        index = self.header.index(before) if before else max(map(len, rows))
        for row in filter(None, rows):
            row += [""] * (index - len(row))
            row.insert(index, column if row is rows[0] else "")

    def _find_decimal_separator(self) -> str:
        """Follow the file's own numbers. If it has none, semicolons imply decimal commas."""
        if self.delimiter == ",":
            return "."
        text = "".join(cell for row in self.rows for cell in row if parse_number(cell) is not None)
        return "," if "," in text or (self.delimiter == ";" and "." not in text) else "."

    def format_number(self, value: float | None) -> str:
        return "" if value is None else f"{value:g}".replace(".", self._decimal_separator)

    def format_csv(self) -> str:
        file = io.StringIO()
        writer = csv.writer(file, delimiter=self.delimiter, lineterminator=self.line_terminator)
        writer.writerows(self.rows)
        return self.prefix + file.getvalue()
