"""Reads of 0 to 1,024 bases in one file."""

from random import Random

from side_by_side import SideBySideTest, aligned_count, for_each, shared_index

from devtools.sequences import Read, mutate, random_bases, reverse_complement

LENGTHS = [*range(12), 27, 28, 29, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512]
LENGTHS += [513, 700, 1022, 1023, 1024]

# Bowtie cannot be given a read below the length beside each mode.
SHORTEST_FOR_BOWTIE = {
    "": 1,
    "-v 0": 1,
    "-v 1": 2,
    "-v 2": 4,
    "-v 3": 1,
    "--best -k 2": 1,
    "-e 99999999 -k 3": 1,
    "-e 99999999 -k 3 --best": 1,
}


def genome():
    random = Random(1)
    bases = random_bases(random, 3000)
    return [("original", bases), ("copy", mutate(random, bases[:2000], 20))]


def make_reads():
    random, text = Random(2), genome()[0][1]
    reads = []
    for length in LENGTHS:
        start = random.randrange(len(text) - length)
        exact = text[start : start + length]
        foreign_tail = exact[:40] + random_bases(random, max(0, length - 40))
        for bases in (exact, mutate(random, reverse_complement(exact), 2), foreign_tail):
            qualities = "".join(random.choices("+5?II", k=length))
            reads.append(Read(f"r{len(reads)}", bases, qualities))
    random.shuffle(reads)
    return reads


def unaligned_record(read):
    fields = [read.name, 4, "*", 0, 0, "*", "*", 0, 0, read.bases or "*", read.qualities or "*"]
    return "\t".join(map(str, [*fields, "XM:i:0"]))


class LengthsTest(SideBySideTest):
    @for_each(SHORTEST_FOR_BOWTIE)
    def test_mixed(self, mode):
        arguments = [*mode.split(), "-S", "--sam-nohead", "-x", shared_index("lengths", genome)]
        reads = make_reads()
        long_enough = [read for read in reads if len(read.bases) >= SHORTEST_FOR_BOWTIE[mode]]
        bowtie = self.bowtie(*arguments, self.write_reads(long_enough, "long_enough.fq"))
        self.assertIn(b"\t1024M\t", bowtie.files["stdout"])
        records = {}
        for line in bowtie.files["stdout"].decode().splitlines():
            records.setdefault(line.split("\t")[0], []).append(line)
        expected = [
            line for read in reads for line in records.get(read.name, [unaligned_record(read)])
        ]

        outcome = self.gpualign(*arguments, self.write_reads(reads))
        self.assertIsNone(outcome.failure())
        lines = outcome.files["stdout"].decode().splitlines()
        for ours, theirs in zip(lines, expected, strict=True):
            self.assertEqual(ours, theirs)
        self.assertIn(b"# reads processed: %d\n" % len(reads), outcome.files["summary"])
        self.assertEqual(aligned_count(outcome), aligned_count(bowtie))

    def test_a_longer_read_is_refused_by_name(self):
        reads = [*make_reads(), Read("giant", "A" * 1025, "I" * 1025)]
        index = shared_index("lengths", genome)
        outcome = self.gpualign("-x", index, self.write_reads(reads), "out.txt")
        self.assertEqual(outcome.status, 1)
        self.assertRegex(outcome.stderr, "(?s)giant.*1,?024")
        self.assertNotIn("out.txt", outcome.files)
