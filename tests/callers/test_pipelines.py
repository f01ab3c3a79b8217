"""Command lines from published pipelines give Bowtie's bytes in every file."""

import re

from project import ProjectTest

from devtools.outcome import first_difference

PAIRS = "-1 ../a.fq -2 ../b.fq"

# Each with the files that it must write.
PIPELINES = {
    "nf-core/smrnaseq": (
        "--threads {threads} --sam -x ../genome -q --un s.unmapped.fastq -t -k 50 --best --strata"
        " -e 99999 --chunkmbs 2048 ../reads.fq.gz",
        "stdout s.unmapped.fastq",
    ),
    "nf-core/smrnaseq, pairs": (
        "--threads {threads} --sam -x ../genome -q --un s.unmapped.fastq -t -k 50 --best --strata"
        f" -e 99999 --chunkmbs 2048 {PAIRS}",
        "stdout s.unmapped_1.fastq s.unmapped_2.fastq",
    ),
    "miRDeep2 mapper": (
        "-p {threads} -f -n 0 -e 80 -l 18 -a -m 5 --best --strata ../genome --al al --un un"
        " ../reads.fa out",
        "out al un",
    ),
    "miRDeep2 quantifier": ("-f -v 1 -a --best --strata --norc ../genome ../reads.fa out", "out"),
    "ShortStack": (
        "-q -p {threads} -v 1 -k 20 -S --best --strata -x ../genome ../reads.fq",
        "stdout",
    ),
    "ShortStack, known RNAs": (
        "-f -a -S -v 0 --mapq 0 --un un -x ../genome ../reads.fa out",
        "out un",
    ),
    "miRge3": ("../genome -n 0 -f --norc -S --threads {threads} ../reads.fa", "stdout"),
    "miRge3, isomiRs": ("../genome -5 1 -3 2 -v 2 -f --norc --best -S ../reads.fa", "stdout"),
    "piPipes": (
        "-r -v 1 -a --best --strata -p {threads} --al al --un un -S ../genome ../counted.txt",
        "stdout al un",
    ),
    "RepEnrich": (
        f"../genome -p {{threads}} -t -m 1 -S --max multimap.fastq {PAIRS} out",
        "out multimap_1.fastq multimap_2.fastq",
    ),
    "RepEnrich, families": ("-k 1 -p 1 --quiet -x ../genome ../reads.fq", "stdout"),
    "RSEM": (
        "-q --phred33-quals -n 2 -e 99999999 -l 25 -I 1 -X 1000 -p {threads} -a -m 200 -S"
        " ../genome -1 ../a.fq,../a.fq -2 ../b.fq,../b.fq",
        "stdout",
    ),
    "ScreenProcessing": (
        "-v 0 -a -p {threads} --norc ../genome --suppress 2,4,5,6,7,8 -f ../reads.fa out --un un",
        "out un",
    ),
    "CHOPCHOP": ("-p {threads} -v 3 --sam-nohead -k 300 ../genome -f ../reads.fa -S out", "out"),
    "crisprBowtie": ("-f -v 3 -a -k 1000 ../genome ../reads.fa out", "out"),
    "ChIP-seq": (
        "-t -p {threads} -v 2 -m 1 --best --strata --sam ../genome ../reads.fq out",
        "out",
    ),
    "FastQ Screen": (
        "--sam -l 50 -k 2 --chunkmbs 512 -p {threads} ../genome ../reads.fq",
        "stdout",
    ),
    "TopHat": ("-v 2 -k 20 -m 20 -S --sam-nohead --max /dev/null ../genome -", "stdout"),
}

# What those pipelines leave out.
OTHER_OPTIONS = [
    "../reads.fq -M 2 --best -B -300 --fullref --al al --un un --max max",
    "../reads.fq -S -M 2 --best --refidx --mapq 300 --no-unal --sam-RG SM:a --sam-RG 'DS:b c'",
    "../reads.fq -Sak2 --fullref --sam-no-q --sam-nosq --bes --mm --shmem -o 7",
    f"{PAIRS} -v 2 -k 3 --refidx --suppress 5 --suppress 6,9 --al al.fq.txt",
    "--12 ../mixed.tsv -S -m 3 --al al --un un",
    "../genome.fa -F 33",
]


class Pipelines(ProjectTest):
    def test_aligner(self):
        stdin = (self.folder / "reads.fq").read_bytes()
        for name, (line, written) in PIPELINES.items():
            with self.subTest(name):
                expected, outcome = self.assert_as_bowtie(line, stdin=stdin)
                for file in written.split():
                    self.assertTrue(expected.files[file], file)
                self.assertIn(b"Reported", expected.files["summary"])
                self.assertEqual(time_labels(outcome), time_labels(expected))

    def test_tophat_gets_a_header_from_no_reads(self):
        # Bowtie prints the header too, but then fails unless the empty input is FASTA.
        expected = self.run_bowtie("-f --sam ../genome /dev/null")
        self.assertIn(b"@SQ", expected.files["stdout"])
        self.assertIsNone(first_difference(expected, self.run_ours("--sam ../genome /dev/null")))

    def test_other_options(self):
        for line in OTHER_OPTIONS:
            with self.subTest(line):
                expected, _ = self.assert_as_bowtie("-x ../genome " + line)
                self.assertIn(b"Reported", expected.files["summary"])

    def test_builder_with_a_prefix_that_ends_in_ebwt(self):
        expected, _ = self.assert_as_bowtie("-q -t 6 ../genome.fa index.ebwt", "bowtie-build")
        self.assertIn("index.ebwt.rev.2.ebwt", expected.files)

    def test_inspector(self):
        for options in ("-n", "-a 20000 -e"):
            expected, _ = self.assert_as_bowtie(options + " ../genome", "bowtie-inspect")
            self.assertIn(b"seq7 of eight", expected.files["stdout"])

    def test_percentages_round_alike(self):
        # Of 160 reads, an odd count gives a share that ends in 5 at the third decimal.
        hit = (self.folder / "genome.fa").read_text().split("\n")[1][:30]
        for count in (1, 23, 49):
            reads = ",".join([hit] * count + ["A" * 30] * (160 - count))
            self.assert_as_bowtie(f"-x ../genome -v 0 -c {reads}")


def time_labels(outcome):
    return re.findall(r"^(.*): \d\d:\d\d:\d\d$", outcome.stderr, re.MULTILINE)
