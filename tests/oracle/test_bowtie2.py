"""gpualign2 and its index tools against stored outcomes of Bowtie 2.5.4, and where they differ."""

import subprocess
from pathlib import Path
from random import Random

import pytest
import settings

from devtools.difftest2.recorded import NAMES, outcome_of, read_digests
from devtools.difftest2.runner import Bowtie2Runner, digest
from devtools.programs import find_program, run_checked
from devtools.sequences import random_bases, reverse_complement

TEXT = random_bases(Random(1), 6000)


def fastq(*entries):
    return "".join(f"@{name}\n{bases}\n+\n{'I' * len(bases)}\n" for name, bases in entries)


@pytest.fixture
def align(tmp_path):
    """Runs gpualign2 in a folder that holds an index, reads.fq and the mates 1.fq and 2.fq."""
    run_checked([find_program("gpualign2-build"), "-q", "-t", 4, "-c", TEXT, tmp_path / "index"])
    (tmp_path / "reads.fq").write_text(fastq(("hit", TEXT[100:150]), ("miss", "ACGT" * 10)))
    starts = (900, 300, 300)
    for name, offset, turn in (("1.fq", 0, str), ("2.fq", 200, reverse_complement)):
        mates = [(f"p{i}", turn(TEXT[at + offset :][:50])) for i, at in enumerate(starts)]
        (tmp_path / name).write_text(fastq(*mates))

    def run(*arguments, program=None):
        command = [program or find_program("gpualign2"), *settings.DEVICE_OPTIONS, "-x", "index"]
        return subprocess.run(
            [*command, *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=settings.TIMEOUT,
            check=False,
        )

    return run


def records(done):
    assert done.returncode == 0, done.stderr
    return [line.split("\t") for line in done.stdout.splitlines() if not line.startswith("@")]


@pytest.mark.any_device
@pytest.mark.parametrize("name", NAMES)
def test_outcome_is_bowtie2s(name):
    command = (find_program("gpualign2"), *settings.DEVICE_OPTIONS)
    runner = Bowtie2Runner(command, settings.WORK / "bowtie2", settings.TIMEOUT)
    outcome = outcome_of(name, runner, of_oracle=False)
    assert outcome.failure() is None
    assert digest(outcome) == read_digests()[name], (
        "scripts/difftest2 --seeds N shows a seed's difference"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--non-deterministic", "--non-deterministic is not supported"),
        ("--met-file m", "--met-file is not supported"),
        ("--un-bz2 u", "--un-bz2 is not supported"),
        ("-d", "-d is not supported"),
        ("--standard-sam", "--standard-sam is not supported"),
        ("--rdg 300,1", "--rdg"),
        ("--score-min C,-20000", "limit of 15000"),
        ("--ma 2", "--score-min must be above 0"),
        ("--local --ma 250", "add up to at most 255"),
        ("--local --np 254", "add up to at most 255"),
        ("-q -f", "one format"),
        ("-1 1.fq", "equally many"),
        ("--sam-append-comment --sort -S out.sam", "plain SAM"),
        ("--log-file reads.fq", "--log-file"),
        ("--no-hd -S out.bam", "excludes --no-hd"),
        ("--rg-id a --rg b -S out.bam", "--rg 'b'"),
        ("--un x --al x", "x: it is named twice"),
    ],
)
def test_refusal_names_its_cause(align, arguments, cause):
    done = align("-U", "reads.fq", *arguments.split())
    assert done.returncode == 1
    assert cause in done.stderr


@pytest.mark.any_device
def test_read_length_limit(align, tmp_path):
    (tmp_path / "long.fq").write_text(fastq(("long", TEXT[:5001])))
    assert "the limit is 5000" in align("-U", "long.fq").stderr
    assert records(align("-U", "long.fq", "-3", "1"))[0][5] == "5000M"


def test_fasta_loses_no_base_and_no_record(align, tmp_path):
    (tmp_path / "reads.fa").write_text(f">empty\n>last\n{TEXT[:40]}")
    empty, last = records(align("-f", "-U", "reads.fa"))
    assert (empty[-1], last[5]) == ("YF:Z:LN", "40M")


@pytest.mark.any_device
def test_one_pass(align):
    found = records(align("-1", "1.fq", "-2", "2.fq", "--trim", "-u 5", "--markdup"))
    assert [int(record[3]) for record in found] == [306, 306, 501, 501, 906, 1101]
    assert sum(int(record[1]) & 1024 != 0 for record in found) == 2


@pytest.mark.parametrize("reads", ["-U 1.fq", "-U 2.fq", "-1 1.fq -2 2.fq"])
def test_records_without_bases_survive_bam_encoding(align, tmp_path, reads):
    build = [find_program("gpualign2-build"), "-q", "-t", 4, "-c", f"{TEXT},{TEXT}"]
    run_checked([*build, tmp_path / "index"])
    arguments = (*reads.split(), "-k", "2", "--omit-sec-seq")
    plain = records(align(*arguments))
    assert sum(record[9] == "*" for record in plain) * 2 == len(plain) > 0
    assert sorted(records(align(*arguments, "--sort"))) == sorted(plain)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("--un u.gz", "--un-gz compresses"),
        ("-k 2 --counts c --features=-a\ta.gtf", "--primary"),
    ],
)
def test_warning_names_its_remedy(align, tmp_path, arguments, remedy):
    (tmp_path / "a.gtf").write_text('0\tx\texon\t1\t900\t.\t+\t.\tgene_id "g";\n')
    done = align("-U", "reads.fq", *arguments.split(" "))
    assert done.returncode == 0, done.stderr
    assert remedy in done.stderr


def test_each_sample_has_its_read_group(align, tmp_path):
    (tmp_path / "sheet.csv").write_text("sample,reads\na,reads.fq\nb,1.fq\n")
    done = align("--samples", "sheet.csv", "--out-dir", "out", "--rg-id", "%", "--rg", "SM:%")
    assert "warning" not in done.stderr
    for name in "ab":
        text = (tmp_path / f"out/{name}.sam").read_text()
        assert f"@RG\tID:{name}\tSM:{name}\n" in text
        assert text.endswith(f"\tRG:Z:{name}\n")


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ("--markdup", "a.bam a.bam.bai"),
        ("--sort --counts c", "a.bam a.bam.bai"),
        ("--reports qc", "a.sam"),
        ("--counts c", ""),
    ],
)
def test_sorted_samples_are_bam(align, tmp_path, options, files):
    (tmp_path / "sheet.csv").write_text("sample,reads\na,reads.fq\n")
    assert align("--samples", "sheet.csv", "--out-dir", "out", *options.split()).returncode == 0
    assert {path.name for path in tmp_path.glob("out/a.*")} == {"a.log", *files.split()}


def test_sample_sheet_and_resume(align, tmp_path):
    (tmp_path / "sheet.csv").write_text("sample,reads,reads2\na,reads.fq,\nb,1.fq,2.fq\n")
    arguments = ("--samples", "sheet.csv", "--out-dir", "out", "--un", "un.fq", "--resume")
    assert align(*arguments).returncode == 0
    assert (tmp_path / "out/a.un.fq").read_text().startswith("@miss\n")
    assert "100.00% overall alignment rate" in (tmp_path / "out/b.log").read_text()
    written = (tmp_path / "out/b.sam").stat().st_mtime_ns
    assert align(*arguments).returncode == 0
    assert (tmp_path / "out/b.sam").stat().st_mtime_ns == written
    assert align(*arguments, "--local").returncode == 0
    assert "AS:i:100" in (tmp_path / "out/b.sam").read_text()


def test_under_bowtie2s_name(align):
    program = Path(find_program("gpualign2")).parent / "compat2" / "bowtie2"
    version = align("--version", program=program).stdout.splitlines()
    assert version[0] == "compat2/bowtie2-align-s version 2.5.4"
    assert "gpualign2" in version[-1]
    lines = align("-U", "reads.fq", "--device", "auto", program=program).stderr.splitlines()
    assert (lines[0], len(lines)) == ("2 reads; of these:", 6)


def test_program_line_names_bowtie2_only_under_its_names(align):
    def fields(program):
        lines = align("-U", "reads.fq", program=program).stdout.splitlines()
        (line,) = (line for line in lines if line.startswith("@PG"))
        return line.split("\t")[1:-1]

    own = Path(find_program("gpualign2"))
    version = run_checked([own, "--version"]).split()[1].decode()
    assert fields(own) == ["ID:gpualign2", "PN:gpualign2", f"VN:{version}"]
    about = f"DS:gpualign2 {version}, standing in for Bowtie 2"
    for name in ("bowtie2", "bowtie2-align-s"):
        assert fields(own.parent / "compat2" / name) == [
            "ID:gpualign2",
            "PN:bowtie2",
            "VN:2.5.4",
            about,
        ]
