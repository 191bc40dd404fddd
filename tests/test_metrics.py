"""`mlkit.metrics` matches values worked by hand, definitions, and scikit-learn."""

import itertools
import warnings

import numpy as np

from mlkit import metrics
from tests.support import BaseTestCase, requires_package


class ClassMetricTest(BaseTestCase):
    Y_TRUE = ["spam", "spam", "spam", "ham", "ham"]
    Y_PRED = ["spam", "ham", "ham", "ham", "ham"]

    def test_scores_of_the_positive_class(self):
        for metric, expected in (
            (metrics.precision_score, 1),
            (metrics.recall_score, 1 / 3),
            (metrics.f1_score, 1 / 2),
        ):
            with self.subTest(metric.__name__):
                self.assert_allclose(metric(self.Y_TRUE, self.Y_PRED, pos_label="spam"), expected)

    def test_balanced_accuracy_ignores_a_class_that_is_only_predicted(self):
        self.assert_allclose(metrics.balanced_accuracy_score([0, 0, 1], [0, 7, 1]), 0.75)

    def test_confusion_matrix_follows_labels(self):
        actual = metrics.confusion_matrix(self.Y_TRUE, self.Y_PRED, labels=["spam", "egg", "ham"])
        self.assert_array_equal(actual, [[1, 0, 2], [0, 0, 0], [0, 0, 2]])

    def test_absent_positive_class(self):
        self.assertEqual(metrics.precision_score([0, 0], [0, 0]), 0)

    def test_invalid_input(self):
        self.assert_value_error("pos_label is 1", metrics.f1_score, self.Y_TRUE, self.Y_PRED)
        self.assert_value_error("3 classes", metrics.f1_score, [0, 1, 2], [0, 1, 2])
        self.assert_value_error("average", metrics.f1_score, [0, 1], [0, 1], average="mean")
        self.assert_value_error("2 values.*1 pred", metrics.recall_score, [0, 1], [0])
        self.assert_value_error("text", metrics.confusion_matrix, ["0", "1"], [0, 1])
        self.assert_value_error("continuous", metrics.precision_score, [0, 1], [0.2, 0.9])
        self.assert_value_error("none of", metrics.confusion_matrix, [0, 1], [0, 1], ["0", "1"])


class ProbabilityMetricTest(BaseTestCase):
    def test_auc_is_the_fraction_of_concordant_pairs(self):
        random = np.random.RandomState(0)
        scores = random.randint(9, size=200) / 9
        y = random.rand(200) < 0.2
        differences = scores[y][:, None] - scores[~y]
        expected = np.mean((differences > 0) + 0.5 * (differences == 0))
        self.assert_allclose(metrics.roc_auc_score(y, scores), expected)

    def test_roc_curve(self):
        actual = metrics.roc_curve(["b", "a", "b", "a"], [0.9, 0.5, 0.5, 0.1])
        self.assert_allclose(actual, [[0, 0, 0.5, 1], [0, 0.5, 1, 1], [np.inf, 0.9, 0.5, 0.1]])

    def test_log_loss_takes_one_or_all_columns(self):
        expected = -(np.log(0.8) + np.log(0.6)) / 2
        for probabilities in ([0.8, 0.4], [[0.8], [0.4]], [[0.2, 0.8], [0.6, 0.4]]):
            with self.subTest(probabilities=probabilities):
                self.assert_allclose(metrics.log_loss(["yes", "no"], probabilities), expected)

    def test_invalid_input(self):
        self.assert_value_error("two classes", metrics.roc_auc_score, [1, 1], [0.1, 0.2])
        self.assert_value_error("two classes", metrics.roc_auc_score, [0, 1, 2], [1, 2, 3])
        self.assert_value_error(r"y_score.*\(2, 2\)", metrics.roc_auc_score, [0, 1], np.eye(2))
        self.assert_value_error("y_score.*NaN", metrics.roc_auc_score, [0, 1], [0, np.nan])
        self.assert_value_error("labels=", metrics.log_loss, [0, 1], np.eye(3)[:2])
        self.assert_value_error("sum to 1", metrics.log_loss, [0, 1], np.ones((2, 2)))


class RegressionMetricTest(BaseTestCase):
    def test_column_is_not_broadcast(self):
        self.assertEqual(metrics.mean_squared_error([[1], [2], [3]], [1, 2, 6]), 3)

    def test_unsigned_integers_do_not_wrap(self):
        self.assertEqual(metrics.mean_absolute_error(np.uint8([0]), np.uint8([16])), 16)

    def test_r2_far_from_zero(self):
        y_true, y_pred = 1.7e9 + np.array([[0, 1, 2], [0, 1, 3]])
        self.assert_allclose(metrics.r2_score(y_true, y_pred), 0.5)

    def test_r2_of_a_constant(self):
        self.assert_value_error("undefined", metrics.r2_score, [0.1] * 3, [1, 2, 3])


@requires_package("sklearn")
class ScikitLearnTest(BaseTestCase):
    def assert_same_result(self, name, *args, **kwargs):
        import sklearn.metrics

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about classes that are never predicted
            expected = getattr(sklearn.metrics, name)(*args, **kwargs)
        with self.subTest(name, **kwargs):
            self.assert_allclose(getattr(metrics, name)(*args, **kwargs), expected)

    def test_class_metrics(self):
        random = np.random.RandomState(0)
        for n_samples in (4, 12, 300):
            y_true, y_pred = random.choice(list("abcd"), (2, n_samples), p=[0.6, 0.3, 0.06, 0.04])
            for name in ("accuracy_score", "balanced_accuracy_score", "confusion_matrix"):
                self.assert_same_result(name, y_true, y_pred)
            names = ("precision_score", "recall_score", "f1_score")
            for name, average in itertools.product(names, metrics.AVERAGES[1:]):
                self.assert_same_result(name, y_true, y_pred, average=average)
                self.assert_same_result(name, y_true == "b", y_pred == "b")

    def test_probability_and_regression_metrics(self):
        random = np.random.RandomState(0)
        y = random.randint(3, size=200)
        probabilities = random.dirichlet([1, 1, 1], 200)
        self.assert_same_result("log_loss", y, probabilities)
        self.assert_same_result("log_loss", y, np.eye(3)[y[::-1]])
        self.assert_same_result("roc_auc_score", y == 0, probabilities[:, 0].round(1))
        for name in ("mean_absolute_error", "root_mean_squared_error", "r2_score"):
            self.assert_same_result(name, y, probabilities[:, 0])
