"""Whether two large outputs agree.

Nothing here holds more than a few chunks: a child's peak memory starts from its parent's.
"""

import contextlib
import hashlib
import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO

from devtools.programs import ToolError, find_program, run_checked, usable_cores

_CHUNK_BYTES = 4 << 20
_BYTEWISE = {**os.environ, "LC_ALL": "C"}


def _read_header(stream: IO[bytes]) -> bytes:
    """Reads a SAM header, which ends in its @PG line, and gives the rest of it."""
    lines = []
    for line in stream:
        if line.startswith(b"@PG") or not line.startswith(b"@"):
            break
        lines.append(line)
    return b"".join(lines)


@contextlib.contextmanager
def _open_sam(path: Path) -> Iterator[IO[bytes]]:
    if path.suffix != ".bam":
        with path.open("rb") as file:
            yield file
        return
    command = [find_program("samtools"), "view", "-h", "--no-PG", "-@", "2", str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as viewer:
        assert viewer.stdout
        try:
            yield viewer.stdout
        finally:
            viewer.kill()


def _digest_by_read(stream: IO[bytes], size: int) -> bytes:
    """Of the next `size` bytes of records, sorted by read; each read's keep their order."""
    command = ["sort", "--stable", "-t", "\t", "-k", "1,1", "-S", "2G"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_BYTEWISE
    ) as sorter:
        assert sorter.stdin and sorter.stdout
        while chunk := stream.read(min(size, _CHUNK_BYTES)):
            sorter.stdin.write(chunk)
            size -= len(chunk)
        sorter.stdin.close()
        digest = hashlib.sha256()
        while chunk := sorter.stdout.read(_CHUNK_BYTES):
            digest.update(chunk)
    if sorter.returncode != 0:
        raise subprocess.CalledProcessError(sorter.returncode, command)
    return digest.digest()


def _holds_read(fastq: Path, name: bytes) -> bool:
    pattern = rb"^@\Q" + name + rb"\E(/1)?(\s|$)"
    search = subprocess.run(["grep", "-aqP", pattern, fastq], env=_BYTEWISE, check=False)
    if search.returncode > 1:
        search.check_returncode()
    return search.returncode == 0


def agrees_on_prefix(ours: Path, bowtie: Path, prefix_fastq: Path) -> bool:
    """Whether our output opens with exactly Bowtie's records for the prefix, in any read order."""
    with _open_sam(ours) as our_stream, _open_sam(bowtie) as their_stream:
        if _read_header(our_stream) != _read_header(their_stream):
            return False
        size = bowtie.stat().st_size - their_stream.tell()
        with ThreadPoolExecutor(2) as pool:
            digests = set(pool.map(_digest_by_read, (our_stream, their_stream), (size, size)))
        next_name = our_stream.readline().partition(b"\t")[0]
    return len(digests) == 1 and not (next_name and _holds_read(prefix_fastq, next_name))


def sorted_bam_digest(path: Path) -> str:
    """Of the header without its @PG lines, the records, and the counts that the index holds."""
    samtools = find_program("samtools")
    header = run_checked([samtools, "view", "-H", "--no-PG", path]).splitlines(keepends=True)
    digest = hashlib.sha256(b"".join(line for line in header if not line.startswith(b"@PG")))
    if not any(Path(f"{path}.{suffix}").exists() for suffix in ("bai", "csi")):
        raise ToolError(f"{path} has no index")
    digest.update(run_checked([samtools, "idxstats", path]))
    command = [samtools, "view", "-@", str(usable_cores()), str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, pipesize=1 << 20) as viewer:
        assert viewer.stdout
        while chunk := viewer.stdout.read(_CHUNK_BYTES):
            digest.update(chunk)
    if viewer.returncode != 0:
        raise subprocess.CalledProcessError(viewer.returncode, command)
    return digest.hexdigest()


def sam_digest(path: Path) -> str:
    """Of all bytes but the @PG line."""
    with path.open("rb") as file, ThreadPoolExecutor(usable_cores()) as pool:
        digest = hashlib.sha256(_read_header(file))

        def chunk_digest(offset: int) -> bytes:
            return hashlib.sha256(os.pread(file.fileno(), _CHUNK_BYTES, offset)).digest()

        for part in pool.map(chunk_digest, range(file.tell(), path.stat().st_size, _CHUNK_BYTES)):
            digest.update(part)
    return digest.hexdigest()
