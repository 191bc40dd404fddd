"""Recording which models a submission fits, and on which rows.

A model is any object with scikit-learn's interface, also one of the submission's own classes.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
import tempfile
import threading
import zlib
from types import FrameType
from typing import Any, Callable, Iterator, NamedTuple

import numpy as np

from grading.runner.workspace import iter_pickles


class ModelCall(NamedTuple):
    method: str  # "fit" or "predict"
    model_id: tuple[int, int]  # the ids of the process and of the object
    class_name: str
    package: str
    parameters: dict[str, Any]  # the model's public attributes that are numbers, text or None
    rows: tuple[int, ...]  # `hash_rows` of the first argument
    predictions: list[Any]  # empty for `fit`


def hash_rows(X: Any) -> tuple[int, ...]:
    return tuple(zlib.crc32(row.tobytes()) for row in np.asarray(X, np.float32))


@contextlib.contextmanager
def record_model_calls() -> Iterator[list[ModelCall]]:
    """Yield a list that is filled on exit. The calls go through a file, since a pool may fork."""
    calls: list[ModelCall] = []
    with tempfile.TemporaryFile("a+b") as file:

        def trace_call(frame: FrameType, event: str, argument: object) -> Callable[..., Any] | None:
            if frame.f_code.co_name not in ("fit", "predict") or frame.f_code.co_argcount < 2:
                return None
            model, X = (frame.f_locals[name] for name in frame.f_code.co_varnames[:2])

            def trace_return(frame: FrameType, event: str, result: object) -> None:
                if event == "return":
                    with contextlib.suppress(Exception):  # X is no table of numbers
                        call = _describe_call(frame.f_code.co_name, model, X, result)
                        os.write(file.fileno(), pickle.dumps(call))

            frame.f_trace_lines = False
            return trace_return

        sys.settrace(trace_call)
        threading.settrace(trace_call)
        try:
            yield calls
        finally:
            sys.settrace(None)
            threading.settrace(None)
            calls += iter_pickles(file)


def _describe_call(method: str, model: object, X: object, result: Any) -> ModelCall:
    parameters = {
        name: value
        for name, value in vars(model).items()
        if (value is None or np.isscalar(value)) and name == name.strip("_")
    }
    return ModelCall(
        method,
        (os.getpid(), id(model)),
        type(model).__name__,
        type(model).__module__.partition(".")[0],
        parameters,
        hash_rows(X),
        np.asarray(result, float).ravel().tolist() if method == "predict" else [],
    )
