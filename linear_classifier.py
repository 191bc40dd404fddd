"""CS589, question 4: the linear SVM and logistic regression, with L2 regularisation.

With two classes, y = +1 and y = -1, a sample's score is w.x + b. Its *margin* is y (w.x + b), which
is positive if it is classified correctly. Training finds the w and b that minimise `objective`.
Read the two losses, `objective` and `sgd`, and then `LinearClassifier.fit`.
"""

from __future__ import annotations

import sys
from typing import Callable, Sequence

import numpy as np

import utils
from solvers.linear import minimize
from solvers.problem import estimate_derivative
from utils import Array, ArrayLike, Classifier

Loss = Callable[[Array], Array]  # a function of the margins

N_EPOCHS = 20  # SGD's passes over the data. More reduce the optimisation error.


def hinge_loss(margin: Array) -> Array:
    """Return the SVM's loss, max(0, 1 - margin)."""
    return np.maximum(0, 1 - margin)


def hinge_derivative(margin: Array) -> Array:
    """Return -1 below the margin 1, and 0 above it. At exactly 1, 0 is a subgradient."""
    return np.where(margin < 1, -1.0, 0.0)


def logistic_loss(margin: Array) -> Array:
    """Return logistic regression's loss, log(1 + exp(-margin)).

    For a negative margin, exp could overflow, so it uses the equal log(1 + exp(margin)) - margin.
    """
    return np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)


def logistic_derivative(margin: Array) -> Array:
    """Return -exp(-margin) / (1 + exp(-margin)), which is -sigmoid(-margin)."""
    return -utils.sigmoid(-margin)


def objective(losses: Array, w: Array, alpha: float | Array) -> Array:
    """Return the samples' mean loss plus the penalty alpha / 2 |w|^2. b is not penalised.

    The sums are over the last axis, so that solvers/ can pass a row for each of several models.
    """
    return losses.sum(axis=-1) / losses.shape[-1] + alpha / 2 * (w * w).sum(axis=-1)


def penalty_derivatives(w: Array, alpha: float) -> tuple[Array, float]:
    """Return the penalty's first and second derivatives. SGD needs only the first."""
    return alpha * w, alpha


def sgd(X: Array, y: Array, loss_derivative: Loss, alpha: float) -> tuple[Array, float]:
    """Return w and b, by stochastic gradient descent on `objective`. y is +1 or -1."""
    # Centring changes only b. An update for sample i changes the score of sample j in proportion to
    # x_i.x_j. For pixels, those products are all large and positive; centred, their mean is 0.
    mean = X.mean(axis=0, dtype=np.float64)
    X = X - mean
    # A step of 1 on b changes a score by 1, but a step of x on w changes it by |x|^2. So w's rate
    # is divided by that. That does not move the minimum, where both mean gradients are 0.
    # The + alpha keeps w_rate * alpha below 1, so that the penalty never flips the sign of w.
    w_rate_factor = 1 / ((X**2).sum(axis=1).mean() + alpha)
    w = np.zeros(X.shape[1])
    b = 0.0
    random = np.random.RandomState(42)
    for epoch in range(1, N_EPOCHS + 1):
        # Rates of 1, 1/2, 1/3, ... have an infinite sum, so enough epochs reach any w. Yet they
        # tend to 0, and so does the variance of the updates.
        b_rate = 1 / epoch
        w_rate = b_rate * w_rate_factor
        for i in random.permutation(len(X)):
            margin = y[i] * (X[i] @ w + b)
            score_gradient = y[i] * loss_derivative(margin)  # of the loss, by the chain rule
            penalty_gradient, _ = penalty_derivatives(w, alpha)
            w -= w_rate * (score_gradient * X[i] + penalty_gradient)
            b -= b_rate * score_gradient
    return w, b - w @ mean  # w.(x - mean) + b  =  w.x + (b - w.mean)


def encode_one_vs_rest(classes: Array) -> list[Array]:
    """Return the labels of each binary problem: +1 for one class, and -1 for the rest."""
    n_classes = classes.max() + 1
    positive_classes = range(n_classes) if n_classes > 2 else [1]  # two classes are one problem
    return [np.where(classes == positive, 1.0, -1.0) for positive in positive_classes]


class LinearClassifier(Classifier):
    """A linear SVM or logistic regression, one-vs-rest, with the objective of SGDClassifier.

    Parameters:
        loss: 'hinge' (the SVM), 'logistic', or a convex function of an array of margins.
        alpha: the strength of the L2 regularisation.
        solver: 'sgd' is the handout's method. 'newton', in solvers/, converges to the minimum in
            tens of steps. The hinge has no second derivative, so it is smoothed, ever less.

    Fitted attributes:
        classes_: the sorted labels, (n_classes,).
        coef_: w for each class, (n_classes, n_features). For two classes, only the second's row.
        intercept_: b for each row of coef_.

    >>> model = LinearClassifier(solver="sgd").fit([[0], [1], [4], [5]], ["a", "a", "b", "b"])
    >>> model.predict([[2], [3]]).tolist()
    ['a', 'b']
    """

    _checks = {  # Classifier, in utils.py, runs these whenever such an attribute is assigned
        "loss": utils.check_name_or_function(["hinge", "logistic"]),
        "alpha": utils.check_positive_float,
        "solver": utils.check_choice(["newton", "sgd"]),
    }

    def __init__(
        self, loss: str | Loss = "hinge", alpha: float = 1e-4, solver: str = "newton"
    ) -> None:
        self.loss = loss
        self.alpha = alpha
        self.solver = solver

    def _get_loss(self) -> tuple[Loss, Loss]:
        """Return the loss function and its derivative."""
        if callable(self.loss):
            return self.loss, estimate_derivative(self.loss)  # by finite differences
        if self.loss == "hinge":
            return hinge_loss, hinge_derivative
        return logistic_loss, logistic_derivative

    @utils.rollback_on_error  # restores the attributes if fit raises an exception
    def fit(self, X: ArrayLike, y: ArrayLike) -> LinearClassifier:
        """Train on X, (n_samples, n_features), and the labels y, (n_samples,)."""
        X, classes = self._check_training_data(X, y)  # also sets classes_, which `classes` indexes
        binary_labels = encode_one_vs_rest(classes)
        loss, derivative = self._get_loss()
        if self.solver == "sgd":
            check_gradients(loss, derivative)
            hyperplanes = [sgd(X, labels, derivative, self.alpha) for labels in binary_labels]
            self.coef_ = np.array([w for w, _ in hyperplanes])
            self.intercept_ = np.array([b for _, b in hyperplanes])
        else:
            grid = [(loss, self.alpha)]  # `minimize` solves a list of these: see `fit_together`
            solutions = minimize(objective, penalty_derivatives, X, binary_labels, grid)
            self.coef_, self.intercept_ = solutions[0]
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Return the scores w.x + b: (n_samples, n_classes), or (n_samples,) for two classes."""
        X = self._check_queries(X)  # X, validated
        # `@` first copies uint8 or float32 pixels to coef_'s float64. Batches keep that copy small.
        batches = utils.gen_batches(len(X), 1000)
        scores = np.vstack([X[rows] @ self.coef_.T + self.intercept_ for rows in batches])
        return scores[:, 0] if len(self.coef_) == 1 else scores

    def _compute_class_scores(self, X: ArrayLike) -> Array:
        """Return a score for every class: (n_samples, n_classes)."""
        scores = self.decision_function(X)
        if scores.ndim == 1:  # the second class is predicted if its score is above 0
            scores = np.column_stack([np.zeros(len(scores)), scores])
        return scores[:, : len(self.classes_)]  # only column 0, if y had a single class

    def predict(self, X: ArrayLike) -> Array:
        """Return the label with the highest score for each row of X."""
        best_classes = self._compute_class_scores(X).argmax(axis=1)
        return self.classes_[best_classes]

    # The handout does not ask for the code below.

    @property  # as in scikit-learn, hasattr(model, "predict_proba") is False for an SVM
    def predict_proba(self) -> Callable[[ArrayLike], Array]:
        """The method that returns the class probabilities of X: (n_samples, n_classes)."""
        if self.loss not in ("logistic", logistic_loss):
            raise AttributeError("predict_proba needs loss='logistic'")

        def predict_proba(X: ArrayLike) -> Array:  # StackingClassifier reads its __name__
            # exp(score) is a class's odds against the rest. Normalised odds are exact for two
            # classes; for more, they rank the classes as their probabilities do, and sum to 1.
            return utils.softmax(self._compute_class_scores(X))

        return predict_proba


def check_gradients(loss: Loss, derivative: Loss) -> None:
    """Compare SGD's derivatives with finite differences, in case a formula above was edited."""
    margins = np.array([-1.3, 0.4, 1.6])  # on both sides of 1, where the hinge has no derivative
    w = np.array([-0.7, 1.9])
    alpha = 0.4

    def compute_objective() -> Array:  # check_derivative perturbs `margins` or `w` in place
        return objective(loss(margins), w, alpha)

    message = f"{derivative.__name__} does not match the loss and `objective`: edit it too"
    utils.check_derivative(compute_objective, margins, derivative(margins) / len(margins), message)
    message = "penalty_derivatives does not match `objective`: edit it too"
    utils.check_derivative(compute_objective, w, penalty_derivatives(w, alpha)[0], message)


def fit_together(models: Sequence[LinearClassifier], X: ArrayLike, y: ArrayLike) -> None:
    """Fit each model. Newton's problems are solved in one call, which shares the passes over X."""
    newton_models = []
    for model in models:
        if model.solver == "sgd":
            model.fit(X, y)
        else:
            features, classes = model._check_training_data(X, y)  # sets each model's classes_
            newton_models.append(model)
    if newton_models:
        binary_labels = encode_one_vs_rest(classes)
        grid = [(model._get_loss()[0], model.alpha) for model in newton_models]
        solutions = minimize(objective, penalty_derivatives, features, binary_labels, grid)
        for model, solution in zip(newton_models, solutions):
            model.coef_, model.intercept_ = solution


if __name__ == "__main__":  # evaluate it on Iris and Digits
    from courses.example import main

    sys.exit(main(LinearClassifier()))
