"""A matrix of features with named, typed columns."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from tabular.dataset import Feature
from utils import Array, ArrayLike


class FeatureTable:
    """`values` is (n_samples, n_features), and `features` says what each column's numbers mean.

    A missing number or date is NaN. Indexing with row indices, a mask or a slice gives a table.
    """

    def __init__(self, values: Array, features: Sequence[Feature]) -> None:
        self.values = values
        self.features = features

    @property
    def columns(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: ArrayLike) -> FeatureTable:
        if isinstance(rows, tuple) and rows[1:] == (Ellipsis,):  # as scikit-learn indexes
            rows = rows[0]
        if isinstance(rows, (str, tuple)):
            raise TypeError("a FeatureTable is indexed by rows; its `values` has the columns")
        return FeatureTable(np.atleast_2d(self.values[rows]), self.features)

    def __array__(self, dtype: object = None, copy: object = None) -> Array:
        """A model that takes arrays must not mistake category indices for numbers."""
        categorical = [feature.name for feature in self.features if feature.categories]
        if categorical:
            raise TypeError(
                f"column {categorical[0]!r} is categorical: encode it with TableEncoder"
            )
        return self.values.astype(dtype or self.values.dtype)  # type: ignore[call-overload]

    def __repr__(self) -> str:
        return f"FeatureTable({len(self)} rows; {', '.join(self.columns)})"
