"""A small sequencing project in a scratch folder, and the two ways to run Bowtie's names on it."""

import gzip
import shlex
import tempfile
import unittest
from pathlib import Path
from random import Random

from devtools.outcome import first_difference, run_aligner
from devtools.programs import build_with_bowtie, find_oracle, find_program
from devtools.sequences import (
    Read,
    fasta_text,
    fastq_record,
    mutate,
    random_bases,
    reverse_complement,
)

TIMEOUT = 120
READ_COUNT = 160
COMPAT = Path(find_program("gpualign")).parent / "compat"


def make_genome(random):
    """Unique stretches, a family of near copies, exact copies and gaps."""
    family, exact = random_bases(random, 260), random_bases(random, 260)
    sequences = []
    for number in range(8):
        parts = [random_bases(random, 500), mutate(random, family, number), exact * (number % 3)]
        sequences.append((f"seq{number} of eight", ("NNN" * (number % 2)).join(parts)))
    return sequences


def make_fragment(random, genome, length):
    bases = random.choice(genome)[1] if random.random() < 0.85 else random_bases(random, 300)
    start = random.randrange(len(bases) - length)
    fragment = bases[start : start + length]
    return reverse_complement(fragment) if random.random() < 0.4 else fragment


def sequenced(random, name, bases):
    bases = mutate(random, bases, random.choice([0, 0, 0, 1, 1, 2, 3]))
    return Read(name, bases, random_bases(random, len(bases), "#+5?DII"))


def write_project(folder):
    random = Random(5)
    genome = make_genome(random)
    (folder / "genome.fa").write_text(fasta_text(genome))
    build_with_bowtie(folder / "genome.fa", folder / "genome", "ebwt", "-t", 6)

    reads, first, second = [], [], []
    for i in range(READ_COUNT):
        single = make_fragment(random, genome, random.randint(18, 60))
        reads.append(sequenced(random, f"r{i} length={len(single)}", single))
        fragment = make_fragment(random, genome, random.randint(50, 200))
        first.append(sequenced(random, f"p{i}/1", fragment[:40]))
        second.append(sequenced(random, f"p{i}/2", reverse_complement(fragment)[:36]))
    for name, records in (("reads.fq", reads), ("a.fq", first), ("b.fq", second)):
        (folder / name).write_text("".join(map(fastq_record, records)))
    (folder / "reads.fq.gz").write_bytes(gzip.compress((folder / "reads.fq").read_bytes()))
    (folder / "reads.fa").write_text(fasta_text((read.name, read.bases) for read in reads))
    (folder / "counted.txt").write_text("".join(f"{read.bases}\t7\n" for read in reads))
    lines = [[read.name, read.bases, read.qualities] for read in reads[:50]]
    lines[25:25] = (
        [a.name[:-2], a.bases, a.qualities, b.bases, b.qualities]
        for a, b in zip(first, second, strict=True)
    )
    (folder / "mixed.tsv").write_text("".join("\t".join(line) + "\n" for line in lines))


class ProjectTest(unittest.TestCase):
    """Commands run in a folder within the project's, so they find its files under `..`."""

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="gpualign-callers-")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        write_project(cls.folder)

    def run_ours(self, line, program="bowtie", stdin=b""):
        command = [COMPAT / program, *shlex.split(line)]
        return run_aligner(command, self.folder / "ours", TIMEOUT, stdin)

    def run_bowtie(self, line, program="bowtie", stdin=b""):
        command = [find_oracle(program), *shlex.split(line)]
        outcome = run_aligner(command, self.folder / "bowtie", TIMEOUT, stdin)
        self.assertIsNone(outcome.failure())
        return outcome

    def assert_as_bowtie(self, line, program="bowtie", stdin=b""):
        """`{threads}` is 1 for Bowtie, whose threads scramble its output. Gives both outcomes."""
        expected = self.run_bowtie(line.format(threads=1), program, stdin)
        outcome = self.run_ours(line.format(threads=3), program, stdin)
        self.assertIsNone(first_difference(expected, outcome))
        return expected, outcome
