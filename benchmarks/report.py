"""Render results as a Markdown table."""

from __future__ import annotations

from typing import Sequence

from benchmarks.results import Check, Metric, Result

TABLE_HEADER = (
    "| benchmark | own time | peer time | speedup | target | metrics (own, peer) |\n"
    "|---|--:|--:|--:|--:|---|"
)


def format_result(result: Result) -> str:
    cells = [
        result.name,
        _format_duration(result.own_seconds),
        _format_duration(result.peer_seconds),
        "" if result.speedup is None else f"{result.speedup:.2f}",
        _format_target(result),
        _format_check(result.check),
    ]
    return f"| {' | '.join(cells)} |"


def format_summary(results: Sequence[Result]) -> str:
    below_target_count = sum(result.is_below_target for result in results)
    regressions = "; ".join(result.name for result in results if not result.check.passed)
    return f"{below_target_count} benchmark(s) below target; regressions: {regressions or 'none'}"


def _format_duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def _format_target(result: Result) -> str:
    if result.target_speedup is None:
        return ""
    text = f"{result.target_speedup:.2g}"
    return f"{text} (missed)" if result.is_below_target else text


def _format_check(check: Check) -> str:
    parts = [_format_metric(metric) for metric in check.metrics]
    if check.note:
        parts.append(check.note)
    text = "; ".join(parts)
    return text if check.passed else f"**REGRESSION:** {text}"


def _format_metric(metric: Metric) -> str:
    text = f"{metric.name} {metric.own:{metric.format_spec}}"
    if metric.peer is not None:
        text += f", {metric.peer:{metric.format_spec}}"
    bounds = {"minimum": metric.minimum, "maximum": metric.maximum, "target": metric.target}
    for label, bound in bounds.items():
        if bound is not None:
            text += f" ({label} {bound:.4g})"
    return text
