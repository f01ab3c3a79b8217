"""Bowtie's time on all cores, from a prefix of the reads."""

import json
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from devtools.bench.inputs import Dataset, read_arguments
from devtools.bench.process import run_timed, say
from devtools.bench.workloads import Workload
from devtools.programs import bowtie_command, index_kind_at, usable_cores

_AIM_SECONDS = 2.5
_LEAST_SECONDS = 1.25  # with less, noise in the loading time would swamp the search time


@dataclass(frozen=True)
class Baseline:
    prefix_reads: int
    load_seconds: float  # a whole run on one read
    prefix_seconds: float  # a whole run on the prefix
    output: str
    prefix_fastq: str

    def seconds_for(self, reads: int, runs: int = 1) -> float:
        """For so many reads in all, spread over `runs` processes."""
        if reads == self.prefix_reads and runs == 1:
            return self.prefix_seconds
        search_seconds = max(0.0, self.prefix_seconds - self.load_seconds)
        return runs * self.load_seconds + search_seconds * reads / self.prefix_reads


def index_needs(workload: Workload) -> str:
    """Names the index files that the workload loads: start-up depends on little else."""
    return "text" if workload.reads.paired else "forward" if workload.options == "-v 0" else "both"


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
        stem = f"bowtie-{data.family(workload.reads)}{workload.options.replace(' ', '')}"
        record = data.folder / f"{stem}.json"
        if record.exists() and (self._reuse_earlier or record in self._fresh):
            baseline = Baseline(**json.loads(record.read_text()))
            long_enough = baseline.prefix_seconds - baseline.load_seconds >= _LEAST_SECONDS
            if baseline.prefix_reads == reads or (baseline.prefix_reads < reads and long_enough):
                return baseline
        baseline = self._measure(workload, data, reads, stem)
        if baseline.prefix_reads < reads or not record.exists():
            record.write_text(json.dumps(asdict(baseline)))
            self._fresh.add(record)
        return baseline

    def _measure(self, workload: Workload, data: Dataset, reads: int, stem: str) -> Baseline:
        cores = usable_cores()
        command = [*bowtie_command(index_kind_at(data.index), cores), *workload.options.split()]

        def output_of(count: int) -> Path:
            return data.folder / f"{stem}-n{count}.sam"

        def seconds_on(count: int) -> float:
            inputs = read_arguments(data.prefix(workload.reads, count))
            runs: list[float] = []
            while not runs or (len(runs) < self._repeats and sum(runs) < 1):
                output_of(count).unlink(missing_ok=True)
                arguments = ["-S", "-x", data.index, *inputs, output_of(count)]
                runs.append(run_timed([*command, *map(str, arguments)], self._timeout).seconds)
            say(f"  bowtie -p {cores}, {count:,} read(s): {statistics.median(runs):.3f} s")
            return statistics.median(runs)

        key = (data.index, index_needs(workload))
        count = min(reads, round(workload.bowtie_rate * cores * _AIM_SECONDS))
        if key not in self._load_seconds or count == 1:
            self._load_seconds[key] = seconds_on(1)
        load = self._load_seconds[key]
        seconds = seconds_on(count) if count > 1 else load
        while count < reads and seconds - load < _LEAST_SECONDS:
            growth = _AIM_SECONDS / max(seconds - load, _AIM_SECONDS / 8)
            count = min(reads, round(count * growth))
            seconds = seconds_on(count)
        prefix = data.prefix(workload.reads, count)[0]
        return Baseline(count, load, seconds, str(output_of(count)), str(prefix))
