"""The summary finds files that differ only in comments, spacing or the names of variables."""

import re

from grading.submissions.fingerprint import compute_fingerprint
from tests.grading_support import GraderTestCase
from tests.support import BaseTestCase, slow

SOURCE = b"""import numpy as np
def scale(x, k):
    return np.sum(x * k) + len(x)
def shift(x):
    return x - 1
"""
DISGUISED = b"""# My own work
import numpy as np

def scale( values,factor ):
  'Scale them.'
  return np.sum(values*factor   # first
    ) + len(values)
def shift(z):
\treturn z - 1"""


class FingerprintTest(BaseTestCase):
    def test_comments_spacing_and_names_are_ignored(self):
        for source in (DISGUISED, b"\xef\xbb\xbf" + SOURCE.replace(b"\n", b"\r\n")):
            self.assertEqual(compute_fingerprint(source), compute_fingerprint(SOURCE))

    def test_code_is_not_ignored(self):
        for old, new in ((b"sum", b"mean"), (b"len(x)", b"len(k)"), (b"len", b"max"), (b"1", b"2")):
            with self.subTest(new):
                edited = SOURCE.replace(old, new)
                self.assertNotEqual(compute_fingerprint(edited), compute_fingerprint(SOURCE))

    def test_invalid_source_has_none(self):
        for source in (b"f(", b"x = '\xff'"):
            self.assertEqual(compute_fingerprint(source), "")


@slow
class SummaryTest(GraderTestCase):
    def test_groups(self):
        sources = {"ada": SOURCE, "ben": SOURCE, "cy": DISGUISED, "dee": b"x = 1"}
        self.write_files({f"{name}/knn.py": source for name, source in sources.items()})
        self.run_script("grade.py", "cs360", *sources)
        page = (self.directory / "grades" / "summary.html").read_text(encoding="utf-8")
        text = " ".join(re.sub("</?a.*?>", "", page.partition("Identical files")[2]).split())
        self.assertIn("<td>none</td><td>ada, ben</td>", text)
        self.assertIn("or names</td><td>ada, ben, cy</td>", text)
        self.assertNotIn("dee", text)
