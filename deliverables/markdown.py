"""The reports' Markdown: headings, paragraphs, lists, tables, code, math and images."""

from __future__ import annotations

import re
from typing import Iterator, Mapping

from toolkit.blocks import INLINE_FORMULA, Block, Formulas, Image, Table, Text
from toolkit.errors import InputError


def find_sections(text: str, title_prefix: str) -> list[str]:
    """Return each `## ` section whose title starts with `title_prefix`, including that title."""
    sections = re.split(r"(?m)^(?=## )", text)
    return [section.strip() for section in sections if section.startswith("## " + title_prefix)]


def strip_links(text: str) -> str:
    """Replace each link and image by its text. An inline formula is kept, also one like f[y](x)."""
    pattern = INLINE_FORMULA + r"|!?\[([^]]*)\]\([^)]*\)"
    return re.sub(pattern, lambda match: match[0] if match[1] else match[2], text)


def format_table(table: Table) -> str:
    rows = [table.header, ["---"] * len(table.header), *table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def parse_blocks(text: str, images: Mapping[str, bytes]) -> Iterator[Block]:
    """Yield the blocks of `text`. A paragraph `![description](name)` is the PNG `images[name]`."""
    parts = re.split(r"(?m)^```(.*)\n?", text)  # text, a fence's info string, text, ...
    for index, (info_string, part) in enumerate(zip(["", *parts[1::2]], parts[::2])):
        if index % 2:  # between two fences
            if info_string.strip() == "math":
                yield Formulas([line.strip() for line in part.splitlines() if line.strip()])
            else:
                yield Text(part.rstrip(), "code")
            continue
        for paragraph in re.split(r"\n\n|\n(?=- )", part):
            if paragraph.strip():
                yield _parse_paragraph(paragraph.strip(), images)


def _parse_paragraph(paragraph: str, images: Mapping[str, bytes]) -> Block:
    image = re.fullmatch(r"!\[.*\]\((.*)\)", paragraph)
    if image:
        if image[1] not in images:
            raise InputError(f"the image {image[1]} is missing")
        return Image(images[image[1]])
    paragraph = strip_links(paragraph)
    if paragraph.startswith("#"):
        is_title = paragraph.startswith("# ")
        return Text(paragraph.lstrip("# "), "title" if is_title else "heading", has_markup=True)
    if paragraph.startswith("|"):
        lines = re.sub(r"`|\*\*", "", paragraph).split("\n")
        rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
        return Table(header=rows[0], rows=rows[2:])
    text = re.sub("^- ", "\N{BULLET} ", " ".join(paragraph.split()))
    return Text(text, "lead" if text.endswith(":") else "prose", has_markup=True)
