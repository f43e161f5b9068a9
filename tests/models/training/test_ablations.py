"""Each of arguments, context and train_fraction removes or adds what it claims to, in every kind of model."""

import csv
import json
import random
import subprocess
import sys

import h5py
import numpy as np
import pytest
from support.corpora import parse_table
from support.external import PAIRS
from support.harness import BUILD, run_discosweep
from support.named_corpora import list_part, run_corpora, write_pairs, write_parts
from support.sweeps import read_table, write_sweep

RECORDING_PROGRAM = """
import csv, json, sys
log, name, *paths, out = sys.argv[1:]
tables = [list(csv.DictReader(open(path, newline=""), delimiter="\\t")) for path in paths]
with open(log, "a") as file:
    print(json.dumps({"name": name, "train": tables[0], "test": tables[2]}), file=file)
open(out, "w").write("id,probability\\n" + "".join(f"{row['id']},0.5\\n" for row in tables[1] + tables[2]))
"""


def write_rows(path, rows):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)
    return path


def create_rows():
    """Only arg1 and its frames reveal the label. So does the sentence of arg2, which is its own except in pair 0."""
    generator, rows = random.Random(1), []
    for i in range(400):
        is_positive = generator.random() < 0.5
        arg1, arg2 = f"{'yes' if is_positive else 'no'} first{i % 7}", f"second{i % 11} n{i}"
        sentences = [f"{arg1} {arg2}"] * 2 if i == 0 else [f"{arg1} .", f"{arg2} {'then' if is_positive else 'and'}"]
        rows.append(
            {"id": f"p{i}", "doc": f"d{i // 10}", "split": "train" if i < 200 else "dev" if i < 300 else "test"}
            | {"sense": "Temporal" if is_positive else "Expansion", "arg1": arg1, "arg2": arg2}
            | {"frames1": "Start_1" if is_positive else "Thing_1", "frames2": f"Thing_{generator.randrange(9)}"}
            | {"sentence1": sentences[0], "sentence2": sentences[1], "genre": f"g{i % 2}", "connective": "secret"}
        )
    return rows


ROWS = create_rows()


def run_sweep(directory, rows=ROWS, data=(), top=(), status=0, **settings):
    data = {"pairs": write_rows(directory / "pairs.tsv", rows), "vectors": "none"} | dict(data)
    sweep = write_sweep(directory / "sweep.yaml", data, top, **{"seed": 1, "word_dim": 8, "max_epochs": 12} | settings)
    return run_discosweep("run", sweep, "--out", directory / "out.h5", "--workers", 1, status=status)


def declare_program(directory, name="{seed}", **keys):
    (directory / "record.py").write_text(RECORDING_PROGRAM)
    paths = ["{train}", "{dev}", "{test}", "{out}"]
    command = [sys.executable, "-S", "record.py", str(directory / "tables.jsonl"), name, *paths]
    return {"programs": {"mine": {"command": command} | keys}}


def read_recorded_tables(directory):
    return [json.loads(line) for line in (directory / "tables.jsonl").read_text().splitlines()]


def read_accuracies(directory, *keys):
    return {tuple(job[key] for key in keys): job["test_accuracy"] for job in read_table(directory / "out.h5")}


def predict(directory, rows, *flags):
    pairs = write_rows(directory / "new.tsv", rows)
    output = run_discosweep("predict", directory / "out.h5", pairs, *flags).stdout
    return [float(row["Temporal"]) for row in parse_table(output)]


@pytest.fixture(scope="module")
def argument_sweep(tmp_path_factory):
    directory = tmp_path_factory.mktemp("arguments")
    models = ["word", "frame", "bow", "cut+centroid"]
    run_sweep(directory, model=models, arguments=["both", "arg1", "arg2"], seed="1..2")
    return directory


def test_model_learns_the_label_only_with_the_argument_that_reveals_it(argument_sweep):
    accuracies = read_accuracies(argument_sweep, "model", "arguments", "seed")
    assert len(accuracies) == 24
    for (model, arguments, _), accuracy in accuracies.items():
        assert accuracy < 0.7 if arguments == "arg2" else accuracy > 0.9, (model, arguments)


@pytest.mark.parametrize("model", ["word", "frame", "bow", "cut+centroid"])
def test_predict_ignores_the_removed_argument_and_reproduces_the_run(argument_sweep, model):
    changed_rows = [row | {"arg1": "other words", "frames1": "Thing_3"} for row in ROWS[300:]]
    jobs = read_table(argument_sweep / "out.h5")
    (job,) = (job for job in jobs if (job["model"], job["arguments"], job["seed"]) == (model, "arg2", 1))
    with h5py.File(argument_sweep / "out.h5") as file:
        expected = file[f"runs/{job['id']}/predictions/test"][:]
    assert predict(argument_sweep, changed_rows, "--job", job["id"]) == pytest.approx(expected, abs=1e-5)


def test_ablation_is_compared_with_the_full_input_of_its_model(argument_sweep):
    tests = [row for row in read_table(argument_sweep / "out.h5", "tests") if row["family"] == "models"]
    assert sorted({(row["a_system"], row["b_system"]) for row in tests}) == sorted(
        (f"{model}:arguments={arguments}", f"{model}:arguments=both")
        for model in ("word", "frame", "bow", "cut+centroid")
        for arguments in ("arg1", "arg2")
    )


def test_sentence_context_is_used_by_training_and_by_predict(tmp_path):
    rows = [row | {"arg1": "same", "sentence1": "same .", "arg2": f"{row['arg2']} u{i}"} for i, row in enumerate(ROWS)]
    run_sweep(tmp_path, rows, model=["word", "bow"], context=["none", "sentence"], top={"by": []})
    for (model, context), accuracy in read_accuracies(tmp_path, "model", "context").items():
        assert accuracy > 0.9 if context == "sentence" else accuracy < 0.7, (model, context)
    is_positive = np.array([row["sense"] == "Temporal" for row in rows[300:]])
    probabilities = np.array(predict(tmp_path, rows[300:], "--model", "bow:context=sentence"))
    assert probabilities[is_positive].min() > probabilities[~is_positive].max()
    # The default is the full input, although the other has the better dev score.
    assert predict(tmp_path, rows[300:], "--model", "bow") == predict(
        tmp_path, rows[300:], "--model", "bow:context=none"
    )
    pairs = write_rows(tmp_path / "bare.tsv", [{"arg1": "a", "arg2": "b"}])
    result = run_discosweep("predict", tmp_path / "out.h5", pairs, "--model", "bow:context=sentence", status=2)
    assert "bare.tsv:2: context=sentence requires" in result.stderr


def test_context_is_rejected_without_sentences_or_with_frames_of_the_arguments(tmp_path):
    assert (
        "pairs.tsv:2: context=sentence" in run_sweep(tmp_path, PAIRS, model="bow", context="sentence", status=2).stderr
    )
    assert "frames of whole sentences" in run_sweep(tmp_path, model="frame", context="sentence", status=2).stderr


def test_program_receives_the_ablated_pairs_and_only_the_declared_columns(tmp_path):
    top, data = declare_program(tmp_path), {"extra_columns": "genre"}
    run_sweep(tmp_path, data=data, top=top, model="mine", arguments=["both", "arg2"], context=["none", "sentence"])
    tables = read_recorded_tables(tmp_path)
    assert all(
        list(table["test"][0]) == ["id", "doc", "arg1", "arg2", "frames1", "frames2", "genre"] for table in tables
    )
    row = ROWS[301]
    assert {tuple(table["test"][1][key] for key in ("arg1", "frames1", "arg2", "genre")) for table in tables} == {
        (row["arg1"], row["frames1"], row["arg2"], "g1"),
        (row["sentence1"], row["frames1"], row["sentence2"], "g1"),
        ("", "", row["arg2"], "g1"),
        ("", "", row["sentence2"], "g1"),
    }
    assert {table["train"][0]["arg2"] for table in tables if not table["train"][0]["arg1"]} == {ROWS[0]["arg2"]}

    run_sweep(tmp_path, [row | {"genre": "new"} for row in ROWS], data, top, model="mine")
    assert read_recorded_tables(tmp_path)[-1]["test"][0]["genre"] == "new"


def test_train_fraction_is_a_nested_sample_of_documents_for_each_seed(tmp_path):
    fractions, top = [0.1, 0.5, 1], declare_program(tmp_path)
    run_sweep(tmp_path, top=top, model=["mine", "word"], train_fraction=fractions, seed="1..2", balance=False)
    samples = {}
    for table in read_recorded_tables(tmp_path):
        assert len(table["test"]) == 100
        samples[table["name"], len(table["train"])] = {row["doc"] for row in table["train"]}
    for seed in "12":
        assert samples[seed, 20] < samples[seed, 100] < samples[seed, 200] and len(samples[seed, 20]) == 2
    assert samples["1", 100] != samples["2", 100]
    word_jobs = [job for job in read_table(tmp_path / "out.h5") if job["model"] == "word"]
    assert word_jobs and all(job["examples"] == job["epochs"] * 200 * job["train_fraction"] for job in word_jobs)
    curves = read_table(tmp_path / "out.h5", "summary/curves")
    assert [row["value"] for row in curves if row["system"] == "word"] == fractions


def test_deterministic_program_runs_for_each_sample_and_keeps_its_full_run(tmp_path):
    top = declare_program(tmp_path, "name", deterministic=True)
    run_sweep(tmp_path, top=top, model="mine")
    run_sweep(tmp_path, top=top, model="mine", train_fraction=[0.5, 1], seed="1..3")
    assert sorted(len(table["train"]) for table in read_recorded_tables(tmp_path)) == [100, 100, 100, 200]


def test_placeholder_named_like_an_ablation_belongs_to_its_program(tmp_path):
    top = declare_program(tmp_path, "{train_fraction} {context}")
    run_sweep(tmp_path, top=top, model=["mine", "word"], train_fraction=[0.5, 2], context="sentence")
    tables = read_recorded_tables(tmp_path)
    assert sorted(table["name"] for table in tables) == ["0.5 sentence", "2 sentence"]
    assert all(len(table["train"]) == 200 and table["test"][0]["arg1"] == ROWS[300]["arg1"] for table in tables)
    assert {row["system"] for row in read_table(tmp_path / "out.h5", "summary/systems")} == {"mine", "word"}


def test_features_require_one_file_for_each_ablation(tmp_path):
    np.save(tmp_path / "x-both.npy", np.array([[row["sense"] == "Temporal"] for row in ROWS], dtype=np.float32))
    np.save(tmp_path / "x-arg2.npy", np.random.default_rng(0).random((len(ROWS), 1)))
    settings = {"model": "x", "arguments": ["both", "arg2"]}
    result = run_sweep(tmp_path, data={"features": {"x": "x-both.npy"}}, status=2, **settings)
    assert "x-{arguments}.npy" in result.stderr
    run_sweep(tmp_path, data={"features": {"x": "x-{arguments}.npy"}}, **settings)
    accuracies = read_accuracies(tmp_path, "arguments")
    assert accuracies["both",] == 1 and accuracies["arg2",] < 0.7


def test_encoders_receive_the_ablated_pairs_in_training_and_prediction(tmp_path):
    data = {"pairs": write_rows(tmp_path / "pairs.tsv", ROWS[1:])}
    settings = {"model": "fixed+trained", "arguments": "arg2", "context": "sentence", "seed": 1, "max_epochs": 1}
    sweep = write_sweep(tmp_path / "sweep.yaml", data, **settings)
    pairs = write_rows(tmp_path / "new.tsv", [ROWS[1] | {"arg2": "new", "sentence2": "a new one"}])
    command = [BUILD / "tests/models/training/encoder_driver", sweep, tmp_path / "out.h5", pairs]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    assert set(lines[:-2]) == {f"||{row['sentence2']}" for row in ROWS[1:]} and len(lines) > len(ROWS) + 100
    assert lines[-2:] == ["||a new one"] * 2


def test_search_runs_every_ablation_with_its_whole_budget(tmp_path):
    top = {"search": {"budget": 2}, "by": ["arguments"]}
    run_sweep(tmp_path, top=top, model="bow", cost=[0.1, 1, 10], arguments=["both", "arg2"], train_fraction=[0.5, 1])
    assert len(read_table(tmp_path / "out.h5")) == 8 and len(read_table(tmp_path / "out.h5", "summary/systems")) == 4


def test_transfer_applies_the_ablation_to_the_target(tmp_path):
    corpora = write_parts(tmp_path)
    corpora["a"]["test_on"] = ["c"]
    predictions = []
    for name, changes in (("first", {}), ("second", {"arg1": "other words", "frames1": "Thing_3"})):
        write_pairs(tmp_path / "c.tsv", [pair | changes for pair in list_part(2, ["test"])])
        run_corpora(tmp_path / f"{name}.h5", corpora, corpus="a", model="word+frame", arguments="arg2", seed=1)
        with h5py.File(tmp_path / f"{name}.h5") as file:
            predictions += [run["predictions/test_c"][:] for run in file["runs"].values()]
    assert len(predictions) == 2 and predictions[0].std() > 0 and np.array_equal(*predictions)
