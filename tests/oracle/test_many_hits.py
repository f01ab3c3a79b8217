"""Reads with a million hits each, whose output is larger than the memory allowed."""

import os
import subprocess
import threading

import pytest
from settings import TIMEOUT
from side_by_side import SideBySideTest, for_each, gpualign_command, shared_index

from devtools.sequences import Read

HITS = 1_000_000
MEMORY_LIMIT = 6_000_000_000
# A long name makes the output large without making the search long.
READ = Read("a" * 200, "A" * 20, "I" * 20)
CHUNK = 1 << 20


def genome():
    return [("polyA", "C" + "A" * (HITS + len(READ.bases) - 1) + "C")]


@pytest.mark.slow
class ManyHitsTest(SideBySideTest):
    @for_each([("-v 0", 24), ("--best -n 0", 2)])
    def test_piped(self, case):
        mode, copies = case
        arguments = [*mode.split(), "-a", "-S", "--sam-nohead", "-x", shared_index("polyA", genome)]
        # A read's records depend on nothing but the read, so Bowtie need only align one copy.
        records = self.bowtie(*arguments, self.write_reads([READ], "one.fq")).files["stdout"]
        self.assertEqual(records.count(b"\n"), HITS)
        if copies > 2:
            self.assertGreater(copies * len(records), MEMORY_LIMIT)

        command = [*gpualign_command(), *arguments, self.write_reads([READ] * copies)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, pipesize=CHUNK
        ) as child:
            watchdog = threading.Timer(TIMEOUT, child.kill)
            watchdog.start()
            try:
                for copy in range(copies):
                    for start in range(0, len(records), CHUNK):
                        expected = records[start : start + CHUNK]
                        if child.stdout.read(len(expected)) != expected:
                            child.kill()
                            self.fail(f"read {copy} differs after {start}: {child.stderr.read()}")
                self.assertEqual(child.stdout.read(1), b"")
                log = child.stderr.read().decode()
                _, status, usage = os.wait4(child.pid, 0)
            finally:
                watchdog.cancel()
        self.assertEqual(status, 0, log)
        self.assertIn(f"Reported {copies * HITS} alignments\n", log)
        self.assertLess(usage.ru_maxrss * 1024, MEMORY_LIMIT)
