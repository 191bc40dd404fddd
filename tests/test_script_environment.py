"""The scripts in restricted environments: no locale, a memory limit, a broken pipe, a full disk."""

import errno
import os
import signal
import subprocess
import sys
import unittest
from unittest import mock

from tests.support import ROOT, SUBPROCESS_TIMEOUT, BaseTestCase, slow
from toolkit.command_line import SafeStream

ECE421_SCRIPTS = ["PerceptronImp.py", "LinearRegressionImp.py"]
COMMANDS = [
    "k_nearest_neighbors.py",
    "multilayer_perceptron.py",
    "main.py knn",
    "knn.py",
    *ECE421_SCRIPTS,
    "NeuralNetwork.py",
    "decision_tree.py",
    "linear_classifier.py",
    "run_me.py",
    "NN_one_layer.py",
    "NN_gradient_one_sample.py",
]
MEMORY_LIMIT = 2 * 2**30  # bytes


def limit_memory():
    import resource  # not available on Windows

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))


class StartupTest(BaseTestCase):
    def test_import_is_silent_and_loads_no_optional_package(self):
        modules = ", ".join(path.stem for path in ROOT.glob("*.py"))
        optional_packages = {"sklearn", "scipy", "matplotlib", "autograd", "pandas"}
        code = f"import sys, {modules}; print(sorted({optional_packages} & set(sys.modules)))"
        result = self.run_python("-c", code, cwd=str(ROOT))
        self.assertEqual(result.stdout + result.stderr, "[]\n")

    def test_help(self):
        for command in COMMANDS:
            script = command.split()[0]
            with self.subTest(script):
                self.assertIn("--seed", self.run_script(script, "--help").stdout)

    def test_ece421_scripts_in_notebook_cell(self):
        """A notebook kernel has its own `sys.argv`, and the script must not exit it."""
        for script in ECE421_SCRIPTS:
            with self.subTest(script):
                code = f"exec(open({script!r}, encoding='utf-8').read()); print('next cell')"
                result = self.run_python("-c", code, "-f", "kernel.json", cwd=str(ROOT))
                self.assertRegex(result.stdout, r"(?s)Part [12]a.*next cell")


@unittest.skipUnless(sys.platform == "linux", "requires Linux's RLIMIT_AS")
class RestrictedServerTest(BaseTestCase):
    """There is no locale, home directory or display, and the address space is MEMORY_LIMIT."""

    ENVIRONMENT = {
        "LANG": "C",
        "LC_ALL": "C",
        "HOME": "/dev/null/none",
        "DISPLAY": "",
        "OPENBLAS_NUM_THREADS": "2",
    }

    def assert_command_runs(self, command):
        script, *arguments = command.split()
        paths_before = set(ROOT.iterdir())
        result = self.run_python(
            ROOT / script, *arguments, env=self.ENVIRONMENT, preexec_fn=limit_memory
        )
        self.assertRegex(result.stdout, r"\d")
        self.assertLessEqual(set(ROOT.iterdir()) ^ paths_before, {ROOT / "__pycache__"})

    def test_knn_script(self):
        self.assert_command_runs("knn.py")

    @slow
    def test_every_script(self):
        for command in COMMANDS:
            with self.subTest(command):
                self.assert_command_runs(command)


@unittest.skipUnless(hasattr(signal, "SIGPIPE"), "requires POSIX pipes")
class BrokenPipeTest(BaseTestCase):
    def assert_ignores_broken_pipe(self, command):
        script, *arguments = command.split()
        read_fd, write_fd = os.pipe()
        os.close(read_fd)
        self.addCleanup(os.close, write_fd)
        environment = {"PYTHONUNBUFFERED": ""}
        result = self.run_python(ROOT / script, *arguments, stdout=write_fd, env=environment)
        self.assertNotIn("pipe", result.stderr.lower())

    def test_output_files_are_still_written(self):
        self.assert_ignores_broken_pipe("main.py knn")
        self.assertTrue((self.directory / "knn_digits_results.html").exists())

    def test_help(self):
        self.assert_ignores_broken_pipe("knn.py --help")

    @slow
    def test_every_script(self):
        for command in COMMANDS:
            with self.subTest(command):
                self.assert_ignores_broken_pipe(command)


class StdoutTest(BaseTestCase):
    @unittest.skipUnless(os.path.exists("/dev/full"), "requires /dev/full")
    def test_full_disk_is_reported(self):
        for script in ECE421_SCRIPTS:
            with self.subTest(script), open("/dev/full", "w") as full_device:
                result = subprocess.run(
                    [sys.executable, "-B", str(ROOT / script)],
                    stdout=full_device,
                    stderr=subprocess.PIPE,
                    text=True,
                    timeout=SUBPROCESS_TIMEOUT,
                )
                self.assertNotEqual(result.returncode, 0)
                self.assertIn("error: [Errno 28]", result.stderr)

    def test_broken_pipe_as_on_windows(self):
        stream = mock.Mock()
        stream.write.side_effect = OSError(errno.EINVAL, "closed")
        with open(self.directory / "stdout", "w") as file:
            stream.fileno = file.fileno
            self.assertEqual(SafeStream(stream).write("text"), 4)

    def test_ascii_terminal(self):
        table = self.write_file("table.csv", "é,1\nü,2\n")
        options = ["--train", table, "--test", table, *"--digits all --max-k 1 --confusion".split()]
        result = self.run_python(ROOT / "knn.py", *options, env={"PYTHONIOENCODING": "ascii"})
        self.assertIn(r"\xe9", result.stdout)
