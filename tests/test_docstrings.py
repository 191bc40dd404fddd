"""The examples in the docstrings run, and every classifier documents itself."""

import doctest
import importlib
import inspect

import mlkit
from tests.support import ROOT, BaseTestCase
from utils import Classifier

MODULES = [importlib.import_module(path.stem) for path in sorted(ROOT.glob("*.py"))]


class DocstringTest(BaseTestCase):
    def test_examples(self):
        library = [mlkit.auto, mlkit.preprocessing, mlkit.regression_tree, mlkit.regressors]
        for module in MODULES + library:
            with self.subTest(module.__name__):
                self.assertEqual(doctest.testmod(module).failed, 0)

    def test_classifiers_document_parameters_and_attributes(self):
        classes = {
            value
            for module in MODULES
            for value in vars(module).values()
            if inspect.isclass(value) and Classifier in value.__bases__
        }
        self.assertEqual(len(classes), 6)
        for model_class in classes:
            for text in (*inspect.signature(model_class).parameters, "classes_", ">>>"):
                with self.subTest(model_class.__name__, text=text):
                    self.assertIn(text, model_class.__doc__)
