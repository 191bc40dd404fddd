"""Each scene shows the values that its model computes, at their true positions."""

import base64
import html
import math
import re
import zlib
from unittest import mock

import numpy as np

import utils
from decision_tree import DecisionTree
from linear_classifier import LinearClassifier
from multilayer_perceptron import MultilayerPerceptron
from scenes.animation import Context, NetworkOptions
from scenes.axes import make_linear_axis
from scenes.catalog import SCENES
from scenes.charts import describe_fit
from scenes.datasets import Scores, Source, load_builtin, split_samples
from scenes.decision_plot import DecisionPlot
from scenes.page import describe_dataset
from scenes.solution import Solution
from tests.scene_support import DATASET_NAMES, load_splits, parse_error_rates, parse_tick_label
from tests.support import BaseTestCase, slow

TRAIN_SIZE = 100
TEST_SIZE = 50
PIXEL_TOLERANCE = 0.15  # coordinates have one decimal


def animate(scene, dataset, **network):
    """Return a scene's animations. `dataset` may be the name of a built-in one."""
    if isinstance(dataset, str):
        dataset = load_builtin(dataset, 42)
    return SCENES[scene].animate(dataset, Context(42, NetworkOptions(**network), Solution(None)))


def make_dataset(first_column, second_column, y=None):
    X = np.column_stack([first_column, second_column]).astype(float)
    y = np.arange(len(X)) % 2 if y is None else y
    return split_samples(Source("table", ("a", "b"), "label", len(X)), X, y, ("no", "yes"), 0)


def get_panels(animation, label):
    (frame,) = [frame for frame in animation.frames if frame.label == label]
    return [panel for column in frame.columns for panel in column]


def parse_path(graphic, css_class):
    """Return the absolute coordinates in all the paths of a CSS class, (n, 2)."""
    data = "".join(re.findall(f'<path class="{css_class}" d="(.*?)"', graphic))
    return np.array(" ".join(re.findall(r"M([-\d. ]+)", data)).split(), float).reshape(-1, 2)


def parse_ticks(graphic, axis):
    """Return the values that the tick labels of the axis "x" or "y" state, and their pixels."""
    ticks = re.findall(rf'"{axis}-tick"><path [^>]*d="M(\S+) ([\d.]+).*?>([^<]+)</text>', graphic)
    values = [parse_tick_label(label) for _, _, label in ticks]
    return np.array(values), np.array([tick["xy".index(axis)] for tick in ticks], float)


def read_values(graphic, pixels):
    """Return the values at `pixels`, by linear extrapolation from each axis's outer ticks."""
    columns = []
    for axis, coordinates in zip("xy", pixels.T):
        values, ticks = parse_ticks(graphic, axis)
        slope = (values[-1] - values[0]) / (ticks[-1] - ticks[0])
        columns.append(values[0] + slope * (coordinates - ticks[0]))
    return np.column_stack(columns)


def decode_image(graphic):
    """Return the palette indices of the first embedded PNG."""
    png = base64.b64decode(re.search('base64,(.*?)"', graphic)[1])
    width = int.from_bytes(png[16:20], "big")
    scanlines = zlib.decompressobj().decompress(png.partition(b"IDAT")[2])
    return np.frombuffer(scanlines, np.uint8).reshape(-1, width + 1)[:, 1:]


class SceneTestCase(BaseTestCase):
    def assert_error_rates(self, panel, dataset_name, predict):
        """Check a panel's error rates, and its number of circled samples."""
        expected = [np.mean(predict(X) != y) for X, y in load_splits(dataset_name)]
        self.assert_allclose(parse_error_rates(panel.captions[0])[0], expected, rtol=0, atol=6e-4)
        error_count = round(TRAIN_SIZE * expected[0] + TEST_SIZE * expected[1])
        self.assertEqual(len(parse_path(panel.graphic, "misclassified")), error_count)


class PlotTest(SceneTestCase):
    RANDOM_VALUES = np.random.RandomState(0).rand(2, 90)

    def test_tick_labels_are_distinct_short_and_exact(self):
        for low, high, expected_label, offset, unit in (
            (-0.31, 0.72, "a", 0, 1),
            (0, 81000, "a", 0, 1),
            (1.7e9 + 3, 1.7e9 + 44, "a − 1700M", 1.7e9, 1),
            (-1000.0052, -1000.0001, "a + 1000.01", -1000.01, 1),
            (1.70e12, 1.74e12, "a, in units of 1e10", 0, 1e10),
        ):
            with self.subTest(low=low):
                axis = make_linear_axis("a", low, high)
                values, labels = zip(*axis.ticks)
                self.assertEqual(axis.label, expected_label)
                self.assertGreaterEqual(len(set(labels)), 3)
                self.assertLessEqual(max(map(len, labels)), 6)
                stated = [offset + unit * parse_tick_label(label) for label in labels]
                self.assert_allclose(stated, values, rtol=1e-14)

    def test_outlier_is_at_its_true_position_on_a_compressed_axis(self):
        income = 3000 + 4000 * self.RANDOM_VALUES[0]
        income[[0, 2, 4]] = 30000, 35000, 40000
        plot = DecisionPlot(make_dataset(income, self.RANDOM_VALUES[1]))
        graphic = plot.format("")
        self.assertIn("a (arcsinh scale)", graphic)
        values, ticks = parse_ticks(graphic, "x")
        center = plot.scaler.center_[0]
        scale = plot.scaler.scale_[0]
        line = np.polyfit(np.arcsinh((values - center) / scale), ticks, 1)
        expected = np.polyval(line, np.arcsinh((np.sort(income) - center) / scale))
        actual = np.sort(parse_path(graphic, "sample[ a-z]* class.")[:, 0])
        self.assert_allclose(actual, expected, rtol=0, atol=2 * PIXEL_TOLERANCE)

    def test_sample_outside_the_plot_is_an_arrow(self):
        x = np.append(self.RANDOM_VALUES[0, 1:], 81000)
        y = np.append(self.RANDOM_VALUES[1, 1:], 0.5)
        for scene in ("least-squares", "tree"):
            with self.subTest(scene):
                (animation,) = animate(scene, make_dataset(x, y))
                graphic = animation.frames[0].columns[0][0].graphic
                self.assertEqual(len(parse_path(graphic, "sample[ a-z]* class.")), 89)
                self.assertEqual(graphic.count('class="arrow'), 1)
                self.assertIn("outside the plot: (81000, 0.5)", animation.notes[0])

    def test_coincident_samples_are_counted(self):
        x = np.repeat([0, 1, 2], [150, 100, 50])
        graphic = DecisionPlot(make_dataset(x, x % 2)).format("")
        labels = re.findall(r'x="(\S+)" y="\S+" class="count[^>]*>(\d+)<', graphic)
        self.assertEqual([count for _, count in labels], ["150", "100", "50"])
        pixels = np.array([[x, 0] for x, _ in labels], float)
        self.assert_allclose(read_values(graphic, pixels)[:, 0], [0, 1, 2], atol=0.01)

    def test_class_keeps_its_marker_when_another_is_omitted(self):
        (all_classes,) = animate("tree", "iris")
        (two_classes,) = animate("backprop", "iris")
        self.assertEqual(two_classes.legend[:2], all_classes.legend[1:3])
        self.assertIn("omits setosa", describe_dataset(two_classes.dataset))

    def test_fit_is_described_only_as_the_errors_show(self):
        for errors, expected_terms in (
            ([(0.3, 0.3), (0.1, 0.1), (0, 0.2)], ["underfitting", "overfitting"]),
            ([(0.3, 0.3), (0.2, 0.2), (0.1, 0.1)], ["underfitting"]),
            ([(0.3, 0.3), (0.2, 0.4), (0.1, 0.5)], ["overfitting"]),
            ([(0.3, 0.3), (0.3, 0.3), (0.3, 0.3)], []),
        ):
            with self.subTest(errors):
                text = describe_fit("abc", [Scores(*pair) for pair in errors])
                self.assertEqual(re.findall(r"\w+fitting", text), expected_terms)

    @slow
    def test_extreme_columns_in_every_scene(self):
        u, v = self.RANDOM_VALUES
        for name, dataset in (
            ("constant and tiny", make_dataset(0 * u + 5, v * 1e-200)),
            ("outliers and timestamps", make_dataset(np.where(u < 0.05, 1e30, u), 1.7e9 + 40 * v)),
        ):
            for scene in SCENES:
                with self.subTest(name, scene=scene):
                    frames = [animation.frames for animation in animate(scene, dataset)]
                    text = re.sub('base64,[^"]*', "", repr(frames))
                    self.assertIsNone(re.search(r"\bnan\b|textbook", text))


class PocketTest(SceneTestCase):
    def test_weights_and_boundary_follow_the_perceptron_rule(self):
        X, y = load_splits("blobs")[0]
        X = np.column_stack([np.ones(TRAIN_SIZE), X])
        y = 2 * y - 1
        w = np.zeros(3)
        history = []
        for x, label in [*zip(X, y)] * 80:
            if label * x @ w <= 0:
                w = w + label * x
                history.append(w)
        errors = [np.mean(np.sign(X @ w) != y) for w in history]
        (animation,) = animate("pocket", "blobs")
        X_train = animation.dataset.X[animation.dataset.is_train]
        self.assertEqual(len(animation.frames), 80)
        for index, frame in enumerate(animation.frames):
            with self.subTest(frame.label):
                panel = frame.columns[0][0]
                w = history[index]
                pocket = history[np.argmin(errors[: index + 1])]
                numbers = np.array(re.findall(r"-?\d+\.\d\d", panel.captions[1]), float)
                self.assert_allclose(numbers, [*w, *pocket], rtol=0, atol=0.0051)
                ends = read_values(panel.graphic, parse_path(panel.graphic, "solid"))
                scores = w[0] + (ends - X_train.mean(axis=0)) / X_train.std(axis=0) @ w[1:]
                self.assert_allclose(scores / np.linalg.norm(w[1:]), [0, 0], atol=0.01)


class LeastSquaresTest(SceneTestCase):
    def check_errors(self, dataset, degrees):
        """Compare captions and chart with numpy's fit. Return its test RMSE for each degree."""
        (animation,) = animate("least-squares", dataset)
        x, y = dataset.X.T
        test_errors = []
        for degree in degrees:
            polynomial = np.polynomial.Polynomial.fit(
                x[dataset.is_train], y[dataset.is_train], degree
            )
            squares = (polynomial(x) - y) ** 2
            expected = [squares[mask].mean() ** 0.5 for mask in (dataset.is_train, dataset.is_test)]
            plot, chart = get_panels(animation, f"degree {degree}")
            actual = re.search(r"RMSE (\S+), test RMSE (\S+)\.", plot.captions[0]).groups()
            self.assert_allclose(np.array(actual, float), expected, rtol=0.001)
            cursor = read_values(chart.graphic, parse_path(chart.graphic, "cursor"))
            axis_maximum = cursor[0, 1]  # the top of its line, which precedes its dots
            visible = [error for error in expected if error <= axis_maximum]
            self.assert_allclose(cursor[1:, 1], visible, rtol=0, atol=axis_maximum / 300)
            if len(visible) < 2:
                self.assertIn('class="arrow test"', chart.graphic)
                self.assertIn("outside the chart", chart.captions[0])
            test_errors.append(expected[1])
        return test_errors

    def test_wave_shows_underfitting_and_overfitting(self):
        test_errors = self.check_errors(load_builtin("wave", 42), range(1, 16))
        self.assertIn(np.argmin(test_errors), range(2, 10))

    def test_error_beyond_the_chart_is_not_drawn_as_a_point(self):
        dataset = load_builtin("wave", 42)
        dataset.X[1, 0] = 60  # a test sample, which the polynomial must extrapolate to
        self.assertGreater(self.check_errors(dataset, range(1, 6))[-1], 1000)


class NeighborsTest(SceneTestCase):
    def test_errors_and_regions(self):
        X, y = load_splits("moons")[0]

        def predict(queries):
            neighbors = np.linalg.norm(queries[:, None] - X, axis=2).argsort()[:, :7]
            return y[neighbors].sum(axis=1) > 3

        (animation,) = animate("knn", "moons")
        panel, _ = get_panels(animation, "k = 7")
        self.assert_error_rates(panel, "moons", predict)
        image = decode_image(panel.graphic)
        box = re.search(r'<image x="(\S+)" y="(\S+)" width="(\S+)"', panel.graphic)
        left, top, size = map(float, box.groups())
        rows, columns = np.nonzero(image)  # the index 0 is the decision boundary
        pixels = (np.column_stack([columns, rows]) + 0.5) * size / len(image) + [left, top]
        X_train = animation.dataset.X[animation.dataset.is_train]
        queries = (read_values(panel.graphic, pixels) - X_train.mean(axis=0)) / X_train.std(axis=0)
        self.assertGreater(np.mean(image[rows, columns] - 2 == predict(queries)), 0.998)

    def test_neighbors_are_the_nearest_on_screen(self):
        random = np.random.RandomState(0)
        skewed = np.append(random.rand(57), [20, 30, 40])
        (animation,) = animate("knn", make_dataset(skewed, 1000 * random.randn(60)))
        table = animation.neighbors
        indices = np.frombuffer(base64.b64decode(table.neighbor_indices), np.uint8)
        indices = indices.reshape(len(table.query_pixels), -1).astype(int)
        offsets = np.array(table.query_pixels)[:, None] - table.sample_pixels
        distances = np.linalg.norm(offsets, axis=2)
        expected = np.sort(distances, axis=1)[:, : table.ks[-1]]
        actual = np.take_along_axis(distances, indices, axis=1)
        self.assert_allclose(actual, expected, rtol=0, atol=2 * PIXEL_TOLERANCE)

    def test_note_explains_training_errors_at_k_1(self):
        values = np.random.RandomState(0).rand(2, 12)
        for columns, has_conflict in ((values, False), (values > 0.5, True)):
            with self.subTest(has_conflict=has_conflict):
                (animation,) = animate("knn", make_dataset(*columns))
                training_error = parse_error_rates(repr(animation.frames[0]))[0, 0]
                self.assertEqual(training_error > 0, has_conflict)
                self.assertEqual("k = 1 has training errors" in animation.notes[-1], has_conflict)


class TreeTest(SceneTestCase):
    def test_errors(self):
        tree = DecisionTree(3).fit(*load_splits("xor")[0])
        panel = get_panels(animate("tree", "xor")[0], "depth 3")[0]
        self.assert_error_rates(panel, "xor", tree.predict)

    def test_each_leaf_has_the_samples_of_its_region_and_of_its_printed_conditions(self):
        close_values = 7 + np.random.RandomState(0).randint(0, 40, (2, 90)) / 1000
        close_values[:, :3] = 0  # so that the other values are within a few pixels
        datasets = [load_builtin(name, 42) for name in DATASET_NAMES]
        for dataset in [*datasets, make_dataset(*close_values)]:
            with self.subTest(dataset.source.name):
                self.check_leaves(dataset)

    def check_leaves(self, dataset):
        plot, diagram, _ = get_panels(animate("tree", dataset)[0], "depth 6")
        tree = DecisionTree(6).fit(dataset.X[dataset.is_train], dataset.y[dataset.is_train])
        leaf_ids = tree._find_leaves(dataset.X)
        leaf_count = len(set(leaf_ids))
        self.assertEqual(len(parse_path(plot.graphic, "split")), 2 * (leaf_count - 1))
        pattern = r'x="(\S+)" y="(\S+)" width="(\S+)" height="(\S+)" class="leaf[^>]*node="(\d+)"'
        regions = np.array(re.findall(pattern, plot.graphic), float)
        self.assertEqual(len(regions), leaf_count)
        decision_plot = DecisionPlot(dataset)
        for left, top, width, height, node_id in regions:
            is_in_leaf = leaf_ids == node_id
            offsets = decision_plot.anchors[is_in_leaf] - [left + width / 2, top + height / 2]
            self.assertTrue(np.all(np.abs(offsets) <= [width / 2 + 0.02, height / 2 + 0.02]))
            text = re.search(f'node="{node_id:.0f}" data-text="(.*?)"', diagram.graphic)[1]
            is_match = np.ones(len(leaf_ids), bool)
            for symbol, sign, number in re.findall(r"(.) ([≤>]) (-?[\d.]*\d)", html.unescape(text)):
                is_match &= (dataset.X[:, "xy".index(symbol)] <= float(number)) == (sign == "≤")
            self.assert_array_equal(is_match, is_in_leaf)
            self.assertIn(f"samples: {np.sum(is_in_leaf & dataset.is_train)}.", text)


class LinearTest(SceneTestCase):
    def test_errors_margin_and_support_vectors(self):
        X, y = load_splits("blobs")[0]
        svm = LinearClassifier("hinge", 0.3).fit(X, y)
        logistic = LinearClassifier("logistic", 0.3).fit(X, y)
        (animation,) = animate("linear", "blobs")
        svm_panel, logistic_panel, _, _ = get_panels(animation, "alpha = 0.3")
        self.assert_error_rates(svm_panel, "blobs", svm.predict)
        self.assert_error_rates(logistic_panel, "blobs", logistic.predict)

        def read_inputs(css_class):
            X_train = animation.dataset.X[animation.dataset.is_train]
            values = read_values(svm_panel.graphic, parse_path(svm_panel.graphic, css_class))
            return (values - X_train.mean(axis=0)) / X_train.std(axis=0)

        self.assert_allclose(
            svm.decision_function(read_inputs("dashed")), [-1, -1, 1, 1], atol=0.01
        )
        rows = np.linalg.norm(read_inputs("support-vector")[:, None] - X, axis=2).argmin(axis=1)
        margins = (X @ svm.coef_[0] + svm.intercept_) * (2 * y - 1)
        self.assert_array_equal(rows, np.flatnonzero(margins <= 1))
        self.assertEqual(svm_panel.captions[2], f"Support vectors marked: {len(rows)}.")


class PerceptronTest(SceneTestCase):
    def test_errors_and_unclipped_loss(self):
        animations = {item.learning_rate: item for item in animate("mlp", "circles")}
        X, y = load_splits("circles")[0]
        for rate, iteration in ((0.01, 100), (0.1, 30), (1, 0), (30, 10)):
            with self.subTest(rate=rate):
                model = MultilayerPerceptron(6, "tanh", iteration, rate)
                with mock.patch.object(utils, "check_not_diverged"):
                    model.set_params(standardize=False).fit(X, y)
                panel, _, chart, _ = get_panels(animations[rate], f"iteration {iteration}")
                self.assert_error_rates(panel, "circles", model.predict)
                hidden = np.tanh(X @ model._h_weights + model._h_bias)
                logits = hidden @ model._o_weights + model._o_bias
                losses = np.logaddexp(0, (logits[:, 0] - logits[:, 1]) * (2 * y - 1))
                self.assertEqual(panel.captions[1:], [f"Training loss {losses.mean():.4g}."])
                values, ticks = parse_ticks(chart.graphic, "y")
                expected = np.polyval(np.polyfit(np.log(values), ticks, 1), np.log(losses.mean()))
                dot = parse_path(chart.graphic, "cursor")[1]
                self.assert_allclose(dot[1], expected, rtol=0, atol=PIXEL_TOLERANCE)
        self.assertGreater(losses.max(), -math.log(1e-38))  # beyond `cross_entropy`'s clip
        diverged = [rate for rate, item in animations.items() if "diverges" in "".join(item.notes)]
        self.assertEqual(diverged, [30])

    def test_overflow_is_stated(self):
        animation = animate("mlp", "xor", learning_rate=1e100, activation="identity")[-1]
        panel, units, _, _ = get_panels(animation, "iteration 500")
        self.assertRegex(" ".join(panel.captions), "loss has overflowed.*outputs are NaN")
        self.assertEqual(units.captions, ["The activations have overflowed."])


class BackpropagationTest(SceneTestCase):
    def parse_equations(self, dataset):
        """Return each equation's steps: its symbol, perhaps formulas, and its result."""
        (animation,) = animate("backprop", dataset)
        text = "".join(frame.columns[1][0].graphic for frame in animation.frames)
        items = [re.sub("<.*?>", "", item) for item in re.findall("<li>(.*?)</li>", text)]
        translation = str.maketrans({"₁": "0", "₂": "1", "−": "-", "×": "*", "²": "**2"})
        return [html.unescape(item).translate(translation).split(" = ") for item in items]

    def test_each_result_follows_from_the_numbers_on_screen(self):
        functions = {"tanh": math.tanh, "exp": math.exp, "ln": math.log}
        for name in DATASET_NAMES:
            equations = self.parse_equations(name)
            given = [steps[0] for steps in equations if len(steps) == 2]
            self.assertEqual(given, ["t0", "t1"])
            results = {steps[0]: steps[-1] for steps in equations}
            for symbol, *formulas, result in equations:
                with self.subTest(name, symbol=symbol):
                    if len(formulas) == 2:
                        actual = eval(formulas[1], functions)
                        self.assert_allclose(actual, float(result), rtol=0, atol=0.0005)
                    elif formulas:
                        self.assertEqual(results[formulas[0]], result)

    def test_gradients_and_new_loss_match_finite_differences(self):
        equations = self.parse_equations("blobs")
        results = {steps[0]: float(steps[-1]) for steps in equations}
        parameters = {}
        for symbol, *formulas, _ in equations:
            if re.fullmatch(r"new [WVbc]\d+", symbol):
                parameters[symbol[4:]] = float(formulas[1].split()[0].strip("()"))
        self.assertEqual(len(parameters), 12)
        x, target = (np.array([results[name + j] for j in "01"]) for name in "xt")

        def compute_loss(**overrides):
            values = {**parameters, **overrides}
            W, V = ([[values[name + i + j] for j in "01"] for i in "01"] for name in "WV")
            b, c = ([values[name + j] for j in "01"] for name in "bc")
            logits = np.tanh(x @ W + b) @ V + c
            return np.log(np.exp(logits).sum()) - logits @ target

        updated = {}
        for name, value in parameters.items():
            with self.subTest(name):
                upper = compute_loss(**{name: value + 1e-6})
                lower = compute_loss(**{name: value - 1e-6})
                gradient = (upper - lower) / 2e-6
                updated[name] = value - 0.5 * gradient
                self.assert_allclose(results[f"∂L/∂{name}"], gradient, rtol=0, atol=0.003)
        self.assert_allclose(results["L"], compute_loss(), rtol=0, atol=0.003)
        self.assert_allclose(results["new L"], compute_loss(**updated), rtol=0, atol=0.003)

    def test_edited_activation_gets_no_false_working(self):
        def sine(x, derivative=False):
            return np.cos(x) if derivative else np.sin(x)

        with mock.patch.object(utils, "tanh", sine):
            equations = self.parse_equations("blobs")
        (steps,) = [steps for steps in equations if steps[0] == "h1"]
        self.assertRegex(" = ".join(steps), r"^h1 = \S+, not by the textbook's formula$")
