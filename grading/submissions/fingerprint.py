"""Checksums of a file: of its bytes, and of its code without comments, spacing or names."""

from __future__ import annotations

import builtins
import hashlib
import io
import keyword
import tokenize
from typing import Iterator

IGNORED_TYPES = (tokenize.COMMENT, tokenize.NL, tokenize.ENCODING, tokenize.ENDMARKER)
LAYOUT_TYPES = (tokenize.INDENT, tokenize.DEDENT, tokenize.NEWLINE)
RESERVED_NAMES = {*keyword.kwlist, *dir(builtins)}


def compute_checksum(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:20]


def compute_fingerprint(source: bytes) -> str:
    """Return "" if `source` cannot be tokenised."""
    try:
        return compute_checksum(repr(list(_iter_normalized_tokens(source))).encode())
    except (tokenize.TokenError, SyntaxError, ValueError):
        return ""


def _iter_normalized_tokens(source: bytes) -> Iterator[str | int]:
    """Yield each name as its order of appearance since the last `def`. Attributes keep theirs."""
    numbers: dict[str, int] = {}
    line: list[tokenize.TokenInfo] = []
    for token in tokenize.tokenize(io.BytesIO(source).readline):
        if token.type in IGNORED_TYPES:
            continue
        if token.type not in LAYOUT_TYPES:
            line.append(token)
            continue
        is_docstring = bool(line) and all(part.type == tokenize.STRING for part in line)
        if not is_docstring:
            for previous, part in zip(["", *(part.string for part in line)], line):
                if part.string == "def":
                    numbers.clear()
                is_name = part.type == tokenize.NAME and part.string not in RESERVED_NAMES
                if is_name and previous != ".":
                    yield numbers.setdefault(part.string, len(numbers))
                else:
                    yield part.string
            yield tokenize.tok_name[token.type]
        line = []
