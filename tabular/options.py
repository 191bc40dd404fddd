"""The user's choices about a table's columns."""

from __future__ import annotations

from typing import NamedTuple, Sequence, Union

ColumnSelector = Union[str, int]  # text is a column name or a position from 1; an int is an index
NO_GROUPS = "none"


class Choices(NamedTuple):
    target: ColumnSelector | None = None
    drop: Sequence[ColumnSelector] = ()
    keep: Sequence[ColumnSelector] = ()
    header: bool | None = None  # None detects it
    words: Sequence[ColumnSelector] = ()  # the columns to treat as categorical
    group: str | None = NO_GROUPS  # None detects subjects and time
    check_data: bool = False  # whether to warn of duplicate rows and outliers
