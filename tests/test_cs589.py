"""CS589's checks, on our own files or on the submission named by SUBMISSION."""

from grading.as_unittest import make_test_case

CS589Test = make_test_case("cs589")
