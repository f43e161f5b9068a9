"""Runs with several workers and MPI ranks."""

import os
import re
import shutil
import signal
import time

import pytest
from support.background_run import (
    FAST_ABORT_ENVIRONMENT,
    NON_TERMINATING_SETTINGS,
    BackgroundRun,
    read_finished_jobs,
    read_proc_file,
    read_stat_fields,
    send_signal,
    wait_until,
)
from support.harness import PROGRAM, build_mpirun_command, run_discosweep
from support.sweeps import DATA, assert_same_results, write_sweep

PRINT_EXIT_STATUS_WRAPPER = ["sh", "-c", '"$@"; echo "exit $?"', "sh"]


@pytest.mark.parametrize(
    ("rank_count", "worker_count"), [pytest.param(0, 3, marks=pytest.mark.sanitize), (2, 1), (3, 1), (2, 2)]
)
def test_results_are_identical_for_any_rank_and_worker_count(small_sweep, tmp_path, rank_count, worker_count):
    results, launcher = tmp_path / "r.h5", build_mpirun_command(rank_count) if rank_count else ()
    process = run_discosweep("run", small_sweep.sweep, "--out", results, "--workers", worker_count, launcher=launcher)
    assert f"on {max(rank_count, 1) * worker_count} workers" in process.stderr
    assert process.stdout == small_sweep.report
    assert_same_results(results, small_sweep.out)
    assert os.listdir(tmp_path) == ["r.h5"]


def test_remote_rank_runs_without_access_to_the_inputs(small_sweep, tmp_path):
    input_directory, empty_directory = tmp_path / "inputs", tmp_path / "empty"
    empty_directory.mkdir()
    shutil.copytree(os.path.dirname(DATA["pairs"]), input_directory)
    write_sweep(input_directory / "s.yaml", data={key: os.path.basename(path) for key, path in DATA.items()})
    arguments = ["run", "s.yaml", "--out", "r.h5"]
    coordinator_command = [*build_mpirun_command(1), "-wdir", input_directory, PROGRAM, *arguments]
    launcher = [*coordinator_command, ":", "-np", "1", "-wdir", empty_directory]
    assert "in 2 ranks" in run_discosweep(*arguments, launcher=launcher).stderr
    assert_same_results(input_directory / "r.h5", small_sweep.out)
    assert not os.listdir(empty_directory)


def test_ranks_of_a_node_map_one_anonymous_copy_of_the_shared_data(long_sweep, tmp_path):
    mapping_pattern = re.compile(r"(?P<inode>\d+) +/memfd:discosweep-data \(deleted\)")

    def get_mapped_inode(pid):
        return wait_until(lambda: mapping_pattern.search(read_proc_file(pid, "maps")))["inode"]

    with BackgroundRun(long_sweep.sweep, tmp_path / "r.h5", launcher=build_mpirun_command(3)) as run:
        assert len({get_mapped_inode(pid) for pid in run.wait_for_workers(3)}) == 1


def test_idle_ranks_sleep_and_progress_is_logged_as_plain_lines(tmp_path):
    sweep = write_sweep(tmp_path / "s.yaml", seed=1, **NON_TERMINATING_SETTINGS)
    with BackgroundRun(sweep, tmp_path / "r.h5", launcher=build_mpirun_command(3)) as run:
        run.suspend_workers(saved_job_count=0)

        def read_cpu_seconds():
            ticks = [sum(map(int, read_stat_fields(pid)[11:13])) for pid in run.get_rank_pids().values()]
            return [tick_count / os.sysconf("SC_CLK_TCK") for tick_count in ticks]

        initial_cpu_seconds, start_time = read_cpu_seconds(), time.monotonic()
        wait_until(lambda: "0 of 1 jobs done\n" in run.read_stderr(), poll_interval_seconds=0.1)
        cpu_seconds = [end - start for start, end in zip(initial_cpu_seconds, read_cpu_seconds(), strict=True)]
        assert len(cpu_seconds) == 3 and max(cpu_seconds) < (time.monotonic() - start_time) / 10
        assert "\r" not in run.read_stderr() and "\033" not in run.read_stderr()


def test_run_aborts_when_a_rank_sends_no_heartbeat(long_sweep, tmp_path):
    results, environment = tmp_path / "r.h5", {"DISCOSWEEP_RANK_TIMEOUT": "2"}
    with BackgroundRun(long_sweep.sweep, results, launcher=build_mpirun_command(2), env=environment) as run:
        worker_pids = run.suspend_workers(2)
        send_signal([run.get_rank_pids()[1]], signal.SIGSTOP)  # as with a lost node, the launcher sees no exit
        send_signal(worker_pids, signal.SIGCONT)
        assert "no heartbeat from rank 1 for 2 s" in run.wait_for_exit(1)
    saved_jobs = read_finished_jobs(results)
    run_discosweep("run", long_sweep.sweep, "--out", results)
    assert saved_jobs.items() <= read_finished_jobs(results).items()
    assert_same_results(results, long_sweep.out)


@pytest.mark.parametrize("kills_process_group", [False, True])
def test_workers_exit_when_their_rank_is_killed(tmp_path, kills_process_group):
    sweep = write_sweep(tmp_path / "s.yaml", **NON_TERMINATING_SETTINGS)
    with BackgroundRun(sweep, tmp_path / "r.h5", "--workers", 2) as run:
        run.wait_for_workers(2)
        send_signal([-run.process.pid if kills_process_group else run.process.pid], signal.SIGKILL)
        run.wait_for_exit(-signal.SIGKILL)


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [(["--set", "modle=word"], "modle"), (["--workers", "0"], "--workers"), (["--frobnicate"], "--frobnicate")],
)
def test_input_error_is_printed_once_and_fails_every_rank(small_sweep, tmp_path, options, expected_text):
    launcher, environment = [*build_mpirun_command(3), *PRINT_EXIT_STATUS_WRAPPER], os.environ | FAST_ABORT_ENVIRONMENT
    process = run_discosweep("run", small_sweep.sweep, *options, launcher=launcher, cwd=tmp_path, env=environment)
    assert process.stdout == "exit 2\n" * 3
    assert len(process.stderr.splitlines()) == 1 and expected_text in process.stderr
    assert not os.listdir(tmp_path)


def test_default_worker_count_respects_cpu_affinity(small_sweep):
    launcher = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    assert "on 1 worker." in run_discosweep("run", small_sweep.sweep, "--dry-run", launcher=launcher).stdout


def test_default_worker_count_respects_the_slurm_allocation(small_sweep):
    environment = os.environ | {"SLURM_CPUS_PER_TASK": "1"}
    assert "on 1 worker." in run_discosweep("run", small_sweep.sweep, "--dry-run", env=environment).stdout
