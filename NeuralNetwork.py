"""INF552: train a neural network on one table, and predict the labels of another.

The label is the last column of TRAIN. The handout's command is
    python3 NeuralNetwork.py blackbox21_train.csv blackbox21_test.csv blackbox21_predictions.csv
"""

# Read `Network`, the forward and the backward pass, and then `train_epoch`, which has the handout's
# steps. This file needs only numpy and utils.py, and matplotlib to plot the learning curve.

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import math
import os
import re
import sys
from typing import Any, Dict, Iterable, Iterator, List, NamedTuple, Sequence, Tuple

import numpy as np

import utils
from utils import Array, ArrayLike, Classifier, Function, InputError

try:  # optional: categorical features, missing values, built-in data and a PDF report
    from courses import inf552 as extras
except ImportError:
    extras = None  # type: ignore[assignment]

OPTIMIZERS: dict[str, Function] = {"adam": utils.AdamOptimizer, "sgd": utils.SGDOptimizer}
MIN_EPOCHS = 8  # for data on which the network overfits: see `_is_overfitting`
MAX_EPOCHS = 75  # for other data. --curve shows that the blackboxes have converged by then.
# In the hidden layers' forward passes. At 10^9 per second, as on an old server, and with twice as
# many in the backward passes, that is 90 seconds of the handout's five minutes.
MAX_MULTIPLICATIONS = 3 * 10**10  # unless even MIN_EPOCHS need more


class Network:
    """Fully connected layers. Sizes [3, 64, 64, 8] are 3 features, 2 hidden layers, 8 classes."""

    def __init__(
        self,
        sizes: Sequence[int],
        activation: Function,
        random: np.random.RandomState,
        dtype: type = np.float64,
    ) -> None:
        self.activation = activation
        self.weights: list[Array] = []  # for each layer: (n_inputs, n_units)
        self.biases: list[Array] = []  # (1, n_units)
        for n_inputs, n_units in zip(sizes, sizes[1:]):
            W, b = utils.initialize_layer(n_inputs, n_units, random)
            self.weights.append(W.astype(dtype))
            self.biases.append(b.astype(dtype))

    def forward(self, X: Array) -> tuple[list[Array], list[Array]]:
        """Return each layer's inputs and pre-activations, with a row for each row of X."""
        inputs = [X]
        pre_activations = [X @ self.weights[0] + self.biases[0]]
        for W, b in zip(self.weights[1:], self.biases[1:]):
            inputs.append(self.activation(pre_activations[-1]))  # the previous layer's output
            pre_activations.append(inputs[-1] @ W + b)
        return inputs, pre_activations  # the last are the logits, the input of softmax

    def backward(
        self, inputs: list[Array], pre_activations: list[Array], delta: Array
    ) -> list[Array]:
        """Return the loss's gradient with respect to each of the weights, and then the biases.

        `delta` is the gradient with respect to a layer's pre-activations, starting at the last.
        The chain rule propagates it through that layer's weights, and the activation before them.
        """
        weight_gradients: list[Array] = []
        bias_gradients: list[Array] = []
        for layer in reversed(range(len(self.weights))):
            weight_gradients.insert(0, inputs[layer].T @ delta)  # the product sums over the samples
            bias_gradients.insert(0, delta.sum(axis=0))
            if layer > 0:
                delta = delta @ self.weights[layer].T
                delta *= self.activation(pre_activations[layer - 1], derivative=True)
        return weight_gradients + bias_gradients


def output_delta(targets: Array, probabilities: Array) -> Array:
    """Return the gradient of the mean cross-entropy with respect to the logits z.

    A sample's loss is log(sum(exp(z))) - z[label]. The two terms' gradients are softmax(z) and the
    one-hot target.
    """
    return (probabilities - targets) / len(targets)


def train_epoch(
    network: Network,
    optimizer: Any,
    batches: Iterable[tuple[Array, Array]],
    alpha: float,
    output_activation: Function = utils.softmax,
    loss_function: Function = utils.log_loss,
) -> float:
    """Update the network once for each batch of (X, targets), and return the mean loss.

    The updates also minimise the L2 penalty, alpha / 2 times the sum of the squared weights. For
    regression, pass the identity and half the squared error, which have the same `output_delta`.
    """
    total_loss = 0.0
    n_samples = 0
    for X, targets in batches:  # Step 7: repeat for every batch.
        # Step 3: the forward pass.
        inputs, pre_activations = network.forward(X)
        outputs = output_activation(pre_activations[-1])
        # Step 4: the loss.
        total_loss += len(X) * loss_function(targets, outputs)
        n_samples += len(X)
        # Step 5: backpropagation.
        gradients = network.backward(inputs, pre_activations, output_delta(targets, outputs))
        for W, gradient in zip(network.weights, gradients):  # the biases are not penalised
            gradient += alpha * W
        # Step 6: update the weights and biases.
        optimizer.update_params(gradients)
    return total_loss / n_samples


def generate_batches(
    X: Array, y: Array, n_classes: int, batch_size: int, random: np.random.RandomState
) -> Iterator[tuple[Array, Array]]:
    """Step 1: shuffle the samples, and yield them in batches, each with its one-hot targets."""
    one_hot = utils.label_binarize(range(n_classes), range(n_classes)).astype(X.dtype)  # by class
    shuffled = random.permutation(len(X))
    # A very small last batch would give a noisy gradient, so it is merged with the previous one.
    for batch in utils.gen_batches(len(X), batch_size, min_batch_size=batch_size // 2):
        indices = shuffled[batch]
        yield X.take(indices, axis=0), one_hot.take(y[indices], axis=0)


def check_layer_sizes(name: str, sizes: Any) -> Sequence[int]:
    if np.ndim(sizes) != 1 or len(sizes) == 0:
        raise InputError(f"{name} must list the layers' sizes, like (64, 64), not {sizes!r}")
    for size in sizes:
        utils.check_positive_int(f"each size in {name}", size)
    return sizes


class Schedule(NamedTuple):
    """The hyperparameters of one training run."""

    learning_rate: float
    batch_size: int
    epochs: int
    alpha: float  # the strength of the L2 penalty


class NeuralNetwork(Classifier):
    """A multilayer softmax classifier, trained by minibatch gradient descent.

    Parameters:
        hidden: the number of units in each hidden layer.
        activation: 'identity', 'sigmoid', 'tanh', 'relu', or a function like those in utils.py.
        optimizer: 'adam', 'sgd', or a class like those in utils.py.
        learning_rate, batch_size, epochs: None chooses them for the data: see `make_schedule`.
        seed: of the initial weights and the shuffling.
        standardize: whether to standardise the features, with `utils.Scaler`.
        regularize: whether to use an L2 penalty and, if `epochs` is None, to stop after
            MIN_EPOCHS where a validation set shows overfitting.
        anneal: whether the learning rate decays towards 0, by cosine annealing.

    Fitted attributes:
        classes_: the sorted labels, (n_classes,).
        network_: the `Network`, with its weights and biases.
        scaler_: the `utils.Scaler`, or None.
        schedule_: the `Schedule` that was used.
        loss_history_: the mean cross-entropy of each epoch, (epochs,).

    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> NeuralNetwork().fit(X, [0, 1, 1, 0]).predict(X).tolist()
    [0, 1, 1, 0]
    """

    _checks = {  # Classifier, in utils.py, runs these whenever such an attribute is assigned
        "hidden": check_layer_sizes,
        "activation": utils.check_name_or_function(utils.ACTIVATIONS),
        "optimizer": utils.check_name_or_function(OPTIMIZERS),
        "learning_rate": utils.allow_none(utils.check_positive_float),
        "batch_size": utils.allow_none(utils.check_positive_int),
        "epochs": utils.allow_none(utils.check_positive_int),
        "seed": utils.check_seed,
        "standardize": utils.check_bool,
        "regularize": utils.check_bool,
        "anneal": utils.check_bool,
    }

    def __init__(
        self,
        hidden: Sequence[int] = (64, 64),
        activation: str | Function = "tanh",
        optimizer: str | Function = "adam",
        learning_rate: float | None = None,
        batch_size: int | None = None,
        epochs: int | None = None,
        seed: int = 42,
        standardize: bool = True,
        regularize: bool = True,
        anneal: bool = True,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.epochs = epochs
        self.seed = seed
        self.standardize = standardize
        self.regularize = regularize
        self.anneal = anneal

    @utils.rollback_on_error  # restores the attributes if fit raises an exception
    def fit(self, X: ArrayLike, y: ArrayLike, after_epoch: Function | None = None) -> NeuralNetwork:
        """Train on X, (n_samples, n_features), and the labels y, (n_samples,).

        If given, after_epoch(epoch, n_epochs) is called after each epoch, and may call `predict`.
        """
        X, y = self._check_training_data(X, y)  # also replaces each label by its index in classes_
        # Backpropagation relies on these two derivatives. Raise an error if one is wrong.
        utils.check_activation(utils.get_activation("activation", self.activation))
        utils.check_output_delta(output_delta, utils.log_loss, utils.softmax)
        self.scaler_ = utils.Scaler().fit(X) if self.standardize else None
        X = self._scale(X)
        schedule = self.make_schedule(*X.shape)
        may_stop_early = self.regularize and self.epochs is None and schedule.epochs > MIN_EPOCHS
        if may_stop_early and self._is_overfitting(X, y):
            schedule = schedule._replace(epochs=MIN_EPOCHS)  # early stopping
        self.schedule_ = schedule
        self._train(X, y, schedule, after_epoch)
        return self

    def _train(
        self, X: Array, y: Array, schedule: Schedule, after_epoch: Function | None = None
    ) -> None:
        """Set `network_` to a new network, and train it on the scaled X and the class indices y."""
        n_classes = len(self.classes_)
        random = np.random.RandomState(self.seed)
        network = self._initialize_network(X, n_classes, random)
        optimizer_class = self.get_optimizer_class()
        optimizer = optimizer_class(network.weights + network.biases, schedule.learning_rate)
        self.network_ = network
        self.loss_history_: list[float] = []

        for epoch in range(schedule.epochs):  # Step 8: repeat for every epoch.
            if self.anneal:  # with a constant rate, the batches' noise would prevent convergence
                factor = (1 + math.cos(math.pi * epoch / schedule.epochs)) / 2  # from 1 towards 0
                optimizer.learning_rate = factor * schedule.learning_rate
            batches = generate_batches(X, y, n_classes, schedule.batch_size, random)
            with np.errstate(all="ignore"):  # an overflow is reported below, as divergence
                loss = train_epoch(network, optimizer, batches, schedule.alpha)
            self.loss_history_.append(loss)
            if math.isnan(loss):
                break
            if after_epoch:
                after_epoch(epoch + 1, schedule.epochs)
        uniform_loss = math.log(n_classes)  # of predicting 1 / n_classes for every class
        utils.check_not_diverged(uniform_loss, loss, schedule.learning_rate)

    def _initialize_network(
        self, X: Array, n_outputs: int, random: np.random.RandomState
    ) -> Network:
        """Step 2: initialise the weights and biases, for inputs like the scaled X."""
        n_features = X.shape[1]
        sizes = [n_features, *map(int, self.hidden), n_outputs]
        activation = utils.get_activation("activation", self.activation)
        network = Network(sizes, activation, random, X.dtype.type)
        if self.standardize:
            # The inputs' variance is 1. So a first-layer unit sums n_features terms of Xavier's
            # variance, 2 / (n_features + n_units). With few features, that sum stays within
            # tanh's linear region, and learning is slow. So rescale its variance to 1.
            variance = n_features * 2 / (n_features + sizes[1])
            network.weights[0] /= math.sqrt(variance)
        return network

    def get_optimizer_class(self) -> Function:
        return self.optimizer if callable(self.optimizer) else OPTIMIZERS[self.optimizer]

    def make_schedule(self, n_samples: int, n_features: int) -> Schedule:
        """Return the given hyperparameters, with a default in place of each None."""
        sizes = [n_features, *map(int, self.hidden)]
        # A pre-activation sums n weighted inputs, and n independent updates add up to about
        # sqrt(n) times one. Adam moves each weight by about the rate, so this rate moves a
        # pre-activation by a tenth of its size. SGD multiplies the rate by gradients of about 0.1.
        default_rate = 1 if self.get_optimizer_class() is utils.SGDOptimizer else 0.1
        default_rate /= math.sqrt(max(sizes))
        # Aim at 60 updates per epoch. But tiny batches are noisy, and huge ones save little time.
        default_batch_size = min(max(n_samples // 60, 40), 200)
        n_weights = sum(n_inputs * n_units for n_inputs, n_units in zip(sizes, sizes[1:]))
        max_epoch_count = MAX_MULTIPLICATIONS // (n_samples * n_weights)
        return Schedule(
            learning_rate=self.learning_rate or default_rate,
            batch_size=min(self.batch_size or default_batch_size, n_samples),
            epochs=self.epochs or min(max(max_epoch_count, MIN_EPOCHS), MAX_EPOCHS),
            # A standard normal prior adds |W|^2 / 2 to the summed loss. Ours is the mean loss.
            alpha=1 / n_samples if self.regularize else 0,
        )

    def _is_overfitting(self, X: Array, y: Array) -> bool:
        """Return whether tripling MIN_EPOCHS increases the loss on a validation set."""
        if len(X) < 100:  # the validation loss of under 25 samples is mostly noise
            return False
        shuffled = np.random.RandomState(self.seed).permutation(len(X))[:6000]  # limits the time
        validation, train = np.split(shuffled, [len(shuffled) // 4])
        targets = utils.label_binarize(y[validation], range(len(self.classes_)))
        schedule = self.make_schedule(len(train), X.shape[1])
        losses = []
        for epochs in (MIN_EPOCHS, 3 * MIN_EPOCHS):
            self._train(X[train], y[train], schedule._replace(epochs=epochs))
            losses.append(utils.log_loss(targets, self._compute_probabilities(X[validation])))
        return losses[1] > losses[0]

    def _scale(self, X: Array) -> Array:
        """Return the network's inputs. Centred values need no more than float32's 7 digits."""
        return (
            self.scaler_.transform(X).astype(np.float32) if self.scaler_ else X.astype(np.float64)
        )

    def _compute_probabilities(self, scaled_X: Array) -> Array:
        _, pre_activations = self.network_.forward(scaled_X)
        return utils.softmax(pre_activations[-1].astype(np.float64))

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return each class's probability: (n_samples, n_classes). `predict` takes the highest."""
        X = self._check_queries(X)
        with np.errstate(all="ignore"):  # an overflow is reported below
            batches = utils.gen_batches(len(X), 1000)  # limits the hidden layers' memory
            probabilities = [self._compute_probabilities(self._scale(X[rows])) for rows in batches]
        return utils.check_no_overflow(np.vstack(probabilities))


# ---- The learning curve, the files and the command line ----

Splits = Dict[str, Tuple[Array, Array]]  # X and y of "train", and of "test" if it has labels
Curve = Dict[str, List[float]]  # for each of those, the accuracy in percent after each epoch


def fit_with_curve(model: NeuralNetwork, splits: Splits, every_epoch: bool) -> Curve:
    """Fit on splits["train"], and return the accuracies of every epoch, or only of the last."""
    curve: Curve = {name: [] for name in splits}

    def record_accuracies(epoch: int, n_epochs: int) -> None:
        is_last = epoch == n_epochs
        if sys.stderr.isatty():  # on a terminal, \r returns to the start of the line
            print(f"\repoch {epoch} of {n_epochs}", end="\n" if is_last else "", file=sys.stderr)
        if every_epoch or is_last:
            for name, (X, y) in splits.items():
                curve[name].append(100 * model.score(X, y))

    X, y = splits["train"]
    model.fit(X, y, after_epoch=record_accuracies)
    return curve


def read_numbers(path: str) -> Array:
    """Return a CSV file of numbers, without a header, as a matrix."""
    try:  # "utf-8-sig" skips Excel's byte order mark. A cell like #N/A must not start a comment.
        table = np.loadtxt(path, delimiter=",", ndmin=2, encoding="utf-8-sig", comments="# ")
        table = utils.check_features(table)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    n_columns = table.shape[1]
    if n_columns > 2 and table[0].tolist() == list(range(n_columns)):
        raise InputError(
            f"{path}: line 1 looks like pandas' header 0,1,2,...: delete it, or if it is a sample, "
            "move it to a later line"
        )
    return table


def load_data(args: argparse.Namespace) -> tuple[Splits, Array, dict[float, str]]:
    """Return the labelled splits, the samples to predict, and the text of each label."""
    if args.train is None:
        raise InputError("give TRAIN and TEST: the built-in example needs the repository")
    paths = [os.path.realpath(path) for path in (args.train, args.test, args.labels) if path]
    for output in [os.path.realpath(path) for path in (args.predictions, args.curve) if path]:
        if output in paths:
            raise InputError(f"{output} is also an input, or the other output: name another file")
        paths.append(output)
    train = read_numbers(args.train)
    try:
        X = utils.check_features(train[:, :-1])
        y = utils.check_labels(train[:, -1])
        test_X = utils.check_features(read_numbers(args.test), n_features=X.shape[1])
        splits = {"train": (X, y)}
        if args.labels:
            splits["test"] = test_X, utils.check_labels(read_numbers(args.labels), len(test_X))
    except ValueError as error:  # the files' shapes do not match
        raise InputError(str(error)) from None
    return splits, test_X, {label: f"{label:.0f}" for label in y}  # checked to be integers


def save_results(args: argparse.Namespace, labels: list[str], curve: Curve) -> None:
    """Write the predicted labels, one per line, and the learning curve if --curve is given."""
    np.savetxt(args.predictions, labels, fmt="%s")
    if args.curve and args.curve.lower().endswith(".csv"):
        with open(args.curve, "w") as file:
            file.write(format_curve_csv(curve))
    elif args.curve:
        if not importlib.util.find_spec("matplotlib"):
            raise InputError(f"{args.curve} needs matplotlib: install it, or name a .csv file")
        from matplotlib.figure import Figure

        figure = Figure()
        axes = figure.subplots()
        for name, accuracies in curve.items():
            axes.plot(range(1, len(accuracies) + 1), accuracies, label=name)
        axes.set(title="Learning curve", xlabel="epoch", ylabel="accuracy (%)")
        axes.legend()
        try:
            figure.savefig(args.curve)
        except ValueError as error:  # matplotlib has no format for the path's suffix
            raise InputError(f"cannot write {args.curve}: {error}") from None


def format_curve_csv(curve: Curve) -> str:
    """Return a header, and a line for each epoch with the accuracies as fractions."""
    rows = [["epoch", *(f"{name}_accuracy" for name in curve)]]
    for epoch, accuracies in enumerate(zip(*curve.values()), start=1):
        rows.append([str(epoch), *(f"{percent / 100:.6f}" for percent in accuracies)])
    return "".join(",".join(row) + "\n" for row in rows)


def get_problem_name(train_path: str) -> str:
    """Return blackbox21 for data/blackbox21_train.csv, and wine for wine.csv.gz."""
    name = re.sub(r"\.gz$", "", os.path.basename(train_path), flags=re.IGNORECASE)
    name = os.path.splitext(name)[0]  # without .csv
    return re.sub(r"[-_.]train$", "", name, flags=re.IGNORECASE) or name


def create_parser() -> argparse.ArgumentParser:
    parser = (
        extras.create_parser(__doc__) if extras else argparse.ArgumentParser(description=__doc__)
    )
    add = parser.add_argument
    add("train", nargs="?", metavar="TRAIN", help="table of features, then the label")
    add("test", nargs="?", metavar="TEST", help="table of features")
    add("predictions", nargs="?", metavar="PREDICTIONS", help="default: NAME_predictions.csv")
    add("--labels", metavar="FILE", help="true test labels, only to report accuracy")
    add("--curve", metavar="FILE", help="accuracy per epoch, as .csv, .png, .svg or .pdf")
    add("--hidden", nargs="+", type=int, metavar="N", help="default: 64 64")
    add("--activation", choices=utils.ACTIVATIONS, help="default: tanh")
    add("--optimizer", choices=OPTIMIZERS, help="default: adam")
    add("--learning-rate", type=float, metavar="RATE", help="default: by optimizer and layer size")
    add("--batch-size", type=int, metavar="N", help="default: 40 to 200, by the number of rows")
    add("--epochs", type=int, metavar="N", help=f"default: {MIN_EPOCHS} to {MAX_EPOCHS}")
    add("--seed", type=int, help="of the initial weights and the shuffling (default: 42)")
    add("--no-standardize", dest="standardize", action="store_false", help="use the raw features")
    add("--no-regularize", dest="regularize", action="store_false", help="no L2, no early stopping")
    add("--no-anneal", dest="anneal", action="store_false", help="a constant learning rate")
    parser.set_defaults(**NeuralNetwork().get_params())
    parser.set_defaults(report=None)  # --report exists only with the repository's `extras`
    return parser


def run_script(argv: Sequence[str] | None, output_directory: str) -> None:
    args = create_parser().parse_intermixed_args(argv)  # options may be interleaved with the paths
    model = NeuralNetwork()
    model.set_params(**{name: getattr(args, name) for name in model.get_params()})
    if args.test is None and (args.train is not None or args.labels):
        raise InputError("give both TRAIN and TEST (see --help)")
    problem = "built-in digits" if args.train is None else get_problem_name(args.train)
    if args.train is not None and args.predictions is None:
        args.predictions = os.path.join(output_directory, f"{problem}_predictions.csv")

    splits, test_X, label_texts = extras.load_data(args) if extras else load_data(args)
    curve = fit_with_curve(model, splits, every_epoch=bool(args.curve or args.report))
    labels = [label_texts[label] for label in model.predict(test_X).tolist()]
    for name, accuracies in curve.items():
        print(f"{name} accuracy: {accuracies[-1]:.3f}%")
    if extras:
        extras.save_results(args, labels, problem, model, curve, format_curve_csv(curve))
    else:
        save_results(args, labels, curve)


def main(argv: Sequence[str] | None = None, output_directory: str = "") -> int:
    """Return the exit status: 0, or 2 after a one-line error for bad input."""
    if extras:  # the same error handling as below, plus Ctrl-C and a closed pipe
        run_with_error_handling = extras.entry_point(run_script)
        return run_with_error_handling(argv, output_directory)
    try:
        run_script(argv, output_directory)
    except (InputError, OSError) as error:
        print("error:", error, file=sys.stderr)
        return 2
    return 0


# Optional: numpy's threads wait for each other in every small matrix product, which is slow when
# other programs use the cores. This makes the training of a small network use one thread.
with contextlib.suppress(ImportError):
    from fast.network_threads import limit_minibatch_threads

    limit_minibatch_threads(NeuralNetwork)

if __name__ == "__main__":  # the handout requires the predictions beside this file
    sys.exit(main(output_directory=os.path.dirname(os.path.abspath(__file__))))
