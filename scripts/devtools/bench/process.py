"""Runs a program against the clock."""

import os
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from devtools.programs import ToolError, Word, words


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def say(text: str) -> None:
    print(text, flush=True)


def run_timed(
    command: Sequence[Word],
    timeout: float,
    feeder: Sequence[Word] = (),
    stdout: Path = Path(os.devnull),
) -> Timing:
    """Times the whole process, whose standard input is what `feeder` prints."""
    argv = words(*command)
    with tempfile.TemporaryFile() as log, stdout.open("wb") as sink:
        source = None
        if feeder:
            source = subprocess.Popen(
                words(*feeder), stdout=subprocess.PIPE, stderr=log, pipesize=1 << 20
            )
        start = time.perf_counter()
        child = subprocess.Popen(
            argv, stdin=source.stdout if source else subprocess.DEVNULL, stdout=sink, stderr=log
        )
        if source and source.stdout:
            source.stdout.close()
        watchdog = threading.Timer(timeout, child.kill)
        watchdog.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
        finally:
            watchdog.cancel()
            child.kill()
            if source and child.returncode != 0:
                source.kill()
        # A reader that wants only a prefix ends its feeder by SIGPIPE, which is no failure.
        feeder_failed = source is not None and source.wait(timeout) > 0
        if child.returncode != 0 or feeder_failed:
            cause = f"no end after {timeout:g} s" if seconds >= timeout else "failed"
            log.seek(0)
            message = log.read().decode(errors="replace")[-2000:]
            raise ToolError(f"{cause} (status {child.returncode}): {shlex.join(argv)}\n{message}")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def kill_after(command: Sequence[Word], seconds: float) -> bool:
    """Sends SIGKILL after so long. False if the program had ended by then."""
    try:
        subprocess.run(words(*command), capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return True
    return False
