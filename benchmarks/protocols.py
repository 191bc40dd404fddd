"""The interfaces that this project's models share with scikit-learn's.

They exist only for the type checker, because Python 3.7 has no `typing.Protocol`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Protocol

    from utils import Array

    class Estimator(Protocol):
        def fit(self, X: Array, y: Array) -> Estimator: ...

        def predict(self, X: Array) -> Array: ...

        def score(self, X: Array, y: Array) -> float: ...

    class LinearEstimator(Estimator, Protocol):
        """A fitted linear classifier."""

        classes_: Array
        coef_: Array
        intercept_: Array
