"""gpualign2's BAM output and stages, against a pipe whose aligner is Bowtie 2."""

from dataclasses import replace
from pathlib import Path
from random import Random

from devtools.difftest.case import Case
from devtools.difftest.genome import Genome
from devtools.difftest.one_pass.case import make_one_pass_case
from devtools.difftest.one_pass.runner import OnePassRunner
from devtools.difftest.search import OptionSet
from devtools.difftest.stages import AUTO, Stages
from devtools.difftest2.search import draw_search
from devtools.programs import made_once, oracle_folder, run_checked, words
from devtools.sequences import Read, fasta_text, random_bases


def _choose_options(random: Random, paired: bool) -> OptionSet:
    """Trimming leaves reads that match everywhere, so -k stands for -a, and seeds are not tiny."""
    ends = random.choice([("end-to-end", "pairs"), ("local", "pairs-local")])
    options = [
        ("-k", "20") if option == ("-a",) else option
        for option in draw_search(random, ends[paired]).options
        if option[0] != "-L" or int(option[1]) >= 7
    ]
    chosen = OptionSet(random, options)
    for flag in ("--xeq", "--omit-sec-seq", "--no-unal"):
        chosen.maybe(0.15, flag)
    chosen.maybe(0.15, "--rg-id", "group")
    chosen.maybe(0.5 * chosen.has("--rg-id"), "--rg", "SM:a sample")
    chosen.maybe(0.1, "--sam-opt-config", "zs", "-md,-XS")
    chosen.maybe(0.2 * chosen.has("--local"), "--soft-clipped-unmapped-tlen")
    chosen.maybe(0.05, "-s", 1, 10)
    chosen.maybe(0.05, "-u", 15, 100)
    return chosen


def _with_gap(read: Read) -> Read:
    """For some reads. The bases decide, so that copies stay duplicates."""
    random = Random(read.bases)
    if len(read.bases) < 24 or random.random() < 0.7:
        return read
    at = random.randrange(8, len(read.bases) // 2)
    size = random.randint(1, 3)
    extra = random_bases(random, size)
    head, tail = read.bases[:at], read.bases[at:]
    bases = random.choice([head + tail[size:] + extra, head + extra + tail[:-size]])
    return Read(read.name, bases, read.qualities)


def _without_empty_reads(case: Case) -> Case:
    """Bowtie 2 loses a last FASTA record that has no bases."""
    trim = case.stages.trim
    if trim and trim != AUTO:
        trim = (
            *(option for option in trim if option[0] not in ("-m", "--pair-filter")),
            ("-m", "1"),
        )
    records = tuple(record for record in case.records if all(read.bases for read in record))
    return replace(case, records=records, stages=replace(case.stages, trim=trim))


def make_bowtie2_one_pass_case(seed: int) -> Case:
    """Every fifth asks only for BAM, which is written by other code than a stage's."""
    case = make_one_pass_case(seed, _choose_options)
    if seed % 5 == 0:
        tuning = tuple(option for option in case.tuning if option[0] != "--sort-memory")
        case = replace(case, stages=Stages(), tuning=tuning)
    if case.layout.format == "-f":
        case = _without_empty_reads(case)
    records = tuple(tuple(map(_with_gap, record)) for record in case.records)
    return replace(case, genome=replace(case.genome, index_kind="bt2"), records=records)


class Bowtie2OnePassRunner(OnePassRunner):
    def _plain_aligner(self) -> list[str]:
        return words(oracle_folder() / "bowtie2")

    def _file_arguments(self, reads: list[str], output: str) -> list[str]:
        if not {"-1", "--interleaved"}.intersection(reads):
            reads = [*reads[:-1], "-U", reads[-1]]
        return ["-x", "../index/genome", *reads, "-S", output]

    def _index_folder(self, genome: Genome) -> Path:
        """One serves both sides: the builders are compared without --one-pass."""

        def build(folder: Path) -> None:
            fasta = folder / "genome.fa"
            fasta.write_text(fasta_text(genome.sequences))
            rates = ("-o", genome.offset_rate, "-t", genome.ftab_length)
            run_checked([f"{self.gpualign[0]}-build", "-q", *rates, fasta, folder / "genome"])

        return made_once(self.work / f"genome-{genome.number}", build)
