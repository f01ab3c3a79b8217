"""Configuring with an nvcc that is old, or installed late."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import pytest

PROJECT = f"""\
cmake_minimum_required(VERSION 3.22)
project(probe NONE)
set(GPUALIGN_CUDA ON)
# The real one is slow, and fails on a made-up nvcc.
macro(enable_language)
endmacro()
macro(find_package)
endmacro()
set(CMAKE_MODULE_PATH ${{CMAKE_SOURCE_DIR}})
include({Path(__file__).resolve().parents[2]}/cmake/Toolchain.cmake)
message(NOTICE "cuda=${{GPUALIGN_HAS_CUDA}} for ${{CMAKE_CUDA_ARCHITECTURES}}.")
"""
# Like CMake's own, it looks only if nothing is cached, and caches a failure too.
CHECK_LANGUAGE = """\
macro(check_language)
  if(NOT DEFINED CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER $ENV{FOUND} CACHE FILEPATH "")
  endif()
endmacro()
"""


@pytest.mark.needs("cmake")
class Toolchain(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="gpualign-test-")
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name)
        (self.root / "CMakeLists.txt").write_text(PROJECT)
        (self.root / "CheckLanguage.cmake").write_text(CHECK_LANGUAGE)

    def configure(self, version, architectures=""):
        nvcc = self.root / f"nvcc-{version}"
        nvcc.write_text(f"#!/bin/sh\necho 'Cuda compilation tools, release {version}, V0'\n")
        nvcc.chmod(0o755)
        command = ["cmake", "-S", self.root, "-B", self.root / "build"]
        environment = os.environ | {"FOUND": str(nvcc) if version else "NOTFOUND"}
        environment["CUDAARCHS"] = architectures
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return done.stderr

    def test_looks_again_until_there_is_a_usable_nvcc(self):
        self.assertIn("cuda=OFF", self.configure(None))
        self.assertRegex(self.configure("11.5"), "(?s)not nvcc 12 or later.*cuda=OFF")
        self.assertIn("cuda=ON for 75-real;80-real;90.", self.configure("12.6"))

    def test_compiles_for_blackwell_when_nvcc_can(self):
        self.assertIn("90;100-real;120-real.", self.configure("12.8"))

    def test_leaves_the_architectures_to_cmake_if_the_environment_names_them(self):
        self.assertIn("cuda=ON for .", self.configure("12.8", architectures="90-real"))
