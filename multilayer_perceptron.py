"""B551, part 2: a multilayer perceptron, trained by batch gradient descent.

Start at `MultilayerPerceptron.fit`, then read `_train`, `_forward` and `_backward`. X has a sample
in each row. The formulas use its transpose x, with a sample in each column, as in z = W.T x + b.

Training adds two hyperparameters: `momentum` and `standardize`. Set them to 0 and False, and
each step is exactly `weights -= learning_rate * gradient`, from the weights of `_initialize`.
"""

from __future__ import annotations

import contextlib
import math
import sys
from typing import Any

import numpy as np

import utils
from utils import Array, ArrayLike, Classifier, Function


class MultilayerPerceptron(Classifier):
    """A network with one hidden layer and a softmax output layer.

    Parameters:
        n_hidden: the number of hidden units.
        hidden_activation: 'identity', 'sigmoid', 'tanh', 'relu', or f(x, derivative=False).
        n_iterations: the number of gradient descent steps, each on all the samples.
        learning_rate: the step size.

    Further hyperparameters, which can be assigned or passed to `set_params`:
        momentum: the upper limit of Nesterov's momentum; 0 gives plain gradient descent.
        standardize: whether to train in float32, on features that `utils.Scaler` has
            standardised. It also compresses outliers.
        seed: of the initial weights.

    Fitted attributes:
        classes_: the sorted labels, (n_classes,). The skeleton's attributes are in `__init__`.

    >>> model = MultilayerPerceptron().fit([[0], [1], [4], [5]], ["a", "a", "b", "b"])
    >>> model.predict([[0.5], [4.5]]).tolist()
    ['a', 'b']
    """

    momentum = 0.995  # the velocity then averages about 1 / (1 - 0.995) = 200 gradients
    standardize = True
    seed = 42

    _extra_parameters = ("momentum", "standardize", "seed")
    _checks = {  # Classifier, in utils.py, runs these whenever such an attribute is assigned
        "n_hidden": utils.check_positive_int,
        "hidden_activation": utils.get_activation,  # turns a name like "relu" into that function
        "n_iterations": utils.check_non_negative_int,
        "learning_rate": utils.check_positive_float,
        "momentum": utils.check_fraction,
        "standardize": utils.check_bool,
        "seed": utils.check_seed,
    }

    def __init__(
        self,
        n_hidden: int = 16,
        hidden_activation: str | Function = "sigmoid",
        n_iterations: int = 1000,
        learning_rate: float = 0.01,
    ) -> None:
        self.n_hidden = n_hidden
        self.hidden_activation: Any = hidden_activation
        self.n_iterations = n_iterations
        self.learning_rate = learning_rate
        self._output_activation = utils.softmax
        self._loss_function = utils.cross_entropy
        self._loss_history: list[float] = []  # at iterations 0, 20, 40, ...
        self._X: Any = None  # (n_samples, n_features)
        self._y: Any = None  # (n_samples, n_classes), one-hot
        self._h_weights: Any = None  # (n_features, n_hidden)
        self._h_bias: Any = None  # (1, n_hidden)
        self._o_weights: Any = None  # (n_hidden, n_classes)
        self._o_bias: Any = None  # (1, n_classes)

    def _initialize(self, X: ArrayLike, y: ArrayLike) -> None:
        """One-hot encode y, and initialise the weights and biases."""
        self._X, class_indices = self._check_training_data(X, y)  # also sets classes_
        self._y = utils.one_hot_encoding(class_indices)
        self._scaler = utils.Scaler().fit(self._X) if self.standardize else None
        n_features = self._X.shape[1]
        n_classes = self._y.shape[1]
        random = np.random.RandomState(self.seed)
        self._h_weights, self._h_bias = utils.initialize_layer(n_features, self.n_hidden, random)
        self._o_weights, self._o_bias = utils.initialize_layer(self.n_hidden, n_classes, random)
        # Gradient descent hardly changes the weights of uninformative features, so their initial
        # values remain as noise. Beyond 8 features, where that is likely, they start smaller.
        self._h_weights *= min(1, math.sqrt(8 / n_features))

    @utils.rollback_on_error  # restores the attributes if fit raises an exception
    def fit(self, X: ArrayLike, y: ArrayLike) -> MultilayerPerceptron:
        """Train on X, (n_samples, n_features), and the labels y, (n_samples,)."""
        self._initialize(X, y)
        # Backpropagation relies on these two derivatives. Raise an error if one is wrong.
        utils.check_activation(self.hidden_activation)
        utils.check_output_delta(self.output_delta, self._loss_function, self._output_activation)
        if self._scaler is None:
            self._train(self._X.T.astype(np.float64, order="C"))
            return self

        # Standardised values need no more than float32's 7 digits. Half the bytes take half the
        # time to read, most of all in the row-major layout, which order="C" requests.
        self._train(self._scaler.transform(self._X).T.astype(np.float32, order="C"))
        # The weights w were learnt for (x - center) / scale. To apply to x itself, they become
        # w / scale, and the remaining constant, -center . (w / scale), is added to the bias.
        self._convert_parameters(np.float64)
        self._h_weights /= self._scaler.scale_[:, None]
        self._h_bias -= self._scaler.center_ @ self._h_weights
        return self

    def _train(self, x: Array) -> None:
        """Run gradient descent on x, (n_features, n_samples), in x's float type."""
        targets = self._y.astype(x.dtype, order="F")  # column-major like p, so p - targets is fast
        parameters = self._convert_parameters(x.dtype.type)
        optimizer = utils.SGDOptimizer(parameters, self.learning_rate)
        self._loss_history = []
        with np.errstate(all="ignore"):  # an overflow is reported below, as divergence
            first_loss = self._loss_function(targets, self._forward(x)[2])
            for t in range(self.n_iterations):
                z, h, p = self._forward(x)
                if t % 20 == 0:
                    self._loss_history.append(float(self._loss_function(targets, p)))
                gradients = self._backward(x, z, h, p, targets)
                # The first gradients are large, and a high momentum would overshoot. So it follows
                # the accelerated gradient method's schedule (Nesterov, 1983): 0, 1/4, 2/5, 3/6, ...
                optimizer.momentum = min(t / (t + 3), self.momentum)
                optimizer.update_params(gradients)  # changes the four arrays in place
            last_loss = self._loss_function(targets, self._forward(x)[2])
        utils.check_not_diverged(first_loss, last_loss, self.learning_rate)

    def _forward(self, x: Array) -> tuple[Array, Array, Array]:
        """Return the hidden pre-activations z and outputs h, and the class probabilities p."""
        z = self._h_weights.T @ x + self._h_bias.T  # (n_hidden, n_samples)
        h = self.hidden_activation(z)
        logits = self._o_weights.T @ h + self._o_bias.T  # (n_classes, n_samples)
        p = self._output_activation(logits.T)  # (n_samples, n_classes), as softmax works on rows
        return z, h, p

    def _backward(self, x: Array, z: Array, h: Array, p: Array, targets: Array) -> list[Array]:
        """Return the loss's gradients for _h_weights, _h_bias, _o_weights and _o_bias.

        A layer's delta is the gradient with respect to its pre-activations. The chain rule
        propagates the output layer's delta through the weights, and then through the activation.
        """
        o_delta = self.output_delta(targets, p).T  # (n_classes, n_samples)
        h_delta = self._o_weights @ o_delta  # (n_hidden, n_samples)
        h_delta *= self.hidden_activation(z, derivative=True)
        # A weight's gradient is its input times its unit's delta, summed over the samples. A bias's
        # input is always 1.
        return [x @ h_delta.T, h_delta.sum(axis=1), h @ o_delta.T, o_delta.sum(axis=1)]

    def output_delta(self, targets: Array, p: Array) -> Array:
        """Return the gradient of the mean cross-entropy with respect to the logits.

        A sample's loss is log(sum(exp(logits))) - logits[label]. The two terms' gradients are p and
        the one-hot target.
        """
        return (p - targets) / len(targets)

    def _convert_parameters(self, dtype: type) -> list[Array]:
        """Convert the weights and biases to float32 or float64, and return the four arrays."""
        parameters = [self._h_weights, self._h_bias, self._o_weights, self._o_bias]
        parameters = [np.array(parameter, dtype) for parameter in parameters]
        self._h_weights, self._h_bias, self._o_weights, self._o_bias = parameters
        return parameters

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return each class's probability, by forward propagation: (n_samples, n_classes)."""
        X = self._check_queries(X)
        # The weights include the standardisation, but not the compression of outliers.
        X = self._scaler.compress(X) if self._scaler else X.astype(np.float64)
        with np.errstate(all="ignore"):  # an overflow is reported below
            _, _, p = self._forward(X.T)
        return utils.check_no_overflow(p)

    def predict(self, X: ArrayLike) -> Array:
        """Return the most probable label for each row of X."""
        class_indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[class_indices]


# Optional: numpy's threads wait for each other in every small matrix product, which is slow when
# other programs use the cores. This makes the training of a small network use one thread.
with contextlib.suppress(ImportError):
    from fast.network_threads import limit_full_batch_threads

    limit_full_batch_threads(MultilayerPerceptron)

if __name__ == "__main__":  # evaluate it on Iris and Digits
    try:
        from courses.example import main
    except ImportError:  # this file was copied out of the repository
        print("the built-in example needs courses/ and course_data/", file=sys.stderr)
        sys.exit(2)
    sys.exit(main(MultilayerPerceptron()))
