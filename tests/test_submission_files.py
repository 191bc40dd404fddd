"""Finding a course's files in a submission, and declining to grade where that is uncertain."""

import os
import tarfile
import zipfile
from pathlib import Path
from unittest import mock

from grading.submissions import working_copy
from tests.grading_support import (
    CORRECT_KNN,
    GraderTestCase,
    grade_course,
    grade_submissions,
    make_zip,
)
from tests.submissions import (
    KNN_FILE,
    MLP_FILE,
    SOLUTION_DIRECTORY,
    UTILS_FILE,
    append_text,
    build_submission,
    delete_file,
)
from tests.support import slow


def make_solution_zip(prefix=""):
    """Return the solution as macOS compresses it, with a metadata file for each file."""
    files = {}
    for path in SOLUTION_DIRECTORY.glob("*.py"):
        files[prefix + path.name] = path.read_bytes()
        files[f"__MACOSX/{prefix}{path.name}"] = "\0"
    return make_zip(files)


class FileDiscoveryTest(GraderTestCase):
    def make_layouts(self):
        """Return, by case, the path of a submission whose knn.py must resolve to CORRECT_KNN."""
        decoy = "print(0)"
        symlink = zipfile.ZipInfo("knn.py")
        symlink.external_attr = 0o120777 << 16
        code_zip = make_zip({"knn.py": CORRECT_KNN})
        layouts = {
            "prefix": {"ab_knn.py": CORRECT_KNN},
            "blackboard": {"Homework 4_ada_attempt_2024-12-01-23-10-00_knn.py": CORRECT_KNN},
            "uppercase": {"HW4.ZIP": code_zip},
            "two archives": {"code.zip": code_zip, "report.zip": make_zip({"a.txt": ""})},
            "unrelated script": {"code.zip": code_zip, "other.py": decoy},
            "nested": {"a.zip": make_zip({"b.zip": make_zip({"c.zip": code_zip})})},
            "symlink": {"a.zip": make_zip({symlink: "src/real.py", "src/real.py": CORRECT_KNN})},
            "venv": {"lab/knn.py": CORRECT_KNN, "lab/pyvenv.cfg": "", "lab/lib/knn.py": decoy},
            "numbered files": {"knn.py": decoy, "knn-1.py": decoy, "knn (2).py": CORRECT_KNN},
            "numbered archives": {"hw.zip": make_zip({"knn.py": decoy}), "hw-1.zip": code_zip},
        }
        for case, files in layouts.items():
            self.write_files({f"{case}/{name}": content for name, content in files.items()})
        with tarfile.open(self.directory / "lab.tar.gz", "w:gz") as archive:
            archive.add(SOLUTION_DIRECTORY / "knn.py", "lab/knn.py")
        return {case: self.directory / case for case in [*layouts, "lab.tar.gz"]}

    def test_layouts_are_unpacked(self):
        for case, path in self.make_layouts().items():
            with self.subTest(case):
                copy = working_copy.WorkingCopy(
                    path, self.directory / "copies" / case, {"knn.py": []}
                )
                self.assertEqual((copy.code_directory / "knn.py").read_text(), CORRECT_KNN)

    @slow
    def test_layouts_get_full_points(self):
        paths = self.make_layouts()
        results = dict(zip(paths, grade_submissions([("cs360", path) for path in paths.values()])))
        for case, (grade, feedback) in results.items():
            with self.subTest(case):
                self.assertEqual(grade.score, 70, feedback)
        expected = "knn (2).py was graded, as it came after knn.py"
        self.assertIn(expected, results["numbered files"].feedback)

    @slow
    def test_feedback_names_the_chosen_files(self):
        renamed = self.make_submission()
        (renamed / UTILS_FILE).rename(renamed / "Utils.py")
        (renamed / KNN_FILE).rename(renamed / "k_nearest_neighbours.py")
        (renamed / MLP_FILE).rename(renamed / "multilayer_perceptron-1.py")
        duplicated = self.make_submission()
        (duplicated / "Code").mkdir()
        (duplicated / "Code" / UTILS_FILE).write_text("")
        nested = Path(self.write_file("nested.zip", make_solution_zip("a/b/")))
        cases = {
            renamed: "(?s)-1.py was graded as.*Utils.py was graded as utils.py.*neighbours",
            nested: "The code is in a/b/",
            duplicated: "and not Code/utils.py",
        }
        results = grade_submissions([("b551", path) for path in cases])
        for pattern, (grade, feedback) in zip(cases.values(), results):
            with self.subTest(pattern):
                self.assertEqual(grade.score, 90, feedback)
                self.assertRegex(feedback, pattern)

    def test_case_insensitive_file_system(self):
        """Simulated: utils.py exists whenever Utils.py does, but Python cannot import it."""
        self.write_files({"source/Utils.py": ""})

        def exists(path):
            return path.name.lower() in map(str.lower, os.listdir(path.parent))

        with mock.patch.object(Path, "exists", exists):
            copy = working_copy.WorkingCopy(
                self.directory / "source", self.directory / "copy", {UTILS_FILE: []}
            )
        self.assertEqual(os.listdir(copy.code_directory), [UTILS_FILE])


class NotGradedTest(GraderTestCase):
    def assert_not_graded(self, pattern, course, path):
        self.assertRegex(grade_course(course, Path(path)).grade.not_graded_reason, pattern)

    def test_empty_directory_is_graded(self):
        self.assertEqual(grade_course("cs360", self.directory).grade.not_graded_reason, "")

    def test_work_may_be_in_another_file(self):
        no_mlp = delete_file(MLP_FILE)
        mlp_source = (SOLUTION_DIRECTORY / MLP_FILE).read_text()
        for pattern, course, *edits in (
            ("found no knn.py, but other files", "cs360", delete_file("knn.py")),
            ("mlp.py", "b551", no_mlp, append_text("mlp.py", mlp_source)),
            ("part2.ipynb", "b551", no_mlp, append_text("part2.ipynb", "{}")),
            ("part2.rar", "b551", no_mlp, append_text("part2.rar", "Rar!")),
        ):
            with self.subTest(pattern):
                self.assert_not_graded(pattern, course, self.make_submission(*edits))

    def test_utf16_source(self):
        self.assert_not_graded("UTF-16", "cs360", self.make_submission(append_text("knn.py", "\0")))

    def test_two_different_versions(self):
        build_submission(self.directory / "v1")
        build_submission(self.directory / "v2", [append_text(UTILS_FILE, "# later\n")])
        self.assert_not_graded("v1/utils.py and v2/utils.py could each be", "b551", self.directory)

    def test_corrupt_archive(self):
        path = self.directory / "lzma.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
            archive.writestr("knn.py", CORRECT_KNN)
        content = path.read_bytes()
        path.write_bytes(content[:50] + b"\xff" * 99 + content[149:])
        self.assert_not_graded("readable zip", "cs360", path)

    def test_truncated_archive(self):
        path = self.write_file("truncated.zip", make_solution_zip()[:-99])
        self.assert_not_graded("not a directory, or a readable zip", "b551", path)

    def test_archive_member_outside_target(self):
        self.assert_not_graded("leads out", "b551", self.write_zip("a.zip", {"../utils.py": ""}))

    def test_archive_over_size_limit(self):
        self.patch(working_copy, "MAX_ARCHIVE_BYTES", 999)
        path = self.write_file("solution.zip", make_solution_zip())
        self.assert_not_graded("over the limit", "b551", path)
