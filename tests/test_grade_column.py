"""The totals go to the assignment's column of the roster, or the run asks for --column."""

import re
import shutil

from tests.grading_support import CORRECT_KNN, STORED_DIRECTORY, StoredResultsTestCase

CANVAS_ROSTER = "Student,ID,Homework 4 (77),Homework 5 (78)\nAda,1,{},{}\nCy,3,0,\n"
CANVAS_CANDIDATES = re.escape("--column, one of Homework 4 (77), Homework 5 (78)")
HOMEWORK_4 = "Homework 4 [Total Pts: 100 Score] |664"
HOMEWORK_5 = "Homework 5 [Total Pts: 100 Score] |665"
OVERALL_GRADE = "Overall Grade [Total Pts: up to 492 Letter] |661"


class GradeColumnTestCase(StoredResultsTestCase):
    def grade_files(self, *names):
        self.run_grader(self.write_zip("download.zip", dict.fromkeys(names, CORRECT_KNN)))
        self.enter_manual_grades("ada")

    def upload(self, roster, *options):
        self.run_grader("--roster", self.write_file("roster.csv", roster), *options)
        return self.read_output("upload.csv")

    def assert_roster_error(self, pattern, roster, *options):
        upload_path = self.output_directory / "upload.csv"
        before = upload_path.exists() and upload_path.read_bytes()
        self.assert_grader_error(pattern, "--roster", self.write_file("r.csv", roster), *options)
        self.assertEqual(upload_path.exists() and upload_path.read_bytes(), before)


class CanvasColumnTest(GradeColumnTestCase):
    def setUp(self):
        super().setUp()
        self.grade_files("ada_1_5_knn.py")

    def test_empty_column_is_not_guessed(self):
        self.assert_roster_error(CANVAS_CANDIDATES, CANVAS_ROSTER.format("", ""))

    def test_all_candidates_are_listed(self):
        columns = [f"Lab {index} ({index})" for index in range(20)]
        roster = f"Student,ID,{','.join(columns)}\nAda,1\n"
        self.assert_roster_error(re.escape(", ".join(columns)), roster)

    def test_requested_column_is_remembered(self):
        for options in (["--column", "homework 4"], []):
            with self.subTest(options=options):
                upload = self.upload(CANVAS_ROSTER.format("", ""), *options)
                self.assertEqual(upload, CANVAS_ROSTER.format(95, ""))

    def test_only_assignment_is_remembered(self):
        self.upload("Student,ID,Homework 4 (77)\nAda,1,\n")
        self.assertEqual(self.upload(CANVAS_ROSTER.format("", "")), CANVAS_ROSTER.format(95, ""))

    def test_remembered_column_is_missing(self):
        self.upload("Student,ID,Homework 4 (77)\nAda,1,\n")
        self.assert_roster_error("no column 'Homework 4", "Student,ID,Homework 5 (78)\nAda,1,\n")

    def test_new_column(self):
        roster = "Student,ID,Lab (redo) (7)\nAda,1,\n"
        upload = self.upload(roster, "--column", "Lab")
        self.assertEqual(upload, "Student,ID,Lab (redo) (7),Lab\nAda,1,,95\n")
        upload = self.upload("Student,ID,Lab (redo) (7),Lab (8)\nAda,1,,\n")
        self.assertEqual(upload, "Student,ID,Lab (redo) (7),Lab (8)\nAda,1,,95\n")

    def test_duplicate_titles(self):
        roster = "Student,ID,Lab (7),Lab (8)\nAda,1,,\n"
        self.assert_roster_error("2 columns are named 'Lab'", roster, "--column", "Lab")
        self.assertIn("Ada,1,,95", self.upload(roster, "--column", "Lab (8)"))

    def test_read_only_column(self):
        roster = "Student,ID,Labs (40)\nPoints Possible,,(read only)\nAda,1,\n"
        self.assert_roster_error("pass --column", roster)
        self.assert_roster_error("computes 'Labs", roster, "--column", "Labs")

    def test_column_stored_by_version_4(self):
        """The stored run guessed Homework 5."""
        shutil.copy(STORED_DIRECTORY / "grades_2.csv", self.gradebook_path)
        shutil.copy(STORED_DIRECTORY / "record_2.json", self.output_directory / "record.json")
        roster = CANVAS_ROSTER.format("", "")
        self.assert_roster_error(f"earlier run used 'Homework 5.*{CANVAS_CANDIDATES}", roster)
        self.assert_roster_error("earlier run used", "Student,ID,Homework 4 (77)\nAda,1,\n")
        self.assertIn("Ada,1,95", self.upload("Student,ID,Homework 5 (78)\nAda,1,\n"))
        self.assertEqual(
            self.upload(roster, "--column", "Homework 4"), CANVAS_ROSTER.format(95, "")
        )


class BlackboardColumnTest(GradeColumnTestCase):
    def grade_assignments(self, *assignments):
        self.grade_files(*(f"{name}_attempt_2024-12-01-23-10-00_knn.py" for name in assignments))

    def test_column_named_like_the_download(self):
        self.grade_assignments("Homework 4_ada")
        redo_column = "Homework 4 (redo) [Total Pts: 100 Score] |666"
        roster = f"Username,{OVERALL_GRADE},{redo_column},{HOMEWORK_4},{HOMEWORK_5}\nada,A,,{{}},\n"
        self.assertEqual(self.upload(roster.format(0)), roster.format(95))

    def test_computed_column_is_no_candidate(self):
        self.write_files({"ada/knn.py": CORRECT_KNN})
        self.run_grader("ada")
        self.enter_manual_grades("ada")
        only_computed = f"Username,{OVERALL_GRADE}\nada,A\n"
        self.assert_roster_error("pass --column", only_computed)
        self.assert_roster_error("computes", only_computed, "--column", "Overall Grade")
        roster = f"Username,{OVERALL_GRADE},{HOMEWORK_4}\nada,A,{{}}\n"
        self.assertEqual(self.upload(roster.format(0)), roster.format(95))

    def test_only_candidate_contradicts_the_download(self):
        self.grade_assignments("Homework 4_ada")
        pattern = f"'Homework 4': pass --column, one of {re.escape(HOMEWORK_5)}"
        self.assert_roster_error(pattern, f"Username,{HOMEWORK_5}\nada,\n")
        self.assertIn(
            "ada,95", self.upload(f"Username,{HOMEWORK_5}\nada,\n", "--column", HOMEWORK_5)
        )
        self.assertIn("ada,95", self.upload(f"Username,{HOMEWORK_5}\nada,\n"))

    def test_output_directory_reused_for_another_assignment(self):
        roster = f"Username,{HOMEWORK_4},{HOMEWORK_5}\nada,,\n"
        self.grade_assignments("Homework 4_ada")
        self.upload(roster)
        self.grade_assignments("Homework 5_ada")
        self.assert_roster_error("earlier run used 'Homework 4", roster)


class MoodleColumnTest(GradeColumnTestCase):
    def test_translated_worksheet_needs_an_existing_column(self):
        self.grade_files("ada_1_assignsubmission_file_/knn.py")
        roster = "ID,Name,Status,Bewertung\nTeilnehmer/in1,Ada,,\n"
        self.assert_roster_error("--column, one of .*Bewertung", roster)
        self.assert_roster_error("no column 'Grade'", roster, "--column", "Grade")
