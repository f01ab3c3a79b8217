"""Bases, reads and their text forms."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

BASES = "ACGT"
_COMPLEMENTS = str.maketrans("ACGT", "TGCA")


@dataclass(frozen=True)
class Read:
    name: str
    bases: str
    qualities: str  # Phred+33


def reverse_complement(bases: str) -> str:
    return bases.translate(_COMPLEMENTS)[::-1]


def random_bases(random: Random, length: int, letters: str = BASES) -> str:
    return "".join(random.choices(letters, k=length))


def substitute(random: Random, bases: str, places: Iterable[int]) -> str:
    letters = list(bases)
    for place in places:
        letters[place] = random.choice(BASES.replace(letters[place], ""))
    return "".join(letters)


def mutate(random: Random, bases: str, count: int) -> str:
    return substitute(random, bases, random.sample(range(len(bases)), min(count, len(bases))))


def fastq_record(read: Read) -> str:
    return f"@{read.name}\n{read.bases}\n+\n{read.qualities}\n"


def parse_fasta(text: str) -> list[tuple[str, str]]:
    """Each whole header, with its bases."""
    entries = (entry.partition("\n") for entry in ("\n" + text).split("\n>")[1:])
    return [(name.rstrip("\r"), "".join(lines.split())) for name, _, lines in entries]


def parse_fastq(text: str) -> list[Read]:
    lines = text.splitlines()
    return [Read(lines[i][1:], lines[i + 1], lines[i + 3]) for i in range(0, len(lines), 4)]


def fastq_bytes(reads: Iterable[Read]) -> bytes:
    return "".join(map(fastq_record, reads)).encode()


def fasta_text(sequences: Iterable[tuple[str, str]]) -> str:
    return "".join(f">{name}\n{bases}\n" for name, bases in sequences)
