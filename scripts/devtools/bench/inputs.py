"""Genomes, indexes and reads, made once and kept in the work folder."""

import json
import shutil
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from devtools.bench.aligners import BOWTIE2, Aligner
from devtools.bench.process import run_timed, say
from devtools.bench.workloads import ReadSet
from devtools.programs import Word, find_program, usable_cores

_TIMEOUT = 3600
_RAW_GZIP_LEVEL = 4  # several times as fast to write as gzip's default


def _label(path: Path) -> str:
    """Changes when the file does, so that nothing stale is reused."""
    status = path.stat()
    return f"{path.name}-{status.st_size}-{int(status.st_mtime)}"


def _unfinished(path: Path) -> Path:
    return path.with_name(path.name + ".part")


def _compressor() -> list[str]:
    """Writes one gzip member."""
    return [shutil.which("pigz") or find_program("gzip"), "-c"]


@dataclass(frozen=True)
class Dataset:
    """A genome, and what is made from it."""

    folder: Path
    fasta: Path
    index: Path
    synthetic_length: int = 0  # 0: the user's FASTA
    from_offset: int = 0
    user_reads: tuple[Path, ...] = ()  # single reads, or the two files of pairs

    @classmethod
    def synthetic(cls, work: Path, length: int) -> "Dataset":
        folder = work / f"synthetic-{length}"
        return cls(folder, folder / "genome.fa", folder / "index", length)

    @classmethod
    def of_user(cls, work: Path, fasta: Path) -> "Dataset":
        folder = work / _label(fasta)
        return cls(folder, fasta, folder / "index")

    def for_aligner(self, aligner: Aligner) -> "Dataset":
        """Bowtie 2 gets an index of its own, unless the user's is one that it can read."""
        if aligner != BOWTIE2 or any(self.index.parent.glob(f"{self.index.name}.1.bt2*")):
            return self
        return replace(self, index=self.folder / "index2")

    def prepare_genome(self, aligner: Aligner, device: str) -> dict[str, Any]:
        """Gives the timings of the steps, from whichever run took them."""
        self.folder.mkdir(parents=True, exist_ok=True)
        record = self.folder / "preparation.json"
        timings: dict[str, Any] = json.loads(record.read_text()) if record.exists() else {}

        def step(name: str, program: str, *arguments: Word) -> None:
            say(f"making the {name} in {self.folder}")
            timing = run_timed([find_program(program), *arguments], _TIMEOUT)
            say(f"  {timing.seconds:.2f} s, {timing.peak_bytes / 1e9:.2f} GB of host memory")
            timings[name] = asdict(timing)
            record.write_text(json.dumps(timings))

        if self.synthetic_length and not self.fasta.exists():
            length = self.synthetic_length
            step("genome", "gpualign-simulate", "genome", "-l", length, "-o", self.fasta)
        if not any(self.index.parent.glob(f"{self.index.name}.rev.2.*")):
            name = "Bowtie 2 index" if aligner == BOWTIE2 else "index"
            step(name, aligner.builder, "-q", "--device", device, self.fasta, self.index)
        return timings

    def family(self, reads: ReadSet) -> str:
        if sources := self._sources(reads):
            return "+".join(map(_label, sources))
        return reads.family + (f"-from{self.from_offset}" if self.from_offset else "")

    def paths(self, reads: ReadSet) -> list[Path]:
        stem = f"{self.family(reads)}-n{reads.count}"
        mates = ["_1", "_2"] if reads.paired else [""]
        return [self.folder / f"{stem}{mate}.fq{'.gz' * reads.gzipped}" for mate in mates]

    def prepare_reads(self, wanted: Iterable[ReadSet]) -> None:
        missing = {
            self.paths(reads)[0]: reads
            for reads in wanted
            if not all(path.exists() for path in self.paths(reads))
        }
        if missing:
            say(f"making {len(missing)} set(s) of reads")
            # Compression is the slowest step, so it starts first.
            order = sorted(missing.values(), key=lambda reads: (not reads.gzipped, -reads.count))
            with ThreadPoolExecutor(max(2, usable_cores() // 3)) as pool:
                list(pool.map(self._make_reads, order))

    def prefix(self, reads: ReadSet, count: int) -> list[Path]:
        """The first `count` of the reads, uncompressed."""
        targets = self.paths(replace(reads, count=count, gzipped=False))
        for source, target in zip(self.paths(reads), targets, strict=True):
            if not target.exists():
                _copy_reads(source, count, target)
        return targets

    def simulation(self, reads: ReadSet, targets: Sequence[Path]) -> list[Word]:
        """The command that makes the reads."""
        command: list[Word] = [find_program("gpualign-simulate"), "reads", self.fasta]
        command += ["-n", reads.count, "-l", reads.length, "--seed", reads.seed]
        command += ["--from-offset", self.from_offset]
        if library := reads.library:
            least, most = library.fragments
            command += ["--adapter", library.adapter, "--duplicates", str(library.duplicates)]
            command += ["--min-fragment", least, "--max-fragment", most]
            command += ["--error-rate", str(library.error_rate)]
            command += ["--indel-rate", str(library.indel_rate), "--gzip-level", _RAW_GZIP_LEVEL]
        mates: list[Word] = ["-2", targets[1]] if reads.paired else []
        return [*command, "-o", targets[0], *mates]

    def _sources(self, reads: ReadSet) -> Sequence[Path]:
        needed = 1 + reads.paired
        return self.user_reads[:needed] if len(self.user_reads) >= needed else ()

    def _make_reads(self, reads: ReadSet) -> None:
        targets = self.paths(reads)
        if sources := self._sources(reads):
            for source, target in zip(sources, targets, strict=True):
                _copy_reads(source, reads.count, target)
            return
        run_timed(self.simulation(reads, targets), _TIMEOUT)


def _write_through(feeder: Sequence[Word], command: Sequence[Word], target: Path) -> None:
    run_timed(command, _TIMEOUT, feeder, stdout=_unfinished(target))
    _unfinished(target).rename(target)


def _copy_reads(source: Path, count: int, target: Path) -> None:
    plain = target.with_name(target.name + ".plain") if target.suffix == ".gz" else target
    _write_through(["gzip", "-dcf", source], ["head", "-n", 4 * count], plain)
    if plain != target:
        _write_through([], [*_compressor(), plain], target)
        plain.unlink()
