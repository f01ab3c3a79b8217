"""One pass gives what its pipe gives, and the tools that say so notice when it does not."""

import json
import shutil
import unittest

import pytest
from scratch import ScratchTest

from devtools.programs import ROOT, ToolError, find_program, oracle_folder


class PipeTest(ScratchTest):
    def setUp(self):
        super().setUp()
        try:
            self.tools = [find_program(name) for name in ("cutadapt", "samtools", "featureCounts")]
        except ToolError as error:
            raise unittest.SkipTest(str(error)) from error

    def spoiled(self, command):
        """A value for $GPUALIGN_BIN whose gpualign runs `command` after one pass."""
        shutil.rmtree(self.folder / "bin", ignore_errors=True)
        folder = self.wrong_aligner(afterwards=f'case "$*" in *--trim*) {command};; esac')
        for tool in self.tools:
            (self.folder / "bin" / tool.rpartition("/")[2]).symlink_to(tool)
        return folder


class DifftestTest(PipeTest):
    EVERY_STAGE = 59  # a seed

    def difftest(self, *arguments, status, **variables):
        command = [ROOT / "scripts" / "difftest", "--one-pass", "--keep", "kept", "--no-shrink"]
        return self.run_command(*command, *arguments, status=status, **variables)

    def test_random_cases_are_identical(self):
        self.assertIn("20 identical", self.difftest("-n", 20, status=0))

    def test_a_fault_in_any_output_is_noticed(self):
        fewer = "samtools view -b -F 16 -o x out.bam"
        for command, message in {
            f"{fewer} && mv x out.bam && samtools index out.bam": "out.bam, line",
            f"{fewer} && samtools index x out.bam.bai && rm x": "out.bam",
            "rm out.bam.bai": "pipe wrote",
            "sed -i '$s/$/0/' counts.tsv": "counts.tsv, line",
            "sed -i 's/\"output\": /&1/' reports/*.json": "trimming report, line",
            "sed -i 's/\"EXAMINED\": /&1/' reports/*": "duplicate report, line",
            "touch ../spill/left": "temporary folder",
        }.items():
            wrong = self.spoiled(command)
            output = self.difftest("--seeds", self.EVERY_STAGE, status=1, GPUALIGN_BIN=wrong)
            self.assertIn(message, output.partition("run.sh")[2])


class Difftest2Test(PipeTest):
    def difftest(self, *arguments, status, **variables):
        command = [ROOT / "scripts" / "difftest2", "--one-pass", "--keep", "kept", "--no-shrink"]
        return self.run_command(*command, *arguments, status=status, **variables)

    def stand_in(self, options=""):
        """A value for $BOWTIE2_BIN with plain gpualign2, which the recorded digests vouch for."""
        folder = self.folder / "peer"
        folder.mkdir()
        for name, line in (
            ("bowtie2-align-s", "echo version 2.5.4"),
            ("bowtie2", f'exec "{find_program("gpualign2")}" --device cpu -p 1 "$@" {options}'),
        ):
            (folder / name).write_text(f"#!/bin/sh\n{line}\n")
            (folder / name).chmod(0o755)
        return str(folder)

    def test_bam_and_stages_agree_with_plain_output(self):
        self.assertIn(
            "10 identical", self.difftest("-n", 10, status=0, BOWTIE2_BIN=self.stand_in())
        )

    def test_other_records_are_noticed_in_plain_bam(self):
        output = self.difftest("--seeds", 0, status=1, BOWTIE2_BIN=self.stand_in("-5 2"))
        self.assertIn("out.bam, line", output)

    @pytest.mark.slow
    def test_random_cases_equal_bowtie_2s_pipe(self):
        try:
            oracle_folder()
        except ToolError as error:
            self.skipTest(str(error))
        self.assertIn("60 identical", self.difftest("-n", 60, status=0))


class BenchTest(PipeTest):
    def bench(self, workloads, status, **variables):
        command = [ROOT / "scripts" / "bench", "--device", "cpu", "--work", "work", "--repeats", 1]
        command += ["--genome-length", "100k", "--scale", 0.00005, "--workloads", workloads]
        self.run_command(*command, status=status, **variables)
        results = json.loads((self.folder / "work" / "results.json").read_text())["results"]
        return [result["checks"] for result in results]

    def test_raw_workloads_equal_their_pipes(self):
        self.assertEqual(self.bench("raw-small-rna,raw-atac", 0), [{"the pipe": True}] * 2)

    def test_other_records_fail(self):
        unmark = "samtools view -b --remove-flags DUP -o x out.bam && mv x out.bam"
        wrong = self.spoiled(f"cd work/output && {unmark} && samtools index out.bam")
        self.assertEqual(self.bench("raw-atac", 1, GPUALIGN_BIN=wrong), [{"the pipe": False}])
