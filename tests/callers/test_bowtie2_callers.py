"""What Bowtie 2's callers do, through compat2/. The scripts in bowtie2/ are their command lines."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import settings

from devtools.difftest2.callers import CALLERS, caller_outcome, write_callers_project
from devtools.difftest2.recorded import read_digests
from devtools.difftest2.runner import digest
from devtools.programs import find_program, run_checked

COMPAT2 = Path(find_program("gpualign2")).parent / "compat2"
ALL_PAIRS = ("-x", "genome", "-1", "all_1.fq.gz", "-2", "all_2.fq.gz", "--no-hd")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    write_callers_project(folder, COMPAT2)
    return folder


def run(folder, *command, **more):
    return subprocess.run(
        command, cwd=folder, capture_output=True, timeout=settings.TIMEOUT, check=False, **more
    )


@pytest.mark.parametrize("name", CALLERS)
def test_caller_gets_bowtie2s_files_and_messages(name):
    outcome = caller_outcome(name, COMPAT2, 3, settings.WORK, settings.TIMEOUT)
    assert outcome.failure() is None
    assert digest(outcome) == read_digests()[name]


def test_links_to_the_programs_stand_in_under_any_name(project, tmp_path):
    folder = tmp_path / "version 9.9.9 of my tools"
    folder.mkdir()
    for link, target in {
        "bowtie2": COMPAT2 / "bowtie2",
        "aligner": "bowtie2",
        "indexer": COMPAT2 / "bowtie2-build-l",
        "own": find_program("gpualign2"),
    }.items():
        (folder / link).symlink_to(target)
    on_path = {"env": os.environ | {"PATH": str(folder)}}
    for program in ("bowtie2", "aligner", folder / "aligner"):
        version = run(project, program, "--version", **on_path).stdout
        assert version.startswith(b"compat2/bowtie2-align-s version 2.5.4\n")
        log = run(project, program, "-x", "genome", "-U", "1.fq", **on_path).stderr
        assert log.startswith(b"300 reads; of these:\n")
    assert run(project, "own", "--version", **on_path).stdout.startswith(b"gpualign2 ")
    run_checked([folder / "indexer", "-q", "-t", 4, "-c", "ACGTTGCATG", tmp_path / "index"])
    assert {path.suffix for path in tmp_path.glob("index.*")} == {".bt2l"}


def test_paths_need_not_be_fit_for_a_shell(project, tmp_path):
    reads = shutil.copy(project / "1.fq", tmp_path / "it's $(here); a `b`.fq")
    side = tmp_path / "not aligned $HOME.gz"
    done = run(project, COMPAT2 / "bowtie2", "-x", "genome", "-U", reads, "--un-gz", side)
    assert done.stderr.startswith(b"300 reads; of these:\n")
    assert side.stat().st_size > 1000


def test_values_with_blanks_stay_whole(project):
    options = ("--rg-id", "-a b", "--rg=DS:c d", "--trim", "-u 70")
    done = run(project, COMPAT2 / "bowtie2", "-x", "genome", "-U", "1.fq", *options)
    assert b"\n@RG\tID:-a b\tDS:c d\n" in done.stdout
    assert max(len(line.split(b"\t")[9]) for line in done.stdout.splitlines()[-100:]) == 6


@pytest.mark.parametrize("words", [["--local --no-unal"], ["-X", "500.0"], ["-k", "'2'"]])
def test_only_bowtie2s_names_take_loose_words(project, words):
    arguments = ("-x", "genome", "-u", "1", "-U", "1.fq", *words)
    assert run(project, COMPAT2 / "bowtie2", *arguments).returncode == 0
    assert run(project, find_program("gpualign2"), *arguments).returncode == 1


@pytest.mark.parametrize("words", [["-X", "500.0x"], ["-X", ".5"], ["--local -Z"], ["-k", "'2"]])
def test_loose_words_hide_no_mistake(project, words):
    done = run(project, COMPAT2 / "bowtie2", "-x", "genome", "-U", "1.fq", *words)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"error:" in done.stderr


@pytest.mark.parametrize(
    "line",
    ["$0 -U 1.fq.gz", "$0 -U - <1.fq", "cat 1.fq | $0 -U -", "$0 -1 <(cat 1.fq) -2 <(cat 2.fq)"],
)
def test_short_run_starts_no_card(project, line):
    line = line.replace("$0", '"$0" -x genome -k 200')
    done = run(project, "bash", "-c", line, find_program("gpualign2"))
    assert b"no GPU was looked for\n300 reads;" in done.stderr


def start_all_pairs(project, *options):
    command = [COMPAT2 / "bowtie2", *settings.DEVICE_OPTIONS, *ALL_PAIRS, *options]
    return subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


@pytest.mark.any_device
def test_run_whose_reader_blocks_holds_up_no_other(project):
    with start_all_pairs(project) as blocked:
        assert blocked.stdout.peek(1)
        other = run(project, *blocked.args)
        assert other.stdout.count(b"\n") == 10_000
        assert blocked.poll() is None
        assert (blocked.stdout.read(), blocked.stderr.read()) == (other.stdout, other.stderr)
    assert blocked.returncode == 0


@pytest.mark.any_device
def test_reader_that_closes_early_ends_the_run(project, tmp_path):
    with start_all_pairs(project, "--un-conc", tmp_path / "rest.fq") as process:
        assert process.stdout.readline().startswith(b"SRR1822153.")
        process.stdout.close()
        assert process.wait(settings.TIMEOUT) == -signal.SIGPIPE
        assert process.stderr.read() == b""
    assert not list(tmp_path.iterdir())
