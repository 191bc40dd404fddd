"""Every package imports only from the layers below it. docs/contributing.md has the map."""

import re

from deliverables.code_sets import iter_imported_files
from tests.support import ROOT, BaseTestCase

COURSE_FILES = """LinearRegressionImp.py NeuralNetwork.py NN_gradient_one_sample.py PerceptronImp.py
    decision_tree.py k_nearest_neighbors.py knn.py linear_classifier.py main.py
    multilayer_perceptron.py"""
LAYERS = [  # from the bottom up
    "course_data",
    "toolkit",
    "fast",
    "utils.py model_selection.py",
    "solvers",
    "grading",
    "tabular",
    "courses",
    COURSE_FILES,
    "mlkit",
    "run_me.py NN_one_layer.py",
    "scenes",
    "deliverables",
    "watch.py grade.py hand_in.py",
    "benchmarks docs",
    "tests",
]
LAYER_INDEX = {name: index for index, layer in enumerate(LAYERS) for name in layer.split()}
# Stricter rules, for the packages that are copied elsewhere without the layers below them.
ALLOWED_IMPORTS = {"toolkit": set(), "fast": set(), "grading": {"toolkit"}}
# Assignment directories and students' files, whose imports are relative to their own directory.
EXCLUDED_PREFIXES = ("grading/courses/", "tests/plain_solution/")


def get_component(path):
    """Return the top-level package or file of a relative path."""
    return path.split("/")[0]


class LayoutTest(BaseTestCase):
    @classmethod
    def setUpClass(cls):
        packages = [path.parent for path in ROOT.glob("*/__init__.py")] + [ROOT / "docs"]
        paths = [*ROOT.glob("*.py"), *(path for root in packages for path in root.rglob("*.py"))]
        names = {path.relative_to(ROOT).as_posix() for path in paths}
        cls.imports = {
            name: set(iter_imported_files(ROOT / name)) - {name}
            for name in sorted(names)
            if not name.startswith(EXCLUDED_PREFIXES)
        }

    def test_every_component_has_a_layer(self):
        self.assertEqual(set(map(get_component, self.imports)), set(LAYER_INDEX))

    def test_no_import_from_a_higher_layer(self):
        for name, imported in self.imports.items():
            layer = LAYER_INDEX[get_component(name)]
            with self.subTest(name):
                self.assertEqual([i for i in imported if LAYER_INDEX[get_component(i)] > layer], [])

    def test_self_contained_packages(self):
        for name, imported in self.imports.items():
            component = get_component(name)
            if component in ALLOWED_IMPORTS:
                with self.subTest(name):
                    others = set(map(get_component, imported)) - {component}
                    self.assertLessEqual(others, ALLOWED_IMPORTS[component])

    def test_no_import_cycle(self):
        # A module's implicit import of its own package is no dependency.
        graph = {
            name: {i for i in imported if not name.startswith(i.replace("__init__.py", ""))}
            for name, imported in self.imports.items()
        }
        while graph:
            sinks = {name for name, imported in graph.items() if imported.isdisjoint(graph)}
            self.assertTrue(sinks, f"there is a cycle among {sorted(graph)}")
            graph = {name: imported for name, imported in graph.items() if name not in sinks}

    def test_map_names_every_package(self):
        text = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
        documented = set(re.findall(r"`(\w+)/`", text))
        self.assertLessEqual({name for name in LAYER_INDEX if "." not in name}, documented)

    def test_wheel_includes_every_package_that_its_modules_import(self):
        text = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
        packages, modules = (
            re.findall(r'"([\w.]+)"', re.search(rf"(?s)\n{key} = \[(.*?)\]", text)[1])
            for key in ("packages", "py-modules")
        )
        directories = {package.replace(".", "/") for package in packages}
        included = {name for name in self.imports if name.rpartition("/")[0] in directories}
        included.update(f"{module}.py" for module in modules)
        self.assertEqual(set().union(*(self.imports[name] for name in included)) - included, set())
