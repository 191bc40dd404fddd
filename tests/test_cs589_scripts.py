"""run_me.py on the handout's data, NN_one_layer.py and NN_gradient_one_sample.py."""

import io
import re
import tarfile

import numpy as np

import run_me
from courses.cs589 import other_images
from NN_one_layer import OneLayerNetwork, make_networks, run_experiment
from tabular.dataset import Dataset
from tests.support import (
    RUN_SLOW_TESTS,
    BaseTestCase,
    change_directory,
    is_installed,
    make_blobs,
    requires_package,
)

X, Y = make_blobs(90, 4, 3)
PIXELS = (X - X.min()) / np.ptp(X)
# Network training dominates the run time. With SLOW_TESTS, early stopping sets the epochs.
EPOCH_OPTIONS = [] if RUN_SLOW_TESTS else ["--epochs", 20]


class HandoutLayoutTest(BaseTestCase):
    """The working directory is Submission/Code, and the data is in ../../Data."""

    def setUp(self):
        super().setUp()
        self.code_directory = self.directory / "Submission" / "Code"
        self.code_directory.mkdir(parents=True)
        (self.directory / "Data").mkdir()
        arrays = {
            "data_train": PIXELS,
            "train_labels": Y,
            "data_test": PIXELS[:7],
            "data_train_knn": PIXELS[:40],
            "train_labels_knn": Y[:40],
        }
        for name, array in arrays.items():
            np.save(str(self.directory / "Data" / name), array)

    def test_prediction_files(self):
        options = ["--labels", self.write_csv("labels.csv", Y[:7]), "--epochs", 20, "--deep"]
        result = self.run_script("run_me.py", *options, cwd=self.code_directory)
        self.assertEqual(result.stdout.count("Chosen: "), 5)
        self.assertRegex(result.stdout, "(?s)test accuracy 1.0000.*Best: ")
        output_directory = self.directory / "Submission" / "Predictions"
        names = {path.stem for path in output_directory.iterdir()}
        self.assertEqual(names, {"tree", "knn", "linear", "nn", "deep", "best"})
        expected = "# id,Prediction\n1,0\n2,1\n3,2\n4,0\n5,1\n6,2\n7,0\n"
        self.assertEqual((output_directory / "best.csv").read_text(), expected)

    def test_read_image_data(self):
        with change_directory(self.code_directory):
            self.assertEqual([len(array) for array in run_me.read_image_data()], [90, 90, 7])
            self.assertEqual([len(array) for array in run_me.read_image_data_knn()], [40, 40, 7])


class DataSourceTest(BaseTestCase):
    def test_different_best_file_is_backed_up(self):
        test = self.write_csv("test.csv", X[:3])
        output_directory = self.directory / "Predictions"
        output_directory.mkdir()
        (output_directory / "best.csv").write_text("original")
        for family, y, makes_backup, backup_count in (
            ("tree", Y, True, 1),
            ("knn", Y, False, 1),  # the predictions equal the tree's
            ("regression", Y + 0.5, True, 2),
        ):
            with self.subTest(family):
                train = self.write_csv("train.csv", X, y)
                options = ["--train", train, "--test", test, *EPOCH_OPTIONS]
                result = self.run_script("run_me.py", family, *options)
                self.assertEqual("kept the earlier" in result.stderr, makes_backup)
                self.assertEqual(len(list(output_directory.glob("best.old*"))), backup_count)
        self.assertEqual((output_directory / "best.old1.csv").read_text(), "original")
        expected = (output_directory / "knn.csv").read_text()
        self.assertEqual((output_directory / "best.old2.csv").read_text(), expected)

    def test_table_features_are_standardized(self):
        noise = 1e6 * np.random.RandomState(1).randn(90)
        train = self.write_csv("train.csv", X / 1000 + 50, noise, Y)
        options = ["--train", train, "--report", "report.pdf", *EPOCH_OPTIONS]
        stdout = self.run_script("run_me.py", *options).stdout
        errors = [float(error) for error in re.findall(r"Chosen: .* error of ([\d.]+)", stdout)]
        self.assertEqual(len(errors), 4)
        self.assertLess(max(errors), 0.1)
        self.assertFalse((self.directory / "Predictions").exists())
        if is_installed("matplotlib"):
            pages = re.findall(rb"/Type /Page\b", (self.directory / "report.pdf").read_bytes())
            self.assertIn(len(pages), range(1, 7))

    def test_cifar10_archive(self):
        records = np.random.RandomState(0).randint(256, size=(10, 3073)).astype(np.uint8)
        records[:, 0] = np.arange(10)
        path = str(self.directory / "cifar.tar.gz")
        with tarfile.open(path, "w:gz") as archive:
            for name in ["test_batch", *(f"data_batch_{n}" for n in range(1, 6))]:
                member = tarfile.TarInfo(f"cifar-10-batches-bin/{name}.bin")
                member.size = records.size
                archive.addfile(member, io.BytesIO(records.tobytes()))
        dataset = other_images.load_cifar10(path)[0]
        self.assert_array_equal(dataset.y, [1, 3, 2, 0] * 5)
        self.assert_array_equal(dataset.test_X[3, :4] * 256, records[9, [1, 1025, 2049, 2]])
        result = self.run_script("run_me.py", "tree", "--cifar10", path)
        self.assertIn("test accuracy 1.0000", result.stdout)

    def test_invalid_cifar10_archive(self):
        path = self.write_file("other.tar.gz", "text")
        self.assert_script_error("binary", "run_me.py", "--cifar10", path)


class OneLayerScriptTest(BaseTestCase):
    def test_autograd_option_gives_the_same_errors(self):
        default = self.run_script("NN_one_layer.py", "--epochs", 9)
        autograd = self.run_script("NN_one_layer.py", "--epochs", 9, "--autograd")
        has_notice = "autograd is not installed" in autograd.stderr
        self.assertEqual(has_notice, not is_installed("autograd"))
        expected = np.array(re.findall(r"0\.\d{4}", default.stdout), float)
        actual = np.array(re.findall(r"0\.\d{4}", autograd.stdout), float)
        self.assert_allclose(actual, expected, rtol=0, atol=0.011)

    def test_loss_history_is_from_training_on_all_rows(self):
        models = make_networks(is_image_data=True, epochs=5, seed=0)
        result = run_experiment("nn", models, Dataset(PIXELS, Y, list("abc")), 0)
        self.assertEqual(list(result.seconds), ["validation", *models])
        for name, model in models.items():
            with self.subTest(name):
                reference = OneLayerNetwork(**model.get_params()).fit(PIXELS, Y)
                self.assert_allclose_float32(model.loss_history_, reference.loss_history_)

    @requires_package("matplotlib")
    def test_figures(self):
        result = self.run_script("NN_one_layer.py", "--epochs", 30, "--weights", "weights.png")
        self.assertRegex(result.stdout, r"M = 70 +0\.\d{4} +\d+\n")
        for name in ("weights.png", "Predictions/nn_loss.png"):
            with self.subTest(name):
                self.assertEqual((self.directory / name).read_bytes()[:4], b"\x89PNG")


class GradientScriptTest(BaseTestCase):
    def test_output_format_and_gradient_error(self):
        stdout = self.run_script("NN_gradient_one_sample.py").stdout
        reference = "Autograd" if is_installed("autograd") else "finite differences"
        methods = [reference, "partial derivative"]
        expected = [f"dLd{name}, {method}" for name in "cVbW" for method in methods]
        self.assertEqual(re.findall("(?m)^dLd.*", stdout), expected)
        self.assertLess(float(stdout.split()[-1]), 1e-8)
        self.assertRegex(stdout, r"^Loss = \d+\.\d{4}\ndLdc, .*\n\[\[( *-?[\d.]+ *){4}\]\]\n")
        self.assertRegex(stdout, r"dLdW, partial derivative\n\[( *-?[\d.]+ *){10}\]\n")
