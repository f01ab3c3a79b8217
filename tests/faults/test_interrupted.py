"""Full disks, closed pipes, signals and bad input, as the system itself delivers them."""

import contextlib
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

from injection import EARLIER, FaultTest, SampleJobTest
from scratch_project import files_in, wait_until
from settings import TIMEOUT

OUTPUTS = {"--al": "al.fq", "--un": "un.fq", "--max": "max.fq", "--stats": "stats.json"}


def default_signals():
    """A test runner in the background may have been started with SIGINT ignored."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def open_files(process):
    targets = []
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            targets.append(os.readlink(link))
    return targets


class Interruptions(FaultTest):
    def setUp(self):
        super().setUp()
        self.reads = self.write_reads("reads.fq", 2000)
        self.earlier = dict.fromkeys([*OUTPUTS.values(), "a.sam", "a.bam", "a.sam.gz"], EARLIER)
        self.reset_outputs(self.earlier)

    def command(self, reads, output="out/a.sam", full_option=None):
        options = []
        for option, name in OUTPUTS.items():
            options += [option, "/dev/full" if option == full_option else f"out/{name}"]
        return self.align_command(
            "-S", "-m", 1, "--batch-reads", 100, *options, reads, *output.split()
        )

    def assert_unharmed(self):
        self.assertEqual(files_in(self.out), self.earlier)

    def test_a_full_disk_under_any_output(self):
        commands = [self.command(self.reads, "/dev/full")]
        commands += [self.command(self.reads, full_option=o) for o in ("--al", "--un", "--max")]
        for command in commands:
            self.assertIn(b"/dev/full: No space left", self.run_command(command, 3).stderr)
            self.assert_unharmed()
        with open("/dev/full", "wb") as full:
            done = self.run_command(self.command(self.reads, ""), 3, stdout=full)
        self.assertIn(b"standard output: No space left", done.stderr)
        self.assert_unharmed()
        done = self.run_command(self.command(self.reads, full_option="--stats"), 3)
        self.assertIn(b"/dev/full: No space left", done.stderr)

    def test_a_limit_on_file_size(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        for output in ("out/a.sam", "out/a.bam", "out/a.sam.gz"):
            done = self.run_command(self.command(self.reads, output), 3, preexec_fn=limit)
            self.assertIn(b"File too large", done.stderr)
            self.assert_unharmed()

    def test_a_closed_pipe(self):
        for ignoring in (False, True):  # Python ignores SIGPIPE, and children may inherit that
            reader, writer = os.pipe()
            os.close(reader)
            with open(writer, "wb") as pipe:
                command = self.command(self.reads, "")
                self.run_command(
                    command, -signal.SIGPIPE, stdout=pipe, restore_signals=not ignoring
                )
            self.assert_unharmed()

    def test_a_bad_read_after_many_good_ones(self):
        self.reads.write_text(self.reads.read_text() + "@cut\nACGT\n+\nII")
        self.assertIn(b"reads.fq", self.run_command(self.command(self.reads), 1).stderr)
        self.assert_unharmed()

    def test_a_missing_folder_and_a_missing_index(self):
        self.run_command(self.command(self.reads, "nowhere/a.sam"), 3)
        Path(f"{self.index}.rev.1.ebwt").unlink()
        self.assertIn(b"genome.rev.1.ebwt", self.run_command(self.command(self.reads), 1).stderr)
        self.assert_unharmed()

    def interrupt(self, number):
        """Signals a run that has opened its output and waits for more reads."""
        with subprocess.Popen(
            self.command("-"),
            cwd=self.root,
            stdin=subprocess.PIPE,
            preexec_fn=default_signals,
        ) as process:
            self.addCleanup(process.kill)
            process.stdin.write(self.reads.read_bytes())
            process.stdin.flush()
            wait_until(lambda: any(str(self.out) in f for f in open_files(process)), "the output")
            process.send_signal(number)
            # The input stays open: the run must end without waiting for it.
            self.assertEqual(process.wait(TIMEOUT), -number)

    def test_signals_that_can_be_caught(self):
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            self.interrupt(number)
            self.assert_unharmed()

    def test_sigkill_leaves_nothing_that_looks_whole(self):
        self.interrupt(signal.SIGKILL)
        visible = {name: text for name, text in files_in(self.out).items() if name[0] != "."}
        self.assertEqual(visible, self.earlier)


class KilledAndResumed(SampleJobTest):
    def test_samples_equal_their_single_runs(self):
        self.assert_as_single_runs(self.arguments, "-S")
        self.assertIn(b"0 aligned, 4 finished", self.run_command([*self.job, "--resume"]).stderr)

    def test_at_random_moments(self):
        for _ in range(4):
            self.reset_outputs({})
            for _ in range(3):
                command = [*self.job, "--resume"]
                with subprocess.Popen(command, cwd=self.root, stderr=subprocess.DEVNULL) as process:
                    time.sleep(self.random.uniform(0, self.seconds))
                    process.kill()
                visible = {n: text for n, text in files_in(self.out).items() if n[0] != "."}
                self.assertTrue(visible.items() <= self.right.items())
            self.assert_resumes()
