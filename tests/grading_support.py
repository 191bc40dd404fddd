"""Base classes for the grader's tests: with real gradings, and with ready-made results."""

import csv
import functools
import io
import shutil
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import grading.assignment
from grading import feedback
from grading.commands import grade_class
from grading.gradebook import shared_file
from grading.grades import Grade, grade_submission
from grading.results import Failure, NotGraded, Result, Status
from grading.rubric import read_rubric
from grading.submissions.working_copy import WorkingCopy
from tests.submissions import SOLUTION_DIRECTORY, build_submission
from tests.support import ROOT, BaseTestCase, requires_fork

STORED_DIRECTORY = ROOT / "tests" / "stored"
WAIT_TIMEOUT = 60  # seconds

# Three versions of CS360's knn.py, and the checks that each one fails.
CORRECT_KNN = (SOLUTION_DIRECTORY / "knn.py").read_text()  # 70 of 70
WRONG_VOTE_KNN = CORRECT_KNN.replace("[:k]", "[:1]")  # 40 of 70
WRONG_FORMAT_KNN = CORRECT_KNN.replace("100 * accuracy", "accuracy")  # 60 of 70
FAILED_CHECKS = {
    CORRECT_KNN: {},
    WRONG_VOTE_KNN: {"knn.py/check_votes": Failure(expected="K=2, 75.000%")},
    WRONG_FORMAT_KNN: {"output/check_format": Failure(hint="these are fractions")},
}


load_course = functools.lru_cache(maxsize=None)(grading.assignment.load_course)


def get_stored_grade(assignment, path, rubric, stop=None):
    """A fake of `grade_submission` that finds knn.py in `path`, and looks its results up."""
    with tempfile.TemporaryDirectory() as directory:
        try:
            copy = WorkingCopy(path, Path(directory, "copy"), assignment.files)
            copy.check_missing_files()
        except NotGraded as error:
            return Grade(assignment, rubric, not_graded_reason=str(error))
    results = {
        check.id: Result(Status.SKIPPED if check.checklist.is_optional else Status.PASSED)
        for check in assignment.checks
    }
    for check_id, failure in FAILED_CHECKS[copy.sources["knn.py"].decode()].items():
        results[check_id] = Result(Status.FAILED, failure)
    return Grade(assignment, rubric, results, copy.notes, copy.warnings, copy.sources)


class GradingResult(NamedTuple):
    grade: Grade
    feedback: str

    @property
    def lost_points(self):
        return round(self.grade.max_score - self.grade.score, 2)

    @property
    def failed_items(self):
        get_points = self.grade.get_points
        return {i.name for i in self.grade.rubric if get_points(i) not in (None, i.points)}

    @property
    def failed_subjects(self):
        return {check.subject for check, _ in self.grade.list_results(Status.FAILED)}

    @property
    def undecided_items(self):
        return {i.name for i in self.grade.rubric if i.checks and self.grade.get_points(i) is None}


def grade_course(course, path):
    assignment = load_course(course)
    grade = grade_submission(assignment, path, read_rubric(assignment))
    items = [
        feedback.format_item(
            item.name,
            grade.get_points(item),
            item.points,
            feedback.format_checks(grade, item.active_checks),
        )
        for item in grade.rubric
    ]
    return GradingResult(grade, "\n".join([feedback.format_opening(grade), *items]))


def grade_submissions(jobs):
    """Grade (course, path) pairs, two at a time."""
    for course, _ in jobs:
        load_course(course)  # which changes sys.path, and so must not run in two threads
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(grade_course, *zip(*jobs)))


def copy_grader(directory):
    """Copy the minimum that grade.py needs, as in the zip for Gradescope."""
    for package in ("grading", "toolkit"):
        shutil.copytree(ROOT / package, directory / package)
    shutil.copy(ROOT / "grade.py", directory)
    return directory


def wait_until(predicate):
    deadline = time.monotonic() + WAIT_TIMEOUT
    while not predicate():
        if time.monotonic() > deadline:
            raise AssertionError(f"the condition is still false after {WAIT_TIMEOUT} seconds")
        time.sleep(0.005)


def make_zip(files):
    """Return the bytes of a zip archive of `files`, which maps names to contents."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parse_rows(text, **dialect):
    """Return a gradebook's rows by student."""
    reader = csv.DictReader(text.lstrip("\ufeff").splitlines(True), **dialect)
    return {row["student"]: row for row in reader}


def format_rows(rows):
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, list(next(iter(rows.values()))))
    writer.writeheader()
    writer.writerows(rows.values())
    return buffer.getvalue()


@requires_fork
class GraderTestCase(BaseTestCase):
    def make_submission(self, *edits):
        """Return a new directory that holds the solution with `edits` applied."""
        return build_submission(Path(tempfile.mkdtemp(dir=self.directory), "submission"), edits)

    def grade_edits(self, course, *edits):
        return grade_course(course, self.make_submission(*edits))

    def write_files(self, files):
        for name, content in files.items():
            (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
            self.write_file(name, content)

    def write_zip(self, name, files):
        return Path(self.write_file(name, make_zip(files)))

    def patch(self, target, attribute, value):
        patcher = mock.patch.object(target, attribute, value)
        patcher.start()
        self.addCleanup(patcher.stop)


class StoredResultsTestCase(GraderTestCase):
    """Runs `grade.py cs360` in this process, with `get_stored_grade` in place of the checks."""

    def setUp(self):
        super().setUp()
        self.output_directory = self.directory / "grades"
        self.gradebook_path = self.output_directory / "grades.csv"
        self.patch(grade_class, "grade_submission", get_stored_grade)
        self.patch(shared_file, "SETTLE_SECONDS", 0.02)

    def run_grader(self, *arguments, status=0):
        """Return the run's stderr."""
        return self.run_script("grade.py", "cs360", *arguments, status=status).stderr

    def assert_grader_error(self, pattern, *arguments):
        self.assert_script_error(pattern, "grade.py", "cs360", *arguments)

    def read_output(self, name):
        return (self.output_directory / name).read_bytes().decode("utf-8", "surrogateescape")

    def read_rows(self, name="grades.csv", **dialect):
        return parse_rows(self.read_output(name), **dialect)

    def read_column(self, column):
        return {name: row[column] for name, row in self.read_rows().items()}

    def edit_row(self, student, **cells):
        """Set cells as a teacher would. An underscore in a keyword stands for a space."""
        rows = self.read_rows()
        rows[student].update({key.replace("_", " "): value for key, value in cells.items()})
        self.gradebook_path.write_bytes(format_rows(rows).encode())

    def enter_manual_grades(self, *students, **cells):
        """Give 25 points for the items that no check covers, which completes the total."""
        for student in students:
            self.edit_row(student, functions_and_comments=15, analysis_questions=10, **cells)
