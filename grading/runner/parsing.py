"""Parsing a student's file so that a syntax error in one function fails only that function."""

from __future__ import annotations

import ast
import importlib.util
import re
import sys
from pathlib import Path

DEFINITION_PATTERN = re.compile(r"([ \t]*)def +(\w+)(\([\w\s,=.'\"]*\)(?=\s*:))?")
NOTEBOOK_COMMAND_PATTERN = re.compile(r"[!%]+[A-Za-z]")  # like !pip or %matplotlib
# By the version of Python that introduced it, a line with syntax that older ones reject.
NEWER_SYNTAX_PATTERNS = {
    (3, 8): re.compile(r"\w\s*:=|,\s*/\s*[,)]|\{[^{}]*=\}|\([\w.]+=\)"),
    (3, 10): re.compile(r"^\s*match\b.+:\s*(#.*)?$"),
    (3, 11): re.compile(r"^\s*except\s*\*"),
    (3, 12): re.compile(r"""^\s*(type +\w+ *=|(def|class) +\w+\[)|\bf(["'])[^{]*\{[^{}]*\3.*\}"""),
    (3, 14): re.compile(r"^\s*except +[\w.]+(, *[\w.]+)+:"),
}


def parse_source(source: bytes, path: str) -> ast.Module:
    """Skip a notebook's commands. A function with a syntax error raises that when it is called."""
    try:
        return ast.parse(source, path)
    except SyntaxError as error:
        if requires_newer_python(error):
            raise
        try:
            lines = importlib.util.decode_source(source).split("\n")
        except (SyntaxError, ValueError):  # the encoding is the error
            raise error from None
    lines = ["" if NOTEBOOK_COMMAND_PATTERN.match(line) else line for line in lines]
    start = 0
    while start < len(lines):
        start = _replace_if_invalid(lines, start, path)
    return ast.parse("\n".join(lines) + "\n", path)


def parse_file(path: Path) -> ast.Module:
    """Return an empty module if the file is missing or invalid."""
    try:
        return parse_source(path.read_bytes(), str(path))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return ast.parse("")


def requires_newer_python(error: BaseException) -> bool:
    if sys.version_info < (3, 9) and str(error) == "'type' object is not subscriptable":
        return True  # as in `Matrix = list[list[float]]`
    line = error.text or "" if isinstance(error, SyntaxError) else ""
    patterns = NEWER_SYNTAX_PATTERNS.items()
    return any(sys.version_info < version and pattern.search(line) for version, pattern in patterns)


def _replace_if_invalid(lines: list[str], start: int, path: str) -> int:
    """Replace an invalid function that begins at `start`. Return the index after it."""
    match = DEFINITION_PATTERN.match(lines[start])
    end = start + 1
    if not match:
        return end
    indent, name, parameters = match.groups("")
    while end < len(lines) and re.match(rf"{indent}[ \t)]|\s*(#|$)", lines[end]):
        end += 1
    preceding = ["if True:" if indent else "", *[""] * (start - 1)] if start else []
    error = _find_syntax_error(preceding + lines[start:end], path)  # with the true line numbers
    if error and requires_newer_python(error):
        raise error
    if error:
        if _find_syntax_error([f"def {name}{parameters}: pass"], path):
            parameters = "(*_, **__)"
        arguments = error.msg, (path, error.lineno, None, None)
        stub = f"{indent}def {name}{parameters}: raise SyntaxError{arguments!r}"
        lines[start:end] = [stub] + [""] * (end - start - 1)
    return end


def _find_syntax_error(lines: list[str], path: str) -> SyntaxError | None:
    try:
        ast.parse("\n".join(lines) + "\n", path)
    except SyntaxError as error:
        return error
    return None
