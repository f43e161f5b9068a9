"""The `evaluate` command, and tables with labels or without dev rows."""

import csv
import io
import json
import math
import shutil

import h5py
import numpy as np
import pytest
from sklearn.metrics import f1_score
from support.external import CLASSES, PAIRS, get_gold_labels, get_split_pairs, list_comparisons
from support.harness import run_discosweep
from support.named_corpora import list_part, write_pairs, write_parts
from support.predictions import generate_rows, write_table
from support.sweeps import DATA, read_table

CORPUS, TEST_PAIRS = DATA["pairs"], get_split_pairs("test")


def get_first_class(pair):
    return pair["sense"].split(".")[0]


def generate_labels(pairs, accuracy):
    rng = np.random.default_rng(1)
    return [
        {"id": pair["id"], "label": get_first_class(pair) if rng.random() < accuracy else str(rng.choice(CLASSES))}
        for pair in pairs
    ]


def get_verdicts(results, names=("a", "b")):
    return [row for row in read_table(results, "tests") if (row["a"], row["b"]) == names]


def test_labels_are_scored_as_scikit_learn_does(tmp_path):
    pairs = [{"id": p["id"], "arg1": p["arg1"], "arg2": p["arg2"], "sense": get_first_class(p)} for p in TEST_PAIRS]
    corpus = write_pairs(tmp_path / "gold.tsv", pairs)
    labels = {"good": generate_labels(pairs, 0.8), "poor": generate_labels(pairs, 0.2)}
    tables = [write_table(tmp_path / f"{name}.csv", rows) for name, rows in labels.items()]
    files = sorted(tmp_path.iterdir())
    report = run_discosweep("evaluate", corpus, *tables).stdout
    assert sorted(tmp_path.iterdir()) == files and "dev F1" not in report and "nan" not in report.lower().split()
    assert run_discosweep("evaluate", corpus, *tables, "--out", tmp_path / "r.h5").stdout == report
    assert run_discosweep("report", tmp_path / "r.h5").stdout == report
    for job in read_table(tmp_path / "r.h5"):
        expected = f1_score(
            [p["sense"] for p in pairs], [row["label"] for row in labels[job["model"]]], average="macro"
        )
        assert (job["relation"], job["test_f1"]) == ("all", pytest.approx(expected)) and math.isnan(job["dev_f1"])
        with h5py.File(tmp_path / "r.h5") as file:
            assert list(file[f"runs/{job['id']}/predictions"]) == ["test"]
    assert get_verdicts(tmp_path / "r.h5", ("good", "poor"))[0]["verdict"] == "better"
    assert (
        run_discosweep("errors", tmp_path / "r.h5", "--correct", "good", "--incorrect", "poor").stdout.count("\n") > 50
    )


def test_evaluate_agrees_with_import(small_sweep, tmp_path):
    rows = generate_rows(PAIRS, "a", relation="Temporal") + generate_rows(PAIRS, "b", noise_seed=1, relation="Temporal")
    table, imported = write_table(tmp_path / "p.csv", rows), shutil.copy(small_sweep.out, tmp_path / "imported.h5")
    run_discosweep("import", imported, table)
    run_discosweep("evaluate", CORPUS, table, "--out", tmp_path / "r.h5")
    columns = ("id", "threshold", "dev_f1", "test_f1")
    expected = [[job[name] for name in columns] for job in read_table(imported) if job["model"] in "ab"]
    assert [[job[name] for name in columns] for job in read_table(tmp_path / "r.h5")] == expected
    assert [row["p"] for row in get_verdicts(tmp_path / "r.h5")] == [row["p"] for row in get_verdicts(imported)] != []


def test_probabilities_without_dev_rows_require_fixed_threshold(small_sweep, tmp_path):
    rows = generate_rows(TEST_PAIRS, "a", [1])
    tables = [write_table(tmp_path / "a.csv", rows), write_table(tmp_path / "b.csv", generate_rows(PAIRS, "b"))]
    arguments = ["evaluate", CORPUS, *tables, "--relation", "Temporal", "--out", tmp_path / "r.h5"]
    assert "a has no dev rows" in run_discosweep(*arguments, "--threshold", "dev", status=2).stderr
    assert "thresholded at 0.5" in run_discosweep(*arguments).stderr
    jobs = read_table(tmp_path / "r.h5")
    expected = f1_score(get_gold_labels("Temporal", TEST_PAIRS), [row["probability"] > 0.5 for row in rows])
    assert {job["threshold"] for job in jobs} == {0.5} and jobs[0]["test_f1"] == pytest.approx(expected)
    assert "a has no dev rows" in run_discosweep("report", tmp_path / "r.h5", "--threshold", "dev", status=2).stderr
    run_discosweep("report", tmp_path / "r.h5", "--threshold", "0.4", "--metric", "accuracy")
    assert "results exist" in run_discosweep(*arguments, status=2).stderr
    results = shutil.copy(small_sweep.out, tmp_path / "trained.h5")
    assert "a has no dev rows" in run_discosweep("import", results, tables[0], status=2).stderr
    assert results.read_bytes() == small_sweep.out.read_bytes()


@pytest.mark.parametrize(
    "values", [("0", "1"), ("0.0", "1.0"), ("False", "True"), ("Expansion", "temporal.Synchronous")]
)
def test_binary_labels_are_not_rethresholded(small_sweep, tmp_path, values):
    """On dev the labels are all wrong, so the best threshold would predict only positives."""
    pairs = [pair for pair in PAIRS if pair["split"] != "train"]
    rows = [{"id": p["id"], "label": values[("Temporal" in p["sense"]) == (p["split"] == "test")]} for p in pairs]
    results = shutil.copy(small_sweep.out, tmp_path / "r.h5")
    run_discosweep("import", results, write_table(tmp_path / "p.csv", rows), "--system", "s", "--seed", 1)
    assert [(job["dev_f1"], job["test_f1"]) for job in read_table(results) if job["model"] == "s"] == [(0, 1)]
    assert "The predictions of s are labels" in " ".join(run_discosweep("report", results).stdout.split())


def test_prediction_column_is_preferred_to_gold_label(tmp_path):
    rows = [{"id": pair["id"], "label": get_first_class(pair), "prediction": "Temporal"} for pair in TEST_PAIRS]
    run_discosweep("evaluate", CORPUS, write_table(tmp_path / "p.csv", rows), "--out", tmp_path / "r.h5")
    assert read_table(tmp_path / "r.h5")[0]["test_accuracy"] == pytest.approx(
        get_gold_labels("Temporal", TEST_PAIRS).mean()
    )


def test_sweep_file_supplies_corpora_folds_and_comparisons(tmp_path):
    corpora = write_parts(tmp_path)
    corpora["a"]["folds"] = 3
    sweep = tmp_path / "s.yaml"
    sweep.write_text(json.dumps({"corpora": corpora, "compare": [["y", "x"], ["word", "frame"]]}))
    template = list(csv.DictReader(io.StringIO(run_discosweep("evaluate", sweep, "--template").stdout), delimiter="\t"))
    parts = {"a": list_part(0), "b": list_part(1), "c": list_part(2, ["test"])}
    classes = {(name, pair["id"]): get_first_class(pair) for name, pairs in parts.items() for pair in pairs}
    rows = [row for row in template if row["split"] == "test"]
    x = write_table(tmp_path / "x.csv", [row | {"label": "Temporal"} for row in rows])
    y = write_table(tmp_path / "y.csv", [row | {"label": classes[row["corpus"], row["id"]]} for row in rows])
    result = run_discosweep("evaluate", sweep, x, y, "--out", tmp_path / "r.h5", "--alpha", "0.01")
    assert "word vs frame is omitted" in result.stderr and "post hoc" not in result.stdout
    jobs = [job for job in read_table(tmp_path / "r.h5") if job["model"] == "y"]
    assert [(job["corpus"], job["test_accuracy"]) for job in jobs] == [(name, 1) for name in "aaabc"]
    assert list_comparisons(read_table(tmp_path / "r.h5", "tests")) == [("y", "x")] * 3
    run_discosweep("import", tmp_path / "r.h5", x, "--system", "z", "--seed", 1)
    run_discosweep("rename", tmp_path / "r.h5", "x", "w")
    assert list_comparisons(read_table(tmp_path / "r.h5", "tests")) == [("y", "w")] * 3


@pytest.mark.parametrize(
    ("edit", "options", "message"),
    [
        (lambda rows: rows[1:], [], "no row for 1 of the 400 test pairs"),
        (lambda rows: [*rows, {"id": get_split_pairs("dev")[0]["id"], "label": "Temporal"}], [], "159 of the 160 dev"),
        (lambda rows: [rows[0] | {"label": "Temporl"}, *rows[1:]], [], 'p.csv:2: the label "Temporl"'),
        (lambda rows: [row | {"label": 1} for row in rows], [], "specify --relation"),
        (lambda rows: [row | {"label": 0.7} for row in rows], ["--relation", "Temporal"], 'invalid label "0.7"'),
        (lambda rows: [row | {"label": "Temporal;Expansion"} for row in rows], [], "several senses"),
        (lambda rows: rows, ["--format", "xls"], "xls"),
        (lambda rows: rows, ["--test", "none"], "none"),
        (lambda rows: rows, ["--set", "folds=3"], 'no column "fold"'),
    ],
)
def test_invalid_input_creates_no_file(tmp_path, edit, options, message):
    table = write_table(tmp_path / "p.csv", edit(generate_labels(TEST_PAIRS, 0.5)))
    result = run_discosweep("evaluate", CORPUS, table, "--out", tmp_path / "r.h5", *options, status=2)
    assert message in result.stderr and not result.stdout and list(tmp_path.iterdir()) == [table]


def test_merge_of_evaluations_has_every_system(tmp_path):
    for name, systems, accuracy in (("first", "ab", 0.3), ("second", "c", 0.7)):
        tables = [write_table(tmp_path / f"{s}.csv", generate_labels(TEST_PAIRS, accuracy)) for s in systems]
        run_discosweep("evaluate", CORPUS, *tables, "--out", tmp_path / f"{name}.h5")
    run_discosweep("merge", tmp_path / "r.h5", tmp_path / "first.h5", tmp_path / "second.h5")
    assert sorted(job["model"] for job in read_table(tmp_path / "r.h5") if job["planned"]) == ["a", "b", "c"]
