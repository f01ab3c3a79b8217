"""Everything that a run of an aligner wrote, and how two such runs differ."""

import itertools
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from devtools.programs import Word, words

_PROGRAM_LINE = re.compile(rb"^@PG\tID:.*\n", re.MULTILINE)
_SUMMARY_LINE = re.compile(
    rb"^(?:# reads (?:processed|with|that)|Reported |No alignments).*\n", re.MULTILINE
)


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None: killed at the time limit
    files: dict[str, bytes]  # by name, with "stdout" and "summary"; @PG lines are blanked
    stderr: str

    def failure(self) -> str | None:
        if self.status == 0:
            return None
        cause = "timed out" if self.status is None else f"exit status {self.status}"
        return f"{cause}: {self.stderr.strip()[-1500:]}"


def summary_lines(stderr: bytes) -> bytes:
    return b"".join(_SUMMARY_LINE.findall(stderr))


def run_aligner(
    command: Sequence[Word], folder: Path, timeout: float, stdin: bytes = b""
) -> Outcome:
    """Runs the command in `folder`, which is emptied first."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with (folder / "stdout").open("wb") as stdout:
        try:
            done = subprocess.run(
                words(*command),
                cwd=folder,
                input=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
                timeout=timeout,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            return Outcome(None, {}, (error.stderr or b"").decode(errors="replace"))
    files = {
        str(path.relative_to(folder)): _PROGRAM_LINE.sub(b"@PG\n", path.read_bytes(), count=1)
        for path in folder.rglob("*")
        if not path.is_dir()
    }
    files["summary"] = summary_lines(done.stderr)
    return Outcome(done.returncode, files, done.stderr.decode(errors="replace"))


def first_difference(oracle: Outcome, gpualign: Outcome, label: str = "bowtie") -> str | None:
    """Describes the first way in which gpualign's run departs from the oracle's, if it does."""
    if failure := gpualign.failure():
        return f"gpualign failed: {failure}"
    if oracle.files.keys() != gpualign.files.keys():
        return f"{label} wrote {sorted(oracle.files)}, gpualign {sorted(gpualign.files)}"
    for name, expected in oracle.files.items():
        if expected == gpualign.files[name]:
            continue
        pairs = itertools.zip_longest(
            expected.splitlines(keepends=True), gpualign.files[name].splitlines(keepends=True)
        )
        for number, (theirs, ours) in enumerate(pairs, start=1):
            if theirs != ours:
                return f"{name}, line {number}\n  {label + ':':9} {theirs!r}\n  gpualign: {ours!r}"
    return None
