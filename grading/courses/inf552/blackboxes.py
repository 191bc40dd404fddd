"""INF552: generated data, in the format of the course's blackbox files."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from grading import GeneratedInputs

TEST_SIZE = 1000


class Blackbox(NamedTuple):
    name: str
    n_samples: int
    n_classes: int  # as in the course's file of that name
    rule: str  # the label, from the features a, b and c

    def get_file_name(self, part: str) -> str:
        return f"{self.name}_{part}.csv"

    @property
    def arguments(self) -> list[str]:
        return [self.get_file_name(part) for part in ("train", "test", "predictions")]

    @property
    def command(self) -> str:
        return "python3 NeuralNetwork.py {} {} [{}], on these generated tables".format(
            *self.arguments
        )

    def make_inputs(self, test_seed: int = 1) -> GeneratedInputs:
        """Return three features from 1 to 50, like the course's, and the test rows' labels."""
        code = f"""
            get_label = lambda a, b, c: {self.rule}
            X = np.random.RandomState(0).randint(1, 51, ({self.n_samples}, 3))
            train = np.column_stack([X, get_label(*X.T)])  # np.savetxt(path, train, "%d", ",")
            test = np.random.RandomState({test_seed}).randint(1, 51, ({TEST_SIZE}, 3))
            y_test = get_label(*test.T)
        """
        return GeneratedInputs(code, "train", "test", "y_test")


NONLINEAR = Blackbox("blackbox21", 30_000, 3, "np.where(abs(a - b) > c, 2, a > b)")
LINEAR = Blackbox("blackbox22", 5_000, 6, "np.digitize(a + b - c, [0, 14, 26, 38, 52])")
BANDS = Blackbox("blackbox23", 30_000, 8, "np.digitize(a - b, [-21, -12, -5, 0, 5, 12, 21])")
STRIPES = Blackbox("blackbox21", 30_000, 3, "np.digitize(a - b, [-15, -7, 0, 7, 15]) % 3")


def format_csv(table: np.ndarray) -> str:
    row_format = ",".join(["%d"] * table[0].size) + "\n"
    return row_format * len(table) % tuple(table.ravel().tolist())


def make_example_files() -> dict[str, str]:
    """Return the test files and their labels, which code for a learning curve may open by name.

    The labels of the graded test are hidden, so these are of another sample.
    """
    files = {}
    for blackbox in (NONLINEAR, LINEAR, BANDS):
        inputs = blackbox._replace(n_samples=1).make_inputs(test_seed=2)
        files[blackbox.get_file_name("test")] = format_csv(inputs["test"])
        files[blackbox.get_file_name("example_predictions")] = format_csv(inputs["y_test"])
    return files
