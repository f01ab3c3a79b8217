"""Random, valid sets of Bowtie 2's search options."""

from random import Random

from devtools.difftest.search import OptionSet

MODES = ("end-to-end", "local", "pairs", "pairs-local")

_PRESETS = ("--very-fast", "--fast", "--sensitive", "--very-sensitive")
_GAP_COSTS = ("0,1", "2,1", "3", "5,3", "8,2", "1,6", "200,9")


def mode_of(seed: int) -> str:
    return Random(f"mode {seed}").choices(MODES, weights=[3, 2, 3, 2])[0]


def _add_seeding(chosen: OptionSet) -> None:
    chosen.maybe(0.2, "-N", 1)
    chosen.maybe(0.6, "-L", *([] if chosen.has("-N") else [3, 4, 5]), 7, 8, 10, 12, 16, 25, 32)
    chosen.maybe(0.3, "-i", "C,3,0", "C,9", "S,1,0.5", "L,1,0.1", "G,2,3", "S,0,2.5")
    chosen.maybe(0.25, "-D", 0, 1, 2, 5, 40)
    chosen.maybe(0.25, "-R", 0, 1, 3, 5)
    chosen.maybe(0.15, chosen.random.choice(["--nofw", "--norc"]))
    chosen.maybe(0.3, "--seed", 1, 7, 12345, 2147483647)
    chosen.maybe(0.1, "--no-1mm-upfront")


def _add_scoring(chosen: OptionSet, local: bool) -> None:
    if local:
        chosen.maybe(0.25, "--ma", 1, 3, 5)
        chosen.maybe(0.35, "--score-min", "G,1,10", "G,10,4", "C,30", "L,2,0.9", "L,1,1.8", "S,5,4")
    else:
        minima = ("L,0,-0.2", "L,-0.6,-0.6", "L,0,-0.05", "C,0,0", "C,-20", "L,-5,-1.3", "G,0,-6")
        chosen.maybe(0.35, "--score-min", *minima)
    chosen.maybe(0.25, "--mp", "1,1", "4", "6,0", "10,3", "3,3", "30,2")
    chosen.maybe(0.15, "--np", 0, 2, 7)
    chosen.maybe(0.25, "--rdg", *_GAP_COSTS)
    chosen.maybe(0.25, "--rfg", *_GAP_COSTS)
    chosen.maybe(0.15, "--ignore-quals")
    chosen.maybe(0.15, "--n-ceil", "L,0,0.5", "C,0,0", "3", "C,5", "S,1,1")
    chosen.maybe(0.2, "--gbar", 1, 2, 10, 99999999)
    chosen.maybe(0.2, "--dpad", 0, 1, 5, 40)


def _add_reporting(chosen: OptionSet) -> None:
    kind = chosen.random.random()
    if kind < 0.25:
        chosen.maybe(1, "-k", 1, 2, 3, 5, 20)
    elif kind < 0.33:
        chosen.add("-a")
    elif kind < 0.38:
        chosen.maybe(1, "-M", 0, 1, 3)


def _add_pairing(chosen: OptionSet) -> None:
    chosen.maybe(0.3, chosen.random.choice(["--fr", "--rf", "--ff"]))
    chosen.maybe(0.25, "-I", 1, 60, 150, 250)
    chosen.maybe(0.5, "-X", 40, 120, 250, 300, 1000)
    for flag in ("--no-mixed", "--no-discordant", "--dovetail", "--no-contain", "--no-overlap"):
        chosen.maybe(0.2, flag)


def _add_undocumented(chosen: OptionSet) -> None:
    """These bring limits within reach of a small genome, and long reads' rules to short ones."""
    for flag in ("--no-exact-upfront", "--no-extend", "--no-ungapped", "--no-sse8"):
        chosen.maybe(0.05, flag)
    chosen.maybe(0.05, "--tighten", 0)
    chosen.maybe(0.12, "--extends", 1, 7, 30)
    chosen.maybe(0.08, "--dp-fails", 2, 10)
    chosen.maybe(0.08, "--ug-fails", 2, 10)
    chosen.maybe(0.25, "--seed-boost", 0, 2, 10)
    chosen.maybe(0.15, "--seed-cache-sz", 1)
    chosen.maybe(0.08, "--cp-min", 40)


def choose_search(seed: int) -> OptionSet:
    return draw_search(Random(f"search {seed}"), mode_of(seed))


def draw_search(random: Random, mode: str) -> OptionSet:
    chosen = OptionSet(random)
    if mode.endswith("local"):
        chosen.add("--local")
    chosen.maybe(0.3, random.choice(_PRESETS))
    if random.random() < 0.85:
        _add_seeding(chosen)
    if random.random() < 0.7:
        _add_scoring(chosen, mode.endswith("local"))
    if random.random() < 0.6:
        _add_undocumented(chosen)
    _add_reporting(chosen)
    if mode.startswith("pairs"):
        _add_pairing(chosen)
    chosen.maybe(0.1, "-5", 1, 5)
    chosen.maybe(0.1, "-3", 1, 8)
    return chosen
