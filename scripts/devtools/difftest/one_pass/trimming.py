"""Random, valid options for cutadapt, and the adapters that the reads then get."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from devtools.difftest.layout import Layout
from devtools.difftest.search import Option, OptionSet
from devtools.difftest.stages import AUTO
from devtools.sequences import fasta_text, random_bases

# Trim Galore's adapters for each mate and its least lengths, in its order of preference.
_KITS = (
    ("AGATCGGAAGAGC", "AGATCGGAAGAGC", 20),
    ("CTGTCTCTTATA", "CTGTCTCTTATA", 20),
    ("TGGAATTCTCGG", "GATCGTCGGACT", 18),
)
_LONG_ADAPTERS = ("TGGAATTCTCGGGTGCCAAGG", "AGATCGGAAGAGCACACGTCTGAACTCCAGTCA")


@dataclass
class Flanks:
    """What may come before and after the insert in one mate."""

    front: list[str] = field(default_factory=list)
    back: list[str] = field(default_factory=list)


@dataclass
class Trimming:
    options: tuple[Option, ...] = ()
    flanks: tuple[Flanks, Flanks] = field(default_factory=lambda: (Flanks(), Flanks()))
    files: dict[str, str] = field(default_factory=dict)


def auto_options(first_mates: Sequence[str], paired: bool, layout: Layout) -> list[Option]:
    """What --trim auto must stand for."""
    adapter, mate_adapter, least = max(_KITS, key=lambda kit: sum(kit[0] in s for s in first_mates))
    options: list[Option] = [("-O", "1"), ("-a", adapter), ("-m", str(least))]
    options += [("-A", mate_adapter)] * paired + [("-q", "20")] * (layout.format != "-f")
    return options + [("--quality-base", "64")] * bool(layout.quality_flag)


def _part(random: Random, side: str, flanks: Flanks, linked: bool = False) -> str:
    """One sequence with its marks and parameters. `side` is a, g or b."""
    bases = random.choice([_KITS[0][0], _KITS[1][0], *_LONG_ADAPTERS])
    if side == "g" or random.random() < 0.4:
        bases = random_bases(random, random.choice([4, 6, 9, 12, 20]))
    flanks.front += [bases] * (side in "gb")
    flanks.back += [bases] * (side in "ab")
    if random.random() < 0.15:
        bases = bases[:2] + random.choice(["N", "N{2}", "R", "y"]) + bases[3:]
    marks = {"a": ["{}$", "{}X"], "g": ["^{}", "X{}"], "b": ["{}"]}[side]
    text = random.choice(marks).format(bases) if random.random() < 0.2 else bases
    regular = text == bases and side != "b"
    parameters = ["e=0", "e=0.2", "e=1", "noindels", *["o=1", "o=6"] * regular]
    parameters += ["required", "optional"] if linked else ["rightmost"] * regular
    if side == "b" or (regular and not linked and random.random() < 0.05):
        # For a read that lies wholly within such an adapter, cutadapt's result varies from run to
        # run. This overlap rules out those matches.
        return f"{text};o={len(bases)}" + ";anywhere" * (side != "b")
    return f"{text};{random.choice(parameters)}" if random.random() < 0.25 else text


def _adapter(random: Random, side: str, flanks: Flanks) -> str:
    if side == "b" or random.random() < 0.85:
        return _part(random, side, flanks)
    return "...".join(_part(random, half, flanks, linked=True) for half in "ga")


def _add_adapters(chosen: OptionSet, mate: int, trimming: Trimming) -> None:
    random, flanks = chosen.random, trimming.flanks[mate]
    for number in range(random.choice([0, 1, 1, 1, 1, 1, 2, 3])):
        side = random.choice("aaaaaggb")
        value = _adapter(random, side, flanks)
        if random.random() < 0.1:
            name = f"adapters {mate}{number}.fa"
            records = [("one x", value), ("two", _adapter(random, side, flanks))]
            trimming.files[name] = fasta_text(records)
            value = f"file:../{name}"
        elif random.random() < 0.1:
            value = f"name{mate}{number}={value}"
        chosen.add(f"-{side.upper() if mate else side}", value)
    if sum(len(each.front) + len(each.back) for each in trimming.flanks) > 1:
        chosen.maybe(0 if chosen.has("--no-index") else 1, "--no-index")


def _add_other_options(chosen: OptionSet, paired: bool, layout: Layout) -> None:
    chosen.maybe(0.3, "-e", 0, "0.15", "0.2", "0.3", 1)
    chosen.maybe(0.3, "-O", 1, 2, 5, 8)
    chosen.maybe(0.15, "-n", 2, 3)
    chosen.maybe(0.1, "--no-indels")
    chosen.maybe(0.1, "--match-read-wildcards")
    chosen.maybe(0.05, "-N")
    chosen.maybe(0.1, "-u", 1, 4)
    chosen.maybe(0.1, "--cut", -1, -4)
    chosen.maybe(0.15, "--poly-a")
    chosen.maybe(0.1, "-l", 20, 30, -25)
    chosen.maybe(0.15, "--trim-n")
    chosen.maybe(0.6, "-m", 1, 15, 20, *["15:", ":15", "10:20"] * paired)
    chosen.maybe(0.1, "-M", 40, 60, *["45:", ":45"] * paired)
    chosen.maybe(0.1, "--max-n", 0, 1, "0.03")
    chosen.maybe(0.1, "--discard-casava")
    chosen.maybe(0.15, chosen.random.choice(["--discard-trimmed", "--discard-untrimmed"]))
    chosen.maybe(0.15 * paired, "-U", 2, -3)
    chosen.maybe(0.1 * paired, "-L", 25, -25)
    chosen.maybe(0.3 * paired, "--pair-filter", "any", "both", "first")
    if layout.format != "-f":
        chosen.maybe(0.4, "-q", 10, 20, "15,20")
        chosen.maybe(0.1, "--nextseq-trim", 20)
        chosen.maybe(0.15 * paired, "-Q", 0, 25)
        chosen.maybe(bool(layout.quality_flag), "--quality-base", 64)


def choose_trimming(random: Random, paired: bool, layout: Layout) -> Trimming:
    trimming = Trimming()
    kind = random.random()
    if kind < 0.12:
        trimming.options = AUTO
        for kit in random.sample(_KITS, random.choice([0, 1, 1, 1, 2])):
            trimming.flanks[0].back.append(kit[0])
            trimming.flanks[1].back.append(kit[1])
    elif kind < 0.7:
        chosen = OptionSet(random)
        for mate in range(1 + paired):
            _add_adapters(chosen, mate, trimming)
        _add_other_options(chosen, paired, layout)
        random.shuffle(chosen.options)
        trimming.options = tuple(chosen.options)
    return trimming
