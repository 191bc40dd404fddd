"""Cross-validation: estimating a model's error on samples that it was not trained on.

Start at `stratified_folds`, and go on to `cross_validate`, for one model. `predict_held_out` and
`cross_validate_grid` do the same for all the candidates of a grid, which can share their work.
"""

from __future__ import annotations

import copy
import math
from typing import Any, Callable, Iterable, NamedTuple, Sequence, Tuple

import numpy as np

from utils import (
    Array,
    ArrayLike,
    Classifier,
    InputError,
    Scaler,
    check_fraction,
    check_int,
    check_labels,
)

Split = Tuple[Array, Array]  # the indices of the training samples, and of the held-out samples
# A function that trains each candidate model on (X, y), such as trees of five depths, and predicts
# the queries: (X, y, queries) -> predictions, (n_candidates, n_queries)
FitAndPredict = Callable[[Array, Array, Array], Array]


def stratified_folds(y: ArrayLike, folds: int = 5, seed: int = 42) -> list[Split]:
    """Return a split for each fold. Every class is divided equally, to within one sample.

    >>> y = np.array(["a", "a", "a", "a", "b", "b"])
    >>> [y[held_out].tolist() for train, held_out in stratified_folds(y, folds=2)]
    [['a', 'a', 'b'], ['a', 'a', 'b']]
    """
    check_int("folds", folds, minimum=2)
    labels = check_labels(y)
    n_samples = len(labels)
    if n_samples < folds:
        raise InputError(f"cannot make {folds} folds from {n_samples} rows")
    shuffled = np.random.RandomState(seed).permutation(n_samples)
    # A stable sort keeps equal labels in their shuffled order.
    by_class = shuffled[labels[shuffled].argsort(kind="stable")]
    fold_of_sample = np.empty(n_samples, int)
    fold_of_sample[by_class] = np.arange(n_samples) % folds  # in that order: 0, 1, 2, 3, 4, 0, ...
    return make_splits(fold_of_sample, folds)


def stratified_group_folds(
    y: Array, groups: ArrayLike, folds: int = 5, seed: int = 42
) -> list[Split]:
    """Like `stratified_folds`, but samples of one group, such as a patient's, stay in one fold.

    With fewer groups than `folds`, each group is a fold.
    """
    _, classes, class_sizes = np.unique(y, return_inverse=True, return_counts=True)
    _, group_of_sample, group_sizes = np.unique(groups, return_inverse=True, return_counts=True)
    # A group cannot be divided, so it is assigned by its rarest class, which is the hardest to
    # balance. argsort, applied twice, gives ranks: the rarest class has the rank 0.
    class_ranks = class_sizes.argsort(kind="stable").argsort()
    group_ranks = np.full(len(group_sizes), len(class_ranks))
    np.minimum.at(group_ranks, group_of_sample, class_ranks[classes])  # the minimum in each group
    # Rare classes first, then large groups, so that the small ones can even out the folds' sizes.
    tiebreakers = np.random.RandomState(seed).rand(len(group_sizes))
    order = np.lexsort((tiebreakers, -group_sizes, group_ranks))  # the last key sorts first
    folds = min(folds, len(group_sizes))
    fold_sizes = [0] * folds
    fold_sizes_by_rank = [[0] * folds for _ in class_ranks]
    fold_of_group = np.empty(len(group_sizes), int)
    for group, size, rank in zip(order, group_sizes[order].tolist(), group_ranks[order].tolist()):
        # Take the fold with the fewest samples of this rank, and in a tie the smallest fold.
        _, _, fold = min(zip(fold_sizes_by_rank[rank], fold_sizes, range(folds)))
        fold_of_group[group] = fold
        fold_sizes[fold] += size
        fold_sizes_by_rank[rank][fold] += size
    return make_splits(fold_of_group[group_of_sample], folds)


def make_splits(fold_of_sample: Array, folds: int) -> list[Split]:
    """Return a split for each fold, which holds out that fold's samples."""
    return [
        (np.flatnonzero(fold_of_sample != fold), np.flatnonzero(fold_of_sample == fold))
        for fold in range(folds)
    ]


class CrossValidation(NamedTuple):
    """The result of `cross_validate`."""

    test_scores: Array  # the model's `score` on each held-out fold: (n_folds,)


def cross_validate(
    model: Any, X: ArrayLike, y: ArrayLike, cv: int = 5, groups: ArrayLike = None, seed: int = 42
) -> CrossValidation:
    """Fit a copy of `model` on all but one of `cv` folds, and score it on that one, in turn.

    The folds are shuffled, and stratified if y has classes. Samples with equal `groups` values
    stay in one fold.

    >>> from k_nearest_neighbors import KNearestNeighbors
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["a", "a", "a", "b", "b", "b"]
    >>> cross_validate(KNearestNeighbors(1), X, y, cv=3).test_scores.tolist()
    [1.0, 1.0, 1.0]
    """
    check_int("cv", cv, minimum=2)
    strata = get_strata(X, y)
    if groups is None:
        splits = stratified_folds(strata, cv, seed)
    else:
        splits = stratified_group_folds(strata, encode_groups(groups, len(strata)), cv, seed)
        if len(splits) < cv:
            raise InputError(f"cannot make {cv} folds from {len(splits)} groups")
    scores = []
    for train, held_out in splits:
        fold_model = copy.deepcopy(model)  # so that the caller's model is unchanged
        fold_model.fit(take_rows(X, train), take_rows(y, train))
        scores.append(fold_model.score(take_rows(X, held_out), take_rows(y, held_out)))
    return CrossValidation(np.array(scores))


def train_test_split(
    X: ArrayLike, y: ArrayLike, test_size: float = 0.25, seed: int = 42
) -> tuple[Any, Any, Any, Any]:
    """Return X_train, X_test, y_train and y_test, shuffled, and stratified if y has classes.

    `test_size` is a fraction of the samples, which is rounded up, or an integer count.

    >>> X_train, X_test, y_train, y_test = train_test_split(np.eye(8), ["a"] * 4 + ["b"] * 4)
    >>> X_test.shape, sorted(y_test)
    ((2, 8), ['a', 'b'])
    """
    strata = get_strata(X, y)
    n_samples = len(strata)
    if isinstance(test_size, (int, np.integer)):
        n_test = int(test_size)
    else:  # in floats, 0.07 * 100 is 7.000000000000001, which must not become 8
        n_test = math.ceil(round(check_fraction("test_size", test_size) * n_samples, 6))
    if not 0 < n_test < n_samples:
        raise InputError(
            f"test_size={test_size} leaves no training or no test set of {n_samples} rows"
        )
    shuffled = np.random.RandomState(seed).permutation(n_samples)
    by_class = shuffled[strata[shuffled].argsort(kind="stable")]
    # Cut that order into n_test equal intervals, and test on the middle sample of each.
    midpoints = (2 * np.arange(n_test) + 1) * n_samples // (2 * n_test)
    is_test = np.zeros(n_samples, bool)
    is_test[by_class[midpoints]] = True
    train, test = shuffled[~is_test[shuffled]], shuffled[is_test[shuffled]]
    return take_rows(X, train), take_rows(X, test), take_rows(y, train), take_rows(y, test)


def get_strata(X: ArrayLike, y: ArrayLike) -> Array:
    """Return what the splits must balance: y's classes, or for regression a single stratum."""
    values = np.ravel(y)
    if len(values) != len(X):
        raise ValueError(f"X has {len(X)} rows, but y has {len(values)} values")
    is_continuous = np.issubdtype(values.dtype, np.floating) and (values != values.round()).any()
    if is_continuous:
        return np.zeros(len(X), int)
    classes, class_indices = np.unique(check_labels(y), return_inverse=True)
    # Integers that rarely repeat, such as prices, are no classes. Sorting by them would leave
    # nothing to shuffle.
    return class_indices if len(classes) <= len(X) / 2 else np.zeros(len(X), int)


def encode_groups(groups: ArrayLike, n_samples: int) -> Array:
    """Return each sample's group as an index from 0."""
    if np.shape(groups) != (n_samples,):
        raise ValueError(f"groups must have shape {(n_samples,)}, not {np.shape(groups)}")
    try:
        return np.unique(groups, return_inverse=True)[1]
    except TypeError:  # np.unique sorts, and cannot compare text with None or NaN
        raise ValueError("groups must be all text or all numbers, with no missing value") from None


def take_rows(data: ArrayLike, indices: Array) -> Any:
    """Return those rows of an array, a table, a pandas object or a list, in the same type."""
    if hasattr(data, "iloc"):  # pandas' [] would select columns, or rows by their labels
        return data.iloc[indices]
    return data[indices] if hasattr(data, "shape") else [data[i] for i in indices]


# ---- Cross-validating a grid of candidates ----


def predict_held_out(
    fit_and_predict: FitAndPredict, X: Array, y: Array, splits: Iterable[Split]
) -> list[Array]:
    """For each split, fit on its training samples and predict its held-out samples."""
    return [fit_and_predict(X[train], y[train], X[held_out]) for train, held_out in splits]


class Validation(NamedTuple):
    """The result of `cross_validate_grid`."""

    y_true: Array  # the held-out labels, one split after another: (n_held_out,)
    y_pred: Array  # their predictions: (n_candidates, n_held_out)
    errors: Array  # the error rate over all held-out samples: (n_candidates,)
    errors_by_split: Array  # (n_candidates, n_splits)


def cross_validate_grid(
    fit_and_predict: FitAndPredict, X: Array, y: Array, splits: Sequence[Split]
) -> Validation:
    """Return each candidate's predictions for the held-out samples, and its error rates."""
    predictions = predict_held_out(fit_and_predict, X, y, splits)
    labels = [y[held_out] for _, held_out in splits]
    errors_by_split = [
        (y_pred != y_true).mean(axis=1) for y_pred, y_true in zip(predictions, labels)
    ]
    y_true = np.concatenate(labels)
    y_pred = np.hstack(predictions)
    errors = (y_pred != y_true).mean(axis=1)
    return Validation(y_true, y_pred, errors, np.column_stack(errors_by_split))


def fit_and_predict_each(models: Sequence[Classifier], X: Array, y: Array, queries: Array) -> Array:
    """Fit each model on (X, y), and return their predictions: (n_models, n_queries)."""
    return np.array([model.fit(X, y).predict(queries) for model in models])


def differ_only_in(parameter: str, models: Sequence[Classifier]) -> bool:
    """Return whether the models have equal hyperparameters, apart from `parameter`."""
    hyperparameters = [model.get_params() for model in models]
    for values in hyperparameters:
        values[parameter] = None
    return all(values == hyperparameters[0] for values in hyperparameters)


def make_course_split(n_samples: int, test_fraction: float = 0.3, seed: int = 42) -> Split:
    """Shuffle the samples, and hold out the first ceil(test_fraction * n_samples), like main.py."""
    shuffled = np.random.RandomState(seed).permutation(n_samples)
    n_held_out = math.ceil(test_fraction * n_samples)
    return shuffled[n_held_out:], shuffled[:n_held_out]


def standardize(train: Array, test: Array) -> tuple[Array, Array]:
    """Standardise both by the training samples' statistics, so that no test data leaks."""
    scaler = Scaler().fit(train)
    return scaler.transform(train), scaler.transform(test)
