"""CS360's checks, on our own files or on the submission named by SUBMISSION."""

from grading.as_unittest import unit_tests

CS360Test = unit_tests("cs360")
