"""Bowtie's or Bowtie 2's time on all cores, from a prefix of the reads."""

import json
import statistics
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from devtools.bench.aligners import BOWTIE2
from devtools.bench.inputs import Dataset
from devtools.bench.process import run_timed, say
from devtools.bench.workloads import Workload
from devtools.programs import usable_cores


def scaled_seconds(load_seconds: float, prefix_seconds: float, prefix: int, reads: int) -> float:
    """From the times of whole runs on one read and on a prefix. Loading counts once."""
    if reads == prefix:
        return prefix_seconds
    return load_seconds + max(0.0, prefix_seconds - load_seconds) * reads / prefix


@dataclass(frozen=True)
class Baseline:
    prefix_reads: int
    load_seconds: float  # a whole run on one read
    prefix_seconds: float  # a whole run on the prefix
    output: str
    prefix_fastq: str

    def seconds_for(self, reads: int, runs: int = 1) -> float:
        """For so many reads in all, spread over `runs` processes."""
        one_run = scaled_seconds(self.load_seconds, self.prefix_seconds, self.prefix_reads, reads)
        return one_run + (runs - 1) * self.load_seconds


def index_needs(workload: Workload) -> str:
    """Names the index files that the workload loads: start-up depends on little else."""
    if workload.aligner == BOWTIE2:
        return "bt2"
    return "text" if workload.reads.paired else "forward" if workload.options == "-v 0" else "both"


def _long_enough(workload: Workload, search_seconds: float) -> bool:
    return search_seconds >= workload.aligner.prefix_seconds / 2


def time_prefix(
    workload: Workload, reads: int, load_seconds: float, seconds_on: Callable[[int], float]
) -> tuple[int, float]:
    """Finds a prefix of the reads that is long enough to scale from. Gives its size and time."""
    aim = workload.aligner.prefix_seconds
    count = min(reads, round(workload.bowtie_rate * usable_cores() * aim))
    seconds = seconds_on(count) if count > 1 else load_seconds
    while count < reads and not _long_enough(workload, seconds - load_seconds):
        count = min(reads, round(count * aim / max(seconds - load_seconds, aim / 8)))
        seconds = seconds_on(count)
    return count, seconds


class Baselines:
    """Workloads that give Bowtie the same work share one run of it."""

    def __init__(self, timeout: float, repeats: int, reuse_earlier: bool) -> None:
        self._timeout = timeout
        self._repeats = repeats
        self._reuse_earlier = reuse_earlier
        self._fresh: set[Path] = set()
        self._load_seconds: dict[tuple[Path, str], float] = {}

    def of(self, workload: Workload, data: Dataset, reads: int) -> Baseline:
        """`reads` is how many the workload's files hold."""
        stem = f"{workload.aligner.peer}-{data.family(workload.reads)}{workload.options}"
        stem = stem.replace(" ", "")
        record = data.folder / f"{stem}.json"
        if record.exists() and (self._reuse_earlier or record in self._fresh):
            baseline = Baseline(**json.loads(record.read_text()))
            long_enough = _long_enough(workload, baseline.prefix_seconds - baseline.load_seconds)
            if baseline.prefix_reads == reads or (baseline.prefix_reads < reads and long_enough):
                return baseline
        baseline = self._measure(workload, data, reads, stem)
        if baseline.prefix_reads < reads or not record.exists():
            record.write_text(json.dumps(asdict(baseline)))
            self._fresh.add(record)
        return baseline

    def _measure(self, workload: Workload, data: Dataset, reads: int, stem: str) -> Baseline:
        cores, aligner = usable_cores(), workload.aligner
        command = [*aligner.peer_command(data.index, cores), *workload.options.split()]

        def output_of(count: int) -> Path:
            return data.folder / f"{stem}-n{count}.sam"

        def seconds_on(count: int) -> float:
            files = aligner.file_arguments(data.prefix(workload.reads, count), output_of(count))
            arguments = [*aligner.index_arguments(data.index), *files]
            runs: list[float] = []
            while not runs or (len(runs) < self._repeats and sum(runs) < 1):
                output_of(count).unlink(missing_ok=True)
                runs.append(run_timed([*command, *arguments], self._timeout).seconds)
            say(f"  {aligner.peer} -p {cores}, {count:,} read(s): {statistics.median(runs):.3f} s")
            return statistics.median(runs)

        key = (data.index, index_needs(workload))
        if key not in self._load_seconds or reads == 1:
            self._load_seconds[key] = seconds_on(1)
        load = self._load_seconds[key]
        count, seconds = time_prefix(workload, reads, load, seconds_on)
        prefix = data.prefix(workload.reads, count)[0]
        return Baseline(count, load, seconds, str(output_of(count)), str(prefix))
