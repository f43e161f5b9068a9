"""The helper with which the benchmarks measure a command."""

import runpy
import sys

import pytest
from support.harness import ROOT

measure_command = runpy.run_path(str(ROOT / "analysis/bench/measure.py"))["measure_command"]


def test_peak_memory_is_that_of_command_and_not_of_caller():
    assert measure_command(["true"]).peak_megabytes < 15
    assert measure_command([sys.executable, "-c", "b'x' * 100_000_000"]).peak_megabytes > 100


def test_self_cpu_time_excludes_child_processes():
    busy_loop = "import time\nwhile time.process_time() < 0.2: pass"
    measurement = measure_command(["sh", "-c", '"$@"; true', "sh", sys.executable, "-c", busy_loop])
    assert measurement.self_cpu_seconds < 0.1 and min(measurement.cpu_seconds, measurement.wall_seconds) > 0.19


def test_command_uses_requested_cores_and_directory(tmp_path):
    script = "import os; print(len(os.sched_getaffinity(0)), os.getcwd())"
    command = [sys.executable, "-c", script]
    measurement = measure_command(command, core_count=1, working_directory=tmp_path, capture_stdout=True)
    assert measurement.stdout == f"1 {tmp_path}\n"


def test_failed_command_exits_with_its_status_and_stderr():
    with pytest.raises(SystemExit, match="status 3:\nno input"):
        measure_command(["sh", "-c", "echo no input >&2; exit 3"])
