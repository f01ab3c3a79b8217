"""Neither the number of reads nor the way that the work is cut up shows in the output."""

from side_by_side import SideBySideTest, for_each, shared_index

from devtools.programs import ROOT

FASTA = ROOT / "data" / "genome.fa.gz"
DEFAULT_BATCH = 32768
SMALL_BATCH = 256


def around(count):
    return [count - 1, count, count + 1]


class BatchesTest(SideBySideTest):
    def setUp(self):
        super().setUp()
        self.index = shared_index("example", FASTA)

    @for_each([1, 38, 39, *around(DEFAULT_BATCH)])
    def test_reads(self, count):
        self.assert_as_bowtie("-S", "-x", self.index, *self.simulate(FASTA, count, 36))

    @for_each([1, 38, 39, *around(SMALL_BATCH)])
    def test_pairs(self, count):
        pairs = self.simulate(FASTA, count, 36, paired=True)
        batch = ("--batch-reads", SMALL_BATCH)
        self.assert_as_bowtie("-S", "-X", 400, "-x", self.index, *pairs, own=batch)

    def test_no_reads_give_the_header_and_a_summary(self):
        empty = self.write_reads([])
        # Bowtie refuses an empty FASTQ file, but not an empty FASTA file.
        expected = self.bowtie("-S", "-f", "-x", self.index, empty)
        self.assertIn(b"# reads processed: 0\n", expected.files["summary"])
        self.assert_same(expected, self.gpualign("-S", "-x", self.index, empty))

    @for_each(["-n 3 -l 12 -e 200 -y -k 40", "-v 3 -a", "-n 3 -l 12 -e 200 -y -k 40 --best"])
    def test_launches_of_1_ms(self, options):
        reads = self.simulate(FASTA, 120, 20)
        self.assert_as_bowtie(*options.split(), "-x", self.index, *reads, own=("--kernel-ms", 1))

    @for_each(["-v 3 -a -y", "-n 2 -l 14 -a -y --best"])
    def test_pairs_in_launches_of_1_ms(self, options):
        pairs = ["-X", 1000, *self.simulate(FASTA, 200, 20, paired=True)]
        self.assert_as_bowtie(*options.split(), "-x", self.index, *pairs, own=("--kernel-ms", 1))
