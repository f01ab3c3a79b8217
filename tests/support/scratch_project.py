"""A small sequencing project in a scratch folder, for tests of whole programs."""

import gzip
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from random import Random

import pytest
from settings import DEVICE, DEVICE_OPTIONS, TIMEOUT

from devtools.programs import find_program, run_checked, words
from devtools.sequences import (
    Read,
    fasta_text,
    fastq_record,
    mutate,
    random_bases,
    reverse_complement,
)


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {what}")
        time.sleep(0.01)


def without_program_line(content):
    return b"".join(line for line in content.splitlines(True) if not line.startswith(b"@PG"))


def files_in(folder):
    """Name and content of every file directly in the folder, hidden ones too."""
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.any_device
class ScratchProject(unittest.TestCase):
    """Each test gets a genome with a repeat, so that `-m 1` suppresses some reads."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="gpualign-test-")
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name).resolve()
        self.out = self.root / "out"
        self.out.mkdir()
        self.random = Random(7)
        unique = random_bases(self.random, 8000)
        self.genome = unique + unique[:2000]
        self.reference = self.root / "genome.fa"
        self.reference.write_text(fasta_text([("chr1", self.genome)]))
        self.index = self.root / "index" / "genome"

    def build_command(self, prefix):
        builder = find_program("gpualign-build")
        return words(builder, "--device", DEVICE, "-q", "-t", 4, self.reference, prefix)

    def build_index(self):
        self.index.parent.mkdir(exist_ok=True)
        run_checked(self.build_command(self.index))

    def write_reads(self, name, count, mates_name=None):
        """A tenth of the reads are foreign. Names that end in .gz get gzip."""
        records = {name: [], mates_name: []}
        for number in range(count):
            start = self.random.randrange(len(self.genome) - 150)
            fragment = self.genome[start : start + 150]
            if number % 10 == 9:
                fragment = random_bases(self.random, 150)
            for file, bases in ((name, fragment), (mates_name, reverse_complement(fragment))):
                bases = mutate(self.random, bases[:36], number % 2)
                records[file].append(fastq_record(Read(f"r{number}", bases, "I" * 36)))
        for file in filter(None, records):
            text = "".join(records[file]).encode()
            (self.root / file).write_bytes(gzip.compress(text) if file.endswith(".gz") else text)
        return self.root / name

    def write_sheet(self, count, reads):
        """Samples s0, s1, ...; every third is paired. Gives their arguments for single runs."""
        rows, arguments = ["sample,reads,reads2"], {}
        for number in range(count):
            name = f"s{number}"
            first, second = f"{name}.fq.gz", f"{name}_2.fq" if number % 3 == 2 else ""
            self.write_reads(first, reads, second)
            rows.append(f"{name},{first},{second}")
            arguments[name] = ["-1", first, "-2", second] if second else [first]
        (self.root / "sheet.csv").write_text("\n".join(rows) + "\n")
        return arguments

    def align_command(self, *arguments):
        aligner = find_program("gpualign")
        return words(aligner, *DEVICE_OPTIONS, "-p", 2, "-x", self.index, *arguments)

    def run_command(self, command, status=0, **keywords):
        """With `status` None, any exit status will do."""
        keywords.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(
            command, cwd=self.root, stderr=subprocess.PIPE, timeout=TIMEOUT, **keywords
        )
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr.decode(errors="replace"))
        return done

    def assert_as_single_runs(self, arguments, *options):
        for name, reads in arguments.items():
            single = self.run_command(self.align_command(*options, *reads))
            self.assertIn(b"\tchr1\t", single.stdout)
            self.assertEqual(
                without_program_line((self.out / f"{name}.sam").read_bytes()),
                without_program_line(single.stdout),
            )
            self.assertEqual((self.out / f"{name}.log").read_bytes(), single.stderr)
