"""Temporarily limiting numpy's BLAS, which runs its matrix products, to one thread."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import sys
from typing import Callable, ContextManager, Iterator

MIN_PARALLEL_MULTIPLICATIONS = 2**23
OPENBLAS_SYMBOLS = ("scipy_openblas_{}64_", "openblas_{}64_", "scipy_openblas_{}", "openblas_{}")

ThreadCountSetter = Callable[[int], int]  # sets the thread count, and returns the previous one


def limit_blas_threads(multiplication_count: int) -> ContextManager[object]:
    """Return a context in which products of this size use one thread, unless they are large.

    The BLAS splits even small products between threads, which then wait for each other. That
    gains almost nothing, and on a busy server it makes training several times slower.
    """
    is_small = multiplication_count < MIN_PARALLEL_MULTIPLICATIONS
    return single_blas_thread() if is_small else contextlib.nullcontext()


@contextlib.contextmanager
def single_blas_thread() -> Iterator[bool]:
    """Run matrix products on the calling thread. Yields False if this BLAS cannot be limited."""
    setters = _find_thread_count_setters()
    with contextlib.ExitStack() as stack:
        for set_thread_count in setters:
            stack.callback(set_thread_count, set_thread_count(1))
        yield bool(setters)


@functools.lru_cache(maxsize=None)
def _find_thread_count_setters() -> list[ThreadCountSetter]:
    with contextlib.suppress(OSError, KeyError):
        library = ctypes.CDLL(sys.modules["numpy.linalg._umath_linalg"].__file__)
        for symbol in OPENBLAS_SYMBOLS:
            getter = getattr(library, symbol.format("get_num_threads"), None)
            setter = getattr(library, symbol.format("set_num_threads"), None)
            if getter and setter:
                return [functools.partial(_swap_thread_count, getter, setter)]
        if hasattr(library, "MKL_Set_Num_Threads"):  # a thread-local count overrides the global one
            set_global_count = functools.partial(
                _swap_thread_count, library.MKL_Get_Max_Threads, library.MKL_Set_Num_Threads
            )
            return [set_global_count, library.MKL_Set_Num_Threads_Local]
    return []


def _swap_thread_count(getter: Callable[[], int], setter: Callable[[int], None], count: int) -> int:
    previous_count = getter()
    if previous_count != count:
        setter(count)
    return previous_count
