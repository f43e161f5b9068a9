"""Weight files are written once, follow the results file, and cost only their own job when they are lost."""

import os
import shutil
from types import SimpleNamespace

import h5py
import pytest
from support.background_run import snapshot_directory
from support.harness import run_discosweep
from support.sweeps import assert_same_results, list_weight_files, read_table, write_weight_file_sweep

ARRAY_GROUPS = ("runs", "shared")


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    directory = tmp_path_factory.mktemp("weight_files")
    sweep, out = write_weight_file_sweep(directory, model=["frame", "word"]), directory / "r.h5"
    report = run_discosweep("run", sweep, "--out", out, "--workers", 1).stdout
    pairs = directory / "pairs.tsv"
    return SimpleNamespace(sweep=sweep, out=out, report=report, pairs=pairs, predictions=predict(out, pairs).stdout)


def copy_results(source, destination):
    shutil.copytree(f"{source}.weights", f"{destination}.weights")
    return shutil.copy(source, destination)


@pytest.fixture
def out(reference, tmp_path):
    return copy_results(reference.out, tmp_path / "r.h5")


def predict(results, pairs, *options, status=0):
    return run_discosweep("predict", results, pairs, "--model", "word", *options, status=status)


def run_sweep(reference, results, *options):
    return run_discosweep("run", reference.sweep, "--out", results, "--workers", 1, *options)


def list_job_weight_files(results):
    return [path for path in list_weight_files(results) if not path.name.startswith("shared-")]


def get_file_identities(results):
    return {(path.name, path.stat().st_ino, path.stat().st_mtime_ns) for path in list_weight_files(results)}


def test_only_large_weights_have_file_and_relative_link(reference):
    jobs = read_table(reference.out)
    assert {path.stem for path in list_job_weight_files(reference.out)} == {
        job["id"] for job in jobs if job["model"] == "word"
    }
    with h5py.File(reference.out) as file:
        assert file.attrs["format_version"] == 2
        for job in jobs:
            run = file["runs"][job["id"]]
            link_path = getattr(run.get("weights", getlink=True), "filename", None)
            assert link_path == (f"r.h5.weights/{job['id']}.h5" if job["model"] == "word" else None)
            assert len(run["weights"]) > 0


@pytest.mark.parametrize("change", ["seed=1..4", "margin=2%"])
def test_small_change_rewrites_no_weight_file(reference, out, change):
    identities = get_file_identities(out)
    run_sweep(reference, out, "--set", change)
    assert identities <= get_file_identities(out)
    assert len(list_weight_files(out)) == len(identities) + (change == "seed=1..4")


def test_results_file_stays_bounded_after_many_commits(reference, out):
    for margin in range(1, 16):
        run_sweep(reference, out, "--set", f"margin={margin}%")
    assert out.stat().st_size < reference.out.stat().st_size + 1_300_000
    assert_same_results(out, reference.out, groups=ARRAY_GROUPS)


@pytest.mark.parametrize("renames_directory", [True, False])
def test_renamed_results_predict_and_run_repairs_links(reference, out, renames_directory):
    renamed = out.rename(out.with_name("new name.h5"))
    if renames_directory:
        os.rename(f"{out}.weights", f"{renamed}.weights")
    assert predict(renamed, reference.pairs).stdout == reference.predictions
    assert "6 done, 0 to run" in run_sweep(reference, renamed).stderr
    shutil.rmtree(f"{out}.weights", ignore_errors=True)
    assert_same_results(renamed, reference.out)


def test_new_results_do_not_overwrite_the_weights_of_renamed_ones(reference, out):
    renamed = out.rename(out.with_name("old.h5"))
    assert "old.h5.weights" in run_discosweep("run", reference.sweep, "--out", out, status=2).stderr
    assert predict(renamed, reference.pairs).stdout == reference.predictions
    renamed.unlink()
    assert "0 done, 6 to run" in run_sweep(reference, out).stderr


@pytest.mark.sanitize
def test_commands_without_weight_directory_work_or_name_it_and_run_restores_it(reference, out):
    shutil.rmtree(f"{out}.weights")
    assert run_discosweep("report", out).returncode == run_discosweep("status", out).returncode == 0
    assert "r.h5.weights/" in predict(out, reference.pairs, status=2).stderr
    assert "6 done, 0 to run" in run_sweep(reference, out, "--set", "keep_weights=none", "--set", "margin=2%").stderr
    messages = run_sweep(reference, out).stderr
    assert "3 weight files are missing" in messages and "3 done, 3 to run" in messages
    assert_same_results(out, reference.out)


def test_run_restores_shared_input_without_training(reference, out):
    (path,) = set(list_weight_files(out)) - set(list_job_weight_files(out))
    path.unlink()
    assert "6 done, 0 to run" in run_sweep(reference, out).stderr
    assert_same_results(out, reference.out)


@pytest.mark.sanitize
@pytest.mark.parametrize("damage", ["delete", "truncate", "overwrite", "swap"])
def test_damaged_weight_file_is_named_and_costs_one_job(reference, out, tmp_path, damage):
    path, other_path, _ = list_job_weight_files(out)
    content = path.read_bytes()
    path.unlink()
    if damage == "truncate":
        path.write_bytes(content[:100_000])
    elif damage == "overwrite":
        path.write_bytes(content[:200_000] + bytes(64) + content[200_064:])
    elif damage == "swap":
        shutil.copy(other_path, path)
    assert path.name in run_discosweep("predict", out, reference.pairs, "--job", path.stem, status=2).stderr
    run_discosweep("predict", out, reference.pairs, "--job", other_path.stem)

    merged = tmp_path / "merged.h5"
    result = run_discosweep("merge", merged, out)
    assert path.name in result.stderr and result.stdout == reference.report
    assert [job["id"] for job in read_table(merged) if not job["has_weights"]] == [path.stem]

    if damage in ("overwrite", "swap"):  # `run` does not read weights
        path.unlink()
    assert "5 done, 1 to run" in run_sweep(reference, out).stderr
    assert_same_results(out, reference.out)


@pytest.mark.sanitize
def test_merge_writes_self_contained_file_that_run_extends(reference, tmp_path):
    merged = tmp_path / "merged.h5"
    run_discosweep("merge", merged, reference.out)
    assert os.listdir(tmp_path) == ["merged.h5"]
    assert_same_results(merged, reference.out)
    run_sweep(reference, merged, "--set", "margin=2%")
    assert len(list_weight_files(merged)) == 4 and merged.stat().st_size < 1.2 * reference.out.stat().st_size
    assert predict(merged, reference.pairs).stdout == reference.predictions


def test_merge_into_results_replaces_their_weight_directory(reference, out, tmp_path):
    run_discosweep("merge", out, reference.out)
    assert os.listdir(tmp_path) == ["r.h5"]
    assert_same_results(out, reference.out)


@pytest.mark.sanitize
def test_merge_links_weight_files_of_shards(reference, tmp_path):
    shards = [tmp_path / "shards" / f"{index}.h5" for index in range(2)]
    shards[0].parent.mkdir()
    for index, shard in enumerate(shards):
        run_sweep(reference, shard, "--shard", f"{index}/2")
    shard_identities = set.union(*map(get_file_identities, shards))
    run_discosweep("merge", "--link-weights", tmp_path / "r.h5", *shards)
    shutil.rmtree(shards[0].parent)
    assert get_file_identities(tmp_path / "r.h5") <= shard_identities
    assert_same_results(tmp_path / "r.h5", reference.out)


def test_keep_weights_best_leaves_file_of_best_seed_only(reference, tmp_path):
    out = tmp_path / "r.h5"
    for seeds in ("1", "1..5"):
        run_sweep(reference, out, "--set", "keep_weights=best", "--set", f"seed={seeds}")
        best = max((job for job in read_table(out) if job["model"] == "word"), key=lambda job: job["dev_f1"])
        assert [path.stem for path in list_job_weight_files(out)] == [best["id"]]


def test_rejected_merge_changes_no_file(reference, out, tmp_path):
    other = copy_results(reference.out, tmp_path / "other.h5")
    run_sweep(reference, other, "--set", "seed=1..5")
    with h5py.File(other, "r+") as file:
        del file["runs"][max(job["id"] for job in read_table(other) if job["seed"] > 3)]

    def snapshot_files():
        return {path: state for path, state in snapshot_directory(tmp_path).items() if state}

    initial_state = snapshot_files()
    for options in (["--keep-weights", "best"], ["--link-weights"]):
        run_discosweep("merge", out, other, *options, status=2)
        assert snapshot_files() == initial_state
