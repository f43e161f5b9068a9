"""The cache of parsed Japanese text: it is reused, and never changes a result."""

import os
import shutil

import pytest
from support.harness import run_discosweep
from support.japanese import SAMPLE_DIRECTORY
from support.sweeps import assert_same_results


def run_sweep(directory, output_name="results.h5", status=0):
    flags = ["--set", "model=rae", "--set", "seed=1", "--workers", 1, "--out", directory / output_name]
    environment = os.environ | {"XDG_CACHE_HOME": str(directory / "cache")}
    return run_discosweep("run", directory / "sample.yaml", *flags, status=status, env=environment)


@pytest.fixture(scope="module")
def finished_directory(tmp_path_factory):
    directory = shutil.copytree(SAMPLE_DIRECTORY, tmp_path_factory.mktemp("finished") / "sample")
    run_sweep(directory)
    return directory


@pytest.fixture
def directory(finished_directory, tmp_path):
    """A copy of the sample, with a finished sweep and its cache entry."""
    return shutil.copytree(finished_directory, tmp_path / "sample")


def test_entry_is_reused(directory):
    (entry,) = directory.glob("cache/discosweep/*")
    inode = entry.stat().st_ino
    run_sweep(directory, "cached.h5")
    assert [path.stat().st_ino for path in entry.parent.iterdir()] == [inode]
    assert_same_results(directory / "cached.h5", directory / "results.h5")


def test_damaged_entry_is_replaced(directory):
    (entry,) = directory.glob("cache/discosweep/*")
    contents = entry.read_bytes()
    entry.write_bytes(contents.replace("傘".encode(), "猫".encode()))
    assert entry.read_bytes() != contents
    run_sweep(directory)
    assert entry.read_bytes() == contents


def test_unusable_cache_directory_is_ignored(directory):
    shutil.rmtree(directory / "cache")
    (directory / "cache").write_text("")
    run_sweep(directory, "uncached.h5")
    assert_same_results(directory / "uncached.h5", directory / "results.h5")


@pytest.mark.parametrize(("file_name", "input_name"), [("chat.jsonl", "unlabelled"), ("trees.cabocha", "treebank")])
def test_edit_with_same_size_and_time_is_detected(directory, file_name, input_name):
    path = directory / file_name
    status = path.stat()
    path.write_text(path.read_text().replace("を", "に"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    message = run_sweep(directory, status=2).stderr
    assert input_name in message and str(path) in message
