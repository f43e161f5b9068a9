"""A run on existing results trains only the missing jobs, and rejects changed inputs."""

import os
import shutil
from pathlib import Path

import h5py
import pytest
from support.background_run import BackgroundRun, read_finished_jobs, snapshot_directory
from support.harness import run_discosweep
from support.sweeps import DATA, assert_same_results, read_table, write_sweep


@pytest.fixture
def out(small_sweep, tmp_path):
    return shutil.copy(small_sweep.out, tmp_path / "r.h5")


@pytest.mark.sanitize
def test_run_prints_report_without_writing_when_sweep_is_finished(small_sweep, out):
    initial_state = snapshot_directory(out.parent)
    assert run_discosweep("run", small_sweep.sweep, "--out", out).stdout == small_sweep.report
    assert snapshot_directory(out.parent) == initial_state


@pytest.mark.parametrize(
    ("override", "new_job_count"), [("seed=1..5", 6), ("frame_dim=7,8", 6), ("relation=Temporal,Contingency", 9)]
)
@pytest.mark.sanitize
def test_run_trains_only_new_jobs_when_sweep_is_extended(small_sweep, out, override, new_job_count):
    assert (
        f"9 done, {new_job_count} to run"
        in run_discosweep("run", small_sweep.sweep, "--out", out, "--set", override).stderr
    )
    assert read_finished_jobs(small_sweep.out).items() <= read_finished_jobs(out).items()
    run_discosweep("run", small_sweep.sweep, "--out", out.parent / "single.h5", "--set", override)
    assert_same_results(out, out.parent / "single.h5")


def test_run_keeps_unplanned_jobs_when_sweep_is_narrowed(small_sweep, out):
    run_discosweep("run", small_sweep.sweep, "--out", out, "--set", "seed=1..2")
    assert [job["planned"] for job in read_table(out)] == [1] * 6 + [0] * 3
    assert "other    3" in run_discosweep("status", out).stdout
    assert "0 to run" in run_discosweep("run", small_sweep.sweep, "--out", out).stderr
    assert_same_results(out, small_sweep.out)


def test_run_reuses_jobs_after_inputs_are_moved_and_renamed(small_sweep, out, tmp_path):
    moved = {"pairs": "a b.tsv", "vectors": "é.vec", "framenet": "fn"}
    for key, name in moved.items():
        (shutil.copytree if key == "framenet" else shutil.copy)(DATA[key], tmp_path / name)
    sweep = write_sweep(tmp_path / "moved.yaml", data=moved, model=["word+frame", "word", "frame"])
    assert "9 done, 0 to run" in run_discosweep("run", sweep, "--out", out).stderr
    assert "9 done, 3 to run" in run_discosweep("run", sweep, "--out", out, "--set", "seed=1..4").stderr
    assert {test["seeds"] for test in read_table(out, "tests")} == {4}


INPUT_CHANGES = {
    "text": ("pairs", lambda text: text.replace("rese pabo pode", "pode pabo rese rese", 1), "different text"),
    "sense": (
        "pairs",
        lambda text: text.replace("Expansion.Conjunction", "Temporal.Asynchronous", 1),
        "different senses",
    ),
    "rows": ("pairs", lambda text: text[: text.rindex("\n", 0, -1) + 1], "1279 pairs instead of 1280"),
    "vectors": ("vectors", lambda text: text.replace(" 0.", " 1."), "synthetic-vectors.txt"),
}


@pytest.mark.parametrize(("key", "change", "expected_message"), INPUT_CHANGES.values(), ids=INPUT_CHANGES)
def test_run_and_merge_reject_changed_input_by_name(out, tmp_path, key, change, expected_message):
    changed = tmp_path / os.path.basename(DATA[key])
    changed.write_text(change(Path(DATA[key]).read_text()))
    sweep = write_sweep(tmp_path / "s.yaml", data={key: changed})
    run_discosweep("run", sweep, "--out", tmp_path / "other.h5", "--set", "seed=1")
    initial_state = snapshot_directory(tmp_path)
    for command in (
        ["run", sweep, "--out", out],
        ["run", sweep, "--shard", "0/2", "--base", out],
        ["merge", out, "other.h5"],
    ):
        message = run_discosweep(*command, status=2, cwd=tmp_path).stderr
        assert "has changed" in message and expected_message in message
    assert snapshot_directory(tmp_path) == initial_state


def test_run_rejects_changed_input_with_unmerged_jobs(long_sweep, tmp_path):
    with BackgroundRun(long_sweep.sweep, tmp_path / "r.h5", "--workers", 1) as run:
        run.suspend_workers()
        run.process.terminate()
        run.wait_for_exit(75)
    (tmp_path / "p.tsv").write_text(INPUT_CHANGES["sense"][1](Path(DATA["pairs"]).read_text()))
    sweep = write_sweep(tmp_path / "s.yaml", data={"pairs": "p.tsv"})
    initial_state = snapshot_directory(tmp_path)
    assert "has changed" in run_discosweep("run", sweep, "--out", tmp_path / "r.h5", status=2).stderr
    assert snapshot_directory(tmp_path) == initial_state

    run_discosweep("run", sweep, "--out", tmp_path / "other.h5", "--set", "seed=1")
    (tmp_path / "other.h5").rename(tmp_path / "r.h5")
    assert (
        "differs from that of the unmerged jobs"
        in run_discosweep("run", long_sweep.sweep, "--out", tmp_path / "r.h5", status=2).stderr
    )


def test_run_and_merge_reject_different_model_revision(small_sweep, out):
    with h5py.File(out, "r+") as file:
        file["inputs/hash"][list(file["inputs/name"]).index(b"revision:network")] = b"%016x" % 77
    initial_state = snapshot_directory(out.parent)
    for command in (["run", small_sweep.sweep, "--out", out], ["merge", out, small_sweep.out]):
        assert 'revision 77 of "network"' in run_discosweep(*command, status=2).stderr
    assert snapshot_directory(out.parent) == initial_state


@pytest.mark.sanitize
def test_dry_run_prints_requirements_and_writes_no_file(small_sweep, tmp_path):
    output = run_discosweep("run", small_sweep.sweep, "--dry-run", cwd=tmp_path).stdout
    assert "9 to run" in output and "Memory:" in output and "Disk:" in output
    assert not os.listdir(tmp_path)
