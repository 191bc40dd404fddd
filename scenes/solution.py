"""A student's own code: the grader's diagnosis of it, and its results for the scenes."""

from __future__ import annotations

import functools
import tempfile
from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence

import numpy as np

from grading import self_check
from grading.assignment import load_course
from grading.grades import Grade, grade_submission
from grading.results import NotGraded, Status
from grading.rubric import read_rubric
from grading.runner.launcher import check_timeout_variable, run_checks
from grading.submissions.working_copy import WorkingCopy
from scenes import probes
from toolkit.errors import InputError
from toolkit.terminal import format_list

STUDENT_RESOLUTION = 24  # grid cells along an axis; it is coarse, since plain loops are slow


class Source(NamedTuple):
    """A course's file that a scene can draw."""

    course: str
    file_name: str
    probe: Callable[..., object]


SOURCES = {  # by scene; the first that the student has is drawn
    "pocket": [Source("ece421", "PerceptronImp.py", probes.fit_pocket)],
    "least-squares": [Source("ece421", "LinearRegressionImp.py", probes.fit_least_squares)],
    "knn": [
        Source("b551", "k_nearest_neighbors.py", probes.predict_b551_neighbors),
        Source("cs360", "knn.py", probes.predict_cs360_neighbors),
    ],
    "mlp": [
        Source("b551", "multilayer_perceptron.py", probes.train_b551_network),
        Source("inf552", "NeuralNetwork.py", probes.train_inf552_network),
    ],
}


class Solution:
    """The code at `path`, for some `scenes`. Without a path, every method returns None."""

    def __init__(self, path: str | None, scenes: Sequence[str] = ()) -> None:
        self.remark = ""  # why the latest call returned None
        self._path = Path(path or "").resolve()
        self._sources: dict[str, Source] = {}
        if path is None:
            return
        if not (path and self._path.exists()):
            raise InputError(f"--solution {path}: no such directory or archive")
        check_timeout_variable()
        drawable = [scene for scene in scenes if scene in SOURCES]
        if not drawable:
            raise InputError(f"--solution applies only to the scenes {', '.join(SOURCES)}")
        for scene in drawable:
            for source in filter(self._has_file, reversed(SOURCES[scene])):
                self._sources[scene] = source
        if not self._sources:
            expected = " or ".join(s.file_name for scene in drawable for s in SOURCES[scene])
            found = format_list(sorted(file.name for file in self._path.glob("*.py"))) or "none"
            raise InputError(f"--solution {path} has no {expected}; its Python files are: {found}")

    def _has_file(self, source: Source) -> bool:
        """Find it as the grader does, also in a subdirectory or under a variant of its name."""
        with tempfile.TemporaryDirectory() as directory:
            try:
                copy = WorkingCopy(self._path, Path(directory, "copy"), {source.file_name: []})
            except NotGraded:  # the diagnosis gives the reason
                return True
        return bool(copy.sources)

    def grade(self) -> list[Grade]:
        """Run the checks of each course that a scene draws."""
        courses = dict.fromkeys(source.course for source in self._sources.values())
        assignments = [load_course(course) for course in courses]
        return [grade_submission(a, self._path, read_rubric(a)) for a in assignments]

    def fit_pocket(self, X: np.ndarray, y: np.ndarray, max_count: int) -> list[np.ndarray] | None:
        return self._run("pocket", X=X, y=y, max_count=max_count)

    def fit_least_squares(
        self, matrices: Sequence[np.ndarray], y: np.ndarray
    ) -> list[np.ndarray] | None:
        return self._run("least-squares", matrices=matrices, y=y)

    def predict_neighbors(
        self, problem: probes.Problem, ks: Sequence[int]
    ) -> probes.Predictions | None:
        return self._run("knn", problem=problem, ks=ks)

    def train_network(
        self, problem: probes.Problem, n_hidden: int, activation: str, iterations: Sequence[int]
    ) -> probes.Predictions | None:
        return self._run(
            "mlp", problem=problem, n_hidden=n_hidden, activation=activation, iterations=iterations
        )

    def _run(self, scene: str, **inputs: object) -> Any:
        if scene not in self._sources:
            return None
        course, file_name, probe = self._sources[scene]
        bound_probe = functools.partial(probe, **inputs)
        load = functools.partial(probes.make_assignment, course, file_name, bound_probe)
        try:
            (result,) = run_checks(
                load(), load, self._path, with_measurements=True
            ).results.values()
        except NotGraded as error:
            self.remark = f"Your {file_name} is not drawn: {error}"
            return None
        if result.status is not Status.PASSED:
            self.remark = (
                f"Your {file_name} is not drawn, as {self_check.describe_obstacle(result)}"
            )
        return result.value
