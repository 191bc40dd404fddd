"""The code that a check passes to `Trial.expect`: statements, and a final expression."""

from __future__ import annotations

import ast
import builtins
import functools
from types import CodeType
from typing import Any, NamedTuple

FILE_NAME = "<check>"


class Expression(NamedTuple):
    statements: CodeType
    value: CodeType
    mentioned_names: frozenset[str]
    free_names: frozenset[str]  # those that it reads, but neither assigns nor finds in builtins

    def evaluate(self, scope: dict[str, Any]) -> Any:
        exec(self.statements, scope)
        return eval(self.value, scope)


@functools.lru_cache(maxsize=None)
def compile_expression(code: str) -> Expression:
    tree = ast.parse(code, FILE_NAME)
    nodes = list(ast.walk(tree))
    if not (tree.body and isinstance(tree.body[-1], ast.Expr)):
        raise SyntaxError(f"{code!r} must end in an expression")
    value = ast.Expression(tree.body[-1].value)
    del tree.body[-1]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    assigned = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    assigned.update(node.arg for node in nodes if isinstance(node, ast.arg))
    assigned.update(node.asname or node.name for node in nodes if isinstance(node, ast.alias))
    return Expression(
        compile(tree, FILE_NAME, "exec", dont_inherit=True),
        compile(value, FILE_NAME, "eval", dont_inherit=True),
        frozenset(node.id for node in names),
        frozenset({node.id for node in names} - assigned - set(vars(builtins))),
    )
