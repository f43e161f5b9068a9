"""Results files of commit 068cb5b (format_version 1) resume, report and predict as they did, and job ids are stable."""

import json
import lzma
import tarfile

import h5py
import pytest
from support.background_run import read_finished_jobs
from support.harness import run_discosweep
from support.released_files import (
    CASES,
    COMPATIBILITY,
    PREDICTING_MODELS,
    predict_new_pairs,
    read_report,
    run_case,
    write_inputs,
)
from support.sweeps import read_arrays, read_table

RELEASE = COMPATIBILITY / "format-1"
# The two-way test no longer counts the seed-by-document interaction twice.
VARIANCE_COLUMNS = {"low", "high", "statistic", "p", "p_adjusted", "two_way_p_adjusted", "floor", "seeds_needed"}
EXTERNAL_MODELS = {"theirs", "seeded", "fixed"}
ID_COLUMNS = ("model", "seed", "fold", "id", "setting_id")


def unpack_release(case, directory):
    """Writes the inputs and the released CASE.h5 into `directory`, and returns the released program's output."""
    write_inputs(directory)
    (directory / f"{case}.h5").write_bytes(lzma.decompress((RELEASE / f"{case}.h5.xz").read_bytes()))
    return json.loads(lzma.decompress((RELEASE / f"{case}.json.xz").read_bytes()))


def list_report_values(report, is_external):
    """Returns the numbers of `report` by (table, row index, column), except VARIANCE_COLUMNS, for the rows whose models
    are all external or all built in."""
    return {
        (table, index, column): value
        for table, rows in report.items()
        for index, row in enumerate(rows)
        if isinstance(row, dict) and all((name in EXTERNAL_MODELS) == is_external for name in list_models(row))
        for column, value in row.items()
        if isinstance(value, int | float)
        and column not in VARIANCE_COLUMNS
        and not ("fixed" in list_models(row) and (column == "seeds" or column.endswith("_sd")))  # it ran once
    }


def list_models(row):
    return [row[key] for key in ("system", "a", "b") if row.get(key, "chance") != "chance"]


@pytest.mark.parametrize("case", CASES)
def test_job_ids_equal_released_ids(case, tmp_path):
    unpack_release(case, tmp_path)
    released_jobs = read_table((tmp_path / f"{case}.h5").rename(tmp_path / "released.h5"))
    jobs = read_table(run_case(case, tmp_path))
    columns = {*ID_COLUMNS, *(name for name in released_jobs[0] if name.endswith("_id"))}
    assert [{name: job[name] for name in columns} for job in jobs] == [
        {name: job[name] for name in columns} for job in released_jobs
    ]


@pytest.mark.parametrize("case", CASES)
def test_released_file_resumes_without_training(case, tmp_path):
    unpack_release(case, tmp_path)
    path = tmp_path / f"{case}.h5"
    durations = {job["id"]: job["train_seconds"] for job in read_table(path)}
    arrays = read_arrays(path, groups=("runs", "shared"))
    run_discosweep("run", f"{case}.yaml", "--set", "alpha=0.01", cwd=tmp_path)  # a new alpha forces a rewrite
    assert {job["id"]: job["train_seconds"] for job in read_table(path)} == durations
    assert all(job["planned"] for job in read_table(path))
    resumed_arrays = read_arrays(path, groups=("runs", "shared"))
    assert all(array.tolist() == resumed_arrays[name].tolist() for name, array in arrays.items())


@pytest.mark.sanitize
@pytest.mark.parametrize("case", CASES)
def test_released_file_reports_released_numbers_at_released_threshold(case, tmp_path):
    """The release thresholded external models on dev, and built-in ones at 0.5."""
    released = unpack_release(case, tmp_path)["report"]
    checked_count = 0
    for options, is_external in (([], True), (["--threshold", "0.5"], False)):
        expected = list_report_values(released, is_external)
        actual = list_report_values(read_report(case, tmp_path, *options), is_external)
        assert {key: actual.get(key) for key in expected} == pytest.approx(expected, abs=1e-9)
        checked_count += len(expected)
    assert checked_count > 30


def test_released_file_is_rescored_and_discloses_its_threshold(tmp_path):
    unpack_release("import", tmp_path)
    path = tmp_path / "import.h5"
    released_jobs, report = read_table(path), read_report("import", tmp_path)
    assert "the threshold (earlier 0.5 for built-in models, dev for others; now dev)" in report["methods"][0]
    run_discosweep("run", "import.yaml", cwd=tmp_path)
    assert read_report("import", tmp_path)["f1"] == report["f1"]
    assert [job["training_dev_f1"] for job in read_table(path)] == [job["dev_f1"] for job in released_jobs]
    assert 0.5 not in [job["threshold"] for job in read_table(path) if job["model"] == "word"]
    assert len(read_table(path, "history")) == 2


@pytest.mark.parametrize("case", PREDICTING_MODELS)
def test_released_file_predicts_released_probabilities(case, tmp_path):
    for model, expected_rows in unpack_release(case, tmp_path)["predictions"].items():
        classes = [name for name in expected_rows[0] if name[0].isupper()]
        assert classes
        for row, expected in zip(predict_new_pairs(case, model, tmp_path), expected_rows, strict=True):
            probabilities = [float(row[name]) for name in classes]
            assert probabilities == pytest.approx([float(expected[name]) for name in classes], abs=1e-5)


@pytest.mark.sanitize
def test_released_part_files_resume_without_repeating_jobs(tmp_path):
    write_inputs(tmp_path)
    with tarfile.open(RELEASE / "binary.h5.parts.tar.xz") as archive:  # of a run that was stopped by SIGTERM
        archive.extractall(tmp_path, filter="data")
    path = tmp_path / "binary.h5"
    saved_jobs = read_finished_jobs(path)
    messages = run_discosweep("run", "binary.yaml", cwd=tmp_path).stderr
    assert saved_jobs and f"{len(saved_jobs)} done, {25 - len(saved_jobs)} to run" in messages
    assert saved_jobs.items() <= read_finished_jobs(path).items() and not (tmp_path / "binary.h5.parts").exists()
    assert predict_new_pairs("binary", "word+frame", tmp_path)


def test_released_file_extends_merges_and_keeps_user_group_with_reserved_name(tmp_path):
    unpack_release("import", tmp_path)
    path, merged_path = tmp_path / "import.h5", tmp_path / "merged.h5"
    with h5py.File(path, "r+") as file:
        file["history/mine"] = [1, 2]
    arrays = read_arrays(path, groups=("runs", "shared"))
    arrays = {name: array for name, array in arrays.items() if "/weights/" not in name}  # a new seed may be the best
    run_discosweep("merge", merged_path, path)
    assert "/history_user" in run_discosweep("run", "import.yaml", "--set", "seed=1..6", cwd=tmp_path).stderr
    for new_path in (path, merged_path):
        new_arrays = read_arrays(new_path, groups=("runs", "shared", "history_user"))
        assert all(array.tolist() == new_arrays[name].tolist() for name, array in arrays.items())
        assert new_arrays["history_user/mine"].tolist() == [1, 2]
    assert max(job["seed"] for job in read_table(path)) == 6
