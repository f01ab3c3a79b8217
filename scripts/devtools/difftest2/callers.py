"""The project on which the scripts in tests/callers/bowtie2 run, and how one is run."""

import gzip
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random

from devtools.outcome import Outcome, run_aligner
from devtools.programs import ROOT, made_once, run_checked
from devtools.sequences import fasta_text, fastq_bytes, mutate, parse_fasta, parse_fastq

CALLERS = {f"caller-{path.stem}": path for path in sorted(ROOT.glob("tests/callers/bowtie2/*.sh"))}
_YEAST = ROOT / "tests" / "data" / "pe-yeast-5000"


def write_callers_project(folder: Path, programs: Path) -> None:
    """Published yeast pairs, and their contigs with near copies of some, so that ties are drawn."""
    random = Random("callers")
    contigs = parse_fasta(gzip.decompress((_YEAST / "contigs.fa.gz").read_bytes()).decode())
    copies = [(f"copy{i}", mutate(random, bases, 3)) for i, (_, bases) in enumerate(contigs[::3])]
    (folder / "genome.fa").write_text(fasta_text(contigs + copies))
    mates = []
    for number in (1, 2):
        packed = (_YEAST / f"reads_{number}.fq.gz").read_bytes()
        (folder / f"all_{number}.fq.gz").write_bytes(packed)
        mates.append(parse_fastq(gzip.decompress(packed).decode())[:300])
        (folder / f"{number}.fq").write_bytes(fastq_bytes(mates[-1]))
        (folder / f"{number}.fq.gz").write_bytes(gzip.compress(fastq_bytes(mates[-1])))
    both = [mate for pair in zip(*mates, strict=True) for mate in pair]
    (folder / "interleaved.fq").write_bytes(fastq_bytes(both))
    (folder / "2.fa").write_text(fasta_text((read.name, read.bases) for read in mates[1]))
    for prefix, options in (("genome", []), ("large", ["--large-index"])):
        build = [str(programs / "bowtie2-build"), *options]
        run_checked([*build, "-q", "-t", 6, folder / "genome.fa", folder / prefix])


def caller_outcome(name: str, programs: Path, threads: int, work: Path, timeout: float) -> Outcome:
    """Runs a caller's script with `programs` first on PATH, in a folder within the project's.

    The script has the number of threads in $N, and a folder for FIFOs in $PIPES.
    """
    project = made_once(work / "callers", lambda folder: write_callers_project(folder, programs))
    with tempfile.TemporaryDirectory(prefix="gpualign-pipes-") as pipes:
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        variables = ["env", f"PATH={path}", f"N={threads}", f"PIPES={pipes}"]
        # Unlike Python's time limit, this one also ends what the script started.
        shell = ["timeout", str(timeout), "bash", "-euo", "pipefail"]
        outcome = run_aligner([*variables, *shell, CALLERS[name]], project / name, 2 * timeout)
    files = {
        file: gzip.decompress(content) if file.endswith(".gz") else content
        for file, content in outcome.files.items()
    }
    return replace(outcome, files=files | {"summary": outcome.stderr.encode()})
