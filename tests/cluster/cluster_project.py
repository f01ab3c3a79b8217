"""What the tests of scripts/cluster share."""

import functools
import os
import shlex
import shutil
from pathlib import Path

import pytest
from scratch_project import ScratchProject, without_program_line
from settings import DEVICE

from devtools.programs import ROOT, find_program, run_checked, words

SCRIPTS = ROOT / "scripts" / "cluster"

# Every shell, YAML, awk, sbatch and Snakemake each read something into this.
AWKWARD = """a 'b' "c" $HOME `id` {x} %j \\n #d: *"""


@functools.cache
def snakemake_of(version):
    """Debian has 7, and requirements.txt gives 9. Skips the test if that one is missing."""
    for folder in [ROOT / "build" / "snakemake-venv" / "bin", *os.get_exec_path()]:
        program = shutil.which("snakemake", path=folder)
        if program and run_checked([program, "--version"]).startswith(b"%d." % version):
            return program
    pytest.skip(f"not installed: Snakemake {version}")


class ClusterProject(ScratchProject):
    def use_environment(self, inherited):
        """Scripts in bin/ stand before the programs."""
        (self.root / "bin").mkdir()
        programs = Path(find_program("gpualign")).parent
        path = os.pathsep.join(words(self.root / "bin", programs, inherited["PATH"]))
        # With CI set, Snakemake 7 looks at its jobs every second and not every ten.
        self.environment = inherited | {"PATH": path, "HOME": str(self.root), "CI": "true"}

    def stand_in(self, name, script):
        (self.root / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.root / "bin" / name).chmod(0o755)

    def use_awkward_names(self):
        self.out = self.root / f"out {AWKWARD}"
        self.index = self.root / f"index {AWKWARD}" / "genome"
        self.reference = self.reference.rename(self.root / f"{AWKWARD}.fa")

    def run_snakemake(self, version, *options, status=0, **settings):
        """Gives all that it printed. A setting of None is left out."""
        usual = {"samples": "sheet.csv", "out_dir": self.out, "index": self.index}
        usual |= {"reference": self.reference, "options": f"-S --best --device {DEVICE}"}
        config = [
            f"{key}={value}" for key, value in (usual | settings).items() if value is not None
        ]
        command = words(snakemake_of(version), "-s", SCRIPTS / "Snakefile", *options)
        command += ["--config", *config] if config else []
        done = self.run_command(command, status, env=self.environment)
        return (done.stdout + done.stderr).decode()

    def one_pass_options(self, folder):
        """For gpualign2."""
        return words(
            *("--device", DEVICE, "--trim", "-a 'ACGT$' -m 20", "--markdup", "--bam"),
            *("--rg-id", "%", "--rg", f"DS:{AWKWARD}"),
            *("--counts", folder / f"{AWKWARD}.tsv", "--reports", folder / "qc"),
        )

    def one_pass_settings(self):
        return {"aligner": "gpualign2", "options": shlex.join(self.one_pass_options(self.out))}

    def assert_as_one_pass_of_the_whole_sheet(self):
        whole = self.root / "whole"
        command = words(find_program("gpualign2"), "-x", self.index, "--samples", "sheet.csv")
        self.run_command(command + words("--out-dir", whole, *self.one_pass_options(whole)))

        def comparable(path):
            if path.suffix == ".bam":
                return without_program_line(run_checked(["samtools", "view", "-h", path]))
            # Indexes and JSON reports depend on the command line.
            return None if path.suffix in (".bai", ".json") else path.read_bytes()

        def files(folder):
            paths = [path for path in [*folder.iterdir(), *folder.glob("qc/*")] if path.is_file()]
            return {str(path.relative_to(folder)): comparable(path) for path in paths}

        found, expected = files(self.out), files(whole)
        self.assertEqual(found.keys(), expected.keys())
        for name, content in expected.items():
            assert found[name] == content, name
        self.assertIn(f"\tDS:{AWKWARD}\n".encode(), found["s0.bam"])
        self.assertEqual(
            found[f"{AWKWARD}.tsv"].split()[2 : 2 + len(self.arguments)],
            [name.encode() for name in self.arguments],
        )
