"""Release 1.0.0's command lines and stored files, against what ./record saw that release do."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from release_outcomes import (
    PROJECT,
    RECORDED,
    RECORDED_ROOT,
    command_lines,
    option_named,
    outcome,
    run,
)

from devtools.programs import find_program

LINES = (RECORDED / "outcomes.txt").read_text().splitlines()
OUTCOMES = dict(zip(LINES[::2], map(json.loads, LINES[1::2]), strict=True))
OPTIONS = [line.split("\t") for line in (RECORDED / "options.txt").read_text().splitlines()]
PROGRAMS = sorted({program for program, *_ in OPTIONS})


@pytest.fixture
def programs():
    return Path(find_program("gpualign")).parent


def test_every_command_line_is_recorded_and_every_option_is_in_one():
    assert list(OUTCOMES) == command_lines()
    for program, name, kind, _ in OPTIONS:
        lines = " ".join(line for line in OUTCOMES if f"{program} " in line)
        assert kind == "is not supported" or name in re.split("[ =;]", lines), (program, name)


@pytest.mark.parametrize("line", OUTCOMES)
def test_a_command_line_does_what_it_did(programs, line):
    found = outcome(programs, line)
    if line.endswith("# now refused"):
        assert OUTCOMES[line]["status"] == 0
        assert (found["status"], found["stderr"], found["files"]) == (1, ["error"], [])
        return
    # --stats may gain fields.
    assert {key: found.get(key) for key in OUTCOMES[line]} == OUTCOMES[line]
    assert all(".json." in key for key in found.keys() - OUTCOMES[line].keys())


@pytest.mark.parametrize("program", PROGRAMS)
def test_an_abbreviation_means_what_it_did(programs, program):
    expected = {
        word + "=x" * (kind == "takes no value"): (name, kind)
        for owner, name, kind, words in OPTIONS
        for word in words.split()
        if owner == program and word != "--reports"  # it was refused, as short for --reportse
    }
    assert {word: option_named(programs / program, word) for word in expected} == expected


@pytest.fixture
def project(tmp_path):
    """The stored project, with the paths and times that its records name."""
    folder = shutil.copytree(PROJECT, tmp_path.resolve() / "project")
    for record in folder.glob("finished/.gpualign/*.done"):
        text = record.read_text().replace(RECORDED_ROOT, str(folder))
        assert text.startswith("gpualign-sample-record 1\n")
        record.write_text(text)
        for seconds, fraction, name in re.findall(r"^\w+ \d+ (\d+)\.(\d{9}) (.*)", text, re.M):
            os.utime(folder / "finished" / name, ns=(int(seconds + fraction),) * 2)
    return folder


@pytest.mark.parametrize(
    ("before", "option", "tally"),
    [
        ("true", "", "0 aligned, 2 finished earlier"),
        ("touch r_2.fq", "", "1 aligned, 1 finished earlier"),
        ("touch g.1.ebwt", "", "2 aligned"),
        ("true", "--best", "2 aligned"),
    ],
)
def test_stored_records_vouch_for_just_what_is_unchanged(programs, project, before, option, tally):
    resume = f"gpualign -x g -S --un un.fq {option} --samples sheet.csv --out-dir finished --resume"
    done = run(programs, f"{before}; {resume}", project)
    assert done.returncode == 0
    assert done.stderr.decode().endswith(f"# samples: {tally}\n")
