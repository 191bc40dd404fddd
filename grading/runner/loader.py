"""Importing and running a submission's files, in the process that grades it."""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, Collection, Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from grading.runner import compatibility
from grading.runner.definitions import COMPILER_FLAGS, IMPORT_TYPES, select_statements
from grading.runner.isolation import call_with_timeout, can_fork, get_timeout
from grading.runner.packages import KNOWN_PACKAGES, ImportPolicy, LazyImport
from grading.runner.parsing import parse_file, parse_source

ROOT_PACKAGE = "_submission"  # the parent in `from .utils import`
STATEMENT_TIMEOUT = 20  # seconds, for a top-level statement of an imported file


class NameUsage(NamedTuple):
    """What one file of the submission mentions."""

    imported: set[str]  # every part of the dotted names
    used: set[str]  # with its variables and attributes


def read_name_usage(directory: Path) -> list[NameUsage]:
    usages = []
    for path in directory.rglob("*.py"):
        usage = NameUsage(set(), set())
        for node in ast.walk(parse_file(path)):
            if isinstance(node, ast.alias):
                usage.imported.update(node.name.split("."))
            elif isinstance(node, ast.ImportFrom):
                usage.imported.update((node.module or "").split("."))
            elif isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
                usage.used.add(node.id if isinstance(node, ast.Name) else node.attr)
        usage.used.update(usage.imported)
        usages.append(usage)
    return usages


class Loader:
    """The importer of every module in `directory`. Their own imports go through `_import`."""

    def __init__(
        self,
        directory: Path,
        policy: ImportPolicy,
        required_names: Collection[str],
        usages: Sequence[NameUsage],
    ) -> None:
        self.directory = directory
        self.policy = policy
        self.modules: list[ModuleType] = []
        self.errors: dict[str, BaseException] = {}  # by a name that a statement failed to assign
        self._required_names = required_names
        self._usages = usages
        self._runs_whole_files = False  # or only their definitions
        self._guarded_imports: set[tuple[str, int]] = set()  # path and line, within a `try`
        self._builtins = {**vars(builtins), **compatibility.get_extra_builtins()}
        self._builtins["__import__"] = self._import
        # Looked up on each call, since `Workspace.provide_file` replaces it.
        self._builtins["open"] = lambda *args, **kwargs: open(*args, **kwargs)
        sys.meta_path.insert(0, self)
        sys.path.insert(0, str(directory))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        origin = spec.origin or "" if spec else ""
        if spec and origin.startswith(f"{self.directory}{os.sep}") and origin.endswith(".py"):
            spec.loader = self  # type: ignore[assignment]
            return spec
        return None

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__file__)
        namespace = vars(module)
        tree = self._parse(path)
        namespace["__builtins__"] = self._builtins
        self.modules.append(module)
        if self._runs_whole_files:
            exec(compile(tree, path, "exec", COMPILER_FLAGS, dont_inherit=True), namespace)
            return
        for statement in select_statements(tree, path, self._find_required_names(Path(path))):
            previous = {name: namespace.get(name) for name in statement.assigns}
            execute = functools.partial(exec, statement.code, namespace)
            try:
                call_with_timeout(execute, get_timeout(STATEMENT_TIMEOUT))
            except BaseException as error:
                self.errors.update(dict.fromkeys(statement.assigns, error))
            for name, value in previous.items():  # undo a last line like `mse = mse(X, y, w)`
                is_overwritten = callable(value) and not callable(namespace.get(name))
                if is_overwritten and name in self._required_names:
                    namespace[name] = value

    def run_as_main(self, file_name: str, arguments: Sequence[str]) -> None:
        self._runs_whole_files = True
        for module in self.modules:  # an earlier run in this process, where there is no fork
            sys.modules.pop(module.__name__, None)
        module = sys.modules["__main__"] = ModuleType("__main__")
        module.__file__ = str(self.directory / file_name)
        sys.argv[:] = [file_name, *arguments]
        self.exec_module(module)

    @contextlib.contextmanager
    def replace_functions(self, functions: Mapping[str, Callable[..., object]]) -> Iterator[None]:
        """Replace top-level functions by name. At the end, restore every global variable."""
        saved = [dict(vars(module)) for module in self.modules]
        try:
            for name, function in functions.items():
                self._replace_function(name, function)
            yield
        finally:
            for module, namespace in zip(self.modules, saved):
                vars(module).clear()
                vars(module).update(namespace)

    def _replace_function(self, name: str, function: Callable[..., object]) -> None:
        """Other modules may have imported it, also under another name."""
        originals = [vars(module).get(name) for module in self.modules]
        for module in self.modules:
            for alias, value in list(vars(module).items()):
                if callable(value) and any(value is original for original in originals):
                    setattr(module, alias, function)
            vars(module).setdefault(name, function)

    def _parse(self, path: str) -> ast.Module:
        tree = parse_source(Path(path).read_bytes(), path)
        for node in ast.walk(tree):
            if isinstance(node, ast.Try):
                imports = [child for child in node.body if isinstance(child, IMPORT_TYPES)]
                self._guarded_imports.update((path, statement.lineno) for statement in imports)
            elif isinstance(node, ast.Call):
                compatibility.allow_array_as_scalar(node)
        return tree

    def _find_required_names(self, path: Path) -> set[str]:
        """Return the names that the checks, or files that import this one, may read."""
        module_name = path.parent.name if path.stem == "__init__" else path.stem
        importers = [usage for usage in self._usages if module_name in usage.imported]
        return set(self._required_names).union(*(usage.used for usage in importers))

    def _provide_enclosing_package(self, name: str, fromlist: Sequence[str]) -> None:
        """For `from hw4.utils import`, make the submission's directory the missing package hw4."""
        package, _, module_name = name.partition(".")
        stem = module_name or (fromlist[0] if fromlist else "")
        if package in sys.modules or package in KNOWN_PACKAGES:
            return
        is_own = package == ROOT_PACKAGE or (self.directory / f"{stem}.py").is_file()
        if is_own and not importlib.util.find_spec(package):
            sys.modules[package] = ModuleType(package)
            sys.modules[package].__path__ = [str(self.directory)]

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> object:
        if level and not getattr(globals.get("__spec__"), "parent", ""):
            name = f"{ROOT_PACKAGE}.{name}".rstrip(".")
            level = 0
        package = name.partition(".")[0]
        lazy_import = LazyImport(name if fromlist else package, self.policy)
        if not level:
            self._provide_enclosing_package(name, fromlist)
            dotted_names = [f"{name}.{part}" for part in fromlist or ()] or [name]
            exposes_forbidden = not fromlist and self.policy.has_forbidden_part(name)
            if exposes_forbidden or any(map(self.policy.is_forbidden, dotted_names)):
                return lazy_import
        try:
            module = builtins.__import__(name, globals, locals, fromlist, level)
        except ImportError as error:
            caller = sys._getframe(1)
            is_guarded = (caller.f_code.co_filename, caller.f_lineno) in self._guarded_imports
            if is_guarded or level or (error.name or "").partition(".")[0] != package:
                raise
            return np if name == "autograd.numpy" and fromlist else lazy_import
        if package in ("multiprocessing", "concurrent") and can_fork():
            compatibility.force_fork_start_method()
        if name == "pandas" and hasattr(module, "DataFrame"):
            compatibility.restore_pandas_methods(module)
        return module
