"""Shards and separate runs merge to the results of a single run."""

import os
import shutil
import signal

import h5py
import pytest
from support.background_run import (
    NON_TERMINATING_SETTINGS,
    BackgroundRun,
    read_finished_jobs,
    send_signal,
    snapshot_directory,
    wait_until,
)
from support.harness import run_discosweep
from support.sweeps import DATA, assert_same_results, read_arrays, read_table, write_sweep


def run_shards(sweep, directory, count, *options):
    """Runs every shard of `count`, and returns their paths."""
    shards = [directory / f"{i}-of-{count}.h5" for i in range(count)]
    results = [
        run_discosweep("run", sweep, "--shard", f"{i}/{count}", "--out", shard, *options)
        for i, shard in enumerate(shards)
    ]
    assert not any(result.stdout for result in results)
    return shards


@pytest.mark.sanitize
def test_merged_shards_equal_single_run_and_later_shards_run_only_new_seeds(small_sweep, tmp_path):
    out = tmp_path / "r.h5"
    shards = run_shards(small_sweep.sweep, tmp_path, 3, "--base", out)
    assert sum(len(read_table(shard)) for shard in shards) == 9 and not read_arrays(shards[0], groups=["tests"])
    assert run_discosweep("merge", out, *shards).stdout == small_sweep.report
    assert_same_results(out, small_sweep.out)
    assert "0 to run" in run_discosweep("run", small_sweep.sweep, "--out", out).stderr

    earlier_jobs = read_finished_jobs(out)
    shards = run_shards(small_sweep.sweep, tmp_path, 4, "--base", out, "--set", "seed=1..7")
    assert sorted(job["seed"] for shard in shards for job in read_table(shard)) == sorted([4, 5, 6, 7] * 3)
    run_discosweep("merge", out, *shards)
    run_discosweep("run", small_sweep.sweep, "--out", tmp_path / "single.h5", "--set", "seed=1..7")
    assert earlier_jobs.items() <= read_finished_jobs(out).items()
    assert_same_results(out, tmp_path / "single.h5")


def test_shard_reuses_shared_artifacts_of_base(small_sweep, tmp_path):
    out, overrides = shutil.copy(small_sweep.out, tmp_path / "r.h5"), ["--set", "relation=Temporal,Contingency"]
    shards = run_shards(small_sweep.sweep, tmp_path, 2, "--base", out, *overrides)
    run_discosweep("merge", out, *shards)
    run_discosweep("run", small_sweep.sweep, "--out", tmp_path / "single.h5", *overrides)
    assert_same_results(out, tmp_path / "single.h5")

    # A shard that trained the artifact again would not have this modification.
    base = shutil.copy(small_sweep.out, tmp_path / "base.h5")
    transe_id = next(job["transe_id"] for job in read_table(base) if job["transe_id"])
    name = f"shared/{transe_id}/frame_vectors"
    with h5py.File(base, "r+") as file:
        file[name][0, 0] = 0.125
    (shard,) = run_shards(small_sweep.sweep, tmp_path, 1, "--base", base, *overrides)
    with h5py.File(shard) as file:
        assert file[name][0, 0] == 0.125


def test_merge_reports_jobs_of_missing_shard(small_sweep, tmp_path):
    shards = run_shards(small_sweep.sweep, tmp_path, 3)
    assert "missing" in run_discosweep("merge", tmp_path / "r.h5", *shards[:2]).stdout.lower()
    assert f"left     {len(read_table(shards[2]))}\n" in run_discosweep("status", tmp_path / "r.h5").stdout


def test_merge_accepts_empty_shard(small_sweep, tmp_path):
    run_discosweep("run", small_sweep.sweep, "--shard", "49/50", "--out", tmp_path / "empty.h5")
    run_discosweep("merge", tmp_path / "r.h5", tmp_path / "empty.h5", small_sweep.out)
    assert_same_results(tmp_path / "r.h5", small_sweep.out)


@pytest.mark.parametrize("shard", ["3/3", "-1/3", "1", "0/0", "", "a/b"])
def test_run_rejects_invalid_shard_without_creating_files(small_sweep, tmp_path, shard):
    assert "--shard" in run_discosweep("run", small_sweep.sweep, f"--shard={shard}", status=2, cwd=tmp_path).stderr
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("vectors", [DATA["vectors"], "renamed.vec"])
@pytest.mark.sanitize
def test_merge_combines_separate_runs_and_drops_duplicate_jobs(small_sweep, tmp_path, vectors):
    first, second, out = (tmp_path / name for name in ("a.h5", "b.h5", "r.h5"))
    shutil.copy(DATA["vectors"], tmp_path / "renamed.vec")
    run_discosweep("run", small_sweep.sweep, "--out", first, "--set", "seed=1..2")
    run_discosweep("run", write_sweep(tmp_path / "s.yaml", data={"vectors": vectors}, seed="2..3"), "--out", second)
    with h5py.File(second, "r+") as file:  # simulates rounding on another processor
        duplicate = next(job["id"] for job in read_table(first) if job["seed"] == 2)
        file[f"runs/{duplicate}/predictions/test"][0] += 1e-7
    tables, _, methods = run_discosweep("merge", out, first, second, first).stdout.partition("\nMethods\n")
    assert small_sweep.report.startswith(tables) and "seeds (earlier 1, 2 or 2, 3; now 1..3)" in " ".join(
        methods.split()
    )
    assert_same_results(out, small_sweep.out, groups=["runs", "shared", "tests"])
    assert all(job["host"] and job["kernel"] for job in read_table(out))
    run_discosweep("merge", first, first, second)
    assert_same_results(first, out)


def read_ids_with_weights(path):
    with h5py.File(path) as file:
        ids = {name for name, run in file["runs"].items() if "weights" in run}
    assert ids == {job["id"] for job in read_table(path) if job["has_weights"]}
    return ids


def find_best_seed_ids(path):
    worst_to_best = sorted(read_table(path), key=lambda job: (job["dev_f1"], -job["seed"]))
    return set({job["setting_id"]: job["id"] for job in worst_to_best}.values())


@pytest.mark.sanitize
def test_merge_drops_and_restores_weights(small_sweep, tmp_path):
    out = tmp_path / "r.h5"
    assert run_discosweep("merge", out, small_sweep.out, "--keep-weights", "none").stdout == small_sweep.report
    assert not read_ids_with_weights(out) and not read_arrays(out, groups=["shared"])
    assert set(read_arrays(out, groups=["runs"])) == {
        name for name in read_arrays(small_sweep.out, groups=["runs"]) if "/weights/" not in name
    }
    run_discosweep("merge", out, small_sweep.out, "--keep-weights", "best")
    assert read_ids_with_weights(out) == find_best_seed_ids(out)
    run_discosweep("merge", out, small_sweep.out)
    assert_same_results(out, small_sweep.out)
    assert "keep" in run_discosweep("merge", out, small_sweep.out, "--keep-weights", "some", status=2).stderr


def test_keep_weights_best_tracks_best_seed_across_runs_and_shards(small_sweep, tmp_path):
    out, keep_best = tmp_path / "r.h5", ["--set", "keep_weights=best"]
    for seeds in ("1", "1..6"):
        run_discosweep("run", small_sweep.sweep, "--out", out, *keep_best, "--set", f"seed={seeds}")
        assert read_ids_with_weights(out) == find_best_seed_ids(out) and len(find_best_seed_ids(out)) == 3
    run_discosweep(
        "merge", tmp_path / "m.h5", *run_shards(small_sweep.sweep, tmp_path, 2, *keep_best, "--set", "seed=1..6")
    )
    assert_same_results(tmp_path / "m.h5", out)


def test_status_report_and_merge_read_run_in_progress(long_sweep, tmp_path):
    out, copy = tmp_path / "r.h5", tmp_path / "copy.h5"
    with BackgroundRun(long_sweep.sweep, out, "--workers", 2) as run:
        worker_pids = run.suspend_workers(2, saved_job_count=25)
        saved_jobs = read_finished_jobs(out)
        assert f"done     {len(saved_jobs)}\n" in run_discosweep("status", out).stdout
        report = run_discosweep("report", out).stdout
        assert "missing" in report.lower()
        assert f"the sweep is running, and {len(saved_jobs)} of 60 jobs have finished" in report
        assert run_discosweep("merge", copy, out).stdout.partition("Test F1")[2] == report.partition("Test F1")[2] != ""
        assert read_finished_jobs(copy) == saved_jobs
        send_signal(worker_pids, signal.SIGCONT)
        while run.process.poll() is None:  # until the run has committed its results
            counts_line = run_discosweep("status", out).stdout.splitlines()[1]
            assert int(counts_line.split()[1]) >= len(saved_jobs)
        run.wait_for_exit(0)
    assert_same_results(out, long_sweep.out)
    initial_state = snapshot_directory(tmp_path)
    assert run_discosweep("status", out).stdout == f"{out}: finished\ndone     60\nrunning  0\nfailed   0\nleft     0\n"
    assert "no results found" in run_discosweep("status", tmp_path / "typo.h5", status=2).stderr
    assert snapshot_directory(tmp_path) == initial_state


def test_status_counts_running_jobs_only_while_run_is_alive(tmp_path):
    out = tmp_path / "r.h5"
    with BackgroundRun(
        write_sweep(tmp_path / "s.yaml", seed="1..5", **NON_TERMINATING_SETTINGS), out, "--workers", 2
    ) as run:
        run.suspend_workers(2, saved_job_count=0)
        output = wait_until(lambda: "running  2" in (output := run_discosweep("status", out).stdout) and output)
        assert f"a run is in progress (process {run.process.pid}" in output and "left     3" in output
        run.process.kill()
        run.wait_for_exit()
    assert "running  0\nfailed   0\nleft     5" in run_discosweep("status", out).stdout
