"""The command line of scripts/bench."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from devtools.bench.aligners import BOWTIE2
from devtools.bench.baseline import Baselines
from devtools.bench.inputs import Dataset
from devtools.bench.measure import Bench, measure_write_rate
from devtools.bench.pipe import Pipes
from devtools.bench.plot import plot
from devtools.bench.process import say
from devtools.bench.report import Report, markdown
from devtools.bench.result import Result
from devtools.bench.workloads import BY_NAME, GROUPS, Workload, read_sets
from devtools.programs import (
    ROOT,
    ToolError,
    bowtie_command,
    find_program,
    has_gpu,
    oracle_folder,
    usable_cores,
)

_HUMAN_LENGTH = 3_100_000_000
_CPU_LENGTH = 20_000_000
_CPU_SCALE = 0.01
_SMALL_LENGTH = 1_000_000


def _length(text: str) -> int:
    unit = {"k": 1e3, "M": 1e6, "G": 1e9}.get(text[-1:])
    return round(float(text[:-1]) * unit) if unit else int(text)


def _workloads(text: str) -> list[Workload]:
    chosen: list[Workload] = []
    for name in text.split(","):
        if name not in BY_NAME and name not in GROUPS:
            raise argparse.ArgumentTypeError(f"there is no workload {name}")
        chosen += GROUPS.get(name) or [BY_NAME[name]]
    return list(dict.fromkeys(chosen))


def _path(text: str) -> Path:
    return Path(text).absolute()


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    listing = "; ".join(
        f"{name}: {', '.join(workload.name for workload in group)}"
        for name, group in GROUPS.items()
    )
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Times gpualign against Bowtie, Bowtie 2, pipes of tools and the I/O floor.",
        epilog=f"Workloads are {listing}; and bt2-stream. Bowtie 2.5.4 is sought in $BOWTIE2_BIN, "
        "or else on PATH. Arguments after -- go to gpualign and gpualign2 alone.",
    )
    add = parser.add_argument
    add("--workloads", type=_workloads, default="standard", help="comma list of names or groups")
    add("--repeats", type=int, default=3, help="runs of each, for the median (default 3)")
    add("--device", help="gpualign's --device (default: gpu, or cpu if there is none)")
    add("--work", type=_path, default=ROOT / "build" / "bench", help="kept for later runs; 35 GB")
    add("--out", type=_path, help="writes OUT.json and OUT.md (default: results in --work)")
    add("--genome-length", type=_length, help="default 3.1G; 20M with --device cpu")
    add(
        "--scale", type=float, help="multiplies the read counts (default 1; 0.01 with --device cpu)"
    )
    add("--from-offset", type=_length, default=0, help="draw reads only beyond this many bases")
    add("--fasta", type=_path, help="your own genome")
    add("--index", type=_path, help="prefix of an index of --fasta, if there is one already")
    add("--fastq", type=_path, nargs="+", default=[], help="your own reads, or two files of mates")
    add("--no-bowtie", action="store_true", help="leave out Bowtie, and so the identity check")
    add("--reuse-bowtie", action="store_true", help="take Bowtie's runs from --work if it has them")
    add("--no-pipes", action="store_true", help="leave out the pipes that one pass stands for")
    add("--reuse-pipes", action="store_true", help="take their runs from --work if it has them")
    add("--against", type=_path, metavar="FOLDER", help="times another build's programs in turn")
    add("--patience", type=float, help="seconds after which no repeat starts (40; for bt2-, 10)")
    add("--timeout", type=float, default=120, help="seconds allowed to each run (default 120)")
    add("--report", type=_path, nargs="+", metavar="JSON", help="run nothing: print these results")
    add("--plot", type=_path, metavar="IMAGE", help="draw --workloads too; needs matplotlib")
    # Abbreviations from release 1.0.0 that the options for pipes would make ambiguous.
    hidden: dict[str, Any] = {"action": "store_true", "help": argparse.SUPPRESS}
    add("--n", "--no", "--no-", dest="no_bowtie", **hidden)
    add("--reu", "--reus", "--reuse", "--reuse-", dest="reuse_bowtie", **hidden)
    add("extra", nargs="*", help=argparse.SUPPRESS)
    settings = parser.parse_args(argv)
    if settings.repeats < 1 or (settings.patience is not None and settings.patience <= 0):
        parser.error("--repeats and --patience must be above 0")
    if (settings.index or settings.fastq) and not settings.fasta:
        parser.error("--index and --fastq need --fasta")
    for workload in settings.workloads if settings.against else []:
        program = workload.aligner.program
        if not shutil.which(program, path=settings.against):
            parser.error(
                f"--against takes a build's bin folder; {settings.against} has no {program}"
            )
    return settings


def _dataset(settings: argparse.Namespace, default_length: int) -> tuple[Dataset, str]:
    """Also gives a description."""
    if settings.fasta:
        data, name = Dataset.of_user(settings.work, settings.fasta), settings.fasta.name
    else:
        length = settings.genome_length or default_length
        data, name = Dataset.synthetic(settings.work, length), f"{length / 1e6:,g} Mbp, simulated"
    data = replace(
        data,
        index=settings.index or data.index,
        from_offset=settings.from_offset,
        user_reads=tuple(settings.fastq),
    )
    return data, name


def _find_peers(settings: argparse.Namespace) -> None:
    """Better to miss one now than after minutes of work."""
    for workload in settings.workloads:
        in_pipe = workload.kind == "one-pass"
        if workload.kind == "streamed" or (settings.no_pipes if in_pipe else settings.no_bowtie):
            continue
        if in_pipe:
            find_program("cutadapt")
            find_program("samtools")
        if workload.aligner == BOWTIE2:
            oracle_folder()
        elif not in_pipe:
            bowtie_command()


def _run(settings: argparse.Namespace) -> Report:
    start = time.monotonic()
    _find_peers(settings)
    device = settings.device or ("gpu" if has_gpu() else "cpu")
    scale = settings.scale or (_CPU_SCALE if device == "cpu" else 1)
    workloads = [workload.scaled(scale) for workload in settings.workloads]
    data, genome_name = _dataset(settings, _CPU_LENGTH if device == "cpu" else _HUMAN_LENGTH)
    genomes = {False: data, True: Dataset.synthetic(settings.work, _SMALL_LENGTH)}
    datasets = {each: genomes[each.small_genome].for_aligner(each.aligner) for each in workloads}
    preparation = {}
    # The report tells of the main genome's preparation, so that comes last.
    for workload in sorted(workloads, key=lambda each: not each.small_genome):
        builds_on = "cpu" if workload.small_genome else device
        preparation = datasets[workload].prepare_genome(workload.aligner, builds_on)
    for small, genome in genomes.items():
        genome.prepare_reads(
            reads for each in workloads if each.small_genome == small for reads in read_sets(each)
        )

    os.sync()  # while the new inputs are still on their way to the disk, other writes are slowed
    write_rate = measure_write_rate(settings.work, round(4e9 * min(1, max(scale, 0.01))))
    baselines = Baselines(settings.timeout, settings.repeats, settings.reuse_bowtie)
    bench = Bench(
        scratch=settings.work / "output",
        device=device,
        extra_arguments=settings.extra,
        repeats=settings.repeats,
        patience=settings.patience,
        timeout=settings.timeout,
        write_rate=write_rate,
        baselines=None if settings.no_bowtie else baselines,
        pipes=None if settings.no_pipes else Pipes(settings.timeout, settings.reuse_pipes),
        other_build=settings.against,
    )
    report = Report(
        {
            "genome": genome_name,
            "cores": usable_cores(),
            "write_bytes_per_second": write_rate,
            "preparation": preparation,
            "other_build": settings.against and str(settings.against),
        }
    )
    out = settings.out or settings.work / "results"
    out.parent.mkdir(parents=True, exist_ok=True)
    for workload in workloads:
        say(f"{workload.name} (at {time.monotonic() - start:.0f} s)")
        result = Result(workload.name, f"{workload.options} {workload.own_options}".strip())
        try:
            bench.measure(workload, datasets[workload], result)
        except (ToolError, OSError, subprocess.SubprocessError) as error:
            result.error = str(error)
        say(f"  {'passed' if result.passed else 'FAILED'}: {result.error or result.checks}")
        # Saved as it grows, so that a run that is cut short leaves what it had.
        report.results.append(result)
        report.save(Path(f"{out}.json"))
        Path(f"{out}.md").write_text(markdown(report))
    say(f"done in {time.monotonic() - start:.0f} s; the results are in {out}.json\n")
    return report


def main(argv: Sequence[str] | None = None) -> int:
    settings = _parse(argv)
    try:
        report = Report.load(settings.report) if settings.report else _run(settings)
        say(markdown(report))
        if settings.plot:
            plot(report, settings.workloads, settings.plot)
    except (ToolError, OSError, ImportError) as error:
        print(f"bench: error: {error}", file=sys.stderr)
        return 2
    return 0 if all(result.passed for result in report.results) else 1
