"""Raw reads: with adapters and poor tails, and crowded so that many are duplicates or tie."""

from dataclasses import dataclass, replace
from random import Random

from devtools.difftest.genome import Genome
from devtools.difftest.one_pass.trimming import Flanks
from devtools.difftest.reads import Record
from devtools.sequences import BASES, Read, mutate, random_bases, reverse_complement


@dataclass(frozen=True)
class Fragment:
    sequence: int
    start: int
    end: int
    reverse: bool


class Library:
    def __init__(self, random: Random, genome: Genome, flanks: tuple[Flanks, Flanks]) -> None:
        self._random = random
        self._sequences = [bases for _, bases in genome.sequences]
        self._flanks = flanks
        self._read_length = random.choice([25, 36, 50, 50, 75, 100, 150])
        self._repeat_chance = random.choice([0.05, 0.3, 0.7])
        # With one quality, duplicates tie on their scores. 14 and 15 lie around markdup's floor.
        self._palette = random.choice(["I", "II?5", "II?5", "/0III"])
        self._weights = [len(bases) - bases.count("N") for bases in self._sequences]
        self.fragments: list[Fragment] = []

    def records(self, count: int, paired: bool, shared_names: bool) -> list[Record]:
        """With `shared_names`, some neighbours have one name, which makes fixmate join them."""
        random = self._random
        suffixes = random.choice([("/1", "/2"), ("", ""), (" 1:{}:0", " 2:{}:0")])
        records: list[Record] = []
        name = "r"
        for number in random.sample(range(10 * count), count):  # names break ties: shuffle them
            if not (shared_names and random.random() < 0.05):
                name = f"r{number}"
            inserts = self._inserts()
            records.append(
                tuple(
                    self._read(name + suffixes[mate].format(random.choice("NNNY")), mate, insert)
                    for mate, insert in enumerate(inserts[: 1 + paired])
                )
            )
        return records

    def _fragment(self) -> Fragment:
        random = self._random
        if self.fragments and random.random() < self._repeat_chance:
            same = random.choice(self.fragments)
            shift = random.choice([-3, -1, 1, 2])
            near = [
                replace(same, start=max(0, same.start + shift)),
                replace(same, end=same.end + 1),
            ]
            return random.choice([same, same, same, replace(same, reverse=not same.reverse), *near])
        (sequence,) = random.choices(range(len(self._sequences)), self._weights)
        bases = self._sequences[sequence]
        first = len(bases) - len(bases.lstrip("N")) if bases.startswith("NNNN") else 0
        start = random.randrange(first, len(bases))
        length = random.randint(*random.choice([(0, 20), (18, 40), (18, 40), (40, 240), (40, 240)]))
        return Fragment(sequence, start, start + length, random.random() < 0.5)

    def _inserts(self) -> tuple[str, str]:
        """The fragment as each mate reads it."""
        fragment = self._fragment()
        self.fragments.append(fragment)
        bases = self._sequences[fragment.sequence][fragment.start : fragment.end]
        if self._random.random() < 0.05:
            bases = random_bases(self._random, len(bases))
        other = reverse_complement(bases)
        return (other, bases) if fragment.reverse else (bases, other)

    def _flank(self, choices: list[str]) -> str:
        random = self._random
        if not choices or random.random() < 0.1:
            return ""
        bases = random.choice(choices)
        if random.random() < 0.25:  # a mismatch, or a base too few or too many
            place = random.randrange(len(bases))
            middle = random.choice(["", random.choice(BASES), bases[place] + random.choice(BASES)])
            bases = bases[:place] + middle + bases[place + 1 :]
        return bases

    def _read(self, name: str, mate: int, insert: str) -> Read:
        random, flanks = self._random, self._flanks[mate]
        bases = mutate(random, insert[: self._read_length], random.choice([0, 0, 0, 0, 1, 2]))
        if random.random() < 0.04:
            bases = "T" * 8 + bases if mate else bases + "A" * 8
        bases = self._flank(flanks.front)[random.choice([0, 0, 0, 2]) :] + bases
        if back := self._flank(flanks.back):
            bases += back + random_bases(random, random.choice([0, 30]))
        bases = bases[: self._read_length] or "A"
        if random.random() < 0.05:
            bases = random.choice([f"N{bases[1:]}", f"{bases[:-2]}NN", f"{bases[:-5]}GGGGG"])
        poor = min(len(bases), random.choice([0, 0, 0, 2, 8]))
        qualities = random.choices(self._palette, k=len(bases) - poor)
        return Read(name, bases, "".join(qualities + random.choices("#+5", k=poor)))
