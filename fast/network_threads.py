"""Running a small network's matrix products on one thread. See `blas.limit_blas_threads`."""

from __future__ import annotations

import functools
from typing import Any, Callable

from fast.arrays import Array
from fast.blas import limit_blas_threads

MAX_DEFAULT_BATCH_SIZE = 200  # of `NeuralNetwork`


def limit_minibatch_threads(model_class: type) -> None:
    """Wrap the methods of `NeuralNetwork` that compute matrix products."""

    def count_multiplications(model: Any, batch_size: int) -> int:
        sizes = [model.n_features_in_, *map(int, model.hidden)]
        return batch_size * sum(n_inputs * n_units for n_inputs, n_units in zip(sizes, sizes[1:]))

    def count_in_training(model: Any, X: Array) -> int:
        return count_multiplications(model, min(model.batch_size or MAX_DEFAULT_BATCH_SIZE, len(X)))

    _wrap_method(model_class, "_train", count_in_training)
    _wrap_method(
        model_class, "_compute_probabilities", lambda model, X: count_multiplications(model, len(X))
    )


def limit_full_batch_threads(model_class: type) -> None:
    """Wrap the training loop of `MultilayerPerceptron`."""
    _wrap_method(model_class, "_train", lambda model, x: x.size * model.n_hidden)


def _wrap_method(
    model_class: type, name: str, count_multiplications: Callable[[Any, Array], int]
) -> None:
    """The method's first argument is the data. A student may have renamed or deleted the method."""
    method = getattr(model_class, name, None)
    if method is None:
        return

    @functools.wraps(method)
    def run_limited(model: Any, data: Array, *args: Any, **kwargs: Any) -> Any:
        with limit_blas_threads(count_multiplications(model, data)):
            return method(model, data, *args, **kwargs)

    setattr(model_class, name, run_limited)
