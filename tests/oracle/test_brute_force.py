"""`-a -y` against a scan of every position, which owes nothing to Bowtie or to an index."""

from random import Random

from side_by_side import SideBySideTest, for_each, shared_index

from devtools.sequences import Read, mutate, random_bases, reverse_complement

MODES = [
    *(f"-v {count}" for count in range(4)),
    *(f"-n {count} -l 12 -e 90" for count in range(4)),
    "-v 2 --best",
    "-n 1 -l 9 -e 70 --best",
    "-n 2 -l 15 -e 60 --best --nomaqround",
    "-n 3 -l 20 -e 130 --best",
]


def genome():
    random = Random(1)
    family = random_bases(random, 60)

    def sequence():
        parts = [mutate(random, family, random.randint(0, 5)) for _ in range(5)]
        parts += [reverse_complement(parts[0]), "AC" * 20, "N", "NNN", random_bases(random, 150)]
        random.shuffle(parts)
        return "".join(parts)

    return [("one", sequence()), ("two", sequence())]


def make_reads():
    random = Random(2)
    text = "".join(bases for _, bases in genome()).replace("N", "")
    reads = []
    for number in range(50):
        start = random.randrange(len(text) - 30)
        bases = mutate(random, text[start : start + random.randint(10, 30)], number % 4)
        bases = reverse_complement(bases) if number % 3 == 0 else bases
        bases = f"{bases[:4]}N{bases[5:]}" if number % 7 == 0 else bases
        qualities = "".join(chr(33 + random.randint(0, 41)) for _ in bases)
        reads.append(Read(f"r{number}", bases, qualities))
    return reads


def is_valid(options, read, mismatches):
    """`mismatches` are offsets from the read's 5' end."""
    if options[0] == "-v":
        return len(mismatches) <= int(options[1])
    allowed, seed_length, budget = map(int, options[1:6:2])
    if sum(offset < seed_length for offset in mismatches) > allowed:
        return False
    penalties = [ord(read.qualities[offset]) - 33 for offset in mismatches]
    if "--nomaqround" not in options:
        penalties = [min(30, (quality + 5) // 10 * 10) for quality in penalties]
    return sum(penalties) <= budget


def scan(options, reads):
    for name, forward in genome():
        for strand, bases in (("+", forward), ("-", reverse_complement(forward))):
            for read in reads:
                length = len(read.bases)
                for start in range(len(bases) - length + 1):
                    window = bases[start : start + length]
                    mismatches = [i for i in range(length) if window[i] != read.bases[i]]
                    if "N" not in window and is_valid(options, read, mismatches):
                        position = start if strand == "+" else len(bases) - start - length
                        yield read.name, strand, name, position, mismatches


def parse_hit(line):
    read, strand, sequence, position, *_, edits = line.split("\t")
    mismatches = [int(edit.split(":")[0]) for edit in edits.split(",") if edit]
    return read, strand, sequence, int(position), mismatches


class BruteForceTest(SideBySideTest):
    @for_each(MODES)
    def test_every_valid_alignment_is_printed_once(self, mode):
        reads = make_reads()
        index = shared_index("brute-force", genome, "-t", 5)
        outcome = self.gpualign(*mode.split(), "-a", "-y", "-x", index, self.write_reads(reads))
        self.assertIsNone(outcome.failure())
        found = map(parse_hit, outcome.files["stdout"].decode().splitlines())
        expected = sorted(scan(mode.split(), reads))
        self.assertGreater(len(expected), 20)
        self.assertEqual(sorted(found), expected)
