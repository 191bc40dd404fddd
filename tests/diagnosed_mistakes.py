"""Common mistakes in each course's solution/, with the cause that the feedback must name.

Each case is (subject, a pattern for the cause, *edits), and an edit is (old text, new text).
"""

INITIALIZE = "MultilayerPerceptron._initialize"
FIT = "MultilayerPerceptron.fit"
PREDICT = "MultilayerPerceptron.predict"
HIDDEN_DELTA = "            h_delta = ("
OUTPUT_UPDATE = "            self._o_weights -= self.learning_rate * H.T @ o_delta\n"
ERROR_ESTIMATE = "cross_val_score(model, train_x, train_y, cv=5).mean()"

DIAGNOSED_MISTAKES = {
    ("b551", "multilayer_perceptron.py"): [
        (INITIALIZE, r"_o_weights has the shape \(7, 3\)", ("len(self._classes)", "3")),
        (INITIALIZE, r"_h_weights has the shape \(4, 7\)", ("X.shape[1]", "4")),
        (
            PREDICT,
            "rescales the queries",
            ("P = self._forward(X)", "P = self._forward((X - X.mean(0)) / X.std(0))"),
        ),
        (
            FIT,
            "_o_weights is updated before",
            (OUTPUT_UPDATE, ""),
            (HIDDEN_DELTA, OUTPUT_UPDATE + HIDDEN_DELTA),
        ),
        (FIT, "left _h_bias unchanged", ("h_delta.sum(axis=0)", "0")),
        (FIT, "the hidden layer is not", ("(Z, derivative", "(H, derivative")),
    ],
    ("cs360", "knn.py"): [
        ("distance", "take the square root", ("np.sqrt(", "(")),
        ("classify", "sort by increasing", ("argsort(distances)", "argsort(distances)[::-1]")),
        ("classify", "take the majority", ("argmax(counts)", "argmin(counts)")),
        ("classify", "all pixels of both, without", ("row[1:], example", "row[:-1], example")),
        ("accuracy", "multiply it by 100", ("100 * ", "")),
        ("keep_digits", "rows, not", ("np.isin(rows[:, 0], digits)", "rows[:, 0] <= digits[1]")),
    ],
    ("ece421", "PerceptronImp.py"): [
        ("fit_perceptron (1a)", "1,200 epochs", ("range(MAX_EPOCHS)", "range(50)")),
        ("fit_perceptron (1a)", "keep a copy", ("return best_w", "return w")),
        ("errorPer (1a)", "divide by the number", (" / len(y_train)", "")),
    ],
    ("inf552", "NeuralNetwork.py"): [
        (
            "backward",
            r"layers\[1\].*weights\.T",
            ("layers[index][0].T)", "layers[index][0].reshape(delta.shape[1], -1))"),
        ),
        ("backward", "axis=0", ("delta.sum(axis=0)", "delta.sum()")),
        ("backward", "lacks the activation's derivative", (" * (outputs[index] > 0)", "")),
        ("train", r"left the biases of layers\[0\] unch", ("* bias_gradient", "* 0")),
        (
            "train",
            "left the weights unchanged",
            ("ghts -=", "ghts = weights -"),
            ("ases -=", "ases = biases -"),
        ),
        ("train", "same order", ("Y[batch]", "Y[start : start + BATCH_SIZE]")),
        ("train", "does not follow the gradients", ("* weight_gradient", "* weights")),
        ("forward", "do not sum to 1", ("sum(axis=1", "sum(axis=0")),
        ("initialize", "must be random", ("(-limit, limit,", "(0, 0,")),
        ("initialize", "a Python list, of 3 layers", ("return layers", "return 42")),
    ],
    ("cs589", "NN_one_layer.py"): [
        ("train", "did not fall", ("parameter -=", "parameter +=")),
        ("train", "finite differences predict", ("(1 - H**2) * ", "")),
        ("train", "finite differences predict", ("(1 - H**2)", "(1 - H)")),
        ("train", "the penalty's gradient", ("2 * PENALTY", "PENALTY")),
        ("train", "smooth = 0.9", ("0.9 * smoothed + 0.1", "0.1 * smoothed + 0.9")),
        ("compare", "the error on the other 20%", ("predictions != y", "predictions == y")),
    ],
    ("trees", "tree.py"): [
        ("entropy", "base 2", ("np.log2", "np.log")),
        ("best_split", "weight each side", ("is_left.mean()", "0.5")),
        (
            "cross_validate",
            "the fold that it predicts",
            ("np.setdiff1d(np.arange(len(y)), fold)", "range(len(y))"),
        ),
    ],
}
DIAGNOSED_MISTAKES_WITH_SKLEARN = {
    ("ece421", "PerceptronImp.py"): [
        (
            "test_SciKit (1b)",
            "actual: +LogisticRegression",
            ("import Perceptron", "import LogisticRegression"),
            ("Perceptron(max_iter=MAX_EPOCHS, tol=None)", "LogisticRegression()"),
        ),
    ],
    ("cs589", "run_me.py"): [
        ("question_2", "NameError", ("max_depth=depth", "max_depth=deep")),
        ("question_3", "n_neighbors=11 is never", (", 9, 11)", ", 9)")),
        (
            "question_2",
            "no cross-validation",
            (ERROR_ESTIMATE, "model.fit(train_x, train_y).score(train_x, train_y)"),
        ),
        ("question_2", "has the lowest validation error", ("np.argmin", "np.argmax")),
    ],
}
