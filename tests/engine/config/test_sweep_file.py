"""The semantics of a sweep file, and the error message for each kind of invalid input."""

import re
import shutil

import pytest
from support.harness import run_discosweep
from support.sweeps import DATA, DEMO, read_table, write_sweep

SWEEP_PREFIX = "data:\n" + "".join(f"  {key}: {path}\n" for key, path in DATA.items()) + "sweep:\n"
with open(DATA["pairs"]) as file:
    HEADER, *ROWS = file.read().splitlines()


def count_jobs(sweep, *options):
    return int(re.search(r"(\d+) jobs? in the sweep", run_discosweep("run", sweep, "--dry-run", *options).stdout)[1])


def run_invalid_sweep(tmp_path, sweep, *options):
    """Asserts that the run is rejected with one message and writes no file. Returns its standard error."""
    initial_paths = set(tmp_path.iterdir())
    result = run_discosweep("run", sweep, "--out", tmp_path / "r.h5", *options, status=2)
    assert set(tmp_path.iterdir()) == initial_paths and not result.stdout
    assert result.stderr.count("discosweep: ") == 1
    return result.stderr


def test_axis_multiplies_only_models_that_use_its_setting(tmp_path):
    sweep = write_sweep(tmp_path / "s.yaml", frame_dim=[4, 5, 6], word_dim=[0, 12, 3], seed=[1, "1..2"])
    run_discosweep("run", sweep, "--out", tmp_path / "r.h5")
    jobs = read_table(tmp_path / "r.h5")
    assert len({job["id"] for job in jobs}) == len(jobs) == 2 * (3 + 2 + 6)
    assert {(job["frame_dim"], job["attention"]) for job in jobs if job["model"] == "word"} == {(0, 0)}
    assert {(job["word_dim"], job["vectors"]) for job in jobs if job["model"] == "frame"} == {(0, "")}


def test_dry_run_counts_default_jobs_without_writing_files(tmp_path):
    (tmp_path / "s.yaml").write_text(SWEEP_PREFIX)
    stdout = run_discosweep("run", "s.yaml", "--dry-run", cwd=tmp_path).stdout
    assert "90 jobs" in stdout and "Memory" in stdout and "Disk" in stdout and "keep_weights: all" in stdout
    assert [path.name for path in tmp_path.iterdir()] == ["s.yaml"]


def test_list_of_vector_files_is_an_axis(tmp_path):
    lines = (DEMO / "synthetic-vectors.txt").read_text().splitlines()[1:]
    (tmp_path / "short.txt").write_text("".join(" ".join(line.split()[:5]) + "\n" for line in lines))
    sweep = write_sweep(tmp_path / "s.yaml", data={"vectors": [DATA["vectors"], "short.txt"]}, seed="1..2")
    run_discosweep("run", sweep, "--out", tmp_path / "r.h5")
    labels_and_dims = {(job["vectors"], job["word_dim"]) for job in read_table(tmp_path / "r.h5")}
    assert labels_and_dims == {("", 0), ("synthetic-vectors.txt", 12), ("short.txt", 4)}
    for test in read_table(tmp_path / "r.h5", "tests"):
        assert test["b"] != "word" or ("short" in test["a_settings"]) == ("short" in test["b_settings"])


@pytest.mark.sanitize
def test_job_is_independent_of_spelling_key_order_and_paths(tmp_path):
    shutil.copytree(DEMO, tmp_path / "my data")
    (tmp_path / "my data" / "synthetic-vectors.txt").rename(tmp_path / "my data" / "other name")
    variant = (
        "\ufeff# a title\r\n\r\nSWEEP:\r\n  Max_Epochs:\u00a02e0\r\n  Model: FRAME + Word\r\n"
        "  rate: .0010\r\n  tune_words: Yes\r\n"
        "  seed:\r\n  - '2'\r\n  - 1\r\n  relation: temporal\r\n"
        "Data: {pairs: synthetic-pairs.tsv, vectors: other name, FrameNet: synthetic-framenet/}\r\n"
    )
    (tmp_path / "my data" / "s.yaml").write_bytes(variant.encode())
    (tmp_path / "s.yaml").write_text(
        SWEEP_PREFIX + "  relation: Temporal\n  model: word+frame\n  seed: 1..2\n  max_epochs: 2\n"
    )
    run_discosweep("run", "s.yaml", cwd=tmp_path)
    run_discosweep("run", "my data/s.yaml", "--out", "variant.h5", cwd=tmp_path)
    keys = ("id", "model", "relation", "test_f1")
    expected, actual = (
        [[job[key] for key in keys] for job in read_table(tmp_path / name)] for name in ("s.h5", "variant.h5")
    )
    assert len(expected) == 2 and actual == expected


@pytest.mark.parametrize(
    ("override", "job_count"),
    [("seed=1..5", 15), ("sweep.seed=[4, 9]", 6), ("model=word,frame", 6), ("folds=4", 36), ("hidden=3,4", 18)],
)
def test_override_replaces_key(tmp_path, override, job_count):
    assert count_jobs(write_sweep(tmp_path / "s.yaml"), "--set", override) == job_count


def test_override_path_is_relative_to_working_directory(tmp_path):
    sweep = write_sweep(tmp_path / "s.yaml", data={"pairs": "absent.tsv"})
    assert (
        "1280 pairs" in run_discosweep("run", sweep, "--dry-run", "--set", "pairs=synthetic-pairs.tsv", cwd=DEMO).stdout
    )


@pytest.mark.parametrize(
    ("lines", "line_number", "expected"),
    [
        ("  frame_dims: 5", 6, 'did you mean "frame_dim"'),
        ("  seed: 1\n  model: [word, word+frames]", 7, 'did you mean "word+frame"'),
        ("  relation: Temporel", 6, 'did you mean "Temporal"'),
        ("  relation: Cause", 6, 'did you mean "Contingency.Cause"'),
        ("  relation: Comparison", 6, "has no positive pair for Comparison"),
        ("  model: word+rae", 6, "cannot be combined"),
        ("  seed: 1\n  seed: 2", 7, "seed"),
        ("  seed: 1-10", 6, "1..10"),
        ("  seed: 9..2", 6, "lower bound first"),
        ("  seed: 1..99999999", 6, "more than 1000000 values"),
        ("  seed: []", 6, "empty list"),
        ("  hidden:", 6, "no value"),
        ("  hidden: 0", 6, "out of range"),
        ("  hidden: 2.5", 6, "not an integer"),
        ("  rate: 0,001", 6, "write a list as"),
        ("  rate: [0,001]", 6, "out of range"),
        ("  weight_decay: [0,01]", 6, "leading zero"),
        ("  rate: nan", 6, "not a number"),
        ("  tune_words: maybe", 6, "true or false"),
        ("  word_dim: 13", 6, "only 12 dimensions"),
        ("  folds: 1", 6, "2 or more"),
        ("  folds: [2, 3]", 6, "one value"),
        ("  folds: 65", 6, "has 64"),
        ("  rate: {log_uniform: [0.001, 0.1]}", 6, "budget"),
        ("  dropout: {log_uniform: [0, 0.5]}", 6, "must be positive"),
        ("  rate: {loguniform: [1, 2]}", 6, 'did you mean "log_uniform"'),
        ("  margin: 2%", 6, "belongs at the top level"),
        ("hidden: 5", 6, "belongs under sweep:"),
        ("margin: 0.5", 6, "0.5% or 50%"),
        ("keep_weights: bets", 6, 'did you mean "best"'),
        ("by: word_dims", 6, 'did you mean "word_dim"'),
        ("  model: word\ncompare: [[word, frame]]", 7, 'no model "frame"'),
        ("```", 6, "Markdown code fence"),
        ("\tseed: 1", 6, "instead of tabs"),
        ("  seed: " + "[" * 100_000, 6, "limit of 16"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_invalid_line_is_rejected_with_location_and_cause(tmp_path, lines, line_number, expected):
    (tmp_path / "s.yaml").write_text(SWEEP_PREFIX + lines + "\n")
    message = run_invalid_sweep(tmp_path, tmp_path / "s.yaml")
    assert f"s.yaml:{line_number}: " in message and expected in message


@pytest.mark.sanitize
def test_invalid_size_data_or_override_is_rejected(tmp_path):
    sweep = tmp_path / "s.yaml"
    assert "the limit is 1000000" in run_invalid_sweep(tmp_path, write_sweep(sweep, seed="1..999", hidden="1..999"))
    assert 'requires "framenet"' in run_invalid_sweep(tmp_path, write_sweep(sweep, data={"framenet": None}))
    assert "cannot read" in run_invalid_sweep(tmp_path, write_sweep(sweep, data={"vectors": "absent.bin"}))
    assert "two_way" in run_invalid_sweep(tmp_path, write_sweep(sweep, top={"test": "two_wya"}))
    assert '--set sede=1: "sede"' in run_invalid_sweep(tmp_path, write_sweep(sweep), "--set", "sede=1")
    assert "KEY=VALUE" in run_invalid_sweep(tmp_path, sweep, "--set", "seed")
    assert "key: value" in run_invalid_sweep(tmp_path, DATA["vectors"])


@pytest.mark.parametrize(
    ("modify_row", "expected"),
    [
        (lambda row: row.replace("\tdev\t", "\ttrain\t"), "the dev split is empty"),
        (lambda row: row.replace("Temporal", "Expansion") if "\ttest\t" in row else row, "the test split of"),
        (lambda row: row.rsplit("\t", 2)[0] + "\t\t" if "\ttest\t" in row else row, "no test pair has a frame"),
        (lambda row: row.replace("Thing_", "Unknown_").replace("Start_", "Unknown_"), "Unknown_"),
        (lambda row: re.sub(r"(?<=[ \t])([a-z]{4})(?=[ \t])(?<!test)", r"\1x", row), "synthetic-vectors.txt"),
    ],
)
def test_invalid_corpus_is_rejected_before_training(tmp_path, modify_row, expected):
    (tmp_path / "p.tsv").write_text("\n".join([HEADER, *map(modify_row, ROWS)]))
    assert expected in run_invalid_sweep(tmp_path, write_sweep(tmp_path / "s.yaml", data={"pairs": "p.tsv"}))


def test_help_lists_every_stored_setting(tmp_path):
    run_discosweep("run", write_sweep(tmp_path / "s.yaml", seed=1), cwd=tmp_path)
    text = run_discosweep("run", "--help").stdout
    for setting in read_table(tmp_path / "s.h5", "plan")[0].keys() - {"id", "fold", "dropped"}:
        assert f"\n  {setting} " in text
