"""The npm package's launcher, in front of a shell script that stands in for the binary."""

import signal
import subprocess
import tarfile
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

import npm_package

HERE = subprocess.check_output(["node", "-p", "`${process.platform}-${process.arch}`"], text=True).strip()
# It ends by itself, so that a failing test leaves nothing behind.
WAIT = "echo ready; for _ in $(seq 600); do sleep 0.1; done; echo outlived"


class Launcher(unittest.TestCase):
    def start(
        self, script: str, *args: str, platform: str = HERE, shell: str = "/bin/sh"
    ) -> subprocess.Popen[str]:
        directory = Path(self.enterContext(TemporaryDirectory()))
        binary = directory / "foldout"
        binary.write_text(f"#!{shell}\n{script}\n")
        npm_package.write(binary, "1.2.3", platform, directory)
        with tarfile.open(directory / f"foldout-1.2.3-{platform}.tgz") as package:
            package.extractall(directory, filter="data")
        command = [str(directory / "package/bin/foldout.js"), *args]
        pipe = subprocess.PIPE
        return self.enterContext(subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True))

    def start_waiting(self, script: str) -> subprocess.Popen[str]:
        launcher = self.start(f"{script}; {WAIT}")
        assert launcher.stdout
        self.assertEqual(launcher.stdout.readline(), "ready\n")
        return launcher

    def test_arguments_stdio_and_the_exit_code_pass_through(self) -> None:
        launcher = self.start('printf "[%s]" "$@"; cat; echo log >&2; exit 7', "a b", "", "--help", "$HOME")
        self.assertEqual(launcher.communicate("input"), ("[a b][][--help][$HOME]input", "log\n"))
        self.assertEqual(launcher.returncode, 7)

    def test_a_signal_reaches_the_binary_which_decides_how_to_end(self) -> None:
        for name in ["TERM", "HUP", "INT", "QUIT", "USR1", "USR2"]:
            launcher = self.start_waiting(f"trap 'echo {name}; exit 3' {name}")
            launcher.send_signal(signal.Signals[f"SIG{name}"])
            self.assertEqual((*launcher.communicate(), launcher.returncode), (f"{name}\n", "", 3))

    def test_it_ends_by_the_signal_that_ended_the_binary(self) -> None:
        for name in ["TERM", "KILL"]:
            self.assertEqual(self.start(f"kill -s {name} $$").wait(), -signal.Signals[f"SIG{name}"])

    def test_the_binary_is_told_to_end_when_the_launcher_is_killed(self) -> None:
        launcher = self.start_waiting("trap 'echo watched' USR1; trap 'echo told; exit' TERM")
        # The binary can speak before the watchdog has its id. A signal is passed on only after that.
        launcher.send_signal(signal.SIGUSR1)
        assert launcher.stdout
        self.assertEqual(launcher.stdout.readline(), "watched\n")
        launcher.kill()
        self.assertEqual(launcher.communicate()[0], "told\n")

    def test_a_system_that_it_has_no_binary_for_is_named(self) -> None:
        for launcher, cause in [
            (self.start("", platform="sunos-x64"), f"no foldout for {HERE}, only for sunos-x64"),
            (self.start("", shell="/no/such/loader"), "it needs glibc"),
        ]:
            output, error = launcher.communicate()
            self.assertEqual((output, launcher.returncode), ("", 1))
            self.assertIn(cause, error)
            self.assertIn("cargo install", error)
