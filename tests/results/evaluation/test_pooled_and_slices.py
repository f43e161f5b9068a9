"""The pooled and the slice tests, against brute-force implementations of their definitions."""

import json
import subprocess
from typing import NamedTuple

import h5py
import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from support.external import PAIRS
from support.harness import BUILD, run_discosweep
from support.mock_sweep import compute_f1, get_only_row, select_rows
from support.named_corpora import run_corpora, write_pairs
from support.sweeps import read_dataset, read_table, write_sweep

MODELS = {"model": ["word", "word+frame"], "seed": "1..5"}


class Predictions(NamedTuple):
    a: np.ndarray  # (seed, pair) of word+frame
    b: np.ndarray  # of word
    labels: np.ndarray
    documents: np.ndarray
    fold_factor: int


class Sample(NamedTuple):
    differences: np.ndarray  # (seed,)
    leave_one_out: np.ndarray  # (document, seed)
    document_count: int
    fold_factor: int


def read_predictions(path, corpus=""):
    """With folds, the pairs are in corpus order."""
    jobs = [job for job in read_table(path) if job.get("corpus", "") == corpus]
    has_folds = jobs[0]["folds"] > 0
    with h5py.File(path) as file:
        examples = file["/".join(filter(None, ["examples", corpus, "all" if has_folds else "test"]))]
        labels = np.array(["Temporal" in sense for sense in read_dataset(examples["sense"])])
        predictions = {model: np.zeros((5, len(labels)), bool) for model in MODELS["model"]}
        for job in jobs:
            run = file["runs"][job["id"]]
            indices = run["rows/test"][:] if has_folds else slice(None)
            probabilities = run["predictions/test"][:].astype(float)
            predictions[job["model"]][job["seed"] - 1, indices] = probabilities > job["threshold"]
        documents = read_dataset(examples["doc"])
    return Predictions(predictions["word+frame"], predictions["word"], labels, documents, 1 + has_folds)


def create_sample(predictions, mask=None, is_contrast=False):
    a, b, labels, documents, fold_factor = predictions
    mask = np.ones_like(labels) if mask is None else mask

    def subtract_scores(kept):
        return compute_f1(a[:, kept], labels[kept]) - compute_f1(b[:, kept], labels[kept])

    def compute_statistic(kept):
        return subtract_scores(mask & kept) - (subtract_scores(~mask & kept) if is_contrast else 0)

    document_count = min(len(set(documents[side])) for side in ([mask, ~mask] if is_contrast else [mask]))
    leave_one_out = [compute_statistic(documents != name) for name in set(documents[mask | is_contrast])]
    return Sample(compute_statistic(np.ones_like(mask)), np.array(leave_one_out), document_count, fold_factor)


def run_reference_test(samples):
    """The pooled test of docs/pooling-and-slices.md, for five or more seeds. One sample gives the two-way test."""
    differences = np.mean([sample.differences for sample in samples], 0)
    n, scale = len(differences), len(samples) ** -2
    f, m = np.array([(sample.fold_factor, sample.document_count) for sample in samples]).T
    omitted = [sample.leave_one_out for sample in samples]
    u = differences.var(ddof=1) / n
    v = scale * np.array([(len(e) - 1) * e.mean(1).var() for e in omitted])
    w = (scale * np.array([(len(e) - 1) * e.var(0).mean() for e in omitted]) - v) / (n - 1)
    variance = max(u, w.sum()) + max((f * (v - w)).sum(), 0)
    q = ((f * v) ** 2 / (m - 1)).sum()
    degrees = min(max(variance**2 / (u**2 / (n - 1) + q), n - 1), max((f * v).sum() ** 2 / q - 1, 1))
    low, high = stats.t.interval(0.95, degrees, differences.mean(), variance**0.5)
    p_value = 2 * stats.t.sf(abs(differences.mean()) / variance**0.5, degrees)
    return {"difference": differences.mean(), "low": low, "high": high, "p": p_value}


def assert_matches(row, expected):
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-9, abs=1e-12)


def get_document_number(pair):
    return int(pair["doc"].removeprefix("synthetic"))


def write_disjoint_corpora(directory, count):
    parts = {f"c{i}": [pair for pair in PAIRS if get_document_number(pair) % count == i] for i in range(count)}
    return {name: {"pairs": write_pairs(directory / f"{name}.tsv", pairs)} for name, pairs in parts.items()}


def read_summary(path, *flags):
    return " ".join(run_discosweep("report", path, "--table", "answer", *flags).stdout.split())


@pytest.fixture(scope="module")
def pooled_results(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pooled")
    corpora = write_disjoint_corpora(directory, 3)
    corpora["c1"]["folds"] = 2
    run_corpora(directory / "r.h5", corpora, **MODELS, max_epochs=8)
    return directory / "r.h5"


def test_pooled_test_matches_definition_with_and_without_folds(pooled_results):
    samples = [create_sample(read_predictions(pooled_results, f"c{i}")) for i in range(3)]
    row = get_only_row(read_table(pooled_results, "tests"), corpus="pooled", test_corpus="pooled")
    assert_matches(row, run_reference_test(samples))
    results = [run_reference_test([sample]) for sample in samples]
    is_rejected = multipletests([result["p"] for result in results], method="holm")[0]
    count = sum(is_rejected[i] and result["difference"] > 0 for i, result in enumerate(results))
    assert (row["better_count"], row["worse_count"], row["corpora"]) == (count, 0, "c0, c1, c2") and count
    summary = read_summary(pooled_results)
    assert f"on average over these 3 corpora (c0, c1, c2); better on at least {count} of 3 corpora" in summary


def test_random_effects_test_runs_only_on_request_and_has_no_verdict(pooled_results):
    assert "random_effects" not in json.loads(run_discosweep("report", pooled_results, "--format", "json").stdout)
    report = json.loads(run_discosweep("report", pooled_results, "--format", "json", "--test", "random_effects").stdout)
    (row,) = report["random_effects"]
    differences = [comparison["difference"] for comparison in report["comparisons"]]
    assert row["p"] == pytest.approx(stats.ttest_1samp(differences, 0).pvalue, rel=1e-9)
    assert (row["verdict"], report["pooled"][0]["verdict"]) == ("", "better")


def test_main_table_has_corpora_and_their_mean(pooled_results):
    rows = json.loads(run_discosweep("report", pooled_results, "--table", "main", "--format", "json").stdout)["main"]
    for row in rows:
        assert row["Temporal: pooled"] == pytest.approx(np.mean([row[f"Temporal: c{i}"] for i in range(3)]))
    assert [row["Temporal: pooled_verdict"] for row in rows] == ["", "", "", "better"]


@pytest.mark.parametrize("is_renamed", [False, True])
def test_corpora_that_share_a_document_are_not_pooled(tmp_path, is_renamed):
    corpora = write_disjoint_corpora(tmp_path, 2)
    name = "copy" if is_renamed else "synthetic62"
    shared = [pair | {"doc": name} for pair in PAIRS if pair["doc"] == "synthetic62"]
    write_pairs(tmp_path / "c1.tsv", [pair for pair in PAIRS if get_document_number(pair) % 2] + shared)
    report = run_corpora(tmp_path / "r.h5", corpora, model=MODELS["model"], max_epochs=1).stdout
    assert {row["corpus"] for row in read_table(tmp_path / "r.h5", "tests")} == {"c0", "c1"}
    assert "not pooled, because c0 and c1 share" in report and f'"{name}"' in report


def get_genre(pair):
    """The genre `rare` has too few documents for a verdict."""
    number = get_document_number(pair)
    return "rare" if number < 4 else ["news", "fiction", "chat"][number % 3]


@pytest.fixture(scope="module")
def sliced_results(tmp_path_factory):
    directory = tmp_path_factory.mktemp("slices")
    pairs = [
        pair | {"doc": f"GUM_{get_genre(pair)}_{pair['doc']}", "speaker": "" if i % 5 == 0 else f"s{i % 2}"}
        for i, pair in enumerate(PAIRS)
    ]
    data = {"pairs": write_pairs(directory / "pairs.tsv", pairs), "extra_columns": ["speaker"]}
    top = {"folds": 2, "slices": ["genre", "length", "speaker"]}
    sweep = write_sweep(directory / "sweep.yaml", data, top, **MODELS)
    run_discosweep("run", sweep, "--out", directory / "r.h5", "--workers", 1)
    return directory / "r.h5", pairs


def list_slice_masks(pairs):
    lengths = np.array([len(f"{pair['arg1']} {pair['arg2']}".split()) for pair in pairs])
    ends = np.quantile(lengths, [1 / 3, 2 / 3, 1], method="inverted_cdf")
    starts = [lengths.min(), *ends[:2] + 1]
    masks = {f"length={a}..{b}": (a <= lengths) & (lengths <= b) for a, b in zip(starts, ends, strict=True)}
    masks |= {f"genre={g}": np.array([f"_{g}_" in pair["doc"] for pair in pairs]) for g in ("news", "fiction", "chat")}
    return masks | {f"speaker={s}": np.array([pair["speaker"] == s for pair in pairs]) for s in ("s0", "s1")}


@pytest.mark.parametrize(("family", "test"), [("slices", "two_way"), ("contrasts", "contrast")])
def test_slice_tests_match_definition_with_holm_correction(sliced_results, family, test):
    path, pairs = sliced_results
    predictions, masks = read_predictions(path), list_slice_masks(pairs)
    rows = select_rows(read_table(path, "tests"), family=family, test=test)
    results = [run_reference_test([create_sample(predictions, mask, test == "contrast")]) for mask in masks.values()]
    adjusted_p_values = multipletests([result["p"] for result in results], method="holm")[1]
    for (name, mask), result, p_adjusted in zip(masks.items(), results, adjusted_p_values, strict=True):
        expected = result | {"p_adjusted": p_adjusted, "pairs": mask.sum(), "family_size": len(masks)}
        assert_matches(get_only_row(rows, slice=name), expected)
    rare = get_only_row(rows, slice="genre=rare")
    assert (len(rows), rare["verdict"], rare["documents"]) == (len(masks) + 1, "", 4) and np.isnan(rare["p"])


@pytest.mark.sanitize
def test_slices_are_reported_from_the_results_file_alone(sliced_results, tmp_path):
    path, pairs = sliced_results
    predictions, mask = read_predictions(path), list_slice_masks(pairs)["genre=news"]
    report = json.loads(run_discosweep("report", path, "--format", "json").stdout)
    expected = 100 * compute_f1(predictions.b[:, mask], predictions.labels[mask]).mean()
    assert get_only_row(report["slices"], slice="genre=news")["word:f1"] == pytest.approx(expected)
    assert any("fewer than 10 test documents (genre=rare)" in note for note in report["notes"])
    assert pairs[0]["arg1"].encode() not in path.read_bytes()


def test_added_or_edited_slice_column_updates_results_without_training(tmp_path):
    out, model = tmp_path / "r.h5", {"model": "word", "seed": 1, "max_epochs": 1}
    run_discosweep("run", write_sweep(tmp_path / "sweep.yaml", **model), "--out", out)
    jobs = read_table(out)
    for value in ("first", "second"):
        pairs = write_pairs(tmp_path / "pairs.tsv", [pair | {"source": value} for pair in PAIRS])
        data = {"pairs": pairs, "extra_columns": "source"}
        run_discosweep("run", write_sweep(tmp_path / "sweep.yaml", data, {"slices": "source"}, **model), "--out", out)
        assert [row["slice"] for row in read_table(out, "summary/slices")] == [f"source={value}"]
        assert read_table(out) == jobs


@pytest.mark.parametrize(("name", "message"), [("genre", "extra_columns"), ("copy", "1280 values"), ("a/b", "a/b")])
def test_unusable_slice_column_is_rejected(tmp_path, name, message):
    pairs = write_pairs(tmp_path / "pairs.tsv", [pair | {"copy": pair["id"]} for pair in PAIRS])
    sweep = write_sweep(tmp_path / "sweep.yaml", {"pairs": pairs, "extra_columns": "copy"}, {"slices": [name]})
    assert message in run_discosweep("run", sweep, "--out", tmp_path / "r.h5", status=2).stderr


def test_corpora_with_and_without_slices_can_be_merged(tmp_path):
    corpora, paths = write_disjoint_corpora(tmp_path, 2), [tmp_path / "c0.h5", tmp_path / "c1.h5"]
    for path, top in zip(paths, [{}, {"slices": "length"}], strict=True):
        run_corpora(path, {path.stem: corpora[path.stem]}, top=top, model=MODELS["model"], max_epochs=1)
    assert '"c0" was run without slices' in run_discosweep("merge", tmp_path / "r.h5", *paths).stderr
    report = json.loads(run_discosweep("report", tmp_path / "r.h5", "--format", "json").stdout)
    assert {row["test_set"] for row in report["slices"]} == {"Temporal: c1"} and len(report["pooled"]) == 1


def simulate(design):
    driver = BUILD / "tests/results/evaluation/pooled_simulation_driver"
    return [float(rate) for rate in subprocess.check_output([driver, *design.split()], text=True).split()]


def test_pooled_test_holds_its_level_and_has_more_power_than_separate_tests():
    assert max(simulate("600 corpora 4 10 10 0 0")) <= 0.075
    pooled_power, separate_power, _ = simulate("300 corpora 4 30 10 0.2 0")
    assert pooled_power > separate_power + 0.2


def test_slice_tests_hold_their_level_only_with_the_correction():
    contrast_rate, slice_rate, uncorrected_rate = simulate("500 documents 6 15 10 0 0")
    assert max(contrast_rate, slice_rate) <= 0.075 < uncorrected_rate
