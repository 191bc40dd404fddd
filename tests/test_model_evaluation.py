"""`train_test_split`, `cross_validate`, and the manual's example of both."""

import re

import numpy as np

from k_nearest_neighbors import KNearestNeighbors
from model_selection import cross_validate, stratified_folds, train_test_split
from tests.support import ROOT, BaseTestCase, is_installed, make_blobs, requires_package


class TrainTestSplitTest(BaseTestCase):
    def test_classes_keep_their_proportions(self):
        random = np.random.RandomState(0)
        for trial in range(50):
            y = np.sort(random.choice(3, random.randint(20, 200), p=[0.7, 0.2, 0.1]))
            indices = np.arange(len(y))
            train, test, y_train, y_test = train_test_split(indices, y, 0.3, seed=trial)
            with self.subTest(trial=trial):
                self.assert_array_equal(np.sort(np.append(train, test)), indices)
                self.assert_array_equal(np.append(y_train, y_test), y[np.append(train, test)])
                expected = np.bincount(y, minlength=3) * len(test) / len(y)
                self.assertLess(np.abs(np.bincount(y_test, minlength=3) - expected).max(), 1)

    def test_size(self):
        for test_size, expected in ((0.07, 7), (0.071, 8), (30, 30)):
            with self.subTest(test_size=test_size):
                self.assertEqual(
                    len(train_test_split(range(100), [0] * 100, test_size)[1]), expected
                )

    def test_regression_split_depends_on_the_seed(self):
        for y in (np.arange(40) / 7, np.arange(40) * 1000):
            test_sets = {frozenset(train_test_split(y, y, seed=seed)[1]) for seed in (0, 0, 1, 2)}
            self.assertEqual(len(test_sets), 3)

    def test_invalid_input(self):
        for test_size in (0, 0.0, 1.0, 4, -1, 1.5):
            self.assert_value_error("test_size", train_test_split, np.eye(4), [0] * 4, test_size)
        self.assert_value_error("4 rows.*3 values", train_test_split, np.eye(4), [0] * 3)

    @requires_package("pandas")
    def test_dataframe_with_a_shuffled_index(self):
        import pandas as pd

        table = pd.DataFrame({"x": range(8), "y": list("aaaabbbb")}, index=range(8)[::-1])
        X_train, _, y_train, _ = train_test_split(table[["x"]], table["y"])
        self.assertEqual((X_train["x"] >= 4).tolist(), (y_train == "b").tolist())


class CrossValidateTest(BaseTestCase):
    def test_matches_a_loop_over_the_folds(self):
        X, y = make_blobs(60, 2, 3, center_std=1)
        model = KNearestNeighbors(3)
        actual = cross_validate(model, X.tolist(), y.tolist(), cv=4).test_scores
        self.assertFalse(hasattr(model, "classes_"))
        expected = [
            model.fit(X[train], y[train]).score(X[test], y[test])
            for train, test in stratified_folds(y, 4)
        ]
        self.assert_allclose(actual, expected)

    def test_groups_prevent_leakage(self):
        random = np.random.RandomState(0)
        subjects = np.repeat(np.arange(100), 4)
        X = random.randn(100, 5)[subjects]
        y = random.choice(["ill", "well"], 100)[subjects]
        names = [f"patient {subject}" for subject in subjects]
        self.assertGreater(cross_validate(KNearestNeighbors(1), X, y).test_scores.mean(), 0.95)
        scores = cross_validate(KNearestNeighbors(1), X, y, groups=names).test_scores
        self.assertLess(scores.mean(), 0.65)

    def test_invalid_input(self):
        X, y = make_blobs(20, 2, 2)
        arguments = KNearestNeighbors(1), X, y
        self.assert_value_error("cv", cross_validate, *arguments, cv=1)
        self.assert_value_error("5 folds from 2 groups", cross_validate, *arguments, groups=y)
        self.assert_value_error("groups must have", cross_validate, *arguments, groups=y[1:])

    @requires_package("sklearn")
    def test_scikit_learn_regressor(self):
        from sklearn.linear_model import LinearRegression

        X, _ = make_blobs(40, 3, 1)
        scores = cross_validate(LinearRegression(), X, X @ [1, 2, 3]).test_scores
        self.assert_allclose(scores, np.ones(5))


class ManualTest(BaseTestCase):
    def test_example(self):
        page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
        *blocks, plots = re.findall(r"(?s)```python\n(.*?)```", page)
        has_plots = is_installed("matplotlib")
        code = "".join(blocks) + plots * has_plots
        stdout = self.run_python("-c", code, env={"PYTHONPATH": str(ROOT)}).stdout
        scores = [float(score) for score in re.findall(r"(?:tree|F1|AUC): (.*)", stdout)]
        self.assertEqual(len(scores), 3)
        self.assertGreater(min(scores), 0.8)
        self.assertIn("most important: months", stdout)
        self.assertEqual((self.directory / "months.png").exists(), has_plots)
