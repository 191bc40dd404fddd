"""grade.py loses nothing that is saved to its output files during a run."""

import contextlib
import itertools
import os
import signal
import stat
import threading
import time
from unittest import mock

from grading.commands import grade_class
from grading.gradebook import entries, shared_file
from grading.gradebook.table import Gradebook
from tests.grading_support import (
    CORRECT_KNN,
    WAIT_TIMEOUT,
    WRONG_VOTE_KNN,
    StoredResultsTestCase,
    format_rows,
    get_stored_grade,
    parse_rows,
    wait_until,
)
from tests.support import slow


def save_in_place(path, content):
    with open(path, "wb", buffering=0) as file:
        file.write(content[: len(content) // 2])
        time.sleep(0.002)
        file.write(content[len(content) // 2 :])


def save_by_rename(path, content):
    temporary = path.with_name("unsaved.tmp")
    temporary.write_bytes(content)
    os.replace(temporary, path)


SAVE_FUNCTIONS = (save_in_place, save_by_rename)


@contextlib.contextmanager
def call_before(target, attribute, callback, count=1):
    """Call `callback` before each of the first `count` calls of `target.attribute`."""
    original = getattr(target, attribute)
    call_indices = itertools.count()

    def wrapper(*arguments):
        if next(call_indices) < count:
            callback()
        return original(*arguments)

    with mock.patch.object(target, attribute, wrapper):
        yield


class ConcurrentSaveTest(StoredResultsTestCase):
    def setUp(self):
        super().setUp()
        self.write_files({"ada/knn.py": CORRECT_KNN, "ben/knn.py": WRONG_VOTE_KNN})
        self.run_grader("ada", "ben")
        self.write_files({"ben/knn.py": CORRECT_KNN})

    def add_comment(self, comment):
        """Return the gradebook's content, with `comment` in the last row."""
        rows = self.read_rows()
        rows["ben"]["comment"] = comment
        return format_rows(rows).encode()

    def list_backups(self):
        return sorted(path.name for path in self.output_directory.glob("grades.old*"))

    def assert_merged(self, comment):
        self.assertEqual(self.read_column("comment"), {"ada": "", "ben": comment})
        self.assertEqual(self.read_column("score"), {"ada": "70", "ben": "70"})
        self.assertIn(f"Comment: {comment}\n", self.read_output("feedback/ben.txt"))
        self.assertEqual(self.list_backups(), [])

    def regrade_with_save_after_parsing(self, save):
        content = self.add_comment("See me")
        with call_before(Gradebook, "update_totals", lambda: save(self.gradebook_path, content)):
            return self.run_grader("ben")

    def test_save_in_place_after_parsing(self):
        self.regrade_with_save_after_parsing(save_in_place)
        self.assert_merged("See me")

    def test_save_by_rename_after_parsing(self):
        self.regrade_with_save_after_parsing(save_by_rename)
        self.assert_merged("See me")

    def test_retry_makes_one_backup(self):
        self.edit_row("ben", classification=30)
        stderr = self.regrade_with_save_after_parsing(save_by_rename)
        self.assertEqual(stderr.count("replaced ben's classification of 30"), 1)
        self.assertEqual(self.list_backups(), ["grades.old1.csv"])
        self.assertEqual(self.read_rows("grades.old1.csv")["ben"]["comment"], "See me")

    def test_half_written_file(self):
        content = self.add_comment("See me")
        lengths = {
            "empty": 0,
            "inside the header": 10,
            "between rows": content.index(b"\nben") + 1,
            "inside the last row": content.index(b"See me") + 3,
        }
        self.patch(shared_file, "SETTLE_SECONDS", WAIT_TIMEOUT)
        for (case, length), is_at_startup in itertools.product(lengths.items(), (True, False)):
            with self.subTest(case, is_at_startup=is_at_startup), contextlib.ExitStack() as stack:
                self.run_grader("ben")
                content = self.add_comment("See me")
                file = stack.enter_context(open(self.gradebook_path, "r+b", buffering=0))

                def write_start(file=file, start=content[:length]):
                    file.truncate()
                    file.write(start)

                def write_rest(file=file, rest=content[length:]):
                    file.write(rest)

                if is_at_startup:
                    write_start()
                else:
                    stack.enter_context(call_before(grade_class, "grade_submission", write_start))
                stack.enter_context(call_before(shared_file.SharedFile, "is_settled", write_rest))
                self.run_grader("ben")
                self.assert_merged("See me")

    def test_file_renamed_away_during_save(self):
        content = self.add_comment("See me")
        with call_before(grade_class, "grade_submission", self.gradebook_path.unlink), call_before(
            shared_file.SharedFile, "is_settled", lambda: self.gradebook_path.write_bytes(content)
        ):
            self.run_grader("ben")
        self.assert_merged("See me")

    def assert_save_after_comparison_is_kept(self):
        for save, source in zip(SAVE_FUNCTIONS, (CORRECT_KNN, WRONG_VOTE_KNN)):
            with self.subTest(save.__name__):
                self.write_files({"ben/knn.py": source})
                content = self.add_comment(save.__name__)
                with call_before(
                    shared_file,
                    "exchange_files",
                    lambda save=save, content=content: save(self.gradebook_path, content),
                ):
                    stderr = self.run_grader("ben")
                if self.read_column("comment")["ben"] != save.__name__:
                    backup = self.list_backups()[-1]
                    self.assertRegex(stderr, f"your version is .*{backup}")
                    self.assertEqual(self.read_output(backup).encode(), content)

    def test_save_after_comparison(self):
        self.assert_save_after_comparison_is_kept()

    def test_save_after_comparison_without_atomic_exchange(self):
        self.patch(shared_file, "exchange_files", lambda first, second: False)
        self.assert_save_after_comparison_is_kept()

    def test_write_to_replaced_file(self):
        content = self.add_comment("See me")
        with open(self.gradebook_path, "r+b", buffering=0) as file:
            with call_before(entries, "format_feedback", lambda: file.write(content)):
                stderr = self.run_grader("ben")
        self.assertRegex(stderr, "your version is .*grades.old1.csv")
        self.assertEqual(self.read_rows("grades.old1.csv")["ben"]["comment"], "See me")

    def test_feedback_saved_after_reading(self):
        path = self.output_directory / "feedback" / "ben.txt"
        self.run_grader("ben")
        self.edit_row("ben", comment="See me")  # changes the feedback, and no automatic cell
        with call_before(shared_file.SharedFile, "replace", lambda: path.write_text("edited")):
            self.assertIn("ben.old1.txt", self.run_grader())
        self.assertEqual(self.read_output("feedback/ben.old1.txt"), "edited")
        self.assert_merged("See me")

    def test_timeout_keeps_results_for_next_run(self):
        content = self.add_comment("See me")
        with mock.patch.object(shared_file, "RETRY_TIMEOUT", 0):
            with call_before(
                Gradebook, "update_totals", lambda: self.gradebook_path.write_bytes(content)
            ):
                self.assertIn("keeps changing", self.run_grader("ben", status=2))
        self.assertEqual(self.gradebook_path.read_bytes(), content)
        self.run_grader()
        self.assert_merged("See me")

    def test_symlink_and_permissions_are_preserved(self):
        target = self.directory / "shared.csv"
        self.gradebook_path.rename(target)
        self.gradebook_path.symlink_to(target)
        target.chmod(0o640)
        self.run_grader("ben")
        self.assertEqual(parse_rows(target.read_text())["ben"]["score"], "70")
        self.assertEqual(stat.S_IMODE(target.stat().st_mode), 0o640)
        self.assertEqual(list(self.directory.rglob("*.new")), [])


class CheckpointTest(StoredResultsTestCase):
    def setUp(self):
        super().setUp()
        self.students = ["ada", "ben", "cy", "dee"]
        self.write_files({f"{name}/knn.py": CORRECT_KNN for name in self.students})

    def count_graded(self):
        if not self.gradebook_path.exists():
            return 0
        return list(self.read_column("status").values()).count("graded")

    def run_with_hooks(self, status=0, **hooks):
        """Grade one student at a time. A student's hook is called first, with the stop event."""

        def grade_submission(course, path, rubric, stop):
            if path.name in hooks:
                hooks[path.name](stop)
            return get_stored_grade(course, path, rubric)

        self.patch(grade_class, "grade_submission", grade_submission)
        self.run_grader(*self.students, "--jobs", 1, status=status)

    def test_results_are_batched(self):
        self.patch(grade_class, "SAVE_INTERVAL", WAIT_TIMEOUT)
        with mock.patch.object(
            shared_file, "exchange_files", wraps=shared_file.exchange_files
        ) as exchange_files:
            self.run_with_hooks(ben=lambda stop: wait_until(self.count_graded))
        replaced_names = [arguments[1].name for arguments, _ in exchange_files.call_args_list]
        self.assertEqual(replaced_names.count("grades.csv"), 1)
        self.assertEqual(self.count_graded(), 4)

    def test_batch_is_saved_while_a_slow_submission_runs(self):
        self.patch(grade_class, "SAVE_INTERVAL", 0.05)
        self.run_with_hooks(
            ben=lambda stop: wait_until(self.count_graded),
            dee=lambda stop: wait_until(lambda: self.count_graded() == 3),
        )
        self.assertEqual(self.count_graded(), 4)

    def test_ctrl_c_saves_the_batch(self):
        def interrupt(stop):
            wait_until(lambda: (self.output_directory / "feedback" / "ada.txt").exists())
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            stop.wait(WAIT_TIMEOUT)

        self.patch(grade_class, "SAVE_INTERVAL", WAIT_TIMEOUT)
        previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, previous_handler)
        self.run_with_hooks(130, ben=lambda stop: wait_until(self.count_graded), dee=interrupt)
        self.assertEqual(
            self.read_column("score"), {"ada": "70", "ben": "70", "cy": "70", "dee": ""}
        )


@slow
class SaveStressTest(StoredResultsTestCase):
    def assert_no_comment_is_lost(self, save):
        """A thread adds one comment per save while 300 results arrive."""
        students = [f"student{index:03}" for index in range(300)]
        self.write_files({f"{name}/knn.py": CORRECT_KNN for name in students})
        comments = []
        finished = threading.Event()

        def add_comments():
            wait_until(self.gradebook_path.exists)
            for name in students:
                if finished.wait(0.05):
                    return
                rows = self.read_rows()
                rows[name]["comment"] = f"Comment for {name}"
                save(self.gradebook_path, format_rows(rows).encode())
                comments.append(rows[name]["comment"])

        def grade_submission(*arguments):
            time.sleep(0.01)
            return get_stored_grade(*arguments)

        self.patch(grade_class, "grade_submission", grade_submission)
        self.patch(grade_class, "SAVE_INTERVAL", 0.05)
        self.patch(shared_file, "SETTLE_SECONDS", 1)
        thread = threading.Thread(target=add_comments)
        thread.start()
        try:
            self.run_grader(*students, "--jobs", 1)
        finally:
            finished.set()
            thread.join(WAIT_TIMEOUT)
        self.run_grader()
        text = "".join(path.read_text() for path in self.output_directory.glob("grades*.csv"))
        self.assertGreater(len(comments), 10)
        self.assertEqual([comment for comment in comments if comment not in text], [])
        self.assertEqual(self.read_column("score"), dict.fromkeys(students, "70"))

    def test_save_in_place(self):
        self.assert_no_comment_is_lost(save_in_place)

    def test_save_by_rename(self):
        self.assert_no_comment_is_lost(save_by_rename)
