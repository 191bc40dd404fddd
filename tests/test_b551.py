"""B551's checks, on our own files or on the submission named by SUBMISSION."""

from grading.as_unittest import make_test_case

B551Test = make_test_case("b551")
