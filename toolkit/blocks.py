"""A report's content, as blocks that can be printed or laid out in a PDF."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Sequence, Union

from toolkit.figures import Plot
from toolkit.terminal import format_table

if TYPE_CHECKING:
    from typing import Literal

    # A "lead" is a paragraph that introduces the next block, and stays on its page.
    TextStyle = Literal["title", "heading", "lead", "prose", "code"]

INLINE_FORMULA = r"\$`([^`]+)`\$"  # GitHub's syntax. A dollar sign without a backtick is text.


class Text(NamedTuple):
    text: str
    style: TextStyle = "prose"
    has_markup: bool = False  # parse `code`, **bold** and $`formula`$; never for a user's text


class Formulas(NamedTuple):
    """Displayed formulas, one to a line, in the subset of TeX that matplotlib's mathtext parses."""

    lines: Sequence[str]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Image(NamedTuple):
    png: bytes


Block = Union[Text, Formulas, Table, Plot, Image]


def print_blocks(blocks: Sequence[Block]) -> None:
    """Print the text and the tables. Other blocks are skipped."""
    for block in blocks:
        if isinstance(block, Text):
            print(f"\n{block.text}" if block.style == "heading" else block.text)
        elif isinstance(block, Table):
            print(format_table(block.header, block.rows))
