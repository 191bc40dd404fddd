"""k-NN, ridge and neural network regression, built on the course files' algorithms."""

from __future__ import annotations

import math
from typing import Any, Iterator, Sequence

import numpy as np

import utils
from k_nearest_neighbors import KNearestNeighbors
from LinearRegressionImp import fit_LinRegr
from mlkit.base import Regressor
from NeuralNetwork import MIN_EPOCHS, Network, NeuralNetwork, Schedule, train_epoch
from utils import Array, ArrayLike, Function, InputError

try:  # optional: faster on a busy server
    from fast.blas import limit_blas_threads
except ImportError:
    from contextlib import nullcontext as limit_blas_threads  # type: ignore[assignment]

# Half the squared error is a negative log-likelihood times the noise's variance, so the prior's L2
# penalty gets that factor too. For the standardised target, this value assumes an R2 of 0.8.
NOISE_VARIANCE = 0.2


class KNearestNeighborsRegressor(Regressor):
    """The weighted mean target of the nearest training samples.

    The samples tied at the k-th distance share the remaining weight equally.

    Parameters:
        n_neighbors, weights, metric: as for `KNearestNeighbors`.

    >>> KNearestNeighborsRegressor(2).fit([[0], [1], [5]], [1, 2, 9]).predict([[0.2]]).tolist()
    [1.5]
    """

    _checks = KNearestNeighbors._checks
    # The classifier's search and weights, which do not depend on the kind of target:
    _distance: Any = KNearestNeighbors._distance
    _search: Any = KNearestNeighbors._search
    _check_n_neighbors: Any = KNearestNeighbors._check_n_neighbors
    _compute_weights: Any = KNearestNeighbors._compute_weights
    kneighbors: Any = KNearestNeighbors.kneighbors

    def __init__(
        self,
        n_neighbors: int = 5,
        weights: str | Function = "uniform",
        metric: str | Function = "l2",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric

    @utils.rollback_on_error
    def fit(self, X: ArrayLike, y: ArrayLike) -> KNearestNeighborsRegressor:
        X, y = self._check_training_data(X, y)
        self._X = X.copy()
        self._y = y.copy()
        self._class_indices = np.zeros(len(X), int)  # the search's tie-breaking key: none
        self._check_n_neighbors()
        return self

    def predict(self, X: ArrayLike) -> Array:
        return self.predict_each_k(X, [self.n_neighbors])[0]

    def predict_each_k(self, X: ArrayLike, ks: Sequence[int]) -> Array:
        """Return the predictions for each k, up to n_neighbors, from one search: (n_ks, n)."""
        if not 1 <= min(ks) <= max(ks) <= self.n_neighbors:
            raise ValueError(f"each k must be from 1 to n_neighbors, {self.n_neighbors}, not {ks}")
        queries = self._check_queries(X)
        ones_and_y = np.column_stack([np.ones(len(self._y)), self._y])  # sums: a count and a total
        distances, indices, last_totals = self._search(queries, ones_and_y)
        targets = self._y[indices]
        predictions = []
        for k in ks:
            is_tied = distances == distances[:, [k - 1]]
            totals = np.column_stack([is_tied.sum(axis=1), (targets * is_tied).sum(axis=1)])
            # A tie that includes the last neighbour may go on past it: the search has summed it.
            tied_count, tied_sum = np.where(is_tied[:, -1:], last_totals, totals).T
            values = np.where(is_tied, (tied_sum / tied_count)[:, None], targets)[:, :k]
            weights = self._compute_weights(distances[:, :k])
            predictions.append((weights / weights.sum(axis=1, keepdims=True) * values).sum(axis=1))
        return np.array(predictions)


def _check_alpha(name: str, value: Any) -> float:
    return 0.0 if value == 0 else utils.check_positive_float(name, value)


class Ridge(Regressor):
    """Linear regression that minimises the summed squared error plus alpha |coef_|^2.

    Parameters:
        alpha: the strength of the L2 penalty, as in scikit-learn. 0 is ECE421's least squares.

    Fitted attributes:
        coef_: the weights, (n_features,).
        intercept_: a float, which is not penalised.

    >>> model = Ridge(alpha=2).fit([[-1], [1]], [3, 7])
    >>> model.coef_.round(6).tolist(), round(model.intercept_, 6)
    ([1.0], 5.0)
    """

    _checks = {"alpha": _check_alpha}

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    @utils.rollback_on_error
    def fit(self, X: ArrayLike, y: ArrayLike) -> Ridge:
        X, y = self._check_training_data(X, y)
        if self.alpha == 0:
            weights = fit_LinRegr(X, y)
            self.coef_, self.intercept_ = weights[1:], float(weights[0])
            return self
        with np.errstate(all="ignore"):
            mean = X.mean(axis=0, dtype=np.float64)
            self.coef_ = _solve_ridge(X - mean, y - y.mean(), self.alpha)
        self.intercept_ = float(y.mean() - mean @ self.coef_)
        return self

    def predict(self, X: ArrayLike) -> Array:
        return self._check_queries(X) @ self.coef_ + self.intercept_


def _solve_ridge(X: Array, y: Array, alpha: float) -> Array:
    """Solve the normal equation; for wide X, its dual form, as w is a combination of X's rows."""
    is_wide = X.shape[1] > len(X)
    gram = X @ X.T if is_wide else X.T @ X
    if not np.isfinite(gram).all():
        raise InputError("a feature's sum of squares is too large for a float: rescale X")
    if alpha > 1e-9 * gram.trace():  # this bounds the condition number, so 7 digits remain
        gram.flat[:: len(gram) + 1] += alpha
        return X.T @ np.linalg.solve(gram, y) if is_wide else np.linalg.solve(gram, X.T @ y)
    # Otherwise avoid the squares. The penalty is the squared error of extra rows sqrt(alpha) I.
    basis = np.linalg.qr(X.T)[0] if is_wide else np.eye(X.shape[1])
    rows = np.vstack([X @ basis if is_wide else X, math.sqrt(alpha) * np.eye(basis.shape[1])])
    R = np.linalg.qr(np.column_stack([rows, np.append(y, np.zeros(basis.shape[1]))]), mode="r")
    triangle = R[:-1, :-1]
    projected_y = R[:-1, -1]
    return basis @ np.linalg.solve(triangle, projected_y)


def _compute_half_squared_error(targets: Array, outputs: Array) -> float:
    """Its gradient with respect to the outputs is `NeuralNetwork.output_delta`."""
    return float(np.square(outputs - targets).sum()) / (2 * len(targets))


class NeuralNetworkRegressor(Regressor):
    """INF552's network with a linear output, trained by its `train_epoch` on the squared error.

    The target is standardised for training.

    Parameters:
        hidden, activation, optimizer, learning_rate, batch_size, epochs, seed, standardize,
        regularize, anneal: as for `NeuralNetwork`.

    Fitted attributes:
        network_, scaler_, schedule_: as for `NeuralNetwork`.
        loss_history_: half the standardised target's mean squared error in each epoch, (epochs,).

    >>> X = [[x] for x in range(50)]
    >>> NeuralNetworkRegressor().fit(X, range(50)).score(X, range(50)) > 0.95
    True
    """

    _checks = NeuralNetwork._checks
    # The classifier's hyperparameters and defaults, which do not depend on the kind of target:
    __init__: Any = NeuralNetwork.__init__
    make_schedule: Any = NeuralNetwork.make_schedule
    get_optimizer_class: Any = NeuralNetwork.get_optimizer_class
    _initialize_network: Any = NeuralNetwork._initialize_network
    _scale: Any = NeuralNetwork._scale

    activation: str | Function
    epochs: int | None
    seed: int
    standardize: bool
    regularize: bool
    anneal: bool

    @utils.rollback_on_error
    def fit(self, X: ArrayLike, y: ArrayLike) -> NeuralNetworkRegressor:
        X, y = self._check_training_data(X, y)
        utils.check_activation(utils.get_activation("activation", self.activation))
        self.scaler_ = utils.Scaler().fit(X) if self.standardize else None
        X = self._scale(X)
        self._y_mean = y.mean()
        self._y_std = y.std()
        targets = ((y - self._y_mean) / (self._y_std or 1)).astype(X.dtype)[:, None]
        schedule = self.make_schedule(*X.shape)
        may_stop_early = self.regularize and self.epochs is None and schedule.epochs > MIN_EPOCHS
        if may_stop_early and self._is_overfitting(X, targets):
            schedule = schedule._replace(epochs=MIN_EPOCHS)
        self.schedule_: Schedule = schedule._replace(alpha=NOISE_VARIANCE * schedule.alpha)
        self._train(X, targets, self.schedule_)
        return self

    def _train(self, X: Array, targets: Array, schedule: Schedule) -> None:
        random = np.random.RandomState(self.seed)
        network: Network = self._initialize_network(X, 1, random)
        optimizer = self.get_optimizer_class()(
            network.weights + network.biases, schedule.learning_rate
        )

        def generate_batches() -> Iterator[tuple[Array, Array]]:
            shuffled = random.permutation(len(X))
            for batch in utils.gen_batches(len(X), schedule.batch_size, schedule.batch_size // 2):
                yield X.take(shuffled[batch], axis=0), targets[shuffled[batch]]

        self.network_ = network
        self.loss_history_: list[float] = []
        multiplication_count = schedule.batch_size * sum(W.size for W in network.weights)
        with np.errstate(all="ignore"), limit_blas_threads(multiplication_count):
            for epoch in range(schedule.epochs):
                if self.anneal:
                    factor = (1 + math.cos(math.pi * epoch / schedule.epochs)) / 2
                    optimizer.learning_rate = factor * schedule.learning_rate
                loss = train_epoch(
                    network,
                    optimizer,
                    generate_batches(),
                    schedule.alpha,
                    utils.identity,
                    _compute_half_squared_error,
                )
                self.loss_history_.append(loss)
        utils.check_not_diverged(0.5, loss, schedule.learning_rate)  # 0.5 for predicting the mean

    def _is_overfitting(self, X: Array, targets: Array) -> bool:
        """As `NeuralNetwork._is_overfitting`, by the squared error."""
        if len(X) < 100:
            return False
        shuffled = np.random.RandomState(self.seed).permutation(len(X))[:6000]
        validation, train = np.split(shuffled, [len(shuffled) // 4])
        schedule = self.make_schedule(len(train), X.shape[1])
        losses = []
        for epochs in (MIN_EPOCHS, 3 * MIN_EPOCHS):
            self._train(X[train], targets[train], schedule._replace(epochs=epochs))
            outputs = self.network_.forward(X[validation])[1][-1]
            losses.append(_compute_half_squared_error(targets[validation], outputs))
        return losses[1] > losses[0]

    def predict(self, X: ArrayLike) -> Array:
        X = self._check_queries(X)
        with np.errstate(all="ignore"):
            batches = utils.gen_batches(len(X), 1000)
            outputs = [self.network_.forward(self._scale(X[rows]))[1][-1] for rows in batches]
            predictions = self._y_mean + self._y_std * np.vstack(outputs).astype(np.float64)
        return utils.check_no_overflow(predictions)[:, 0]
