"""watch.py's options, and the page's text. test_scenes.py has the values in the frames."""

import html
import re
import shutil

import numpy as np

from multilayer_perceptron import MultilayerPerceptron
from scenes.page import TextBlock, format_watch_page
from tests.grading_support import load_course
from tests.scene_support import (
    DATASET_NAMES,
    WatchTestCase,
    load_splits,
    parse_error_rates,
    parse_frames,
    parse_options,
    parse_page_data,
)
from tests.submissions import (
    KNN_FILE,
    SOLUTION_DIRECTORY,
    UTILS_FILE,
    append_text,
    build_submission,
    replace_text,
)
from tests.support import ROOT, format_csv, slow


class DataOptionTest(WatchTestCase):
    VALUES = np.random.RandomState(0).rand(700).round(3)

    def write_table(self):
        """Write a table with markup in its names, a missing value, an outlier and a constant."""
        columns = {
            "name": [f"n{index}" for index in range(700)],
            "<b>": ["", 1e9, *self.VALUES[2:]],
            "constant": [5] * 700,
            "kind": np.array(["</script>", "<!--<script>", "猫"])[(3 * self.VALUES).astype(int)],
        }
        return self.write_file("a&b.csv", format_csv(**columns))

    def test_data_selects_the_initial_data_set(self):
        page_html = self.build_page("tree", "--data", "spiral")
        self.assertEqual(parse_options(page_html, "tree", "dataset"), (DATASET_NAMES, 3))

    def test_table_is_offered_first_and_described(self):
        options = ["--train", self.write_table(), "--columns", "constant", "<B>"]
        page_html = self.build_page("tree", *options)
        names = ["a&b.csv", *DATASET_NAMES]
        self.assertEqual(parse_options(page_html, "tree", "dataset"), (names, 0))
        description = parse_page_data(page_html)["scenes"]["tree"][0][0]["description"]
        self.assertRegex(description, "^a&b.csv: kind is predicted from constant and <b>")
        self.assertRegex(description, "missing value: 1 of the 700 rows.*random 300 of 699 ")
        self.assertEqual(self.notices, description + "\n")
        frame = parse_frames(page_html, "tree")["depth 2"]
        self.assertLess(parse_error_rates(frame).max(), 0.05)
        self.assertNotIn("<b>", frame)
        self.assertIn("&lt;b&gt;", frame)
        self.assertEqual(page_html.count("</script>"), 2)  # the data and the player
        self.assertNotIn("<!--", page_html)

    def test_subsample_keeps_a_rare_class(self):
        labels = ["rare"] * 3 + ["a", "b"] * 3000
        table = format_csv(x=np.arange(6003) % 17, y=np.arange(6003) % 13, label=labels)
        options = ["--train", self.write_file("table.csv", table), "--columns", "x", "y"]
        page_html = self.build_page("backprop", *options, "--target", "label")
        description = parse_page_data(page_html)["scenes"]["backprop"][0][0]["description"]
        train_count, test_count = re.search(r"omits rare. (\d+) \D+(\d+)", description).groups()
        self.assertEqual(int(train_count) + int(test_count), 297)

    def test_least_squares_needs_no_classes(self):
        table = self.write_file("table.csv", format_csv(x=self.VALUES, y=self.VALUES**2))
        page_html = self.build_page("least-squares", "--train", table, "--columns", "x", "y")
        frame = parse_frames(page_html, "least-squares")["degree 2"]
        self.assertLess(float(re.search(r"test RMSE (\S+)\.<", frame)[1]), 1e-9)

    def test_missing_value_code_is_reported_and_can_be_kept(self):
        x = np.where(np.arange(100) < 4, -9999, self.VALUES[:100])
        table = self.write_file("table.csv", format_csv(x=x, y=self.VALUES[:100], label="ab" * 50))
        options = ["backprop", "--train", table, "--columns", "x", "y"]
        self.build_page(*options)
        self.assertRegex(self.notices, "-9999 is read as a missing.*\n.*value: 4 of the 100 rows")
        self.assertIn("outside the plot: (-9999, ", self.build_page(*options, "--keep", "x"))

    def test_invalid_columns(self):
        table = self.write_table()
        for options, message in (
            ("--columns name constant", "ids or names"),
            ("--columns kind <b> least-squares", "kind is categorical"),
            ("--columns kind constant --target kind", "names the target"),
            ("", "needs both"),
        ):
            with self.subTest(options=options):
                self.assert_script_error(message, "watch.py", "--train", table, *options.split())

    def test_invalid_class_sizes(self):
        for labels, message in (
            ("ab" * 5, "has 10 rows"),
            ("abcdefg" * 3, "has 7 classes"),
            ("a" * 15 + "bb", "two classes of at least 3 rows"),
        ):
            with self.subTest(labels):
                values = self.VALUES[: len(labels)]
                table = self.write_file("table.csv", format_csv(x=values, y=-values, label=labels))
                self.assert_script_error(message, "watch.py", "--train", table, "--columns", 1, 2)


class NetworkOptionTest(WatchTestCase):
    @slow
    def test_options_set_the_network(self):
        options = "--learning-rate 0.05 --hidden 11 --activation relu --seed 7 --data xor"
        page_html = self.build_page("mlp", *options.split())
        self.assertEqual(parse_options(page_html, "mlp", "rate"), (["0.01", "0.05", "1", "30"], 1))
        model = MultilayerPerceptron(11, "relu", 10, 0.05).set_params(standardize=False, seed=7)
        X, y = load_splits("xor", seed=7)[0]
        probabilities = model.fit(X, y).predict_proba(X)[np.arange(len(y)), y]
        frame = parse_frames(page_html, "mlp")["iteration 10"]
        self.assertIn(f"Training loss {-np.log(probabilities).mean():.4g}.", frame)
        self.assertIn("the first 9 of 11 units", frame)

    def test_invalid_options(self):
        for options, message in (
            ("--learning-rate 0", "must be a positive number"),
            ("--learning-rate nan", "must be a positive number"),
            ("--learning-rate inf", "must be a positive number"),
            ("--hidden 0", "not a positive integer"),
            ("--hidden 101", "at most 100"),
            ("--activation softmax", "invalid choice"),
            ("tree --hidden 3", "only to the mlp scene"),
        ):
            with self.subTest(options):
                self.assert_script_error(message, "watch.py", *options.split())


class TextBlockTest(WatchTestCase):
    def test_blocks_are_escaped_and_follow_the_title(self):
        blocks = [TextBlock("<i>", "  if a < b:\n    </pre>"), TextBlock("second", "text")]
        after_title = format_watch_page([], blocks).partition("</h1>\n")[2]
        self.assertTrue(after_title.startswith("<aside"))
        actual = re.findall("<h2>([^<]*)</h2><pre>\n([^<]*)</pre>", after_title)
        self.assertEqual([TextBlock(*map(html.unescape, pair)) for pair in actual], blocks)


class SolutionOptionTest(WatchTestCase):
    def parse_curves(self, frame, title):
        """Return the path data of the curves in the chart with this title."""
        figure = re.search(f"<figcaption>{title}.*?</figure>", frame)[0]
        curves = re.findall(r'class="curve \w+" d="(.*?)"', figure)
        self.assertEqual(len(curves), 2)
        return curves

    def test_least_squares_is_drawn_only_on_the_initial_data(self):
        page_html = self.build_page("least-squares", "--solution", SOLUTION_DIRECTORY)
        self.assertEqual(self.notices, "")
        frame = parse_frames(page_html, "least-squares")["degree 3"]
        expected, actual = re.findall(r"Training RMSE .*?<", frame)
        self.assertEqual(actual, expected)
        self.assertIn("Your error", frame)
        self.assertNotIn("Your", parse_frames(page_html, "least-squares", "moons")["degree 3"])

    @slow
    def test_correct_solution_matches_the_reference(self):
        page_html = self.build_page("--solution", SOLUTION_DIRECTORY)
        self.assertEqual(self.notices, "")
        with self.subTest("knn"):
            frame = parse_frames(page_html, "knn")["k = 1"]
            expected = self.parse_curves(frame, "Error")
            self.assertEqual(self.parse_curves(frame, "Your error"), expected)
        with self.subTest("mlp"):
            frame = parse_frames(page_html, "mlp")["iteration 500"]
            self.assertLess(parse_error_rates(frame)[1, 0], 0.1)
        with self.subTest("pocket"):
            frame = parse_frames(page_html, "pocket")["update 9"]
            expected = self.parse_curves(frame, "Error of the current")
            self.assertEqual(self.parse_curves(frame, "Your error"), expected)

    @slow
    def test_chart_shows_the_students_own_errors(self):
        source = (
            "class KNearestNeighbors:\n"
            "    def __init__(self, k): pass\n"
            "    def fit(self, X, y): pass\n"
            "    def predict(self, X): return [0] * len(X)\n"
        )
        self.write_file(KNN_FILE, source)
        frame = parse_frames(self.build_page("knn", "--solution", self.directory), "knn")["k = 3"]
        self.assert_array_equal(parse_error_rates(frame)[1], [0.5, 0.5])
        training_curve, test_curve = self.parse_curves(frame, "Your error")
        self.assertEqual(training_curve, test_curve)
        self.assertEqual(len(set(training_curve.split()[1::2])), 1)  # the y coordinates

    @slow
    def test_exception_is_shown_on_page(self):
        edit = replace_text(KNN_FILE, "votes = Counter()", "votes = 1 / 0")
        directory = build_submission(self.directory / "code", [edit])
        pattern = (
            r"not drawn, as the run failed: ZeroDivisionError.*k_nearest_neighbors.py, line \d+"
        )
        self.assertRegex(self.build_page("knn", "--solution", directory), pattern)

    @slow
    def test_page_opens_with_the_diagnosis(self):
        for edit, pattern in (
            (
                replace_text(UTILS_FILE, "np.sqrt(", "("),
                "euclidean_distance: 0 of 5.*take the square root",
            ),
            (append_text(UTILS_FILE, "x = (:"), r"SyntaxError[^\n]*utils.py, line \d+"),
        ):
            with self.subTest(pattern):
                directory = build_submission(self.directory / pattern[:5], [edit])
                (directory / KNN_FILE).rename(directory / "K_Nearest_Neighbours.py")
                page_html = self.build_page("knn", "--solution", directory)
                self.assertRegex(page_html.partition("<section")[0], f"(?s){pattern}")
                self.assertNotIn("NameError", page_html)
                self.assertRegex(self.notices, r"B551: \d+ of 90 points")

    @slow
    def test_cs360_and_inf552(self):
        solution = load_course("cs360").solution_directory
        frame = parse_frames(self.build_page("knn", "--solution", solution), "knn")["k = 3"]
        self.assertEqual(self.parse_curves(frame, "Your error"), self.parse_curves(frame, "Error"))
        solution = load_course("inf552").solution_directory
        frames = parse_frames(self.build_page("mlp", "--solution", solution), "mlp")
        self.assertGreater(parse_error_rates(frames["iteration 1"])[1, 0], 0.3)
        self.assertLess(parse_error_rates(frames["iteration 500"])[1, 0], 0.1)

    def test_directory_without_a_known_file(self):
        self.write_file("network.py", "")
        self.assert_script_error("no .*knn.py.*are: network.py", "watch.py", "--solution", ".")

    def test_missing_directory(self):
        self.assert_script_error("--solution absent", "watch.py", "--solution", "absent")


class ExerciseTest(WatchTestCase):
    """The diffs in docs/exercises.md."""

    def setUp(self):
        super().setUp()
        self.exercises = (ROOT / "docs" / "exercises.md").read_text("utf-8").split("\n## ")[1:]

    def apply_diffs(self, exercise):
        """Return the name of the exercise's file, and its edited source."""
        file_name = re.search(r"In `(.*?)`", exercise)[1]
        source = (ROOT / file_name).read_text("utf-8")
        for diff in re.findall(r"(?s)```diff\n(.*?)```", exercise):
            removed = "".join(re.findall(r"(?m)^-(.*\n)", diff))
            added = "".join(re.findall(r"(?m)^\+(.*\n)", diff))
            self.assertEqual(source.count(removed), 1, removed)
            source = source.replace(removed, added)
        return file_name, source

    def test_diffs_apply(self):
        self.assertEqual(len(self.exercises), 4)
        for exercise in self.exercises:
            with self.subTest(exercise.splitlines()[0]):
                file_name, source = self.apply_diffs(exercise)
                self.assertNotEqual(source, (ROOT / file_name).read_text("utf-8"))

    @slow
    def test_each_edit_changes_its_scene(self):
        for index, exercise in enumerate(self.exercises):
            with self.subTest(exercise.splitlines()[0]):
                scene, *options = re.search(r"watch.py (.*?)`", exercise)[1].split()
                before = parse_frames(self.build_page(scene, *options), scene)
                # The script's directory precedes PYTHONPATH, so the edited module is imported.
                (self.directory / str(index)).mkdir()
                script = shutil.copy(ROOT / "watch.py", self.directory / str(index))
                file_name, source = self.apply_diffs(exercise)
                self.write_file(f"{index}/{file_name}", source)
                self.run_python(script, scene, *options, env={"PYTHONPATH": str(ROOT)})
                after = parse_frames((self.directory / "watch.html").read_text("utf-8"), scene)
                changed_count = sum(before[name] != after[name] for name in before)
                self.assertGreater(changed_count, len(before) / 2)
