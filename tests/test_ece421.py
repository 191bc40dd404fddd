"""ECE421's checks, on our own files or on the submission named by SUBMISSION."""

import os

from grading.as_unittest import make_test_case
from tests.support import slow

ECE421Test = make_test_case("ece421")
if "SUBMISSION" not in os.environ:
    ECE421Test = slow(ECE421Test)
