"""`predict` validates the arrays that the English models read from a results file."""

import shutil

import h5py
import numpy as np
import pytest
from support.harness import run_discosweep
from support.sweeps import read_table, write_sweep

NEW_PAIRS = "arg1\targ2\tframes1\tframes2\nunseen words\there too\t\t\n"


@pytest.fixture(scope="module")
def trained_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stored_arrays")
    sweep = write_sweep(directory / "s.yaml", model="word+frame", seed=1)
    run_discosweep("run", sweep, "--out", directory / "r.h5")
    return directory / "r.h5"


def run_predict(path, status=0):
    return run_discosweep("predict", path, "-", "--model", "word+frame", input=NEW_PAIRS, status=status)


def copy_with_modified_array(source_path, directory, name_template, modify):
    """Copies the results file and replaces one array by modify(array), or deletes it if that is None."""
    path = shutil.copy(source_path, directory / "modified.h5")
    name = name_template.format(**read_table(path)[0])
    with h5py.File(path, "r+") as file:
        array = modify(file[name][:])
        del file[name]
        if array is not None:
            file[name] = array
    return path, name


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("name_template", "modify"),
    [
        ("runs/{id}/weights/attention", lambda array: None),
        ("runs/{id}/weights/hidden_from_word", np.transpose),
        ("runs/{id}/weights/word_vectors", lambda array: array[1:]),
        ("runs/{id}/weights/word_rows", lambda array: array + 1_000_000),
        ("runs/{id}/weights/word_rows", np.zeros_like),
        ("shared/{transe_id}/frame_vectors", lambda array: array[1:]),
        ("shared/{framenet_id}/triples", lambda array: array + 1_000_000),
        ("shared/{framenet_id}/frames", lambda array: None),
    ],
)
def test_predict_rejects_invalid_array_by_name(trained_path, tmp_path, name_template, modify):
    path, name = copy_with_modified_array(trained_path, tmp_path, name_template, modify)
    message = run_predict(path, status=2).stderr
    assert "modified.h5" in message
    assert name in message


@pytest.mark.parametrize("name_template", ["runs/{id}/weights/output", "shared/{transe_id}/frame_vectors"])
def test_predict_converts_double_precision_array(trained_path, tmp_path, name_template):
    path, _ = copy_with_modified_array(trained_path, tmp_path, name_template, lambda array: array.astype(np.float64))
    assert run_predict(path).stdout == run_predict(trained_path).stdout
