"""The summary and the methods paragraph state what was run, left out and changed."""

import json
import shutil

import numpy as np
import pytest
from support.harness import run_discosweep
from support.mock_sweep import MockSweep, get_only_row
from support.sweeps import read_table


def read_report(path, *options):
    return json.loads(run_discosweep("report", path, "--format", "json", *options).stdout)


def test_methods_disclose_changes_after_verdicts(small_sweep, tmp_path):
    path = shutil.copy(small_sweep.out, tmp_path)
    assert [(row["seeds"], row["alpha"], row["threshold"]) for row in read_table(path, "history")] == [
        ("1..3", 0.05, "dev")
    ]
    original_methods = read_report(path)["methods"]
    assert "the significance level (earlier 0.05; now 0.1)" in read_report(path, "--alpha", "0.1")["methods"][0]
    assert read_report(path)["methods"] == original_methods

    changes = ["seed=2..3", "margin=2%", "compare=[word, frame]"]
    run_discosweep("run", small_sweep.sweep, "--out", path, *(f"--set={change}" for change in changes))
    report = read_report(path)
    for expected in ("seeds (earlier 1..3; now 2, 3)", "(earlier none; now 2 points)", "family; now word vs frame)"):
        assert expected in report["methods"][0]
    assert "the other seeds (1) of frame, word and word+frame" in report["answer"][-1]

    run_discosweep("run", small_sweep.sweep, "--out", path)
    run_discosweep("merge", tmp_path / "merged.h5", path)
    assert len(read_table(tmp_path / "merged.h5", "history")) == 2
    assert "seeds (earlier 2, 3; now 1..3)" in read_report(tmp_path / "merged.h5")["methods"][0]


def test_compare_accepts_components_in_any_order(small_sweep):
    (row,) = read_report(small_sweep.out, "--compare", "frame+word", "word")["comparisons"]
    assert (row["a"], row["b"]) == ("word+frame", "word")


def test_deterministic_model_is_reported_as_one_run():
    sweep = MockSweep()
    sweep.add_model("net", 0.9, range(1, 4), baselines=["rules"])
    predictions = sweep.draw_predictions("Temporal", 0.8)
    for seed in range(1, 4):
        sweep.add_job("rules", seed, predictions)
    sweep.models["rules"]["deterministic"] = True
    row = get_only_row(sweep.compute_tables()["systems"], model="rules")
    assert (row["seeds"], row["f1_sd"]) == (1, None)
    assert "rules is deterministic and was run once. Each other model was run with 3" in sweep.render_unwrapped_report()


def test_summary_qualifies_one_seed_and_gives_no_verdict_without_results():
    sweep = MockSweep()
    sweep.add_model("a", 0.9, [1], baselines=["broken"])
    sweep.add_job("broken", 1, state="failed")
    summary = json.loads(sweep.render_report("json"))["answer"]
    assert "a against broken: no results on Temporal." in summary
    assert "With one seed (a), a verdict applies only to that run." in summary


def test_chance_score_is_shown_and_trivial_baseline_is_named():
    sweep = MockSweep(pair_count=2000, document_count=50)
    gold = sweep.get_labels("Temporal")
    runs = gold & (sweep.rng.random((5, len(gold))) < 0.1)
    for seed, predictions in enumerate(runs):
        sweep.add_job("precise", seed, predictions)
    report = json.loads(sweep.render_report("json"))
    (row,), rates = report["chance"], runs.mean(1)
    assert row["b_score"] == pytest.approx(100 * np.mean(2 * rates * gold.mean() / (rates + gold.mean())))
    assert row["verdict"] == "better" and row["a_score"] - row["b_score"] == pytest.approx(row["difference"])
    assert report["answer"][1].startswith(f"precise is below a trivial baseline on Temporal ({row['a_score']:.1f} ")


@pytest.mark.parametrize("name", ["system", "table", "display_name", "model", "user_sd"])
def test_relation_name_is_not_taken_for_another_column(name):
    sweep = MockSweep(senses=[name, "user"] * 50)
    sweep.add_model("word", 1, relations=[name, "user"])
    assert "word 100.0 ± 0.0 100.0 ± 0.0 random 50.0 50.0" in sweep.render_unwrapped_report()
    header = sweep.render_report("csv").splitlines()[0].split(",")
    assert len(header) == len(set(header))


def test_methods_give_pair_count_of_each_test_set():
    sweep = MockSweep(senses=["Temporal", "Expansion", "Other"] * 40)
    sweep.add_model("word", 0.8, [1])
    sweep.add_job("word", 1, np.eye(4)[np.arange(120) % 4], "all")
    report = sweep.render_unwrapped_report()
    assert "For Temporal, the test split has 120 pairs" in report and "For all, the test split has 80 pairs" in report


def test_margin_option_completes_declared_equivalence_test():
    sweep = MockSweep(test="tost")
    sweep.add_model("a", 0.8, baselines=["b"]), sweep.add_model("b", 0.8)
    assert get_only_row(sweep.compute_tables(margin=0.2)["tests"], test="tost", b="b")["verdict"] == "equivalent"
