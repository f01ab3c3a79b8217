"""The demo's run step, in a tree laid out as an installed one."""

import shlex
import shutil

import pytest
from scratch import ScratchTest

from devtools.outcome import run_aligner
from devtools.programs import ROOT, bowtie_command, find_program

PROGRAMS = ("gpualign", "gpualign-build", "gpualign2", "gpualign2-build")
REPORTS = ("cutadapt.json", "align.log", "flagstat", "idxstats")


def records(sam):
    return [line for line in sam.splitlines() if not line.startswith(b"@PG")]


class DemoTest(ScratchTest):
    def demo(self, *arguments):
        prefix = self.folder / "any place"
        self.data = shutil.copytree(ROOT / "data", prefix / "share" / "gpualign" / "data")
        (prefix / "bin").mkdir()
        for name in PROGRAMS:
            (prefix / "bin" / name).symlink_to(find_program(name))
        script = self.data / "run-demo.sh"
        return self.run_command(script, *arguments, GPUALIGN_BIN="", PATH="/usr/bin:/bin")

    def assert_bowties_records(self, out, *options):
        files = ["-x", out / "genome", self.data / "reads.fq.gz"]
        command = [*bowtie_command(), *options, "-S", *files]
        expected = records(run_aligner(command, self.folder / "bowtie", 60).files["stdout"])
        self.assertEqual(len(expected), 4 + 2000)
        self.assertEqual(records((out / "reads.sam").read_bytes()), expected)

    def assert_job(self, name, pipe, least_aligned):
        """The job's BAM file holds the pipe's records, and its table and reports describe them."""
        out = self.folder / "gpualign-demo"
        expected = self.run_command("bash", "-o", "pipefail", "-c", f"{pipe} | samtools view")
        self.assertTrue(self.run_command("samtools", "view", out / f"{name}.bam") == expected)
        self.assertTrue((out / f"{name}.bam.bai").exists())
        indexed = self.run_command("samtools", "idxstats", out / f"{name}.bam")
        table = (out / f"{name}.tsv").read_text()
        counts = [int(row.split("\t")[2]) for row in table.splitlines()[1:]]
        self.assertEqual(counts, [int(row.split("\t")[2]) for row in indexed.splitlines()[:-1]])
        self.assertGreater(sum(counts), least_aligned)
        for report in REPORTS:
            self.assertTrue((out / "reports" / f"{name}.{report}").read_text())

    @pytest.mark.needs("cutadapt", "samtools")
    def test_its_jobs_give_the_records_of_their_pipes(self):
        self.demo()
        self.assert_bowties_records(self.folder / "gpualign-demo")
        (self.folder / "mouse").symlink_to(self.data / "smallrna-mouse-untrimmed")
        (self.folder / "yeast").symlink_to(self.data / "pe-yeast-5000")
        trim = "cutadapt --quiet -q 20 -O 1"
        self.assert_job(
            "mirna",
            f"{trim} -a TGGAATTCTCGG -m 18 mouse/reads.fq.gz | {shlex.join(bowtie_command())} -S "
            "-v 1 -a --best --strata --norc -x gpualign-demo/hairpins - | samtools sort -u",
            least_aligned=2000,
        )
        self.assert_job(
            "yeast",
            f"{trim} -a CTGTCTCTTATA -A CTGTCTCTTATA -m 20 --interleaved yeast/reads_?.fq.gz | "
            f"{shlex.quote(find_program('gpualign2'))} --very-sensitive -X 2000 "
            "-x gpualign-demo/contigs --interleaved - | "
            "samtools fixmate -m -u - - | samtools sort -u | samtools markdup -u - -",
            least_aligned=2000,
        )

    def test_options_go_to_the_first_job_and_the_device_to_all(self):
        shown = self.demo("my results", "-v", "1", "--device", "cpu", "--best")
        self.assert_bowties_records(self.folder / "my results", "-v", "1", "--best")
        runs = [line for line in shown.splitlines() if line.startswith("$") and " -x " in line]
        self.assertEqual(["--device cpu" in line for line in runs], [True] * 3)
