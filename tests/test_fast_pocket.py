"""The pocket algorithm's accelerator gives exactly the reference implementation's weights."""

import itertools
from unittest import mock

import numpy as np

import course_data
import PerceptronImp
from tests.support import RUN_SLOW_TESTS, BaseTestCase, measure_peak_memory


class PocketAcceleratorTest(BaseTestCase):
    def assert_matches_reference(self, X, y, max_epochs):
        with_ones = np.column_stack([np.ones(len(X)), X])
        with mock.patch.object(PerceptronImp, "MAX_EPOCHS", max_epochs):
            expected = PerceptronImp.pocket_algorithm.__wrapped__(with_ones, 1.0 * y)
            self.assert_array_equal(PerceptronImp.fit_perceptron(X, y), expected)

    def test_iris(self):
        X, species = course_data.load_iris()
        for seed in range(3):
            rows = 50 + np.random.RandomState(seed).permutation(100)[20:]
            y = np.where(species[rows] == 1, 1, -1)
            with self.subTest(seed=seed):
                self.assert_matches_reference(X[rows], y, 5000 if RUN_SLOW_TESTS else 400)

    def test_margins_that_are_zero_up_to_rounding(self):
        random = np.random.RandomState(0)
        for scale, max_epochs in itertools.product((1, 0.1, 0.3, 1e9), (1, 2, 3, 200)):
            X = random.randint(-3, 4, (9, 2)) * scale
            with self.subTest(scale=scale, max_epochs=max_epochs):
                self.assert_matches_reference(X, random.choice([-1, 1], 9), max_epochs)
                self.assert_matches_reference(X, np.where(X[:, 0] > 0, 1, -1), max_epochs)

    def test_several_blocks(self):
        for n_samples, max_epochs in ((600, 5000), (2500, 3)):
            X = np.random.RandomState(0).randn(n_samples, 3)
            with self.subTest(n_samples=n_samples):
                self.assert_matches_reference(X, np.where(X @ [1, 2, 3] > 0.5, 1, -1), max_epochs)

    def test_memory_is_proportional_to_the_input(self):
        X = np.random.RandomState(0).randn(50000, 2)
        y = np.where(X[:, 0] > 0, 1, -1)
        X[:, 0] += 0.1 * y
        peak_bytes = measure_peak_memory(lambda: PerceptronImp.fit_perceptron(X, y))
        self.assertLess(peak_bytes, 12 * X.nbytes)
