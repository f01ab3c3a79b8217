"""Runs a case in one pass and through the pipe."""

import itertools
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from devtools.difftest.case import Case
from devtools.difftest.layout import lay_out
from devtools.difftest.one_pass.pipe import pipe_script, whole_inputs
from devtools.difftest.one_pass.results import collect, count_by_reference, summary_by_reference
from devtools.difftest.runner import OracleError, Runner
from devtools.outcome import first_difference, run_aligner
from devtools.programs import ToolError, find_program, run_checked

TOOLS = ("cutadapt", "samtools", "featureCounts")

# featureCounts refuses -p for a file without records. Such a case counts by reference instead.
_NO_PAIRS = "No paired-end reads were detected"


@dataclass(frozen=True)
class OnePassRunner(Runner):
    def difference(self, case: Case) -> str | None:
        stages = case.stages
        files = {**lay_out(case.layout, case.records).files, **whole_inputs(case)}
        files |= {name: text.encode() for name, text in stages.files}
        files["pipe.sh"] = self._pipe(case).encode()
        folder = self._set_up(case, files)
        (folder / "spill").mkdir()

        pipe = run_aligner(["sh", "../pipe.sh"], folder / "pipe", self.timeout)
        if failure := pipe.failure():
            if _NO_PAIRS in failure and not _has_records(folder / "pipe" / stages.output):
                return self.difference(replace(case, stages=replace(stages, features=())))
            raise OracleError(f"the pipe failed: {failure}")
        expected = collect(folder / "pipe", stages)

        ours = run_aligner(self._one_pass(case), folder / "gpualign", self.timeout)
        if left := sorted(path.name for path in (folder / "spill").iterdir()):
            return f"gpualign left {left} in its temporary folder; {ours.failure() or 'no error'}"
        try:
            found = {} if ours.failure() else collect(folder / "gpualign", stages)
        except (ToolError, ValueError) as error:
            return f"gpualign's output cannot be read: {error}"
        if stages.counts and not stages.features:
            sam = expected[stages.output]
            expected["counts.tsv"] = count_by_reference(sam)
            if stages.reports:
                expected["count report"] = summary_by_reference(sam)
            if "counts.tsv.summary" in found:  # MAGeCK needs none
                expected["counts.tsv.summary"] = summary_by_reference(sam)
        return first_difference(replace(pipe, files=expected), replace(ours, files=found), "pipe")

    def keep(self, case: Case, destination: Path) -> None:
        shutil.rmtree(destination, ignore_errors=True)
        shutil.copytree(self.folder_of(case), destination)
        records = f"samtools view {case.stages.output} >records.txt"
        lines = ["#!/bin/sh", 'cd "$(dirname "$0")" || exit']
        for name, run in (
            ("pipe", "sh ../pipe.sh"),
            ("gpualign", shlex.join(self._one_pass(case))),
        ):
            lines.append(f"(cd {name} && rm -rf ./* && {run} && {records})")
        lines.append("diff pipe/records.txt gpualign/records.txt")
        script = destination / "run.sh"
        script.write_text("\n".join(lines) + "\n")
        script.chmod(0o755)

    def _plain_aligner(self) -> list[str]:
        """It runs on the CPU, so that a GPU is started once for each case."""
        return [self.gpualign[0], "--device", "cpu", "-p", "1"]

    def _file_arguments(self, reads: list[str], output: str) -> list[str]:
        return ["-S", "-x", "../index/genome", *reads, output]

    def _pipe(self, case: Case) -> str:
        def aligner(reads: list[str], output: str) -> list[str]:
            options = itertools.chain(*case.options)
            return [*self._plain_aligner(), *options, *self._file_arguments(reads, output)]

        return pipe_script(case, case.stages, aligner)

    def _one_pass(self, case: Case) -> list[str]:
        program, *arguments = self.gpualign
        command = [program, *itertools.chain(*case.tuning), *arguments]
        command += [*itertools.chain(*case.options), *case.stages.arguments()]
        command += ["--temp-dir", "../spill"] * bool(case.stages.order)
        reads = lay_out(case.layout, case.records).arguments
        return [*command, *self._file_arguments(reads, case.stages.output)]


def _has_records(path: Path) -> bool:
    return int(run_checked([find_program("samtools"), "view", "-c", path])) > 0
