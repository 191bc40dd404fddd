"""Data splits and cross-validation, and joint training of the candidates in a grid."""

import functools
import itertools

import numpy as np

import knn
import run_me
from benchmarks.checks import compute_linear_objective
from courses.confusion import confusion_matrix
from decision_tree import DecisionTree
from k_nearest_neighbors import KNearestNeighbors
from linear_classifier import LinearClassifier, fit_together
from model_selection import (
    cross_validate_grid,
    fit_and_predict_each,
    make_course_split,
    stratified_folds,
)
from tabular.dataset import Dataset
from tests.support import BaseTestCase, make_blobs, requires_package, slow


def make_linear_grid(alphas):
    return [LinearClassifier(loss, alpha) for loss in ("hinge", "logistic") for alpha in alphas]


class SplitTest(BaseTestCase):
    SORTED_LABELS = np.repeat([0, 1, 2], [5, 12, 33])

    def test_folds_are_a_stratified_partition(self):
        y = self.SORTED_LABELS
        folds = stratified_folds(y)
        self.assert_array_equal(np.sort(np.concatenate([test for _, test in folds])), np.arange(50))
        for index, (train, test) in enumerate(folds):
            with self.subTest(fold=index):
                self.assert_array_equal(np.sort(np.concatenate([train, test])), np.arange(50))
                self.assertLess(np.abs(np.bincount(y[test]) - np.bincount(y) / 5).max(), 1)

    def test_folds_depend_on_seed(self):
        _, default_test = stratified_folds(self.SORTED_LABELS)[0]
        _, seeded_test = stratified_folds(self.SORTED_LABELS, seed=1)[0]
        self.assertNotEqual(default_test.tolist(), seeded_test.tolist())

    def test_fewer_rows_than_folds(self):
        self.assert_value_error("5 folds from 4 rows", stratified_folds, [0, 1, 0, 1])

    @requires_package("sklearn")
    def test_course_split_matches_scikit_learn(self):
        from sklearn.model_selection import train_test_split

        expected = train_test_split(np.arange(1797), test_size=0.3, random_state=42)
        train, test = make_course_split(1797)
        self.assert_array_equal(train, expected[0])
        self.assert_array_equal(test, expected[1])

    def test_subsample_is_stratified_without_replacement(self):
        rows = np.column_stack([np.arange(6000) % 10, np.arange(6000)])
        sample = knn.sample_stratified(rows, 5000, seed=0)
        self.assert_array_equal(np.bincount(sample[:, 0]), [500] * 10)
        self.assertEqual(len(set(sample[:, 1])), 5000)


class ValidationTest(BaseTestCase):
    def test_confusion_matrix_rows_are_true_classes(self):
        actual = confusion_matrix(np.array([0, 0, 1]), np.array([0, 1, 1]), 2)
        self.assert_array_equal(actual, [[1, 1], [0, 1]])

    def test_errors_are_computed_on_held_out_rows(self):
        def predict_first_label_and_zero(X_train, y_train, queries):
            return np.array([y_train[:1].repeat(len(queries)), 0 * queries])

        y = np.array([0, 0, 1, 1, 1])
        splits = [([0, 1], [2, 3, 4]), ([2, 3, 4], [0, 1])]
        validation = cross_validate_grid(predict_first_label_and_zero, y, y, splits)
        self.assert_allclose(validation.errors, [1, 0.6])
        self.assert_allclose(validation.errors_by_split, [[1, 1], [1, 0]])

    def test_scaler_is_fitted_on_training_fold_only(self):
        feature_means = []

        class RecordingClassifier(KNearestNeighbors):
            def fit(self, X, y):
                feature_means.append(X.mean(axis=0))
                return super().fit(X, y)

        X, y = make_blobs(50, 2, 2)
        dataset = Dataset(X + 9, y, ["a", "b"], X + 9, y)
        result = run_me.run_experiment("knn", {"k = 1": RecordingClassifier(1)}, dataset, True, 0)
        self.assert_allclose(feature_means, np.zeros((6, 2)))  # five folds and the refit
        self.assertEqual(result.test_accuracy, 1)


class JointTrainingTest(BaseTestCase):
    def test_predictions_match_separate_fits(self):
        grids = [
            ("tree", [DecisionTree(depth) for depth in (3, None, 1)]),
            ("tree", [DecisionTree(2), DecisionTree(3, "gini")]),
            ("knn", [KNearestNeighbors(k, metric="l1") for k in (2, 9, 5)]),
            ("knn", [KNearestNeighbors(2), KNearestNeighbors(4, "distance")]),
            ("linear", make_linear_grid([1e-2, 1, 10])),
        ]
        for n_features, (family, models) in itertools.product((4, 60), grids):
            with self.subTest(n_features=n_features, models=models):
                X, y = make_blobs(250, n_features, 3, center_std=1 / n_features**0.5)
                X = X.round(1)
                folds = stratified_folds(y)
                fit_jointly = functools.partial(run_me.fit_and_predict_grid, family, models)
                actual = cross_validate_grid(fit_jointly, X, y, folds)
                expected = cross_validate_grid(
                    functools.partial(fit_and_predict_each, models), X, y, folds
                )
                self.assert_array_equal(actual.y_pred, expected.y_pred)

    @slow
    def test_objective_matches_separate_fits_on_wide_data(self):
        X, y = make_blobs(900, 310, 3, center_std=0.05)
        models = make_linear_grid([1e-2, 10])
        fit_together(models, X, y)
        for model in models:
            with self.subTest(model=model):
                reference = LinearClassifier(model.loss, model.alpha).fit(X, y)
                actual = compute_linear_objective(model, X, y, model.loss, model.alpha)
                expected = compute_linear_objective(reference, X, y, model.loss, model.alpha)
                self.assert_allclose(actual, expected, rtol=1e-3)
