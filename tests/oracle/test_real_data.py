"""Published reads, from tests/data and from $GPUALIGN_REAL_DATA. docs/testing.md lists them."""

import os
from pathlib import Path

from side_by_side import SideBySideTest, aligned_count, for_each, shared_index

from devtools.programs import ROOT

COMMITTED = ROOT / "tests" / "data"
OTHERS = os.environ.get("GPUALIGN_REAL_DATA")

YEAST = "ref-yeast/R64-1-1.fa.gz"
CHIP = "chip-human-36bp/hg19sub.fa.gz", "-m 1 --best --strata"
CRISPR = "crispr-mageck/library.fa.gz", "-v 0 -3 11"

# By read files: the reference, the options, and the percentage of reads that Bowtie aligns.
RUNS = {
    "smallrna-human-hepg2/reads.fq.gz": (
        "ref-mirbase/hsa_hairpin_dna.fa.gz",
        "-k 50 --best --strata -e 99999",
        59.68,
    ),
    "smallrna-mouse-untrimmed/reads.fq.gz": (
        "ref-mirbase/mmu_hairpin_dna.fa.gz",
        "-v 1 -3 29 --norc",
        88.60,
    ),
    "smallrna-worm/reads_collapsed.fa.gz": (
        "smallrna-worm/cel_cluster.fa.gz",
        "-f -n 0 -e 80 -l 18 -a -m 5 --best --strata",
        29.25,
    ),
    "chip-human-36bp/chip_1.fq.gz": (*CHIP, 90.07),
    "chip-human-36bp/chip_2.fq.gz": (*CHIP, 87.72),
    "pe-yeast-76bp/reads_?.fq.gz": (YEAST, "-X 1000", 62.08),
    "pe-yeast-5000/reads_?.fq.gz": ("pe-yeast-5000/contigs.fa.gz", "-X 1000", 16.32),
    "phred64-yeast-36bp/reads.fq.gz": (YEAST, "--phred64-quals", 94.49),
    "crispr-mageck/test1.fq.gz": (*CRISPR, 58.28),
    "crispr-mageck/test2.fq.gz": (*CRISPR, 59.12),
}


class RealDataTest(SideBySideTest):
    @for_each([(reads, output) for output in ("", "-S") for reads in RUNS])
    def test_as_bowtie(self, case):
        pattern, output = case
        reference, options, percentage = RUNS[pattern]
        folder = COMMITTED if (COMMITTED / pattern).parent.exists() else OTHERS
        if not folder:
            self.skipTest("$GPUALIGN_REAL_DATA is not set")
        folder = Path(folder).resolve()
        index = shared_index(Path(reference).name, folder / reference)
        files = sorted(folder.glob(pattern))
        reads = ["-1", files[0], "-2", files[1]] if len(files) == 2 else files
        expected = self.assert_as_bowtie(*f"{options} {output}".split(), "-x", index, *reads)
        aligned = f"alignment: {aligned_count(expected)} ({percentage:.2f}%)"
        self.assertIn(aligned.encode(), expected.files["summary"])
