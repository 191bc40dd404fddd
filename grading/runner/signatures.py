"""The parameters of a file's functions, read without running it."""

from __future__ import annotations

import ast
from pathlib import Path
from typing import Dict, NamedTuple

from grading.runner.parsing import parse_file


class Signature(NamedTuple):
    parameters: tuple[str, ...] = ()
    required_count: int = 0

    def extends(self, other: Signature) -> bool:
        """Return whether it has the parameters of `other`, and defaults for any further ones."""
        count = len(other.parameters)
        return self.parameters[:count] == other.parameters and self.required_count <= count


Signatures = Dict[str, Signature]


def read_signatures(path: Path) -> Signatures:
    """Return those of the top-level functions, and an empty one for each class."""
    signatures = {}
    for node in parse_file(path).body:
        if isinstance(node, ast.ClassDef):
            signatures[node.name] = Signature()
        elif isinstance(node, ast.FunctionDef):
            parameters = tuple(argument.arg for argument in node.args.args)
            signatures[node.name] = Signature(parameters, len(parameters) - len(node.args.defaults))
    return signatures
