"""A caller with one thread may open a run's named pipes in any order."""

import gzip
import itertools
import os
import subprocess
from random import Random

import pytest
import settings

from devtools.programs import find_program, run_checked, words
from devtools.sequences import fasta_text, random_bases, reverse_complement

# Opens the pipes in the order given, feeds those named *.fq, and then saves the others.
CALLER = """
    "${@:2}" &
    aligner=$!
    declare -A number
    for pipe in $1; do
      if [[ $pipe == *.fq ]]; then exec {n}>"$pipe"; else exec {n}<"$pipe"; fi
      number[$pipe]=$n
    done
    for pipe in $1; do
      n=${number[$pipe]}
      if [[ $pipe == *.fq ]]; then cat "../files/$pipe" >&"$n" && exec {n}>&-; fi
    done
    for pipe in $1; do
      if [[ $pipe != *.fq ]]; then cat <&"${number[$pipe]}" >"$pipe.saved" & fi
    done
    wait "$aligner"
    wait
"""


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Its header overfills a pipe. Gives its folder and its first sequence."""
    random = Random(3)
    folder = tmp_path_factory.mktemp("index")
    text = random_bases(random, 300)
    others = [(random.randbytes(400).hex(), "ACGT") for _ in range(3000)]
    (folder / "genome.fa").write_text(fasta_text([("first", text), *others]))
    for builder in ("gpualign-build", "gpualign2-build"):
        run_checked([find_program(builder), "-q", "-t", 4, folder / "genome.fa", folder / builder])
    return folder, text


def content(path):
    data = path.read_bytes()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


@pytest.mark.parametrize(
    ("program", "arguments", "pipes"),
    [
        ("gpualign", "-S 1.fq out", "1.fq out"),
        ("gpualign", "-1 1.fq -2 2.fq --sort --bam out", "1.fq 2.fq out"),
        ("gpualign2", "-U 1.fq --bam -S out", "1.fq out"),
        ("gpualign2", "-U 1.fq --al al -S out", "1.fq al out"),
        ("gpualign2", "-1 1.fq -2 2.fq --al-conc al% -S /dev/null", "1.fq al1 al2"),
    ],
)
def test_every_order_gives_what_files_get(index, tmp_path, program, arguments, pipes):
    folder, text = index
    command = words(find_program(program), "--device", "cpu", "-p", 2)
    command += words("-x", folder / f"{program}-build", *arguments.split())
    files = tmp_path / "files"
    files.mkdir()
    for name, bases in (("1.fq", text[:40]), ("2.fq", reverse_complement(text[150:190]))):
        (files / name).write_text(f"@read\n{bases}\n+\n{'I' * 40}\n")
    subprocess.run(command, cwd=files, check=True, capture_output=True, timeout=settings.TIMEOUT)

    for order in itertools.permutations(pipes.split()):
        work = tmp_path / "-".join(order)
        work.mkdir()
        (work / "2.fq").symlink_to(files / "2.fq")
        for pipe in order:
            (work / pipe).unlink(missing_ok=True)
            os.mkfifo(work / pipe)
        # Unlike Python's time limit, this one also ends what the caller started.
        caller = words("timeout", settings.TIMEOUT, "bash", "-ec", CALLER, "caller")
        done = subprocess.run([*caller, " ".join(order), *command], cwd=work, capture_output=True)
        assert done.returncode == 0, (order, done.stderr)
        for pipe in (name for name in order if not name.endswith(".fq")):
            assert b"read" in content(files / pipe)
            assert content(work / f"{pipe}.saved") == content(files / pipe)
