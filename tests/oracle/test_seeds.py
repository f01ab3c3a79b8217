"""A fixed set of the differential tester's cases."""

import shutil

from settings import TIMEOUT, WORK
from side_by_side import SideBySideTest, for_each, gpualign_command

from devtools.difftest.case import CASES_PER_GENOME, make_case
from devtools.difftest.runner import Runner
from devtools.programs import INDEX_BUILDERS

# Ten genomes give each kind of index twice.
SEEDS = [genome * CASES_PER_GENOME + i for genome in range(10) for i in range(6)]


class SeedsTest(SideBySideTest):
    @for_each(SEEDS)
    def test_seed(self, seed):
        case = make_case(seed)
        builder = INDEX_BUILDERS[case.genome.index_kind]
        if shutil.which(builder) is None:
            self.skipTest(f"{builder} is not installed")
        difference = Runner(tuple(gpualign_command()), WORK, TIMEOUT).difference(case)
        self.assertIsNone(difference, f"to shrink it: scripts/difftest --seeds {seed}")
