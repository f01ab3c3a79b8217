"""What a spreadsheet does to a sample sheet changes no output."""

import fcntl
import os
import pty
import re
import subprocess
import time

from injection import SampleJobTest
from scratch_project import files_in

from devtools.programs import find_program

HABITS = {
    "quotes": lambda text: re.sub(r"[\w.]+", r'"\g<0>"', text),
    "padded cells": lambda text: text.replace(",", " ,  ").replace("\n", " \n"),
    "another letter case": lambda text: text.replace("sample", "Sample").replace("reads", "READS"),
    "blank rows": lambda text: text.replace("\n", "\n,,\n\n"),
    "a title": lambda text: "Run 5 of the liver study,,\n" + text,
    "semicolons": lambda text: text.replace(",", ";"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "a byte-order mark": lambda text: "\ufeff" + text,
}


class SpreadsheetHabits(SampleJobTest):
    def test_each_alone_and_all_together(self):
        sheet = self.root / "sheet.csv"
        plain = together = sheet.read_text()
        for habit in HABITS.values():
            together = habit(together)
        texts = {name: habit(plain) for name, habit in HABITS.items()} | {"all": together}
        for name, text in texts.items():
            self.assertNotEqual(text, plain, name)
            sheet.write_bytes(text.encode())
            self.reset_outputs({})
            self.run_command(self.job)
            self.assertTrue(files_in(self.out) == self.right, name)

    def test_a_row_that_is_commented_out_gets_a_warning(self):
        sheet = self.root / "sheet.csv"
        sheet.write_text(sheet.read_text() + "# a remark\n#sample,reads\n")
        self.assertNotIn(b"'#'", self.run_command(self.job).stderr)
        sheet.write_text(sheet.read_text() + '#ctrl,s0.fq.gz\n"#kept",s0.fq.gz\n')
        stderr = self.run_command(self.job).stderr
        self.assertIn(b"skipping 1 row(s) that start with '#', from line 8", stderr)
        self.assertEqual([path.name for path in self.out.glob("#*.sam")], ["#kept.sam"])

    def test_statistics_may_go_into_a_new_folder_of_results(self):
        self.run_command([*self.job[:-1], "new", "--stats", "new/stats.json"])
        self.assertIn('"reads": 1200', (self.root / "new" / "stats.json").read_text())


class Messages(SampleJobTest):
    def test_a_terminal_shows_progress_and_the_time_left(self):
        os.mkfifo(self.root / "slow.fq")
        reads = self.write_reads("r.fq", 100).read_bytes()
        (self.root / "sheet.csv").write_text("sample,reads\na,r.fq\nb,slow.fq\n")
        reader, terminal = pty.openpty()
        command = self.align_command("-u", 100, "--samples", "sheet.csv", "--out-dir", "out")
        with (
            subprocess.Popen(command, cwd=self.root, stderr=terminal),
            os.fdopen(reader, "rb", buffering=0) as screen,
        ):
            os.close(terminal)
            (self.root / "slow.fq").write_bytes(reads)
            shown = b""
            while b"# samples:" not in shown:
                shown += screen.read(4096)
        self.assertRegex(shown, rb"50%  2 samples to go.*\r\x1b\[K# sample a:")
        self.assertRegex(shown, rb"1 sample to go.* 0:00:00 left")

    def test_every_program_waits_for_a_full_non_blocking_pipe(self):
        for command in (
            self.align_command("s0.fq.gz"),
            [*self.job, "--resume"],
            [find_program("gpualign-samples"), "sheet.csv"],
            [find_program("gpualign-compare"), "out/s0.sam", "out/s1.sam"],
            [find_program("gpualign-compare"), "absent"],
            [find_program("gpualign-inspect"), self.index],
            [find_program("gpualign-build"), "absent"],
        ):
            wanted = self.run_command(command, None)
            reader, writer = os.pipe()
            os.set_blocking(writer, False)
            filled = os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
            with (
                subprocess.Popen(command, cwd=self.root, stdout=writer, stderr=writer) as job,
                os.fdopen(reader, "rb") as pipe,
            ):
                os.close(writer)
                time.sleep(0.3)  # for the program to find the pipe full
                received = pipe.read()[filled:]
            self.assertEqual(job.returncode, wanted.returncode, command)
            self.assertEqual(len(received), len(wanted.stdout + wanted.stderr), command)
