"""A run is detected where its kernel lock is invisible, as on Lustre with localflock or noflock."""

import os
import time

from support.background_run import NON_TERMINATING_SETTINGS, BackgroundRun
from support.harness import run_discosweep
from support.sweeps import write_sweep

OTHER_HOLDER = "process 1 on another-host\n"


def write_lock_file(results, age_seconds=0):
    lock = results.with_name(results.name + ".parts") / "lock"
    lock.parent.mkdir()
    lock.write_text(OTHER_HOLDER)
    os.utime(lock, (time.time() - age_seconds,) * 2)
    return lock


def test_run_updates_its_lock_file_while_no_job_finishes(tmp_path):
    sweep = write_sweep(tmp_path / "s.yaml", seed=1, **NON_TERMINATING_SETTINGS)
    with BackgroundRun(sweep, tmp_path / "r.h5") as run:
        run.suspend_workers(saved_job_count=0)
        modification_times, deadline = set(), time.monotonic() + 60
        while len(modification_times) < 4:
            assert time.monotonic() < deadline
            modification_times.add((tmp_path / "r.h5.parts/lock").stat().st_mtime_ns)
            time.sleep(0.05)


def test_heartbeat_of_another_host_excludes_a_second_run(small_sweep, tmp_path):
    lock = write_lock_file(tmp_path / "r.h5")
    with BackgroundRun(small_sweep.sweep, tmp_path / "r.h5") as run:
        while run.process.poll() is None:
            os.utime(lock)
            time.sleep(0.1)
        assert "locked by another run (process 1 on another-host)" in run.wait_for_exit(2)
    assert lock.read_text() == OTHER_HOLDER


def test_lock_file_without_a_heartbeat_is_replaced(small_sweep, tmp_path):
    lock = write_lock_file(tmp_path / "r.h5", age_seconds=600)
    run_discosweep("run", small_sweep.sweep, "--out", tmp_path / "r.h5")
    assert not lock.exists()
