"""Model selection on dev, and the summary tables."""

import itertools
import json
import re

import numpy as np
import pytest
from sklearn import metrics
from support.mock_sweep import RELATIONS, MockSweep, compute_f1, get_only_row, run_reference_two_way_test, select_rows


def test_selection_uses_dev_f1_and_reads_only_selected_predictions():
    sweep = MockSweep()
    for seed, dev_f1 in enumerate([0.9, 0.1, 0.4]):
        sweep.add_job("m", seed, scores={"dev_f1": dev_f1, "test_f1": 0.99}, frame_dim=25)
    selected_predictions = sweep.add_model("m", 0.6, range(3), frame_dim=50)
    tables = sweep.compute_tables()
    assert [get_only_row(tables["systems"])[name] for name in ("settings", "tried")] == ["frame_dim=50", 2]
    assert [row["f1"] for row in tables["scores"]] == pytest.approx(
        compute_f1(selected_predictions, sweep.get_labels("Temporal"))
    )
    assert [(row["id"], row["best"]) for row in tables["chosen"]] == [("job3", 1), ("job4", 0), ("job5", 0)]
    assert {row["value"]: row["f1"] for row in tables["dimensions"]} == pytest.approx(
        {25: 0.99, 50: get_only_row(tables["systems"])["f1"]}
    )
    dev_scores = [job["dev_f1"] for job in sweep.jobs]
    expected = [np.mean([max(sample) for sample in itertools.product(dev_scores, repeat=k)]) for k in range(1, 7)]
    assert [row["dev_f1"] for row in tables["budget"]] == pytest.approx(expected)


@pytest.mark.parametrize("job_options", [{"state": "pending", "dropped": 1}, {"state": "failed"}])
def test_selection_prefers_configuration_with_more_seeds_over_higher_dev_f1(job_options):
    sweep = MockSweep()
    sweep.add_job("m", 1, scores={"dev_f1": 0.99}, rate=0.1, dropped=job_options.get("dropped", 0))
    sweep.add_job("m", 2, rate=0.1, **job_options)
    sweep.add_model("m", 0.6, [1, 2], rate=0.001)
    tables = sweep.compute_tables()
    assert [get_only_row(tables["systems"])[name] for name in ("settings", "missing")] == ["rate=0.001", ""]
    assert get_only_row(tables["systems"])["finalists"] == 2 - job_options.get("dropped", 0)
    assert get_only_row(tables["study"])["state"] == "finished" and tables["tests"]


def test_selection_uses_dropped_configuration_only_when_requested():
    sweep = MockSweep()
    sweep.add_model("m", 0.6, [1], vectors_file="a,b", dropped=1)
    sweep.add_job("m", 1, state="failed", vectors_file="c")
    assert get_only_row(sweep.compute_tables()["systems"])["f1"] is None
    assert (
        get_only_row(sweep.compute_tables(a="m:vectors_file=a,b", b="chance")["tests"], test="two_way")["difference"]
        > 0
    )


def test_selection_is_separate_in_each_fold():
    sweep = MockSweep()
    predictions = {dim: sweep.draw_predictions("Temporal", 0.7) for dim in (25, 50)}
    for (dim, runs), fold in itertools.product(predictions.items(), range(3)):
        dev_f1 = 0.9 if (dim, fold) == (25, 0) else dim / 100
        rows = np.flatnonzero(sweep.documents % 3 == fold)
        sweep.add_job("m", 1, runs, indices=rows, scores={"dev_f1": dev_f1}, folds=3, fold=fold, frame_dim=dim)
    tables, gold = sweep.compute_tables(), sweep.get_labels("Temporal")
    assert get_only_row(tables["systems"])["settings"] == "frame_dim=25 (1 fold); frame_dim=50 (2 folds)"
    assert get_only_row(tables["scores"])["f1"] == pytest.approx(
        compute_f1(np.where(sweep.documents % 3, predictions[50], predictions[25]), gold)
    )
    assert get_only_row(tables["dimensions"], value=25)["f1"] == pytest.approx(compute_f1(predictions[25], gold))


def test_fold_assignments_are_excluded_from_selection():
    sweep = MockSweep()
    for fold_seed, fold in itertools.product([1, 2], range(2)):
        rows = np.flatnonzero(sweep.documents // fold_seed % 2 == fold)
        sweep.add_job(
            "m", 1, sweep.draw_predictions("Temporal", 0.7), indices=rows, folds=2, fold=fold, fold_seed=fold_seed
        )
    assert [row["test_set"] for row in sweep.compute_tables()["systems"]] == [
        "Temporal:fold_seed=1",
        "Temporal:fold_seed=2",
    ]


def create_sweep_with_two_vector_files():
    sweep = MockSweep()
    for name, (vectors, accuracy) in itertools.product(["word", "both"], [("a.bin", 0.6), ("b.bin", 0.9)]):
        sweep.add_model(name, accuracy, vectors=vectors, tune_words=0)
    sweep.add_model("frame", 0.6, frame_dim=25)
    sweep.add_model("frame", 0.7, frame_dim=50)
    sweep.set_baselines("both", "word", "frame")
    return sweep


def get_compared_systems(tables):
    return {(row["a_system"], row["b_system"]) for row in tables["tests"] if row["b"] != "chance"}


def test_by_axes_are_reported_separately_and_compared_at_equal_values():
    assert get_compared_systems(create_sweep_with_two_vector_files().compute_tables()) == {
        ("both:vectors=a.bin", "word:vectors=a.bin"),
        ("both:vectors=b.bin", "word:vectors=b.bin"),
        ("both:vectors=a.bin", "frame"),
        ("both:vectors=b.bin", "frame"),
    }


def test_comparison_accepts_any_two_configurations():
    sweep = create_sweep_with_two_vector_files()
    for pair in [("word:vectors=b.bin", "word:vectors=a.bin"), ("frame:frame_dim=50", "frame:frame_dim=25")]:
        tables = sweep.compute_tables(a=pair[0], b=pair[1])
        assert get_compared_systems(tables) == {pair}
        assert all(row["family"] == "exploratory" and row["difference"] > 0 for row in tables["tests"])
    assert get_compared_systems(sweep.compute_tables(a="both:vectors=a.bin", b="word")) == {
        ("both:vectors=a.bin", "word:vectors=a.bin")
    }
    assert "values of frame_dim are 25, 50" in sweep.run_driver(status=2, a="frame:frame_dim=7", b="chance").stderr


@pytest.mark.parametrize(
    ("metadata", "state", "expected_text"),
    [
        ({"shard": "0/3"}, "finished", "shard 0/3"),
        ({"searching": 1}, "finished", "search has unfinished rounds"),
        ({}, "pending", "5 of 6 jobs have finished"),
    ],
)
def test_incomplete_sweep_has_scores_but_no_verdict(metadata, state, expected_text):
    sweep = MockSweep(**metadata)
    sweep.add_model("m", 0.9)
    sweep.add_job("m", 6, sweep.draw_predictions("Temporal", 0.9), state=state)
    tables = sweep.compute_tables()
    assert not tables["tests"] and get_only_row(tables["systems"])["f1"] > 0.7
    report = json.loads(sweep.render_report("json"))
    (summary,) = report["answer"]
    assert summary.startswith("No verdict") and expected_text in summary
    assert report.keys() == {"title", "answer", "f1", "systems", "data", "methods"} | (
        {"notes"} if state == "pending" else set()
    )


def test_failed_seeds_are_listed_and_not_scored():
    sweep = MockSweep()
    a = sweep.add_model("a", 0.9, [1, 2, 4], baselines=["b"])
    sweep.add_job("a", 3, state="failed")
    sweep.add_model("b", 0.6, [1, 2, 3, 4])
    for seed in range(1, 5):
        sweep.add_job("broken", seed, state="failed")
    sweep.set_baselines("b", "broken")
    tables, report = sweep.compute_tables(test="all"), sweep.render_unwrapped_report()
    assert get_only_row(tables["systems"], model="a")["f1"] == pytest.approx(
        compute_f1(a, sweep.get_labels("Temporal")).mean()
    )
    assert [row["missing"] for row in tables["systems"]] == ["3", "", "1..4"]
    assert {(row["p"], row["verdict"]) for row in select_rows(tables["tests"], b="broken")} == {(None, "")}
    assert "5 jobs failed" in report and "starred means: 3 (a on Temporal)" in report and "killed by signal 9" in report
    assert re.search(r"\bbroken \*– ", report)


def test_jobs_are_ignored_when_not_in_latest_plan():
    sweep = MockSweep()
    sweep.add_model("m", 0.6, rate=0.1)
    sweep.add_model("m", 0.9, rate=0.2)
    del sweep.plan[5:]
    assert get_only_row(sweep.compute_tables()["systems"])["dev_f1"] == pytest.approx(0.6)


def test_predictions_use_threshold_of_their_job():
    sweep = MockSweep()
    for seed, threshold in enumerate([0.15, 0.5]):
        sweep.add_job("m", seed, 0.1 + 0.1 * sweep.get_labels("Temporal"), scores={"threshold": threshold})
    tables = sweep.compute_tables()
    assert [row["f1"] for row in tables["scores"]] == [1, 0]
    assert get_only_row(tables["systems"])["no_positives"] == "1"
    rate = sweep.get_labels("Temporal").mean()
    assert [row["f1"] for row in tables["baselines"]] == pytest.approx([rate, 2 * rate / (1 + rate)])


def test_multi_class_scores_match_scikit_learn():
    sweep = MockSweep()
    sweep.senses[::5] = ["Temporal;Expansion"] * len(sweep.senses[::5])
    a, b = (
        sweep.add_model("a", 0.7, range(3), ["all"], ["b"]).argmax(-1),
        sweep.add_model("b", 0.3, range(3), ["all"]).argmax(-1),
    )
    classes = [[RELATIONS.index(sense) for sense in senses.split(";")] for senses in sweep.senses]

    def get_gold_classes(predictions):
        return np.array(
            [predicted if predicted in gold else gold[0] for predicted, gold in zip(predictions, classes, strict=True)]
        )

    tables = sweep.compute_tables()
    by_class = np.mean(
        [
            metrics.precision_recall_fscore_support(get_gold_classes(predictions), predictions, average=None)[:3]
            for predictions in a
        ],
        0,
    )
    rows = select_rows(tables["classes"], model="a")
    assert np.array([[row[name] for row in rows] for name in ("precision", "recall", "f1")]) == pytest.approx(by_class)
    system = get_only_row(tables["systems"], model="a")
    assert (system["f1"], system["accuracy"]) == pytest.approx(
        (by_class[2].mean(), np.mean([get_gold_classes(s) == s for s in a]))
    )
    confusion = np.mean([metrics.confusion_matrix(get_gold_classes(predictions), predictions) for predictions in a], 0)
    assert [row["pairs"] for row in select_rows(tables["confusion"], model="a")] == pytest.approx(confusion.ravel())

    for name, scored_classes in [("", range(4)), ("Expansion", [2])]:

        def compute_differences(mask, scored_classes=scored_classes):
            scores = [
                np.mean([compute_f1(s[mask] == k, get_gold_classes(s)[mask] == k) for k in scored_classes])
                for s in (*a, *b)
            ]
            return np.subtract(scores[:3], scores[3:])

        row = get_only_row(tables["tests"], test="two_way", b="b", **{"class": name})
        assert row["p"] == pytest.approx(
            run_reference_two_way_test(compute_differences, sweep.documents)["p"], rel=1e-9
        )
        assert row["family"] == ("classes" if name else "models")
