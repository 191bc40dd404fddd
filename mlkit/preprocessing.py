"""`TableEncoder`, and the base class of the estimators that take a table."""

from __future__ import annotations

import numpy as np

import utils
from mlkit.table_input import conform_table, get_column_names, infer_table
from tabular.encoder import Encoder
from tabular.feature_table import FeatureTable
from utils import Array, ArrayLike, Estimator


class TableEstimator(Estimator):
    """An estimator whose X may have categories, dates and missing values."""

    _allows_missing_values = True

    def _check_training_table(self, X: ArrayLike) -> FeatureTable:
        table = infer_table(X)
        self._set_feature_names(get_column_names(X))
        self._features = table.features
        self.n_features_in_ = len(table.features)
        return table

    def _check_query_table(self, X: ArrayLike) -> FeatureTable:
        self._check_fitted()
        return conform_table(X, self._features, by_name=hasattr(self, "feature_names_in_"))


class TableEncoder(TableEstimator):
    """Encodes a table as a matrix of numbers, as the course's scripts do.

    Categories become one-hot columns, and an unknown one matches none. A missing number becomes
    the training median, and a further column marks it. A date becomes days and its cycles.

    Parameters:
        standardize: whether to standardise the numeric columns, as k-NN and penalised models need.

    >>> encoder = TableEncoder().fit([[1, "red"], [3, "blue"]])
    >>> encoder.get_feature_names_out().tolist(), encoder.transform([[None, "red"]]).tolist()
    (['x0', 'x1 = blue', 'x1 = red'], [[2.0, 0.0, 1.0]])
    """

    _checks = {"standardize": utils.check_bool}

    def __init__(self, standardize: bool = False) -> None:
        self.standardize = standardize

    @utils.rollback_on_error
    def fit(self, X: ArrayLike, y: ArrayLike = None) -> TableEncoder:
        table = self._check_training_table(X)
        self._encoder = Encoder(table.features, table.values, self.standardize)
        self._encoder.release_rows()
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return the encoded X, as float64: (n_samples, len(get_feature_names_out()))."""
        values = self._check_query_table(X).values
        return self._encoder.apply(values).astype(np.float64)

    def fit_transform(self, X: ArrayLike, y: ArrayLike = None) -> Array:
        return self.fit(X).transform(X)

    def get_feature_names_out(self, input_features: ArrayLike = None) -> Array:
        """Return the encoded columns' names. scikit-learn passes `input_features`; it is unused."""
        self._check_fitted()
        return np.array(self._encoder.names, dtype=object)
