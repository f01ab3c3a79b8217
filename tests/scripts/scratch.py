import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from devtools.programs import find_program, words


class ScratchTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="gpualign-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_command(self, *command, status=0, **variables):
        """Gives standard output, or standard error if it is meant to fail and says why there."""
        done = subprocess.run(
            words(*command),
            cwd=self.folder,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
            timeout=600,
        )
        self.assertEqual(done.returncode, status, done.stdout[-3000:] + done.stderr)
        return done.stderr if status and done.stderr else done.stdout

    def wrong_aligner(self, extra_arguments="", afterwards=""):
        """Gives a value for $GPUALIGN_BIN whose gpualign is the real one, made to err."""
        folder = self.folder / "bin"
        folder.mkdir()
        for name in ("gpualign-build", "gpualign-simulate"):
            (folder / name).symlink_to(find_program(name))
        wrapper = folder / "gpualign"
        real = find_program("gpualign")
        wrapper.write_text(f'#!/bin/sh\n"{real}" "$@" {extra_arguments} || exit\n{afterwards}\n')
        wrapper.chmod(0o755)
        return str(folder)
