"""The results file, and the table and plot that are made from it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from devtools.bench.result import Result
from devtools.programs import ToolError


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


def _seconds(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}" if value >= 0.1 else f"{value:.3f}"


def _count(value: int) -> str:
    return f"{value / 1e6:,.4g} M" if value >= 1_000_000 else f"{value:,}"


def _cells(result: Result) -> dict[str, str]:
    bowtie = _seconds(result.bowtie_seconds)
    if result.bowtie_prefix_reads and result.bowtie_prefix_reads < result.reads:
        bowtie += f" (scaled from {_count(result.bowtie_prefix_reads)})"
    if result.pipe_seconds:
        bowtie = f"{_seconds(result.pipe_seconds)} (the pipe)"
    peer_seconds = result.pipe_seconds or result.bowtie_seconds
    checks = [f"{name}: {'yes' if same else '**NO**'}" for name, same in result.checks.items()]
    return {
        "Workload": result.name,
        "Reads": _count(result.reads),
        "Seconds": _seconds(result.seconds),
        "M reads/s": f"{result.reads / result.seconds / 1e6:.2f}",
        "Kernel s": f"{result.kernel_seconds:.2f}",
        "Longest launch, ms": f"{result.longest_launch_ms:.0f}",
        "Host GB": f"{result.peak_host_bytes / 1e9:.2f}",
        "GPU GB": f"{result.peak_gpu_bytes / 1e9:.1f}",
        "Bowtie s": bowtie,
        "Ratio": f"{peer_seconds / result.seconds:.1f}x" if peer_seconds else "-",
        "Floor s": _seconds(result.floor_seconds),
        "Over floor": f"{result.seconds / result.floor_seconds:.1f}x"
        if result.floor_seconds
        else "-",
        "Identical to": "; ".join(checks) or "not checked",
    }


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
        if result.error:
            lines.append(f"- {result.name} FAILED: {result.error.splitlines()[0]}")
    return "\n".join(lines) + "\n"


def plot(report: Report, names: Sequence[str], path: Path) -> None:
    """Dots on a log scale: bars would have no zero to start from."""
    from matplotlib.figure import Figure  # nothing else needs a library

    results = [
        result
        for result in report.results
        if result.name in names and result.bowtie_seconds and result.floor_seconds
    ]
    if not results:
        raise ToolError("none of --workloads has Bowtie's time and a floor to plot")
    rows = range(len(results))
    floors = [result.floor_seconds or 0 for result in results]
    ours = [result.seconds for result in results]
    theirs = [result.bowtie_seconds or 0 for result in results]
    figure = Figure(figsize=(8, 1.5 + 0.42 * len(results)), layout="constrained")
    axes = figure.subplots()
    axes.hlines(rows, floors, theirs, color="0.85", zorder=1)
    axes.scatter(floors, rows, marker="|", s=160, color="0.3", label="I/O floor", zorder=3)
    axes.scatter(ours, rows, color="#0072b2", label="gpualign", zorder=2)
    axes.scatter(theirs, rows, marker="s", color="#d55e00", label="Bowtie (scaled from a prefix)")
    for row, own, other in zip(rows, ours, theirs, strict=True):
        for value, text, offset in ((own, "", (5, 5)), (other, f" ({other / own:.1f}x)", (7, -8))):
            label = f"{_seconds(value)} s{text}"
            axes.annotate(label, (value, row), offset, textcoords="offset points", fontsize=8)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlim(min(floors + ours + theirs) / 1.5, max(ours + theirs) * 4)
    axes.set_yticks(rows, [result.name for result in results])
    axes.set_ylim(len(results) - 0.5, -0.8)
    axes.set_xlabel("whole process, seconds")
    axes.set_title(report.caption(), fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.13), ncols=3, frameon=False)
    figure.savefig(path, dpi=130)
