"""A check's inputs and values, formatted for the feedback."""

from __future__ import annotations

import textwrap
from typing import Any, Dict, Mapping

import numpy as np

from grading.results import Text

MAX_VALUE_LENGTH = 800  # characters
MAX_PRINTED_SIZE = 40  # a larger array is summarised


class GeneratedInputs(Dict[str, Any]):
    """The variables `names`, as `code` sets them. The feedback shows `code`, not their values."""

    def __init__(self, code: str, *names: str) -> None:
        self.code = textwrap.dedent(code).strip()
        scope = {"np": np}
        exec(self.code, scope)
        super().__init__({name: scope[name] for name in names})


def format_inputs(inputs: Mapping[str, object]) -> tuple[str, ...]:
    """Return Python statements that create exactly these inputs."""
    if isinstance(inputs, GeneratedInputs):
        return tuple(inputs.code.splitlines())
    return tuple(f"{name} = {_format_literal(value)}" for name, value in inputs.items())


def _format_literal(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"np.array({value.tolist()})"
    if isinstance(value, np.generic):
        return repr(value.item())
    if type(value) is list:
        return f"[{', '.join(map(_format_literal, value))}]"
    if type(value) is tuple and len(value) > 1:
        return f"({', '.join(map(_format_literal, value))})"
    return repr(value)


def format_value(value: object) -> str:
    """Return a result or an expected value, rounded and shortened."""
    if isinstance(value, list) and value and all(isinstance(v, np.generic) for v in value):
        value = np.array(value)
    with np.printoptions(precision=5, threshold=MAX_PRINTED_SIZE, edgeitems=3, suppress=True):
        text = str(value) if isinstance(value, (Text, np.ndarray, np.generic)) else repr(value)
    if len(text) > MAX_VALUE_LENGTH:
        text = text[:MAX_VALUE_LENGTH].rsplit(" ", 1)[0] + " ..."
    return text.strip() or "no output"
