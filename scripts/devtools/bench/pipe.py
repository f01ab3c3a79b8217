"""The pipe of cutadapt, the aligner and samtools that one pass stands for."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from devtools.bench.identity import sorted_bam_digest
from devtools.bench.inputs import Dataset
from devtools.bench.process import run_timed, say
from devtools.bench.workloads import Workload
from devtools.programs import Word, find_program, usable_cores, words

# In all, and enough that samtools sorts the standard workloads without temporary files.
_SORT_MEGABYTES = 16_000


@dataclass(frozen=True)
class PipeRun:
    command: str
    seconds: float
    cpu_seconds: float
    output_bytes: int
    digest: str


def _command(workload: Workload, data: Dataset, aligner: Sequence[Word], output: Path) -> str:
    """Every tool has all cores, and only the last compresses."""
    cores, samtools = usable_cores(), find_program("samtools")
    interleaved = ["--interleaved"] * workload.reads.paired
    trim: list[Word] = [find_program("cutadapt"), "--quiet", "-j", cores, *interleaved]
    trim += [*workload.trim.split(), *data.paths(workload.reads)]
    sort: list[Word] = [samtools, "sort", "-@", cores, "-m", f"{_SORT_MEGABYTES // cores}M"]
    sort += ["-T", output.with_suffix(".part")]
    indexed = f"{output}##idx##{output}.bai"
    steps: list[list[Word]] = [trim, [*aligner, *interleaved, "-"]]
    if workload.order == "--markdup":
        steps.append([samtools, "fixmate", "-@", cores, "-m", "-u", "-", "-"])
        steps.append([*sort, "-u", "-"])
        steps.append([samtools, "markdup", "-@", cores, "--write-index", "-", indexed])
    else:
        steps.append([*sort, "--write-index", "-o", indexed, "-"])
    return " | ".join(shlex.join(words(*step)) for step in steps)


@dataclass(frozen=True)
class Pipes:
    timeout: float
    reuse_earlier: bool

    def of(self, workload: Workload, data: Dataset, aligner: Sequence[Word]) -> PipeRun:
        """`aligner` lacks only the reads. A pipe runs once, and only its digest is kept."""
        output = data.folder / f"pipe-{workload.name}-n{workload.reads.count}.bam"
        record = output.with_suffix(".json")
        command = _command(workload, data, aligner, output)
        if self.reuse_earlier and record.exists():
            earlier = PipeRun(**json.loads(record.read_text()))
            if earlier.command == command:
                return earlier
        limit = ["timeout", "-s", "KILL", str(self.timeout)]  # ends the tools, not just the shell
        try:
            timing = run_timed([*limit, "bash", "-o", "pipefail", "-c", command], self.timeout + 5)
            say(f"  the pipe, {workload.reads.count:,} read(s): {timing.seconds:.3f} s")
            size, digest = output.stat().st_size, sorted_bam_digest(output)
        finally:
            for path in (output, Path(f"{output}.bai")):
                path.unlink(missing_ok=True)
        run = PipeRun(command, timing.seconds, timing.cpu_seconds, size, digest)
        record.write_text(json.dumps(asdict(run)))
        return run
