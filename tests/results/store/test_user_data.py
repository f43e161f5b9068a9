"""Objects and attributes that a user adds to a results file are preserved, and do not block any command."""

import shutil
import signal

import h5py
import numpy as np
import pytest
from support.background_run import BackgroundRun, send_signal
from support.harness import run_discosweep
from support.sweeps import assert_same_results

RECORDS = np.array([(1, 0.5), (2, 1.5)], dtype=[("index", "i2"), ("score", "f4")])
ATTRIBUTES = {
    "authors": np.array(["a", "é"], dtype=h5py.string_dtype()),
    "seeds": np.array([1, 2], dtype="u1"),
    "single": np.array([3], dtype="i2"),
    "rate": np.float32(0.1),
    "flag": np.True_,
    "records": RECORDS,
    "matrix": np.eye(3),
}


def list_annotated_paths(file, is_nested):
    first_run = f"runs/{file['jobs/id'][0].decode()}"
    return ["/", "jobs", "jobs/test_f1", "notes"] + ([first_run, f"{first_run}/predictions/test"] if is_nested else [])


def add_user_data(file, is_nested):
    """Unless `is_nested`, adds only what can be copied to a new file object by object."""
    file["notes/records"], file["scalar"], file["cube"] = RECORDS, 7, np.ones((2, 2, 2), "f2")
    file["soft"], file["dangling"] = h5py.SoftLink("/jobs/id"), h5py.SoftLink("/absent")
    file["external"] = h5py.ExternalLink("absent.h5", "/data")
    for path in list_annotated_paths(file, is_nested):
        file[path].attrs.update(ATTRIBUTES)
    if is_nested:
        file.create_dataset("compressed", data=np.arange(1000), compression="gzip", maxshape=(None,))
        file.create_dataset("lzf", data=["a", "b"], compression="lzf")
        file["hard"], file["record_type"] = file["scalar"], RECORDS.dtype
        file.attrs["reference"] = file["cube"].ref
        file[list_annotated_paths(file, is_nested)[4]]["analysis"] = RECORDS


def assert_user_data(path, is_nested):
    with h5py.File(path) as file:
        assert file["notes/records"][:].tolist() == RECORDS.tolist() and file["scalar"][()] == 7
        assert file["cube"].shape == (2, 2, 2) and file["cube"].dtype == "f2"
        assert [file.get(name, getlink=True).path for name in ("soft", "dangling", "external")] == [
            "/jobs/id",
            "/absent",
            "/data",
        ]
        for object_path in list_annotated_paths(file, is_nested):
            if "jobs_user" in file:  # the attributes have types that only a newer HDF5 can decode
                object_path = object_path.replace("jobs", "jobs_user")
            for name, expected in ATTRIBUTES.items():
                value = file[object_path].attrs[name]
                assert (value.dtype, value.tolist()) == (expected.dtype, expected.tolist()), (object_path, name)
        if is_nested:
            assert file["compressed"][:].tolist() == list(range(1000)) and file["compressed"].compression == "gzip"
            assert list(file["lzf"].asstr()) == ["a", "b"]
            assert file["hard"] == file["scalar"] and file["record_type"].dtype == RECORDS.dtype
            assert file[file.attrs["reference"]] == file["cube"]
            assert file[list_annotated_paths(file, is_nested)[4]]["analysis"][:].tolist() == RECORDS.tolist()


# The last case is not sanitised: HDF5 1.10's H5Oopen leaks 64 bytes when it rejects a dataset of a later format.
@pytest.mark.parametrize(
    ("is_nested", "libver"),
    [
        pytest.param(False, None, marks=pytest.mark.sanitize),
        pytest.param(False, "latest", marks=pytest.mark.sanitize),
        pytest.param(True, None, marks=pytest.mark.sanitize),
        (True, "latest"),
    ],
)
def test_run_and_merge_preserve_every_kind_of_user_data(small_sweep, tmp_path, is_nested, libver):
    out, copy = shutil.copy(small_sweep.out, tmp_path / "r.h5"), tmp_path / "copy.h5"
    with h5py.File(out, "r+", libver=libver) as file:
        add_user_data(file, is_nested)
    run_discosweep("run", small_sweep.sweep, "--out", out, "--set", "seed=1..4")
    assert_user_data(out, is_nested)
    with h5py.File(out) as file:
        assert libver or "jobs_user" not in file
    run_discosweep("merge", copy, out)
    assert_user_data(copy, is_nested)
    run_discosweep("merge", out, small_sweep.out, "--keep-weights", "best")
    assert_user_data(out, is_nested)


@pytest.mark.parametrize("command", ["run", "merge"])
def test_datasets_in_tables_are_moved_and_not_lost(small_sweep, tmp_path, command):
    out, copy = shutil.copy(small_sweep.out, tmp_path / "r.h5"), tmp_path / "copy.h5"
    paths = ["tests/notes", "summary/mine/notes", "examples/test/notes", "jobs/notes"]
    with h5py.File(out, "r+") as file:
        for path in paths:
            file[path] = RECORDS
    arguments = [copy, out] if command == "merge" else [small_sweep.sweep, "--out", out, "--set", "seed=1..4"]
    assert "/tests/notes is kept as /tests_user/notes" in run_discosweep(command, *arguments).stderr
    with h5py.File(copy if command == "merge" else out) as file:
        assert [file[path.replace("/", "_user/", 1)][:].tolist() for path in paths] == [RECORDS.tolist()] * 4
        assert list(file["summary_user"]) == ["mine"]


def test_run_rejects_file_that_is_open_for_writing(small_sweep, tmp_path):
    out = shutil.copy(small_sweep.out, tmp_path / "r.h5")
    with h5py.File(out, "r+"):
        result = run_discosweep("run", small_sweep.sweep, "--out", out, "--set", "seed=1..4", status=2)
    assert "open for writing" in result.stderr


def test_run_preserves_data_added_during_run(small_sweep, long_sweep, tmp_path):
    out = shutil.copy(small_sweep.out, tmp_path / "r.h5")
    with BackgroundRun(long_sweep.sweep, out, "--workers", 1) as run:
        worker_pids = run.suspend_workers()
        with h5py.File(out, "r+") as file:
            file["annotations"] = [1, 2, 3]
        send_signal(worker_pids, signal.SIGCONT)
        run.wait_for_exit(0)
    with h5py.File(out) as file:
        assert list(file["annotations"]) == [1, 2, 3]
    assert_same_results(out, long_sweep.out, groups=["tests"])
