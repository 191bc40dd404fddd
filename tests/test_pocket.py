"""The pocket algorithm, on examples that are small enough to compute by hand."""

from unittest import mock

import numpy as np

import PerceptronImp
from PerceptronImp import confMatrix, errorPer, fit_perceptron, pred
from tests.support import BaseTestCase


class PocketTest(BaseTestCase):
    def test_initial_weights_are_kept_if_no_update_improves(self):
        """w takes the values (1, 2), (0, -1), (1, 1), (0, -2). None has fewer errors than w = 0."""
        with mock.patch.object(PerceptronImp, "MAX_EPOCHS", 2):
            self.assert_array_equal(fit_perceptron([[2], [3], [3]], [1, -1, -1]), [0, 0])

    def test_weights_at_convergence(self):
        self.assert_array_equal(fit_perceptron([[1], [-1]], [1, -1]), [0, 2])

    def test_non_separable_data_returns_best_weights(self):
        X = [[-3], [-2], [-1], [1], [2], [3], [4]]
        y = [-1, -1, -1, 1, 1, 1, -1]
        self.assert_array_equal(confMatrix(X, y, fit_perceptron(X, y)), [[3, 1], [0, 3]])

    def test_separable_data(self):
        X = [[1], [2], [3], [4]]
        y = [-1, -1, -1, 1]
        self.assert_array_equal(confMatrix(X, y, fit_perceptron(X, y)), [[3, 0], [0, 1]])

    def test_labels_as_column_vector(self):
        intercept, coefficient = fit_perceptron([[2], [3]], [[1], [-1]])
        self.assertTrue(2 < -intercept / coefficient < 3)

    def test_confusion_matrix_of_single_class(self):
        matrix = confMatrix([[1], [2]], [1, 1], [1, 0])
        self.assert_array_equal(matrix, [[0, 0], [0, 2]])
        self.assertEqual(matrix.dtype.kind, "i")

    def test_invalid_input(self):
        self.assert_value_error(r"\+1 and -1", fit_perceptron, [[1], [2]], [0, 1])
        self.assert_value_error("NaN", fit_perceptron, [[1], [np.nan]], [-1, 1])
        self.assert_value_error(r"\(2, 1\), \(1,\)", fit_perceptron, [[1], [2]], [1])
        self.assert_value_error("leading 1", errorPer, [[1], [2]], [1, 1], [0, 1])
        self.assert_value_error("leading 1", pred, [2], [0, 1])

    def test_handout_alias(self):
        self.assertIs(PerceptronImp.fit_Perceptron, fit_perceptron)

    def test_handout_routines_are_hidden_from_pytest(self):
        self.assertFalse(PerceptronImp.test_Part1.__test__)
        self.assertFalse(PerceptronImp.test_SciKit.__test__)
