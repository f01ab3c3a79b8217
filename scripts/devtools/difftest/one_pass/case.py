"""One seed's genome, raw reads and stages."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from devtools.difftest.case import Case, choose_tuning, genome_number
from devtools.difftest.genome import Genome, make_genome
from devtools.difftest.layout import Layout
from devtools.difftest.one_pass.features import choose_features
from devtools.difftest.one_pass.filters import choose_filter
from devtools.difftest.one_pass.reads import Fragment, Library
from devtools.difftest.one_pass.trimming import choose_trimming
from devtools.difftest.search import OptionSet
from devtools.difftest.stages import Stages

# Where the bins of a BAM index end, on its two lowest levels.
_BIN_SIZES = (1 << 14, 1 << 17)


@functools.lru_cache(maxsize=2)
def _spread_genome(number: int) -> Genome:
    """Leading gaps put the middle of the longest sequences on the edges of bins."""
    genome = make_genome(number)
    longest = sorted(genome.sequences, key=lambda sequence: -len(sequence[1]))
    edges = {name: size for (name, _), size in zip(longest, _BIN_SIZES, strict=False)}
    sequences = tuple(
        (name, "N" * (edges.get(name, 0) - len(bases) // 2) + bases)
        for name, bases in genome.sequences
    )
    return replace(genome, sequences=sequences, index_kind="ebwt")


def _choose_layout(random: Random, paired: bool) -> Layout:
    form = random.choice([*["-q"] * 8, "-f", *["--interleaved"] * paired])
    return Layout(
        form,
        "--phred64-quals" if form != "-f" and random.random() < 0.1 else "",
        parts=random.choice([1, 1, 1, 2]),
        gzipped=random.random() < 0.3,
        crlf=random.random() < 0.05,
        odd_spelling=random.random() < 0.05,
    )


def _choose_search(random: Random, paired: bool) -> OptionSet:
    """Trimming leaves reads that match everywhere, so the hits of one are always limited."""
    chosen = OptionSet(random)
    chosen.maybe(0.7, "-v", 0, 1, 2, 2)
    chosen.maybe(0.3, "--best")
    if random.random() < 0.15:
        chosen.add("-a", "-m", random.choice([3, 20]))
    else:
        chosen.maybe(0.35, "-k", 2, 3, 5)
        chosen.maybe(0.15, "-m", 1, 5)
    chosen.maybe(0.4 * (chosen.has("--best") and chosen.has("-a", "-k")), "--strata")
    chosen.maybe(0.1, "-5", 1, 3)
    chosen.maybe(0.1, "-3", 1, 3)
    chosen.maybe(0.15, "--no-unal")
    chosen.maybe(0.2, "--mapq", 0, 30)
    chosen.maybe(0.1, "--sam-RG", "ID:group")
    chosen.maybe(0.05, "-s", 1, 10)
    chosen.maybe(0.05, "-u", 15, 100)
    if paired:
        chosen.maybe(0.5, "-X", 150, 1000)
        chosen.maybe(0.7, "--allow-contain")
        chosen.maybe(0.1, random.choice(["--ff", "--rf"]))
    return chosen


def _choose_regions(
    random: Random, names: Sequence[str], fragments: Sequence[Fragment]
) -> tuple[str, ...]:
    regions = ["*", names[0], names[-1]]
    for near in random.choices(fragments, k=12):
        start = max(1, random.choice([near.start, near.end]) + random.choice([-200, -1, 0, 1]))
        regions.append(f"{names[near.sequence]}:{start}-{start + random.choice([0, 1, 50, 3000])}")
    return tuple(regions)


def make_one_pass_case(
    seed: int, choose_search: Callable[[Random, bool], OptionSet] = _choose_search
) -> Case:
    """`choose_search` gives the aligner's options, for single reads or for pairs."""
    random = Random(f"one pass {seed}")
    genome = _spread_genome(genome_number(seed))
    names = [name.split()[0] for name, _ in genome.sequences]
    paired = random.random() < 0.5
    layout = _choose_layout(random, paired)
    search = choose_search(random, paired)
    trimming = choose_trimming(random, paired, layout)
    stages = Stages(
        trim=trimming.options,
        order=random.choice(["", "--sort", "--sort", "--markdup", "--markdup", "--rmdup"]),
        counts=random.random() < 0.5,
        # Under -u, trimming stops with the aligner, where cutadapt's report covers the whole file.
        reports=random.random() < 0.7 and not (trimming.options and search.has("-u")),
        output=random.choice(["out.bam", "out.bam", "out.bam", "out.sam"]),
    )
    # fixmate makes pairs of the hits of a single read, and featureCounts refuses such a file.
    false_pairs = stages.marks_duplicates and not paired and search.has("-a", "-k")
    by_features = stages.counts and not false_pairs and random.random() < 0.7

    library = Library(random, genome, trimming.flanks)
    count = random.choice([30, 150, 150, 500]) // (1 + paired)
    records = library.records(count, paired, not by_features and random.random() < 0.2)
    features, annotation = (
        choose_features(random, paired, names, library.fragments) if by_features else ((), {})
    )
    filters, lists = choose_filter(random, records, names, library.fragments)
    stages = replace(
        stages,
        filter=filters,
        features=features,
        files=tuple({**trimming.files, **annotation, **lists}.items()),
        regions=_choose_regions(random, names, library.fragments),
    )
    tuning = OptionSet(random, choose_tuning(random))
    tuning.maybe(0.6 * bool(stages.order), "--sort-memory", "1K", "4K", "16K", "64K")
    options = tuple(search.options)
    return Case(seed, genome, tuple(records), layout, options, tuple(tuning.options), True, stages)
