"""Comment detection. A line that starts with # may also be a data row or a header."""

from __future__ import annotations

import re

COMMENT_PREFIX = "#"


def has_comment_prefix(text: str) -> bool:
    return text.lstrip().startswith(COMMENT_PREFIX)


def is_unambiguous_comment(text: str) -> bool:
    """Return whether `text` starts like `# a note`, which is a comment whatever follows."""
    return re.match(r"#(\s|#|$)", text) is not None


def is_hash_value(cell: str) -> bool:
    """Return whether `cell` is a value such as #1, #ff0000 or #N/A."""
    return re.fullmatch("#(?:[0-9a-fA-F]+|[A-Z/0]+[!?]?)", cell) is not None


def strip_comment_prefix(text: str) -> str:
    """Remove the prefix that np.savetxt puts before a header. A lone # is a column name."""
    return re.sub(r"^#[#\s]*(?=\S)", "", text)
