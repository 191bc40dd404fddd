"""hand_in.py: each course's deliverables are complete, run standalone, and get the full score."""

import importlib.util
import os
import re
import zipfile
from unittest import mock

import numpy as np

import NN_one_layer
from courses import learning_curve
from deliverables import code_sets, markdown, placeholders
from NeuralNetwork import NeuralNetwork
from tests.grading_support import grade_course
from tests.support import BaseTestCase, is_installed, make_blobs, requires_package, slow
from toolkit import pdf
from toolkit.blocks import Formulas, Text
from toolkit.errors import InputError

X, Y = make_blobs(90, 4, 3)


def count_pages(pdf_path):
    return len(re.findall(rb"/Type /Page\b", pdf_path.read_bytes()))


def list_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix() for path in paths}


class HandInTestCase(BaseTestCase):
    def build(self, course, *options):
        """Run hand_in.py, store its stderr in `self.notices`, and return the output directory."""
        self.notices = self.run_script("hand_in.py", course, *options).stderr
        return self.directory / "hand_in" / course

    def build_without_smoke_tests(self, course, *options):
        """Save the smoke tests' subprocesses. Each course's `test_full_score` runs them."""
        with mock.patch.object(code_sets, "run_smoke_tests"):
            return self.build(course, *options)

    def assert_full_score(self, course, path):
        result = grade_course(course, path).grade
        self.assertEqual(result.not_graded_reason, "")
        self.assertEqual(result.score, result.max_score)
        self.assertGreater(result.score, 0)


class B551HandInTest(HandInTestCase):
    def test_files(self):
        directory = self.build_without_smoke_tests("b551")
        expected = {"utils.py", "k_nearest_neighbors.py", "multilayer_perceptron.py", "README.md"}
        self.assertEqual(list_files(directory), expected)
        readme = (directory / "README.md").read_text()
        self.assertRegex(readme, r"(?s)Name: _+\n.*Formulation")
        self.assertNotRegex(readme, r"CS360|\]\(")

    def test_example_reports_missing_package(self):
        directory = self.build_without_smoke_tests("b551")
        result = self.run_python(directory / "k_nearest_neighbors.py", status=2)
        self.assertRegex(result.stderr, "^.*course_data.*\n$")

    @slow
    def test_full_score(self):
        self.assert_full_score("b551", self.build("b551"))


class CS360HandInTest(HandInTestCase):
    def test_files(self):
        directory = self.build_without_smoke_tests("cs360")
        self.assertEqual(list_files(directory), {"knn.py", "README.md", "cs360_accuracy.png"})
        readme = (directory / "README.md").read_text()
        self.assertRegex(readme, r"(?s)Name: _.*Which k.*Hours taken: _")
        self.assertRegex(readme, r"(?s)predicted.*\]\(cs360_accuracy")
        self.assertNotIn("B551", readme)

    def test_full_score(self):
        self.assert_full_score("cs360", self.build("cs360"))


class ECE421HandInTest(HandInTestCase):
    def test_pdf_requires_matplotlib(self):
        directory = self.build_without_smoke_tests("ece421")
        self.assertEqual((directory / "PA1_qa.pdf").exists(), is_installed("matplotlib"))

    def test_each_script_runs_as_single_file(self):
        directory = self.build_without_smoke_tests("ece421")
        has_sklearn = is_installed("sklearn")
        for name in ("PerceptronImp.py", "LinearRegressionImp.py"):
            with self.subTest(name):
                script = self.write_file(name, (directory / name).read_bytes())
                result = self.run_python(script, status=0 if has_sklearn else 2)
                pattern = r"Part \db" if has_sklearn else "course_data"
                self.assertRegex(result.stdout + result.stderr, pattern)

    @slow
    def test_full_score(self):
        self.assert_full_score("ece421", self.build("ece421"))


class INF552HandInTest(HandInTestCase):
    ARCHIVE_NAME = "HW2_Firstname_Lastname.zip"

    def setUp(self):
        super().setUp()
        (self.directory / "data").mkdir()
        for number in (21, 22, 23):
            self.write_csv(f"data/blackbox{number}_train.csv", X, Y)
            self.write_csv(f"data/blackbox{number}_test.csv", X)
            self.write_csv(f"data/blackbox{number}_example_predictions.csv", Y)

    def test_files_and_predictions(self):
        directory = self.build_without_smoke_tests("inf552", "--data", "data")
        reports = ["Report.pdf"] if is_installed("matplotlib") else []
        with zipfile.ZipFile(directory / self.ARCHIVE_NAME) as archive:
            self.assertEqual(archive.namelist(), ["NeuralNetwork.py", "utils.py", *reports])
        self.assertEqual([name for name in list_files(directory) if "/" in name], [])
        arguments = ["data/blackbox21_train.csv", "data/blackbox21_test.csv"]
        self.run_python(directory / "NeuralNetwork.py", *arguments)
        self.assert_array_equal(np.loadtxt(str(directory / "blackbox21_predictions.csv")), Y)

    @mock.patch.object(code_sets, "run_smoke_tests", mock.Mock())
    def test_data_directory_without_blackbox_files(self):
        (self.directory / "empty").mkdir()
        arguments = ["hand_in.py", "inf552", "--data", "empty"]
        self.assert_script_error("found no blackbox21_train", *arguments)

    @slow
    def test_full_score(self):
        self.assert_full_score("inf552", self.build("inf552", "--data", "data") / self.ARCHIVE_NAME)


class CS589HandInTest(HandInTestCase):
    def test_without_data(self):
        file_names = list_files(self.build_without_smoke_tests("cs589"))
        self.assertIn("Submission/Code/run_me.py", file_names)
        self.assertNotIn("Submission/Predictions/best.csv", file_names)
        self.assertIn("left out: best.csv and Report.pdf", self.notices)

    def build_from_small_images(self):
        """Return the output directory, and the number of gradient steps that used autograd."""
        images = np.random.RandomState(0).rand(40, 16)
        (self.directory / "Data").mkdir()
        for name in ("data_train", "data_train_knn", "data_test"):
            np.save(str(self.directory / "Data" / name), images)
        for name in ("train_labels", "train_labels_knn"):
            np.save(str(self.directory / "Data" / name), np.arange(40) % 4)
        spy = mock.Mock(wraps=NN_one_layer.differentiate_with_autograd)
        with mock.patch.object(NN_one_layer, "differentiate_with_autograd", spy):
            return self.build_without_smoke_tests("cs589", "--epochs", 2), spy.call_count

    def read_report(self, directory):
        return " ".join((directory / "Report.md").read_text(encoding="utf-8").split())

    @requires_package("autograd")
    @requires_package("matplotlib")
    def test_networks_train_with_autograd(self):
        directory, autograd_step_count = self.build_from_small_images()
        self.assertEqual(autograd_step_count, 3 * 2 * 2)  # networks, fits of each, and epochs
        self.assertNotIn("autograd is not installed", self.notices)
        report = self.read_report(directory)
        self.assertRegex(report, r"training time [^|]* gradients from autograd: \|")
        self.assertNotIn("our backpropagation", report)
        self.assertIn("```math H(S) =", report)
        self.assertIn("Let $`p_c`$ be", report)

    def test_networks_train_with_backpropagation_without_autograd(self):
        find_spec = importlib.util.find_spec

        def hide_autograd(name, *arguments):
            return None if name == "autograd" else find_spec(name, *arguments)

        with mock.patch("importlib.util.find_spec", hide_autograd):
            directory, autograd_step_count = self.build_from_small_images()
        self.assertEqual(autograd_step_count, 0)
        self.assertEqual(self.notices.count("backpropagation is used instead\n"), 1)
        self.assertTrue((directory / "Submission/Predictions/best.csv").exists())
        if is_installed("matplotlib"):
            report = self.read_report(directory)
            self.assertRegex(report, r"training time [^|]* from our backpropagation: \|")
            self.assertNotIn("from autograd", report)

    @slow
    def test_full_score(self):
        images = np.random.RandomState(0).rand(60, 3072)
        labels = np.arange(60) % 4
        arrays = {
            "data_train": images,
            "train_labels": labels,
            "data_test": images[np.arange(4000) % 60].astype(np.float32),
            "data_train_knn": images,
            "train_labels_knn": labels,
        }
        (self.directory / "Data").mkdir()
        for name, array in arrays.items():
            np.save(str(self.directory / "Data" / name), array)
        directory = self.build("cs589", "--epochs", 3)
        with zipfile.ZipFile(directory / "Submission.zip") as archive:
            self.assertIn("Submission/Code/run_me.py", archive.namelist())
            self.assertEqual(archive.read("Submission/Predictions/best.csv").count(b"\n"), 4001)
        self.assert_full_score("cs589", directory / "Submission.zip")
        expected = {f"{family}.csv" for family in ("tree", "knn", "linear", "nn", "deep")}
        self.assertEqual(list_files(directory / "Kaggle"), expected)
        if is_installed("matplotlib"):
            self.assertIn(count_pages(directory / "Report.pdf"), range(3, 7))
            self.assertIn("we draw no conclusion", (directory / "Report.md").read_text())


class RebuildTest(HandInTestCase):
    def test_unmodified_output_is_not_backed_up(self):
        self.build_without_smoke_tests("b551")
        self.build_without_smoke_tests("b551")
        self.assertEqual(os.listdir(self.directory / "hand_in"), ["b551"])

    def test_modified_output_is_backed_up(self):
        (self.build_without_smoke_tests("b551") / "README.md").write_text("filled in")
        self.build_without_smoke_tests("b551")
        self.assertEqual((self.directory / "hand_in/b551.old1/README.md").read_text(), "filled in")

    def test_fill_before_build_is_an_error(self):
        self.assert_script_error("build it first", "hand_in.py", "ece421", "--fill")

    @requires_package("matplotlib")
    def test_fill_rebuilds_pdf_from_edited_markdown(self):
        directory = self.build_without_smoke_tests("ece421")
        original_pdf = (directory / "PA1_qa.pdf").read_bytes()
        source = directory / "PA1_qa.md"
        edited = source.read_text(encoding="utf-8").replace("Name: \n", "Name: A $tudent\n")
        source.write_bytes(edited.replace("\n", "\r\n").encode("utf-8-sig"))  # as Notepad saves
        self.build("ece421", "--fill")
        self.assertNotEqual((directory / "PA1_qa.pdf").read_bytes(), original_pdf)
        self.assertIn("A $tudent", source.read_text(encoding="utf-8"))


class IncompleteCodeTest(BaseTestCase):
    def test_smoke_test_detects_missing_module(self):
        files = code_sets.read_code("inf552")
        del files["utils.py"]
        with self.assertRaisesRegex(RuntimeError, "No module named 'utils'"):
            code_sets.run_smoke_tests("inf552", files)


class ReportTest(BaseTestCase):
    def fill_form(self, kaggle_accuracy):
        """Return the blocks of a report whose estimated accuracy is 0.5 +/- 0.02."""
        placeholder = placeholders.format_kaggle_placeholder("tree", 0.5, 0.02)
        template = f"Name: <<Name>>\n\nKaggle accuracy: {placeholder}"
        text = placeholders.prepend_form(template, "cs589").replace("Name: \n", "Name: **A: B**\n")
        values, body = placeholders.parse_form(
            text.replace("tree: \n", f"tree: {kaggle_accuracy}\n")
        )
        return list(placeholders.fill_placeholders(markdown.parse_blocks(body, {}), values))

    def test_form_value_is_not_parsed_as_markup(self):
        self.assertEqual(self.fill_form("")[0], Text("Name: **A: B**", has_markup=False))

    def test_kaggle_accuracy_is_compared_with_estimate(self):
        for accuracy, expected in (
            ("", "Yes, if it lies between 0.480 and 0.520"),
            ("0.51", "Yes: that is 0.010 below"),
            ("45,5 %", "No: that is 0.045 above"),
        ):
            with self.subTest(accuracy=accuracy):
                self.assertIn(expected, self.fill_form(accuracy)[1].text)

    def test_kaggle_accuracy_out_of_range(self):
        self.assert_value_error("like 0.512", self.fill_form, "51")

    @requires_package("matplotlib")
    def test_no_page_break_between_title_and_chart(self):
        network = NeuralNetwork(epochs=1).fit(X, Y)
        section = learning_curve.make_report_section("box", network, {"train": [1, 2]})
        for line_count in range(24, 34):
            with self.subTest(line_count=line_count):
                last_page = pdf.lay_out_pages([Text("filler")] * line_count + section)[-1]
                self.assertEqual(len(last_page.axes), 1)
                self.assertIn("box", [text.get_text() for text in last_page.texts])


@requires_package("matplotlib")
class FormulaTest(HandInTestCase):
    # The format of release 5.0, whose formulas are in code spans and plain code blocks.
    VERSION_5_REPORT = """<!-- Fill in these lines, and then run `python3 hand_in.py cs589 --fill`.
Name: A $5 or $6 Student
Kaggle accuracy of tree: 0.51
-->

Name: <<Name>>

Let `H(S) = -sum_c p_c log p_c` be the entropy:

```
IG(D, f_i) = H(D) - |D0| / N * H(D0)
```

Kaggle accuracy: <<Kaggle accuracy of tree; expected 0.4910 within 0.0173>>
"""

    def lay_out(self, text):
        values, body = placeholders.parse_form(text)
        blocks = placeholders.fill_placeholders(markdown.parse_blocks(body, {}), values)
        (page,) = pdf.lay_out_pages(list(blocks))
        return page

    def find_formulas(self, text):
        """Return the strings on the page that matplotlib will typeset as mathematics."""
        from matplotlib.cbook import is_math_text

        strings = [artist.get_text() for artist in self.lay_out(text).texts]
        return [string for string in strings if is_math_text(string)]

    def write_report(self, text):
        (self.directory / "hand_in" / "cs589").mkdir(parents=True, exist_ok=True)
        self.write_file("hand_in/cs589/Report.md", text)

    def test_only_math_fence_is_parsed_as_formulas(self):
        text = "```math\na^2\n\nb_1\n```\n\n```python\nc^2\n```\n"
        expected = [Formulas(["a^2", "b_1"]), Text("c^2", "code")]
        self.assertEqual(list(markdown.parse_blocks(text, {})), expected)

    def test_displayed_and_inline_formulas_are_typeset(self):
        text = "Let $`f[y](x) + 1`$ be **so**:\n\n```math\n\\frac{a}{b}\n```\n"
        self.assertEqual(self.find_formulas(text), ["$f[y](x) + 1$", r"$\frac{a}{b}$"])

    def test_dollar_signs_in_text_are_not_formulas(self):
        for text in (
            "It costs $5 or $6, and $x^2$ is text.",
            "The shell's `$` and `$HOME`.",
            "| $5 to $6 |\n|---|\n| $a$ |",
            "```\n$`x`$ and $y$\n```",
            "<!--\nName: $`\\bad`$ and $5 or $6\n-->\nName: <<Name>>",
        ):
            with self.subTest(text):
                self.assertEqual(self.find_formulas(text), [])

    def test_tall_and_wide_formulas_fit(self):
        formulas = [r"\dfrac{\dfrac{a}{b}}{\dfrac{c}{d}}", "+".join(["x_1"] * 60)]
        page = self.lay_out("\n".join(["above", "```math", *formulas, "```", "below"]))
        boxes = [artist.get_window_extent(page.canvas.get_renderer()) for artist in page.texts]
        self.assertEqual(len(boxes), 4)
        for upper, lower in zip(boxes, boxes[1:]):
            self.assertGreaterEqual(upper.y0, lower.y1)
        self.assertLess(max(box.x1 for box in boxes) / page.dpi, pdf.PAGE_WIDTH - pdf.MARGIN / 2)

    def test_invalid_formula_is_an_input_error(self):
        for formula in (r"\unknown x", r"\frac{a}", "{a", "$a$", "a \\", "{" * 500 + "}" * 500):
            for text in (f"```math\n{formula}\n```", f"Let $`{formula}`$ be."):
                with self.subTest(text[:30]), self.assertRaises(InputError) as context:
                    self.lay_out(text)
                self.assertIn(f"cannot typeset the formula '{formula}': ", str(context.exception))

    def test_fill_with_invalid_formula_keeps_the_pdf(self):
        self.write_report("```math\n\\alpah + 1\n```\n")
        pdf_path = self.directory / "hand_in/cs589/Report.pdf"
        pdf_path.write_text("earlier")
        self.assert_script_error(r"formula '\\alpah \+ 1'", "hand_in.py", "cs589", "--fill")
        self.assertEqual(pdf_path.read_text(), "earlier")

    def test_version_5_report_rebuilds(self):
        self.write_report(self.VERSION_5_REPORT)
        self.assertEqual(count_pages(self.build("cs589", "--fill") / "Report.pdf"), 1)
        self.assertEqual(self.find_formulas(self.VERSION_5_REPORT), [])
        strings = [artist.get_text() for artist in self.lay_out(self.VERSION_5_REPORT).texts]
        self.assertIn(r"Name: A \$5 or \$6 Student", strings)
        self.assertIn("IG(D, f_i) = H(D) - |D0| / N * H(D0)", strings)
