"""Class labels, as text in files and as the indices that models take; and label files."""

from __future__ import annotations

import copy
import re
from decimal import Decimal
from typing import Collection, Iterable, NamedTuple, Sequence, Tuple, Union

import numpy as np

from tabular.cells import (
    MISSING_MARKERS,
    UNICODE_MINUS,
    index_normalized_categories,
    is_number,
    normalize_category,
    normalize_unicode,
    parse_number,
)
from tabular.comments import has_comment_prefix, is_hash_value, is_unambiguous_comment
from tabular.dataset import NO_LABEL, encode_labels
from tabular.text_files import UnclosedQuoteError, iter_chunks, split_lines, split_rows
from toolkit.errors import InputError
from toolkit.input_files import read_npy
from utils import Array

# Labels with equal keys are one class. A number's key is its value and its count of leading zeros.
LabelKey = Union[str, Tuple[Decimal, int]]


class Classes:
    """A training table's classes, sorted; as numbers only if all labels are numbers. Immutable.

    `names` has each class's first label text. The first `training_count` occur in training.
    """

    def __init__(
        self,
        labels: Sequence[str],
        delimiter: str = ",",
        missing_markers: Collection[str] = MISSING_MARKERS,
    ) -> None:
        self.missing_markers = missing_markers
        self._allows_decimal_comma = delimiter in "\t;|"
        self.is_numeric = all(map(self._is_number, labels))
        names = {self._make_key(label): label for label in reversed(labels)}
        keys = sorted(names)
        self.names = [names[key] for key in keys]
        self.training_count = len(keys)
        self._indices = {key: index for index, key in enumerate(keys)}
        # A test table may write TRUE as True, and 01 as 1.
        self._similar_indices = index_normalized_categories(self.names)
        for index, key in enumerate(keys):
            if not isinstance(key, str):
                self._indices.setdefault((key[0], 0), index)

    def __contains__(self, label: str) -> bool:
        """Return whether `label` is a class of the training table."""
        index = self._find_index(label)
        return index is not None and index < self.training_count

    def parse_value(self, label: str) -> Decimal | None:
        """Return the exact value of `label`, or None unless it and all classes are numbers."""
        if not (self.is_numeric and self._is_number(label)):
            return None
        return Decimal(label.replace(",", ".").replace(UNICODE_MINUS, "-"))

    def extend(self, labels: Iterable[str]) -> Classes:
        """Return a copy with an additional class for each unknown label."""
        extended = copy.copy(self)
        extended.names = list(self.names)
        extended._indices = dict(self._indices)
        for label in labels:
            if label not in self.missing_markers and extended._find_index(label) is None:
                extended._indices[self._make_key(label)] = len(extended.names)
                extended.names.append(label)
        return extended

    def encode(self, labels: Iterable[str]) -> Array:
        """Return each label's index in `names`, or NO_LABEL if it is missing or unknown."""
        indices = (
            None if label in self.missing_markers else self._find_index(label) for label in labels
        )
        return np.array([NO_LABEL if index is None else index for index in indices], int)

    def _find_index(self, label: str) -> int | None:
        similar_index = self._similar_indices.get(normalize_category(label))
        return self._indices.get(self._make_key(label), similar_index)

    def _is_number(self, label: str) -> bool:
        if "," in label and not self._allows_decimal_comma:
            return False
        return is_number(label) and label.count(".") + label.count(",") < 2

    def _make_key(self, label: str) -> LabelKey:
        """2 and 2.0 have one key. 01 and 001 are codes, and have different keys."""
        value = self.parse_value(label)
        if value is None:
            return normalize_unicode(label)
        leading_zeros = re.match("0+(?=[0-9])", label)
        return value, len(leading_zeros[0]) if leading_zeros else 0


class Targets(NamedTuple):
    """The target values of test rows."""

    y: Array
    classes: Classes | None  # extended by any new labels; None for a continuous target
    header_line: int | None = None  # of a label file


def read_class_labels(path: str, row_count: int, classes: Classes) -> Targets:
    """Read a label file for a test table of `row_count` rows."""
    labels, header_line = _read_label_texts(path, row_count, classes.missing_markers)
    distinct = list(dict.fromkeys(labels))
    if not any(label in classes for label in distinct):
        raise InputError(f"{path} holds no training label ({labels[0]!r}, ...): give one per line")
    extended = classes.extend(distinct)
    indices = dict(zip(distinct, extended.encode(distinct)))
    return Targets(np.array([indices[label] for label in labels]), extended, header_line)


def read_target_values(path: str, row_count: int, unit: str) -> Targets:
    """Read a label file for regression. Its numbers may have the training target's `unit`."""
    texts, header_line = _read_label_texts(path, row_count, MISSING_MARKERS)
    if unit == "%" and not all(unit in text for text in texts):
        raise InputError(f"{path}: the target is in %, and these numbers are not: convert them")
    texts = [text.replace(unit, "", 1).strip() for text in texts]
    values = [parse_number(text) for text in texts]
    if None in values:
        raise InputError(f"{path}: {texts[values.index(None)]!r} is not an unambiguous number")
    return Targets(np.array(values), None, header_line)


class _LabelLine(NamedTuple):
    line_number: int
    text: str


def _read_label_texts(
    path: str, row_count: int, missing_markers: Collection[str]
) -> tuple[list[str], int | None]:
    """Return `row_count` labels, and the header's line number if the file has one line more."""
    header_line = None
    if path.lower().endswith(".npy"):
        codes, texts = encode_labels(read_npy(path).ravel())
        lines = [_LabelLine(index + 1, texts[code]) for index, code in enumerate(codes)]
    else:
        lines = _read_label_lines(path, row_count)
        if len(lines) == row_count + 1:
            header_line = lines.pop(0).line_number
    for line in lines:
        if line.text in missing_markers:
            raise InputError(f"{path}, line {line.line_number}, column 1: the label is missing")
    if len(lines) != row_count:
        raise InputError(f"{path} has {len(lines)} labels, but the test file has {row_count} rows")
    return [line.text for line in lines], header_line


def _read_label_lines(path: str, row_count: int) -> list[_LabelLine]:
    """Lines that start with # are comments only if there are more lines than `row_count`."""
    texts = [line.rstrip(",; \t") for line in split_lines("".join(iter_chunks(path)))]
    try:
        rows = list(split_rows(texts, "\t"))
    except UnclosedQuoteError as error:
        raise InputError(f"{path}, {error}") from None
    lines = [_LabelLine(row.line_number, "\t".join(row.cells).strip()) for row in rows]
    if len(lines) > row_count:
        lines = [line for line in lines if not is_unambiguous_comment(line.text)]
    if len(lines) > row_count:
        lines = [
            line for line in lines if is_hash_value(line.text) or not has_comment_prefix(line.text)
        ]
    return lines
