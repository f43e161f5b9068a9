"""jobs/merge.sbatch, run without SLURM."""

import os
import subprocess

from support.background_run import BackgroundRun
from support.harness import PROGRAM, ROOT, run_discosweep
from support.sweeps import assert_same_results, read_table


def run_merge_script(results):
    environment = os.environ | {"DISCOSWEEP": str(PROGRAM)}
    subprocess.run(["bash", ROOT / "jobs/merge.sbatch", results], env=environment, check=True, capture_output=True)


def test_shard_with_leftover_files_is_merged(small_sweep, tmp_path):
    shard_directory = tmp_path / "r.h5.shards"
    shard_directory.mkdir()
    for index, leftover_name in enumerate(["job-0123.host.99.tmp", ".nfs0001"]):
        shard = shard_directory / f"{index}-of-2.h5"
        run_discosweep("run", small_sweep.sweep, "--shard", f"{index}/2", "--out", shard)
        (shard_directory / f"{shard.name}.parts").mkdir()
        (shard_directory / f"{shard.name}.parts" / leftover_name).touch()
    run_merge_script(tmp_path / "r.h5")
    assert_same_results(tmp_path / "r.h5", small_sweep.out)
    assert not shard_directory.exists()


def test_running_shard_is_merged_and_kept(long_sweep, tmp_path):
    shard = tmp_path / "r.h5.shards" / "0-of-1.h5"
    shard.parent.mkdir()
    with BackgroundRun(long_sweep.sweep, shard, "--shard", "0/1", "--workers", 1) as run:
        run.suspend_workers()
        run_merge_script(tmp_path / "r.h5")
        assert len(read_table(tmp_path / "r.h5")) >= 2
        assert "a run is in progress" in run_discosweep("status", shard).stdout
