"""Starting the worker for one submission, and stopping it and all that it started."""

from __future__ import annotations

import contextlib
import itertools
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Callable, NamedTuple

from grading.assignment import ROOT, Assignment
from grading.results import NotGraded, Results
from grading.runner import disk_usage
from grading.runner.isolation import can_fork, kill_by_environment
from grading.runner.worker import Job, group_checks
from grading.runner.workspace import Workspace
from grading.submissions.working_copy import WorkingCopy
from toolkit.errors import InputError

POLL_SECONDS = 0.01
POLLS_PER_DISK_CHECK = 20
WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",  # with more, macOS's Accelerate can crash after a fork
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's n_jobs would start unobserved interpreters
    "MALLOC_ARENA_MAX": "2",  # or each thread reserves 64 MiB of the memory limit
    "MPLBACKEND": "Agg",
    "PYTHONHASHSEED": "0",
}


class Execution(NamedTuple):
    results: Results
    copy: WorkingCopy  # its directory is deleted


def check_timeout_variable() -> None:
    value = os.environ.get("GRADE_SECONDS") or "1"
    if not value.replace(".", "", 1).isdecimal() or not float(value):
        raise InputError(f"GRADE_SECONDS must be a positive number, not {value!r}")


def run_checks(
    assignment: Assignment,
    load_assignment: Callable[[], Assignment],
    path: Path,
    stop: threading.Event | None = None,
    with_measurements: bool = False,
) -> Execution:
    """Run the checks on a copy of the directory or archive at `path`, or raise NotGraded.

    The worker gets its `assignment` from `load_assignment`, which must be picklable. Setting `stop`
    ends the run early.
    """
    groups = group_checks(assignment, with_measurements)
    indices = list(range(len(groups)))
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()
        copy = WorkingCopy(path, Workspace(root).original_directory, assignment.files)
        copy.check_missing_files()
        copy.add_support_files(assignment.starter_directory)
        workspace = Workspace(root, copy.code_directory.relative_to(copy.root))
        for group_indices in [indices] if can_fork() else [[index] for index in indices]:
            job = Job(load_assignment, workspace, with_measurements, group_indices)
            _run_worker(job, stop or threading.Event())
        results = workspace.read_results()
    if len(results) < sum(map(len, groups)):
        raise NotGraded("the grader's own process ended early; is the machine out of memory?")
    return Execution(results, copy)


def _run_worker(job: Job, stop: threading.Event) -> None:
    root = job.workspace.root
    job_path = root / "job.pickle"
    job_path.write_bytes(pickle.dumps(job))
    environment = {**os.environ, **WORKER_ENVIRONMENT, "TMPDIR": str(root)}
    environment.pop("PYTHONPATH", None)
    worker = subprocess.Popen(
        [sys.executable, "-B", "-m", "grading.runner.worker", str(job_path)],
        cwd=ROOT,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        for poll_count in itertools.count(1):
            is_finished = worker.poll() is not None
            disk_usage.check_free_space(root)
            if is_finished:
                break
            if poll_count % POLLS_PER_DISK_CHECK == 0:
                disk_usage.check_directory_size(root)
            if stop.wait(POLL_SECONDS):
                raise NotGraded("the grading was interrupted")
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if can_fork():
                os.killpg(worker.pid, signal.SIGKILL)
            else:
                worker.kill()
        kill_by_environment(f"TMPDIR={root}")
        worker.wait()
