"""Measures the time and memory of a command, for all benchmarks. Requires only the standard library."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

LAUNCHER = Path(__file__).resolve().with_name("launcher.py")

Command = Sequence[object]  # each argument is converted with str


class Measurement(NamedTuple):
    """Measurements are ordered by `wall_seconds`."""

    wall_seconds: float
    cpu_seconds: float  # user and system time of the command and its descendants
    self_cpu_seconds: float  # excluding the descendants
    peak_megabytes: float  # resident memory of the largest process
    stdout: str = ""


def measure_command(
    command: Command,
    *,
    core_count: int | None = None,
    working_directory: Path | None = None,
    capture_stdout: bool = False,
) -> Measurement:
    """Runs `command`, on the last `core_count` available cores if that is given.

    Its standard output is discarded unless `capture_stdout` is set. If it fails, exits with its standard error.
    Its cache directory is initially empty.
    """
    arguments = [str(argument) for argument in command]
    with (
        tempfile.TemporaryFile("w+") as stdout,
        tempfile.TemporaryFile("w+", errors="replace") as stderr,
        tempfile.NamedTemporaryFile("r") as usage_file,
        tempfile.TemporaryDirectory() as cache_directory,
    ):
        subprocess.run(
            [sys.executable, "-I", "-S", LAUNCHER, usage_file.name, str(core_count or 0), *arguments],
            cwd=working_directory,
            env=os.environ | {"XDG_CACHE_HOME": cache_directory},
            stdout=stdout if capture_stdout else subprocess.DEVNULL,
            stderr=stderr,
            check=True,
        )
        exit_status, *usage = usage_file.read().split()
        stdout.seek(0)
        stderr.seek(0)
        if int(exit_status) != 0:
            sys.exit(f"{' '.join(arguments)} exited with status {exit_status}:\n{stderr.read()}")
        wall_seconds, cpu_seconds, self_cpu_seconds, peak_megabytes = map(float, usage)
        return Measurement(wall_seconds, cpu_seconds, self_cpu_seconds, peak_megabytes, stdout.read())
