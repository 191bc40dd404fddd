import numpy as np


def read_image_data(suffix=""):
    names = ("data_train" + suffix, "train_labels" + suffix, "data_test")
    return [np.load(f"../../Data/{name}.npy") for name in names]


def read_image_data_knn():
    return read_image_data("_knn")


if __name__ == "__main__":
    from sklearn import linear_model, model_selection, neighbors, tree

    linear = {"loss": ["hinge", "log_loss"], "alpha": [1e-6, 1e-4, 1e-2, 1, 10]}
    for model, grid, read in (
        (tree.DecisionTreeClassifier(), {"max_depth": [3, 6, 9, 12, 14]}, read_image_data),
        (neighbors.KNeighborsClassifier(), {"n_neighbors": [3, 5, 7, 9, 11]}, read_image_data_knn),
        (linear_model.SGDClassifier(), linear, read_image_data),
    ):
        search = model_selection.GridSearchCV(model, grid).fit(*read()[:2])
        print(search.best_params_, 1 - search.cv_results_["mean_test_score"])
