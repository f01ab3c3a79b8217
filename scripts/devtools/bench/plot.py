"""A picture of the results. Dots on a log scale: bars would have no zero to start from."""

import math
from collections.abc import Sequence
from pathlib import Path

from devtools.bench.report import Report, count_text, seconds_text
from devtools.bench.result import Result
from devtools.bench.workloads import Workload
from devtools.programs import ToolError

_LEGEND_COLUMNS = 4
_PEER_STYLES = (("s", "#d55e00"), ("D", "#009e73"), ("^", "#cc79a7"), ("v", "#e69f00"))


def _row_label(workload: Workload, result: Result) -> str:
    if not workload.title:
        return workload.name
    unit = "pairs" if workload.reads.paired else "reads"
    return f"{workload.title}\n{count_text(result.reads)} {unit}"


def plot(report: Report, workloads: Sequence[Workload], path: Path) -> None:
    """Of those workloads that passed and have a peer's time. The file's name gives the format."""
    from matplotlib import rc_context  # nothing else needs a library
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    by_name = {workload.name: workload for workload in workloads}
    shown = [
        (by_name[result.name], result)
        for result in report.results
        if result.name in by_name and result.passed and result.peer_seconds and result.floor_seconds
    ]
    if not shown:
        raise ToolError("none of --workloads passed with a peer's time and a floor to plot")
    rows = range(len(shown))
    floors = [result.floor_seconds or 0 for _, result in shown]
    ours = [result.seconds for _, result in shown]
    theirs = [result.peer_seconds for _, result in shown]
    peers = [workload.peer for workload, _ in shown]

    legend_inches = 0.15 + 0.2 * math.ceil((2 + len(set(peers))) / _LEGEND_COLUMNS)
    height = 1.15 + 0.42 * len(shown) + legend_inches
    legend_share = legend_inches / height
    layout = ConstrainedLayoutEngine(rect=(0, legend_share, 1, 1 - legend_share))
    figure = Figure(figsize=(8, height), layout=layout)
    axes = figure.subplots()
    axes.hlines(rows, floors, theirs, color="0.85", zorder=1)
    axes.scatter(floors, rows, marker="|", s=160, color="0.3", label="I/O floor", zorder=3)
    axes.scatter(ours, rows, color="#0072b2", label="gpualign", zorder=2)
    for peer, (marker, colour) in zip(dict.fromkeys(peers), _PEER_STYLES, strict=False):
        its_rows = [row for row in rows if peers[row] == peer]
        times = [theirs[row] for row in its_rows]
        axes.scatter(times, its_rows, marker=marker, color=colour, label=peer)
    for row, (_, result) in enumerate(shown):
        own, other = ours[row], theirs[row]
        ratio = f" ({other / own:.1f}x{', scaled' if result.scaled_from else ''})"
        for value, text, offset in ((own, "", (5, 5)), (other, ratio, (7, -8))):
            label = f"{seconds_text(value)} s{text}"
            axes.annotate(label, (value, row), offset, textcoords="offset points", fontsize=8)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlim(min(floors + ours + theirs) / 1.5, max(ours + theirs) * 5)
    axes.set_yticks(rows, [_row_label(*each) for each in shown])
    axes.set_ylim(len(shown) - 0.5, -0.8)
    axes.set_xlabel("whole process, seconds")
    axes.set_title(report.caption(), fontsize=10, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="lower center", ncols=_LEGEND_COLUMNS, frameon=False, fontsize=9)
    with rc_context({"svg.fonttype": "none"}):  # an SVG file's text stays text
        figure.savefig(path, dpi=130)
