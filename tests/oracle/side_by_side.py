"""What the side-by-side tests share."""

import re
import tempfile
import unittest
from pathlib import Path

import pytest
from settings import DEVICE_OPTIONS, TIMEOUT, WORK

from devtools.outcome import first_difference, run_aligner
from devtools.programs import bowtie_command, find_program, made_once, run_checked, words
from devtools.sequences import Read, fasta_text, fastq_record


def gpualign_command():
    return words(find_program("gpualign"), *DEVICE_OPTIONS)


def shared_index(name, reference, *options):
    """`reference` is a FASTA file, or a function that gives names and bases."""

    def build(folder):
        fasta = reference
        if callable(reference):
            fasta = folder / "genome.fa"
            fasta.write_text(fasta_text(reference()))
        builder = find_program("gpualign-build")
        run_checked([builder, "--device", "cpu", "-q", *options, fasta, folder / "genome"], TIMEOUT)

    return made_once(WORK / name, build) / "genome"


class for_each:
    """Makes one test of each case, so that they can run in parallel."""

    def __init__(self, cases):
        self.cases = cases

    def __call__(self, method):
        self.method = method
        return self

    def __set_name__(self, owner, name):
        delattr(owner, name)
        for case in self.cases:
            label = re.sub(r"\W+", "_", str(case)).strip("_") or "default"
            assert not hasattr(owner, f"{name}_{label}"), label
            setattr(owner, f"{name}_{label}", lambda test, case=case: self.method(test, case))


def plain_reads(sequences):
    return [Read(f"r{i}", bases, "I" * len(bases)) for i, bases in enumerate(sequences)]


def aligned_count(outcome):
    return int(re.search(rb"at least one alignment: (\d+)", outcome.files["summary"])[1])


@pytest.mark.any_device
class SideBySideTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(dir=WORK)
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write_reads(self, reads, name="reads.fq"):
        path = self.folder / name
        path.write_text("".join(map(fastq_record, reads)))
        return path

    def simulate(self, fasta, count, length, paired=False, seed=1):
        """Gives the arguments that name the reads."""
        first, second = self.folder / "reads_1.fq", self.folder / "reads_2.fq"
        command = [find_program("gpualign-simulate"), "reads", fasta, "-p", 2, "--seed", seed]
        run_checked([*command, "-n", count, "-l", length, "-o", first, *["-2", second] * paired])
        return ["-1", first, "-2", second] if paired else [first]

    def bowtie(self, *arguments):
        outcome = run_aligner([*bowtie_command(), *arguments], self.folder / "bowtie", TIMEOUT)
        self.assertIsNone(outcome.failure())
        return outcome

    def gpualign(self, *arguments):
        return run_aligner([*gpualign_command(), *arguments], self.folder / "gpualign", TIMEOUT)

    def assert_same(self, expected, outcome):
        if difference := first_difference(expected, outcome):
            self.fail(difference)

    def assert_as_bowtie(self, *arguments, own=()):
        """Gives Bowtie's outcome, in which some read must align."""
        expected = self.bowtie(*arguments)
        self.assertGreater(aligned_count(expected), 0)
        self.assert_same(expected, self.gpualign(*own, *arguments))
        return expected
