"""The benchmark groups, by their names on the command line."""

from __future__ import annotations

import importlib
from typing import Callable, Iterator, NamedTuple

from benchmarks.results import Result


class Group(NamedTuple):
    """A generator function in a module of this package. Its one parameter is `include_slow`."""

    module_name: str
    function_name: str
    description: str

    def import_function(self) -> Callable[[bool], Iterator[Result]]:
        """Import the module on demand, so that --help works without scikit-learn."""
        module = importlib.import_module(f"{__name__}.{self.module_name}")
        return getattr(module, self.function_name)


GROUPS = {
    "tables": Group("all_models", "benchmark_all_models", "every model on fifteen data sets"),
    "linear": Group("linear", "benchmark_linear_models", "linear SVM and logistic regression"),
    "corners": Group(
        "edge_cases", "benchmark_edge_cases", "tiny inputs, single queries, extreme hyperparameters"
    ),
    "categorical": Group(
        "categorical", "benchmark_categorical_knn", "k-NN on categorical data with tied distances"
    ),
    "fastest": Group(
        "compiled_peers", "benchmark_compiled_peers", "k-NN and least squares vs compiled libraries"
    ),
    "b551": Group("b551", "benchmark_b551", "k-NN and the MLP on Iris and Digits"),
    "cs360": Group("cs360", "benchmark_cs360", "k-NN and knn.py on the USPS digits"),
    "ece421": Group("ece421", "benchmark_ece421", "the pocket algorithm and least squares"),
    "inf552": Group("inf552", "benchmark_inf552", "NeuralNetwork.py on the blackbox data sets"),
    "network-accuracy": Group(
        "network_accuracy", "benchmark_network_accuracy", "NeuralNetwork's accuracy on real tables"
    ),
    "cs589": Group("cs589", "benchmark_cs589", "the four model families on CS589's images"),
    "scripts": Group("grader", "benchmark_grader", "grade.py on 100 submissions"),
    "verdicts": Group(
        "model_comparison", "benchmark_model_comparison", "run_me.py's model selection on CSV files"
    ),
    "ensemble": Group(
        "ensemble_accuracy", "benchmark_ensemble_accuracy", "the ensembles' scores against boosting"
    ),
    "ensemble-scaling": Group(
        "ensemble_scaling", "benchmark_ensemble_scaling", "their time and memory on larger tables"
    ),
    "regressors": Group("regressors", "benchmark_regressors", "mlkit's four regressors"),
    "evaluation": Group("evaluation", "benchmark_evaluation", "metrics and train_test_split"),
    "files": Group("csv_reading", "benchmark_csv_reading", "reading 100 MB CSV files"),
    "crowded": Group(
        "cpu_contention", "benchmark_cpu_contention", "the scripts under CPU contention"
    ),
    "footprint": Group("footprint", "benchmark_footprint", "import time and peak memory"),
}
