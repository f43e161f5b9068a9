"""`threshold:`, which is applied to stored predictions, and the decisions of `predict`."""

import csv
import io
import json
import shutil

import h5py
import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_score
from support.harness import run_discosweep
from support.sweeps import DATA, assert_same_results, read_table, write_sweep


def read_split(path, job, split):
    """Returns the labels and probabilities of `job`."""
    with h5py.File(path) as file:
        run = file[f"runs/{job['id']}"]
        senses = file[f"examples/{'all' if job['folds'] else split}/sense"].asstr()[:]
        senses = senses[run[f"rows/{split}"][:]] if job["folds"] else senses
        return np.array([job["relation"] in sense for sense in senses]), run[f"predictions/{split}"][:].astype(float)


def compute_max_f1(labels, probabilities):
    return max(
        2 * labels[probabilities >= p].sum() / ((probabilities >= p).sum() + labels.sum()) for p in probabilities
    )


@pytest.mark.sanitize
@pytest.mark.parametrize("top", [{}, {"folds": 3}])
def test_changing_threshold_rescores_jobs_without_training(tmp_path, top):
    sweep, path = write_sweep(tmp_path / "s.yaml", top=top, model="word", seed="1..2"), tmp_path / "s.h5"
    run_discosweep("run", sweep, "--out", path)
    original_path, jobs = shutil.copy(path, tmp_path / "original.h5"), read_table(path)
    for job in jobs:
        assert job["dev_f1"] == pytest.approx(compute_max_f1(*read_split(path, job, "dev")))
    overridden = json.loads(run_discosweep("report", path, "--threshold", "0.45", "--format", "json").stdout)

    assert "thresholded at 0.45" in " ".join(
        run_discosweep("run", sweep, "--out", path, "--set", "threshold=0.45").stdout.split()
    )
    assert json.loads(run_discosweep("report", path, "--format", "json").stdout)["f1"] == overridden["f1"]
    for job, original in zip(read_table(path), jobs, strict=True):
        labels, probabilities = read_split(path, job, "test")
        assert (job["threshold"], job["train_seconds"]) == (0.45, original["train_seconds"])
        assert job["test_f1"] == pytest.approx(f1_score(labels, probabilities > 0.45))
        assert job["test_precision"] == pytest.approx(precision_score(labels, probabilities > 0.45, zero_division=0))
    run_discosweep("run", sweep, "--out", path)
    assert_same_results(path, original_path)


def test_changing_threshold_keeps_racing_decisions(tmp_path):
    rates = [0.001, 0.002, 0.004, 0.008, 0.016, 0.03, 0.06, 0.1]
    sweep = write_sweep(tmp_path / "s.yaml", top={"search": {}}, model="word", seed="1..4", rate=rates, max_epochs=2)
    results = []
    for name, threshold in [("a.h5", "dev"), ("a.h5", 0.9), ("a.h5", 0.1), ("a.h5", 0.1), ("b.h5", 0.9)]:
        run_discosweep("run", sweep, "--out", tmp_path / name, "--set", f"threshold={threshold}")
        results.append([job["id"] for job in read_table(tmp_path / name)])
    assert len(results[0]) < 32 and all(ids == results[0] for ids in results)


@pytest.mark.parametrize("value", ["0", "1", "50", "test", "nan", "0.5x"])
def test_invalid_threshold_is_rejected(small_sweep, value):
    assert "between 0 and 1" in run_discosweep("report", small_sweep.out, "--threshold", value, status=2).stderr


@pytest.mark.parametrize("options", [[], ["--mean"]])
def test_predict_decisions_reach_best_dev_f1(small_sweep, options):
    output = run_discosweep("predict", small_sweep.out, DATA["pairs"], "--model", "word", *options).stdout
    dev_ids = {row["id"] for row in read_table(small_sweep.out, "examples/dev")}
    rows = [row for row in csv.DictReader(io.StringIO(output), delimiter="\t") if row["id"] in dev_ids]
    labels = np.array(["Temporal" in row["sense"] for row in rows])
    expected = compute_max_f1(labels, np.array([float(row["Temporal"]) for row in rows]))
    assert f1_score(labels, [int(row["Temporal_decision"]) for row in rows]) == pytest.approx(expected)
