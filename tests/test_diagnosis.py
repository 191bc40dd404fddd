"""With the starter's functions, the feedback names the function that is wrong, and the cause."""

import re
import shutil
import tempfile
from pathlib import Path

from tests.diagnosed_mistakes import DIAGNOSED_MISTAKES, DIAGNOSED_MISTAKES_WITH_SKLEARN
from tests.grading_support import GraderTestCase, grade_submissions, load_course
from tests.student_variants import MISTAKES, REWRITES
from tests.support import requires_package, slow


class SolutionVariantTestCase(GraderTestCase):
    def make_variant(self, course, edits):
        """Return a copy of the course's solution/, with each (file name, old, new) applied."""
        directory = Path(tempfile.mkdtemp(dir=self.directory), "submission")
        shutil.copytree(load_course(course).solution_directory, directory)
        for file_name, old, new in edits:
            text = (directory / file_name).read_text()
            self.assertEqual(text.count(old), 1, old)
            (directory / file_name).write_text(text.replace(old, new))
        return directory


class DiagnosisTest(SolutionVariantTestCase):
    def assert_diagnosed(self, cases_by_file):
        cases = [(*key, *case) for key, cases in cases_by_file.items() for case in cases]
        jobs = [
            (course, self.make_variant(course, [(file_name, *edit) for edit in edits]))
            for course, file_name, _, _, *edits in cases
        ]
        for (course, _, subject, pattern, *edits), result in zip(cases, grade_submissions(jobs)):
            with self.subTest(course, edits=edits):
                self.assertGreater(result.lost_points, 0, result.feedback)
                self.assertRegex(result.feedback, rf"(?s)FAILED {re.escape(subject)}: .*{pattern}")
                # Outcomes may fail too, and the three questions share a helper function.
                functions = load_course(course).starter_signatures.values()
                blamed = {
                    name
                    for name in result.failed_subjects
                    if any(re.split("[. ]", name)[0] in signatures for signatures in functions)
                    and name not in ("question_3", "question_4")
                }
                self.assertLessEqual(blamed, {subject}, result.feedback)

    def test_sample(self):
        key = "cs360", "knn.py"
        self.assert_diagnosed({key: DIAGNOSED_MISTAKES[key][1:2]})

    @slow
    def test_all(self):
        self.assert_diagnosed(DIAGNOSED_MISTAKES)

    @slow
    @requires_package("sklearn")
    def test_all_with_sklearn(self):
        self.assert_diagnosed(DIAGNOSED_MISTAKES_WITH_SKLEARN)


@slow
class BlindVariantTest(SolutionVariantTestCase):
    # These depart from a starter's docstring, but the handouts allow them, so they lose nothing.
    ALLOWED = (
        "loss averaged over all entries, not over rows",
        "loss recorded at iterations 19, 39, ...",
        "rounded mean label instead of the mode",
        "no update for a zero score with label -1",
    )

    def grade_variants(self, variants):
        """`variants` maps (course, name) to edits. Yield each key with its result."""
        jobs = [(key[0], self.make_variant(key[0], edits)) for key, edits in variants.items()]
        return zip(variants, grade_submissions(jobs))

    @requires_package("sklearn")
    def test_mistakes_cost_points_in_their_function(self):
        cases = {(c, name): case for c in MISTAKES for name, case in MISTAKES[c].items()}
        for key, result in self.grade_variants({key: case[1:] for key, case in cases.items()}):
            with self.subTest(key):
                blamed = {re.sub("^dLd.", "partial_derivatives", s) for s in result.failed_subjects}
                is_blamed = cases[key][0] in {subject.split()[0] for subject in blamed}
                self.assertEqual(is_blamed, key[1] not in self.ALLOWED, result.feedback)
                self.assertEqual(result.lost_points > 0, is_blamed, result.feedback)

    @requires_package("sklearn")
    @requires_package("autograd")
    def test_rewrites_lose_nothing(self):
        cases = {(c, name): edits for c in REWRITES for name, edits in REWRITES[c].items()}
        for key, result in self.grade_variants(cases):
            with self.subTest(key):
                self.assertEqual(result.lost_points, 0, result.feedback)
                self.assertLessEqual(result.undecided_items, {"best.csv"}, result.feedback)
