"""Sweep files as users of other tools write them, and the list that --dry-run prints."""

import h5py
import pytest
from support.harness import run_discosweep
from support.sweeps import DATA

DATA_SECTION = "data:\n" + "".join(f"  {key}: {path}\n" for key, path in DATA.items())


def run_dry(directory, text, *options, status=0):
    (directory / "s.yaml").write_text(DATA_SECTION + text)
    return run_discosweep("run", "s.yaml", "--dry-run", *options, cwd=directory, status=status)


def test_merge_key_has_lower_precedence_than_own_and_earlier_keys(tmp_path):
    text = (
        "defaults: &defaults {model: word, hidden: 3, batch: 4}\n"
        "sweep:\n  hidden: [5, 6]\n  <<: [*defaults, {batch: 9, relation: Temporal, seed: [1, 2, 3, 7]}]\n"
    )
    assert run_dry(tmp_path, text).stdout.splitlines()[-3:] == [
        "Configurations, with seed 1..3, 7:",
        "  Temporal word vectors=synthetic-vectors.txt hidden=5 batch=4 (0 of 4 done)",
        "  Temporal word vectors=synthetic-vectors.txt hidden=6 batch=4 (0 of 4 done)",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sweep: {lr: 0.1}", 'did you mean "rate"'),
        ("sweep: {learning_rate: 0.1}", 'did you mean "rate"'),
        ("epochs: 3", 'did you mean "max_epochs"? It belongs under sweep:'),
        ("sweep: {sede: 3}", 'did you mean "seed"'),
        ("sweep: {momentum: 3}", "use one of relation, model, seed"),
        ("sweep: {rate: {values: [1, 2]}}", "plain list"),
        ("sweep: {rate: {distribution: log_uniform}}", "{log_uniform: [1e-5, 1e-2]}"),
        ("sweep: {<<: 3}", "requires a map"),
        ("unused: &unused {rate: 0.1}", '"unused" is not a key'),
        ("time_limit: soon", "seconds"),
    ],
)
def test_invalid_key_has_relevant_hint(tmp_path, text, expected):
    assert expected in run_dry(tmp_path, text, status=2).stderr


def test_setting_that_no_model_uses_is_reported_with_its_models(tmp_path):
    stderr = run_dry(tmp_path, "sweep: {model: word, hidden: 3, transe_epochs: 2}").stderr
    assert "transe_epochs has no effect" in stderr and "applies to frame." in stderr and "hidden" not in stderr


@pytest.mark.parametrize(("text", "seconds"), [("1:00:00", 3600), ("2:30", 150), ("1-12", 129600), ("1.5 h", 5400)])
def test_time_limit_accepts_clock_format_and_units(tmp_path, text, seconds):
    sweep = f"sweep: {{model: word, seed: 1, relation: Temporal, max_epochs: 1}}\ntime_limit: {text}\n"
    (tmp_path / "s.yaml").write_text(DATA_SECTION + sweep)
    run_discosweep("run", "s.yaml", "--workers", 1, cwd=tmp_path)
    with h5py.File(tmp_path / "s.h5") as file:
        assert file.attrs["time_limit"] == seconds
