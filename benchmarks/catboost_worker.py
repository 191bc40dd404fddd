"""Fit CatBoost with its defaults: python catboost_worker.py INPUT.npz OUTPUT.npy

It imports nothing of the project, so it can run on an older Python that CatBoost supports.
"""

from __future__ import annotations

import sys

import numpy as np


def main(input_path: str, output_path: str) -> None:
    import catboost

    arrays = np.load(input_path)
    categorical = np.flatnonzero(arrays["is_categorical"]).tolist()

    def make_rows(values: np.ndarray) -> np.ndarray:
        rows = values.astype(object)
        rows[:, categorical] = values[:, categorical].astype(int)
        return rows

    is_classification = bool(arrays["is_classification"])
    model_class = catboost.CatBoostClassifier if is_classification else catboost.CatBoostRegressor
    model = model_class(cat_features=categorical, verbose=0, allow_writing_files=False)
    model.fit(make_rows(arrays["X"]), arrays["y"])
    predict = model.predict_proba if is_classification else model.predict
    np.save(output_path, predict(make_rows(arrays["test_X"])))


if __name__ == "__main__":
    main(*sys.argv[1:])
