"""An index file that is missing, cut, damaged or from another build is named, and nothing hangs."""

import shutil
import struct
from random import Random

from side_by_side import SideBySideTest, aligned_count, for_each, plain_reads, shared_index

from devtools.sequences import random_bases, reverse_complement

PARTS = ["1", "2", "3", "4", "rev.1", "rev.2"]
TEXT = random_bases(Random(1), 5000)
# With one sequence of one fragment: seven header fields, two counts, a length and three offsets.
BWT_START = 4 * 13


def index_of(name, bases, *options):
    return shared_index(f"damaged-{name}", lambda: [("s", bases)], "-t", 4, *options)


class DamagedIndexTest(SideBySideTest):
    def copy_index(self, index=None):
        source = index or index_of("whole", TEXT)
        shutil.copytree(source.parent, self.folder / "index")

    def file(self, part):
        return self.folder / "index" / f"genome.{part}.ebwt"

    def align_pairs(self):
        """Pairs need all six files."""
        starts = range(0, len(TEXT) - 100, 10)
        firsts = plain_reads(TEXT[start : start + 8] for start in starts)
        seconds = plain_reads(
            reverse_complement(TEXT[start + 70 : start + 100]) for start in starts
        )
        mates = ["-1", self.write_reads(firsts, "1.fq"), "-2", self.write_reads(seconds, "2.fq")]
        return self.gpualign("-v", 1, "-x", self.folder / "index" / "genome", *mates, "out.txt")

    def assert_refused(self, part):
        outcome = self.align_pairs()
        self.assertEqual(outcome.status, 1, outcome.stderr)
        self.assertIn(self.file(part).name, outcome.stderr)
        self.assertEqual(outcome.files, {"stdout": b"", "summary": b""})

    def test_the_whole_index_works(self):
        self.copy_index()
        self.assertEqual(aligned_count(self.align_pairs()), 490)

    @for_each(PARTS)
    def test_missing(self, part):
        self.copy_index()
        self.file(part).unlink()
        self.assert_refused(part)

    @for_each([(part, kept) for part in PARTS for kept in ("nothing", "half", "all but a byte")])
    def test_cut(self, case):
        part, kept = case
        self.copy_index()
        content = self.file(part).read_bytes()
        ends = {"nothing": 0, "half": len(content) // 2, "all but a byte": -1}
        self.file(part).write_bytes(content[: ends[kept]])
        self.assert_refused(part)

    @for_each(PARTS)
    def test_from_another_genome(self, part):
        self.copy_index()
        # The same bases in another order give files of the same sizes; only a gap changes a .3.
        other = index_of("gapped", f"{TEXT[:99]}N{TEXT[99:]}") if part == "3" else None
        other = other or index_of("shuffled", "".join(Random(2).sample(TEXT, len(TEXT))))
        shutil.copy(f"{other}.{part}.ebwt", self.file(part))
        self.assert_refused(part)

    @for_each(["1", "rev.1"])
    def test_overwritten_bwt(self, part):
        self.copy_index()
        self.overwrite(part, BWT_START + 300, b"\xff" * 200)
        self.assert_refused(part)

    @for_each(["2", "rev.2"])
    def test_samples_beyond_the_text(self, part):
        self.copy_index()
        self.overwrite(part, 4, struct.pack("<I", 0xFFFFFF00) * (len(TEXT) // 32))
        self.assert_refused(part)

    def test_walks_that_circle_still_end(self):
        # Bytes that change places leave every count right, but split the one walk over the text
        # into circles. With a single marked row, all circles but one or two never meet a mark.
        self.copy_index(index_of("sparse", TEXT, "-o", 13))
        for part in ("1", "rev.1"):
            side = self.file(part).read_bytes()[BWT_START : BWT_START + 56]
            self.overwrite(part, BWT_START, side[::-1])
        outcome = self.align_pairs()
        self.assertEqual(outcome.status, 1, outcome.stderr)
        self.assertRegex(outcome.stderr, "index/genome")
        self.assertNotIn("out.txt", outcome.files)

    def overwrite(self, part, offset, content):
        with self.file(part).open("r+b") as file:
            file.seek(offset)
            file.write(content)
