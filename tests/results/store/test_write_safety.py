"""Full disks, concurrent writers and foreign files: no command loses or overwrites data."""

import contextlib
import os
import shutil
import signal
import subprocess

import h5py
import pytest
from support.background_run import (
    BackgroundRun,
    list_part_files,
    read_finished_jobs,
    send_signal,
    snapshot_directory,
    wait_until,
)
from support.harness import run_discosweep
from support.sweeps import assert_same_results, list_weight_files, read_table, write_sweep


@pytest.fixture
def disk(tmp_path):
    """An 8 MB file system."""
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("mounting a tmpfs requires root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill_disk(disk, remaining_bytes=0):
    free_bytes = shutil.disk_usage(disk).free
    with contextlib.suppress(OSError):
        (disk / "filler").write_bytes(bytes(free_bytes - remaining_bytes))
    return disk / "filler"


def test_run_and_merge_reject_insufficient_disk_space(long_sweep, disk):
    fill_disk(disk, remaining_bytes=200_000)
    assert "of disk space" in run_discosweep("run", long_sweep.sweep, "--out", disk / "r.h5", status=2).stderr
    assert "of disk space" in run_discosweep("merge", disk / "r.h5", long_sweep.out, status=2).stderr
    assert os.listdir(disk) == ["filler"]


def test_run_succeeds_with_estimated_disk_space(long_sweep, disk):
    summary = run_discosweep("run", long_sweep.sweep, "--dry-run", cwd=disk).stdout
    size, unit = summary.split(" free to merge")[0].split()[-2:]
    assert unit == "MB"
    fill_disk(disk, remaining_bytes=int((float(size) + 0.06) * 1e6))
    run_discosweep("run", long_sweep.sweep, "--out", disk / "r.h5")


def test_run_keeps_finished_jobs_when_disk_fills(small_sweep, long_sweep, disk):
    out = shutil.copy(small_sweep.out, disk / "r.h5")
    with BackgroundRun(long_sweep.sweep, out, "--workers", 1) as run:
        worker_pids = run.suspend_workers()
        saved_jobs, filler = read_finished_jobs(out), fill_disk(disk)
        send_signal(worker_pids, signal.SIGCONT)
        assert "No space left on device" in run.wait_for_exit(1)
    assert out.read_bytes() == small_sweep.out.read_bytes()
    filler.unlink()
    run_discosweep("run", long_sweep.sweep, "--out", out)
    assert_same_results(out, long_sweep.out, groups=["tests"])
    assert saved_jobs.items() <= read_finished_jobs(out).items()


@pytest.mark.parametrize("size_fraction", [0.01, 0.5, 0.99])
def test_merge_keeps_old_file_when_write_fails(small_sweep, long_sweep, tmp_path, tmp_path_factory, size_fraction):
    out = shutil.copy(small_sweep.out, tmp_path / "r.h5")
    run_discosweep("merge", merged_path := tmp_path_factory.mktemp("merged") / "r.h5", out, long_sweep.out)
    launcher = ["prlimit", f"--fsize={int(size_fraction * merged_path.stat().st_size)}"]
    result = run_discosweep("merge", out, long_sweep.out, launcher=launcher, status=1)
    assert "File too large" in result.stderr and len(result.stderr.splitlines()) == 1
    assert out.read_bytes() == small_sweep.out.read_bytes() and os.listdir(tmp_path) == ["r.h5"]


def test_run_removes_staging_file_of_killed_merge_before_checking_space(small_sweep, disk):
    (disk / "r.h5.parts").mkdir()
    fill_disk(disk, remaining_bytes=100_000).rename(disk / "r.h5.parts" / "merged.node7.123.tmp")
    run_discosweep("run", small_sweep.sweep, "--out", disk / "r.h5")
    assert os.listdir(disk) == ["r.h5"]


def test_lock_rejects_second_writer_until_holder_dies(small_sweep, long_sweep, tmp_path):
    out, link = tmp_path / "r.h5", tmp_path / "link.h5"
    link.symlink_to("r.h5")
    with BackgroundRun(long_sweep.sweep, out, "--workers", 1) as run:
        run.suspend_workers()
        for command in (
            ["run", long_sweep.sweep, "--out", out],
            ["run", long_sweep.sweep, "--out", link],
            ["merge", out, small_sweep.out],
        ):
            assert f"locked by another run (process {run.process.pid} on" in run_discosweep(*command, status=2).stderr
        run.process.kill()
        run.wait_for_exit()
    run_discosweep("run", long_sweep.sweep, "--out", link)
    assert link.is_symlink()
    assert_same_results(out, long_sweep.out)


def test_run_does_not_overwrite_file_replaced_during_run(small_sweep, long_sweep, tmp_path):
    out = tmp_path / "r.h5"
    with BackgroundRun(long_sweep.sweep, out, "--workers", 1) as run:
        worker_pids = run.suspend_workers()
        shutil.copy(small_sweep.out, out)
        send_signal(worker_pids, signal.SIGCONT)
        assert "another process replaced the file" in run.wait_for_exit(1)
    assert "60 done, 0 to run" in run_discosweep("run", long_sweep.sweep, "--out", out).stderr
    assert len(read_table(out)) == 69


def write_foreign_file(kind, path, valid_results):
    if kind == "directory":
        path.mkdir()
    elif kind == "hdf5":
        with h5py.File(path, "w") as file:
            file["jobs/id"] = [1]
    elif kind == "future_version":
        with h5py.File(shutil.copy(valid_results, path), "r+") as file:
            file.attrs["format_version"] = 99
    else:
        path.write_bytes(b"my thesis" if kind == "text" else valid_results.read_bytes()[:50_000])


FOREIGN_FILE_MESSAGES = {
    "text": "not a discosweep",
    "hdf5": "not a discosweep",
    "truncated": "truncated or corrupt",
    "future_version": "is 99",
    "directory": "not a",
}


@pytest.mark.parametrize(("kind", "expected_message"), FOREIGN_FILE_MESSAGES.items())
@pytest.mark.sanitize
def test_commands_reject_foreign_file_without_changing_it(small_sweep, tmp_path, kind, expected_message):
    out = tmp_path / "r.h5"
    write_foreign_file(kind, out, small_sweep.out)
    initial_state = snapshot_directory(tmp_path)
    for command in (
        ["run", small_sweep.sweep, "--out", out],
        ["merge", out, small_sweep.out],
        ["merge", tmp_path / "m.h5", out],
        ["status", out],
        ["report", out],
    ):
        assert expected_message in run_discosweep(*command, status=2).stderr
    assert snapshot_directory(tmp_path) == initial_state


@pytest.mark.parametrize("damage", ["truncate", "zero"])
def test_run_names_damaged_part_file_and_repeats_its_job(long_sweep, tmp_path, damage):
    out = tmp_path / "r.h5"
    with BackgroundRun(long_sweep.sweep, out, "--workers", 1) as run:
        run.suspend_workers()
        run.process.terminate()
        run.wait_for_exit(75)
    part_path = wait_until(lambda: list_part_files(out))[0]
    content = part_path.read_bytes()
    part_path.write_bytes(content[:1000] if damage == "truncate" else content[:-500] + bytes(500))
    assert f"{part_path} is damaged" in run_discosweep("run", long_sweep.sweep, "--out", out).stderr
    assert_same_results(out, long_sweep.out)
    assert os.listdir(tmp_path) == ["r.h5"]


def test_run_names_deleted_part_file_and_next_run_repeats_its_job(long_sweep, tmp_path):
    out = tmp_path / "r.h5"
    with BackgroundRun(long_sweep.sweep, out, "--workers", 1, "--set", "keep_weights=best") as run:
        worker_pids = run.suspend_workers(saved_job_count=4)
        for part_path in list_part_files(out):
            part_path.unlink()
        send_signal(worker_pids, signal.SIGCONT)
        assert "r.h5.parts/job-" in run.wait_for_exit(1)
    assert run_discosweep("run", long_sweep.sweep, "--out", out).stdout == long_sweep.report


def test_commands_reject_read_only_results_before_any_change(small_sweep, long_sweep, tmp_path):
    out = shutil.copy(small_sweep.out, tmp_path / "r.h5")
    out.chmod(0o444)
    launcher = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    initial_state = snapshot_directory(tmp_path)
    for command in (["run", long_sweep.sweep, "--out", out], ["merge", out, long_sweep.out]):
        assert "chmod u+w" in run_discosweep(*command, launcher=launcher, status=2).stderr
    assert run_discosweep("run", small_sweep.sweep, "--out", out, launcher=launcher).stdout == small_sweep.report
    assert snapshot_directory(tmp_path) == initial_state


def test_long_token_and_id_add_only_their_own_size(tmp_path):
    long_text = "x" * 10_000
    sizes = []
    for suffix in ("", long_text):
        rows = [
            f"p{i}{suffix * (i == 8)}\t{['train', 'dev', 'test'][i % 3]}\tw{i} {suffix * (i == 3)}\tkeba tepe\t"
            + ["Temporal", "Expansion"][i % 2]
            for i in range(3000)
        ]
        (tmp_path / "pairs.tsv").write_text("\n".join(["id\tsplit\targ1\targ2\tsense", *rows]) + "\n")
        sweep = write_sweep(tmp_path / "s.yaml", {"pairs": tmp_path / "pairs.tsv"}, model="word", seed=1, max_epochs=1)
        out = tmp_path / f"{len(suffix)}.h5"
        run_discosweep("run", sweep, "--out", out)
        sizes.append(sum(path.stat().st_size for path in [out, *list_weight_files(out)]))
    assert sizes[1] < 2 * sizes[0]
    assert read_table(out, "examples/all")[8]["id"] == f"p8{long_text}"
    run_discosweep("predict", out, tmp_path / "pairs.tsv")


@pytest.mark.sanitize
def test_run_preserves_user_groups_attributes_and_permissions(small_sweep, tmp_path):
    out = shutil.copy(small_sweep.out, tmp_path / "r.h5")
    with h5py.File(out, "r+") as file:
        file["notes/mine"], file.attrs["project"] = [1, 2], "thesis"
    out.chmod(0o640)
    run_discosweep("run", small_sweep.sweep, "--out", out, "--set", "seed=1..4")
    with h5py.File(out) as file:
        assert list(file["notes/mine"]) == [1, 2] and file.attrs["project"] == "thesis"
    assert out.stat().st_mode & 0o777 == 0o640
