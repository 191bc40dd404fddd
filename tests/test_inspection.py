"""Permutation importance, partial dependence and the plots, on models with known answers."""

import numpy as np

from decision_tree import DecisionTree
from mlkit import AutoRegressor, Ridge, inspection, plots
from tests.support import BaseTestCase, make_blobs, requires_package

X = np.random.RandomState(0).randn(2000, 3)
Y = X @ [1.0, 3, 0]


class InspectionTest(BaseTestCase):
    def test_importance_in_a_linear_model(self):
        result = inspection.permutation_importance(Ridge(0).fit(X, Y), X, Y)
        expected = 2 * np.array([1, 9, 0]) * X.var(axis=0) / Y.var()
        self.assert_allclose(result.importances_mean, expected, rtol=0.05, atol=1e-9)
        self.assertEqual(result.importances.shape, (3, 5))

    def test_dependence_in_a_linear_model(self):
        result = inspection.partial_dependence(Ridge(0).fit(X, Y), X, 1)
        self.assert_allclose(np.diff(result.average[0]), 3 * np.diff(result.grid_values))
        self.assert_allclose(result.grid_values[[0, -1]], [-2.05, 2.05], atol=0.15)
        self.assert_value_error("below 3", inspection.partial_dependence, Ridge(), X, 3)

    def assert_categorical_feature_is_inspected(self, make_table, name):
        colours = np.array(["red", "blue"])[np.arange(300) % 2].tolist()
        table = make_table([*map(list, zip(X[:300, 0], colours))])
        y = 5.0 * np.equal(np.arange(300) % 2, 0)
        model = AutoRegressor([Ridge(0)]).fit(table, y)
        result = inspection.partial_dependence(model, table, name)
        self.assertEqual(result.grid_values.tolist(), ["blue", "red"])
        self.assert_allclose(result.average, [[0, 5]], atol=1e-4)
        importances = inspection.permutation_importance(model, table, y).importances_mean
        self.assert_allclose(importances, [0, 2], atol=0.2)

    def test_list_of_rows(self):
        self.assert_categorical_feature_is_inspected(list, "x1")

    @requires_package("pandas")
    def test_data_frame(self):
        import pandas as pd

        def make_frame(rows):
            return pd.DataFrame(rows, range(300, 0, -1), ["size", "colour"])

        self.assert_categorical_feature_is_inspected(make_frame, "colour")


@requires_package("matplotlib")
class PlotTest(BaseTestCase):
    def get_axes(self, figure):
        self.assertTrue(figure._repr_png_().startswith(b"\x89PNG"))
        return figure.axes[0]

    def test_roc_curve(self):
        axes = self.get_axes(plots.plot_roc_curve(["a", "$^$", "a", "$^$"], [0.9, 0.5, 0.4, 0.1]))
        points = [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]
        self.assert_array_equal(axes.lines[0].get_xydata(), points)
        self.assertEqual(axes.lines[0].get_label(), "AUC 0.750")

    def test_confusion_matrix(self):
        axes = self.get_axes(plots.plot_confusion_matrix(["$^$", "$^$", "b"], ["b", "b", "b"]))
        self.assert_array_equal(axes.images[0].get_array(), [[0, 2], [0, 1]])

    def test_residuals(self):
        axes = self.get_axes(plots.plot_residuals([1, 5], [2, 3]))
        self.assert_array_equal(axes.lines[0].get_xydata(), [[2, -1], [3, 2]])

    def test_importance_and_dependence(self):
        model = Ridge().fit(X, Y)
        importance = inspection.permutation_importance(model, X, Y)
        labels = self.get_axes(plots.plot_permutation_importance(importance)).get_yticklabels()
        self.assertEqual([label.get_text() for label in labels], ["x1", "x0", "x2"])
        dependence = inspection.partial_dependence(model, X, 0)
        line = self.get_axes(plots.plot_partial_dependence(dependence)).lines[0]
        self.assert_array_equal(line.get_ydata(), dependence.average[0])

    def test_decision_boundary_regions_contain_their_samples(self):
        points, y = make_blobs(30, 2, 3, center_std=20)
        model = DecisionTree().fit(points, y)
        axes = self.get_axes(plots.plot_decision_boundary(model, points, y))
        for label, region in enumerate(axes.collections):
            self.assert_array_equal(region.get_paths()[0].contains_points(points), y == label)
        self.assertEqual(len(axes.collections), 3)
        self.assert_value_error("two numeric", plots.plot_decision_boundary, model, X, Y)
