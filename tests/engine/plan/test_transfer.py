"""`test_on`, which scores the models of one corpus on others."""

import sys

import h5py
import numpy as np
import pytest
from sklearn.metrics import f1_score
from support.harness import run_discosweep
from support.named_corpora import list_part, run_corpora, write_pairs, write_parts
from support.sweeps import assert_same_results, read_table

PROGRAM = """
import csv, sys
with open(sys.argv[3], "w") as out:
    print("id,probability", file=out)
    for path in sys.argv[1:3]:
        for row in csv.DictReader(open(path), delimiter="\\t"):
            print(row["id"], len(row["arg1"]) / 100, sep=",", file=out)
"""


@pytest.fixture
def corpora(tmp_path):
    entries = write_parts(tmp_path)
    entries["a"]["test_on"] = ["b", "c"]
    return entries


def read_predictions(path, job, target):
    with h5py.File(path) as file:
        return file[f"runs/{job['id']}/predictions/test_{target}"][:]


def read_transfer_scores(path, target):
    return [
        row["f1"] for row in read_table(path, "summary/scores") if (row["corpus"], row["test_corpus"]) == ("a", target)
    ]


@pytest.mark.sanitize
def test_transfer_predictions_equal_those_of_predict(tmp_path, corpora):
    out = tmp_path / "r.h5"
    run_corpora(out, corpora, corpus="a", seed=1, model=["word+frame", "bow"], word_dim=[0, 5])
    for job in read_table(out):
        output = run_discosweep("predict", out, corpora["c"]["pairs"], "--job", job["id"]).stdout
        header, *rows = (line.split("\t") for line in output.splitlines())
        expected = [float(row[header.index("Temporal")]) for row in rows]
        assert read_predictions(out, job, "c") == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("fold_count", [0, 2])
def test_transfer_uses_the_selection_and_threshold_of_the_training_corpus(tmp_path, corpora, fold_count):
    out = tmp_path / "r.h5"
    run_corpora(out, corpora, top={"folds": fold_count}, corpus="a", seed=1, model="frame", rate=[0.1, 0.001])
    chosen = {
        name: [row["id"] for row in read_table(out, "summary/chosen") if row["test_corpus"] == name] for name in "abc"
    }
    assert chosen["a"] == chosen["b"] == chosen["c"]
    jobs = [job for job in read_table(out) if job["id"] in chosen["a"]]
    probabilities = np.mean([read_predictions(out, job, "b") for job in jobs], axis=0)
    labels = ["Temporal" in pair["sense"] for pair in list_part(1, ["test"])]
    expected = f1_score(labels, probabilities >= np.mean([job["threshold"] for job in jobs]))
    assert read_transfer_scores(out, "b") == pytest.approx([expected])


@pytest.mark.parametrize(("keep_weights", "trained_count"), [("all", 0), ("best", 3), ("none", 6)])
def test_added_target_trains_only_jobs_without_weights(tmp_path, corpora, keep_weights, trained_count):
    options = {"top": {"keep_weights": keep_weights}, "corpus": "a"}
    run_corpora(tmp_path / "one.h5", corpora, **options)
    out = tmp_path / "r.h5"
    run_corpora(out, corpora | {"a": corpora["a"] | {"test_on": "b"}}, **options)
    assert f"Ran {trained_count} jobs" in run_corpora(out, corpora, **options).stderr
    assert_same_results(tmp_path / "one.h5", out, groups=("runs", "tests"))


def test_shards_add_a_target_to_the_jobs_of_their_base(tmp_path, corpora):
    run_corpora(tmp_path / "one.h5", corpora, corpus="a")
    out, shards = tmp_path / "r.h5", [tmp_path / f"shard{index}.h5" for index in range(2)]
    run_corpora(out, corpora | {"a": corpora["a"] | {"test_on": "b"}}, corpus="a")
    for index, shard in enumerate(shards):
        assert "Ran 0 jobs" in run_corpora(shard, corpora, "--shard", f"{index}/2", "--base", out, corpus="a").stderr
    run_discosweep("merge", out, *shards)
    assert_same_results(tmp_path / "one.h5", out, groups=("runs", "tests"))


@pytest.mark.parametrize("is_deterministic", [False, True])
def test_program_predicts_targets_that_are_added_later(tmp_path, corpora, is_deterministic):
    (tmp_path / "mine.py").write_text(PROGRAM)
    program = {"command": [sys.executable, "mine.py", "{dev}", "{test}", "{out}"], "deterministic": is_deterministic}
    out, options = tmp_path / "r.h5", {"top": {"programs": {"mine": program}}, "model": "mine", "seed": 1}
    run_corpora(out, corpora | {"a": {"pairs": corpora["a"]["pairs"]}}, **options)
    assert "Ran 1 job " in run_corpora(out, corpora, **options).stderr
    (job,) = (job for job in read_table(out) if job["corpus"] == "a")
    for index, name in ((1, "b"), (2, "c")):
        expected = [len(pair["arg1"]) / 100 for pair in list_part(index, ["test"])]
        assert read_predictions(out, job, name) == pytest.approx(expected)


def test_target_pairs_with_training_text_are_not_scored(tmp_path, corpora):
    long_text = "a sentence that is long enough to identify the document that it is from"
    source, unseen = list_part(0), list_part(2, ["test"])
    source[3]["arg1"] = long_text
    write_pairs(tmp_path / "a.tsv", source)
    dev_pair = next(pair for pair in source if pair["split"] == "dev")
    seen = [
        dev_pair,
        source[1] | {"arg1": source[1]["arg1"].upper() + " ."},
        source[2] | {"arg1": source[2]["arg2"], "arg2": source[2]["arg1"]},
        unseen[0] | {"arg2": long_text},
        unseen[1] | {"doc": source[1]["doc"]},
    ]
    seen = [pair | {"id": f"seen{i}", "split": "test"} for i, pair in enumerate(seen)]
    run_corpora(tmp_path / "clean.h5", corpora, corpus="a")
    write_pairs(tmp_path / "c.tsv", seen + unseen)
    out = tmp_path / "r.h5"
    assert "5 more are not scored" in run_corpora(out, corpora, corpus="a").stderr
    assert read_transfer_scores(out, "c") == read_transfer_scores(tmp_path / "clean.h5", "c")
    assert [row["id"] for row in read_table(out, "examples/a/overlap_c")] == [pair["id"] for pair in seen]


def test_target_without_splits_is_tested_on_all_pairs(tmp_path, corpora):
    write_pairs(tmp_path / "c.tsv", [{k: v for k, v in pair.items() if k != "split"} for pair in list_part(2)])
    run_corpora(tmp_path / "r.h5", corpora, model="word")
    (test_set,) = (row for row in read_table(tmp_path / "r.h5", "summary/test_sets") if row["test_corpus"] == "c")
    assert test_set["pairs"] == len(list_part(2))


def test_features_of_the_target_are_required_and_used(tmp_path, corpora):
    for index, name in enumerate("abc"):
        pairs = list_part(index, ["test"]) if name == "c" else list_part(index)
        np.save(tmp_path / f"{name}.npy", [[float("Temporal" in pair["sense"])] for pair in pairs])
    options = {"model": "oracle", "corpus": "a", "max_epochs": 30, "rate": 0.1}
    for name in "ab":
        corpora[name]["features"] = {"oracle": f"{name}.npy"}
    assert (
        'corpus "c": it has no features "oracle"' in run_corpora(tmp_path / "r.h5", corpora, status=2, **options).stderr
    )
    corpora["c"]["features"] = {"oracle": "c.npy"}
    run_corpora(tmp_path / "r.h5", corpora, **options)
    assert read_transfer_scores(tmp_path / "r.h5", "c") == [1, 1]
    np.save(tmp_path / "c.npy", 1 - np.load(tmp_path / "c.npy"))
    assert "c.npy) has changed" in run_corpora(tmp_path / "r.h5", corpora, status=2, **options).stderr


def test_changed_frames_of_the_target_are_rejected(tmp_path, corpora):
    options = {"corpus": "a", "seed": 1}
    run_corpora(tmp_path / "frame.h5", corpora, model="frame", **options)
    run_corpora(tmp_path / "word.h5", corpora, model="word", **options)
    assert "0 to run" in run_corpora(tmp_path / "frame.h5", corpora, model="frame", **options).stderr
    write_pairs(tmp_path / "c.tsv", [pair | {"frames1": pair["frames2"]} for pair in list_part(2, ["test"])])
    assert (
        "c.tsv) has changed" in run_corpora(tmp_path / "frame.h5", corpora, model="frame", status=2, **options).stderr
    )
    assert "0 to run" in run_corpora(tmp_path / "word.h5", corpora, model="word", **options).stderr


def test_mismatched_classes_are_rejected_by_name(tmp_path, corpora):
    pairs = [pair | {"sense": pair["sense"].replace("Expansion.Conjunction", "Comparison")} for pair in list_part(2)]
    write_pairs(tmp_path / "c.tsv", pairs)
    message = run_corpora(tmp_path / "r.h5", corpora, relation="all", status=2).stderr
    assert 'only "c" has Comparison; only "a" has Expansion' in message


def test_target_that_the_training_corpus_contains_is_rejected(tmp_path, corpora):
    write_pairs(tmp_path / "c.tsv", [pair | {"split": "test"} for pair in list_part(0, ["train"])])
    assert 'occurs in the train or dev pairs of "a"' in run_corpora(tmp_path / "r.h5", corpora, status=2).stderr
