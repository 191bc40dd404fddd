"""Declaring checks. A check is a function that takes a `Trial`."""

from __future__ import annotations

import dataclasses
import inspect
import itertools
import math
import re
from typing import Any, Callable, Sequence, TypeVar

TrialFunction = Callable[[Any], object]  # takes a `Trial`, whose module imports this one
CheckFunction = TypeVar("CheckFunction", bound=TrialFunction)

DEFAULT_TIMEOUT = 20.0  # seconds
HIDEABLE_FIELDS = ("inputs", "expected")
_checklist_counter = itertools.count()


@dataclasses.dataclass(frozen=True, eq=False)
class Check:
    """The fields from `item` to `former_descriptions` are the options of a `Checklist`."""

    checklist: Checklist
    subject: str  # the function that it tests, or a name for another part of the work
    function: TrialFunction
    item: str  # of the rubric
    weight: float = 1  # its share of the item's points
    depends_on: Sequence[str] = ()  # subjects of earlier checks, whose errors would fail it too
    timeout: float = DEFAULT_TIMEOUT  # seconds; in a script's checks, for each run
    forbidden: Sequence[str] = ()  # packages, or dotted names within one
    hidden_fields: Sequence[str] = ()  # those of a failure that Gradescope withholds
    is_constraint: bool = False  # it earns no points, but its failure halves the item's
    former_descriptions: Sequence[str] = ()  # by which stored rubrics may name it
    is_hidden: bool = False  # declared in hidden_checks.py
    is_measurement: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.weight < math.inf:
            raise ValueError(f"weight must be 0 or more, not {self.weight!r}")
        if not self.timeout > 0:
            raise ValueError(f"timeout must be positive, not {self.timeout!r}")
        for name in ("depends_on", "forbidden", "hidden_fields", "former_descriptions"):
            if isinstance(getattr(self, name), str):
                raise TypeError(f"{name} must be a list of strings")
        if not set(self.hidden_fields) <= set(HIDEABLE_FIELDS):
            raise ValueError(f"hidden_fields must be among {HIDEABLE_FIELDS}")

    @property
    def id(self) -> str:
        return f"{self.subject}/{self.function.__name__}"

    @property
    def description(self) -> str:
        first_line = (inspect.getdoc(self.function) or "").partition("\n")[0].rstrip(".")
        return first_line or self.function.__name__

    @property
    def title(self) -> str:
        return f"{self.subject}: {self.description}"

    @property
    def top_level_name(self) -> str:
        """`Tree` for the subject `Tree.fit`, and `pred` for `pred (1a)`."""
        return re.split("[. ]", self.subject)[0]

    @property
    def location(self) -> str:
        code = self.function.__code__
        return f"{code.co_filename}, line {code.co_firstlineno}"


class Checklist:
    """Checks of the submission's file `file_name`. They run in the order of their declaration.

    script:    run the file with `Trial.run_script`, rather than import it.
    optional:  skip a check unless the file has its subject, and most other subjects of this
               checklist, with the parameters that they have in starter/.
    names:     other top-level names of the file that the checks use.
    setup:     called once, before the file is imported.
    defaults:  options for every check; see `Check`.
    """

    def __init__(
        self,
        file_name: str,
        *,
        script: bool = False,
        optional: bool = False,
        names: Sequence[str] = (),
        setup: TrialFunction | None = None,
        **defaults: Any,
    ) -> None:
        if not re.fullmatch(r"[^/\\.]+\.py", file_name):
            raise ValueError(f"file_name must be like 'model.py', not {file_name!r}")
        self.file_name = file_name
        self.is_script = script
        self.is_optional = optional
        self.names = names
        self.setup = setup
        self.defaults = defaults
        self.checks: list[Check] = []
        self.creation_index = next(_checklist_counter)

    def __call__(self, *subjects: str, **options: Any) -> Callable[[CheckFunction], CheckFunction]:
        """Return a decorator that adds a function as a check of each of the `subjects`."""
        if not subjects or not all(isinstance(subject, str) for subject in subjects):
            raise TypeError('a check needs the name of its subject, as in @check("sigmoid")')

        def add_check(function: CheckFunction) -> CheckFunction:
            inspect.signature(function).bind(None)  # raises unless it takes one argument
            for subject in subjects:
                fields = {"item": subject, **self.defaults, **options}
                self.checks.append(Check(self, subject, function, **fields))
            return function

        return add_check

    def measure(self, function: CheckFunction) -> CheckFunction:
        """Add a function that returns figures by name, such as an accuracy, for check.py to print.

        It earns no points, and does not run when a class is graded.
        """
        return self(self.file_name, item="", timeout=300, is_measurement=True)(function)
