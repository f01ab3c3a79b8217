"""What scripts/cluster asks of a scheduler, with stand-ins for it."""

import os
from pathlib import Path

import pytest
from scratch_project import ScratchProject

from devtools.programs import ROOT, find_program, words

SCRIPTS = ROOT / "scripts" / "cluster"


class RequestTest(ScratchProject):
    def setUp(self):
        super().setUp()
        self.arguments = self.write_sheet(2, reads=20)
        programs = Path(find_program("gpualign")).parent
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("SBATCH")}
        path = os.pathsep.join(words(self.root, programs, os.environ["PATH"]))
        self.environment = inherited | {"PATH": path, "HOME": str(self.root), "CI": "true"}

    def stand_in(self, name, script):
        (self.root / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.root / name).chmod(0o755)

    def make_reference_large(self, first_bytes, size):
        self.reference.write_bytes(first_bytes)
        os.truncate(self.reference, size)


class SlurmRequests(RequestTest):
    def requests(self, *options, status=0, **variables):
        """The words given to sbatch, for the index and then for the array."""
        self.stand_in("sbatch", 'echo "$@" >> calls; echo 1')
        (self.root / "calls").write_text("")
        command = words(SCRIPTS / "slurm-submit", "--samples", "sheet.csv", "--out-dir", "out")
        command += words("--index", self.index, "--reference", self.reference)
        command += [f"--sbatch={option}" for option in options]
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

    def test_an_index_whose_build_was_stopped_is_built_again(self):
        self.build_index()
        self.assertEqual(len(self.requests()), 1)
        Path(f"{self.index}.1.ebwt").write_text("")
        self.assertEqual(len(self.requests()), 2)


@pytest.mark.slow
@pytest.mark.needs("snakemake")
class SnakemakeRequests(RequestTest):
    def snakemake(self, *options):
        command = words("snakemake", "-s", SCRIPTS / "Snakefile", *options, "--config")
        command += ["samples=sheet.csv", f"out_dir={self.out.name}", f"index={self.index}"]
        command += [f"reference={self.reference}", "options=-S --device cpu"]
        return self.run_command(command, env=self.environment).stdout.decode()

    def test_paths_stay_text_in_submitted_jobs(self):
        self.stand_in("submit", 'sh "$1" >&2')
        self.out = self.root / "01"
        self.index = self.root / "{x} y" / "genome"
        self.reference = self.reference.rename(self.root / "{y}.fa")
        self.snakemake("--jobs", 1, "--cluster", "submit")
        self.assert_as_single_runs(self.arguments, "-S")

    def test_changes_that_keep_old_times_are_noticed(self):
        self.out = self.root / "out{x}"
        self.snakemake("--cores", 1)
        os.utime(self.write_reads("s0.fq.gz", 30), (1, 1))
        os.truncate(self.out / "s1.sam", 100)
        self.snakemake("--cores", 1)
        self.assert_as_single_runs(self.arguments, "-S")
        self.assertNotIn("build_index", self.snakemake("--dry-run"))
        self.make_reference_large(b">", 3_200_000_000)
        os.utime(self.reference, (1, 1))
        self.assertIn("mem_mb=32565", self.snakemake("--dry-run"))
