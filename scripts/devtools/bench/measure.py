"""Runs a workload and checks its output."""

import json
import os
import random
import shutil
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from devtools.bench.aligners import BOWTIE1
from devtools.bench.baseline import Baselines, index_needs, scaled_seconds, time_prefix
from devtools.bench.identity import agrees_on_prefix, sam_digest, sorted_bam_digest
from devtools.bench.index_build import compare_with_peer, run_build
from devtools.bench.inputs import Dataset
from devtools.bench.pipe import PipeRun, Pipes
from devtools.bench.process import kill_after, run_timed, say
from devtools.bench.result import Result, Run
from devtools.bench.workloads import Workload, read_sets
from devtools.programs import Word, find_program, usable_cores

_KILLS = 5
_SHORTER_STREAM = 10  # times


def measure_write_rate(folder: Path, size: int) -> float:
    """Bytes a second, from one thread to a new file, as an aligner's writer does."""
    chunk = os.urandom(4 << 20)
    path = folder / "write-rate"
    start = time.perf_counter()
    with path.open("wb", buffering=0) as file:
        written = sum(file.write(chunk) for _ in range(1 + size // len(chunk)))
    rate = written / (time.perf_counter() - start)
    path.unlink()
    return rate


@dataclass
class Bench:
    scratch: Path  # emptied before each run
    device: str
    extra_arguments: Sequence[str]
    repeats: int
    patience: float | None  # None: the aligner's own
    timeout: float
    write_rate: float
    baselines: Baselines | None
    pipes: Pipes | None
    other_build: Path | None  # the folder of its programs
    _startup_seconds: dict[tuple[Path, str, str], float] = field(default_factory=dict)
    _faults: list[str | None] = field(default_factory=list)  # of the workload under way

    def measure(self, workload: Workload, data: Dataset, result: Result) -> None:
        """Fills in `result` step by step, so that a failure keeps what was measured before it."""
        steps = {
            "file": self._to_file,
            "piped": self._piped,
            "samples": self._samples,
            "one-pass": self._one_pass,
            "streamed": self._streamed,
            "build": self._build,
        }
        self._faults.clear()
        try:
            steps[workload.kind](workload, data, result)
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)
        if result.output_bytes:
            result.startup_seconds = self._startup(workload, data)
            result.floor_seconds = result.startup_seconds + result.output_bytes / self.write_rate
        result.error = next(filter(None, self._faults), None)

    def _to_file(self, workload: Workload, data: Dataset, result: Result) -> None:
        output = self.scratch / workload.output
        arguments = workload.aligner.file_arguments(data.paths(workload.reads), output)
        self._repeat_in_turn(
            workload, result, lambda build: self._run(workload, data, arguments, build=build)
        )
        result.output_bytes = output.stat().st_size
        self._compare_with_bowtie(workload, data, result, output)
        if workload.own_options:
            digest = sam_digest(output)
            plain = self._run(replace(workload, own_options=""), data, arguments)
            result.checks[f"no {workload.own_options}"] = sam_digest(output) == digest
            result.note = f"without {workload.own_options}: {plain.timing.seconds:.2f} s"

    def _one_pass(self, workload: Workload, data: Dataset, result: Result) -> None:
        self._repeat_in_turn(
            workload, result, lambda build: self._run_one_pass(workload, data, build)
        )
        output = self.scratch / workload.output
        result.output_bytes = output.stat().st_size
        if self.pipes is None:
            return
        if workload.aligner == BOWTIE1:
            pipe = self.pipes.of(workload, data, self._command(workload, data, []))
            result.pipe_seconds = pipe.seconds
            result.note = f"{result.cpu_seconds:.1f} CPU-seconds against the pipe's "
            result.note += f"{pipe.cpu_seconds:.1f}; "
        else:
            pipe = self._pipe_on_prefix(self.pipes, workload, data, result)
        result.checks["the pipe"] = sorted_bam_digest(output) == pipe.digest
        share = output.stat().st_size / pipe.output_bytes
        result.note += f"the BAM file has {share:.1%} of the size of the pipe's"

    def _run_one_pass(self, workload: Workload, data: Dataset, build: Path | None = None) -> Run:
        output = self.scratch / workload.output
        files = workload.aligner.file_arguments(data.paths(workload.reads), output)
        arguments = ["--trim", workload.trim, workload.order, *files]
        return self._run(workload, data, arguments, build=build)

    def _pipe_on_prefix(
        self, pipes: Pipes, workload: Workload, data: Dataset, result: Result
    ) -> PipeRun:
        """Scales the peer's pipe from a prefix, and leaves our output for that prefix."""
        # Ties in sorting and marking go by the order of the reads.
        peer: list[Word] = [*workload.aligner.peer_command(data.index, usable_cores()), "--reorder"]
        peer += [*workload.options.split(), *workload.aligner.index_arguments(data.index)]
        runs: dict[int, PipeRun] = {}

        def cut_to(count: int) -> Workload:
            data.prefix(workload.reads, count)
            return replace(workload, reads=replace(workload.reads, count=count, gzipped=False))

        def seconds_on(count: int) -> float:
            runs[count] = pipes.of(cut_to(count), data, peer)
            return runs[count].seconds

        load = seconds_on(1)
        count, seconds = time_prefix(workload, workload.reads.count, load, seconds_on)
        kept = self._run_one_pass(cut_to(count), data).counts["reads"]
        result.pipe_seconds = scaled_seconds(load, seconds, kept, result.reads)
        result.pipe_prefix_reads = kept
        return runs[count]

    def _streamed(self, workload: Workload, data: Dataset, result: Result) -> None:
        pipes = [data.folder / f"stream_{mate}.fq" for mate in (1, 2)]
        arguments = workload.aligner.file_arguments(pipes, os.devnull)

        def run(count: int, timeout: float) -> Run:
            try:
                for path in pipes:
                    path.unlink(missing_ok=True)
                    os.mkfifo(path)
                feeder = data.simulation(replace(workload.reads, count=count), pipes)
                return self._run(workload, data, arguments, feeder, timeout)
            finally:
                for path in pipes:
                    path.unlink(missing_ok=True)

        count = workload.reads.count
        fewer = run(max(1, count // _SHORTER_STREAM), self.timeout)
        whole = run(count, self.timeout * _SHORTER_STREAM)
        _summarise(result, [whole])
        self._faults.append(whole.growth_fault(fewer))
        result.checks["the number of pairs sent"] = result.reads == count
        result.note = (
            f"a tenth as many: {fewer.timing.seconds:.2f} s, "
            f"{fewer.timing.peak_bytes / 1e9:.2f} GB on the host, "
            f"{fewer.of_devices('peak_memory_bytes') / 1e9:.1f} GB on the GPU, "
            f"longest launch {fewer.of_devices('longest_launch_ms'):.0f} ms"
        )

    def _build(self, workload: Workload, data: Dataset, result: Result) -> None:
        def run() -> Run:
            self._empty_scratch()
            build = run_build(data.fasta, self.scratch, self.device, self.timeout)
            self._faults.append(build.launch_fault())
            return build

        self._repeat(workload, result, run)
        if self.baselines is not None:
            compare_with_peer(data.fasta, self.scratch, self.timeout, result)

    def _piped(self, workload: Workload, data: Dataset, result: Result) -> None:
        def run(copies: int) -> Run:
            feeder = ["cat", *map(str, data.paths(workload.reads) * copies)]
            timeout = self.timeout * max(1, len(feeder) / 5)
            return self._run(workload, data, ["-", os.devnull], feeder, timeout)

        once = run(1)
        many = run(workload.copies)
        _summarise(result, [many])
        expected = {name: count * workload.copies for name, count in once.counts.items()}
        result.checks[f"{workload.copies} x the counts of one copy"] = many.counts == expected
        memory = once.timing.peak_bytes / 1e9
        result.note = f"one copy: {once.timing.seconds:.2f} s, {memory:.2f} GB on the host"

    def _samples(self, workload: Workload, data: Dataset, result: Result) -> None:
        inputs = [data.paths(reads)[0] for reads in read_sets(workload)]
        sources = {f"sample{i}": inputs[i % len(inputs)] for i in range(workload.copies)}
        sheet = data.folder / "samples.tsv"
        rows = [("sample", "reads"), *sources.items()]
        sheet.write_text("".join(f"{name}\t{path}\n" for name, path in rows))
        arguments: list[Word] = ["--samples", sheet, "--out-dir", self.scratch]
        self._repeat(workload, result, lambda: self._run(workload, data, arguments))
        outputs = {name: self.scratch / f"{name}.sam" for name in sources}
        result.output_bytes = sum(path.stat().st_size for path in outputs.values())
        files = self._sample_files()
        digests = {(sources[name], files[path.name]) for name, path in outputs.items()}
        first = replace(workload, reads=read_sets(workload)[0])
        self._compare_with_bowtie(first, data, result, outputs["sample0"])

        single_digests = set()
        for path in inputs:
            self._run(workload, data, [path, self.scratch / workload.output])
            single_digests.add((path, sam_digest(self.scratch / workload.output)))
        result.checks["single runs"] = digests == single_digests

        self._empty_scratch()
        resume = self._command(workload, data, [*arguments, "--resume"])
        moments = [random.uniform(0, result.seconds / 3) for _ in range(_KILLS)]
        struck = [f"{moment:.2f}" for moment in moments if kill_after(resume, moment)]
        run_timed(resume, self.timeout)
        result.checks["killed and resumed"] = self._sample_files() == files
        result.note = f"killed after {', '.join(struck)} s" if struck else "no kill came in time"

    def _sample_files(self) -> dict[str, str]:
        """Each log's text and any other file's digest, so that one left behind shows too."""
        return {
            path.name: path.read_text() if path.suffix == ".log" else sam_digest(path)
            for path in self.scratch.iterdir()
            if path.is_file() and path != self._stats
        }

    def _compare_with_bowtie(
        self, workload: Workload, data: Dataset, result: Result, output: Path
    ) -> None:
        if self.baselines is None:
            return
        baseline = self.baselines.of(workload, data, result.reads // workload.copies)
        result.bowtie_seconds = baseline.seconds_for(result.reads, workload.copies)
        result.bowtie_prefix_reads = baseline.prefix_reads
        result.bowtie_prefix_seconds = baseline.prefix_seconds
        result.bowtie_load_seconds = baseline.load_seconds
        result.checks[workload.aligner.peer] = agrees_on_prefix(
            output, Path(baseline.output), Path(baseline.prefix_fastq)
        )

    def _startup(self, workload: Workload, data: Dataset) -> float:
        key = (data.index, index_needs(workload), workload.device)
        if key not in self._startup_seconds:
            unlimited = replace(workload, cores=0, own_options="")
            one_read = data.prefix(read_sets(workload)[0], 1)
            arguments = workload.aligner.file_arguments(one_read, os.devnull)
            runs = [self._run(unlimited, data, arguments) for _ in range(self.repeats)]
            self._startup_seconds[key] = statistics.median(run.timing.seconds for run in runs)
        return self._startup_seconds[key]

    def _repeat(self, workload: Workload, result: Result, run: Callable[[], Run]) -> None:
        patience = self.patience or workload.aligner.patience
        runs: list[Run] = []
        while len(runs) < self.repeats and sum(result.runs) < patience:
            runs.append(run())
            _summarise(result, runs)

    def _repeat_in_turn(
        self, workload: Workload, result: Result, run: Callable[[Path | None], Run]
    ) -> None:
        """The other build, if any, runs before each repeat: a host's drift then slows both."""
        others: list[Run] = []

        def both() -> Run:
            if self.other_build:
                others.append(run(self.other_build))
            return run(None)

        self._repeat(workload, result, both)
        if others:
            result.other_runs = [other.timing.seconds for other in others]
            result.other_stats = _median_run(others).stats
            result.checks["the other build's counts"] = others[0].counts == result.stats["counts"]

    @property
    def _stats(self) -> Path:
        return self.scratch / "stats.json"

    def _empty_scratch(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(parents=True)

    def _command(
        self,
        workload: Workload,
        data: Dataset,
        arguments: Sequence[Word],
        build: Path | None = None,
    ) -> list[Word]:
        program = workload.aligner.program
        command: list[Word] = []
        if workload.cores:
            cores = sorted(os.sched_getaffinity(0))[: workload.cores]
            command += ["taskset", "-c", ",".join(map(str, cores))]
        command += [build / program if build else find_program(program)]
        command += ["--device", workload.device or self.device]
        command += [*workload.options.split(), *workload.own_options.split(), *self.extra_arguments]
        command += ["--stats", self._stats, *workload.aligner.index_arguments(data.index)]
        return [*command, *arguments]

    def _run(
        self,
        workload: Workload,
        data: Dataset,
        arguments: Sequence[Word],
        feeder: Sequence[Word] = (),
        timeout: float | None = None,
        build: Path | None = None,
    ) -> Run:
        self._empty_scratch()
        command = self._command(workload, data, arguments, build)
        timing = run_timed(command, timeout or self.timeout, feeder)
        run = Run(timing, json.loads(self._stats.read_text()))
        if build is None:
            self._faults.append(run.launch_fault())
        name = "the other build" if build else workload.aligner.program
        stages = " ".join(f"{key} {time:.2f}" for key, time in run.stats["stage_seconds"].items())
        say(
            f"  {name}, {run.counts['reads']:,} read(s): {timing.seconds:.3f} s"
            f" (kernels {run.of_devices('kernel_seconds'):.2f}; busy: {stages})"
        )
        return run


def _median_run(runs: Sequence[Run]) -> Run:
    return sorted(runs, key=lambda run: run.timing.seconds)[len(runs) // 2]


def _summarise(result: Result, runs: Sequence[Run]) -> None:
    middle = _median_run(runs)
    result.reads = middle.counts["reads"]
    result.runs = [run.timing.seconds for run in runs]
    result.seconds = statistics.median(result.runs)
    result.cpu_seconds = middle.timing.cpu_seconds
    result.kernel_seconds = middle.of_devices("kernel_seconds")
    result.stats = middle.stats
    result.longest_launch_ms = max(run.of_devices("longest_launch_ms") for run in runs)
    result.peak_host_bytes = max(run.timing.peak_bytes for run in runs)
    result.peak_gpu_bytes = int(max(run.of_devices("peak_memory_bytes") for run in runs))
