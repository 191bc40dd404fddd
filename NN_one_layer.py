"""CS589, question 5b: networks with one hidden layer of M = 5, 40 and 70 units.

Prints each one's validation error on an 80/20 split and its time on the full training set, plots
the training losses, and writes the best one's test predictions as nn.csv. The gradients come from
backpropagation, as in question 5a; with --autograd, from autograd, as the handout asks.
"""

from __future__ import annotations

import functools
import sys
import time
from types import ModuleType
from typing import Callable, Mapping, Sequence, Union

import numpy as np

import utils
from courses.cs589 import result_files
from courses.cs589.results import ExperimentResult
from model_selection import cross_validate_grid, stratified_folds
from NeuralNetwork import NeuralNetwork
from tabular.dataset import Dataset
from toolkit.blocks import print_blocks
from toolkit.command_line import ArgumentParser, entry_point
from toolkit.terminal import check_optional_package, print_progress
from utils import Array, ArrayLike, Classifier, InputError

try:  # optional: this loader reads CSV files as well as the handout's images
    from courses.cs589 import table_options as data_loader
except ImportError:
    from courses.cs589 import images as data_loader  # type: ignore[no-redef]

HIDDEN_SIZES = (5, 40, 70)
N_EPOCHS = 1000
LEARNING_RATE = 0.0001
MOMENTUM = 0.1  # as in the course's starter file: the new gradient's weight in the moving average
PENALTY = 10  # L2 regularisation: the objective is the summed loss + PENALTY * sum(parameters^2)

# The next functions treat all samples at once, each as a column:
#   x            the inputs, (n_features, n_samples)
#   e            the labels, one-hot, (n_classes, n_samples)
#   parameters   [W, b, V, c]
#   numpy        numpy itself; or autograd.numpy, which records operations to differentiate them


def forward(parameters: Sequence[Array], x: Array, numpy: ModuleType = np) -> tuple[Array, Array]:
    """Return the hidden activations h, (M, n_samples), and the logits f, (n_classes, n_samples)."""
    W, b, V, c = parameters
    h = numpy.tanh(b + W @ x)
    f = c + V @ h
    return h, f


def compute_loss(f: Array, e: Array, numpy: ModuleType = np) -> float:
    """Return the handout's Equation 1, -f[y] + log(sum(exp(f))), summed over the samples."""
    # Subtracting m from a sample's logits adds m to -f[y] and -m to the log: the loss is the same.
    f = f - numpy.max(f, axis=0)  # now exp(f) <= 1, which cannot overflow
    f_y = numpy.sum(e * f, axis=0)  # e is 1 in row y, and 0 elsewhere
    return numpy.sum(-f_y + numpy.log(numpy.sum(numpy.exp(f), axis=0)))


def backpropagate(parameters: Sequence[Array], x: Array, e: Array) -> tuple[float, list[Array]]:
    """Return the summed loss and its gradient for each parameter, by question 5a's derivatives."""
    W, b, V, c = parameters
    h, f = forward(parameters, x)
    # With respect to f, the gradient of log(sum(exp(f))) is softmax(f), and that of -f[y] is -e.
    dLdc = utils.softmax(f.T).T - e  # a column for each sample; softmax works on rows
    dLdb = (1 - h**2) * (V.T @ dLdc)
    # The gradient of a sum is the sum of the samples' gradients. A matrix product includes it.
    dLdV = dLdc @ h.T
    dLdW = dLdb @ x.T
    gradients = [dLdW, dLdb.sum(axis=1, keepdims=True), dLdV, dLdc.sum(axis=1, keepdims=True)]
    return compute_loss(f, e), gradients


def differentiate_with_autograd(
    parameters: Sequence[Array], x: Array, e: Array
) -> tuple[float, list[Array]]:
    """Return the same as `backpropagate`, by automatic differentiation of the forward pass."""
    import autograd.numpy

    def compute_loss_at(parameters: Sequence[Array]) -> float:
        _, f = forward(parameters, x, autograd.numpy)
        return compute_loss(f, e, autograd.numpy)

    compute_loss_and_gradients = autograd.value_and_grad(compute_loss_at)
    return compute_loss_and_gradients(parameters)


def initialize_parameters(n_features: int, M: int, n_classes: int, seed: int) -> list[Array]:
    """Return [W, b, V, c], drawn from the standard normal distribution, as in the starter."""
    random = np.random.RandomState(seed)
    W = random.randn(M, n_features)
    b = random.randn(M, 1)
    V = random.randn(n_classes, M)
    c = random.randn(n_classes, 1)
    return [W, b, V, c]


def center_and_transpose(X: Array) -> Array:
    """Return a column for each row of X, with pixels of 0 to 1 shifted to -0.5 to 0.5."""
    # The shift is the starter's: centred inputs keep tanh nearer to its linear region. float32 has
    # half the bytes of float64, so the products with x take about half the time.
    return np.subtract(X, 0.5, dtype=np.float32).T


class OneLayerNetwork(Classifier):
    """f(x) = c + V tanh(b + W x), trained by full-batch gradient descent with momentum.

    The hyperparameters at the top of this file assume that the features are from 0 to 1.

    Parameters:
        n_hidden: M, the number of hidden units.
        epochs: the number of gradient steps, each on the whole training set.
        seed: the seed of the initial parameters.
        autograd: whether the gradients come from autograd, in place of `backpropagate`.

    Fitted attributes:
        classes_: the sorted labels, (n_classes,).
        W, b: the hidden layer's weights, (M, n_features), and biases, (M, 1).
        V, c: the output layer's weights, (n_classes, M), and biases, (n_classes, 1).
        loss_history_: the mean training loss before each step, without the penalty, (epochs,).

    >>> X = [[0.0], [1.0]] * 100  # enough samples for the summed loss to outweigh the penalty
    >>> model = OneLayerNetwork(n_hidden=5).fit(X, ["dark", "light"] * 100)
    >>> model.predict([[0.1], [0.9]]).tolist()
    ['dark', 'light']
    >>> model.W.shape, model.V.shape
    ((5, 1), (2, 5))
    """

    _checks = {  # Classifier, in utils.py, runs these whenever such an attribute is assigned
        "n_hidden": utils.check_positive_int,
        "epochs": utils.check_non_negative_int,
        "seed": utils.check_seed,
        "autograd": utils.check_bool,
    }

    def __init__(
        self, n_hidden: int = 40, epochs: int = N_EPOCHS, seed: int = 42, autograd: bool = False
    ) -> None:
        self.n_hidden = n_hidden
        self.epochs = epochs
        self.seed = seed
        self.autograd = autograd

    @utils.rollback_on_error  # restores the attributes if fit raises an exception
    @np.errstate(all="ignore")  # no overflow warnings: check_not_diverged raises an error instead
    def fit(
        self, X: ArrayLike, y: ArrayLike, after_epoch: Callable[[int, int], None] | None = None
    ) -> OneLayerNetwork:
        """Train on X, (n_samples, n_features), and the labels y, (n_samples,).

        `after_epoch(epoch, epochs)` is called after each step, as for a progress bar.
        """
        X, class_indices = self._check_training_data(X, y)  # also sets classes_
        n_samples, n_features = X.shape
        n_classes = len(self.classes_)
        x = center_and_transpose(X)
        e = np.eye(n_classes, dtype=np.float32).take(class_indices, axis=1)  # column y is one-hot
        if self.autograd:
            compute_loss_and_gradients = differentiate_with_autograd
        else:
            check_gradients()
            compute_loss_and_gradients = backpropagate

        parameters = initialize_parameters(n_features, self.n_hidden, n_classes, self.seed)
        parameters = [parameter.astype(np.float32) for parameter in parameters]  # like x
        self.W, self.b, self.V, self.c = parameters  # the same arrays: -= updates them in place
        velocities = [np.zeros_like(parameter) for parameter in parameters]
        self.loss_history_: list[float] = []
        for epoch in range(1, self.epochs + 1):
            loss, gradients = compute_loss_and_gradients(parameters, x, e)
            for i in range(len(parameters)):
                gradient = gradients[i] + 2 * PENALTY * parameters[i]  # d(p^2)/dp = 2 p
                velocities[i] = (1 - MOMENTUM) * velocities[i] + MOMENTUM * gradient
                parameters[i] -= LEARNING_RATE * velocities[i]
            self.loss_history_.append(float(loss) / n_samples)
            if after_epoch:
                after_epoch(epoch, self.epochs)
        if self.epochs > 0:
            utils.check_not_diverged(self.loss_history_[0], self.loss_history_[-1], LEARNING_RATE)
        return self

    @np.errstate(all="ignore")  # no overflow warnings: check_no_overflow raises an error instead
    def predict_proba(self, X: ArrayLike) -> Array:
        """Return softmax(f(x)): (n_samples, n_classes). `predict` takes the most probable class."""
        X = self._check_queries(X)  # X, validated
        _, f = forward([self.W, self.b, self.V, self.c], center_and_transpose(X))
        probabilities = utils.softmax(f.T.astype(np.float64))
        return utils.check_no_overflow(probabilities)


def check_gradients() -> None:
    """Compare `backpropagate` with finite differences, in case a formula above was edited."""
    parameters = initialize_parameters(n_features=3, M=2, n_classes=2, seed=0)
    x = np.random.RandomState(1).randn(3, 2)  # two arbitrary samples
    e = np.eye(2)  # their labels, 0 and 1

    def compute_current_loss() -> float:  # check_derivative perturbs `parameters` in place
        _, f = forward(parameters, x)
        return compute_loss(f, e)

    message = "backpropagate does not match forward and compute_loss: edit it, or use --autograd"
    _, gradients = backpropagate(parameters, x, e)
    for parameter, gradient in zip(parameters, gradients):
        utils.check_derivative(compute_current_loss, parameter, gradient, message)


# ---- The experiment ----

Network = Union[OneLayerNetwork, NeuralNetwork]  # either class, for the type annotations


def make_networks(
    is_image_data: bool, epochs: int | None, seed: int, use_autograd: bool = False
) -> dict[str, Network]:
    """Return an untrained network for each M, under a name like "M = 5"."""
    networks: dict[str, Network] = {}
    for M in HIDDEN_SIZES:
        if is_image_data:
            networks[f"M = {M}"] = OneLayerNetwork(M, epochs or N_EPOCHS, seed, use_autograd)
        else:  # not in the handout: features of any scale need a network that standardises them
            networks[f"M = {M}"] = NeuralNetwork([M], epochs=epochs, seed=seed)
    return networks


def run_experiment(
    family: str, networks: Mapping[str, Network], data: Dataset, seed: int
) -> ExperimentResult:
    """Answer question 5b. `family` names the result: "nn", or "deep" for question 6."""

    def fit_and_predict(X: Array, y: Array, queries: Array) -> Array:
        # `preprocess` leaves images as they are. It encodes a CSV file's categorical features.
        X, queries = data.preprocess(X, queries, standardized=False)
        for name, network in networks.items():
            fit_with_progress_bar(network, X, y, f"{family}, {name}")
        return np.array([network.predict(queries) for network in networks.values()])

    # 1. Validate: each network trains on 80% of the samples, and predicts the other 20%.
    start = time.perf_counter()
    split = stratified_folds(data.y, 5, seed)[0]  # one of five folds is 20%
    validation = cross_validate_grid(fit_and_predict, data.X, data.y, [split])
    seconds = {"validation": time.perf_counter() - start}

    # 2. Choose the network with the lowest validation error.
    best_name = list(networks)[validation.errors.argmin()]

    # 3. Refit on the full training set: all networks, as the handout asks for each time and loss.
    X, test_X = data.preprocess(data.X, data.queries, standardized=False)
    for name, network in networks.items():
        start = time.perf_counter()
        fit_with_progress_bar(network, X, data.y, f"{family}, {name}, full training set")
        seconds[name] = time.perf_counter() - start

    # 4. Predict the test set, if there is one.
    predictions = networks[best_name].predict(test_X) if len(test_X) else None
    return ExperimentResult(family, networks, data, validation, best_name, predictions, seconds)


def fit_with_progress_bar(network: Network, X: Array, y: Array, label: str) -> None:
    """Fit the network, and call print_progress(label, epoch, epochs) after each epoch."""
    network.fit(X, y, after_epoch=functools.partial(print_progress, label))


def check_autograd_installed() -> bool:
    """Return whether autograd is installed. If it is not, print a notice."""
    return check_optional_package("autograd", "its gradients; backpropagation is used instead")


@entry_point  # turns bad input into one line on stderr
def main(argv: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(__doc__)
    data_loader.add_arguments(parser)  # --data, --out, --epochs, --seed, ...
    parser.add_argument("--plot", metavar="FILE", help="default: nn_loss.png, beside nn.csv")
    parser.add_argument("--autograd", action="store_true", help="take the gradients from autograd")
    args = parser.parse_args(argv)
    task = data_loader.load_task(args, with_knn=False)
    if args.autograd and not task.is_image_data:
        raise InputError("--autograd is for the handout's network, which needs values from 0 to 1")
    output_files = result_files.prepare_network_files(args, task)  # fails now if one is unwritable
    use_autograd = args.autograd and check_autograd_installed()

    networks = make_networks(task.is_image_data, args.epochs, args.seed, use_autograd)
    result = run_experiment("nn", networks, task.data, args.seed)
    print_blocks(result.make_section())
    output_files.write([result])


if __name__ == "__main__":
    sys.exit(main())
