"""The code that each course asks for, and a smoke test of it in an empty directory."""

from __future__ import annotations

import ast
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterable, Iterator

from deliverables import ROOT
from deliverables.directories import Files, write_files

STANDALONE_FILES = {
    "b551": ["utils.py", "k_nearest_neighbors.py", "multilayer_perceptron.py"],
    "cs360": ["knn.py"],
    "ece421": ["PerceptronImp.py", "LinearRegressionImp.py"],
    "inf552": ["NeuralNetwork.py", "utils.py"],
}
CS589_SCRIPTS = ["run_me.py", "NN_one_layer.py", "NN_gradient_one_sample.py", "courses/example.py"]
# Path prefixes of the optional imports that the handout's images do not need.
# fast/tree/ is included: without it, a tree takes hours.
CS589_EXCLUDED = (
    "course_data/",
    "courses/builtin_data.py",
    "courses/cs589/network_figures.py",
    "courses/cs589/other_images.py",
    "courses/cs589/table_options.py",
    "courses/inf552.py",
    "courses/tree_text.py",
    "fast/neighbors/",
    "fast/tree/binary_features.py",
    "mlkit/",
    "toolkit/fonts.py",
    "toolkit/pdf.py",
)

TWO_SAMPLES = "[[0], [1]], [-1, 1]"
CREATE_IMAGES = """
import os, numpy as np
os.mkdir('../../Data')
for name in 'data_train', 'data_train_knn', 'data_test':
    np.save('../../Data/' + name, np.random.RandomState(0).rand(20, 12))
for name in 'train_labels', 'train_labels_knn':
    np.save('../../Data/' + name, np.arange(20) % 4)
"""
# Each item is the arguments of one Python process, which must succeed with numpy alone.
SMOKE_TESTS = {
    "b551": [
        [
            "-c",
            f"from {module} import *; assert {model}.fit({TWO_SAMPLES}).score({TWO_SAMPLES}) == 1",
        ]
        for module, model in (
            ("k_nearest_neighbors", "KNearestNeighbors(1)"),
            ("multilayer_perceptron", "MultilayerPerceptron()"),
        )
    ],
    "cs360": [
        ["-c", "for name in 'train', 'test': open('zip.' + name, 'w').write('2 0\\n3 1\\n' * 5)"],
        ["knn.py"],
    ],
    "ece421": [
        ["-c", f"from {module} import *; assert pred([1, 1], {fit}({TWO_SAMPLES})) > 0"]
        for module, fit in (
            ("PerceptronImp", "fit_perceptron"),
            ("LinearRegressionImp", "fit_LinRegr"),
        )
    ],
    "inf552": [
        ["-c", "open('a_train.csv', 'w').write('0,4\\n1,7\\n'); open('b', 'w').write('1\\n0\\n')"],
        ["NeuralNetwork.py", "a_train.csv", "b"],
        ["-c", "assert open('a_predictions.csv').read() == '7\\n4\\n'"],
    ],
    "cs589": [
        ["-c", CREATE_IMAGES],
        ["run_me.py", "--epochs", "5"],
        ["NN_one_layer.py", "--epochs", "5"],
        ["NN_gradient_one_sample.py"],
    ],
}
SMOKE_TEST_TIMEOUT = 300  # seconds for each process


def read_code(course: str) -> Files:
    names = STANDALONE_FILES.get(course) or _find_dependencies(CS589_SCRIPTS, CS589_EXCLUDED)
    return {name: (ROOT / name).read_bytes() for name in names}


def _find_dependencies(scripts: Iterable[str], excluded_prefixes: tuple[str, ...]) -> list[str]:
    """Return the scripts, and the project's files that they import directly or indirectly."""
    found = set()
    pending = list(scripts)
    while pending:
        name = pending.pop()
        if name not in found and not name.startswith(excluded_prefixes):
            found.add(name)
            pending += iter_imported_files(ROOT / name)
    return sorted(found)


def iter_imported_files(path: Path) -> Iterator[str]:
    """Yield the project's files that any import statement in `path` loads, relative to ROOT."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                parts = (package + alias.name).split(".")
                for length in range(1, len(parts) + 1):
                    stem = "/".join(parts[:length])
                    candidates = (f"{stem}.py", f"{stem}/__init__.py")
                    yield from (name for name in candidates if (ROOT / name).is_file())


def run_smoke_tests(course: str, files: Files) -> None:
    """Run the course's SMOKE_TESTS on a copy of `files`, with the repository off the path."""
    search_path = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    search_path = [entry for entry in search_path if entry and Path(entry).resolve() != ROOT]
    environment = dict(os.environ, PYTHONPATH=os.pathsep.join(search_path))
    with tempfile.TemporaryDirectory() as temporary_directory:
        # At this depth, the handout's ../../Data is inside the temporary directory.
        directory = Path(temporary_directory, "Submission", "Code")
        write_files(files, directory)
        for arguments in SMOKE_TESTS[course]:
            result = subprocess.run(
                [sys.executable, *arguments],
                cwd=directory,
                env=environment,
                capture_output=True,
                errors="replace",
                timeout=SMOKE_TEST_TIMEOUT,
            )
            if result.returncode:
                raise RuntimeError(
                    f"the code fails in an empty directory, in {arguments}:\n{result.stderr}"
                )
