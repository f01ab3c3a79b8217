"""gpualign-build and gpualign-inspect beside Bowtie's programs."""

import gzip
import json
import os
import pty
import random
import resource
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import pytest
from settings import DEVICE

from devtools.programs import ROOT, find_oracle, find_program

BUILD, INSPECT = map(find_program, ("gpualign-build", "gpualign-inspect"))
pytestmark = pytest.mark.needs("bowtie-build")


def bases(rng, count):
    return "".join(rng.choices("ACGT", k=count))


def random_fasta(rng):
    text = ""
    for number in range(rng.randint(1, 6)):
        runs = [bases(rng, 2)] if number == 0 else []
        for _ in range(rng.randint(1, 6)):
            size = rng.choice([1, 2, 5, 31, 32, 33, 200, 900])
            unit = bases(rng, rng.choice([1, 2, 7]))
            gaps = "".join(rng.choices("NnRYKMSWBDHVX-", k=rng.choice([1, 2, 40])))
            earlier = "".join(runs)[-size:] or "T"
            runs.append(rng.choice([bases(rng, size), unit.lower() * size, gaps, earlier]))
        rng.shuffle(runs)
        sequence, width = "".join(runs), rng.choice([1, 7, 60, 10_000])
        lines = [rng.choice([">", f">s{number}", f">s{number} x\ty"])]
        lines += [sequence[at : at + width] for at in range(0, len(sequence), width)]
        text += "".join(line + rng.choice(["\n", "\n", "\r\n", "\n\n"]) for line in lines)
    return text


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="gpualign-test-"))
        self.addCleanup(shutil.rmtree, self.folder)

    def call(self, *command, status=0, **arguments):
        done = subprocess.run(
            [str(word) for word in command], cwd=self.folder, capture_output=True, **arguments
        )
        self.assertEqual(done.returncode, status, f"{command}: {done.stderr!r}")
        return done

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def files(self, prefix):
        found = self.folder.glob(prefix + ".*")
        return {path.name.removeprefix(prefix): path.read_bytes() for path in found}

    def build(self, *arguments, **settings):
        return self.call(BUILD, "--device", DEVICE, *arguments, **settings)

    def same_index(self, theirs, options, ours=None, **settings):
        for path in [*self.folder.glob("theirs.*"), *self.folder.glob("ours.*")]:
            path.unlink()
        self.call(find_oracle("bowtie-build"), "-q", *options.split(), theirs, "theirs")
        self.build(*options.split(), ours or theirs, "ours", **settings)
        expected, actual = self.files("theirs"), self.files("ours")
        self.assertGreaterEqual(len(expected), 2)
        self.assertEqual(sorted(actual), sorted(expected))
        self.assertEqual([part for part in expected if actual[part] != expected[part]], [])


@pytest.mark.any_device
class SameFiles(Case):
    def test_random_references(self):
        for seed in range(24):
            rng = random.Random(seed)
            options = f"-o {seed % 8} -t {rng.choice([1, 2, 3, 4, 5, 6, 10])}"
            options += " --large-index" * (seed % 3 == 0) + " --ntoa" * (seed % 5 == 0)
            with self.subTest(seed=seed, options=options):
                self.same_index(self.write("in.fa", random_fasta(rng)), options)

    def test_lengths_at_the_edges_of_sides_and_tables(self):
        for length in (1, 3, 4, 223, 224, 447, 448, 895, 896):
            self.write("in.fa", f">a\n{bases(random.Random(length), length)}\n")
            for options in ("-t 4", "-t 4 -o 31 --large-index"):
                with self.subTest(length=length, options=options):
                    self.same_index("in.fa", options)

    def test_awkward_references(self):
        for text in (
            ">g\nNNN\n>a\nACGT\n>h\nN\n>\nNAC\n>z\nNN\n",
            ">a\nACGTN",
            ">a\nACGTNN",
            ">a\nACGT\n>b\nN",
            ">a\nAC GTN>a\rTTTTTTTT\r>last",
            " \n>t\n" + "T" * 500,
        ):
            with self.subTest(text=text[:40]):
                self.same_index(self.write("in.fa", text), "-t 3")

    def test_many_short_records_and_long_repeats(self):
        rng = random.Random(1)
        guides = "".join(f">g{number}\n{bases(rng, 20)}\n" for number in range(3000))
        twin = bases(rng, 20_000)
        repeats = f">a\n{twin}{'A' * 5000}\n>b\n{twin}\n>c\n{bases(rng, 171) * 50}\n"
        self.same_index(self.write("in.fa", guides + repeats), "")

    def test_options_of_bowtie_build(self):
        self.write("in.fa", random_fasta(random.Random(2)))
        for options in ("-r", "-3", "-f -a -p --bmax 999 --dcv 64 --seed 3 --off 2 --threads 1"):
            with self.subTest(options=options):
                self.same_index("in.fa", "-t 2 " + options)
        self.same_index("ACGT,NN,,ggN,TTN", "-t 2 -c")

    def test_forms_of_input(self):
        first, second = ">a\nACGTTNNGAT", ">b\nTTGACA\n"
        self.write("a.fa", first)
        self.write("b.gz", gzip.compress(second.encode()))
        self.same_index("a.fa,b.gz", "-t 2")
        self.same_index("a.fa,b.gz", "-t 2", "a.fa,-", input=gzip.compress(second.encode()))
        rna = "\ufeff>empty\n" + first.replace("T", "U")
        self.same_index("a.fa", "-t 2", self.write("rna.fa", rna))

    def test_statistics(self):
        self.build("-c", "ACGTNAC,GG", "x", "--stats", "stats.json")
        stats = json.loads((self.folder / "stats.json").read_text())
        self.assertEqual((stats["bases"], stats["sequences"], stats["fragments"]), (8, 2, 3))
        self.assertEqual(stats["sorted_on"], {"forward": DEVICE, "mirror": DEVICE})
        self.assertEqual(stats["launches"] > 0, DEVICE == "gpu")
        self.assertGreater(stats["peak_host_memory_bytes"], 0)


@pytest.mark.any_device
class RealData(Case):
    def test_hairpins(self):
        self.same_index(ROOT / "tests/data/ref-mirbase/hsa_hairpin_dna.fa.gz", "-o 3 -t 8")

    def test_yeast(self):
        found = sorted(
            Path(os.environ.get("GPUALIGN_REAL_DATA", "/dev/null")).glob("ref-yeast/*.gz")
        )
        if not found:
            self.skipTest("$GPUALIGN_REAL_DATA has no ref-yeast")
        self.same_index(",".join(map(str, found)), "-o 3 -t 8")


class Faults(Case):
    def refused(self, arguments, message, status=1, **settings):
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        self.assertIn(message, self.build(*arguments.split(), status=status, **settings).stderr)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_an_earlier_index_outlives_bad_input(self):
        self.build("-t", 2, "-c", "ACGT", "x")
        self.write("good.fa", ">a\nACGT\n")
        self.write("bad.fa", ">b\nAC\nG.T\n")
        self.write("cut.gz", gzip.compress(f">a\n{bases(random.Random(3), 9000)}".encode())[:-40])
        self.refused("good.fa,bad.fa x", b"bad.fa, line 3")
        self.refused("cut.gz x", b"cut.gz")
        self.refused("good.fa,absent.fa x", b"absent.fa")
        self.refused("good.fa good.fa x", b"joined by commas")
        self.refused("-C good.fa x", b"colorspace")
        self.refused("-t 0 good.fa x", b"from 1 to 15")
        self.refused("good.fa absent/x", b"absent/x.1.ebwt", status=3)

    def test_no_output_replaces_an_input_or_another_output(self):
        self.write("good.fa", ">a\nACGT\n")
        self.write("x.4.ebwt", ">a\nACGT\n")
        self.refused("good.fa x --stats ./good.fa", b"same file as the reference good.fa")
        self.refused("good.fa,x.4.ebwt x", b"same file as the reference x.4.ebwt")
        self.refused("good.fa x --stats x.2.ebwt", b"same file as the index file x.2.ebwt")

    def test_an_earlier_index_outlives_a_failed_write(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.build("-t", 2, "-c", "ACGT", "x")
        self.refused("-c GGATC x", b"1.ebwt", status=3, preexec_fn=limit_file_size)

    def test_a_large_index_behind_a_small_one_is_pointed_out(self):
        self.assertEqual(self.build("-q", "-c", "ACGT", "x").stderr, b"")
        self.assertIn(b"x.1.ebwt", self.build("-q", "-c", "--large-index", "ACGT", "x").stderr)

    def test_progress_is_shown_only_on_a_terminal(self):
        self.assertNotIn(b"reading", self.build("-c", "ACGT", "x").stderr)
        screen, terminal = pty.openpty()
        with open(screen, "rb", buffering=0) as shown:
            subprocess.run([BUILD, "-c", "ACGT", "x"], cwd=self.folder, stderr=terminal, check=True)
            self.assertIn(b"reading", shown.read(4096))
            os.close(terminal)


class Inspect(Case):
    def same_output(self, options):
        with self.subTest(options=options):
            expected = self.call(find_oracle("bowtie-inspect"), *options.split(), "x").stdout
            self.assertIn(b"\n", expected)
            self.assertTrue(self.call(INSPECT, *options.split(), "x").stdout == expected)

    def test_random_references(self):
        for seed in range(4):
            self.write("in.fa", random_fasta(random.Random(seed)))
            size = ["--large-index"] * (seed == 3)
            self.build("-t", 3, "-o", 2 * seed, *size, "in.fa", "x")
            for options in ("", "-n", "-s", "-s --extra", "-e", "-a 7", "-a 20000 -e"):
                self.same_output(" ".join([options, *size]))

    def test_long_lines(self):
        sequence = bases(random.Random(4), 130_000)
        self.build(self.write("in.fa", f">a\n{sequence}NN\n>b\n{sequence[:120]}\n"), "x")
        for options in ("", "-e", "-a 0", "-a -1 -e", "-a 1"):
            self.same_output(options)

    def test_an_index_without_its_text(self):
        self.build("-r", "-c", "NACGTTNGA", "x")
        self.assertEqual(self.call(INSPECT, "x").stdout, b">0\nNACGTTNGA\n")

    @pytest.mark.needs("bowtie2-build")
    def test_bowtie2_indexes(self):
        text = ">a\nACGTNNAC\n>gaps\nNNN\n>b\nNGG\n"
        for prefix, size in (("small", []), ("large", ["--large-index"])):
            self.call(
                find_oracle("bowtie2-build"),
                "-q",
                "-t",
                2,
                *size,
                self.write("in.fa", text),
                prefix,
            )
            for source in ([], ["-e"]):
                self.assertEqual(self.call(INSPECT, *source, prefix).stdout.decode(), text)

    def test_a_damaged_sample_is_refused(self):
        self.build("-t", 2, "-o", 1, "-c", bases(random.Random(5), 3000), "x")
        samples = bytearray((self.folder / "x.2.ebwt").read_bytes())
        samples[404] ^= 1
        self.write("x.2.ebwt", samples)
        self.assertIn(b"x.2.ebwt", self.call(INSPECT, "-e", "x", status=1).stderr)
