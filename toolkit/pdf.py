"""Laying out a report's blocks on letter-sized PDF pages, with matplotlib.

Lengths are in inches, and font sizes in points.
"""

from __future__ import annotations

import enum
import functools
import io
import itertools
import logging
import re
from typing import TYPE_CHECKING, Callable, Iterator, NamedTuple, Sequence

from toolkit.blocks import INLINE_FORMULA, Block, Formulas, Image, Table, Text
from toolkit.errors import InputError
from toolkit.figures import Plot, create_figure, escape_mathtext
from toolkit.fonts import add_fallback_fonts, find_fallback_fonts, ignore_glyph_warnings
from toolkit.output_files import write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE_WIDTH = 8.5
PAGE_HEIGHT = 11.0
MARGIN = 0.8
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
MAX_GROUP_HEIGHT = 6.0  # a taller table or listing may break across pages
FONT_SIZES = {"title": 16.0, "heading": 11.5, "prose": 9.5, "lead": 9.5, "code": 8.0}
FORMULA_FONT_SIZE = 10.5
INDENT = 0.2  # of code and displayed formulas


class Font(enum.Enum):
    REGULAR = ("DejaVu Sans", "normal")
    BOLD = ("DejaVu Sans", "bold")
    MONOSPACE = ("DejaVu Sans Mono", "normal")

    def __init__(self, family: str, weight: str) -> None:
        self.family = family
        self.weight = weight


MARKUP_FONTS = {"**": Font.BOLD, "`": Font.MONOSPACE}


class _Span(NamedTuple):
    text: str
    font: Font
    left: float = 0.0  # from the margin
    is_formula: bool = False


class _Extent(NamedTuple):
    width: float
    ascent: float  # above the baseline
    descent: float


class _Box(NamedTuple):
    """A full-width element. `draw(page, top)` draws it with its top edge at that height."""

    height: float
    draw: Callable[[Figure, float], None]
    keep_with_next: bool


@functools.lru_cache(maxsize=None)
def _measure_text(text: str, size: float, font: Font) -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    families = [font.family, *find_fallback_fonts(text)]
    properties = FontProperties(size=size, family=families, weight=font.weight)

    def measure_ink(text: str) -> float:
        return text_to_path.get_text_width_height_descent(text, properties, False)[0] / 72

    # Enclosing the text in bars makes its leading and trailing spaces count.
    return measure_ink(f"|{escape_mathtext(text)}|") - measure_ink("||")


@functools.lru_cache(maxsize=None)
def _measure_formula(formula: str, size: float) -> _Extent:
    """Return the extent of the typeset formula, or raise InputError if it does not parse."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    prefix = f"cannot typeset the formula '{formula}'"
    # Either would unpair the enclosing dollar signs, and matplotlib would draw the source as text.
    if re.search(r"(?<!\\)\$", formula):
        raise InputError(f"{prefix}: remove its $, or write \\$ for a dollar sign")
    if formula.endswith("\\"):
        raise InputError(f"{prefix}: remove the backslash at its end")
    try:
        width, height, descent = text_to_path.get_text_width_height_descent(
            f"${formula}$", FontProperties(size=size), ismath=True
        )
    except RecursionError:
        raise InputError(f"{prefix}: it is nested too deeply") from None
    except ValueError as error:  # the parser's reason is the last line, before the position
        reason = re.sub(r"^\w+Exception: |\s*\(at char.*", "", str(error).splitlines()[-1])
        if reason.startswith("Expected end of text"):
            reason = "invalid syntax; check its braces, and write \\% for a percent sign"
        raise InputError(f"{prefix}: {reason}") from None
    return _Extent(width / 72, (height - descent) / 72, descent / 72)


def _measure_span(span: _Span, size: float) -> float:
    if span.is_formula:
        return _measure_formula(span.text, size).width
    return _measure_text(span.text, size, span.font)


def _make_line(spans: Sequence[_Span], size: float, keep_with_next: bool) -> _Box:
    """Return a line of text. It is taller than usual if a formula needs the room."""
    extents = [_measure_formula(span.text, size) for span in spans if span.is_formula]
    ascent = max([size / 72, *(extent.ascent for extent in extents)])
    descent = max([size / 52 - size / 72, *(extent.descent for extent in extents)])

    def draw(page: Figure, top: float) -> None:
        y = (top - ascent) / PAGE_HEIGHT
        for text, font, left, is_formula in spans:
            x = (MARGIN + left) / PAGE_WIDTH
            text = f"${text}$" if is_formula else escape_mathtext(text)
            page.text(x, y, text, size=size, family=font.family, weight=font.weight)

    return _Box(ascent + descent, draw, keep_with_next)


def _make_spacer(height: float, keep_with_next: bool, rule_length: float = 0) -> _Box:
    """Return vertical space, with a horizontal rule through it if `rule_length` is not 0."""

    def draw(page: Figure, top: float) -> None:
        if rule_length:
            from matplotlib.lines import Line2D

            x = [MARGIN / PAGE_WIDTH, (MARGIN + rule_length) / PAGE_WIDTH]
            y = (top - height / 2) / PAGE_HEIGHT
            page.add_artist(Line2D(x, [y, y], color="black", linewidth=0.5))

    return _Box(height, draw, keep_with_next)


def _parse_markup(block: Text) -> Iterator[_Span]:
    default_font = Font.BOLD if block.style in ("title", "heading") else Font.REGULAR
    start = 0
    pattern = INLINE_FORMULA + r"|(`|\*\*)(.+?)\2"
    for match in re.finditer(pattern, block.text if block.has_markup else ""):
        formula, delimiter, text = match.groups()
        yield _Span(block.text[start : match.start()], default_font)
        if formula:
            yield _Span(formula, default_font, is_formula=True)
        else:
            yield _Span(text, MARKUP_FONTS[delimiter])
        start = match.end()
    yield _Span(block.text[start:], default_font)


def _split_at_spaces(block: Text) -> Iterator[list[_Span]]:
    """Yield the units of line breaking, each with its trailing space. One may mix fonts."""
    unit: list[_Span] = []
    for span in _parse_markup(block):
        if span.is_formula:  # never broken across lines
            unit.append(span)
            continue
        for token in re.findall(r"\S+\s*|\s+", span.text):
            unit.append(_Span(token, span.font))
            if token[-1].isspace():
                yield unit
                unit = []
    yield unit


def _merge_text_spans(spans: Sequence[_Span]) -> Iterator[_Span]:
    """Join adjacent text of the same font. Formulas stay separate."""
    for (font, is_formula), group in itertools.groupby(spans, lambda s: (s.font, s.is_formula)):
        if is_formula:
            yield from group
        else:
            yield _Span("".join(span.text for span in group), font)


def _lay_out_paragraph(block: Text) -> Iterator[_Box]:
    size = FONT_SIZES[block.style]
    keep_with_next = block.style != "prose"
    lines: list[list[_Span]] = [[]]
    line_width = 0.0
    for unit in _split_at_spaces(block):
        unit_width = sum(_measure_span(span, size) for span in unit)
        if line_width and line_width + unit_width > TEXT_WIDTH:
            lines.append([])
            line_width = 0.0
        lines[-1] += unit
        line_width += unit_width
    if block.style == "heading":
        yield _make_spacer(0.08, keep_with_next=True)
    for index, line in enumerate(lines):
        spans = []
        left = 0.0
        for span in _merge_text_spans(line):
            spans.append(span._replace(left=left))
            left += _measure_span(span, size)
        # A page break must not leave the first or the last line of a paragraph alone.
        prevents_widow = len(lines) > 1 and index in (0, len(lines) - 2)
        yield _make_line(spans, size, keep_with_next or prevents_widow)
    yield _make_spacer(0.08, keep_with_next)


def _lay_out_code(block: Text) -> Iterator[_Box]:
    lines = block.text.split("\n")
    width_per_point = _measure_text(max(lines, key=len) or " ", 1, Font.MONOSPACE)
    size = min(FONT_SIZES["code"], (TEXT_WIDTH - INDENT) / width_per_point)
    for line in lines:
        yield _make_line([_Span(line, Font.MONOSPACE, INDENT)], size, keep_with_next=True)
    yield _make_spacer(0.1, keep_with_next=False)


def _lay_out_formulas(block: Formulas) -> Iterator[_Box]:
    """If a formula is too wide, the block gets a smaller font."""
    widths = [_measure_formula(formula, FORMULA_FONT_SIZE).width for formula in block.lines]
    max_width = TEXT_WIDTH - INDENT
    size = FORMULA_FONT_SIZE * max_width / max([max_width, *widths])
    for formula in block.lines:
        span = _Span(formula, Font.REGULAR, INDENT, is_formula=True)
        yield _make_line([span], size, keep_with_next=True)
        yield _make_spacer(0.05, keep_with_next=True)
    yield _make_spacer(0.05, keep_with_next=False)


def _lay_out_table(block: Table) -> Iterator[_Box]:
    """Numeric columns are aligned right. A table that is too wide gets a smaller font."""
    rows = [[str(cell) for cell in row] for row in [block.header, *block.rows]]
    columns = list(zip(*rows))
    padding = 0.0125  # per point of font size, like the widths
    widths = [
        max(_measure_text(cell, 1, Font.BOLD) for cell in column) + 2 * padding
        for column in columns
    ]
    size = min(8.5, TEXT_WIDTH / sum(widths))
    edges = [size * edge for edge in itertools.accumulate([0.0, *widths])]
    is_numeric = [not re.search("[a-df-zA-Z]", "".join(column[1:])) for column in columns]
    rule = _make_spacer(0.05, keep_with_next=True, rule_length=edges[-1])
    for row_index, row in enumerate(rows):
        font = Font.REGULAR if row_index else Font.BOLD
        spans = []
        for index, cell in enumerate(row):
            left = edges[index] + size * padding
            if is_numeric[index]:
                left = edges[index + 1] - size * (padding + _measure_text(cell, 1, font))
            spans.append(_Span(cell, font, left))
        if row_index < 2:
            yield rule
        yield _make_line(spans, size, keep_with_next=True)
    yield rule
    yield _make_spacer(0.1, keep_with_next=False)


def _lay_out_image(block: Image) -> Iterator[_Box]:
    from matplotlib.image import imread

    pixels = imread(io.BytesIO(block.png))
    height = TEXT_WIDTH * pixels.shape[0] / pixels.shape[1]

    def draw(page: Figure, top: float) -> None:
        axes = page.add_axes(_to_page_fractions(MARGIN, top - height, TEXT_WIDTH, height))
        axes.imshow(pixels, interpolation="none")
        axes.axis("off")

    yield _Box(height + 0.05, draw, keep_with_next=False)


def _lay_out_plot(plot: Plot) -> Iterator[_Box]:
    def draw(page: Figure, top: float) -> None:
        bottom = top - plot.height + 0.55  # these margins hold the tick labels and the title
        bounds = _to_page_fractions(1.5 + plot.indent, bottom, 6 - plot.indent, plot.height - 0.85)
        plot.draw(page.add_axes(bounds))

    yield _Box(plot.height, draw, keep_with_next=False)


def _to_page_fractions(
    left: float, bottom: float, width: float, height: float
) -> tuple[float, float, float, float]:
    return left / PAGE_WIDTH, bottom / PAGE_HEIGHT, width / PAGE_WIDTH, height / PAGE_HEIGHT


def _lay_out_block(block: Block) -> Iterator[_Box]:
    if isinstance(block, Plot):
        return _lay_out_plot(block)
    if isinstance(block, Image):
        return _lay_out_image(block)
    if isinstance(block, Formulas):
        return _lay_out_formulas(block)
    if isinstance(block, Table):
        return _lay_out_table(block)
    return _lay_out_code(block) if block.style == "code" else _lay_out_paragraph(block)


def lay_out_pages(blocks: Sequence[Block]) -> list[Figure]:
    """Return a figure for each page."""
    groups: list[list[_Box]] = [[]]  # no page break falls inside a group
    for box in itertools.chain.from_iterable(map(_lay_out_block, blocks)):
        groups[-1].append(box)
        if not box.keep_with_next or sum(box.height for box in groups[-1]) > MAX_GROUP_HEIGHT:
            groups.append([])
    pages = [create_figure(PAGE_WIDTH, PAGE_HEIGHT)]
    top = PAGE_HEIGHT - MARGIN
    for group in groups:
        height = sum(box.height for box in group)
        is_spacer = height <= 0.1  # it may extend into the margin
        if top - height < MARGIN and not is_spacer and top < PAGE_HEIGHT - MARGIN:
            pages.append(create_figure(PAGE_WIDTH, PAGE_HEIGHT))
            top = PAGE_HEIGHT - MARGIN
        for box in group:
            box.draw(pages[-1], top)
            top -= box.height
    return pages


def render_pdf(blocks: Sequence[Block]) -> bytes:
    import matplotlib
    from matplotlib.backends.backend_pdf import PdfPages

    # fontTools would warn of the invalid timestamps in matplotlib's Computer Modern fonts.
    logging.getLogger("fontTools.ttLib.tables._h_e_a_d").setLevel(logging.ERROR)
    buffer = io.BytesIO()
    # Font type 42 (TrueType) keeps the text searchable.
    with ignore_glyph_warnings(), matplotlib.rc_context({"pdf.fonttype": 42}):
        pages = lay_out_pages(blocks)
        with PdfPages(buffer, metadata={"CreationDate": None}) as document:
            for page_number, page in enumerate(pages, 1):
                if len(pages) > 1:
                    page.text(0.5, 0.04, str(page_number), size=8, ha="center")
                add_fallback_fonts(page)
                document.savefig(page)
    return buffer.getvalue()


def save_pdf(path: str, blocks: Sequence[Block]) -> None:
    write_file(path, render_pdf(blocks))
