"""Variants of tests/plain_solution: valid submissions, mistakes, and unmodified skeletons.

A variant is a list of edits, each (file name, pattern, replacement). If the pattern is None, the
replacement is appended. If the replacement is None, the file is deleted.
"""

import re
import shutil

from tests.support import ROOT, is_installed

SOLUTION_DIRECTORY = ROOT / "tests" / "plain_solution"
UTILS_FILE = "utils.py"
KNN_FILE = "k_nearest_neighbors.py"
MLP_FILE = "multilayer_perceptron.py"
PERCEPTRON_FILE = "PerceptronImp.py"
REGRESSION_FILE = "LinearRegressionImp.py"
NETWORK_FILE = "NeuralNetwork.py"
GRADIENT_FILE = "NN_gradient_one_sample.py"
PREDICTIONS_FILE = "Predictions/best.csv"
COURSES = ("b551", "cs360", "ece421", "inf552", "cs589")  # those that the solution covers
NUMPY_IMPORT = "import numpy as np"

# B551's rubric items.
KNN_PREDICT = "KNearestNeighbors.predict"
MLP_INITIALIZE = "MultilayerPerceptron._initialize"
MLP_FIT = "MultilayerPerceptron.fit"
MLP_PREDICT = "MultilayerPerceptron.predict"


def build_submission(directory, edits=()):
    shutil.copytree(SOLUTION_DIRECTORY, directory, ignore=shutil.ignore_patterns("__pycache__"))
    (directory / "Predictions").mkdir()
    (directory / PREDICTIONS_FILE).write_text(
        "# id,Prediction\n" + "".join(f"{index + 1},{index % 4}\n" for index in range(4000))
    )
    for file_name, pattern, replacement in edits:
        path = directory / file_name
        text = path.read_text() if path.exists() else ""
        assert pattern is None or re.search(pattern, text), (file_name, pattern)
        if replacement is None:
            path.unlink()
        elif pattern is None:
            path.write_bytes((text + replacement).encode())
        else:
            path.write_bytes(re.sub(pattern, replacement, text).encode())
    return directory


def replace_text(file_name, old, new):
    return file_name, re.escape(old), new.replace("\\", r"\\")


def replace_file(file_name, text):
    return file_name, r"(?s)\A.*", text


def replace_bodies(file_name, name_pattern, body):
    """Return an edit that makes `body` the only line of each function matching `name_pattern`."""
    pattern = rf"(?m)^( *)(def (?:{name_pattern})\(.*\):\n)(?:\1 .*\n|\n)+"
    return file_name, pattern, rf"\1\2\1    {body}\n\n"


def append_text(file_name, text):
    return file_name, None, text


def delete_file(file_name):
    return file_name, None, None


def get_max_score(course):
    """Return the points that the checks give to the solution, with the installed packages."""
    scores = {"b551": 90, "cs360": 70, "ece421": 63, "inf552": 70, "cs589": 28}
    if not is_installed("sklearn"):
        scores.update(ece421=40, cs589=16)
    return scores[course]


VALID_EDITS = {
    "b551": [
        [
            replace_text(UTILS_FILE, "int(label == kind)", "np.int(label == kind)"),
            replace_text(
                UTILS_FILE,
                NUMPY_IMPORT,
                f"{NUMPY_IMPORT}\nimport pandas, not_installed\nfrom sklearn import svm",
            ),
            replace_text(
                UTILS_FILE,
                "np.sqrt(np.sum((x1 - x2) ** 2))",
                "float(np.sqrt([sum((x1 - x2) ** 2)]))",
            ),
            replace_text(KNN_FILE, "1e-9", "GUARD[0]"),
            (
                KNN_FILE,
                None,
                "GUARD = []\nGUARD.append(0.001)\nwhile True:\n    print(KNearestNeighbors())\n",
            ),
            replace_text(MLP_FILE, "(p - self._y)", "(p - self._y) / len(X)"),
            replace_text(MLP_FILE, "0.3 * np.random.randn", "np.random.rand"),
            replace_text(MLP_FILE, "np.zeros((1, self.n_hidden))", "np.zeros(self.n_hidden)"),
        ],
        [  # _X and _y, shuffled together
            replace_text(
                MLP_FILE,
                "        self._h_weights = 0.3",
                "        order = np.random.permutation(len(y))\n"
                "        self._X, self._y = X[order], self._y[order]\n"
                "        self._h_weights = 0.3",
            ),
            replace_text(
                MLP_FILE, "        for iteration", "        X = self._X\n        for iteration"
            ),
        ],
        [  # scalar biases, which become vectors
            (MLP_FILE, r"_o_bias = np.zeros.*", "_o_bias = 0, 0"),
        ],
        [  # scalar biases, which stay scalars
            (MLP_FILE, r"_o_bias = np.zeros.*", "_o_bias = 0, 0"),
            replace_text(MLP_FILE, ".sum(axis=0)", ".sum()"),
        ],
        [  # no biases
            (MLP_FILE, r" \+ self._._bias", ""),
            (MLP_FILE, r".*_bias.*\n", ""),
        ],
    ],
    "cs360": [
        [
            replace_text(
                "knn.py",
                'np.loadtxt("/home/smathieson/Public/cs360/zip/" + name)',
                'np.loadtxt(open("a/" + name))',
            )
        ],
        [
            replace_text("knn.py", "K={k}, ", "K = {k}, "),
            replace_text("knn.py", "/home/smathieson/Public/cs360/zip/", "C:/Users/me/data/"),
            replace_text("knn.py", ">= 2.5", "> 2.5"),
            replace_text(
                "knn.py",
                NUMPY_IMPORT,
                f"{NUMPY_IMPORT}\nimport matplotlib.pyplot as plt\nplt.subplots()",
            ),
            ("knn.py", None, "from sklearn.neighbors import KNeighborsClassifier as K\nK()\n"),
        ],
        [  # an exported notebook, in colour, that also tries a large K
            replace_text(
                "knn.py",
                NUMPY_IMPORT,
                f"{NUMPY_IMPORT}\nget_ipython().run_line_magic('matplotlib', 'inline')",
            ),
            replace_text("knn.py", 'f"K={k}, ', 'f"\\x1b[1;32mK={k}\\x1b[0m, '),
            replace_text("knn.py", "print(train.shape)", "print(train[500])"),
        ],
        [  # printed by a pool's workers, past sys.stdout
            replace_text("knn.py", "for k in range(1, 11):", "def report(k):"),
            replace_text("knn.py", "    print(f", "    __import__('os').write(1, str.encode(f"),
            replace_text("knn.py", '%")', '%\\n"))'),
            (
                "knn.py",
                None,
                "import multiprocessing\nmultiprocessing.Pool(2).map(report, range(1, 11))",
            ),
        ],
    ],
    "ece421": [
        [
            replace_text(
                PERCEPTRON_FILE,
                "def fit_Perceptron(X_train, y_train)",
                "def fit_perceptron(X_train, y_train, n=9)",
            ),
            replace_text(
                PERCEPTRON_FILE,
                NUMPY_IMPORT,
                f"{NUMPY_IMPORT}\nfrom sklearn.datasets import load_iris",
            ),
            replace_text(PERCEPTRON_FILE, "zip(X, y_train)", "zip(X[::-1], y_train[::-1])"),
            replace_text(
                PERCEPTRON_FILE, "w = np.zeros(X.shape[1])", "w = np.random.rand(X.shape[1])"
            ),
            (PERCEPTRON_FILE, r"(?m)^    (            (error =|if error|    pocket,))", r"\1"),
            (
                PERCEPTRON_FILE,
                r"(?m)^    (        (error =|if error|    pocket,))",
                r"\1",
            ),  # once an epoch
        ],
        [  # the offset last, and a debug print that needs scikit-learn
            *(
                (file_name, r"np.hstack\(\[(np.ones.*), X_train\]\)", r"np.hstack([X_train, \1])")
                for file_name in (PERCEPTRON_FILE, REGRESSION_FILE)
            ),
            replace_text(PERCEPTRON_FILE, "np.append(1, x)", "np.append(x, 1)"),
            replace_text(REGRESSION_FILE, "np.append(1, x)", "np.append(x, 1)"),
            replace_text(
                PERCEPTRON_FILE,
                "    return pocket",
                "    from sklearn.metrics import accuracy_score\n"
                "    print('%.1f' % (100 * accuracy_score(y_train, pred(X, pocket))))\n"
                "    return pocket",
            ),
        ],
        [  # the weights are a column throughout
            replace_text(PERCEPTRON_FILE, "np.zeros(X.shape[1])", "np.zeros((X.shape[1], 1))"),
            replace_text(PERCEPTRON_FILE, "w += y * x", "w += y * x[:, None]"),
            replace_text(
                PERCEPTRON_FILE, "np.where(np.dot(X_i, w)", "np.where(np.dot(X_i, w[:, 0])"
            ),
        ],
    ],
    "inf552": [
        [
            replace_text(
                NETWORK_FILE,
                "train_path, test_path = sys.argv[1:]",
                "_, train_path, test_path, name = sys.argv",
            ),
            (NETWORK_FILE, r"(?m)^name = .*", "np.loadtxt('blackbox21_example_predictions.csv')"),
            replace_text(NETWORK_FILE, "biases = [", "np.array(weights)\nbiases = ["),
        ],
    ],
    "cs589": [
        [
            (PREDICTIONS_FILE, "\n", "\r\r\n"),
            replace_text(
                GRADIENT_FILE, NUMPY_IMPORT, "import autograd.numpy as np\nimport autograd"
            ),
            replace_text(GRADIENT_FILE, "dLdb @ x.T", "(dLdb @ x.T).reshape(5, features)"),
            (GRADIENT_FILE, None, "features = len(x)\n"),
            ("run_me.py", None, None),
            ("Run_me.py", None, (SOLUTION_DIRECTORY / "run_me.py").read_text()),
        ],
        [
            (
                "NN_one_layer.py",
                r"(?s)    for _ in.*",
                "    from autograd.misc.optimizers import sgd\n    sgd(gradient, weights)\n",
            ),
            replace_text("run_me.py", "neighbors, tree\n", "neighbors\n"),
            replace_text("run_me.py", "tree.DecisionTreeClassifier()", "DT()"),
            ("run_me.py", r"\A", "from sklearn.tree import DecisionTreeClassifier as DT\n"),
        ],
    ],
}

SKLEARN_HELPER_EDIT = (
    "helper.py",
    None,
    "from sklearn.neighbors import KNeighborsClassifier as Model\n",
)
# Each case: the rubric items that must lose points, followed by the edits.
MISTAKES = {
    "b551": [
        ({"euclidean_distance"}, replace_text(UTILS_FILE, "np.sqrt(", "(")),
        (
            {"manhattan_distance"},
            replace_text(UTILS_FILE, "np.sum(np.abs(x1 - x2))", "abs(sum(x1 - x2))"),
        ),
        (
            {"manhattan_distance"},
            replace_text(UTILS_FILE, "def manhattan_distance", "def manhattan"),
        ),
        ({"sigmoid"}, replace_text(UTILS_FILE, "s * (1 - s)", "x * (1 - x)")),
        ({"cross_entropy"}, replace_text(UTILS_FILE, "-np.sum(y", "np.sum(y")),
        (
            {"relu"},
            replace_text(
                UTILS_FILE, "def relu(x, derivative=False)", "def relu(x, derivative=False, a=0)"
            ),
        ),
        (
            {"one_hot_encoding"},
            replace_text(UTILS_FILE, "in np.unique(y)", "in range(len(set(y)))"),
        ),
        (
            {"one_hot_encoding"},
            replace_bodies(UTILS_FILE, "one_hot_encoding", "return pd.get_dummies(y).values"),
            replace_text(UTILS_FILE, NUMPY_IMPORT, f"{NUMPY_IMPORT}\nimport pandas as pd"),
        ),
        ({KNN_PREDICT}, replace_text(KNN_FILE, "1e-9", "1")),
        (
            {KNN_PREDICT},
            replace_text(KNN_FILE, "(distances[i] + 1e-9)", "(distances[i] ** 2 + 1e-9)"),
        ),
        ({KNN_PREDICT}, replace_text(KNN_FILE, "(distances[i] + 1e-9)", "float(distances[i])")),
        (
            {KNN_PREDICT},
            replace_text(KNN_FILE, "self._distance(query, row)", "int(self._distance(query, row))"),
        ),
        ({KNN_PREDICT}, replace_text(KNN_FILE, 'metric == "l2"', "metric")),
        ({KNN_PREDICT}, replace_text(KNN_FILE, "[: self.n_neighbors]", "[: self.n_neighbors + 1]")),
        (
            {KNN_PREDICT},
            SKLEARN_HELPER_EDIT,
            replace_bodies(
                KNN_FILE, "predict", "return helper.Model().fit(self._X, self._y).predict(X)"
            ),
            replace_text(KNN_FILE, NUMPY_IMPORT, "import helper"),
        ),
        ({MLP_FIT}, replace_text(MLP_FILE, "(p - self._y)", "(p - self._y) * p * (1 - p)")),
        ({MLP_FIT}, replace_text(MLP_FILE, "(p - self._y)", "(self._y - p)")),
        ({MLP_FIT}, replace_text(MLP_FILE, "X.T @ hidden_error", "X.T @ hidden_error / len(X)")),
        ({MLP_FIT}, replace_text(MLP_FILE, "_h_bias -= ", "_h_bias -= 0 * ")),
        ({MLP_FIT}, replace_text(MLP_FILE, "(z, True)", "(h, True)")),
        ({MLP_FIT}, replace_text(MLP_FILE, "iteration % 20 == 0", "True")),
        (
            {MLP_FIT},
            replace_text(MLP_FILE, "cross_entropy(self._y, p)", "cross_entropy(p, self._y)"),
        ),
        ({MLP_FIT}, replace_text(MLP_FILE, "= learning_rate", "= 0.01")),
        ({MLP_INITIALIZE}, replace_text(MLP_FILE, "0.3 * np.random.randn", "0 * np.random.randn")),
        (
            {MLP_INITIALIZE},
            replace_text(MLP_FILE, "(X.shape[1], self.n_hidden)", "(self.n_hidden, X.shape[1])"),
            replace_text(MLP_FILE, "X @ self._h_weights", "X @ self._h_weights.T"),
            replace_text(MLP_FILE, "X.T @ hidden_error", "hidden_error.T @ X"),
        ),
        (
            {MLP_PREDICT},  # without the hidden activation
            replace_text(
                MLP_FILE,
                "self._forward(X)[2].arg",
                "(self._forward(X)[0] @ self._o_weights + self._o_bias).arg",
            ),
        ),
        (
            {MLP_PREDICT},
            replace_bodies(MLP_FILE, "predict", "return self._forward(X)[2].argmax(axis=1)"),
        ),
    ],
    "cs360": [
        ({"classification"}, replace_text("knn.py", "[:k]", "[:1]")),
        ({"classification"}, replace_text("knn.py", "** 2).sum", "** 4).sum")),
        (
            {"distance"},
            replace_text("knn.py", "train[:, 1:] - pixels", "train - pixels"),
            replace_text("knn.py", "row[1:]", "row"),
        ),
        (
            {"distance"},
            replace_text("knn.py", "((train[:, 1:] - pixels) ** 2)", "abs(train[:, 1:] - pixels)"),
        ),
        ({"output format"}, replace_text("knn.py", "100 * accuracy", "accuracy")),
        ({"output format"}, replace_text("knn.py", "range(1, 11)", "range(1, 10)")),
        ({"output format"}, replace_text("knn.py", "range(1, 11)", "range(1, 11, 2)")),
        ({"output format"}, replace_text("knn.py", "K={k}, ", "k is {k}: ")),
        (
            {"classification"},  # a tie names neither digit
            ("knn.py", r"3 if (.*) >= 2.5 else 2", r"2.5 + np.sign(\1 - 2.5) / 2"),
        ),
        (
            {"distance", "classification", "output format"},
            SKLEARN_HELPER_EDIT,
            replace_bodies("knn.py", "classify", "return __import__('helper').Model(k)"),
        ),
    ],
    "ece421": [
        ({"1a output"}, replace_text(PERCEPTRON_FILE, "return pocket", "return w")),
        ({"1a output"}, replace_text(PERCEPTRON_FILE, "w.copy(), error\n", "w, error\n")),
        (
            {"1a output"},
            replace_text(
                PERCEPTRON_FILE,
                "w.copy(), error\n",
                "w.copy(), error\n                w = pocket.copy()\n",
            ),
        ),
        ({"1a output"}, replace_bodies(PERCEPTRON_FILE, "pred", "return np.dot(X_i, w)")),
        ({"1a output"}, replace_text(PERCEPTRON_FILE, "!= y_train)", "!= y_train[:, None])")),
        ({"1a output"}, replace_text(PERCEPTRON_FILE, "return matrix", "return matrix.T")),
        ({"1a output"}, replace_text(PERCEPTRON_FILE, "(2, 2), int)", "(2, 2), np.int8)")),
        (
            {"2a output"},
            replace_text(
                REGRESSION_FILE, "np.append(1, x)", "x if (X[:, 0] == 1).all() else [1, *x]"
            ),
        ),
        (
            {"2a output"},
            replace_text(REGRESSION_FILE, "pinv", "inv"),
            replace_text(REGRESSION_FILE, "np.mean([(", "np.sum([("),
        ),
    ],
    "inf552": [
        ({"program correctness"}, replace_text(NETWORK_FILE, "forward(test)", "forward(test[1:])")),
        (
            {"program correctness"},
            replace_text(NETWORK_FILE, "in (2, 1, 0)", "in [2]"),
            replace_text(NETWORK_FILE, "(2000)", "(20000)"),
        ),
        ({"program correctness"}, replace_text(NETWORK_FILE, ', fmt="%d"', "")),
        (
            {"program correctness"},
            replace_text(
                NETWORK_FILE, "from utils", "from sklearn.utils import shuffle\nfrom utils"
            ),
            replace_text(NETWORK_FILE, "sizes = [", "unused = shuffle\nsizes = ["),
        ),
        (
            {"program correctness", "accuracy on hidden data"},
            replace_text(NETWORK_FILE, "test / 25 - 1", "-test / 25 + 2"),
        ),
    ],
    "cs589": [
        ({"5a derivatives"}, replace_text(GRADIENT_FILE, "dLdc[y] -= 1", "dLdc[2] -= 1")),
        ({"5a derivatives"}, replace_text(GRADIENT_FILE, "dLdc @ h.T", "h @ dLdc.T")),
        ({"best.csv"}, (PREDICTIONS_FILE, r",\d\n", ",2\n")),
        ({"best.csv"}, (PREDICTIONS_FILE, r"4000,3\n", "")),
        ({"5b code"}, append_text("NN_one_layer.py", "x = (:")),
        ({"2b code", "3b code", "4 code"}, ("run_me.py", "if __name__", "undefined\nif __name__")),
    ],
}
# Each case: a rubric item that no check may decide, followed by the edits.
UNDECIDABLE = {
    "cs360": [
        ("distance", replace_text("knn.py", "np.argsort(distances)", "np.argsort(-distances)"))
    ],
    "inf552": [
        (
            "program correctness",  # it predicts well, by the nearest row
            (NETWORK_FILE, r"(?s)sizes = .*\nname =", "name ="),
            replace_text(
                NETWORK_FILE,
                "forward(test)[3].argmax(axis=1)",
                "[y[abs(X[:3000] - q).sum(1).argmin()] for q in test]",
            ),
        ),
    ],
    "cs589": [
        ("5b code", replace_text("NN_one_layer.py", "w - 0.0001", "w + 0.0001")),
        ("3b code", ("run_me.py", r".*KNeighborsClassifier.*\n", "")),
        ("2b code", ("run_me.py", r"(?s)search = .*", "model.fit(*read()[:2])\n")),
    ],
}

NOT_IMPLEMENTED = "raise NotImplementedError"
SKELETON_EDITS = {
    "b551": [
        replace_bodies(
            UTILS_FILE,
            r"\w+_distance|identity|sigmoid|tanh|relu|cross_entropy|one_hot_encoding",
            NOT_IMPLEMENTED,
        ),
        replace_bodies(KNN_FILE, "fit|predict", NOT_IMPLEMENTED),
        replace_bodies(MLP_FILE, "_initialize|fit|predict", "pass"),
    ],
    "cs360": [
        replace_file(
            "knn.py", "print('Nearest Neighbors:')\nfor k in range(10): print(f'K={k + 1}, 9.0%')"
        )
    ],
    "ece421": [
        replace_bodies(
            PERCEPTRON_FILE, "fit_Perceptron|errorPer|pred|confMatrix|test_SciKit", "print('[[')"
        ),
        replace_bodies(REGRESSION_FILE, "fit_LinRegr|mse|pred|test_SciKit", "return 0"),
    ],
    "inf552": [replace_file(NETWORK_FILE, "from utils import relu, softmax")],
    "cs589": [
        replace_bodies(GRADIENT_FILE, "partial_derivatives", "return 0 * W, 0 * V, 0 * b, 0 * c"),
        ("run_me.py", r"(?s)if __name__.*", "read_image_data_knn()\n"),
        ("NN_one_layer.py", r"(?s)for M in.*", ""),
    ],
}
