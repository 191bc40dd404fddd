"""A rubric: each item's points, and the weights by which its checks share them."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import NamedTuple, Sequence

from grading.assignment import Assignment
from grading.checks import Check
from grading.sheets import Row, Sheet, parse_number
from toolkit.errors import InputError

RUBRIC_FILE = "rubric.csv"


class Item(NamedTuple):
    """A row of the rubric. The teacher grades one that has no checks."""

    name: str
    points: float
    checks: Sequence[Check]

    @property
    def active_checks(self) -> list[Check]:
        """Those that a weight of 0 does not disable."""
        return [check for check in self.checks if check.weight]


def list_active_checks(rubric: Sequence[Item]) -> list[Check]:
    return [check for item in rubric for check in item.active_checks]


def read_rubric(assignment: Assignment, path: str | Path | None = None) -> list[Item]:
    """Read rows of `item,points` and of `check,,weight`, by default from the assignment's own."""
    path = path or assignment.directory / RUBRIC_FILE
    sheet = Sheet.read(path, lambda rows: sum(map(_has_number, rows)))
    item_names = {check.item for check in assignment.checks}
    points: dict[str, float] = {}
    weights: dict[str, float] = {}
    has_started = False  # a title and the header may come first
    for line_number, row in enumerate(sheet.rows, 1):
        name, points_cell, weight_cell, *_ = (cell.strip() for cell in [*row, "", "", ""])
        has_started = has_started or _has_number(row) or name in item_names
        if not (has_started and any(map(str.strip, row))):
            continue
        location = f"{path}, line {line_number}"
        value = parse_number(points_cell or weight_cell)
        check = assignment.find_check(name)
        if value is None or value < 0:
            cell = points_cell or weight_cell
            raise InputError(f"{location}: {name!r} needs a number of 0 or more, not {cell!r}")
        if points_cell and name in points:
            raise InputError(f"{location}: the item {name!r} is repeated")
        if check and points_cell:
            raise InputError(f"{location}: a check's weight goes in the third column")
        if check:
            weights[check.id] = value
        elif not points_cell:
            raise InputError(f"{location}: there is no check {name!r}: see --checks")
        elif name.lower().rstrip(":") not in ("total", "sum") or value != sum(points.values()):
            points[name] = value
    checks = [dataclasses.replace(c, weight=weights.get(c.id, c.weight)) for c in assignment.checks]
    for check in checks:
        if check.item not in points:
            raise InputError(
                f"{path} lacks the item {check.item!r}, of the check at {check.location}: "
                "add it, with 0 points to ignore it"
            )
    return [
        Item(name, value, [check for check in checks if check.item == name])
        for name, value in points.items()
    ]


def _has_number(row: Row) -> bool:
    return any(parse_number(cell) is not None for cell in row[1:3])


def format_rubric(rubric: Sequence[Item], with_hidden_checks: bool = True) -> str:
    """Return the rubric as CSV, with a row for each check below its item."""
    sheet = Sheet(RUBRIC_FILE, "item,points,weight,description\n")
    for item in rubric:
        sheet.rows.append([item.name, f"{item.points:g}", "", ""])
        for check in item.checks:
            if with_hidden_checks or not check.is_hidden:
                sheet.rows.append([check.id, "", f"{check.weight:g}", check.description])
    return sheet.format_csv()
