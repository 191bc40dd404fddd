"""The HTML pages in Chromium: their controls, their geometry, narrow screens and the dark theme."""

import contextlib
import re

import numpy as np

from courses import b551
from scenes.catalog import SCENES
from scenes.datasets import load_builtin
from tests.browser import launch_browser, requires_browser, wait_until
from tests.scene_support import (
    DATASET_NAMES,
    WatchTestCase,
    parse_error_rates,
    parse_frames,
    parse_tick_label,
)
from tests.submissions import build_submission, delete_file
from tests.support import format_csv, requires_fork, slow
from toolkit.web_page import format_element, format_page

NARROW_WIDTH = 360


def compute_luminance(css_color):
    """Return the relative luminance of "rgb(r, g, b)", as WCAG 2 defines it."""
    rgb = np.array(re.findall(r"\d+", css_color)[:3], float) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@slow
@requires_browser
class BrowserTestCase(WatchTestCase):
    """A class's tests share one browser. Any error in its console fails the test."""

    @classmethod
    def setUpClass(cls):
        cls.exit_stack = contextlib.ExitStack()
        cls.page = cls.exit_stack.enter_context(launch_browser())

    @classmethod
    def tearDownClass(cls):
        cls.exit_stack.close()

    def tearDown(self):
        events = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"]
        self.assertEqual(self.page.get_events(*events), [])

    def load_html(self, page_html, width=1280):
        self.write_file("page.html", page_html)
        self.page.load_file(self.directory / "page.html", width=width)

    def query_all(self, selector, expression):
        """Return the value of a JavaScript expression for each `element` that matches."""
        elements = f"[...document.querySelectorAll({selector!r})]"
        return self.page.evaluate(f"{elements}.map((element) => {expression})")

    def assert_fits_viewport(self):
        (overflow,) = self.query_all("html", "element.scrollWidth - element.clientWidth")
        self.assertEqual(overflow, 0)

    def assert_themes(self, foregrounds, backgrounds):
        """Check the contrast in both themes. The arguments map selectors to CSS properties."""

        def get_luminances(properties):
            return [
                compute_luminance(self.query_all(selector, f"getComputedStyle(element).{name}")[0])
                for selector, name in properties.items()
            ]

        for scheme in ("dark", "light"):
            self.page.set_color_scheme(scheme)
            for background in get_luminances(backgrounds):
                self.assertEqual(background < 0.1, scheme == "dark")
                for foreground in get_luminances(foregrounds):
                    darker, lighter = sorted([foreground + 0.05, background + 0.05])
                    self.assertGreater(lighter / darker, 4.5)


class BaseStyleTest(BrowserTestCase):
    def test_long_words_fit_a_narrow_screen(self):
        word = "x" * 90
        body = [format_element(tag, word) for tag in ("p", "pre")]
        body.append(f"<table><tr><td>{word}</td><td>{word}</td></tr></table>")
        self.load_html(format_page(word, body), NARROW_WIDTH)
        self.assert_fits_viewport()

    @requires_fork
    def test_class_summary(self):
        long_name = "Bartholomew_Featherstonehaugh_Cholmondeley"
        build_submission(self.directory / long_name, [delete_file("utils.py")])
        (self.directory / "empty").mkdir()
        self.run_script("grade.py", "b551", long_name, "empty")
        self.load_html((self.directory / "grades/summary.html").read_text(), NARROW_WIDTH)
        self.assert_fits_viewport()
        self.assert_themes({"td": "color", "a": "color"}, {"body": "backgroundColor"})
        self.assertEqual(self.query_all("details", "element.open"), [False] * 2)  # of 45 checks

    def test_b551_results_page(self):
        hyperparameters = {
            "n_hidden": 256,
            "hidden_activation": "identity",
            "n_iterations": 2000,
            "learning_rate": 0.001,
        }
        accuracies = {b551.PEER_MODEL: np.full(40, 0.5), b551.OWN_MODEL: np.linspace(0, 1, 40)}
        seconds = dict.fromkeys(accuracies, 130.5)
        results = b551.GridResults([hyperparameters] * 40, accuracies, seconds)
        self.load_html(b551.format_results_page("Digits", results, 1257, 540), NARROW_WIDTH)
        self.assert_fits_viewport()
        backgrounds = dict.fromkeys(
            ["body", "th", "dl div", ".better", ".worse"], "backgroundColor"
        )
        self.assert_themes({"td": "color", "th": "color"}, backgrounds)


class WatchPageTest(BrowserTestCase):
    page_html = None  # built once

    def setUp(self):
        super().setUp()
        if self.page_html is None:
            WatchPageTest.page_html = self.build_page()

    def read_frame_index(self, scene, frames):
        """Return the slider's position, after checking it against the label and the captions."""
        (index,) = self.query_all(f"#{scene} input", "element.valueAsNumber")
        label, frame = list(frames.items())[index]
        self.assertEqual(self.page.get_text(f"#{scene} output"), label)
        expected = f"new DOMParser().parseFromString({frame!r}, 'text/html').body.innerHTML"
        self.assertEqual(
            self.query_all(f"#{scene} .stage", f"element.innerHTML == {expected}"), [True]
        )
        return index

    def test_page_is_small_and_self_contained(self):
        self.assertLess(len(self.page_html.encode()), 8e6)
        self.load_html(self.page_html)
        self.assertEqual(self.query_all("section", "element.id"), list(SCENES))
        requests = self.page.get_events("Network.requestWillBeSent")
        schemes = {event["request"]["url"].split(":")[0] for event in requests}
        self.assertEqual(schemes, {"file", "data"})
        self.assertNotRegex(self.page_html, "https?:")

    def test_stepping_on_a_narrow_screen(self):
        self.load_html(self.page_html, NARROW_WIDTH)
        for scene in SCENES:
            frames = parse_frames(self.page_html, scene)
            for action, arguments, expected_index in (
                (self.page.click, [f"#{scene} .next"], 1),
                (self.page.press_key, ["ArrowRight"], 2),
                (self.page.press_key, ["ArrowLeft"], 1),
                (self.page.click, [f"#{scene} .previous"], 0),
                (self.page.click, [f"#{scene} input", 0.999], len(frames) - 1),
            ):
                with self.subTest(scene, arguments=arguments):
                    action(*arguments)
                    self.assertEqual(self.read_frame_index(scene, frames), expected_index)
                    self.assert_fits_viewport()
            self.assertGreater(self.page.get_box(f"#{scene} input")["width"], 300)

    def test_playback_restarts_and_pauses(self):
        self.load_html(self.page_html)
        self.page.click("#pocket input", 0.999)
        self.page.click("#pocket .play")
        wait_until(lambda: self.page.get_text("#pocket output") != "update 1")
        self.page.press_key(" ")
        index = self.read_frame_index("pocket", parse_frames(self.page_html, "pocket"))
        self.assertIn(index, range(1, 79))
        self.assertEqual(self.page.get_text("#pocket .play"), "Play")

    def test_data_choice_in_every_scene(self):
        self.load_html(self.page_html, NARROW_WIDTH)
        for scene in SCENES:
            self.page.click(f"#{scene} input", 0.999)
            for name in DATASET_NAMES:
                with self.subTest(scene, data=name):
                    self.page.type_text(f"#{scene} .dataset", name)
                    self.assertRegex(self.page.get_text(f"#{scene} .description"), f"^{name}: ")
                    self.assertIn(f"plot of {name}", self.page.get_text(f"#{scene} .stage"))
                    self.assert_fits_viewport()

    def test_learning_rate_choice_keeps_the_data_and_the_iteration(self):
        self.load_html(self.page_html)
        self.page.type_text("#mlp .dataset", "moons")
        self.page.click("#mlp input", 0.999)
        losses = {}
        for rate in ("0.01", "0.1", "1", "30"):
            self.page.type_text("#mlp .rate", rate)
            text = self.page.get_text("#mlp .stage")
            self.assertRegex(text, f"^Learning rate {rate}A scatter plot of moons")
            self.assertEqual(self.page.get_text("#mlp output"), "iteration 500")
            losses[rate] = float(re.search(r"Training loss (\S+)\.The", text)[1])
        self.assertLess(losses["0.1"], losses["0.01"])
        self.assertLess(losses["0.01"], losses["30"])

    def test_controls_and_frame_agree_after_back(self):
        frames = parse_frames(self.page_html, "tree")
        self.load_html(self.page_html)
        self.page.click("#tree .next")
        self.page.click('nav a[href="#mlp"]')
        self.page.click("#tree .next")
        self.page.evaluate("history.back()")
        wait_until(lambda: self.page.evaluate("location.hash") == "")
        self.assertEqual(self.read_frame_index("tree", frames), 2)

        self.page.type_text("#tree .dataset", "iris")
        # An unload listener disables the back-forward cache, so the page is parsed again.
        self.page.evaluate("addEventListener('unload', () => {})")
        self.write_file("other.html", format_page("other", []))
        self.page.load_file(self.directory / "other.html")
        self.page.evaluate("history.back()")
        wait_until(self.is_restored)
        (name,) = self.query_all("#tree .dataset", "element.value")
        self.read_frame_index("tree", parse_frames(self.page_html, "tree", name))

    def is_restored(self):
        return self.page.evaluate("document.title != 'other' && document.readyState == 'complete'")

    def test_buttons_do_not_move_between_stages(self):
        self.load_html(self.page_html, width=1000)  # where the equations set the stage's height
        for _ in parse_frames(self.page_html, "backprop"):
            self.page.evaluate("scrollTo(0, document.body.scrollHeight)")
            expected = self.page.get_box("#backprop .next")
            self.query_all("#backprop .next", "element.click()")
            self.assertEqual(self.page.get_box("#backprop .next"), expected)

    def test_themes(self):
        self.load_html(self.page_html)
        foregrounds = {"p": "color", "a": "color", "text": "fill", ".misclassified": "stroke"}
        backgrounds = dict.fromkeys(["body", "select", ".controls"], "backgroundColor")
        self.assert_themes(foregrounds, {**backgrounds, ".hollow": "fill"})

    def read_values(self, plot, css_class):
        """Return the values of a path's points, from their screen positions among the ticks."""
        points = self.query_all(
            f"{plot} {css_class}",
            r"""[...element.getAttribute('d').matchAll(/M([\d.]+) ([\d.]+)m/g)]
                .map(([, x, y]) => new DOMPoint(x, y).matrixTransform(element.getScreenCTM()))
                .map(({x, y}) => ({x, y}))""",
        )
        columns = []
        for axis in "xy":
            labels = self.query_all(f"{plot} .{axis}-tick", "element.textContent")
            ticks = self.query_all(
                f"{plot} .{axis}-tick path", f"element.getBoundingClientRect().{axis}"
            )
            line = np.polyfit(ticks, list(map(parse_tick_label, labels)), 1)
            columns.append(np.polyval(line, [point[axis] for path in points for point in path]))
        return np.column_stack(columns)

    def assert_same_points(self, actual, expected):
        """Match each point with one of the others, within 0.3% of each column's range."""
        self.assertEqual(actual.shape, expected.shape)
        errors = np.abs((actual[:, None] - expected) / np.ptp(expected, axis=0)).max(axis=2)
        self.assertLess(max(errors.min(axis=0).max(), errors.min(axis=1).max()), 0.003)

    def test_points_read_back_through_their_axes(self):
        self.load_html(self.page_html, NARROW_WIDTH)
        for scene in SCENES:
            with self.subTest(scene):
                self.page.type_text(f"#{scene} .dataset", "spiral")
                column = 3 if scene == "backprop" else 1
                actual = self.read_values(f"#{scene} .stage > :nth-child({column})", ".sample")
                self.assert_same_points(actual, load_builtin("spiral", 42).X)
        with self.subTest("chart"):
            self.page.click("#tree .next")
            (errors,) = parse_error_rates(self.page.get_text("#tree .stage"))
            actual = self.read_values("#tree .chart", ".cursor")
            self.assert_allclose(actual, np.column_stack([[2, 2], errors]), rtol=0, atol=0.004)

    def test_table_reads_back_and_its_names_stay_text(self):
        random = np.random.RandomState(0)
        X = np.column_stack([np.append(random.uniform(2e4, 6e4, 39), 81000), random.rand(40) / 100])
        labels = ["<img src=x>", "<!--<script>"] * 20
        table = format_csv(**{"<b>": X[:, 0], "rate": X[:, 1], "</script>": labels})
        options = ["--train", self.write_file("table.csv", table), "--columns", "<b>", "rate"]
        self.load_html(self.build_page("tree", *options), NARROW_WIDTH)
        self.assert_same_points(self.read_values(".stage > :first-child", ".sample"), X)
        self.assertEqual(self.page.get_text(".x-label"), "<b>")
        self.assertIn("</script> is predicted from <b>", self.page.get_text(".description"))
        self.page.hover('.node[data-node="1"] rect')
        self.assertRegex(self.page.get_text(".status"), "Prediction: (<img src=x>|<!--<script>)")
        self.assertEqual(self.query_all("b, img", "element.tagName"), [])

    def test_node_and_region_highlight_each_other(self):
        def get_highlighted():
            return self.query_all("#tree .highlighted", "element.dataset.node")

        self.load_html(self.page_html)
        self.page.click("#tree .next")
        leaf_ids = self.query_all("#tree .leaf-region", "element.dataset.node")
        self.assertEqual(len(leaf_ids), 4)
        for node_id in leaf_ids:
            self.page.hover(f'#tree .leaf-region[data-node="{node_id}"]')
            self.assertEqual(get_highlighted(), [node_id] * 3)  # region, outline and node
        self.page.hover('#tree .node[data-node="0"] rect')
        self.assertEqual(get_highlighted(), ["0", "0"])
        self.assertEqual(self.page.get_text("#tree .status"), "The root. Training samples: 100.")
        strokes = self.query_all("#tree .outline", "getComputedStyle(element).stroke != 'none'")
        self.assertEqual(strokes, [True] + [False] * 6)
        self.page.type_text("#tree .tree", "")
        self.page.press_key("ArrowDown")
        self.assertEqual(get_highlighted(), ["1", "1"])

    def test_query_is_connected_to_the_nearest_samples_on_screen(self):
        def read_coordinates(selector):
            data = "".join(
                self.query_all(f"#knn .queryable {selector}", "element.getAttribute('d')")
            )
            return np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", data), float)

        self.load_html(self.page_html)
        self.page.type_text("#knn .dataset", "spiral")
        self.page.hover("#knn .queryable", x_fraction=0.4)
        self.page.click("#knn .next")
        self.page.click("#knn .next")
        vertices = read_coordinates(".neighbors path")
        query = vertices[0]
        distances = np.linalg.norm(read_coordinates(".sample:not(.hollow)") - query, axis=1)
        actual = np.linalg.norm(vertices[1::2] - query, axis=1)
        self.assert_allclose(actual, np.sort(distances)[:5], rtol=0, atol=0.2)
        class_b = read_coordinates(".sample.class1").tolist()
        votes = sum(vertex in class_b for vertex in vertices[1::2].tolist())
        self.assertIn(
            f"class A: {5 - votes}, class B: {votes}.", self.page.get_text("#knn .status")
        )
        self.page.type_text("#knn .queryable", "")
        self.page.press_key("ArrowUp")
        self.assert_array_equal(np.sign(read_coordinates(".neighbors path")[0] - query), [0, -1])
