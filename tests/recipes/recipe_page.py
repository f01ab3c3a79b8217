"""Reads docs/recipes.md, and runs a recipe as the page prints it."""

import gzip
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from settings import TIMEOUT

from devtools.programs import ROOT, find_program, run_checked
from devtools.sequences import fasta_text

_PARTS = re.split(r"^## (.*)\n", (ROOT / "docs" / "recipes.md").read_text(), flags=re.MULTILINE)
SECTIONS = dict(zip(_PARTS[1::2], _PARTS[2::2], strict=True))


def commands_of(heading):
    """Commands are indented; a file's content is fenced."""
    return "".join(re.findall(r"^    (.*\n)", SECTIONS[heading], flags=re.MULTILINE))


def file_shown_in(heading):
    return re.search(r"^```\w+\n(.*?)^```", SECTIONS[heading], flags=re.MULTILINE | re.DOTALL)[1]


class RecipeTest(unittest.TestCase):
    HEADING = ""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="gpualign-test-")
        self.addCleanup(scratch.cleanup)
        self.home = Path(scratch.name)
        self.folder = self.home / "work"
        self.folder.mkdir()

    def run_recipe(self, **variables):
        programs = self.home / "gpualign" / "build" / "bin"
        programs.parent.mkdir(parents=True)
        programs.symlink_to(Path(find_program("gpualign")).parent)
        if picard := shutil.which("PicardCommandLine"):
            (self.home / "picard").symlink_to(picard)
        self.write("multiqc_config.yaml", "no_version_check: true\n")
        path = os.pathsep.join([str(programs), str(self.home), os.environ["PATH"]])
        done = subprocess.run(
            ["bash", "-euxo", "pipefail", "-c", commands_of(self.HEADING)],
            cwd=self.folder,
            env=os.environ | {"PATH": path, "HOME": str(self.home), **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=TIMEOUT,
        )
        self.assertEqual(done.returncode, 0, done.stdout[-3000:])

    def write(self, name, text):
        content = gzip.compress(text.encode(), 1) if name.endswith(".gz") else text.encode()
        (self.folder / name).write_bytes(content)

    def read(self, name):
        """`name` may also be an absolute path."""
        path = self.folder / name
        return (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()).decode()

    def rows(self, name):
        return [line.split("\t") for line in self.read(name).splitlines()]

    def records(self, bam, *options):
        text = run_checked(["samtools", "view", *options, self.folder / bam]).decode()
        return [line.split("\t") for line in text.splitlines()]

    def simulate(self, sequences, count, seed, *options, paired=False):
        """The FASTQ text of each mate, drawn from these sequences. Names start with SIM<seed>."""
        source, paths = self.home / "source.fa", [self.home / "1.fq", self.home / "2.fq"]
        source.write_text(fasta_text([(f"s{i}", bases) for i, bases in enumerate(sequences)]))
        command = [find_program("gpualign-simulate"), "reads", source, "-n", count, "--seed", seed]
        command += ["--foreign", 0, *options, "-o", paths[0], *["-2", paths[1]] * paired]
        run_checked(command)
        return [path.read_text() for path in paths[: 1 + paired]]

    def write_mix(self, names, *parts):
        """Joins what `simulate` gave, into one file for each mate."""
        for name, texts in zip(names.split(), zip(*parts, strict=True), strict=True):
            self.write(name, "".join(texts))

    def assert_multiqc_shows_every_report(self, count):
        sources = {Path(row[-1]).name for row in self.rows("multiqc_data/multiqc_sources.txt")[1:]}
        reports = {path.name for path in (self.folder / "qc").iterdir()}
        self.assertEqual((len(reports), reports), (count, sources))
