"""Gradescope's results.json for one submission."""

from __future__ import annotations

import json
from typing import Iterator

from grading import feedback
from grading.grades import Grade
from grading.rubric import Item
from toolkit.terminal import replace_unprintable

VISIBLE = "visible"
AFTER_PUBLISHED = "after_published"


def format_results(grade: Grade) -> str:
    """Gradescope requires a score, so a submission that is not graded gets 0, with the reason.

    Hidden checks and hidden fields go into tests of their own, which it shows after publication.
    """
    tests: list[dict[str, object]] = []
    output = feedback.format_notes(grade, with_hidden_checks=False)
    for item in grade.rubric:
        points = grade.get_points(item)
        if points is None:
            visible = [check for check in item.active_checks if not check.is_hidden]
            output += feedback.format_checks(grade, visible, hides_fields=True)
        else:
            tests += _iter_item_tests(grade, item, points)
    results = {
        "score": grade.score,
        "execution_time": round(grade.seconds, 2),
        "output": replace_unprintable(output),
        "tests": tests,
    }
    return json.dumps(results, indent=2) + "\n"


def _iter_item_tests(grade: Grade, item: Item, points: float) -> Iterator[dict[str, object]]:
    visible = [check for check in item.active_checks if not check.is_hidden]
    hidden = [check for check in item.active_checks if check.is_hidden]
    max_visible = item.points
    visible_points = points
    if hidden:
        max_visible = round(item.points * grade.get_weight_fraction(item, visible), 2)
        visible_points = grade.get_points(Item(item.name, max_visible, visible)) or 0
    if visible or not hidden:
        output = feedback.format_checks(grade, visible, hides_fields=True)
        yield _make_test(item.name, visible_points, max_visible, output, VISIBLE)
        full_output = feedback.format_checks(grade, visible)
        if full_output != output:
            test = _make_test(f"{item.name}, in full", 0, 0, full_output, AFTER_PUBLISHED)
            yield {**test, "status": "failed"}
    if hidden:
        yield _make_test(
            f"{item.name}, hidden checks",
            round(points - visible_points, 2),
            round(item.points - max_visible, 2),
            feedback.format_checks(grade, hidden),
            AFTER_PUBLISHED,
        )


def _make_test(
    name: str, score: float, max_score: float, output: str, visibility: str
) -> dict[str, object]:
    return {
        "name": name,
        "score": score,
        "max_score": max_score,
        "status": "passed" if score == max_score else "failed",
        "output": replace_unprintable(output),
        "visibility": visibility,
    }
