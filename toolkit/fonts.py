"""Fallback fonts, for the characters that matplotlib's default font lacks."""

from __future__ import annotations

import contextlib
import functools
import warnings
from typing import TYPE_CHECKING, Iterator

from toolkit.terminal import print_notice

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def find_fallback_fonts(text: str) -> list[str]:
    """Return the names of installed fonts that have the glyphs missing for `text`."""
    if text.isascii():
        return []
    return sorted(set(filter(None, map(_find_fallback_font, text))))


def add_fallback_fonts(figure: Figure) -> None:
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        text.set_fontfamily([*text.get_fontfamily(), *find_fallback_fonts(text.get_text())])


@contextlib.contextmanager
def ignore_glyph_warnings() -> Iterator[None]:
    """Hide matplotlib's warning for each missing glyph. `find_fallback_fonts` prints one notice."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        yield


@functools.lru_cache(maxsize=None)
def _find_fallback_font(character: str) -> str | None:
    from matplotlib import font_manager

    def has_glyph(font_path: str) -> bool:
        return bool(font_manager.get_font(font_path).get_char_index(ord(character)))

    if character.isspace() or has_glyph(font_manager.findfont("DejaVu Sans")):
        return None
    fonts = font_manager.fontManager.ttflist
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, font.name)):
        with contextlib.suppress(OSError, RuntimeError):  # the font was removed, or is a bitmap
            if "Last" not in font.name and has_glyph(font.fname):  # "Last Resort" has only boxes
                return font.name
    _warn_missing_glyphs()
    return None


@functools.lru_cache(maxsize=None)  # prints once per process
def _warn_missing_glyphs() -> None:
    print_notice("some characters are drawn as boxes: install a font for them, such as Noto Sans")
