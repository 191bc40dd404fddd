"""An assignment directory: finding it, and loading its checks. See docs/grading.md."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Callable, Iterator, Mapping, Sequence

from grading.checks import Check, Checklist
from grading.runner.signatures import read_signatures
from toolkit.errors import InputError
from toolkit.terminal import format_list

ROOT = Path(__file__).resolve().parent.parent
COURSES_DIRECTORY = ROOT / "grading" / "courses"
CHECKS_FILE = "checks.py"
HIDDEN_CHECKS_FILE = "hidden_checks.py"


@dataclasses.dataclass
class Assignment:
    directory: Path
    checks: Sequence[Check]  # in the order in which they run
    measurements: Sequence[Check] = ()
    # By subject. A check that depends on a failed subject is retried with its reference.
    references: Mapping[str, Callable[..., object]] = dataclasses.field(default_factory=dict)
    manual_review_note: str = ""  # what the checks cannot tell
    visible_modules: Sequence[Path] = ()  # checks.py, and what it imports from the directory
    all_modules: Sequence[Path] = ()  # with those of hidden_checks.py

    def __post_init__(self) -> None:
        # By file name: the top-level names that its checks are about.
        self.files: dict[str, list[str]] = {}
        self.required_names: set[str] = set()
        for check in [*self.checks, *self.measurements]:
            names = self.files.setdefault(check.checklist.file_name, [])
            names += [] if check.is_measurement else [check.top_level_name]
            self.required_names.update(names, check.checklist.names)
        self.starter_signatures = {
            name: read_signatures(self.starter_directory / name) for name in self.files
        }
        self.required_names.update(*self.starter_signatures.values())

    @property
    def name(self) -> str:
        return self.directory.name

    @property
    def title(self) -> str:
        return self.name.upper() if self.is_built_in else self.name

    @property
    def starter_directory(self) -> Path:
        return self.directory / "starter"

    @property
    def solution_directory(self) -> Path:
        return self.directory / "solution"

    @property
    def is_built_in(self) -> bool:
        return self.directory.parent == COURSES_DIRECTORY

    @property
    def is_verified(self) -> bool:
        """Whether a solution is known to pass the checks. grade.py tests that before it grades."""
        return self.is_built_in or self.solution_directory.is_dir()

    def find_check(self, name: str) -> Check | None:
        """Look a check up by its id, its title, or a title that it had before."""
        for check in self.checks:
            former_titles = [f"{check.subject}: {text}" for text in check.former_descriptions]
            if name in (check.id, check.title, *former_titles):
                return check
        return None


def list_courses() -> list[str]:
    return sorted(path.parent.name for path in COURSES_DIRECTORY.glob(f"*/{CHECKS_FILE}"))


def find_assignment(name_or_path: str) -> Assignment:
    """Load the directory at that path if it has checks, and otherwise the built-in course."""
    path = Path(name_or_path).expanduser()
    if (path / CHECKS_FILE).is_file():
        return load_assignment(path.resolve())
    for name in list_courses():
        if name.casefold() == name_or_path.casefold():
            return load_course(name)
    courses = ", ".join(list_courses())
    raise InputError(
        f"{name_or_path} is neither a directory with {CHECKS_FILE} nor one of {courses}"
    )


def load_course(name: str) -> Assignment:
    return load_assignment(COURSES_DIRECTORY / name)


def load_assignment(directory: Path) -> Assignment:
    """Import the checks. An error in them is an InputError that names its file and line."""
    with _import_from(directory):
        module = _import_checks(directory / CHECKS_FILE)
        checks = _collect_checks(module)
        visible_modules = _list_imported_files(directory)
        references = dict(getattr(module, "REFERENCES", {}))
        if (directory / HIDDEN_CHECKS_FILE).is_file():
            hidden_module = _import_checks(directory / HIDDEN_CHECKS_FILE)
            references.update(getattr(hidden_module, "REFERENCES", {}))
            added = [c for c in _collect_checks(module, hidden_module) if c not in checks]
            checks += [dataclasses.replace(check, is_hidden=True) for check in added]
        all_modules = _list_imported_files(directory)
    _validate_checks(checks, directory)
    return Assignment(
        directory,
        [check for check in checks if not check.is_measurement],
        [check for check in checks if check.is_measurement],
        references,
        getattr(module, "MANUAL_REVIEW", ""),
        visible_modules,
        all_modules,
    )


def _list_import_roots(directory: Path) -> list[Path]:
    """A solution that hidden checks import may itself import a helper module of the starter."""
    return [directory, directory / "solution", directory / "starter"]


@contextlib.contextmanager
def _import_from(directory: Path) -> Iterator[None]:
    """Make the directory's modules importable, then unregister them, to free their names."""
    roots = _list_import_roots(directory)
    names = {path.stem for root in roots for path in root.glob("*.py")}
    shadowed = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    original_path = list(sys.path)
    sys.path[:0] = map(str, roots)
    importlib.invalidate_caches()
    try:
        yield
    finally:
        for name in _find_own_modules(directory):
            del sys.modules[name]
        sys.modules.update(shadowed)
        sys.path[:] = original_path


def _find_own_modules(directory: Path) -> dict[str, ModuleType]:
    """Return the modules that were found through one of the import roots."""
    roots = [str(root) for root in _list_import_roots(directory)]
    modules = {}
    for name, module in list(sys.modules.items()):
        attributes = getattr(module, "__dict__", {})
        paths = [attributes.get("__file__"), *(attributes.get("__path__") or ())]
        prefixes = tuple(root + os.sep + name.partition(".")[0] for root in roots)
        if any(str(path).startswith(prefixes) for path in paths):
            modules[name] = module
    return modules


def _list_imported_files(directory: Path) -> list[Path]:
    return [Path(m.__file__) for m in _find_own_modules(directory).values() if m.__file__]


def _import_checks(path: Path) -> ModuleType:
    try:
        return importlib.import_module(path.stem)
    except (Exception, SystemExit) as error:
        raise InputError(describe_check_error(error, path.parent)) from None


def describe_check_error(error: BaseException, directory: Path) -> str:
    """Return the exception, after the innermost line of the assignment that led to it."""
    frames = traceback.extract_stack() + traceback.extract_tb(error.__traceback__)
    locations = [(frame.filename, frame.lineno) for frame in frames]
    message = str(error)
    if isinstance(error, SyntaxError):
        locations.append((error.filename or "", error.lineno))
        message = error.msg
    own = [location for location in locations if directory in Path(location[0]).parents]
    file_name, line_number = (own or locations)[-1]
    return f"{file_name}, line {line_number}: {type(error).__name__}: {message}"


def _collect_checks(*modules: ModuleType) -> list[Check]:
    values = [value for module in modules for value in vars(module).values()]
    checklists = {value for value in values if isinstance(value, Checklist)}
    in_order = sorted(checklists, key=lambda checklist: checklist.creation_index)
    return [check for checklist in in_order for check in checklist.checks]


def _validate_checks(checks: Sequence[Check], directory: Path) -> None:
    if all(check.is_measurement for check in checks):
        raise InputError(f"{directory / CHECKS_FILE} declares no check")
    subjects = {check.subject for check in checks}
    ids = set()
    for check in checks:
        if check.id in ids:
            raise InputError(f"{check.location}: {check.id} is declared twice: rename one function")
        ids.add(check.id)
        unknown_subjects = set(check.depends_on) - subjects
        if unknown_subjects:
            subject = min(unknown_subjects)
            raise InputError(
                f"{check.location}: depends_on has {subject!r}, but the subjects are "
                f"{format_list(sorted(subjects))}"
            )
