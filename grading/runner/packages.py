"""Packages that a submission imports, but that are missing here or forbidden by the assignment."""

from __future__ import annotations

import importlib
import math
from typing import Any, Collection, Iterator

import numpy as np

FRAMEWORKS = ("torch", "tensorflow", "keras", "jax", "xgboost", "lightgbm", "faiss", "theano")
DISPLAY_PACKAGES = (
    *("matplotlib", "pylab", "mpl_toolkits", "seaborn", "plotly"),
    *("IPython", "tabulate"),
)
# An ImportError from one of these may be for a name that it has removed.
KNOWN_PACKAGES = (
    *FRAMEWORKS,
    *DISPLAY_PACKAGES,
    *("numpy", "sklearn", "scipy", "pandas", "collections", "fractions"),
)


class ImportPolicy:
    """What the running check forbids, and a record of what that and the machine have prevented."""

    def __init__(self, assignment_files: Collection[str]) -> None:
        self.assignment_files = assignment_files
        self.forbidden: Collection[str] = ()
        self.forbidden_calls: set[str] = set()
        self.skipped_packages: set[str] = set()  # missing display packages that were called
        self.star_imports: set[str] = set()  # missing packages from which * was imported

    def is_forbidden(self, dotted_name: str) -> bool:
        return any(f"{dotted_name}.".startswith(f"{name}.") for name in self.forbidden)

    def has_forbidden_part(self, package: str) -> bool:
        return any(name.startswith(f"{package}.") for name in self.forbidden)


class ForbiddenResult:
    """What a forbidden call returns. It can be printed, but no correct result can depend on it.

    So a debug print that uses scikit-learn costs nothing, and a model from it fails its check.
    """

    def _return_self(self, *args: object, **kwargs: object) -> ForbiddenResult:
        return self

    __call__ = __getitem__ = __round__ = __neg__ = __abs__ = __pow__ = _return_self
    __add__ = __radd__ = __sub__ = __rsub__ = _return_self
    __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _return_self

    def __getattr__(self, name: str) -> ForbiddenResult:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator[ForbiddenResult]:
        return iter([self, self])  # as in `X, y = load_iris(return_X_y=True)`

    def __float__(self) -> float:
        return math.nan

    def __format__(self, format_spec: str) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return "<the result of a forbidden call>"


class LazyImport:
    """A package, or a name in it, that is imported only on use. An unused import costs nothing."""

    def __init__(self, dotted_name: str, policy: ImportPolicy) -> None:
        self._dotted_name = dotted_name
        self._policy = policy

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            is_own_file = f"{self._dotted_name}.py" in self._policy.assignment_files
            if not (is_own_file or self._policy.is_forbidden(self._dotted_name)):
                self._policy.star_imports.add(self._dotted_name.partition(".")[0])
            return []
        if name.startswith("__"):
            raise AttributeError(name)
        if (self._dotted_name, name) == ("autograd", "numpy"):
            return np
        return LazyImport(f"{self._dotted_name}.{name}", self._policy)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        package, *names = self._dotted_name.split(".")
        if self._policy.is_forbidden(self._dotted_name):
            self._policy.forbidden_calls.add(self._dotted_name)
            return ForbiddenResult()
        try:
            value: Any = importlib.import_module(package)
        except ImportError:
            if package == "tqdm" and args:  # a progress bar changes no result
                return range(*args) if names[-1] == "trange" else args[0]
            if package not in DISPLAY_PACKAGES:
                raise
            self._policy.skipped_packages.add(package)
            return self
        for name in names:
            if not hasattr(value, name):
                importlib.import_module(f"{value.__name__}.{name}")
            value = getattr(value, name)
        return value(*args, **kwargs)

    def __str__(self) -> str:
        """Printing a constant, such as a colour code, needs the package too."""
        importlib.import_module(self._dotted_name.partition(".")[0])
        return self._dotted_name

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (type("LazyImport", (), {"__new__": lambda *args, **kwargs: self()}),)

    # For `figure, axes = plt.subplots()` and `plt.rcParams[...] = ...`.
    def __iter__(self) -> Iterator[Any]:
        return iter([self(), self()])

    def __getitem__(self, key: object) -> Any:
        return self()

    def __setitem__(self, key: object, value: object) -> None:
        self()
