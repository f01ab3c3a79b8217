"""The benchmark runs small, and its identity check can fail."""

import json
import shutil

from scratch import ScratchTest

from devtools.bench.baseline import Baseline
from devtools.bench.identity import agrees_on_prefix, sam_digest
from devtools.bench.workloads import BY_NAME, EXTRA, STANDARD
from devtools.programs import ROOT

HEADER = "@HD\tVN:1.0\n@SQ\tSN:s\tLN:9\n"


class BenchTest(ScratchTest):
    def bench(self, workloads, status=0, **variables):
        command = [ROOT / "scripts" / "bench", "--device", "cpu", "--work", "work", "--repeats", 1]
        command += ["--genome-length", "100k", "--scale", 0.00001, "--workloads", workloads]
        table = self.run_command(*command, status=status, **variables)
        return table, json.loads((self.folder / "work" / "results.json").read_text())["results"]

    def test_every_workload_runs_and_is_checked(self):
        table, results = self.bench("standard,extra")
        self.assertEqual([result["name"] for result in results], [w.name for w in STANDARD + EXTRA])
        for result in results:
            workload = BY_NAME[result["name"]].scaled(0.00001)
            self.assertEqual(result["reads"], workload.reads.count * workload.copies)
            self.assertEqual(set(result["checks"].values()), {True})
            self.assertIn(f"| {workload.name} ", table)

    def test_no_kind_of_workload_needs_the_inputs_of_another(self):
        for name in {workload.kind: workload.name for workload in STANDARD + EXTRA}.values():
            _, (result,) = self.bench(name)
            self.assertEqual(set(result["checks"].values()), {True})
            shutil.rmtree(self.folder / "work")

    def test_a_wrong_aligner_fails(self):
        table, results = self.bench(
            "exact,bam", status=1, GPUALIGN_BIN=self.wrong_aligner("--norc")
        )
        self.assertEqual([result["checks"] for result in results], [{"Bowtie": False}] * 2)
        self.assertIn("**NO**", table)

    def test_only_search_time_is_scaled(self):
        baseline = Baseline(1000, load_seconds=3, prefix_seconds=5, output="", prefix_fastq="")
        self.assertEqual(baseline.seconds_for(1000), 5)
        self.assertEqual(baseline.seconds_for(50_000), 103)
        self.assertEqual(baseline.seconds_for(50_000, runs=10), 130)

    def sam(self, name, records, header=HEADER):
        """A record such as "a1" is read a's hit number 1."""
        body = "".join(f"{record[0]}\t{record[1]}\n" for record in records.split())
        (self.folder / name).write_text(f"{header}@PG\tID:{name}\n{body}")
        return self.folder / name

    def test_identity_ignores_only_the_order_of_reads_and_what_follows_the_prefix(self):
        prefix = self.folder / "prefix.fq"
        prefix.write_text("".join(f"@{name}\nA\n+\nI\n" for name in "abc"))
        bowtie = self.sam("bowtie.sam", "b1 a1 a2")
        for records, same in {
            "a1 a2 b1": True,
            "a1 a2 b1 d1": True,
            "a2 a1 b1": False,
            "a1 a2": False,
            "a1 a2 d1": False,
            "a1 a2 b1 b2": False,
            "a1 a2 b1 c1": False,
        }.items():
            self.assertEqual(agrees_on_prefix(self.sam("ours.sam", records), bowtie, prefix), same)
        other_header = self.sam("ours.sam", "a1 a2 b1", header="@HD\tVN:1.0\n")
        self.assertFalse(agrees_on_prefix(other_header, bowtie, prefix))

    def test_a_digest_leaves_out_only_the_program_line(self):
        digest = sam_digest(self.sam("one.sam", "a1 b1"))
        self.assertEqual(sam_digest(self.sam("another.sam", "a1 b1")), digest)
        self.assertNotEqual(sam_digest(self.sam("one.sam", "b1 a1")), digest)
        self.assertNotEqual(sam_digest(self.sam("one.sam", "a1 b1", header="")), digest)
