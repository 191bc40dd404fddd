"""A student's edit to the source takes effect, with the same result with and without fast/.

An edit that requires a matching edit elsewhere gives an error that names the other function.
"""

import contextlib
import importlib
import io
import re
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

from tabular.dataset import Dataset
from tests.support import ROOT, BaseTestCase, make_blobs

X, Y = make_blobs(45, 3, 3, center_std=0.8)
TOP_LEVEL_MODULES = [path.stem for path in ROOT.glob("*.py")]


def run_neighbors(_):
    model = importlib.import_module("k_nearest_neighbors").KNearestNeighbors(5).fit(X, Y)
    return [model.predict(X + 0.3), model.predict_proba(X + 0.3)[:, 0]]


def run_knn_script(knn):
    for name, rows in (("zip.train", X), ("zip.test", X + 0.3)):
        np.savetxt(str(Path(knn.__file__).with_name(name)), np.column_stack([Y, rows]))
    with contextlib.redirect_stdout(io.StringIO()) as stdout:
        knn.run_lab(["--digits", "all"])
    return [float(percent) for percent in re.findall(r"([\d.]+)%", stdout.getvalue())]


def run_pocket(module):
    module.MAX_EPOCHS = 9
    return module.fit_perceptron(X, np.where(Y, 1, -1))


def run_mlp(_):
    model = importlib.import_module("multilayer_perceptron").MultilayerPerceptron(n_iterations=9)
    return model.fit(X, Y).predict_proba(X)


def run_partial_derivatives(module):
    randn = np.random.RandomState(0).randn
    parameters = [randn(2, 3), randn(4, 2), randn(2, 1), randn(4, 1)]
    return module.partial_derivatives(X[:1].T / 9, 1, *parameters)[0]


def run_model_selection(_):
    run_me = importlib.import_module("run_me")
    trees = {str(depth): run_me.DecisionTree(depth) for depth in (1, 2, 4)}
    result = run_me.run_experiment("tree", trees, Dataset(X, Y, list("abc"), X), False, seed=0)
    validation = importlib.import_module("model_selection").cross_validate(trees["4"], X, Y)
    return [
        *result.validation.errors_by_split.ravel(),
        *result.predictions,
        *validation.test_scores,
    ]


# Each takes the edited module and returns numbers. The key is the module, or a function of utils.
WORKLOADS = {
    "knn": run_knn_script,
    "k_nearest_neighbors": run_neighbors,
    "PerceptronImp": run_pocket,
    "LinearRegressionImp": lambda module: module.fit_LinRegr(X, Y),
    "decision_tree": lambda module: module.DecisionTree(3).fit(X, Y).predict_proba(X),
    "linear_classifier": lambda module: (
        module.LinearClassifier("hinge", 0.1, "sgd").fit(X, Y).coef_
    ),
    "NN_gradient_one_sample": run_partial_derivatives,
    "NN_one_layer": lambda module: module.OneLayerNetwork(3, 9).fit(X, Y).predict_proba(X),
    "multilayer_perceptron": run_mlp,
    "NeuralNetwork": lambda module: module.NeuralNetwork(epochs=2).fit(X, Y).predict_proba(X),
    "model_selection": run_model_selection,
    "run_me": run_model_selection,
    "euclidean_distance": run_neighbors,
    "sigmoid": run_mlp,
    "cross_entropy": run_mlp,
}
INDENT = "indent this line"
DEDENT = "dedent this line"
# By module and function: (old text, new text), or (old text, new text, expected error pattern).
EDITS = {
    "utils": {
        "euclidean_distance": [
            ("difference**2", "difference**4"),
            ("np.sqrt((difference**2).sum(axis=-1))", "np.abs(difference).max()"),  # only for 1-D
            ("np.sqrt((difference**2).sum(axis=-1))", "-(x1 @ x2) / np.linalg.norm(x1)"),
            ("return a - b", "return (a - b) * [1, 9, 1]"),  # in a function that it calls
        ],
        "sigmoid": [
            ("np.exp(-_to_floats(x))", "np.exp(-2 * _to_floats(x))", "sigmoid.*derivative")
        ],
        "cross_entropy": [("(y * log_p)", "((y - p) ** 2)", "output_delta")],
    },
    "knn": {
        "distance": [("** 2).sum()", "** 2).min()")],
        "find_nearest": [("sorted(distances)[k - 1]", "sorted(distances)[-k]")],
        "classify": [("max(sorted(votes)", "max(sorted(votes)[::-1]")],
    },
    "k_nearest_neighbors": {
        "find_neighbors": [
            ("(classes, distances)", "(distances, classes)"),
            ("order = np.lexsort", INDENT, "order"),
        ],
        "KNearestNeighbors.predict": [
            ("return self.classes_[votes.argmax(", "return self.classes_[votes.argmin(")
        ],
        "KNearestNeighbors._count_votes": [
            ("np.ones(distances.shape)", "np.exp(-distances)"),
            ("= np.arange(len(indices))", "= np.arange(len(indices))[::-1]"),
        ],
    },
    "PerceptronImp": {
        "pocket_algorithm": [
            ("w += y * x", "w += 3 * y * x"),
            ("return pocket\n", INDENT),
            (
                "pocket, pocket_error = w.copy(), error\n",
                "pass\n                pocket = w.copy()\n",
            ),
            ("np.dot(X, w) > 0", "np.dot(X, w) > 3"),  # in `pred`, which it calls
        ]
    },
    "LinearRegressionImp": {"fit_LinRegr": [("inv(gram)", "inv(gram + np.eye(4))")]},
    "decision_tree": {
        "entropy": [
            (
                "-(p * np.log(np.where(p > 0, p, 1))).sum(axis=-1)",
                "1 - (counts / counts.sum()).max()",
            )
        ],
        "information_gain": [("- fraction * impurity", "- impurity")],
        "find_best_split": [
            ("find_first_maximum(np.array([gain for", "find_first_maximum(np.array([-gain for")
        ],
        "grow_tree": [
            ("depth != max_depth:\n            feature", "depth < 1:\n            feature"),
            ("GAIN_TOLERANCE = 1e-9", "GAIN_TOLERANCE = 0.2"),
        ],
    },
    "linear_classifier": {
        "hinge_loss": [
            ("np.maximum(0, 1 - margin)", "np.maximum(0, 1 - margin) ** 2", "hinge_derivative")
        ],
        "objective": [("(w * w)", "np.abs(w)", "penalty_derivatives")],
        "sgd": [("b -= b_rate", DEDENT), ("N_EPOCHS = 20", "N_EPOCHS = 2")],
    },
    "NN_gradient_one_sample": {"partial_derivatives": [("(1 - h**2) *", "(1 - h) *")]},
    "NN_one_layer": {
        "forward": [("numpy.tanh(", "numpy.sin(", "backpropagate")],
        "backpropagate": [("(1 - h**2) *", "(1 - h) *", "forward")],
        "OneLayerNetwork.fit": [("parameters[i] -= LEARNING_RATE", DEDENT)],
    },
    "multilayer_perceptron": {
        "MultilayerPerceptron._train": [
            ("t / (t + 3)", "t / (t + 9)"),
            ("optimizer.update_params(", DEDENT),
        ],
        "MultilayerPerceptron._forward": [("x + self._h_bias.T", "x")],
        "MultilayerPerceptron._backward": [("h_delta *=", "h_delta +=")],
    },
    "NeuralNetwork": {
        "Network.forward": [("@ W + b", "@ W")],
        "Network.backward": [("delta *= self", "delta += self")],
        "train_epoch": [
            ("gradient += alpha * W", "gradient += alpha * np.sign(W)"),
            ("random.permutation(len(X))\n", "np.arange(len(X)) // 2\n"),  # in its batches
        ],
    },
    "model_selection": {
        "stratified_folds": [("% folds", "// 9")],
        "cross_validate": [("take_rows(X, train), take_rows(y, train)", "X, y")],
        "predict_held_out": [("(X[train], y[train],", "(X, y,")],
    },
    "run_me": {"run_experiment": [("errors.argmin()", "errors.argmax()")]},
}
DECORATOR_TEMPLATE = """
import functools
def decorate(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        raise ValueError("the wrapper ran")
    return wrapper
{0} = decorate({0})
"""
# Jupyter's %autoreload keeps the function object and replaces its code object.
AUTORELOAD_TEMPLATE = """
def replacement(*args, **kwargs):
    raise ValueError("the new code ran")
import inspect
function = inspect.unwrap({0})
function.__code__ = replacement.__code__
"""


def read_source(module_name):
    return (ROOT / f"{module_name}.py").read_text(encoding="utf-8")


def apply_edit(source, old, new):
    """Replace the only occurrence of `old`, or shift its line if `new` is INDENT or DEDENT."""
    assert source.count(old) == 1, f"{old!r} occurs {source.count(old)} times"
    if new not in (INDENT, DEDENT):
        return source.replace(old, new)
    match = re.search(rf"(?m)^ *(?={re.escape(old)}).*\n", source)
    shifted = re.sub(r"(?m)^    ", " " * 8 if new == INDENT else "", match[0])
    return source[: match.start()] + shifted + source[match.end() :]


def iter_functions():
    """Yield the module name, the function name and the edits of each entry in EDITS."""
    for module_name, functions in EDITS.items():
        for function_name, edits in functions.items():
            yield module_name, function_name, edits


class SourceEditTest(BaseTestCase):
    def run_workload(self, module_name, function_name, source, use_fast=True):
        """Import `source` as `module_name`, and return its workload's result or error message.

        Stores the text written to stderr in `self.notices`.
        """
        directory = tempfile.mkdtemp(dir=self.directory)
        Path(directory, f"{module_name}.py").write_text(source, encoding="utf-8")
        workload = WORKLOADS.get(module_name) or WORKLOADS[function_name]
        with mock.patch.dict(sys.modules), mock.patch.object(sys, "path", [directory, *sys.path]):
            for name in TOP_LEVEL_MODULES:
                sys.modules.pop(name, None)
            if not use_fast:
                sys.modules.update({name: None for name in sys.modules if name.startswith("fast.")})
                sys.modules["fast"] = None
            with contextlib.redirect_stderr(io.StringIO()) as stderr:
                try:
                    result = np.array(workload(importlib.import_module(module_name)))
                except (ValueError, NameError) as error:
                    result = str(error)
        self.notices = stderr.getvalue()
        return result

    def test_edits_cover_readme_reading_order(self):
        section = (ROOT / "README.md").read_text(encoding="utf-8").split("## ")[1]
        documented = {
            (module_name, name.split(".")[-1])
            for module_name, cell in re.findall(r"(?m)^\|[^|]*\| `(\w+)\.py` \|(.*)\|$", section)
            for name in re.findall(r"`([\w.]+)`", cell)
        }
        covered = {(module_name, name.split(".")[-1]) for module_name, name, _ in iter_functions()}
        self.assertEqual(documented, covered)

    def test_edit_takes_effect(self):
        for module_name, function_name, edits in iter_functions():
            source = read_source(module_name)
            original = self.run_workload(module_name, function_name, source)
            self.assertNotIsInstance(original, str)
            self.assertNotIn("accelerator is disabled", self.notices)
            for old, new, *error_patterns in edits:
                with self.subTest(function_name, old=old, new=new):
                    edited = apply_edit(source, old, new)
                    actual = self.run_workload(module_name, function_name, edited)
                    expected = self.run_workload(module_name, function_name, edited, use_fast=False)
                    if error_patterns:
                        self.assertRegex(actual, error_patterns[0])
                        self.assertEqual(actual, expected)
                    else:
                        self.assert_allclose_float32(actual, expected)
                        self.assertGreater(np.abs(actual - original).max(), 1e-4)

    def assert_appended_code_runs(self, template, expected):
        for module_name, function_name, _ in iter_functions():
            with self.subTest(function_name):
                source = read_source(module_name) + template.format(function_name)
                self.assertEqual(self.run_workload(module_name, function_name, source), expected)

    def test_decorator_takes_effect(self):
        self.assert_appended_code_runs(DECORATOR_TEMPLATE, "the wrapper ran")

    def test_autoreload_takes_effect(self):
        self.assert_appended_code_runs(AUTORELOAD_TEMPLATE, "the new code ran")

    def assert_tree_is_unchanged(self, old, new):
        source = read_source("decision_tree")
        expected = self.run_workload("decision_tree", "grow_tree", source)
        actual = self.run_workload("decision_tree", "grow_tree", apply_edit(source, old, new))
        self.assert_allclose_float32(actual, expected)

    def test_cosmetic_edit_keeps_accelerator(self):
        for old, new in (
            ("# 0 log 0 counts as 0", "# my own note\n\n    # and more"),
            ("Return 1 - sum", "Gives 1 - sum"),
            ("- fraction * impurity", "-  fraction*impurity"),
        ):
            with self.subTest(old=old):
                self.assert_tree_is_unchanged(old, new)
                self.assertEqual(self.notices, "")

    def test_modified_constant_disables_accelerator(self):
        self.assert_tree_is_unchanged("LEAF = -1", "LEAF = -2")
        self.assertIn("`LEAF` is custom or modified", self.notices)
        self.assertEqual(self.notices.count("\n"), 1)

    def test_file_restored_after_import(self):
        shutil.copytree(ROOT / "fast", self.directory / "fast")
        source = read_source("PerceptronImp")
        self.write_file("PerceptronImp.py", apply_edit(source, "w += y * x", "w += 3 * y * x"))
        self.write_file("original", source)
        code = (
            "import os\n"
            "from PerceptronImp import fit_perceptron\n"
            "os.replace('original', 'PerceptronImp.py')\n"
            "print(fit_perceptron([[1], [-1]], [1, -1]))"
        )
        self.assertEqual(self.run_python("-c", code).stdout, "[0. 6.]\n")
