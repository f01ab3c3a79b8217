"""Where a sequence's ends cut the window in which a mate is sought."""

from random import Random

import pytest
from side_by_side import SideBySideTest, aligned_count, for_each, shared_index

from devtools.programs import build_with_bowtie
from devtools.sequences import fasta_text, random_bases, reverse_complement

# One mate is unique and the other fits anywhere in the run, so it lands in the window's middle.
UNIQUE = random_bases(Random(1), 30, "AT")
RUN = "G" * 170
SEQUENCES = {
    "gap after": UNIQUE + RUN + "N" * 40,
    "gap and a base after": UNIQUE + RUN + "N" * 39 + "A",
    "gap before": "N" * 40 + reverse_complement(UNIQUE + RUN),
}
# The mismatch makes the unique mate the first anchor under --best too.
PAIR = ["-v", 1, "-X", 1000, "-c", "-1", UNIQUE, "-2", "C" * 29 + "A"]


class MateWindowTest(SideBySideTest):
    @for_each([(name, engine) for name in SEQUENCES for engine in ("", "--best")])
    def test_as_bowtie(self, case):
        name, engine = case
        index = shared_index(f"window {name}", lambda: [("s", SEQUENCES[name])], "-t", 4)
        self.assert_as_bowtie(*engine.split(), "-x", index, *PAIR)

    @for_each(["", "--best"])
    def test_pairs_with_their_starts_exchanged(self, engine):
        index = shared_index("window run", lambda: [("s", UNIQUE + "G" * 45 + UNIQUE)], "-t", 4)
        options = f"{engine} -v 1 -a -y -X 45 --allow-contain".split()
        self.assert_as_bowtie(*options, "-x", index, "-c", "-1", "G" * 15, "-2", "C" * 35)

    @for_each(["A", "NC", "ANC"])
    def test_a_sequence_of_lone_bases_costs_no_pair(self, bases):
        # After it, Bowtie takes each sequence to be as long as the next one, and so misses the
        # downstream mate. That one has too many copies to find the pair as an anchor.
        lone = ("lone", bases)
        others = [("s", UNIQUE + "G" * 30), ("short", "AC" * 10), ("copies", RUN * 100)]
        first = shared_index(f"window {bases} first", lambda: [lone, *others], "-t", 4)
        last = shared_index(f"window {bases} last", lambda: [*others, lone], "-t", 4)
        self.assertEqual(aligned_count(self.bowtie("-x", first, *PAIR)), 0)
        expected = self.assert_as_bowtie("-x", last, *PAIR)
        self.assert_same(expected, self.gpualign("-x", first, *PAIR))

    @pytest.mark.slow  # Bowtie's builders take long over the run of Gs
    @pytest.mark.needs("bowtie2-build-s")
    def test_a_following_sequence_of_gaps_costs_no_pair(self):
        # In a Bowtie 2 index, Bowtie then finds no mate in the last of 16 or more fragments.
        fragments = "ACAC" * 20 + "N"
        sequences = [("copies", RUN * 100), ("s", fragments * 15 + UNIQUE + "G" * 30), ("g", "NN")]
        fasta = self.folder / "genome.fa"
        fasta.write_text(fasta_text(sequences))
        for kind in ("ebwt", "bt2"):
            build_with_bowtie(fasta, self.folder / kind, kind, "-t", 4)
        self.assertEqual(aligned_count(self.bowtie("-x", self.folder / "bt2", *PAIR)), 0)
        expected = self.assert_as_bowtie("-x", self.folder / "ebwt", *PAIR)
        self.assert_same(expected, self.gpualign("-x", self.folder / "bt2", *PAIR))
