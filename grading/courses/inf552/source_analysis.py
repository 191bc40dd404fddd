"""INF552: which names a program's code can reach, and which of them come from a library."""

from __future__ import annotations

import ast
import contextlib
from pathlib import Path
from typing import Iterable, Sequence


def parse_files(paths: Sequence[Path]) -> dict[Path, ast.Module]:
    trees = {}
    for path in paths:
        with contextlib.suppress(SyntaxError):  # in a function that the run did not need
            trees[path] = ast.parse(path.read_bytes())
    return trees


def find_used_names(trees: Iterable[ast.AST]) -> set[str]:
    """Return the variables and attributes that are read. The operator @ counts as `matmul`."""
    names = set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
            names.add(node.id if isinstance(node, ast.Name) else node.attr)
        elif isinstance(node, ast.MatMult):
            names.add("matmul")
    return names


def find_reachable_names(main_tree: ast.Module, trees: Sequence[ast.Module]) -> set[str]:
    """Return the names in `main_tree`, and in the functions and classes that those lead to."""
    statements = [node for tree in trees for node in tree.body]
    definitions = [node for node in statements if isinstance(node, (ast.FunctionDef, ast.ClassDef))]
    aliases = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.alias)]
    names = find_used_names([main_tree])
    while True:
        found = find_used_names(node for node in definitions if node.name in names)
        found.update(alias.name for alias in aliases if alias.asname in names)
        if found <= names:
            return names
        names |= found


def find_imports(tree: ast.Module) -> Iterable[tuple[str, str, int]]:
    """Yield each imported name, with its package and its line number."""
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                package = (getattr(node, "module", None) or alias.name).partition(".")[0]
                yield alias.asname or alias.name.partition(".")[0], package, node.lineno
