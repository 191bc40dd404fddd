"""The functions and classes that the models share.

1. B551's functions: distances, activations, the cross-entropy and one-hot encoding.
2. INF552's helpers and optimizers.
3. What no handout asks for: a scaler, gradient checks, input validation and base classes.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import math
import numbers
from typing import Any, Callable, Iterable, Iterator, Sequence, TypeVar, cast

import numpy as np

try:  # optional: the repository's error type, and what scikit-learn's tools ask of a model
    from toolkit.errors import InputError
    from toolkit.scikit_learn import ScikitLearnHooks
except ImportError:
    ScikitLearnHooks = object  # type: ignore[assignment,misc]  # a base class that adds nothing

    class InputError(ValueError):  # type: ignore[no-redef]
        """A value or an option that the user must correct. A script prints it as one line."""


# These names serve the type annotations only.
Array = np.ndarray
ArrayLike = Any  # an array, a list or a pandas object
Function = Callable[..., Any]
Method = TypeVar("Method", bound=Function)  # (f: Method) -> Method: returns the same signature
Model = TypeVar("Model", bound="Estimator")  # (self: Model) -> Model: returns the same subclass


# ---- Distances: between two vectors, or between each row of a matrix and a vector ----


def euclidean_distance(x1: ArrayLike, x2: ArrayLike) -> Any:
    """Return sqrt(sum((x1 - x2)^2))."""
    difference = _subtract_vectors(x1, x2)
    with np.errstate(over="ignore", under="ignore"):  # no warning: both are corrected below
        distance = np.sqrt((difference**2).sum(axis=-1))
    return _recompute_extreme_distances(distance, difference)


def manhattan_distance(x1: ArrayLike, x2: ArrayLike) -> Any:
    """Return sum(|x1 - x2|)."""
    return np.abs(_subtract_vectors(x1, x2)).sum(axis=-1)


# A function can have attributes. This one tells `vectorize` that x1 may be a matrix.
euclidean_distance.accepts_matrix = True  # type: ignore[attr-defined]
manhattan_distance.accepts_matrix = True  # type: ignore[attr-defined]


def _subtract_vectors(x1: ArrayLike, x2: ArrayLike) -> Array:
    """Return x1 - x2 in float64. uint8 pixels would wrap around: 0 - 16 would be 240."""
    # The memory layout sets the order of a sum, and so its rounding, which can make or break a tie
    # between two distances. So always use the row-major layout.
    a = np.ascontiguousarray(x1, np.float64)
    b = np.ascontiguousarray(x2, np.float64)
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"the vectors differ in length: {a.shape[-1]} and {b.shape[-1]}")
    return a - b


def _recompute_extreme_distances(distance: Any, difference: Array) -> Any:
    """Floats range from about 1e-308 to 1e308, so a square beyond that underflows or overflows."""
    is_extreme = (distance < 1e-140) | (distance > 1e140)  # within 14 digits of 1e-154 or 1e154
    if not is_extreme.any():
        return distance
    # hypot(a, b) is sqrt(a^2 + b^2) without forming squares. `reduce` folds a vector, from 0.
    if difference.ndim == 1:
        return np.hypot.reduce(difference, initial=0)
    distance[is_extreme] = np.hypot.reduce(difference[is_extreme], axis=-1, initial=0)
    return distance


# ---- Activations: f(x), or with derivative=True the derivative f'(x) ----

ACTIVATIONS = ("identity", "sigmoid", "tanh", "relu")  # the choices for a hidden layer


def identity(x: ArrayLike, derivative: bool = False) -> Array:
    """Return x, or its derivative, 1."""
    x = _to_floats(x)
    return np.ones_like(x) if derivative else x.copy()


@np.errstate(over="ignore")  # exp(1000) overflows to inf, and 1 / inf is the correct limit, 0
def sigmoid(x: ArrayLike, derivative: bool = False) -> Array:
    """Return s = 1 / (1 + exp(-x)), or its derivative, s (1 - s)."""
    s = 1 / (1 + np.exp(-_to_floats(x)))
    return s * (1 - s) if derivative else s


def tanh(x: ArrayLike, derivative: bool = False) -> Array:
    """Return t = tanh(x), or its derivative, 1 - t^2."""
    t = np.tanh(_to_floats(x))
    return 1 - t * t if derivative else t


def relu(x: ArrayLike, derivative: bool = False) -> Array:
    """Return max(x, 0), or its derivative: 1 where x > 0, and 0 elsewhere."""
    x = _to_floats(x)
    return (x > 0).astype(x.dtype) if derivative else np.maximum(x, np.zeros_like(x))


def softmax(x: ArrayLike, derivative: bool = False) -> Array:
    """Return p = exp(x) / sum(exp(x)) for each row, or the Jacobian's diagonal, p (1 - p)."""
    # In column-major layout, the max and the sum are a few long loops, not a short one per row.
    x = np.asfortranarray(_to_floats(x))
    e = np.exp(x - x.max(axis=-1, keepdims=True))  # the shift cancels in p, and prevents overflow
    p = e / e.sum(axis=-1, keepdims=True)
    return p * (1 - p) if derivative else p


def _to_floats(x: ArrayLike) -> Array:
    """Return x as a float64 array, unless it is float32, in which the networks train."""
    x = np.asarray(x)
    return x if x.dtype == np.float32 else x.astype(np.float64, copy=False)


# ---- The loss, one-hot encoding and weight initialisation ----


def cross_entropy(y: ArrayLike, p: ArrayLike) -> float:
    """Return the mean over rows of -sum(y log p), for one-hot y and probabilities p.

    A single vector is one row. For a list of binary labels, use `log_loss`.
    """
    y, p = np.atleast_2d(np.asarray(y, np.float64), np.asarray(p, np.float64))
    if y.shape != p.shape or y.size == 0:
        raise ValueError(f"y and p must have one non-empty shape, not {y.shape} and {p.shape}")
    log_p = np.log(np.maximum(p, 1e-38))  # log(0) is -inf, as when float32 underflows at 1e-38
    return -float((y * log_p).sum()) / len(y)


def one_hot_encoding(y: ArrayLike) -> Array:
    """Return a row per label and a column per class, with a 1 where they match.

    Numbers are ordered by value. Text is ordered by first appearance, as in the handout's example:

    >>> one_hot_encoding(["dog", "cat", "cat"]).tolist()
    [[1.0, 0.0], [0.0, 1.0], [0.0, 1.0]]
    """
    labels = check_labels(y)
    classes, first_indices = np.unique(labels, return_index=True)
    if _is_text(labels):
        classes = labels[np.sort(first_indices)]
    return (labels[:, None] == classes).astype(np.float64)  # every label against every class


def initialize_layer(
    n_inputs: int, n_units: int, random: np.random.RandomState
) -> tuple[Array, Array]:
    """Return Xavier-initialised weights, (n_inputs, n_units), and biases, (1, n_units).

    A variance of 1 / n_inputs would preserve the variance of the forward pass, and 1 / n_units that
    of the backward pass. Glorot and Bengio (2010) compromise on 2 / (n_inputs + n_units).
    """
    bound = math.sqrt(6 / (n_inputs + n_units))  # the uniform variance is bound^2 / 3
    weights = random.uniform(-bound, bound, (n_inputs, n_units))
    biases = random.uniform(-bound, bound, (1, n_units))
    return weights, biases


# ---- INF552's helpers ----


def inplace_relu_derivative(Z: Array, delta: Array) -> None:
    """Multiply delta, in place, by relu's derivative. Z is relu's output."""
    delta[np.asarray(Z) == 0] = 0


def log_loss(y_true: ArrayLike, y_prob: ArrayLike) -> float:
    """Return the cross-entropy, where a single column p stands for the two columns [1 - p, p]."""
    return cross_entropy(_expand_binary_column(y_true), _expand_binary_column(y_prob))


def _expand_binary_column(values: ArrayLike) -> Array:
    p = np.asarray(values)
    if p.ndim == 2 and p.shape[1] > 1:
        return p
    p = p.astype(np.float64)
    if (p < 0).any() or (p > 1).any():
        raise ValueError("log_loss takes labels of 0 and 1, and probabilities between them")
    return np.column_stack([1 - p, p])


def label_binarize(y: ArrayLike, classes: ArrayLike) -> Array:
    """Return y one-hot, with columns in the order of sorted `classes`: (n_samples, n_classes)."""
    labels = check_labels(y)
    sorted_classes = np.unique(check_labels(classes))
    _check_comparable(labels, sorted_classes)
    matches = labels[:, None] == sorted_classes
    unknown = labels[~matches.any(axis=1)]
    if len(unknown):
        raise ValueError(f"label {unknown[0]} is not among the classes")
    return matches.astype(np.float64)


def accuracy_score(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return the fraction of the labels that are equal."""
    y_true = check_labels(y_true)
    y_pred = check_labels(y_pred)
    if len(y_true) != len(y_pred):
        raise ValueError(f"there are {len(y_true)} true labels, but {len(y_pred)} predictions")
    _check_comparable(y_true, y_pred)
    return np.count_nonzero(y_true == y_pred) / len(y_true)


def gen_batches(n: int, batch_size: int, min_batch_size: int = 0) -> Iterator[slice]:
    """Yield slices that cover range(n). A remainder below the minimum joins the last batch."""
    batch_size = check_positive_int("batch_size", batch_size)
    start = 0
    while start < n:
        end = start + batch_size
        if end > n or n - end < min_batch_size:
            end = n
        yield slice(start, end)
        start = end


# ---- Optimizers: `update_params(grads)` changes the arrays in `params` in place ----


class SGDOptimizer:
    """Gradient descent with momentum: velocity = momentum * velocity - learning_rate * gradient.

    With a momentum of 0, an update is just `param -= learning_rate * grad`.
    """

    def __init__(
        self,
        params: Sequence[Array],
        learning_rate_init: float = 0.1,
        momentum: float = 0.9,
        nesterov: bool = True,
    ) -> None:
        self.params = params
        self.learning_rate = learning_rate_init
        self.momentum = momentum
        self.nesterov = nesterov
        self.velocities = [np.zeros_like(param) for param in params]

    def update_params(self, grads: Sequence[ArrayLike]) -> None:
        for param, velocity, grad in zip(self.params, self.velocities, grads):
            gradient_step = np.multiply(grad, -self.learning_rate)
            velocity *= self.momentum
            velocity += gradient_step
            if self.nesterov:  # look ahead: use the next velocity, assuming the same gradient
                param += self.momentum * velocity + gradient_step
            else:
                param += velocity


class AdamOptimizer:
    """Adam (Kingma and Ba, 2015): a step is the mean gradient over its root mean square."""

    def __init__(
        self,
        params: Sequence[Array],
        learning_rate_init: float = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-8,
    ) -> None:
        self.params = params
        self.learning_rate = learning_rate_init
        self.beta_1 = beta_1
        self.beta_2 = beta_2
        self.epsilon = epsilon
        self.t = 0  # the number of updates so far
        self.m: Any = 0.0  # the first moment: a moving average of the gradient
        self.v: Any = 0.0  # the second moment: a moving average of its square

    def update_params(self, grads: Sequence[ArrayLike]) -> None:
        grad = np.concatenate(grads, axis=None)  # all the entries, flattened into one vector
        self.m = self.beta_1 * self.m + (1 - self.beta_1) * grad
        self.v = self.beta_2 * self.v + (1 - self.beta_2) * grad * grad
        # Both averages start at 0, so after t updates they are too small by a factor of
        # 1 - beta^t. The bias correction divides that out of m, and out of v under its root.
        self.t += 1
        correction = math.sqrt(1 - self.beta_2**self.t) / (1 - self.beta_1**self.t)
        step = self.learning_rate * correction * self.m / (np.sqrt(self.v) + self.epsilon)
        for param in self.params:  # each array takes its own slice of the flat vector
            param -= step[: param.size].reshape(param.shape)
            step = step[param.size :]


# ---- Standardisation, so that no feature's weight depends on its unit ----

EPSILON = 10 * np.finfo(float).eps  # the relative error of ten operations: 0.1 + 0.2 is not 0.3


class Scaler:
    """Standardise each feature: subtract its mean, and divide by its standard deviation.

    A single 99999 among ages would inflate both, and map all the real ages to nearly one value.
    So a feature with outliers uses its median and robust scale instead, and its tails are
    compressed. Unlike clipping, that keeps the order of the outliers, which may carry a signal.

    Fitted attributes:
        center_, scale_: what is subtracted and divided by, (n_features,). A constant's is inf.
        outlier_columns_: the indices of the features with outliers.

    >>> X = np.array([[20], [30], [40], [50], [99999]])
    >>> Scaler().fit(X).transform(X).round(1).ravel().tolist()
    [-0.9, -0.5, 0.0, 0.5, 9.2]
    """

    def fit(self, X: Array) -> Scaler:
        self.center_, self.scale_ = compute_mean_and_std(X)
        self.outlier_columns_ = []
        for column in np.flatnonzero(np.isfinite(self.scale_)).tolist():  # unless it is constant
            median, robust_scale = compute_median_and_robust_scale(X[:, column])
            # A normal distribution's robust scale is 1.6 standard deviations, and it has almost no
            # value beyond 3 robust scales. Outliers lie beyond that, and inflate the std.
            is_inflated = self.scale_[column] > robust_scale > 0
            if is_inflated and np.abs(X[:, column].astype(float) - median).max() > 3 * robust_scale:
                self.outlier_columns_.append(column)
                self.center_[column], self.scale_[column] = median, robust_scale
        return self

    @np.errstate(over="ignore")  # an inf is reported later, by the model
    def transform(self, X: Array) -> Array:
        """Return the scaled X, as float64."""
        Z = X - self.center_
        Z /= self.scale_
        Z[:, self.outlier_columns_] = compress_tails(Z[:, self.outlier_columns_])
        return Z

    def compress(self, X: Array) -> Array:
        """Return a float64 copy of X with its outliers compressed, but in the original units."""
        columns = self.outlier_columns_
        compressed = X.astype(np.float64)
        if columns:
            Z = self.transform(X)[:, columns]
            compressed[:, columns] = Z * self.scale_[columns] + self.center_[columns]
        return compressed


def compress_tails(z: Array) -> Array:
    """Return an increasing function of z that is about z for |z| < 1, and grows slowly beyond."""
    z = np.arcsinh(z)  # grows like log |z|: 100 becomes 5.3, and 10,000 becomes 9.9
    # A missing-value code like 1e30 would still be 70, and saturate every unit of a network. So
    # the excess over 10 is compressed once more, which gives 15.
    bounded = np.clip(z, -10, 10)
    return bounded + np.arcsinh(z - bounded)


def compute_median_and_robust_scale(values: Array) -> tuple[float, float]:
    """Return the median of the distinct values, and the 90th percentile of their distances from it.

    So up to 10% of the distinct values may be outliers. Neither statistic is interpolated.
    Duplicates count once, so a missing-value code like -9999 is one outlier, even in most rows.
    For -9999, 1, 2, 3, 4 the median is 2, the distances are 1, 1, 2, 10001, and the scale is 2.
    """
    distinct = np.unique(values.astype(np.float64))  # sorted
    median = float(distinct[len(distinct) // 2])
    distances = np.abs(distinct - median)
    distances = np.sort(distances[distances > EPSILON * abs(median)])  # without those that equal it
    robust_scale = distances[int(0.9 * (len(distances) - 1))] if len(distances) else 0.0
    return median, robust_scale


@np.errstate(over="ignore")  # an overflow is reported below
def compute_mean_and_std(X: Array) -> tuple[Array, Array]:
    """Return X.mean(axis=0) and X.std(axis=0), except that a constant column's std is inf.

    (x - mean) / inf is 0 for any x, so a model ignores that column, in training and in prediction.
    """
    X = X.astype(np.float64, order="F")  # a copy; column-major, as each column is summed
    minimum = X.min(axis=0)
    maximum = X.max(axis=0)
    is_constant = maximum - minimum <= EPSILON * np.abs(maximum)
    value_range = np.where(is_constant, 1, maximum - minimum)
    if np.isinf(value_range).any():
        raise InputError(f"column {np.isinf(value_range).argmax()} of X is too large to scale")
    X -= minimum
    X /= value_range  # each column now runs from 0 to 1, so no square can overflow
    mean = X.mean(axis=0)
    X -= mean
    X **= 2
    std = np.sqrt(X.mean(axis=0))
    return minimum + value_range * mean, np.where(is_constant, np.inf, value_range * std)


# ---- Checks of training. If you edit a function but not its derivative, `fit` names it ----


def estimate_gradient(function: Callable[[], Any], values: Array, step: float = 1e-6) -> Array:
    """Return the gradient of function() with respect to `values`, by central finite differences."""
    gradient = np.empty(values.shape)
    for index, value in np.ndenumerate(values):
        values[index] = value + step  # in place: `function` reads this same array
        above = function()
        values[index] = value - step
        below = function()
        values[index] = value
        gradient[index] = (above - below) / (2 * step)
    return gradient


def check_derivative(function: Callable[[], Any], values: Array, actual: Any, message: str) -> None:
    """Raise ValueError(message), unless `actual` is the gradient of function() at `values`."""
    expected = estimate_gradient(function, values, step=1e-3)  # large, for a float32 function
    # The estimate's error is about step^2, or 1e-7 / step in float32. A wrong formula's is near 1.
    tolerance = 1e-3 * np.abs(expected).max() + 1e-4
    if not (np.abs(actual - expected) <= tolerance).all():
        raise ValueError(message)


def check_activation(f: Function) -> None:
    """Check f(x, derivative=True) at four arbitrary points, on both sides of 0."""
    x = np.array([[-2.3, -0.4], [0.3, 1.7]])
    name = getattr(f, "__name__", "the activation")
    message = f"{name}(x, derivative=True) is not the derivative of {name}(x): edit it too"
    check_derivative(lambda: np.sum(f(x)), x, f(x, derivative=True), message)


def check_output_delta(delta: Function, loss: Function, activation: Function) -> None:
    """Check delta(y, p), the loss's gradient with respect to the logits, on arbitrary logits."""
    logits = np.array([[0.3, -0.8, 1.1], [1.4, 0.2, -0.5]])
    y = np.array([[1.0, 0, 0], [0, 1, 0]])
    message = "output_delta is not the derivative of this loss and output activation: edit it too"
    actual = delta(y, activation(logits))
    check_derivative(lambda: loss(y, activation(logits)), logits, actual, message)


def check_not_diverged(first_loss: float, last_loss: float, learning_rate: float) -> None:
    """With too high a learning rate, every step overshoots more, and the loss keeps growing.

    Noise may raise the loss a little. So it must have doubled, plus 1 in case it began near 0.
    """
    if math.isnan(last_loss) or last_loss > first_loss + abs(first_loss) + 1:
        raise InputError(
            f"training diverged (the loss went from {first_loss:.3g} to {last_loss:.3g}): "
            f"try a learning_rate below {learning_rate:g}"
        )


def check_no_overflow(probabilities: Array) -> Array:
    """Return a network's probabilities, unless some are NaN, as after inf - inf in softmax."""
    is_invalid = np.isnan(probabilities).any(axis=1)
    if is_invalid.any():
        row = is_invalid.argmax()  # the first True
        raise InputError(
            f"row {row} of X is so far from the training data that its logits overflow"
        )
    return probabilities


def vectorize(function: Function, n_features: int, n_arguments: int = 1) -> Function:
    """Return a version of `function` whose first of `n_arguments` vectors may be a matrix of rows.

    It calls `function` once per row, which is slow. A function marked `accepts_matrix` gets the
    whole matrix instead, unless a test on random rows shows that an edit has made the mark wrong.
    """

    def call_per_row(rows: Array, *args: Array) -> Array:
        return np.apply_along_axis(lambda row: float(function(row, *args)), -1, rows)

    if getattr(function, "accepts_matrix", False):
        random = np.random.RandomState(0)
        rows = random.randint(1, 100, (7, n_features)).astype(float)  # valid as class counts too
        other_arguments = random.rand(n_arguments - 1, n_features)
        with contextlib.suppress(Exception):  # a formula for a single row may fail on a matrix
            expected = call_per_row(rows, *other_arguments)
            if np.array_equal(function(rows, *other_arguments), expected):
                return function
    return call_per_row


# ---- Validation of data: return it in a standard form, or raise an error that names the cause ----


def check_features(X: ArrayLike, n_features: int | None = None) -> Array:
    """Return X as a finite array of (n_samples, n_features)."""
    original = X = _convert_to_array(X, "X")
    # Numeric types of up to 4 bytes, like uint8, stay: float64 would need far more memory.
    if not (np.issubdtype(X.dtype, np.number) and X.itemsize <= 4):
        try:
            X = X.astype(np.float64, copy=False)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"X must hold real numbers that fit in a float: {error}") from None
    if X.size == 0:
        raise ValueError(f"X is empty: it has no rows or no features (shape {X.shape})")
    if X.ndim != 2:
        raise ValueError(f"X must be 2-D, (n_samples, n_features), but has shape {X.shape}")
    if n_features is not None and X.shape[1] != n_features:
        raise ValueError(f"X has {X.shape[1]} features, but the model was fitted on {n_features}")
    if not np.isfinite(X).all():
        row, column = np.argwhere(~np.isfinite(X))[0]
        raise InputError(f"X holds NaN or inf: X[{row}, {column}] is {X[row, column]}")
    if original.dtype in (np.int64, np.uint64) and np.abs(X).max() >= 2**53:
        _check_no_integers_collide(original, X)
    return X


def _check_no_integers_collide(integers: Array, floats: Array) -> None:
    """A float64 has 53 significant bits, so 2^53 and 2^53 + 1 become the same float."""
    for column in range(integers.shape[1]):
        if len(np.unique(floats[:, column])) < len(np.unique(integers[:, column])):
            raise InputError(
                f"column {column} of X holds integers beyond 2^53 that a float cannot distinguish: "
                "subtract the smallest from all of them"
            )


def _convert_to_array(values: ArrayLike, name: str) -> Array:
    """Return np.asarray(values), but reject what numpy would silently turn into wrong numbers."""
    if hasattr(values, "toarray"):  # a method of scipy's sparse matrices
        raise ValueError(f"{name} is a sparse matrix: pass {name}.toarray()")
    if np.ma.is_masked(values):  # np.asarray would drop the mask of missing values
        raise ValueError(f"{name} has masked cells: impute them, or drop their rows")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of one length: {error}") from None
    # The cells of an array share one type, unless it is `object`: then each has its own.
    types = {type(cell) for cell in array.flat} if array.dtype == object else {array.dtype.type}
    if types & {np.datetime64, np.timedelta64}:
        raise ValueError(f"{name} holds dates, durations or NaT: convert them to real numbers")
    if types & {complex, np.complex64, np.complex128, np.clongdouble}:
        raise ValueError(f"{name} holds complex numbers, but must hold real numbers")
    return array


def check_labels(y: ArrayLike, n_samples: int | None = None) -> Array:
    """Return y as a 1-D array of class labels, which are all text or all integer-valued."""
    labels = _convert_to_array(y, "y")
    if labels.ndim == 2 and labels.shape[1] == 1:  # a column
        labels = labels[:, 0]
    if labels.ndim != 1 or labels.size == 0:
        raise ValueError(f"y must hold one label per row, but has shape {labels.shape}")
    if n_samples is not None and len(labels) != n_samples:
        raise ValueError(f"X has {n_samples} rows, but y has {len(labels)} labels")
    # An `object` array may hold anything, and numpy silently turns the list [1, "a"] into text.
    if labels.dtype == object or (_is_text(labels) and not isinstance(y, np.ndarray)):
        _check_uniform_type(np.asarray(y, dtype=object))
    if not _is_text(labels) and not np.issubdtype(labels.dtype, np.integer):
        with np.errstate(invalid="ignore"):  # inf % 1 is NaN, and needs no warning
            non_integers = np.flatnonzero(labels % 1 != 0)
        if len(non_integers):
            row = non_integers[0]
            cause = "is continuous" if math.isfinite(labels[row]) else "holds NaN or inf"
            raise InputError(f"y {cause} (y[{row}] is {labels[row]}): use text or integers")
    return labels


def _check_uniform_type(labels: Array) -> None:
    types = {type(label) for label in labels.flat}
    is_all_text = all(issubclass(label_type, (str, bytes)) for label_type in types)
    is_all_numbers = all(issubclass(label_type, (numbers.Real, np.bool_)) for label_type in types)
    if not (is_all_text or is_all_numbers):
        names = ", ".join(sorted(label_type.__name__ for label_type in types))
        raise ValueError(f"y must be all text or all numbers, none missing or NaN; it has {names}")


def _is_text(labels: Array) -> bool:
    return isinstance(labels[0], (str, bytes))


def _check_comparable(first: Array, second: Array) -> None:
    if _is_text(first) != _is_text(second):
        raise ValueError(f"cannot compare text labels with numbers ({first[0]!r}, {second[0]!r})")


# ---- Validation of hyperparameters. A check takes a name, for its message, and the value ----


def check_int(name: str, value: Any, minimum: int) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)) or value < minimum:
        raise InputError(f"{name} must be an integer of at least {minimum}, not {value!r}")
    return int(value)


def check_positive_int(name: str, value: Any) -> int:
    return check_int(name, value, minimum=1)


def check_non_negative_int(name: str, value: Any) -> int:
    return check_int(name, value, minimum=0)


def check_seed(name: str, value: Any) -> int:
    if check_non_negative_int(name, value) >= 2**32:  # numpy's limit
        raise InputError(f"{name} must be below 2^32, not {value!r}")
    return int(value)


def check_positive_float(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a positive number, not {value!r}")
    return float(value)


def check_fraction(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}")
    return float(value)


def check_bool(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def check_choice(options: Sequence[str]) -> Function:
    """Return a check, like those above, that accepts only these strings."""

    def check(name: str, value: Any) -> str:
        if not (isinstance(value, str) and value in options):
            raise InputError(f"{name} must be {' or '.join(options)}, not {value!r}")
        return value

    return check


def check_name_or_function(options: Iterable[str]) -> Function:
    """Return a check, like those above, that accepts one of these strings or any function."""

    def check(name: str, value: Any) -> Any:
        if callable(value) or (isinstance(value, str) and value in options):
            return value
        raise InputError(f"{name} must be {', '.join(options)} or a function, not {value!r}")

    return check


def get_activation(name: str, value: Any) -> Function:
    """Return the function relu of this file for "relu", and so on. A function stays as it is."""
    value = check_name_or_function(ACTIVATIONS)(name, value)
    return value if callable(value) else globals()[value]  # this file's variables, by name


def allow_none(check: Function) -> Function:
    """Return a check that also accepts None."""
    return lambda name, value: None if value is None else check(name, value)


# ---- The base classes of all models ----


def rollback_on_error(method: Method) -> Method:
    """A decorator: if `method` fails or is interrupted, restore the model's attributes."""

    @functools.wraps(method)  # keeps the method's name and docstring
    def run_with_rollback(model: Estimator, *args: Any, **kwargs: Any) -> Any:
        attributes = dict(model.__dict__)  # a shallow copy: `fit` assigns new arrays
        try:
            return method(model, *args, **kwargs)
        except BaseException:  # any error, or Ctrl-C
            model.__dict__ = attributes
            raise

    return cast(Method, run_with_rollback)  # `cast` only informs the type checker


class Estimator(ScikitLearnHooks):
    """Validation, `get_params` and `repr`, for any class with a `fit` method.

    A subclass stores each constructor parameter under its own name. Its dictionary `_checks` has
    the check that an attribute must pass whenever it is assigned, in the constructor or later. So
    `model.n_neighbors = 0` raises a ValueError.

    Fitted attributes:
        n_features_in_: the number of features.
        feature_names_in_: their names, (n_features,), if X was a pandas DataFrame.
    """

    _checks: dict[str, Function] = {}
    _extra_parameters: tuple[str, ...] = ()  # hyperparameters that the constructor does not take

    def __setattr__(self, name: str, value: Any) -> None:
        """Python calls this for every `model.name = value`."""
        if name in self._checks:
            value = self._checks[name](name, value)
        super().__setattr__(name, value)

    def fit(self: Model, X: ArrayLike, y: ArrayLike) -> Model:
        raise NotImplementedError

    def _check_training_features(self, X: ArrayLike) -> Array:
        """Return X as a validated array, and set the fitted attributes above."""
        self._set_feature_names(_get_column_names(X))
        X = check_features(X)
        self.n_features_in_ = X.shape[1]
        return X

    def _set_feature_names(self, names: list[Any]) -> None:
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)  # as in scikit-learn
        elif hasattr(self, "feature_names_in_"):  # from an earlier fit
            del self.feature_names_in_

    def _check_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise ValueError(f"this {type(self).__name__} is not fitted: call fit(X, y) first")

    def _check_queries(self, X: ArrayLike) -> Array:
        """Validate X for prediction. A DataFrame's columns are put in the order of training."""
        self._check_fitted()
        actual = _get_column_names(X)
        expected = list(getattr(self, "feature_names_in_", []))
        if actual and expected and actual != expected:
            for name in expected + actual:
                if actual.count(name) != 1 or expected.count(name) != 1:
                    raise ValueError(
                        f"X has {actual.count(name)} columns named {name!r}, and the training "
                        f"table had {expected.count(name)}; matching by name needs one in each"
                    )
            X = X[expected]
        return check_features(X, self.n_features_in_)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's parameters, and any extra one that was changed, by name.

        scikit-learn passes `deep`, which matters only for models that contain other models.
        """
        params = {name: getattr(self, name) for name in self._get_parameter_names()}
        for name, value in params.items():
            if callable(value) and value in (identity, sigmoid, tanh, relu):
                params[name] = value.__name__  # "relu", as the constructor takes it
        for name in self._extra_parameters:
            if getattr(self, name) != getattr(type(self), name):  # the class holds the default
                params[name] = getattr(self, name)
        return params

    @rollback_on_error
    def set_params(self: Model, **params: Any) -> Model:
        """Change hyperparameters, as in model.set_params(n_neighbors=3)."""
        valid_names = [*self._get_parameter_names(), *self._extra_parameters]
        for name, value in params.items():
            if name not in valid_names:
                raise ValueError(f"there is no parameter {name!r}, only {', '.join(valid_names)}")
            setattr(self, name, value)
        return self

    def _get_parameter_names(self) -> list[str]:
        """Return the names of the constructor's parameters, without `self`."""
        return list(inspect.signature(type(self)).parameters)

    def __repr__(self) -> str:
        """Return the code that creates such a model, like DecisionTree(max_depth=3, ...)."""
        arguments = {name: f"{name}={value!r}" for name, value in self.get_params().items()}
        in_constructor = ", ".join(arguments[name] for name in self._get_parameter_names())
        extra = ", ".join(arguments[name] for name in self._extra_parameters if name in arguments)
        constructor_call = f"{type(self).__name__}({in_constructor})"
        return f"{constructor_call}.set_params({extra})" if extra else constructor_call


class Classifier(Estimator):
    """An estimator that predicts labels. `fit` also sets classes_, the sorted labels."""

    _estimator_type = "classifier"  # read by scikit-learn

    def predict(self: Any, X: ArrayLike) -> Array:  # Any: only subclasses define predict_proba
        """Return the most probable label for each row of X, if the model has `predict_proba`."""
        class_indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[class_indices]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike = None) -> float:
        """Return the accuracy on X and its labels y."""
        if sample_weight is not None:  # scikit-learn's Pipeline passes None
            raise ValueError("sample_weight is not supported: every sample has the same weight")
        return accuracy_score(y, self.predict(X))

    def _check_training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """Validate X and y, and set classes_ and the other fitted attributes of an `Estimator`.

        Returns X as an array, and each label's index in `classes_`. The labels dog, cat, dog give
        the `classes_` cat, dog, and the indices 1, 0, 1.
        """
        X = self._check_training_features(X)
        labels = check_labels(y, len(X))
        self.classes_: Array = np.unique(labels)
        return X, self.classes_.searchsorted(labels)  # binary search for each label


def _get_column_names(X: ArrayLike) -> list[Any]:
    """Return a DataFrame's column names. An array has none, and pandas' 0, 1, 2 do not count."""
    names = list(getattr(X, "columns", []))
    return names if any(isinstance(name, str) for name in names) else []
