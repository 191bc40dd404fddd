"""The candidates' errors, as a sequence of records that displays as a table."""

from __future__ import annotations

import html
from typing import List, NamedTuple

from toolkit.terminal import format_table


class Entry(NamedTuple):
    family: str
    candidate: str
    error: float  # 1 - accuracy, 1 - balanced accuracy or the RMSE, out of fold
    std: float  # of the folds' errors
    weight: float  # in the ensemble


class Leaderboard(List[Entry]):
    """A list of `Entry`, from the lowest error. `pandas.DataFrame` takes it as it is."""

    def _format_rows(self) -> list[list[str]]:
        return [
            [family, candidate, f"{error:#.4g}", f"{std:#.2g}", f"{weight:.2f}" if weight else ""]
            for family, candidate, error, std, weight in self
        ]

    def __repr__(self) -> str:
        return format_table(Entry._fields, self._format_rows())

    def _repr_html_(self) -> str:
        """Jupyter calls this."""
        header = "".join(f"<th>{name}</th>" for name in Entry._fields)
        rows = [
            "".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in self._format_rows()
        ]
        return "<table>" + "".join(f"<tr>{cells}</tr>" for cells in [header, *rows]) + "</table>"
