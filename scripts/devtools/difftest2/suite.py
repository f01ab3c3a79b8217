"""What scripts/difftest2 does otherwise than scripts/difftest."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from devtools.difftest.case import Case
from devtools.difftest.cli import Suite
from devtools.difftest.search import Option
from devtools.difftest2.case import index_kind_of, make_case, make_real_case
from devtools.difftest2.one_pass import Bowtie2OnePassRunner, make_bowtie2_one_pass_case
from devtools.difftest2.runner import Bowtie2Runner
from devtools.difftest2.search import MODES, choose_search, mode_of
from devtools.programs import oracle_folder


class Bowtie2Suite(Suite):
    script = "scripts/difftest2"
    program = "gpualign2"
    oracle = "Bowtie 2"
    modes = MODES
    index_kinds = ("bt2", "bt2l")
    runner = Bowtie2Runner
    one_pass_runner = Bowtie2OnePassRunner

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "--real",
            nargs="+",
            type=Path,
            metavar="FILE",
            help="a FASTA file and one or two FASTQ files, in place of made-up genomes and reads",
        )

    def mode_of(self, seed: int) -> str:
        return mode_of(seed)

    def index_kind_of(self, seed: int) -> str:
        return index_kind_of(seed)

    def search_options(self, seed: int) -> list[Option]:
        return choose_search(seed).options

    def make_case(self, seed: int, settings: argparse.Namespace) -> Case:
        if settings.one_pass:
            return make_bowtie2_one_pass_case(seed)
        if settings.real:
            return make_real_case(seed, settings.real[0], settings.real[1:])
        return make_case(seed, settings.plain)

    def find_oracles(self, seeds: Sequence[int], settings: argparse.Namespace) -> None:
        oracle_folder()
