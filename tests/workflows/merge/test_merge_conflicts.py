"""Merges of runs that differ in their processor type, simulated by two kernel builds, or in their options."""

import csv
import io
import os

import h5py
import numpy as np
import pytest
from support.harness import run_discosweep
from support.sweeps import DATA, read_table, write_sweep


@pytest.mark.sanitize
def test_merge_keeps_artifact_copy_that_each_job_was_trained_with(tmp_path):
    for relation, kernels in (("Temporal", ""), ("Contingency", "plain")):
        sweep = write_sweep(
            tmp_path / "s.yaml", relation=relation, model="frame", seed=1, frame_dim=40, transe_epochs=300
        )
        run_discosweep("run", sweep, "--out", tmp_path / relation, env=os.environ | {"DISCOSWEEP_KERNELS": kernels})
    run_discosweep("merge", "all.h5", "Temporal", "Contingency", cwd=tmp_path)
    jobs = read_table(tmp_path / "all.h5")
    if jobs[0]["kernel"] == jobs[1]["kernel"]:
        pytest.skip("this processor supports only one kernel build")
    assert jobs[0]["transe_id"] != jobs[1]["transe_id"] and jobs[0]["framenet_id"] == jobs[1]["framenet_id"]
    output = run_discosweep("predict", tmp_path / "all.h5", DATA["pairs"]).stdout
    rows = [row for row in csv.DictReader(io.StringIO(output), delimiter="\t") if row["split"] == "test"]
    with h5py.File(tmp_path / "all.h5") as file:
        for job in jobs:
            stored = file[f"runs/{job['id']}/predictions/test"][:]
            np.testing.assert_allclose([float(row[job["relation"]]) for row in rows], stored, atol=1e-5)


def test_merge_and_run_report_replaced_margin_and_absent_weights(tmp_path):
    run_discosweep(
        "run", write_sweep(tmp_path / "a.yaml", seed=1, top={"margin": "2%", "keep_weights": "none"}), cwd=tmp_path
    )
    run_discosweep("run", write_sweep(tmp_path / "b.yaml", seed=2), cwd=tmp_path)
    assert 'different "margin"' in run_discosweep("merge", "c.h5", "a.h5", "b.h5", cwd=tmp_path).stderr
    assert (
        "3 of the finished jobs have no stored weights"
        in run_discosweep("run", "a.yaml", "--set", "keep_weights=all", cwd=tmp_path).stderr
    )
