"""One seed's genome, reads and options."""

from dataclasses import dataclass
from random import Random

from devtools.difftest.genome import Genome, make_genome
from devtools.difftest.layout import Layout, as_understood, choose_layout
from devtools.difftest.reads import ReadMaker, Record
from devtools.difftest.search import Option, OptionSet, choose_search, mode_of
from devtools.difftest.stages import Stages

# Building an index costs as much as several cases.
CASES_PER_GENOME = 20


@dataclass(frozen=True)
class Case:
    seed: int
    genome: Genome
    records: tuple[Record, ...]
    layout: Layout
    options: tuple[Option, ...]  # for both aligners
    tuning: tuple[Option, ...]  # for gpualign alone: must not change its output
    to_file: bool
    stages: Stages = Stages()  # for --one-pass


def genome_number(seed: int) -> int:
    return seed // CASES_PER_GENOME


def _add_output_format(chosen: OptionSet) -> None:
    chosen.maybe(0.5, "-S")
    if chosen.has("-S"):
        chosen.maybe(0.1, "--sam-nohead")
        chosen.maybe(0.1, "--sam-nosq")
        chosen.maybe(0.15, "--no-unal")
        chosen.maybe(0.15, "--sam-no-qname-trunc")
        chosen.maybe(0.15, "--mapq", 0, 30, 254)
        chosen.maybe(0.15, "--sam-RG", "ID:group")
        if chosen.has("--sam-RG"):
            chosen.maybe(0.5, "--sam-RG", "SM:a sample")
    else:
        chosen.maybe(0.2, "-B", 1, 1000)
        chosen.maybe(0.15, "--suppress", "1", "8", "5,6", "2,4,5,6,7,8", "1,3,7")
    chosen.maybe(0.1, "--refidx")
    chosen.maybe(0.15, "--fullref")
    chosen.maybe(0.05, "--quiet")
    chosen.maybe(0.05, "-t")


def _add_side_files(chosen: OptionSet) -> None:
    for name in ("al", "un", "max"):
        chosen.maybe(0.2, f"--{name}", f"{name}.fq", f"{name}.reads.txt", name)


def choose_tuning(random: Random) -> list[Option]:
    tuning = OptionSet(random)
    tuning.maybe(1, "-p", 1, 2, 2, 3, 5)
    tuning.maybe(0.6, "--batch-reads", 1, 3, 16, 38, 39, 100)
    tuning.maybe(0.5, "--kernel-ms", 1, 1, 5)
    return tuning.options


def make_case(seed: int, plain: bool = False) -> Case:
    """With `plain`, the same search and reads, but from a FASTQ file to native output."""
    search = choose_search(seed)
    paired = mode_of(seed).startswith("pairs")
    genome = make_genome(genome_number(seed))
    if paired:
        genome = genome.for_pairs()
    random = Random(f"formats {seed}")
    tuning = choose_tuning(random)
    layout = Layout() if plain else choose_layout(random, paired, search.has("-3"))
    paired_share = 0 if not paired else 0.7 if layout.format == "--12" else 1
    records = ReadMaker(Random(f"reads {seed}"), genome, search).records(paired_share)

    chosen = OptionSet(random, list(search.options))
    if not plain:
        _add_output_format(chosen)
        if layout.format not in ("-c", "-F"):  # Bowtie garbles their side files
            _add_side_files(chosen)
        chosen.maybe(0.08, "-s", 1, len(records) // 3, len(records) // 2)
        chosen.maybe(0.08, "-u", 1 + len(records) // 3, len(records), 1000)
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
