"""How a sweep file declares `transformer`. These tests do not need PyTorch."""

import subprocess
import sys

import numpy as np
import pytest
from support.external import PAIR_IDS
from support.harness import run_discosweep
from support.sweeps import read_table, write_sweep

CONSTANT_PROGRAM = 'BEGIN {print "id,probability" > out} FNR > 1 {print $1 "," rate > out}'


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    directory = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", directory], check=True)
    return directory / "bin" / "python"


@pytest.mark.sanitize
def test_missing_packages_are_reported_before_any_job(tmp_path, bare_python):
    programs = {"programs": {"transformer": {"python": bare_python}}}
    sweep = write_sweep(tmp_path / "s.yaml", top=programs, model=["word", "transformer+frame"])
    message = run_discosweep("run", sweep, status=2, env={"PATH": "/usr/bin:/bin"}).stderr
    assert f"torch and transformers cannot be found in {bare_python}" in message
    assert "pip install" in message
    assert [path.name for path in tmp_path.iterdir()] == ["s.yaml"]


@pytest.mark.parametrize(
    ("program", "settings", "expected"),
    [
        ({}, {"learning_rate": -1}, "learning_rate: -1 is out of range"),
        ({}, {"batch_size": "large"}, 'batch_size: "large" is not an integer'),
        ({"settings": {"warmup_ratio": 6}}, {}, "warmup_ratio: 6 is out of range"),
        ({"settings": {"learning_rat": 1}}, {}, 'did you mean "learning_rate"'),
        ({"deterministic": True}, {}, "deterministic"),
        ({"python": "no/such/python"}, {}, "no/such/python"),
        ({}, {"model": "transformer+word"}, "cannot be combined"),
        ({}, {"model": "transformer+frame+word"}, "cannot be combined"),
        (None, {"model": "transfomer"}, 'did you mean "transformer"'),
    ],
)
def test_invalid_declaration_is_rejected_with_its_location(tmp_path, program, settings, expected):
    top = {} if program is None else {"programs": {"transformer": program}}
    sweep = write_sweep(tmp_path / "s.yaml", top=top, **{"model": "transformer"} | settings)
    message = run_discosweep("run", sweep, status=2).stderr.splitlines()[-1]
    assert expected in message and "s.yaml:" in message


@pytest.mark.parametrize("is_map", [False, True])
def test_own_program_named_transformer_keeps_its_meaning(tmp_path, is_map):
    (tmp_path / "constant.awk").write_text(CONSTANT_PROGRAM)
    command = ["awk", "-v", "out={out}", "-v", "rate={learning_rate}", "-f", "constant.awk", "{dev}", "{test}"]
    programs = {"programs": {"transformer": {"command": command} if is_map else command}}
    sweep = write_sweep(tmp_path / "s.yaml", top=programs, model="transformer", seed=1, learning_rate=[0, 1])
    run_discosweep("run", sweep, "--out", tmp_path / "r.h5")
    jobs = read_table(tmp_path / "r.h5")
    assert sorted(job["learning_rate"] for job in jobs) == [0, 1]
    assert "pretrained_model" not in jobs[0]


def test_features_named_transformer_keep_their_meaning(tmp_path):
    np.save(tmp_path / "f.npy", np.random.default_rng(0).random((len(PAIR_IDS), 3)))
    data = {"features": {"transformer": "f.npy"}}
    sweep = write_sweep(tmp_path / "s.yaml", data=data, model="transformer+frame", seed=1)
    run_discosweep("run", sweep, "--out", tmp_path / "r.h5")
    [job] = read_table(tmp_path / "r.h5")
    assert job["features_id"] and job["transe_id"]
