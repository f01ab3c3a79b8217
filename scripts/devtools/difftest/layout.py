"""The forms in which a case's reads reach the aligners."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from devtools.difftest.reads import Record
from devtools.sequences import Read, fasta_text, fastq_record

_QUALITY_FLAGS = (
    "--phred33-quals",
    "--phred64-quals",
    "--solexa1.3-quals",
    "--solexa-quals",
    "--integer-quals",
)
_TO_PHRED64 = {33 + quality: 64 + min(quality, 62) for quality in range(94)}
_TO_SOLEXA = {33 + quality: 59 + min(quality, 67) for quality in range(94)}
_WITHOUT_SEPARATORS = str.maketrans(",:", "-;")
_ODD_SPELLING = str.maketrans("ACN", "acR")


@dataclass(frozen=True)
class Layout:
    format: str = "-q"  # the option that names it
    quality_flag: str = ""
    window: str = ""  # the value of -F
    parts: int = 1  # entries of the comma list
    gzipped: bool = False
    from_stdin: bool = False
    crlf: bool = False
    odd_spelling: bool = False  # lower case and IUPAC codes


@dataclass(frozen=True)
class Inputs:
    arguments: list[str]  # to be run in a folder beside the files
    files: dict[str, bytes]
    stdin: bytes


def choose_layout(random: Random, paired: bool, trims_3_end: bool) -> Layout:
    """Keeps clear of the combinations that Bowtie misreads."""
    others = ["--12", "--12", "--interleaved", "--interleaved"] if paired else ["--12", "-F"]
    form = random.choice([*["-q"] * 12, "-f", "-f", "-r", "-c", *others])
    quality_flag = ""
    if form in ("-q", "--interleaved") and random.random() < 0.25:
        quality_flag = random.choice(_QUALITY_FLAGS[:-1] if trims_3_end else _QUALITY_FLAGS)
    one_stream = not paired or form in ("--12", "--interleaved")
    from_stdin = one_stream and form != "-c" and random.random() < 0.1
    return Layout(
        form,
        quality_flag,
        window=f"{random.choice([12, 20, 33])},{random.choice([3, 10, 40])}",
        parts=1 if from_stdin else random.choice([1, 1, 1, 1, 2, 3]),
        gzipped=random.random() < 0.15,
        from_stdin=from_stdin,
        crlf=form in ("-q", "-f") and quality_flag != "--integer-quals" and random.random() < 0.05,
        odd_spelling=random.random() < 0.1,
    )


def as_understood(layout: Layout, records: Sequence[Record]) -> list[Record]:
    """The records with the names and qualities that the format leaves them.

    Those seed the search, so a difference then survives a change of format to FASTQ.
    """

    def convert(number: int, read: Read) -> Read:
        if layout.format in ("-r", "-c"):
            read = replace(read, name=str(number))
        if layout.format in ("-r", "-f"):
            read = replace(read, qualities="I" * len(read.bases))
        if layout.format == "-c":
            read = replace(read, qualities=read.qualities.translate(_WITHOUT_SEPARATORS))
        return read

    return [tuple(convert(i, read) for read in record) for i, record in enumerate(records)]


def _encode_qualities(flag: str, qualities: str) -> str:
    if flag == "--integer-quals":
        return " ".join(str(ord(letter) - 33) for letter in qualities)
    if flag in ("--phred64-quals", "--solexa1.3-quals"):
        return qualities.translate(_TO_PHRED64)
    return qualities.translate(_TO_SOLEXA) if flag == "--solexa-quals" else qualities


def _record_text(layout: Layout, record: Record) -> str:
    if layout.odd_spelling:
        record = tuple(replace(read, bases=read.bases.translate(_ODD_SPELLING)) for read in record)
    first = record[0]
    if layout.format == "--12":
        return first.name + "".join(f"\t{read.bases}\t{read.qualities}" for read in record) + "\n"
    if layout.format == "--tab6":
        return "\t".join(f"{read.name}\t{read.bases}\t{read.qualities}" for read in record) + "\n"
    if layout.format == "--qseq":
        passed = int(len(first.bases) % 5 > 0)
        return f"{first.name}\t1\t2\t3\t4\t5\t0\t1\t{first.bases}\t{first.qualities}\t{passed}\n"
    if layout.format in ("-f", "-F"):
        return fasta_text([(first.name, first.bases)])
    if layout.format == "-r":
        return first.bases + "\n"
    if layout.format == "-c":
        return first.bases if len(first.bases) % 3 == 0 else f"{first.bases}:{first.qualities}"
    return "".join(
        fastq_record(
            replace(read, qualities=_encode_qualities(layout.quality_flag, read.qualities))
        )
        for read in record
    )


def _add_stream(
    layout: Layout, stem: str, records: Sequence[Record], files: dict[str, bytes]
) -> str:
    """Gives the argument that names the records, after adding the files that hold them."""
    texts = [_record_text(layout, record) for record in records]
    if layout.format == "-c":
        return ",".join(texts)
    parts = min(layout.parts, len(texts))
    names = [f"{stem}{part}.txt{'.gz' * layout.gzipped}" for part in range(parts)]
    for part, name in enumerate(names):
        text = "".join(texts[len(texts) * part // parts : len(texts) * (part + 1) // parts])
        content = (text.replace("\n", "\r\n") if layout.crlf else text).encode()
        files[name] = gzip.compress(content, 1, mtime=0) if layout.gzipped else content
    return "-" if layout.from_stdin else ",".join(f"../{name}" for name in names)


def lay_out(layout: Layout, records: Sequence[Record]) -> Inputs:
    files: dict[str, bytes] = {}
    arguments = [layout.quality_flag] if layout.quality_flag else []
    if layout.format != "-q":
        arguments.append(layout.format)
    if layout.format == "-F":
        arguments.append(layout.window)
    if len(records[0]) == 2 and layout.format not in ("--12", "--tab6", "--interleaved"):
        for mate in (1, 2):
            mates = [(record[mate - 1],) for record in records]
            arguments += [f"-{mate}", _add_stream(layout, f"mate{mate}_", mates, files)]
    else:
        arguments.append(_add_stream(layout, "reads", records, files))
    if layout.from_stdin:
        files = {"stdin": b"".join(files.values())}
    return Inputs(arguments, files, files.get("stdin", b""))
