"""One seed's genome, reads and options, for Bowtie 2."""

import functools
import gzip
from dataclasses import replace
from pathlib import Path
from random import Random

from devtools.difftest.case import Case, choose_tuning, genome_number
from devtools.difftest.genome import Genome, make_genome
from devtools.difftest.layout import Layout, as_understood, choose_layout
from devtools.difftest.reads import Record
from devtools.difftest.search import OptionSet
from devtools.difftest2.reads import GappedReadMaker
from devtools.difftest2.search import choose_search, mode_of
from devtools.sequences import Read, parse_fasta, parse_fastq

SIDE_FILES = ("--al", "--un", "--al-conc", "--un-conc", "--un-mates")


def index_kind_of(seed: int) -> str:
    return "bt2l" if genome_number(seed) % 3 == 2 else "bt2"


def genome_of(seed: int) -> Genome:
    return replace(make_genome(genome_number(seed)), index_kind=index_kind_of(seed))


def _choose_layout(random: Random, paired: bool) -> Layout:
    layout = choose_layout(random, paired, trims_3_end=True)  # so no --integer-quals: it aborts
    if layout.format == "--12" and random.random() < 0.5:
        return replace(layout, format="--tab6")
    if layout.format == "-r" and random.random() < 0.7:
        return replace(layout, format="--qseq")
    return layout


def _add_output_options(chosen: OptionSet, layout: Layout) -> None:
    for flag in ("--no-hd", "--no-sq", "--xeq", "--omit-sec-seq", "--sam-no-qname-trunc"):
        chosen.maybe(0.12, flag)
    chosen.maybe(0.15, "--rg-id", "group")
    chosen.maybe(0.1, "--rg", "SM:sample")
    chosen.maybe(0.12, "--sam-opt-config", "yn,zs", "-md,-XS", "-yt,-nm,-ys,-yf")
    chosen.maybe(0.05, "--quiet")
    chosen.maybe(0.05, "-t")
    if chosen.has("--local"):
        chosen.maybe(0.2, "--soft-clipped-unmapped-tlen")
    if layout.format == "--qseq":
        chosen.maybe(0.7, "--qc-filter")
    if layout.format in ("-q", "-f", "--interleaved"):  # Bowtie 2 garbles others' side files
        chosen.maybe(0.12, "--sam-append-comment")
        chosen.maybe(0.08, "--no-unal")
        for option in SIDE_FILES:
            chosen.maybe(0.05, option, f"{option[2:]}.fq", f"{option[2:]}_%.txt", ".")


def _with_empty_reads(random: Random, records: list[Record]) -> list[Record]:
    """As adapter trimming leaves them: with one base or none."""

    def shortened(read: Read) -> Read:
        length = random.randint(0, 1) if random.random() < 0.03 else len(read.bases)
        return Read(read.name, read.bases[:length], read.qualities[:length])

    return [tuple(map(shortened, record)) for record in records]


def make_case(seed: int, plain: bool = False) -> Case:
    """With `plain`, the same search and reads, but from a FASTQ file to plain SAM."""
    search = choose_search(seed)
    paired = mode_of(seed).startswith("pairs")
    genome = genome_of(seed)
    random = Random(f"formats {seed}")
    tuning = choose_tuning(random)
    layout = Layout() if plain else _choose_layout(random, paired)
    paired_share = 0 if not paired else 0.7 if layout.format in ("--12", "--tab6") else 1
    records = GappedReadMaker(Random(f"reads {seed}"), genome, search).records(paired_share)

    chosen = OptionSet(random, list(search.options))
    chosen.maybe(0.6, "--show-work")
    if not plain:
        _add_output_options(chosen, layout)
        chosen.maybe(0.08, "--trim-to", "30", "3:41", "5:25")
        chosen.maybe(0.08, "-s", 1, len(records) // 3)
        chosen.maybe(0.08, "-u", 1 + len(records) // 3, 1000)
        # Bowtie 2 garbles an empty read in a side file, and its YN tag under --local.
        if (
            layout.format == "-q"
            and not chosen.has(*SIDE_FILES, "--sam-opt-config")
            and random.random() < 0.3
        ):
            records = _with_empty_reads(random, records)
    random.shuffle(chosen.options)
    return Case(
        seed,
        genome,
        tuple(as_understood(layout, records)),
        layout,
        tuple(chosen.options),
        tuple(tuning),
        to_file=not plain and random.random() < 0.5,
    )


def _text_of(path: Path) -> str:
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()


@functools.cache
def _real_genome(path: Path, index_kind: str) -> Genome:
    sequences = tuple((name, bases.upper()) for name, bases in parse_fasta(_text_of(path)))
    return Genome(0, sequences, index_kind, offset_rate=4, ftab_length=10)


@functools.cache
def _real_reads(path: Path) -> list[Read]:
    return parse_fastq(_text_of(path))


def make_real_case(seed: int, fasta: Path, fastqs: list[Path]) -> Case:
    """A seed's options, but for a short -L, on a stretch of real reads."""
    case = make_case(seed, plain=True)
    paired = mode_of(seed).startswith("pairs")
    records = list(zip(*map(_real_reads, fastqs[: 1 + paired]), strict=True))
    first = Random(f"real {seed}").randrange(len(records))
    return replace(
        case,
        genome=_real_genome(fasta, case.genome.index_kind),
        records=tuple(records[first : first + 150]),
        options=tuple(each for each in case.options if each[0] != "-L" or int(each[1]) >= 16),
    )
