"""The decision tree's accelerator grows exactly the reference implementation's tree."""

from unittest import mock

import numpy as np

import course_data
import decision_tree
from decision_tree import DecisionTree, entropy, gini
from fast.tree import growth, regression
from mlkit import regression_tree
from tests.support import RUN_SLOW_TESTS, BaseTestCase, make_blobs, measure_peak_memory


class TreeAcceleratorTest(BaseTestCase):
    def assert_matches_reference(self, X, classes, impurity=entropy, max_depth=None):
        actual = growth.grow_tree(X, classes, impurity, max_depth)
        expected = decision_tree.grow_tree.__wrapped__(X, classes, impurity, max_depth)
        for name, actual_array, expected_array in zip(
            decision_tree.Nodes._fields, actual, expected
        ):
            with self.subTest(name):
                self.assert_array_equal(actual_array, expected_array)

    def test_random_data_with_and_without_ties(self):
        random = np.random.RandomState(0)
        for trial in range(120 if RUN_SLOW_TESTS else 48):
            shape = random.randint(1, 70), random.randint(1, 6)
            X = random.randn(*shape) if trial % 2 else random.randint(4, size=shape)
            classes = random.randint(random.randint(2, 9), size=len(X))
            impurity = (gini, entropy)[random.randint(2)]
            with self.subTest(trial=trial):
                self.assert_matches_reference(X, classes, impurity, (None, 2, 4)[trial % 3])

    def test_regression(self):
        random = np.random.RandomState(0)
        for trial in range(90 if RUN_SLOW_TESTS else 36):
            shape = random.randint(1, 60), random.randint(1, 6)
            X = random.randn(*shape) if trial % 2 else random.randint(3, size=shape)
            y = X.sum(axis=1) + random.randn(len(X))
            y = (y, y.round(), np.exp(9 * y))[trial % 3]
            max_depth = (None, 3)[trial % 5 == 0]
            with mock.patch.object(regression, "BATCH_CELLS", (1, 2**17)[trial % 4 // 2]):
                actual = regression.grow_regression_tree(X, y, max_depth)
            expected = regression_tree.grow_regression_tree.__wrapped__(X, y, max_depth)
            with self.subTest(trial=trial):
                for actual_array, expected_array in zip(actual, expected):
                    self.assert_array_equal(actual_array, expected_array)

    def test_digits(self):
        X, y = course_data.load_digits()
        rows = slice(None if RUN_SLOW_TESTS else 200)
        for impurity in (entropy, gini):
            with self.subTest(impurity.__name__):
                self.assert_matches_reference(X[rows], y[rows], impurity)

    def test_uint8_features_and_over_256_classes(self):
        X = np.random.RandomState(0).randint(256, size=(300, 2)).astype(np.uint8)
        self.assert_matches_reference(X, np.arange(300), max_depth=4)

    def test_binary_features_in_small_batches(self):
        random = np.random.RandomState(0)
        for trial in range(0, 40, 1 if RUN_SLOW_TESTS else 3):
            n_samples = random.randint(2, 200)
            one_hot = np.eye(9)[random.randint(9, size=n_samples)] * 0.3 - 7 * (trial % 2)
            other_features = [
                random.rand(n_samples, 3) < 0.5,
                np.ones(n_samples),
                np.where(
                    np.arange(n_samples) % 70 == 69, 2, one_hot[:, 0] > 0
                ),  # a late third value
                random.randn(n_samples),
            ]
            X = np.column_stack([one_hot, *other_features[: trial % 5]])
            X = X[:, random.permutation(X.shape[1])]
            classes = random.randint(2 + trial, size=n_samples)
            binary = mock.patch.multiple(
                "fast.tree.binary_features", BATCH_CELLS=99 * trial, MIN_CELLS=1
            )
            splitter = mock.patch("fast.tree.splitter.BATCH_CELLS", 1 + 20 * trial)
            with self.subTest(trial=trial), binary, splitter:
                self.assert_matches_reference(X, classes, gini if trial < 20 else entropy)

    def test_one_hot_and_numeric_features(self):
        random = np.random.RandomState(0)
        X = np.column_stack(
            [np.eye(12)[random.randint(12, size=900)], random.rand(900, 3).round(1)]
        )
        for batch_cells in (1, 2**17):
            with self.subTest(batch_cells=batch_cells):
                with mock.patch("fast.tree.splitter.BATCH_CELLS", batch_cells):
                    self.assert_matches_reference(X, random.randint(2, size=900), max_depth=12)

    @mock.patch("fast.tree.splitter.binary_features", None)
    def test_binary_features_without_their_optional_module(self):
        random = np.random.RandomState(0)
        X = np.column_stack([np.eye(12)[random.randint(12, size=900)], random.rand(900).round(1)])
        self.assert_matches_reference(X, random.randint(3, size=900))

    def test_64_bit_keys(self):
        with mock.patch.multiple("fast.tree.splitter", BATCH_CELLS=600, MAX_32_BIT_KEYS=0):
            self.assert_matches_reference(*make_blobs(300, 7, 5, center_std=0.5))

    def test_memory_is_less_than_samples_times_classes(self):
        X = np.random.RandomState(0).rand(5000, 2)
        y = np.arange(5000) % 1000
        peak_bytes = measure_peak_memory(lambda: DecisionTree().fit(X, y).predict(X))
        self.assertLess(peak_bytes, 5000 * 1000 * 2)
