"""The options and markers of the Python tests. docs/testing.md explains them."""

import os
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest
import settings

from devtools.programs import ROOT, has_gpu

MARKERS = (
    "slow: runs only with --slow",
    "any_device: tests the back end that --device names",
    "needs(*programs): is skipped unless these are on PATH",
)


def pytest_addoption(parser):
    add = parser.getgroup("gpualign").addoption
    add("--device", choices=["cpu", "gpu"], default="cpu", help="the back end to test")
    add("--extra", default="", help="for gpualign: --extra='--gpu-memory 4G'")
    add("--slow", action="store_true", help="run the slow tests too")
    add("--run-seconds", type=float, default=300, help="allowed to each run of a program")


def pytest_configure(config):
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)
    os.environ["PATH"] += f"{os.pathsep}{ROOT / 'build' / 'test-venv' / 'bin'}"

    settings.DEVICE = config.getoption("device")
    settings.DEVICE_OPTIONS = ["--device", settings.DEVICE, *shlex.split(config.getoption("extra"))]
    settings.TIMEOUT = config.getoption("run_seconds")
    # xdist's workers inherit the variable, and so share the indexes that are built there.
    if not hasattr(config, "workerinput"):
        work = tempfile.TemporaryDirectory(prefix="gpualign-tests-")
        config.add_cleanup(work.cleanup)
        os.environ["GPUALIGN_TEST_WORK"] = work.name
    settings.WORK = Path(os.environ["GPUALIGN_TEST_WORK"])


def pytest_collection_modifyitems(config, items):
    may_lack_gpu = settings.DEVICE == "gpu" and os.environ.get("GPUALIGN_REQUIRE_GPU") != "1"
    lacks_gpu = may_lack_gpu and not has_gpu()
    for item in items:
        needed = [name for marker in item.iter_markers("needs") for name in marker.args]
        if lacks_gpu:
            item.add_marker(pytest.mark.skip("gpualign finds no GPU"))
        elif item.get_closest_marker("slow") and not config.getoption("slow"):
            item.add_marker(pytest.mark.skip("slow: scripts/test --slow runs it"))
        elif missing := [name for name in needed if not shutil.which(name)]:
            item.add_marker(pytest.mark.skip(f"not installed: {', '.join(missing)}"))
