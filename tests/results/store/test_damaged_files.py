"""Deletes or retypes each dataset and attribute of a results file in turn, and runs every command that reads the file.

A command must either give the same result as for the intact file, or fail with a message that names the file.
By default a seeded sample of the items is damaged; DISCOSWEEP_EXHAUSTIVE=1 selects all, which takes minutes.
"""

import csv
import io
import os
import random
import shutil
import subprocess
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from support.harness import PROGRAM, run_discosweep
from support.sweeps import DATA, read_dataset, read_table, write_sweep

RESULTS_NAME = "damaged.h5"
IS_EXHAUSTIVE = os.environ.get("DISCOSWEEP_EXHAUSTIVE") == "1"
SAMPLE_SIZE = 2  # items for each section and kind of damage
# Items whose damage has caused a crash or a misleading message.
REGRESSION_LABELS = {"jobs/frames_id", "examples/all/doc", "shared/*/vectors"}
SWEEPS = {
    "binary": {"model": ["word", "word+frame"], "frame_dim": [5, 7]},
    "folds": {"model": "word", "relation": "all", "top": {"folds": 3, "keep_weights": "best"}},
}
# The parts of the file to damage. Those of "folds" are the ones that "binary" does not have or does not use.
SECTIONS = {
    "binary": ["attributes", "jobs", "plan", "inputs", "data", "examples", "runs", "shared", "tests", "summary"],
    "folds": ["attributes/classes", "jobs/fold", "plan/fold", "runs", "declared", "examples"],
}
COMMANDS = {
    "status": ["status", RESULTS_NAME],
    "report": ["report", RESULTS_NAME, "--format", "json"],
    "predict": ["predict", RESULTS_NAME, "../new.tsv"],
    "explain": ["explain", RESULTS_NAME, "attention"],
    "template": ["import", RESULTS_NAME, "--template"],
    "merge": ["merge", "merged.h5", RESULTS_NAME],
    "resume": ["run", "../sweep.yaml", "--out", RESULTS_NAME, "--workers", "1"],
    "extend": ["run", "../sweep.yaml", "--out", RESULTS_NAME, "--workers", "1", "--set", "seed=1..3"],
}
WRITTEN_FILES = {"merge": "merged.h5", "extend": RESULTS_NAME}


def convert_losslessly(values):
    """Returns the same values with another type."""
    if values.dtype.kind in "OU":
        return values.astype(h5py.string_dtype())
    if values.dtype.kind == "f":
        return values.astype(np.float64 if values.itemsize < 8 else np.longdouble)
    return values.astype(np.float64 if values.dtype == np.int64 else np.int64)


def convert_to_other_class(values):
    """Replaces strings by numbers, and numbers by strings."""
    if values.dtype.kind in "OU":
        return np.arange(values.size).reshape(values.shape)
    return np.full(values.shape, b"x")


CONVERSIONS = {"delete": None, "mistype": convert_to_other_class}


def list_targets(path, section):
    """Maps a label to the names that are damaged together. An attribute has the name "attributes/NAME"."""
    with h5py.File(path) as file:
        names = [f"attributes/{name}" for name in file.attrs]
        file.visititems(lambda name, item: names.append(name) if isinstance(item, h5py.Dataset) else None)
        # Reports list settings in the order of these columns, so they are written again in that order.
        plan_names = [f"plan/{name}" for name in file["plan"]]
        names = [name for name in names if name not in plan_names] + plan_names
    targets = {}
    for name in filter(lambda name: name.startswith(section), names):
        group, _, *remainder = name.split("/")
        if group in ("runs", "shared"):  # in every group at once, since a command reads only some of them
            label = "/".join([group, "*", *remainder])
        else:  # no command reads /tests or /summary, so each is damaged at once
            label = group if group in ("tests", "summary") else name
        targets.setdefault(label, []).append(name)
    return targets


def sample_targets(targets, seed):
    if IS_EXHAUSTIVE:
        return targets
    labels = random.Random(seed).sample(sorted(targets), min(SAMPLE_SIZE, len(targets)))
    return {label: names for label, names in targets.items() if label in labels or label in REGRESSION_LABELS}


def damage_file(path, names, convert):
    with h5py.File(path, "r+") as file:
        for name in names:
            if name.startswith("attributes/"):
                container, key = file.attrs, name.removeprefix("attributes/")
                values = np.asarray(container[key])
            else:
                container, key = file, name
                values = read_dataset(file[name]) if isinstance(file[name], h5py.Dataset) else None
            del container[key]
            if convert:
                container[key] = convert(values)


def read_stored_jobs(path):
    """Returns /jobs without the columns that differ between runs."""
    return [
        {
            name: value > 0 if name == "train_seconds" else value
            for name, value in job.items()
            if name not in ("host", "kernel")
        }
        for job in read_table(path)
    ]


def run_command(name, damaged_path, directory):
    """Runs the command `name` in `directory`, on a copy of `damaged_path`."""
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    shutil.copy(damaged_path, directory / RESULTS_NAME)
    result = subprocess.run(
        [PROGRAM, *COMMANDS[name]], cwd=directory, capture_output=True, text=True, errors="replace", timeout=600
    )
    has_jobs = result.returncode == 0 and name in WRITTEN_FILES
    result.jobs = read_stored_jobs(directory / WRITTEN_FILES[name]) if has_jobs else []
    return result


def find_changed_columns(jobs, expected_jobs):
    """A deleted column may stay absent. An id may be empty, which `predict` rejects."""
    if len(jobs) != len(expected_jobs):
        return {"id"}
    return {
        name
        for job, expected_job in zip(jobs, expected_jobs, strict=True)
        for name, value in job.items()
        if value != expected_job.get(name) and not (name.endswith("_id") and value == "")
    }


def describe_fault(result, expected, ignored_column=None):
    """Returns None if `result` is a clear error or equals `expected`, except in `ignored_column` of /jobs."""
    if result.returncode in (1, 2):
        is_clear = RESULTS_NAME in result.stderr and "signal" not in result.stderr
        return None if is_clear else f"unclear error: {result.stderr[-300:]}"
    if result.returncode != 0:
        return f"exit status {result.returncode}: {result.stderr[-300:]}"
    if columns := find_changed_columns(result.jobs, expected.jobs) - {ignored_column}:
        return f"changed columns of /jobs: {sorted(columns)}"
    for line, expected_line in zip(result.stdout.splitlines(), expected.stdout.splitlines(), strict=False):
        if line != expected_line:
            return f"output {line[:200]!r} instead of {expected_line[:200]!r}"
    return None if result.stdout == expected.stdout else "output of another length"


def import_uniform_predictions(path):
    """Adds an imported model, so that the file has the table /declared."""
    template = run_discosweep("import", path, "--template").stdout
    with h5py.File(path) as file:
        classes = file.attrs["classes"].split(";")
    header, *rows = csv.reader(io.StringIO(template), delimiter="\t")
    table_path = path.with_name("predictions.csv")
    with table_path.open("w", newline="") as table_file:
        csv.writer(table_file).writerows([header + classes, *(row + [1 / len(classes)] * len(classes) for row in rows)])
    run_discosweep("import", path, table_path, "--system", "uniform", "--seed", 1)


@pytest.fixture(scope="module")
def get_reference(tmp_path_factory):
    """Returns a function from a key of SWEEPS to its intact results file and the result of each command on it."""
    references = {}

    def create_reference(sweep_name):
        directory = tmp_path_factory.mktemp(sweep_name)
        sweep = write_sweep(directory / "sweep.yaml", seed="1..2", max_epochs=1, rate=0.05, **SWEEPS[sweep_name])
        path = directory / "intact.h5"
        run_discosweep("run", sweep, "--out", path, "--workers", 1)
        if sweep_name == "folds":
            import_uniform_predictions(path)
        with open(DATA["pairs"]) as pairs_file:
            (directory / "new.tsv").write_text("".join(pairs_file.readlines()[:21]))
        names = [name for name in COMMANDS if name != "explain" or sweep_name == "binary"]
        results = {name: run_command(name, path, directory / "work") for name in names}
        assert all(result.returncode == 0 and result.stdout for result in results.values()), results
        return SimpleNamespace(path=path, directory=directory, results=results)

    return lambda name: references.get(name) or references.setdefault(name, create_reference(name))


def collect_faults(reference, targets, convert):
    faults = []
    for label, names in targets.items():
        damaged_path = shutil.copy(reference.path, reference.directory / "source.h5")
        damage_file(damaged_path, names, convert)
        # A mistyped column that a command does not use is copied as it is.
        ignored_column = label.removeprefix("jobs/") if convert else None
        for command, expected in reference.results.items():
            result = run_command(command, damaged_path, reference.directory / "work")
            if fault := describe_fault(result, expected, ignored_column):
                faults.append(f"{label}, {command}: {fault}")
    return faults


@pytest.mark.parametrize("damage", CONVERSIONS)
@pytest.mark.parametrize(("sweep_name", "section"), [(name, section) for name in SWEEPS for section in SECTIONS[name]])
def test_commands_give_clear_error_or_same_result_for_each_damaged_item(get_reference, sweep_name, section, damage):
    reference = get_reference(sweep_name)
    targets = list_targets(reference.path, section)
    assert targets
    faults = collect_faults(reference, sample_targets(targets, section + damage), CONVERSIONS[damage])
    assert not faults, "\n".join(faults)


@pytest.mark.sanitize
@pytest.mark.parametrize("sweep_name", SWEEPS)
def test_commands_give_same_result_when_every_item_is_converted_losslessly(get_reference, sweep_name):
    reference = get_reference(sweep_name)
    names = [name for names in list_targets(reference.path, "").values() for name in names]
    converted_path = shutil.copy(reference.path, reference.directory / "source.h5")
    damage_file(converted_path, names, convert_losslessly)
    for command, expected in reference.results.items():
        result = run_command(command, converted_path, reference.directory / "work")
        assert (result.returncode, result.stdout, result.jobs) == (0, expected.stdout, expected.jobs), result.stderr


@pytest.mark.sanitize
def test_commands_give_clear_error_or_same_result_for_each_deleted_group(get_reference):
    reference = get_reference("binary")
    with h5py.File(reference.path) as file:
        targets = {name: [name] for name in file}
    faults = collect_faults(reference, targets, None)
    assert not faults, "\n".join(faults)


def test_predict_selects_same_job_when_dev_f1_is_float32(get_reference):
    reference = get_reference("binary")
    damaged_path = shutil.copy(reference.path, reference.directory / "source.h5")
    damage_file(damaged_path, ["jobs/dev_f1"], np.float32)
    result, expected = run_command("predict", damaged_path, reference.directory / "work"), reference.results["predict"]
    assert (result.stdout, result.stderr) == (expected.stdout, expected.stderr)
