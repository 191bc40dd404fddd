"""NeuralNetwork.py as a script: predictions, the learning curve and the report."""

import numpy as np

from tests.support import BaseTestCase, is_installed, make_blobs, requires_package

X, Y = make_blobs(90, 4, 3)


class INF552ScriptTest(BaseTestCase):
    def test_test_labels_do_not_affect_training(self):
        train = self.write_csv("train.csv", X, Y)
        test = self.write_csv("test.csv", X)
        for labels, accuracy in ((Y, 1), ((Y + 1) % 3, 0)):
            with self.subTest(accuracy=accuracy):
                labels_path = self.write_csv("labels.csv", labels)
                options = ["--labels", labels_path, "--curve", "curve.csv", "--epochs", 9]
                result = self.run_script("NeuralNetwork.py", train, test, *options, "out.csv")
                expected = f"train accuracy: 100.000%\ntest accuracy: {accuracy:.3%}\n"
                self.assertEqual(result.stdout, expected)
                self.assert_array_equal(np.loadtxt(str(self.directory / "out.csv")), Y)
                curve = np.loadtxt(str(self.directory / "curve.csv"), delimiter=",", skiprows=1)
                self.assert_array_equal(curve[-1], [9, 1, accuracy])

    def test_non_utf8_label_and_mathtext_file_name(self):
        train = self.write_file("$x^$.csv", b"0,caf\xe9\n1,<b>\n" * 9)
        test = self.write_file("test.csv", "1\n0\n")
        options = ["--report", "report.pdf", "--curve", "curve.png"]
        self.run_script("NeuralNetwork.py", train, test, "out.csv", *options)
        self.assertEqual((self.directory / "out.csv").read_bytes(), b"<b>\ncaf\xe9\n")
        self.assertEqual((self.directory / "report.pdf").exists(), is_installed("matplotlib"))

    def test_invalid_arguments_preserve_existing_output(self):
        train = self.write_csv("train.csv", X, Y)
        test = self.write_csv("test.csv", X)
        output = self.write_file("out.csv", "old")
        for pattern, *arguments in (
            ("line 1, column 2", train, self.write_file("invalid.csv", "1,2o,3,4\n"), output),
            ("an input", train, test, test),
            ("another output", train, test, "curve.csv", "--curve", "curve.csv"),
            ("cannot write", train, test, "absent/out.csv"),
            ("must end in", train, test, output, "--report", "report.txt"),
            ("learning_rate", train, test, output, "--learning-rate", "-1"),
            ("epochs", train, test, output, "--epochs", 0),
            ("both", train),
        ):
            with self.subTest(pattern):
                self.assert_script_error(pattern, "NeuralNetwork.py", *arguments)
                self.assertEqual((self.directory / "out.csv").read_text(), "old")

    @requires_package("matplotlib")
    def test_cjk_title_is_rendered_or_reported(self):
        """Missing glyphs all render as the same box, which makes the two images equal."""

        def render_curve(title):
            train = self.write_file(f"{title}_train.csv", "0,a\n1,b\n" * 5)
            options = ["--epochs", 2, "--curve", "curve.png", "--report", "report.pdf"]
            result = self.run_script("NeuralNetwork.py", train, train, "out.csv", *options)
            return (self.directory / "curve.png").read_bytes(), result.stderr

        first_image, stderr = render_curve("猫")
        second_image, _ = render_curve("狗")
        self.assertEqual("drawn as boxes" in stderr, first_image == second_image)
