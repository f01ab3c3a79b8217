"""scripts/cluster on a real Slurm."""

import os
from pathlib import Path

import pytest
from scratch_project import ScratchProject
from settings import DEVICE
from slurm import obstacle, running_slurm

from devtools.programs import ROOT, find_program, words

SCRIPTS = ROOT / "scripts" / "cluster"

# Stands before each program on PATH. It notes the call, and fails once if the test asks for it.
WRAPPER = """\
#!/bin/sh
echo "{name} ${{SLURM_JOB_ID:-outside}} gpus=$SLURM_GPUS_ON_NODE" >> '{root}/calls'
mv '{root}/{name}.fails-with' '{root}/failed' 2> /dev/null && exit "$(cat '{root}/failed')"
exec '{program}' "$@"
"""


@pytest.fixture(scope="module")
def slurm():
    if reason := obstacle():
        pytest.skip(reason)
    with running_slurm() as running:
        yield running


@pytest.mark.slow
class ClusterTest(ScratchProject):
    """Five samples in groups of two."""

    @pytest.fixture(autouse=True)
    def use_slurm(self, slurm):
        self.slurm = slurm

    def setUp(self):
        super().setUp()
        self.out = self.root / "out dir"
        self.arguments = self.write_sheet(5, reads=200)
        wrappers = self.root / "bin"
        wrappers.mkdir()
        for name in ("gpualign", "gpualign-build"):
            script = WRAPPER.format(name=name, root=self.root, program=find_program(name))
            (wrappers / name).write_text(script)
            (wrappers / name).chmod(0o755)
        programs = Path(find_program("gpualign-samples")).parent
        path = os.pathsep.join(words(wrappers, programs, self.slurm.environment["PATH"]))
        self.environment = self.slurm.environment | {"PATH": path, "HOME": str(self.root)}

    def take_calls(self):
        """The programs that ran since the last look. Each must have had a job with a GPU."""
        calls = self.root / "calls"
        lines = [line.split() for line in calls.read_text().splitlines()] if calls.exists() else []
        calls.unlink(missing_ok=True)
        for _, job, gpus in lines:
            self.assertRegex(job, r"^\d+$")
            self.assertEqual(gpus, "gpus=1")
        return [line[0] for line in lines]

    def times(self):
        return {path.name: path.stat().st_mtime_ns for path in self.out.glob("*.sam")}

    def cut_short(self, name):
        """Gives the file's whole content."""
        whole = (self.root / name).read_bytes()
        (self.root / name).write_bytes(whole[:500])
        return whole


class JobArrayTest(ClusterTest):
    def submit(self, *options, status=0):
        command = words(SCRIPTS / "slurm-submit", "--samples", "sheet.csv", "--out-dir", self.out)
        command += words("--index", self.index, "--group-size=2", *options)
        command += ["--", "-S", "--best", "--device", DEVICE]
        return self.run_command(command, status, env=self.environment)

    def test_builds_once_and_resumes_after_a_bad_sample(self):
        whole = self.cut_short("s1.fq.gz")
        self.submit("--reference", self.reference, "--wait", status=1)
        self.assertEqual(self.take_calls(), ["gpualign-build"] + ["gpualign"] * 3)
        finished = self.times()
        self.assertEqual(sorted(finished), ["s0.sam", "s2.sam", "s3.sam", "s4.sam"])
        self.assertIn("s1.fq.gz", next(self.out.glob("jobs/*/group-1.out")).read_text())

        (self.root / "s1.fq.gz").write_bytes(whole)
        self.submit("--reference", self.reference, "--wait")
        self.assertEqual(self.take_calls(), ["gpualign"] * 3)
        self.assertLess(finished.items(), self.times().items())
        self.assert_as_single_runs(self.arguments, "-S", "--best")

    def test_requeues_after_a_gpu_fault(self):
        self.build_index()
        (self.root / "gpualign.fails-with").write_text("5")
        self.submit()
        self.slurm.wait_for_empty_queue()
        self.assertEqual(self.take_calls(), ["gpualign"] * 4)
        self.assert_as_single_runs(self.arguments, "-S", "--best")

    def test_aligns_nothing_if_the_index_fails(self):
        self.reference.write_text("not FASTA\n")
        self.submit("--reference", self.reference)
        self.slurm.wait_for_empty_queue()
        self.assertEqual(self.take_calls(), ["gpualign-build"])

    def test_submits_nothing_for_a_bad_sheet(self):
        (self.root / "s4.fq.gz").unlink()
        done = self.submit("--reference", self.reference, status=1)
        self.assertIn(b"line 6: cannot read 's4.fq.gz'", done.stderr)
        self.slurm.wait_for_empty_queue()
        self.assertEqual(self.take_calls(), [])


@pytest.mark.needs("snakemake")
class SnakemakeTest(ClusterTest):
    def snakemake(self, status=0):
        sbatch = "sbatch --parsable -c {threads} --mem {resources.mem_mb} -t {resources.runtime}"
        command = words("snakemake", "-s", SCRIPTS / "Snakefile", "--jobs", 3, "--keep-going")
        command += ["--cluster", sbatch + " --gres gpu:{resources.gpu}", "--config"]
        command += ["samples=sheet.csv", f"out_dir={self.out}", f"index={self.index}"]
        command += [f"reference={self.reference}", "group_size=2"]
        command += [f"options=-S --best --device {DEVICE}"]
        # With CI set, Snakemake looks at its jobs every second and not every ten.
        self.run_command(command, status, env=self.environment | {"CI": "true"})
        self.slurm.wait_for_empty_queue()

    def test_builds_once_and_redoes_only_what_is_missing(self):
        whole = self.cut_short("s1.fq.gz")
        self.snakemake(status=1)
        self.assertEqual(self.take_calls(), ["gpualign-build"] + ["gpualign"] * 3)
        self.assertEqual(sorted(self.times()), ["s0.sam", "s2.sam", "s3.sam", "s4.sam"])

        (self.root / "s1.fq.gz").write_bytes(whole)
        (self.out / "s4.sam").unlink()
        finished = self.times()
        self.snakemake()
        self.assertEqual(self.take_calls(), ["gpualign"] * 3)
        self.assertLess(finished.items(), self.times().items())
        self.assert_as_single_runs(self.arguments, "-S", "--best")

        finished = self.times()
        self.snakemake()
        self.assertEqual(self.times(), finished)
