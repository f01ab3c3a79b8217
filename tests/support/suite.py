"""Runs a folder's Python tests for one back end, in parallel and without a build tree."""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

from devtools.programs import has_gpu, usable_cores

ALL_SKIPPED = 77


def test_names(suite):
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from test_names(item)
        else:
            yield item.id()


def run_one(name):
    result = unittest.TestResult()
    start = time.monotonic()
    unittest.TestLoader().loadTestsFromName(name).run(result)
    heading = f"{name} ({time.monotonic() - start:.1f} s)"
    if faults := result.errors + result.failures:
        return "FAILED", heading + "".join(f"\n{test}\n{text[-2500:]}" for test, text in faults[:3])
    if result.skipped:
        return "skipped", f"{name}: {result.skipped[0][1]}"
    return "ok", heading


def parse_arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("-j", "--jobs", type=int, default=usable_cores())
    parser.add_argument(
        "-k", default="", metavar="TEXT", help="only tests with this in their names"
    )
    parser.add_argument("--extra", default="", help="for gpualign: --extra='--gpu-memory 4G'")
    parser.add_argument("--timeout", type=float, default=300, help="seconds allowed to each run")
    parser.add_argument("modules", nargs="*", help="such as test_edges (default: all)")
    return parser.parse_args()


def run_suite(folder, description, prepare=None, longest=""):
    """Gives the exit status. `prepare` gets a scratch folder before any test is loaded."""
    settings = parse_arguments(description)
    may_skip = os.environ.get("GPUALIGN_REQUIRE_GPU") != "1"
    if settings.device == "gpu" and may_skip and not has_gpu():
        print("skipped all: gpualign finds no GPU")
        return ALL_SKIPPED

    verdicts = Counter()
    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="gpualign-tests-") as work:
        os.environ["GPUALIGN_TEST_DEVICE"] = settings.device
        os.environ["GPUALIGN_TEST_ARGUMENTS"] = settings.extra
        os.environ["GPUALIGN_TEST_TIMEOUT"] = str(settings.timeout)
        os.environ["GPUALIGN_TEST_WORK"] = work
        if prepare:
            prepare(Path(work))
        names = [
            name
            for module in settings.modules or sorted(path.stem for path in folder.glob("test_*.py"))
            for name in test_names(unittest.TestLoader().loadTestsFromName(module))
            if settings.k in name
        ]
        if not names:
            sys.exit("no test has such a name")
        names.sort(key=lambda name: longest not in name)
        with multiprocessing.Pool(min(settings.jobs, len(names))) as pool:
            for verdict, text in pool.imap_unordered(run_one, names):
                verdicts[verdict] += 1
                print(verdict, text, flush=True)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
    print(f"--device {settings.device}: {counts}, in {time.monotonic() - start:.0f} s")
    return 1 if verdicts["FAILED"] else 0 if verdicts["ok"] else ALL_SKIPPED
