"""Questions 2 to 4: model selection by 5-fold cross-validation."""

import os

import numpy as np


def read_image_data(suffix=""):
    names = (f"data_train{suffix}", f"train_labels{suffix}", "data_test")
    return tuple(np.load(f"Data/{name}.npy") for name in names)


def read_image_data_knn():
    return read_image_data("_knn")


def save_predictions(labels):
    os.makedirs("Predictions", exist_ok=True)
    rows = np.column_stack([np.arange(len(labels)) + 1, labels])
    np.savetxt("Predictions/best.csv", rows, "%d", ",", header="id,Prediction")


def select_model(models, train_x, train_y, test_x):
    """Return the lowest cross-validation error, and that model's predictions after a refit."""
    from sklearn.model_selection import cross_val_score

    errors = [1 - cross_val_score(model, train_x, train_y, cv=5).mean() for model in models]
    for model, error in zip(models, errors):
        print(f"{model}: {error:.4f}")
    best_model = models[np.argmin(errors)]
    return min(errors), best_model.fit(train_x, train_y).predict(test_x)


def question_2(train_x, train_y, test_x):
    from sklearn.tree import DecisionTreeClassifier

    models = [DecisionTreeClassifier(max_depth=depth) for depth in (3, 6, 9, 12, 14)]
    return select_model(models, train_x, train_y, test_x)


def question_3(train_x, train_y, test_x):
    from sklearn.neighbors import KNeighborsClassifier

    models = [KNeighborsClassifier(n_neighbors=k) for k in (3, 5, 7, 9, 11)]
    return select_model(models, train_x, train_y, test_x)


def question_4(train_x, train_y, test_x):
    from sklearn.linear_model import SGDClassifier

    models = [
        SGDClassifier(loss=loss, penalty="l2", alpha=alpha)
        for loss in ("hinge", "log_loss")
        for alpha in (1e-6, 1e-4, 1e-2, 1, 10)
    ]
    return select_model(models, train_x, train_y, test_x)


if __name__ == "__main__":
    results = [
        question_2(*read_image_data()),
        question_3(*read_image_data_knn()),
        question_4(*read_image_data()),
    ]
    save_predictions(min(results, key=lambda result: result[0])[1])
