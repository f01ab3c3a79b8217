"""The tools that one pass stands for, as a shell script that leaves the same files."""

import itertools
import shlex
from collections.abc import Callable
from dataclasses import replace

from devtools.difftest.case import Case
from devtools.difftest.layout import Layout, lay_out
from devtools.difftest.one_pass.trimming import auto_options
from devtools.difftest.search import Option
from devtools.difftest.stages import AUTO, Stages
from devtools.programs import find_program

# The aligner's command, from the arguments that name its reads and from its output.
AlignCommand = Callable[[list[str], str], list[str]]


def _plain(layout: Layout) -> Layout:
    return replace(layout, format="-f" if layout.format == "-f" else "-q", gzipped=False)


def whole_inputs(case: Case) -> dict[str, bytes]:
    """One plain file for each mate, as cutadapt takes them."""
    layout = replace(_plain(case.layout), parts=1)
    return {f"whole-{name}": text for name, text in lay_out(layout, case.records).files.items()}


def _trim_options(case: Case, stages: Stages) -> list[Option]:
    if stages.trim != AUTO:
        return list(stages.trim)
    # The adapter is chosen from the first file.
    parts = lay_out(_plain(case.layout), case.records).files.values()
    lines = next(iter(parts)).decode().splitlines()
    first_mates = lines[1 :: 2 if case.layout.format == "-f" else 4]
    return auto_options(first_mates, len(case.records[0]) == 2, case.layout)


def _trim_and_align(case: Case, stages: Stages, aligner: AlignCommand) -> list[str]:
    reads = [f"../{name}" for name in whole_inputs(case)]
    lines = []
    if stages.trim:
        suffix = "fa" if case.layout.format == "-f" else "fq"
        trimmed = [f"work/{mate}.{suffix}" for mate in range(len(reads))]
        command = [find_program("cutadapt"), *itertools.chain(*_trim_options(case, stages))]
        command += ["--quiet", "--json", "reports/cutadapt.json"]
        command += itertools.chain(*zip(("-o", "-p"), trimmed, strict=False))
        lines.append(shlex.join([*command, *reads]))
        reads = trimmed
    inputs = ["-f"] * (case.layout.format == "-f")
    inputs += [case.layout.quality_flag] * bool(case.layout.quality_flag)
    inputs += ["-1", reads[0], "-2", reads[1]] if len(reads) == 2 else reads
    command = aligner(inputs, "work/0.sam")
    log = "reports/alignment.log"
    return [*lines, f"{shlex.join(command)} 2>{log} || {{ cat {log} >&2; exit 1; }}"]


def pipe_script(case: Case, stages: Stages, aligner: AlignCommand) -> str:
    """Files join the steps, so any failure shows."""
    samtools = shlex.quote(find_program("samtools"))
    lines = ["set -e", "mkdir work reports", *_trim_and_align(case, stages, aligner)]
    steps = ["fixmate -m -u {} {}"] * stages.marks_duplicates
    steps += ["sort -m 8M -u {} -o {}"] * bool(stages.order)
    if stages.marks_duplicates:
        steps.append(
            f"markdup{' -r' * (stages.order == '--rmdup')} -f reports/markdup -u {{}} {{}}"
        )
    records = "work/0.sam"
    for number, step in enumerate(steps, start=1):
        lines.append(f"{samtools} {step.format(records, f'work/{number}.bam')}")
        records = f"work/{number}.bam"
    view = ["view", "-h", *itertools.chain(*stages.filter), "-o", stages.output, records]
    lines.append(f"{samtools} {shlex.join(view)}")
    if stages.indexed:
        lines.append(f"{samtools} index {stages.output}")
    if stages.reports:
        lines.append(f"{samtools} flagstat {stages.output} >reports/flagstat")
        source = stages.output if stages.order else "work/sorted.bam"
        if not stages.order:
            lines.append(f"{samtools} sort -m 8M -u {stages.output} -o {source}")
        lines.append(f"{samtools} idxstats {source} >reports/idxstats")
    if stages.features:
        command = [find_program("featureCounts"), *itertools.chain(*stages.features)]
        lines.append(shlex.join([*command, "-o", "counts.tsv", stages.output]))
        lines.append("cp counts.tsv.summary reports")
    lines.append("rm -r work" + " reports" * (not stages.reports))
    return "\n".join(lines) + "\n"
