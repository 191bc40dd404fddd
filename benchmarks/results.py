"""The result of a benchmark. `benchmarks.report` renders it as text."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence


@dataclass(frozen=True)
class Metric:
    """A measured quantity other than the run time, such as an accuracy.

    `minimum`, `maximum` and `target` are for display; `Check.passed` holds the outcome.
    """

    name: str
    own: float
    peer: float | None = None
    format_spec: str = ".4f"
    minimum: float | None = None
    maximum: float | None = None
    target: float | None = None  # unlike a minimum, missing it is not a regression


@dataclass(frozen=True)
class Check:
    """The outcome of an acceptance rule. A failed check is a regression."""

    passed: bool
    metrics: Sequence[Metric] = ()
    note: str = ""


@dataclass(frozen=True)
class Result:
    """One row of the report. A time is None if it was not measured."""

    name: str
    check: Check = Check(passed=True)
    own_seconds: float | None = None
    peer_seconds: float | None = None
    target_speedup: float | None = None

    @property
    def speedup(self) -> float | None:
        """The peer's time divided by this project's."""
        if not self.own_seconds or not self.peer_seconds:
            return None
        return self.peer_seconds / self.own_seconds

    @property
    def is_below_target(self) -> bool:
        """Whether the speedup, rounded to two decimals, is below its target."""
        if self.speedup is None or self.target_speedup is None:
            return False
        return round(self.speedup, 2) < round(self.target_speedup, 2)
