"""Sends SIGKILL to a run's processes at seeded random times.

DISCOSWEEP_KILLS sets the number of kills, and DISCOSWEEP_KILL_SEED their seed.
"""

import os
import random
import shutil
import signal
import time
from collections import Counter

from support.background_run import (
    BackgroundRun,
    is_running,
    list_part_files,
    read_finished_jobs,
    send_signal,
    wait_until,
)
from support.harness import build_mpirun_command, run_discosweep
from support.sweeps import assert_same_results, list_weight_files, read_arrays, write_weight_file_sweep

KILL_COUNT = int(os.environ.get("DISCOSWEEP_KILLS", "12"))
KILL_SEED = int(os.environ.get("DISCOSWEEP_KILL_SEED", "3"))
JOB_COUNT_BY_SEEDS = {"1..2": 6, "1..5": 15}  # two stages, so that the second commit replaces a file
MPI_CYCLE_INTERVAL = 10  # mpirun is slow to start, so the other cycles of SCENARIOS use one rank with two workers
# The process to kill, and the phase of the run in which to kill it.
SCENARIOS = [
    ("coordinator", "training"),
    ("remote rank", "training"),
    ("worker", "training"),
    ("coordinator", "merge"),
    ("coordinator", "start"),
    ("remote rank", "merge"),
    ("worker", "training"),
    ("coordinator", "rename"),
    ("remote rank", "start"),
    ("coordinator", "merge"),
]


def get_inode(path):
    return path.exists() and path.stat().st_ino


def kill_process(run, rank_count, target, phase, remaining_job_count, rng):
    """Kills `target` once `run` reaches `phase`. Returns whether that process still existed."""
    results = run.results_path
    initial_part_count, initial_inode = len(list_part_files(results)), get_inode(results)

    def wait_until_true_or_exited(condition):
        wait_until(lambda: condition() or run.process.poll() is not None, poll_interval_seconds=0.001)

    if rank_count > 1:
        wait_until_true_or_exited(lambda: len(run.get_rank_pids()) == rank_count)
    rank_pids = run.get_rank_pids() if rank_count > 1 else {0: run.process.pid}
    if phase == "start":
        time.sleep(rng.uniform(0, 0.3 if rank_count > 1 else 0.05))
    elif phase == "rename":
        wait_until_true_or_exited(lambda: get_inode(results) != initial_inode)
    else:
        job_count = (
            remaining_job_count
            if phase == "merge"
            else rng.randint(target == "worker", max(remaining_job_count // 2, 1))
        )
        wait_until_true_or_exited(
            lambda: (
                list_part_files(results, "study-*") and len(list_part_files(results)) >= initial_part_count + job_count
            )
        )
        time.sleep(rng.uniform(0, 0.03 if phase == "merge" else 0.005))
    # The run is paused while its processes are listed, since it could finish in that time.
    running_pids = list(rank_pids.values()) if run.process.poll() is None else []
    send_signal(running_pids, signal.SIGSTOP)
    pids = run.list_workers() if target == "worker" else [rank_pids.get(0 if target == "coordinator" else 1)]
    pids = [pid for pid in pids if pid in run.list_processes() and is_running(pid)] if running_pids else []
    send_signal(rng.sample(pids, min(len(pids), 1)), signal.SIGKILL)
    send_signal(running_pids, signal.SIGCONT)
    return bool(pids)


def test_no_job_is_lost_or_run_twice_after_random_kills(tmp_path):
    sweep = write_weight_file_sweep(tmp_path, seed="1..5")
    run_discosweep("run", sweep, "--out", tmp_path / "reference.h5", "--workers", 1)
    weight_file_names = [path.name for path in list_weight_files(tmp_path / "reference.h5")]
    assert len(weight_file_names) == 11  # of the word vectors, and of each job that uses them
    rng, kill_counts, state_counts, sweep_count = random.Random(KILL_SEED), Counter(), Counter(), 0
    while kill_counts.total() < KILL_COUNT:
        sweep_count += 1
        results, saved_jobs = tmp_path / f"{sweep_count}.h5", {}
        for seeds, job_count in JOB_COUNT_BY_SEEDS.items():
            while len(saved_jobs) < job_count or list_part_files(results, "*-*"):
                cycle_index, scenario_index = divmod(kill_counts.total(), len(SCENARIOS))
                target, phase = SCENARIOS[scenario_index]
                rank_count = 1 if cycle_index % MPI_CYCLE_INTERVAL else 2
                if rank_count == 1 and target == "remote rank":
                    target = "coordinator"
                launcher, options = (build_mpirun_command(2), []) if rank_count == 2 else ([], ["--workers", 2])
                remaining_job_count = job_count - len(saved_jobs)
                should_kill = kill_counts.total() < KILL_COUNT and (remaining_job_count or phase != "training")
                with BackgroundRun(sweep, results, "--set", f"seed={seeds}", *options, launcher=launcher) as run:
                    was_killed = should_kill and kill_process(run, rank_count, target, phase, remaining_job_count, rng)
                    run.wait_for_exit(*[] if was_killed else [0])
                previous_jobs, saved_jobs = saved_jobs, read_finished_jobs(results)
                assert previous_jobs.items() <= saved_jobs.items()
                if results.exists():
                    assert read_arrays(results)
                if was_killed:
                    kill_counts[target, phase] += 1
                    merge_state = "merging" if list_part_files(results, "*-*") else "merged"
                    state_counts["unfinished" if len(saved_jobs) < job_count else merge_state] += 1
        assert_same_results(results, tmp_path / "reference.h5")
        assert [path.name for path in list_weight_files(results)] == weight_file_names
        shutil.rmtree(f"{results}.weights")
        print(f"{kill_counts.total()} kills in {sweep_count} sweeps: {dict(kill_counts)}; {dict(state_counts)}")
