"""Reads at the ends of the text, and reads whose search passes the rows around the $ row."""

from random import Random

from side_by_side import SideBySideTest, for_each, plain_reads, shared_index

from devtools.sequences import random_bases, reverse_complement, substitute


def text():
    # The $ row is stored as an A. Copies of each end put rows that share its prefix beside it.
    random = Random(1)
    head, tail = random_bases(random, 14), random_bases(random, 14)
    copies = [f"{base}{end}{base}" for base in "AACGT" for end in (head, tail)]
    middle = "".join(random_bases(random, 90) + copy for copy in copies)
    return f"{head}C{middle}C{tail}"


def starts_beside_dollar_row(bases):
    """The $ row is that of the whole text, whose end sorts last."""
    rows = sorted(range(len(bases)), key=lambda start: bases[start:] + "~")
    dollar_row = rows.index(0)
    return rows[max(0, dollar_row - 3) : dollar_row + 4]


def edge_windows(bases):
    for start in starts_beside_dollar_row(bases):
        for before in (0, 1, 6):
            for after in (4, 12, 25):
                yield bases[max(0, start - before) : start + after]
    for base in "ACGT":
        yield base + bases[:20]  # hangs over the end
    yield bases[-10:] + bases[:10]


def make_reads():
    random, bases = Random(2), text()
    windows = [*edge_windows(bases), *(window[::-1] for window in edge_windows(bases[::-1]))]
    windows = [window for window in windows if len(window) >= 4]
    sequences = list(windows)
    for window in windows:
        if len(window) > 10:
            sequences += [substitute(random, window, [end]) for end in (0, -1)]
    return plain_reads(sequences + [reverse_complement(bases) for bases in sequences])


class EdgesTest(SideBySideTest):
    def index(self, ftab_length):
        return shared_index(f"edges-{ftab_length}", lambda: [("s", text())], "-t", ftab_length)

    @for_each(
        [(mode, t) for mode in ("-v 0", "-v 2", "-n 2 -l 10", "-v 1 --best") for t in (1, 10)]
    )
    def test_reads(self, case):
        mode, ftab_length = case
        reads = self.write_reads(make_reads())
        expected = self.assert_as_bowtie(*mode.split(), "-a", "-x", self.index(ftab_length), reads)
        for position, bases in ((0, text()[:25]), (len(text()) - 25, text()[-25:])):
            self.assertIn(f"\t+\ts\t{position}\t{bases}\t".encode(), expected.files["stdout"])

    @for_each(["-v 1", "--best"])
    def test_pairs(self, mode):
        fragments = [text()[:100], text()[-100:], text(), "A" + text()[:99], text()[-99:] + "A"]
        fragments += [reverse_complement(fragment) for fragment in fragments]
        firsts = plain_reads(fragment[:25] for fragment in fragments)
        seconds = plain_reads(reverse_complement(fragment[-25:]) for fragment in fragments)
        mates = ["-1", self.write_reads(firsts, "1.fq"), "-2", self.write_reads(seconds, "2.fq")]
        self.assert_as_bowtie(*mode.split(), "-a", "-X", 5000, "-x", self.index(10), *mates)
