"""Run Python in a subprocess, in the repository's root directory."""

from __future__ import annotations

import os
import subprocess
import sys
from typing import Mapping

from benchmarks.data import ROOT

PEER_SCRIPT = "benchmarks/peers.py"


def run_python(*arguments: str, environment: Mapping[str, str] | None = None) -> str:
    """Return the standard output of `python ARGUMENTS`. `environment` extends `os.environ`."""
    return subprocess.check_output(
        [sys.executable, *arguments],
        cwd=ROOT,
        env={**os.environ, **(environment or {})},
        text=True,
        stderr=subprocess.PIPE,
    )


def measure_peak_memory(code: str) -> float:
    """Return the peak resident set size, in MB, of a new process that runs `code`. Linux only."""
    status = run_python("-c", f"{code}\nprint(open('/proc/self/status').read())")
    kibibytes = int(status.split("VmHWM:")[1].split()[0])
    return kibibytes * 1024 / 1e6
