"""Random, valid filters for samtools view."""

from collections.abc import Sequence
from random import Random

from devtools.difftest.one_pass.reads import Fragment
from devtools.difftest.reads import Record
from devtools.difftest.search import Option, OptionSet

_EXPRESSIONS = (
    "[NM] < 1",
    "tlen > -100 && tlen < 100",
    "!flag.dup || flag.reverse",
    'rname != "s0"',
    "avg(qual) > 30",
)


def choose_filter(
    random: Random, records: Sequence[Record], names: Sequence[str], fragments: Sequence[Fragment]
) -> tuple[tuple[Option, ...], dict[str, str]]:
    """Gives the options and the files that they read."""
    chosen = OptionSet(random)
    files: dict[str, str] = {}
    paired = len(records[0]) == 2
    kind = random.random()
    if kind < 0.45:
        chosen.maybe(0.6, "-F", 4, 16, 1024, "0x404", "DUP", "UNMAP,DUP")
        chosen.maybe(0.3, "-f", 16, *["1", "2", "2", "0x2", "PROPER_PAIR", "64"] * paired)
        chosen.maybe(0.3, "-q", 1, 30)
    if kind < 0.25:
        chosen.maybe(0.15, "--rf", 20, "REVERSE,DUP")
        chosen.maybe(0.15, "-G", 1040, 12)
        chosen.maybe(0.15, "-m", 20, 30)
        chosen.maybe(0.2, "-e", *_EXPRESSIONS)
        chosen.maybe(0.15, "-s", "0.5", "42.75")
        chosen.maybe(0.1, "-d", "NM", "NM:0", "MD:25")
        chosen.maybe(0.1, "-x", "MD", "XA,ms", "^NM,MC")
        chosen.maybe(0.1, "--remove-flags", "DUP")
        chosen.maybe(0.15, "-L", "../targets.bed")
        chosen.maybe(0.1, "-N", "../names.txt")
    if chosen.has("-L"):
        files["targets.bed"] = "".join(
            f"{names[near.sequence]}\t{start}\t{start + random.choice([1, 30, 500])}\n"
            for near in random.choices(fragments, k=20)
            for start in [max(0, random.choice([near.start, near.end]) - random.choice([0, 1, 30]))]
        )
    if chosen.has("-N"):
        some = random.choices(records, k=len(records))
        files["names.txt"] = "".join(f"{read.name.split('/')[0].split()[0]}\n" for read, *_ in some)
    return tuple(chosen.options), files
