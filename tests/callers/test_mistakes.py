"""Input that is not what its user thinks, and runs in which little aligns."""

import gzip
import io
import os
import subprocess
import tarfile

from scratch_project import ScratchProject
from settings import TIMEOUT

from devtools.programs import find_program, run_checked
from devtools.sequences import Read, fasta_text, fastq_record, random_bases, reverse_complement

STARTS = range(2000, 7000, 50)
END_BLOCK = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def fastq(reads, first=0):
    return "".join(
        fastq_record(Read(f"r{number}", bases, "I" * len(bases)))
        for number, bases in enumerate(reads, first)
    )


class Project(ScratchProject):
    def setUp(self):
        super().setUp()
        self.build_index()
        self.reads = [self.genome[start : start + 36] for start in STARTS]
        self.write("r.fq", fastq(self.reads))

    def write(self, name, content):
        (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def mates(self, fragment):
        ends = (start + fragment for start in STARTS)
        return [reverse_complement(self.genome[end - 36 : end]) for end in ends]

    def stderr(self, *arguments, status=0):
        return self.run_command(self.align_command(*arguments), status).stderr.decode()

    def warnings(self, *arguments):
        return [line for line in self.stderr(*arguments).splitlines() if "# warning:" in line]

    def assert_one_warning(self, words, *arguments):
        warnings = self.warnings(*arguments)
        self.assertEqual(len(warnings), 1, warnings)
        self.assertIn(words, warnings[0])

    def assert_refused(self, words, *arguments):
        self.assertIn(words, self.stderr(*arguments, status=1))


class Files(Project):
    def test_bgzf_without_its_end_block_is_read_with_a_warning_that_quiet_keeps(self):
        self.stderr("--al", "all.gz", "--compression-level", 0, "r.fq")
        whole = (self.root / "all.gz").read_bytes()
        self.assertTrue(whole.endswith(END_BLOCK))
        said = self.stderr("--quiet", self.write("in.gz", whole.removesuffix(END_BLOCK)))
        self.assertIn("end-of-file block", said)
        self.assertIn("alignment: 100 ", said)
        self.assert_refused("truncated", self.write("in.gz", whole[:-40]))

    def test_other_kinds_of_file_are_named(self):
        text = fastq(self.reads).encode()
        archive, member = io.BytesIO(), tarfile.TarInfo("r.fq")
        member.size = len(text)
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            tar.addfile(member, io.BytesIO(text))
        colors = "T0123012301.30123012301"
        for words, option, content in (
            ("tar archive", "-q", archive.getvalue()),
            ("compressed twice", "-q", gzip.compress(gzip.compress(text))),
            ("SRA archive", "-q", b"NCBI.sra\x88\x19\x03\x05"),
            ("web page", "-f", "<!DOCTYPE html>\n<html>\n"),
            ("as in FASTQ", "-f", text.replace(b"@", b">@")),
            ("colorspace", "-f", f"# Title: run\n>1_7_F3\n{colors}\n"),
            ("colorspace", "-q", fastq([colors])),
            ("more than one column", "-r", f"{self.reads[0]}\tguide1\n"),
            ("more than one column", "-r", f"guide1,{self.reads[0]}\n"),
        ):
            with self.subTest(words):
                self.assert_refused(words, option, self.write("in", content))

    def test_characters_that_are_no_bases_get_a_warning(self):
        counted = self.write("in", "".join(f"{read}\t7\n" for read in self.reads))
        self.assert_one_warning("in 100 of the sequences, such as '7' in read 0", "-r", counted)
        self.assert_one_warning("'E'", "-f", self.write("in", ">protein\nMKVAAGEDLLKK\n"))

    def test_forms_that_give_the_clean_result(self):
        clean = self.run_command(self.align_command("r.fq")).stdout
        text = fastq(self.reads)
        for name, content in (("a,day2.fq", text), ("spaced.fq", text.replace("\n", "\n\n"))):
            done = self.run_command(self.align_command(self.write(name, content)))
            self.assertEqual(done.stdout, clean)
        self.assertIn("processed: 200\n", self.stderr("r.fq,a,day2.fq"))

    def test_reads_of_no_format_are_replaced_by_alignments(self):
        raw = "".join(f"{read}\n" for read in self.reads)
        tabbed = "".join(f"r\t{read}\t{'I' * 36}\n" for read in self.reads)
        for content in (raw, tabbed):
            self.assert_refused("will not be replaced", "r.fq", self.write("other", content))
            self.assertEqual((self.root / "other").read_text(), content)
        for _ in range(2):
            self.stderr("--suppress", "1,2,3,4,6,7,8", "r.fq", "bases.txt")

    def test_another_index_is_not_replaced_and_skipping_everything_is_named(self):
        self.assert_refused("part of an index", "r.fq", self.write("other.1.ebwt", "index"))
        self.assert_one_warning("-s left no reads", "-s", 100, "r.fq")

    def test_emptied_side_file_is_named(self):
        self.assert_one_warning("a.fq", "--un", self.write("a.fq", fastq(self.reads)), "r.fq")
        self.assertEqual(self.warnings("--un", "a.fq", "r.fq"), [])

    def test_reference_names_that_cannot_be_told_apart(self):
        for words, names in (("share a name", ("c 1", "c 2")), ("blank", (" c1", " c2"))):
            halves = self.genome[:4000], self.genome[4000:8000]
            self.reference.write_text(fasta_text(zip(names, halves, strict=True)))
            self.build_index()
            self.assert_one_warning(words, self.write("one.fq", fastq(self.reads[:1])))
            self.assertEqual(self.warnings("--fullref", "one.fq"), [])


class Process(Project):
    def test_upto_does_not_wait_for_a_stalled_pipe(self):
        text = fastq(self.reads[:5]).encode()
        for data, options in (
            (text, []),
            (gzip.compress(text), []),
            (b">a\nACGTACGTAC", ["-F4,1"]),
        ):
            reader, writer = os.pipe()
            with open(reader, "rb") as source, open(writer, "wb", buffering=0) as sink:
                sink.write(data + b"\n" * len(options))
                done = self.run_command(self.align_command(*options, "-u", 5, "-"), stdin=source)
            self.assertIn(b"processed: 5\n", done.stderr)

    def test_closed_streams_harm_no_file_and_hide_no_loss(self):
        def with_closed(descriptor, command):
            line = ["sh", "-c", f'exec "$@" {descriptor}>&-', "sh", *command]
            return subprocess.run(line, cwd=self.root, timeout=TIMEOUT).returncode

        command = [word for word in self.build_command(self.out / "genome") if word != "-q"]
        self.assertEqual(with_closed(2, command), 0)
        for part in self.index.parent.iterdir():
            self.assertEqual((self.out / part.name).read_bytes(), part.read_bytes())
        self.assertEqual(with_closed(1, self.align_command("r.fq")), 3)
        self.assertEqual(with_closed(0, self.align_command("-", "/dev/null")), 1)

    def test_compare_refuses_an_endless_line(self):
        self.write("in.gz", 20 * gzip.compress(b"ACGT" * (1 << 18)))
        done = self.run_command([find_program("gpualign-compare"), "in.gz", "in.gz"], None)
        self.assertIn(b"longer than the limit", done.stderr)


class Hints(Project):
    def pair(self, mates, first=0):
        return "-1", "r.fq", "-2", self.write("m.fq", fastq(mates, first))

    def test_healthy_and_foreign_reads_get_none(self):
        foreign = self.write("in.fq", fastq(random_bases(self.random, 36) for _ in STARTS))
        for arguments in (["r.fq"], [foreign], self.pair(self.mates(200))):
            self.assertEqual(self.warnings(*arguments), [])

    def test_errors_of_sequencing_get_none(self):
        places = [2, 33] * 50
        reads = (r[:at] + "N" + r[at + 1 :] for r, at in zip(self.reads, places, strict=True))
        self.assertEqual(self.warnings("-v", 0, self.write("in.fq", fastq(reads))), [])

    def test_single_reads(self):
        noise = [random_bases(self.random, 24) for _ in STARTS]
        for words, reads, options in (
            ("small-RNA adapter", [r[:21] + "TGGAATTCTCGGGTGCC" for r in self.reads], []),
            ("use -3", map(str.__add__, self.reads, noise), []),
            ("with -5", map(str.__add__, noise, self.reads), []),
            ("drop --norc", map(reverse_complement, self.reads), ["--norc"]),
        ):
            with self.subTest(words):
                self.assert_one_warning(words, *options, self.write("in.fq", fastq(reads)))

    def test_reads_longer_than_every_reference(self):
        self.reference.write_text(fasta_text((f"g{n}", r[:20]) for n, r in enumerate(self.reads)))
        run_checked(self.build_command(self.index))
        self.assert_one_warning("longest reference, of 20 bases", "r.fq")

    def test_pairs_and_the_option_that_helps(self):
        for words, mates, remedy in (
            ("raise -X", self.mates(400), "-X500"),
            ("--allow-contain", self.mates(36), "--allow-contain"),
            ("--rf", self.mates(-100), "--rf"),
            ("--ff", map(reverse_complement, self.mates(200)), "--ff"),
        ):
            with self.subTest(words):
                pair = self.pair(mates)
                self.assert_one_warning(words, *pair)
                self.assertIn("alignment: 100 ", self.stderr(remedy, *pair))

    def test_the_advice_on_adapters_in_pairs_helps(self):
        inserts = [self.genome[start : start + 22] for start in STARTS]
        self.write("r.fq", fastq(insert + "CTGTCTCTTATACA" for insert in inserts))
        pair = self.pair(reverse_complement(insert) + "CTGTCTCTTATACA" for insert in inserts)
        trim = "-a CTGTCTCTTATA -A CTGTCTCTTATA"
        self.assert_one_warning(f'--trim "{trim}" and --allow-contain', *pair)
        self.assertIn("alignment: 100 ", self.stderr(*pair, "--trim", trim, "--allow-contain"))

    def test_a_barcode_on_one_mate(self):
        mates = (random_bases(self.random, 8) + mate for mate in self.mates(200))
        self.assert_one_warning("with -5", *self.pair(mates))

    def test_mates_whose_names_differ(self):
        self.assert_one_warning("r0/1 and r1/2 in pair 1", *self.pair(self.mates(200), first=1))
        labelled = fastq(self.mates(200)).replace("@r", "@lane_R2_")
        self.write("r.fq", fastq(self.reads).replace("@r", "@lane_R1_"))
        self.assertEqual(self.warnings("-1", "r.fq", "-2", self.write("m.fq", labelled)), [])

    def test_hint_does_not_depend_on_the_batches(self):
        pair = self.pair(self.mates(400)[:70] + self.mates(200)[70:])
        self.assertEqual(self.warnings("--batch-reads", 7, *pair), self.warnings(*pair))
        self.assert_one_warning("70% of the pairs", *pair)
