"""Under `ulimit -v` the program succeeds, or reports that it is out of memory. It never hangs or aborts."""

import subprocess

from support.background_run import NON_TERMINATING_SETTINGS, BackgroundRun, read_proc_file
from support.harness import PROGRAM, run_discosweep
from support.sweeps import write_sweep


def test_run_ends_with_a_result_or_a_memory_error_at_any_limit(tmp_path):
    sweep, statuses = write_sweep(tmp_path / "s.yaml", model="word", seed=1), set()
    for megabytes in range(100, 600, 50):
        command = ["prlimit", f"--as={megabytes << 20}", PROGRAM, "run", sweep, "--out", tmp_path / f"{megabytes}.h5"]
        process = subprocess.run(command, capture_output=True, text=True, timeout=60)
        is_started = process.returncode != 127  # the dynamic loader's status
        assert process.returncode == 0 or not is_started or "out of memory" in process.stderr, process
        statuses.add(process.returncode)
    assert statuses >= {0, 1}


def test_plan_that_does_not_fit_is_rejected_with_its_job_count(tmp_path):
    sweep = write_sweep(tmp_path / "s.yaml", seed="1..500000")
    process = run_discosweep("run", sweep, "--dry-run", launcher=["prlimit", f"--as={1 << 30}"], status=2)
    assert "1500000 jobs" in process.stderr


def test_blas_starts_no_threads(tmp_path):
    with BackgroundRun(write_sweep(tmp_path / "s.yaml", **NON_TERMINATING_SETTINGS), tmp_path / "r.h5") as run:
        worker_pid, *_ = run.wait_for_workers()
        assert "Threads:\t1\n" in read_proc_file(worker_pid, "status")
        assert "Threads:\t2\n" in read_proc_file(run.process.pid, "status")  # the second is the lock's heartbeat
