"""Hypothesis tests over seeds and documents, corrections, verdicts and notes."""

import itertools
import re

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from support.mock_sweep import RELATIONS, MockSweep, compute_f1, get_only_row, run_reference_two_way_test, select_rows


def create_two_model_sweep(a_accuracy=0.8, b_accuracy=0.7, seeds=range(1, 6), **options):
    """Returns a sweep that compares the models a and b, and the predictions of each."""
    sweep = MockSweep(**options)
    return sweep, sweep.add_model("a", a_accuracy, seeds, baselines=["b"]), sweep.add_model("b", b_accuracy, seeds)


def get_test_row(sweep, test="two_way", **request_options):
    return get_only_row(sweep.compute_tables(test=test, **request_options)["tests"], test=test, a="a", b="b")


def assert_matches(row, expected):
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-9, abs=1e-13)


def make_difference_function(a, b, gold):
    return lambda mask: compute_f1(a[:, mask], gold[mask]) - compute_f1(b[:, mask], gold[mask])


@pytest.mark.parametrize(("seed_count", "document_count"), [(1, 12), (2, 2), (5, 12), (30, 40), (4, 1), (4, 0)])
def test_two_way_test_matches_reference_implementation(seed_count, document_count):
    sweep, a, b = create_two_model_sweep(seeds=range(seed_count), document_count=document_count)
    units = sweep.documents if document_count > 1 else np.arange(a.shape[1])
    gold, tests = sweep.get_labels("Temporal"), sweep.compute_tables()["tests"]
    assert_matches(
        get_only_row(tests, test="two_way", b="b"),
        run_reference_two_way_test(make_difference_function(a, b, gold), units),
    )

    def compute_gain_over_chance(mask):
        gold_rate, predicted_rate = gold[mask].mean(), a[:, mask].mean(1)
        return compute_f1(a[:, mask], gold[mask]) - 2 * gold_rate * predicted_rate / (gold_rate + predicted_rate)

    assert_matches(
        get_only_row(tests, test="two_way", a="a", b="chance"),
        run_reference_two_way_test(compute_gain_over_chance, units),
    )
    if seed_count > 1:
        assert_matches(
            get_only_row(tests, test="paired_t", b="b"),
            {"p": stats.ttest_rel(compute_f1(a, gold), compute_f1(b, gold)).pvalue},
        )
    assert ("each pair is treated as an independent sample" in sweep.render_unwrapped_report()) == (document_count < 2)
    assert ("applies only to that run" in sweep.render_unwrapped_report()) == (seed_count == 1)


def test_multi_bootstrap_matches_full_enumeration():
    sweep, a, b = create_two_model_sweep(0.74, seeds=range(3), document_count=4)
    compute_differences = make_difference_function(a, b, sweep.get_labels("Temporal"))
    by_documents = np.array(
        [
            compute_differences(np.concatenate([np.flatnonzero(sweep.documents == k) for k in sample]))
            for sample in itertools.product(range(4), repeat=4)
        ]
    )
    deltas = by_documents[:, list(itertools.product(range(3), repeat=3))].mean(-1).ravel()
    row = get_test_row(sweep, "multi_bootstrap")
    assert row["p"] == pytest.approx(2 * min((deltas <= 0).mean(), (deltas >= 0).mean()), abs=0.03)
    assert [(deltas <= row[end]).mean() for end in ("low", "high")] == pytest.approx([0.025, 0.975], abs=0.007)
    assert get_test_row(sweep, "multi_bootstrap", a="a", b="b") == row


def test_two_way_test_pools_folds_and_doubles_document_variance():
    sweep = MockSweep()
    predictions = {model: np.array([sweep.draw_predictions("Temporal", 0.7) for _ in range(3)]) for model in "ab"}
    for model, seed, fold in itertools.product("ab", range(3), range(4)):
        sweep.add_job(
            model,
            seed,
            predictions[model][seed],
            indices=np.flatnonzero(sweep.documents % 4 == fold),
            folds=4,
            fold=fold,
        )
    sweep.set_baselines("a", "b")
    expected = run_reference_two_way_test(
        make_difference_function(predictions["a"], predictions["b"], sweep.get_labels("Temporal")),
        sweep.documents,
        variance_factor=2,
    )
    assert_matches(get_test_row(sweep), expected)
    sweep.predictions["job1"] = sweep.predictions["job0"]
    assert "another fold also tests" in sweep.run_driver(status=2).stderr


def test_random_classifier_is_not_significant_against_chance():
    sweep = MockSweep(pair_count=2000, document_count=50)
    sweep.add_model("uniform", 0.5, range(10), RELATIONS)
    tables = sweep.compute_tables()
    assert {row["verdict"] for row in select_rows(tables["tests"], test="two_way")} == {"undecided"}
    for row in tables["systems"]:  # although its F1 always exceeds that of the "random" baseline
        assert row["f1"] > get_only_row(tables["baselines"], relation=row["relation"], baseline="random")["f1"] + 0.05


def test_random_classifier_is_not_significant_against_chance_with_multi_label_pairs():
    rng = np.random.default_rng(1)
    sweep = MockSweep(
        document_count=50, senses=[";".join(rng.choice(RELATIONS, 2, replace=False)) for _ in range(2000)]
    )
    sweep.add_model("uniform", 0, range(10), ["all"])
    row = get_only_row(sweep.compute_tables()["tests"], test="two_way")
    assert row["verdict"] == "undecided" and abs(row["difference"]) < 0.01


def create_three_model_sweep(**options):
    sweep = MockSweep(**options)
    sweep.add_model("frame", 0.7, relations=RELATIONS)
    sweep.add_model("word", 0.76, relations=RELATIONS)
    sweep.add_model("both", 0.77, relations=RELATIONS, baselines=["word", "frame"])
    return sweep


@pytest.mark.parametrize(("correction", "statsmodels_method"), [("holm", "holm"), ("BH", "fdr_bh")])
def test_correction_is_applied_to_each_family_separately(correction, statsmodels_method):
    tests = create_three_model_sweep().compute_tables(correction=correction)["tests"]
    for (family, size), test in itertools.product([("models", 8), ("chance", 12)], ["two_way", "paired_t"]):
        rows = select_rows(tests, family=family, test=test)
        assert len(rows) == size
        expected = multipletests([row["p"] for row in rows], method=statsmodels_method)[1]
        assert [row["p_adjusted"] for row in rows] == pytest.approx(expected, rel=1e-9)


def test_requested_comparison_is_corrected_with_its_family():
    sweep = create_three_model_sweep()
    declared = select_rows(sweep.compute_tables()["tests"], test="two_way", family="models")
    reverse = select_rows(sweep.compute_tables(a="frame", b="both")["tests"], test="two_way")
    assert {(row["a"], row["family"]) for row in reverse} == {("frame", "models")}
    assert [row["p_adjusted"] for row in reverse] == [row["p_adjusted"] for row in select_rows(declared, b="frame")]
    exploratory = select_rows(sweep.compute_tables(a="word", b="frame")["tests"], test="two_way")
    assert {row["family"] for row in exploratory} == {"exploratory"}
    expected = multipletests([row["p"] for row in declared + exploratory], method="holm")[1][-4:]
    assert [row["p_adjusted"] for row in exploratory] == pytest.approx(expected, rel=1e-9)
    assert "word against frame (exploratory)" in sweep.render_unwrapped_report(a="word", b="frame")


def test_compare_key_defines_family():
    tests = create_three_model_sweep(compare="word\tframe").compute_tables()["tests"]
    assert {(row["a"], row["b"]) for row in select_rows(tests, family="models")} == {("word", "frame")}
    assert (
        'did you mean "frame"'
        in create_three_model_sweep(compare="word\tfrme").run_driver(status=2, check_plan=1).stderr
    )


def test_verdict_follows_difference_and_margin():
    assert get_test_row(create_two_model_sweep(0.9, 0.6)[0])["verdict"] == "better"
    assert get_test_row(create_two_model_sweep(0.6, 0.9)[0])["verdict"] == "worse"
    similar = create_two_model_sweep(0.8, 0.8)[0]
    assert get_test_row(similar)["verdict"] == get_test_row(similar, margin=0.001)["verdict"] == "undecided"
    assert (
        get_test_row(similar, margin=0.15)["verdict"]
        == get_test_row(similar, "tost", margin=0.15)["verdict"]
        == "equivalent"
    )


@pytest.mark.parametrize("test", ["multi_bootstrap", "paired_t", "welch", "sign_flip", "wilcoxon", "aso", "outperform"])
def test_every_method_detects_large_difference_in_both_directions(test):
    sweep = create_two_model_sweep(0.9, 0.6, range(8))[0]
    assert get_test_row(sweep, test)["verdict"] == "better"
    assert get_only_row(sweep.compute_tables(test=test, a="b", b="a")["tests"], test=test)["verdict"] == "worse"


@pytest.mark.parametrize("test", ["sign_flip", "wilcoxon", "outperform"])
def test_discrete_methods_are_undecided_with_three_seeds(test):
    sweep = create_two_model_sweep(0.9, 0.6, range(3))[0]
    assert get_test_row(sweep, test)["verdict"] == "undecided" and get_test_row(sweep, test)["seeds_needed"] >= 6
    sweep.metadata["test"] = test
    assert "plan at least 6 seeds" in sweep.run_driver(check_plan=1).stderr
    assert create_two_model_sweep(seeds=range(3))[0].run_driver(check_plan=1).stderr == ""


def compute_variance_components(leave_one_out):
    """Returns v and w for `leave_one_out`: (document, seed)."""
    document_count, seed_count = leave_one_out.shape
    v = (document_count - 1) * leave_one_out.mean(1).var()
    return v, ((document_count - 1) * leave_one_out.var(0).mean() - v) / max(seed_count - 1, 1)


def compute_leave_one_out_scores(sweep, predictions):
    gold, masks = sweep.get_labels("Temporal"), [sweep.documents != name for name in np.unique(sweep.documents)]
    return np.array([compute_f1(predictions[:, mask], gold[mask]) for mask in masks])


def test_required_seeds_and_floor_follow_from_variance_components():
    sweep = MockSweep(pair_count=1000, document_count=40)
    gold = sweep.get_labels("Temporal")
    a, b = (sweep.draw_predictions("Temporal", 0.8) != (sweep.rng.random((6, 1000)) < 0.3) for _ in "ab")
    for seed in range(6):
        sweep.add_job("a", seed, a[seed]), sweep.add_job("b", seed, b[seed])
    sweep.set_baselines("a", "b")
    v, w = compute_variance_components(compute_leave_one_out_scores(sweep, a) - compute_leave_one_out_scores(sweep, b))
    seed_variance = max((compute_f1(a, gold) - compute_f1(b, gold)).var(ddof=1) / 6, w)
    expected_count = next(n for n in itertools.count(1) if v - w >= 0.75 * (v - w + seed_variance * 6 / n))
    floor = stats.t.isf(0.025, 38) * np.sqrt(v - w)
    assert expected_count > 6
    assert_matches(get_test_row(sweep), {"seeds_needed": expected_count, "floor": floor})
    assert get_test_row(sweep, alpha=0.49)["seeds_needed"] == expected_count
    assert get_test_row(sweep, margin=floor)["seeds_needed"] == "inf"
    assert 2 < get_test_row(sweep, margin=2 * floor)["seeds_needed"] < 50


def test_equivalence_is_corrected_within_its_family():
    sweep = create_three_model_sweep()
    rows = select_rows(sweep.compute_tables(margin=0.08)["tests"], test="two_way", family="models")
    expected = multipletests([row["p_equivalence"] for row in rows], method="holm")[1]
    assert [row["p_equivalence_adjusted"] for row in rows] == pytest.approx(expected, rel=1e-9)
    assert "undecided" in {row["verdict"] for row in rows if row["p_equivalence"] < 0.05}
    assert all(row["p_equivalence_adjusted"] < 0.05 for row in select_rows(rows, verdict="equivalent"))


def test_two_way_test_samples_only_documents_for_deterministic_models():
    sweep = MockSweep()
    a, b = sweep.draw_predictions("Temporal", 0.9), sweep.draw_predictions("Temporal", 0.6)
    for seed in range(5):
        sweep.add_job("a", seed, a), sweep.add_job("b", seed, b), sweep.add_job("copy", seed, a)
    sweep.set_baselines("a", "b", "copy")
    assert_matches(
        get_test_row(sweep),
        run_reference_two_way_test(
            make_difference_function(a[None], b[None], sweep.get_labels("Temporal")), sweep.documents
        ),
    )
    assert (
        get_test_row(sweep, "paired_t")["p"] is None
        and "t-test is undefined: the difference has zero variance over seeds" in sweep.render_unwrapped_report()
    )
    assert [row["p"] for row in select_rows(sweep.compute_tables()["tests"], b="copy")] == [1, 1]
    assert re.search(r"Temporal a b \S+ \[.*?\] <0\.001 – better", sweep.render_unwrapped_report())


def test_paired_tests_match_seeds_by_value():
    sweep = MockSweep()
    a, b = sweep.add_model("a", 0.8, [4, 1, 3, 2], baselines=["b"]), sweep.add_model("b", 0.7, [2, 3, 4, 9])
    gold = sweep.get_labels("Temporal")
    row = get_test_row(sweep)
    assert_matches(
        row, run_reference_two_way_test(make_difference_function(a[[3, 2, 0]], b[:3], gold), sweep.documents)
    )
    assert (row["seeds"], row["left_out"]) == (3, "1, 9")
    assert_matches(
        get_test_row(sweep, "welch"),
        {"p": stats.ttest_ind(compute_f1(a, gold), compute_f1(b, gold), equal_var=False).pvalue},
    )


@pytest.mark.parametrize("b_seeds", [[41, 42, 43, 44], [3, 4, 5, 6], [1], [42]])
def test_two_way_test_is_unpaired_with_fewer_than_two_common_seeds(b_seeds):
    sweep = MockSweep()
    a, b = sweep.add_model("a", 0.9, [1, 2, 3], baselines=["b"]), sweep.add_model("b", 0.6, b_seeds)
    gold, row = sweep.get_labels("Temporal"), get_test_row(sweep)
    u = sum(compute_f1(runs, gold).var(ddof=1) / len(runs) for runs in (a, b) if len(runs) > 1)
    a_scores, b_scores = (compute_leave_one_out_scores(sweep, runs) for runs in (a, b))
    v = 11 * (a_scores.mean(1) - b_scores.mean(1)).var()
    w = compute_variance_components(a_scores)[1] + compute_variance_components(b_scores)[1]
    difference = compute_f1(a, gold).mean() - compute_f1(b, gold).mean()
    assert_matches(row, {"statistic": difference / np.sqrt(max(u, w) + max(v - w, 0)), "difference": difference})
    assert row["verdict"] == "better"
    assert ("treated as independent" if len(b_seeds) > 1 else "one system has a single run") in row["note"]
    assert get_test_row(sweep, "paired_t")["p"] is None


@pytest.mark.parametrize(
    ("request_options", "expected_text"),
    [
        ({"test": "anova"}, 'unknown test "anova"; expected one of two_way'),
        ({"correction": "sidak"}, "expected one of holm"),
        ({"test": "tost"}, "requires an equivalence margin"),
        ({"alpha": 5.0}, "such as 0.05"),
        ({"margin": -0.1}, "between 0 and 100"),
        ({"a": "a", "b": "a"}, "two different systems"),
        ({"a": "chance", "b": "chance"}, "two different systems"),
        ({"a": "a:seed=1", "b": "b"}, 'single value of "seed"'),
        ({"a": "a:depth=1", "b": "b"}, 'no setting "depth"'),
        ({"format": "pdf"}, 'unknown format "pdf"'),
    ],
)
def test_invalid_request_is_rejected(request_options, expected_text):
    assert expected_text in create_two_model_sweep()[0].run_driver(status=2, **request_options).stderr
