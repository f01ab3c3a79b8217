"""What scripts/cluster asks of a scheduler, with stand-ins for it."""

import json
import os
import shlex
from pathlib import Path

import pytest
from cluster_project import SCRIPTS, ClusterProject

from devtools.programs import find_program, run_checked, words

SLIPS = {
    "--strata needs --best": "--strata",
    "nope.gtf": "--counts t.tsv --features '-a nope.gtf'",
}


class RequestTest(ClusterProject):
    def setUp(self):
        super().setUp()
        self.arguments = self.write_sheet(2, reads=20)
        self.use_environment({k: v for k, v in os.environ.items() if not k.startswith("SBATCH")})

    def assert_builds_only_what_the_aligner_cannot_use(self, builds):
        """`builds` says whether an index would be built for the aligner that it is given."""
        self.build_index()
        self.assertEqual([builds("gpualign"), builds("gpualign2")], [False, True])
        for part in "34":  # as after --noref
            Path(f"{self.index}.{part}.ebwt").unlink()
        self.assertFalse(builds("gpualign"))
        for part in ("1", "2", "rev.1"):  # as after a build that was stopped
            self.build_index()
            Path(f"{self.index}.{part}.ebwt").write_text("")
            self.assertTrue(builds("gpualign"), part)

        builder = [find_program("gpualign2-build"), "--device", "cpu", "--large-index", "-t", 4]
        run_checked([*builder, self.reference, self.root / "bin" / "elsewhere"])
        self.index = "elsewhere"
        self.environment["BOWTIE2_INDEXES"] = str(self.root / "bin")
        self.assertEqual([builds("gpualign"), builds("gpualign2")], [True, False])
        self.environment["BOWTIE_INDEXES"] = str(self.root / "bin")
        self.assertFalse(builds("gpualign"))
        for part in "34":  # gpualign2 needs them for single reads too
            (self.root / "bin" / f"elsewhere.{part}.bt2l").unlink()
        self.assertEqual([builds("gpualign"), builds("gpualign2")], [False, True])

    def make_reference_large(self, first_bytes, size):
        self.reference.write_bytes(first_bytes)
        os.truncate(self.reference, size)


class SlurmRequests(RequestTest):
    def requests(self, *options, status=0, more=(), **variables):
        """The words given to sbatch, for each job in turn."""
        self.stand_in("sbatch", 'echo "$@" >> calls; wc -l < calls')
        self.stand_in("squeue", "")
        (self.root / "calls").write_text("")
        command = words(SCRIPTS / "slurm-submit", "--samples", "sheet.csv", "--out-dir", "out")
        command += words("--index", self.index, "--reference", self.reference)
        command += [f"--sbatch={option}" for option in options] + list(more)
        self.run_command(command, status, env=self.environment | variables)
        return [line.split() for line in (self.root / "calls").read_text().splitlines()]

    def test_an_option_removes_just_the_default_that_it_replaces(self):
        replaced = {
            "--mem=16G": ["--mem-per-cpu=2G", "--mem-per-gpu 9G", "--mem-per-c=1G", "--mem=1G"],
            "--cpus-per-task=16": ["--cpus-per-gpu=4", "-c4"],
            "--gres=gpu:1": ["--gpus=1", "-G 1", "--gpus-per-node=a100:1", "--gres=gpu:a100:1"],
            "--ntasks=1": ["--ntasks-per-gpu=1"],
            "--time=60": ["--time-min=90", "-t 5"],
            "--requeue": ["--no-requeue"],
            None: ["--mem-bind=local", "--gpu-bind=closest", "--gres-flags=enforce-binding"],
        }
        defaults = set(replaced) - {None}
        for default, options in replaced.items():
            for option in options:
                asked = [defaults & set(request) for request in self.requests(*option.split())]
                self.assertEqual(asked, [defaults - {default}] * 2, option)
        self.assertNotIn("--mem=16G", self.requests(SBATCH_MEM_PER_CPU="2G")[1])

    def test_another_generic_resource_does_not_cost_the_gpu(self):
        asked = [word for word in self.requests("--gres", "tmp:9")[1] if word.startswith("--gres")]
        self.assertEqual(asked[-1], "--gres=gpu:1,tmp:9")

    def test_an_array_of_the_users_own_is_refused(self):
        self.assertEqual(self.requests("--array=1-3", status=1), [])

    def test_a_human_index_gets_enough_for_the_cpu(self):
        for first_bytes, size in ((b">", 3_200_000_000), (b"\x1f\x8b", 800_000_000)):
            self.make_reference_large(first_bytes, size)
            index, array = self.requests()
            self.assertIn("--mem=31G", index)
            self.assertIn("--mem=16G", array)

    def test_the_programs_say_whether_there_is_an_index(self):
        self.assert_builds_only_what_the_aligner_cannot_use(
            lambda aligner: len(self.requests(more=["--aligner", aligner])) == 2
        )

    def test_nothing_is_submitted_with_a_slip_in_the_options(self):
        self.assertEqual(self.requests(more=["--aligner", "bwa"], status=1), [])
        for slip in ("--local", "--trim '-m x'", *SLIPS.values()):
            self.assertEqual(self.requests(more=["--", *shlex.split(slip)], status=1), [])
        self.assertEqual(list(self.out.iterdir()), [])

    def test_a_folder_that_is_yet_to_be_made_is_no_slip(self):
        self.out.rmdir()
        options = ["--counts", "out/t.tsv", "--reports", "a/qc", "--stats", "/on/the/nodes.json"]
        self.assertEqual(len(self.requests(more=["--", *options])), 2)

    def test_a_large_index_is_built_for_those_who_ask_for_one(self):
        self.build_index()
        index, _ = self.requests(more=["--", "--large"])
        self.assertIn("--large-index", index)

    def test_only_a_job_with_the_whole_sheet_writes_the_counts(self):
        self.build_index()
        for counts in (
            ["--counts", "out/a.tsv"],
            ["--cou=out/a.tsv"],
            ["--counts=b", "--coun", "a.tsv"],
        ):
            array, last = self.requests(more=["--group-size=1", "--wait", "--", *counts])
            self.assertEqual(["--part-of-sheet" in job for job in (array, last)], [True, False])
            self.assertNotIn("--wait", array)
            self.assertLess({"--wait", "--dependency=afterok:1"}, set(last))
            self.assertEqual(len((self.root / last[-1]).read_text().splitlines()), 3)
            (array,) = self.requests(more=["--", *counts])
            self.assertNotIn("--part-of-sheet", array)


@pytest.mark.slow
class SnakemakeRequests(RequestTest):
    VERSION = 9
    SUBMIT = ("--executor", "cluster-generic", "--cluster-generic-submit-cmd", "submit")

    def snakemake(self, *options, **settings):
        return self.run_snakemake(self.VERSION, *options, **settings)

    def builds(self, aligner="gpualign"):
        return "build_index" in self.snakemake("--dry-run", aligner=aligner, options="")

    def test_jobs_get_the_settings_and_the_sheet_as_they_were_given(self):
        self.stand_in("submit", ': > sheet.csv; sh "$1" >&2; echo 1')
        self.use_awkward_names()
        self.out = self.root / "01"
        self.snakemake("--jobs", 1, *self.SUBMIT, out_dir="01")
        self.assert_as_single_runs(self.arguments, "-S", "--best")

    def test_changes_that_keep_old_times_are_noticed(self):
        self.out = self.root / "out{x}"
        self.snakemake("--cores", 1)
        os.utime(self.write_reads("s0.fq.gz", 30), (1, 1))
        os.truncate(self.out / "s1.sam", 100)
        self.snakemake("--cores", 1)
        self.assert_as_single_runs(self.arguments, "-S", "--best")
        self.assertFalse(self.builds())
        self.make_reference_large(b">", 3_200_000_000)
        os.utime(self.reference, (1, 1))
        self.assertIn("mem_mb=32565", self.snakemake("--dry-run"))

    @pytest.mark.needs("samtools")
    def test_groups_give_one_table(self):
        self.snakemake("--cores", 1, group_size=1, **self.one_pass_settings())
        self.assert_as_one_pass_of_the_whole_sheet()

    def test_an_index_from_elsewhere_is_never_replaced(self):
        self.build_index()
        self.snakemake("--cores", 1, "build_index", index="own/genome")
        self.assertTrue((self.root / "own" / "genome.1.ebwt").exists())
        os.utime(self.reference)
        self.assertFalse(self.builds())

    def test_the_programs_say_whether_there_is_an_index(self):
        self.assert_builds_only_what_the_aligner_cannot_use(self.builds)

    def test_a_slip_in_the_settings_is_named(self):
        slips = {
            "must be gpualign or gpualign2": {"aligner": "bwa"},
            "--local": {"options": "--local"},
            "No closing quotation": {"options": "--trim 'auto"},
            "set 'reference' to build it": {"reference": None},
        }
        slips |= {message: {"options": options} for message, options in SLIPS.items()}
        for message, settings in slips.items():
            self.assertIn(message, self.snakemake("--dry-run", status=1, **settings))

    def test_a_configuration_and_a_folder_of_release_1_0_0_still_serve(self):
        self.build_index()
        self.out = self.root / "2024"
        (self.out / "jobs").mkdir(parents=True)
        (self.out / "jobs" / "index.built").touch()
        (self.out / "jobs" / "group-1.run-1.json").write_text("earlier")
        built = Path(f"{self.index}.1.ebwt").stat().st_mtime_ns
        config = {"out_dir": 2024, "reference": ["genome.fa"], "threads": 2, "gpus": 0}
        (self.root / "config.json").write_text(json.dumps(config))
        # Quotes within the value kept Snakemake from reading it as anything but text.
        settings = {"out_dir": None, "reference": None, "options": "'-S --device cpu'"}
        self.snakemake("--configfile", "config.json", "--cores", 2, **settings)
        self.assert_as_single_runs(self.arguments, "-S")
        self.assertEqual(Path(f"{self.index}.1.ebwt").stat().st_mtime_ns, built)
        self.assertEqual((self.out / "jobs" / "group-1.run-1.json").read_text(), "earlier")
        stats = json.loads((self.out / "jobs" / "group-1.run-2.json").read_text())
        self.assertEqual(stats["counts"]["reads"], 40)
        os.utime(self.reference)
        self.assertTrue(self.builds())


class Snakemake7Requests(SnakemakeRequests):
    VERSION = 7
    SUBMIT = ("--cluster", "submit")
