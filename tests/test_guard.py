"""The seam between the algorithms and their accelerators. test_edits.py covers edited files."""

from unittest import mock

import numpy as np

import knn
import PerceptronImp
import utils
from decision_tree import DecisionTree
from fast import guard
from k_nearest_neighbors import KNearestNeighbors
from tests.support import BaseTestCase, make_blobs
from tests.update_checksums import compute_checksums


class GuardTest(BaseTestCase):
    def test_checksums_are_current(self):
        hint = "run `python3 -m tests.update_checksums`"
        self.assertEqual(guard.CHECKSUMS, compute_checksums(), hint)

    def test_accelerators_run_by_default(self):
        X, y = make_blobs(20, 2, 2)
        rows = np.column_stack([y, X])
        calls = {
            "fast.neighbors.model.Index": lambda: KNearestNeighbors().fit(X, y).predict(X),
            "fast.neighbors.cs360.Index": lambda: knn.classify_all(rows, rows, 3),
            "fast.tree.growth.Splitter": lambda: DecisionTree().fit(X, y),
            "fast.pocket.make_batches": lambda: PerceptronImp.fit_perceptron(X, 2 * y - 1),
        }
        for target, call in calls.items():
            with self.subTest(target), mock.patch(target, side_effect=InterruptedError):
                self.assertRaises(InterruptedError, call)

    def test_reference_runs_if_the_accelerator_declines(self):
        def accelerator(a, b):
            return "accelerated" if a[0] else None

        distance = guard.accelerate(utils.manhattan_distance, accelerator)
        self.assertEqual([distance([1], [3]), distance([0], [3])], ["accelerated", 3])

    def test_unknown_reference_runs_with_one_warning(self):
        def unknown_function():
            return "reference"

        function = guard.accelerate(unknown_function, lambda: "accelerated")
        self.assertEqual([function(), function()], ["reference"] * 2)
        expected = "`unknown_function` is custom or modified: the accelerator is disabled\n"
        self.assertEqual(self.stderr.getvalue(), expected)
