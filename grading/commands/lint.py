"""Errors in an assignment that no run reveals, since they only make its checks weaker."""

from __future__ import annotations

import ast
from pathlib import Path

from grading.assignment import Assignment
from grading.runner.signatures import read_signatures
from toolkit.errors import InputError


def lint_assignment(assignment: Assignment) -> None:
    paths = [path for path in assignment.all_modules if path.parent == assignment.directory]
    trees = {path: ast.parse(path.read_bytes()) for path in paths}
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    used_names = {node.id for node in nodes if isinstance(node, ast.Name)}
    used_names.update(node.attr for node in nodes if isinstance(node, ast.Attribute))
    for path, tree in trees.items():
        _check_statements(path, tree, used_names)
    _check_subjects(assignment)


def _check_statements(path: Path, tree: ast.Module, used_names: set[str]) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Compare):
            raise InputError(f"{path}, line {node.lineno}: this comparison needs an `assert`")
        if isinstance(node, ast.FunctionDef) and [a.arg for a in node.args.args] == ["trial"]:
            if not node.decorator_list and node.name not in used_names:
                raise InputError(f"{path}, line {node.lineno}: {node.name} lacks its @check(...)")


def _check_subjects(assignment: Assignment) -> None:
    """Find a file or a function that has another name in the checks than in the starter."""
    directories = [assignment.starter_directory, assignment.solution_directory]
    directories = [directory for directory in directories if directory.is_dir()]
    for check in assignment.checks:
        file_name = check.checklist.file_name
        if directories and not any((directory / file_name).is_file() for directory in directories):
            raise InputError(f"{check.location}: neither starter/ nor solution/ has {file_name}")
        in_starter = assignment.starter_signatures[file_name].keys()
        in_solution = read_signatures(assignment.solution_directory / file_name).keys()
        name = check.top_level_name
        if name in in_solution and name not in in_starter and in_starter - in_solution:
            others = ", ".join(sorted(in_starter - in_solution))
            raise InputError(
                f"{check.location}: starter/{file_name} lacks {name}, but has {others}"
            )
