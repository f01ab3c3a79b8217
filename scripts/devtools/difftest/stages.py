"""What a case asks of gpualign beyond alignment."""

import itertools
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from devtools.difftest.search import Option

AUTO: tuple[Option, ...] = (("auto",),)


def option_text(options: Iterable[Option]) -> str:
    return shlex.join(itertools.chain(*options))


@dataclass(frozen=True)
class Stages:
    """An empty field leaves its stage out."""

    trim: tuple[Option, ...] = ()  # cutadapt's options, or AUTO
    order: str = ""  # --sort, --markdup or --rmdup
    filter: tuple[Option, ...] = ()  # samtools view's
    counts: bool = False
    features: tuple[Option, ...] = ()  # featureCounts'
    reports: bool = False
    output: str = "out.bam"
    files: tuple[tuple[str, str], ...] = ()  # name and text of those that the options read
    regions: tuple[str, ...] = ()  # to look up in the index

    @property
    def marks_duplicates(self) -> bool:
        return self.order in ("--markdup", "--rmdup")

    @property
    def indexed(self) -> bool:
        return bool(self.order) and self.output.endswith(".bam")

    def arguments(self) -> list[str]:
        arguments = [self.order] if self.order else []
        values = {"--trim": self.trim, "--filter": self.filter, "--features": self.features}
        for flag, options in values.items():
            arguments += [flag, option_text(options)] if options else []
        arguments += ["--counts", "counts.tsv"] * self.counts
        return arguments + ["--reports", "reports"] * self.reports
