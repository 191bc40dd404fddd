"""The runner of a model's file: its accuracy and confusion matrix on the built-in data."""

from __future__ import annotations

from courses.confusion import confusion_matrix, make_confusion_table
from model_selection import make_course_split
from toolkit.blocks import print_blocks
from toolkit.command_line import ArgumentParser, entry_point
from toolkit.errors import require_module
from utils import Classifier, accuracy_score


@entry_point
def main(model: Classifier) -> None:
    parser = ArgumentParser(f"Train {model} on 70% of Iris and of Digits, and test it on the rest.")
    parser.add_seed_argument("the split")
    seed = parser.parse_args().seed
    require_module("course_data", "the built-in example")
    from courses import builtin_data  # not in a hand-in

    datasets = {name: builtin_data.load_arrays(name) for name in ("Iris", "Digits")}
    print(repr(model))
    for name, (X, y) in datasets.items():
        train, test = make_course_split(len(X), seed=seed)
        y_pred = model.fit(X[train], y[train]).predict(X[test])
        print(f"\n{name}: accuracy {accuracy_score(y[test], y_pred):.3f} on {len(test)} test rows")
        matrix = confusion_matrix(y[test], y_pred, len(model.classes_))
        print_blocks([make_confusion_table(matrix, [str(label) for label in model.classes_])])
