"""The benchmark runs small, and its identity check can fail."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from scratch import ScratchTest

from devtools.bench.baseline import Baseline, time_prefix
from devtools.bench.identity import agrees_on_prefix, sam_digest
from devtools.bench.workloads import BY_NAME, EXTRA, OF_BOWTIE2, STANDARD
from devtools.programs import ROOT, ToolError, find_program, oracle_folder

HEADER = "@HD\tVN:1.0\n@SQ\tSN:s\tLN:9\n"


class SmallBench(ScratchTest):
    def bench(self, workloads, *options, status=0, **variables):
        command = [ROOT / "scripts" / "bench", "--device", "cpu", "--work", "work", "--repeats", 1]
        command += ["--genome-length", "100k", "--scale", 0.00001, "--workloads", workloads]
        table = self.run_command(*command, *options, status=status, **variables)
        return table, json.loads((self.folder / "work" / "results.json").read_text())["results"]


class BenchTest(SmallBench):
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

    def test_a_launch_past_the_limit_fails(self):
        slow = r"sed -i 's/\(longest_launch_ms.: \)0.0/\1101/' work/output/stats.json"
        aligner = self.wrong_aligner(afterwards=slow)
        table, _ = self.bench("exact", "--no-bowtie", status=1, GPUALIGN_BIN=aligner)
        self.assertIn("exact FAILED: a launch took 101.0 ms, and the limit is 100", table)
        self.bench("exact", "--no-bowtie", "--", "--kernel-ms=200", GPUALIGN_BIN=aligner)

    def test_another_build_runs_before_each_repeat(self):
        other = self.wrong_aligner(afterwards="echo >>ran")
        table, (result,) = self.bench("exact", "--no-bowtie", "--repeats", 3, "--against", other)
        self.assertEqual((self.folder / "ran").read_text(), "\n" * 3)
        self.assertEqual((len(result["runs"]), len(result["other_runs"])), (3, 3))
        self.assertEqual(result["checks"], {"the other build's counts": True})
        least, middle, most = sorted(
            ours / other - 1
            for ours, other in zip(result["runs"], result["other_runs"], strict=True)
        )
        self.assertIn(f"exact: {middle:+.1%} in time beside the other build", table)
        self.assertIn(f"from {least:+.1%} to {most:+.1%} over 3 turn(s)", table)

    def test_another_build_runs_only_where_it_can_be_timed_in_turn(self):
        options = ("--no-pipes", "--against", self.wrong_aligner())
        table, results = self.bench("raw-small-rna,tenfold", *options)
        self.assertEqual([len(result["other_runs"]) for result in results], [1, 0])
        self.assertIn("tenfold: the other build was not run", table)

    def test_another_build_must_align_as_many_reads(self):
        other = self.wrong_aligner("--norc")
        table, (result,) = self.bench("exact", "--no-bowtie", "--against", other, status=1)
        self.assertEqual(result["checks"], {"the other build's counts": False})
        self.assertNotIn("in time", table)

    def test_a_stream_whose_memory_grows_fails(self):
        folder = Path(self.wrong_aligner())
        (folder / "gpualign2-build").symlink_to(find_program("gpualign2-build"))
        grow = "python3 -c 'b\"x\" * 500_000_000'"
        script = (
            f'#!/bin/sh\n[ ! -e ran ] || {grow}\n: >ran\nexec "{find_program("gpualign2")}" "$@"\n'
        )
        (folder / "gpualign2").write_text(script)
        (folder / "gpualign2").chmod(0o755)
        table, _ = self.bench("bt2-stream", status=1, GPUALIGN_BIN=str(folder))
        self.assertIn("bt2-stream FAILED: host memory grew", table)

    def test_only_search_time_is_scaled(self):
        baseline = Baseline(1000, load_seconds=3, prefix_seconds=5, output="", prefix_fastq="")
        self.assertEqual(baseline.seconds_for(1000), 5)
        self.assertEqual(baseline.seconds_for(50_000), 103)
        self.assertEqual(baseline.seconds_for(50_000, runs=10), 130)

    def test_the_prefix_grows_until_its_search_is_long_enough(self):
        workload = BY_NAME["bt2-pairs"]
        count, seconds = time_prefix(workload, 10**12, 4, lambda count: 4 + count / 1e8)
        self.assertEqual(seconds, 4 + count / 1e8)
        self.assertTrue(3 <= seconds - 4 <= 6.01, seconds)
        self.assertEqual(time_prefix(workload, 500, 4, lambda count: 4.1), (500, 4.1))

    def test_abbreviations_are_those_of_release_1(self):
        _, (result,) = self.bench("exact", "--no", "--reuse")
        self.assertEqual((result["reads"], result["checks"]), (500, {}))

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


@pytest.mark.needs("cutadapt", "samtools", "bowtie2-build-s")
class Bowtie2BenchTest(SmallBench):
    def stand_in(self, aligner_options="", builder_options=""):
        """A value for $BOWTIE2_BIN. The benchmark's own logic needs no real Bowtie 2.5.4."""
        folder = self.folder / "peer"
        folder.mkdir()
        version = '[ "$1" != --version ] || exec echo version 2.5.4'
        for name, program, options in (
            ("bowtie2-align-s", "gpualign2", f"--device cpu {aligner_options}"),
            ("bowtie2-build-s", "bowtie2-build-s", builder_options),
        ):
            run = f'shift 2; exec "{find_program(program)}" {options} "$@"'  # without --wrapper
            (folder / name).write_text(f"#!/bin/sh\n{version}\n{run}\n")
            (folder / name).chmod(0o755)
        return str(folder)

    def assert_all_run_and_are_checked(self, *options, **variables):
        _, results = self.bench("bowtie2,bt2-stream", *options, **variables)
        names = [workload.name for workload in OF_BOWTIE2]
        self.assertEqual([result["name"] for result in results], [*names, "bt2-stream"])
        for result in results:
            self.assertEqual(list(result["checks"].values()), [True])
        self.assertTrue(
            all(each["bowtie_seconds"] or each["pipe_seconds"] for each in results[:-1])
        )
        reads = {result["name"]: result["reads"] for result in results}
        expected = {"bt2-single": 100, "bt2-local": 20, "bt2-short": 1000, "bt2-stream": 2000}
        self.assertEqual({name: reads[name] for name in expected}, expected)

    def test_every_workload_runs_on_a_given_genome(self):
        fasta = ROOT / "data" / "genome.fa.gz"
        self.assert_all_run_and_are_checked("--fasta", fasta, BOWTIE2_BIN=self.stand_in())

    @pytest.mark.slow
    def test_every_workload_gives_bowtie_2s_output(self):
        try:
            oracle_folder()
        except ToolError as error:
            self.skipTest(str(error))
        self.assert_all_run_and_are_checked()

    def test_other_output_fails(self):
        wrong = self.stand_in("--mp 5,2", "-o 3")
        _, results = self.bench("bt2-pairs,bt2-build,bt2-raw-atac", status=1, BOWTIE2_BIN=wrong)
        expected = [{"Bowtie 2": False}, {"bowtie2-build": False}, {"the pipe": False}]
        self.assertEqual([result["checks"] for result in results], expected)

    def test_gpualign_is_refused_as_its_own_peer(self):
        compat = Path(find_program("gpualign2")).parent / "compat2"
        command = [ROOT / "scripts" / "bench", "--work", "work", "--workloads", "bt2-short"]
        message = self.run_command(*command, status=2, BOWTIE2_BIN=str(compat))
        self.assertIn("is gpualign2, and so no oracle", message)

    @pytest.mark.slow
    def test_the_plot_sets_whole_jobs_beside_their_pipes(self):
        if subprocess.run(["python3", "-c", "import matplotlib"], capture_output=True).returncode:
            self.skipTest("not installed: matplotlib")
        _, results = self.bench("whole-job", BOWTIE2_BIN=self.stand_in())
        self.bench("whole-job", "--report", "work/results.json", "--plot", "jobs.svg")
        picture = (self.folder / "jobs.svg").read_text()
        for result in results:
            self.assertIn(BY_NAME[result["name"]].title, picture)
            self.assertIn(f"({result['pipe_seconds'] / result['seconds']:.1f}x)", picture)
        self.assertIn("cutadapt | bowtie2 | samtools", picture)
