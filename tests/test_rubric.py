"""Reading a rubric, and applying its weights."""

import re

from grading.rubric import read_rubric
from tests.grading_support import (
    STORED_DIRECTORY,
    WRONG_FORMAT_KNN,
    WRONG_VOTE_KNN,
    StoredResultsTestCase,
    load_course,
)
from tests.submissions import COURSES


class RubricTest(StoredResultsTestCase):
    def test_totals_match_handouts(self):
        totals = [
            sum(item.points for item in read_rubric(load_course(course))) for course in COURSES
        ]
        self.assertEqual(totals, [100, 100, 100, 100, 110])

    def test_spreadsheet_formats(self):
        text = "item,points\r\ndistance,2.5\r\nclassification,2\r\n,\r\noutput format,0\r\n"
        for case, content in {
            "commas": text,
            "title": "Lab 1\n" + text,
            "semicolons": text.replace(",", ";").replace(".", ","),
            "tabs": text.replace(",", "\t").replace(".", ","),
        }.items():
            with self.subTest(case):
                rubric = read_rubric(
                    load_course("cs360"), self.write_file("rubric.csv", "\ufeff" + content)
                )
                self.assertEqual([item.points for item in rubric], [2.5, 2, 0])

    def test_changed_and_zero_weights(self):
        rubric = self.run_script("grade.py", "cs360", "--checks").stdout
        self.assertIn('\nknn.py/check_votes,,6,"votes, K=2 to 10"\n', rubric)
        self.write_files({"ada/knn.py": WRONG_FORMAT_KNN, "ben/knn.py": WRONG_VOTE_KNN})
        edited = rubric.replace(",,6", ",,1.5").replace("format,,1", "format,,0")
        self.run_grader("ada", "ben", "--rubric", self.write_file("rubric.csv", edited))
        self.assertEqual(self.read_column("score"), {"ada": "70", "ben": "49"})
        self.assertNotIn("FAILED", self.read_output("feedback/ada.txt"))

    def test_unknown_check(self):
        rubric = self.run_script("grade.py", "cs360", "--checks").stdout
        path = self.write_file("rubric.csv", rubric + "ties,,0")
        self.assert_value_error("no check 'ties'", read_rubric, load_course("cs360"), path)

    def test_rubrics_of_version_2_find_their_checks(self):
        """Each is the output of --checks at commit 657e921, which named checks by their titles."""
        for course in COURSES:
            with self.subTest(course):
                text = (STORED_DIRECTORY / "rubrics_2" / f"{course}.csv").read_text()
                edited, count = re.subn(r",,[\d.]+", ",,77", text)
                rubric = read_rubric(load_course(course), self.write_file("rubric.csv", edited))
                weights = [check.weight for item in rubric for check in item.checks]
                self.assertEqual(weights.count(77), count)
