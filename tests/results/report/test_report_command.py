"""`discosweep report` on a real results file."""

import json
import shutil

import h5py
import numpy as np
import pytest
from support.harness import run_discosweep
from support.sweeps import read_table, write_sweep


@pytest.fixture(scope="module")
def original_results(tmp_path_factory):
    """Two relations and two values of frame_dim. The sweep file is in the same directory."""
    directory = tmp_path_factory.mktemp("report")
    sweep_path = write_sweep(directory / "sweep.yaml", relation=["Temporal", "all"], frame_dim=[5, 7], seed="1..2")
    run_discosweep("run", sweep_path, "--out", directory / "results.h5")
    return directory / "results.h5"


@pytest.fixture
def results_copy(original_results, tmp_path):
    return shutil.copy(original_results, tmp_path / "results.h5")


def read_json_report(path, *options):
    return json.loads(run_discosweep("report", path, "--format", "json", *options).stdout)


def replace_dataset(path, name, transform):
    with h5py.File(path, "r+") as file:
        values = transform(file[name][:])
        del file[name]
        file[name] = values


@pytest.mark.sanitize
@pytest.mark.parametrize("format_name", ["text", "markdown", "latex", "csv", "json"])
def test_report_lists_every_test_in_each_format(original_results, format_name):
    options = ["--format", format_name, "--test", "all", "--margin", "2%"]
    output = run_discosweep("report", original_results, *options).stdout
    assert all(name in output for name in ("word+frame", "wilcoxon", "outperform", "tost"))


def test_report_matches_stored_tests(original_results):
    stored = [
        row for row in read_table(original_results, "tests") if (row["test"], row["family"]) == ("two_way", "models")
    ]
    reported = read_json_report(original_results)["comparisons"]
    assert [row["difference"] for row in reported] == pytest.approx([100 * row["difference"] for row in stored])


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "system", ["frame+word:frame_dim=7", "Word+Frame: FRAME_DIM = 7.0", "word+frame:frame_dim=7,tune_words=yes"]
)
def test_compare_accepts_equivalent_spellings_of_a_system(original_results, system):
    expected = read_json_report(original_results, "--compare", "word+frame:frame_dim=7", "word")
    assert {row["a_system"] for row in expected["exploratory"]} == {"word+frame:frame_dim=7"}
    assert read_json_report(original_results, "--compare", system, "word") == expected


@pytest.mark.parametrize(
    ("system", "expected_text"),
    [
        ("wrod", 'did you mean "word"'),
        ("bow", '"bow": the sweep has no such model'),
        ("word:frame_dim=7", 'word has no setting "frame_dim"'),
        ("frame:frame_dim=6", "values of frame_dim are 5, 7"),
        ("frame:frame_dim=wide", "values of frame_dim are 5, 7"),
        ("frame:SEED=1", 'single value of "seed"'),
        ("frame:7", "MODEL:KEY=VALUE"),
    ],
)
def test_compare_rejects_system_that_is_not_planned(original_results, system, expected_text):
    assert expected_text in run_discosweep("report", original_results, "--compare", system, "chance", status=2).stderr


@pytest.mark.sanitize
def test_report_and_run_are_unaffected_by_damaged_evaluation_tables(original_results, results_copy):
    replace_dataset(results_copy, "tests/verdict", lambda verdicts: np.arange(len(verdicts)))
    replace_dataset(results_copy, "summary/systems/f1", lambda scores: scores[:1])
    with h5py.File(results_copy, "r+") as file:
        del file["summary/study"], file["tests/p"]
    expected = run_discosweep("report", original_results).stdout
    assert run_discosweep("report", results_copy).stdout == expected
    assert run_discosweep("run", original_results.with_name("sweep.yaml"), "--out", results_copy).stdout == expected


@pytest.mark.parametrize(
    ("column", "value", "expected_text"),
    [
        ("fold", 3, "/plan/fold is 3"),
        ("fold", -1, "/plan/fold is -1"),
        ("folds", -2, "/plan/folds is -2"),
        ("folds", 2**40, f"/plan/folds is {2**40}"),
    ],
)
def test_report_rejects_invalid_fold_in_plan(results_copy, column, value, expected_text):
    replace_dataset(results_copy, f"plan/{column}", lambda values: np.full_like(values, value))
    assert expected_text in run_discosweep("report", results_copy, status=2).stderr


@pytest.mark.parametrize(("class_count", "cause"), [(0, "classes lists 0 classes"), (33, "expected (400, 33)")])
def test_report_rejects_invalid_number_of_classes(results_copy, class_count, cause):
    with h5py.File(results_copy, "r+") as file:
        file.attrs["classes"] = ";".join(f"class{index}" for index in range(class_count))
    assert cause in run_discosweep("report", results_copy, status=2).stderr


def test_report_rejects_predictions_that_do_not_match_planned_relation(results_copy):
    replace_dataset(results_copy, "plan/relation", lambda relations: np.where(relations == b"all", b"Temporal", b"all"))
    assert "probabilities per pair" in run_discosweep("report", results_copy, status=2).stderr


@pytest.mark.parametrize("dataset", ["plan/frame_dim", "jobs/frame_dim", "plan/vectors"])
def test_report_rejects_missing_setting_column(results_copy, dataset):
    with h5py.File(results_copy, "r+") as file:
        del file[dataset]
    assert f"/{dataset} " in run_discosweep("report", results_copy, status=2).stderr
