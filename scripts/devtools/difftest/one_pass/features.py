"""Random annotations, and valid options for featureCounts."""

from collections.abc import Sequence
from random import Random

from devtools.difftest.one_pass.reads import Fragment
from devtools.difftest.search import Option, OptionSet

_LINES = {
    "saf": "{gene}\t{name}\t{start}\t{end}\t{strand}\n",
    "gtf": "{name}\tsim\t{type}\t{start}\t{end}\t.\t{strand}\t.\t"
    'gene_id "{gene}"; transcript_id "{transcript}";\n',
    "gff": "{name}\tsim\t{type}\t{start}\t{end}\t.\t{strand}\t.\t"
    "gene_id={gene};transcript_id={transcript}\n",
}


def _annotation(
    random: Random, form: str, names: Sequence[str], fragments: Sequence[Fragment]
) -> str:
    """Features lie around the reads, with their ends on and beside the reads' ends."""
    lines = ["GeneID\tChr\tStart\tEnd\tStrand\n" if form == "saf" else "# simulated\n"]
    genes = random.choice([2, 10, 40])
    for number in range(random.choice([3, 20, 80])):
        near = random.choice(fragments)
        start = max(1, random.choice([near.start, near.end]) + random.choice([-90, -9, 0, 1, 2]))
        gene = random.randrange(genes)
        line = _LINES[form].format(
            name=names[near.sequence] if random.random() < 0.95 else "absent",
            type=("exon", "CDS")[number % 3 == 1],
            start=start,
            end=start + random.choice([0, 9, 30, 90, 400]),
            strand=random.choice("++++----."),
            gene=f"g{gene}",
            transcript=f"t{gene}.{random.randrange(2)}",
        )
        lines.append(line)
    return "".join(lines)


def choose_features(
    random: Random, paired: bool, names: Sequence[str], fragments: Sequence[Fragment]
) -> tuple[tuple[Option, ...], dict[str, str]]:
    """Gives the options and the file that they read."""
    form = random.choice(list(_LINES))
    chosen = OptionSet(random)
    chosen.add("-a", f"../genes.{form}")
    if form == "saf":
        chosen.add("-F", "SAF")
    else:
        chosen.maybe(0.2, "-F", "GTF")
        chosen.maybe(0.3, "-t", "exon", "CDS", "exon,CDS")
        chosen.maybe(0.3, "-g", "gene_id", "transcript_id")
    chosen.maybe(0.2, "-f")
    chosen.maybe(0.5, "-s", 0, 1, 2)
    chosen.maybe(0.4, "-O")
    chosen.maybe(0.3, "-M")
    chosen.maybe(0.5 * chosen.has("-O", "-M"), "--fraction")
    chosen.maybe(0.2, "-Q", 1, 31, 255)
    chosen.maybe(0.1, "--primary")
    chosen.maybe(0.3, "--ignoreDup")
    chosen.maybe(0.3, "--minOverlap", 1, 2, 10, 30)
    chosen.maybe(0.3, "--largestOverlap")
    chosen.maybe(0.1, "-T", 1)
    if paired:
        chosen.add("-p")
        chosen.maybe(0.7, "--countReadPairs")
        chosen.maybe(0.3, "-B")
        chosen.maybe(0.3, "-C")
    return tuple(chosen.options), {f"genes.{form}": _annotation(random, form, names, fragments)}
