"""A report's placeholders, like <<Name>>, and the form at its top that gives their values.

Students keep these files between runs, so the syntax of both is a stored format.
"""

from __future__ import annotations

import re
from typing import Iterable, Iterator, Mapping

from toolkit.blocks import Block, Text
from toolkit.errors import InputError

UNDERLINE = "_" * 24  # printed for a value that is not filled in
PLACEHOLDER = re.compile(r"<<(.+?)(?:; expected ([\d.]+) within ([\d.]+))?>>")


def format_kaggle_placeholder(family: str, expected: float, margin: float) -> str:
    return f"<<Kaggle accuracy of {family}; expected {expected:.4f} within {margin:.4f}>>"


def compare_with_estimate(accuracy: float | None, expected: float, margin: float) -> str:
    """Answer the handout's "Is it close?". `margin` is two standard errors of the difference."""
    if accuracy is None:
        return (
            f"{UNDERLINE[:10]}. Is it close? Yes, if it lies between {expected - margin:.3f} and "
            f"{expected + margin:.3f}, which is within two standard errors of the estimate."
        )
    difference = accuracy - expected
    answer, relation = ("Yes", "within") if abs(difference) <= margin else ("No", "beyond")
    direction = "below" if difference > 0 else "above"
    return (
        f"{accuracy:.4f}, an error of {1 - accuracy:.4f}. Is it close? {answer}: that is "
        f"{abs(difference):.3f} {direction} the estimated error, {relation} two "
        f"standard errors of the difference ({margin:.3f})."
    )


def prepend_form(report: str, course: str) -> str:
    """Return the report below an HTML comment that has a line for each placeholder."""
    names = dict.fromkeys(name for name, _, _ in PLACEHOLDER.findall(report))
    instruction = f"<!-- Fill in these lines, and then run `python3 hand_in.py {course} --fill`."
    return "\n".join([instruction, *(f"{name}: " for name in names), "-->", "", report])


def parse_form(text: str) -> tuple[dict[str, str], str]:
    """Return the form's values by placeholder name, and the report below it."""
    form = re.match(r"(?s)\s*<!--.*?\n(.*?)-->", text)
    if not form:
        return {}, text
    entries = (line.partition(":") for line in form[1].splitlines())
    return {name.strip(): value.strip() for name, _, value in entries}, text[form.end() :]


def fill_placeholders(blocks: Iterable[Block], values: Mapping[str, str]) -> Iterator[Block]:
    """Substitute `values`. Markup is disabled in their paragraphs, so they appear as typed."""

    def substitute(match: re.Match[str]) -> str:
        name, expected, margin = match.groups()
        if name not in values:
            raise InputError(f"the form at the top of the report is missing its line '{name}:'")
        if not expected:
            return values[name] or UNDERLINE
        accuracy = _parse_accuracy(name, values[name]) if values[name] else None
        return compare_with_estimate(accuracy, float(expected), float(margin))

    for block in blocks:
        if isinstance(block, Text) and PLACEHOLDER.search(block.text):
            block = block._replace(text=PLACEHOLDER.sub(substitute, block.text), has_markup=False)
        yield block


def _parse_accuracy(name: str, text: str) -> float:
    match = re.fullmatch(r"(\d*[.,]?\d+) ?(%?)", text)
    if match:
        accuracy = float(match[1].replace(",", ".")) / (100 if match[2] else 1)
        if accuracy <= 1:
            return accuracy
    raise InputError(f"{name} is {text!r}: write it like 0.512 or 51.2%")
