"""Bash completion, by pressing keys in an interactive bash."""

import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from settings import TIMEOUT

from devtools.programs import ROOT, find_program, run_checked

BIN = Path(find_program("gpualign")).parent
PROGRAMS = sorted(path.name for path in BIN.glob("gpualign*") if "kernel-bench" not in path.name)
FILES = """\
one.1.ebwt one.2.ebwt one.rev.1.ebwt one.fa two.1.bt2 two.rev.1.bt2 wide.1.bt2l wide.rev.1.bt2l
r_1.fq r_2.fq sheet.csv 'my refs/hg 38.1.bt2' 'my refs/hg 38.rev.1.bt2' store/kept.1.bt2"""
TAB, INSERT_ALL, RECORD = "\t", "\x1b*", "\x18r"


@pytest.fixture
def type_lines(tmp_path):
    """Gives a function that types each line, and returns what each has become."""
    folder, record = tmp_path / "work", tmp_path / "record"
    for name in shlex.split(FILES):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    (tmp_path / "bashrc").write_text(f"""\
        set -u
        unset HISTFILE
        source {shlex.quote(str(ROOT / "packaging" / "completion" / "gpualign.bash"))}
        complete -F _gpualign {" ".join(PROGRAMS)}
        bind -x '"\\C-xr": printf "%s\\n" "$READLINE_LINE" >>../record; READLINE_LINE='
    """)

    def run(lines, **variables):
        keyboard, terminal = pty.openpty()
        variables |= {"PATH": str(BIN), "HOME": str(folder), "INPUTRC": os.devnull, "TERM": "dumb"}
        with subprocess.Popen(
            [find_program("bash"), "--rcfile", tmp_path / "bashrc", "-i"],
            cwd=folder,
            env=variables,
            stdin=terminal,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as bash:
            # Typed ahead of readline, these are still plain characters to the terminal.
            os.write(keyboard, f"{RECORD.join(lines)}{RECORD}exit\n".encode())
            try:
                screen = bash.communicate(timeout=TIMEOUT)[0].decode()
            finally:
                os.close(keyboard)
                os.close(terminal)
        assert not re.search("unbound variable|not found|error", screen), screen
        return record.read_text().splitlines()

    return run


def check(type_lines, cases, **variables):
    """Each case is a line, and what Tab makes of it."""
    completed = type_lines([line + TAB for line in cases], **variables)
    assert dict(zip(cases, completed, strict=True)) == cases


def test_every_option_of_every_program_is_offered(type_lines):
    lines = type_lines([f"{program} -{INSERT_ALL}" for program in PROGRAMS])
    offered = {program: set(options) for program, *options in map(str.split, lines)}
    assert list(offered) == PROGRAMS
    assert {"-x", "--12", "--solexa1.3-quals", "--sam-noSQ", "--temp-dir"} < offered["gpualign"]
    assert {"--min-score", "--trim-to", "--upto", "--un-conc-gz", "--al-gz"} < offered["gpualign2"]
    assert "--local" not in offered["gpualign"]
    for program in PROGRAMS:
        option = "--help-all" if "--help-all" in offered[program] else "--help"
        rows = run_checked([BIN / program, option]).decode().splitlines()
        usages = [row.split("  ")[1] for row in rows if row.startswith("  -")]
        listed = {word.rstrip(",") for usage in usages for word in usage.split() if word[0] == "-"}
        assert offered[program] - {"-"} == listed, program


def test_each_aligner_is_offered_the_indexes_that_it_reads(type_lines):
    lines = type_lines([f"{program} -x {INSERT_ALL}" for program in ("gpualign", "gpualign2")])
    first, second = ({word.rstrip("/") for word in shlex.split(line)[2:]} for line in lines)
    assert first == {"one", "two", "wide", "my refs", "store"}
    assert second == first - {"one"}


def test_index_prefixes(type_lines):
    cases = {
        "gpualign -x o": "gpualign -x one ",
        "gpualign -x k": "gpualign -x k",
        "gpualign2 -x k": "gpualign2 -x kept ",
        "gpualign2 -x m": "gpualign2 -x my\\ refs/",
        "gpualign2 -x my\\ refs/": "gpualign2 -x my\\ refs/hg\\ 38 ",
        'gpualign2 -x "my refs/h': 'gpualign2 -x "my refs/hg 38" ',
        "gpualign2 -x ~/t": "gpualign2 -x ~/two ",
        "gpualign2 --index=w": "gpualign2 --index=wide ",
        "gpualign-inspect -s o": "gpualign-inspect -s one ",
        "gpualign2-inspect t": "gpualign2-inspect two ",
    }
    check(type_lines, cases, BOWTIE2_INDEXES="store")


def test_other_words(type_lines):
    cases = {
        "gpualign --mark": "gpualign --markdup ",
        "gpualign2 --un-conc-": "gpualign2 --un-conc-gz ",
        "gpualign2 --un-gz r_1": "gpualign2 --un-gz r_1.fq ",
        "gpualign --samples sh": "gpualign --samples sheet.csv ",
        "gpualign --out-dir s": "gpualign --out-dir store/",
        "gpualign --best sh": "gpualign --best sheet.csv ",
        "gpualign -k sh": "gpualign -k sh",
        "gpualign --device c": "gpualign --device cpu ",
        "gpualign2 --device=au": "gpualign2 --device=auto ",
        "gpualign2 -U r_1.fq,r_2": "gpualign2 -U r_1.fq,r_2.fq ",
        "gpualign2 -U r_1.fq,st": "gpualign2 -U r_1.fq,store/",
        "gpualign2 -S sh": "gpualign2 -S sheet.csv ",
        "gpualign-build one.f": "gpualign-build one.fa ",
        "gpualign-samples sh": "gpualign-samples sheet.csv ",
        "gpualign-simulate r": "gpualign-simulate reads ",
    }
    check(type_lines, cases)
