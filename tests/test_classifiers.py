"""The interface that all classifiers have in common, and its compatibility with scikit-learn."""

import inspect
import itertools
import pickle
import sys
from pathlib import Path
from unittest import mock

import numpy as np

from decision_tree import DecisionTree
from k_nearest_neighbors import KNearestNeighbors
from linear_classifier import LinearClassifier
from LinearRegressionImp import fit_LinRegr
from model_selection import standardize
from multilayer_perceptron import MultilayerPerceptron
from NeuralNetwork import NeuralNetwork
from NN_one_layer import OneLayerNetwork
from PerceptronImp import fit_perceptron
from tests.support import ROOT, BaseTestCase, make_blobs, requires_package, slow
from utils import relu

TRACED_DIRECTORIES = (ROOT, ROOT / "fast", ROOT / "toolkit")
X, Y = make_blobs(60, 4, 3)
X = np.round(X * 8 + 100)  # integers that uint8 and float16 represent exactly


def make_models():
    """Return unfitted classifiers that reach an accuracy of 1 on X and Y."""
    return [
        KNearestNeighbors(3),
        KNearestNeighbors(weights="distance", metric="l1"),
        MultilayerPerceptron(n_iterations=200),
        NeuralNetwork(epochs=20),
        DecisionTree(),
        LinearClassifier(),
        LinearClassifier("logistic"),
        LinearClassifier("logistic", solver="sgd"),
    ]


def make_all_models():
    """Also include OneLayerNetwork, whose fixed hyperparameters are for inputs in [0, 1]."""
    return [*make_models(), OneLayerNetwork(5, 5)]


def make_probabilistic_models():
    return [model for model in make_models() if hasattr(model, "predict_proba")]


def predict_scores(model, queries):
    if hasattr(model, "predict_proba"):
        return model.predict_proba(queries)
    return model.decision_function(queries)


def refit_with_interrupt(model, interrupt_index=None):
    """Fit `model` on other data, and return the number of calls to the project's functions.

    Call number `interrupt_index`, counted from 1, raises KeyboardInterrupt.
    """
    call_count = 0

    def trace_call(frame, event, argument):
        nonlocal call_count
        code = frame.f_code
        # Python ignores an exception that is raised while it finalizes a generator.
        is_generator = code.co_flags & inspect.CO_GENERATOR
        if Path(code.co_filename).parent in TRACED_DIRECTORIES and not is_generator:
            call_count += 1
            if call_count == interrupt_index:
                raise KeyboardInterrupt

    previous_trace = sys.gettrace()
    sys.settrace(trace_call)
    try:
        model.fit(X[:, :2], ["a", "b"] * 30)
    finally:
        sys.settrace(previous_trace)
    return call_count


class InputTest(BaseTestCase):
    def test_array_types_match_float64(self):
        read_only = X.copy()
        read_only.setflags(write=False)
        variants = {
            "list": X.tolist(),
            "read-only": read_only,
            "Fortran order": np.asfortranarray(X),
            "strided": np.repeat(X, 2, axis=1)[:, ::2],
        }
        for dtype in ("uint8", "int64", "float16", "float32", "object"):
            variants[dtype] = X.astype(dtype)
        for model in make_all_models():
            expected = predict_scores(model.fit(X, Y), X)
            for name, variant in variants.items():
                with self.subTest(name, model=model):
                    actual = predict_scores(model.fit(variant, Y[:, None]), variant)
                    self.assert_allclose_float32(actual, expected)

    @requires_package("pandas")
    def test_pandas_objects(self):
        import pandas as pd

        frame = pd.DataFrame(X)
        labels = pd.Series(np.array(["b", "c", "a"])[Y])
        variants = {
            "Series": labels,
            "categorical": labels.astype("category"),
            "DataFrame": labels.to_frame(),
        }
        for model, (name, y) in itertools.product(make_models(), variants.items()):
            with self.subTest(name, model=model):
                self.assertEqual(model.fit(frame, y).score(frame, labels), 1)

    @requires_package("pandas")
    def test_columns_are_matched_by_name(self):
        import pandas as pd

        frame = pd.DataFrame(X, columns=list("abcd"))
        for model in make_all_models():
            with self.subTest(model=model):
                expected = predict_scores(model.fit(frame, Y), X)
                self.assert_array_equal(model.feature_names_in_, list("abcd"))
                self.assert_allclose_float32(predict_scores(model, frame[list("dcba")]), expected)
                renamed = frame.rename(columns={"c": "C"})
                self.assert_value_error("named 'c'", model.predict, renamed)
                self.assert_value_error("named 'e'", model.predict, frame.assign(e=1))
                self.assertFalse(hasattr(model.fit(X, Y), "feature_names_in_"))

    def test_constant_feature(self):
        X_padded = np.column_stack([X, np.full(len(X), 0.1)])
        for model in make_models():
            with self.subTest(model=model):
                self.assertEqual(model.fit(X_padded, Y).score(X_padded, Y), 1)

    def test_feature_constant_up_to_rounding_is_ignored(self):
        models = [model for model in make_models() if not isinstance(model, KNearestNeighbors)]
        for value, rounded_value in ((0.3, 0.1 + 0.2), (3e9, 3e9 + 5e-7)):
            X_train = np.column_stack([X, np.resize([value, rounded_value], len(X))])
            X_test = np.column_stack([X, np.full(len(X), value * 1.0000003)])
            for model in models:
                with self.subTest(model=model, value=value):
                    self.assertEqual(model.fit(X_train, Y).score(X_test, Y), 1)
            with self.subTest("standardize", value=value):
                self.assertFalse(standardize(X_train, X_test)[1][:, -1].any())

    def test_single_class(self):
        for model in make_models():
            with self.subTest(model=model):
                self.assert_array_equal(model.fit(X, ["a"] * len(X)).predict(X[:2]), ["a", "a"])

    def test_large_integers_that_stay_distinct_as_floats(self):
        nanoseconds = np.int64([[1700000000 * 10**9], [1700000001 * 10**9]])
        tree = DecisionTree().fit(nanoseconds, [0, 1])
        self.assert_array_equal(tree.predict(nanoseconds), [0, 1])


class InvalidInputTest(BaseTestCase):
    def test_predict_before_fit(self):
        for model in make_all_models():
            with self.subTest(model=model):
                self.assert_value_error("not fitted", model.predict, X)
                self.assertFalse(hasattr(model, "classes_"))

    def test_invalid_training_data(self):
        X_nan = X.copy()
        X_nan[7, 2] = np.nan
        cases = [
            (r"NaN.*\[7, 2\]", X_nan, Y),
            ("no rows", X[:0], Y[:0]),
            ("60 rows.*59 labels", X, Y[1:]),
            ("2-D", X[:, 0], Y),
            ("continuous", X, Y + 0.5),
            ("NaN", X, np.where(Y, Y, np.nan)),
            ("all text or all numbers", X, ["a", 1] * 30),
            ("all text or all numbers", X, ["a", None] * 30),
            ("real numbers", X * 1j, Y),
            ("masked", np.ma.masked_invalid(X_nan), Y),
            ("real numbers", [["a"]], [1]),
        ]
        for model, (pattern, *arguments) in itertools.product(make_all_models(), cases):
            with self.subTest(pattern, model=model):
                self.assert_value_error(pattern, model.fit, *arguments)

    def test_feature_count_mismatch(self):
        for model in make_all_models():
            with self.subTest(model=model):
                self.assert_value_error("3 features.*4", model.fit(X, Y).predict, X[:, :3])

    def test_unsupported_array_types(self):
        rows = X[:6]
        y = np.array([1, -1] * 3)
        rows_with_nat = rows.astype(object)
        rows_with_nat[0, 0] = np.datetime64("NaT", "s")
        cases = [
            ("masked", np.ma.masked_greater(rows, 100), y),
            ("masked", rows, np.ma.masked_greater(y, 0)),
            ("NaT", rows_with_nat, y),
            ("NaT", rows, np.array(["2020", "NaT"] * 3, "datetime64[Y]")),
            ("too large", [[10**400]] * 6, y),
            ("sparse", mock.Mock(spec=["toarray"]), y),
        ]
        functions = [*(model.fit for model in make_all_models()), fit_LinRegr, fit_perceptron]
        for fit, (pattern, *arguments) in itertools.product(functions, cases):
            with self.subTest(pattern, function=fit):
                self.assert_value_error(pattern, fit, *arguments)

    def test_integers_that_collide_as_floats(self):
        rows = np.int64([[2**53], [2**53 + 1]] * 3)
        for model in make_models():
            with self.subTest(model=model):
                self.assert_value_error(r"column 0.*2\^53", model.fit, rows, [0, 1] * 3)


class OutputTest(BaseTestCase):
    def test_label_values_and_dtype_are_preserved(self):
        label_sets = ([-1, 3, 7], ["b", "c", "a"], [2.0, 5.0, 1.0], [True, False, False])
        for model, labels in itertools.product(make_models(), label_sets):
            with self.subTest(model=model, labels=labels):
                y = np.array(labels)[Y]
                predictions = model.fit(X, y.tolist()).predict(X)
                self.assert_array_equal(predictions, y)
                self.assertEqual(predictions.dtype, y.dtype)
                self.assert_array_equal(model.classes_, sorted(set(labels)))

    def test_predict_proba(self):
        for model, n_classes in itertools.product(make_probabilistic_models(), (3, 2, 1)):
            with self.subTest(model=model, n_classes=n_classes):
                probabilities = model.fit(X, Y % n_classes).predict_proba(X)
                self.assertEqual(probabilities.shape, (len(X), n_classes))
                self.assert_allclose(probabilities.sum(axis=1), np.ones(len(X)))
                self.assert_array_equal(probabilities.argmax(axis=1), model.predict(X))

    def test_svm_has_no_predict_proba(self):
        self.assertFalse(hasattr(LinearClassifier("hinge"), "predict_proba"))


class HyperparameterTest(BaseTestCase):
    INVALID_VALUES = {
        KNearestNeighbors: {"n_neighbors": 0, "weights": "near", "metric": "l3"},
        MultilayerPerceptron: {"n_hidden": 1.5, "hidden_activation": 1, "learning_rate": 0},
        NeuralNetwork: {"hidden": 4, "optimizer": "lbfgs", "epochs": 0},
        DecisionTree: {"max_depth": -1, "criterion": "mse"},
        LinearClassifier: {"loss": "square", "alpha": np.nan},
    }

    def test_invalid_value(self):
        for model_class, parameters in self.INVALID_VALUES.items():
            for name, value in parameters.items():
                with self.subTest(model_class.__name__, parameter=name):
                    self.assert_value_error(name, model_class, **{name: value})
                    self.assert_value_error(name, model_class().set_params, **{name: value})
                    self.assert_value_error(name, setattr, model_class(), name, value)

    def test_unknown_name(self):
        for model_class in self.INVALID_VALUES:
            with self.subTest(model_class.__name__):
                self.assert_value_error("colour", model_class().set_params, colour=1)

    def test_invalid_seed(self):
        for model in (MultilayerPerceptron(), NeuralNetwork(), OneLayerNetwork()):
            with self.subTest(model=model):
                self.assert_value_error("seed", setattr, model, "seed", "a")

    def test_invalid_momentum(self):
        self.assert_value_error("momentum", MultilayerPerceptron().set_params, momentum=2)

    def test_numpy_integers(self):
        for make_model in (
            lambda cast: KNearestNeighbors(cast(50)),
            lambda cast: MultilayerPerceptron(cast(200), n_iterations=cast(255)),
            lambda cast: NeuralNetwork(
                [cast(200), cast(200)], batch_size=cast(200), epochs=cast(3), seed=cast(1)
            ),
            lambda cast: OneLayerNetwork(cast(200), cast(255)),
            lambda cast: DecisionTree(cast(255)),
        ):
            reference = make_model(int).fit(X, Y)
            for dtype in (np.uint8, np.int32):
                with self.subTest(dtype.__name__, model=reference):
                    actual = predict_scores(make_model(dtype).fit(X, Y), X)
                    self.assert_allclose_float32(actual, predict_scores(reference, X))

    def test_set_params_and_get_params(self):
        model = MultilayerPerceptron().set_params(hidden_activation="relu", momentum=0.5)
        self.assertIs(model.hidden_activation, relu)
        self.assertEqual(model.get_params()["hidden_activation"], "relu")
        self.assertEqual(model.momentum, 0.5)
        self.assertEqual(eval(repr(model)).momentum, 0.5)
        # scikit-learn before 1.3 clones with this call, which must not drop `momentum` silently.
        self.assertRaisesRegex(TypeError, "momentum", MultilayerPerceptron, **model.get_params())


class StateTest(BaseTestCase):
    def test_fit_and_predict_have_no_side_effects(self):
        random_state = pickle.dumps(np.random.get_state())
        for model in make_all_models():
            with self.subTest(model=model):
                X_copy = X.copy()
                y_copy = Y.copy()
                self.assertIs(model.fit(X_copy, y_copy), model)
                predict_scores(model, X_copy)
                self.assert_array_equal(X_copy, X)
                self.assert_array_equal(y_copy, Y)
                self.assertEqual(pickle.dumps(np.random.get_state()), random_state)

    def test_pickle_and_repr_round_trip(self):
        for model in make_all_models():
            with self.subTest(model=model):
                restored = pickle.loads(pickle.dumps(model.fit(X, Y)))
                self.assert_allclose_float32(predict_scores(restored, X), predict_scores(model, X))
                self.assertEqual(eval(repr(model)).get_params(), model.get_params())

    def test_interrupted_refit_keeps_previous_fit(self):
        for model in make_all_models():
            call_count = refit_with_interrupt(model.fit(X, Y))
            expected = predict_scores(model.fit(X, Y), X)
            for index in np.linspace(1, call_count, 12).astype(int):
                with self.subTest(model=model, interrupt_index=index):
                    self.assertRaises(KeyboardInterrupt, refit_with_interrupt, model, index)
                    self.assert_array_equal(model.classes_, [0, 1, 2])
                    self.assert_allclose_float32(predict_scores(model, X), expected)

    def test_failed_refit_keeps_previous_fit(self):
        model = KNearestNeighbors().fit(X, Y)
        self.assert_value_error("only 2", model.fit, X[:2], ["a", "b"])
        self.assertEqual(model.score(X, Y), 1)


@requires_package("sklearn")
class ScikitLearnCompatibilityTest(BaseTestCase):
    def require_version(self, major, minor):
        import sklearn

        if tuple(map(int, sklearn.__version__.split(".")[:2])) < (major, minor):
            self.skipTest(f"requires scikit-learn {major}.{minor}")

    def test_clone(self):
        self.require_version(1, 3)
        from sklearn.base import clone

        model = MultilayerPerceptron(4, "tanh", 5).fit(X, Y)
        model.momentum = 0.5
        model.seed = 7
        cloned = clone(model)
        self.assertEqual(cloned.momentum, 0.5)
        self.assertEqual(cloned.seed, 7)
        self.assertEqual(repr(cloned), repr(model))
        self.assertFalse(hasattr(cloned, "classes_"))

    def test_cross_validation_of_pipeline(self):
        from sklearn.base import is_classifier
        from sklearn.model_selection import cross_val_score
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        order = Y.argsort()  # sorted labels score 0 unless the folds are stratified
        for model in [*make_models(), OneLayerNetwork()]:
            with self.subTest(model=model):
                pipeline = make_pipeline(StandardScaler(), model)
                self.assertTrue(is_classifier(model))
                self.assertTrue(is_classifier(pipeline))
                self.assertGreater(cross_val_score(pipeline, X[order], Y[order], cv=3).mean(), 0.8)

    @slow
    def test_parallel_grid_search(self):
        from joblib.externals.loky import get_reusable_executor
        from sklearn.model_selection import GridSearchCV
        from sklearn.pipeline import Pipeline
        from sklearn.preprocessing import StandardScaler

        # While joblib's threads run, `process_map` does not fork, which would affect later tests.
        self.addCleanup(lambda: get_reusable_executor(reuse=True).shutdown())
        for model in [*make_models(), OneLayerNetwork()]:
            with self.subTest(model=model):
                pipeline = Pipeline([("scaler", StandardScaler()), ("model", model)])
                name, value = next(iter(model.get_params().items()))
                grid = {f"model__{name}": [value]}
                search = GridSearchCV(pipeline, grid, n_jobs=2, error_score="raise").fit(X, Y)
                self.assertGreater(search.score(X, Y), 0.8)

    def test_scorers_and_meta_estimators_find_predict_proba(self):
        self.require_version(1, 5)
        from sklearn.ensemble import StackingClassifier
        from sklearn.model_selection import FixedThresholdClassifier, cross_val_score

        for model in make_probabilistic_models():
            with self.subTest(model=model):
                auc = cross_val_score(model, X, Y, cv=2, scoring="roc_auc_ovr", error_score="raise")
                self.assertGreater(auc.min(), 0.9)
                stacking = StackingClassifier([("model", model)], cv=2).fit(X, Y == 0)
                self.assertGreater(stacking.score(X, Y == 0), 0.9)
                thresholded = FixedThresholdClassifier(model).fit(X, Y == 0)
                self.assertGreater(thresholded.score(X, Y == 0), 0.9)

    def test_metadata_routing(self):
        self.require_version(1, 4)
        import sklearn
        from sklearn.model_selection import cross_val_score
        from sklearn.pipeline import make_pipeline

        for model in make_models():
            with self.subTest(model=model), sklearn.config_context(enable_metadata_routing=True):
                self.assertGreater(cross_val_score(make_pipeline(model), X, Y, cv=2).min(), 0.9)
