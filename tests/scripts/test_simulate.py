"""gpualign-simulate: reproducible, and true to its model."""

import gzip
import zlib
from collections import Counter
from random import Random

from scratch import ScratchTest

from devtools.programs import ROOT, find_program
from devtools.sequences import fasta_text, parse_fasta, random_bases, reverse_complement


class SimulateTest(ScratchTest):
    def setUp(self):
        super().setUp()
        random = Random(1)
        self.first, self.second = random_bases(random, 2000), random_bases(random, 1000)
        gapped = f"{self.first[:700]}NNN{self.first[700:]}"
        (self.folder / "ref.fa").write_text(fasta_text([("a", gapped), ("b", self.second)]))

    def simulate(self, *arguments, status=0):
        return self.run_command(find_program("gpualign-simulate"), *arguments, status=status)

    def flawless_reads(self, *arguments):
        return self.simulate("reads", "ref.fa", "--error-rate", 0, "--foreign", 0, *arguments)

    def test_the_example_is_what_its_readme_says(self):
        genome, reads = ROOT / "data" / "genome.fa.gz", ROOT / "data" / "reads.fq.gz"
        for path, command in (
            (genome, ["genome", "-l", "200k", "--sequences", 3]),
            (reads, ["reads", genome, "-n", 2000]),
        ):
            self.assertTrue(self.simulate(*command) == gzip.decompress(path.read_bytes()).decode())

    def test_output_depends_on_the_seed_and_not_on_threads(self):
        for command in (
            ["genome", "-l", "4.5M", "--sequences", 2],
            ["reads", "ref.fa", "-n", "50k"],
        ):
            one = self.simulate(*command, "-p", 1)
            self.assertTrue(one == self.simulate(*command, "-p", 5))
            self.assertTrue(one[-20_000:] != self.simulate(*command, "--seed", 2)[-20_000:])

    def test_gzip_output_is_one_member_with_the_same_reads(self):
        self.simulate("reads", "ref.fa", "-n", 17000, "--gzip-level", 1, "-o", "reads.fq.gz")
        member = zlib.decompressobj(wbits=31)
        text = member.decompress((self.folder / "reads.fq.gz").read_bytes()).decode()
        self.assertTrue(member.eof and not member.unused_data)
        self.assertTrue(text == self.simulate("reads", "ref.fa", "-n", 17000))

    def test_reads_run_on_into_their_adapters(self):
        options = ["-n", 50, "-l", 30, "--min-fragment", 22, "--max-fragment", 22, "-2", "mates.fq"]
        firsts = self.flawless_reads(*options, "--adapter", "TGGAA", "--mate-adapter", "GATCGTCGGA")
        seconds = (self.folder / "mates.fq").read_text()
        for first, second in zip(firsts.split()[1::4], seconds.split()[1::4], strict=True):
            self.assertEqual((len(first), first[22:27]), (30, "TGGAA"))
            self.assertEqual(second, reverse_complement(first[:22]) + "GATCGTCG")

    def test_duplicates_repeat_whole_fragments(self):
        firsts = self.flawless_reads("-n", 2000, "--duplicates", 0.3, "-2", "mates.fq")
        seconds = (self.folder / "mates.fq").read_text()
        distinct = set(zip(firsts.split()[1::4], seconds.split()[1::4], strict=True))
        self.assertAlmostEqual(len(distinct) / 2000, 0.7, delta=0.03)

    def test_pairs_and_abbreviations_are_those_of_release_1(self):
        firsts = self.simulate("reads", ROOT / "data" / "genome.fa.gz", "-n", 500, "--mate", "2.fq")
        both = firsts.encode() + (self.folder / "2.fq").read_bytes()
        self.assertEqual(zlib.crc32(both), 0x2E0E378E)  # from release 1.0.0 itself

    def test_indels_have_their_rate_and_lengths(self):
        template = self.second[-175:]  # one place is left: 100 bases, and 75 for deletions
        options = ["-n", 8000, "-l", 100, "--from-offset", 3000 - len(template)]
        for extension in (0.0, 0.5):
            text = self.flawless_reads(*options, "--indel-rate", 0.002, "--indel-ext", extension)
            shifts = Counter(
                template.index(read[80:]) - 80
                for bases in text.splitlines()[1::4]
                for read in (bases, reverse_complement(bases))
                if read[80:] in template
            )
            self.assertAlmostEqual(shifts.total() / 8000, 0.998**20, delta=0.015)
            gapped = shifts.total() - shifts[0]
            self.assertAlmostEqual(gapped / shifts.total(), 1 - 0.998**80, delta=0.02)
            for single_base in (shifts[1], shifts[-1]):
                self.assertAlmostEqual(single_base / gapped, (1 - extension) / 2, delta=0.06)

    def test_mates_and_duplicates_share_indels(self):
        options = ["-n", 500, "-l", 100, "--min-fragment", 100, "--max-fragment", 100, "-2", "2.fq"]
        options += ["--indel-rate", 0.1, "--indel-extension", 0.9, "--duplicates", 0.5]
        firsts = self.flawless_reads(*options).splitlines()[1::4]
        seconds = (self.folder / "2.fq").read_text().splitlines()[1::4]
        self.assertEqual(list(map(reverse_complement, firsts)), seconds)
        self.assertAlmostEqual(len(set(firsts)) / 500, 0.5, delta=0.07)
        self.assertFalse(any(read in self.first + self.second for read in firsts))

    def test_mates_can_be_read_in_step_from_two_pipes(self):
        command = 'mkfifo 1 2 && { timeout 60 paste 1 2 & timeout 60 "$@"; wait $!; }'
        options = ["reads", "ref.fa", "-n", 17000, "-o", 1, "-2", 2]
        text = self.run_command(
            "sh", "-c", command, "sh", find_program("gpualign-simulate"), *options
        )
        self.assertEqual(text.splitlines()[-4], "@SIM1.17000/1\t@SIM1.17000/2")

    def test_fewer_reads_are_a_prefix(self):
        fewer = self.simulate("reads", "ref.fa", "-n", 17000)
        self.assertEqual(fewer.count("\n"), 4 * 17000)
        self.assertTrue(self.simulate("reads", "ref.fa", "-n", 40000).startswith(fewer))

    def test_genome_has_its_length_gaps_and_repeats(self):
        sequences = [bases for _, bases in parse_fasta(self.simulate("genome", "-l", "1M"))]
        text = "".join(sequences)
        self.assertEqual((len(sequences), len(text), set(text)), (24, 1_000_000, set("ACGTN")))
        self.assertAlmostEqual(text.count("N") / len(text), 0.01, delta=0.004)
        copies = Counter(text[i : i + 20] for i in range(len(text)))
        repeated = sum(count for word, count in copies.items() if count > 1 and "N" not in word)
        # Random sequence would have none; a third is repeats, most too diverged to share 20 bases.
        self.assertTrue(0.04 < repeated / len(text) < 0.2, repeated)

    def test_reads_come_from_both_strands_and_never_cross_a_gap(self):
        stretches = "|".join([self.first[:700], self.first[700:], self.second])
        reads = self.flawless_reads("-n", 2000).splitlines()[1::4]
        forward = sum(read in stretches for read in reads)
        self.assertEqual(
            sum(reverse_complement(read) in stretches for read in reads), 2000 - forward
        )
        self.assertAlmostEqual(forward, 1000, delta=100)

    def test_from_offset_counts_bases_without_gaps(self):
        reads = set(self.flawless_reads("-n", 200, "--from-offset", 2950).splitlines()[1::4])
        self.assertEqual(reads, {self.second[-50:], reverse_complement(self.second[-50:])})

    def test_errors_are_one_percent_and_mostly_at_low_quality(self):
        lines = self.simulate("reads", "ref.fa", "-n", 10000, "--from-offset", 2950).splitlines()
        templates = (self.second[-50:], reverse_complement(self.second[-50:]))
        foreign, errors = 0, []
        for bases, qualities in zip(lines[1::4], lines[3::4], strict=True):
            wrong = min(
                ([qualities[i] for i in range(50) if bases[i] != true[i]] for true in templates),
                key=len,
            )
            foreign += len(wrong) > 20
            errors += wrong if len(wrong) <= 20 else []
        self.assertAlmostEqual(foreign / 10000, 0.05, delta=0.01)
        self.assertAlmostEqual(len(errors) / (50 * (10000 - foreign)), 0.01, delta=0.001)
        self.assertGreater(sum(ord(quality) - 33 < 15 for quality in errors) / len(errors), 0.8)
        self.assertTrue(0 < "".join(lines[1::4]).count("N") < 0.1 * len(errors))

    def test_mates_face_each_other_within_the_fragment_range(self):
        firsts = self.flawless_reads("-n", 300, "--from-offset", 2000, "-2", "2.fq").splitlines()
        seconds = (self.folder / "2.fq").read_text().splitlines()
        self.assertEqual((firsts[0], seconds[0]), ("@SIM1.1/1", "@SIM1.1/2"))
        for first, second in zip(firsts[1::4], seconds[1::4], strict=True):
            strand = self.second if first in self.second else reverse_complement(self.second)
            span = strand.index(reverse_complement(second)) + 50 - strand.index(first)
            self.assertTrue(150 <= span <= 350, span)

    def test_mistakes_are_named_and_harm_nothing(self):
        before = (self.folder / "ref.fa").read_bytes()
        for arguments, cause in (
            (["reads", "ref.fa", "-n", 5, "-o", "./ref.fa"], "same file as the reference"),
            (["reads", "ref.fa", "-n", 5, "-o", "out", "-2", "out"], "same file as the output"),
            (["reads", "ref.fa", "-n", 5, "-l", 1500, "-o", "out"], "no gapless stretch of 1500"),
            (["reads", "ref.fa", "-n", 5, "-l", 200, "-2", "out"], "--min-fragment"),
            (["reads", "absent.fa", "-n", 5], "absent.fa"),
            (["reads", "ref.fa", "-n", "5x"], "5x"),
            (["reads", "ref.fa"], "-n SIZE"),
            (["genome", "-l", "1k", "-o", "out"], "at least 24000"),
        ):
            self.assertIn(cause, self.simulate(*arguments, status=1))
        self.assertEqual([path.read_bytes() for path in self.folder.iterdir()], [before])
        self.assertIn("/dev/full", self.simulate("genome", "-l", "1M", "-o", "/dev/full", status=3))
