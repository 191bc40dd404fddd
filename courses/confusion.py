"""The confusion matrix, as counts and as a table."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from toolkit.blocks import Block, Table, Text
from utils import Array

MAX_CLASSES = 30  # with more, only the most frequent errors are listed
MAX_LISTED_ERRORS = 15


def confusion_matrix(y_true: Array, y_pred: Array, n_classes: int) -> Array:
    """Return the counts by true class (rows) and predicted class (columns), for class indices."""
    counts = np.bincount(y_true.astype(int) * n_classes + y_pred, minlength=n_classes**2)
    return counts.reshape(n_classes, n_classes)


def make_confusion_table(matrix: Array, class_names: Sequence[str]) -> Table:
    rows = [[name, *map(str, counts)] for name, counts in zip(class_names, matrix)]
    return Table(["true \\ predicted", *class_names], rows)


def make_confusion_section(subject: str, matrix: Array, class_names: Sequence[str]) -> list[Block]:
    """Return a heading that names `subject`, and the matrix or its largest off-diagonal counts."""
    title = f"Confusion matrix of {subject}"
    if len(class_names) <= MAX_CLASSES:
        return [Text(title, "heading"), make_confusion_table(matrix, class_names)]
    errors = matrix - np.diag(matrix.diagonal())
    largest = np.argsort(-errors.ravel(), kind="stable")[:MAX_LISTED_ERRORS]
    rows = [
        [class_names[true], class_names[predicted], str(errors[true, predicted])]
        for true, predicted in zip(*np.unravel_index(largest, errors.shape))
        if errors[true, predicted]
    ]
    heading = Text(f"{title}: the most frequent errors", "heading")
    return [heading, Table(["true", "predicted", "rows"], rows)]
