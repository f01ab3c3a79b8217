"""A fault at every allocation and every write gives an error or the right output."""

import errno
import signal

import pytest
from injection import FaultTest, SampleJobTest
from scratch_project import files_in

from devtools.programs import find_program

pytestmark = pytest.mark.slow

OUTPUT_FAILURE = 3
OUT_OF_MEMORY = 4


class Commands(FaultTest):
    def single_reads(self):
        reads = self.write_reads("reads.fq.gz", 300)
        sides = ["--al", "out/al.fq", "--un", "out/un.fq", "--max", "out/max.fq"]
        return self.align_command("-S", "-m", 1, "--batch-reads", 100, *sides, reads, "out/a.sam")

    def pairs(self):
        self.write_reads("1.fq", 60, "2.fq")
        pairs = ["--best", "-1", "1.fq", "-2", "2.fq", "--un", "out/un.fq"]
        return self.align_command(*pairs, "out/a.bam")

    def samples(self):
        self.write_sheet(2, reads=20)
        return self.align_command("-p", 6, "-S", "--samples", "sheet.csv", "--out-dir", "out")

    def builder(self):
        return self.build_command("out/genome")


class InjectedWrites(Commands):
    def sweep_writes(self, command):
        for settings in (
            {"errno": errno.ENOSPC},
            {"errno": errno.EDQUOT, "lasts": 1, "like_nfs": 1},
        ):
            self.assert_right_or_refused(command, OUTPUT_FAILURE, kind="write", **settings)
        self.assert_right_or_refused(
            command, -signal.SIGTERM, kind="write", signal=signal.SIGTERM.value, like_nfs=1
        )

    def test_single_reads(self):
        self.sweep_writes(self.single_reads())

    def test_pairs(self):
        self.sweep_writes(self.pairs())

    def test_samples(self):
        self.sweep_writes(self.samples())

    def test_the_builder(self):
        self.sweep_writes(self.builder())


class InjectedAllocations(Commands):
    def test_single_reads(self):
        self.assert_right_or_refused(self.single_reads(), OUT_OF_MEMORY, kind="allocation")

    def test_pairs_when_memory_stays_short(self):
        self.assert_right_or_refused(self.pairs(), OUT_OF_MEMORY, kind="allocation", lasts=1)

    def test_samples(self):
        self.assert_right_or_refused(self.samples(), OUT_OF_MEMORY, kind="allocation")

    def test_the_builder(self):
        self.assert_right_or_refused(self.builder(), OUT_OF_MEMORY, kind="allocation")


class KilledBuilder(Commands):
    def test_a_mixture_of_two_indexes_never_opens(self):
        def whole_files():
            return {name: data for name, data in files_in(self.out).items() if name[0] != "."}

        self.run_command(self.builder())
        old = whole_files()
        self.reference.write_text(f">chr1\n{self.genome.replace('AC', 'CA', 1)}\n")
        self.run_command(self.builder())
        new = whole_files()
        mixtures = 0
        for like_nfs in (0, 1):
            settings = {"kind": "write", "signal": signal.SIGKILL.value, "like_nfs": like_nfs}
            for done in self.each_fault(
                self.builder(), lambda: self.reset_outputs(old), **settings
            ):
                if whole_files() not in (old, new):
                    mixtures += 1
                    refusal = self.run_command([find_program("gpualign-inspect"), "out/genome"], 1)
                    self.assertIn(b"genome.1.ebwt is empty", refusal.stderr, done.label)
        self.assertGreater(mixtures, 0)


class InjectedKills(SampleJobTest):
    def test_at_every_write_of_a_run_with_other_options(self):
        """The finished samples' records must not vouch for what the killed run left."""
        other = [*self.job, "--resume", "--mapq", "254"]  # its files have the same sizes
        for like_nfs in (0, 1):
            settings = {"kind": "write", "signal": signal.SIGKILL.value, "like_nfs": like_nfs}
            killed = 0
            for done in self.each_fault(other, lambda: None, **settings):
                killed += done.returncode == -signal.SIGKILL
                self.assert_resumes(done.label)
            self.assertGreater(killed, 2)
