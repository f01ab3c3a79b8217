"""Other people's programs give the same results through compat2/ as through Bowtie 2.5.4."""

import gzip
import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
import settings

from devtools.difftest2.callers import write_callers_project
from devtools.programs import ToolError, find_program, oracle_folder

pytestmark = pytest.mark.slow

PAIR_COUNT = 5000


class Side:
    """A project folder, with either aligner's programs first on PATH."""

    def __init__(self, folder, programs):
        self.folder, self.programs = folder, programs
        write_callers_project(folder, programs)
        for mate in "12":
            packed = (folder / f"all_{mate}.fq.gz").read_bytes()
            (folder / f"all_{mate}.fq").write_bytes(gzip.decompress(packed))

    def run(self, line):
        """Gives the standard output of a line for bash."""
        variables = {
            "PATH": f"{self.programs}{os.pathsep}{os.environ['PATH']}",
            "HOSTILE_CACHE_DIR": str(self.folder / "hostile-cache"),
        }
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line],
            cwd=self.folder,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=settings.TIMEOUT,
            check=False,
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    def texts(self, pattern):
        return {
            path.name: (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes())
            for path in self.folder.glob(pattern)
        }


@pytest.fixture(scope="module")
def same(tmp_path_factory):
    """Calls a function with each side, and gives the result on which they agree."""
    try:
        theirs = Side(tmp_path_factory.mktemp("theirs"), oracle_folder())
    except ToolError as error:
        pytest.skip(str(error))
    compat2 = Path(find_program("gpualign2")).parent / "compat2"
    ours = Side(tmp_path_factory.mktemp("ours"), compat2)
    assert "gpualign" not in theirs.run("bowtie2 --version | tail -n +2")
    assert "gpualign" in ours.run("bowtie2 --version | tail -n +2")

    def compare(job):
        expected = job(theirs)
        assert job(ours) == expected
        return expected

    return compare


@pytest.mark.needs("rsem-calculate-expression", "samtools")
@pytest.mark.parametrize("reads", ["--paired-end all_1.fq.gz all_2.fq.gz", "all_1.fq,all_2.fq"])
def test_rsem(same, reads):
    def quantify(side):
        aligner = f"--bowtie2 --bowtie2-path {shlex.quote(str(side.programs))}"
        side.run(f"rsem-prepare-reference {aligner} genome.fa rsem")
        side.run(f"rsem-calculate-expression {aligner} --seed 1 {reads} rsem sample")
        header = side.run("samtools view -H sample.transcript.bam")
        assert f'CL:"{side.programs}/bowtie2' in header
        records = side.run("samtools view sample.transcript.bam")
        return side.texts("sample.*.results") | side.texts("rsem.*.bt2") | {"records": records}

    rows = same(quantify)["sample.isoforms.results"].splitlines()[1:]
    assert sum(float(row.split(b"\t")[4]) for row in rows) > 500


@pytest.mark.needs("hostile", "samtools")
@pytest.mark.parametrize(
    "line",
    [
        "{hostile} --fastq1 all_1.fq.gz --threads 1",
        "{hostile} --fastq1 all_1.fq.gz --fastq2 all_2.fq.gz --threads 4 --reorder",
        "cat interleaved.fq | {hostile} --fastq1 - --fastq2 - --threads 1 --invert",
    ],
    ids=["single", "pairs", "piped"],
)
def test_hostile(same, line):
    def clean(side):
        side.run("rm -rf hostile")
        # --airplane keeps it from fetching indexes.
        hostile = "hostile clean --airplane --aligner bowtie2 --index ./genome --output hostile"
        (report,) = json.loads(side.run(line.format(hostile=hostile)))
        return report["reads_in"], report["reads_out"], side.texts("hostile/*.fastq.gz")

    reads_in, reads_out, files = same(clean)
    assert 0 < reads_out < reads_in
    assert sum(text.count(b"\n") for text in files.values()) == 4 * reads_out


@pytest.mark.needs("kneaddata")
@pytest.mark.parametrize(
    "reads",
    [
        "--unpaired all_1.fq",
        "--input1 all_1.fq --input2 all_2.fq --decontaminate-pairs lenient",
        "--input1 all_1.fq --input2 all_2.fq --decontaminate-pairs strict --threads 2 --reorder",
        "--input1 all_1.fq --input2 all_2.fq --decontaminate-pairs unpaired",
    ],
    ids=["single", "lenient", "strict", "unpaired"],
)
def test_kneaddata(same, reads):
    def clean(side):
        side.run("rm -rf kneaded; bowtie2-build -q 2.fa second")
        databases = "--reference-db genome --reference-db second --processes 2"
        side.run(f"kneaddata {reads} {databases} --bypass-trim --bypass-trf --output kneaded")
        (log,) = side.texts("kneaded/*.log").values()
        assert f"{side.programs}/bowtie2 " in log.decode()
        return side.texts("kneaded/*.fastq")

    files = same(clean)
    for part in ("genome_bowtie2", "second_bowtie2"):
        assert any(text for name, text in files.items() if part in name and "contam" in name)
    assert any(text for name, text in files.items() if "bowtie2" not in name)


@pytest.mark.needs("multiqc")
def test_multiqc(same):
    def report(side):
        pairs = "-1 all_1.fq -2 all_2.fq"
        side.run("mkdir logs")
        for name, line in (
            ("single", "-t -U all_1.fq"),
            ("pairs", pairs),
            ("concordant", f"--no-mixed --no-discordant {pairs}"),
        ):
            side.run(f"bowtie2 -x genome {line} -S /dev/null 2>logs/{name}.log")
        side.run("multiqc --no-version-check --module bowtie2 --data-format json logs")
        data = json.loads((side.folder / "multiqc_data" / "multiqc_data.json").read_text())
        return data["report_saved_raw_data"]["multiqc_bowtie2"]

    found = same(report)
    assert [sample["total_reads"] for sample in found.values()] == [PAIR_COUNT] * 3
    assert found["pairs"]["paired_aligned_multi"] > 0
