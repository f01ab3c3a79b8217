"""Pairs whose search must not end early: a mate has a near copy, far off or within the window."""

import json
from random import Random

from side_by_side import SideBySideTest, for_each, plain_reads, shared_index

from devtools.sequences import mutate, random_bases, reverse_complement

SPANS = (40, 45, 100, 140)


def plant():
    random = Random(5)
    stretches, pairs = [], []
    for _ in range(600):
        fragment = random_bases(random, random.choice(SPANS))
        sequenced = mutate(random, fragment, random.randrange(2 + len(fragment) // 20))
        left, right = sequenced[: random.choice((32, 40))], sequenced[-random.choice((32, 40)) :]
        pairs.append(random.sample([left, reverse_complement(right)], 2))
        if random.random() < 0.3:
            fragment += random_bases(random, 5) + mutate(random, right, random.randrange(4))
        stretches.append(fragment)
        if copied := random.choice([fragment, sequenced, sequenced, left, right, ""]):
            copy = mutate(random, copied, random.randrange(6))
            stretches.append(random.choice([copy, reverse_complement(copy)]))
    random.shuffle(stretches)
    text = "".join(each + random.choice(["N", random_bases(random, 200)]) for each in stretches)
    return [("s", text + "ACGT")], pairs


GENOME, PAIRS = plant()
OPTIONS = ["-v 1 -a", "-v 2 -m 1", "-v 3 -k 2", "-v 2 -a -I 100", "-v 2 -a -I 45 --allow-contain"]
BEST_OPTIONS = ["-v 2 -M 1", "-v 2 -a --strata", "-v 2 -a --pairtries 1"]


class SoleAnchorTest(SideBySideTest):
    @for_each(OPTIONS + [f"{options} --best" for options in OPTIONS + BEST_OPTIONS])
    def test_as_bowtie(self, options):
        index = shared_index("near copies", lambda: GENOME, "-t", 4)
        first, second = (
            self.write_reads(plain_reads(mates), f"{number}.fq")
            for number, mates in enumerate(zip(*PAIRS, strict=True))
        )
        self.assert_as_bowtie(*options.split(), "-x", index, "-1", first, "-2", second)

    def test_the_proof_saves_most_steps_of_a_unique_pair(self):
        text = random_bases(Random(6), 20_000)
        index = shared_index("no copies", lambda: [("s", text)], "-t", 4)
        pair = ["-c", "-1", text[100:175], "-2", reverse_complement(text[225:300])]

        def steps(*options):
            path = self.folder / "stats.json"
            self.gpualign("-v", 2, "-a", "--best", "--stats", path, *options, "-x", index, *pair)
            return json.loads(path.read_text())["devices"][0]["search_steps"]

        self.assertLess(2 * steps(), steps("--allow-contain"))
