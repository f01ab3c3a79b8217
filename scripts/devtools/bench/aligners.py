"""How the two aligners and their peers are called."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from devtools.programs import Word, bowtie_command, index_kind_at, oracle_folder, words


@dataclass(frozen=True)
class Aligner:
    program: str
    peer: str
    prefix_seconds: float  # of the peer's search: enough to drown the noise in its loading time
    patience: float  # seconds after which no repeat starts

    @property
    def builder(self) -> str:
        return f"{self.program}-build"

    def peer_command(self, index: Path, threads: int) -> list[str]:
        kind = index_kind_at(index)
        if self == BOWTIE1:
            return bowtie_command(kind, threads)
        program = oracle_folder() / f"bowtie2-align-{'l' if kind == 'bt2l' else 's'}"
        return words(program, "--wrapper", "basic-0", "-p", threads)

    def index_arguments(self, index: Path) -> list[Word]:
        """With whatever it takes to get SAM."""
        return ["-S", "-x", index] if self == BOWTIE1 else ["-x", index]

    def file_arguments(self, reads: Sequence[Word], output: Word) -> list[Word]:
        if len(reads) == 2:
            inputs: list[Word] = ["-1", reads[0], "-2", reads[1]]
        else:
            inputs = [*reads] if self == BOWTIE1 else ["-U", *reads]
        return [*inputs, output] if self == BOWTIE1 else [*inputs, "-S", output]


BOWTIE1 = Aligner("gpualign", "Bowtie", prefix_seconds=2.5, patience=40)
BOWTIE2 = Aligner("gpualign2", "Bowtie 2", prefix_seconds=6, patience=10)
