"""Predictions as NumPy, pandas and R write them by default."""

import numpy as np
import pytest
from support.external import PAIRS, get_gold_labels
from support.harness import run_discosweep
from support.sweeps import read_table, write_sweep

IDS = np.arange(1, len(PAIRS) + 1)
PROBABILITIES = 0.2 + 0.6 * get_gold_labels("Temporal")


@pytest.fixture
def results(tmp_path):
    rows = [
        f"{i:05},{pair['split']},{pair['sense']},{pair['arg1']},{pair['arg2']}"
        for i, pair in zip(IDS, PAIRS, strict=True)
    ]
    (tmp_path / "p.csv").write_text("\n".join(["id,split,sense,arg1,arg2", *rows]))
    sweep = write_sweep(tmp_path / "s.yaml", {"pairs": "p.csv"}, model="word", seed=1, max_epochs=1)
    run_discosweep("run", sweep, "--out", tmp_path / "r.h5", "--workers", 1)
    return tmp_path / "r.h5"


@pytest.mark.parametrize("options", [{}, {"delimiter": ","}, {"delimiter": ",", "fmt": "%.1f", "comments": ""}])
def test_float_ids_and_hub_model_name_are_imported(tmp_path, results, options):
    header = options.get("delimiter", " ").join(["id", "probability"])
    np.savetxt(tmp_path / "o.txt", np.column_stack([IDS, PROBABILITIES]), header=header, **options)
    run_discosweep("import", results, tmp_path / "o.txt", "--seed", 1, "--system", "org/bert:large")
    assert {job["model"]: job["test_f1"] for job in read_table(results)}["org_bert_large"] == 1


def test_systems_with_one_model_name_are_rejected(tmp_path, results):
    (tmp_path / "o.csv").write_text("system,seed,id,probability\na/b,1,1,0.5\na_b,2,1,0.5\n")
    assert "would both be named" in run_discosweep("import", results, tmp_path / "o.csv", status=2).stderr
