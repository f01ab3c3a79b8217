"""The cases whose outcome with Bowtie 2.5.4 is stored, so that tests do not need that program."""

import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from random import Random

from devtools.difftest.case import CASES_PER_GENOME, Case
from devtools.difftest.genome import Genome
from devtools.difftest.layout import Inputs, Layout
from devtools.difftest.reads import Record
from devtools.difftest.search import OptionSet
from devtools.difftest2.case import genome_of, make_case
from devtools.difftest2.reads import GappedReadMaker
from devtools.difftest2.runner import Bowtie2Runner
from devtools.outcome import Outcome
from devtools.programs import ROOT
from devtools.sequences import Read, fasta_text, fastq_bytes, mutate, random_bases

DIGESTS = ROOT / "tests" / "oracle" / "bowtie2_digests.txt"

_Scenario = tuple[Genome, str, dict[str, bytes]]  # with the arguments and the files that they name


def _pairs(genome: Genome, count: int) -> list[Record]:
    random = Random("recorded pairs")
    maker = GappedReadMaker(random, genome, OptionSet(random))
    return [
        tuple(Read(f"r{i}", mate.bases, mate.qualities) for mate in pair)
        for i, pair in enumerate(maker.records(1)[:count])
    ]


def _mixed_sources(arguments: str) -> _Scenario:
    genome = genome_of(0)
    pairs = _pairs(genome, 12)
    firsts, seconds = ([pair[mate] for pair in pairs] for mate in (0, 1))
    both = [mate for pair in pairs[:4] for mate in pair]
    fasta = fasta_text((read.name, read.bases) for read in both).encode()
    files = {
        "1.fq": fastq_bytes(firsts),
        "2.fq": fastq_bytes(seconds),
        "i.fq": fastq_bytes(both),
        "i.fa": fasta,
    }
    return genome, arguments, files


def _bam_record(read: Read, flag: int) -> bytes:
    codes = ["=ACMGRSVTWYHKDBN".index(base) for base in read.bases] + [0]
    name = read.name.encode() + b"\0"
    body = (
        struct.pack("<iiBBHHHiiii", -1, -1, len(name), 0, 4680, 0, flag, len(read.bases), -1, -1, 0)
        + name
        + bytes(codes[i] << 4 | codes[i + 1] for i in range(0, len(read.bases), 2))
        + bytes(ord(letter) - 33 for letter in read.qualities)
        + b"XAAcXic\xfeXff\0\0\xc0\x3fXZZsome text\0"
    )
    return struct.pack("<i", len(body)) + body


def _bgzf_block(content: bytes) -> bytes:
    packed = zlib.compress(content)[2:-4]
    head = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(packed) + 25)
    return head + packed + struct.pack("<II", zlib.crc32(content), len(content))


def _unaligned_bam(arguments: str) -> _Scenario:
    genome = genome_of(0)
    content = b"BAM\1" + struct.pack("<ii", 0, 0)
    for i, (first, second) in enumerate(_pairs(genome, 12)):
        flags = [(77, 141), (4, 4), (4, 0)][i % 3]
        content += _bam_record(first, flags[0]) + _bam_record(second, flags[1])
    return genome, arguments, {"reads.bam": _bgzf_block(content) + _bgzf_block(b"")}


def _long_reads(arguments: str) -> _Scenario:
    random = Random("long reads")
    text = random_bases(random, 6000)
    reads = []
    for length in (1000, 1999, 2000, 2300):
        bases = mutate(random, text[length : 2 * length + 3], 20)
        bases = bases[:500] + bases[503:-200] + "N" + bases[-199:]
        reads.append(Read(str(length), bases, "".join(random.choices("5?I", k=length))))
    return Genome(-1, (("long", text),), "bt2", 4, 4), arguments, {"long.fq": fastq_bytes(reads)}


def _full_seed_store(arguments: str) -> _Scenario:
    """Each read's seeds have more rows than the smallest store takes."""
    random = Random("seed store")
    text = random_bases(random, 400_000)
    reads = [
        Read(f"r{start}", mutate(random, text[start : start + 90], 4), "I" * 90)
        for start in range(0, 2400, 100)
    ]
    files = {"1.fq": fastq_bytes(reads[::2]), "2.fq": fastq_bytes(reads[1::2])}
    options = "--seed-cache-sz 1 -i C,1,0 --show-work"
    return Genome(-2, (("text", text),), "bt2l", 2, 2), f"{options} {arguments}", files


_SCENARIOS: dict[str, tuple[Callable[[str], _Scenario], str]] = {
    "three-sources": (
        _mixed_sources,
        "-s 1 -U ../2.fq -1 ../1.fq -2 ../2.fq --interleaved ../i.fq",
    ),
    "upto-ends-all-sources": (
        _mixed_sources,
        "-u 4 -U ../2.fq -1 ../1.fq -2 ../2.fq --interleaved ../i.fq",
    ),
    "words-after-U": (_mixed_sources, "-U ../1.fq ../2.fq"),
    "interleaved-fasta": (_mixed_sources, "-f --interleaved ../i.fa"),
    "gzip-side-files": (_mixed_sources, "-1 ../1.fq -2 ../2.fq --un-conc-gz rest.fq.gz"),
    "bam": (_unaligned_bam, "--preserve-tags -b ../reads.bam"),
    "bam-pairs": (_unaligned_bam, "--align-paired-reads -b ../reads.bam"),
    "long": (_long_reads, "-U ../long.fq"),
    "long-local": (_long_reads, "--local -U ../long.fq"),
    "seed-store": (_full_seed_store, "-L 4 --ff -1 ../1.fq -2 ../2.fq"),
    "seed-store-mismatches": (_full_seed_store, "-L 6 -N 1 --ff -1 ../1.fq -2 ../2.fq"),
}
_SEEDS = [genome * CASES_PER_GENOME + i for genome in range(6) for i in range(12)]

NAMES = [*_SCENARIOS, *(f"seed-{seed}" for seed in _SEEDS)]


def outcome_of(name: str, runner: Bowtie2Runner, of_oracle: bool) -> Outcome:
    if name not in _SCENARIOS:
        return runner.outcome(make_case(int(name.removeprefix("seed-"))), of_oracle)
    make, arguments = _SCENARIOS[name]
    genome, arguments, files = make(arguments)
    case = Case(-1 - NAMES.index(name), genome, (), Layout(), (), (), to_file=False)
    return runner.outcome(case, of_oracle, Inputs(arguments.split(), files, b""))


def read_digests(path: Path = DIGESTS) -> dict[str, str]:
    return dict(line.split() for line in path.read_text().splitlines())
