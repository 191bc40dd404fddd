"""Incorrect and valid variants of each course's solution/, as literal text replacements.

A model wrote them without seeing the checks. A mistake begins with the function that it is in.
"""

MISTAKES = {
    "b551": {
        "absolute value applied after the sum": (
            "manhattan_distance",
            ("utils.py", "np.abs(x1 - x2).sum()", "np.abs((x1 - x2).sum())"),
        ),
        "tanh derivative treats x as the activation": (
            "tanh",
            ("utils.py", "1 - value**2", "1 - x**2"),
        ),
        "loss averaged over all entries, not over rows": (
            "cross_entropy",
            (
                "utils.py",
                "np.sum(y * np.log(np.maximum(p, 1e-15)), axis=1)",
                "y * np.log(np.maximum(p, 1e-15))",
            ),
        ),
        "zero-distance neighbour gets zero weight": (
            "KNearestNeighbors.predict",
            (
                "k_nearest_neighbors.py",
                "1 / np.maximum(distances[neighbors], 1e-12)",
                "np.array([1 / d if d > 0 else 0 for d in distances[neighbors]])",
            ),
        ),
        "metric parameter ignored": (
            "KNearestNeighbors.predict",
            (
                "k_nearest_neighbors.py",
                "self._distance(x, sample)",
                "utils.euclidean_distance(x, sample)",
            ),
        ),
        "activation derivative evaluated at H instead of Z": (
            "MultilayerPerceptron.fit",
            ("multilayer_perceptron.py", "(Z, derivative=True)", "(H, derivative=True)"),
        ),
        "loss recorded at iterations 19, 39, ...": (
            "MultilayerPerceptron.fit",
            ("multilayer_perceptron.py", "iteration % 20", "(iteration + 1) % 20"),
        ),
        "prediction omits the hidden activation": (
            "MultilayerPerceptron.predict",
            (
                "multilayer_perceptron.py",
                "_, _, P = self._forward(X)",
                "H = X @ self._h_weights + self._h_bias\n"
                "        P = self._output_activation(H @ self._o_weights + self._o_bias)",
            ),
        ),
    },
    "cs360": {
        "digits treated as an inclusive range": (
            "keep_digits",
            (
                "knn.py",
                "np.isin(rows[:, 0], digits)",
                "(rows[:, 0] >= min(digits)) & (rows[:, 0] <= max(digits))",
            ),
        ),
        "first pixel skipped as if it were the label": (
            "distance",
            ("knn.py", "(a - b)", "(a[1:] - b[1:])"),
        ),
        "nearest neighbour skipped": (
            "classify",
            ("knn.py", "[:k]", "[1 : k + 1]"),
        ),
        "rounded mean label instead of the mode": (
            "classify",
            ("knn.py", "    labels, counts = np.unique(neighbor_labels, return_counts=True)\n", ""),
            ("knn.py", "labels[np.argmax(counts)]", "round(np.mean(neighbor_labels))"),
        ),
        "list.index repeats the first of equidistant rows": (
            "classify",
            (
                "knn.py",
                "np.argsort(distances)[:k]",
                "[distances.index(d) for d in sorted(distances)[:k]]",
            ),
        ),
        "argmax of counts indexes the neighbour labels": (
            "classify",
            ("knn.py", "labels[np.argmax(counts)]", "neighbor_labels[np.argmax(counts)]"),
        ),
        "last test row omitted": (
            "accuracy",
            ("knn.py", "for row in test]", "for row in test[:-1]]"),
        ),
        "fraction rounded before conversion to a percentage": (
            "accuracy",
            ("knn.py", "np.mean(is_correct)", "round(np.mean(is_correct), 3)"),
        ),
    },
    "ece421": {
        "np.sign returns 0 for a zero score": (
            "pred",
            ("PerceptronImp.py", "1 if np.dot(X_i, w) > 0 else -1", "int(np.sign(np.dot(X_i, w)))"),
        ),
        "false positives and false negatives swapped": (
            "confMatrix",
            (
                "PerceptronImp.py",
                "(y_train == true) & (predictions == p)",
                "(y_train == p) & (predictions == true)",
            ),
        ),
        "best_error never updated": (
            "fit_perceptron",
            ("PerceptronImp.py", "                    best_error = error\n", ""),
        ),
        "no update for a zero score with label -1": (
            "fit_perceptron",
            ("PerceptronImp.py", "y * np.dot(x, w) <= 0", "pred(x, w) != y"),
        ),
        "Perceptron fitted on the test rows": (
            "test_SciKit",
            ("PerceptronImp.py", ".fit(X_train, Y_train)", ".fit(X_test, Y_test)"),
        ),
        "squared error divided by 2N": (
            "mse",
            (
                "LinearRegressionImp.py",
                "np.mean((predictions - y) ** 2)",
                "np.sum((predictions - y) ** 2) / (2 * len(y))",
            ),
        ),
        "ridge term instead of a pseudo-inverse": (
            "fit_LinRegr",
            (
                "LinearRegressionImp.py",
                "np.linalg.pinv(A)",
                "np.linalg.inv(A.T @ A + 0.01 * np.eye(A.shape[1])) @ A.T",
            ),
        ),
        "LinearRegression fitted without an intercept": (
            "test_SciKit",
            (
                "LinearRegressionImp.py",
                "LinearRegression()",
                "LinearRegression(fit_intercept=False)",
            ),
        ),
    },
    "inf552": {
        "normal distribution with the Xavier limit as deviation": (
            "initialize",
            ("NeuralNetwork.py", "np.random.uniform(-limit, limit,", "np.random.normal(0, limit,"),
        ),
        "square root covers only the numerator of the limit": (
            "initialize",
            (
                "NeuralNetwork.py",
                "np.sqrt(6 / (n_inputs + n_units))",
                "np.sqrt(6) / (n_inputs + n_units)",
            ),
        ),
        "ReLU applied to the logits before softmax": (
            "forward",
            (
                "NeuralNetwork.py",
                "softmax(outputs[-1] @ weights + biases)",
                "softmax(np.maximum(outputs[-1] @ weights + biases, 0))",
            ),
        ),
        "output bias omitted": (
            "forward",
            (
                "NeuralNetwork.py",
                "softmax(outputs[-1] @ weights + biases)",
                "softmax(outputs[-1] @ weights)",
            ),
        ),
        "bias gradient divided by the row count twice": (
            "backward",
            ("NeuralNetwork.py", "delta.sum(axis=0)", "delta.mean(axis=0)"),
        ),
        "gradient divided by the class count": (
            "backward",
            ("NeuralNetwork.py", "/ len(Y)", "/ Y.shape[1]"),
        ),
        "rows shuffled once, not in each epoch": (
            "train",
            ("NeuralNetwork.py", "    for _ in range(EPOCHS):\n", ""),
            (
                "NeuralNetwork.py",
                "    order = np.random.permutation(len(X))\n",
                "order = np.random.permutation(len(X))\n    for _ in range(EPOCHS):\n",
            ),
        ),
        "last batch of each epoch dropped": (
            "train",
            (
                "NeuralNetwork.py",
                "range(0, len(X), BATCH_SIZE)",
                "range(0, len(X) - BATCH_SIZE, BATCH_SIZE)",
            ),
        ),
    },
    "cs589": {
        "last model refitted instead of the best": (
            "question_2",
            ("run_me.py", "best_model = models[np.argmin(errors)]", "best_model = model"),
        ),
        "depth passed as max_leaf_nodes": (
            "question_2",
            ("run_me.py", "max_depth=depth", "max_leaf_nodes=depth"),
        ),
        "exclusive range omits k = 11": (
            "question_3",
            ("run_me.py", "(3, 5, 7, 9, 11)", "range(3, 11, 2)"),
        ),
        "powers of ten written as 10e-n": (
            "question_4",
            ("run_me.py", "1e-6, 1e-4, 1e-2", "10e-6, 10e-4, 10e-2"),
        ),
        "tanh applied twice in the derivative": (
            "partial_derivatives",
            ("NN_gradient_one_sample.py", "1 - h**2", "1 - np.tanh(h) ** 2"),
        ),
        "penalty gradient lacks the factor 2": (
            "train",
            ("NN_one_layer.py", "2 * PENALTY", "PENALTY"),
        ),
        "momentum coefficients swapped": (
            "train",
            ("NN_one_layer.py", "0.9 * smoothed + 0.1 *", "0.1 * smoothed + 0.9 *"),
        ),
        "validation rows included in training": (
            "compare",
            ("NN_one_layer.py", "X[:training_count], y[:training_count]", "X, y"),
        ),
    },
}

REWRITES = {
    "b551": {
        "heap and Counter voting, per-sample backpropagation, scalar loops": (
            (
                "utils.py",
                "    difference = x1 - x2\n    return np.sqrt(np.dot(difference, difference))",
                "    return float(sum((a - b) ** 2 for a, b in zip(x1, x2))) ** 0.5",
            ),
            (
                "utils.py",
                "    return np.abs(x1 - x2).sum()",
                "    return float(sum(abs(a - b) for a, b in zip(x1, x2)))",
            ),
            (
                "utils.py",
                "    return -np.mean(np.sum(y * np.log(np.maximum(p, 1e-15)), axis=1))",
                "    total_loss = 0.0\n"
                "    for target, probabilities in zip(y, p):\n"
                "        total_loss -= np.log(max(probabilities[np.argmax(target)], 1e-12))\n"
                "    return total_loss / len(y)",
            ),
            (
                "k_nearest_neighbors.py",
                "import numpy as np",
                "import heapq\nfrom collections import Counter\n\nimport numpy as np",
            ),
            (
                "k_nearest_neighbors.py",
                "        distances = np.array([self._distance(x, sample) for sample in self._X])\n"
                "        neighbors = np.argsort(distances)[: self.n_neighbors]\n"
                "        votes = np.ones(len(neighbors))\n"
                '        if self.weights == "distance":\n'
                "            votes = 1 / np.maximum(distances[neighbors], 1e-12)\n"
                "        classes = np.unique(self._y)\n"
                "        totals = [votes[self._y[neighbors] == label].sum() for label in "
                "classes]\n"
                "        return classes[np.argmax(totals)]",
                "        pairs = ((self._distance(x, row), label) for row, label in "
                "zip(self._X, self._y))\n"
                "        neighbors = heapq.nsmallest(self.n_neighbors, pairs, key=lambda "
                "pair: pair[0])\n"
                "        votes = Counter()\n"
                '        if self.weights == "uniform":\n'
                "            votes.update(label for _, label in neighbors)\n"
                "        elif neighbors[0][0] == 0:\n"
                "            votes.update(label for distance, label in neighbors if "
                "distance == 0)\n"
                "        else:\n"
                "            for distance, label in neighbors:\n"
                "                votes[label] += 1 / distance\n"
                "        return votes.most_common(1)[0][0]",
            ),
            (
                "multilayer_perceptron.py",
                "        for iteration in range(self.n_iterations):\n"
                "            Z, H, P = self._forward(self._X)\n"
                "            if iteration % 20 == 0:\n"
                "                self._loss_history.append(self._loss_function(self._y, P))\n"
                "            o_delta = (P - self._y) / len(X)\n"
                "            h_delta = (o_delta @ self._o_weights.T) * "
                "self.hidden_activation(Z, derivative=True)\n"
                "            self._o_weights -= self.learning_rate * H.T @ o_delta\n"
                "            self._o_bias -= self.learning_rate * o_delta.sum(axis=0)\n"
                "            self._h_weights -= self.learning_rate * self._X.T @ h_delta\n"
                "            self._h_bias -= self.learning_rate * h_delta.sum(axis=0)",
                "        parameters = (self._h_weights, self._h_bias, self._o_weights, "
                "self._o_bias)\n"
                "        for iteration in range(self.n_iterations):\n"
                "            Z, H, P = self._forward(X)\n"
                "            if iteration % 20 == 0:\n"
                "                self._loss_history.append(self._loss_function(self._y, P))\n"
                "            o_errors = P - self._y\n"
                '            h_errors = np.einsum("nc,hc->nh", o_errors, self._o_weights)\n'
                "            h_errors *= self.hidden_activation(Z, derivative=True)\n"
                "            sample_gradients = (\n"
                "                X[:, :, None] * h_errors[:, None, :],\n"
                "                h_errors[:, None, :],\n"
                "                H[:, :, None] * o_errors[:, None, :],\n"
                "                o_errors[:, None, :],\n"
                "            )\n"
                "            for parameter, gradients in zip(parameters, sample_gradients):\n"
                "                parameter -= self.learning_rate * gradients.mean(axis=0)",
            ),
        ),
        "first-occurrence class order, uniform initial weights, list results": (
            (
                "utils.py",
                "    classes, indices = np.unique(y, return_inverse=True)\n"
                "    return np.eye(len(classes))[indices]",
                "    column_indices = {label: index for index, label in "
                "enumerate(dict.fromkeys(y))}\n"
                "    encoded = np.zeros((len(y), len(column_indices)), dtype=int)\n"
                "    for row_index, label in enumerate(y):\n"
                "        encoded[row_index, column_indices[label]] = 1\n"
                "    return encoded",
            ),
            (
                "utils.py",
                "    value = 1 / (1 + np.exp(-x))\n"
                "    return value * (1 - value) if derivative else value",
                "    if derivative:\n"
                "        return sigmoid(x) * sigmoid(-x)\n"
                "    return 0.5 * (1 + np.tanh(x / 2))",
            ),
            (
                "utils.py",
                "    return np.where(x > 0, 1.0 if derivative else x, 0.0)",
                "    return np.heaviside(x, 0) if derivative else np.clip(x, 0, None)",
            ),
            (
                "k_nearest_neighbors.py",
                "        return np.array([self._predict_sample(x) for x in X])",
                "        return [self._predict_sample(x) for x in X]",
            ),
            (
                "multilayer_perceptron.py",
                "        self._X = X\n"
                "        self._y = utils.one_hot_encoding(y)\n"
                "        self._classes = np.unique(y)\n"
                "        n_features = X.shape[1]\n"
                "        n_classes = len(self._classes)\n"
                "        self._h_weights = np.random.randn(n_features, self.n_hidden) / "
                "np.sqrt(n_features)\n"
                "        self._h_bias = np.zeros((1, self.n_hidden))\n"
                "        self._o_weights = np.random.randn(self.n_hidden, n_classes) / "
                "np.sqrt(self.n_hidden)\n"
                "        self._o_bias = np.zeros((1, n_classes))",
                "        self._X = np.array(X, dtype=float)\n"
                "        self._y = utils.one_hot_encoding(y)\n"
                "        self._labels = dict(zip(self._y.argmax(axis=1), y))\n"
                "        generator = np.random.default_rng(7)\n"
                "\n"
                "        def create_layer(input_count, unit_count):\n"
                "            limit = np.sqrt(6 / (input_count + unit_count))\n"
                "            weights = generator.uniform(-limit, limit, (input_count, "
                "unit_count))\n"
                "            return weights, generator.uniform(-0.1, 0.1, (1, unit_count))\n"
                "\n"
                "        self._h_weights, self._h_bias = create_layer(self._X.shape[1], "
                "self.n_hidden)\n"
                "        self._o_weights, self._o_bias = create_layer(self.n_hidden, "
                "self._y.shape[1])",
            ),
            (
                "multilayer_perceptron.py",
                "        _, _, P = self._forward(X)\n"
                "        return self._classes[P.argmax(axis=1)]",
                "        return [self._labels[np.argmax(row)] for row in self._forward(X)[2]]",
            ),
        ),
        "distance matrix with argpartition, gradients in a dict": (
            (
                "utils.py",
                "    difference = x1 - x2\n    return np.sqrt(np.dot(difference, difference))",
                "    return np.linalg.norm(x1 - x2, axis=-1)",
            ),
            (
                "utils.py",
                "    return np.abs(x1 - x2).sum()",
                "    return np.linalg.norm(x1 - x2, ord=1, axis=-1)",
            ),
            (
                "utils.py",
                "    classes, indices = np.unique(y, return_inverse=True)\n"
                "    return np.eye(len(classes))[indices]",
                "    return (np.asarray(y)[:, None] == np.unique(y)).astype(float)",
            ),
            (
                "utils.py",
                "    return -np.mean(np.sum(y * np.log(np.maximum(p, 1e-15)), axis=1))",
                "    return -np.log(np.clip(p[y == 1], np.finfo(float).eps, 1)).mean()",
            ),
            (
                "k_nearest_neighbors.py",
                "        self._X = X\n        self._y = y",
                "        self._X = np.array(X, dtype=float)\n"
                "        self._y = np.array(y)\n"
                "        self._classes, self._class_indices = np.unique(y, return_inverse=True)",
            ),
            (
                "k_nearest_neighbors.py",
                "        return np.array([self._predict_sample(x) for x in X])",
                "        distances = np.stack([self._distance(self._X, x) for x in X])\n"
                "        k = min(self.n_neighbors, len(self._X))\n"
                "        indices = np.argpartition(distances, k - 1, axis=1)[:, :k]\n"
                "        votes = self._compute_votes(np.take_along_axis(distances, "
                "indices, axis=1))\n"
                "        totals = np.zeros((len(X), len(self._classes)))\n"
                "        np.add.at(totals, (np.arange(len(X))[:, None], "
                "self._class_indices[indices]), votes)\n"
                "        # Ties resolve to the largest label.\n"
                "        return self._classes[::-1][totals[:, ::-1].argmax(axis=1)]",
            ),
            (
                "k_nearest_neighbors.py",
                "_predict_sample(self, x)",
                "_compute_votes(self, distances)",
            ),
            (
                "k_nearest_neighbors.py",
                "        distances = np.array([self._distance(x, sample) for sample in self._X])\n"
                "        neighbors = np.argsort(distances)[: self.n_neighbors]\n"
                "        votes = np.ones(len(neighbors))\n"
                '        if self.weights == "distance":\n'
                "            votes = 1 / np.maximum(distances[neighbors], 1e-12)\n"
                "        classes = np.unique(self._y)\n"
                "        totals = [votes[self._y[neighbors] == label].sum() for label in "
                "classes]\n"
                "        return classes[np.argmax(totals)]",
                '        if self.weights == "uniform":\n'
                "            return np.ones_like(distances)\n"
                "        is_zero = distances == 0\n"
                "        inverses = 1 / np.where(is_zero, 1, distances)\n"
                "        return np.where(is_zero.any(axis=1, keepdims=True), is_zero, inverses)",
            ),
            (
                "multilayer_perceptron.py",
                "        self._loss_history = []\n"
                "        for iteration in range(self.n_iterations):\n"
                "            Z, H, P = self._forward(self._X)\n"
                "            if iteration % 20 == 0:\n"
                "                self._loss_history.append(self._loss_function(self._y, P))\n"
                "            o_delta = (P - self._y) / len(X)\n"
                "            h_delta = (o_delta @ self._o_weights.T) * "
                "self.hidden_activation(Z, derivative=True)\n"
                "            self._o_weights -= self.learning_rate * H.T @ o_delta\n"
                "            self._o_bias -= self.learning_rate * o_delta.sum(axis=0)\n"
                "            self._h_weights -= self.learning_rate * self._X.T @ h_delta\n"
                "            self._h_bias -= self.learning_rate * h_delta.sum(axis=0)",
                "        self._loss_history.clear()\n"
                "        for iteration in range(self.n_iterations):\n"
                "            loss, gradients = self._compute_gradients()\n"
                "            if not iteration % 20:\n"
                "                self._loss_history += [float(loss)]\n"
                "            for name, gradient in gradients.items():\n"
                "                setattr(self, name, getattr(self, name) - "
                "self.learning_rate * gradient)\n"
                "\n"
                "    def _compute_gradients(self):\n"
                "        Z, H, P = self._forward(self._X)\n"
                "        output_error = (P - self._y).T\n"
                "        hidden_error = self._o_weights.dot(output_error) * "
                "self.hidden_activation(Z, True).T\n"
                "        return self._loss_function(self._y, P), {\n"
                '            "_h_weights": hidden_error.dot(self._X).T / len(P),\n'
                '            "_h_bias": hidden_error.mean(axis=1),\n'
                '            "_o_weights": output_error.dot(H).T / len(P),\n'
                '            "_o_bias": output_error.mean(axis=1),\n'
                "        }",
            ),
        ),
    },
    "cs360": {
        "sorted tuples and dict counts, nearest neighbour breaks ties": (
            (
                "knn.py",
                "    return rows[np.isin(rows[:, 0], digits)]",
                "    return np.array([row for row in rows if int(row[0]) in digits])",
            ),
            (
                "knn.py",
                "    return np.sqrt(np.sum((a - b) ** 2))",
                "    difference = np.subtract(a, b)\n"
                "    return float(difference.dot(difference)) ** 0.5",
            ),
            (
                "knn.py",
                "    distances = [distance(row[1:], example) for row in train]\n"
                "    neighbor_labels = train[np.argsort(distances)[:k], 0]\n"
                "    labels, counts = np.unique(neighbor_labels, return_counts=True)\n"
                "    return labels[np.argmax(counts)]",
                "    neighbors = sorted((distance(example, row[1:]), int(row[0])) for row "
                "in train)\n"
                "    counts = {}\n"
                "    for _, label in neighbors[:k]:\n"
                "        counts[label] = counts.get(label, 0) + 1\n"
                "    return max(counts, key=counts.get)",
            ),
            (
                "knn.py",
                "    is_correct = [classify(train, row[1:], k) == row[0] for row in test]\n"
                "    return 100 * np.mean(is_correct)",
                "    error_count = 0\n"
                "    for index in range(len(test)):\n"
                "        if classify(train, test[index][1:], k) != test[index][0]:\n"
                "            error_count += 1\n"
                "    return 100.0 - 100.0 * error_count / len(test)",
            ),
        ),
        "broadcast distances and bincount, largest label breaks ties": (
            (
                "knn.py",
                "    return rows[np.isin(rows[:, 0], digits)]",
                "    mask = np.zeros(len(rows), dtype=bool)\n"
                "    for digit in digits:\n"
                "        mask |= rows[:, 0] == digit\n"
                "    return rows.compress(mask, axis=0)",
            ),
            (
                "knn.py",
                "    return np.sqrt(np.sum((a - b) ** 2))",
                "    return np.sqrt(np.square(a - b).sum(axis=-1))",
            ),
            (
                "knn.py",
                "    distances = [distance(row[1:], example) for row in train]\n"
                "    neighbor_labels = train[np.argsort(distances)[:k], 0]\n"
                "    labels, counts = np.unique(neighbor_labels, return_counts=True)\n"
                "    return labels[np.argmax(counts)]",
                "    k = min(k, len(train))\n"
                "    indices = np.argpartition(distance(train[:, 1:], example), k - 1)[:k]\n"
                "    counts = np.bincount(train[indices, 0].astype(int))\n"
                "    return np.flatnonzero(counts == counts.max())[-1]",
            ),
            (
                "knn.py",
                "    is_correct = [classify(train, row[1:], k) == row[0] for row in test]\n"
                "    return 100 * np.mean(is_correct)",
                "    predictions = np.apply_along_axis(lambda pixels: classify(train, "
                "pixels, k), 1, test[:, 1:])\n"
                "    return np.count_nonzero(predictions == test[:, 0]) * 100 / len(test)",
            ),
        ),
        "bounded heap class, ties drop the farthest neighbour": (
            (
                "knn.py",
                "import numpy as np",
                "import heapq\n"
                "from collections import Counter\n"
                "\n"
                "import numpy as np\n"
                "\n"
                "\n"
                "class NeighborHeap:\n"
                '    """Max-heap of the `capacity` entries with the smallest distance."""\n'
                "\n"
                "    def __init__(self, capacity):\n"
                "        self.capacity = capacity\n"
                "        self.entries = []\n"
                "\n"
                "    def add_entry(self, row_distance, label):\n"
                "        heapq.heappush(self.entries, (-row_distance, label))\n"
                "        if len(self.entries) > self.capacity:\n"
                "            heapq.heappop(self.entries)\n"
                "\n"
                "    def get_majority_label(self):\n"
                "        while True:\n"
                "            counts = Counter(label for _, label in self.entries).most_common(2)\n"
                "            if len(counts) == 1 or counts[0][1] > counts[1][1]:\n"
                "                return counts[0][0]\n"
                "            heapq.heappop(self.entries)",
            ),
            (
                "knn.py",
                "    return rows[np.isin(rows[:, 0], digits)]",
                "    return np.delete(rows, [i for i, row in enumerate(rows) if row[0] not "
                "in digits], axis=0)",
            ),
            (
                "knn.py",
                "    distances = [distance(row[1:], example) for row in train]\n"
                "    neighbor_labels = train[np.argsort(distances)[:k], 0]\n"
                "    labels, counts = np.unique(neighbor_labels, return_counts=True)\n"
                "    return labels[np.argmax(counts)]",
                "    heap = NeighborHeap(k)\n"
                "    for label, pixels in zip(train[:, 0], train[:, 1:]):\n"
                "        heap.add_entry(distance(pixels, example), label)\n"
                "    return heap.get_majority_label()",
            ),
            (
                "knn.py",
                "    is_correct = [classify(train, row[1:], k) == row[0] for row in test]\n"
                "    return 100 * np.mean(is_correct)",
                "    outcomes = Counter(bool(classify(train, row[1:], k) == row[0]) for "
                "row in test)\n"
                "    return outcomes[True] / len(test) * 100",
            ),
            (
                "knn.py",
                'f"K={k}, {accuracy(train, test, k):.3f}%"',
                '"K=%d, %.3f%%" % (k, accuracy(train, test, k))',
            ),
        ),
    },
    "ece421": {
        "vectorised search for the next update, lstsq": (
            (
                "PerceptronImp.py",
                "    error_count = sum(pred(x, w) != y for x, y in zip(X_train, y_train))\n"
                "    return error_count / len(y_train)",
                "    return float(np.mean(np.where(X_train @ w > 0, 1, -1) != y_train))",
            ),
            (
                "PerceptronImp.py",
                "    predictions = np.array([pred(np.append(1, x), w) for x in X_train])\n"
                "    return np.array(\n"
                "        [[np.sum((y_train == true) & (predictions == p)) for p in (-1, "
                "1)] for true in (-1, 1)]\n"
                "    )",
                "    cell_indices = 2 * (y_train > 0) + (X_train @ w[1:] + w[0] > 0)\n"
                "    return np.bincount(cell_indices, minlength=4).reshape(2, 2)",
            ),
            (
                "PerceptronImp.py",
                "    X = np.column_stack([np.ones(len(X_train)), X_train])\n"
                "    w = np.zeros(X.shape[1])\n"
                "    best_w = w\n"
                "    best_error = errorPer(X, y_train, w)\n"
                "    for _ in range(MAX_EPOCHS):\n"
                "        for x, y in zip(X, y_train):\n"
                "            if y * np.dot(x, w) <= 0:\n"
                "                w = w + y * x\n"
                "                error = errorPer(X, y_train, w)\n"
                "                if error < best_error:\n"
                "                    best_w = w\n"
                "                    best_error = error\n"
                "        if best_error == 0:\n"
                "            break\n"
                "    return best_w",
                "    X = np.insert(np.asarray(X_train, dtype=float), 0, 1, axis=1)\n"
                "    signed_rows = X * y_train[:, None]\n"
                "    w = np.zeros(X.shape[1])\n"
                "    pocket = (errorPer(X, y_train, w), w.copy())\n"
                "    epoch = start_index = 0\n"
                "    while epoch < MAX_EPOCHS and pocket[0] > 0:\n"
                "        violations = np.flatnonzero(signed_rows[start_index:] @ w <= 0)\n"
                "        if violations.size == 0:\n"
                "            epoch, start_index = epoch + 1, 0\n"
                "            continue\n"
                "        w += signed_rows[start_index + violations[0]]\n"
                "        start_index += violations[0] + 1\n"
                "        pocket = min(pocket, (errorPer(X, y_train, w), w.copy()), "
                "key=lambda pair: pair[0])\n"
                "    return pocket[1]",
            ),
            (
                "LinearRegressionImp.py",
                "    predictions = np.array([pred(np.append(1, x), w) for x in X])\n"
                "    return np.mean((predictions - y) ** 2)",
                "    residuals = y - w[0] - X @ w[1:]\n    return residuals @ residuals / len(y)",
            ),
            (
                "LinearRegressionImp.py",
                "    A = np.column_stack([np.ones(len(X_train)), X_train])\n"
                "    return np.linalg.pinv(A) @ y_train",
                "    return np.linalg.lstsq(np.insert(X_train, 0, 1, axis=1), y_train, "
                "rcond=None)[0]",
            ),
        ),
        "pocket class that keeps the latest tie, explicit SVD": (
            (
                "PerceptronImp.py",
                "MAX_EPOCHS = 5000",
                "MAX_EPOCHS = 5000\n"
                "\n"
                "\n"
                "class Pocket:\n"
                '    """Store the most recent weights with the minimum training error."""\n'
                "\n"
                "    def __init__(self, X, y):\n"
                "        self.X, self.y = X, y\n"
                "        self.error, self.weights = np.inf, None\n"
                "\n"
                "    def evaluate_weights(self, weights):\n"
                "        error = errorPer(self.X, self.y, weights)\n"
                "        if error <= self.error:\n"
                "            self.error, self.weights = error, weights.copy()",
            ),
            (
                "PerceptronImp.py",
                "    X = np.column_stack([np.ones(len(X_train)), X_train])\n"
                "    w = np.zeros(X.shape[1])\n"
                "    best_w = w\n"
                "    best_error = errorPer(X, y_train, w)\n"
                "    for _ in range(MAX_EPOCHS):\n"
                "        for x, y in zip(X, y_train):\n"
                "            if y * np.dot(x, w) <= 0:\n"
                "                w = w + y * x\n"
                "                error = errorPer(X, y_train, w)\n"
                "                if error < best_error:\n"
                "                    best_w = w\n"
                "                    best_error = error\n"
                "        if best_error == 0:\n"
                "            break\n"
                "    return best_w",
                "    X = np.hstack((np.ones((len(X_train), 1)), X_train))\n"
                "    weights = np.zeros(X.shape[1])\n"
                "    pocket = Pocket(X, y_train)\n"
                "    pocket.evaluate_weights(weights)\n"
                "    for _ in range(MAX_EPOCHS):\n"
                "        update_count = 0\n"
                "        for index in range(len(X)):\n"
                "            if np.sign(X[index] @ weights) != y_train[index]:\n"
                "                weights += y_train[index] * X[index]\n"
                "                pocket.evaluate_weights(weights)\n"
                "                update_count += 1\n"
                "        if update_count == 0:\n"
                "            break\n"
                "    return pocket.weights",
            ),
            (
                "PerceptronImp.py",
                "    predictions = np.array([pred(np.append(1, x), w) for x in X_train])\n"
                "    return np.array(\n"
                "        [[np.sum((y_train == true) & (predictions == p)) for p in (-1, "
                "1)] for true in (-1, 1)]\n"
                "    )",
                "    matrix = [[0, 0], [0, 0]]\n"
                "    for row, label in zip(X_train, y_train):\n"
                "        matrix[int(label == 1)][int(pred(np.r_[1, row], w) == 1)] += 1\n"
                "    return matrix",
            ),
            (
                "LinearRegressionImp.py",
                "    A = np.column_stack([np.ones(len(X_train)), X_train])\n"
                "    return np.linalg.pinv(A) @ y_train",
                "    design_matrix = np.c_[np.ones(len(X_train)), X_train]\n"
                "    U, singular_values, Vt = np.linalg.svd(design_matrix, full_matrices=False)\n"
                "    tolerance = singular_values[0] * max(design_matrix.shape) * "
                "np.finfo(float).eps\n"
                "    weights = np.zeros(design_matrix.shape[1])\n"
                "    for left_vector, value, right_vector in zip(U.T, singular_values, Vt):\n"
                "        if value > tolerance:\n"
                "            weights += right_vector * (left_vector @ y_train) / value\n"
                "    return weights",
            ),
        ),
        "scalar loops, weight history with argmin, normal equations": (
            (
                "PerceptronImp.py",
                "    return 1 if np.dot(X_i, w) > 0 else -1",
                "    score = sum(feature * weight for feature, weight in zip(X_i, w))\n"
                "    return -1 if score <= 0 else 1",
            ),
            (
                "PerceptronImp.py",
                "    error_count = sum(pred(x, w) != y for x, y in zip(X_train, y_train))\n"
                "    return error_count / len(y_train)",
                "    is_positive = np.dot(X_train, w) > 0\n"
                "    return np.count_nonzero(is_positive ^ (np.asarray(y_train) > 0)) / "
                "len(X_train)",
            ),
            (
                "PerceptronImp.py",
                "    X = np.column_stack([np.ones(len(X_train)), X_train])\n"
                "    w = np.zeros(X.shape[1])\n"
                "    best_w = w\n"
                "    best_error = errorPer(X, y_train, w)\n"
                "    for _ in range(MAX_EPOCHS):\n"
                "        for x, y in zip(X, y_train):\n"
                "            if y * np.dot(x, w) <= 0:\n"
                "                w = w + y * x\n"
                "                error = errorPer(X, y_train, w)\n"
                "                if error < best_error:\n"
                "                    best_w = w\n"
                "                    best_error = error\n"
                "        if best_error == 0:\n"
                "            break\n"
                "    return best_w",
                "    rows = np.array([[1.0] + list(row) for row in X_train])\n"
                "    history = [np.zeros(len(rows[0]))]\n"
                "    for _ in range(MAX_EPOCHS):\n"
                "        previous_length = len(history)\n"
                "        for row, label in zip(rows, y_train):\n"
                "            if label * row.dot(history[-1]) <= 0:\n"
                "                history.append(history[-1] + label * row)\n"
                "        if len(history) == previous_length:\n"
                "            break\n"
                "    return history[int(np.argmin([errorPer(rows, y_train, w) for w in history]))]",
            ),
            (
                "PerceptronImp.py",
                "    from sklearn.linear_model import Perceptron\n"
                "    from sklearn.metrics import confusion_matrix\n"
                "\n"
                "    model = Perceptron(max_iter=MAX_EPOCHS, tol=None).fit(X_train, Y_train)\n"
                "    return confusion_matrix(Y_test, model.predict(X_test))",
                "    from sklearn import linear_model, metrics\n"
                "\n"
                "    classifier = linear_model.Perceptron()\n"
                "    classifier.set_params(max_iter=5000, tol=None)\n"
                "    classifier.fit(X=X_train, y=Y_train)\n"
                "    return metrics.confusion_matrix(\n"
                "        y_pred=classifier.predict(X_test), y_true=Y_test, labels=[-1, 1]\n"
                "    )",
            ),
            (
                "LinearRegressionImp.py",
                "    predictions = np.array([pred(np.append(1, x), w) for x in X])\n"
                "    return np.mean((predictions - y) ** 2)",
                "    squared_error = 0.0\n"
                "    for index in range(len(y)):\n"
                "        squared_error += (y[index] - pred([1] + list(X[index]), w)) ** 2\n"
                "    return squared_error / len(y)",
            ),
            (
                "LinearRegressionImp.py",
                "    A = np.column_stack([np.ones(len(X_train)), X_train])\n"
                "    return np.linalg.pinv(A) @ y_train",
                "    rows = [np.concatenate(([1.0], row)) for row in X_train]\n"
                "    gram_matrix = sum(np.outer(row, row) for row in rows)\n"
                "    moments = sum(target * row for row, target in zip(rows, y_train))\n"
                "    return np.linalg.pinv(gram_matrix, 1e-13).dot(moments)",
            ),
        ),
    },
    "inf552": {
        "tanh activations and an Adam optimiser class": (
            (
                "NeuralNetwork.py",
                "LEARNING_RATE = 0.1",
                "LEARNING_RATE = 0.005\n"
                "\n"
                "\n"
                "class Adam:\n"
                '    """Adam optimiser that updates `parameters` in place."""\n'
                "\n"
                "    def __init__(self, parameters):\n"
                "        self.parameters = parameters\n"
                "        self.means = [np.zeros_like(parameter) for parameter in parameters]\n"
                "        self.variances = [np.zeros_like(parameter) for parameter in parameters]\n"
                "        self.step_count = 0\n"
                "\n"
                "    def apply_gradients(self, gradients, learning_rate):\n"
                "        self.step_count += 1\n"
                "        for index, gradient in enumerate(gradients):\n"
                "            self.means[index] = 0.9 * self.means[index] + 0.1 * gradient\n"
                "            self.variances[index] = 0.999 * self.variances[index] + 0.001 "
                "* gradient**2\n"
                "            mean = self.means[index] / (1 - 0.9**self.step_count)\n"
                "            variance = self.variances[index] / (1 - 0.999**self.step_count)\n"
                "            self.parameters[index] -= learning_rate * mean / "
                "(np.sqrt(variance) + 1e-8)",
            ),
            ("NeuralNetwork.py", "EPOCHS = 10", "EPOCHS = 40"),
            (
                "NeuralNetwork.py",
                "np.maximum(outputs[-1] @ weights + biases, 0)",
                "np.tanh(outputs[-1] @ weights + biases)",
            ),
            ("NeuralNetwork.py", "(outputs[index] > 0)", "(1 - outputs[index] ** 2)"),
            (
                "NeuralNetwork.py",
                "    for _ in range(EPOCHS):\n"
                "        order = np.random.permutation(len(X))\n"
                "        for start in range(0, len(X), BATCH_SIZE):\n"
                "            batch = order[start : start + BATCH_SIZE]\n"
                "            gradients = backward(layers, forward(layers, X[batch]), Y[batch])\n"
                "            for (weights, biases), (weight_gradient, bias_gradient) in "
                "zip(layers, gradients):\n"
                "                weights -= LEARNING_RATE * weight_gradient\n"
                "                biases -= LEARNING_RATE * bias_gradient",
                "    optimizer = Adam([parameter for layer in layers for parameter in layer])\n"
                "    generator = np.random.default_rng()\n"
                "    for epoch in range(EPOCHS):\n"
                "        batch_count = max(1, len(X) // BATCH_SIZE)\n"
                "        for indices in np.array_split(generator.permutation(len(X)), "
                "batch_count):\n"
                "            gradients = backward(layers, forward(layers, X[indices]), "
                "Y[indices])\n"
                "            optimizer.apply_gradients(\n"
                "                [gradient for pair in gradients for gradient in pair],\n"
                "                LEARNING_RATE * (1 - epoch / EPOCHS),\n"
                "            )",
            ),
        ),
        "weights of shape (units, inputs), leaky ReLU, momentum": (
            (
                "NeuralNetwork.py",
                "    layers = []\n"
                "    for n_inputs, n_units in zip(sizes, sizes[1:]):\n"
                "        limit = np.sqrt(6 / (n_inputs + n_units))\n"
                "        layers.append((np.random.uniform(-limit, limit, (n_inputs, "
                "n_units)), np.zeros(n_units)))\n"
                "    return layers",
                "    return [\n"
                "        (\n"
                "            (2 * np.random.rand(sizes[i + 1], sizes[i]) - 1) * (6 / "
                "sum(sizes[i : i + 2])) ** 0.5,\n"
                "            np.zeros((sizes[i + 1], 1)),\n"
                "        )\n"
                "        for i in range(len(sizes) - 1)\n"
                "    ]",
            ),
            (
                "NeuralNetwork.py",
                "    for weights, biases in layers[:-1]:\n"
                "        outputs.append(np.maximum(outputs[-1] @ weights + biases, 0))\n"
                "    weights, biases = layers[-1]\n"
                "    outputs.append(softmax(outputs[-1] @ weights + biases))\n"
                "    return outputs",
                "    for depth, (weights, biases) in enumerate(layers, start=1):\n"
                "        Z = (weights @ outputs[-1].T + biases).T\n"
                "        outputs.append(softmax(Z) if depth == len(layers) else np.where(Z "
                "> 0, Z, 0.01 * Z))\n"
                "    return outputs",
            ),
            (
                "NeuralNetwork.py",
                "    gradients = []\n"
                "    delta = (outputs[-1] - Y) / len(Y)\n"
                "    for index in reversed(range(len(layers))):\n"
                "        gradients.insert(0, (outputs[index].T @ delta, delta.sum(axis=0)))\n"
                "        delta = (delta @ layers[index][0].T) * (outputs[index] > 0)\n"
                "    return gradients",
                "    deltas = [(outputs[-1] - Y).T]\n"
                "    for (weights, _), hidden in zip(layers[:0:-1], outputs[-2:0:-1]):\n"
                "        deltas.append(weights.T @ deltas[-1] * np.where(hidden.T > 0, 1, 0.01))\n"
                "    return [\n"
                "        (delta @ inputs / len(Y), delta.mean(axis=1, keepdims=True))\n"
                "        for delta, inputs in zip(reversed(deltas), outputs)\n"
                "    ]",
            ),
            (
                "NeuralNetwork.py",
                "    for _ in range(EPOCHS):\n"
                "        order = np.random.permutation(len(X))\n"
                "        for start in range(0, len(X), BATCH_SIZE):\n"
                "            batch = order[start : start + BATCH_SIZE]\n"
                "            gradients = backward(layers, forward(layers, X[batch]), Y[batch])\n"
                "            for (weights, biases), (weight_gradient, bias_gradient) in "
                "zip(layers, gradients):\n"
                "                weights -= LEARNING_RATE * weight_gradient\n"
                "                biases -= LEARNING_RATE * bias_gradient",
                "    velocities = [[np.zeros_like(parameter) for parameter in layer] for "
                "layer in layers]\n"
                "    table = np.hstack([X, Y])\n"
                "    for epoch in range(30):\n"
                "        np.random.shuffle(table)\n"
                "        learning_rate = 0.3 * LEARNING_RATE * 0.92**epoch\n"
                "        for batch in np.split(table, range(BATCH_SIZE, len(table), "
                "BATCH_SIZE)):\n"
                "            inputs, targets = np.hsplit(batch, [X.shape[1]])\n"
                "            gradients = backward(layers, forward(layers, inputs), targets)\n"
                "            for layer, velocity, gradient in zip(layers, velocities, "
                "gradients):\n"
                "                for index, parameter in enumerate(layer):\n"
                "                    velocity[index] = 0.9 * velocity[index] - "
                "learning_rate * gradient[index]\n"
                "                    parameter += velocity[index]",
            ),
        ),
        "recursive passes, ELU, batch generator, list entries replaced": (
            ("NeuralNetwork.py", "import sys", "import random\nimport sys"),
            ("NeuralNetwork.py", "np.zeros(n_units)))", "np.full(n_units, 0.01)))"),
            (
                "NeuralNetwork.py",
                "layers.append((np.random.uniform(-limit, limit, (n_inputs, n_units)),",
                "weights = np.random.default_rng().uniform(-limit, limit, (n_inputs, n_units))\n"
                "        layers.append((weights,",
            ),
            (
                "NeuralNetwork.py",
                "    outputs = [X]\n"
                "    for weights, biases in layers[:-1]:\n"
                "        outputs.append(np.maximum(outputs[-1] @ weights + biases, 0))\n"
                "    weights, biases = layers[-1]\n"
                "    outputs.append(softmax(outputs[-1] @ weights + biases))\n"
                "    return outputs",
                "    Z = np.dot(X, layers[0][0]) + layers[0][1]\n"
                "    if len(layers) == 1:\n"
                "        return [X, softmax(Z)]\n"
                "    return [X] + forward(layers[1:], np.where(Z > 0, Z, "
                "np.expm1(np.minimum(Z, 0))))",
            ),
            (
                "NeuralNetwork.py",
                "    gradients = []\n"
                "    delta = (outputs[-1] - Y) / len(Y)\n"
                "    for index in reversed(range(len(layers))):\n"
                "        gradients.insert(0, (outputs[index].T @ delta, delta.sum(axis=0)))\n"
                "        delta = (delta @ layers[index][0].T) * (outputs[index] > 0)\n"
                "    return gradients",
                "    def propagate_delta(index, delta):\n"
                '        pair = (np.einsum("ni,nj->ij", outputs[index], delta) / len(Y), '
                "delta.mean(axis=0))\n"
                "        if index == 0:\n"
                "            return [pair]\n"
                "        slopes = np.minimum(outputs[index] + 1, 1)\n"
                "        return propagate_delta(index - 1, np.inner(delta, "
                "layers[index][0]) * slopes) + [pair]\n"
                "\n"
                "    return propagate_delta(len(layers) - 1, outputs[-1] - Y)",
            ),
            (
                "NeuralNetwork.py",
                "    for _ in range(EPOCHS):\n"
                "        order = np.random.permutation(len(X))\n"
                "        for start in range(0, len(X), BATCH_SIZE):\n"
                "            batch = order[start : start + BATCH_SIZE]\n"
                "            gradients = backward(layers, forward(layers, X[batch]), Y[batch])\n"
                "            for (weights, biases), (weight_gradient, bias_gradient) in "
                "zip(layers, gradients):\n"
                "                weights -= LEARNING_RATE * weight_gradient\n"
                "                biases -= LEARNING_RATE * bias_gradient",
                "    def generate_batches():\n"
                "        indices = random.sample(range(len(X)), len(X))\n"
                "        while indices:\n"
                "            yield indices[:BATCH_SIZE]\n"
                "            del indices[:BATCH_SIZE]\n"
                "\n"
                "    for learning_rate in np.linspace(4 * LEARNING_RATE, 0.01, 4 * EPOCHS):\n"
                "        for indices in generate_batches():\n"
                "            gradients = backward(layers, forward(layers, X[indices]), "
                "Y[indices])\n"
                "            layers[:] = [\n"
                "                (W - learning_rate * dW, b - learning_rate * db)\n"
                "                for (W, b), (dW, db) in zip(layers, gradients)\n"
                "            ]",
            ),
        ),
    },
    "cs589": {
        "GridSearchCV, and autograd for training": (
            (
                "run_me.py",
                "def select_model(models, train_x",
                "def select_model(estimator, grid, train_x",
            ),
            (
                "run_me.py",
                "    from sklearn.model_selection import cross_val_score\n"
                "\n"
                "    errors = [1 - cross_val_score(model, train_x, train_y, cv=5).mean() "
                "for model in models]\n"
                "    for model, error in zip(models, errors):\n"
                '        print(f"{model}: {error:.4f}")\n'
                "    best_model = models[np.argmin(errors)]\n"
                "    return min(errors), best_model.fit(train_x, train_y).predict(test_x)",
                "    from sklearn.model_selection import GridSearchCV\n"
                "\n"
                "    search = GridSearchCV(estimator, grid, cv=5).fit(train_x, train_y)\n"
                "    results = search.cv_results_\n"
                '    for setting, score in zip(results["params"], results["mean_test_score"]):\n'
                '        print(setting, "error:", round(1 - score, 4))\n'
                "    return 1 - search.best_score_, search.predict(test_x)",
            ),
            (
                "run_me.py",
                "    models = [DecisionTreeClassifier(max_depth=depth) for depth in (3, 6, "
                "9, 12, 14)]\n"
                "    return select_model(models, train_x, train_y, test_x)",
                '    grid = {"max_depth": [3, 6, 9, 12, 14]}\n'
                "    return select_model(DecisionTreeClassifier(random_state=0), grid, "
                "train_x, train_y, test_x)",
            ),
            (
                "run_me.py",
                "    models = [KNeighborsClassifier(n_neighbors=k) for k in (3, 5, 7, 9, 11)]\n"
                "    return select_model(models, train_x, train_y, test_x)",
                '    grid = {"n_neighbors": range(3, 12, 2)}\n'
                "    return select_model(KNeighborsClassifier(), grid, train_x, train_y, test_x)",
            ),
            (
                "run_me.py",
                "    models = [\n"
                '        SGDClassifier(loss=loss, penalty="l2", alpha=alpha)\n'
                '        for loss in ("hinge", "log_loss")\n'
                "        for alpha in (1e-6, 1e-4, 1e-2, 1, 10)\n"
                "    ]\n"
                "    return select_model(models, train_x, train_y, test_x)",
                '    grid = {"loss": ["hinge", "log_loss"], "alpha": [10.0**power for '
                "power in (-6, -4, -2, 0, 1)]}\n"
                "    return select_model(SGDClassifier(random_state=0), grid, train_x, "
                "train_y, test_x)",
            ),
            (
                "NN_one_layer.py",
                "import numpy as np",
                "import autograd.numpy as np\nfrom autograd import value_and_grad",
            ),
            ("NN_one_layer.py", "F.max(axis=0)", "np.max(F, axis=0)"),
            ("NN_one_layer.py", "np.exp(F).sum(axis=0)", "np.sum(np.exp(F), axis=0)"),
            (
                "NN_one_layer.py",
                "    Y = np.eye(4)[y].T\n"
                "    parameters = [np.random.randn(*shape) for shape in ((M, X.shape[1]), "
                "(4, M), (M, 1), (4, 1))]\n"
                "    smoothed_gradients = [np.zeros_like(parameter) for parameter in parameters]\n"
                "    losses = []\n"
                "    for _ in range(EPOCHS):\n"
                "        H, log_probabilities = forward(X, *parameters)\n"
                "        losses.append(-np.sum(Y * log_probabilities) / len(X))\n"
                "        output_delta = np.exp(log_probabilities) - Y\n"
                "        hidden_delta = (1 - H**2) * (parameters[1].T @ output_delta)\n"
                "        gradients = [\n"
                "            hidden_delta @ (X - 0.5),\n"
                "            output_delta @ H.T,\n"
                "            hidden_delta.sum(axis=1, keepdims=True),\n"
                "            output_delta.sum(axis=1, keepdims=True),\n"
                "        ]\n"
                "        for parameter, smoothed, gradient in zip(parameters, "
                "smoothed_gradients, gradients):\n"
                "            smoothed[:] = 0.9 * smoothed + 0.1 * (gradient + 2 * PENALTY "
                "* parameter)\n"
                "            parameter -= LEARNING_RATE * smoothed\n"
                "    return (*parameters, losses)",
                "    def compute_loss(parameters):\n"
                "        return -np.sum(forward(X, *parameters)[1][y, np.arange(len(y))])\n"
                "\n"
                "    parameters = [np.random.randn(*shape) for shape in ((M, X.shape[1]), "
                "(4, M), (M, 1), (4, 1))]\n"
                "    averages = [0, 0, 0, 0]\n"
                "    losses = []\n"
                "    for _ in range(EPOCHS):\n"
                "        loss, gradients = value_and_grad(compute_loss)(parameters)\n"
                "        losses.append(loss / len(y))\n"
                "        for index in range(4):\n"
                "            gradient = gradients[index] + 2 * PENALTY * parameters[index]\n"
                "            averages[index] = 0.9 * averages[index] + 0.1 * gradient\n"
                "            parameters[index] = parameters[index] - LEARNING_RATE * "
                "averages[index]\n"
                "    W, V, b, c = parameters\n"
                "    return W, V, b, c, losses",
            ),
        ),
        "manual shuffled folds, scalar-loop derivatives, shuffled validation split": (
            (
                "run_me.py",
                "    from sklearn.model_selection import cross_val_score\n"
                "\n"
                "    errors = [1 - cross_val_score(model, train_x, train_y, cv=5).mean() "
                "for model in models]\n"
                "    for model, error in zip(models, errors):\n"
                '        print(f"{model}: {error:.4f}")\n'
                "    best_model = models[np.argmin(errors)]\n"
                "    return min(errors), best_model.fit(train_x, train_y).predict(test_x)",
                "    from copy import deepcopy\n"
                "\n"
                "    fold_indices = np.random.RandomState(1).permutation(len(train_y)) % 5\n"
                "    errors = np.zeros((len(models), 5))\n"
                "    for fold in range(5):\n"
                "        is_validation = fold_indices == fold\n"
                "        for index, model in enumerate(models):\n"
                "            fitted_model = deepcopy(model).fit(train_x[~is_validation], "
                "train_y[~is_validation])\n"
                "            predictions = fitted_model.predict(train_x[is_validation])\n"
                "            errors[index, fold] = np.mean(predictions != "
                "train_y[is_validation])\n"
                "    mean_errors = errors.mean(axis=1)\n"
                "    for index, model in enumerate(models):\n"
                '        print("{:.2%}\\t{}".format(mean_errors[index], model))\n'
                "    best_index = mean_errors.argmin()\n"
                "    models[best_index].fit(train_x, train_y)\n"
                "    return mean_errors[best_index], models[best_index].predict(test_x)",
            ),
            (
                "NN_gradient_one_sample.py",
                "    h = np.tanh(b + W @ x)\n"
                "    exponentials = np.exp(c + V @ h)\n"
                "    dLdc = exponentials / exponentials.sum()\n"
                "    dLdc[y] -= 1\n"
                "    dLdV = dLdc @ h.T\n"
                "    dLdb = (1 - h**2) * (V.T @ dLdc)\n"
                "    dLdW = dLdb @ x.T\n"
                "    return dLdW, dLdV, dLdb, dLdc",
                "    hidden = np.tanh(b + W.dot(x))[:, 0]\n"
                "    logits = c[:, 0] + V.dot(hidden)\n"
                "    probabilities = np.exp(logits - np.logaddexp.reduce(logits))\n"
                "    dLdW, dLdV, dLdb, dLdc = (np.zeros(parameter.shape) for parameter in "
                "(W, V, b, c))\n"
                "    for i in range(len(c)):\n"
                "        dLdc[i, 0] = probabilities[i] - (i == y[0])\n"
                "        for j in range(len(b)):\n"
                "            dLdV[i, j] = dLdc[i, 0] * hidden[j]\n"
                "            dLdb[j, 0] += dLdc[i, 0] * V[i, j] * (1 - hidden[j] * hidden[j])\n"
                "    for j in range(len(b)):\n"
                "        dLdW[j] = dLdb[j, 0] * x[:, 0]\n"
                "    return dLdW, dLdV, dLdb, dLdc",
            ),
            (
                "NN_one_layer.py",
                "    training_count = len(X) * 4 // 5\n"
                "    for M in (5, 40, 70):\n"
                "        start_time = time.perf_counter()\n"
                "        *parameters, _ = train(X[:training_count], y[:training_count], M)\n"
                "        milliseconds = 1000 * (time.perf_counter() - start_time)\n"
                "        predictions = forward(X[training_count:], "
                "*parameters)[1].argmax(axis=0)\n"
                "        error = np.mean(predictions != y[training_count:])\n"
                '        print(f"M = {M}: {milliseconds:.0f} ms, validation error {error:.3f}")',
                "    indices = np.random.permutation(len(y))\n"
                "    validation_indices, training_indices = np.split(indices, [len(y) // 5])\n"
                '    print("M\\ttime (ms)\\tvalidation error")\n'
                "    for unit_count in [5, 40, 70]:\n"
                "        start_time = time.time()\n"
                "        W, V, b, c, _ = train(X[training_indices], y[training_indices], "
                "unit_count)\n"
                "        duration = time.time() - start_time\n"
                "        logits = np.tanh((X[validation_indices] - 0.5) @ W.T + b.T) @ V.T + c.T\n"
                "        accuracy = np.mean(logits.argmax(axis=1) == y[validation_indices])\n"
                "        print(unit_count, round(duration * 1000), round(1 - accuracy, 4), "
                'sep="\\t")',
            ),
        ),
        "numpy nearest neighbours, cross_val_predict, flat parameter vector": (
            (
                "run_me.py",
                "    from sklearn.model_selection import cross_val_score\n"
                "\n"
                "    errors = [1 - cross_val_score(model, train_x, train_y, cv=5).mean() "
                "for model in models]\n"
                "    for model, error in zip(models, errors):\n"
                '        print(f"{model}: {error:.4f}")\n'
                "    best_model = models[np.argmin(errors)]\n"
                "    return min(errors), best_model.fit(train_x, train_y).predict(test_x)",
                "    from sklearn.model_selection import StratifiedKFold, cross_val_predict\n"
                "\n"
                "    splitter = StratifiedKFold(5, shuffle=True, random_state=3)\n"
                "    best_error, best_model = np.inf, None\n"
                "    for model in models:\n"
                "        error = np.mean(cross_val_predict(model, train_x, train_y, "
                "cv=splitter) != train_y)\n"
                "        print(model, error)\n"
                "        if error <= best_error:\n"
                "            best_error, best_model = error, model\n"
                "    return best_error, best_model.fit(train_x, train_y).predict(test_x)",
            ),
            (
                "run_me.py",
                "    from sklearn.neighbors import KNeighborsClassifier\n"
                "\n"
                "    models = [KNeighborsClassifier(n_neighbors=k) for k in (3, 5, 7, 9, 11)]\n"
                "    return select_model(models, train_x, train_y, test_x)",
                "    def predict_labels(rows, labels, queries, k):\n"
                "        rankings = [np.argsort(((rows - query) ** 2).sum(axis=1)) for "
                "query in queries]\n"
                "        return np.array([np.bincount(labels[ranking[:k]]).argmax() for "
                "ranking in rankings])\n"
                "\n"
                "    errors = {}\n"
                "    for k in range(3, 13, 2):\n"
                "        fold_errors = []\n"
                "        for fold in np.array_split(np.arange(len(train_y)), 5):\n"
                "            rows, labels = np.delete(train_x, fold, axis=0), "
                "np.delete(train_y, fold)\n"
                "            predictions = predict_labels(rows, labels, train_x[fold], k)\n"
                "            fold_errors.append(np.mean(predictions != train_y[fold]))\n"
                "        errors[k] = np.mean(fold_errors)\n"
                '        print(f"k = {k}: {errors[k]:.4f}")\n'
                "    best_k = min(errors, key=errors.get)\n"
                "    return errors[best_k], predict_labels(train_x, train_y, test_x, best_k)",
            ),
            (
                "NN_one_layer.py",
                "    Y = np.eye(4)[y].T\n"
                "    parameters = [np.random.randn(*shape) for shape in ((M, X.shape[1]), "
                "(4, M), (M, 1), (4, 1))]\n"
                "    smoothed_gradients = [np.zeros_like(parameter) for parameter in parameters]\n"
                "    losses = []\n"
                "    for _ in range(EPOCHS):\n"
                "        H, log_probabilities = forward(X, *parameters)\n"
                "        losses.append(-np.sum(Y * log_probabilities) / len(X))\n"
                "        output_delta = np.exp(log_probabilities) - Y\n"
                "        hidden_delta = (1 - H**2) * (parameters[1].T @ output_delta)\n"
                "        gradients = [\n"
                "            hidden_delta @ (X - 0.5),\n"
                "            output_delta @ H.T,\n"
                "            hidden_delta.sum(axis=1, keepdims=True),\n"
                "            output_delta.sum(axis=1, keepdims=True),\n"
                "        ]\n"
                "        for parameter, smoothed, gradient in zip(parameters, "
                "smoothed_gradients, gradients):\n"
                "            smoothed[:] = 0.9 * smoothed + 0.1 * (gradient + 2 * PENALTY "
                "* parameter)\n"
                "            parameter -= LEARNING_RATE * smoothed\n"
                "    return (*parameters, losses)",
                "    shapes = [(M, X.shape[1]), (4, M), (M, 1), (4, 1)]\n"
                "    offsets = np.cumsum([row_count * column_count for row_count, "
                "column_count in shapes])\n"
                "    theta = np.random.default_rng().standard_normal(offsets[-1])\n"
                "    # W, V, b and c are views of theta.\n"
                "    W, V, b, c = (part.reshape(shape) for part, shape in "
                "zip(np.split(theta, offsets), shapes))\n"
                "    inputs, targets = X - 0.5, (np.arange(len(y)), y)\n"
                "    average, losses = np.zeros_like(theta), np.empty(EPOCHS)\n"
                "    for epoch in range(EPOCHS):\n"
                "        hidden = np.tanh(inputs @ W.T + b.T)\n"
                "        logits = hidden @ V.T + c.T\n"
                "        logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)\n"
                "        losses[epoch] = -logits[targets].mean()\n"
                "        errors = np.exp(logits)\n"
                "        errors[targets] -= 1\n"
                "        deltas = errors @ V * (1 - hidden * hidden)\n"
                "        parts = (deltas.T @ inputs, errors.T @ hidden, "
                "deltas.sum(axis=0), errors.sum(axis=0))\n"
                "        gradient = np.concatenate([part.ravel() for part in parts]) + 2 * "
                "PENALTY * theta\n"
                "        average += (gradient - average) / 10\n"
                "        theta -= LEARNING_RATE * average\n"
                "    return W, V, b, c, losses",
            ),
        ),
    },
}
