"""The neighbour search's accelerator gives exactly the reference implementation's results."""

import contextlib
import itertools
import pickle
from unittest import mock

import numpy as np

import knn
import utils
from fast.neighbors import cs360, search
from fast.neighbors.kd_tree import KDTree
from fast.neighbors.ranking import Ranker
from k_nearest_neighbors import KNearestNeighbors, find_neighbors
from tests.support import RUN_SLOW_TESTS, BaseTestCase

DISTANCES = {"l2": utils.euclidean_distance, "l1": utils.manhattan_distance}


def encode_one_hot(classes):
    return classes[:, None] == np.arange(classes.max() + 1)


def make_difficult_matrices(random, n_samples, n_features):
    """Return feature matrices, by name, that test the filters' error bounds."""
    shape = (n_samples, n_features)
    normal = random.randn(*shape)
    outliers = normal.copy()
    outliers[random.randint(n_samples, size=3), 0] = 1e30, -1e15, 1e60
    outliers[-1, -1] = 1e30
    return {
        "normal": normal,
        "outliers": outliers,
        "offset": normal + 1.7e9,
        "tiny": normal * 1e-30,
        "huge": normal * 1e40,
        "heavy tails": normal**9,
        "mixed scales": normal * 10.0 ** random.randint(-8, 8, n_features),
        "distant clusters": normal + 1e8 * random.randint(2, size=(n_samples, 1)),
        "ties up to rounding": random.randint(3, size=shape) * 0.1,
        "duplicates": normal[random.randint(7, size=n_samples)],
        "small integers": random.randint(3, size=shape) + 1e9,
        "integers but one": np.vstack([random.randint(3, size=shape)[1:], normal[:1]]),
        "uint8": random.randint(256, size=shape).astype(np.uint8),
        "float32": (normal + 1000).astype(np.float32),
        "sparse": normal * (random.rand(*shape) < 0.01),
    }


@contextlib.contextmanager
def record_filters():
    """Yield a list that receives each filter that a search builds, with its number of rows."""
    filters = []

    def make_recorder(filter_class):
        class Recorder(filter_class):
            def __init__(self, X, *arguments):
                super().__init__(X, *arguments)
                filters.append((self, len(X)))

        return Recorder

    names = ("KDTree", "ProductFilter", "IntegerFilter")
    recorders = {name: make_recorder(getattr(search, name)) for name in names}
    with mock.patch.multiple(search, **recorders):
        yield filters


class SearchTest(BaseTestCase):
    def assert_matches_reference(self, X, classes, queries, k, metric, index=None):
        distance = DISTANCES[metric]
        index = index or search.Index(X, classes, k, distance)
        expected = find_neighbors(X, classes, encode_one_hot(classes), queries, k, distance)
        single_query = index.find_neighbors(queries[-1:], None)  # at first, this uses no filter
        for actual_array, expected_array in zip(single_query, expected):
            self.assert_array_equal(actual_array, expected_array[-1:])
        for actual_array, expected_array in zip(index.find_neighbors(queries, None), expected):
            self.assert_array_equal(actual_array, expected_array)

    def test_difficult_matrices(self):
        random = np.random.RandomState(0)
        shapes = [(25, 1), (60, 5), (400, 70), (2500, 12), (1500, 1), (3100, 3)]
        for (n_samples, n_features), metric in itertools.product(shapes, DISTANCES):
            for name, X in make_difficult_matrices(random, n_samples + 8, n_features).items():
                classes = random.randint(4, size=n_samples)
                k = int(random.choice([1, 2, 5, 25, n_samples]))
                with self.subTest(name, shape=X.shape, metric=metric, k=k):
                    self.assert_matches_reference(X[:n_samples], classes, X[-12:], k, metric)

    def test_integers_on_either_side_of_the_limit_of_exact_rounding(self):
        random = np.random.RandomState(6)
        for n_features, limit in itertools.product((1, 8, 300), (2, 5, 20, 100, 300, 600, 5000)):
            X = random.randint(limit, size=(120, n_features)).astype(float)
            classes = random.randint(3, size=100)
            with self.subTest(n_features=n_features, limit=limit):
                self.assert_matches_reference(X[:100], classes, X[90:], 7, "l2")
                self.assert_matches_reference(
                    X[:100] + 1e-9 * (X[:100] == 1), classes, X[90:], 7, "l2"
                )

    def test_regression_targets(self):
        random = np.random.RandomState(5)
        clusters = random.randint(5, size=(6000, 6)) + 1e5 * random.randint(2, size=(6000, 1))
        for name, X in {**make_difficult_matrices(random, 300, 2), "clusters": clusters}.items():
            queries = np.vstack([X[:10], X[:10] / 2 + X[10:20] / 2])
            classes = np.zeros(len(X), int)
            targets = random.randint(100, size=(len(X), 2)).astype(float)  # their sums are exact
            expected = find_neighbors(X, classes, targets, queries, 4, DISTANCES["l1"])[2]
            index = search.Index(X, classes, 4, DISTANCES["l1"])
            with self.subTest(name):
                self.assert_array_equal(index.find_neighbors(queries[:1], targets)[2], expected[:1])
                self.assert_array_equal(index.find_neighbors(queries, targets)[2], expected)

    def test_many_queries_with_more_candidates_than_fit_in_memory(self):
        random = np.random.RandomState(1)
        for n_features, metric in ((2, "l2"), (9, "l2"), (9, "l1")):
            X = random.randn(3000, n_features)
            classes = random.randint(3, size=3000)
            queries = random.randn(2200, n_features)
            queries[:400] *= 1e20  # from there, every row is a candidate
            actual = search.Index(X, classes, 3, DISTANCES[metric]).find_neighbors(queries, None)
            compared = slice(None, None, 1 if RUN_SLOW_TESTS else 20)
            expected = find_neighbors(
                X, classes, encode_one_hot(classes), queries[compared], 3, DISTANCES[metric]
            )
            with self.subTest(n_features=n_features, metric=metric):
                for actual_array, expected_array in zip(actual, expected):
                    self.assert_array_equal(actual_array[compared], expected_array)

    def test_rows_are_partitioned_at_a_missing_value_code_or_between_clusters(self):
        random = np.random.RandomState(2)
        classes = random.randint(3, size=6000)
        coded = random.randn(6300, 9)
        coded[random.rand(6300) < 0.4, 0] = -9999
        clusters = random.randn(6300, 9).round() + 1e5 * random.randint(3, size=(6300, 1))
        for (name, X), metric in itertools.product(
            {"coded": coded, "clusters": clusters}.items(), DISTANCES
        ):
            X[-20:] = (X[:20] + X[20:40]) / 2  # some of these lie midway between clusters
            with self.subTest(name, metric=metric), record_filters() as filters:
                index = search.Index(X[:6000], classes, 4, DISTANCES[metric])
                index.find_neighbors(X[6000:], None)
                self.assertLess(filters[-1][1], 4500)
                self.assert_matches_reference(X[:6000], classes, X[-40:], 4, metric, index)

    def test_many_clusters_are_partitioned_before_any_filter_is_built(self):
        random = np.random.RandomState(4)
        X = random.randn(21200, 9) + 5000 * random.randn(12, 9)[random.randint(12, size=21200)]
        X[-10:] = (X[:10] + X[10:20]) / 2
        classes = random.randint(3, size=20000)
        for metric in DISTANCES:
            with self.subTest(metric), record_filters() as filters:
                index = search.Index(X[:20000], classes, 4, DISTANCES[metric])
                index.find_neighbors(X[20000:-10], None)
                self.assertEqual(sum(row_count for _, row_count in filters), 20000)
                self.assertLess(max(row_count for _, row_count in filters), 5000)
                self.assert_matches_reference(X[:20000], classes, X[-20:], 4, metric, index)

    def test_tree_over_its_work_budget_is_replaced_by_a_scan(self):
        random = np.random.RandomState(2)
        X = random.randn(6300, 9)
        X[:, 0] = np.exp(10 + X[:, 0])  # like an income, this dominates the distance
        classes = random.randint(3, size=6000)
        index = search.Index(X[:6000], classes, 5, DISTANCES["l1"])
        with record_filters() as filters:
            index.find_neighbors(X, None)
            self.assert_matches_reference(X[:6000], classes, X[-30:], 5, "l1", index)
            ((tree, _),) = filters
            self.assertIsInstance(tree, KDTree)
            tree.work_budget = 0
            self.assert_matches_reference(X[:6000], classes, X[-30:], 5, "l1", index)
            self.assertNotIsInstance(filters[1][0], KDTree)

    def test_kd_tree_on_difficult_matrices(self):
        """A search would not choose the tree for so few rows."""
        random = np.random.RandomState(3)
        shapes = [(700, 1), (900, 3), (300, 12)]
        for (n_samples, n_features), metric in itertools.product(shapes, DISTANCES):
            for name, rows in make_difficult_matrices(random, n_samples + 8, n_features).items():
                X, queries = rows[:n_samples], rows[-12:]
                classes = random.randint(4, size=n_samples)
                k = int(random.choice([1, 5, 25]))
                with np.errstate(all="ignore"):
                    ranker = Ranker(X, classes, k, DISTANCES[metric])
                    searched = ranker.searched_rows
                    tree = KDTree(X if searched is None else X[searched], k, metric == "l2", 99)
                actual = ranker.find_neighbors(tree, searched, queries, ranker.merge_targets(None))
                expected = find_neighbors(
                    X, classes, encode_one_hot(classes), queries, k, DISTANCES[metric]
                )
                with self.subTest(name, shape=X.shape, metric=metric, k=k):
                    for actual_array, expected_array in zip(actual, expected):
                        self.assert_array_equal(actual_array, expected_array)


class ModelTest(BaseTestCase):
    def setUp(self):
        super().setUp()
        self.X = np.random.RandomState(0).randn(200, 3)
        self.y = np.arange(200) % 3

    def test_filter_is_reused_until_the_model_changes(self):
        model = KNearestNeighbors().fit(self.X, self.y)
        changes = {
            "first search": (1, lambda: None),
            "no change": (1, lambda: None),
            "k": (2, lambda: model.set_params(n_neighbors=3)),
            "metric": (3, lambda: model.set_params(metric="l1")),
            "refit": (4, lambda: model.fit(self.X + 1, self.y)),
        }
        with record_filters() as filters:
            for name, (expected_count, apply_change) in changes.items():
                apply_change()
                model.predict(self.X)
                with self.subTest(name):
                    self.assertEqual(len(filters), expected_count)

    def test_predict_matches_the_reference(self):
        random = np.random.RandomState(0)
        for n_samples, n_features in ((40, 1), (600, 3), (300, 40)):
            for name, X in make_difficult_matrices(random, n_samples + 30, n_features).items():
                y = random.randint(random.choice([1, 2, 5]), size=n_samples)
                k = random.choice([1, 2, 5, 12])
                model = KNearestNeighbors(k, metric=random.choice(["l1", "l2"]).item())
                model.fit(X[:n_samples], y)
                queries = X[-40:]
                neighbors = KNearestNeighbors._search.__wrapped__(model, queries)
                expected = model.classes_[model._count_votes(neighbors).argmax(axis=1)]
                with self.subTest(name, shape=X.shape, model=model):
                    self.assert_array_equal(model.predict(queries), expected)

    def test_predict_calls_an_overridden_method(self):
        class NearestVotesOnly(KNearestNeighbors):
            def _compute_weights(self, distances):
                return 1.0 * (distances == distances[:, :1])

        actual = NearestVotesOnly(5).fit(self.X, self.y).predict(self.X)
        self.assert_array_equal(actual, self.y)

    def test_pickle_does_not_depend_on_the_accelerator(self):
        model = KNearestNeighbors().fit(self.X, self.y)
        expected = model.predict(self.X)
        pickled = pickle.dumps(model)
        self.assertNotIn(b"fast", pickled)
        self.assert_array_equal(pickle.loads(pickled).predict(self.X), expected)


class CS360Test(BaseTestCase):
    def test_matches_reference(self):
        random = np.random.RandomState(0)
        for n_samples, n_features in ((30, 1), (150, 3), (60, 200)):
            for name, X in make_difficult_matrices(random, n_samples + 4, n_features).items():
                rows = np.column_stack([random.choice([-1.0, 2, 7], len(X)), X])
                train, test = rows[:n_samples], rows[-6:]
                actual = cs360.classify_all(train, test, 6)
                with self.subTest(name, shape=X.shape):
                    if test[:, 1:].any() and train[:, 1:].any():
                        self.assert_array_equal(
                            actual, knn.classify_all.__wrapped__(train, test, 6)
                        )
                    else:
                        self.assertIsNone(actual)

    def test_unsupported_values_are_declined(self):
        rows = np.random.RandomState(0).rand(5, 3)
        cases = {"float32": rows.astype(np.float32), "tiny": rows * 1e-200, "NaN": rows * np.nan}
        for name, test in cases.items():
            with self.subTest(name):
                self.assertIsNone(cs360.classify_all(rows, test, 1))
