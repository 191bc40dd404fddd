"""The data files that the starter gets."""

from __future__ import annotations

import numpy as np

import course_data


def generate_arrays() -> dict[str, np.ndarray]:
    return {
        "iris.csv": np.column_stack(course_data.load_iris()),
        "diabetes.csv": np.column_stack(course_data.load_diabetes()),
    }
