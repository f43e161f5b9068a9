"""jobs/merge.sbatch, which runs without SLURM."""

import os
import signal
import subprocess

from support.harness import PROGRAM, ROOT, run_discosweep
from support.sweeps import read_table, write_sweep


def test_merge_script_removes_interrupted_shard_after_merging_it(tmp_path):
    def run_merge_script():
        script = ["bash", ROOT / "jobs" / "merge.sbatch", "r.h5"]
        subprocess.run(
            script, cwd=tmp_path, env=os.environ | {"DISCOSWEEP": str(PROGRAM)}, check=True, capture_output=True
        )

    (tmp_path / "r.h5.shards").mkdir()
    sweep = write_sweep(tmp_path / "s.yaml", seed="1..2000", max_epochs=50, patience=50)
    command = [PROGRAM, "run", sweep, "--shard", "1/2", "--out", "r.h5.shards/1-of-2.h5"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as shard:
        while shard.poll() is None and not list(tmp_path.glob("r.h5.shards/*.parts/job-" + "?" * 16)):
            pass
        shard.send_signal(signal.SIGTERM)
    assert shard.returncode == 75
    run_merge_script()
    assert read_table(tmp_path / "r.h5") and not (tmp_path / "r.h5.shards").exists()

    (tmp_path / "r.h5.shards").mkdir()
    run_discosweep(
        "run", write_sweep(sweep), "--shard", "0/1", "--base", "r.h5", "--out", "r.h5.shards/0-of-1.h5", cwd=tmp_path
    )
    run_merge_script()
    assert len(read_table(tmp_path / "r.h5", "plan")) == 9 and read_table(tmp_path / "r.h5", "tests")
