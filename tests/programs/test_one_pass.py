"""One pass as users meet it. The differential tester compares its results with the pipe's."""

import gzip
import json
import os
import resource
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from scratch_project import ScratchProject, files_in, wait_until

from devtools.programs import find_program, run_checked

ADAPTER = "AGATCGGAAGAGC"
pytestmark = [pytest.mark.any_device, pytest.mark.needs("samtools")]


def records_of(path):
    return run_checked([find_program("samtools"), "view", path])


class OnePass(ScratchProject):
    def setUp(self):
        super().setUp()
        self.build_index()

    def align(self, *arguments, status=0, **keywords):
        return self.run_command(self.align_command(*arguments), status, **keywords)

    def write_raw(self, name, lengths, names=None):
        """Inserts of these lengths, each followed by the adapter."""
        records = []
        for number, length in enumerate(lengths):
            bases = self.genome[3000 + 40 * (number % 90) :][:length] + ADAPTER
            label = f"r{number}" if names is None else names
            records.append(f"@{label}\n{bases}\n+\n{'I' * len(bases)}\n")
        (self.root / name).write_text("".join(records))
        return name

    def test_the_aligner_numbers_skips_and_copies_the_reads_that_trimming_keeps(self):
        raw = self.write_raw("raw.fq", [30, 5, 5, 5, 5, 31, 5, 32, 33], names="")
        options = ["--trim", f"-a {ADAPTER} -m 20", "--batch-reads", 2, "--suppress", "2,3,4,6,7,8"]

        def names_and_lengths(*more):
            lines = self.align(raw, *options, *more).stdout.decode().splitlines()
            return [(name, len(bases)) for name, bases in map(str.split, lines)]

        self.assertEqual(names_and_lengths(), [("0", 30), ("1", 31), ("2", 32), ("3", 33)])
        self.assertEqual(names_and_lengths("-s", 1, "-u", 2, "--al", "al"), [("1", 31), ("2", 32)])
        copied = (self.root / "al").read_text().splitlines()
        self.assertEqual([len(line) for line in copied], [1, 31, 1, 31, 1, 32, 1, 32])

    def test_a_bad_read_is_named_by_its_place_in_the_raw_file(self):
        raw = self.root / self.write_raw("raw.fq", [5, 5, 30, 30])
        head, _, tail = raw.read_text().rpartition("+\nI")
        raw.write_text(f"{head}+\n {tail}")
        done = self.align(raw, "--trim", f"-a {ADAPTER} -m 20", "--sort", "out/a.bam", status=1)
        self.assertIn(b"record 4 (r3)", done.stderr)
        self.assertEqual(files_in(self.out), {})

    def test_auto_says_what_it_chose_and_works_on_a_pipe(self):
        raw = self.write_raw("raw.fq", [30] * 50)
        piped = self.align("-", "--trim", "auto", input=(self.root / raw).read_bytes())
        self.assertIn(f"-a {ADAPTER}".encode(), piped.stderr)
        self.assertEqual(piped.stdout.count(b"\n"), 50)
        self.assertEqual(piped.stdout, self.align(raw, "--trim", "auto").stdout)

    def test_what_is_not_supported_is_named(self):
        raw = self.write_raw("raw.fq", [30])
        for words, *options in (
            ("--revcomp", "--trim", "--revcomp"),
            ("never closed", "--trim", "-a 'ACGT"),
            ("-A", "--trim", "-A ACGT"),
            ("-r", "--filter", "-r group"),
            ("-J", "--counts", "c", "--features", "-a g.gtf -J"),
            ("needs --counts", "--features", "-a g.gtf"),
            ("same file", "--counts", raw),
            ("does not look like one", "--counts", "out.bam"),
            ("does not look like one", "--counts", "--sort"),
            ("or 'auto' alone", "--trim", "auto -m 30"),
            ('-a needs a value; quote them together, as in "-a VALUE"', "--trim", "-a", "ACGT"),
            ('quote them together, as in "-q VALUE"', "--filter", "-q", "30"),
            ("error: --trim: -a needs a value\n", "--trim", "-m 20 -a"),
            ("error: --filter: unknown option --qq; the manual", "--filter", "--qq"),
        ):
            with self.subTest(words):
                self.assertIn(words.encode(), self.align(raw, *options, status=1).stderr)

    def test_new_options_spoil_no_abbreviation(self):
        raw = self.write_raw("raw.fq", [30])
        done = self.align(raw, "--fu", "--so", "--ma", status=1)
        self.assertIn(b"could be --solexa-quals, --solexa1.3-quals\n", done.stderr)
        self.align(raw, "--fu", "--com", 1, "--ti", "--sk", 0)

    def test_counts_alone_write_no_alignments(self):
        done = self.align(self.write_raw("raw.fq", [30] * 7), "-3", 13, "--counts", "out/c.tsv")
        self.assertEqual(done.stdout, b"")
        self.assertEqual(files_in(self.out), {"c.tsv": b"sgRNA\tGene\traw\nchr1\tchr1\t7\n"})

    def test_counts_replace_no_annotation(self):
        reads = self.write_reads("a.fq", 20)
        for name in ("genes.gtf", "genes.GFF3", "genes.gff.gz", "peaks.saf", "peaks.bed"):
            (self.root / name).write_text("kept")
            self.assertIn(b"--features", self.align(reads, "--counts", name, status=1).stderr)
            self.assertEqual((self.root / name).read_text(), "kept")

    def test_read_files_that_differ_after_a_dot_get_reports_of_their_own(self):
        for name in ("s.rep1", "s.rep2"):
            plain = self.root / self.write_reads("a.fq", 20)
            (self.root / f"{name}.fq.gz").write_bytes(gzip.compress(plain.read_bytes()))
            table = self.align(f"{name}.fq.gz", "--counts", "-", "--reports", "out").stdout
            self.assertEqual(table.split()[2].decode(), name)
        self.assertLessEqual({"s.rep1.flagstat", "s.rep2.flagstat"}, files_in(self.out).keys())

    def test_reports_of_stages_that_no_longer_run_are_named(self):
        self.write_sheet(1, 20)
        sheet = ["--samples", "sheet.csv", "--out-dir", "out"]
        for source, qc in (([self.write_reads("a.fq", 20), "a.bam"], "one"), (sheet, "many")):
            for _ in range(2):
                done = self.align(*source, "--reports", qc, "--trim", "-l 30", "--markdup")
                self.assertNotIn(b"not from this run", done.stderr)
            said = self.align(*source, "--reports", qc).stderr.decode()
            said += "".join(log.read_text() for log in self.out.glob("*.log"))
            left = list((self.root / qc).glob("*.json"))
            self.assertEqual(len(left), 2)
            for path in left:
                self.assertIn(f"{qc}/{path.name} is not from this run", said)

    def test_no_report_is_named_after_a_device(self):
        reads = self.write_reads("liver.fq", 20)
        self.write_sheet(1, 20)
        sheet = ["--samples", "sheet.csv", "--out-dir", "out"]
        for number, table in enumerate(["/dev/null", "-", "/proc/self/fd/1"]):
            for source, name in (([reads], "liver.counts.summary"), (sheet, "counts.summary")):
                reports = self.root / f"{number}-{name}"
                self.align(*source, "--counts", table, "--reports", reports)
                self.assertEqual([path.name for path in reports.glob("*.summary")], [name])

    def test_files_in_dev_shm_are_files_like_any_other(self):
        (self.root / "g.saf").write_text("g\tchr1\t1\t100\t+\n")
        with tempfile.TemporaryDirectory(prefix="gpualign-test-", dir="/dev/shm") as folder:
            counting = ["--counts", f"{folder}/c", "--features", "-a g.saf -F SAF"]
            reads = self.write_reads("a.fq", 20)
            self.align(reads, *counting, "--reports", "out", f"{folder}/liver.bam")
            self.assertEqual(sorted(files_in(Path(folder))), ["c", "c.summary", "liver.bam"])
        self.assertLessEqual({"c.summary", "liver.flagstat"}, files_in(self.out).keys())

    def test_samples_equal_their_single_runs_and_resume_keeps_their_columns(self):
        arguments = self.write_sheet(3, 200)
        stages = ["--trim", "-l 30", "--markdup", "--filter", "-F 1024"]
        sheet = ["--samples", "sheet.csv", "--out-dir", "out", "--resume"]
        sheet += ["--counts", "table.tsv", "--reports", "qc"]
        self.out.rmdir()
        self.align(*sheet, *stages)
        table = (self.root / "table.tsv").read_text()
        counts = []
        for name, reads in arguments.items():
            self.align(*reads, *stages, "one.bam", "--counts", "one.tsv")
            self.assertEqual(
                records_of(self.out / f"{name}.bam"), records_of(self.root / "one.bam")
            )
            counts.append((self.root / "one.tsv").read_text().split()[-1])
            self.assertTrue((self.out / f"{name}.bam.bai").exists())
        self.assertEqual(table.split(), ["sgRNA", "Gene", *arguments, "chr1", "chr1", *counts])

        (self.root / "table.tsv").unlink()
        (self.root / "qc" / "s1.flagstat").unlink()
        self.assertIn(b"1 aligned, 2 finished earlier", self.align(*sheet, *stages).stderr)
        self.assertEqual((self.root / "table.tsv").read_text(), table)
        self.assertIn(b"samples: 3 aligned", self.align(*sheet, *stages[:-1], "-F 4").stderr)

    def test_a_changed_annotation_is_counted_again_and_a_failed_sample_leaves_no_table(self):
        self.write_sheet(2, 50)
        command = ["--samples", "sheet.csv", "--out-dir", "out", "--resume", "--counts", "t.tsv"]
        command += ["--features", "-a g.saf -F SAF"]
        for end in (10_000, 9_000):
            (self.root / "g.saf").write_text(f"g\tchr1\t1\t{end}\t+\n")
            self.assertIn(b"samples: 2 aligned", self.align(*command).stderr)
        self.assertEqual(sorted(files_in(self.out)), ["s0.log", "s1.log"])
        (self.root / "t.tsv").unlink()
        (self.root / "s1.fq.gz").write_bytes(gzip.compress(b"@cut\nAC"))
        self.assertIn(b"t.tsv was not written", self.align(*command, status=1).stderr)
        self.assertFalse((self.root / "t.tsv").exists())

    def test_a_sheet_that_cannot_be_counted_is_refused_before_any_work(self):
        self.write_sheet(3, 50)
        (self.root / "g.saf").write_text("g\tchr1\t1\t100\t+\n")
        counting = ["--counts", "t.tsv", "--features", "-a g.saf -F SAF -p"]
        done = self.align("--samples", "sheet.csv", "--out-dir", "out", *counting, status=1)
        self.assertIn(b"sample 's0' has single reads and sample 's2' has pairs", done.stderr)
        self.assertEqual(files_in(self.out), {})

    def test_a_replaced_file_loses_its_index_and_a_table_may_be_compressed(self):
        reads = self.write_reads("a.fq", 50)
        self.align(reads, "--sort", "out/a.bam", "--counts", "out/c.tsv.gz")
        self.align(reads, "out/a.bam")
        self.assertEqual(sorted(files_in(self.out)), ["a.bam", "c.tsv.gz"])
        self.assertIn(b"\nchr1\tchr1\t45\n", gzip.decompress(files_in(self.out)["c.tsv.gz"]))

    def test_regions_on_no_reference_get_a_warning(self):
        reads = self.write_reads("a.fq", 50)
        for name, warned in (("1", True), ("chr1", False)):
            (self.root / "r.bed").write_text(f"{name}\t0\t5000\n")
            done = self.align(reads, "--filter", "-L r.bed")
            self.assertEqual(b"no region" in done.stderr, warned)

    def test_blanks_in_fasta_hide_no_adapter(self):
        insert = self.genome[3000:3030]
        (self.root / "a.fa").write_text(f">r\n{insert}{ADAPTER[:6]} \n{ADAPTER[6:]}\t\n")
        done = self.align("-f", "a.fa", "--trim", f"-a {ADAPTER} -e 0")
        self.assertIn(f"\t{insert}\t".encode(), done.stdout)

    @pytest.mark.slow
    @pytest.mark.needs("multiqc")
    def test_multiqc_shows_every_report(self):
        self.write_reads("a.fq", 500, "b.fq")
        stages = ["--trim", "auto", "--markdup", "--counts", "c.tsv", "--reports", "qc"]
        self.align("-1", "a.fq", "-2", "b.fq", *stages, "liver.bam")
        self.run_command(["multiqc", "--no-version-check", "qc"])
        sources = (self.root / "multiqc_data" / "multiqc_sources.txt").read_text()
        reports = sorted(files_in(self.root / "qc"))
        self.assertEqual(len(reports), 6)
        self.assertEqual([name for name in reports if name in sources], reports)

    def reports_of_samples_with_one_file_name(self):
        for name in "AB":
            (self.root / name).mkdir()
            self.write_reads(f"{name}/a1.fq", 50, f"{name}/a2.fq")
        (self.root / "s.csv").write_text("sample,reads,reads2\nA,A/a1.fq,\nB,B/a1.fq,B/a2.fq\n")
        self.align("--samples", "s.csv", "--out-dir", "out", "--trim", "auto", "--reports", "qc")

    def test_only_a_single_runs_trimming_report_names_its_files(self):
        self.reports_of_samples_with_one_file_name()
        self.align("A/a1.fq", "--trim", "auto", "--reports", "qc", "one.sam")
        for name, path, paired in (
            ("A", None, False),
            ("B", None, True),
            ("one", "A/a1.fq", False),
        ):
            report = json.loads((self.root / "qc" / f"{name}.cutadapt.json").read_text())
            self.assertEqual(report["input"], {"path1": path, "path2": None, "paired": paired})

    @pytest.mark.slow
    @pytest.mark.needs("multiqc")
    def test_multiqc_gives_each_sample_one_row(self):
        self.reports_of_samples_with_one_file_name()
        self.run_command(["multiqc", "--no-version-check", "qc"])
        for table in ("general_stats", "cutadapt"):
            rows = (self.root / "multiqc_data" / f"multiqc_{table}.txt").read_text().splitlines()
            self.assertEqual(sorted(row.split("\t")[0] for row in rows[1:]), ["A", "B"])

    def test_a_part_of_a_sheet_keeps_its_columns_for_the_whole(self):
        self.write_sheet(2, 50)
        command = ["--samples", "sheet.csv", "--out-dir", "out", "--resume"]
        command += ["--counts", "t.tsv", "--reports", "qc"]
        self.align(*command, "--part-of-sheet")
        self.assertEqual(list(self.root.rglob("t.tsv*")), [])
        self.assertIn(b"0 aligned, 2 finished earlier", self.align(*command).stderr)
        self.assertEqual((self.root / "t.tsv").read_text().split()[2:4], ["s0", "s1"])

    def test_spills_change_no_record(self):
        self.write_reads("a.fq", 3000, "b.fq")
        pairs = ["-1", "a.fq", "-2", "b.fq", "--markdup", "--batch-reads", 100]
        self.align(*pairs, "whole.bam")
        self.align(*pairs, "spilled.bam", "--sort-memory", "64K", "--stats", "stats.json")
        self.assertGreater(json.loads((self.root / "stats.json").read_text())["spilled_runs"], 5)
        self.assertEqual(records_of(self.root / "spilled.bam"), records_of(self.root / "whole.bam"))

    def test_a_full_disk_or_a_signal_leaves_nothing(self):
        reads = self.write_reads("a.fq", 3000)
        options = ["--sort", "--sort-memory", "64K", "--batch-reads", 100, "out/a.bam"]
        options += ["--counts", "out/c.tsv", "--reports", "out"]

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

        self.align(reads, *options, status=3, preexec_fn=limit)
        self.assertEqual(files_in(self.out), {})

        def spill_has_bytes(process):
            folder = f"/proc/{process.pid}/fd"
            files = (f"{folder}/{number}" for number in os.listdir(folder))
            return any(
                os.path.realpath(file).startswith(str(self.out)) and os.stat(file).st_size > 1000
                for file in files
                if os.path.exists(file)
            )

        command = self.align_command("-", *options)
        with subprocess.Popen(command, cwd=self.root, stdin=subprocess.PIPE) as process:
            process.stdin.write(reads.read_bytes())
            process.stdin.flush()
            wait_until(lambda: spill_has_bytes(process), "a spill")
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(files_in(self.out), {})
