"""A job that crashes, diverges, times out or runs out of memory fails alone, and is retried by the next run."""

import resource
import signal

import pytest
from support.background_run import (
    NON_TERMINATING_SETTINGS,
    BackgroundRun,
    filter_by_process_name,
    list_part_files,
    read_finished_jobs,
    send_signal,
    wait_until,
)
from support.harness import build_mpirun_command, run_discosweep
from support.sweeps import assert_same_results, read_table, write_sweep


@pytest.mark.parametrize(
    ("signal_number", "reason", "launcher"),
    [(signal.SIGSEGV, "by signal 11", ()), (signal.SIGKILL, "out-of-memory killer", build_mpirun_command(2))],
)
def test_crashed_job_is_recorded_and_retried(long_sweep, tmp_path, signal_number, reason, launcher):
    results = tmp_path / "r.h5"
    with BackgroundRun(long_sweep.sweep, results, "--workers", 1, launcher=launcher) as run:
        wait_until(lambda: list_part_files(results))
        while not list_part_files(results, "failed-*"):  # the signal may arrive between two jobs
            worker_pid = run.wait_for_workers()[-1]
            send_signal([worker_pid], signal_number)
            wait_until(lambda pid=worker_pid: pid not in run.list_processes())
        assert "discosweep status" in run.wait_for_exit(1)
    failures, saved_jobs = read_table(results, "failures"), read_finished_jobs(results)
    assert len(failures) + len(saved_jobs) == 60 and all(reason in failure["reason"] for failure in failures)
    status = run_discosweep("status", results).stdout
    assert f"failed   {len(failures)}\n" in status and reason in status
    seed = next(job["seed"] for job in read_table(results, "plan") if job["id"] == failures[0]["id"])
    report_lines = run_discosweep("report", results).stdout.lower().splitlines()
    assert any("missing" in line and str(seed) in line for line in report_lines)

    assert f"{len(failures)} to run" in run_discosweep("run", long_sweep.sweep, "--out", results).stderr
    assert saved_jobs.items() <= read_finished_jobs(results).items()
    assert_same_results(results, long_sweep.out, groups=("jobs", "runs", "tests", "failures"))


def run_with_one_failure(directory, top=(), process_options=(), **settings):
    """Runs two jobs on one worker, asserts that exactly one fails, and returns its reason."""
    results = directory / "r.h5"
    sweep = write_sweep(directory / "s.yaml", top=top, seed=1, **settings)
    run_discosweep("run", sweep, "--out", results, "--workers", 1, status=1, **dict(process_options))
    (failure,), (_,) = read_table(results, "failures"), read_table(results)
    return failure["reason"]


@pytest.mark.sanitize
def test_job_fails_when_training_diverges(tmp_path):
    assert "diverged" in run_with_one_failure(tmp_path, model="word", rate=[1e38, 0.01])


def test_job_fails_at_the_time_limit(tmp_path):
    settings = NON_TERMINATING_SETTINGS | {"max_epochs": [1, 1_000_000]}
    assert "time_limit of 1 s" in run_with_one_failure(tmp_path, {"time_limit": 1}, **settings)


def test_job_fails_when_an_allocation_fails(tmp_path):
    options = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))}
    settings = {"frame_dim": 2000, "hidden": [1, 10_000], "attention": 1, "transe_epochs": 0, "max_epochs": 1}
    assert "out of memory" in run_with_one_failure(tmp_path, process_options=options, model="frame", **settings)


def test_time_limit_applies_while_the_fork_server_is_suspended(tmp_path):
    sweep = write_sweep(tmp_path / "s.yaml", top={"time_limit": 2}, seed=1, **NON_TERMINATING_SETTINGS)
    with BackgroundRun(sweep, tmp_path / "r.h5") as run:
        run.wait_for_workers()
        send_signal(filter_by_process_name(run.list_processes(), "dsweep-forksrv"), signal.SIGSTOP)
        assert "time_limit of 2 s" in run.wait_for_exit(1)


def test_failed_artifact_fails_only_the_jobs_that_depend_on_it(tmp_path):
    results = tmp_path / "r.h5"
    sweep = write_sweep(tmp_path / "s.yaml", top={"time_limit": 1}, seed=1, transe_epochs=1_000_000, frame_dim=200)
    run_discosweep("run", sweep, "--out", results, status=1)
    assert [job["model"] for job in read_table(results)] == ["word"]
    assert ["dependency failed" in failure["reason"] for failure in read_table(results, "failures")] == [True] * 2
