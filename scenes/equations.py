"""Worked equations, in which the result on the screen follows from the operands on the screen."""

from __future__ import annotations

import contextlib
import math
import re
from typing import Callable, Mapping, NamedTuple, Sequence

from scenes.svg import Markup
from toolkit.web_page import format_element

DECIMALS = 3  # of a result
MAX_DECIMALS = 24  # of an operand
SUBSCRIPTS = str.maketrans("12", "₁₂")


class Operation(NamedTuple):
    template: str  # with a {} for each operand
    # Never the source of a result. It only tells how many decimals the operands need.
    evaluate: Callable[..., float]


class Equation(NamedTuple):
    symbol: str  # of the result
    operation: Operation | None = None  # None for a given value
    operands: Sequence[str] = ()  # their symbols


def format_number(value: float) -> str:
    return _format_exactly(round(value, DECIMALS))


def _format_exactly(value: float) -> str:
    return re.sub(r"\.0$", "", repr(value + 0)).replace("-", "−")  # + 0 turns -0.0 into 0.0


def _round_operand(value: float, decimals: int) -> float:
    """Round to `decimals`, or a tiny value to as many significant digits."""
    return float(f"{value:.{decimals}g}") if abs(value) < 1e-6 else round(value, decimals)


def format_symbol(symbol: str) -> str:
    return symbol.translate(SUBSCRIPTS)


def format_equation(equation: Equation, values: Mapping[str, float]) -> Markup:
    """Return a list item, in which a line preferably breaks before an equals sign."""
    first, *steps = _list_steps(equation, values)
    spans = (format_element("span", text) for text in [first, *(f"= {step}" for step in steps)])
    return f"<li>{' '.join(spans)}</li>"


def _list_steps(equation: Equation, values: Mapping[str, float]) -> list[str]:
    """Return the symbol, its formula, the formula with numbers, and the result."""
    symbol, operation, operand_symbols = equation
    result = values[symbol]
    if operation is None:
        return [format_symbol(symbol), format_number(result)]
    operands = [values[operand] for operand in operand_symbols]
    decimals = _find_decimals(operation, operands, result)
    if decimals is None:  # a student has edited the model's formula
        return [format_symbol(symbol), f"{format_number(result)}, not by the textbook's formula"]
    formula = operation.template.format(*map(format_symbol, operand_symbols))
    numbers = []
    for operand, prefix in zip(operands, operation.template.split("{}")):
        number = _format_exactly(_round_operand(operand, decimals))
        needs_parentheses = number.startswith("−") and not prefix.endswith("(")
        numbers.append(f"({number})" if needs_parentheses else number)
    steps = [format_symbol(symbol), formula, operation.template.format(*numbers)]
    return list(dict.fromkeys([*steps, format_number(result)]))


def _find_decimals(operation: Operation, operands: Sequence[float], result: float) -> int | None:
    """Return the fewest decimals with which the operands reproduce the rounded result."""
    half_unit = 0.5 * 10**-DECIMALS
    for decimals in range(DECIMALS, MAX_DECIMALS + 1):
        with contextlib.suppress(ArithmeticError, ValueError):  # an operand was rounded to 0
            actual = operation.evaluate(*(_round_operand(value, decimals) for value in operands))
            is_unambiguous = abs(actual - round(result, DECIMALS)) < 0.999 * half_unit
            if is_unambiguous or math.isclose(actual, result, rel_tol=1e-12):
                return decimals
    return None
