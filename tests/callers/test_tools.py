"""Other people's programs, run on gpualign's output or driving it."""

import gzip
import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
from project import COMPAT, READ_COUNT, TIMEOUT, ProjectTest

PAIRS = "-1 ../a.fq -2 ../b.fq"


class ToolTest(ProjectTest):
    def align(self, line):
        """Gives the outcome; the files are in the folder `ours`."""
        outcome = self.run_ours("-x ../genome " + line)
        self.assertIsNone(outcome.failure())
        return outcome

    def tool(self, line, first_on_path=()):
        """Runs in the project's folder, and gives all that it printed."""
        path = os.pathsep.join([*map(str, first_on_path), os.environ["PATH"]])
        done = subprocess.run(
            shlex.split(line),
            cwd=self.folder,
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout[-3000:])
        return done.stdout


@pytest.mark.needs("samtools")
class Samtools(ToolTest):
    def test_reads_sam_and_bam_as_the_same_records(self):
        for line in ("../reads.fq -a", f"{PAIRS} -k 3 -m 5 --standard-sam", "../reads.fq -3 30"):
            line += " -S --batch-reads 50 "
            text = self.align(line + "out.sam").files["out.sam"].decode()
            header, records = text.split("@PG\n")
            self.assertGreaterEqual(records.count("\n"), READ_COUNT)
            self.assertEqual(self.tool("samtools view ours/out.sam"), records)
            for name in ("out.sam.gz", "out.bam"):
                self.align(line + name)
                self.tool(f"samtools quickcheck ours/{name}")
                self.assertEqual(self.tool(f"samtools view ours/{name}"), records)
                self.assertIn(header, self.tool(f"samtools view -H ours/{name}"))

    def test_compression_level_changes_only_the_size(self):
        def bam(level):
            self.align(f"../reads.fq out.bam --compression-level {level}")
            size = (self.folder / "ours" / "out.bam").stat().st_size
            return size, self.tool("samtools view ours/out.bam")

        (stored_size, stored), (packed_size, packed) = bam(0), bam(9)
        self.assertEqual(stored, packed)
        self.assertLess(packed_size, stored_size / 2)

    def test_side_file_named_gz_is_compressed(self):
        files = self.align("../reads.fq --un un.gz").files
        plain = self.align("../reads.fq --un un").files
        self.assertEqual(gzip.decompress(files["un.gz"]), plain["un"])


@pytest.mark.slow
@pytest.mark.needs("rsem-calculate-expression")
class Rsem(ToolTest):
    def quantify(self, name, first_on_path=(), options=""):
        """Gives whether Bowtie built the index, the aligner that `@PG` names, and the table."""
        prepare = f"rsem-prepare-reference --bowtie {options} genome.fa {name}"
        built = self.tool(prepare, first_on_path)
        calculate = f"rsem-calculate-expression {options} --paired-end a.fq b.fq {name} {name}"
        self.tool(calculate, first_on_path)
        header = self.tool(f"samtools view -H {name}.transcript.bam")
        aligner = re.search(r"^@PG\tID:(\w+)", header, re.MULTILINE)[1]
        return "Settings:" in built, aligner, (self.folder / f"{name}.isoforms.results").read_text()

    def test_gives_the_same_expression_table(self):
        bowtie_built, aligner, table = self.quantify("theirs")
        self.assertEqual((bowtie_built, aligner), (True, "Bowtie"))
        expected = (False, "gpualign", table)
        by_option = f"--bowtie-path {shlex.quote(str(COMPAT))}"
        self.assertEqual(self.quantify("by_option", options=by_option), expected)
        # RSEM's scripts put their own folder first on PATH, and Debian keeps Bowtie in that folder.
        scripts = self.folder / "rsem"
        scripts.mkdir()
        for name in ("rsem-prepare-reference", "rsem-calculate-expression"):
            shutil.copy(shutil.which(name), scripts)
        self.assertEqual(self.quantify("by_path", [scripts, COMPAT]), expected)
        counts = [float(row.split("\t")[4]) for row in table.splitlines()[1:]]
        self.assertGreater(sum(counts), READ_COUNT / 2)


@pytest.mark.slow
@pytest.mark.needs("multiqc")
class MultiQc(ToolTest):
    def test_reads_our_log_as_it_reads_bowties(self):
        line = "../reads.fq -t -m 1 -3 16"  # the trimming brings a warning
        logs = self.folder / "logs"
        logs.mkdir()
        (logs / "ours.log").write_text(self.align(line).stderr)
        (logs / "theirs.log").write_text(self.run_bowtie("-x ../genome " + line).stderr)
        (self.folder / "multiqc_config.yaml").write_text("no_version_check: true\n")
        self.tool("multiqc -c multiqc_config.yaml --module bowtie1 --data-format json logs")
        data = json.loads((self.folder / "multiqc_data" / "multiqc_data.json").read_text())
        found = data["report_saved_raw_data"]["multiqc_bowtie1"]
        self.assertEqual(found["ours"], found["theirs"])
        self.assertEqual(found["ours"]["reads_processed"], READ_COUNT)
        self.assertGreater(found["ours"]["multimapped"], 0)


@pytest.mark.slow
@pytest.mark.needs("PicardCommandLine")
class Picard(ToolTest):
    def test_finds_no_error_under_standard_sam(self):
        mixed = (self.folder / "mixed.tsv").read_text()
        bases = (self.folder / "genome.fa").read_text().split("\n")[1][:30]
        awkward = [f"@odd\xe9\t{bases}\t{chr(127) * 30}", f"{'n' * 300}\tAC\tII", "empty\t\t"]
        (self.folder / "awkward.tsv").write_text(mixed + "\n".join(awkward) + "\n")
        self.tool("samtools faidx genome.fa")
        self.tool("samtools dict genome.fa -o genome.dict")
        for line, name in (("-a -m 6", "out.sam"), ("-k 2 -M 3 --best --allow-contain", "out.bam")):
            self.align(f"--12 ../awkward.tsv --standard-sam {line} {name}")
            self.assert_valid(f"-I ours/{name}")
        # Only in a sorted file can Picard hold NM against the reference.
        self.tool("samtools sort ours/out.bam -o sorted.bam")
        self.assert_valid("-I sorted.bam -R genome.fa")

    def assert_valid(self, arguments):
        report = self.tool("PicardCommandLine ValidateSamFile " + arguments)
        self.assertIn("No errors found", report)
