"""What the benchmark runs, at full scale."""

from dataclasses import dataclass, replace
from typing import Literal

from devtools.bench.aligners import BOWTIE1, BOWTIE2, Aligner

MILLION = 1_000_000
_SHORT_RUN = 1000  # reads; a workload of no more has that size at every scale


@dataclass(frozen=True)
class Library:
    """What makes reads raw: fragments that can be shorter than a read, duplicates and indels."""

    name: str
    adapter: str
    fragments: tuple[int, int]  # least and greatest length
    duplicates: float = 0
    error_rate: float = 0.01
    indel_rate: float = 0


@dataclass(frozen=True)
class ReadSet:
    """Of two sets that differ only in count, the smaller is a prefix of the larger."""

    count: int
    length: int = 50
    paired: bool = False
    gzipped: bool = False
    seed: int = 1
    library: Library | None = None

    @property
    def family(self) -> str:
        library = f"{self.library.name}-" if self.library else ""
        return f"{library}{'pairs' if self.paired else 'reads'}-{self.length}bp-seed{self.seed}"


@dataclass(frozen=True)
class Workload:
    name: str
    reads: ReadSet
    options: str  # for both aligners
    bowtie_rate: int  # a guess at reads a second and core, only to size Bowtie's first prefix
    kind: Literal["file", "piped", "samples", "one-pass", "streamed", "build"] = "file"
    copies: int = 1  # times that the reads are piped in, or samples
    own_options: str = ""  # for gpualign alone
    output: str = "out.sam"
    device: str = ""  # in place of the benchmark's
    cores: int = 0  # 0: all
    small_genome: bool = False
    trim: str = ""  # for one pass: cutadapt's options
    order: str = ""  # for one pass: --sort or --markdup
    aligner: Aligner = BOWTIE1
    title: str = ""  # in a plot, in place of the name

    @property
    def peer(self) -> str:
        if self.kind != "one-pass":
            return self.aligner.peer
        return f"cutadapt | {'gpualign' if self.aligner == BOWTIE1 else 'bowtie2'} | samtools"

    def scaled(self, scale: float) -> "Workload":
        count = self.reads.count
        if count > _SHORT_RUN:
            count = max(1, round(count * scale))
        return replace(self, reads=replace(self.reads, count=count))


_EXACT = Workload("exact", ReadSet(50 * MILLION), "-v 0", 50_000)
_DEFAULT = Workload("default", ReadSet(50 * MILLION), "", 15_000)
_CHIP = Workload("chip", ReadSet(50 * MILLION), "-v 2 -m 1 --best --strata", 12_000)

STANDARD = (
    _EXACT,
    _DEFAULT,
    _CHIP,
    Workload("small-rna", ReadSet(20 * MILLION, 22), "-v 1 -a -m 50 --best --strata", 12_000),
    Workload("smrnaseq", ReadSet(10 * MILLION, 22), "-k 50 --best --strata -e 99999", 3_000),
    Workload("off-target", ReadSet(MILLION, 22), "-v 3 -a -m 100", 120),
    Workload("pairs", ReadSet(10 * MILLION, paired=True), "-X 400", 3_000),
    replace(_DEFAULT, name="gzip", reads=ReadSet(20 * MILLION, gzipped=True)),
    replace(_DEFAULT, name="bam", reads=ReadSet(20 * MILLION), output="out.bam"),
)

EXTRA = (
    replace(_DEFAULT, name="one-read", reads=ReadSet(1)),
    replace(_DEFAULT, name="small-index", reads=ReadSet(1000), small_genome=True, device="auto"),
    replace(_DEFAULT, name="four-cores", cores=4),
    replace(_DEFAULT, name="small-gpu", own_options="--gpu-memory 7G"),
    *(
        replace(base, name=f"cpu-{base.name}", reads=ReadSet(count * MILLION), device="cpu")
        for base, count in ((_EXACT, 20), (_DEFAULT, 5), (_CHIP, 5))
    ),
    replace(_DEFAULT, name="tenfold", kind="piped", copies=10),
    replace(_DEFAULT, name="billion", kind="piped", copies=20),
    replace(
        _DEFAULT,
        name="samples",
        kind="samples",
        copies=24,
        reads=ReadSet(5 * MILLION, gzipped=True),
    ),
)

_SMALL_RNA = Library("small-rna", "TGGAATTCTCGGGTGCCAAGGAACTCCAGTCAC", (16, 29))
_ATAC = Library("atac", "CTGTCTCTTATACACATCT", (20, 260), duplicates=0.15)
_NEXTERA_TRIM = f"-a {_ATAC.adapter} -A {_ATAC.adapter} -m 20"

_RAW = (
    Workload(
        "raw-small-rna",
        ReadSet(20 * MILLION, gzipped=True, library=_SMALL_RNA),
        "-v 1 -a -m 50 --best --strata",
        12_000,
        kind="one-pass",
        output="out.bam",
        trim="-a TGGAATTCTCGGGTGCCAAGG -m 18",
        order="--sort",
        title="small RNA, gpualign",
    ),
    Workload(
        "raw-atac",
        ReadSet(10 * MILLION, 75, paired=True, gzipped=True, library=_ATAC),
        "-v 2 -m 1 --best -X 1000",
        3_000,
        kind="one-pass",
        output="out.bam",
        trim=_NEXTERA_TRIM,
        order="--markdup",
        title="ATAC-seq, gpualign",
    ),
)

# A tenth of the 150-base reads have an indel, and 3% reach the adapter.
_GENOMIC = Library(
    "genomic", "AGATCGGAAGAGCACACGTCTGAACTCCAGTCAC", (100, 500), error_rate=0.006, indel_rate=0.0007
)
_GAPPED_ATAC = replace(_ATAC, name="gapped-atac", error_rate=0.006, indel_rate=0.0007)

_SINGLE = Workload(
    "bt2-single", ReadSet(10 * MILLION, 150, library=_GENOMIC), "", 1_300, aligner=BOWTIE2
)
_PAIRS = replace(
    _SINGLE, name="bt2-pairs", reads=replace(_SINGLE.reads, paired=True), bowtie_rate=600
)
_SENSITIVE = replace(
    _PAIRS,
    name="bt2-atac",
    reads=ReadSet(5 * MILLION, 75, paired=True, gzipped=True, library=_GAPPED_ATAC),
    options="--very-sensitive -X 2000",
    bowtie_rate=400,
)


def _like(base: Workload, name: str, count: int) -> Workload:
    return replace(base, name=name, reads=replace(base.reads, count=count))


OF_BOWTIE2 = (
    _SINGLE,
    _PAIRS,
    _SENSITIVE,
    replace(_like(_PAIRS, "bt2-local", 2 * MILLION), options="--local", bowtie_rate=400),
    replace(_like(_SINGLE, "bt2-build", 0), kind="build"),
    replace(_like(_SINGLE, "bt2-cpu-single", 400_000), device="cpu"),
    replace(_like(_PAIRS, "bt2-cpu-pairs", 200_000), device="cpu"),
    replace(_like(_SINGLE, "bt2-short", _SHORT_RUN), device="auto"),
    replace(_like(_SINGLE, "bt2-small-index", _SHORT_RUN), device="auto", small_genome=True),
    replace(
        _SENSITIVE,
        name="bt2-raw-atac",
        kind="one-pass",
        output="out.bam",
        trim=_NEXTERA_TRIM,
        order="--markdup",
        title="ATAC-seq, gpualign2",
    ),
)

_STREAM = replace(_like(_PAIRS, "bt2-stream", 200 * MILLION), kind="streamed")

BY_NAME = {workload.name: workload for workload in (*STANDARD, *EXTRA, *_RAW, *OF_BOWTIE2, _STREAM)}

ONE_PASS = (*_RAW, BY_NAME["gzip"], BY_NAME["bam"], BY_NAME["off-target"])
WHOLE_JOB = (*_RAW, BY_NAME["bt2-raw-atac"])

GROUPS = {
    "standard": STANDARD,
    "extra": EXTRA,
    "one-pass": ONE_PASS,
    "bowtie2": OF_BOWTIE2,
    "whole-job": WHOLE_JOB,
}

# Compressing 24 different samples would take longer than all the rest of the benchmark.
DISTINCT_SAMPLES = 4


def read_sets(workload: Workload) -> list[ReadSet]:
    """Those that must be in files."""
    if workload.kind in ("streamed", "build"):
        return []
    if workload.kind == "samples":
        return [replace(workload.reads, seed=2 + i) for i in range(DISTINCT_SAMPLES)]
    return [workload.reads]
