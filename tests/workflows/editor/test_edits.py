"""The `remove`, `rename` and `prune` commands."""

import csv
import io
import shutil
import subprocess

import h5py
import pytest
from support.background_run import wait_until
from support.external import PAIRS, list_comparisons
from support.harness import PROGRAM, run_discosweep
from support.named_corpora import list_part, run_corpora, write_parts
from support.predictions import generate_rows, write_table
from support.programs import Project
from support.sweeps import assert_same_results, list_weight_files, read_table, write_sweep, write_weight_file_sweep


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def list_models(results):
    return sorted({job["model"] for job in read_table(results)})


def import_system(results, name, **options):
    table = write_table(results.with_name("p.csv"), generate_rows(PAIRS, name, (1, 2, 3), **options))
    return run_discosweep("import", results, table)


@pytest.fixture
def results(small_sweep, tmp_path):
    return shutil.copy(small_sweep.out, tmp_path / "r.h5")


def test_remove_restores_tests_and_discloses_removal(results, small_sweep):
    import_system(results, "bret")
    output = run_discosweep("remove", results, "--model", "BRET").stdout
    assert "delete 3 jobs of bret" in output and "analysis history" in output
    assert_same_results(results, small_sweep.out)
    report = " ".join(run_discosweep("report", results).stdout.split())
    assert "the models (earlier bret, frame, word, word+frame; now frame, word, word+frame)" in report
    assert "bret" not in str(read_table(results, "inputs"))


def test_remove_deletes_weight_files_and_only_unused_artifacts(tmp_path):
    sweep, results = write_weight_file_sweep(tmp_path, seed=1), tmp_path / "r.h5"
    run_discosweep("run", sweep, "--out", results, "--workers", 1)
    predict = ["predict", results, tmp_path / "pairs.tsv", "--model", "frame"]
    predictions, files = run_discosweep(*predict).stdout, read_files(tmp_path)
    remove = ["remove", results, "--model", "word", "--model", "frame+word"]
    planned = run_discosweep(*remove, "--dry-run").stdout
    assert read_files(tmp_path) == files and list_weight_files(results)
    assert f"delete {len(list_weight_files(results))} entries" in planned
    assert run_discosweep(*remove).stdout.splitlines()[1:] == planned.splitlines()[1:]
    assert list_models(results) == ["frame"] and not list_weight_files(results)
    assert run_discosweep(*predict).stdout == predictions
    assert "2 to run" in run_discosweep("run", sweep, "--out", results, "--workers", 1).stderr


def test_remove_of_every_trained_model_keeps_imported_systems_usable(results):
    import_system(results, "a")
    run_discosweep("remove", results, "--model", "word", "--model", "frame", "--model", "word+frame")
    import_system(results, "b", noise_seed=1)
    import_system(results, "a", noise_seed=2)
    assert list_comparisons(read_table(results, "tests")) == [("a", "b")]
    assert sum(job["planned"] for job in read_table(results)) == len(read_table(results, "plan")) == 6
    assert "no planned model" in run_discosweep("remove", results, "--model", "a", "--model", "b", status=2).stderr


def test_remove_drops_declared_comparisons_of_the_model(tmp_path):
    top = {"compare": [["word+frame", "word"], ["word", "frame"]]}
    run_discosweep("run", write_sweep(tmp_path / "s.yaml", top=top, seed=1), "--out", tmp_path / "r.h5")
    assert "comparison word vs frame" in run_discosweep("remove", tmp_path / "r.h5", "--model", "frame").stdout
    assert list_comparisons(read_table(tmp_path / "r.h5", "tests")) == [("word+frame", "word")]


def test_rename_equals_import_under_new_name(results, tmp_path):
    expected = shutil.copy(results, tmp_path / "expected.h5")
    import_system(expected, "roberta")
    import_system(results, "robreta")
    run_discosweep("rename", results, "robreta", "roberta")
    assert_same_results(results, expected, groups=("jobs", "runs", "tests", "history", "declared"))
    assert "stale" not in import_system(results, "roberta").stderr


def test_edits_with_corpora_and_folds(tmp_path):
    corpora, results = write_parts(tmp_path), tmp_path / "r.h5"
    run_corpora(results, {name: corpora[name] for name in "ab"}, model=["word", "frame"], seed=1, folds=3, max_epochs=1)
    template = csv.DictReader(io.StringIO(run_discosweep("import", results, "--template").stdout), delimiter="\t")
    senses = {(name, pair["id"]): pair["sense"] for i, name in enumerate("ab") for pair in list_part(i)}
    rows = [row | {"probability": 0.2 + 0.5 * ("Temporal" in senses[row["corpus"], row["id"]])} for row in template]
    table, expected = write_table(tmp_path / "p.csv", rows), shutil.copy(results, tmp_path / "expected.h5")
    run_discosweep("import", expected, table, "--system", "new", "--seed", 1)
    run_discosweep("import", results, table, "--system", "old", "--seed", 1)
    run_discosweep("rename", results, "old", "new")
    assert_same_results(results, expected)
    assert "delete 6 jobs of frame" in run_discosweep("remove", results, "--model", "frame").stdout
    assert list_comparisons(read_table(results, "tests")).count(("new", "word")) >= 2
    assert "nothing to change" in run_discosweep("prune", results).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["remove"], "no model to remove"),
        (["remove", "--model", "wrod"], 'did you mean "word"'),
        (["remove", "--model", ""], "no model"),
        (["rename", "word", "x"], "display_names"),
        (["rename", "bert", "word"], "already in use"),
        (["rename", "bert", "a b"], "not a valid model name"),
        (["prune", "--keep-weights", "some"], "keep_weights"),
    ],
)
def test_invalid_edit_changes_no_file(results, arguments, message):
    import_system(results, "bert")
    files = read_files(results.parent)
    assert message in run_discosweep(arguments[0], results, *arguments[1:], status=2).stderr
    assert read_files(results.parent) == files


def test_prune_deletes_stale_program_jobs_with_their_files(tmp_path):
    project = Project(tmp_path)
    for probability in (0.25, 0.75):
        project.write_script(f'probability={probability}; echo log; echo model > "$4/model"', "{output_directory}")
        project.run_sweep()
    (job,) = project.list_jobs()
    assert "delete 1 job of mine" in project.run_command("prune", "study.h5").stdout
    assert [path.name for path in list_weight_files(project.results)] == [job["id"]]
    assert [path.stem for path in (tmp_path / "study.h5.logs").iterdir()] == [job["id"]]
    assert read_table(project.results) == [job] and project.count_jobs_run() == 0
    project.run_command("prune", "study.h5", "--keep-weights", "none")
    assert not list_weight_files(project.results) and project.count_jobs_run() == 0


def test_prune_keeps_best_weights_and_user_data_and_shrinks_file(results, small_sweep):
    with h5py.File(results, "a") as file:
        file["notes"] = [1, 2]
    size = results.stat().st_size
    assert "weights of 2 jobs of word\n" in run_discosweep("prune", results, "--keep-weights", "best").stdout
    assert sum(job["has_weights"] for job in read_table(results)) == 3 and results.stat().st_size < size
    assert_same_results(results, small_sweep.out, groups=("tests",))
    with h5py.File(results) as file:
        assert list(file["notes"]) == [1, 2]


def test_edits_reject_live_run_and_accept_interrupted_one(tmp_path):
    project = Project(tmp_path)
    project.write_script("touch started; sleep 100", model=["mine", "unigram"])
    sweep = (
        (tmp_path / "study.yaml")
        .read_text()
        .replace('"programs": {', '"programs": {"unigram": {"command": ["false", "{out}"]}, ')
    )
    project.write_file("study.yaml", sweep)
    with subprocess.Popen([PROGRAM, "run", "study.yaml", "--workers", "1"], cwd=tmp_path) as process:
        try:
            wait_until((tmp_path / "started").exists)
            for arguments in (["prune"], ["remove", "--model", "mine"], ["rename", "a", "b", "--dry-run"]):
                error = project.run_command(arguments[0], "study.h5", *arguments[1:], status=2).stderr
                assert "a run is in progress" in error
        finally:
            process.terminate()
    assert "cancel 1 job of mine" in project.run_command("remove", "study.h5", "--model", "mine").stdout
    assert [entry["model"] for entry in read_table(project.results, "plan")] == ["unigram"]
    assert not (tmp_path / "study.h5.parts").exists()
