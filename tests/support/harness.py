"""Locations of the build and the reference data, and invocation of the program."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DISCOSWEEP_BUILD", ROOT / "build"))
PROGRAM = BUILD / "discosweep"
SHARED = ROOT.parent / "shared"

requires_shared_data = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared does not exist")


def build_mpirun_command(rank_count):
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", str(rank_count)]


def run_discosweep(*arguments, status=0, launcher=(), **options):
    """Runs the program with `arguments`, asserts that it exits with `status`, and returns the CompletedProcess."""
    command = [*launcher, str(PROGRAM), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert result.returncode == status, f"{command} exited {result.returncode}:\n{result.stderr}"
    return result
