"""A user's table, from text to a feature matrix. It imports no model.

The entry points are `data_files.load` for scripts and `read_table` for programs. `pipeline` runs
the stages, and no stage changes its input:

    read      text_files, comments, cells, arff, header_row, table_layout, summary_rows and
              table_reader give a `raw_table.RawTable`
    infer     training_table, column_roles, labels, missing_codes and inference give a
              `schema.Schema`
    apply     column_matching, conversion and query_table read a table by that schema; the parsers
              are numeric_columns, categorical_columns and dates
    group     groups, subjects and time_axes decide which rows stay in one fold
    check     distribution_shift and data_checks question the data; they and `groups` use
              statistical_tests
    report    notices renders the results as text
    encode    encoder imputes missing values, and one-hot encodes categories and calendar fields

`options` has the user's choices; `dataset` and `feature_table` have the result types.
"""

from __future__ import annotations

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    """Import `read_table` on first use: a hand-in has `tabular.dataset` without the reader."""
    if name == "read_table":
        return importlib.import_module("tabular.python_api").read_table
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
