"""The differential tester notices a wrong aligner, whatever it gets wrong."""

from scratch import ScratchTest

from devtools.programs import ROOT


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
