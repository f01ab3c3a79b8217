"""Each recipe runs, and the tool at its end finds what was planted in the reads."""

import re
import shutil
import statistics
from collections import Counter, defaultdict
from random import Random

import pytest
from recipe_page import SECTIONS, RecipeTest, file_shown_in

from devtools.programs import ROOT, run_checked
from devtools.sequences import (
    Read,
    fasta_text,
    fastq_record,
    parse_fasta,
    random_bases,
    reverse_complement,
)

DATA = ROOT / "tests" / "data"
NEXTERA, TRUSEQ = "CTGTCTCTTATACACATCT", "AGATCGGAAGAGCACACGTC"


def by_name(fasta):
    return {header.split()[0]: bases for header, bases in parse_fasta(fasta)}


def fastq_of(reads):
    return "".join(fastq_record(Read(name, bases, "I" * len(bases))) for name, bases in reads)


def test_every_recipe_has_a_test():
    tests = [*RecipeTest.__subclasses__(), *PeakTest.__subclasses__()]
    assert {test.HEADING for test in tests if test.HEADING} == set(SECTIONS)


@pytest.mark.slow
@pytest.mark.needs("multiqc", "samtools")
class SmallRna(RecipeTest):
    HEADING = "Small RNA"

    def test_hairpins_are_counted_and_the_rest_reaches_the_genome(self):
        hairpins = by_name(self.read(DATA / "ref-mirbase/mmu_hairpin_dna.fa.gz"))
        as_rna = [(name, bases.replace("T", "U")) for name, bases in hairpins.items()]
        self.write("hairpin.fa.gz", fasta_text(as_rna))
        genome = random_bases(Random(1), 20_000)
        self.write("genome.fa.gz", fasta_text([("chr1", genome)]))
        starts = range(0, 10_000, 1000)
        planted = [(f"at{at}", genome[at : at + 24] + "TGGAATTCTCGGGTGCCAAGG") for at in starts]
        published = self.read(DATA / "smallrna-mouse-untrimmed/reads.fq.gz")
        self.write("reads.fq.gz", published + fastq_of(planted))
        self.run_recipe()

        counts = {row[0]: int(row[2]) for row in self.rows("hairpins.tsv")[1:]}
        hits = self.records("mirna.bam", "-F", 4)
        self.assertEqual(list(counts), list(hairpins))
        self.assertEqual(+Counter(counts), Counter(hit[2] for hit in hits))
        self.assertGreater(len({hit[0] for hit in hits}), 3000)
        places = [(hit[0], int(hit[3]) - 1, hit[5]) for hit in self.records("genome.bam", "-F", 4)]
        self.assertEqual(places, [(f"at{at}", at, "24M") for at in starts])
        self.assert_multiqc_shows_every_report(8)


@pytest.mark.slow
@pytest.mark.needs("mageck2")
class CrisprScreens(RecipeTest):
    HEADING = "CRISPR screens"

    def test_mageck_finds_the_enriched_gene(self):
        guides = by_name(self.read(DATA / "crispr-mageck/library.fa.gz"))
        genes = {name: f"gene{number // 5}" for number, name in enumerate(guides)}
        self.write("library.fa", fasta_text([(f"{n} {genes[n]}", guides[n]) for n in guides]))
        enriched = [name for name in guides if genes[name] == "gene7"]
        extra = fastq_of([(name, guides[name][1:] + "GTTTTAGAGCT") for name in enriched] * 50)
        self.write("day0.fq.gz", self.read(DATA / "crispr-mageck/test1.fq.gz"))
        self.write("day14.fq.gz", self.read(DATA / "crispr-mageck/test2.fq.gz") + extra)
        self.write("sheet.csv", file_shown_in(self.HEADING))
        flank, site = random_bases(Random(1), 500), reverse_complement(guides[enriched[0]])
        self.write("genome.fa.gz", fasta_text([("chr1", flank + site + flank[::-1])]))
        self.run_recipe()

        owners = defaultdict(list)
        for name, bases in guides.items():
            for start in range(len(bases) - 18):
                owners[bases[start : start + 19]].append(name)
        table = self.rows("screen.tsv")
        for column, sample in ((2, "day0"), (3, "day14")):
            found = (owners[read[:-11]] for read in self.read(f"{sample}.fq.gz").split("\n")[1::4])
            expected = Counter(names[0] for names in found if len(names) == 1)
            self.assertGreater(expected.total(), 1400)
            self.assertEqual(table[0][column], sample)
            self.assertEqual(+Counter({row[0]: int(row[column]) for row in table[1:]}), expected)
        head, *summary = self.rows("screen.gene_summary.txt")
        self.assertEqual(
            [row[0] for row in summary if row[head.index("pos|rank")] == "1"], ["gene7"]
        )
        sites = [row[:4] for row in self.rows("sites.txt")]
        self.assertIn([f"{enriched[0]} gene7", "-", "chr1", "500"], sites)


class PeakTest(RecipeTest):
    """A genome with ten sites, and reads that crowd at them."""

    STARTS = range(10_000, 200_000, 20_000)
    WIDTH = 400

    def setUp(self):
        super().setUp()
        random = Random(1)
        self.genome, self.mitochondrion = random_bases(random, 200_000), random_bases(random, 2000)
        self.sites = [self.genome[start : start + self.WIDTH] for start in self.STARTS]
        self.write(
            "genome.fa.gz", fasta_text([("chr1", self.genome), ("chrM", self.mitochondrion)])
        )

    def write_raw_pairs(self, adapter, *more_sources):
        """2,000 pairs from each source, with fragments of 30 to 170 bases."""
        options = ["-l", 75, "--adapter", adapter, "--min-fragment", 30, "--max-fragment", 170]
        options += ["--duplicates", 0.1, "--indel-rate", 0.0005, "--error-rate", 0.004]
        sources = enumerate([self.sites, [self.genome], *more_sources], 10)
        parts = [self.simulate(each, 2000, seed, *options, paired=True) for seed, each in sources]
        self.write_mix("r1.fq.gz r2.fq.gz", *parts)

    def assert_peaks_are_the_sites(self, name):
        summits = [(row[0], int(row[1])) for row in self.rows(f"{name}_summits.bed")]
        self.assertEqual(len(summits), len(self.STARTS), summits)
        for (reference, summit), start in zip(summits, self.STARTS, strict=True):
            self.assertEqual(reference, "chr1")
            self.assertIn(summit, range(start, start + self.WIDTH))

    def assert_coverage_rises_at_the_sites(self, bigwig):
        table = self.folder / "coverage.tsv"
        command = ["multiBigwigSummary", "bins", "-b", self.folder / bigwig, "--binSize", 1000]
        run_checked([*command, "-o", self.folder / "coverage.npz", "--outRawCounts", table])
        bins = sorted(self.rows(table)[1:], key=lambda row: -float(row[3].replace("nan", "0")))
        highest = {(row[0], int(row[1])) for row in bins[: len(self.STARTS)]}
        self.assertEqual(highest, {("chr1", start) for start in self.STARTS})


@pytest.mark.slow
@pytest.mark.needs("macs3", "bamCoverage", "samtools")
class ChipSeq(PeakTest):
    HEADING = "ChIP-seq"

    def test_macs_finds_the_sites(self):
        background = self.simulate([self.genome], 4000, 1)
        self.write_mix("chip.fq.gz", background, self.simulate(self.sites, 2000, 2))
        self.write_mix("input.fq.gz", self.simulate([self.genome], 6000, 3))
        self.write_raw_pairs(TRUSEQ)
        self.run_recipe(size=str(len(self.genome)))
        self.assert_peaks_are_the_sites("chip")
        self.assert_coverage_rises_at_the_sites("chip.bw")
        spans = [abs(int(record[8])) for record in self.records("pairs.bam", "-f", 66)]
        self.assertGreater(len(spans), 3400)
        self.assertGreater(sum(span < 75 for span in spans), 500)


@pytest.mark.slow
@pytest.mark.needs("macs3", "bamCoverage", "PicardCommandLine", "Rscript", "multiqc", "samtools")
class AtacSeq(PeakTest):
    HEADING = "ATAC-seq"

    def test_the_next_tools_see_the_sites_and_the_fragments(self):
        self.write_raw_pairs(NEXTERA, [self.mitochondrion])
        self.run_recipe(size=str(len(self.genome)))
        self.assert_peaks_are_the_sites("atac")
        self.assert_coverage_rises_at_the_sites("atac.bw")
        kept = self.records("atac.bam")
        self.assertEqual({(record[2], int(record[1]) & 1026) for record in kept}, {("chr1", 2)})
        self.assertAlmostEqual(len(kept) / 8000, 0.9, delta=0.03)
        head, figures = [row for row in self.rows("qc/atac.inserts.txt") if len(row) > 5][:2]
        self.assertAlmostEqual(float(figures[head.index("MEDIAN_INSERT_SIZE")]), 100, delta=3)
        self.assert_multiqc_shows_every_report(6)


@pytest.mark.slow
@pytest.mark.needs("macs3", "samtools")
class CutAndRun(PeakTest):
    HEADING = "CUT&RUN"

    def test_macs_finds_the_sites(self):
        self.write_raw_pairs(TRUSEQ)
        self.run_recipe(size=str(len(self.genome)))
        self.assert_peaks_are_the_sites("cut")
        spans = [abs(int(record[8])) for record in self.records("cut.bam", "-f", 66)]
        self.assertGreater(len(spans), 3900)
        self.assertAlmostEqual(statistics.median(spans), 100, delta=3)


@pytest.mark.needs("samtools")
class HostReadRemoval(RecipeTest):
    HEADING = "Host read removal"

    def test_only_the_microbes_reads_are_left(self):
        random = Random(1)
        host, microbe = random_bases(random, 20_000), random_bases(random, 20_000)
        self.write("host.fa.gz", fasta_text([("chr1", host)]))
        options = ["-l", 100, "--error-rate", 0.002]
        of_host = self.simulate([host], 200, 1, *options, paired=True)
        of_microbe = self.simulate([microbe], 200, 2, *options, paired=True)
        half_host = [fastq_of([("half", bases[:100])]) for bases in (host, microbe)]
        self.write_mix("r1.fq.gz r2.fq.gz", of_host, of_microbe, half_host)
        shutil.copy(self.folder / "r1.fq.gz", self.folder / "reads.fq.gz")
        self.run_recipe()
        for mate, text in enumerate(of_microbe, 1):
            unnumbered = re.sub(rf"^(@SIM2\.\d+)/{mate}$", r"\1", text, flags=re.MULTILINE)
            self.assertEqual(self.read(f"clean_{mate}.fq.gz"), unnumbered)
        self.assertEqual(self.read("clean.fq.gz"), of_microbe[0])


@pytest.mark.slow
@pytest.mark.needs("rsem-calculate-expression", "samtools")
class Rsem(RecipeTest):
    HEADING = "RSEM"

    def test_expression_is_what_was_drawn(self):
        random = Random(1)
        transcripts = [(f"t{number}", random_bases(random, 1500)) for number in range(1, 5)]
        self.write("transcripts.fa", fasta_text(transcripts))
        parts = [
            self.simulate([bases], 100 * number, number, "--error-rate", 0, paired=True)
            for number, (_, bases) in enumerate(transcripts, 1)
        ]
        self.write_mix("r1.fq r2.fq", *parts)
        self.run_recipe()
        for sample in ("sample", "sample2"):
            counts = [float(row[4]) for row in self.rows(f"{sample}.isoforms.results")[1:]]
            self.assertEqual(counts, [100, 200, 300, 400])
            header = self.records(f"{sample}.transcript.bam", "-H")
            self.assertRegex(next(row[1] for row in header if row[0] == "@PG"), "^ID:gpualign")
