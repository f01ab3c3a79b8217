"""The command line of scripts/difftest, which scripts/difftest2 shares."""

import argparse
import itertools
import multiprocessing
import os
import re
import resource
import shlex
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

from devtools.difftest.case import Case, genome_number, make_case
from devtools.difftest.genome import index_kind_of
from devtools.difftest.one_pass.case import make_one_pass_case
from devtools.difftest.one_pass.runner import TOOLS, OnePassRunner
from devtools.difftest.runner import OracleError, Runner
from devtools.difftest.search import MODES, Option, choose_search, mode_of
from devtools.difftest.shrink import shrink
from devtools.difftest.stages import option_text
from devtools.programs import (
    INDEX_BUILDERS,
    ROOT,
    ToolError,
    bowtie_command,
    find_oracle,
    find_program,
    usable_cores,
)

SAME, DIFFERENT, NOT_COMPARED, NOT_RUN = "identical", "different", "not compared", "not run"

_MAX_FILE_BYTES = 2 << 30  # against a run that writes without end
_PROGRESS_SECONDS = 5


class Suite:
    """What is particular to one aligner and its oracle."""

    script = "scripts/difftest"
    program = "gpualign"
    oracle = "Bowtie"
    modes: tuple[str, ...] = MODES
    index_kinds = tuple(INDEX_BUILDERS)
    runner = Runner
    one_pass_runner = OnePassRunner

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        """Adds those that only this suite has."""

    def mode_of(self, seed: int) -> str:
        return mode_of(seed)

    def index_kind_of(self, seed: int) -> str:
        return index_kind_of(genome_number(seed))

    def search_options(self, seed: int) -> list[Option]:
        return choose_search(seed).options

    def make_case(self, seed: int, settings: argparse.Namespace) -> Case:
        return make_one_pass_case(seed) if settings.one_pass else make_case(seed, settings.plain)

    def find_oracles(self, seeds: Sequence[int], settings: argparse.Namespace) -> None:
        kinds = {"ebwt"} if settings.one_pass else set(map(self.index_kind_of, seeds))
        for kind in kinds:
            find_oracle(INDEX_BUILDERS[kind])
            if not settings.one_pass:
                bowtie_command(kind)

    def describe(self, case: Case) -> str:
        if stages := case.stages.arguments():
            return (
                f"{len(case.records)} record(s) of {len(case.records[0])} read(s) as "
                f"{case.layout.format}: {option_text(case.options)} {shlex.join(stages)}"
            )
        genome = case.genome
        return (
            f"{self.mode_of(case.seed)}, .{genome.index_kind} -t {genome.ftab_length}, "
            f"{len(case.records)} record(s) as {case.layout.format}: {option_text(case.options)}"
        )


@dataclass(frozen=True)
class _Campaign:
    suite: Suite
    runner: Runner
    settings: argparse.Namespace
    differences: "Synchronized[int]"

    def judge(self, seed: int) -> tuple[str, str]:
        """Gives the verdict and a text about it."""
        if self.differences.value >= self.settings.stop_after:
            return NOT_RUN, ""
        case = self.suite.make_case(seed, self.settings)
        heading = f"seed {seed} ({self.suite.describe(case)})"
        try:
            difference = self.runner.difference(case)
            if difference is None:
                return SAME, heading if self.settings.verbose else ""
            with self.differences.get_lock():
                self.differences.value += 1
            return DIFFERENT, f"DIFFERENT: {heading}\n{self._investigate(case, difference)}"
        except OracleError as error:
            return NOT_COMPARED, f"NOT COMPARED: {heading}\n  {error}"
        finally:
            shutil.rmtree(self.runner.folder_of(case), ignore_errors=True)

    def _investigate(self, case: Case, difference: str) -> str:
        destination = self.settings.keep / f"seed-{case.seed}"
        self.runner.keep(case, destination)

        def differs(candidate: Case) -> bool:
            nonlocal difference
            try:
                found = self.runner.difference(candidate)
            except OracleError:
                return False
            if found:
                difference = found
                self.runner.keep(candidate, destination)
            return found is not None

        # Every trial of a hanging case would wait for the time limit.
        if not self.settings.no_shrink and "failed: timed out" not in difference:
            case = shrink(case, differs)
        return f"  kept as {destination}/run.sh ({self.suite.describe(case)})\n  {difference}"


class _Worker:
    """Holds the campaign in each process of the pool: its counter cannot travel with a task."""

    campaign: _Campaign

    @classmethod
    def start(cls, campaign: _Campaign) -> None:
        cls.campaign = campaign
        _, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
        if hard_limit == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_FILE_BYTES, hard_limit))

    @classmethod
    def judge(cls, seed: int) -> tuple[str, str]:
        return cls.campaign.judge(seed)


def _seed_list(text: str) -> list[int]:
    seeds: list[int] = []
    for part in text.split(","):
        first, _, last = part.partition("-")
        seeds += range(int(first), int(last or first) + 1)
    return seeds


def _parse(suite: Suite, argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog=suite.script,
        description=f"Compares {suite.program} with {suite.oracle} on random genomes, reads and "
        "options.",
        epilog="Arguments after -- go to gpualign alone. Exit status 0: every case was identical.",
    )
    add = parser.add_argument
    add("-n", "--cases", type=int, default=200, help="how many cases to run (default 200)")
    add("--first-seed", type=int, default=0, help="where the search for fitting seeds starts")
    add("--seeds", type=_seed_list, help="exactly these seeds, such as 7,100-199")
    add("--modes", nargs="+", choices=suite.modes, default=suite.modes)
    add("--index-kinds", nargs="+", choices=suite.index_kinds, default=suite.index_kinds)
    add("--match", default="", help="only search options that match, such as --match='-v [01]'")
    add("--plain", action="store_true", help="vary the search only: FASTQ in, native format out")
    add("--one-pass", action="store_true", help="compare trimming to counting with their pipe")
    add("--device", default="cpu", help="gpualign's --device (default cpu)")
    add("-j", "--jobs", type=int, default=usable_cores(), help="cases at a time")
    add("--timeout", type=float, default=60, help="seconds allowed to each run (default 60)")
    add("--stop-after", type=int, default=5, metavar="N", help="stop at N differences (default 5)")
    add("--no-shrink", action="store_true", help="keep differing cases as they are")
    add("--keep", type=Path, default=ROOT / "build" / "difftest", help="folder for differing cases")
    add("--gpualign", help="the program (default: from $GPUALIGN_BIN, build/bin or PATH)")
    add("-v", "--verbose", action="store_true", help="print identical cases too")
    add("extra", nargs="*", help=argparse.SUPPRESS)
    suite.add_arguments(parser)
    settings = parser.parse_args(argv)
    for name in ("modes", "index_kinds", "match", "plain", "real"):
        if settings.one_pass and getattr(settings, name, None) != parser.get_default(name):
            parser.error(f"--{name.replace('_', '-')} does not apply to --one-pass")
    return settings


def _select_seeds(suite: Suite, settings: argparse.Namespace) -> list[int]:
    start = settings.first_seed
    fitting = (
        seed
        for seed in settings.seeds or range(start, start + 500 * settings.cases)
        if suite.mode_of(seed) in settings.modes
        and suite.index_kind_of(seed) in settings.index_kinds
        and re.search(settings.match, option_text(suite.search_options(seed)))
    )
    seeds = list(fitting if settings.seeds else itertools.islice(fitting, settings.cases))
    if not seeds:
        raise ToolError("no seed fits these restrictions")
    return seeds


def _run(suite: Suite, settings: argparse.Namespace, work: Path) -> bool:
    seeds = _select_seeds(suite, settings)
    suite.find_oracles(seeds, settings)
    for tool in TOOLS * settings.one_pass:
        find_program(tool)
    program = os.path.abspath(settings.gpualign or find_program(suite.program))
    command = (program, "--device", settings.device, *settings.extra)
    runner_type = suite.one_pass_runner if settings.one_pass else suite.runner
    runner = runner_type(command, work, settings.timeout)
    campaign = _Campaign(suite, runner, settings, multiprocessing.Value("i", 0))
    verdicts: Counter[str] = Counter()
    start = last_report = time.monotonic()
    with multiprocessing.Pool(settings.jobs, _Worker.start, (campaign,)) as pool:
        for verdict, text in pool.imap_unordered(_Worker.judge, seeds):
            verdicts[verdict] += 1
            if text:
                print(text, flush=True)
            now = time.monotonic()
            if now - last_report > _PROGRESS_SECONDS or verdicts.total() == len(seeds):
                last_report = now
                counts = ", ".join(f"{count} {name}" for name, count in sorted(verdicts.items()))
                print(
                    f"{verdicts.total()}/{len(seeds)} in {now - start:.0f} s: {counts}", flush=True
                )
    return verdicts[SAME] == len(seeds)


def main(argv: Sequence[str] | None = None, suite: Suite | None = None) -> int:
    suite = suite or Suite()
    settings = _parse(suite, argv)
    try:
        with tempfile.TemporaryDirectory(prefix="gpualign-difftest-") as work:
            return 0 if _run(suite, settings, Path(work)) else 1
    except (ToolError, OSError) as error:
        print(f"difftest: error: {error}", file=sys.stderr)
        return 2
