"""The results file, and the table that is made from it."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from devtools.bench.result import Result


@dataclass
class Report:
    setting: dict[str, Any]  # machine, genome and preparation
    results: list[Result] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @classmethod
    def load(cls, paths: Sequence[Path]) -> "Report":
        """Takes the first file's setting, and each workload's last result."""
        documents = [json.loads(path.read_text()) for path in paths]
        entries = {entry["name"]: entry for each in documents for entry in each["results"]}
        return cls(documents[0]["setting"], [Result(**entry) for entry in entries.values()])

    def caption(self) -> str:
        devices = {
            device["name"] for result in self.results for device in result.stats.get("devices", [])
        }
        cards = ", ".join(sorted(devices - {"cpu"})) or "no GPU"
        return f"{self.setting['genome']}; {cards}; {self.setting['cores']} cores"


def seconds_text(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}" if value >= 0.1 else f"{value:.3f}"


def count_text(value: int) -> str:
    return f"{value / 1e6:,.4g} M" if value >= 1_000_000 else f"{value:,}"


def _cells(result: Result) -> dict[str, str]:
    peer_seconds = result.peer_seconds
    remarks = ["the pipe"] if result.pipe_seconds else []
    if result.scaled_from:
        remarks.append(f"scaled from {count_text(result.scaled_from)}")
    bowtie = seconds_text(peer_seconds or None) + (f" ({', '.join(remarks)})" if remarks else "")
    checks = [f"{name}: {'yes' if same else '**NO**'}" for name, same in result.checks.items()]
    return {
        "Workload": result.name,
        "Reads": count_text(result.reads) if result.reads else "-",
        "Seconds": seconds_text(result.seconds),
        "M reads/s": f"{result.reads / result.seconds / 1e6:.2f}" if result.reads else "-",
        "Kernel s": f"{result.kernel_seconds:.2f}",
        "Longest launch, ms": f"{result.longest_launch_ms:.0f}",
        "Host GB": f"{result.peak_host_bytes / 1e9:.2f}",
        "GPU GB": f"{result.peak_gpu_bytes / 1e9:.1f}",
        "Bowtie s": bowtie,
        "Ratio": f"{peer_seconds / result.seconds:.1f}x" if peer_seconds else "-",
        "Floor s": seconds_text(result.floor_seconds),
        "Over floor": f"{result.seconds / result.floor_seconds:.1f}x"
        if result.floor_seconds
        else "-",
        "Identical to": "; ".join(checks) or "not checked",
    }


def _beside_other_build(result: Result) -> str:
    if not result.other_runs:
        return "the other build was not run"
    changes = [ours / other - 1 for ours, other in zip(result.runs, result.other_runs, strict=True)]
    return (
        f"{statistics.median(changes):+.1%} in time beside the other build's "
        f"{seconds_text(statistics.median(result.other_runs))} s; "
        f"from {min(changes):+.1%} to {max(changes):+.1%} over {len(changes)} turn(s)"
    )


def markdown(report: Report) -> str:
    rate = report.setting["write_bytes_per_second"] / 1e9
    lines = [f"{report.caption()}; files are written at {rate:.1f} GB/s.", ""]
    if rows := [_cells(result) for result in report.results if result.runs]:
        widths = {name: max(len(name), *(len(row[name]) for row in rows)) for name in rows[0]}
        head = [{name: name for name in widths}, {name: "-" * widths[name] for name in widths}]
        for row in head + rows:
            lines.append(f"| {' | '.join(row[name].ljust(widths[name]) for name in widths)} |")
        lines.append("")
    for step, timing in report.setting["preparation"].items():
        memory = timing["peak_bytes"] / 1e9
        lines.append(f"- making the {step}: {timing['seconds']:.1f} s, {memory:.1f} GB on the host")
    for result in report.results:
        if result.note:
            lines.append(f"- {result.name}: {result.note}")
        if report.setting.get("other_build") and result.passed:
            lines.append(f"- {result.name}: {_beside_other_build(result)}")
        if result.error:
            lines.append(f"- {result.name} FAILED: {result.error.splitlines()[0]}")
    return "\n".join(lines) + "\n"
