"""grades.csv keeps a teacher's edits between runs, and its stored formats still open."""

import csv
import json
import re
import shutil

from tests.grading_support import (
    CORRECT_KNN,
    STORED_DIRECTORY,
    WRONG_FORMAT_KNN,
    WRONG_VOTE_KNN,
    StoredResultsTestCase,
)


class GradebookTestCase(StoredResultsTestCase):
    def setUp(self):
        super().setUp()
        self.write_files({"ada/knn.py": CORRECT_KNN, "ben/knn.py": WRONG_VOTE_KNN})


class GradebookTest(GradebookTestCase):
    def test_special_characters_in_names_are_escaped(self):
        self.write_files(
            {"=1+1/knn.py": WRONG_VOTE_KNN, "<i>Bo, Zoë/knn.py": WRONG_VOTE_KNN, "cy.zip": "no zip"}
        )
        self.run_grader("=1+1", "<i>Bo, Zoë", "cy.zip")
        self.run_grader("=1+1")
        self.assertEqual(
            [list(row.values())[:9] for row in self.read_rows().values()],
            [
                ["'=1+1", "graded", "40", "70", "25", "5", "10", "", ""],
                ["<i>Bo, Zoë", "graded", "40", "70", "25", "5", "10", "", ""],
                ["cy", "not graded", "", "70", "", "", "", "", ""],
            ],
        )
        self.assertIn("K=2, ", self.read_output("feedback/=1+1.txt"))
        page = self.read_output("summary.html")
        self.assertNotIn("<i>", page)
        self.assertRegex(page, r"votes, K=2 to 10</li></ul></td><td[^>]*>2</td>.*Zoë</a>.*=1\+1<")
        self.assertRegex(page, r"not graded: cy.zip is not[^\n]*>cy</a>")
        self.assertRegex(page, r"<td>knn.py</td>.*&lt;i&gt;Bo, Zoë</a>, <a [^>]*>=1\+1</a>")

    def test_manual_edits_are_kept_or_backed_up(self):
        self.run_grader("ada", "ben")
        self.enter_manual_grades("ben", classification=30)
        self.write_file("grades/feedback/ada.txt", "my own words")
        stderr = self.run_grader("ada", "ben")
        self.assertEqual([self.read_rows()["ben"][key] for key in ("score", "total")], ["65", "90"])
        self.assertIn(
            "classification: 30 of 35, by the teacher", self.read_output("feedback/ben.txt")
        )
        self.assertEqual(self.read_output("feedback/ada.txt"), "my own words")
        self.assertNotIn("old1", stderr)

        self.write_files({"ada/knn.py": WRONG_VOTE_KNN, "ben/knn.py": CORRECT_KNN})
        stderr = self.run_grader("ada", "ben")
        self.assertEqual(self.read_column("score"), {"ada": "40", "ben": "70"})
        self.assertRegex(stderr, "replaced ben's classification of 30.*grades.old1.csv")
        self.assertEqual(self.read_rows("grades.old1.csv")["ben"]["classification"], "30")
        self.assertIn("ada.old1.txt", stderr)
        self.assertEqual(self.read_output("feedback/ada.old1.txt"), "my own words")

    def test_invalid_cell_leaves_total_empty(self):
        self.run_grader("ada", "ben")
        self.enter_manual_grades("ada", adjustment="two")
        self.enter_manual_grades("ben", score=50)
        stderr = self.run_grader()
        self.assertEqual(self.read_column("total"), {"ada": "", "ben": ""})
        self.assertRegex(stderr, "(?s)'two', not a number.*score of 50 is not the 40")
        self.edit_row("ada", adjustment="", analysis_questions=130)
        self.assertIn("is 130, and not from 0 to 15", self.run_grader())

    def test_cells_cleared_by_stale_copy_are_backed_up(self):
        self.run_grader("ada")
        stale_copy = self.read_output("grades.csv")
        self.enter_manual_grades("ada", comment="Well done")
        self.run_grader()
        self.write_file("grades/grades.csv", stale_copy)
        self.assertRegex(self.run_grader(), "now empty: .*ada's comment.*grades.old1.csv")
        self.assertEqual(self.read_rows("grades.old1.csv")["ada"]["comment"], "Well done")

    def test_stale_copy_does_not_undo_regrade(self):
        self.run_grader("ben")
        stale_copy = self.read_output("grades.csv")
        self.write_files({"ben/knn.py": CORRECT_KNN})
        self.run_grader("ben", "ada")
        self.write_file("grades/grades.csv", stale_copy)
        self.enter_manual_grades("ben")
        self.run_grader()
        self.assertEqual(self.read_column("score"), {"ben": "70", "ada": "70"})
        self.assertEqual(self.read_column("total")["ben"], "95")

    def test_reordered_semicolon_cp1252_file(self):
        self.write_files({"007/knn.py": CORRECT_KNN, "Zoë/knn.py": WRONG_VOTE_KNN})
        self.run_grader("007", "Zoë")
        self.enter_manual_grades("Zoë", adjustment="0,5", comment="très bien;\nmerci")
        lines = self.read_output("grades.csv").splitlines(True)
        header, numeric_row, accented_row = ([*row[::-1], "=A1"] for row in csv.reader(lines))
        header[-1] = "notes"
        numeric_row[-2] = "7"  # a spreadsheet drops leading zeros
        with open(self.gradebook_path, "w", encoding="cp1252", newline="") as file:
            csv.writer(file, delimiter=";").writerows([header, accented_row, [], numeric_row])
        self.write_files({"Zoë/knn.py": CORRECT_KNN})
        self.run_grader("Zoë", "007")
        rows = self.read_rows(delimiter=";")
        self.assertEqual(sorted(rows), ["7", "Zo\udceb"])
        self.assertEqual(rows["7"]["notes"], "=A1")
        self.assertEqual(rows["Zo\udceb"]["total"], "95,5")
        self.assertEqual(rows["Zo\udceb"]["comment"], "tr\udce8s bien;\nmerci")

    def test_rows_are_identified_by_id(self):
        self.write_zip("d.zip", {"猫_1_5_knn.py": CORRECT_KNN, "狗_2_6_knn.py": WRONG_VOTE_KNN})
        self.run_grader("d.zip")
        self.enter_manual_grades("猫", "狗")
        text = self.read_output("grades.csv")
        self.write_file("grades/grades.csv", text.translate(str.maketrans("猫狗", "狗猫")))
        self.assert_grader_error("sorted without the others")
        self.write_file("grades/grades.csv", text.encode("cp1252", "replace"))
        roster = self.write_file("r.csv", "Student,ID,A (1)\nCat,1,EX\nDog,2,99\n")
        stderr = self.run_grader("--roster", roster)
        self.assertEqual(self.read_output("upload.csv"), "Student,ID,A (1)\nCat,1,EX\nDog,2,65\n")
        self.assertRegex(stderr, r"another grade: 狗 \(99\)\nExcused.*猫")


class StoredFormatTest(GradebookTestCase):
    def setUp(self):
        super().setUp()
        self.output_directory.mkdir()

    def test_version_1(self):
        """The gradebook and the rubric are those of commit 12072a0, with manual grades."""
        shutil.copy(STORED_DIRECTORY / "grades_1.csv", self.gradebook_path)
        original_rows = self.read_rows()
        self.run_grader("ada", "--rubric", STORED_DIRECTORY / "rubric_1.csv")
        renamed = {"late": "late (item)", "total": "total (yours)"}
        for name, expected in original_rows.items():
            with self.subTest(name):
                row = self.read_rows()[name]
                self.assertEqual({key: row[renamed.get(key, key)] for key in expected}, expected)
        self.assertEqual(self.read_column("total"), {"ada": "93.5", "ben": "52", "cy": ""})
        self.assertFalse((self.output_directory / "grades.old1.csv").exists())
        self.write_files({"ben/knn.py": CORRECT_KNN})
        self.run_grader("ben")  # the rubric is remembered
        self.assertEqual(self.read_column("total")["ben"], "87")

    def test_version_2(self):
        """The gradebook and the record are those of commit 657e921, with manual grades."""
        shutil.copy(STORED_DIRECTORY / "grades_2.csv", self.gradebook_path)
        shutil.copy(STORED_DIRECTORY / "record_2.json", self.output_directory / "record.json")
        original = self.read_output("grades.csv")
        self.run_grader()
        self.assertEqual(self.read_output("grades.csv"), original)
        self.assertRegex(self.read_output("feedback/ben.txt"), r"(?s)See me.*K=10, 59\.677%")
        self.run_grader(self.write_zip("d.zip", {"ben_2_7_knn.py": CORRECT_KNN}))
        self.assertEqual(self.read_column("total"), {"ada": "95", "ben": "93"})
        self.assertEqual(list(self.output_directory.glob("*.old*")), [])

    def test_results_directory_of_version_2(self):
        """Commit 657e921 wrote it, with a reweighted rubric. Then ada's feedback was edited."""
        self.output_directory.rmdir()
        shutil.copytree(STORED_DIRECTORY / "results_2", self.output_directory)
        record = self.read_output("record.json")
        rubric_path = json.dumps(str(self.output_directory / "rubric.csv"))
        self.write_file(
            "grades/record.json", record.replace('"/home/teacher/rubric.csv"', rubric_path)
        )
        originals = {name: self.read_output(name) for name in ("grades.csv", "feedback/ada.txt")}
        self.run_grader()
        self.assertEqual({name: self.read_output(name) for name in originals}, originals)
        self.assertRegex(self.read_output("feedback/ben.txt"), r"(?s)See me.*18 of 20.*K=10, ")
        self.run_grader("ben")  # by the stored weights, and with the teacher's 18 points
        self.assertEqual(self.read_column("total"), {"ada": "90", "ben": "65"})
        self.assertEqual(list(self.output_directory.rglob("*.old*")), [])
        self.edit_row("ada", comment="New")
        self.run_grader()
        self.assertEqual(self.read_output("feedback/ada.old1.txt"), originals["feedback/ada.txt"])


class SummaryTest(GradebookTestCase):
    def test_students_are_linked_with_the_lowest_score_first(self):
        self.write_files({"cy/knn.py": WRONG_FORMAT_KNN, "dee.zip": "no archive"})
        self.run_grader("ada", "ben", "cy", "dee.zip")
        self.enter_manual_grades("ada", "ben", "cy")
        self.run_grader()
        table = self.read_output("summary.html").split("lowest score first")[1].split("</table>")[0]
        rows = re.findall(r'href="feedback/(\w+).txt">\1</a></td><td[^>]*>(.*?)<', table)
        scores = ["not graded", "40 of 70", "60 of 70", "70 of 70"]
        self.assertEqual(rows, list(zip(["dee", "ben", "cy", "ada"], scores)))
