"""Compares each hypothesis test with SciPy or statsmodels, on seeded samples with ties and zeros."""

import itertools
import subprocess
from collections import namedtuple

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower
from statsmodels.stats.weightstats import ttost_paired
from support.harness import BUILD

DriverResult = namedtuple("DriverResult", "difference low high p statistic statistic_low statistic_high p_equivalence")
A, B = [52, 55, 49, 58, 54, 51], [50, 54, 52, 53, 50, 45]


def run_driver(name, a, b=(), alpha=0.05, margin=0, family_size=1):
    line = " ".join(map(str, [name, alpha, margin, family_size, *map(float, a), "/", *map(float, b)]))
    process = subprocess.run(
        BUILD / "tests/math/stats/stats_driver", input=line, capture_output=True, text=True, check=True
    )
    return [float(field) for field in process.stdout.split()]


def run_test(*arguments, **options):
    return DriverResult(*run_driver(*arguments, **options))


def approx_tightly(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-13, nan_ok=True)


def generate_samples(count, max_size=30):
    """Every second sample is rounded, which produces ties and zeros that are inexact in floating point."""
    rng = np.random.default_rng(count)
    for i in range(count):
        n = rng.integers(3, max_size + 1)
        a, b = rng.normal(0.5 + rng.normal(0, 0.02), 0.02, n), rng.normal(0.5, rng.uniform(0.01, 0.03), n)
        a, b = (a.round(2), b.round(2)) if i % 2 else (a, b)
        if np.ptp((a - b).round(12)) > 0:
            yield a, b


def test_paired_t_and_equivalence_match_scipy_and_statsmodels():
    for (a, b), alpha in zip(generate_samples(60), itertools.cycle([0.05, 0.01, 0.2]), strict=False):
        actual, expected = run_test("paired_t", a, b, alpha, margin=0.02), stats.ttest_rel(a, b)
        assert actual[1:5] == approx_tightly(
            (*expected.confidence_interval(1 - alpha), expected.pvalue, expected.statistic)
        )
        assert actual.p_equivalence == approx_tightly(ttost_paired(a, b, -0.02, 0.02)[0])


@pytest.mark.filterwarnings("ignore:Precision loss")
def test_welch_matches_scipy():
    for a, b in [*((a, b[1:]) for a, b in generate_samples(60)), ([0.5, 0.5, 0.5], [0.1, 0.3])]:
        expected = stats.ttest_ind(a, b, equal_var=False)
        assert run_test("welch", a, b)[1:5] == approx_tightly(
            (*expected.confidence_interval(), expected.pvalue, expected.statistic)
        )


def compute_exact_sign_flip_p(d):
    return stats.permutation_test((d,), np.mean, permutation_type="samples", n_resamples=np.inf).pvalue


def test_exact_sign_flip_matches_scipy():
    for a, b in generate_samples(40, max_size=10):
        assert run_test("sign_flip", a, b).p == approx_tightly(compute_exact_sign_flip_p(np.round((a - b) * 1e12)))


@pytest.mark.parametrize("n", [20, 40])
def test_sign_flip_equals_binomial_test_for_equal_magnitudes(n):
    p = stats.binomtest(n * 13 // 20, n).pvalue
    actual = run_test("sign_flip", [0.1] * (n * 13 // 20) + [-0.1] * (n * 7 // 20)).p
    assert actual == (approx_tightly(p) if n <= 20 else pytest.approx(p, abs=4 * np.sqrt(p / 1e4)))


def test_wilcoxon_matches_scipy():
    for a, b in generate_samples(30, max_size=8):
        method = stats.PermutationMethod(n_resamples=np.inf)
        assert run_test("wilcoxon", a, b).p == approx_tightly(stats.wilcoxon((a - b).round(12), method=method).pvalue)
    d = np.random.default_rng(1).normal(0.1, 1, 700)
    assert run_test("wilcoxon", d[:50]).p == approx_tightly(stats.wilcoxon(d[:50], method="exact").pvalue)
    assert run_test("wilcoxon", d.round(1)).p == approx_tightly(stats.wilcoxon(d.round(1), method="asymptotic").pvalue)


@pytest.mark.parametrize("method", ["holm", "fdr_bh"])
def test_corrections_match_statsmodels_and_ignore_nan(method):
    rng = np.random.default_rng(2)
    for count in (1, 2, 5, 12, 29):
        p = (rng.random(count) ** 3).round(2 if count % 2 else 15)
        assert run_driver(method, [np.nan, *p]) == approx_tightly([np.nan, *multipletests(p, method=method)[1]])


def test_outperformance_interval_matches_scipy_bootstrap():
    for a, b in generate_samples(8):
        wins = (1 + np.sign((a - b).round(12))) / 2
        actual = run_test("outperform", a, b)
        low, high = stats.bootstrap((wins,), np.mean, method="percentile", rng=1).confidence_interval
        assert actual.statistic == approx_tightly(wins.mean())
        assert actual[5:7] == pytest.approx((low, high), abs=1.01 / len(a))


def compute_violation_ratio(a, b):
    t = (np.arange(a.shape[-1] * b.shape[-1]) + 0.5) / (a.shape[-1] * b.shape[-1])
    difference = np.quantile(b, t, -1, method="inverted_cdf") - np.quantile(a, t, -1, method="inverted_cdf")
    total_area = (difference**2).sum(0)
    return np.where(total_area > 0, (difference.clip(0) ** 2).sum(0) / np.maximum(total_area, 1e-300), 0.5)


def test_almost_stochastic_order_matches_numpy():
    rng = np.random.default_rng(3)
    for a, b in generate_samples(10, max_size=9):
        b = b[1:]
        actual, ratio = run_test("aso", a, b, family_size=3), float(compute_violation_ratio(a, b))
        half_width = (
            stats.norm.isf(0.05 / 3)
            * compute_violation_ratio(rng.choice(a, (8000, len(a))), rng.choice(b, (8000, len(b)))).std()
        )
        assert actual.statistic == approx_tightly(ratio) == 1 - run_test("aso", b, a).statistic
        assert actual[5:7] == pytest.approx(np.clip([ratio - half_width, ratio + half_width], 0, 1), abs=0.04)


def test_expected_max_matches_enumeration():
    for (scores, _), k in zip(generate_samples(12, max_size=6), itertools.cycle([1, 2, 3]), strict=False):
        assert run_driver("expected_max", scores, family_size=k) == approx_tightly(
            [np.mean([max(x) for x in itertools.product(scores, repeat=k)])]
        )


@pytest.mark.parametrize("family_size", [1, 12, 48])
def test_required_seeds_match_statsmodels_power_analysis(family_size):
    for size in (0.05, 0.3, 0.5, 1, 1.5):
        exact = TTestPower().solve_power(size, alpha=0.05 / family_size, power=0.8)
        assert run_driver("required_seeds", [-1, 0, 1], margin=size, family_size=family_size) == [np.ceil(exact)]


def test_results_match_known_values():
    p_values = [run_test(name, A, B).p for name in ("paired_t", "welch", "sign_flip", "wilcoxon")]
    assert p_values == pytest.approx([0.120093, 0.205325, 0.15625, 0.15625], abs=1e-6)
    assert run_test("paired_t", A, B, margin=4).p_equivalence == pytest.approx(0.156176, abs=1e-6)
    assert run_test("wilcoxon", [1, 1, 2, -2, 3, 0, 3, 4]).p == approx_tightly(0.09375)
    assert run_test("aso", [1, 4, 5], [2, 3]).statistic == approx_tightly(2 / 15)


def test_p_value_is_one_for_equal_scores():
    assert [run_test(name, A, A).p for name in ("paired_t", "welch", "sign_flip", "wilcoxon")] == approx_tightly(
        [1] * 4
    )
    assert run_test("paired_t", A, A)[:3] == (0, 0, 0)
    assert run_test("welch", [1, 1], [1, 1, 1]).p == 1
    assert run_test("outperform", A, A).statistic == run_test("aso", A, A).statistic == 0.5
    assert np.isnan(run_test("paired_t", A, A, margin=1).p_equivalence)


def test_t_tests_are_undefined_for_constant_difference():
    b = np.array([0.3, 0.41, 0.57, 0.62, 0.7])
    assert np.ptp(b + 0.1 - b) > 0
    assert np.isnan(run_test("paired_t", b + 0.1, b).p)
    assert np.isnan(run_test("welch", [1, 1], [2, 2]).p)
    assert run_test("sign_flip", b + 0.1, b).p == run_test("wilcoxon", b + 0.1, b).p == approx_tightly(2 / 32)


@pytest.mark.parametrize("name", ["paired_t", "welch", "sign_flip", "wilcoxon", "aso", "outperform"])
def test_result_is_undefined_for_one_seed(name):
    actual = run_test(name, [0.6], [0.5])
    assert actual.difference == approx_tightly(0.1)
    assert np.isnan(actual[1:]).all()
