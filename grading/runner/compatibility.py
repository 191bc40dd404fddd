"""What Python and the libraries allowed when the courses ran, and what a notebook provides."""

from __future__ import annotations

import ast
import time
from types import ModuleType
from typing import Any, Callable

import numpy as np

SCALAR_CONVERTER_NAME = "_convert_to_scalar"
# Parts of the messages with which current libraries reject what older ones accepted.
REMOVED_FEATURE_MESSAGES = (
    "only 0-dimensional arrays can be converted",
    "inhomogeneous shape",
    "was removed in the NumPy",
    "was removed from the ndarray",
    "'DataFrame' object has no attribute 'append'",
    "'delim_whitespace'",
    "Got 'log' instead",
)


class NotebookShell:
    """The result of get_ipython() in an exported notebook. Its methods do nothing."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None


def get_extra_builtins() -> dict[str, object]:
    return {
        SCALAR_CONVERTER_NAME: _convert_to_scalar,
        "get_ipython": NotebookShell,
        "display": print,
    }


def allow_array_as_scalar(call: ast.Call) -> None:
    """Rewrite a call of float(), int() or a function of math to accept an array of size 1."""
    function = call.func
    if len(call.args) != 1 or isinstance(call.args[0], ast.Starred):
        return
    if isinstance(function, ast.Attribute) and function.attr in ("exp", "log", "sqrt", "tanh"):
        needs_scalar = isinstance(function.value, ast.Name) and function.value.id == "math"
    else:
        needs_scalar = isinstance(function, ast.Name) and function.id in ("float", "int")
    if needs_scalar:
        converter = ast.copy_location(ast.Name(SCALAR_CONVERTER_NAME, ast.Load()), call)
        call.args[0] = ast.copy_location(ast.Call(converter, [call.args[0]], []), call)


def _convert_to_scalar(value: object) -> object:
    if isinstance(value, np.ndarray) and value.size != 1:
        raise TypeError(f"expected one number, but this is an array of shape {value.shape}")
    return value.item() if isinstance(value, np.ndarray) else value


def force_fork_start_method() -> None:
    """Any other start method would import the submission again, without the grader's loader."""
    import multiprocessing

    multiprocessing.set_start_method("fork", force=True)
    context = multiprocessing.get_context("fork")
    vars(multiprocessing)["get_context"] = lambda method=None: context
    vars(multiprocessing)["set_start_method"] = lambda *args, **kwargs: None


def restore_removed_names() -> None:
    names: dict[str, object] = {type_.__name__: type_ for type_ in (int, float, bool, object, str)}
    names.update(NaN=np.nan, Inf=np.inf, infty=np.inf, Infinity=np.inf, float_=np.float64)
    names.update(product=np.prod, row_stack=np.vstack, mat=np.asmatrix, round_=np.round)
    names.update(asscalar=lambda a: a.item(), asfarray=lambda a, dtype=float: np.asarray(a, dtype))
    names.update(alltrue=np.all, in1d=lambda a, b: np.isin(a, b).ravel())
    vars(np).update({name: value for name, value in names.items() if name not in vars(np)})
    vars(np).update(array=_allow_ragged(np.array), asarray=_allow_ragged(np.asarray))
    vars(time).setdefault("clock", time.perf_counter)


def restore_pandas_methods(pandas: ModuleType) -> None:
    for class_ in (pandas.DataFrame, pandas.Series):
        class_.as_matrix = lambda table: table.values


def _allow_ragged(make_array: Callable[..., Any]) -> Callable[..., Any]:
    """Before numpy 1.24, a list of matrices of different shapes became an array of objects."""

    def make_ragged_array(*args: Any, **kwargs: Any) -> Any:
        try:
            return make_array(*args, **kwargs)
        except ValueError as error:
            if "inhomogeneous" not in str(error) or len(args) != 1 or kwargs:
                raise
        objects = np.empty(len(args[0]), object)
        for index, entry in enumerate(args[0]):
            objects[index] = entry
        return objects

    return make_ragged_array
