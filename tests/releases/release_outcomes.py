"""What a command line does, in a form that a recording and a later version can be compared in."""

import gzip
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
RECORDED = HERE / "1.0.0"
PROJECT = RECORDED / "project"
# Stands for the project's folder in the stored records.
RECORDED_ROOT = "/project"


def command_lines() -> list[str]:
    lines = (HERE / "release_1_commands.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def run(programs: Path, line: str, folder: Path) -> subprocess.CompletedProcess[bytes]:
    path = os.pathsep.join([str(programs), str(programs / "compat"), os.environ["PATH"]])
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        cwd=folder,
        env=os.environ | {"PATH": path, "CUDA_VISIBLE_DEVICES": ""},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=300,
    )


def digest(content: bytes) -> str:
    """Of what a file holds, whatever compressed it and whichever version it names."""
    kind = ""
    if content.startswith(b"\x1f\x8b"):
        kind, content = "gzip ", gzip.decompress(content)
    if content.startswith(b"BAM\1"):
        content = content[8:]  # the header's length varies with the version
    content = re.sub(
        rb"(\tID:gpualign\S*\t.*VN:|gpualign\S* (?:version )?)\d+\.\d+\.\d+", rb"\1", content
    )
    return kind + hashlib.sha256(content).hexdigest()[:12]


def fields(value: object, name: str) -> dict[str, object]:
    """Each field's type, or its value where that does not depend on the machine."""
    if isinstance(value, dict):
        return {k: v for key in value for k, v in fields(value[key], f"{name}.{key}").items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return fields(value[0], f"{name}[0]")
    steady = ".counts." in name or name.endswith((".bases", ".sequences", ".fragments", ".name"))
    return {name: value if steady else type(value).__name__}


def messages(text: bytes) -> list[str]:
    """The lines that scripts may read: no warning, hint or error's wording, and no time."""
    lines = text.decode().splitlines()
    if any(": error: " in line for line in lines):
        return ["error"]
    kept = [line for line in lines if re.match(r"(?!#|Warning: )|# (reads|samples:)", line)]
    return [re.sub(r"\d\d:\d\d:\d\d|[\d.]+ s\b", "TIME", line) for line in kept]


def outcome(programs: Path, line: str) -> dict[str, object]:
    def files(folder: Path) -> dict[str, bytes]:
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        return {str(path.relative_to(folder)): path.read_bytes() for path in paths}

    with tempfile.TemporaryDirectory(prefix="gpualign-test-") as scratch:
        folder = Path(shutil.copytree(PROJECT, Path(scratch, "project")))
        before = files(folder)
        done = run(programs, line, folder)
        after = files(folder)
    found: dict[str, object] = {"status": done.returncode, "stdout": digest(done.stdout)}
    found["stderr"] = messages(done.stderr)
    found["files"] = sorted(after.keys() ^ before.keys())
    for name, content in after.items():
        if name.endswith(".json"):
            found |= fields(json.loads(content), name)
        elif name.endswith(".log") and content != before.get(name):
            found[name] = messages(content)
        elif not name.endswith(".done") and content != before.get(name):
            found[name] = digest(content)
    return found


def option_named(program: Path, word: str) -> tuple[str, str] | None:
    """Which option the word is, and of what kind, from the program's complaint about it: a flag
    must come with a value, as `--best=x`, and any other option without one."""
    done = subprocess.run(
        [program, word], stdin=subprocess.DEVNULL, capture_output=True, timeout=300
    )
    match = re.search(
        r"error: (-\S+) (needs a value|takes no value|is not supported)", done.stderr.decode()
    )
    return (match[1], match[2]) if match else None
