"""gpualign2-build beside bowtie2-build."""

import filecmp
import json
from pathlib import Path

from devtools.bench.aligners import BOWTIE2
from devtools.bench.process import run_timed, say
from devtools.bench.result import Result, Run
from devtools.programs import Word, find_program, oracle_folder, usable_cores

# A build cannot be scaled from a prefix, and bowtie2-build needs minutes for more than this.
_MOST_PEER_BASES = 100_000_000
_PEER_SLOWER = 10  # times, for its time limit


def run_build(fasta: Path, folder: Path, device: str, timeout: float) -> Run:
    """Leaves the index in `folder`."""
    path = folder / "stats.json"
    command: list[Word] = [find_program(BOWTIE2.builder), "-q", "--device", device]
    timing = run_timed([*command, "--stats", path, fasta, folder / "ours"], timeout)
    say(f"  {BOWTIE2.builder}: {timing.seconds:.3f} s")
    stats = json.loads(path.read_text())
    device_figures = {
        "name": stats["device"],
        "kernel_seconds": stats["seconds"]["kernels"],
        "longest_launch_ms": stats["longest_launch_ms"],
        "peak_memory_bytes": stats["peak_gpu_memory_bytes"],
    }
    return Run(timing, stats | {"counts": {"reads": 0}, "devices": [device_figures]})


def compare_with_peer(fasta: Path, folder: Path, timeout: float, result: Result) -> None:
    """After `run_build`."""
    if result.stats["bases"] > _MOST_PEER_BASES:
        result.note = f"bowtie2-build is run only up to {_MOST_PEER_BASES / 1e6:g} Mbp"
        return
    command: list[Word] = [oracle_folder() / "bowtie2-build-s", "--wrapper", "basic-0", "-q"]
    command += ["--threads", usable_cores(), fasta, folder / "theirs"]
    result.bowtie_seconds = run_timed(command, timeout * _PEER_SLOWER).seconds
    ours, theirs = sorted(folder.glob("ours.*")), sorted(folder.glob("theirs.*"))
    result.checks["bowtie2-build"] = len(ours) == len(theirs) and all(
        filecmp.cmp(*pair, shallow=False) for pair in zip(ours, theirs, strict=True)
    )
