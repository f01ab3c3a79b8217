"""The demo's run step, in a tree laid out as an installed one."""

import shutil

from scratch import ScratchTest

from devtools.outcome import run_aligner
from devtools.programs import ROOT, bowtie_command, find_program


def records(sam):
    return [line for line in sam.splitlines() if not line.startswith(b"@PG")]


class DemoTest(ScratchTest):
    def test_it_gives_bowties_records(self):
        data = shutil.copytree(ROOT / "data", self.folder / "share" / "gpualign" / "data")
        (self.folder / "bin").mkdir()
        for name in ("gpualign", "gpualign-build"):
            (self.folder / "bin" / name).symlink_to(find_program(name))
        self.run_command("sh", data / "run-demo.sh", GPUALIGN_BIN="")

        out = self.folder / "gpualign-demo"
        command = [*bowtie_command(), "-S", "-x", out / "genome", data / "reads.fq.gz"]
        expected = records(run_aligner(command, self.folder / "bowtie", 60).files["stdout"])
        self.assertEqual(len(expected), 4 + 2000)
        self.assertEqual(records((out / "reads.sam").read_bytes()), expected)
