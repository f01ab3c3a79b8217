"""scripts/cluster on a real Slurm."""

import shutil

import pytest
from cluster_project import SCRIPTS, ClusterProject
from settings import DEVICE
from slurm import obstacle, running_slurm

from devtools.programs import find_program, words

# Stands before each program on PATH. It notes the call, and fails once if the test asks for it.
WRAPPER = """\
case "$*" in *--check*) exec '{program}' "$@" ;; esac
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
class ClusterTest(ClusterProject):
    """Five samples in groups of two."""

    @pytest.fixture(autouse=True)
    def use_slurm(self, slurm):
        self.slurm = slurm

    def setUp(self):
        super().setUp()
        self.out = self.root / "out dir"
        self.arguments = self.write_sheet(5, reads=200)
        self.use_environment(self.slurm.environment)
        for name in ("gpualign", "gpualign-build", "gpualign2", "gpualign2-build"):
            script = WRAPPER.format(name=name, root=self.root, program=find_program(name))
            self.stand_in(name, script)
        # Snakemake's job step drops SLURM_CONF, without which srun would seek another cluster.
        srun, conf = shutil.which("srun"), self.environment["SLURM_CONF"]
        self.stand_in("srun", f"SLURM_CONF='{conf}' exec '{srun}' \"$@\"")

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
    def submit(self, *options, status=0, aligning=("-S", "--best", "--device", DEVICE)):
        command = words(SCRIPTS / "slurm-submit", "--samples", "sheet.csv", "--out-dir", self.out)
        command += words("--index", self.index, "--group-size=2", *options)
        return self.run_command([*command, "--", *aligning], status, env=self.environment)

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

    @pytest.mark.needs("samtools")
    def test_one_pass_gives_one_table_once_every_sample_is_finished(self):
        self.use_awkward_names()
        options = ("--aligner", "gpualign2", "--reference", self.reference, "--wait")
        whole = self.cut_short("s1.fq.gz")
        self.submit(*options, aligning=self.one_pass_options(self.out), status=1)
        self.assertEqual(self.take_calls(), ["gpualign2-build"] + ["gpualign2"] * 3)
        self.assertEqual(list(self.out.glob("*.tsv")), [])
        messages = "".join(path.read_text() for path in self.out.glob("jobs/*/group-*.out"))
        self.assertIn("s1.fq.gz", messages)

        (self.root / "s1.fq.gz").write_bytes(whole)
        (self.root / "gpualign2.fails-with").write_text("5")
        self.submit(*options, aligning=self.one_pass_options(self.out))
        self.assertEqual(self.take_calls(), ["gpualign2"] * 5)
        joined = next(self.out.glob("jobs/*/counts.out")).read_text()
        self.assertIn("0 aligned, 5 finished earlier", joined)
        self.assert_as_one_pass_of_the_whole_sheet()

    def test_aligns_nothing_if_the_index_fails(self):
        self.reference.write_text("not FASTA\n")
        self.submit("--reference", self.reference, "--wait", status=1)
        self.slurm.wait_for_empty_queue()
        self.assertEqual(self.take_calls(), ["gpualign-build"])

    def test_submits_nothing_for_a_bad_sheet(self):
        (self.root / "s4.fq.gz").unlink()
        done = self.submit("--reference", self.reference, status=1)
        self.assertIn(b"line 6: cannot read 's4.fq.gz'", done.stderr)
        self.slurm.wait_for_empty_queue()
        self.assertEqual(self.take_calls(), [])


class SnakemakeTest(ClusterTest):
    """Snakemake 9 with its Slurm executor. This Slurm keeps no accounts, so squeue must report."""

    VERSION = 9
    EXECUTOR = (
        *("--executor", "slurm", "--slurm-no-account", "--slurm-status-command", "squeue"),
        *("--default-resources", "slurm_partition=test"),
        *("--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1),
    )

    def snakemake(self, **settings):
        options = ("--jobs", 3, "--keep-going", *self.EXECUTOR)
        self.run_snakemake(self.VERSION, *options, group_size=2, **settings)
        self.slurm.wait_for_empty_queue()

    @pytest.mark.needs("samtools")
    def test_one_pass_gives_one_table(self):
        self.use_awkward_names()
        self.snakemake(**self.one_pass_settings())
        self.assertEqual(self.take_calls(), ["gpualign2-build"] + ["gpualign2"] * 4)
        joined = (self.out / "jobs" / "counts.run-1.out").read_text()
        self.assertIn("0 aligned, 5 finished earlier", joined)
        self.assert_as_one_pass_of_the_whole_sheet()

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


class Snakemake7Test(SnakemakeTest):
    """With the command line of release 1.0.0's manual."""

    VERSION = 7
    EXECUTOR = (
        "--cluster",
        "sbatch -c {threads} --mem {resources.mem_mb} -t {resources.runtime}"
        " --gres gpu:{resources.gpu}",
    )
