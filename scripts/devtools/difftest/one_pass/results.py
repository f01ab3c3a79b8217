"""What a run left in its folder, in a form that is equal for one pass and for the pipe."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from devtools.difftest.stages import Stages
from devtools.outcome import summary_lines
from devtools.programs import Word, find_program, run_checked

# Of cutadapt's report, what describes the run's setting, and details that MultiQC does not read.
_NOT_COMPARED = {
    *("command_line_arguments", "cores", "python_version", "gpualign_version", "path1", "path2"),
    *("type", "error_lengths", "adjacent_bases", "dominant_adjacent_base", "on_reverse_complement"),
}
# The report holds the summary; the pipe's log has warnings about options and single reads too.
_BOWTIE2_SUMMARY_LINE = re.compile(rb"^[ \d].*\n", re.MULTILINE)
_UNMAPPED = 4
_OTHER_STATUSES = (
    *("Read_Type", "Singleton", "MappingQuality", "Chimera", "FragmentLength", "Duplicate"),
    *("MultiMapping", "Secondary", "NonSplit", "NoFeatures", "Overlapping_Length", "Ambiguity"),
)


def _samtools(*arguments: Word) -> bytes:
    return run_checked([find_program("samtools"), *arguments])


def _trimming_report(text: bytes) -> bytes:
    def compared(members: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in members.items() if key not in _NOT_COMPARED}

    report = json.loads(text, object_hook=compared, parse_int=float)
    for mate in "12":
        report.pop(f"poly_a_trimmed_read{mate}", None)
    return json.dumps(report, indent=0, sort_keys=True).encode()


def _count_summary(text: bytes) -> bytes:
    """The label of the column is free."""
    return re.sub(rb"\AStatus\t[^\t\n]+", b"Status", text)


def _feature_table(text: bytes) -> bytes:
    return re.sub(rb"\A# Program:.*\n(Geneid\t.*\tLength)\t[^\t\n]+", rb"# Program:\n\1", text)


def _reference_table(text: bytes) -> bytes:
    """Without the genes and the label, which no tool of the pipe decides."""
    rows = [line.split(b"\t") for line in text.splitlines()]
    if not rows or rows[0][:2] != [b"sgRNA", b"Gene"] or {len(row) for row in rows} != {3}:
        return b"not MAGeCK's layout: " + text
    return b"".join(b"%s\t%s\n" % (name, count) for name, _, count in rows[1:])


def count_by_reference(sam: bytes) -> bytes:
    """The table that --counts must give without --features."""
    counts: Counter[bytes] = Counter()
    for line in sam.splitlines():
        fields = line.split(b"\t", 3)
        if fields[0] == b"@SQ":
            counts[fields[1].removeprefix(b"SN:")] = 0
        elif not line.startswith(b"@") and not int(fields[1]) & _UNMAPPED:
            counts[fields[2]] += 1
    return b"".join(b"%s\t%d\n" % row for row in counts.items())


def summary_by_reference(sam: bytes) -> bytes:
    """The summary that goes with that table."""
    flags = [int(line.split(b"\t")[1]) for line in sam.splitlines() if not line.startswith(b"@")]
    unmapped = sum(bool(flag & _UNMAPPED) for flag in flags)
    lines = ["Status", f"Assigned\t{len(flags) - unmapped}", f"Unassigned_Unmapped\t{unmapped}"]
    lines += [f"Unassigned_{status}\t0" for status in _OTHER_STATUSES]
    return "".join(f"{line}\n" for line in lines).encode()


def _report(path: Path) -> tuple[str, bytes]:
    """Knows a report as MultiQC does, by its content or by a part of its name."""
    text = path.read_bytes()
    if path.suffix == ".json" and b"Cutadapt report" in text:
        return "trimming report", _trimming_report(text)
    if b"in total (QC-passed reads + QC-failed reads)" in text:
        return "flagstat report", text
    if "idxstat" in path.name:
        return "idxstats report", text
    if b"DUPLICATE TOTAL" in text:
        # samtools 1.16 writes the same names and figures, but not yet as JSON.
        figures = (
            json.loads(text)
            if path.suffix == ".json"
            else dict(line.split(": ", 1) for line in text.decode().splitlines() if line)
        )
        del figures["COMMAND"]
        return "duplicate report", "".join(f"{k}: {v}\n" for k, v in figures.items()).encode()
    if path.suffix == ".summary":
        return "count report", _count_summary(text)
    if b"# reads processed:" in text:
        return "alignment report", summary_lines(text)
    if b"overall alignment rate" in text:
        return "alignment report", b"".join(_BOWTIE2_SUMMARY_LINE.findall(text))
    return f"reports/{path.name}", text


def collect(folder: Path, stages: Stages) -> dict[str, bytes]:
    """Every file counts, so that a missing one shows, and so does one left behind."""
    results: dict[str, bytes] = {}
    for path in sorted(folder.rglob("*")):
        name = str(path.relative_to(folder))
        if path.is_dir():
            continue
        if path.parent.name == "reports":
            name, content = _report(path)
            name += " again" * (name in results)
        elif name == "out.bam":
            _samtools("quickcheck", "-u", path)
            content = _samtools("view", "-h", "--no-PG", path)
        elif name == "out.bam.bai":
            bam = path.with_suffix("")
            content = _samtools("idxstats", bam) + _samtools("view", bam, *stages.regions)
        elif name == "counts.tsv":
            content = (_feature_table if stages.features else _reference_table)(path.read_bytes())
        elif name == "counts.tsv.summary":
            content = _count_summary(path.read_bytes())
        else:
            content = path.read_bytes()
        if name == stages.output:
            content = re.sub(rb"(?m)^@PG\t.*\n", b"", content)
        results[name] = content
    return results
