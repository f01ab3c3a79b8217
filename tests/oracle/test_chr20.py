"""Real repeats, if $GPUALIGN_CHR20 is the prefix of an index with PREFIX.fa beside it."""

import os
import unittest
from random import Random

from side_by_side import SideBySideTest, for_each

PREFIX = os.environ.get("GPUALIGN_CHR20")

POLICIES = ["-v 0", "-v 1", "-v 2", "-v 3", "-n 0 -l 20", "-n 1 -e 100", "", "-n 3 -l 24 -e 150"]
ENGINES = ["", "--best"]
REPORTING = ["", "-k 5", "-m 1", "-a -m 50", "-k 20 -m 200"]
BEST_REPORTING = ["-M 3", "-m 1 --strata", "-k 50 --strata", "-a -m 100 --strata"]
EXTRAS = ["-S", "-S", "--nomaqround", "--norc", "--seed 5", "--maxbts 20", "-5 2", "-3 2"]


def option_matrix():
    """Every policy on each engine, for single reads and for pairs; the rest by chance."""
    random = Random(20)
    for pairing in ("", "-X 400"):
        for engine in ENGINES:
            for policy in POLICIES:
                reporting = random.choice(REPORTING + (BEST_REPORTING if engine else []))
                extras = sorted(set(random.sample(EXTRAS, 2)))
                options = " ".join([pairing, engine, policy, reporting, *extras]).split()
                yield random.choice([36, 50, 76] if pairing else [22, 36, 50, 100]), *options


@unittest.skipUnless(PREFIX, "$GPUALIGN_CHR20 is not set")
class Chr20Test(SideBySideTest):
    @for_each(list(option_matrix()))
    def test_as_bowtie(self, case):
        length, *options = case
        prefix, paired = os.path.abspath(PREFIX), "-X" in options
        seed = Random(str(case)).randrange(1000)
        reads = self.simulate(f"{prefix}.fa", 500 if paired else 2000, length, paired, seed)
        self.assert_as_bowtie(*options, "-x", prefix, *reads)
