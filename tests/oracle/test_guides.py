"""A CRISPR library: so many fragments that most matches in the text straddle two."""

import functools
from random import Random

from side_by_side import SideBySideTest, for_each, plain_reads, shared_index

from devtools.sequences import mutate, random_bases, reverse_complement

GUIDES = 200_000
LENGTH = 20


@functools.cache
def library_text():
    random = Random(1)
    text = random_bases(random, (GUIDES - 100) * LENGTH)
    return text + text[: 100 * LENGTH]  # some guides occur twice


def library():
    text = library_text()
    return [(f"guide{i}", text[i * LENGTH : (i + 1) * LENGTH]) for i in range(GUIDES)]


def make_reads():
    random, text = Random(2), library_text()
    sequences = []
    for guide in [0, 1, 99, GUIDES - 101, GUIDES - 1, *random.sample(range(GUIDES), 600)]:
        start = guide * LENGTH + random.choice([0, 0, 0, 1, 10])
        bases = text[start : start + random.choice([LENGTH, LENGTH, LENGTH, 19, 10])]
        bases = mutate(random, bases, random.choice([0, 0, 1, 2]) * (len(bases) > 10))
        sequences.append(reverse_complement(bases) if guide % 5 == 4 else bases)
    return plain_reads(sequences)


class GuideLibraryTest(SideBySideTest):
    @for_each(["-v 0 -a --norc", "-S", "-v 1 -m 1 --best --strata", "-v 3 -k 3"])
    def test_as_bowtie(self, options):
        index = shared_index("guides", library)
        self.assert_as_bowtie(*options.split(), "-x", index, self.write_reads(make_reads()))
