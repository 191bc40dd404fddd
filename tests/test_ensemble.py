"""`AutoClassifier` and `AutoRegressor`: their selection, estimate and interface."""

import contextlib
import functools
import io
import os
import pickle
from unittest import mock

import numpy as np

import run_me
from decision_tree import DecisionTree
from k_nearest_neighbors import KNearestNeighbors
from linear_classifier import LinearClassifier
from mlkit import (
    AutoClassifier,
    AutoRegressor,
    Candidate,
    KNearestNeighborsRegressor,
    Ridge,
    members,
    metrics,
)
from mlkit.grids import FittedGrid
from mlkit.scoring import Scorer
from mlkit.selection import select_ensemble
from mlkit.validation import OutOfFold
from model_selection import stratified_folds, stratified_group_folds
from tests.support import BaseTestCase, make_blobs, measure_peak_memory, requires_package, slow


def make_fast_models():
    return [DecisionTree(3), KNearestNeighbors(5), LinearClassifier("logistic", 0.01)]


class EnsembleTestCase(BaseTestCase):
    def setUp(self):
        super().setUp()
        self.random = np.random.RandomState(0)
        patcher = mock.patch.dict(os.environ, OPENBLAS_NUM_THREADS="1")  # forking would dominate
        patcher.start()
        self.addCleanup(patcher.stop)


class ComponentTest(EnsembleTestCase):
    def test_grouped_folds_are_disjoint_stratified_and_balanced(self):
        for trial in range(20):
            with self.subTest(trial=trial):
                groups = self.random.randint(self.random.randint(25, 200), size=400)
                y = np.isin(groups, np.unique(groups)[:5]).astype(int)
                folds = stratified_group_folds(y, groups, 5, 0)
                test_indices = np.concatenate([test for _, test in folds])
                self.assert_array_equal(np.sort(test_indices), np.arange(400))
                for train, test in folds:
                    self.assertFalse(set(groups[train]) & set(groups[test]))
                    self.assertTrue(y[test].any())
                    self.assertLessEqual(abs(len(test) - 80), np.bincount(groups).max())

    def test_shared_fit_equals_separate_fits_and_the_image_run(self):
        X, y = make_blobs(200, 4, 3, center_std=1)
        for family, models in (
            ("tree", [DecisionTree(depth) for depth in (3, None, 1)]),
            ("tree", [DecisionTree(2), DecisionTree(3, "gini")]),
            ("knn", [KNearestNeighbors(k, "distance") for k in (2, 9, 5)]),
            ("linear", [LinearClassifier("logistic", alpha) for alpha in (0.01, 1)]),
            ("linear", [LinearClassifier(solver=solver) for solver in ("sgd", "newton")]),
        ):
            with self.subTest(models=models):
                actual = FittedGrid(models, X, y).predict(X + 0.1)
                self.assert_array_equal(actual, [one.fit(X, y).predict(X + 0.1) for one in models])
                expected = run_me.fit_and_predict_grid(family, models, X, y, X + 0.1)
                self.assert_array_equal(actual, expected)

    def test_linear_probabilities_are_calibrated(self):
        X = self.random.randn(4000, 1)
        expected = 1 / (1 + np.exp(3 - X[:, 0]))  # so imbalanced that the SVM's weight is nearly 0
        y = (self.random.rand(4000) < expected).astype(int)
        for model, labels in (
            (members.CalibratedSVM(1e-4), y),
            (members.OneVsRestLogistic("logistic"), np.append(2, y[1:])),
        ):
            with self.subTest(model):
                actual = model.fit(X, labels).predict_proba(X)[:, 1]
                self.assertLess(np.abs(actual - expected).mean(), 0.015)

    def test_weights_are_inverse_to_independent_error_variances(self):
        y = self.random.randn(5000)
        outputs = (y + self.random.randn(3, 5000) * [[1], [2], [30]])[:, :, None]
        folds = stratified_folds(np.zeros(5000, int), 5, 0)
        selection = select_ensemble(OutOfFold(outputs, [outputs] * 5, [], {}), y, False, folds, 0)
        self.assert_allclose(selection.weights, [0.8, 0.2, 0], atol=0.03)

    def test_balanced_decision_divides_by_class_frequency(self):
        probabilities = np.array([[0.95, 0.05, 0], [0.8, 0.15, 0.05]])
        y = np.repeat([0, 1, 2], [90, 10, 1])
        self.assert_array_equal(Scorer.for_classes(y, "balanced").decide(probabilities), [0, 1])
        self.assert_array_equal(Scorer.for_classes(y, "accuracy").decide(probabilities), [0, 0])

    def test_interval_coverage_with_groups(self):
        groups = np.arange(60).repeat(6)
        y = np.arange(360) % 2
        scorer = Scorer.for_classes(y, "accuracy")
        predictions = y ^ (self.random.rand(400, 60) < 0.2)[:, groups]
        lower, upper = np.transpose(
            [scorer.compute_interval(y, row, groups) for row in predictions]
        )
        self.assertAlmostEqual(np.mean((lower <= 0.2) & (upper >= 0.2)), 0.95, delta=0.03)


class EstimateTest(EnsembleTestCase):
    def test_held_out_targets_affect_neither_training_nor_selection(self):
        X, y = self.random.randn(60, 3), self.random.randn(60)
        models = [
            Ridge(1),
            Ridge(100),
            KNearestNeighborsRegressor(3),
            KNearestNeighborsRegressor(9),
        ]
        original = AutoRegressor(models).search(X, y)
        _, held_out = original.folds[0]
        y[held_out] = y[held_out[::-1]]
        modified = AutoRegressor(models).search(X, y)
        self.assert_allclose(
            modified.ensemble_outputs[held_out], original.ensemble_outputs[held_out]
        )

    def test_groups_stay_in_one_fold(self):
        groups = np.arange(60).repeat(5)
        X = self.random.randn(60, 4)[groups] + 0.01 * self.random.randn(300, 4)
        model = AutoClassifier([KNearestNeighbors(1)])
        self.assertEqual(model.fit(X, groups % 2).estimated_error_, 0)
        self.assertGreater(model.fit(X, groups % 2, groups.astype(str)).estimated_error_, 0.3)
        self.assert_value_error("no missing", model.fit, X, groups % 2, [None, *["a"] * 299])
        self.assert_value_error("5 folds from 3 groups", model.fit, X, groups % 2, groups % 3)


class PredictionTest(EnsembleTestCase):
    def test_default_classifier(self):
        X = self.random.randn(1300, 3)
        y = np.where(X[:, 0] * X[:, 1] > 0, "same", "opposite")
        with contextlib.redirect_stdout(io.StringIO()) as stdout:
            model = AutoClassifier().fit(X[:300], y[:300])
        self.assertEqual(stdout.getvalue(), "")
        model = pickle.loads(pickle.dumps(model))
        test_error = 1 - model.score(X[300:], y[300:])
        self.assertLess(test_error, 0.08)
        self.assertAlmostEqual(model.estimated_error_, test_error, delta=0.05)
        self.assertGreater(model.predict_proba(X).min(), 0)
        self.assertAlmostEqual(sum(entry.weight for entry in model.leaderboard_), 1)
        families = {entry.family for entry in model.leaderboard_}
        self.assertEqual(families, {*run_me.FAMILIES, "ensemble", "baseline"})

    def test_long_tailed_positive_target(self):
        X = self.random.randn(800, 3)
        y = np.exp(11 + X @ [0.8, 0.5, 0.3] + 0.1 * self.random.randn(800))
        predictions = AutoRegressor().fit(X[:300], y[:300]).predict(X[300:])
        self.assertGreater(predictions.min(), 0)
        self.assertGreater(metrics.r2_score(y[300:], predictions), 0.85)

    def test_class_missing_from_a_training_fold(self):
        X, clusters = make_blobs(30, 2, 3, center_std=9)
        for name, labels in (("two others", clusters * 2 % 4), ("one other", np.full(30, 2))):
            with self.subTest(name):
                model = AutoClassifier(metric="accuracy").fit(X, np.append(1, labels[1:]))
                self.assertLess(model.estimated_error_, 0.1)

    def test_single_mistyped_label_is_not_predicted(self):
        X, y = self.random.randn(300, 2), ["OK"] + ["ok"] * 299
        for metric in (None, "balanced"):
            with self.subTest(metric=metric):
                model = AutoClassifier(make_fast_models(), metric).fit(X, y)
                self.assertGreater(model.score(X, y), 0.9)

    @slow
    def test_memory_is_independent_of_the_number_of_categories(self):
        def measure_fit(category_count):
            X = self.random.randint(category_count, size=(1500, 2)).astype(str)
            fit = functools.partial(AutoClassifier().fit, X, self.random.randint(2, size=1500))
            return measure_peak_memory(fit)

        self.assertLess(measure_fit(600), 1.5 * measure_fit(60))


class InterfaceTest(EnsembleTestCase):
    def test_own_models_are_copied_and_named(self):
        X, y = make_blobs(250, 2, 2)
        models = [DecisionTree(2), Candidate("mine", "<b>", KNearestNeighbors(3))]
        leaderboard = AutoClassifier(models).fit(X, y).leaderboard_
        self.assertFalse(hasattr(models[0], "classes_"))
        self.assertRegex(repr(leaderboard), r"\nmine +<b> ")
        self.assertIn("<td>mine</td><td>&lt;b&gt;</td>", leaderboard._repr_html_())

    def test_invalid_arguments(self):
        X, y = make_blobs(20, 2, 2)
        for pattern, model in (
            ("instance with fit and predict_proba", AutoClassifier([DecisionTree])),
            ("instance with fit and predict_proba", AutoClassifier([LinearClassifier("hinge")])),
        ):
            with self.subTest(pattern):
                self.assert_value_error(pattern, model.fit, X, y)
        self.assert_value_error("non-empty list", AutoClassifier, [])
        self.assert_value_error("metric", AutoClassifier, metric="f1")
        self.assert_value_error("groups must have shape", AutoRegressor().fit, X, y, [1, 2])
        self.assert_value_error("fit", AutoRegressor().predict, X)

    @requires_package("pandas")
    @requires_package("sklearn")
    def test_data_frame_in_scikit_learn_tools(self):
        import pandas as pd
        from sklearn.ensemble import ExtraTreesClassifier
        from sklearn.model_selection import GridSearchCV

        frame = pd.DataFrame({"colour": self.random.choice(["red", "blue", None], 400)})
        frame["size"] = np.where(np.arange(400) % 9, self.random.rand(400), np.nan)
        y = (frame["colour"] == "red") | (frame["size"] > 0.8)
        model = AutoClassifier([*make_fast_models(), ExtraTreesClassifier(3, random_state=0)])
        grid = {"metric": ["accuracy", "balanced"]}
        search = GridSearchCV(model, grid, cv=3, scoring="roc_auc", error_score="raise")
        self.assertGreater(search.fit(frame, y).best_score_, 0.98)
        reordered = frame[["size", "colour"]]
        self.assert_array_equal(search.predict(reordered), search.predict(frame))
