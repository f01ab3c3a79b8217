"""What the command line chose. conftest.py sets these before any test is imported."""

from pathlib import Path

DEVICE: str
DEVICE_OPTIONS: list[str]  # --device, and the words of --extra
TIMEOUT: float  # for one run of a program; only ever spent on a test that fails
WORK: Path  # a scratch folder that all tests share
