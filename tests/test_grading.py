"""The checks give valid work full points, and charge each mistake once, with useful feedback."""

import re

from tests.grading_support import (
    FAILED_CHECKS,
    WRONG_VOTE_KNN,
    GraderTestCase,
    get_stored_grade,
    grade_course,
    grade_submissions,
)
from tests.submissions import (
    COURSES,
    GRADIENT_FILE,
    KNN_FILE,
    MISTAKES,
    MLP_FILE,
    PERCEPTRON_FILE,
    REGRESSION_FILE,
    SKELETON_EDITS,
    UNDECIDABLE,
    UTILS_FILE,
    VALID_EDITS,
    append_text,
    delete_file,
    get_max_score,
    replace_text,
)
from tests.support import requires_package, slow

WRONG_DISTANCE_EDIT = replace_text(UTILS_FILE, "np.sqrt(", "(")
WRONG_DERIVATIVE_EDIT = replace_text(MLP_FILE, "(z, True)", "(h, True)")


def read_tree(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def get_statuses(grade):
    return {name: result.status for name, result in grade.results.items()}


class ValidSubmissionTest(GraderTestCase):
    def assert_full_points_and_unmodified(self, cases):
        """Each case is (course, edits)."""
        jobs = [(course, self.make_submission(*edits)) for course, edits in cases]
        tree_before = read_tree(self.directory)
        for (course, edits), (grade, feedback) in zip(cases, grade_submissions(jobs)):
            with self.subTest(course, edits=edits):
                self.assertEqual(grade.score, get_max_score(course), feedback)
                self.assertEqual(grade.max_score, get_max_score(course), feedback)
        self.assertEqual(read_tree(self.directory), tree_before)

    def test_sample_variant(self):
        self.assert_full_points_and_unmodified([("cs589", VALID_EDITS["cs589"][0])])

    @slow
    def test_all_variants(self):
        self.assert_full_points_and_unmodified(
            [(course, edits) for course in COURSES for edits in [[], *VALID_EDITS[course]]]
        )

    @slow
    @requires_package("pandas")
    def test_removed_pandas_method(self):
        edit = replace_text(
            "knn.py", "data[(", "__import__('pandas').DataFrame(data).as_matrix()[("
        )
        grade, feedback = self.grade_edits("cs360", edit)
        self.assertEqual(grade.score, 70, feedback)

    @slow
    def test_only_needed_top_level_code_runs_once(self):
        log_path = self.directory / "log"
        write_log = f"open({str(log_path)!r}, 'a').write"
        result = self.grade_edits(
            "b551",
            append_text(MLP_FILE, f"NEEDED = {write_log}('n')\n{write_log}('u')\n"),
            replace_text(MLP_FILE, "0.3 *", "0.3 * NEEDED *"),
        )
        self.assertEqual(result.grade.score, 90)
        self.assertEqual(log_path.read_text(), "n")

    @slow
    def test_missing_package_is_not_graded(self):
        sources = [
            "import rare\nrare.go()\n",
            "from rare import *\ngo()\n",
            "import rare\nprint(rare.RED)\n",
            "from rare import SIZE\nSIZE + 1\n",
        ]
        jobs = [("cs360", self.make_submission(("knn.py", "^", source))) for source in sources]
        for source, (grade, feedback) in zip(sources, grade_submissions(jobs)):
            with self.subTest(source):
                self.assertRegex(
                    grade.not_graded_reason, "is not (installed|loaded) here", feedback
                )


class MistakeTest(GraderTestCase):
    def assert_failed_items(self, cases):
        """Each case is (course, expected items, *edits)."""
        jobs = [(course, self.make_submission(*edits)) for course, _, *edits in cases]
        for (course, items, *edits), result in zip(cases, grade_submissions(jobs)):
            with self.subTest(course, edits=edits):
                self.assertEqual(result.failed_items, items, result.feedback)
                self.assertRegex(result.feedback, r"(?s)call: .*expected: .*(actual|hint): ")

    def test_sample_mistakes(self):
        self.assert_failed_items([(course, *MISTAKES[course][0]) for course in ("b551", "cs589")])

    @slow
    def test_all_mistakes(self):
        self.assert_failed_items(
            [(course, *case) for course in COURSES for case in MISTAKES[course]]
        )

    @slow
    def test_undecidable_work_is_left_to_the_teacher(self):
        cases = [(course, *case) for course in UNDECIDABLE for case in UNDECIDABLE[course]]
        jobs = [(course, self.make_submission(*edits)) for course, _, *edits in cases]
        for (course, item, *edits), result in zip(cases, grade_submissions(jobs)):
            with self.subTest(course, edits=edits):
                self.assertIn(item, result.undecided_items, result.feedback)

    def assert_skeletons_score_zero(self, courses):
        jobs = [(course, self.make_submission(*SKELETON_EDITS[course])) for course in courses]
        for course, (grade, feedback) in zip(courses, grade_submissions(jobs)):
            with self.subTest(course):
                self.assertEqual(grade.not_graded_reason, "", feedback)
                self.assertEqual(grade.score, 0, feedback)

    def test_sample_skeleton(self):
        self.assert_skeletons_score_zero(["cs589"])

    @slow
    def test_all_skeletons(self):
        self.assert_skeletons_score_zero(COURSES)

    @slow
    def test_points_lost_per_mistake(self):
        no_intercept_edits = [
            replace_text(
                REGRESSION_FILE, "np.hstack([np.ones((len(X_train), 1)), X_train])", "X_train"
            ),
            replace_text(REGRESSION_FILE, "np.append(1, x)", "x"),
        ]
        cases = [
            ("ece421", 5, replace_text(PERCEPTRON_FILE, "return pocket", "return w")),
            (
                "ece421",
                3.5,  # a crash on separable rows costs less than a missing pocket
                replace_text(
                    PERCEPTRON_FILE, "            return w\n", "            return best\n"
                ),
            ),
            ("ece421", 5.5, *no_intercept_edits),
            ("b551", 1, replace_text(MLP_FILE, "% 20 == 0", "% 20 == 0 or iteration == 1")),
            ("b551", 10, WRONG_DERIVATIVE_EDIT),
            ("b551", 5, replace_text(KNN_FILE, 'self.weights == "uniform"', "True")),
            ("b551", 8, replace_text(KNN_FILE, "[: self.n_neighbors]", "[: self.n_neighbors + 1]")),
        ]
        jobs = [(course, self.make_submission(*edits)) for course, _, *edits in cases]
        for (course, expected, *edits), result in zip(cases, grade_submissions(jobs)):
            with self.subTest(course, edits=edits):
                self.assertEqual(result.lost_points, expected, result.feedback)

    def test_dependent_derivative_keeps_its_points(self):
        result = self.grade_edits("cs589", replace_text(GRADIENT_FILE, "1 - h**2", "1 - h"))
        self.assertEqual(result.lost_points, 4)

    @slow
    def test_stored_results_match_real_grading(self):
        """The tests of the gradebook and the platforms rely on `get_stored_grade`."""
        sources = list(FAILED_CHECKS)
        self.write_files({f"{index}/knn.py": source for index, source in enumerate(sources)})
        paths = [self.directory / str(index) for index in range(len(sources))]
        results = grade_submissions([("cs360", path) for path in paths])
        for path, (grade, _) in zip(paths, results):
            with self.subTest(path.name):
                stored_grade = get_stored_grade(grade.assignment, path, grade.rubric)
                self.assertEqual(get_statuses(stored_grade), get_statuses(grade))
                self.assertEqual(stored_grade.sources, grade.sources)
        self.assertIn("K=2, ", results[sources.index(WRONG_VOTE_KNN)].feedback)


class FeedbackTest(GraderTestCase):
    @slow
    def test_root_cause_is_reported_once(self):
        cases = [
            (WRONG_DISTANCE_EDIT, r"euclidean_distance\(a, b\)\n.*input: +a = np.array\(\[", 85),
            (append_text(UTILS_FILE, "x = (:"), "SyntaxError.*utils.py, line", 0),
            # The repository's own utils.py must not be imported instead.
            (delete_file(UTILS_FILE), "utils.py is missing", 3),
            (append_text(MLP_FILE, "x = (:"), "SyntaxError", 56),
            (replace_text(MLP_FILE, "+ self._h_bias", "+ self.bias"), "AttributeError", 62),
        ]
        jobs = [("b551", self.make_submission(edit)) for edit, _, _ in cases]
        for (edit, pattern, score), (grade, feedback) in zip(cases, grade_submissions(jobs)):
            with self.subTest(edit=edit):
                self.assertRegex(feedback, pattern)
                cause_count = feedback.count("\n  FAILED") - feedback.count("(see '")
                self.assertEqual(cause_count, 1, feedback)
                self.assertEqual(grade.score, score, feedback)

    @slow
    def test_independent_causes_are_all_reported(self):
        cases = {
            r"(?s)equal gradients.*the hidden layer is not": [
                replace_text(MLP_FILE, "0.3 * np.random.randn", "0 * np.random.randn"),
                WRONG_DERIVATIVE_EDIT,
            ],
            r"(?s)the hidden layer is not.*expected: 5 losses": [
                WRONG_DERIVATIVE_EDIT,
                replace_text(MLP_FILE, "iteration % 20 == 0", "True"),
            ],
            r"(?s)majority vote.*'root'.*also fails with a correct euclidean": [
                replace_text(UTILS_FILE, "np.sqrt(", "np.root("),
                replace_text(KNN_FILE, "most_common(1)[0]", "most_common()[-1]"),
            ],
        }
        jobs = [("b551", self.make_submission(*edits)) for edits in cases.values()]
        for pattern, result in zip(cases, grade_submissions(jobs)):
            with self.subTest(pattern):
                self.assertRegex(result.feedback, pattern)

    def assert_feedback_reproduces_failure(self, course, file_name, old, new):
        submission = self.make_submission(replace_text(file_name, old, new))
        feedback = grade_course(course, submission).feedback
        pattern = r"(?s)call: +(.*?)\n(.*?) +expected.*?actual: +(\S+)"
        call, inputs, reported = re.search(pattern, feedback).groups()
        *statements, expression = call.split("; ")
        scope = {}
        exec((submission / file_name).read_text().partition("\nx = np.load")[0], scope)
        exec("\n".join([re.sub(r" +input:    ", "", inputs), *statements]), scope)
        self.assert_allclose(eval(expression, scope).flat[0], float(reported.strip("[")), 0, 1e-5)

    def test_generated_inputs_reproduce_failure(self):
        self.assert_feedback_reproduces_failure(
            "cs589", GRADIENT_FILE, "dLdb @ x.T", "dLdb @ x.T / 2"
        )

    @slow
    def test_literal_inputs_reproduce_failure(self):
        self.assert_feedback_reproduces_failure("b551", UTILS_FILE, "1 / (1 +", "1 / (2 +")
