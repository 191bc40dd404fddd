"""The scikit-learn equivalents of this project's scripts.

    peers.py knn TRAIN TEST DIGIT...
    peers.py network TRAIN TEST OUTPUT
    peers.py classifiers TABLE TARGET [DROPPED_COLUMN...]
    peers.py regressors TABLE TARGET [DROPPED_COLUMN...]

The time of a process includes its imports, so each command imports only what it uses.
"""

from __future__ import annotations

import sys
from functools import partial
from typing import TYPE_CHECKING, Callable, NamedTuple, Sequence

import numpy as np

if TYPE_CHECKING:
    from pandas import DataFrame
    from sklearn.base import BaseEstimator
    from sklearn.compose import ColumnTransformer
    from sklearn.pipeline import Pipeline

N_FOLDS = 5


class Table(NamedTuple):
    X: DataFrame
    y: np.ndarray
    preprocessor: ColumnTransformer


def create_network_peer() -> Pipeline:
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), MLPClassifier((64, 64), random_state=0))


def run_knn(train_path: str, test_path: str, *digits: str) -> None:
    """Print the test accuracy for k from 1 to 10, in exactly the format of `knn.py`."""
    from sklearn.neighbors import KNeighborsClassifier

    train = np.loadtxt(train_path)
    test = np.loadtxt(test_path)
    if digits != ("all",):
        labels = np.array(digits, int)
        train = train[np.isin(train[:, 0], labels)]
        test = test[np.isin(test[:, 0], labels)]
    print("Nearest Neighbors:")
    for k in range(1, 11):
        model = KNeighborsClassifier(k).fit(train[:, 1:], train[:, 0])
        print(f"K={k}, {100 * model.score(test[:, 1:], test[:, 0]):.3f}%")


def run_network(train_path: str, test_path: str, output_path: str) -> None:
    """Write the predictions for the test set, as `NeuralNetwork.py` does."""
    model = create_network_peer()
    train = np.loadtxt(train_path, delimiter=",")
    test = np.loadtxt(test_path, delimiter=",")
    np.savetxt(output_path, model.fit(train[:, :-1], train[:, -1]).predict(test), "%d")


def read_table(path: str, target: str, dropped_columns: Sequence[str]) -> Table:
    """Read a CSV file. `target` is a column name, or a 1-based index if there is no header."""
    import warnings

    import pandas as pd
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    warnings.filterwarnings("ignore", module="sklearn")
    header = None if target.isdecimal() else 0
    X = pd.read_csv(path, header=header, skipinitialspace=True).drop(columns=list(dropped_columns))
    y = X.pop(int(target) - 1 if header is None else target).to_numpy()
    X = X.rename(columns=str)
    numeric_columns = list(X.select_dtypes("number"))
    categorical_columns = [name for name in X if name not in numeric_columns]
    scaler = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    preprocessor = ColumnTransformer(
        [("numeric", scaler, numeric_columns), ("categorical", encoder, categorical_columns)]
    )
    return Table(X, y, preprocessor)


def assign_folds(row_order: np.ndarray) -> np.ndarray:
    """Return each row's fold index, assigned round-robin in `row_order`."""
    fold_indices = np.empty(len(row_order), int)
    fold_indices[row_order] = np.arange(len(row_order)) % N_FOLDS
    return fold_indices


def compare_regressors(path: str, target: str, *dropped_columns: str) -> None:
    """Print the best cross-validated R2 of a model, or of an average of the best models.

    It has the families of `run_me.py regression`, with fewer candidates.
    """
    from sklearn.linear_model import LinearRegression, Ridge
    from sklearn.metrics import r2_score
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.neighbors import KNeighborsRegressor
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.tree import DecisionTreeRegressor

    X, y, preprocessor = read_table(path, target, dropped_columns)
    y = (y - y.mean()) / y.std()
    folds = PredefinedSplit(assign_folds(np.random.RandomState(42).permutation(len(y))))
    families = [
        [DecisionTreeRegressor(max_depth=depth, min_samples_leaf=5) for depth in (3, 6, 9, 12, 16)],
        [KNeighborsRegressor(k, weights="distance") for k in (3, 5, 10, 20, 40)],
        [LinearRegression(), *(Ridge(alpha * 0.8 * len(y)) for alpha in (1e-3, 1e-2, 0.1, 1, 10))],
        [MLPRegressor(hidden_layer_sizes=(64, 64), random_state=0)],
    ]
    compute_r2 = partial(r2_score, y)
    best_predictions = []
    for models in families:
        pipelines = [make_pipeline(preprocessor, model) for model in models]
        predictions = [cross_val_predict(pipeline, X, y, cv=folds) for pipeline in pipelines]
        best_predictions.append(max(predictions, key=compute_r2))
    best_predictions.sort(key=compute_r2, reverse=True)
    best_r2 = max(compute_r2(np.mean(best_predictions[:size], axis=0)) for size in (1, 2, 3, 4))
    print(f"{best_r2:.3f}")


def compare_classifiers(path: str, target: str, *dropped_columns: str) -> None:
    """Print the lowest cross-validated error, with CS589's grids on the folds of `run_me.py`."""
    from sklearn.linear_model import SGDClassifier
    from sklearn.model_selection import GridSearchCV, PredefinedSplit
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import Pipeline
    from sklearn.tree import DecisionTreeClassifier

    X, y, preprocessor = read_table(path, target, dropped_columns)
    shuffled = np.random.RandomState(42).permutation(len(y))
    folds = PredefinedSplit(assign_folds(shuffled[y[shuffled].argsort(kind="stable")]))
    alphas = [1e-6, 1e-4, 1e-2, 1, 10]
    grids: list[tuple[BaseEstimator, dict[str, Sequence[object]]]] = [
        (
            DecisionTreeClassifier(criterion="entropy", random_state=0),
            {"max_depth": [3, 6, 9, 12, 14]},
        ),
        (KNeighborsClassifier(), {"n_neighbors": [3, 5, 7, 9, 11]}),
        (SGDClassifier(random_state=0), {"loss": ["hinge", "log_loss"], "alpha": alphas}),
        (MLPClassifier(random_state=0), {"hidden_layer_sizes": [(5,), (40,), (70,)]}),
    ]
    best_accuracy = 0.0
    for model, grid in grids:
        pipeline = Pipeline([("preprocessor", preprocessor), ("model", model)])
        param_grid = {f"model__{name}": values for name, values in grid.items()}
        search = GridSearchCV(pipeline, param_grid, cv=folds).fit(X, y)
        best_accuracy = max(best_accuracy, search.best_score_)
    print(f"{1 - best_accuracy:.4f}")


COMMANDS: dict[str, Callable[..., None]] = {
    "knn": run_knn,
    "network": run_network,
    "classifiers": compare_classifiers,
    "regressors": compare_regressors,
}

if __name__ == "__main__":
    COMMANDS[sys.argv[1]](*sys.argv[2:])
