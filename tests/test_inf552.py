"""INF552's checks, on our own files or on the submission named by SUBMISSION."""

import os

from grading.as_unittest import make_test_case
from tests.support import slow

INF552Test = make_test_case("inf552")
if "SUBMISSION" not in os.environ:
    INF552Test = slow(INF552Test)
