"""Slips in a command line, and --check, which finds them without a run."""

import shlex
import shutil
from pathlib import Path

from scratch_project import ScratchProject
from settings import DEVICE_OPTIONS

from devtools.programs import find_program

BIN = Path(find_program("gpualign")).parent
SHEET = "--samples sheet.csv --out-dir new/out"


class Project(ScratchProject):
    """With an index `one` of Bowtie 1's kind, `two` of Bowtie 2's, and the reads a.fq and b.fq."""

    def setUp(self):
        super().setUp()
        self.run_line("gpualign-build -t 4 genome.fa one")
        self.run_line("gpualign2-build -t 4 genome.fa two")
        self.write_reads("a.fq", 20, "b.fq")
        self.write_sheet(3, 20)

    def run_line(self, line, status=0, **keywords):
        program, *arguments = shlex.split(line)
        device = [] if program.endswith(("-build", "-inspect")) else DEVICE_OPTIONS
        return self.run_command([BIN / program, *device, *arguments], status, **keywords)

    def said(self, line, status=0, **keywords):
        return self.run_line(line, status, **keywords).stderr.decode()

    def files(self):
        return sorted(self.root.rglob("*"))


class Slips(Project):
    def test_an_option_is_not_taken_for_an_outputs_name(self):
        sides = ("--al", "--un", "--al-conc", "--un-conc", "--un-mates")
        stages = ["--counts", "--reports", "--temp-dir"]
        before = self.files()
        for start, options in {
            "gpualign2 -x two -U a.fq": [
                *("-S", "--log-file", "--stats", "--out-dir", *stages, *sides),
                *(f"{side}-gz" for side in sides),
            ],
            "gpualign -x one a.fq": stages,
            "gpualign2-build genome.fa new": ["--stats"],
            "gpualign2-inspect two": ["-o"],
        }.items():
            for option in options:
                for name in ("--local", "-t"):
                    said = self.said(f"{start} {option} {name}", 1)
                    self.assertRegex(said, f"error: {option}: .* '{name}' does not look like one")
        self.assertIn("'--samples' does not look", self.said(f"gpualign2 -x two -S {SHEET}", 1))
        self.assertEqual(self.files(), before)
        self.assertIn(b"\tchr1\t", self.run_line("gpualign2 -x two -U a.fq -S -").stdout)
        self.run_line("gpualign2 -x two -U a.fq -S ./--local")
        self.assertTrue((self.root / "--local").exists())

    def test_the_options_of_release_1_still_take_such_a_name(self):
        for option in ("--al", "--un", "--stats"):
            said = self.said(f"gpualign -x one a.fq {option} --best")
            self.assertIn(f"# warning: {option} takes '--best' for its name", said)
            (self.root / "--best").unlink()
        self.run_line("gpualign-build -t 4 --stats -q genome.fa one")
        self.assertTrue((self.root / "-q").exists())

    def test_a_side_file_that_can_get_no_reads_is_named(self):
        pairs = "-1 a.fq -2 b.fq"
        for arguments, warning in {
            f"{pairs} --un-gz u.gz": "--un-gz gets no pairs, .* use --un-conc-gz",
            "--interleaved a.fq --al u": "--al gets no pairs, .* use --al-conc",
            "-U a.fq --un-conc-gz u.gz": "--un-conc-gz gets no single reads, .* use --un-gz",
            "-U a.fq --al-conc u": "--al-conc gets no single reads, .* use --al",
            "-U a.fq --un-mates u": "--un-mates gets no single reads, .* use --un",
            f"{SHEET} --un u": "sample 's2': --un gets no pairs, .* use --un-conc",
            f"{SHEET} --un-conc u": "sample 's0': --un-conc gets no single reads, .* use --un",
            f"{SHEET} --un u --un-conc v": None,
            f"{pairs} -U a.fq --un w --al-conc x": None,
            f"{pairs} --un-conc y --al /dev/null": None,
        }.items():
            said = self.said(f"gpualign2 -x two {arguments}")
            self.assertEqual(said.count("stays empty"), bool(warning), said)
            self.assertRegex(said, f"# warning: {warning}\n" if warning else "aligned")
        self.assertNotIn("#", self.said(f"compat2/bowtie2 -x two {pairs} --un-gz u.gz"))

    def test_hints_name_only_indexes_that_the_aligner_takes(self):
        self.assertIn("exist: two\n", self.said("gpualign2 -x nope -U a.fq", 1))
        self.assertIn("exist: one, two\n", self.said("gpualign -x zero a.fq", 1))
        self.assertIn("within it: ./two;", self.said("gpualign2 -x . -U a.fq", 1))
        shutil.copy(self.root / "one.1.ebwt", self.out / "kept.1.ebwt")
        for variable, named in (("BOWTIE_INDEXES", False), ("BOWTIE2_INDEXES", True)):
            said = self.said("gpualign2 -x kept -U a.fq", 1, env={variable: "out"})
            self.assertEqual("it is Bowtie 1's" in said, named)
            self.assertNotIn("kept.1", said)

    def test_messages_name_the_right_program(self):
        (self.root / "s1.fq.gz").write_text("@cut\nAC")
        for program in ("gpualign", "gpualign2"):
            said = self.said(f"{program} -x two {SHEET}", 1)
            self.assertRegex(said, f"(?m)^{program}: sample s1: error: ")
        self.assertIn("gpualign2 takes", self.said("gpualign -x one a.fq --very-sensitive", 1))

    def test_typeset_quotes_are_named(self):
        for option, value, quote in (
            ("--trim", "\u201c-a ACGT -m 20\u201d", "\u201c"),
            ("--trim", "\u2018auto\u2019", "\u2018"),
            ("--filter", "'-e \u201cmapq > 3\u201d'", "\u201c"),
            ("--features", "\u201e-a g.gtf\u201c", "\u201e"),
        ):
            said = self.said(f"gpualign2 -x two -U a.fq {option} {value}", 1)
            self.assertIn(f"{option}: {quote} is a typeset quote", said)


class Check(Project):
    def test_it_answers_and_writes_nothing(self):
        before = self.files()
        for line, answer in {
            "gpualign -x one a.fq out.sam --un u.fq": "counts no index ready",
            "gpualign2 -x two -U - --log-file log --stats stats": "counts no index ready",
            f"gpualign2 -x two {SHEET} --cou new/t --reports new/qc": "counts yes index ready",
            "gpualign2 -x one -U a.fq": "counts no index wanted",
            "gpualign -x one a.fq --large-index": "counts no index large wanted",
            "gpualign2-build genome.fa new": "memory_mib 2048 minutes 1",
        }.items():
            done = self.run_line(f"{line} --check", int("wanted" in answer))
            self.assertEqual(done.stdout.decode().split(), answer.split())
        self.assertEqual(self.files(), before)

    def test_a_fault_comes_before_the_missing_index(self):
        (self.root / "g.saf").write_text("g\tchr1\t1\t100\t+\n")
        for arguments, status, words in (
            ("a.fq --strata", 1, "--strata needs --best"),
            ("-1 a.fq -2 nope.fq", 1, "nope.fq"),
            ("a.fq b.fq", 1, "will not be replaced"),
            (f"{SHEET} --counts nope/t", 3, "nope/t"),
            ("a.fq --counts t --features '-a nope.gtf'", 1, "nope.gtf"),
            ("a.fq --counts t --features '-a g.saf -F SAF -p'", 1, "not paired"),
        ):
            done = self.run_line(f"gpualign -x absent {arguments} --check", status)
            self.assertIn(words, done.stderr.decode())
            self.assertEqual(done.stdout, b"")
        self.assertIn("nope.fa", self.said("gpualign-build nope.fa new --check", 1))
