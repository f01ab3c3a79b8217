"""The differential tester notices a wrong aligner, whatever it gets wrong."""

import os
from pathlib import Path

from scratch import ScratchTest

from devtools.programs import ROOT, ToolError, find_program, oracle_version


class DifftestTest(ScratchTest):
    def difftest(self, *arguments, status=1, **variables):
        command = [ROOT / "scripts" / "difftest", "--seeds", 0, "--keep", "kept", "-j", 1]
        return self.run_command(*command, *arguments, status=status, **variables)

    def test_the_real_aligner_passes(self):
        self.assertIn("1 identical", self.difftest(status=0))
        self.assertFalse((self.folder / "kept").exists())

    def test_another_choice_among_ties_is_shrunk_to_one_read(self):
        self.difftest("--plain", GPUALIGN_BIN=self.wrong_aligner("--seed 99"))
        kept = self.folder / "kept" / "seed-0"
        self.assertEqual((kept / "reads0.txt").read_text().count("\n"), 4)
        self.assertIn("# reads processed: 1\n", self.run_command(kept / "run.sh", status=1))

    def assert_noticed(self, afterwards, message, *arguments):
        wrong = self.wrong_aligner(afterwards=afterwards)
        self.assertIn(message, self.difftest("--no-shrink", *arguments, GPUALIGN_BIN=wrong))

    def test_a_stray_file_is_noticed(self):
        self.assert_noticed("touch stray", "'stray'")

    def test_a_wrong_summary_is_noticed(self):
        self.assert_noticed("echo No alignments >&2", "summary, line")

    def test_a_failure_is_noticed(self):
        self.assert_noticed("exit 9", "exit status 9")

    def test_a_hang_is_noticed(self):
        self.assert_noticed("exec sleep 600", "gpualign failed: timed out", "--timeout", 3)

    def test_gpualign_is_refused_as_its_own_oracle(self):
        programs = Path(find_program("gpualign")).parent
        link = self.folder / "links" / "bowtie-align-s"
        link.parent.mkdir()
        link.symlink_to(programs / "gpualign")
        for script, options, folder, name in (
            ("difftest", ["--index-kinds", "ebwt"], link.parent, "gpualign"),
            ("difftest", ["--index-kinds", "bt2"], programs / "compat2", "gpualign2-build"),
            ("difftest2", [], programs / "compat2", "gpualign2"),
        ):
            command = [ROOT / "scripts" / script, "-n", 1, *options]
            path = f"{folder}{os.pathsep}{os.environ['PATH']}"
            message = self.run_command(*command, status=2, PATH=path, BOWTIE2_BIN=path)
            self.assertIn(f" is {name}, and so no oracle", message)

    def test_nothing_in_compat_passes_for_an_oracle(self):
        links = list(Path(find_program("gpualign")).parent.glob("compat*/*"))
        self.assertEqual(len(links), 12)
        for link in links:
            self.assertRaisesRegex(ToolError, "no oracle", oracle_version, str(link))
