"""Moodle's submissions are matched to the right rows of its offline grading worksheet."""

import csv

from tests.grading_support import CORRECT_KNN, WRONG_VOTE_KNN, StoredResultsTestCase

HIGH = "95"
LOW = "65"
SOURCES = {HIGH: CORRECT_KNN, LOW: WRONG_VOTE_KNN}  # by the total that they earn
HEADER = "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade\n"
GERMAN_HEADER = "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung\n"
TEAMS = {11: ("Ada", "Red"), 12: ("Ben", "Blue"), 13: ("Cy", "Red"), 14: ("Dee", "Blue")}
UNCERTAIN = "No certain match on the roster, so not in the upload: "


def format_worksheet(participants, header=HEADER, label="Participant "):
    """`participants` maps ids to (name, group). Groups that are None have no column."""
    lines = []
    for id_, (name, group) in participants.items():
        group_cell = "" if group is None else f"{group},"
        lines.append(f"{label}{id_},{name},u{id_}@example.edu,Submitted,{group_cell},100\n")
    if group is None:
        header = header.replace("Group,", "").replace("Gruppe,", "")
    return header + "".join(lines)


class MoodleWorksheetTest(StoredResultsTestCase):
    def grade_download(self, **totals):
        """Each keyword is a `name_id` prefix in the download."""
        files = {
            f"{prefix}_assignsubmission_file_/knn.py": SOURCES[total]
            for prefix, total in totals.items()
        }
        self.run_grader(self.write_zip("download.zip", files))
        self.enter_manual_grades(*self.read_rows())

    def upload(self, worksheet, *options):
        """Return the uploaded grades in row order, and keep stderr in `self.notices`."""
        self.notices = self.run_grader("--roster", self.write_file("w.csv", worksheet), *options)
        header, *rows = csv.reader(self.read_output("upload.csv").splitlines(True))
        index = header.index(options[-1] if options else "Grade")
        return [row[index] for row in rows]

    def test_every_member_gets_the_team_total(self):
        self.grade_download(Red_12=HIGH, Blue_13=LOW)
        self.assertEqual(self.upload(format_worksheet(TEAMS)), [HIGH, LOW, HIGH, LOW])
        self.assertNotIn("handed in nothing", self.notices)

    def test_rows_that_the_importer_skips_or_misreads(self):
        self.grade_download(Ada_11=HIGH, Ben_12=LOW)
        for column, cells, pattern in (
            ("Maximum grade", ["90", "90"], "of 90: Ada\n.*out of 90, not 100: Ben\n"),
            ("Maximum Grade", ["20", "20"], "maximum grade of 20: Ada; Ben\n"),
            ("Scale", ['"Fail\nPass"'] * 2, "on a scale: Ada; Ben\n"),
            ("Grade can be changed", ["Yes", "No"], "locked: Ben\n"),
        ):
            with self.subTest(column):
                rows = "Participant 11,Ada,,{}\nParticipant 12,Ben,,{}\n".format(*cells)
                self.upload(f"Identifier,Full name,Grade,{column}\n{rows}")
                self.assertRegex(self.notices, pattern)

    def test_translated_maximum_grade(self):
        self.grade_download(Ada_11=HIGH)
        worksheet = format_worksheet({11: ("Ada", None)}, GERMAN_HEADER, "Teilnehmer/in")
        self.upload(worksheet.replace(",100", ',"20,00"'), "--column", "Bewertung")
        self.assertIn("maximum grade of 20: Ada\n", self.notices)

    def test_comment_is_escaped_for_every_member(self):
        self.grade_download(Red_12=HIGH)
        self.edit_row("Red", comment="k < 3")
        self.upload(
            "Identifier,Full name,Group,Grade,Feedback comments\n"
            "Participant 11,Ada,Red,,\nParticipant 12,Ben,Blue,,Kept\nParticipant 13,Cy,Red,,Old\n"
        )
        rows = csv.DictReader(self.read_output("upload.csv").splitlines())
        comments = [row["Feedback comments"] for row in rows]
        self.assertEqual(comments, ["k &lt; 3", "Kept", "k &lt; 3"])
        self.assertIn("another comment: Cy of Red\n", self.notices)

    def test_translated_teams(self):
        self.grade_download(Red_12=HIGH, Blue_13=LOW)
        for label in ("Teilnehmer/in", "参与者 "):
            with self.subTest(label):
                worksheet = format_worksheet(TEAMS, GERMAN_HEADER, label)
                grades = self.upload(worksheet, "--column", "Bewertung")
                self.assertEqual(grades, [HIGH, LOW, HIGH, LOW])

    def test_translated_individuals(self):
        self.grade_download(Ada_11=HIGH, Red_12=LOW, Teilnehmerin_13=LOW)
        participants = {11: ("Ada", None), 12: ("Ben", None), 13: ("Cy", None)}
        worksheet = format_worksheet(participants, GERMAN_HEADER, "Teilnehmer/in")
        self.assertEqual(self.upload(worksheet, "--column", "Bewertung"), [HIGH, "", LOW])

    def test_id_with_another_name(self):
        self.grade_download(Red_12=HIGH)
        self.assertEqual(self.upload(format_worksheet({12: ("Ben", None)})), [""])
        self.assertIn(UNCERTAIN + "Red (candidates: Ben)", self.notices)

    def test_names_as_file_names_spell_them(self):
        self.grade_download(**{"Zoe\u0308 OBrien_11": HIGH, "team 1_11": LOW, "Red-Cy_13": LOW})
        participants = {11: ("Zoë O'Brien", ""), 12: ("Ben", "team_1"), 13: ("Cy", "Red")}
        self.assertEqual(self.upload(format_worksheet(participants)), [HIGH, LOW, LOW])

    def test_blind_grading(self):
        self.grade_download(Participant_11=HIGH, Participant_12=LOW)
        blind = "Identifier,Status,Grade\nParticipant 12,Submitted,\nParticipant 11,Submitted,\n"
        self.assertEqual(self.upload(blind), [LOW, HIGH])
        revealed = format_worksheet({11: ("Ada", None), 12: ("Ben", None)})
        self.assertEqual(self.upload(revealed), [HIGH, LOW])
        self.grade_download(Ada_11=LOW)
        self.assertEqual(self.read_column("total"), {"Participant 11": LOW, "Participant 12": LOW})

    def test_blind_teams(self):
        self.grade_download(Red_12=HIGH, Green_13=LOW)
        worksheet = "Identifier,Status,Group,Grade\n" + "".join(
            f"Participant {id_},Submitted,{group},\n" for id_, (_, group) in TEAMS.items()
        )
        self.assertEqual(self.upload(worksheet), [HIGH, "", HIGH, ""])

    def test_team_and_person_share_an_id(self):
        self.grade_download(Red_12=HIGH, Ben_12=LOW)
        self.assertEqual(self.upload(format_worksheet(TEAMS)), [HIGH, LOW, HIGH, ""])

    def test_team_and_person_share_an_id_across_runs(self):
        self.grade_download(Red_12=HIGH)
        self.grade_download(Ben_12=LOW)
        self.grade_download(Red_12=HIGH)
        self.assertEqual(self.read_column("total"), {"Red": HIGH, "Ben": LOW})

    def test_team_and_person_share_name_and_id(self):
        self.grade_download(Ben_12=HIGH)
        worksheet = format_worksheet({11: ("Ada", "Ben"), 12: ("Ben", "Blue")})
        self.assertEqual(self.upload(worksheet), ["", ""])
        self.assertIn(UNCERTAIN + "Ben (candidates: Ada, Ben)", self.notices)

    def test_two_teams_with_one_name(self):
        self.grade_download(Red_11=HIGH, Red_13=LOW, Blue_12=LOW)
        self.assertEqual(self.upload(format_worksheet(TEAMS)), ["", LOW, "", LOW])
        self.assertIn(
            "Red (11) (candidates: Ada, Cy); Red (13) (candidates: Ada, Cy)", self.notices
        )

    def test_two_teams_with_one_name_and_one_submission(self):
        self.grade_download(Red_12=HIGH)
        worksheet = format_worksheet(TEAMS).replace("Submitted", "Submitted - Graded", 1)
        self.assertEqual(self.upload(worksheet), [HIGH, "", HIGH, ""])
        self.assertEqual(self.upload(worksheet.replace("Submitted", "No submission", 1)), [""] * 4)
        self.assertIn(UNCERTAIN + "Red (candidates: Ada, Cy)", self.notices)

    def test_member_with_an_own_submission(self):
        self.grade_download(Red_12=HIGH, Ada_11=LOW)
        self.assertEqual(self.upload(format_worksheet(TEAMS)), ["", "", HIGH, ""])
        self.assertIn(UNCERTAIN + "Ada (candidates: Ada); Red (candidates: Ada)", self.notices)

    def test_directories_named_by_team_or_person(self):
        self.write_files({"Red/knn.py": CORRECT_KNN, "u12/knn.py": WRONG_VOTE_KNN})
        self.run_grader("Red", "u12")
        self.enter_manual_grades("Red", "u12")
        self.assertEqual(self.upload(format_worksheet(TEAMS)), [HIGH, LOW, HIGH, ""])
