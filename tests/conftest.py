from types import SimpleNamespace

import pytest
from support.harness import run_discosweep
from support.sweeps import write_sweep


@pytest.fixture(scope="session", autouse=True)
def isolated_cache(tmp_path_factory):
    """Keeps the program out of the user's cache directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


def run_reference_sweep(directory, **settings):
    sweep, out = write_sweep(directory / "sweep.yaml", **settings), directory / "reference.h5"
    report = run_discosweep("run", sweep, "--out", out, "--workers", 1).stdout
    return SimpleNamespace(sweep=sweep, out=out, report=report)


@pytest.fixture(scope="session")
def small_sweep(tmp_path_factory):
    """The 9 jobs of support.sweeps.SMALL, run by one worker: .sweep, .out and .report."""
    return run_reference_sweep(tmp_path_factory.mktemp("small_sweep"))


@pytest.fixture(scope="session")
def long_sweep(tmp_path_factory):
    """The same with 60 jobs, which run long enough to be interrupted."""
    return run_reference_sweep(tmp_path_factory.mktemp("long_sweep"), seed="1..20", max_epochs=10)
