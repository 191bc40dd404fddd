"""CS589, question 5a: backpropagation for one sample, checked against autograd.

The network is f(x) = c + V tanh(b + W x), and its loss is L = -f(x)[y] + log(sum(exp(f(x)))).
Without autograd, the check is against finite differences.
"""

from __future__ import annotations

import os
import sys
from types import ModuleType
from typing import Sequence

import numpy as np

from toolkit.command_line import ArgumentParser, entry_point
from toolkit.errors import InputError, validating
from toolkit.input_files import read_npy
from toolkit.terminal import check_optional_package, print_notice
from utils import Array, ArrayLike, check_features, estimate_gradient, softmax

# These are the values in the course's starter file.
SAMPLE_FILE = "nn_gradient_sample.npy"
SEED = 356
LABEL = 2
M = 5  # hidden units
N_CLASSES = 4


def L(x: ArrayLike, y: ArrayLike, W: ArrayLike, V: ArrayLike, b: ArrayLike, c: ArrayLike) -> float:
    """Return the loss. x, b and c are columns, W is (M, n_features), and V is (n_classes, M)."""
    x, W, V, b, c = check_arrays(x, W, V, b, c)
    y = check_label(y, n_classes=len(c))
    numpy = select_numpy(x, W, V, b, c)
    f = c + numpy.dot(V, numpy.tanh(b + numpy.dot(W, x)))
    # Subtracting m from every logit adds m to -f[y] and -m to the log, so L stays the same.
    f = f - numpy.max(f)  # now exp(f) <= 1, which cannot overflow
    return -f[y, 0] + numpy.log(numpy.sum(numpy.exp(f)))


def partial_derivatives(
    x: ArrayLike, y: ArrayLike, W: ArrayLike, V: ArrayLike, b: ArrayLike, c: ArrayLike
) -> tuple[Array, Array, Array, Array]:
    """Return dLdW, dLdV, dLdb and dLdc, each in its parameter's shape."""
    x, W, V, b, c = check_arrays(x, W, V, b, c)
    y = check_label(y, n_classes=len(c))
    h = np.tanh(b + W @ x)
    g = softmax((c + V @ h).T).T  # the predicted probabilities; softmax works on rows
    e = np.eye(len(c))[:, [y]]  # the true label, one-hot

    # With respect to f, the gradient of log(sum(exp(f))) is g, and that of -f[y] is -e. By the
    # chain rule, the gradient with respect to h is V.T times that, and tanh' is 1 - h^2.
    dLdc = g - e
    dLdV = dLdc @ h.T
    dLdb = (1 - h**2) * (V.T @ dLdc)
    dLdW = dLdb @ x.T
    return dLdW, dLdV, dLdb, dLdc


# ---- The arguments of those two functions ----


def is_autograd_array(value: ArrayLike) -> bool:
    """autograd calls L with one argument in a wrapper, which records each operation on it."""
    return type(value).__module__.startswith("autograd")  # the module that defines its class


def select_numpy(*arrays: Array) -> ModuleType:
    """Return autograd.numpy if an array is wrapped: only its functions record operations."""
    if any(is_autograd_array(array) for array in arrays):
        import autograd.numpy

        return autograd.numpy
    return np


def check_arrays(*arguments: ArrayLike) -> list[Array]:
    """Return x, W, V, b and c as arrays of finite floats, or raise ValueError."""
    arrays = []
    for array in arguments:
        if not is_autograd_array(array):  # a conversion would remove autograd's wrapper
            array = np.asarray(array, np.float64)
            if not np.isfinite(array).all():
                raise ValueError("x or a parameter contains NaN or inf")
        arrays.append(array)
    # With a 1-D x, b + W @ x would broadcast to (M, M): a wrong result, but no error from numpy.
    x, W, V, b, c = arrays
    shapes = [array.shape for array in arrays]
    if shapes != [(x.size, 1), (b.size, x.size), (c.size, b.size), (b.size, 1), (c.size, 1)]:
        raise ValueError(f"x, W, V, b, c must be (d, 1), (M, d), (C, M), (M, 1), (C, 1): {shapes}")
    return arrays


def check_label(y: ArrayLike, n_classes: int) -> int:
    """Return y as an int. It may be an array of one element, like the starter's np.array([2])."""
    labels = np.ravel(y)
    if len(labels) != 1 or labels[0] not in range(n_classes):
        raise ValueError(f"y must be one label from 0 to {n_classes - 1}, not {y}")
    return int(labels[0])


# ---- The gradient check, in the starter's output format ----


def load_sample(directories: Sequence[str], seed: int) -> Array:
    """Return x as a column: from the first directory that has SAMPLE_FILE, or else random."""
    for directory in directories:
        path = os.path.join(directory, SAMPLE_FILE)
        if os.path.exists(path):
            array = read_npy(path)
            with validating(path):  # adds the path to an error's message
                x = check_features(array.reshape(-1, 1))
            if len(x) <= 1000:  # format_gradient reads column 1000 of dLdW
                raise InputError(f"{path} has {len(x)} values; the output needs more than 1000")
            return x
    print_notice(f"{SAMPLE_FILE} not found: using a random sample of 3072 values")
    # Large inputs would saturate tanh. Then 1 - h^2 is 0, and so are most entries of dLdb and dLdW.
    return np.random.RandomState(seed).rand(3072, 1) / 10


def compute_reference_gradients(
    x: Array, y: int, W: Array, V: Array, b: Array, c: Array
) -> tuple[str, list[Array]]:
    """Return the name of an independent method, and its dLdW, dLdV, dLdb and dLdc."""
    if check_optional_package("autograd", "its gradients; finite differences are used instead"):
        import autograd

        # grad(L, i) is the gradient with respect to L's argument i. W is argument 2, and c is 5.
        return "Autograd", [autograd.grad(L, i)(x, y, W, V, b, c) for i in (2, 3, 4, 5)]

    def compute_loss() -> float:
        return L(x, y, W, V, b, c)

    # Each entry p of an array is changed in place, to give (L(p + step) - L(p - step)) / (2 step).
    return "finite differences", [estimate_gradient(compute_loss, array) for array in (W, V, b, c)]


def format_gradient(name: str, gradient: Array) -> str:
    """Return the entries that the starter prints for the parameter "W", "V", "b" or "c"."""
    if name == "W":  # ten entries: (0, 100), (1, 200), ... (4, 500), (0, 600), ... (4, 1000)
        rows = np.arange(10) % M
        columns = np.arange(100, 1001, 100)
        gradient = gradient[rows, columns]
    elif name in ("b", "c"):
        gradient = gradient.T  # as a row
    return np.array2string(gradient, max_line_width=120, precision=6, suppress_small=True)


def format_gradient_check(x: Array, seed: int) -> str:
    """Return the loss at random parameters, and each of its gradients computed in two ways."""
    random = np.random.RandomState(seed)
    W = random.randn(M, len(x))
    b = random.randn(M, 1)
    V = random.randn(N_CLASSES, M)
    c = random.randn(N_CLASSES, 1)
    names = ["W", "V", "b", "c"]
    actual = dict(zip(names, partial_derivatives(x, LABEL, W, V, b, c)))
    method, reference_gradients = compute_reference_gradients(x, LABEL, W, V, b, c)
    reference = dict(zip(names, reference_gradients))

    lines = [f"Loss = {L(x, LABEL, W, V, b, c):.4f}"]
    for name in ["c", "V", "b", "W"]:  # the handout's order
        lines += [f"dLd{name}, {method}", format_gradient(name, reference[name])]
        lines += [f"dLd{name}, partial derivative", format_gradient(name, actual[name])]
    max_difference = max(np.abs(actual[name] - reference[name]).max() for name in names)
    lines.append(f"Maximum absolute difference = {max_difference:.1e}")
    return "\n".join(lines)


@entry_point  # turns bad input into one line on stderr
def main(argv: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(__doc__)
    parser.add_seed_argument("the weights", SEED)
    args = parser.parse_args(argv)
    script_directory = os.path.dirname(os.path.abspath(__file__))
    x = load_sample([os.curdir, script_directory], args.seed)
    print(format_gradient_check(x, args.seed))


if __name__ == "__main__":
    sys.exit(main())
