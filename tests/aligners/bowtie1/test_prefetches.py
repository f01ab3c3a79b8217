"""No result shows whether the compiler kept the prefetches, on which the CPU's speed rests."""

import re

import pytest

from devtools.programs import find_program, run_checked

# Each engine has a loop, and a copy of it that is compiled for the popcnt instruction.
SEARCH_LOOP = re.compile(
    r"bowtie1::InterleavedSearch<.*>::run\(\)$|run_with_popcnt<.*bowtie1::.*CpuBackend::submit\("
)
PREFETCH = re.compile(rb"\t(prefetch|prfm)")


@pytest.mark.needs("nm", "objdump")
def test_every_search_loop_of_the_cpu_back_end_prefetches():
    program = find_program("gpualign")
    symbols = run_checked(["nm", "--demangle", "--print-size", program]).decode()
    if " T main\n" not in symbols:
        pytest.skip("gpualign is stripped")
    functions = re.findall(r"^(\w+) (\w+) [tTW] (.*)", symbols, re.MULTILINE)
    loops = [each for each in functions if SEARCH_LOOP.search(each[2]) and ".cold" not in each[2]]
    assert loops
    for start, size, name in loops:
        span = [f"--start-address=0x{start}", f"--stop-address={int(start, 16) + int(size, 16)}"]
        assert PREFETCH.search(run_checked(["objdump", "--disassemble", *span, program])), name
