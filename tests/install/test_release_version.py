"""Files that cannot ask CMake for the version state the same one."""

import re

import pytest

from devtools.programs import ROOT

VERSION = re.search(r"project\(gpualign VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("CITATION.cff", r"(?m)^version: (\S+)"),
        ("packaging/conda/gpualign/recipe.yaml", r'version: "(\S+)"'),
        ("packaging/apptainer/gpualign.def", r"gpualign-([\d.]+)-linux"),
        ("docs/install.md", r"gpualign[-_](\d[\d.]+)[-_]"),
    ],
)
def test_version(name, pattern):
    assert set(re.findall(pattern, (ROOT / name).read_text())) == {VERSION}
