"""The autograder. The names below are the interface for an assignment's checks.py.

checks, trial, matchers, inputs, results    that interface
assignment, rubric, sheets, courses/        an assignment directory, and the built-in ones
submissions/                                a platform's download, as a copy of each submission
runner/                                     running a submission's code in other processes
grades, feedback, autograder                results as points, as text, and for Gradescope
gradebook/                                  the directory of a class's results
commands/, self_check, as_unittest          grade.py, a starter's check.py, and unit tests
"""

from grading.checks import Checklist
from grading.inputs import GeneratedInputs
from grading.matchers import estimate_gradient, is_close, match_labels
from grading.results import CheckFailed, CheckSkipped, ManualReviewRequired, Text
from grading.runner.model_calls import ModelCall, hash_rows
from grading.runner.packages import FRAMEWORKS
from grading.runner.scripts import ScriptRun
from grading.trial import Trial

__all__ = [
    "FRAMEWORKS",
    "CheckFailed",
    "CheckSkipped",
    "Checklist",
    "GeneratedInputs",
    "ManualReviewRequired",
    "ModelCall",
    "ScriptRun",
    "Text",
    "Trial",
    "estimate_gradient",
    "hash_rows",
    "is_close",
    "match_labels",
]
