"""Finding and running gpualign's programs and Bowtie's."""

import fcntl
import functools
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Word = str | int | Path

# Bowtie's own builder for each kind of index. The wrappers cost more than a small run does.
INDEX_BUILDERS = {
    "ebwt": "bowtie-build-s",
    "ebwtl": "bowtie-build-l",
    "bt2": "bowtie2-build-s",
    "bt2l": "bowtie2-build-l",
}


class ToolError(Exception):
    """A program is missing or failed, so that the work cannot go on."""


def words(*parts: Word) -> list[str]:
    return [str(part) for part in parts]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def find_program(name: str) -> str:
    """Looks in $GPUALIGN_BIN, then in build/bin, then on PATH."""
    folders = [os.environ.get("GPUALIGN_BIN"), str(ROOT / "build" / "bin"), os.environ.get("PATH")]
    path = shutil.which(name, path=os.pathsep.join(filter(None, folders)))
    if path is None:
        raise ToolError(f"{name} is not in $GPUALIGN_BIN, in build/bin or on PATH")
    return os.path.abspath(path)


def run_checked(command: Sequence[Word], timeout: float = 600) -> bytes:
    """Gives the command's standard output."""
    argv = words(*command)
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise ToolError(f"no end after {timeout:g} s: {shlex.join(argv)}") from error
    if done.returncode != 0:
        message = done.stderr.decode(errors="replace")[-2000:]
        raise ToolError(f"exit status {done.returncode}: {shlex.join(argv)}\n{message}")
    return done.stdout


@functools.cache
def oracle_version(program: str) -> bytes:
    """Refuses gpualign under another tool's name, which would be compared with itself."""
    text = run_checked([program, "--version"])
    if own := re.search(rb"^(?:This is )?(gpualign\S*) \d", text, re.MULTILINE):
        raise ToolError(f"{program} is {own[1].decode()}, and so no oracle")
    return text


def find_oracle(name: str) -> str:
    program = find_program(name)
    oracle_version(program)
    return program


@functools.cache
def oracle_folder() -> Path:
    """Bowtie 2's. Debian 12's own 2.5.0 is no oracle: its search for pairs is faulty."""
    found = shutil.which("bowtie2-align-s", path=os.environ.get("BOWTIE2_BIN"))
    if found is None or b"version 2.5.4\n" not in oracle_version(found):
        raise ToolError(
            "Bowtie 2.5.4 is needed, in $BOWTIE2_BIN or first on PATH; see scripts/get-bowtie2"
        )
    return Path(found).absolute().parent


def bowtie_command(index_kind: str = "ebwt", threads: int = 1) -> list[str]:
    """Bowtie as the oracle: with so much search memory that it loses no hit."""
    program = find_oracle("bowtie-align-l" if index_kind.endswith("l") else "bowtie-align-s")
    return words(program, "--wrapper", "basic-0", "-p", threads, "--chunkmbs", 2048)


def build_with_bowtie(fasta: Path, prefix: Path, kind: str = "ebwt", *options: Word) -> None:
    builder = find_oracle(INDEX_BUILDERS[kind])
    run_checked([builder, "--wrapper", "basic-0", "-q", *options, fasta, prefix])


def made_once(folder: Path, make: Callable[[Path], None]) -> Path:
    """Has `make` fill the folder, unless this or another process already did."""
    folder.mkdir(parents=True, exist_ok=True)
    with Path(f"{folder}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if lock.seek(0, os.SEEK_END) == 0:
            make(folder)
            lock.write("made")
    return folder


def index_kind_at(prefix: Path) -> str:
    for kind in INDEX_BUILDERS:
        if Path(f"{prefix}.1.{kind}").exists():
            return kind
    raise ToolError(f"there is no index at {prefix}")


def has_gpu() -> bool:
    """Whether gpualign lists a card that it can use."""
    try:
        listing = run_checked([find_program("gpualign"), "--list-devices"], timeout=60)
    except ToolError:
        return False
    return b"watchdog" in listing
