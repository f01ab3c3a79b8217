"""Random, valid sets of search options."""

from dataclasses import dataclass, field
from random import Random

from devtools.programs import Word, words

MODES = ("depth-first", "best-first", "pairs", "pairs-best")

Option = tuple[str, ...]  # a flag with its values


@dataclass
class OptionSet:
    random: Random
    options: list[Option] = field(default_factory=list)

    def add(self, *parts: Word) -> None:
        self.options.append(tuple(words(*parts)))

    def maybe(self, chance: float, flag: str, *choices: Word) -> None:
        """Adds the flag by chance, with one of the choices as its value if there are any."""
        if self.random.random() < chance:
            self.add(flag, *([self.random.choice(choices)] if choices else []))

    def has(self, *flags: str) -> bool:
        return any(option[0] in flags for option in self.options)

    def number(self, flag: str, default: int) -> int:
        return next((int(option[1]) for option in self.options if option[0] == flag), default)


def mode_of(seed: int) -> str:
    return Random(f"mode {seed}").choices(MODES, weights=[3, 3, 2, 2])[0]


def _add_mismatch_policy(chosen: OptionSet, mode: str) -> None:
    random = chosen.random
    if random.random() < 0.42:
        chosen.add("-v", random.randint(0, 2 if mode == "depth-first" else 3))
    else:
        chosen.maybe(0.85, "-n", 0, 1, 2, 2, 3, 3)
        chosen.maybe(0.7, "-l", 5, 6, 7, 8, 9, 10, 11, 12, 15, 18, 20, 21, 25, 36, 50, 200)
        chosen.maybe(0.6, "-e", 1, 10, 29, 30, 40, 60, 80, 100, 150, 200, 400, 99999)
        chosen.maybe(0.35, "--maxbts", 0, 1, 2, 3, 5, 8, 13, 20, 40, 100, 2000)
    chosen.maybe(0.2, "--nomaqround")
    chosen.maybe(0.2, "-y")
    chosen.maybe(0.2, random.choice(["--nofw", "--norc"]))
    chosen.maybe(0.3, "--seed", 1, 7, 12345, 2147483647)


def _add_reporting(chosen: OptionSet, mode: str) -> None:
    random = chosen.random
    chosen.maybe(0.4, "-a")
    chosen.maybe(0.1 if chosen.has("-a") else 0.6, "-k", 1, 2, 3, 5, 10, 50)
    limit_flag = "-m" if mode == "depth-first" or random.random() < 0.55 else "-M"
    chosen.maybe(0.45, limit_flag, 1, 1, 2, 3, 5, 10, 100)

    best_implied = chosen.has("-M") or chosen.number("-v", 0) == 3
    if mode == "best-first":
        chosen.maybe(0.5 if best_implied else 1, "--best")
    elif mode == "pairs-best":
        chosen.add("--best")
    several_hits = chosen.has("-a", "-m", "-M") or chosen.number("-k", 1) > 1
    if several_hits and (best_implied or chosen.has("--best")):
        chosen.maybe(0.45, "--strata")


def _add_pairing(chosen: OptionSet) -> None:
    chosen.maybe(0.6, "-X", 40, 60, 100, 150, 300, 400, 700, 1000)
    longest = chosen.number("-X", 250)
    chosen.maybe(0.4, "-I", 1, 30, longest // 4, longest // 2, longest - 10)
    chosen.maybe(0.5, chosen.random.choice(["--fr", "--rf", "--rf", "--ff", "--ff"]))
    chosen.maybe(0.3, "--allow-contain")
    chosen.maybe(0.3, "--pairtries", 1, 2, 3, 10, 30, 500)


def choose_search(seed: int) -> OptionSet:
    chosen = OptionSet(Random(f"search {seed}"))
    mode = mode_of(seed)
    _add_mismatch_policy(chosen, mode)
    _add_reporting(chosen, mode)
    if mode.startswith("pairs"):
        _add_pairing(chosen)
    chosen.maybe(0.15, "-5", 1, 2, 7)
    chosen.maybe(0.15, "-3", 1, 3, 10)
    return chosen
