"""main.py's additions: the results page, importing another solution, and scikit-learn's warnings.

It must not import utils.py, which may be a student's.
"""

from __future__ import annotations

import contextlib
import os
import sys
import warnings
from typing import TYPE_CHECKING, Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from toolkit.input_files import check_is_file
from toolkit.web_page import format_description_list, format_element, format_page

if TYPE_CHECKING:
    from typing import Protocol

    class Model(Protocol):
        """The skeleton's interface."""

        def fit(self, X: Array, y: Array) -> object: ...

        def predict(self, X: Array) -> Array | Sequence[int]: ...


Array = np.ndarray

# The handout's names for the two implementations.
OWN_MODEL = "My Model"
PEER_MODEL = "Sklearn"

STYLE = """.spacer td { border: 0; height: .3rem }
.better { background: var(--good) } .worse { background: var(--bad) }
td[data-change]::after { content: attr(data-change); margin-left: .8em; font-weight: 600 }
td { white-space: nowrap }
@media (max-width: 40rem) {
  th { font-size: .6rem } td { font-size: .72rem } th, td { padding: .25rem .15rem }
  td[data-change]::after { display: block; margin: 0 }
}
"""


class GridResults(NamedTuple):
    """The results on one data set. The dictionaries' keys are OWN_MODEL and perhaps PEER_MODEL."""

    hyperparameters: Sequence[Mapping[str, object]]  # each combination of the grid
    accuracies: dict[str, Array]  # on the test rows, for each combination
    seconds: dict[str, float]  # for the whole grid

    def format_means(self) -> str:
        return ", ".join(
            f"{values.mean():.3f} ({name})" for name, values in self.accuracies.items()
        )


@contextlib.contextmanager
def import_from(directory: str | None, module_names: Sequence[str]) -> Iterator[None]:
    """Within this context, the modules are imported from `directory`, unless that is None."""
    if directory is None:
        yield
        return
    for name in module_names:  # without this check, our file would silently replace a missing one
        check_is_file(os.path.join(directory, f"{name}.py"))
    previous_modules = {name: sys.modules.pop(name) for name in module_names if name in sys.modules}
    sys.path.insert(0, os.path.abspath(directory))
    try:
        yield
    finally:
        sys.path.remove(os.path.abspath(directory))
        for name in module_names:
            sys.modules.pop(name, None)
        sys.modules.update(previous_modules)


@contextlib.contextmanager
def ignore_convergence_warnings() -> Iterator[None]:
    """Hide MLPClassifier's warning at max_iter. It also turns Ctrl-C into a warning: undo that."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Stochastic Optimizer")
        warnings.filterwarnings("error", "Training interrupted")
        try:
            yield
        except UserWarning:
            raise KeyboardInterrupt from None


def format_results_page(title: str, results: GridResults, n_train: int, n_test: int) -> str:
    """Return the page: a summary, and a table row for each combination and implementation."""
    own_accuracies = results.accuracies[OWN_MODEL]
    differences = own_accuracies - results.accuracies.get(PEER_MODEL, own_accuracies)
    summary = {}
    for name, accuracies in results.accuracies.items():
        summary[f"Mean accuracy, {name}"] = f"{accuracies.mean():.3f}"
        summary[f"Time, {name}"] = f"{results.seconds[name]:.3f} s"
        if name == PEER_MODEL:
            summary["Largest difference"] = f"{differences[np.abs(differences).argmax()]:+.3f}"
    description = (
        f"{len(differences)} hyperparameter combinations, {n_train} training rows and {n_test} "
        "test rows. "
    )
    if PEER_MODEL in results.accuracies:
        counts = [np.count_nonzero(np.sign(differences) == sign) for sign in (1, 0, -1)]
        summary[f"{OWN_MODEL} better / same / worse"] = " / ".join(map(str, counts))
        description += (
            f"Where the two differ, {OWN_MODEL}'s row is shaded and shows the difference."
        )
    else:
        description += "The comparison with scikit-learn was left out."
    body = [format_description_list(summary), format_element("p", description)]
    return format_page(title, [*body, _format_table(results, differences)], STYLE)


def _format_table(results: GridResults, differences: Array) -> str:
    """Return the handout's table, in which a blank row follows each combination."""
    header = ["Model", *results.hyperparameters[0], "Accuracy Score"]
    header_cells = "".join(format_element("th", name) for name in header)
    header_cells = header_cells.replace("_", "_<wbr>")  # so that a narrow screen can wrap the names
    lines = ["<table>", f"<thead><tr>{header_cells}</tr></thead>", "<tbody>"]
    for index, hyperparameters in enumerate(results.hyperparameters):
        for name, accuracies in results.accuracies.items():
            difference = differences[index] if name == OWN_MODEL else 0
            lines.append(
                _format_row([name, *hyperparameters.values()], accuracies[index], difference)
            )
        lines.append(f'<tr class="spacer">{"<td></td>" * len(header)}</tr>')
    return "\n".join([*lines, "</tbody>", "</table>"])


def _format_row(values: Sequence[object], accuracy: float, difference: float) -> str:
    cells = "".join(format_element("td", value) for value in values)
    if difference == 0:
        return f"<tr>{cells}<td>{accuracy:.3f}</td></tr>"
    css_class = "better" if difference > 0 else "worse"
    accuracy_cell = f'<td data-change="{difference:+.3f}">{accuracy:.3f}</td>'
    return f'<tr class="{css_class}">{cells}{accuracy_cell}</tr>'
