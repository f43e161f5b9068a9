"""Cross-validation by document, and the removal of duplicates between splits."""

import h5py
import numpy as np
import pytest
from sklearn.metrics import f1_score
from support.harness import run_discosweep
from support.sweeps import DATA, read_dataset, read_table, write_sweep

# The header, then one list of fields for each pair: id, doc, split, sense, ...
with open(DATA["pairs"]) as file:
    ROWS = [line.split("\t") for line in file.read().splitlines()]


def write_pairs(directory, rows):
    (directory / "p.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))


def run_sweep(directory, rows=ROWS, **settings):
    """Runs a new sweep on `rows`. Returns the path of its results, and its standard error."""
    write_pairs(directory, rows)
    (directory / "s.h5").unlink(missing_ok=True)
    sweep = write_sweep(directory / "s.yaml", data={"pairs": "p.tsv"}, **settings)
    return directory / "s.h5", run_discosweep("run", sweep, cwd=directory).stderr


def read_fold_ids(results):
    """Returns the dev and test ids of each fold, and asserts that they are equal for all its jobs."""
    ids_by_fold = {}
    with h5py.File(results) as file:
        for job in read_table(results):
            ids = [frozenset(read_dataset(file[f"runs/{job['id']}/ids/{split}"])) for split in ("dev", "test")]
            assert ids_by_fold.setdefault(job["fold"], ids) == ids
    return ids_by_fold


def copy_test_pairs(split):
    return [[f"copy{row[0]}", "leak", split, *row[3:]] for row in ROWS if row[2] == "test"]


def test_folds_test_every_pair_once_without_splitting_documents(tmp_path):
    results, stderr = run_sweep(tmp_path, folds=5, seed="1..2")
    assert "keep_weights: none" in stderr and len(read_table(results)) == 3 * 2 * 5
    ids_by_fold, document_by_id = read_fold_ids(results), {row[0]: row[1] for row in ROWS[1:]}
    assert sorted(pair_id for _, test in ids_by_fold.values() for pair_id in test) == sorted(document_by_id)
    for dev, test in ids_by_fold.values():
        train = document_by_id.keys() - dev - test
        document_counts = [len({document_by_id[pair_id] for pair_id in split}) for split in (train, dev, test)]
        assert sum(document_counts) == len(set(document_by_id.values()))
        assert 240 <= len(test) <= 260 and 0.1 <= len(dev) / (len(dev) + len(train)) < 0.125


def test_seed_is_scored_on_predictions_pooled_over_folds(tmp_path):
    results, _ = run_sweep(tmp_path, folds=3, model=["word", "word+frame"])
    pooled = {}
    with h5py.File(results) as file:
        gold = ["Temporal" in senses for senses in read_dataset(file["examples/all/sense"])]
        all_ids = read_dataset(file["examples/all/id"])
        for job in read_table(results):
            run = file["runs"][job["id"]]
            predictions = pooled.setdefault((job["model"], job["seed"]), np.zeros(len(gold)))
            predictions[run["rows/test"][:]] = run["predictions/test"][:].astype(float) > job["threshold"]
            assert list(read_dataset(run["ids/test"])) == list(all_ids[run["rows/test"][:]])
    f1 = {key: f1_score(gold, predictions) for key, predictions in pooled.items()}
    differences = [f1["word+frame", seed] - f1["word", seed] for seed in (1, 2, 3)]
    stored_test = next(test for test in read_table(results, "tests") if test["b"] == "word")
    assert stored_test["difference"] == pytest.approx(np.mean(differences), abs=1e-12)


@pytest.mark.sanitize
def test_fold_assignment_depends_only_on_documents_and_fold_seed(tmp_path):
    settings = {"folds": 4, "model": "word", "seed": 1, "max_epochs": 1}
    expected = read_fold_ids(run_sweep(tmp_path, **settings)[0])
    reversed_without_split = [row[:2] + row[3:] for row in [ROWS[0], *ROWS[:0:-1]]]
    results, _ = run_sweep(tmp_path, reversed_without_split, **settings | {"seed": 7, "relation": "all"})
    assert read_fold_ids(results) == expected
    assert read_fold_ids(run_sweep(tmp_path, fold_seed=1, **settings)[0]) != expected


def test_corpus_without_split_column_requires_folds(tmp_path):
    write_pairs(tmp_path, [row[3:] for row in ROWS])
    sweep = write_sweep(tmp_path / "s.yaml", data={"pairs": "p.tsv"}, seed=1)
    assert "folds: 10" in run_discosweep("run", sweep, status=2, cwd=tmp_path).stderr
    run_discosweep("run", sweep, "--set", "folds=2", cwd=tmp_path)
    assert [len(test) for _, test in read_fold_ids(tmp_path / "s.h5").values()] == [640, 640]


def test_duplicate_of_test_pair_is_removed_from_train(tmp_path):
    settings = {"model": "frame", "seed": 1}
    (expected,) = read_table(run_sweep(tmp_path, **settings)[0])
    results, stderr = run_sweep(tmp_path, ROWS + copy_test_pairs("train"), **settings)
    assert "Removed from train" in stderr and "400 pairs" in stderr
    (job,) = read_table(results)
    assert (job["examples"], job["test_f1"]) == (expected["examples"], expected["test_f1"])


@pytest.mark.sanitize
def test_duplicate_of_test_pair_is_removed_from_dev(tmp_path):
    settings = {"model": "frame", "seed": 1}
    (expected,) = read_table(run_sweep(tmp_path, **settings)[0])
    results, stderr = run_sweep(tmp_path, ROWS + copy_test_pairs("dev"), **settings)
    assert "Removed from dev" in stderr and read_table(results)[0]["dev_f1"] == expected["dev_f1"]

    write_pairs(tmp_path, [row for row in ROWS if row[2] != "dev"] + copy_test_pairs("dev"))
    stderr = run_discosweep("run", "s.yaml", "-o", "x", cwd=tmp_path, status=2).stderr
    assert "every dev pair is also in test" in stderr


def test_epoch_size_has_lower_bound_with_very_rare_class(tmp_path):
    rows = [list(row) for row in ROWS]
    rows[1][3] = rows[-1][3] = "Comparison"
    (job,) = read_table(run_sweep(tmp_path, rows, relation="all", model="word", seed=1, max_epochs=1)[0])
    train_senses = [row[3] for row in rows if row[2] == "train"]
    max_class_size = max(sum(prefix in senses for senses in train_senses) for prefix in ("Temp", "Cont", "Exp"))
    assert job["examples"] == 4 * (max_class_size // 20) > 40


def test_pairs_are_not_balanced_when_id_only_contains_mined_prefix(tmp_path):
    results, _ = run_sweep(tmp_path, [ROWS[0], *([f"undetermined-{row[0]}", *row[1:]] for row in ROWS[1:])], seed=1)
    assert len(read_table(results, "examples/test")) == 400


def test_import_template_omits_duplicate_removed_from_dev(tmp_path):
    results, _ = run_sweep(tmp_path, [*ROWS, ["copy", "leak", "dev", *ROWS[-1][3:]]], model="frame", seed=1)
    template = [line.split("\t") for line in run_discosweep("import", results, "--template").stdout.splitlines()]
    dev_ids = [pair_id for pair_id, split in template if split == "dev"]
    assert dev_ids == [row[0] for row in ROWS if row[2] == "dev"]
    assert len(dev_ids) == len(read_table(results, "examples/dev")) == 160
