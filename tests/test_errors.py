"""Bad input gives a one-line error, and a bug in edited code gives Python's traceback."""

import shutil

import numpy as np

from deliverables.code_sets import read_code
from deliverables.directories import write_files
from tests.support import ROOT, BaseTestCase, is_installed

# Each bug raises a ValueError: the script and its arguments, then the file, its text and the edit.
BUGS = [
    (
        "main.py mlp --no-sklearn",
        "multilayer_perceptron.py",
        "self._h_weights.T @",
        "self._h_weights @",
    ),
    (
        "main.py mlp --no-sklearn",
        "multilayer_perceptron.py",
        "activation(logits.T)",
        "activation(logits)",
    ),
    ("knn.py", "knn.py", "(a - b)", "(a - b[1:])"),
    ("NeuralNetwork.py", "NeuralNetwork.py", "inputs[layer].T @", "inputs[layer] @"),
    ("PerceptronImp.py", "PerceptronImp.py", "np.dot(x, w) <= 0", "np.dot(x, w[1:]) <= 0"),
    ("LinearRegressionImp.py", "LinearRegressionImp.py", "A.T @ A if", "A @ A if"),
    ("run_me.py tree", "model_selection.py", "(X[train], y[train],", "(X[train], y,"),
    ("NN_gradient_one_sample.py", "NN_gradient_one_sample.py", "dLdc @ h.T", "dLdc @ h"),
]


class TracebackTest(BaseTestCase):
    def assert_traceback(self, command, file_name, old, new, python_path):
        script, *arguments = command.split()
        shutil.copy(ROOT / script, self.directory)
        source = (ROOT / file_name).read_text(encoding="utf-8")
        self.assertEqual(source.count(old), 1)
        self.write_file(file_name, source.replace(old, new))
        result = self.run_python(script, *arguments, status=1, env={"PYTHONPATH": python_path})
        (self.directory / file_name).unlink()
        self.assertRegex(result.stderr, rf'(?s)Traceback.*{file_name}", line \d+.*\nValueError: ')

    def test_bug_in_the_repository(self):
        for command, file_name, old, new in BUGS:
            with self.subTest(file_name, edit=new):
                self.assert_traceback(command, file_name, old, new, python_path=str(ROOT))

    def test_bug_in_a_standalone_script(self):
        shutil.copy(ROOT / "utils.py", self.directory)
        for name in ("zip.train", "zip.test"):
            self.write_file(name, "2 0 0 1\n3 1 1 0\n" * 5)
        self.write_file("a.csv", "0,4\n1,7\n1,7\n")
        self.write_file("b.csv", "0\n")
        for command, bug in (("knn.py", BUGS[2]), ("NeuralNetwork.py a.csv b.csv", BUGS[3])):
            with self.subTest(command):
                self.assert_traceback(command, *bug[1:], python_path="")


class InputErrorTest(BaseTestCase):
    def test_seed_out_of_range(self):
        for command in (
            "knn.py --train-size 20",
            "NeuralNetwork.py",
            "PerceptronImp.py",
            "LinearRegressionImp.py",
            "main.py",
        ):
            for seed in (-1, 2**32):
                with self.subTest(command, seed=seed):
                    script, *arguments = command.split()
                    self.assert_script_error("seed", script, *arguments, "--seed", seed)

    def test_divergence(self):
        options = "--optimizer sgd --activation relu --learning-rate 1e9 --epochs 1".split()
        result = self.run_script("NeuralNetwork.py", *options, status=2)
        self.assertRegex(result.stderr, "\nerror: training diverged.*\n$")

    def test_overflow_in_regression(self):
        tables = {
            "square is too large": [f"{index}e-200,{index % 3}e200" for index in range(9)],
            "sum is too large": [f"-1.0{index}e308,{index % 3}" for index in range(9)],
        }
        for pattern, rows in tables.items():
            path = self.write_file("train.csv", "\n".join(rows))
            with self.subTest(pattern), np.errstate(all="ignore"):
                result = self.run_script("run_me.py", "regression", "--train", path, status=2)
                self.assertRegex(result.stderr, f"error: .*{pattern}.*\n$")

    def test_bad_files_for_standalone_scripts(self):
        write_files({**read_code("cs360"), **read_code("inf552")}, self.directory)
        self.write_file("valid.txt", "2 0\n3 1\n" * 5)
        self.write_file("valid.csv", "0,4\n1,7\n")
        self.write_file("query.csv", "0\n")
        self.write_file("invalid", "x\n")
        cases = {
            "knn.py --train valid.txt --test invalid": "invalid: could not convert",
            "NeuralNetwork.py invalid query.csv": "could not convert",
            "NeuralNetwork.py valid.csv valid.csv": "2 features",
            "NeuralNetwork.py valid.csv query.csv --curve curve.xyz": "curve.xyz",
        }
        if is_installed("matplotlib"):
            cases["knn.py --train valid.txt --test valid.txt --plot k.xyz"] = "k.xyz"
        for command, pattern in cases.items():
            with self.subTest(command):
                stderr = self.run_python(*command.split(), status=2).stderr
                self.assertRegex(stderr, f"(^|\n)error: .*{pattern}.*\n$")
