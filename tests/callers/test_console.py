"""What scripts and people read besides the alignments."""

import json
import os
import pty
import re
import subprocess

from project import COMPAT, READ_COUNT, TIMEOUT, ProjectTest

from devtools.programs import ROOT, find_program, run_checked

OPTION = re.compile(r"(?<![\w-])--?[A-Za-z0-9][\w.-]*\w|(?<![\w-])-[A-Za-z0-9](?!\w)")
MANUAL = (ROOT / "docs" / "options.md").read_text()


def options_listed_in(help_text):
    starts = re.findall(r"^ {1,2}(-\S+(?: -\S+)*)", help_text, re.MULTILINE)
    return set(OPTION.findall(" ".join(starts)))


def field_names(value):
    if isinstance(value, list):
        return {name for entry in value for name in field_names(entry)}
    return set(value) | field_names(list(value.values())) if isinstance(value, dict) else set()


class Console(ProjectTest):
    def test_version_is_bowties_only_under_its_names(self):
        for suffix, called in (("", "-align-s"), ("-build", "-build"), ("-inspect", "-inspect")):
            lines = run_checked([COMPAT / f"bowtie{suffix}", "--version"]).decode().splitlines()
            self.assertEqual(lines[0], f"bowtie{called} version 1.3.1")
            self.assertIn("gpualign", lines[1])
            own = run_checked([find_program(f"gpualign{suffix}"), "--version"]).decode()
            self.assertRegex(own, rf"\Agpualign{suffix} \d+\.\d+\.\d+\n\Z")

    def test_help_shows_an_example_before_the_usage(self):
        for program in ("gpualign", "gpualign-build", "gpualign-inspect", "gpualign-compare"):
            text = run_checked([find_program(program), "--help"]).decode()
            self.assertIn(f"\n  {program} ", text[: text.index("Usage:")])

    def test_help_is_short_and_points_to_the_full_list(self):
        for program, most_lines in (("gpualign", 60), ("gpualign2", 70)):
            text = run_checked([find_program(program), "--help"]).decode()
            self.assertLess(text.count("\n"), most_lines)
            for option in ("--help-all", "--trim", "--sort", "--markdup", "--counts", "--reports"):
                self.assertIn(f"\n  {option} ", text)

    def test_program_line_names_gpualign(self):
        header = run_checked([COMPAT / "bowtie", "-S", self.folder / "genome", "/dev/null"])
        self.assertIn(b"\n@PG\tID:gpualign\t", header)

    def test_whether_a_job_is_too_small_for_a_gpu_depends_on_the_mode(self):
        self.assertIn("the job is small", self.run_ours("-x ../genome ../reads.fq").stderr)
        costly = self.run_ours("-v 3 -a -x ../genome ../reads.fq")
        self.assertEqual(costly.status, 0)
        self.assertNotIn("the job is small", costly.stderr)

    def test_missing_index_has_the_words_that_mirdeep2_looks_for(self):
        outcome = self.run_ours("absent ../reads.fq")
        self.assertEqual(outcome.status, 1)
        self.assertIn("Could not locate a Bowtie index", outcome.stderr)

    def test_warnings_pass_fastq_screens_filter(self):
        line = "../genome -c ACG,ACGTACGTACGT -S --suppress 1"
        noisy = self.run_ours(line).stderr
        self.assertEqual(noisy.count("# warning:"), 2)
        for text in noisy.splitlines():
            self.assertRegex(text, "^(#|Reported|No alignments)")
        quiet = self.run_ours(line + " --quiet")
        self.assertEqual(quiet.stderr.encode(), quiet.files["summary"])

    def test_swapped_arguments_lose_no_reads(self):
        reads = (self.folder / "reads.fq.gz").read_bytes()
        outcome = self.run_ours("-x ../genome -S ../a.fq ../reads.fq.gz")
        self.assertEqual(outcome.status, 1)
        self.assertIn("holds FASTA or FASTQ", outcome.stderr)
        self.assertEqual((self.folder / "reads.fq.gz").read_bytes(), reads)

    def test_progress_shows_on_a_terminal_and_is_erased(self):
        reader, terminal = pty.openpty()
        with os.fdopen(reader, "rb", buffering=0) as screen:
            command = [COMPAT / "bowtie", "genome", "reads.fq", "/dev/null"]
            subprocess.run(command, cwd=self.folder, stderr=terminal, timeout=TIMEOUT, check=True)
            shown = b""
            while b"Reported" not in shown:
                shown += screen.read(4096)
        os.close(terminal)
        self.assertRegex(shown, rb"M reads.*\r\x1b\[K# reads processed")

    def test_stats_count_the_run_and_every_field_is_documented(self):
        outcome = self.run_ours("../genome ../reads.fq --stats stats.json")
        stats = json.loads(outcome.files["stats.json"])
        self.assertEqual(stats["counts"]["reads"], READ_COUNT)
        self.assertEqual(stats["counts"]["single_alignments"], outcome.files["stdout"].count(b"\n"))
        self.assertEqual(stats["output_bytes"], len(outcome.files["stdout"]))
        self.assertEqual({name for name in field_names(stats) if f"`{name}`" not in MANUAL}, set())

    def test_every_option_of_bowties_and_of_ours_is_documented(self):
        bowties = options_listed_in(self.run_bowtie("--usage").files["stdout"].decode())
        ours = options_listed_in(self.run_ours("--help-all").files["stdout"].decode())
        self.assertGreater(len(bowties), 70)
        self.assertEqual(bowties - ours, {"-Q", "--quals", "--Q1", "--Q2"})
        self.assertEqual((bowties | ours) - set(OPTION.findall(MANUAL)), set())

    def test_the_man_page_has_every_option(self):
        page = COMPAT.parents[1] / "share" / "man" / "man1" / "gpualign.1"
        if not page.exists():
            self.skipTest("the programs came without their man pages")
        ours = options_listed_in(self.run_ours("--help-all").files["stdout"].decode())
        text = re.sub(r"\\f[BIR]", "", page.read_text().replace("\\-", "-"))
        self.assertIn(".SH SYNOPSIS", text)
        self.assertEqual(ours - set(OPTION.findall(text)), set())
