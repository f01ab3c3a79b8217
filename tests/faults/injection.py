"""Running a command with injector.cpp's faults, at each of its calls in turn."""

import errno
import os
import shutil
import time
from pathlib import Path

import pytest
from scratch_project import ScratchProject, files_in
from settings import DEVICE, WORK

from devtools.programs import made_once, run_checked

EARLIER = b"an earlier result\n"

# Starting a GPU takes a third of a second, so there only so many calls of a sweep are tried.
MOST_RUNS = int(os.environ.get("GPUALIGN_FAULT_RUNS", 10**9 if DEVICE == "cpu" else 5))
# The table of options takes most of a run's allocations, before any file is open.
MOST_OPTION_TABLE_RUNS = int(os.environ.get("GPUALIGN_FAULT_RUNS", min(MOST_RUNS, 50)))


def injector():
    """The library that $GPUALIGN_INJECTOR names, or else one that is compiled here."""
    if given := os.environ.get("GPUALIGN_INJECTOR"):
        return os.path.abspath(given)
    if not shutil.which("c++"):
        pytest.skip("there is no c++, and $GPUALIGN_INJECTOR is not set")

    def compile_into(folder):
        options = ["-std=c++17", "-O1", "-shared", "-fPIC", "-o", folder / "injector.so"]
        run_checked(["c++", *options, Path(__file__).with_name("injector.cpp"), "-ldl"])

    return str(made_once(WORK / "injector", compile_into) / "injector.so")


def with_faults(**settings):
    settings = {"errno": errno.ENOSPC, "spare_driver": int(DEVICE == "gpu")} | settings
    variables = {f"FAULT_{name.upper()}": str(value) for name, value in settings.items()}
    return os.environ | variables | {"LD_PRELOAD": injector()}


def spread(calls, most):
    """All of a range, or about `most` at even steps."""
    return calls[:: max(1, len(calls) // most)]


class FaultTest(ScratchProject):
    def setUp(self):
        super().setUp()
        self.build_index()

    def reset_outputs(self, files):
        shutil.rmtree(self.out)
        self.out.mkdir()
        for name, content in files.items():
            (self.out / name).write_bytes(content)

    def count_calls(self, command, status, **settings):
        tally = self.root / "tally"
        self.run_command(command, status, env=with_faults(tally=tally, **settings))
        return int(tally.read_text())

    def each_fault(self, command, prepare, **settings):
        """Yields one run for each call that the command makes, with the fault at that call."""
        prepare()
        calls = self.count_calls(command, 0, **settings)
        table = self.count_calls([*command, "--no-such-option"], 1, **settings)
        self.assertGreater(calls, table)
        for call in (
            *spread(range(calls, table, -1), MOST_RUNS),
            *spread(range(table, 0, -1), MOST_OPTION_TABLE_RUNS),
        ):
            prepare()
            done = self.run_command(command, None, env=with_faults(at=call, **settings))
            done.label = f"call {call} of {calls}, status {done.returncode}: {done.stderr[-500:]}"
            yield done

    def assert_right_or_refused(self, command, status, **settings):
        """A run gives all the right files, or `status` and only whole or earlier ones."""
        self.reset_outputs({})
        summary = self.run_command(command).stderr
        right = files_in(self.out)
        earlier = dict.fromkeys(right, EARLIER)
        refusals = 0
        for done in self.each_fault(command, lambda: self.reset_outputs(earlier), **settings):
            left = files_in(self.out)
            self.assertEqual(sorted(left), sorted(right), done.label)
            allowed = [right] if done.returncode == 0 else [right, earlier]
            for name, content in left.items():
                whole = any(content == files[name] for files in allowed)
                # An index that is being replaced is marked by its empty first file.
                whole |= done.returncode != 0 and name == "genome.1.ebwt" and not content
                self.assertTrue(whole, f"{name} is wrong after {done.label}")
            if done.returncode == 0:
                self.assertCountEqual(done.stderr.splitlines(), summary.splitlines(), done.label)
            else:
                refusals += 1
                self.assertEqual(done.returncode, status, done.label)
                self.assertTrue(status < 0 or b"error: " in done.stderr, done.label)
        self.assertGreater(refusals, 0)


class SampleJobTest(FaultTest):
    def setUp(self):
        super().setUp()
        self.arguments = self.write_sheet(4, reads=300)
        self.job = self.align_command("-p", 6, "-S", "--un", "un.fq", "--samples", "sheet.csv")
        self.job += ["--out-dir", "out"]
        start = time.monotonic()
        self.run_command(self.job)
        self.seconds = time.monotonic() - start
        self.right = files_in(self.out)

    def assert_resumes(self, label=""):
        self.run_command([*self.job, "--resume"])
        self.assertEqual(sorted(files_in(self.out)), sorted(self.right), label)
        self.assertTrue(files_in(self.out) == self.right, label)
