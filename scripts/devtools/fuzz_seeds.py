"""Writes a libFuzzer target's first inputs. Each target's source says what its first bytes mean."""

import gzip
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from random import Random

from devtools.programs import INDEX_BUILDERS, build_with_bowtie
from devtools.sequences import fasta_text, random_bases

FASTA = b">a one\nNNACGTacgu\nRY-AC\n\n>empty\n>gaps\nNNN\n>\r\nGATTACANN\r\n"
FASTQ = b"@a x\nACGTN\n+\n@+hhh\n@b/1\nac\ngu\n+b\nhh\nhh\n"


def reads_seeds() -> Iterator[bytes]:
    by_format = (FASTQ, FASTA, b"ACGT\nacgu\t7\n", b"ACGT:IIII", FASTA, b"a\tAC\tII\tG\tI\n", FASTQ)
    for read_format, text in enumerate(by_format):
        for has_mates in (0, 16):
            yield bytes([read_format | has_mates, 0, 0, 2]) + text * 2
    yield bytes([0, 4, 0, 0]) + b"@a\nACG\n+\n0 40 7\n"
    yield bytes(4) + b"\xef\xbb\xbf" + FASTQ.replace(b"\n", b"\r\n")
    yield bytes(4) + gzip.compress(FASTQ, mtime=0)


def fasta_seeds() -> Iterator[bytes]:
    for text in (FASTA, b"\xef\xbb\xbf>a\rAC\rGT", b">long\n" + b"ACGT" * 50 + b"N" * 70 + b"A\n"):
        yield b"\x00" + text
        yield b"\x41" + text


def index_seeds() -> Iterator[bytes]:
    bases = random_bases(Random(1), 90)
    genome = [("a", f"NN{bases}N{'A' * 12}"), ("b two", f"ACAGTT{bases[:30]}AACTGTTTTTTN")]
    with tempfile.TemporaryDirectory() as scratch:
        fasta = Path(scratch, "genome.fa")
        fasta.write_text(fasta_text(genome))
        for layout, kind in enumerate(INDEX_BUILDERS):
            build_with_bowtie(fasta, Path(scratch, "x"), kind, "-t", 2, "-o", 2)
            files = b"".join(
                b"<file>" + Path(scratch, f"x.{part}.{kind}").read_bytes()
                for part in ("1", "2", "3", "4", "rev.1", "rev.2")
            )
            for search in (0, 6, 13, 34, 65, 78):
                yield bytes([layout | 8, search]) + files


def inflate_seeds() -> Iterator[bytes]:
    random = Random(1)
    for level, strategy in ((0, zlib.Z_DEFAULT_STRATEGY), (6, zlib.Z_FIXED), (6, zlib.Z_FILTERED)):
        # With the least memory, zlib writes many short blocks, so that chunks find starts.
        deflater = zlib.compressobj(level, wbits=-15, memLevel=1, strategy=strategy)
        text = random_bases(random, 6000 if level else 600).encode()
        yield b"\x03" + deflater.compress(text) + deflater.flush()
    yield b"\x00" + gzip.compress(FASTQ * 200, mtime=0) + gzip.compress(FASTA, mtime=0)


SEEDS = {"reads": reads_seeds, "fasta": fasta_seeds, "index": index_seeds, "inflate": inflate_seeds}


def write_seeds(target: str, corpus: Path) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target]()):
        (corpus / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))
