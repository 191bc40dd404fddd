"""Comparing a submission's result with the expected one."""

from __future__ import annotations

from typing import Any, Callable, Mapping

import numpy as np

from grading.inputs import MAX_PRINTED_SIZE
from grading.results import CheckFailed
from toolkit.terminal import format_list

Matcher = Callable[[Any], object]  # returns whether it accepts the value, or raises CheckFailed


def is_close(actual: Any, expected: Any, tolerance: float = 1e-5) -> bool:
    """Compare floats within `tolerance`, containers by their entries, and other values exactly.

    The tolerance is absolute and relative. A list equals an array, and numeric axes of length 1 are
    ignored.
    """
    expected_array = _convert_to_numbers(expected)
    if expected_array is not None:
        array = _convert_to_numbers(actual)
        if array is None or array.shape != expected_array.shape:
            return False
        if np.asarray(actual).dtype.kind == np.asarray(expected).dtype.kind == "i":
            return np.array_equal(array, expected_array)
        return bool(np.allclose(array, expected_array, tolerance, tolerance, equal_nan=True))
    if isinstance(expected, Mapping):
        has_same_keys = isinstance(actual, Mapping) and actual.keys() == expected.keys()
        return has_same_keys and all(is_close(actual[k], expected[k], tolerance) for k in expected)
    if _is_sequence(expected):
        has_same_length = _is_sequence(actual) and len(actual) == len(expected)
        return has_same_length and all(is_close(*pair, tolerance) for pair in zip(actual, expected))
    return not _is_sequence(actual) and bool(actual == expected)


def _is_sequence(value: object) -> bool:
    return isinstance(value, (list, tuple, range)) or np.ndim(value) > 0  # type: ignore[arg-type]


def _convert_to_numbers(value: object) -> np.ndarray | None:
    """Return a squeezed float array, or None if `value` is ragged or not numeric."""
    try:
        array = np.asarray(value)
        if array.dtype.kind in "US" or any(entry is None for entry in array.flat[:1]):
            return None
        return np.squeeze(array.astype(float))
    except (TypeError, ValueError):
        return None


def match_value(expected: Any) -> Matcher:
    """Return `is_close` as a matcher that locates the difference in an array."""

    def accept(actual: Any) -> bool:
        if is_close(actual, expected):
            return True
        array = _convert_to_numbers(actual)
        reference = _convert_to_numbers(expected)
        if array is None or reference is None:
            return False
        if array.shape != reference.shape:
            raise CheckFailed(f"the shape is {np.shape(actual)}, not {np.shape(expected)}")
        if array.size > MAX_PRINTED_SIZE:
            flat_index = int(np.abs(array - reference).argmax())
            index = [int(i) for i in np.unravel_index(flat_index, array.shape)]
            values = f"{array.flat[flat_index]:.6g}, not {reference.flat[flat_index]:.6g}"
            raise CheckFailed(f"entry {index} is {values}")
        return False

    return accept


def match_labels(expected: Any, min_accuracy: float = 1.0) -> Matcher:
    """Return a matcher for predicted labels, which lists the rows that are wrong."""

    def accept(actual: Any) -> bool:
        labels = np.ravel(actual).tolist()
        if len(labels) != len(expected):
            raise CheckFailed(f"{len(labels)} labels for {len(expected)} rows")
        wrong_rows = [row for row, label in enumerate(labels) if label != expected[row]]
        if len(wrong_rows) > (1 - min_accuracy) * len(labels) + 1e-9:
            rows = format_list(wrong_rows, 10)
            raise CheckFailed(
                f"{len(wrong_rows)} of {len(labels)} are wrong, at the indices {rows}"
            )
        return True

    return accept


def estimate_gradient(
    function: Callable[[], float], array: np.ndarray, step: float = 1e-6
) -> np.ndarray:
    """Return the gradient of function() with respect to `array`, by central differences.

    `function` must read `array`, whose entries are changed in place and restored.
    """
    if array.dtype.kind != "f":
        raise TypeError(f"estimate_gradient needs an array of floats, not of {array.dtype}")
    gradient = np.zeros(array.shape)
    for index in np.ndindex(*array.shape):
        original = array[index]
        array[index] = original + step
        upper = function()
        array[index] = original - step
        gradient[index] = np.squeeze(upper - function()) / (2 * step)
        array[index] = original
    return gradient
