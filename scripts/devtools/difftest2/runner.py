"""Runs a case through gpualign2 and Bowtie 2, and its genome through their index tools."""

import gzip
import hashlib
import itertools
import re
from dataclasses import replace
from pathlib import Path

from devtools.difftest.case import Case
from devtools.difftest.genome import Genome
from devtools.difftest.layout import Inputs, lay_out
from devtools.difftest.runner import OracleError, Runner
from devtools.difftest2.case import SIDE_FILES
from devtools.outcome import Outcome, first_difference, run_aligner
from devtools.programs import made_once, oracle_folder, run_checked, words
from devtools.sequences import fasta_text

_OWN_LINE = re.compile(r"^# .*\n", re.MULTILINE)
_CLOCK = re.compile(r"\d\d:\d\d:\d\d$", re.MULTILINE)
# Of --read-times' counters, all but the four that --show-work prints.
_OTHER_COUNTER = re.compile(rb"\t(?:XT|Xu|Y[EeLlUuR]|Z[BRFf]):[iZ]:[\d,]+")
_SOURCES = {"-U", "-1", "--12", "--tab6", "--interleaved", "-b"}
_WRAPPERS_OWN = {"--no-unal", "--un-conc-gz", "-b", "-U", *SIDE_FILES}
_INSPECTIONS = (["-s"], ["-n"], ["-a", "37"], ["-e"])


def _oracle(tool: str, genome: Genome) -> list[str]:
    """Without the wrapper, which costs more than a small run does."""
    width = "l" if genome.index_kind == "bt2l" else "s"
    return words(oracle_folder() / f"bowtie2-{tool}-{width}", "--wrapper", "basic-0")


def digest(outcome: Outcome) -> str:
    return hashlib.sha256(repr(sorted(outcome.files.items())).encode()).hexdigest()[:16]


class Bowtie2Runner(Runner):
    def difference(self, case: Case) -> str | None:
        expected = self.outcome(case, of_oracle=True)
        if failure := expected.failure():
            raise OracleError(f"Bowtie 2 failed: {failure}")
        return first_difference(expected, self.outcome(case, of_oracle=False))

    def outcome(self, case: Case, of_oracle: bool, inputs: Inputs | None = None) -> Outcome:
        """One side's files and messages, with digests of its index and of what it says of that."""
        folder = self.folder_of(case)
        folder.mkdir(parents=True, exist_ok=True)
        index = self._index(case.genome, of_oracle)
        (folder / "index").unlink(missing_ok=True)
        (folder / "index").symlink_to(index)
        inputs = inputs or lay_out(case.layout, case.records)
        for name, content in inputs.files.items():
            (folder / name).write_bytes(content)
        if of_oracle:
            command, side = self._commands(case, inputs)[0], "bowtie"
        else:
            command, side = self._own_command(case, inputs), "gpualign"
        outcome = run_aligner(command, folder / side, self.timeout, inputs.stdin)
        files = {name: _OTHER_COUNTER.sub(b"", text) for name, text in outcome.files.items()}
        files |= {name: gzip.decompress(files[name]) for name in files if name.endswith(".gz")}
        files["summary"] = _CLOCK.sub("", _OWN_LINE.sub("", outcome.stderr)).encode()
        return replace(outcome, files={"index": (index / "digests").read_bytes(), **files})

    def _arguments(self, case: Case, inputs: Inputs) -> list[str]:
        reads = list(inputs.arguments)
        if not _SOURCES.intersection(reads):
            reads.insert(-1, "-U")
        output = ["-S", "out.sam"] * case.to_file
        return [*itertools.chain(*case.options), "-x", "../index/genome", *output, *reads]

    def _own_command(self, case: Case, inputs: Inputs) -> list[str]:
        program, *extra = self.gpualign
        return [program, *itertools.chain(*case.tuning), *extra, *self._arguments(case, inputs)]

    def _commands(self, case: Case, inputs: Inputs) -> tuple[list[str], list[str]]:
        arguments = self._arguments(case, inputs)
        wrapped = _WRAPPERS_OWN.intersection([*itertools.chain(*case.options), *inputs.arguments])
        oracle = words(oracle_folder() / "bowtie2") if wrapped else _oracle("align", case.genome)
        theirs = ["--read-times" if word == "--show-work" else word for word in arguments]
        return [*oracle, *theirs], self._own_command(case, inputs)

    def _index(self, genome: Genome, of_oracle: bool) -> Path:
        def tool(name: str) -> list[str]:
            if of_oracle:
                return _oracle(name, genome)
            return [
                f"{self.gpualign[0]}-{name}",
                *["--large-index"] * (genome.index_kind == "bt2l"),
            ]

        def build(folder: Path) -> None:
            fasta, prefix = folder / "reference.fa", folder / "genome"
            fasta.write_text(fasta_text(genome.sequences))
            rates = ("-o", genome.offset_rate, "-t", genome.ftab_length)
            run_checked([*tool("build"), "-q", *rates, fasta, prefix])
            texts = {path.name: path.read_bytes() for path in sorted(folder.glob("genome.*"))}
            for options in _INSPECTIONS:
                texts[f"inspect {options[0]}"] = run_checked([*tool("inspect"), *options, prefix])
            lines = (f"{name} {hashlib.sha256(text).hexdigest()}\n" for name, text in texts.items())
            (folder / "digests").write_text("".join(lines))

        side = "bowtie" if of_oracle else "gpualign"
        return made_once(self.work / f"genome-{genome.number}-{genome.index_kind}-{side}", build)
