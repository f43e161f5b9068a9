"""A stop signal ends a run with status 75 and keeps all finished jobs."""

import os
import pty
import re
import shutil
import signal
import subprocess

import pytest
from support.background_run import BackgroundRun, list_part_files, read_finished_jobs, send_signal, wait_until
from support.harness import PROGRAM, build_mpirun_command, run_discosweep
from support.sweeps import assert_same_results

STOP_MESSAGE = "stopped by a signal"


@pytest.mark.parametrize(
    "signal_number", [signal.SIGUSR1, pytest.param(signal.SIGTERM, marks=pytest.mark.sanitize), signal.SIGINT]
)
def test_signal_saves_finished_jobs_and_skips_the_merge(long_sweep, tmp_path, signal_number):
    results = tmp_path / "r.h5"
    with BackgroundRun(long_sweep.sweep, results, "--workers", 2) as run:
        run.suspend_workers(2)
        send_signal([-run.process.pid], signal_number)
        assert STOP_MESSAGE in run.wait_for_exit(75)
    assert not results.exists() and len(read_finished_jobs(results)) >= 2


@pytest.mark.parametrize("target", ["launcher", "remote rank", "all descendants"])
def test_signal_stops_a_resumable_run_under_mpirun(long_sweep, tmp_path, target):
    results = tmp_path / "r.h5"
    with BackgroundRun(long_sweep.sweep, results, launcher=build_mpirun_command(2)) as run:
        run.suspend_workers(2)
        pids_by_target = {
            "launcher": [run.process.pid],
            "remote rank": [run.get_rank_pids()[1]],
            "all descendants": run.list_processes()[1:],
        }
        send_signal(pids_by_target[target], signal.SIGUSR1)
        assert run.wait_for_exit(75).count(STOP_MESSAGE) == 1
    assert not list_part_files(results, "failed-*")
    saved_jobs = read_finished_jobs(results)
    stderr = run_discosweep("run", long_sweep.sweep, "--out", results).stderr
    assert f"{len(saved_jobs)} done, {60 - len(saved_jobs)} to run" in stderr
    assert saved_jobs.items() <= read_finished_jobs(results).items()
    assert_same_results(results, long_sweep.out)


def test_stopped_run_exits_with_75_after_a_job_failure(long_sweep, tmp_path):
    results = tmp_path / "r.h5"
    with BackgroundRun(long_sweep.sweep, results, "--workers", 2) as run:
        while not list_part_files(results, "failed-*"):
            send_signal(run.wait_for_workers()[:1], signal.SIGKILL)
        send_signal([run.process.pid], signal.SIGTERM)
        run.wait_for_exit(75)


@pytest.mark.parametrize("command", ["run", "merge"])
def test_signal_during_the_merge_leaves_the_old_file_unchanged(long_sweep, tmp_path, command):
    def try_to_interrupt_merge(results):
        shutil.copy(long_sweep.out, results)
        run_arguments = [long_sweep.sweep, "--out", results, "--set", "alpha=0.01"]
        arguments = run_arguments if command == "run" else [results, long_sweep.out]
        with subprocess.Popen([PROGRAM, command, *arguments], stdout=subprocess.DEVNULL) as process:
            wait_until(
                lambda: list_part_files(results, "merged.*") or process.poll() is not None, poll_interval_seconds=0
            )
            process.send_signal(signal.SIGUSR1)
        return process.returncode == 75

    # The merge is brief, so it may finish before the signal arrives.
    results = next(filter(try_to_interrupt_merge, (tmp_path / f"{attempt}.h5" for attempt in range(10))))
    assert results.read_bytes() == long_sweep.out.read_bytes()
    assert not list_part_files(results, "merged.*")


def test_progress_bar_is_shown_on_a_terminal(long_sweep, tmp_path):
    reader, terminal = pty.openpty()
    with BackgroundRun(
        long_sweep.sweep, tmp_path / "r.h5", "--workers", 1, stderr=terminal, env={"TERM": "xterm"}
    ) as run:
        os.close(terminal)
        worker_pids, output = run.suspend_workers(), b""
        while not re.search(rb"\r\[[#.]{24}\] [1-9]\d* of 60 jobs done, about .* left", output):
            output += os.read(reader, 4096)
        send_signal(worker_pids, signal.SIGCONT)
        while b"Ran 60 jobs" not in output:
            output += os.read(reader, 4096)
        assert b"\r\033[KRan 60 jobs" in output
    os.close(reader)
