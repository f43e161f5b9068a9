"""The `errors` command."""

import csv
import io
import json
import shutil

import h5py
import numpy as np
import pytest
from support.external import PAIRS, get_gold_labels, get_split_pairs
from support.harness import run_discosweep
from support.named_corpora import list_part, run_corpora, write_parts
from support.sweeps import DATA, read_table, write_sweep


def list_errors(results, *options):
    return list(csv.DictReader(io.StringIO(run_discosweep("errors", results, *options).stdout), delimiter="\t"))


def count_correct_seeds(results, model):
    gold = get_gold_labels("Temporal", get_split_pairs("test"))
    with h5py.File(results) as file:
        jobs = [job for job in read_table(results) if job["model"] == model]
        return sum(
            (file[f"runs/{job['id']}/predictions/test"][:].astype(float) > job["threshold"]) == gold for job in jobs
        )


def test_errors_match_stored_predictions(small_sweep):
    a, b = (count_correct_seeds(small_sweep.out, model) for model in ("frame", "word"))
    pairs = get_split_pairs("test")
    rows = list_errors(small_sweep.out, "--correct", "frame", "--incorrect", "word")
    expected = [(pairs[i]["id"], pairs[i]["arg2"], a[i], b[i]) for i in np.flatnonzero((a >= 2) & (b <= 1))]
    assert expected == [(r["id"], r["arg2"], int(r["a_correct_seeds"]), int(r["b_correct_seeds"])) for r in rows] != []
    assert all((row["a_prediction"] == "Temporal") == ("Temporal" in row["sense"]) for row in rows)
    assert len(list_errors(small_sweep.out, "--incorrect", "word")) == sum(b <= 1)
    assert len(list_errors(small_sweep.out, "--correct", "word")) == sum(b >= 2)
    output = run_discosweep("errors", small_sweep.out, "--incorrect", "word", "--format", "json").stdout
    assert len(json.loads(output)["errors"]) == sum(b <= 1)


def test_errors_with_folds_and_moved_or_changed_corpus(tmp_path):
    corpus, results = shutil.copy(DATA["pairs"], tmp_path / "pairs.tsv"), tmp_path / "r.h5"
    sweep = write_sweep(tmp_path / "s.yaml", {"pairs": corpus}, model="word", relation="all", seed=1, folds=3)
    run_discosweep("run", sweep, "--out", results, "--workers", 1)
    corpus.write_text(corpus.read_text().replace(PAIRS[0]["arg1"], "other text"))
    assert "has changed" in run_discosweep("errors", results, "--correct", "word", status=2).stderr
    corpus.unlink()
    assert "has moved" in run_discosweep("errors", results, "--correct", "word", status=2).stderr
    correct = list_errors(results, "--correct", "word", "--pairs", DATA["pairs"])
    incorrect = list_errors(results, "--incorrect", "word", "--pairs", DATA["pairs"])
    assert sorted(row["id"] for row in correct + incorrect) == sorted(pair["id"] for pair in PAIRS)
    assert all(row["a_prediction"] in row["sense"] for row in correct)
    assert not any(row["b_prediction"] in row["sense"] for row in incorrect)


def test_errors_read_text_from_each_test_corpus(tmp_path):
    corpora, results = write_parts(tmp_path), tmp_path / "r.h5"
    corpora["a"]["test_on"] = ["c"]
    run_corpora(results, corpora, model="word", seed=1)
    parts = {"a": list_part(0), "b": list_part(1), "c": list_part(2, ["test"])}
    texts = {(name, pair["id"]): pair["arg1"] for name, pairs in parts.items() for pair in pairs}
    rows = list_errors(results, "--incorrect", "word")
    assert {(row["corpus"], row["test_corpus"]) for row in rows} == {("a", "a"), ("a", "c"), ("b", "b")}
    assert all(row["arg1"] == texts[row["test_corpus"], row["id"]] for row in rows)
    assert list_errors(results, "--incorrect", "word", "--test-corpus", "c") == [
        r for r in rows if r["test_corpus"] == "c"
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "specify --correct"),
        (["--correct", "wrod"], "word"),
        (["--correct", "chance"], "specify a model"),
        (["--correct", "word", "--incorrect", "word"], "two different systems"),
        (["--correct", "word", "--relation", "Temporl"], 'did you mean "Temporal"'),
        (["--correct", "word", "--corpus", "a"], "no corpora:"),
        (["--correct", "word", "--format", "xls"], "xls"),
    ],
)
def test_errors_rejects_invalid_options(small_sweep, options, message):
    result = run_discosweep("errors", small_sweep.out, *options, status=2)
    assert message in result.stderr and not result.stdout
