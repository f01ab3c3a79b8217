"""Reads and pairs aimed at the corners of the search."""

from random import Random

from devtools.difftest.genome import Genome
from devtools.difftest.search import OptionSet
from devtools.sequences import BASES, Read, random_bases, reverse_complement, substitute

Record = tuple[Read, ...]  # one read, or two mates

# Below this Bowtie aborts in some modes, where gpualign departs from it on purpose.
MIN_LENGTH = 4
MAX_LENGTH = 300

_QUALITY_PALETTES = [
    "".join(chr(33 + quality) for quality in qualities)
    for qualities in (
        [40],
        range(42),
        range(94),
        [*range(28, 42), *range(28, 42), 2, 8, 12, 20],
        [0, 1, 2, 3, 4, 10, 20, 30, 40, 40],  # half of the mismatches cost nothing
        [4, 5, 14, 15, 24, 25],  # both sides of each step in rounding
        [2, 11, 25, 37, 37, 37],
    )
]


class ReadMaker:
    def __init__(self, random: Random, genome: Genome, search: OptionSet) -> None:
        self._random = random
        self._genome = genome
        self._search = search
        self._palettes = random.sample(_QUALITY_PALETTES, random.choice([1, 2, 4]))
        self._n_chance = random.choice([0.02, 0.05, 0.3])
        self._lengths = self._choose_lengths()
        self._sequence_lengths = [len(bases) for _, bases in genome.sequences]

    def records(self, paired_share: float) -> list[Record]:
        """As many as Bowtie aligns in some tens of milliseconds."""
        records: list[Record] = []
        work = 0.0
        while work < 1 and len(records) < 250:
            if records and self._random.random() < 0.08:
                # The same bases under another name get other random draws.
                parts = [(read.bases, read.qualities) for read in records[-1]]
            elif self._random.random() < paired_share:
                parts = [self._sequenced(bases, 0.5) for bases in self._mate_templates()]
            else:
                parts = [self._sequenced(self._single_template(), 0.15)]
            names = self._names(len(records), len(parts))
            records.append(
                tuple(Read(name, *part) for name, part in zip(names, parts, strict=True))
            )
            work += self._work(records[-1])
        return records

    def _choose_lengths(self) -> list[int]:
        ftab = self._genome.ftab_length
        seed = self._search.number("-l", 28)
        edges = [ftab - 1, ftab, ftab, ftab + 1, 2 * ftab - 1, 2 * ftab, seed - 1, seed, seed + 1]
        lengths = self._random.choice(
            [
                [self._random.choice([18, 22, 25, 36, 50, 76, 100])],
                [*range(12, 60)],
                [*range(12, 60), *edges],
                [*range(4, 30), *edges],
                [*range(4, 100), 31, 32, 33, 63, 64, 65, 127, 128, 129, 150, 255, 256, 257, 300],
            ]
        )
        return [min(max(length, MIN_LENGTH), MAX_LENGTH) for length in lengths]

    def _work(self, record: Record) -> float:
        """A rough share of a case's time: a read that matches nearly anywhere costs most."""
        search = self._search
        length = min(len(read.bases) for read in record)
        length -= search.number("-5", 0) + search.number("-3", 0)
        if search.has("-v"):
            constrained = length - 1.8 * search.number("-v", 0)
        else:
            seed = min(length, search.number("-l", 28))
            constrained = seed - 1.8 * search.number("-n", 2)
            if search.number("-e", 70) <= 100:
                constrained += (length - seed) / 4
        rows = len(self._genome.text) * 4 ** -max(constrained, 0)
        exhaustive = search.has("-a") and not search.has("-m", "-M")
        if len(record) == 2:
            return 0.006 + (rows if search.has("-y") else min(rows, 1000)) / 20_000
        return 0.003 + rows / (30_000 if exhaustive else 200_000)

    def _stretch(self, length: int, within_sequence: bool = False) -> str:
        random, genome = self._random, self._genome
        kind = random.random()
        if kind < 0.05:
            return random_bases(random, length)
        fitting = [
            bases for _, bases in genome.sequences if within_sequence and len(bases) > length
        ]
        if fitting:
            source = random.choice(fitting)
        elif kind < 0.15:
            source = genome.text  # may straddle two fragments
        elif kind < 0.20:
            source = random.choice([genome.text[:length], genome.text[-length:]])
        elif kind < 0.30:
            fragment = random.choice(genome.fragments)
            source = random.choice([fragment[:length], fragment[-length:]])
        else:
            source = random.choices(genome.sequences, self._sequence_lengths)[0][1]
        start = random.randint(0, max(0, len(source) - length))
        bases = source[start : start + length].replace("N", random.choice(BASES + "N"))
        return bases + random_bases(random, length - len(bases))

    def _single_template(self) -> str:
        bases = self._stretch(self._random.choice(self._lengths))
        return reverse_complement(bases) if self._random.random() < 0.5 else bases

    def _mate_templates(self) -> tuple[str, str]:
        random, search = self._random, self._search
        orientation = next((flag for flag in ("--rf", "--ff") if search.has(flag)), "--fr")
        trim5, trim3 = search.number("-5", 0), search.number("-3", 0)
        trimmed = {"--fr": 2 * trim5, "--rf": 2 * trim3, "--ff": trim5 + trim3}[orientation]
        low, high = search.number("-I", 0) - trimmed, search.number("-X", 250) - trimmed
        if random.random() < 0.8:
            high = min(high, max(self._sequence_lengths))
        first, second = (
            min(random.choice(self._lengths), max(high - random.randint(0, 20), MIN_LENGTH))
            for _ in range(2)
        )
        longer = max(first, second)
        if random.random() < 0.35:
            span = random.choice([low, high, longer, longer + 1]) + random.randint(-1, 1)
        else:
            span = random.randint(max(low, longer), max(low, longer, high))
        fragment = self._stretch(max(span, longer), within_sequence=random.random() < 0.7)
        if random.random() < 0.5:
            fragment = reverse_complement(fragment)
        upstream, downstream = fragment[:first], fragment[-second:]
        if random.random() < 0.08:  # one mate within the other, or beside it
            start = random.randint(0, min(first, len(fragment) - second))
            downstream = fragment[start : start + second]
        if random.random() < 0.05:
            orientation = random.choice(["--fr", "--rf", "--ff"])
        return (
            reverse_complement(upstream) if orientation == "--rf" else upstream,
            reverse_complement(downstream) if orientation == "--fr" else downstream,
        )

    def _with_errors(self, template: str) -> str:
        random = self._random
        reach = min(len(template), random.choice([self._search.number("-l", 28), MAX_LENGTH]))
        errors = min(reach, random.choice([0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 4, 6]))
        bases = substitute(random, template, random.sample(range(reach), errors))
        if random.random() < self._n_chance:
            for _ in range(random.choice([1, 1, 1, 2, 3, 5])):
                place = random.randrange(len(bases))
                bases = f"{bases[:place]}N{bases[place + 1 :]}"
        return bases

    def _sequenced(self, template: str, flawless_chance: float) -> tuple[str, str]:
        """Bases with errors and qualities, and with the flanks that trimming will take off."""
        random = self._random
        bases = template if random.random() < flawless_chance else self._with_errors(template)
        bases = (
            random_bases(random, self._search.number("-5", 0))
            + bases
            + random_bases(random, self._search.number("-3", 0))
        )
        return bases, "".join(random.choices(random.choice(self._palettes), k=len(bases)))

    def _names(self, number: int, count: int) -> list[str]:
        random = self._random
        name = f"r{number}" + random.choice(["", "", "", "", ":1:FC:7", " 1:N:0", "é", "/1 x"])
        if count == 1:
            return [name + random.choice(["", "", "", "/1"])]
        suffixes = random.choice([("", ""), ("/1", "/2"), ("/1", "/2"), ("/2", "/1"), ("a", "b")])
        return [name + suffix for suffix in suffixes]
