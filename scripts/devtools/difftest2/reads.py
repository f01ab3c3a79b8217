"""Reads and pairs with the gaps and foreign ends that Bowtie 2 is made for."""

from devtools.difftest.reads import ReadMaker, Record
from devtools.sequences import random_bases

_ADAPTER = "AGATCGGAAGAGCACACGTCTGAACTCCAGTCAC"


class GappedReadMaker(ReadMaker):
    def _choose_lengths(self) -> list[int]:
        choices = [
            [self._random.choice([36, 50, 76, 100, 150])],
            [*range(20, 130)],
            [*range(2, 45)],
            [*range(30, 160), 255, 256, 257, 300, 423, 424, 425, 500],
        ]
        return self._random.choices(choices, weights=[4, 4, 2, 1])[0]

    def _work(self, record: Record) -> float:
        """A rough share of a case's time, most of which goes to fills at chance hits of seeds."""
        search = self._search
        seed = search.number("-L", 20) - 2.5 * search.number("-N", 0)
        rows = 4 + 20 * len(self._genome.text) * 4**-seed
        if not search.has("-a"):
            rows = min(rows, 15 + 10 * search.number("-k", 1))
        cells = sum((len(read.bases) + 30) ** 2 for read in record)
        return 0.008 + rows * cells * (3 if search.has("--local") else 1) / 20_000_000

    def _with_errors(self, template: str) -> str:
        random = self._random
        bases = template
        for _ in range(random.choice([0, 0, 0, 1, 1, 2, 4])):
            place = random.randrange(len(bases))
            size = random.choice([1, 1, 1, 2, 3, 6, 14, 25])
            if random.random() < 0.5:
                repeated = bases[max(0, place - size) : place]
                added = repeated if random.random() < 0.5 else random_bases(random, size)
                bases = bases[:place] + added + bases[place:]
            elif len(bases) - size >= 2:
                bases = bases[:place] + bases[place + size :]
        kind = random.random()
        foreign = random.randint(1, max(1, len(bases) // 3))
        if kind < 0.12:
            bases = bases[:-foreign] + _ADAPTER[:foreign]
        elif kind < 0.2:
            bases = random_bases(random, foreign) + bases[foreign:]
        return super()._with_errors(bases)
