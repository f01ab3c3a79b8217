"""Small awkward genomes, each with the settings of its index."""

import functools
from dataclasses import dataclass, replace
from random import Random

from devtools.programs import INDEX_BUILDERS
from devtools.sequences import BASES, mutate, random_bases, reverse_complement


@dataclass(frozen=True)
class Genome:
    number: int
    sequences: tuple[tuple[str, str], ...]  # name and bases
    index_kind: str
    offset_rate: int
    ftab_length: int
    reordered: bool = False

    @functools.cached_property
    def fragments(self) -> list[str]:
        return [run for _, bases in self.sequences for run in bases.split("N") if run]

    @functools.cached_property
    def text(self) -> str:
        """What the index holds: all fragments, joined."""
        return "".join(self.fragments)

    def for_pairs(self) -> "Genome":
        """With the sequences last after which Bowtie loses or invents pairs (docs/testing.md)."""

        def misleads(sequence: tuple[str, str]) -> bool:
            longest = max(map(len, sequence[1].split("N")))
            return longest == 1 or (longest == 0 and self.index_kind.startswith("bt2"))

        ordinary = [sequence for sequence in self.sequences if not misleads(sequence)]
        last = [sequence for sequence in self.sequences if misleads(sequence)]
        if last and not last[0][1].strip("N"):
            ordinary.append(("spacer", "AC"))  # gaps only can spoil the sequence before, too
        sequences = (*ordinary, *last)
        return replace(self, sequences=sequences, reordered=sequences != self.sequences)


class _Composer:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._letters = random.choice([BASES, BASES, BASES, BASES, "AAATTTCG", "AT"])
        self._families = [self._fresh(random.randint(20, 400)) for _ in range(random.randint(1, 4))]
        self._earlier = self._fresh(50)
        self._gap_weight = random.choice([0, 0.3, 0.3, 1, 6])
        self._repeat_weight = random.choice([1, 4, 8])
        self._flank_chance = random.choice([0, 0, 0.5])  # of a gap at either end of a sequence

    def sequence(self, length: int) -> str:
        makers = [self._unique, self._family_copy, self._duplication, self._tandem, self._gap]
        weights = [4, self._repeat_weight, 1, 1, self._gap_weight]
        bases = ""
        while len(bases) < length:
            bases += self._random.choices(makers, weights)[0]()
        bases = bases[:length]
        if not bases.strip("N"):
            bases = self._fresh(length)
        self._earlier += bases.replace("N", "")
        before, after = (self._gap() * (self._random.random() < self._flank_chance) for _ in "53")
        return before + bases + after

    def _fresh(self, length: int) -> str:
        return random_bases(self._random, length, self._letters)

    def _diverged(self, bases: str) -> str:
        divergence = self._random.choice([0, 0, 0.01, 0.02, 0.05, 0.12])
        copy = mutate(self._random, bases, round(divergence * len(bases)))
        return reverse_complement(copy) if self._random.random() < 0.4 else copy

    def _unique(self) -> str:
        return self._fresh(self._random.randint(1, 300))

    def _family_copy(self) -> str:
        family = self._random.choice(self._families)
        return self._diverged(family[self._random.randrange(len(family) // 2) :])

    def _duplication(self) -> str:
        start = self._random.randrange(len(self._earlier))
        return self._diverged(self._earlier[start : start + self._random.randint(30, 900)])

    def _tandem(self) -> str:
        unit = self._fresh(self._random.choice([1, 1, 2, 3, 5, 11, 30, 70]))
        return self._diverged(unit * max(3, self._random.randint(10, 250) // len(unit)))

    def _gap(self) -> str:
        return "N" * self._random.choice([1, 1, 2, 5, 40])


def index_kind_of(number: int) -> str:
    kinds = [*INDEX_BUILDERS, "ebwt"]
    return kinds[number % len(kinds)]


@functools.lru_cache(maxsize=4)
def make_genome(number: int) -> Genome:
    random = Random(f"genome {number}")
    total = random.choice([600, 3_000, 8_000, 8_000, 20_000, 20_000])
    count = min(random.choice([1, 2, 3, 5, 8, 40, 250]), total // 25)
    cuts = [0, *sorted(random.sample(range(1, total), count - 1)), total]
    composer = _Composer(random)
    sequences = [
        (
            f"s{i}" + random.choice(["", "", " a description", "|x.1"]),
            composer.sequence(end - start),
        )
        for i, (start, end) in enumerate(zip(cuts, cuts[1:], strict=False))
    ]
    if random.random() < 0.25:
        sequences.insert(random.randint(1, count), ("only_gaps", "N" * random.randint(1, 30)))
    return Genome(
        number,
        tuple(sequences),
        index_kind_of(number),
        offset_rate=random.choice([0, 1, 2, 3, 4, 5, 5, 7]),
        ftab_length=random.choice([1, 2, 4, 4, 5, 6, 6, 7, 8, 10]),
    )
