"""Which of a file's top-level statements its functions need.

The handouts' starter files end in lines that train, print or crash. Those are not run in order to
grade the functions above them.
"""

from __future__ import annotations

import ast
import builtins
import dis
from types import CodeType
from typing import Collection, Iterator, NamedTuple

# Annotations are never evaluated, as from Python 3.14, so that `list[int]` also works on 3.7.
COMPILER_FLAGS = annotations.compiler_flag
IMPORT_TYPES = (ast.Import, ast.ImportFrom)
DEFINITION_TYPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, *IMPORT_TYPES)


class Statement(NamedTuple):
    node: ast.stmt
    code: CodeType
    is_under_main: bool  # under `if __name__ == "__main__"`
    reads: set[str]  # global names, also from within its functions
    assigns: set[str]
    assigns_when_called: set[str]  # the names that its functions declare `global`


def select_statements(
    tree: ast.Module, path: str, required_names: Collection[str]
) -> list[Statement]:
    """Return the imports and definitions, and what sets `required_names` or a name that they read.

    A statement under `__main__` counts only for names that no other statement assigns.
    """
    compile(tree, path, "exec", dont_inherit=True)  # raises for errors that the parser accepts
    statements = []
    for outer in tree.body:
        main_body = _get_main_body(outer)
        for node in _split_imports(main_body or [outer]):
            statements.append(_compile_statement(node, path, bool(main_body)))
    module_names = set(dir(builtins)).union(*(s.assigns for s in statements if not s.is_under_main))
    imported = set().union(*(s.assigns for s in statements if isinstance(s.node, IMPORT_TYPES)))
    assigned_by_call = {name: s.assigns_when_called for s in statements for name in s.assigns}
    selected = {
        index
        for index, statement in enumerate(statements)
        if _is_definition(statement.node) and not statement.is_under_main
    }
    affected_names = {}
    for index in set(range(len(statements))) - selected:
        statement = statements[index]
        names = statement.assigns | (_find_mutated_names(statement.node) - imported)
        names.update(*(assigned_by_call.get(name, ()) for name in statement.reads))
        affected_names[index] = names - module_names if statement.is_under_main else names
    while True:
        needed = set(required_names).union(*(statements[index].reads for index in selected))
        added = {index for index, names in affected_names.items() if names & needed} - selected
        if not added:
            return [statements[index] for index in sorted(selected)]
        selected |= added


def _split_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `import a, b` into two statements, so that one can fail without the other."""
    for node in body:
        if isinstance(node, IMPORT_TYPES):
            for alias in node.names:
                fields = {**dict(ast.iter_fields(node)), "names": [alias]}
                yield ast.copy_location(type(node)(**fields), node)
        else:
            yield node


def _get_main_body(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.If) and "__name__" in _find_identifiers(node.test):
        return node.body
    return []


def _find_identifiers(tree: ast.AST) -> set[str]:
    nodes = [node for node in ast.walk(tree) if isinstance(node, (ast.Name, ast.Attribute))]
    return {node.id if isinstance(node, ast.Name) else node.attr for node in nodes}


def _compile_statement(node: ast.stmt, path: str, is_under_main: bool) -> Statement:
    module = ast.parse("")
    module.body = [node]
    code = compile(module, path, "exec", COMPILER_FLAGS, dont_inherit=True)
    statement = Statement(node, code, is_under_main, set(), set(), set())
    pending = [code]
    while pending:
        block = pending.pop()
        for instruction in dis.get_instructions(block):
            if instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
                statement.reads.add(instruction.argval)
            elif instruction.opname in ("STORE_NAME", "STORE_GLOBAL") and block is code:
                statement.assigns.add(instruction.argval)
            elif instruction.opname == "STORE_GLOBAL":
                statement.assigns_when_called.add(instruction.argval)
            elif isinstance(instruction.argval, CodeType):
                pending.append(instruction.argval)
    return statement


def _is_definition(node: ast.stmt) -> bool:
    """A change of sys.path counts too, since the imports may need it."""
    changes_path = isinstance(node, ast.Expr) and {"sys", "path"} <= _find_identifiers(node)
    return changes_path or isinstance(node, DEFINITION_TYPES)


def _find_mutated_names(statement: ast.stmt) -> set[str]:
    """Return the names in `name[...] = ...`, `name.attribute = ...` and `name.method(...)`."""
    names = set()
    for node in ast.walk(statement):
        target: ast.AST | None = None
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func if isinstance(node.value.func, ast.Attribute) else None
        elif isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store):
            target = node
        while isinstance(target, (ast.Attribute, ast.Subscript)):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
    return names
