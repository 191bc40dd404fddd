"""Measure run times. A job is a function without parameters."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from typing import Callable, Generic, Iterable, TypeVar

import numpy as np

from benchmarks.results import Check, Metric, Result

Output = TypeVar("Output")
PeerOutput = TypeVar("PeerOutput")

COOLDOWN_SECONDS = 0.2  # the previous job's idle threads busy-wait, and would occupy a core
ROUND_SECONDS = 0.4
EXTRA_ROUND_COUNT = 2
SLOW_PAIR_SECONDS = 4  # two jobs that take this long together are timed for one round only


@dataclass(frozen=True)
class Timing(Generic[Output]):
    seconds: float
    output: Output


def measure_time(job: Callable[[], Output], min_duration: float = 1.0) -> Timing[Output]:
    """Repeat `job` for `min_duration` seconds, and at least once.

    Returns the minimum time of a call, and the output of the last call.
    """
    time.sleep(COOLDOWN_SECONDS)
    min_seconds = math.inf
    start = time.perf_counter()
    while True:
        call_start = time.perf_counter()
        output = job()
        min_seconds = min(min_seconds, time.perf_counter() - call_start)
        if time.perf_counter() - start >= min_duration:
            return Timing(min_seconds, output)


def compare_times(
    name: str,
    own_job: Callable[[], Output],
    peer_job: Callable[[], PeerOutput] | None,
    check_outputs: Callable[[Output, PeerOutput], Check],
    target_speedup: float = 2,
) -> Result:
    """Time both jobs in alternating rounds, and check their outputs from the first round.

    `peer_job` is None for a peer that runs only with --slow. The outputs are then not checked.
    """
    if peer_job is None:
        check = Check(passed=True, note="the peer requires --slow")
        return Result(name, check, measure_time(own_job).seconds, target_speedup=target_speedup)
    own = measure_time(own_job, ROUND_SECONDS)
    peer = measure_time(peer_job, ROUND_SECONDS)
    own_seconds = own.seconds
    peer_seconds = peer.seconds
    if own_seconds + peer_seconds < SLOW_PAIR_SECONDS:
        for _ in range(EXTRA_ROUND_COUNT):
            own_seconds = min(own_seconds, measure_time(own_job, ROUND_SECONDS).seconds)
            peer_seconds = min(peer_seconds, measure_time(peer_job, ROUND_SECONDS).seconds)
    check = check_outputs(own.output, peer.output)
    return Result(name, check, own_seconds, peer_seconds, target_speedup)


def sum_times(name: str, results: Iterable[Result], target_speedup: float) -> Result:
    """Return a result with the total own time and the total peer time of `results`."""
    own_seconds = 0.0
    peer_seconds = 0.0
    for result in results:
        own_seconds += result.own_seconds or 0
        peer_seconds += result.peer_seconds or 0
    return Result(name, Check(passed=True), own_seconds, peer_seconds, target_speedup)


def summarize_speedups(
    name: str, results: Iterable[Result], minimum: float | None = None, target: float | None = None
) -> Result:
    """Return the geometric mean speedup of `results`. Below `minimum`, it is a regression."""
    speedups = [result.speedup for result in results if result.speedup is not None]
    mean = float(np.exp(np.log(speedups).mean()))
    metrics = [
        Metric("speedup", mean, format_spec=".2f", minimum=minimum, target=target),
        Metric("lowest", min(speedups), format_spec=".2f"),
        Metric("highest", max(speedups), format_spec=".2f"),
        Metric("benchmarks", len(speedups), format_spec="d"),
    ]
    return Result(f"**geometric mean**, {name}", Check(minimum is None or mean >= minimum, metrics))
