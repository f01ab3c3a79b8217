"""What was measured for one workload: an entry of the results file."""

from dataclasses import dataclass, field
from typing import Any

from devtools.bench.process import Timing

# A launch's time includes a busy host's delay in starting it, so a lower limit cannot be checked.
_LEAST_LAUNCH_LIMIT_MS = 20
# Where the peak falls depends on how the threads meet.
_MEMORY_SLACK = 1.25  # times
_MEMORY_SLACK_BYTES = 200_000_000


@dataclass(frozen=True)
class Run:
    timing: Timing
    stats: dict[str, Any]  # in the form of an aligner's --stats

    @property
    def counts(self) -> dict[str, int]:
        return dict(self.stats["counts"])

    def of_devices(self, key: str) -> float:
        return float(max(device[key] for device in self.stats["devices"]))

    def launch_fault(self) -> str | None:
        longest, limit = self.of_devices("longest_launch_ms"), self.stats["kernel_ms"]
        if longest <= max(limit, _LEAST_LAUNCH_LIMIT_MS):
            return None
        return f"a launch took {longest:.1f} ms, and the limit is {limit:g}"

    def growth_fault(self, shorter: "Run") -> str | None:
        """Memory must not grow with the input."""
        peak, before = self.timing.peak_bytes, shorter.timing.peak_bytes
        if peak <= _MEMORY_SLACK * before + _MEMORY_SLACK_BYTES:
            return None
        return f"host memory grew from {before / 1e9:.2f} GB to {peak / 1e9:.2f} GB with the input"


@dataclass
class Result:
    name: str
    options: str
    error: str | None = None
    reads: int = 0
    runs: list[float] = field(default_factory=list)  # whole-process seconds of each repeat
    seconds: float = 0  # their median
    cpu_seconds: float = 0  # this and the next two are of the median run
    kernel_seconds: float = 0
    stats: dict[str, Any] = field(default_factory=dict)
    longest_launch_ms: float = 0  # this and the next two are the most of any run
    peak_host_bytes: int = 0
    peak_gpu_bytes: int = 0
    output_bytes: int = 0
    startup_seconds: float | None = None
    floor_seconds: float | None = None
    bowtie_seconds: float | None = None
    bowtie_prefix_reads: int | None = None  # less than `reads`: bowtie_seconds is scaled
    bowtie_prefix_seconds: float | None = None
    bowtie_load_seconds: float | None = None
    pipe_seconds: float | None = None  # of the tools that one pass stands for
    pipe_prefix_reads: int | None = None  # less than `reads`: pipe_seconds is scaled
    other_runs: list[float] = field(default_factory=list)  # of another build, one before each run
    other_stats: dict[str, Any] = field(default_factory=dict)  # of its median run
    checks: dict[str, bool] = field(default_factory=dict)  # by what the output was compared with
    note: str = ""

    @property
    def peer_seconds(self) -> float:
        """0 if no peer was run."""
        return self.pipe_seconds or self.bowtie_seconds or 0

    @property
    def scaled_from(self) -> int:
        """The reads that the peer was timed on, or 0 if that was all of them."""
        prefix = self.pipe_prefix_reads or self.bowtie_prefix_reads or 0
        return prefix if prefix < self.reads else 0

    @property
    def passed(self) -> bool:
        return self.error is None and all(self.checks.values())
