"""Array operations that the accelerators share."""

from __future__ import annotations

import numpy as np

Array = np.ndarray


def make_batches(length: int, batch_size: int) -> list[slice]:
    return [slice(start, min(start + batch_size, length)) for start in range(0, length, batch_size)]


def make_row_batches(X: Array, cell_count: int = 2**16) -> list[slice]:
    """Return slices of X's rows, each of about `cell_count` values so that it fits the cache."""
    return make_batches(len(X), max(32, cell_count // X.shape[1]))


def sample_rows(X: Array, sample_size: int) -> Array:
    """Return about `sample_size` evenly spaced rows, as float64. Samples affect only speed."""
    return X[:: max(1, len(X) // sample_size)].astype(np.float64)


def find_nonzero(mask: Array) -> tuple[Array, Array]:
    """Return np.nonzero(mask) for a 2-D mask, several times faster."""
    flat_indices = np.flatnonzero(mask)
    rows = flat_indices // mask.shape[1]
    return rows, flat_indices - rows * mask.shape[1]
