"""The decision tree: impurity formulas, split selection, custom criteria and `describe`."""

from unittest import mock

import numpy as np

import decision_tree
from decision_tree import LEAF, DecisionTree, entropy, gini, information_gain
from tests.support import BaseTestCase, make_blobs, requires_package


class CriterionTest(BaseTestCase):
    def test_formulas_on_play_tennis(self):
        counts = np.array([9, 5])
        high_humidity_counts = np.array([3, 4])
        self.assert_allclose(entropy(counts) / np.log(2), 0.940, atol=5e-4)
        self.assert_allclose(gini(counts), 45 / 98)
        gain = information_gain(counts, high_humidity_counts, entropy)
        self.assert_allclose(gain / np.log(2), 0.152, atol=5e-4)

    def test_pure_node_has_zero_entropy(self):
        self.assertEqual(entropy(np.array([4, 0])), 0)

    def test_counts_may_be_a_list(self):
        self.assert_allclose([entropy([7, 7]), gini([7, 7])], [np.log(2), 0.5])

    def test_replaced_entropy_is_used(self):
        def error_rate(counts):
            return 1 - counts.max(axis=-1) / counts.sum(axis=-1)

        X = np.arange(8)[:, None]
        y = [0, 0, 0, 1, 0, 0, 1, 0]
        self.assertEqual(DecisionTree(1).fit(X, y).nodes_.threshold[0], 2.5)
        # No split reduces the error rate, so all thresholds tie and the lowest is selected.
        with mock.patch.object(decision_tree, "entropy", error_rate):
            self.assertEqual(DecisionTree(1).fit(X, y).nodes_.threshold[0], 0.5)

    def test_callable_criterion(self):
        X, y = make_blobs(80, 3, 3, center_std=1)
        expected = DecisionTree(criterion="gini").fit(X, y).describe()
        for criterion in (gini, lambda counts: 1 - sum((n / sum(counts)) ** 2 for n in counts)):
            with self.subTest(criterion.__name__):
                self.assertEqual(DecisionTree(criterion=criterion).fit(X, y).describe(), expected)

    def test_custom_criterion_is_called_once_per_node(self):
        def custom_gini(counts):
            self.assertEqual(counts.shape, (3,))
            return 1 - ((counts / counts.sum()) ** 2).sum(axis=-1)

        X, y = make_blobs(40, 2, 3, center_std=1)
        expected = DecisionTree(3, "gini").fit(X, y).describe()
        self.assertEqual(DecisionTree(3, custom_gini).fit(X, y).describe(), expected)


class SplitTest(BaseTestCase):
    @requires_package("sklearn")
    def test_matches_scikit_learn_without_ties(self):
        from sklearn.tree import DecisionTreeClassifier

        X, y = make_blobs(3000, 5, 4, center_std=0.7)
        X = X.astype(np.float32)
        for criterion in ("entropy", "gini"):
            with self.subTest(criterion):
                tree = DecisionTree(3, criterion).fit(X, y)
                reference = DecisionTreeClassifier(criterion=criterion, max_depth=3).fit(X, y)
                self.assert_allclose(tree.predict_proba(X + 0.1), reference.predict_proba(X + 0.1))
                self.assert_allclose(tree.nodes_.threshold[0], reference.tree_.threshold[0])

    def test_feature_tie_is_broken_by_gain_at_root(self):
        nodes = DecisionTree().fit([[0, 0], [3, 1], [1, 2], [2, 3]], [0, 0, 1, 2]).nodes_
        self.assert_array_equal(nodes.feature[nodes.feature != LEAF], [1, 1])

    def test_threshold_tie_selects_lower_threshold(self):
        self.assertEqual(DecisionTree(1).fit([[0], [1], [2]], [0, 1, 0]).nodes_.threshold[0], 0.5)

    def test_close_values_are_separated(self):
        for values in (
            [0, 1e-8],
            [1700000000, 1700000001],
            [1 + 2**-52, 1 + 2**-51],
            [1e308, 1.7e308],
        ):
            with self.subTest(values=values):
                X = np.array(values)[:, None]
                self.assert_array_equal(DecisionTree().fit(X, [0, 1]).predict(X), [0, 1])

    def test_depth_above_max_depth_is_an_error(self):
        tree = DecisionTree(2).fit([[0], [1]], [0, 1])
        self.assert_value_error("at 3: max_depth is 2", tree.predict_each_depth, [[0]], [1, 3])

    def test_duplicate_rows_with_different_labels(self):
        tree = DecisionTree().fit([[1], [1]], [0, 1])
        self.assert_array_equal(tree.predict_proba([[1]]), [[0.5, 0.5]])

    def test_xor(self):
        X = [[0, 0], [0, 1], [1, 0], [1, 1]]
        y = [0, 1, 1, 0]
        self.assertEqual(DecisionTree().fit(X, y).score(X, y), 1)

    def test_depth_above_recursion_limit(self):
        X = np.arange(1200)[:, None]
        y = np.arange(1200) % 2
        tree = DecisionTree().fit(X, y)
        self.assertEqual(tree.score(X, y), 1)
        self.assertEqual(tree.describe().count("->"), 1200)


class DescribeTest(BaseTestCase):
    def setUp(self):
        super().setUp()
        self.tree = DecisionTree().fit([[0, 1], [0, 2], [1, 1], [1, 2]], list("aabc"))

    def test_names_counts_and_gains(self):
        expected = [
            "all: 4 rows (a: 2, b: 1, c: 1), split on sky, gain 1.000",
            "|   sky != clear: 2 rows (a: 2) -> a",
            "|   sky = clear: 2 rows (b: 1, c: 1), split on wind, gain 1.000",
            "|   |   wind <= 1.5: 1 row (b: 1) -> b",
            "|   |   wind > 1.5: 1 row (c: 1) -> c",
        ]
        self.assertEqual(self.tree.describe(["sky = clear", "wind"]).split("\n"), expected)

    def test_max_depth_truncates(self):
        text = self.tree.describe(max_depth=1)
        self.assertTrue(text.endswith("x0 > 0.5: 2 rows (b: 1, c: 1) ..."), text)

    def test_errors(self):
        self.assert_value_error("1 names for 2", self.tree.describe, ["sky"])
        self.assert_value_error("not fitted", DecisionTree().describe)
