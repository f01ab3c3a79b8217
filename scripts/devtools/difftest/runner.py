"""Runs a case through both aligners."""

import itertools
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from devtools.difftest.case import Case
from devtools.difftest.genome import Genome
from devtools.difftest.layout import Inputs, lay_out
from devtools.outcome import first_difference, run_aligner
from devtools.programs import bowtie_command, build_with_bowtie, made_once
from devtools.sequences import fasta_text


class OracleError(Exception):
    """The oracle gave no result to compare with."""


@dataclass(frozen=True)
class Runner:
    gpualign: tuple[str, ...]  # the program and the arguments that every case gets
    work: Path
    timeout: float = 60

    def difference(self, case: Case) -> str | None:
        """Leaves the inputs and both aligners' outputs in the case's folder."""
        inputs = lay_out(case.layout, case.records)
        folder = self._set_up(case, inputs.files)
        theirs, ours = self._commands(case, inputs)
        bowtie = run_aligner(theirs, folder / "bowtie", self.timeout, inputs.stdin)
        if failure := bowtie.failure():
            raise OracleError(f"Bowtie failed: {failure}")
        if "Exhausted best-first chunk memory" in bowtie.stderr:
            raise OracleError("Bowtie ran out of search memory")
        gpualign = run_aligner(ours, folder / "gpualign", self.timeout, inputs.stdin)
        return first_difference(bowtie, gpualign)

    def folder_of(self, case: Case) -> Path:
        return self.work / f"case-{case.seed}"

    def keep(self, case: Case, destination: Path) -> None:
        """Copies the case's last run, with its index and a script that repeats it."""
        shutil.rmtree(destination, ignore_errors=True)
        shutil.copytree(self.folder_of(case), destination)
        inputs = lay_out(case.layout, case.records)
        redirections = " <../stdin" * case.layout.from_stdin + " >stdout"
        lines = ["#!/bin/sh", 'cd "$(dirname "$0")" || exit']
        for name, command in zip(("bowtie", "gpualign"), self._commands(case, inputs), strict=True):
            lines.append(f"(cd {name} && rm -f ./* && {shlex.join(command)}{redirections})")
        lines.append("diff -r -I '^@PG' bowtie gpualign")
        script = destination / "run.sh"
        script.write_text("\n".join(lines) + "\n")
        script.chmod(0o755)

    def _set_up(self, case: Case, files: dict[str, bytes]) -> Path:
        folder = self.folder_of(case)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "index").symlink_to(self._index_folder(case.genome))
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return folder

    def _commands(self, case: Case, inputs: Inputs) -> tuple[list[str], list[str]]:
        kind = case.genome.index_kind
        shared = [*itertools.chain(*case.options), "-x", "../index/genome", *inputs.arguments]
        if case.to_file:
            shared.append("out.txt")
        if kind == "bt2l" and "-S" in shared:
            shared.append("--sam-nosq")  # Bowtie prints garbage for these names
        tuning = [*itertools.chain(*case.tuning), *["--large-index"] * (kind == "bt2l")]
        program, *arguments = self.gpualign
        return [*bowtie_command(kind), *shared], [program, *tuning, *arguments, *shared]

    def _index_folder(self, genome: Genome) -> Path:
        def build(folder: Path) -> None:
            fasta = folder / "genome.fa"
            fasta.write_text(fasta_text(genome.sequences))
            rates = ("-o", genome.offset_rate, "-t", genome.ftab_length)
            build_with_bowtie(fasta, folder / "genome", genome.index_kind, *rates)

        name = f"genome-{genome.number}" + "-reordered" * genome.reordered
        return made_once(self.work / name, build)
