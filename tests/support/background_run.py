"""Starts `discosweep run` in the background, and inspects and signals its processes and part files."""

import contextlib
import hashlib
import os
import signal
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from support.harness import PROGRAM
from support.sweeps import read_table

# Open MPI otherwise waits a second between the signals with which it terminates a failed run.
FAST_ABORT_ENVIRONMENT = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
# Sweep settings for a job that trains until it is killed.
NON_TERMINATING_SETTINGS = {"model": "word", "max_epochs": 1_000_000, "patience": 1_000_000}
WORKER_PROCESS_NAME = "dsweep-worker"


def wait_until(condition, timeout_seconds=120, poll_interval_seconds=0.002):
    """Polls `condition` until it returns a true value, and returns that value."""
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"the condition was still false after {timeout_seconds} s"
        time.sleep(poll_interval_seconds)
    return value


def read_proc_file(pid, name):
    """Returns the contents of /proc/PID/NAME, or "" if the process has exited."""
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def read_stat_fields(pid):
    """Returns the fields of /proc/PID/stat that follow the command name. The first is the process state."""
    return read_proc_file(pid, "stat").rpartition(")")[2].split()


def is_running(pid):
    return read_stat_fields(pid)[:1] not in ([], ["Z"], ["X"])


def list_process_tree(root_pid):
    """Returns `root_pid` and the ids of its descendants, parents before children."""
    children_by_parent = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        if fields := read_stat_fields(pid):
            children_by_parent.setdefault(int(fields[1]), []).append(int(pid))
    pids = [root_pid]
    for pid in pids:
        pids += children_by_parent.get(pid, [])
    return pids


def filter_by_process_name(pids, name):
    """Returns those of `pids` that are running under the command name `name`."""
    return [pid for pid in pids if read_proc_file(pid, "comm").strip() == name and is_running(pid)]


def send_signal(pids, signal_number):
    """Signals each of `pids` that still exists."""
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal_number)


def list_part_files(results_path, pattern="job-*"):
    """Returns the part files that match `pattern`. Temporary files are included only if `pattern` contains a dot."""
    with contextlib.suppress(FileNotFoundError):
        paths = Path(f"{results_path}.parts").glob(pattern)
        return [path for path in paths if "." not in path.name or "." in pattern]
    return []


def read_finished_jobs(results_path):
    """Maps each saved job's id to its train_seconds, which changes if the job is run again."""
    jobs = {job["id"]: job["train_seconds"] for job in read_table(results_path)} if results_path.exists() else {}
    for path in list_part_files(results_path):
        (train_seconds,) = struct.unpack_from("d", path.read_bytes().split(b"train_seconds\0\1", 1)[1])
        job_id = path.name.removeprefix("job-")
        assert jobs.setdefault(job_id, train_seconds) == train_seconds, f"job {job_id} was run twice"
    return jobs


def snapshot_directory(directory):
    """Maps every path under `directory` to its modification time and hash, or to False if it is not a file."""
    return {
        path: path.is_file() and (path.stat().st_mtime_ns, hashlib.sha256(path.read_bytes()).digest())
        for path in directory.rglob("*")
    }


class BackgroundRun:
    """A context manager for `discosweep run SWEEP_PATH --out RESULTS_PATH OPTIONS`. It kills the run on exit."""

    def __init__(self, sweep_path, results_path, *options, launcher=(), env=(), stderr=None):
        self.results_path = results_path
        self.observed_pids = set()
        self.stderr_file = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*launcher, PROGRAM, "run", sweep_path, "--out", results_path, *map(str, options)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr or self.stderr_file,
            env=os.environ | FAST_ABORT_ENVIRONMENT | dict(env),
            process_group=0,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            send_signal(self.list_processes(), signal.SIGKILL)
        self.process.wait()
        self.stderr_file.close()

    def list_processes(self):
        """Returns the ids of the run's processes, and records them for wait_for_exit."""
        pids = list_process_tree(self.process.pid)
        self.observed_pids.update(pids)
        return pids

    def get_rank_pids(self):
        """Maps each MPI rank to its process id. A forked child that has not yet renamed itself is omitted."""
        rank_pids = {}
        for pid in filter_by_process_name(self.list_processes(), "discosweep"):
            environment = dict(item.partition("=")[::2] for item in read_proc_file(pid, "environ").split("\0"))
            rank_pids.setdefault(int(environment.get("OMPI_COMM_WORLD_RANK", 0)), pid)
        return rank_pids

    def list_workers(self):
        return filter_by_process_name(self.list_processes(), WORKER_PROCESS_NAME)

    def wait_for_workers(self, worker_count=1):
        """Waits until at least `worker_count` workers are running, and returns their process ids."""
        return wait_until(lambda: len(pids := self.list_workers()) >= worker_count and pids)

    def suspend_workers(self, worker_count=1, saved_job_count=2):
        """Sends SIGSTOP to the workers once `saved_job_count` jobs are saved, and returns their process ids."""
        pids = self.wait_for_workers(worker_count)
        wait_until(lambda: len(list_part_files(self.results_path)) >= saved_job_count, poll_interval_seconds=0.0005)
        send_signal(pids, signal.SIGSTOP)
        wait_until(lambda: all(read_stat_fields(pid)[0] == "T" for pid in pids))
        return pids

    def read_stderr(self):
        return os.pread(self.stderr_file.fileno(), 1 << 20, 0).decode()

    def wait_for_exit(self, *expected_statuses):
        """Waits for the run and all its observed processes to exit, and returns its standard error."""
        status = self.process.wait(timeout=120)
        assert not expected_statuses or status in expected_statuses, f"exit status {status}:\n{self.read_stderr()}"
        wait_until(lambda: not any(map(is_running, self.observed_pids)), timeout_seconds=30)
        return self.read_stderr()
