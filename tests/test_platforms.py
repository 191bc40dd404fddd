"""Each learning platform's download, from the first grading through a regrade to the upload."""

import json
import re
import zipfile
from pathlib import Path

from grading.submissions import platforms
from grading.submissions.download_names import parse_name
from grading.submissions.platforms import Submission
from grading.submissions.students import KnownStudent, name_submissions
from tests.grading_support import CORRECT_KNN, WRONG_VOTE_KNN, StoredResultsTestCase, make_zip
from tests.support import BaseTestCase


def make_blackboard_attempt(user, day, file_name, content):
    stem = f"Lab_4_{user}_attempt_2024-12-{day}-23-10-00"
    return {f"{stem}.txt": f"Name: Some One ({user})\n", f"{stem}_{file_name}": content}


class PlatformWorkflowTest(StoredResultsTestCase):
    def assert_workflow(self, download, resubmission, roster, students, *options):
        """The second student resubmits, the third cannot be graded, and a fourth is absent.

        In `roster`, <1> and <2> are placeholders for the empty cells that must get the totals,
        and <3> for the comment.
        """
        self.write_zip("download.zip", download)
        self.write_files({f"resubmission/{name}": text for name, text in resubmission.items()})
        self.write_file("roster.csv", re.sub("<[123]>", "", roster))
        stderr = self.run_grader("download.zip")
        self.assertEqual(self.read_column("score"), dict(zip(students, ["70", "40", ""])))
        self.assertIn("found no knn.py, but other files", stderr)
        self.enter_manual_grades(students[0], adjustment=-2.5)
        self.enter_manual_grades(students[1], comment="See me")
        self.run_grader("resubmission")
        stderr = self.run_grader("--roster", "roster.csv", *options)
        self.assertEqual(self.read_column("total"), dict(zip(students, ["92.5", "95", ""])))
        feedback = self.read_output(f"feedback/{students[1]}.txt")
        self.assertIn("Total: 95 of 100\nComment: See me\n", feedback)
        self.assertRegex(stderr, r"without a submission: [^\n]*Dee[^\n]*\n")
        expected = roster.replace("<1>", "92.5").replace("<2>", "95").replace("<3>", "See me")
        self.assertEqual(self.read_output("upload.csv"), expected)

    def assert_feedback_zip(self, students_by_member):
        with zipfile.ZipFile(self.output_directory / "feedback.zip") as archive:
            actual = {name: archive.read(name).decode() for name in archive.namelist()}
        items = students_by_member.items()
        self.assertEqual(
            actual, {key: self.read_output(f"feedback/{name}.txt") for key, name in items}
        )

    def test_canvas(self):
        download = {
            "aada_11_901_lab.zip": make_zip({"lab/knn.py": CORRECT_KNN}),
            "bben_LATE_12_902_knn.py": WRONG_VOTE_KNN,
            "ccy_13_903_knn.ipynb": "{}",
        }
        resubmission = {
            "bben_LATE_12_902_knn.py": WRONG_VOTE_KNN,
            "bben_LATE_12_999_knn-1.py": CORRECT_KNN,
        }
        roster = (
            "Student,ID,SIS User ID,SIS Login ID,Section,Homework 3 (76),Homework 4 (77)\n"
            "    Points Possible,,,,,10.00,100.00\n"
            '"A, Ada",11,007,a,S,9,<1>\n"B, Ben",12,8,b,S,EX,<2>\n"C, Cy",13,9,c,S,,\n'
            '"D, Dee",14,11,d,S,1,\n'
        )
        students = ["aada", "bben", "ccy"]
        self.assert_workflow(download, resubmission, roster, students, "--column", "Homework 4")
        self.assertEqual(list(self.read_column("late").values()), ["", "yes", ""])
        self.assertEqual(list(self.read_column("id").values()), ["11", "12", "13"])
        prefixes = ["aada_11_901", "bben_LATE_12_999", "ccy_13_903"]
        self.assert_feedback_zip({f"{p}_feedback.txt": name for p, name in zip(prefixes, students)})

    def test_canvas_teams_and_a_roster_from_a_spreadsheet(self):
        download = {
            "3musketeers_11_901_knn.py": CORRECT_KNN,
            "team_1_12_902_knn.py": WRONG_VOTE_KNN,
            "team_2_LATE_13_903_knn.ipynb": "{}",
        }
        roster = "lastname,firstname,id,Lab (7)\nA,Ada,11.0,<1>\nB,Ben,12.0,<2>\nD,Dee,1.0,\n"
        students = ["3musketeers", "team_1", "team_2"]
        self.assert_workflow(download, {"team_1_12_999_knn.py": CORRECT_KNN}, roster, students)

    def test_canvas_anonymous_grading(self):
        names = ["anon_aB3xY_901_knn.py", "LATE_anon_12345_902_knn.py"]
        self.run_grader(self.write_zip("d.zip", dict.fromkeys(names, CORRECT_KNN)))
        self.assertEqual(self.read_column("late"), {"anon_12345": "yes", "anon_aB3xY": ""})
        self.enter_manual_grades(*self.read_rows())
        roster = "Student,ID,Lab (7)\nAda,12345,\n"
        self.assertIn("Not found", self.run_grader("--roster", self.write_file("r.csv", roster)))
        self.assertEqual(self.read_output("upload.csv"), roster)

    def test_brightspace(self):
        prefixes = [
            "11-50 - Ada A - Oct 10, 2025 122 PM",
            "12-50 - Ben B-C - Oct 11, 2025 900 AM",
            "13-50 - Cy C - Oct 9, 2025 1022 AM",
        ]
        download = {
            "index.html": "",
            f"{prefixes[0]}/knn.py": CORRECT_KNN,
            "11-50 - Ada A - Oct 10, 2025 1222 PM/knn.py": WRONG_VOTE_KNN,
            "12-50 - Ben B-C - Oct 9, 2025 1022 AM/knn.py": WRONG_VOTE_KNN,
            f"{prefixes[2]}/knn.ipynb": "{}",
        }
        roster = (
            "OrgDefinedId,Username,Last Name,First Name,"
            "Lab 4 Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n"
            "#12,#a,A,Ada,<1>,#\n#11,#b,B-C,Ben,<2>,#\n#13,#d,D,Dee,,#\n"
        )
        students = ["Ada A", "Ben B-C", "Cy C"]
        resubmission = {f"{prefixes[1]}/knn.py": CORRECT_KNN}
        self.assert_workflow(download, resubmission, roster, students, "--column", "Lab 4")
        self.assert_feedback_zip({f"{p}/feedback.txt": name for p, name in zip(prefixes, students)})

    def test_moodle(self):
        download = {
            "Zoë A_11_assignsubmission_file_/knn.py": CORRECT_KNN,
            "Zoë A_12_assignsubmission_file_knn.py": WRONG_VOTE_KNN,
            "Participant_13_assignsubmission_onlinetext/onlinetext.html": "see my mail",
        }
        resubmission = {"Zoë A_12_assignsubmission_file/knn.py": CORRECT_KNN}
        roster = (
            "\ufeffIdentifier,Full name,Status,Grade,Maximum Grade,Feedback comments\r\n"
            "Participant 11,Zoë A,Submitted,<1>,100.00,\r\n"
            "Participant 12,Zoë A,Submitted,<2>,100.00,<3>\r\n"
            "Participant 13,,Submitted,,100.00,\r\n"
            "Participant 14,Dee,Submitted,,100.00,\r\n"
        )
        students = ["Zoë A (11)", "Zoë A (12)", "Participant 13"]
        self.assert_workflow(download, resubmission, roster, students)
        prefixes = ["Zoë A_11", "Zoë A_12", "Participant_13"]
        members = [f"{prefix}_assignsubmission_file_feedback.txt" for prefix in prefixes]
        self.assert_feedback_zip(dict(zip(members, students)))

    def test_blackboard(self):
        download = {
            **make_blackboard_attempt("a_a", "01", "knn.py", WRONG_VOTE_KNN),
            **make_blackboard_attempt("a_a", "02", "KNN.py", CORRECT_KNN),
            **make_blackboard_attempt("ben", "01", "knn.py", WRONG_VOTE_KNN),
            **make_blackboard_attempt("cy", "01", "a.pdf", ""),
        }
        resubmission = make_blackboard_attempt("ben", "03", "knn.py", CORRECT_KNN)
        roster = (
            "Last Name,First Name,Username,Total [Total Pts: 200] |1,"
            "Lab_4 [Total Pts: 100] |664617,Lab_5 [Total Pts: 100] |664618\n"
            "A,Ada,a_a,,<1>,\nB,Ben,ben,,<2>,\nC,Cy,cy,,,\nD,Dee,d,,,\n"
        )
        self.assert_workflow(download, resubmission, roster, ["a_a", "ben", "cy"])

    def test_github_classroom(self):
        download = {
            "c/lab-4-ada/knn.py": CORRECT_KNN,
            "c/lab-4-b-n/knn.py": WRONG_VOTE_KNN,
            "c/lab-4-cy/README": "",
        }
        resubmission = {"lab-4-ada/knn.py": CORRECT_KNN, "lab-4-b-n/knn.py": CORRECT_KNN}
        roster = "identifier,github_username,name,Lab\n1,ada,,<1>\n2,b-n,,<2>\n3,cy,,\n4,d,Dee,\n"
        self.assert_workflow(
            download, resubmission, roster, ["ada", "b-n", "cy"], "--column", "lab"
        )


class DownloadTest(StoredResultsTestCase):
    def test_single_submission_is_not_split(self):
        self.write_files({"ada/knn.py": "", "ada/run_1_2_a.csv": "", "ada/run_1_3_a.csv": ""})
        self.write_files({"ben/hw-1/utils.py": "", "ben/hw-2/knn.py": ""})
        for name in ("ada", "ben"):
            with self.subTest(name):
                paths = [self.directory / name]
                submissions = platforms.find_submissions(
                    paths, ["knn.py", "utils.py"], self.directory
                )
                self.assertEqual([submission.path.name for submission in submissions], [name])

    def test_numbers_in_a_file_name_are_not_canvas_ids(self):
        for name in ("knn_2027_01_04.py", "knn_2027_11_14.py", "2027_11_14_ada.zip"):
            self.assertIsNone(parse_name(name))
        for name in ("2_knn.py", "knn_2027_11_14.py"):
            self.assertEqual(parse_name(f"ada_11_901_{name}")[1:3], ("11", "ada"))
        self.assertEqual(parse_name("ada_345_901_10023456_knn.py").file_name, "10023456_knn.py")

    def test_directory_name_with_a_trailing_space(self):
        self.write_files({"ada /knn.py": CORRECT_KNN, "ben/knn.py": WRONG_VOTE_KNN})
        for _ in range(2):
            self.run_grader("ada ", "ben")
            self.assertEqual(self.read_column("score"), {"ada": "70", "ben": "40"})

    def test_gradescope_takes_its_path_as_one_submission(self):
        self.write_files({"s/hw-old/knn.py": CORRECT_KNN, "s/hw-new/knn.py": CORRECT_KNN})
        self.run_grader("s", "--gradescope", "results.json")
        self.assertEqual(json.loads((self.directory / "results.json").read_text())["score"], 70)

    def test_old_download_does_not_undo_regrade(self):
        self.write_zip("old.zip", {"ada_1_5_knn.py": WRONG_VOTE_KNN})
        self.write_zip(
            "new.zip", {"ada_1_5_knn-1.py": WRONG_VOTE_KNN, "ada_1_6_knn.py": CORRECT_KNN}
        )
        for arguments, score, message in (
            (["old.zip"], "40", ""),
            (["new.zip"], "70", "score was 40, and is now 70"),
            (["old.zip"], "70", "skipped, as a later"),
            (["old.zip", "--only", "ada"], "40", "and is now 40"),
        ):
            with self.subTest(arguments=arguments, score=score):
                self.assertIn(message, self.run_grader(*arguments))
                self.assertEqual(self.read_column("score"), {"ada": score})

    def test_only_option(self):
        self.write_zip("d.zip", {"ada_1_5_knn.py": CORRECT_KNN, "ben_2_6_knn.py": CORRECT_KNN})
        self.run_grader("d.zip", "--only", "2")
        self.assertEqual(list(self.read_rows()), ["ben"])
        self.assert_grader_error("no such name or id", "d.zip", "--only", "cy")


class StudentNameTest(BaseTestCase):
    def test_last_distinguishing_path_component(self):
        """Each case has the paths of consecutive runs, and the names in the last run."""
        for runs, expected in (
            (["/s/ada /s/ben.tar.gz"], "ada ben"),
            (["/ada/hw4 /ben/hw4"], "ada ben"),
            (["/a/x/hw4 /a/y/hw4 /b/x/hw4"], "a-x y b-x"),
            (["/s/ada.zip /s/ada"], "ada.zip ada"),
            (["/ben/hw4 /cy/hw4", "/ada/hw4 /ben/hw4 /cy/hw4"], "ada ben cy"),
            (["/ben/knn /cy/knn", "/cy/knn"], "cy"),
            (["/ben/knn /cy/knn", "/ada/knn"], "ada"),
            (["/ben/hw4", "/ada/hw4 /ben/hw4"], "ada hw4"),
            (["/ben/hw4", "/ada/hw4"], "ada"),
            (["/s/ada /s/ben", "/late/ada.zip"], "ada"),
        ):
            with self.subTest(runs=runs):
                known_students = {}
                for paths in runs:
                    submissions = [Submission("", Path(path), path) for path in paths.split()]
                    students = name_submissions(submissions, known_students, "cs360")
                    for name, submission in students.items():
                        known_students[name] = KnownStudent(submission.id, submission.source)
                self.assertEqual(list(students), expected.split())
