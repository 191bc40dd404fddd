"""Prediction files: one label per line, or Kaggle's format."""

from __future__ import annotations

from typing import Mapping, Sequence, Union

from tabular.dataset import Ids
from toolkit.csv_text import format_csv
from toolkit.output_files import write_file

# One cell for each test row; or several such columns, by their names.
Predictions = Union[Sequence[str], Mapping[str, Sequence[str]]]


def write_labels(labels: Sequence[str], path: str) -> None:
    """Write one label per line, with no header."""
    write_file(path, format_csv([labels]))


def format_kaggle_csv(predictions: Predictions, ids: Ids | None = None, warn: bool = True) -> str:
    """Return `# id,Prediction`, then `1,3`, `2,0`, ...; or the same with the test table's `ids`."""
    if not isinstance(predictions, Mapping):
        predictions = {ids.target_name if ids else "Prediction": predictions}
    columns = [[name, *cells] for name, cells in predictions.items()]
    if ids:
        id_column = [ids.column_name, *ids.values]
    else:
        id_column = ["# id", *map(str, range(1, len(columns[0])))]
    return format_csv([id_column, *columns], warn)
