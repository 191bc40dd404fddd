"""Text for the terminal: notices, progress bars and tables."""

from __future__ import annotations

import importlib.util
import itertools
import re
import sys
from typing import TYPE_CHECKING, Callable, Sequence, TextIO, TypeVar

if TYPE_CHECKING:
    from typing import ParamSpec

    P = ParamSpec("P")
T = TypeVar("T")

MAX_ITEM_LENGTH = 200  # characters of one item in a list


def replace_unprintable(text: str) -> str:
    """Replace control characters, and bytes that were not valid UTF-8, with U+FFFD."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]", "\ufffd", text)


def print_notice(text: str) -> None:
    """Print to stderr, since stdout is reserved for results."""
    print(text, file=sys.stderr)


def format_list(items: Sequence[object], max_items: int = 12) -> str:
    """Join the first `max_items` with commas, and append the number of the remaining items."""
    text = ", ".join(str(item)[:MAX_ITEM_LENGTH] for item in items[:max_items])
    return f"{text} and {len(items) - max_items} more" if len(items) > max_items else text


def check_optional_package(module_name: str, skipped_output: str) -> bool:
    """Return whether the module is installed. If not, print a notice of the `skipped_output`."""
    if importlib.util.find_spec(module_name) is not None:
        return True
    package = "scikit-learn" if module_name == "sklearn" else module_name
    print_notice(f"{package} is not installed; left out: {skipped_output}")
    return False


def print_progress(label: str, completed: int, total: int, stream: TextIO | None = None) -> None:
    """Draw a progress bar, by default on stderr. Unless that is a TTY, only the full bar prints."""
    stream = stream or sys.stderr
    width = 60 if stream is sys.stdout else 30  # B551's transcript has bars of 60
    bar = f"{label} [{'=' * (width * completed // total):{width}}] {100 * completed // total}%"
    if stream.isatty():
        print("\r" + bar, end="\n" if completed == total else "", file=stream)
    elif completed == total:
        print(bar, file=stream)


def add_progress_bar(label: str, function: Callable[P, T], call_count: int) -> Callable[P, T]:
    """Wrap `function` so that each call advances a bar, which is full after `call_count` calls."""
    counter = itertools.count(1)

    def call_and_print(*args: P.args, **kwargs: P.kwargs) -> T:
        result = function(*args, **kwargs)
        print_progress(label, next(counter), call_count)
        return result

    print_progress(label, 0, call_count)
    return call_and_print


def format_table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    """Return a text table, with the first column aligned left and the others right."""
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    first_width, *widths = (max(map(len, column)) for column in zip(*cells))
    lines = ([row[0].ljust(first_width), *map(str.rjust, row[1:], widths)] for row in cells)
    return "\n".join("  ".join(line).rstrip() for line in lines)
